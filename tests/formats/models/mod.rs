//! Model files, through the public API.

mod bvh;
mod corpus;
mod fbx;
mod fbx_samples;
mod files;
mod gltf;
mod hostile;
mod levels;
mod meshopt;
mod options;
mod samples;
mod snapshots;

use crate::common;
use phalanx::Executor;
use phalanx::animation::skinning::VertexBuffers;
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

/// The vertices of the first primitive, if there is one, at a time in the first clip.
fn vertices(model: &Model, time: f32) -> Vec<Vec3> {
    let Some(primitive) = model.primitives().first() else { return Vec::new() };
    let (skeleton, nodes) = (model.skeleton(), pose(model, Some(time)));
    let skin = &skeleton.skins()[primitive.skin().unwrap()];
    let joints = skin.joints().iter().map(|&joint| nodes[skeleton.source_indices()[joint]]);
    let palette: Vec<Affine> = joints.zip(skin.inverse_binds()).map(|(j, &b)| j * b).collect();
    let mut weights = skeleton.rest_morph_weights().to_vec();
    model.clips()[0].sample_morph_weights(time, &mut weights).unwrap();
    let (mesh, weights) =
        (primitive.mesh().unwrap(), &weights[skeleton.morph_range(primitive.joint())]);
    let mut positions = vec![Vec3::zero(); mesh.vertex_count()];
    mesh.skin(&palette, weights, VertexBuffers::new(&mut positions), &Executor::serial()).unwrap();
    positions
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
