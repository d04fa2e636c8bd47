//! Clips made from clips: additive ones, root motion and retargeting.

mod additive;
#[cfg(all(feature = "bvh", feature = "demo"))]
mod captures;
mod gait;
mod matching;
mod other_files;
mod retarget;
mod rigs;
mod root_motion;
mod trim;

use crate::common;
use phalanx::animation::{BakeOptions, Clip, ClipDef, JointDef, Skeleton, SkeletonDef, Track};
use phalanx::math::{Affine, Quat, Random, Transform, Vec3};

/// Joints `j0`, `j1` and so on, each the child of the one before and with three morph weights.
fn chain(rest: &[Transform]) -> Skeleton {
    let mut def = SkeletonDef::new();
    for (joint, &rest) in rest.iter().enumerate() {
        let joint = JointDef::new(format!("j{joint}"), joint.checked_sub(1), rest);
        def.add_joint(joint.with_morph_weights([0.25; 3]));
    }
    Skeleton::new(def).unwrap()
}

fn bake(skeleton: &Skeleton, tracks: impl IntoIterator<Item = Track>) -> Clip {
    let mut def = ClipDef::new("move");
    tracks.into_iter().for_each(|track| def.add_track(track));
    Clip::bake(skeleton, &def, &BakeOptions::default()).unwrap()
}

fn pose(skeleton: &Skeleton, clip: &Clip, time: f32) -> Vec<Transform> {
    let mut pose = skeleton.rest_pose().to_vec();
    clip.sample(time, &mut pose).unwrap();
    pose
}

fn model(skeleton: &Skeleton, clip: &Clip, time: f32) -> Vec<Affine> {
    let mut model = vec![Affine::IDENTITY; skeleton.joint_count()];
    skeleton.local_to_model(&pose(skeleton, clip, time), &mut model).unwrap();
    model
}

fn weights(skeleton: &Skeleton, clip: &Clip, time: f32) -> Vec<f32> {
    let mut weights = skeleton.rest_morph_weights().to_vec();
    clip.sample_morph_weights(time, &mut weights).unwrap();
    weights
}

fn any_vector(random: &mut Random, size: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.real(-size, size)))
}

fn any_rotation(random: &mut Random, angle: f32) -> Quat {
    Quat::from_axis_angle(any_vector(random, 1.0), random.real(-angle, angle))
}

fn any_transform(random: &mut Random) -> Transform {
    Transform::from_translation(any_vector(random, 0.5)).with_rotation(any_rotation(random, 3.0))
}

/// Five times from -0.5 to 2, of which the third and fourth may be a jump.
fn any_times(random: &mut Random) -> [f32; 5] {
    let middle = random.real(0.6, 1.2);
    let next = if random.chance(0.3) { middle } else { middle + 0.4 };
    [-0.5, random.real(-0.1, 0.3), middle, next, 2.0]
}

#[track_caller]
fn assert_near(got: Vec3, want: Vec3, tolerance: f32) {
    common::assert_close(got.as_slice(), want.as_slice(), tolerance);
}

#[track_caller]
fn assert_same(got: Affine, want: Affine, tolerance: f32) {
    common::assert_close(got.rows().as_flattened(), want.rows().as_flattened(), tolerance);
}
