//! Characters that share a skeleton and a tree.

use super::batches::Source;
use super::perception::Senses;
use super::{Perception, WorldError, WorldNode};
use crate::animation::{
    Crowd, CrowdError, Instances, Layout, PaletteOptions, Placement, Playback, Skeleton,
    SkeletonDef,
};
use crate::animation::{DetailPolicy, PartId};
use crate::behavior::{Agents, Node, Registry};
use crate::blackboard::Blackboard;
use crate::controller::{Controller, ControllerDef};
use crate::math::Affine;
use crate::navigation::Route;
use crate::simd::AlignedVec;
use crate::{Executor, Handle, Rows};

/// Names a kind of character within one [`World`](super::World). A character's handle converts to
/// its kind's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindId(u8);

impl KindId {
    /// The id of the kind that was added after `index` others.
    pub const fn from_index(index: u8) -> Self {
        Self(index)
    }

    /// How many kinds were added before this one.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<Handle> for KindId {
    #[inline]
    fn from(character: Handle) -> Self {
        Self(character.family())
    }
}

/// A kind for [`World::add_kind`](super::World::add_kind).
#[derive(Clone, Debug)]
pub struct KindDef<N> {
    pub(super) name: String,
    crowd: Crowd,
    agents: Option<Agents<N>>,
    perception: Option<Perception>,
    noticed: bool,
    palettes: Option<PaletteOptions>,
    controller: Option<ControllerDef>,
    detail: Option<DetailPolicy>,
    unworn: Vec<PartId>,
}

impl<N> KindDef<N> {
    /// Characters of a crowd in which nothing has been spawned. Snapshots know the kind by its name.
    pub fn new(name: impl Into<String>, crowd: Crowd) -> Self {
        let palettes = Some(PaletteOptions::default());
        Self {
            name: name.into(),
            crowd,
            agents: None,
            perception: None,
            noticed: true,
            palettes,
            controller: None,
            detail: None,
            unworn: Vec::new(),
        }
    }

    /// Gives them a tree and variables, from a population in which nothing has been spawned.
    #[must_use]
    pub fn with_agents(self, agents: Agents<N>) -> Self {
        Self { agents: Some(agents), ..self }
    }

    /// Gives them state machines.
    pub fn with_controller(self, controller: ControllerDef) -> Self {
        Self { controller: Some(controller), ..self }
    }

    /// Levels of detail of their own, in place of those that [`World::cull`](super::World::cull) is given. The budget stays that call's.
    pub fn with_detail(self, policy: DetailPolicy) -> Self {
        Self { detail: Some(policy), ..self }
    }

    /// Has them spawn without a rigid part.
    pub fn without_part(mut self, part: PartId) -> Self {
        self.unworn.push(part);
        self
    }

    /// Lets them look for enemies.
    #[must_use]
    pub fn with_perception(self, perception: Perception) -> Self {
        Self { perception: Some(perception), ..self }
    }

    /// Makes them nobody's enemies, whatever their team, as mounts and bystanders are. For one
    /// character, see [`World::set_noticeable`](super::World::set_noticeable).
    #[must_use]
    pub fn unnoticed(self) -> Self {
        Self { noticed: false, ..self }
    }

    /// Chooses their matrices. With `None`, as on a server, none are written.
    #[must_use]
    pub fn with_palettes(self, options: impl Into<Option<PaletteOptions>>) -> Self {
        Self { palettes: options.into(), ..self }
    }
}

#[cfg(feature = "project")]
impl<N> KindDef<N> {
    pub(crate) fn check_palettes(&self) -> Result<(), CrowdError> {
        self.palettes.iter().try_for_each(|options| self.crowd.palette_stride(options).map(drop))
    }
}

/// The characters of one kind. Its crowd, population and blackboard are columns of the same
/// [`Rows`]. Change anything in those, but spawn and despawn only through the world.
#[derive(Clone, Debug)]
pub struct Kind<N> {
    pub(super) name: String,
    pub(super) crowd: Crowd,
    pub(super) agents: Agents<N>,
    pub(super) controller: Option<Controller>,
    pub(super) detail: Option<DetailPolicy>,
    unworn: Vec<PartId>,
    /// One for each row, if it moves in a level.
    pub(super) routes: Vec<Route>,
    pub(super) senses: Option<Senses>,
    pub(super) noticed: bool,
    is_removed: bool,
    pub(super) options: Option<PaletteOptions>,
    /// It starts on a cache line, as then does every palette of a multiple of four joints.
    pub(super) palettes: AlignedVec,
    /// The floats of `palettes` that the latest draw used.
    drawn_len: usize,
    /// Whether the output lacks the matrices of those whose turn it is not, as after a restore.
    pub(super) output_is_stale: bool,
}

