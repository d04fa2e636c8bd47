//! Baking: a clip plays what its tracks say, within its tolerance and at a bounded size.

mod compact;
mod errors;
mod known;
mod oracle;
mod size;
mod tolerance;

use phalanx::animation::{BakeOptions, Clip, ClipDef, JointDef, Skeleton, SkeletonDef, Track};
use phalanx::math::{Transform, Vec3};

/// Joints `j0`, `j1` and so on, each `bone` above the one before and with three morph weights.
fn chain(joints: usize, bone: f32) -> Skeleton {
    let mut def = SkeletonDef::new();
    for joint in 0..joints {
        let rest = Transform::from_xyz(0.0, bone, 0.0);
        let joint = JointDef::new(format!("j{joint}"), joint.checked_sub(1), rest);
        def.add_joint(joint.with_morph_weights([0.25; 3]));
    }
    Skeleton::new(def).unwrap()
}

fn def(tracks: impl IntoIterator<Item = Track>) -> ClipDef {
    let mut def = ClipDef::new("wave");
    tracks.into_iter().for_each(|track| def.add_track(track));
    def
}

fn bake(skeleton: &Skeleton, tracks: impl IntoIterator<Item = Track>) -> Clip {
    Clip::bake(skeleton, &def(tracks), &BakeOptions::default()).unwrap()
}

fn pose(skeleton: &Skeleton, clip: &Clip, time: f32) -> Vec<Transform> {
    let mut pose = vec![Transform::IDENTITY; skeleton.joint_count()];
    clip.sample(time, &mut pose).unwrap();
    pose
}

fn weights(skeleton: &Skeleton, clip: &Clip, time: f32) -> Vec<f32> {
    let mut weights = vec![0.0; skeleton.rest_morph_weights().len()];
    clip.sample_morph_weights(time, &mut weights).unwrap();
    weights
}

fn along_x<const N: usize>(xs: [f32; N]) -> [Vec3; N] {
    xs.map(|x| Vec3::new(x, 0.0, 0.0))
}
