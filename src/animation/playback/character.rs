//! Steering characters.

use super::columns::goals::GoalState;
use super::columns::layers::LayerState;
use super::columns::parts::bit_of;
use super::states::StatesMut;
use super::{Playback, Player};
use crate::LengthError;
use crate::animation::assets::blend_space::MAX_PARAMETER;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{CrowdError, EventId, Goal, IkId, LayerId, ParameterId, PartId};
use crate::math::Affine;
use crate::simd::StandardFloats;

/// One character of a [`Crowd`](crate::animation::Crowd). A fade of 0 seconds is a cut.
#[derive(Debug)]
pub struct Character<'a> {
    pub(super) assets: &'a Assets,
    pub(super) states: StatesMut<'a>,
    pub(super) row: usize,
}

impl<'a> Character<'a> {
    #[inline(always)]
    pub(crate) fn new(assets: &'a Assets, states: StatesMut<'a>, row: usize) -> Self {
        Self { assets, states, row }
    }

    /// Where it stands in the world.
    #[inline]
    pub fn root(&self) -> &Affine {
        &self.states.roots.cells[self.row]
    }

    /// Moves it.
    #[inline]
    pub fn set_root(&mut self, root: impl Into<Affine>) {
        self.states.roots.cells[self.row] = root.into();
    }

    /// What a layer is playing.
    ///
    /// # Errors
    /// The crowd has no such layer.
    #[inline]
    pub fn playback(&self, layer: LayerId) -> Result<&Playback, CrowdError> {
        Ok(match self.upper(layer)? {
            Some(upper) => &self.layer(upper).playback,
            None => &self.states.playbacks.cells[self.row],
        })
    }

    /// Replaces what a layer is playing, at once.
    ///
    /// # Errors
    /// The crowd has no such layer or clip.
    #[inline]
    pub fn play(
        &mut self,
        layer: LayerId,
        playback: impl Into<Playback>,
    ) -> Result<(), CrowdError> {
        let new = playback.into().with_clips_of(self.assets)?;
        self.playback_mut(layer)?.revise(|playback| *playback = new);
        Ok(())
    }

    /// Fades a player in, and all the layer's others out. Those keep playing meanwhile. If there
    /// are four already, the lightest is dropped.
    ///
    /// A loop or ping-pong that is [current](Playback::current) already goes on at the new speed, so
    /// you may ask for it in every frame. A clamped player starts again, and so does one that is
    /// [at](Player::at) a time other than 0.
    ///
    /// # Errors
    /// The crowd has no such layer or clip.
    #[inline]
    pub fn cross_fade(
        &mut self,
        layer: LayerId,
        player: Player,
        seconds: f32,
    ) -> Result<(), CrowdError> {
        let _floats = StandardFloats::enter();
        let player = Player { clip: self.assets.clip_names.own(player.clip)?, ..player };
        self.playback_mut(layer)?.revise(|playback| playback.cross_fade(player, seconds));
        Ok(())
    }

    /// Fades out all that a layer plays. The base layer goes to the crowd's
    /// [idle player](crate::animation::Crowd::set_idle), or else to the rest pose. Asking again does
    /// not put off the end.
    ///
    /// # Errors
    /// The crowd has no such layer.
    #[inline]
    pub fn fade_out(&mut self, layer: LayerId, seconds: f32) -> Result<(), CrowdError> {
        let assets = self.assets;
        self.playback_mut(layer)?.revise(|playback| match layer.index() {
            0 => playback.fade_to_idle(assets, seconds),
            _ => playback.fade_out(seconds),
        });
        Ok(())
    }

    /// A number that changes whenever a layer is told to play, cross-fade or fade out, and repeats
    /// after 65,536 times. Whoever started a clip can tell by it whether another has taken over.
    ///
    /// # Errors
    /// The crowd has no such layer.
    #[inline]
    pub fn layer_revision(&self, layer: LayerId) -> Result<u16, CrowdError> {
        Ok(self.playback(layer)?.revision.0)
    }

    /// Takes a layer's [current](Playback::current) player to a time, with no events and no motion.
    ///
    /// # Errors
    /// The crowd has no such layer.
    #[inline]
    pub fn seek(&mut self, layer: LayerId, time: f32) -> Result<(), CrowdError> {
        self.change_current(layer, |player| player.at(time))
    }

