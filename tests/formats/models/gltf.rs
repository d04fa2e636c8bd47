//! What sound glTF files mean.

use std::sync::Arc;

use phalanx::formats::LoadErrorKind::Unsupported;
use phalanx::formats::{Model, NoVertices};
use phalanx::math::{Affine, Vec3};
use serde_json::{Value, json};

use crate::models::samples::{F32, Gltf, I8, I16, U8, U16};
use crate::models::{assert_at, assert_refused, common, pose};

const PRIMITIVE: &str = "/meshes/0/primitives/0";

/// Where the first skin puts the first vertex, a second into the clip.
pub fn waved_vertex(model: &Model) -> Vec3 {
    crate::models::vertices(model, 1.0)[0]
}

#[track_caller]
fn assert_waves(file: &Gltf) {
    assert_at(waved_vertex(&file.load().unwrap()), [0.0, 2.0, 0.0]);
}

#[test]
fn a_file_gives_its_nodes_skins_clips_and_meshes() {
    let model = Gltf::arm().load().unwrap();
    let skeleton = model.skeleton();
    assert_eq!(skeleton.names(), ["shoulder", "elbow", "sleeve"]);
    assert_eq!(skeleton.source_indices(), [1, 0, 2]);
    assert_eq!((skeleton.skins()[0].name(), skeleton.skins()[0].joints()), ("rig", &[1][..]));
    assert_eq!(model.find_clip("wave").unwrap().duration(), 1.0);
    assert!(model.find_clip("walk").is_none());
    let [sleeve] = model.primitives() else { panic!() };
    assert_eq!((sleeve.joint(), sleeve.index(), sleeve.skin()), (2, 0, Some(0)));
    assert_eq!(sleeve.triangles(), [[2, 1, 0]]);
    assert_at(waved_vertex(&model), [0.0, 2.0, 0.0]);
}

#[test]
fn matrix_nodes_keep_mirrors_and_shear() {
    let mirror = [-2., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 1., 2., 3., 1.];
    let shear = [1., 0., 0., 0., 0.5, 1., 0., 0., 0., 0., 1., 0., 4., 5., 6., 1.];
    let model = Gltf::new(json!([{"matrix": mirror}, {"matrix": shear}])).load().unwrap();
    for (node, matrix) in pose(&model, None).iter().zip([mirror, shear]) {
        common::assert_close(&node.to_columns_4x4(), &matrix, 1e-6);
    }
}

#[test]
fn a_clip_replaces_the_turn_or_scale_of_a_matrix_that_is_rounded_or_flat() {
    let played = |axes: [[f32; 3]; 3], path, shape, key: &[f32]| {
        let [x, y, z] = axes.map(Vec3::from);
        let matrix = Affine::from_columns(x, y, z, Vec3::zero()).to_columns_4x4();
        let mut file = Gltf::new(json!([{"matrix": matrix}]));
        let (times, values) =
            (file.accessor("SCALAR", F32, &[0_f32]), file.accessor(shape, F32, key));
        file.animate(0, path, times, values);
        let file = file.with(&format!("/accessors/{values}/count"), json!(1));
        pose(&file.load().unwrap(), Some(0.0))[0].transform_point(Vec3::new(1.0, 2.0, 3.0))
    };
    for mirror in [1.0, -1.0] {
        let rounded = [[0.6 * mirror, 0.8 * mirror, 0.0], [-0.8001, 0.6, 0.0], [0.0, 0.0, 2.0]];
        assert_at(played(rounded, "rotation", "VEC4", &[0.0, 0.0, 0.0, 1.0]), [mirror, 2.0, 6.0]);
    }
    let flat = [[0.0, 1.0, 0.0], [0.0; 3], [0.0, 0.0, 1.0]];
    assert_at(played(flat, "scale", "VEC3", &[1.0; 3]), [-2.0, 1.0, 3.0]);
    assert_at(played([[0.0; 3]; 3], "scale", "VEC3", &[1.0; 3]), [1.0, 2.0, 3.0]);
}

#[test]
fn absent_inverse_binds_are_identities_and_spare_ones_are_dropped() {
    let model = Gltf::arm().with("/skins/0", json!({"joints": [0]})).load().unwrap();
    assert_eq!(model.skeleton().skins()[0].inverse_binds(), [Affine::IDENTITY]);

    let mut file = Gltf::arm();
    let down = Affine::from_translation(-Vec3::unit_y()).to_columns_4x4();
    let two = file.accessor("MAT4", F32, &[down, [7.0; 16]]);
    assert_waves(&file.with("/skins/0/inverseBindMatrices", json!(two)));
}

