//! One step over every subsystem, which can be saved, rewound and replayed bit for bit.
//!
#![cfg_attr(feature = "demo", doc = include_str!("../../docs/world.md"))]
#![cfg_attr(feature = "demo", doc = include_str!("../../docs/kinds.md"))]
#![cfg_attr(feature = "demo", doc = include_str!("../../docs/snapshots.md"))]
#![cfg_attr(feature = "demo", doc = include_str!("../../docs/character-nodes.md"))]

mod attachments;
mod batches;
mod characters;
mod columns;
mod effects;
mod error;
mod events;
mod index;
mod kind;
mod kinds;
mod lists;
mod memory;
mod movement;
mod nodes;
mod options;
mod passes;
mod perception;
mod persist;
mod probe;
mod queries;
mod rays;
mod replace;
mod riders;
mod sightings;
mod step;
mod teams;
mod timers;
mod trees;
mod whereabouts;

use std::sync::Arc;
use std::time::Duration;

use self::attachments::Attachments;
pub use self::columns::HasCharacters;
pub use self::error::WorldError;
pub use self::events::{Events, StepError};
pub use self::kind::{Kind, KindDef, KindId};
use self::kinds::Kinds;
pub use self::memory::Memory;
pub use self::nodes::AnimationNode;
pub use self::options::WorldOptions;
pub use self::perception::Perception;
pub use self::persist::LoadReport;
pub use self::probe::Probe;
pub use self::queries::{Nearby, Proximity, Query};
pub use self::rays::Shot;
use self::rays::Volley;
use self::riders::Riders;
use self::sightings::PerceptionStage;
pub use self::step::{Stage, WorldNode};
pub use self::teams::Relation;
use self::teams::Relations;
use self::timers::Timers;
pub use self::timers::{TimerDef, TimerEvent};
use self::trees::TreeStage;
use self::whereabouts::Whereabouts;
use crate::animation::{Budget, Characters, Playback, Pose};
use crate::behavior::Agents;
use crate::math::Affine;
use crate::navigation::Navigator;
use crate::pool::Pool;
use crate::spatial::Bvh;
use crate::timer::TickClock;
use crate::{Handle, StaleHandle};

/// Characters of several kinds, with their timers, scenes and attachments, at a fixed step.
///
/// `N` is the type of the trees' own nodes, and `X` a context that those may read.
///
/// ```
/// use phalanx::Executor;
/// use phalanx::animation::{Crowd, JointDef, Playback, Skeleton, SkeletonDef};
/// use phalanx::math::Transform;
/// use phalanx::world::{KindDef, World, WorldOptions};
///
/// let mut def = SkeletonDef::new();
/// def.add_joint(JointDef::new("body", None, Transform::IDENTITY));
/// def.skin_all_joints();
///
/// let mut world: World = World::new(WorldOptions::default(), ())?;
/// let rats = world.add_kind(KindDef::new("rat", Crowd::new(Skeleton::new(def)?)))?;
/// let rat = world.spawn(rats, 0, Transform::IDENTITY, Playback::REST)?;
///
/// let mut saved = Vec::new();
/// world.save(&mut saved);
/// world.despawn(rat)?;
/// world.step(&Executor::serial())?;
/// world.restore(&saved)?;
/// assert!(world.contains(rat));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct World<N = AnimationNode, X = ()> {
    options: WorldOptions,
    /// Only for real time. The wheel counts the steps.
    clock: TickClock,
    context: X,
    kinds: Kinds<N>,
    /// The number that the next kind gets, if that is free.
    next_kind: u8,
    relations: Relations,
    timers: Timers,
    perception: PerceptionStage,
    trees: TreeStage,
    navigator: Navigator,
    riders: Riders,
    /// The simulated, then the drawn.
    attachments: [Attachments; 2],
    whereabouts: Whereabouts,
    budget: Budget,
    events: Arc<Events>,
    report: LoadReport,
    times: [Duration; Stage::ALL.len()],
    /// Where state hashes are written.
    hashed: Pool<Vec<u8>>,
    volleys: Pool<Volley>,
}

