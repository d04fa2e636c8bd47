//! Poses a baked clip and its source, to see how far apart they get in model space.

use super::curve::{Curve, MAX_SHRINK};
use super::value::Value;
use crate::animation::assets::clip::set_channel;
use crate::animation::assets::clip_def::Property;
use crate::animation::assets::{Clip, Deviation, Skeleton, Track};
use crate::math::{Affine, Transform, Vec3};

/// Where lines are furthest from curves: at a key, half way for a spline, and at 21% and 79% for
/// an even turn.
const PARTS: [f32; 4] = [0.0, 0.21, 0.5, 0.79];

/// So many joints are posed for any clip, and so many more for each float of its source. That
/// keeps the cost linear when a few tracks move a huge skeleton.
const FREE_JOINTS: usize = 1 << 17;
const JOINTS_PER_FLOAT: usize = 128;

/// `None` if the skeleton is too large to pose even once for so small a clip.
pub(super) fn worst_error(
    skeleton: &Skeleton,
    tracks: &[&Track],
    clip: &Clip,
) -> Option<Deviation> {
    let floats: usize = tracks.iter().map(|track| track.values.len()).sum();
    let pose_size = (skeleton.joint_count() + skeleton.rest_morph_weights().len()).max(1);
    let poses = floats.saturating_mul(JOINTS_PER_FLOAT).saturating_add(FREE_JOINTS) / pose_size;
    let times = times(tracks, clip, (poses > 0).then_some(poses)?);
    let curves: Vec<_> = tracks.iter().flat_map(|track| Curve::all_of(skeleton, track)).collect();
    let (mut want, mut got) = (Pose::new(skeleton), Pose::new(skeleton));

    let mut longest = vec![[0.0_f64; 3]; skeleton.joint_count()];
    for &time in &times {
        want.follow(&curves, time);
        for (longest, joint) in longest.iter_mut().zip(&want.model) {
            let lengths = joint.columns().map(length);
            *longest = [0, 1, 2].map(|axis| longest[axis].max(lengths[axis]));
        }
    }

    let mut worst = Deviation::default();
    let raise = |worst: &mut f32, error: f64| *worst = worst.max((error as f32).min(f32::MAX));
    for &time in &times {
        want.follow(&curves, time);
        got.play(clip, time)?;
        let joints = want.model.iter().zip(&got.model).zip(&longest);
        for ((want, got), longest) in joints.filter(|((want, _), _)| want.is_finite()) {
            let (want, got) = (want.columns(), got.columns());
            raise(&mut worst.position, length(got[3] - want[3]));
            let lengths = [0, 1, 2].map(|axis| length(want[axis]));
            let widest = lengths.into_iter().fold(f64::MIN_POSITIVE, f64::max);
            for axis in 0..3 {
                let size = lengths[axis].max(longest[axis].max(widest) / MAX_SHRINK);
                raise(&mut worst.basis, length(got[axis] - want[axis]) / size);
            }
        }
        for (want, got) in want.weights.iter().zip(&got.weights) {
            raise(&mut worst.morph_weight, (got - want).abs().into());
        }
    }
    Some(worst)
}

/// Times at and between all keys of a clip and its source, or an even spread of `most` of them.
fn times(tracks: &[&Track], clip: &Clip, most: usize) -> Vec<f32> {
    let groups = clip.joints.groups.iter().chain(&clip.morphs.groups);
    let timelines = tracks.iter().map(|t| &t.times[..]).chain(groups.map(|r| r.timeline.times()));
    let mut keys: Vec<f32> = timelines.flatten().copied().chain([clip.start()]).collect();
    keys.sort_unstable_by(f32::total_cmp);
    keys.dedup();
    let count = (keys.len() - 1) * PARTS.len() + 1;
    let time = |at: usize| {
        let (key, part) = (at / PARTS.len(), PARTS[at % PARTS.len()]);
        keys[key] + keys.get(key + 1).map_or(0.0, |next| (next - keys[key]) * part)
    };
    // An odd stride visits every part.
    (0..count).step_by(count.div_ceil(most) | 1).map(time).collect()
}

fn length(vector: Vec3) -> f64 {
    Value::from([vector.x, vector.y, vector.z, 0.0]).length()
}

struct Pose<'a> {
    skeleton: &'a Skeleton,
    local: Vec<Transform>,
    model: Vec<Affine>,
    weights: Vec<f32>,
}

impl<'a> Pose<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        Self {
            skeleton,
            local: skeleton.rest_pose().to_vec(),
            model: vec![Affine::IDENTITY; skeleton.joint_count()],
            weights: skeleton.rest_morph_weights().to_vec(),
        }
    }

    fn play(&mut self, clip: &Clip, time: f32) -> Option<()> {
        clip.sample(time, &mut self.local).ok()?;
        self.skeleton.fill_model_pose(&self.local, &mut self.model);
        clip.sample_morph_weights(time, &mut self.weights).ok()
    }

    fn follow(&mut self, curves: &[Curve<'_>], time: f32) {
        for curve in curves {
            let (channel, value) = (curve.channel as usize, curve.at(time).to_quad());
            if curve.property != Property::MorphWeights {
                set_channel(&mut self.local, channel, value);
                continue;
            }
            curve.lanes.clone().for_each(|lane| self.weights[channel * 4 + lane] = value[lane]);
        }
        self.skeleton.fill_model_pose(&self.local, &mut self.model);
    }
}
