//! How a crowd's characters move by orders.

use super::CrowdError;
use super::set::Assets;
use crate::navigation::Body;

/// Lets a [world](crate::world) move a crowd's characters by [orders](crate::navigation::Order).
///
/// Each one's real velocity is written to parameters of its blend spaces, in the units of its model. The root motion
/// of those blend spaces is then left out, since they follow the movement and do not make it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Movement {
    pub(crate) body: Body,
    parameters: [Option<String>; 3],
}

impl Movement {
    /// The body that each character starts with. Its speed goes to the parameter `speed`, if there is one.
    pub fn new(body: Body) -> Self {
        Self { body, ..Self::default() }
    }

    /// Another parameter for its speed.
    #[must_use]
    pub fn with_speed_parameter(mut self, name: &str) -> Self {
        self.parameters[0] = Some(name.to_owned());
        self
    }

    /// Parameters for its velocity to its left and ahead, for a plane of strafes.
    #[must_use]
    pub fn with_velocity_parameters(mut self, [left, ahead]: [&str; 2]) -> Self {
        (self.parameters[1], self.parameters[2]) = (Some(left.to_owned()), Some(ahead.to_owned()));
        self
    }

    /// The body that each character starts with.
    pub fn body(&self) -> Body {
        self.body
    }
}

impl Assets {
    pub fn set_movement(&mut self, movement: Movement) -> Result<(), CrowdError> {
        movement.body.check()?;
        for name in movement.parameters.iter().flatten() {
            self.parameter_names.find(name)?;
        }
        self.movement = Some(movement);
        self.connect_movement();
        Ok(())
    }

    /// Finds the parameters that movement writes, and the blend spaces that they drive.
    pub(super) fn connect_movement(&mut self) {
        let Some(Movement { parameters: [speed, left, ahead], .. }) = &self.movement else {
            return;
        };
        let names = [
            speed.as_deref().or(Some(super::LocomotionDef::PARAMETER)),
            left.as_deref(),
            ahead.as_deref(),
        ];
        self.gauges = names.map(|name| Some(self.parameter_names.find(name?).ok()?.index()));
        for playable in &mut self.clips {
            let mut own = playable.def.iter().flat_map(|def| &def.parameters);
            playable.is_driven = own.any(|name| names.contains(&Some(name)));
        }
    }
}
