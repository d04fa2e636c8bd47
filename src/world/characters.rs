//! The common calls on one character, which need no way through its kind.

use super::{Kind, KindId, World, WorldError, WorldNode};
use crate::animation::{
    Character, ClipId, CrowdError, Detail, EventId, ParameterId, Playback, SocketId,
};
use crate::behavior::{AgentsError, Registry, TreeSet};
use crate::blackboard::{Blackboard, BlackboardError, Data, Key};
use crate::math::{Affine, Vec3};
use crate::{Handle, StaleHandle, Suggestion};

/// One character, of any kind.
impl<N, X> World<N, X> {
    /// One character's animation, to steer.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn character(&mut self, character: Handle) -> Result<Character<'_>, StaleHandle> {
        self.check_alive(character)?;
        self.whereabouts.touch(character);
        self.own_kind(character)?.crowd.character(character)
    }

    /// Where a character stands, and which way it is turned.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn root(&self, character: Handle) -> Result<&Affine, StaleHandle> {
        self.check_alive(character)?.crowd.root(character)
    }

    /// Where a character's root is.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn position(&self, character: Handle) -> Result<Vec3, StaleHandle> {
        Ok(self.root(character)?.translation())
    }

    /// Moves a character's root without turning it. After a teleport, also call [`World::snap`].
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn set_position(&mut self, character: Handle, position: Vec3) -> Result<(), StaleHandle> {
        let mut root = *self.root(character)?;
        root.set_translation(position);
        self.character(character).map(|mut it| it.set_root(root))
    }

    /// A character's team.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn team(&self, character: Handle) -> Result<u16, StaleHandle> {
        self.check_alive(character)?.blackboard().team(character)
    }

    /// Moves a character to a team.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn set_team(&mut self, character: Handle, team: u16) -> Result<(), StaleHandle> {
        self.whereabouts.touch(character);
        self.change_kind_of(character, |kind, _| kind.blackboard_mut().set_team(character, team))?
    }

    /// Whether perception and queries find a character.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn is_noticeable(&self, character: Handle) -> Result<bool, StaleHandle> {
        Ok(self.check_alive(character)?.whereabouts()(character).is_noticeable)
    }

    /// As [`Character::set_noticeable`]. One of an [unnoticed](super::KindDef::unnoticed) kind stays so.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn set_noticeable(
        &mut self,
        character: Handle,
        noticeable: bool,
    ) -> Result<(), StaleHandle> {
        self.character(character).map(|mut it| it.set_noticeable(noticeable))
    }

    /// A character's value of a variable. The key may be of any kind that has one of that name and type.
    ///
    /// # Errors
    /// It is not alive, its kind has no such variable, or that is unset.
    #[inline]
    pub fn get<T: Data>(&self, key: Key<T>, character: Handle) -> Result<&T, BlackboardError> {
        self.check_alive(character)?.blackboard().get(key, character)
    }

    /// Writes a character's value of a variable. That of a team's or a global one reaches all kinds at once.
    ///
    /// # Errors
    /// It is not alive, or its kind has no such variable.
    #[inline]
    pub fn set<T: Data>(
        &mut self,
        key: Key<T>,
        character: Handle,
        value: T,
    ) -> Result<(), BlackboardError> {
        self.change_kind_of(character, |kind, _| kind.blackboard_mut().set(key, character, value))?
    }

    /// A parameter of a character's blend spaces.
    ///
    /// # Errors
    /// It is not alive, or its kind has no such parameter.
    #[inline]
    pub fn parameter(&self, character: Handle, parameter: ParameterId) -> Result<f32, CrowdError> {
        self.check_alive(character)?.crowd.parameter(character, parameter)
    }

    /// Sets a parameter of a character's blend spaces.
    ///
    /// # Errors
    /// It is not alive, its kind has no such parameter, or the value is not finite.
    #[inline]
    pub fn set_parameter(
        &mut self,
        character: Handle,
        parameter: ParameterId,
        value: f32,
    ) -> Result<(), CrowdError> {
        self.own_kind(character)?.crowd.character(character)?.set_parameter(parameter, value)
    }

    /// The name of the state that a character's layer is in, if it is alive, has a [machine](crate::controller) there, and has had a step.
    pub fn state(&self, character: Handle, layer: &str) -> Option<&str> {
        let kind = self.check_alive(character).ok()?;
        kind.controller.as_ref()?.state(kind.blackboard(), character, layer)
    }

    /// What a character's base layer is playing.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn playback(&self, character: Handle) -> Result<&Playback, StaleHandle> {
        self.check_alive(character)?.crowd.playback(character)
    }

    /// A socket's world transform, in a character's current pose.
    ///
    /// # Errors
    /// It is not alive, or its kind has no such socket.
    #[inline]
    pub fn socket(&self, socket: SocketId, character: Handle) -> Result<Affine, CrowdError> {
        self.check_alive(character)?.crowd.socket(socket, character)
    }

    /// A character's level of detail.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn detail(&self, character: Handle) -> Result<Detail, StaleHandle> {
        self.check_alive(character)?.crowd.detail(character)
    }

    /// Sets a character's level of detail.
    ///
    /// # Errors
    /// It is not alive, or its kind has no such joint set.
    #[inline]
    pub fn set_detail(&mut self, character: Handle, detail: Detail) -> Result<(), CrowdError> {
        self.own_kind(character)?.crowd.set_detail(character, detail)
    }

    /// Whether a character's tree is paused.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn is_paused(&self, character: Handle) -> Result<bool, AgentsError> {
        self.check_alive(character)?.agents.is_paused(character)
    }

    /// For changes that touch neither its variables nor what queries go by.
    #[inline]
    pub(super) fn own_kind(&mut self, character: Handle) -> Result<&mut Kind<N>, StaleHandle> {
        self.check_alive(character)?;
        Ok(&mut self.kinds.settled_mut().all[usize::from(character.family())])
    }

    /// For changes that may touch shared variables.
    #[inline]
    pub(super) fn change_kind_of<T>(
        &mut self,
        character: Handle,
        change: impl FnOnce(&mut Kind<N>, &X) -> T,
    ) -> Result<T, StaleHandle> {
        self.check_alive(character)?;
        let (kinds, index) = (self.kinds.settled_mut(), usize::from(character.family()));
        let result = change(&mut kinds.all[index], &self.context);
        kinds.settle(index);
        Ok(result)
    }
}