#[test]
fn integers_are_normalised_only_when_the_accessor_says_so() {
    fn first<T: bytemuck::Pod>(component: u32, vertex: [T; 3], normalized: bool) -> Vec3 {
        let mut file = Gltf::arm();
        let index = file.accessor("VEC3", component, &[vertex; 3]);
        file.json["accessors"][index]["normalized"] = json!(normalized);
        let file = file.with(&format!("{PRIMITIVE}/attributes/POSITION"), json!(index));
        file.load().unwrap().primitives()[0].mesh().unwrap().positions()[0]
    }
    assert_eq!(first(I8, [-128_i8, -127, 127], true), Vec3::new(-1.0, -1.0, 1.0));
    assert_eq!(first(U8, [0_u8, 51, 255], true), Vec3::new(0.0, 0.2, 1.0));
    assert_eq!(first(I16, [-32768_i16, 0, 32767], true), Vec3::new(-1.0, 0.0, 1.0));
    assert_eq!(first(U16, [0_u16, 13107, 65535], true), Vec3::new(0.0, 0.2, 1.0));
    assert_eq!(first(I16, [-300_i16, 0, 300], false), Vec3::new(-300.0, 0.0, 300.0));
}

#[test]
fn interleaved_elements_are_read_up_to_the_end_of_their_view() {
    let mut file = Gltf::arm();
    let view = file.view(&[9_f32, 1., 2., 3., 9., 4., 5., 6., 9., 7., 8., 0.]);
    file.json["bufferViews"][view]["byteStride"] = json!(16);
    let file = file.with("/accessors/1/bufferView", json!(view));
    let model = file.with("/accessors/1/byteOffset", json!(4)).load().unwrap();
    let positions = model.primitives()[0].mesh().unwrap().positions();
    assert_eq!(bytemuck::cast_slice::<_, f32>(positions), [1., 2., 3., 4., 5., 6., 7., 8., 0.]);
}

/// The arm, with its last vertex replaced by (5, 6, 7).
pub fn sparse_arm() -> Gltf {
    let mut file = Gltf::arm();
    let (indices, values) = (file.view(&[2_u8]), file.view(&[5_f32, 6., 7.]));
    let indices = json!({"bufferView": indices, "componentType": U8});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": values}});
    file.with("/accessors/1/sparse", sparse)
}

#[test]
fn sparse_values_replace_those_of_a_view_or_zeros() {
    for (view, first) in [(json!(1), [1.0, 1.0, 0.0]), (Value::Null, [0.0; 3])] {
        let model = sparse_arm().with("/accessors/1/bufferView", view).load().unwrap();
        let positions = model.primitives()[0].mesh().unwrap().positions();
        assert_at(positions[0], first);
        assert_at(positions[2], [5.0, 6.0, 7.0]);
    }
}

#[test]
fn every_set_of_influences_counts() {
    let mut file = Gltf::arm().with("/skins/0", json!({"joints": [0, 1]}));
    let joints = file.accessor("VEC4", U16, &[[0_u16, 1, 0, 0]; 3]);
    let weights = file.accessor("VEC4", F32, &[[0_f32, 1.5, 0., 0.]; 3]);
    let file = file.with(&format!("{PRIMITIVE}/attributes/JOINTS_1"), json!(joints));
    let file = file.with(&format!("{PRIMITIVE}/attributes/WEIGHTS_1"), json!(weights));
    // A quarter of (-1, 2, 0) and three quarters of (1, 1, 0).
    assert_at(waved_vertex(&file.load().unwrap()), [0.5, 1.25, 0.0]);
}

#[test]
fn each_interpolation_is_played_on_the_files_clock() {
    let cases: [(&str, &[f32], f32); 3] = [
        ("STEP", &[0.0, 8.0], 0.0),
        ("LINEAR", &[0.0, 8.0], 2.0),
        ("CUBICSPLINE", &[0.0, 0.0, 0.0, 0.0, 8.0, 0.0], 1.25),
    ];
    for (interpolation, xs, expected) in cases {
        let mut file = Gltf::new(json!([{}]));
        let times = file.accessor("SCALAR", F32, &[-1_f32, 3.0]);
        let values: Vec<_> = xs.iter().map(|&x| [x, 0.0, 0.0]).collect();
        let values = file.accessor("VEC3", F32, &values);
        file.animate(0, "translation", times, values);
        let file = file.with("/animations/0/samplers/0/interpolation", json!(interpolation));
        assert_at(pose(&file.load().unwrap(), Some(0.0))[0].translation(), [expected, 0.0, 0.0]);
    }
}

