//! Starting and stopping clips.

use super::memory::{Claim, Visit};
use super::settings::{Settings, USUAL_FADE};
use super::{Trouble, finite, try_each};
use crate::animation::{Character, Characters, ClipId, CrowdNames, LayerId, Player, Wrap};
use crate::behavior::{Block, Expression, Outcome, Output, Status};

/// What a node that waits is waiting for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Until {
    ClipEnd,
    FadeEnd,
}

/// `PlayClip` and `CrossFade`.
#[derive(Clone, Debug)]
pub(super) struct Play {
    clip: ClipId,
    layer: LayerId,
    wrap: Wrap,
    /// It never starts a clip again that the layer still has.
    holds: bool,
    speed: Expression<f32>,
    fade: Expression<f32>,
    fade_out: Expression<f32>,
    wait: Option<Until>,
    fresh: Output<bool>,
    claim: Claim,
    ticked: Visit,
}

impl Play {
    pub fn new(settings: &mut Settings<'_, '_, '_>, until: Until) -> Self {
        let wait = settings.flag("wait", false).then_some(until);
        let wraps = [
            ("loop", (Wrap::Loop, false)),
            ("clamp", (Wrap::Clamp, false)),
            ("hold", (Wrap::Clamp, true)),
            ("ping_pong", (Wrap::PingPong, false)),
        ];
        let usual_wrap = if wait == Some(Until::ClipEnd) { Wrap::Clamp } else { Wrap::Loop };
        let wrap = settings.choice("wrap", &wraps, "loop, clamp, hold or ping_pong");
        let (wrap, holds) = wrap.unwrap_or((usual_wrap, false));
        let usual_fade = if until == Until::FadeEnd { USUAL_FADE } else { 0.0 };
        let clip = settings.named("clip", CrowdNames::find_clip, ClipId::from_index);
        let layer = settings.layer_or_base();
        if layer != LayerId::BASE {
            settings.ports.hear_abandon();
        }
        Self {
            clip,
            layer,
            wrap,
            holds,
            speed: settings.ports.expression_or("speed", 1.0),
            fade: settings.ports.expression_or("fade", usual_fade),
            fade_out: settings.ports.expression_or("fade_out", USUAL_FADE),
            wait,
            fresh: settings.ports.state(false),
            claim: Claim::new(settings.ports),
            ticked: Visit::new(settings.ports),
        }
    }

    #[inline(always)]
    pub fn start<X>(&self, block: &mut Block<'_, X>) {
        block.set_all(&self.fresh, true);
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        characters.prefetch_layer(block.mask(), self.layer);
        let fresh = block.column(&self.fresh).map_or(0, |fresh| block.is_true(fresh));
        block.set_all(&self.fresh, false);
        let (speeds, fades) = (block.evaluate(&self.speed), block.only(fresh).evaluate(&self.fade));
        try_each(block, |block, agent| {
            let (mut character, speed) = (characters.at(agent), finite(speeds.get(agent))?);
            let own = self.claim.holds(block, agent, character.layer_revision(self.layer)?);
            if fresh >> agent & 1 == 1 {
                let reentered = own && self.ticked.is_recent(block, agent);
                self.begin(&mut character, speed, finite(fades.get(agent))?, reentered)?;
                self.claim.take(block, agent, character.layer_revision(self.layer)?);
            } else if !own {
                return Ok(Status::Failure);
            }
            self.ticked.note(block, agent);
            character.set_speed(self.layer, speed)?;
            let playback = character.playback(self.layer)?;
            Ok(match self.wait {
                Some(Until::ClipEnd) if !playback.is_finished() => Status::Running,
                Some(Until::FadeEnd) if playback.fade_left() > 0.0 => Status::Running,
                _ => Status::Success,
            })
        })
    }

    /// Starts the clip, unless it is playing and may go on.
    #[inline(always)]
    fn begin(
        &self,
        character: &mut Character<'_>,
        speed: f32,
        fade: f32,
        reentered: bool,
    ) -> Result<(), Trouble> {
        let playback = character.playback(self.layer)?;
        let is_same = |player: &&Player| player.clip() == self.clip && player.wrap() == self.wrap;
        match (playback.current().filter(is_same), self.wrap) {
            (Some(player), _)
                if reentered && !(player.is_finished() && self.wait == Some(Until::ClipEnd)) => {}
            // It changes nothing but the revision, so that whoever started the clip lets go of it.
            (Some(_), wrap) if wrap != Wrap::Clamp || self.holds => {
                character.play(self.layer, *playback)?
            }
            (_, wrap) => {
                let from_end = wrap == Wrap::Clamp && speed < 0.0;
                let player = Player::new(self.clip, wrap);
                let player = if from_end { player.at(f32::MAX) } else { player };
                character.cross_fade(self.layer, player, fade)?;
            }
        }
        Ok(())
    }

    /// Whether a run that is halted, or fails, takes its clip with it.
    pub fn owns_clip(&self) -> bool {
        self.wait.is_some() && !(self.holds && self.layer == LayerId::BASE)
    }

    /// Fades out the clip, for those agents whose layer nobody has taken over.
    pub fn undo<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) {
        let own = block.each(|block, agent| {
            let revision = characters.at(agent).layer_revision(self.layer);
            revision.is_ok_and(|revision| self.claim.holds(block, agent, revision))
        });
        let mut block = block.only(own.mask(Status::Success));
        let fades = block.evaluate(&self.fade_out);
        for agent in block.agents() {
            let fade = finite(fades.get(agent)).unwrap_or(0.0);
            characters.at(agent).fade_out(self.layer, fade).expect("the layer has a revision");
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct FadeOut {
    layer: LayerId,
    fade: Expression<f32>,
    claim: Claim,
}

impl FadeOut {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        Self {
            layer: settings.layer_or_base(),
            fade: settings.ports.expression_or("fade", USUAL_FADE),
            claim: Claim::new(settings.ports),
        }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        let fades = block.evaluate(&self.fade);
        try_each(block, |block, agent| {
            let (mut character, fade) = (characters.at(agent), finite(fades.get(agent))?);
            if !self.claim.holds(block, agent, character.layer_revision(self.layer)?) {
                character.fade_out(self.layer, fade)?;
                self.claim.take(block, agent, character.layer_revision(self.layer)?);
            }
            Ok(Status::Success)
        })
    }
}
