//! Measuring how fast a clip walks, and when its feet are down.

use super::{check_fit, lineage};
use crate::animation::assets::{Clip, DeriveError, Skeleton};
use crate::math::formula::sin_cos;
use crate::math::{Affine, Transform, Vec3};
use crate::simd::StandardFloats;

/// A foot comes within this part of the body's height of the lowest point that any joint reaches.
const LOW: f32 = 0.14;
/// A body whose feet go back and forth by less than this part of its height stands.
const STANDING: f32 = 0.08;
/// A foot is down in the lowest part of its own rise.
const DOWN: f32 = 0.1;
const MOST_STRIDES: u32 = 8;
/// The most joints that are weighed as feet.
const MOST_JOINTS: usize = 256;

/// What [`Clip::gait`] has measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// How fast the ground passes under a planted foot, in the model's units a second. It is 0 for a clip that stands.
    pub speed: f32,
    /// The first part of the clip, from 0 to 1, at which the left foot is in the middle of its stance. Of four it is the hind one.
    pub phase: f32,
    /// How often that foot comes down in the clip.
    pub strides: u32,
}

impl Clip {
    /// Measures a loop that walks or runs, in place or travelling, on any number of legs. Feet are found by how they move, so names
    /// do not matter. Y must be up.
    ///
    /// # Errors
    /// The clip is of another skeleton.
    pub fn gait(&self, skeleton: &Skeleton) -> Result<Gait, DeriveError> {
        let _floats = StandardFloats::enter();
        check_fit(self, skeleton)?;
        let paths = Paths::of_clip(self, skeleton);
        Ok(Feet::find(&paths, skeleton)
            .map_or(Gait::default(), |feet| feet.gait(&paths, self.duration())))
    }

    /// How far its body has got at its end, seen from above, unless that is next to nothing.
    pub(super) fn travel(&self, skeleton: &Skeleton) -> Option<Vec3> {
        let Paths(mut joints) =
            Paths::sample(skeleton, 2, |at, pose| _ = self.sample(self.time_at(at as f32), pose));
        joints.retain(|path| !path.is_empty());
        let height = Paths::height_of(&joints);
        let mut ways = Vec::from_iter(joints.iter().map(|path| level(path[1] - path[0])));
        ways.sort_by(|a, b| size(*a).total_cmp(&size(*b)));
        ways.get(ways.len() / 2).copied().filter(|&way| size(way) > 0.05 * height)
    }

    pub(super) fn time_at(&self, phase: f32) -> f32 {
        self.start() + self.duration() * phase
    }
}

fn dot(a: Vec3, b: Vec3) -> f32 {
    crate::math::vector::dot(a.into(), b.into())
}

pub(super) fn size(way: Vec3) -> f32 {
    dot(way, way).sqrt()
}

fn level(way: Vec3) -> Vec3 {
    Vec3 { y: 0.0, ..way }
}

fn range(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), it| (low.min(it), high.max(it)))
}

/// Each joint's place in model space at even steps through a loop. Joints that no skin has are left empty.
pub(super) struct Paths(Vec<Vec<Vec3>>);

impl Paths {
    pub fn sample(
        skeleton: &Skeleton,
        count: usize,
        mut pose_at: impl FnMut(usize, &mut [Transform]),
    ) -> Self {
        let (mut pose, joints) = (skeleton.rest_pose().to_vec(), skeleton.joint_count());
        let (mut model, mut paths) = (vec![Affine::IDENTITY; joints], vec![Vec::new(); joints]);
        let mut counts = vec![skeleton.skins().is_empty(); joints];
        skeleton
            .skins()
            .iter()
            .flat_map(|skin| skin.joints())
            .for_each(|&joint| counts[joint] = true);
        for sample in 0..count {
            pose_at(sample, &mut pose);
            skeleton.fill_model_pose(&pose, &mut model);
            (0..joints)
                .filter(|&it| counts[it])
                .for_each(|it| paths[it].push(model[it].translation()));
        }
        Self(paths)
    }

    /// Without the travel of its body.
    pub fn of_clip(clip: &Clip, skeleton: &Skeleton) -> Self {
        let count = Self::count_for(clip.duration());
        let part = |sample: usize| sample as f32 / count as f32;
        let mut paths =
            Self::sample(skeleton, count, |at, pose| _ = clip.sample(clip.time_at(part(at)), pose));
        if let Some(travel) = clip.travel(skeleton) {
            for path in &mut paths.0 {
                // What is left behind, such as a root, is no foot.
                if path.last().is_some_and(|&last| size(last - path[0]) < 0.5 * size(travel)) {
                    path.clear();
                }
                path.iter_mut().enumerate().for_each(|(at, place)| *place -= travel * part(at));
            }
        }
        paths
    }

    pub fn count_for(seconds: f32) -> usize {
        ((seconds * 120.0) as usize).clamp(96, 1024)
    }

    fn height_of(paths: &[Vec<Vec3>]) -> f32 {
        let (low, high) = range(paths.iter().flatten().map(|place| place.y));
        high - low
    }
}

/// The joints that are planted in turn.
pub(super) struct Feet {
    joints: Vec<usize>,
    /// The way that the body goes.
    ahead: Vec3,
}