#[test]
fn morph_weights_come_from_the_clip_the_node_the_mesh_or_are_zero() {
    let targets = json!([{"POSITION": 1, "NORMAL": -1}, {}]);
    let mut file = Gltf::arm().with(&format!("{PRIMITIVE}/targets"), targets);
    file.push("/meshes/0/primitives", json!({"attributes": {"POSITION": 1}}));
    let rest = |file: &Gltf| file.load().unwrap().skeleton().rest_morph_weights().to_vec();
    assert_eq!(rest(&file), [0.0, 0.0]);
    let file = file.with("/meshes/0/weights", json!([0.5, 0.25]));
    assert_eq!(rest(&file), [0.5, 0.25]);
    let mut file = file.with("/nodes/2/weights", json!([1, 0]));
    assert_eq!(rest(&file), [1.0, 0.0]);

    let keys = file.accessor("SCALAR", F32, &[0_f32, 1., 1., 0.]);
    file.animate(2, "weights", 5, keys);
    let (model, mut weights) = (file.load().unwrap(), [0.0; 2]);
    model.clips()[0].sample_morph_weights(0.25, &mut weights).unwrap();
    common::assert_close(&weights, &[0.25, 0.75], 1e-3);
    let [first, second] = [0, 1].map(|i| model.primitives()[i].mesh().unwrap().morph_targets());
    assert_eq!((first[0].positions().len(), second.len()), (3, 2));
    assert_eq!(model.primitives()[1].skin(), None);
}

#[test]
fn nodes_and_primitives_share_equal_vertices() {
    let mut file = Gltf::arm();
    let mut other = file.json.pointer(PRIMITIVE).unwrap().clone();
    other["indices"] = json!(-1);
    file.push("/meshes/0/primitives", other);
    file.push("/nodes", json!({"mesh": 0, "skin": 0}));
    file.push("/nodes", json!({"mesh": 0}));
    let model = file.load().unwrap();
    let mesh = |index: usize| model.primitives()[index].mesh().unwrap();
    assert!((1..4).all(|index| Arc::ptr_eq(mesh(0), mesh(index))));
    assert_eq!(model.primitives()[1].triangles(), [[0, 1, 2]]);
    assert_eq!((model.primitives()[4].skin(), mesh(4).joint_count()), (None, 0));
}

#[test]
fn strips_and_fans_become_triangles_and_lines_do_not() {
    let cases: [(u32, &[[u32; 3]]); 3] =
        [(5, &[[0, 1, 2], [1, 3, 2]]), (6, &[[1, 2, 0], [2, 3, 0]]), (1, &[])];
    for (mode, triangles) in cases {
        let mut file = Gltf::arm();
        let positions = file.accessor("VEC3", F32, &[[0_f32; 3]; 4]);
        let file =
            file.with(PRIMITIVE, json!({"attributes": {"POSITION": positions}, "mode": mode}));
        assert_eq!(file.load().unwrap().primitives()[0].triangles(), triangles);
    }
}

#[test]
fn a_draco_file_has_its_clips_and_says_why_it_has_no_vertices() {
    let model = Gltf::draco_arm().load().unwrap();
    assert_at(pose(&model, Some(1.0))[0].columns()[0], [0.0, 1.0, 0.0]);
    assert_eq!(model.primitives()[0].mesh().err(), Some(NoVertices::Draco));
    assert_waves(&Gltf::draco_arm().with("/accessors/1/bufferView", json!(1)));
}

