//! Model files, through the public API.

#[path = "../common/mod.rs"]
mod common;

mod bvh;
mod files;
mod gltf;
mod hostile;
mod meshopt;
mod samples;

use phalanx::formats::{LoadError, LoadErrorKind, Model};
use phalanx::math::{Affine, Vec3};

/// Each node's matrix in model space, at a time in the first clip or else at rest.
fn pose(model: &Model, time: Option<f32>) -> Vec<Affine> {
    let skeleton = model.skeleton();
    let mut local = skeleton.rest_pose().to_vec();
    if let Some(time) = time {
        model.clips()[0].sample(time, &mut local).unwrap();
    }
    let mut matrices = vec![Affine::IDENTITY; local.len()];
    skeleton.local_to_model(&local, &mut matrices).unwrap();
    (0..local.len()).map(|node| matrices[skeleton.joint_of_source(node).unwrap()]).collect()
}

#[track_caller]
fn assert_at(point: Vec3, expected: [f32; 3]) {
    common::assert_close(point.as_slice(), &expected, 1e-3);
}

#[track_caller]
fn assert_refused(result: Result<Model, LoadError>, kind: LoadErrorKind, words: &str) {
    let error = result.map(drop).expect_err(words);
    assert!(error.to_string().contains(words), "`{error}` does not say `{words}`");
    assert_eq!(error.kind(), kind, "{error}");
}
