//! From a playback to the four samples of its instance.

use super::{Ladder, RUNGS, SharedPoses, Span, Strip};
use crate::animation::assets::blend_space::{BlendSpace, count_up_to};
use crate::animation::assets::set::Assets;
use crate::animation::playback::Playback;

/// A place in the table, in 256ths of a frame, and its weight.
type Sample = (u32, f32);

/// The nearest whole number to one from 0 to 2^23. It is quicker than a cast.
#[inline(always)]
fn round(value: f32) -> u32 {
    const BIG: f32 = (1 << 23) as f32;
    (value + BIG).to_bits().wrapping_sub(BIG.to_bits())
}

impl Strip {
    /// `phase` is in 0..=1.
    #[inline(always)]
    fn at(self, phase: f32) -> u32 {
        self.first + round(phase * self.length)
    }
}

impl SharedPoses {
    /// That of a clip which is no blend space.
    pub(super) fn strip_of(&self, clip: usize) -> Strip {
        self.rungs[self.spans[self.ladders[clip].first_span].rung]
    }

    /// The words of an instance. The table was baked from these assets.
    #[inline(always)]
    pub(crate) fn words(
        &self,
        assets: &Assets,
        playback: &Playback,
        parameters: &[f32],
    ) -> [u32; 4] {
        let player = &playback.players[0];
        if let Some(ladder @ Ladder { line: Some(line), .. }) =
            self.ladders.get(player.clip.index())
            && let phase = (player.time - ladder.start) * ladder.pace
            && (playback.count == 1) & (playback.empty == 0.0) & (0.0..=1.0).contains(&phase)
        {
            let ([low, high], share) = self.climb(ladder, line.place(parameters));
            return [(255 - share) << 24 | low.at(phase), share << 24 | high.at(phase), 0, 0];
        }
        self.words_of_any(assets, playback, parameters)
    }

    /// The strips on either side of a value that has so many clips at or below it, and the second's share
    /// in 255ths. That is below 255.
    #[inline(always)]
    fn climb(&self, ladder: &Ladder, (value, below): (f32, usize)) -> ([Strip; 2], u32) {
        let Span { low, scale, rung } = self.spans[ladder.first_span + below];
        let height = round((value - low) * scale * 255.0).min(RUNGS as u32 * 255);
        (
            *self.rungs[rung + height as usize / 255..]
                .first_chunk()
                .expect("the last comes twice"),
            height % 255,
        )
    }

    #[inline(never)]
    fn words_of_any(&self, assets: &Assets, playback: &Playback, parameters: &[f32]) -> [u32; 4] {
        let (mut samples, mut count) = ([(0, 0.0); 3 * Playback::MAX_PLAYERS + 1], 0);
        let mut add = |strip: Strip, phase: f32, weight: f32| {
            samples[count] = (strip.at(phase), weight);
            count += usize::from(weight > 0.0);
        };
        add(self.rest, 0.0, playback.empty);
        for (player, &weight) in playback.players().iter().zip(playback.weights()) {
            let (clip, playable) = (player.clip.index(), &assets.clips[player.clip.index()]);
            let phase = playable.extent.phase_of(player.time_in(playable.extent));
            match &playable.space {
                None => add(self.strip_of(clip), phase, weight),
                Some(BlendSpace::Line(parameter, points)) => {
                    let value = parameters[parameter.index()];
                    let ([low, high], share) =
                        self.climb(&self.ladders[clip], (value, count_up_to(points, value)));
                    add(low, phase, weight * (255 - share) as f32 / 255.0);
                    add(high, phase, weight * share as f32 / 255.0);
                }
                Some(plane) => {
                    let corners =
                        plane.corners(parameters).map(|(clip, part)| (clip.index(), part));
                    self.across(corners)
                        .into_iter()
                        .for_each(|(strip, part)| add(strip, phase, weight * part));
                }
            }
        }
        pack(&mut samples[..count], self.rest)
    }

    /// The middles of a triangle's edges cut it into four. These are the corners of the one with a blend.
    fn across(&self, mut corners: [(usize, f32); 3]) -> [(Strip, f32); 3] {
        corners.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let [(a, x), (b, y), (c, z)] = corners;
        let middle = |a: usize, b: usize| match self
            .middles
            .binary_search_by_key(&[a.min(b), a.max(b)], |it| it.0)
        {
            Ok(at) => self.middles[at].1,
            Err(_) => self.strip_of(a),
        };
        match x >= 0.5 {
            true => {
                [(middle(a, a), 2.0 * x - 1.0), (middle(a, b), 2.0 * y), (middle(a, c), 2.0 * z)]
            }
            false => [
                (middle(b, c), 1.0 - 2.0 * x),
                (middle(a, c), 1.0 - 2.0 * y),
                (middle(a, b), 1.0 - 2.0 * z),
            ],
        }
    }
}

/// The four heaviest, with weights that sum to 255.
fn pack(samples: &mut [Sample], rest: Strip) -> [u32; 4] {
    samples.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    // Taking the fifth weight from each lets a sample come and go at no weight, so nothing jumps.
    let fifth = samples.get(4).map_or(0.0, |sample| sample.1 * 0.999);
    let samples = &samples[..samples.len().min(4)];
    let total: f32 = samples.iter().map(|sample| sample.1 - fifth).sum();
    let (mut words, mut left) = ([255 << 24 | rest.first, 0, 0, 0], 255);
    for (at, &(place, weight)) in samples.iter().enumerate().rev() {
        let weight = if at == 0 { left } else { round((weight - fifth) / total * 255.0).min(left) };
        (words[at], left) = (weight << 24 | place, left - weight);
    }
    words
}
