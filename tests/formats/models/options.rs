//! Turning, scaling and limiting a model as it loads.

use phalanx::formats::LoadErrorKind::{TooLarge, Unsupported};
use phalanx::formats::{LoadError, LoadOptions, Model};
use phalanx::math::{Quat, Vec3};
use serde_json::json;

use crate::models::samples::{BVH, Gltf};
use crate::models::{assert_at, assert_refused, fbx_samples, pose, vertices};

fn load(bytes: &[u8], options: &LoadOptions) -> Result<Model, LoadError> {
    Model::from_bytes_with(bytes, options, |_| unreachable!())
}

#[test]
fn every_format_is_turned_and_scaled_whole_and_no_joint_gains_a_scale() {
    let turn = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0), 2.0);
    let options = LoadOptions::default().with_turn(turn).with_scale(0.5);
    let morphed = Gltf::vrm_0_arm()
        .with("/meshes/0/primitives/0/targets", json!([{"POSITION": 1}]))
        .with("/meshes/0/weights", json!([0.5]));
    for file in [Gltf::arm().glb(), morphed.glb(), BVH.into(), fbx_samples::arm().binary()] {
        let (plain, converted) =
            (Model::from_bytes(&file).unwrap(), load(&file, &options).unwrap());
        for time in [None, Some(0.3)] {
            for (from, to) in pose(&plain, time).iter().zip(pose(&converted, time)) {
                assert_at(to.translation(), (turn * from.translation() * 0.5).into());
                assert_at(to.columns()[0], (turn * from.columns()[0]).into());
            }
        }
        for (from, to) in vertices(&plain, 0.3).into_iter().zip(vertices(&converted, 0.3)) {
            assert_at(to, (turn * from * 0.5).into());
        }
    }
}

#[test]
fn a_scale_that_would_flatten_or_mirror_is_refused() {
    for scale in [0.0, -1.0, f32::NAN] {
        let options = LoadOptions::default().with_scale(scale);
        assert_refused(load(BVH.as_bytes(), &options), Unsupported, "scale");
    }
}

#[test]
fn a_refusal_for_size_says_how_to_raise_the_limit() {
    for file in [Gltf::arm().glb(), BVH.into(), fbx_samples::arm().binary()] {
        let refused = load(&file, &LoadOptions::default().with_max_bytes(file.len() + 100));
        assert_refused(refused, TooLarge, "`LoadOptions::with_max_bytes`, or `--max-bytes`");
    }
}