impl Feet {
    pub fn find(Paths(paths): &Paths, skeleton: &Skeleton) -> Option<Self> {
        let (height, heights) =
            (Paths::height_of(paths), |joint: usize| range(paths[joint].iter().map(|it| it.y)));
        let sweep = |joint: usize| {
            let ((left, right), (near, far)) = (
                range(paths[joint].iter().map(|it| it.x)),
                range(paths[joint].iter().map(|it| it.z)),
            );
            size(Vec3::new(right - left, 0.0, far - near))
        };
        let moving =
            (0..paths.len()).filter(|&it| !paths[it].is_empty() && sweep(it) > STANDING * height);
        let ground = range(paths.iter().flatten().map(|place| place.y)).0;
        let lowest = range(moving.clone().map(|it| heights(it).0)).0.min(ground + LOW * height);
        let mut joints = Vec::from_iter(moving.filter(|&it| heights(it).0 < lowest + LOW * height));
        // A knee or a tail may come as low, but does not go as far.
        let longest = range(joints.iter().map(|&it| sweep(it))).1;
        joints.retain(|&it| sweep(it) > 0.55 * longest);
        joints.truncate(MOST_JOINTS);
        // The helpers of a rig's IK swing too, but not on bones.
        let swings = |joint: &usize| !paths[*joint].is_empty() && sweep(*joint) > STANDING * height;
        let is_on_bone = |joint: usize| {
            let parent = skeleton.parent(joint).map_or(&[][..], |up| &paths[up]);
            let (shortest, longest) =
                range(paths[joint].iter().zip(parent).map(|(&own, &up)| size(own - up)));
            !parent.is_empty() && longest - shortest < 0.25 * longest + 1e-3 * height
        };
        let is_on_leg =
            |&joint: &usize| lineage(skeleton, joint).take_while(swings).all(is_on_bone);
        if joints.iter().any(is_on_leg) {
            joints.retain(is_on_leg);
        }
        // Of the joints of one foot, it goes by the one that comes lowest. An ankle rolls over the toes.
        let all = Vec::from_iter(joints.iter().map(|&it| (heights(it).0, it)));
        let is_above = |joint: usize, other: usize| lineage(skeleton, other).any(|it| it == joint);
        let is_best = |own: &&(f32, usize)| {
            !all.iter()
                .any(|other| other < *own && (is_above(own.1, other.1) || is_above(other.1, own.1)))
        };
        let joints = Vec::from_iter(all.iter().filter(is_best).map(|it| it.1));

        let mut back = Vec3::zero();
        for path in joints.iter().map(|&it| &paths[it]) {
            let (low, high) = range(path.iter().map(|it| it.y));
            let steps = steps(path).filter(|(height, _)| *height <= low + DOWN * (high - low));
            back = steps.fold(back, |sum, (_, step)| sum + level(step));
        }
        (size(back) > 0.25 * STANDING * height).then(|| Self { joints, ahead: back / -size(back) })
    }

    /// For each step of a path, how far the foot has gone back if it is planted.
    fn stance<'a>(&'a self, path: &'a [Vec3]) -> impl Iterator<Item = Option<f32>> + 'a {
        let (low, high) = range(path.iter().map(|it| it.y));
        steps(path).map(move |(height, step)| {
            Some(-dot(step, self.ahead))
                .filter(|&back| back > 0.0 && height <= low + DOWN * (high - low))
        })
    }

    /// How far the ground passes in the whole loop.
    pub fn distance(&self, Paths(paths): &Paths) -> f32 {
        let planted = self.joints.iter().flat_map(|&it| self.stance(&paths[it])).flatten();
        let (sum, count) = planted.fold((0.0, 0), |(sum, count), back| (sum + back, count + 1));
        sum / count.max(1) as f32 * paths[self.joints[0]].len() as f32
    }

    pub fn gait(&self, paths: &Paths, seconds: f32) -> Gait {
        let mean = |joint: usize| paths.0[joint].iter().fold(Vec3::zero(), |sum, &it| sum + it);
        let rank = |joint: usize| mean(joint).x - 0.5 * mean(joint).z;
        let first =
            self.joints.iter().copied().max_by(|&a, &b| rank(a).total_cmp(&rank(b))).unwrap_or(0);
        let swing = |joint: usize, strides| {
            harmonic(paths.0[joint].iter().map(|&it| dot(it, self.ahead)), strides)
        };
        let strength = |strides| size(swing(first, strides));
        let strides =
            (1..=MOST_STRIDES).max_by(|&a, &b| strength(a).total_cmp(&strength(b))).unwrap_or(1);

        // The joints that swing with it count as they are, and those that swing against it as half a stride later.
        let mut middle = Vec3::zero();
        for &joint in &self.joints {
            let (own, reference) = (swing(joint, strides), swing(first, strides));
            let agreement = dot(own, reference) / (size(own) * size(reference));
            if agreement.abs() > 0.9 {
                let planted =
                    Vec::from_iter(self.stance(&paths.0[joint]).map(|it| it.map_or(0.0, |_| 1.0)));
                middle += harmonic(planted.into_iter(), strides) * agreement.signum();
            }
        }
        let (turn, count) =
            (libm::atan2f(middle.z, middle.x) / std::f32::consts::TAU, paths.0[first].len() as f32);
        let phase = (if turn < 0.0 { turn + 1.0 } else { turn }) / strides as f32 + 0.5 / count;
        Gait {
            speed: self.distance(paths) / seconds,
            phase: if phase < 1.0 { phase } else { 0.0 },
            strides,
        }
    }
}

/// From each place of a loop to the next: the greater of the two heights, and the way.
fn steps(path: &[Vec3]) -> impl Iterator<Item = (f32, Vec3)> {
    path.iter().zip(path.iter().cycle().skip(1)).map(|(&from, &to)| (from.y.max(to.y), to - from))
}

/// A Fourier coefficient of values at even steps through a loop, as X and Z.
fn harmonic(values: impl ExactSizeIterator<Item = f32>, number: u32) -> Vec3 {
    let step = std::f32::consts::TAU * number as f32 / values.len() as f32;
    values.enumerate().fold(Vec3::zero(), |sum, (at, value)| {
        let (sin, cos) = sin_cos(step * at as f32);
        sum + Vec3::new(cos, 0.0, sin) * value
    })
}
