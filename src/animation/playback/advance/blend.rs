//! The clips that players of a blend space play, and how fast their phase moves.

use super::batches::{Batch, Batches, Key};
use crate::animation::assets::blend_space::{BlendSpace, WHOLE_LINE, count_up_to};
use crate::animation::assets::set::{Assets, Playable};
use crate::animation::playback::Player;
use crate::simd::{Lanes, lerp};

/// Adds a player to its batch, as [`Batches::add`] does.
#[inline(always)]
pub(super) fn place(
    batches: &mut [Batch],
    clips: &[Playable],
    (row, player, weight): (usize, &Player, f32),
    parameters: &[f32],
) -> Option<usize> {
    let playable = &clips[player.clip.index()];
    let Some(parameter) = playable.whole_line else {
        return place_in_region(batches, playable, (row, player, weight), parameters);
    };
    let shares = [weight, parameters.get(parameter).copied().unwrap_or(0.0), 0.0, 0.0];
    Batches::add(batches, player.clip.index() as Key, row, player, shares)
}

#[inline(never)]
fn place_in_region(
    batches: &mut [Batch],
    playable: &Playable,
    (row, player, weight): (usize, &Player, f32),
    parameters: &[f32],
) -> Option<usize> {
    let (region, shares) =
        match playable.space.as_ref().expect("a plain clip counts as a whole line") {
            BlendSpace::Line(parameter, points) => {
                let value = parameters[parameter.index()];
                (count_up_to(points, value) as Key, [weight, value, 0.0, 0.0])
            }
            plane => {
                let [(a, x), (b, y), (c, z)] =
                    plane.corners(parameters).map(|(clip, part)| (clip.index() as Key, part));
                (a | b << 16 | c << 32, [weight, x, y, z])
            }
        };
    Batches::add(batches, player.clip.index() as Key | region << 16, row, player, shares)
}

/// The clips of a batch, and each lane's part of them.
pub(super) struct Blend<'a, L> {
    /// If not, it has one clip.
    pub is_space: bool,
    pub corner_count: usize,
    pub indices: [usize; WHOLE_LINE],
    pub clips: [&'a Playable; WHOLE_LINE],
    pub parts: [L; WHOLE_LINE],
    /// The parameter of a locomotion blend.
    ground_speed: Option<L>,
}

impl<'a, L: Lanes> Blend<'a, L> {
    /// It agrees with [`BlendSpace::corners`].
    #[inline(always)]
    pub fn new(assets: &'a Assets, key: Key, [value, y, z]: [L; 3]) -> Self {
        let ([own, a, b, c], zero, one) = (
            [0, 16, 32, 48].map(|bit| usize::from((key >> bit) as u16)),
            L::splat(0.0),
            L::splat(1.0),
        );
        let (space, mut indices, mut parts) =
            (&assets.clips[own].space, [own; WHOLE_LINE], [one, zero, zero, zero]);
        let corner_count = match space {
            None => 1,
            Some(BlendSpace::Plane(..)) => {
                (indices, parts) = ([a, b, c, c], [value, y, z, zero]);
                3
            }
            Some(BlendSpace::Line(_, points)) => {
                let points = if points.len() <= WHOLE_LINE {
                    points
                } else {
                    &points[a.max(1) - 1..points.len().min(a + 1)]
                };
                indices[0] = points[0].1.index();
                for above in 1..points.len().min(WHOLE_LINE) {
                    let ((low, _), (high, clip)) = (points[above - 1], points[above]);
                    let t = (value - L::splat(low)) / L::splat(high - low);
                    let t = value.select_less(L::splat(high), zero.greater(t), one);
                    parts[above - 1] = value.select_less(L::splat(low), parts[above - 1], one - t);
                    (indices[above], parts[above]) = (clip.index(), t);
                }
                points.len()
            }
        };
        let clip = |corner: usize| &assets.clips[indices[corner]];
        Self {
            is_space: space.is_some(),
            corner_count,
            indices,
            clips: [clip(0), clip(1), clip(2), clip(3)],
            parts,
            ground_speed: assets.clips[own].is_locomotion.then_some(value),
        }
    }

    /// How far a blend space's phase moves in `dt` seconds, at a speed of 1.
    ///
    /// A cycle of clips that stay in place lasts the weighted mean of their durations. One of clips that
    /// travel lasts as long as its blended stride takes at the weighted mean of their speeds, so that
    /// feet do not slide.
    #[inline(always)]
    pub fn phase_step(&self, dt: L) -> L {
        /// Below this part of the fastest clip's speed, the cycle eases into that of standing clips.
        const CREEP: f32 = 0.05;

        let zero = L::splat(0.0);
        let (mut cycle, mut timed, mut stride, mut speed, mut fastest) =
            (zero, L::splat(1.0), zero, zero, zero);
        for corner in 0..self.corner_count.min(WHOLE_LINE) {
            let (clip, part) = (self.clips[corner], self.parts[corner]);
            let (duration, own) = (clip.extent.duration(), L::splat(clip.speed));
            cycle = cycle + L::splat(duration) * part;
            timed = if duration == 0.0 { timed - part } else { timed };
            (stride, speed) = (stride + L::splat(clip.speed * duration) * part, speed + own * part);
            fastest = zero.select_less(part, fastest.greater(own), fastest);
        }
        let in_place = zero.select_less(cycle, dt * zero.greater(timed) / cycle, dt);
        let pace = match self.ground_speed {
            Some(value) => zero.greater(value) * self.grip(),
            None => speed,
        };
        let (striding, creep) = (dt * pace / stride, fastest * L::splat(CREEP));
        let travelling =
            speed.select_less(creep, lerp(in_place, striding, speed / creep), striding);
        zero.select_less(stride, travelling, in_place)
    }

    /// How much faster a locomotion blend plays than the mean of its strides says.
    #[inline(always)]
    fn grip(&self) -> L {
        let mut factor = L::splat(1.0);
        for corner in 1..self.corner_count.min(WHOLE_LINE) {
            let ([a, b], slower, own) =
                (self.clips[corner].grip, self.parts[corner - 1], self.parts[corner]);
            factor = factor + (L::splat(a) + L::splat(b) * own) * own * slower;
        }
        L::splat(0.25).greater(factor)
    }

    /// What a corner's root motion is multiplied by, if its player has this weight. Each clip of a blend
    /// space adds its share of its own speed, however many seconds the `cycle` lasts.
    #[inline(always)]
    pub fn motion_share(&self, corner: usize, weight: L, cycle: L) -> L {
        match self.clips[corner].extent.duration() {
            _ if !self.is_space => weight,
            0.0 => L::splat(0.0),
            duration => weight * self.parts[corner] * (cycle / L::splat(duration)),
        }
    }

    /// The corner with the greatest part in a lane.
    #[inline(always)]
    pub fn heaviest(&self, lane: usize) -> usize {
        let part = |corner: usize| self.parts[corner].lanes()[lane];
        (1..WHOLE_LINE)
            .fold(0, |best, corner| if part(corner) > part(best) { corner } else { best })
    }
}
