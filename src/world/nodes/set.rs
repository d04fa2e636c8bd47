//! Setting a character's numbers and flags from expressions.

use super::{Settings, Trouble, answers, try_each};
use crate::animation::{Characters, CrowdError, CrowdNames, LayerId, ParameterId, PartId};
use crate::behavior::{Block, Expression, LaneWork, Outcome, Status, Values};
use crate::lanes::{Group, Width};

#[derive(Clone, Debug)]
pub(super) struct SetParameter {
    parameter: ParameterId,
    value: Expression<f32>,
}

impl SetParameter {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        let parameter =
            settings.named("parameter", CrowdNames::find_parameter, ParameterId::from_index);
        Self { parameter, value: settings.ports.expression("value") }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let values = block.evaluate(&self.value);
        block.in_lanes(&(self, &values), characters)
    }
}

impl<X> LaneWork<Characters<'_>, X> for (&SetParameter, &Values<f32>) {
    #[inline(always)]
    fn run<W: Width>(
        &self,
        group: Group<W>,
        block: &mut Block<'_, X>,
        characters: &mut Characters<'_>,
    ) -> Outcome {
        let (node, values) = self;
        let group = group.only(group.flags(values.mask()));
        let written = characters.set_parameters(group, node.parameter, values.floats(group));
        answers(block, group, written, Status::Success)
    }
}

#[derive(Clone, Debug)]
pub(super) struct SetLayerWeight {
    layer: LayerId,
    value: Expression<f32>,
    fade: Expression<f32>,
}

impl SetLayerWeight {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        let layer = settings.named("layer", CrowdNames::find_layer, LayerId::from_index);
        let ports = &mut *settings.ports;
        if layer == LayerId::BASE {
            ports.refuse(CrowdError::BaseLayerWeight);
        }
        Self { layer, value: ports.expression("value"), fade: ports.expression_or("fade", 0.0) }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let (values, fades) = (block.evaluate(&self.value), block.evaluate(&self.fade));
        block.in_lanes(&(self, &values, &fades), characters)
    }
}

impl<X> LaneWork<Characters<'_>, X> for (&SetLayerWeight, &Values<f32>, &Values<f32>) {
    #[inline(always)]
    fn run<W: Width>(
        &self,
        group: Group<W>,
        block: &mut Block<'_, X>,
        characters: &mut Characters<'_>,
    ) -> Outcome {
        let (node, values, fades) = self;
        let group = group.only(group.flags(values.mask() & fades.mask()));
        let written = characters.set_layer_weights(
            group,
            node.layer,
            values.floats(group),
            fades.floats(group),
        );
        answers(block, group, written, Status::Success)
    }
}

#[derive(Clone, Debug)]
pub(super) struct SetNoticeable {
    value: Expression<bool>,
}

impl SetNoticeable {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        Self { value: settings.ports.expression("value") }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let values = block.evaluate(&self.value);
        try_each(block, |_, agent| {
            characters.at(agent).set_noticeable(values.get(agent).ok_or(Trouble::NoValue)?);
            Ok(Status::Success)
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct WearPart {
    part: PartId,
    value: Expression<bool>,
}

impl WearPart {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        let part = settings.named("part", CrowdNames::find_part, PartId::from_index);
        Self { part, value: settings.ports.expression_or("value", true) }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let values = block.evaluate(&self.value);
        try_each(block, |_, agent| {
            characters.at(agent).wear(self.part, values.get(agent).ok_or(Trouble::NoValue)?)?;
            Ok(Status::Success)
        })
    }
}
