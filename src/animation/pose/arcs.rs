//! Keeping a fade on the arcs along which it started.
//!
//! The kernel blends two rotations along whichever arc is the shorter now. When they pass half a turn
//! apart during a fade, that would jump to the other side. Few pairs of clips can do so, and only at
//! a few joints. Those are blended again here, in scalar code, with the signs of the fade's start.

use bytemuck::cast_slice_mut;

use super::blend_list::REST;
use super::rig::ChannelBits;
use super::stack::{Joint, joints};
use super::{PoseRequest, Rig};
use crate::animation::assets::Wrap;
use crate::animation::assets::clip::channel::ROTATION;
use crate::animation::assets::set::Assets;
use crate::animation::assets::swing::{AT_REST, Swing};
use crate::animation::playback::columns::layers::Moment;
use crate::animation::playback::players::Phase;
use crate::animation::playback::{Playback, Player};
use crate::math::formula::dot;
use crate::simd::{Lanes, Quad};

/// Remembers, for pairs of clips, the joints at which they can be half a turn apart.
#[derive(Clone, Debug)]
pub(super) struct OpposedPairs([([u16; 2], Suspects); Self::SIZE]);

/// Bit `joint % 64` is set for each of some joints.
pub(super) type Suspects = u64;

impl Default for OpposedPairs {
    fn default() -> Self {
        Self([([REST; 2], 0); Self::SIZE])
    }
}

impl OpposedPairs {
    const SIZE: usize = 256;

    #[inline(always)]
    fn of(&mut self, assets: &Assets, pair: [u16; 2]) -> Suspects {
        let entry = &mut self.0[(usize::from(pair[0]) * 17 + usize::from(pair[1])) % Self::SIZE];
        if entry.0 != pair {
            *entry = (pair, opposed(assets, pair));
        }
        entry.1
    }

    /// The joints at which a playback's fade may leave the shorter arcs.
    #[inline(always)]
    pub fn in_playback(&mut self, assets: &Assets, playback: &Playback, at_rest: f32) -> Suspects {
        if playback.fade_left == 0.0 {
            return 0;
        }
        pairs(playback, at_rest).fold(0, |joints, pair| joints | self.of(assets, pair))
    }
}

/// Those of the suspects that a rig computes.
fn needed(rig: &Rig, suspects: Suspects) -> impl Iterator<Item = usize> {
    rig.needed.iter().enumerate().flat_map(move |(word, needed)| joints(word, needed & suspects))
}

fn swing(assets: &Assets, clip: u16) -> &Swing {
    assets.clips.get(usize::from(clip)).map_or(&AT_REST, |playable| &playable.swing)
}

#[cold]
fn opposed(assets: &Assets, [a, b]: [u16; 2]) -> Suspects {
    let joints = swing(assets, a).opposed(swing(assets, b), &assets.skeleton);
    joints.fold(0, |suspects, joint| suspects | 1 << (joint % 64))
}

/// Each two of a playback's clips, and of the rest pose if that has weight.
fn pairs(playback: &Playback, at_rest: f32) -> impl Iterator<Item = [u16; 2]> {
    let clip = |slot: usize| playback.players[slot].clip.index() as u16;
    (0..playback.players().len()).flat_map(move |newer| {
        let older = (0..newer).map(clip).chain((at_rest > 0.0).then_some(REST));
        older.map(move |older| [older, clip(newer)])
    })
}

/// A pose, with the channels in which it differs from rest.
pub(super) type Touched<'a, L> = (&'a mut [Joint<L>], &'a mut [ChannelBits]);

/// Corrects one lane of the pose that a playback was blended to.
#[cold]
pub(super) fn keep_in_playback<L: Lanes>(
    (assets, rig, suspects): (&Assets, &Rig, Suspects),
    (playback, parameters, at_rest): (&Playback, &[f32], f32),
    (pose, touched): Touched<'_, L>,
    lane: usize,
) {
    for joint in needed(rig, suspects) {
        if let Some(rotation) = (Fade { assets, playback, parameters, joint }).blend(at_rest) {
            set_lane(&mut pose[joint][ROTATION], lane, rotation);
            // The clips that were sampled may all leave this joint at rest.
            touched[joint / 64][ROTATION] |= 1 << (joint % 64);
        }
    }
}

/// One joint of one playback.
struct Fade<'a> {
    assets: &'a Assets,
    playback: &'a Playback,
    parameters: &'a [f32],
    joint: usize,
}