impl<N: 'static, X> World<N, X> {
    /// No kinds yet. Snapshots leave the context out, so keep in it only what never changes, or what
    /// you set before every step.
    ///
    /// # Errors
    /// The options have no steps in a second, or too many.
    pub fn new(options: WorldOptions, context: X) -> Result<Self, WorldError> {
        Ok(Self {
            clock: TickClock::per_second(options.steps_per_second)?,
            options,
            context,
            kinds: Kinds::new(),
            next_kind: 0,
            relations: Relations::default(),
            timers: Timers::default(),
            perception: PerceptionStage::default(),
            trees: TreeStage::default(),
            navigator: Navigator::default(),
            riders: Riders::default(),
            attachments: [Pose::Current, Pose::Drawn].map(Attachments::new),
            whereabouts: Whereabouts::default(),
            budget: Budget::default(),
            events: Arc::default(),
            report: LoadReport::default(),
            times: Default::default(),
            hashed: Pool::default(),
            volleys: Pool::default(),
        })
    }

    /// Adds one of up to 256 kinds. Its team and global variables take the values that other kinds have.
    ///
    /// Kinds are numbered as they come. Once all numbers have been used, those of removed kinds are given
    /// out again, and the ids and handles that you have kept of those then name the new ones.
    ///
    /// # Errors
    /// Another has its name, there are 256, something has been spawned in it, or its perception or
    /// palettes are not possible.
    pub fn add_kind(&mut self, def: KindDef<N>) -> Result<KindId, WorldError> {
        let refuse = |cause| WorldError::BadKind { name: def.name.clone(), cause };
        if self.find_kind(&def.name).is_some() {
            return Err(refuse("another has its name"));
        }
        let mut numbers = (0..=u8::MAX).map(|ahead| self.next_kind.wrapping_add(ahead));
        let number = numbers
            .find(|&number| self.kinds.get(usize::from(number)).is_none_or(Kind::is_removed));
        let number = number.ok_or_else(|| refuse("there are 256 already"))?;
        let kind = Kind::new(def, KindId::from_index(number), self.options.history)?;
        let kinds = self.kinds.settled_mut();
        crate::rows::put(&mut kinds.all, number.into(), kind);
        kinds.relink(drop);
        self.next_kind = number.wrapping_add(1);
        Ok(KindId::from_index(number))
    }

    /// Despawns a kind's characters, and frees all that it holds. Variables that name one of them become
    /// [`Handle::NONE`]. The other kinds keep their ids.
    ///
    /// # Errors
    /// There is no such kind, or it was spawned in but not through the world.
    pub fn remove_kind(&mut self, kind: KindId) -> Result<(), WorldError>
    where
        N: WorldNode<X>,
    {
        for character in Vec::from_iter(self.kind(kind)?.rows().handles()) {
            self.despawn(character)?;
        }
        let (kinds, is_other) = (self.kinds.settled_mut(), |who: Handle| KindId::from(who) != kind);
        kinds.all[kind.index()] = Kind::removed(kind);
        for other in &mut kinds.all {
            other.map_handles(|who| if is_other(who) { who } else { Handle::NONE });
        }
        kinds.relink(drop);
        Arc::make_mut(&mut self.events).retain(is_other);
        self.timers.owned.free(kind);
        self.attachments.iter_mut().for_each(|attachments| attachments.free(kind));
        self.riders.free(kind);
        self.perception.free();
        self.navigator.free();
        (self.trees, self.whereabouts, self.hashed) = Default::default();
        Ok(())
    }
}

impl<N, X> World<N, X> {
    /// The kinds, in the order of their ids. One that was [removed](Kind::is_removed) keeps its place,
    /// and is empty.
    pub fn kinds(&self) -> &[Kind<N>] {
        &self.kinds
    }

    /// The kind with this name.
    pub fn find_kind(&self, name: &str) -> Option<KindId> {
        let index = self.kinds.iter().position(|kind| kind.name == name && !kind.is_removed())?;
        Some(KindId::from_index(index as u8))
    }

    /// A kind, by its id or by one of its characters.
    ///
    /// # Errors
    /// There is no such kind.
    #[inline]
    pub fn kind(&self, kind: impl Into<KindId>) -> Result<&Kind<N>, WorldError> {
        Ok(&self.kinds[self.index_of(kind.into())?])
    }

