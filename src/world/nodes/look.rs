//! Giving an IK chain a target.

use super::memory::Claim;
use super::settings::{Settings, USUAL_FADE};
use super::{Trouble, finite, try_each};
use crate::animation::{Characters, CrowdNames, Goal, IkId};
use crate::behavior::{Block, Expression, Outcome, Status};
use crate::math::Vec3;

#[derive(Clone, Debug)]
pub(super) struct LookAt {
    chain: IkId,
    target: Expression<Vec3>,
    weight: Expression<f32>,
    fade: Expression<f32>,
    fade_out: Expression<f32>,
    wait: bool,
    claim: Claim,
}

impl LookAt {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        Self {
            chain: settings.named("chain", CrowdNames::find_ik, IkId::from_index),
            target: settings.ports.expression("target"),
            weight: settings.ports.expression_or("weight", 1.0),
            fade: settings.ports.expression_or("fade", USUAL_FADE),
            fade_out: settings.ports.expression_or("fade_out", USUAL_FADE),
            wait: settings.flag("wait", true),
            claim: Claim::new(settings.ports),
        }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let targets = block.evaluate(&self.target);
        let (weights, fades) = (block.evaluate(&self.weight), block.evaluate(&self.fade));
        try_each(block, |block, agent| {
            let goal = Goal::at(targets.get(agent).ok_or(Trouble::NoValue)?)
                .with_weight(finite(weights.get(agent))?)
                .with_fade(finite(fades.get(agent))?);
            let mut character = characters.at(agent);
            character.set_goal(self.chain, goal)?;
            self.claim.take(block, agent, character.goal_revision(self.chain)?);
            Ok(if self.wait { Status::Running } else { Status::Success })
        })
    }

    /// Releases the chain, for those agents whose goal nobody has replaced.
    pub fn undo<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) {
        if !self.wait {
            return;
        }
        let own = block.each(|block, agent| {
            let revision = characters.at(agent).goal_revision(self.chain);
            revision.is_ok_and(|revision| self.claim.holds(block, agent, revision))
        });
        let mut block = block.only(own.mask(Status::Success));
        let fades = block.evaluate(&self.fade_out);
        for agent in block.agents() {
            let fade = finite(fades.get(agent)).unwrap_or(0.0);
            characters.at(agent).release_goal(self.chain, fade).expect("the chain has a revision");
        }
    }
}