impl Fade<'_> {
    /// The joint's rotation, unless the shorter arcs give it.
    fn blend(&self, at_rest: f32) -> Option<Quad> {
        let (players, weights) = (self.playback.players(), self.playback.weights());
        let rest = rotation(self.assets, REST, self.joint, 0.0);
        let (mut sum, mut differs) = (scaled(rest, at_rest), false);
        let mut signs = [1.0; Playback::MAX_PLAYERS];
        for (newer, player) in players.iter().enumerate() {
            let then =
                |slot: usize| self.then(&players[slot], self.playback.starts.get(newer, slot));
            // What showed when this player came. The rest pose that a fade out leads to did not.
            let showed_rest = newer == 0 || !self.playback.fading_out;
            let before = (0..newer)
                .fold(scaled(rest, at_rest * f32::from(showed_rest)), |sum, older| {
                    add(sum, then(older), weights[older] * signs[older])
                });
            signs[newer] = sign(dot(&before, &then(newer)));
            let now = scaled(self.at(player, self.phase(player)), signs[newer]);
            differs |= weights[newer] > 0.0 && dot(&sum, &now) < 0.0;
            sum = add(sum, now, weights[newer]);
        }
        normalized(sum).filter(|_| differs)
    }

    fn phase(&self, player: &Player) -> f32 {
        let extent = self.assets.extent(player.clip);
        extent.phase_of(player.time_in(extent))
    }

    /// A player's rotation at an earlier phase, with the sign that leads on to its present one.
    fn then(&self, player: &Player, start: Phase) -> Quad {
        let Some(phase) = start.fraction() else { return self.at(player, self.phase(player)) };
        let now = player.phase(self.assets);
        let wrapped =
            player.wrap == Wrap::Loop && if player.speed < 0.0 { now > start } else { now < start };
        let seam =
            if wrapped { sign(dot(&self.at(player, 0.0), &self.at(player, 1.0))) } else { 1.0 };
        scaled(self.at(player, phase), seam)
    }

    /// A player's rotation at a phase. A blend space takes its sign from its first clip.
    fn at(&self, player: &Player, phase: f32) -> Quad {
        let of = |clip: usize| rotation(self.assets, clip as u16, self.joint, phase);
        let playable = &self.assets.clips[player.clip.index()];
        let (Some(space), Some(first)) = (&playable.space, playable.members().next()) else {
            return of(player.clip.index());
        };
        let (first, corners) = (of(first.index()), space.corners(self.parameters));
        let sum = corners.into_iter().fold([0.0; 4], |sum, (clip, part)| {
            let own = of(clip.index());
            add(sum, own, part * sign(dot(&own, if sum == [0.0; 4] { &first } else { &sum })))
        });
        normalized(sum).unwrap_or(first)
    }
}

/// Corrects one lane before an overriding layer is laid over the pose below. Where the shorter arc is
/// not the one that its fade started on, both poses get the result, so the kernel leaves it at that.
#[inline(always)]
pub(super) fn keep_in_layer<L: Lanes>(
    (assets, rig, known): (&Assets, &Rig, &mut OpposedPairs),
    (PoseRequest { states, row, .. }, index): (PoseRequest<'_>, usize),
    below: &mut [Joint<L>],
    (upper, touched): Touched<'_, L>,
    lane: usize,
) {
    let layer = &states.layers.row(row)[index];
    let pair = layer.fade_start.map(|moment| moment.clip);
    if layer.fade_start[0] == Moment::NONE {
        return;
    }
    for joint in needed(rig, known.of(assets, pair)) {
        let [from, to] =
            [&below[joint], &upper[joint]].map(|it| it[ROTATION].map(|it| it.lanes()[lane]));
        let [from_then, to_then] = layer.fade_start.map(|Moment { clip, phase }| {
            rotation(assets, clip, joint, phase.fraction().unwrap_or(0.0))
        });
        let kept = sign(dot(&from, &from_then) * dot(&from_then, &to_then) * dot(&to_then, &to));
        let weight = layer.strength() * assets.layers[index].mask[joint];
        if kept * dot(&from, &to) < 0.0
            && let (Some(from), Some(to)) = (normalized(from), normalized(to))
            && let Some(result) = normalized(add(scaled(from, 1.0 - weight), to, kept * weight))
        {
            set_lane(&mut below[joint][ROTATION], lane, result);
            set_lane(&mut upper[joint][ROTATION], lane, result);
            touched[joint / 64][ROTATION] |= 1 << (joint % 64);
        }
    }
}

/// A clip's rotation of a joint at a phase, or the rest pose's.
fn rotation(assets: &Assets, clip: u16, joint: usize, phase: f32) -> Quad {
    let rest = assets.skeleton.rest_pose()[joint].rotation.to_array();
    let playable = assets.clips.get(usize::from(clip));
    let sampled = playable.map(|it| it.clip.rotation(joint, it.extent.at_phase(phase)));
    sampled.and_then(normalized).unwrap_or(rest)
}

fn set_lane<L: Lanes>(channel: &mut [L; 4], lane: usize, value: Quad) {
    for (component, value) in channel.iter_mut().zip(value) {
        // Adding zero turns -0 into 0, which `lerp` needs to be exact.
        cast_slice_mut::<L, f32>(std::slice::from_mut(component))[lane] = value + 0.0;
    }
}

fn sign(value: f32) -> f32 {
    if value < 0.0 { -1.0 } else { 1.0 }
}

fn scaled(quad: Quad, factor: f32) -> Quad {
    quad.map(|component| component * factor)
}

fn add(sum: Quad, quad: Quad, weight: f32) -> Quad {
    [0, 1, 2, 3].map(|i| sum[i] + quad[i] * weight)
}

/// `None` if it is too short to have a direction.
fn normalized(quad: Quad) -> Option<Quad> {
    let square = dot(&quad, &quad);
    (square > 1e-12).then(|| scaled(quad, 1.0 / square.sqrt()))
}