    /// A kind, to change.
    ///
    /// # Errors
    /// There is no such kind.
    #[inline]
    pub fn kind_mut(&mut self, kind: impl Into<KindId>) -> Result<&mut Kind<N>, WorldError> {
        let index = self.index_of(kind.into())?;
        self.whereabouts.forget();
        Ok(self.kinds.lend(index))
    }

    /// A kind's population with the columns and the context of its nodes: what halting and resetting
    /// need.
    ///
    /// # Errors
    /// There is no such kind.
    pub fn tree_mut(
        &mut self,
        kind: impl Into<KindId>,
    ) -> Result<(&mut Agents<N>, Characters<'_>, &X), WorldError> {
        let index = self.index_of(kind.into())?;
        self.whereabouts.forget();
        let Kind { agents, crowd, .. } = self.kinds.lend(index);
        Ok((agents, crowd.characters(), &self.context))
    }

    /// What all nodes may read.
    pub fn context(&self) -> &X {
        &self.context
    }

    /// The same, to change.
    pub fn context_mut(&mut self) -> &mut X {
        &mut self.context
    }

    /// Adds a character of a team, in its kind's lowest free row. Its handle serves everywhere: in
    /// the world, in its kind's crowd, population and blackboard, and in events.
    ///
    /// # Errors
    /// There is no such kind, it has no such clip, or it was spawned in but not through the world.
    pub fn spawn(
        &mut self,
        kind: KindId,
        team: u16,
        root: impl Into<Affine>,
        playback: impl Into<Playback>,
    ) -> Result<Handle, WorldError> {
        let (index, root, playback) = (self.index_of(kind)?, root.into(), playback.into());
        let character = self.kinds.settled_mut().all[index].spawn(root, playback)?;
        self.set_team(character, team)?;
        self.prepare_mover(character);
        Ok(character)
    }

    /// Halts a character's tree, which frees its claims, cancels its timers, removes its attachments,
    /// lets its riders go, and frees its row.
    ///
    /// # Errors
    /// It is not alive, or its kind was spawned in but not through the world.
    pub fn despawn(&mut self, character: Handle) -> Result<(), WorldError>
    where
        N: WorldNode<X>,
    {
        self.whereabouts.touch(character);
        self.change_kind_of(character, |kind, context| kind.despawn(character, context))??;
        self.timers.cancel_all_of(character);
        self.level_mut().map(|level| level.set_obstacle_of(character, None)).transpose()?;
        self.attachments.iter_mut().for_each(|attachments| attachments.remove_all_of(character));
        self.release_riders(character);
        Ok(())
    }

    /// Whether a character is alive.
    #[inline]
    pub fn contains(&self, character: Handle) -> bool {
        self.check_alive(character).is_ok()
    }

    /// What happened in the latest step.
    pub fn events(&self) -> &Events {
        &self.events
    }

    /// The same without borrowing the world, so that you can change it as you answer them. Nothing is
    /// copied. Drop them before the next step, which can then use their memory again.
    pub fn shared_events(&self) -> Arc<Events> {
        self.events.clone()
    }

    pub(crate) fn forget_events(&mut self) {
        match Arc::get_mut(&mut self.events) {
            Some(events) => events.clear(),
            None => self.events = Arc::default(),
        }
    }

    /// Boxes that block [perception](Perception) and [rays](World::cast_ray). They are no part of a
    /// snapshot.
    pub fn set_obstacles(&mut self, obstacles: Option<Bvh>) {
        self.perception.obstacles = obstacles;
    }

    /// Whether every kind was spawned in through the world alone.
    pub(crate) fn check_rows(&mut self) -> Result<(), WorldError> {
        self.kinds.settled_mut().all.iter_mut().try_for_each(Kind::check_rows)
    }

    #[inline]
    fn index_of(&self, kind: KindId) -> Result<usize, WorldError> {
        let (kind, count) = (kind.index(), self.kinds.len());
        match self.kinds.get(kind) {
            Some(found) if found.is_removed() => Err(WorldError::RemovedKind { kind }),
            Some(_) => Ok(kind),
            None => Err(WorldError::UnknownKind { kind, count }),
        }
    }

    #[inline]
    fn check_alive(&self, character: Handle) -> Result<&Kind<N>, StaleHandle> {
        let kind = self.kinds.get(usize::from(character.family()));
        kind.filter(|kind| kind.rows().contains(character)).ok_or(StaleHandle { handle: character })
    }
}
