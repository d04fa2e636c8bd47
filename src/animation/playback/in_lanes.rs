//! Steering a group of characters at once.

use super::Characters;
use crate::animation::assets::blend_space::MAX_PARAMETER;
use crate::animation::assets::{CrowdError, IkId, LayerId, ParameterId};
use crate::lanes::{Floats, Group, Roots, Vectors, Width};
use crate::math::{Affine, Vec3};
use crate::rows::Bits;
use crate::simd::{BLOCK, prefetch, prefetch_ahead};

/// Lanes. A call that writes returns those that it has written for: the group without any whose value is
/// not finite.
///
/// # Panics
/// If the group is of another block, and has an agent for which there is no row here.
impl Characters<'_> {
    /// Where a group stands.
    #[inline(always)]
    pub fn roots_of<W: Width>(&self, group: Group<W>) -> Roots<W> {
        let roots = self.roots();
        // Blocks mostly come in order.
        roots
            .get(group.agent(0)..)
            .into_iter()
            .for_each(|own| prefetch_ahead(&own[..own.len().min(W::WIDTH)], BLOCK));
        Roots(Affine::gather(
            #[inline(always)]
            |lane| &roots[group.agent(lane)],
        ))
    }

    /// Moves a group. Like [`Character::set_root`](super::Character::set_root), it takes any values.
    #[inline(always)]
    pub fn set_roots<W: Width>(&mut self, group: Group<W>, Roots(roots): Roots<W>) {
        let cells = self.roots_mut();
        Affine::scatter(
            roots,
            group.lanes(),
            #[inline(always)]
            |lane, root| cells[group.agent(lane)] = root,
        );
    }

    /// A parameter of a group's blend spaces.
    ///
    /// # Errors
    /// The crowd has no such parameter.
    #[inline(always)]
    pub fn parameters<W: Width>(
        &self,
        group: Group<W>,
        parameter: ParameterId,
    ) -> Result<Floats<W>, CrowdError> {
        let (index, column) =
            (self.assets.parameter_names.index(parameter)?, &self.states.parameters);
        let (cells, width) = (&*column.cells, column.width());
        Ok(group.floats_with(
            #[inline(always)]
            |row| cells[row * width + index],
        ))
    }

    /// [`Character::set_parameter`](super::Character::set_parameter) for a group.
    ///
    /// # Errors
    /// The crowd has no such parameter.
    #[inline(always)]
    pub fn set_parameters<W: Width>(
        &mut self,
        group: Group<W>,
        parameter: ParameterId,
        values: Floats<W>,
    ) -> Result<Group<W>, CrowdError> {
        let (index, width) =
            (self.assets.parameter_names.index(parameter)?, self.states.parameters.width());
        let (group, cells) = (group.only(values.is_finite()), &mut *self.states.parameters.cells);
        let values = values.clamp(-MAX_PARAMETER, MAX_PARAMETER);
        group.each_float(
            values,
            #[inline(always)]
            |row, value| cells[row * width + index] = value,
        );
        Ok(group)
    }

    /// [`Character::set_layer_weight`](super::Character::set_layer_weight) for a group.
    ///
    /// # Errors
    /// The crowd has no such layer, or it is the base.
    #[inline(always)]
    pub fn set_layer_weights<W: Width>(
        &mut self,
        group: Group<W>,
        layer: LayerId,
        weights: Floats<W>,
        seconds: Floats<W>,
    ) -> Result<Group<W>, CrowdError> {
        let upper = self
            .assets
            .layer_names
            .index(layer)?
            .checked_sub(1)
            .ok_or(CrowdError::BaseLayerWeight)?;
        let group = group.only(weights.is_finite() & seconds.is_finite());
        for lane in Bits(group.lanes()) {
            let row = group.agent(lane);
            self.states.layers.row_mut(row)[upper]
                .weight
                .aim(weights.0.lanes()[lane], seconds.0.lanes()[lane]);
            self.states.settled.cells[row] = false;
        }
        Ok(group)
    }

    /// [`Character::set_goal`](super::Character::set_goal) for a group: with no pole, and with weights that
    /// are reached over some seconds.
    ///
    /// # Errors
    /// The crowd has no such chain.
    #[inline(always)]
    pub fn set_goals<W: Width>(
        &mut self,
        group: Group<W>,
        chain: IkId,
        targets: Vectors<W>,
        weights: Floats<W>,
        seconds: Floats<W>,
    ) -> Result<Group<W>, CrowdError> {
        let chain = self.assets.chain_names.index(chain)?;
        let group = group.only(targets.is_finite() & weights.is_finite() & seconds.is_finite());
        for lane in Bits(group.lanes()).map(|lane| lane % W::WIDTH) {
            let (row, of) = (group.agent(lane), |values: &Floats<W>| values.0.lanes()[lane]);
            let state = &mut self.states.goals.row_mut(row)[chain];
            (state.target, state.pole) =
                (Vec3::new(of(&targets.x), of(&targets.y), of(&targets.z)), None);
            state.weight.aim(of(&weights), of(&seconds));
            state.revision = state.revision.wrapping_add(1);
            self.states.settled.cells[row] &= state.weight.left == 0.0;
        }
        Ok(group)
    }
}

impl Characters<'_> {
    /// Asks for the memory of what some rows play on a layer, which is about to be read.
    #[inline]
    pub(crate) fn prefetch_layer(&self, rows: u64, layer: LayerId) {
        let upper =
            self.assets.layer_names.index(layer).ok().and_then(|layer| layer.checked_sub(1));
        for row in Bits(rows) {
            let playback = upper.map_or(&self.states.playbacks.cells[row], |it| {
                &self.states.layers.row(row)[it].playback
            });
            prefetch(&playback.count);
            prefetch(&playback.players[1]);
        }
    }
}
