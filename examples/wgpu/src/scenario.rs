//! Any scenario: its kinds with their own meshes, and its level.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use phalanx::Executor;
use phalanx::animation::{Detail, DetailPolicy, Matrices, PaletteOptions, Placement};
use phalanx::math::Affine;
use phalanx::project::{Project, ProjectOptions, ProjectWatcher};
use phalanx::world::World;

use crate::battle::{Frame, LEVELS, Level, cameras};
use crate::camera::Camera;
use crate::meshes;
use crate::shape::Part;

pub struct Scenario {
    pub world: World,
    /// For each of the world's kinds.
    pub bodies: Vec<Vec<Part>>,
    pub scenery: Vec<Part>,
    watcher: ProjectWatcher,
    polled: Instant,
    executor: Executor,
    near: usize,
    /// For each kind and level.
    extras: Vec<Vec<Vec<[u32; 2]>>>,
}

impl Scenario {
    /// At most `near` characters get palettes.
    pub fn load(path: &Path, near: usize) -> Result<Self> {
        let palettes = PaletteOptions::default()
            .with_matrices(Matrices::SkinsAndParts)
            .with_placement(Placement::Packed);
        let mut watcher =
            ProjectWatcher::new(path, &ProjectOptions::default().with_palettes(palettes));
        let (project, (bodies, scenery, executor, extras)) = (watcher.load()?, Default::default());
        let mut this = Self {
            world: project.world()?,
            bodies,
            scenery,
            watcher,
            polled: Instant::now(),
            executor,
            near,
            extras,
        };
        this.read_meshes(&project)?;
        Ok(this)
    }

    fn read_meshes(&mut self, project: &Project) -> Result<()> {
        self.bodies.resize_with(self.world.kinds().len(), Vec::new);
        for kind in project.kinds() {
            self.bodies[self.world.find_kind(kind.name()).context("it was added")?.index()] =
                meshes::body(kind)?;
        }
        self.scenery = meshes::scenery(project)?;
        Ok(())
    }

    /// Takes up files that have changed, and says whether there were any.
    pub fn reload(&mut self) -> Result<bool> {
        if self.polled.elapsed() < Duration::from_millis(250) {
            return Ok(false);
        }
        self.polled = Instant::now();
        let add =
            |project: Project| project.add_to(&mut self.world, |nodes| nodes).map(|_| project);
        match self.watcher.poll().map(|project| project.and_then(add)) {
            Some(Ok(project)) => return self.read_meshes(&project).map(|()| true),
            Some(Err(errors)) => eprintln!("{errors}"),
            None => {}
        }
        Ok(false)
    }

    pub fn simulate(&mut self, steps: u32) -> Result<()> {
        Ok((0..steps).try_for_each(|_| self.world.simulate(&self.executor))?)
    }

    /// Takes the fixed steps that are due after some real time, which may be none.
    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        let steps = self.world.steps_due(elapsed);
        self.simulate(steps)?;
        Ok(self.world.interpolate(&self.executor)?)
    }

    /// One frame for each kind. Each one's palettes have room in `max_bytes`.
    pub fn pose(
        &mut self,
        camera: &Camera,
        size: [u32; 2],
        max_bytes: u64,
    ) -> Result<Vec<Frame<'_>>> {
        let strides = self.world.kinds().iter().map(|kind| {
            Ok(kind.crowd().palette_stride(kind.palette_options().context("it has palettes")?)?
                / 12)
        });
        let strides = strides.collect::<Result<Vec<_>>>()?;
        let room = max_bytes as usize
            / (size_of::<Affine>() * strides.iter().fold(1, |most, &it| it.max(most)));
        let level = |policy: DetailPolicy, &(reach, _, is_shared)| {
            policy.with_level(reach, if is_shared { Detail::SHARED } else { Detail::FULL })
        };
        let policy =
            LEVELS.iter().fold(DetailPolicy::new().with_budget(self.near.min(room)), level);
        self.world.cull(&cameras(camera, size), &policy, &self.executor)?;
        self.world.draw(&self.executor)?;

        self.extras.resize_with(strides.len(), Vec::new);
        let mut frames = Vec::new();
        for ((kind, stride), extras) in self.world.kinds().iter().zip(strides).zip(&mut self.extras)
        {
            let (words, mut levels) = (kind.crowd().parts().len().div_ceil(32), Vec::new());
            extras.resize_with(kind.instances().len(), Vec::new);
            for (at, (level, extras)) in kind.instances().iter().zip(extras).enumerate() {
                extras.clear();
                for (index, &character) in level.characters().iter().enumerate() {
                    extras.push([
                        kind.blackboard().team(character)?.into(),
                        level.removed_parts().get(index * words).copied().unwrap_or(0),
                    ]);
                }
                // A kind's own levels say nothing of meshes.
                let mesh =
                    LEVELS.get(at).filter(|_| kind.detail_policy().is_none()).map_or(0, |it| it.1);
                levels.push(Level {
                    mesh,
                    is_shared: level.detail().is_shared(),
                    soldiers: level.records(),
                    extras,
                    weapons: &[],
                });
            }
            frames.push(Frame {
                palettes: bytemuck::cast_slice(kind.palettes()),
                stride,
                shared: kind.crowd().shared_poses().map(|it| &**it),
                hand: 0,
                levels,
            });
        }
        Ok(frames)
    }
}