#[test]
fn channels_that_move_no_joint_are_ignored() {
    let mut file = Gltf::arm();
    let material = json!({"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}});
    for target in [
        json!({"path": "rotation"}),
        json!({"node": 1, "path": "weights"}),
        json!({"path": "pointer", "extensions": material}),
    ] {
        file.push("/animations/0/channels", json!({"sampler": 0, "target": target}));
    }
    assert_waves(&file);
}

#[test]
fn an_animation_pointer_moves_a_node() {
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/0/rotation"}});
    let target = json!({"path": "pointer", "extensions": pointer});
    assert_waves(&Gltf::arm().with("/animations/0/channels/0/target", target));
}

#[test]
fn what_only_a_renderer_needs_cannot_stop_a_load() {
    let required =
        ["KHR_materials_unlit", "KHR_lights_punctual", "EXT_texture_webp", "KHR_mesh_quantization"];
    let file = Gltf::arm()
        .with("/extensionsRequired", json!(required))
        .with("/images", json!([{"uri": "missing.png"}]))
        .with("/textures", json!([{"source": 99}, {}]))
        .with("/materials", json!([{"alphaMode": 3}]))
        .with("/scenes", json!([{}]))
        .with("/nodes/0/extras", json!("text"));
    assert_waves(&file);
}

#[test]
fn integers_may_be_written_as_decimals() {
    let file = Gltf::arm().with("/accessors/1/count", json!(3.0));
    assert_waves(&file.with("/nodes/1/children", json!([0.0])));
}

#[test]
fn what_a_file_requires_is_done_or_refused() {
    for name in
        ["ACME_blend_bones", "KHR_materials_new", "EXT_mesh_gpu_instancing", "KHR_node_visibility"]
    {
        let file = Gltf::arm().with("/extensionsUsed", json!([name]));
        assert_waves(&file);
        assert_refused(file.with("/extensionsRequired", json!([name])).load(), Unsupported, name);
    }
    assert_waves(&Gltf::arm().with("/asset", json!({"version": "2.1", "minVersion": "2.0"})));
    let newer = Gltf::arm().with("/asset/minVersion", json!("2.1"));
    assert_refused(newer.load(), Unsupported, "asset.minVersion: it needs glTF `2.1`");
}

#[test]
fn a_clip_lasts_as_long_as_its_longest_channel() {
    assert_eq!(Gltf::glowing_arm().load().unwrap().clips()[0].end(), 4.0);
}

#[test]
fn a_pointer_moves_one_morph_weight_on_its_own_times() {
    let mut file =
        Gltf::arm().with(&format!("{PRIMITIVE}/targets"), json!([{}, {}, {}, {}, {}, {}]));
    let all = file.accessor("SCALAR", F32, &[[0_f32; 6], [1.0; 6]].concat());
    file.animate(2, "weights", 5, all);
    let (times, one) = (
        file.accessor("SCALAR", F32, &[0_f32, 0.2]),
        file.accessor("SCALAR", F32, &[0.9_f32, 0.7]),
    );
    file.point(
        "/nodes/2/weights/4",
        json!({"input": times, "output": one, "interpolation": "STEP"}),
    );
    file.point("/nodes/2/weights/1", json!({"input": 5, "output": one}));
    let weights = |file: &Gltf| {
        let mut weights = [0.0; 6];
        file.load().unwrap().clips()[0].sample_morph_weights(0.25, &mut weights).unwrap();
        weights
    };
    common::assert_close(&weights(&file), &[0.25, 0.85, 0.25, 0.25, 0.7, 0.25], 1e-3);
    file.json["animations"][0]["channels"].as_array_mut().unwrap().remove(0);
    common::assert_close(&weights(&file), &[0.0, 0.85, 0.0, 0.0, 0.7, 0.0], 1e-3);
}

#[test]
fn a_primitive_has_its_texture_coordinates_and_material() {
    let mut file = Gltf::arm().with("/materials", json!([{}, {"name": "cloth"}]));
    let pairs = file.accessor("VEC2", U8, &[[0_u8, 255], [51, 0], [255, 255]]);
    let file = file
        .with(&format!("/accessors/{pairs}/normalized"), json!(true))
        .with(&format!("{PRIMITIVE}/attributes/TEXCOORD_0"), json!(99))
        .with(&format!("{PRIMITIVE}/attributes/TEXCOORD_1"), json!(pairs))
        .with(&format!("{PRIMITIVE}/material"), json!(1));
    let model = file.load().unwrap();
    let sleeve = &model.primitives()[0];
    assert_eq!(sleeve.texture_coordinates(1), [[0.0, 1.0], [0.2, 0.0], [1.0, 1.0]]);
    assert!(sleeve.texture_coordinates(0).is_empty() && sleeve.texture_coordinates(2).is_empty());
    assert_eq!((sleeve.material(), &*model.materials()[1]), (Some(1), "cloth"));
}

#[test]
fn a_vrm_has_its_human_bones_and_faces_forwards() {
    let table = json!({"humanoid": {"humanBones": {"leftLowerArm": {"node": 0}}}});
    for (file, x) in [
        (Gltf::vrm_0_arm(), -9.0),
        (Gltf::arm().with("/extensions", json!({"VRMC_vrm": table})), 9.0),
        (Gltf::arm().with("/extensions", json!({"VRMC_vrm_animation": table})), 9.0),
    ] {
        let model = file.load().unwrap();
        assert_eq!(Vec::from_iter(model.skeleton().human_bones()), [(1, "leftLowerArm")]);
        assert_at(pose(&model, None)[2].translation(), [x, 9.0, x]);
    }
}
