//! Putting a project in a world.

use std::collections::BTreeMap;
use std::path::Path;

use super::scenario::{Ground, Plan};
use super::{Project, ProjectError};
use crate::behavior::describe::Diagnostics;
use crate::behavior::{Diagnostic, Registry};
use crate::simd::StandardFloats;
use crate::snapshot::{Adjustment, Outcome};
use crate::spatial::Bvh;
use crate::world::{
    AnimationNode, KindDef, KindId, Relation, World, WorldError, WorldNode, WorldOptions,
};

/// How many a character file alone spawns.
pub(super) const SAMPLE: u32 = 100;

/// What [`Project::add_to`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Added {
    /// The id of each of the project's kinds.
    pub kinds: Vec<KindId>,
    /// What living characters lost or kept, where a kind was replaced.
    pub adjustments: Vec<Adjustment>,
    /// Those of its trees.
    pub warnings: Vec<Diagnostic>,
}

impl Project {
    /// Gives a world its kinds, and its level with its obstacles, links and occluders. A kind that the world has already is
    /// [replaced](World::replace_kind) under its characters, so this also reloads.
    ///
    /// `nodes` gets the animation nodes of each kind. Return them as they are, or [joined](Registry::join) to your own.
    ///
    /// # Errors
    /// A tree or a machine does not compile, a block sets a variable that its kind lacks, or a kind cannot be added. It lists them
    /// all, and the world is as it was.
    pub fn add_to<N: WorldNode<X> + 'static, X>(
        &self,
        world: &mut World<N, X>,
        nodes: impl Fn(Registry<AnimationNode>) -> Registry<N>,
    ) -> Result<Added, ProjectError> {
        self.put(None, world, &nodes)
    }

    /// `earlier` is the version that the world runs.
    fn put<N: WorldNode<X> + 'static, X>(
        &self,
        earlier: Option<&Self>,
        world: &mut World<N, X>,
        nodes: &impl Fn(Registry<AnimationNode>) -> Registry<N>,
    ) -> Result<Added, ProjectError> {
        let (_floats, mut found) = (StandardFloats::enter(), Diagnostics::default());
        let seed = self.scenario.as_ref().map_or(0, |it| it.decl.seed);
        let built =
            Vec::from_iter(self.kinds.iter().map(|kind| kind.build(seed, nodes, &mut found)));
        let boards = Vec::from_iter(built.iter().map(|it| it.as_ref().map(|it| &it.1)));
        if let Some(scenario) = &self.scenario {
            scenario.plan(&self.kinds, Some(&boards), &mut found);
        }
        let defs = Vec::from_iter(
            built.into_iter().flatten().map(|it| it.0.with_palettes(self.options.palettes)),
        );
        for (def, kind) in defs.iter().zip(&self.kinds).filter(|_| defs.len() == self.kinds.len()) {
            let offset = kind.file.decl.model.as_ref().map_or(0, |it| it.offset);
            kind.file.lines.notes(&mut found).check(offset, def.check_palettes());
        }
        let warnings = [self.warnings.clone(), ProjectError::check(found, &self.shown)?].concat();
        let added = self.install(defs, earlier, world).map_err(|cause| self.refusal(cause))?;
        Ok(Added { warnings, ..added })
    }

    /// As [`Project::add_to`], in the place of an earlier version. Kinds and a level that only that one has are removed. The world keeps
    /// its level and its obstacles to sight, such as those that you have set, unless the two versions differ in theirs.
    ///
    /// # Errors
    /// As for [`Project::add_to`].
    pub fn replace_in<N: WorldNode<X> + 'static, X>(
        &self,
        earlier: &Self,
        world: &mut World<N, X>,
        nodes: impl Fn(Registry<AnimationNode>) -> Registry<N>,
    ) -> Result<Added, ProjectError> {
        let is_running = earlier.kinds.iter().any(|it| world.find_kind(it.name()).is_some());
        let mut added = self.put(is_running.then_some(earlier), world, &nodes)?;
        for kind in &earlier.kinds {
            if let Some(id) = world.find_kind(kind.name()).filter(|id| !added.kinds.contains(id)) {
                let (name, characters) =
                    (kind.name.clone(), world.kinds()[id.index()].rows().handles().collect());
                let (kind, detail) = Default::default();
                added.adjustments.push(Adjustment {
                    kind,
                    what: "kind",
                    name,
                    outcome: Outcome::Dropped,
                    detail,
                    characters,
                });
                world.remove_kind(id).map_err(|cause| self.refusal(cause))?;
            }
        }
        if earlier.level().is_some() && self.level().is_none() {
            world.set_level(None);
        }
        world.set_load_report(added.adjustments.clone());
        Ok(added)
    }

    /// Takes out of a world what [`Project::add_to`] and [`Project::populate`] have put in: its kinds with their characters, its level, its
    /// occluders and its teams' relations. `others` are the projects that stay. Where those declare the same things, theirs then hold.
    ///
    /// # Errors
    /// A kind was spawned in but not through the world, which is then as it was.
    pub fn remove_from<'a, N: WorldNode<X> + 'static, X>(
        &self,
        world: &mut World<N, X>,
        others: impl IntoIterator<Item = &'a Self>,
    ) -> Result<(), ProjectError> {
        let _floats = StandardFloats::enter();
        self.uninstall(world, &Vec::from_iter(others)).map_err(|cause| self.refusal(cause))
    }

    fn uninstall<N: WorldNode<X> + 'static, X>(
        &self,
        world: &mut World<N, X>,
        others: &[&Self],
    ) -> Result<(), WorldError> {
        world.check_rows()?;
        for kind in &self.kinds {
            world.find_kind(&kind.name).into_iter().try_for_each(|id| world.remove_kind(id))?;
        }
        match (self.ground(), others.iter().rev().find_map(|it| it.ground())) {
            (Some(_), None) => _ = world.set_level(None),
            (Some(own), Some(heir)) if own != heir => _ = world.replace_level(heir.build()?)?,
            _ => {}
        }
        if !self.occluders().is_empty() {
            let boxes = others.iter().rev().map(|it| it.occluders()).find(|it| !it.is_empty());
            world.set_obstacles(self.hierarchy_of(&boxes.unwrap_or_default())?);
        }
        let kept = BTreeMap::from_iter(others.iter().flat_map(|it| it.relations()));
        for ([team, other], _) in self.relations() {
            let relation = kept.get(&[team, other]).copied().unwrap_or(Relation::Hostile);
            world.set_relation(team, other, relation)?;
        }
        Ok(())
    }

    fn install<N: WorldNode<X> + 'static, X>(
        &self,
        defs: Vec<KindDef<N>>,
        earlier: Option<&Self>,
        world: &mut World<N, X>,
    ) -> Result<Added, WorldError> {
        let (mut added, boxes) = (Added::default(), self.occluders());
        let occluders = self.hierarchy_of(&boxes)?;
        let ground = self.ground().filter(|it| earlier.and_then(Self::ground).as_ref() != Some(it));
        let level = ground.map(|it| it.build()).transpose()?;
        world.check_rows()?;
        world.check_room_for(self.kinds.iter().map(|it| it.name()))?;
        for (def, kind) in defs.into_iter().zip(&self.kinds) {
            let Some(id) = world.find_kind(&kind.name) else {
                added.kinds.push(world.add_kind(def)?);
                continue;
            };
            added.adjustments.extend_from_slice(world.replace_kind(def)?.adjustments());
            added.kinds.push(id);
        }
        if let Some(level) = level {
            match world.level() {
                Some(_) => {
                    added.adjustments.extend_from_slice(world.replace_level(level)?.adjustments())
                }
                None => _ = world.set_level(Some(level)),
            }
        }
        if boxes != earlier.map(Self::occluders).unwrap_or_default() {
            world.set_obstacles(occluders);
        }
        Ok(added)
    }

    fn occluders(&self) -> Vec<crate::math::Aabb> {
        self.scenario.as_ref().map(|it| it.occluders()).unwrap_or_default()
    }

    fn hierarchy_of(&self, boxes: &[crate::math::Aabb]) -> Result<Option<Bvh>, WorldError> {
        let mut hierarchy = Bvh::new();
        hierarchy.rebuild(boxes, None, &self.options.executor)?;
        Ok((!boxes.is_empty()).then_some(hierarchy))
    }

    /// Those that it declares, each with the lower team first.
    fn relations(&self) -> impl Iterator<Item = ([u16; 2], Relation)> {
        let plans =
            self.scenario.iter().map(|it| it.plan(&self.kinds, None, &mut Diagnostics::default()));
        plans.flat_map(|it| it.relations).map(|([a, b], relation)| ([a.min(b), a.max(b)], relation))
    }

    fn ground(&self) -> Option<Ground<'_>> {
        self.scenario.as_ref()?.ground()
    }

    /// Starts a scenario in a world that it has been [added to](Project::add_to): sets its teams' relations, and spawns its
    /// blocks. A character file spawns a hundred, in a square. To go on from a snapshot, load that instead.
    ///
    /// # Errors
    /// The world lacks one of its kinds, or one of those a variable that a block sets.
    pub fn populate<N, X>(&self, world: &mut World<N, X>) -> Result<(), ProjectError> {
        let (_floats, mut found) = (StandardFloats::enter(), Diagnostics::default());
        let find = |name| {
            world
                .find_kind(name)
                .ok_or_else(|| self.refusal(format_args!("the world has no kind `{name}`")))
        };
        let ids = self.kinds.iter().map(|it| find(it.name())).collect::<Result<Vec<_>, _>>()?;
        let boards =
            Vec::from_iter(ids.iter().map(|&id| world.kind(id).ok().map(|it| it.blackboard())));
        let plan = match &self.scenario {
            Some(scenario) => scenario.plan(&self.kinds, Some(&boards), &mut found),
            None => Plan::square(&self.kinds[0], SAMPLE),
        };
        ProjectError::check(found, &self.shown)?;
        plan.carry_out(world, &ids).map_err(|cause| self.refusal(cause))
    }

    /// A new world with default options and no nodes of yours, with the project added and started.
    ///
    /// # Errors
    /// As for [`Project::add_to`].
    pub fn world(&self) -> Result<World, ProjectError> {
        let mut world =
            World::new(WorldOptions::default(), ()).map_err(|cause| self.refusal(cause))?;
        self.add_to(&mut world, |nodes| nodes)?;
        self.populate(&mut world).map(|()| world)
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> ProjectError {
        ProjectError::about(&self.shown.join(&self.first), cause)
    }
}

impl<N: WorldNode<X> + 'static, X> World<N, X> {
    /// Adds the kind of a [character file](crate::project), from its sources or baked. `nodes` is as for [`Project::add_to`].
    ///
    /// # Errors
    /// Those of [`Project::load`] and [`Project::add_to`], or the file is a scenario.
    pub fn add_character_file(
        &mut self,
        path: impl AsRef<Path>,
        nodes: impl Fn(Registry<AnimationNode>) -> Registry<N>,
    ) -> Result<KindId, ProjectError> {
        let project = Project::load(path)?;
        if project.is_scenario() {
            return Err(project.refusal("it is a scenario; add it with `Project::add_to`"));
        }
        Ok(project.add_to(self, nodes)?.kinds[0])
    }
}
