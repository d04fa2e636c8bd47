//! What trees do beyond their own variables. It is done after all have ticked, by kind and then by row.

use std::sync::Arc;

use super::{StepError, World, WorldError, WorldNode};
use crate::Handle;
use crate::behavior::Deed;
use crate::blackboard::{Blackboard, BlackboardError, Value};
use crate::expr::FaultKind;
use crate::math::Vec3;
use crate::navigation::Obstacle;

impl<N: WorldNode<X>, X> World<N, X> {
    pub(super) fn apply_effects(&mut self) -> Result<(), WorldError> {
        let mut effects = std::mem::take(&mut self.trees.effects);
        for (doer, deed) in effects.drain(..) {
            let cause = match deed {
                Deed::Add { to, variable, amount } => self.change_variable(to, |board| {
                    let variable = board.find(variable.as_str())?;
                    let value = board.value(variable, to)?;
                    board.set_value(
                        variable,
                        to,
                        value.as_real().map_or(Value::Real(amount), |it| (it + amount).into()),
                    )
                }),
                Deed::Set { on, variable, value } => self.change_variable(on, |board| {
                    board.set_value(board.find(variable.as_str())?, on, value)
                }),
                Deed::Obstruct(half_size) => self.obstruct(doer, half_size),
                Deed::Despawn(character) if self.contains(character) => {
                    self.despawn(character)?;
                    Arc::make_mut(&mut self.events).despawned.push(character);
                    None
                }
                Deed::Despawn(_) => None,
            };
            let error = cause.map(|cause| StepError::Effect { character: doer, cause });
            Arc::make_mut(&mut self.events).errors.extend(error);
        }
        self.trees.effects = effects;
        Ok(())
    }

    /// One who has gone earlier in the step is passed over.
    fn change_variable(
        &mut self,
        character: Handle,
        change: impl FnOnce(&mut Blackboard) -> Result<(), BlackboardError>,
    ) -> Option<FaultKind> {
        Some(
            match self
                .change_kind_of(character, |kind, _| change(kind.blackboard_mut()))
                .ok()?
                .err()?
            {
                BlackboardError::DoesNotFit { .. } => FaultKind::DoesNotFit,
                _ => FaultKind::Unset,
            },
        )
    }

    fn obstruct(&mut self, character: Handle, half_size: Vec3) -> Option<FaultKind> {
        let [.., ahead, position] = self.root(character).ok()?.columns();
        let shape = Obstacle::cuboid(position + Vec3::unit_y() * half_size.y, half_size);
        let shape =
            (half_size != Vec3::zero()).then(|| shape.with_turn(libm::atan2f(ahead.x, ahead.z)));
        self.level_mut()?.set_obstacle_of(character, shape).err().map(|_| FaultKind::DoesNotFit)
    }
}
