//! All that a frame asks of phalanx: step, cull, pose, and list what to draw.

use std::time::Duration;

use anyhow::{Context, Result};
use phalanx::Executor;
use phalanx::animation::{self, Detail, DetailPolicy, Instance, JointMask, Pose, SharedPoses};
use phalanx::demo::Skirmish;
use phalanx::math::{Affine, Frustum};
use phalanx::world::WorldOptions;

use crate::camera::Camera;
use crate::figure::Figure;

/// For each level of detail: the metres that it reaches, its mesh, and whether it shares poses. Those
/// whom the budget leaves without a palette take the third.
pub const LEVELS: [(f32, usize, bool); 5] = [
    (20.0, 0, false),
    (50.0, 1, false),
    (50.0, 1, true),
    (110.0, 2, true),
    (f32::INFINITY, 3, true),
];

/// The soldiers at one level of detail.
pub struct Level<'a> {
    pub mesh: usize,
    pub is_shared: bool,
    pub soldiers: &'a [Instance],
    /// Each one's team, and a bit for each rigid part that it lacks.
    pub extras: &'a [[u32; 2]],
    /// With shared poses these are the soldiers again. Otherwise each has its matrix for a root.
    pub weapons: &'a [Instance],
}

pub struct Frame<'a> {
    /// In world space, with `stride` for each soldier who has a palette.
    pub palettes: &'a [Affine],
    pub stride: usize,
    pub shared: Option<&'a SharedPoses>,
    /// Which matrix of a shared frame holds the weapon.
    pub hand: usize,
    pub levels: Vec<Level<'a>>,
}

pub struct Battle {
    pub skirmish: Skirmish,
    executor: Executor,
    policy: DetailPolicy,
    near: usize,
    /// For each level.
    teams: [Vec<[u32; 2]>; LEVELS.len()],
    weapons: [Vec<Instance>; LEVELS.len()],
}

impl Battle {
    /// At most `near` soldiers get palettes.
    pub fn new(figure: &Figure, strength: usize, near: usize, seed: u64) -> Result<Self> {
        // Its palettes are `Placement::Packed`, in world space, as row-major 3x4 matrices.
        let mut skirmish = Skirmish::new(&figure.soldier, WorldOptions::default())?;
        let kind = skirmish.kind();
        let crowd = skirmish.world_mut().kind_mut(kind)?.crowd_mut();
        for part in &figure.body {
            match part.skin {
                Some(skin) => crowd.enclose_mesh(&part.mesh, skin)?,
                None => crowd.set_bounds_margin(2.0)?,
            }
        }
        let coarse = Detail::FULL.with_joints(crowd.add_joint_set(&no_digits(crowd.skeleton()))?);
        let policy =
            LEVELS.iter().fold(DetailPolicy::new(), |policy, &(reach, mesh, is_shared)| {
                let own = if mesh == 0 { Detail::FULL } else { coarse };
                policy.with_level(reach, if is_shared { Detail::SHARED } else { own })
            });
        // So nobody gets a node for a weapon before it has a palette.
        skirmish.set_near(near);
        skirmish.muster(strength, seed)?;
        let (executor, teams, weapons) = Default::default();
        Ok(Self { skirmish, executor, policy, near, teams, weapons })
    }

    pub fn simulate(&mut self, steps: u32) -> Result<()> {
        Ok((0..steps).try_for_each(|_| self.skirmish.simulate(&self.executor))?)
    }

    /// Takes the fixed steps that are due after some real time, which may be none.
    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        let steps = self.skirmish.world_mut().steps_due(elapsed);
        self.simulate(steps)?;
        Ok(self.skirmish.world_mut().interpolate(&self.executor)?)
    }

    /// Lists those in view, and poses as many of the nearest as have room in `max_bytes` of palettes.
    pub fn pose(&mut self, camera: &Camera, size: [u32; 2], max_bytes: u64) -> Result<Frame<'_>> {
        let soldiers = self.skirmish.soldiers();
        let options = soldiers.palette_options().context("the soldiers have no palettes")?;
        let stride = soldiers.crowd().palette_stride(options)? / 12;
        let room = max_bytes as usize / (size_of::<Affine>() * stride).max(1);
        let policy = self.policy.clone().with_budget(self.near.min(room));
        self.skirmish.world_mut().cull(&cameras(camera, size), &policy, &self.executor)?;
        self.skirmish.arm_the_near()?;
        self.skirmish.world_mut().draw(&self.executor)?;
        self.list(stride)
    }

    fn list(&mut self, stride: usize) -> Result<Frame<'_>> {
        let (world, kind, mut levels) =
            (self.skirmish.world(), self.skirmish.soldiers(), Vec::new());
        let lists = self.teams.iter_mut().zip(&mut self.weapons);
        for ((level, (_, mesh, is_shared)), (teams, weapons)) in
            kind.instances().iter().zip(LEVELS).zip(lists)
        {
            teams.clear();
            weapons.clear();
            for &soldier in level.characters() {
                teams.push([kind.blackboard().team(soldier)?.into(), 0]);
                if !is_shared {
                    let weapon =
                        world.attachments(soldier, Pose::Drawn).next().context("it is unarmed")?;
                    weapons.push(Instance {
                        root: world.scene(Pose::Drawn).world(weapon)?,
                        words: [0; 4],
                    });
                }
            }
            let soldiers = level.records();
            levels.push(Level {
                mesh,
                is_shared,
                soldiers,
                extras: teams,
                weapons: if is_shared { soldiers } else { weapons },
            });
        }
        let shared = kind.crowd().shared_poses().context("a cull bakes them")?;
        let hand =
            shared.socket_matrix(kind.crowd().find_socket("weapon")?).context("it has no hand")?;
        Ok(Frame {
            palettes: bytemuck::cast_slice(kind.palettes()),
            stride,
            shared: Some(shared),
            hand,
            levels,
        })
    }
}

/// The view's, and the sun's.
pub fn cameras(camera: &Camera, size: [u32; 2]) -> [animation::Camera; 2] {
    let [view, sun] = [camera.view_projection(size), camera.sun_view_projection()]
        .map(Frustum::from_view_projection);
    [animation::Camera::new(camera.eye(), &view), animation::Camera::without_eye(&sun)]
}

/// All joints but the fingers and toes.
fn no_digits(skeleton: &animation::Skeleton) -> JointMask {
    let is_digit = |&joint: &usize| {
        let name = skeleton.parent(joint).map(|parent| skeleton.names()[parent].to_lowercase());
        name.is_some_and(|name| name.contains("hand") || name.contains("foot"))
    };
    (0..skeleton.joint_count())
        .filter(is_digit)
        .fold(JointMask::ALL, |mask, joint| mask.with_branch(joint, 0.0))
}
