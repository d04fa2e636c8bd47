//! Movement that has been taken out of a pose.

use super::timeline::Timeline;
use crate::math::formula::{sin_cos, translate, turn_in_place};
use crate::math::{Affine, Quat, Transform, Vec3};
use crate::rows::Bits;
use crate::simd::{Lanes, MAX_WIDTH, Portable, Quad, Real};

/// A translation, then a turn about the Y axis where that ends, in a character's model space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Motion {
    /// In the model's units, along the axes that the character had before it moved.
    pub translation: Vec3,
    /// In radians, from Z towards X. Whole turns are kept.
    pub turn: f32,
}

impl Motion {
    /// Standing still.
    pub const NONE: Self = Self { translation: Vec3::new(0.0, 0.0, 0.0), turn: 0.0 };

    /// This, and then `next` from where this ends.
    #[inline]
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let translation = self.translation + Vec3::from(turned(next.translation.into(), self.turn));
        Self { translation, turn: self.turn + next.turn }
    }

    /// The same as a transform, which a root is multiplied by on its right.
    pub fn to_transform(self) -> Transform {
        Transform::from_translation(self.translation)
            .with_rotation(Quat::from_rotation_y(self.turn))
    }

    /// Moves a root. Unlike a product of matrices, it can be done for hours without changing the
    /// root's scale: the cosine of a small turn would round to 1.
    #[inline]
    pub fn apply(self, root: &mut Affine) {
        let mut rows = *root.rows();
        translate(&mut rows, self.translation.into());
        if self.turn != 0.0 {
            turn_in_place(&mut rows, self.turn);
        }
        *root = Affine::from_rows(rows);
    }

    /// Its translation, and then its turn.
    #[inline(always)]
    pub(crate) fn to_quad(self) -> Quad {
        [self.translation.x, self.translation.y, self.translation.z, self.turn]
    }

    #[inline(always)]
    pub(crate) fn from_quad([x, y, z, turn]: Quad) -> Self {
        Self { translation: Vec3::new(x, y, z), turn }
    }

    /// How far it goes over the ground.
    pub(crate) fn distance(self) -> f32 {
        let Vec3 { x, z, .. } = self.translation;
        (x * x + z * z).sqrt()
    }

    /// What takes a character from the end of this to the end of `to`.
    #[inline]
    pub(crate) fn until(self, to: Self) -> Self {
        Self::from_quad(until(self.to_quad(), to.to_quad(), self.turn != 0.0))
    }

    /// This, `times` over. It takes time in proportion to their logarithm.
    pub(crate) fn repeated(mut self, mut times: u64) -> Self {
        let mut total = Self::NONE;
        while times != 0 {
            if times & 1 == 1 {
                total = total.then(self);
            }
            (self, times) = (self.then(self), times >> 1);
        }
        total
    }
}

/// [`Motion::until`], of motions as quads. `turns` may be false if `from` has no turn in any lane.
#[inline(always)]
pub(crate) fn until<R: Real>(from: [R; 4], to: [R; 4], turns: bool) -> [R; 4] {
    let way = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
    let [x, y, z] = if turns { turned(way, R::splat(0.0) - from[3]) } else { way };
    [x, y, z, to[3] - from[3]]
}

#[inline(always)]
fn turned<R: Real>([x, y, z]: [R; 3], turn: R) -> [R; 3] {
    let (sin, cos) = sin_cos(turn);
    [x * cos + z * sin, y, z * cos - x * sin]
}

/// Where a clip takes its character. Between keys, each float is linear.
#[derive(Clone, Debug)]
pub(crate) struct RootPath {
    timeline: Timeline,
    keys: Vec<Key>,
}

/// A [`Motion`] as x, y, z and turn, and how fast that changes until the next key.
#[derive(Clone, Copy, Debug)]
struct Key {
    time: f32,
    value: Quad,
    slope: Quad,
}

impl RootPath {
    /// One key for each time; the times are as [`Timeline::new`] wants them.
    pub fn new(times: Vec<f32>, keys: Vec<Motion>) -> Self {
        let key = |index: usize| {
            let next = (index + 1).min(keys.len() - 1);
            let (value, ahead, span) =
                (keys[index].to_quad(), keys[next].to_quad(), times[next] - times[index]);
            // The last key, and the first of a jump, lead nowhere.
            let slope = [0, 1, 2, 3].map(|i| (ahead[i] - value[i]) / span);
            Key {
                time: times[index],
                value,
                slope: slope.map(|it| if it.is_finite() { it } else { 0.0 }),
            }
        };
        let keys = (0..keys.len()).map(key).collect();
        Self { timeline: Timeline::new(times), keys }
    }

    pub fn times(&self) -> &[f32] {
        self.timeline.times()
    }

    pub fn values(&self) -> impl Iterator<Item = Quad> {
        self.keys.iter().map(|key| key.value)
    }

    /// The same times, with other keys.
    pub fn map(&self, change: impl Fn(Motion) -> Motion) -> Self {
        let keys = self.values().map(|value| change(Motion::from_quad(value)));
        Self::new(self.timeline.times().to_vec(), keys.collect())
    }

    pub fn heap_bytes(&self) -> usize {
        self.timeline.heap_bytes() + self.keys.capacity() * size_of::<Key>()
    }

    /// Its velocity, if it keeps to one from `start` to `end`, but for rounding, and never turns.
    pub fn steady_velocity(&self, start: f32, end: f32) -> Option<Vec3> {
        let (first, last) = (self.at(start).translation, self.at(end).translation);
        let velocity = (last - first) / (end - start);
        let rounding =
            4.0 * f32::EPSILON * first.abs().max_by_component(last.abs()).component_max();
        let is_on_line = |key: &Key| {
            let Motion { translation, turn } = Motion::from_quad(key.value);
            let off = (first + velocity * (key.time - start) - translation).abs();
            turn == 0.0 && off.as_array().iter().all(|&it| it <= rounding)
        };
        self.keys.iter().all(is_on_line).then_some(velocity)
    }

    /// [`RootPath::at`] for a time in each of some lanes. The others get no motion.
    #[inline(always)]
    pub fn at_lanes<L: Lanes>(&self, times: L, lanes: u64) -> [L; 4] {
        let (mut values, times) = ([[0.0; 4]; MAX_WIDTH], times.opaque());
        for lane in Bits(lanes).map(|lane| lane % L::WIDTH) {
            values[lane] = self.at(times.lanes()[lane]).to_quad();
        }
        L::gather_lanes(
            #[inline(always)]
            |lane| values[lane],
        )
    }

    /// `time` is finite.
    #[inline(always)]
    pub fn at(&self, time: f32) -> Motion {
        let key = &self.keys[self.timeline.key_before(time)];
        let since = if time > key.time { time - key.time } else { 0.0 };
        Motion::from_quad((Portable::new(key.value) + Portable::new(key.slope) * since).to_array())
    }
}
