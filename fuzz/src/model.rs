//! A model is refused with a cause, or plays alike on two back ends.

use std::io;

use libfuzzer_sys::Corpus;
use phalanx::animation::skinning::VertexBuffers;
use phalanx::animation::*;
use phalanx::formats::{LoadOptions, Model};
use phalanx::math::{Affine, Quat, Transform, Vec3, Vec4};
use phalanx::scene::Scene;
use phalanx::spatial::Ray;
use phalanx::{Executor, StateHasher};

/// Far below the default, so that no input is slow merely for being large.
const MAX_BYTES: usize = 256 << 10;
/// How many of a model's clips and primitives are used.
const FEW: usize = 4;

/// Loads a file of any format, and uses all that is in it. No other file is read.
pub fn check(bytes: &[u8]) -> Corpus {
    // The length chooses the options, so that an input stays a plain file.
    let bake = BakeOptions::default().with_max_bytes(MAX_BYTES);
    let bake = bake
        .with_packed_keys(bytes.len() & 1 == 0)
        .with_measured_error(bytes.len().is_multiple_of(5));
    let options = LoadOptions::default().with_max_bytes(2 * MAX_BYTES).with_bake(bake.clone());
    let refuse = |_: &str| Err(io::Error::from(io::ErrorKind::NotFound));
    let model = match Model::from_bytes_with(bytes, &options, refuse) {
        Ok(model) => model,
        Err(error) => return crate::refused(error),
    };
    check_parts(&model);
    let mut crowd = crowd(&model);
    let mut clips: Vec<_> = model.clips().iter().take(FEW).map(|clip| (**clip).clone()).collect();
    if bytes.len().is_multiple_of(3) {
        clips.extend(derived(&model, &bake));
    }
    // As another file would have it: converted, and so with another rest pose.
    let turned = options.with_turn(Quat::from_rotation_y(1.0));
    if let Ok(other) = Model::from_bytes_with(bytes, &turned, refuse) {
        clips.extend(
            other.clips().first().and_then(|clip| clip.for_skeleton(model.skeleton()).ok()),
        );
        let retarget = Retarget::by_name(other.skeleton(), model.skeleton());
        clips.extend(other.clips().first().and_then(|clip| retarget.ok()?.clip(clip, &bake).ok()));
    }
    for clip in clips {
        let (start, middle) = (clip.start(), clip.start() / 2.0 + clip.end() / 2.0);
        let clip = crowd.add_clip(clip).unwrap();
        crowd.add_event(clip, start, "start").unwrap();
        let players = [Player::clamped(clip).at(middle), Player::ping_pong(clip).with_speed(-3.0)];
        crowd.spawn(Affine::IDENTITY, Player::looping(clip)).unwrap();
        crowd.spawn(Affine::IDENTITY, Playback::blend(players[0], players[1], 0.3)).unwrap();
    }
    let [first, second] = crate::two_executors().map(|on| play(&model, crowd.clone(), &on));
    assert_eq!(first, second, "two back ends differ");
    Corpus::Keep
}

fn check_parts(model: &Model) {
    let skeleton = model.skeleton();
    assert!((0..skeleton.joint_count()).all(|joint| skeleton.parent(joint) < Some(joint)));
    let nodes = Scene::new().instantiate(&model.prefab(), None).unwrap();
    assert_eq!(nodes.len(), skeleton.joint_count());
    for clip in model.clips().iter().take(FEW) {
        assert!(clip.start() <= clip.end() && clip.duration().is_finite(), "{}", clip.duration());
        for part in [0.0, 0.37, 1.0] {
            let mut pose = skeleton.rest_pose().to_vec();
            clip.sample(clip.start() + clip.duration() * part, &mut pose).unwrap();
            for Transform { rotation, .. } in &pose {
                assert!((rotation.dot(*rotation) - 1.0).abs() < 1e-3, "{rotation:?} at {part}");
            }
            assert!(pose.iter().all(Transform::is_finite), "{pose:?} at {part}");
        }
    }
    for primitive in model.primitives() {
        let vertices = primitive.mesh().map_or(0, |mesh| mesh.vertex_count());
        assert!(primitive.triangles().iter().flatten().all(|&index| (index as usize) < vertices));
    }
}

