//! Rigs that only turn, move and scale evenly, which the kernel keeps as quaternions.

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Random, Transform, Vec3};
use proptest::prelude::*;

use crate::common::{assert_close, bits, same_everywhere, seeded};
use crate::pose::fixtures::{self, vector};

fn even(random: &mut Random) -> Transform {
    let scale = [1.0, 1.0, 1.0, 0.9, 1.1, -1.0][random.below(6)];
    fixtures::transform(random).with_scale(Vec3::broadcast(scale))
}

fn crowd(seed: u64, joints: usize, scales: bool) -> Crowd {
    let (random, mut def) = (&mut Random::new(seed), SkeletonDef::new());
    for joint in 0..joints {
        let parent = (joint > 0).then(|| joint - 1 - random.below(joint.min(3)));
        let mut rest = if scales { even(random) } else { even(random).with_scale(Vec3::one()) };
        // It has no track of scale, and a mirror along one axis takes the kernel to matrices.
        rest.scale.x *= if joint == 0 && seed.is_multiple_of(3) { -1.0 } else { 1.0 };
        def.add_joint(JointDef::new(format!("joint {joint}"), parent, rest));
    }
    def.skin_all_joints();
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    for _ in 0..fixtures::CLIPS {
        let (mut clip, times) = (ClipDef::new("random"), [0.0, 0.5, 1.0]);
        for joint in 0..joints {
            if random.chance(0.7) {
                clip.add_track(Track::rotation(
                    joint,
                    &times,
                    &times.map(|_| even(random).rotation),
                ));
            }
            if random.chance(0.2) {
                clip.add_track(Track::translation(
                    joint,
                    &times,
                    &times.map(|_| vector(random, -0.3, 0.3)),
                ));
            }
            if scales && joint > 0 && random.chance(0.1) {
                clip.add_track(Track::scale(
                    joint,
                    &times,
                    &times.map(|_| Vec3::broadcast(random.real(0.8, 1.2))),
                ));
            }
        }
        crowd
            .add_clip(Clip::bake(crowd.skeleton(), &clip, &BakeOptions::default()).unwrap())
            .unwrap();
    }
    (0..40).for_each(|_| _ = crowd.spawn(even(random), fixtures::playback(random)).unwrap());
    crowd.advance(0.1, &Executor::serial()).unwrap();
    crowd
}

fn palettes(crowd: &Crowd, layout: Layout) -> Vec<f32> {
    let options = PaletteOptions::default().with_layout(layout);
    let found = same_everywhere(|executor| {
        let mut floats = vec![0.0; crowd.palette_len(&options).unwrap()];
        crowd.clone().write_palettes(&options, &mut floats, executor).unwrap();
        bits(&floats)
    });
    bytemuck::cast_vec(found)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn both_layouts_match_the_scalar_stages(seed: u64, joints in 1..40usize, scales: bool) {
        let crowd = crowd(seed, joints, scales);
        let mut want = Vec::new();
        for (root, playback) in crowd.roots().iter().zip(crowd.playbacks()) {
            let (pose, _) = super::kernel::scalar_pose(&crowd, playback);
            let matrices = super::kernel::scalar_matrices(crowd.skeleton(), &pose, Matrices::AllSkins);
            want.extend(matrices.into_iter().flat_map(|matrix| (*root * matrix).rows().concat()));
        }
        assert_close(&palettes(&crowd, Layout::RowMajor3x4), &want, 2e-4);
        let mut got = Vec::new();
        for &[x, y, z, w, tx, ty, tz, scale] in palettes(&crowd, Layout::Similarity).as_chunks().0 {
            prop_assert!((x * x + y * y + z * z + w * w - 1.0).abs() < 1e-4);
            let turned = Transform::from_xyz(tx, ty, tz).with_rotation(Quat::from_xyzw(x, y, z, w));
            got.extend(turned.with_scale(Vec3::broadcast(scale)).to_affine().rows().concat());
        }
        assert_close(&got, &want, 4e-4);
    }
}

#[test]
fn a_rig_or_a_clip_that_scales_unevenly_is_refused_by_name() {
    let (mut crowd, options) =
        (crowd(1, 5, false), PaletteOptions::default().with_layout(Layout::Similarity));
    assert_eq!(crowd.palette_stride(&options), Ok(5 * 8));
    let mut squash = ClipDef::new("squash");
    squash.add_track(Track::scale(3, &[0.0, 1.0], &[Vec3::one(), Vec3::new(1.0, 0.5, 1.0)]));
    crowd
        .add_clip(Clip::bake(crowd.skeleton(), &squash, &BakeOptions::default()).unwrap())
        .unwrap();
    let message = crowd.palette_stride(&options).unwrap_err().to_string();
    assert!(message.contains("squash") && message.contains("joint 3"), "{message}");

    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new(
        "flat",
        None,
        Transform::IDENTITY.with_scale(Vec3::new(2.0, 1.0, 1.0)),
    ));
    def.add_joint(JointDef::new("below", Some(0), Transform::IDENTITY));
    def.add_skin(SkinDef::new("", [1]));
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    let refused = crowd.palette_len(&options);
    assert!(matches!(refused, Err(CrowdError::UnevenScale { joint, .. }) if joint == "flat"));
}
