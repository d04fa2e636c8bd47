//! How far the target moves when the source does, and where the ground is.

use super::links::{Link, Stance};
use crate::math::{Affine, Quat, Vec3};

/// Feet that come within this many leg lengths of the ground are meant to stand on it.
pub(super) const NEAR_GROUND: f32 = 0.3;
/// How far the ankles of a stocky character may be above its soles, in leg lengths.
const HIGH_ANKLES: f32 = 0.5;

/// What a pair of legs measures in a stance.
pub(super) struct Legs {
    /// The upper legs' joints, and the feet.
    sockets: [usize; 2],
    pub feet: Option<[usize; 2]>,
    pub length: f32,
    /// The middles of the sockets and of the ankles.
    middle: Vec3,
    ankles: Vec3,
}

/// The source's way up, and the height of its standing ankles.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub up: Vec3,
    pub ankles: f32,
}

impl Legs {
    /// Without feet, legs reach down to zero.
    pub fn of(stance: &Stance<'_>) -> Option<Self> {
        let [left, right] = stance.figure.body.legs;
        let sockets = [left.upper?, right.upper?];
        let feet = left.end.zip(right.end).map(<[usize; 2]>::from);
        let middle = midpoint(&stance.model, sockets);
        let floor = Vec3::new(middle.x, 0.0, middle.z);
        let ankles = feet.map_or(floor, |feet| midpoint(&stance.model, feet));
        let bones = [left, right].map(|leg| {
            let joints = [leg.upper, leg.lower, leg.end].into_iter().flatten();
            let places: Vec<_> = joints.map(|joint| stance.place(joint)).collect();
            places.windows(2).map(|bone| (bone[1] - bone[0]).mag()).sum::<f32>()
        });
        let length = if feet.is_some() { (bones[0] + bones[1]) / 2.0 } else { middle.y };
        (length > 0.0).then_some(Self { sockets, feet, length, middle, ankles })
    }

    /// The axis that is nearest to the way from the ankles to the hips.
    pub fn up(&self) -> Vec3 {
        nearest_axis(self.middle - self.ankles)
    }

    /// The way that the knees point.
    pub fn forward(&self, stance: &Stance<'_>) -> Vec3 {
        let [left, right] = self.sockets.map(|socket| stance.place(socket));
        nearest_axis((left - right).cross(self.up()))
    }

    /// Whether one foot is before or above the other, as in a file whose rest pose is its first frame.
    pub fn are_striding(&self, model: &[Affine]) -> bool {
        const STEP: f32 = 0.15;
        let apart =
            |[left, right]: [usize; 2]| model[left].translation() - model[right].translation();
        let (hips, feet) = (apart(self.sockets), self.feet.map_or(Vec3::zero(), apart));
        feet.cross(hips).mag() > STEP * self.length * hips.mag()
    }

    pub fn ankle_height(&self, up: Vec3) -> f32 {
        self.ankles.dot(up)
    }

    /// How far the floor is below the standing ankles. It is at zero if that is near, and never above the toes.
    pub fn sole(&self, stance: &Stance<'_>, up: Vec3) -> f32 {
        let above_zero = if self.stand_on_zero(up) { self.ankle_height(up) } else { 0.0 };
        self.above_toes(stance, up).max(above_zero)
    }

    fn stand_on_zero(&self, up: Vec3) -> bool {
        (-NEAR_GROUND..HIGH_ANKLES).contains(&(self.ankle_height(up) / self.length))
    }

    fn above_toes(&self, stance: &Stance<'_>, up: Vec3) -> f32 {
        let (at_rest, toes) =
            (self.ankle_height(up), stance.figure.body.toes.into_iter().flatten());
        at_rest - toes.map(|toe| stance.place(toe).dot(up)).fold(at_rest, f32::min)
    }

    /// Ankles stand as high as in the stance. But a capture's often hangs from the origin while it walks at zero.
    pub fn ground(&self, stance: &Stance<'_>, up: Vec3, frames: &[Vec<Affine>]) -> Ground {
        let (at_rest, on_zero) = (self.ankle_height(up), self.above_toes(stance, up));
        let height = |model: &[Affine], joint: usize| model[joint].translation().dot(up);
        let feet = self.feet.into_iter().flatten();
        let heights = feet.flat_map(|foot| frames.iter().map(move |model| height(model, foot)));
        let lowest = heights.fold(f32::INFINITY, f32::min);
        let is_nearer = (lowest - on_zero).abs() < (lowest - at_rest).abs();
        Ground { up, ankles: if is_nearer && !self.stand_on_zero(up) { on_zero } else { at_rest } }
    }
}

/// Y wins a tie.
pub(super) fn nearest_axis(vector: Vec3) -> Vec3 {
    let axis =
        [0, 2].into_iter().fold(1, |a, b| if vector[b].abs() > vector[a].abs() { b } else { a });
    let mut nearest = Vec3::zero();
    nearest[axis] = 1f32.copysign(vector[axis]);
    nearest
}

/// Takes places in the source's model space to the target's.
pub(super) struct Travel {
    pub facing: Quat,
    pub scale: f32,
    /// The hips' link is placed by the point between the legs, since rigs put the joint anywhere.
    pub hips: Option<Hips>,
}

pub(super) struct Hips {
    pub link: usize,
    source_sockets: [usize; 2],
    /// Added to the source's point, once that is turned and scaled.
    pub shift: Vec3,
    /// From the target's point to its hips, at rest.
    lever: Vec3,
}

impl Hips {
    /// A clip `on_the_spot` turns about the origin, so it is measured from there instead of from rest.
    pub fn new(
        (link, rest): (usize, Vec3),
        [source, target]: [&Legs; 2],
        travel: &Travel,
        ground: Ground,
        on_the_spot: bool,
    ) -> Self {
        let up = target.up();
        let apart =
            if on_the_spot { Vec3::zero() } else { target.middle - travel.carry(source.middle) };
        let lift = target.ankle_height(up) - ground.ankles * travel.scale;
        let shift = apart + up * (lift - apart.dot(up));
        Self { link, source_sockets: source.sockets, shift, lever: rest - target.middle }
    }

    /// Where the target's hips are for a pose of the source, when they have turned from rest.
    pub fn place(&self, travel: &Travel, source: &[Affine], turn: Quat) -> Vec3 {
        travel.carry(midpoint(source, self.source_sockets)) + self.shift + turn * self.lever
    }
}

impl Travel {
    pub fn carry(&self, vector: Vec3) -> Vec3 {
        self.facing * vector * self.scale
    }
}

/// The target's size over the source's: by their legs, or else by all matched bones.
pub(super) fn scale(
    legs: Option<[&Legs; 2]>,
    [source, target]: [&Stance<'_>; 2],
    links: &[Link],
) -> f32 {
    if let Some([source, target]) = legs {
        return target.length / source.length;
    }
    let (mut from, mut to) = (0.0, 0.0);
    for (link, carrier) in links.iter().filter_map(|link| Some((link, &links[link.carrier?]))) {
        from += (source.place(link.source) - source.place(carrier.source)).mag();
        to += (target.place(link.target) - target.place(carrier.target)).mag();
    }
    if from > 0.0 && to > 0.0 { to / from } else { 1.0 }
}

pub(super) fn midpoint(model: &[Affine], [a, b]: [usize; 2]) -> Vec3 {
    (model[a].translation() + model[b].translation()) * 0.5
}