impl<N: 'static> Kind<N> {
    pub(super) fn new(def: KindDef<N>, id: KindId, history: usize) -> Result<Self, WorldError> {
        let KindDef {
            name,
            mut crowd,
            agents,
            perception,
            noticed,
            palettes: options,
            controller,
            detail,
            unworn,
        } = def;
        let refuse = |cause| WorldError::BadKind { name: name.clone(), cause };
        let no_tree = || Node::new("AlwaysSuccess").into();
        let idle = || Agents::compile(&no_tree(), &Registry::new(), Blackboard::new());
        let mut agents = agents.map_or_else(idle, Ok)?;
        (crowd.join_family(id.0).and(agents.join_family(id.0)))
            .map_err(|_| refuse("something has been spawned in its crowd or its population"))?;
        agents.blackboard_mut().rows = crowd.rows.clone();
        agents.blackboard_mut().unlink();
        options.map(|options| crowd.palette_stride(&options)).transpose()?;
        crowd.stays_even = options.is_some_and(|options| options.layout == Layout::Similarity);
        crowd.set_history(history)?;
        let senses = perception.map(|def| Senses::new(def, agents.blackboard_mut())).transpose()?;
        let controller = controller
            .map(|def| Controller::new(def, &crowd, agents.blackboard_mut()))
            .transpose()?;
        detail.iter().try_for_each(DetailPolicy::check)?;
        if !unworn.iter().all(|part| crowd.parts().any(|own| own == *part)) {
            return Err(refuse("it is without a part that its skeleton lacks"));
        }
        let (palettes, drawn_len, output_is_stale) = Default::default();
        Ok(Self {
            name,
            crowd,
            agents,
            controller,
            detail,
            unworn,
            routes: Vec::new(),
            senses,
            noticed,
            is_removed: false,
            options,
            palettes,
            drawn_len,
            output_is_stale,
        })
    }

    /// What keeps the place of one that was removed.
    pub(super) fn removed(id: KindId) -> Self {
        let skeleton =
            Skeleton::new(SkeletonDef::new()).expect("it has nothing that could be wrong");
        let def = KindDef::new("", Crowd::new(skeleton)).with_palettes(None);
        Self {
            is_removed: true,
            ..Self::new(def, id, 0).expect("it has nothing that could be wrong")
        }
    }
}

impl<N> Kind<N> {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it only keeps the place of one that was [removed](super::World::remove_kind).
    #[inline]
    pub fn is_removed(&self) -> bool {
        self.is_removed
    }

    /// Who is alive.
    #[inline]
    pub fn rows(&self) -> &Rows {
        self.crowd.rows()
    }

    /// Their animation.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// Their animation, to steer.
    pub fn crowd_mut(&mut self) -> &mut Crowd {
        &mut self.crowd
    }

    /// Their tree.
    pub fn agents(&self) -> &Agents<N> {
        &self.agents
    }

    /// Their tree, to post signals or set intervals. For calls that reach nodes, see
    /// [`World::tree_mut`](super::World::tree_mut).
    pub fn agents_mut(&mut self) -> &mut Agents<N> {
        &mut self.agents
    }

    /// Their state machines, if they have any.
    pub fn controller(&self) -> Option<&Controller> {
        self.controller.as_ref()
    }

    /// The animation nodes, with the names that their crowd and their state machines have now.
    pub fn animation_nodes(&self) -> Registry<super::AnimationNode> {
        match &self.controller {
            Some(controller) => super::AnimationNode::registry_with(&self.crowd, controller.def()),
            None => super::AnimationNode::registry(&self.crowd),
        }
    }

    /// Their own levels of detail, if they have any.
    pub fn detail_policy(&self) -> Option<&DetailPolicy> {
        self.detail.as_ref()
    }

    /// Their variables.
    pub fn blackboard(&self) -> &Blackboard {
        self.agents.blackboard()
    }

