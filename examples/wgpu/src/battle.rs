//! All that a frame asks of phalanx: step, cull, pose, and list what to draw.

use std::time::Duration;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use phalanx::Executor;
use phalanx::animation::{Crowd, Pose};
use phalanx::demo::Skirmish;
use phalanx::math::{Affine, Transform, Vec3};
use phalanx::world::{KindId, WorldOptions};

use crate::camera::Camera;
use crate::cull::Culler;
use crate::figure::Figure;
use crate::shape::LEVELS;

const SOLDIERS: KindId = KindId::from_index(0);
/// Beyond this many metres, a sword is thinner than a pixel.
const WEAPON_DISTANCE: f32 = 120.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub first_matrix: u32,
    pub team: u32,
}

/// Copies of one shape.
pub struct Instances<'a> {
    pub matrices: &'a [Affine],
    /// Level by level.
    pub list: &'a [Instance],
    pub counts: [u32; LEVELS],
}

pub struct Frame<'a> {
    pub soldiers: Instances<'a>,
    pub weapons: Instances<'a>,
}

pub struct Battle {
    pub skirmish: Skirmish,
    executor: Executor,
    culler: Culler,
    scale: f32,
    simulated_roots: Vec<Affine>,
    soldiers: Vec<Instance>,
    weapons: Vec<Instance>,
    weapon_matrices: Vec<Affine>,
}

impl Battle {
    pub fn new(figure: &Figure, strength: usize, seed: u64) -> Result<Self> {
        // Its palettes are `Placement::Packed`, in world space, as row-major 3x4 matrices.
        let mut skirmish = Skirmish::new(&figure.soldier, WorldOptions::default())?;
        let crowd = soldiers(&mut skirmish)?;
        for part in &figure.body {
            match part.skin {
                Some(skin) => crowd.enclose_mesh(&part.mesh, skin)?,
                None => crowd.set_bounds_margin(2.0 / figure.scale)?,
            }
        }
        let culler = Culler::new(crowd)?;
        skirmish.muster(strength, seed)?;
        Ok(Self {
            skirmish,
            executor: Executor::default(),
            culler,
            scale: figure.scale,
            simulated_roots: Vec::new(),
            soldiers: Vec::new(),
            weapons: Vec::new(),
            weapon_matrices: Vec::new(),
        })
    }

    pub fn simulate(&mut self, steps: u32) -> Result<()> {
        Ok((0..steps).try_for_each(|_| self.skirmish.simulate(&self.executor))?)
    }

    /// Takes the fixed steps that are due after some real time, which may be none.
    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        let steps = self.skirmish.world_mut().steps_due(elapsed);
        self.simulate(steps)
    }

    /// Poses those in view, or as many of the nearest as have room in `max_bytes` of palettes.
    pub fn pose(&mut self, camera: &Camera, size: [u32; 2], max_bytes: u64) -> Result<Frame<'_>> {
        let options = self.skirmish.soldiers().palette_options().copied().unwrap_or_default();
        let crowd = soldiers(&mut self.skirmish)?;
        let most = max_bytes as usize / (4 * crowd.palette_stride(&options)?).max(1);

        // The rules are in metres, so a model's scale is in its roots only while it is posed.
        crowd.roots().clone_into(&mut self.simulated_roots);
        if self.scale != 1.0 {
            let scale = Transform::IDENTITY.with_scale(Vec3::broadcast(self.scale)).to_affine();
            crowd.roots_mut().iter_mut().for_each(|root| *root = *root * scale);
        }
        self.culler.cull(crowd, camera, size, most, &self.executor)?;
        self.skirmish.world_mut().draw(&self.executor)?;
        soldiers(&mut self.skirmish)?.roots_mut().copy_from_slice(&self.simulated_roots);
        self.list(camera.eye())
    }

    fn list(&mut self, eye: Vec3) -> Result<Frame<'_>> {
        let (kind, mut counts) = (self.skirmish.soldiers(), [0; LEVELS]);
        self.soldiers.clear();
        for seen in &self.culler.seen {
            let Some(floats) = kind.palette_range(seen.character) else { continue };
            let team = kind.blackboard().team(seen.character)?.into();
            self.soldiers.push(Instance { first_matrix: (floats.start / 12) as u32, team });
            counts[seen.level] += 1;
        }
        let matrices = bytemuck::cast_slice(kind.palettes());
        let soldiers = Instances { matrices, list: &self.soldiers, counts };

        // A drawn attachment is hidden with its soldier. Each is a palette of one matrix.
        let scene = self.skirmish.world().scene(Pose::Drawn);
        self.weapon_matrices.clear();
        self.weapons.clear();
        for node in scene.visible() {
            let matrix = scene.world(node)?;
            if (matrix.translation() - eye).mag() < WEAPON_DISTANCE {
                self.weapons.push(Instance { first_matrix: self.weapons.len() as u32, team: 0 });
                self.weapon_matrices.push(matrix);
            }
        }
        let counts = [self.weapons.len() as u32, 0, 0, 0];
        let weapons = Instances { matrices: &self.weapon_matrices, list: &self.weapons, counts };
        Ok(Frame { soldiers, weapons })
    }
}

fn soldiers(skirmish: &mut Skirmish) -> Result<&mut Crowd> {
    Ok(skirmish.world_mut().kind_mut(SOLDIERS)?.crowd_mut())
}
