//! A world with its files and its debugger, which the nodes share.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use godot::prelude::*;
use phalanx::Executor;
use phalanx::behavior::{Either, Registry};
use phalanx::inspector::{Inspector, InspectorOptions};
use phalanx::project::{DeclaredKind, Project};
use phalanx::world::{AnimationNode, Kind, KindId, Stage, WorldOptions};

use crate::files::Source;
use crate::script_node::{ScriptNode, Scripts};
use crate::{Result, or_error};

pub type AnyNode = Either<ScriptNode, AnimationNode>;
pub type World = phalanx::world::World<AnyNode>;

/// From one look at the files to the next.
const POLL: Duration = Duration::from_millis(250);

/// Keeps a file in its world.
pub struct Lease {
    /// Among the world's sources.
    pub index: usize,
    _user: std::rc::Rc<()>,
}

pub struct Simulation {
    pub world: World,
    pub executor: Executor,
    pub scripts: Scripts,
    pub sources: Vec<Source>,
    /// It rises whenever a file is taken up.
    pub revision: u64,
    pub attachments: crate::attachments::Attachments,
    /// The errors of characters that have been reported.
    pub reported: BTreeSet<String>,
    /// What the library's own calls have taken since it was last read.
    pub library_time: Duration,
    inspector: Option<Inspector<AnyNode>>,
    polled: Instant,
}

impl Simulation {
    pub fn new(steps_per_second: u32, scripts: Scripts) -> Result<Self> {
        let (sources, revision, attachments, reported, library_time, inspector) =
            Default::default();
        Ok(Self {
            world: World::new(WorldOptions::default().with_steps_per_second(steps_per_second), ())?,
            executor: Executor::serial(),
            polled: Instant::now(),
            scripts,
            sources,
            revision,
            attachments,
            reported,
            library_time,
            inspector,
        })
    }

    /// Adds a file unless it has it. One with errors is reported once, and tried again when it changes.
    pub fn source(&mut self, path: &GString) -> Lease {
        self.remove_unused();
        let source = Source::new(path);
        let index =
            self.sources.iter().position(|it| it.path == source.path).unwrap_or_else(|| {
                self.sources.push(source);
                self.sources.len() - 1
            });
        let is_new = !self.sources[index].is_used();
        let lease = Lease { index, _user: self.sources[index].users.clone() };
        if is_new {
            self.load(index);
        }
        lease
    }

    /// Takes out of the world the files that no node names any more.
    pub fn remove_unused(&mut self) {
        let unused = self.sources.iter_mut().filter(|it| !it.is_used());
        for project in Vec::from_iter(unused.filter_map(|it| it.project.take())) {
            let others = self.sources.iter().flat_map(|it| &it.project);
            or_error(project.remove_from(&mut self.world, others).map_err(Into::into));
            self.revision += 1;
        }
    }

    pub fn load(&mut self, source: usize) {
        if self.sources[source].is_used() {
            or_error(self.sources[source].load().and_then(|project| self.take_up(source, project)));
        }
    }

    pub fn follow_files(&mut self) {
        if self.polled.elapsed() < POLL {
            return;
        }
        for source in 0..self.sources.len() {
            if self.sources[source].is_used()
                && let Some(project) = self.sources[source].poll()
            {
                or_error(project.and_then(|project| self.take_up(source, project)));
            }
        }
        self.polled = Instant::now();
    }

    /// A scenario spawns when its first sound version comes.
    fn take_up(&mut self, source: usize, project: Project) -> Result {
        let others = self.sources.iter().enumerate().filter(|it| it.0 != source);
        for (path, kind) in others.flat_map(|(_, it)| {
            it.project.iter().flat_map(Project::kinds).map(|kind| (&it.path, kind))
        }) {
            if project.kinds().iter().any(|own| own.name() == kind.name()) {
                return Err(format!(
                    "{}: {path} has a kind `{}` already; give one another `name`",
                    self.sources[source].path,
                    kind.name()
                )
                .into());
            }
        }
        let earlier = &mut self.sources[source].project;
        let nodes = |own| self.scripts.registry.clone().join(own);
        let added = match earlier {
            Some(earlier) => project.replace_in(earlier, &mut self.world, nodes),
            None => project.add_to(&mut self.world, nodes),
        }?;
        added.warnings.iter().for_each(|it| godot_warn!("phalanx: {it}"));
        if earlier.replace(project.clone()).is_none() && project.is_scenario() {
            project.populate(&mut self.world)?;
        }
        for id in added.kinds {
            let registry = self.registry(self.world.kind(id)?);
            self.inspector.iter_mut().for_each(|it| it.set_registry(id, registry.clone()));
        }
        self.revision += 1;
        Ok(())
    }

    fn registry(&self, kind: &Kind<AnyNode>) -> Registry<AnyNode> {
        self.scripts.registry.clone().join(kind.animation_nodes())
    }

    /// Every kind that a file has given it.
    pub fn declared(&self) -> impl Iterator<Item = (KindId, &DeclaredKind)> {
        let all = self.sources.iter().flat_map(|it| &it.project).flat_map(Project::kinds);
        all.filter_map(|kind| Some((self.world.find_kind(kind.name())?, kind)))
    }

    /// Runs some of the library's work, and counts its time.
    pub fn timed<T>(&mut self, work: impl FnOnce(&mut World, &Executor) -> T) -> T {
        let start = Instant::now();
        let result = work(&mut self.world, &self.executor);
        self.library_time += start.elapsed();
        result
    }

    /// It is false while the debugger holds the world.
    pub fn step(&mut self) -> Result<bool> {
        if self.inspector.as_mut().is_some_and(|it| !it.sync(&mut self.world)) {
            return Ok(false);
        }
        if self.scripts.is_empty() {
            self.timed(World::simulate)?;
        } else {
            self.timed(|world, executor| world.simulate_through(Stage::Perception, executor))?;
            self.scripts.lend(|| self.world.run_stage(Stage::Trees, &Executor::serial()))?;
            self.timed(|world, executor| world.simulate_after(Stage::Trees, executor))?;
        }
        Ok(true)
    }

    /// Starts the debugger's server anew, and returns its URL.
    pub fn inspect(&mut self, opens_browser: bool) -> Result<String> {
        self.inspector.take().into_iter().for_each(|it| it.close(&mut self.world));
        let shown = self.declared().filter_map(|(id, kind)| {
            Some((id, kind.into(), self.registry(self.world.kind(id).ok()?)))
        });
        let inspector = Inspector::open(
            &self.world,
            shown,
            &InspectorOptions::default().with_browser(opens_browser),
        )?;
        Ok(self.inspector.insert(inspector).url().to_owned())
    }
}