    /// Their variables, to write.
    pub fn blackboard_mut(&mut self) -> &mut Blackboard {
        self.agents.blackboard_mut()
    }

    /// Which matrices they get, if any.
    pub fn palette_options(&self) -> Option<&PaletteOptions> {
        self.options.as_ref()
    }

    /// The floats that a buffer for their matrices needs at least.
    pub fn palette_len(&self) -> usize {
        self.options.and_then(|options| self.crowd.palette_len(&options).ok()).unwrap_or(0)
    }

    /// Their matrices, as the latest [`World::draw`](super::World::draw) left them.
    pub fn palettes(&self) -> &[f32] {
        self.palettes.view(self.drawn_len)
    }

    /// For each level of the policy, those whom the latest [`World::cull`](super::World::cull) put there.
    pub fn instances(&self) -> &[Instances] {
        self.crowd.instances()
    }

    /// Which floats of the output are a character's, unless it is hidden, shared or not alive.
    pub fn palette_range(&self, character: Handle) -> Option<std::ops::Range<usize>> {
        let (options, detail) = (self.options?, self.crowd.detail(character).ok()?);
        let place = match options.placement() {
            Placement::Packed => self.crowd.packed_place(character).ok()??,
            _ => character.row(),
        };
        let stride = self.crowd.palette_stride(&options).ok()?;
        (detail.interval() > 0).then_some(place * stride..(place + 1) * stride)
    }

    /// The crowd and the blackboard point to the same rows, unless the host has changed those of either.
    #[inline]
    pub(super) fn check_rows(&mut self) -> Result<(), WorldError> {
        let (own, board) = (&self.crowd.rows, &mut self.agents.blackboard_mut().rows);
        if !own.is_shared_with(board) {
            if **own != **board {
                return Err(WorldError::Bypassed { name: self.name.clone() });
            }
            board.clone_from(own);
        }
        Ok(())
    }

    /// Changes the handles in its variables, and of those whom its characters follow.
    pub(super) fn map_handles(&mut self, new: impl Fn(Handle) -> Handle) {
        self.agents.map_handles(&new);
        self.crowd.movers_mut().1.iter_mut().for_each(|tie| tie.rename(&new));
    }

    /// Lets the crowd alone hold the rows while `change` runs, so that they are not copied.
    fn change_rows<T>(&mut self, change: impl FnOnce(&mut Crowd) -> T) -> T {
        self.agents.blackboard_mut().rows.release();
        let result = change(&mut self.crowd);
        self.agents.blackboard_mut().rows = self.crowd.rows.clone();
        result
    }

    pub(super) fn spawn(&mut self, root: Affine, playback: Playback) -> Result<Handle, WorldError> {
        self.check_rows()?;
        let character = self.change_rows(|crowd| crowd.spawn(root, playback))?;
        self.agents.admit(character);
        self.unworn
            .iter()
            .try_for_each(|&part| self.crowd.character(character)?.wear(part, false))?;
        Ok(character)
    }

    pub(super) fn despawn<X>(&mut self, character: Handle, context: &X) -> Result<(), WorldError>
    where
        N: WorldNode<X>,
    {
        self.check_rows()?;
        self.agents.dismiss(character.into(), self.crowd.characters(), context)?;
        self.change_rows(|crowd| crowd.despawn(character))?;
        self.agents.count();
        Ok(())
    }

    /// Into the host's buffer of some age, or else into its own. `sockets` is where the drawn ones will come from.
    pub(super) fn pose(
        &mut self,
        out: Option<(&mut [f32], usize)>,
        sockets: Source,
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        let Some(options) = &self.options else { return Ok(()) };
        let (out, age) = match out {
            Some(out) => out,
            None => {
                self.drawn_len = self.crowd.palette_len(options)?;
                (self.palettes.view_mut(self.drawn_len), 1)
            }
        };
        match sockets {
            Source::Palettes => self.crowd.write_palettes_and_sockets(age, options, out, executor),
            Source::Pose(_) => self.crowd.write_aged_palettes(age, options, out, executor),
        }?;
        if std::mem::take(&mut self.output_is_stale) && self.crowd.skips_frames() {
            self.crowd.rewrite_palettes(options, out, executor)?;
        }
        Ok(())
    }
}
