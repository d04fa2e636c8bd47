//! The box that one clip sweeps out.
//!
//! Between two neighbouring key times every channel goes one way along a line or an arc. So over a
//! piece of that interval no channel is further from its middle value than it is at one of the
//! ends, and those distances, carried down the hierarchy, say how far any point can drift.

use super::joint_bounds::JointBounds;
use super::volume::{stretch, sum};
use crate::animation::assets::{Clip, Skeleton};
use crate::math::{Aabb, Affine, Transform, Vec3, Vec4};

/// Intervals are cut into pieces until the drift is about this part of the pose's size.
const DRIFT: f32 = 0.01;
const MAX_PIECES: usize = 16;
/// The most pieces times joints for one clip, which take about a tenth of a second.
const MAX_WORK: usize = 1 << 20;

/// Holds all joints, and what moves with them, at every time. `None` if that would take too long to find.
pub(super) fn swept(
    skeleton: &Skeleton,
    joint_bounds: &[JointBounds],
    clip: &Clip,
) -> Option<Aabb> {
    let keys = clip.joints.groups.iter().flat_map(|group| group.timeline.times());
    let mut times: Vec<_> = keys.map(|&time| clip.clamp(time)).chain([clip.end()]).collect();
    times.sort_unstable_by(f32::total_cmp);
    times.dedup();
    let most_pieces = (MAX_WORK / times.len() / joint_bounds.len().max(1)).min(MAX_PIECES);
    if most_pieces == 0 {
        return None;
    }

    let poses = std::array::from_fn(|_| skeleton.rest_pose().to_vec());
    let mut sweep = Sweep { skeleton, joint_bounds, clip, poses, joints: Vec::new() };
    let mut all =
        sweep.piece(clip.start(), clip.start()).0.union(sweep.piece(clip.end(), clip.end()).0);
    for pair in times.windows(2) {
        // A step belongs to the interval that it starts.
        let (from, to) = (pair[0], pair[1].next_down());
        let (whole, drift) = sweep.piece(from, to);
        let size = (whole.max - whole.min).component_max();
        let pieces = ((drift / (size * DRIFT)).ceil() as usize).clamp(1, most_pieces);
        if pieces == 1 {
            all = all.union(whole);
            continue;
        }
        let cut = |at: usize| match at as f32 / pieces as f32 {
            1.0 => to,
            part => (from * (1.0 - part) + to * part).max(from).min(to),
        };
        all = (0..pieces).fold(all, |all, at| all.union(sweep.piece(cut(at), cut(at + 1)).0));
    }
    Some(all)
}

struct Sweep<'a> {
    skeleton: &'a Skeleton,
    joint_bounds: &'a [JointBounds],
    clip: &'a Clip,
    /// At the start, middle and end of a piece.
    poses: [Vec<Transform>; 3],
    joints: Vec<Moving>,
}

/// A joint during a piece, in model space.
#[derive(Clone, Copy)]
struct Moving {
    middle: Affine,
    /// The most that it stretches a vector.
    stretch: f32,
    /// How far its origin gets from where `middle` has it.
    drift: f32,
    /// The same for the image of a unit vector.
    swing: f32,
}

impl Sweep<'_> {
    /// The box of a span of time with no key inside it, and the greatest drift that it allows for.
    fn piece(&mut self, from: f32, to: f32) -> (Aabb, f32) {
        const STILL: Moving =
            Moving { middle: Affine::IDENTITY, stretch: 1.0, drift: 0.0, swing: 0.0 };
        for (pose, time) in self.poses.iter_mut().zip([from, from * 0.5 + to * 0.5, to]) {
            self.clip.sample(time, pose).expect("the clip fits the skeleton");
        }
        let (mut all, mut most_drift) = (Aabb::EMPTY, 0.0f32);
        self.joints.clear();
        for (joint, joint_bounds) in self.joint_bounds.iter().enumerate() {
            let [first, middle, last] = self.poses.each_ref().map(|pose| &pose[joint]);
            let most = |measure: &dyn Fn(&Transform) -> f32| measure(first).max(measure(last));
            let quad = |pose: &Transform| Vec4::from(pose.rotation.to_array());
            let shear = self.skeleton.shear(joint).map_or(1.0, stretch);
            let grown = shear * most(&|end| end.scale.abs().component_max());
            let moved = most(&|end| (end.translation - middle.translation).mag());
            // A unit vector moves at most twice as far as the quaternion that turns it.
            let swung = 2.0 * most(&|end| (quad(end) - quad(middle)).mag()) * grown
                + shear * most(&|end| (end.scale - middle.scale).abs().component_max());

            let parent = self.skeleton.parent(joint).map_or(STILL, |parent| self.joints[parent]);
            let own = Moving {
                middle: parent.middle * self.skeleton.local_matrix(joint, middle),
                stretch: parent.stretch * grown,
                drift: parent.drift
                    + parent.swing * middle.translation.mag()
                    + parent.stretch * moved,
                swing: parent.swing * grown + parent.stretch * swung,
            };
            let drift = own.drift + own.swing * joint_bounds.radius;
            let around = Aabb::around(Vec3::zero(), Vec3::broadcast(drift));
            all = all.union(sum(joint_bounds.placed(&own.middle), around));
            most_drift = most_drift.max(drift);
            self.joints.push(own);
        }
        (all, most_drift)
    }
}
