//! How far the target moves when the source does, and where the ground is.

use super::links::{Link, Stance};
use crate::math::{Affine, Quat, Vec3};

/// What a pair of legs measures in a stance.
pub(super) struct Legs {
    /// The upper legs' joints, and the feet.
    sockets: [usize; 2],
    feet: Option<[usize; 2]>,
    length: f32,
    /// The middles of the sockets and of the ankles.
    middle: Vec3,
    ankles: Vec3,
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

    /// The height along `up` of the lower ankle in a pose.
    pub fn lowest_ankle(&self, model: &[Affine], up: Vec3) -> Option<f32> {
        let [left, right] = self.feet?.map(|foot| model[foot].translation().dot(up));
        Some(left.min(right))
    }

    /// The axis that is nearest to the way from the ankles to the hips.
    pub fn up(&self) -> Vec3 {
        let rise = self.middle - self.ankles;
        let axis =
            [0, 2].into_iter().fold(1, |a, b| if rise[b].abs() > rise[a].abs() { b } else { a });
        let mut up = Vec3::zero();
        up[axis] = 1f32.copysign(rise[axis]);
        up
    }

    /// The height of an ankle that stands on the ground of a clip in which the ankles come down
    /// to `lowest`.
    ///
    /// That is as in the stance, except in captures: their rest pose often hangs from the origin
    /// while they walk at zero, and some count the hips' rest height twice.
    pub fn ground(&self, stance: &Stance<'_>, up: Vec3, lowest: f32) -> f32 {
        /// How near to a ground, in leg lengths, a foot counts as standing on it.
        const NEAR: f32 = 0.15;
        let (at_rest, near) = (self.ankles.dot(up), NEAR * self.length);
        let height = |joint: usize| stance.place(joint).dot(up);
        let twice = at_rest + stance.figure.body.hips.map_or(0.0, height);
        let toes = stance.figure.body.toes.into_iter().flatten();
        let on_zero = at_rest - toes.map(height).fold(at_rest, f32::min);
        let distance = |ground: f32| (lowest - ground).abs();
        if at_rest < -near && distance(on_zero) < distance(at_rest) {
            on_zero
        } else if distance(twice) < near.min(distance(at_rest)) {
            twice
        } else {
            at_rest
        }
    }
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
    shift: Vec3,
    /// From the target's point to its hips, at rest.
    lever: Vec3,
}

impl Hips {
    /// `ground` is the height of the source's standing ankles. A clip `on_the_spot` turns about
    /// the origin, so it is measured from there instead of from rest.
    pub fn new(
        (link, rest): (usize, Vec3),
        [source, target]: [&Legs; 2],
        travel: &Travel,
        ground: f32,
        on_the_spot: bool,
    ) -> Self {
        let up = target.up();
        let apart =
            if on_the_spot { Vec3::zero() } else { target.middle - travel.carry(source.middle) };
        let lift = target.ankles.dot(up) - ground * travel.scale;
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

fn midpoint(model: &[Affine], [a, b]: [usize; 2]) -> Vec3 {
    (model[a].translation() + model[b].translation()) * 0.5
}
