//! Giving an IK chain a target.

use super::memory::Claim;
use super::settings::{Settings, USUAL_FADE};
use super::{answers, finite};
use crate::animation::{Characters, CrowdNames, IkId};
use crate::behavior::{Block, Expression, LaneWork, Outcome, Status, Values};
use crate::lanes::{Group, Width};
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
        let outcome = block.in_lanes(
            &Aim { node: self, targets: &targets, weights: &weights, fades: &fades },
            characters,
        );
        let aimed = outcome.mask(Status::Running) | outcome.mask(Status::Success);
        self.claim.take_each(&mut block.only(aimed), |agent| {
            characters.at(agent).goal_revision(self.chain).unwrap_or(0)
        });
        outcome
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

struct Aim<'a> {
    node: &'a LookAt,
    targets: &'a Values<Vec3>,
    weights: &'a Values<f32>,
    fades: &'a Values<f32>,
}

impl<X> LaneWork<Characters<'_>, X> for Aim<'_> {
    #[inline(always)]
    fn run<W: Width>(
        &self,
        group: Group<W>,
        block: &mut Block<'_, X>,
        characters: &mut Characters<'_>,
    ) -> Outcome {
        let Self { node, targets, weights, fades } = self;
        let group = group.only(group.flags(targets.mask() & weights.mask() & fades.mask()));
        let (targets, weights, fades) =
            (targets.vectors(group), weights.floats(group), fades.floats(group));
        let written = characters.set_goals(group, node.chain, targets, weights, fades);
        answers(block, group, written, if node.wait { Status::Running } else { Status::Success })
    }
}