/// Trees. [`World::tree_mut`] leads to halting, resetting, and pausing many at once.
impl<N: WorldNode<X>, X> World<N, X> {
    /// Stops ticking a character's tree. Its animation goes on.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn pause(&mut self, character: Handle) -> Result<(), AgentsError> {
        self.whereabouts.touch(character);
        self.change_kind_of(character, |kind, context| {
            kind.agents.pause(character, kind.crowd.characters(), context)
        })?
    }

    /// Lets a paused character's tree go on.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn resume(&mut self, character: Handle) -> Result<(), AgentsError> {
        self.whereabouts.touch(character);
        self.change_kind_of(character, |kind, context| {
            kind.agents.resume(character, kind.crowd.characters(), context)
        })?
    }

    /// Swaps a changed tree under a kind, as [`Agents::reload`](crate::behavior::Agents::reload) does.
    ///
    /// # Errors
    /// There is no such kind, or the trees do not compile. The old tree then stays.
    #[inline]
    pub fn reload(
        &mut self,
        kind: KindId,
        trees: &TreeSet,
        registry: &Registry<N>,
    ) -> Result<(), WorldError> {
        let (agents, characters, context) = self.tree_mut(kind)?;
        Ok(agents.reload(trees, registry, characters, context)?)
    }
}

/// Names.
impl<N, X> World<N, X> {
    /// The key of a variable, which serves every kind that has one of this name and type.
    ///
    /// # Errors
    /// No kind has one.
    #[inline]
    pub fn key<T: Data>(&self, name: &str) -> Result<Key<T>, BlackboardError> {
        self.find_in_kinds(|kind| kind.blackboard().key(name))
            .unwrap_or_else(|| Blackboard::new().key(name))
    }

    /// The id of a clip, which serves every kind that has one of this name.
    ///
    /// # Errors
    /// No kind has one.
    #[inline]
    pub fn find_clip(&self, name: &str) -> Result<ClipId, CrowdError> {
        self.find_in_kinds(|kind| kind.crowd.find_clip(name))
            .unwrap_or_else(|| Err(unknown("clip", name)))
    }

    /// The id of an event, which serves every kind that has one of this name.
    ///
    /// # Errors
    /// No kind has one.
    #[inline]
    pub fn find_event(&self, name: &str) -> Result<EventId, CrowdError> {
        self.find_in_kinds(|kind| kind.crowd.find_event(name))
            .unwrap_or_else(|| Err(unknown("event", name)))
    }

    /// The id of a parameter, which serves every kind that has one of this name.
    ///
    /// # Errors
    /// No kind has one.
    #[inline]
    pub fn find_parameter(&self, name: &str) -> Result<ParameterId, CrowdError> {
        self.find_in_kinds(|kind| kind.crowd.find_parameter(name))
            .unwrap_or_else(|| Err(unknown("parameter", name)))
    }

    /// The id of a layer, which serves every kind that has one of this name.
    ///
    /// # Errors
    /// No kind has one.
    pub fn find_layer(&self, name: &str) -> Result<crate::animation::LayerId, CrowdError> {
        self.find_in_kinds(|kind| kind.crowd.find_layer(name))
            .unwrap_or_else(|| Err(unknown("layer", name)))
    }

    /// The id of a rigid part, which serves every kind that has one of this name.
    ///
    /// # Errors
    /// No kind has one.
    pub fn find_part(&self, name: &str) -> Result<crate::animation::PartId, CrowdError> {
        self.find_in_kinds(|kind| kind.crowd.find_part(name))
            .unwrap_or_else(|| Err(unknown("rigid part", name)))
    }

    /// The id of an IK chain, which serves every kind that has one of this name.
    ///
    /// # Errors
    /// No kind has one.
    pub fn find_ik(&self, name: &str) -> Result<crate::animation::IkId, CrowdError> {
        self.find_in_kinds(|kind| kind.crowd.find_ik(name))
            .unwrap_or_else(|| Err(unknown("IK chain", name)))
    }

    /// The id of a socket, which serves every kind that has one of this name.
    ///
    /// # Errors
    /// No kind has one.
    #[inline]
    pub fn find_socket(&self, name: &str) -> Result<SocketId, CrowdError> {
        self.find_in_kinds(|kind| kind.crowd.find_socket(name))
            .unwrap_or_else(|| Err(unknown("socket", name)))
    }

    /// The first kind's answer that is no error, or else the first kind's, if there is a kind.
    fn find_in_kinds<T, E>(&self, find: impl Fn(&Kind<N>) -> Result<T, E>) -> Option<Result<T, E>> {
        let answers = self.kinds.iter().filter(|kind| !kind.is_removed()).map(find);
        answers.reduce(|first, next| if first.is_err() && next.is_ok() { next } else { first })
    }
}

fn unknown(what: &'static str, name: &str) -> CrowdError {
    CrowdError::UnknownName { what, name: name.to_owned(), suggestion: Suggestion::default() }
}
