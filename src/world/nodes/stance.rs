//! Nodes for a mover that is not bound anywhere: facing, stopping, its body, and links.

use super::port::Port;
use super::settings::Settings;
use crate::animation::Characters;
use crate::behavior::{Block, Expression, Input, Outcome, Status};
use crate::expr::FaultKind;
use crate::math::Vec3;
use crate::math::formula::sin_cos;
use crate::navigation::{Body, Order};
use crate::rows::Bits;

#[derive(Clone, Debug)]
pub(super) struct Face {
    target: Port<Vec3>,
    within: Expression<f32>,
    keeps_on: bool,
}

impl Face {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        settings.need_movement();
        let (target, within) = (
            Port::new(settings.ports, "target", None),
            settings.ports.expression_or("within", 0.1),
        );
        Self { target, within, keeps_on: settings.flag("keep", false) }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let (targets, (movers, _, roots)) = (self.target.values(block), characters.movers());
        let mut turning = if movers.is_empty() { 0 } else { targets.mask() };
        for agent in Bits(turning) {
            if movers[agent].face(Some(targets.at(agent))).is_err() {
                block.fault(agent, FaultKind::DoesNotFit);
                turning ^= 1 << agent;
            }
        }
        if self.keeps_on {
            return Outcome::new(Status::Running, turning);
        }
        let within = block.only(turning).evaluate(&self.within);
        block.only(within.mask()).each(|_, agent| {
            let [_, _, ahead, position] = roots[agent].columns();
            let way = targets.at(agent) - position;
            let lengths =
                ((ahead.x * ahead.x + ahead.z * ahead.z) * (way.x * way.x + way.z * way.z)).sqrt();
            // It turns by no less than this.
            let (_, cosine) = sin_cos(within.at(agent).clamp(0.005, std::f32::consts::PI));
            let is_facing = ahead.x * way.x + ahead.z * way.z >= cosine * lengths;
            if is_facing { Status::Success } else { Status::Running }
        })
    }

    pub fn end<X>(block: &mut Block<'_, X>, characters: &mut Characters<'_>) {
        block.agents().for_each(|agent| _ = characters.at(agent).face(None));
    }
}

#[derive(Clone, Debug)]
pub(super) struct Stop {
    wait: bool,
}

impl Stop {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        settings.need_movement();
        Self { wait: settings.flag("wait", false) }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        block.each(|_, agent| {
            let mut character = characters.at(agent);
            match character.order(Order::STOP).and(character.mover()) {
                Ok(mover) if self.wait && mover.velocity() != Vec3::zero() => Status::Running,
                done => done.is_ok().into(),
            }
        })
    }
}

/// It changes what it has an attribute for.
#[derive(Clone, Debug)]
pub(super) struct SetBody {
    numbers: [Option<Expression<f32>>; 5],
    flags: [Option<Input<bool>>; 2],
}

impl SetBody {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        settings.need_movement();
        let numbers = ["radius", "mass", "speed", "acceleration", "turn_rate"].map(|port| {
            Some(settings.ports.expression_or(port, 0.0)).filter(|_| settings.has(port))
        });
        let flags = ["solid", "hold_ground"]
            .map(|port| Some(settings.ports.input(port, false)).filter(|_| settings.has(port)));
        Self { numbers, flags }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let numbers = self.numbers.map(|port| Some(block.evaluate(&port?)));
        let flags = self.flags.map(|port| Some(block.values(&port?)));
        let masks = numbers
            .iter()
            .flatten()
            .map(|it| it.mask())
            .chain(flags.iter().flatten().map(|it| it.mask()));
        block.only(masks.fold(!0, |all, own| all & own)).each(|block, agent| {
            let mut character = characters.at(agent);
            let Ok(mut body) = character.mover().map(|mover| mover.body()) else { return false };
            let changes = [
                Body::with_radius,
                Body::with_mass,
                Body::with_speed,
                Body::with_acceleration,
                Body::with_turn_rate,
            ];
            for (values, change) in numbers.iter().zip(changes) {
                body = values.as_ref().map_or(body, |values| change(body, values.at(agent)));
            }
            for (values, change) in flags.iter().zip([Body::with_solid, Body::with_holding_ground])
            {
                body = values.as_ref().map_or(body, |values| change(body, values.at(agent)));
            }
            character
                .set_body(body)
                .inspect_err(|_| block.fault(agent, FaultKind::DoesNotFit))
                .is_ok()
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct IsOnLink {
    /// Below 0 for any.
    tag: Expression<i32>,
}

impl IsOnLink {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        settings.need_movement();
        Self { tag: settings.ports.expression_or("tag", -1) }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let (tags, (movers, ..)) = (block.evaluate(&self.tag), characters.movers());
        block.each(|_, agent| {
            let both = movers.get(agent).and_then(|mover| mover.link_tag()).zip(tags.get(agent));
            both.is_some_and(|(own, wanted)| wanted < 0 || wanted == i32::from(own))
        })
    }
}
