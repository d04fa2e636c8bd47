//! Movement that has been taken out of a pose.

use super::timeline::Timeline;
use crate::math::{Affine, Quat, Transform, Vec3};
use crate::simd::{Portable, Quad};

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
        let translation = self.translation + turned(next.translation, self.turn);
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
        let (sin, cos) = if self.turn == 0.0 { (0.0, 1.0) } else { libm::sincosf(self.turn * 0.5) };
        let (sin, versine) = (2.0 * sin * cos, 2.0 * sin * sin);
        let by = self.translation;
        *root = Affine::from_rows(root.rows().map(|[x, y, z, place]| {
            let moved = place + (x * by.x + y * by.y + z * by.z);
            [x - (x * versine + z * sin), y, z - (z * versine - x * sin), moved]
        }));
    }

    /// How far it goes over the ground.
    pub(crate) fn distance(self) -> f32 {
        let Vec3 { x, z, .. } = self.translation;
        (x * x + z * z).sqrt()
    }

    pub(crate) fn is_finite(self) -> bool {
        let Self { translation: Vec3 { x, y, z }, turn } = self;
        x.is_finite() & y.is_finite() & z.is_finite() & turn.is_finite()
    }

    /// What takes a character from the end of this to the end of `to`.
    #[inline]
    pub(crate) fn until(self, to: Self) -> Self {
        let translation = turned(to.translation - self.translation, -self.turn);
        Self { translation, turn: to.turn - self.turn }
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

    /// Adds a share of another.
    #[inline]
    pub(crate) fn add_share(&mut self, other: Self, share: f32) {
        self.translation += other.translation * share;
        self.turn += other.turn * share;
    }
}

#[inline]
fn turned(vector: Vec3, turn: f32) -> Vec3 {
    if turn == 0.0 {
        return vector;
    }
    let (sin, cos) = libm::sincosf(turn);
    Vec3::new(vector.x * cos + vector.z * sin, vector.y, vector.z * cos - vector.x * sin)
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
        let quad = |Motion { translation: Vec3 { x, y, z }, turn }| [x, y, z, turn];
        let key = |index: usize| {
            let next = (index + 1).min(keys.len() - 1);
            let (value, ahead, span) =
                (quad(keys[index]), quad(keys[next]), times[next] - times[index]);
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

    /// The same times, with other keys.
    pub fn map(&self, change: impl Fn(Motion) -> Motion) -> Self {
        let keys = self.keys.iter().map(|key| change(motion(key.value)));
        Self::new(self.timeline.times().to_vec(), keys.collect())
    }

    pub fn heap_bytes(&self) -> usize {
        self.timeline.heap_bytes() + self.keys.capacity() * size_of::<Key>()
    }

    /// `time` is finite.
    #[inline(always)]
    pub fn at(&self, time: f32) -> Motion {
        let key = &self.keys[self.timeline.key_before(time)];
        let since = if time > key.time { time - key.time } else { 0.0 };
        motion((Portable::new(key.value) + Portable::new(key.slope) * since).to_array())
    }
}

#[inline(always)]
fn motion([x, y, z, turn]: Quad) -> Motion {
    Motion { translation: Vec3::new(x, y, z), turn }
}
