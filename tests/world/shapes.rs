//! Geometry for levels.

use phalanx::Executor;
use phalanx::math::Vec3;
use phalanx::navigation::{Level, LevelOptions, NavError};

#[derive(Clone, Default)]
pub struct Shapes(pub Vec<Vec3>);

impl Shapes {
    fn quad(&mut self, [a, b, c, d]: [[f32; 3]; 4]) {
        self.0.extend([a, b, c, a, c, d].map(Vec3::from));
    }

    /// A sheet that rises along X from one height to the other.
    pub fn ramp(
        mut self,
        [x, far_x]: [f32; 2],
        [z, far_z]: [f32; 2],
        [y, far_y]: [f32; 2],
    ) -> Self {
        self.quad([[x, y, z], [x, y, far_z], [far_x, far_y, far_z], [far_x, far_y, z]]);
        self
    }

    pub fn floor(self, x: [f32; 2], z: [f32; 2], y: f32) -> Self {
        self.ramp(x, z, [y; 2])
    }

    /// A box that stands on y = 0.
    pub fn block(mut self, x: [f32; 2], z: [f32; 2], top: f32) -> Self {
        for side in 0..2 {
            let (a, b) = (x[side], z[side]);
            self.quad([[a, 0.0, z[0]], [a, 0.0, z[1]], [a, top, z[1]], [a, top, z[0]]]);
            self.quad([[x[0], 0.0, b], [x[1], 0.0, b], [x[1], top, b], [x[0], top, b]]);
        }
        self.floor(x, z, top)
    }

    pub fn try_level(
        &self,
        options: &LevelOptions,
        executor: &Executor,
    ) -> Result<Level, NavError> {
        let firsts = (0..self.0.len() as u32).step_by(3);
        let triangles = Vec::from_iter(firsts.map(|it| [it, it + 1, it + 2]));
        Level::from_triangles(&self.0, &triangles, options, executor)
    }

    pub fn level(&self) -> Level {
        self.try_level(&LevelOptions::default().with_cell(0.25), &Executor::serial()).unwrap()
    }
}