/// One character at rest, with a hit box on its last joint.
fn crowd(model: &Model) -> Crowd {
    let mut crowd = Crowd::new(model.skeleton().clone());
    if let Some(last) = model.skeleton().joint_count().checked_sub(1) {
        crowd.add_hit_box(HitBox::sphere(last, Vec3::zero(), 1.5)).unwrap();
    }
    for primitive in model.primitives().iter().take(FEW) {
        if let (Ok(mesh), Some(skin)) = (primitive.mesh(), primitive.skin()) {
            crowd.enclose_mesh(mesh, skin).unwrap();
        }
    }
    crowd.spawn(Transform::from_xyz(0.0, 0.0, 1.0), Playback::REST).unwrap();
    crowd
}

/// What can be made of the first clip.
fn derived(model: &Model, bake: &BakeOptions) -> Vec<Clip> {
    let (skeleton, Some(clip)) = (model.skeleton(), model.clips().first()) else {
        return Vec::new();
    };
    let made = [
        clip.extract_root_motion(skeleton, &RootMotionOptions::new(0).with_turn(true), bake),
        clip.additive(skeleton, skeleton.rest_pose(), bake),
        Retarget::by_name(skeleton, skeleton).and_then(|retarget| retarget.clip(clip, bake)),
    ];
    made.into_iter().flatten().collect()
}

/// A hash of one frame's matrices, bounds, hit and vertices.
fn play(model: &Model, mut crowd: Crowd, executor: &Executor) -> u64 {
    let (skeleton, mut hasher) = (model.skeleton(), StateHasher::new());
    let mut palettes = vec![0.0; crowd.palette_len(&PaletteOptions::default()).unwrap()];
    crowd.update(0.4, &PaletteOptions::default(), &mut palettes, executor).unwrap();
    let mut weights = skeleton.rest_morph_weights().repeat(crowd.rows().row_count());
    crowd.write_morph_weights(&mut weights).unwrap();
    hasher.floats(&palettes).floats(&weights).integer(crowd.events().len() as u64);

    let last = crowd.rows().handles().last().unwrap();
    let bounds = crowd.bounds(last, Pose::Current).unwrap();
    let hit = crowd.cast_ray(&Ray::new(Vec3::new(-9.0, 1.0, 0.0), Vec3::unit_x()));
    hasher.floats(bounds.min.as_slice()).floats(bounds.max.as_slice());
    hasher.floats(hit.map(|hit| hit.distance).as_slice());

    let mut joints = vec![Affine::IDENTITY; skeleton.joint_count()];
    crowd.write_joints(last, &mut joints).unwrap();
    let weights = &weights[last.row() * skeleton.rest_morph_weights().len()..];
    for primitive in model.primitives().iter().take(FEW) {
        let (Ok(mesh), joint) = (primitive.mesh(), primitive.joint()) else { continue };
        let mut palette = vec![joints[joint]];
        if let Some(skin) = primitive.skin().map(|skin| &skeleton.skins()[skin]) {
            palette.resize(skin.joints().len(), Affine::IDENTITY);
            skin.write_palette(&joints, &mut palette).unwrap();
        }
        let mut positions = vec![Vec3::zero(); mesh.vertex_count()];
        let mut normals = vec![Vec3::zero(); mesh.normals().len()];
        let mut tangents = vec![Vec4::zero(); mesh.tangents().len()];
        let out = VertexBuffers::new(&mut positions);
        let out = out.with_normals(&mut normals).with_tangents(&mut tangents);
        mesh.skin(&palette, &weights[skeleton.morph_range(joint)], out, executor).unwrap();
        positions.iter().chain(&normals).for_each(|vector| _ = hasher.floats(vector.as_slice()));
        tangents.iter().for_each(|tangent| _ = hasher.floats(tangent.as_slice()));
    }
    hasher.finish()
}