    /// Sets the speed of a layer's [current](Playback::current) player.
    ///
    /// # Errors
    /// The crowd has no such layer.
    #[inline]
    pub fn set_speed(&mut self, layer: LayerId, speed: f32) -> Result<(), CrowdError> {
        self.change_current(layer, |player| player.with_speed(speed))
    }

    /// A layer's weight at present.
    ///
    /// # Errors
    /// The crowd has no such layer.
    #[inline]
    pub fn layer_weight(&self, layer: LayerId) -> Result<f32, CrowdError> {
        Ok(self.upper(layer)?.map_or(1.0, |upper| self.layer(upper).weight.value))
    }

    /// Takes the weight of a layer above the base to a value in 0..=1, over some seconds.
    ///
    /// # Errors
    /// The crowd has no such layer, or it is the base.
    #[inline]
    pub fn set_layer_weight(
        &mut self,
        layer: LayerId,
        weight: f32,
        seconds: f32,
    ) -> Result<(), CrowdError> {
        let upper = self.upper(layer)?.ok_or(CrowdError::BaseLayerWeight)?;
        self.layer_mut(upper).weight.aim(weight, seconds);
        Ok(())
    }

    /// A parameter of its blend spaces.
    ///
    /// # Errors
    /// The crowd has no such parameter.
    #[inline]
    pub fn parameter(&self, parameter: ParameterId) -> Result<f32, CrowdError> {
        Ok(self.states.parameters.row(self.row)[self.assets.parameter_names.index(parameter)?])
    }

    /// Sets a parameter of its blend spaces, whether or not it is playing one.
    ///
    /// # Errors
    /// The crowd has no such parameter, or the value is not finite.
    #[inline]
    pub fn set_parameter(&mut self, parameter: ParameterId, value: f32) -> Result<(), CrowdError> {
        let index = self.assets.parameter_names.index(parameter)?;
        CrowdError::check_finite("parameter", &[value])?;
        self.states.parameters.row_mut(self.row)[index] =
            value.clamp(-MAX_PARAMETER, MAX_PARAMETER);
        Ok(())
    }

    /// An IK chain's goal, with the weight that it has at present.
    ///
    /// # Errors
    /// The crowd has no such chain.
    #[inline]
    pub fn goal(&self, chain: IkId) -> Result<Goal, CrowdError> {
        let state = self.goal_state(chain)?;
        Ok(Goal { pole: state.pole, weight: state.weight.value, ..Goal::at(state.target) })
    }

    /// Gives an IK chain a goal, which it keeps until it gets another or is released.
    ///
    /// # Errors
    /// The crowd has no such chain, or the target or the pole is not finite.
    #[inline]
    pub fn set_goal(&mut self, chain: IkId, goal: Goal) -> Result<(), CrowdError> {
        let state = self.goal_state_mut(chain)?;
        CrowdError::check_finite("target", goal.target.as_slice())?;
        CrowdError::check_finite("pole", goal.pole.unwrap_or_default().as_slice())?;
        (state.target, state.pole) = (goal.target, goal.pole);
        state.weight.aim(goal.weight, goal.fade);
        state.revision = state.revision.wrapping_add(1);
        Ok(())
    }

    /// Hands an IK chain back to the animation, over some seconds.
    ///
    /// # Errors
    /// The crowd has no such chain.
    #[inline]
    pub fn release_goal(&mut self, chain: IkId, seconds: f32) -> Result<(), CrowdError> {
        let state = self.goal_state_mut(chain)?;
        state.weight.aim(0.0, seconds);
        state.revision = state.revision.wrapping_add(1);
        Ok(())
    }

    /// A number that changes whenever an IK chain is given a goal or released, and repeats after
    /// 65,536 times.
    ///
    /// # Errors
    /// The crowd has no such chain.
    #[inline]
    pub fn goal_revision(&self, chain: IkId) -> Result<u16, CrowdError> {
        Ok(self.goal_state(chain)?.revision)
    }

    /// How many [leading](super::ClipEvent::leading) events of a name it has had, modulo 65,536. Code
    /// that does not run every frame can watch this for a change.
    ///
    /// # Errors
    /// The crowd has no such event.
    #[inline]
    pub fn event_count(&self, event: EventId) -> Result<u16, CrowdError> {
        Ok(self.states.event_counts.row(self.row)[self.assets.event_names.index(event)?])
    }

    /// Whether it wears a rigid part. A new character wears them all.
    ///
    /// # Errors
    /// The skeleton has no such part.
    #[inline]
    pub fn wears(&self, part: PartId) -> Result<bool, CrowdError> {
        let (cell, bit) = bit_of(self.assets.part_names.index(part)?);
        Ok(self.states.removed_parts.row(self.row)[cell] & bit == 0)
    }

