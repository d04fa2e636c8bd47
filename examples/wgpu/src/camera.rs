//! A camera that orbits a point, and the sun's view of what is before it.

use std::str::FromStr;

use phalanx::math::{Mat4, Vec3};
use ultraviolet::projection::{orthographic_wgpu_dx, perspective_reversed_infinite_z_wgpu_dx_gl};

/// Towards the sun, of unit length.
pub const SUN: Vec3 = Vec3::new(-0.8, 0.36, -0.48);
pub const SHADOW_PIXELS: u32 = 4096;
/// Half the side of the shadow map, in metres.
const SHADOW_REACH: f32 = 45.0;
/// From bottom to top, in radians.
const FIELD_OF_VIEW: f32 = 0.6;

/// Angles are in radians.
#[derive(Clone, Copy)]
pub struct Camera {
    target: Vec3,
    yaw: f32,
    pitch: f32,
    distance: f32,
}

impl Camera {
    pub fn eye(&self) -> Vec3 {
        let back = self.backwards() * self.pitch.cos() + Vec3::unit_y() * self.pitch.sin();
        self.target + back * self.distance
    }

    fn backwards(&self) -> Vec3 {
        Vec3::new(self.yaw.sin(), 0.0, self.yaw.cos())
    }

    /// Depth is reversed, and there is no far plane.
    pub fn view_projection(&self, [width, height]: [u32; 2]) -> Mat4 {
        let aspect = width as f32 / height as f32;
        perspective_reversed_infinite_z_wgpu_dx_gl(FIELD_OF_VIEW, aspect, 0.2)
            * Mat4::look_at(self.eye(), self.target, Vec3::unit_y())
    }

    /// It moves by whole pixels, so that shadows do not crawl. Depth is reversed.
    pub fn sun_view_projection(&self) -> Mat4 {
        let view = Mat4::look_at(SUN, Vec3::zero(), Vec3::unit_y());
        let middle = self.target - self.backwards() * SHADOW_REACH / 2.0;
        let (reach, pixel) = (SHADOW_REACH, 2.0 * SHADOW_REACH / SHADOW_PIXELS as f32);
        let Vec3 { x, y, z } = view.transform_point3(middle).map(|it| (it / pixel).round() * pixel);
        let (near, far) = (-z - 2.0 * reach, -z + 2.0 * reach);
        orthographic_wgpu_dx(x - reach, x + reach, y - reach, y + reach, far, near) * view
    }

    pub fn orbit(&mut self, yaw: f32, pitch: f32) {
        self.yaw += yaw;
        self.pitch = (self.pitch + pitch).clamp(0.0, 1.5);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance * factor).clamp(1.0, 2000.0);
    }

    /// Moves right, up and back, in units of its distance.
    pub fn fly(&mut self, way: Vec3) {
        let (up, back) = (Vec3::unit_y(), self.backwards());
        self.target += (up.cross(back) * way.x + up * way.y + back * way.z) * self.distance;
        self.target.y = self.target.y.max(0.3);
    }
}

impl FromStr for Camera {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|it: &f32| it.abs() <= 1e5);
        let numbers: Option<Vec<f32>> = text.split(',').map(number).collect();
        let Some(&[x, y, z, yaw, pitch, distance]) = numbers.as_deref() else {
            return Err("expected six numbers of at most 100,000, such as 0,1,0,20,12,14");
        };
        let target = Vec3::new(x, y.max(0.3), z);
        let mut camera = Self { target, yaw: 0.0, pitch: 0.0, distance: 1.0 };
        camera.orbit(yaw.to_radians(), pitch.to_radians());
        camera.zoom(distance);
        Ok(camera)
    }
}