    /// Puts a rigid part on or takes it off. One that is off has a matrix that shrinks it to a point.
    ///
    /// # Errors
    /// The skeleton has no such part.
    #[inline]
    pub fn wear(&mut self, part: PartId, worn: bool) -> Result<(), CrowdError> {
        let (cell, bit) = bit_of(self.assets.part_names.index(part)?);
        let removed = &mut self.states.removed_parts.row_mut(self.row)[cell];
        *removed = if worn { *removed & !bit } else { *removed | bit };
        Ok(())
    }

    /// Whether a world's perception and queries find it. A new character is noticeable.
    #[inline]
    pub fn is_noticeable(&self) -> bool {
        !self.states.unnoticeable.cells[self.row]
    }

    /// Hides it from a world's perception and queries, as a corpse or a spy, or shows it again. It
    /// still perceives, is drawn, and is hit by rays.
    #[inline]
    pub fn set_noticeable(&mut self, noticeable: bool) {
        self.states.unnoticeable.cells[self.row] = !noticeable;
    }

    /// The index among the layers above the base.
    #[inline(always)]
    fn upper(&self, layer: LayerId) -> Result<Option<usize>, CrowdError> {
        Ok(self.assets.layer_names.index(layer)?.checked_sub(1))
    }

    #[inline(always)]
    fn layer(&self, upper: usize) -> &LayerState {
        &self.states.layers.row(self.row)[upper]
    }

    #[inline(always)]
    fn layer_mut(&mut self, upper: usize) -> &mut LayerState {
        self.states.settled.cells[self.row] = false;
        &mut self.states.layers.row_mut(self.row)[upper]
    }

    #[inline(always)]
    pub(super) fn playback_mut(&mut self, layer: LayerId) -> Result<&mut Playback, CrowdError> {
        Ok(match self.upper(layer)? {
            Some(upper) => &mut self.layer_mut(upper).playback,
            None => &mut self.states.playbacks.cells[self.row],
        })
    }

    #[inline(always)]
    fn goal_state(&self, chain: IkId) -> Result<&GoalState, CrowdError> {
        Ok(&self.states.goals.row(self.row)[self.assets.chain_names.index(chain)?])
    }

    #[inline(always)]
    fn goal_state_mut(&mut self, chain: IkId) -> Result<&mut GoalState, CrowdError> {
        let chain = self.assets.chain_names.index(chain)?;
        self.states.settled.cells[self.row] = false;
        Ok(&mut self.states.goals.row_mut(self.row)[chain])
    }

    #[inline(always)]
    fn change_current(
        &mut self,
        layer: LayerId,
        change: impl FnOnce(Player) -> Player,
    ) -> Result<(), CrowdError> {
        if let Some(player) = self.playback_mut(layer)?.current_mut() {
            *player = change(*player);
        }
        Ok(())
    }
}

/// Neighbouring rows of a [`Crowd`](crate::animation::Crowd), free ones included. Parts that are cut
/// off can go to other threads.
#[derive(Debug)]
pub struct Characters<'a> {
    pub(super) assets: &'a Assets,
    pub(super) states: StatesMut<'a>,
}

impl<'a> Characters<'a> {
    pub(crate) fn new(assets: &'a Assets, states: StatesMut<'a>) -> Self {
        Self { assets, states }
    }

    /// How many rows there are.
    #[inline]
    pub fn row_count(&self) -> usize {
        self.states.roots.cells.len()
    }

    /// The character in a row, counted from the first of these.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline(always)]
    pub fn at(&mut self, row: usize) -> Character<'_> {
        assert!(row < self.row_count(), "there is no such row");
        Character::new(self.assets, self.states.reborrow(), row)
    }

    /// Each row's root transform.
    #[inline]
    pub fn roots(&self) -> &[Affine] {
        self.states.roots.cells
    }

    /// Each row's root transform, to move.
    #[inline]
    pub fn roots_mut(&mut self) -> &mut [Affine] {
        self.states.roots.cells
    }

    /// Cuts off the first `rows` rows, and returns them.
    ///
    /// # Errors
    /// There are fewer.
    #[inline(always)]
    pub fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError> {
        LengthError::at_least("characters", rows, self.row_count())?;
        Ok(Self { assets: self.assets, states: self.states.take(rows) })
    }
}
