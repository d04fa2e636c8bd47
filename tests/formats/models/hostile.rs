//! Truncated, inconsistent and oversized files.

use phalanx::formats::LoadErrorKind::{Malformed, TooLarge, Unsupported};
use phalanx::formats::{LoadOptions, Model};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::models::gltf::sparse_arm;
use crate::models::meshopt::compressed_arm;
use crate::models::samples::{BVH, F32, Gltf, U8};
use crate::models::{assert_at, assert_refused, common, fbx_samples, pose};

fn small_files() -> [Vec<u8>; 6] {
    [
        sparse_arm().glb(),
        compressed_arm("TRIANGLES").glb(),
        compressed_arm("INDICES").glb(),
        Gltf::arm().embedded().into_bytes(),
        BVH.trim_end().into(),
        format!("\u{FEFF}{}", BVH.trim_end()).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ]
}

fn load_within(bytes: &[u8], max_bytes: usize) -> Result<Model, phalanx::formats::LoadError> {
    let options = LoadOptions::default().with_max_bytes(max_bytes);
    Model::from_bytes_with(bytes, &options, |_| Ok(Vec::new()))
}

/// What loads can be posed, and what does not says why.
fn assert_answers(bytes: &[u8]) {
    match load_within(bytes, 1 << 20) {
        Ok(model) => {
            let time = model.clips().first().map(|_| 0.3);
            assert_eq!(pose(&model, time).len(), model.skeleton().joint_count());
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

#[test]
fn every_truncation_is_refused() {
    for file in small_files() {
        Model::from_bytes(&file).unwrap();
        for length in 0..file.len() {
            let kind = Model::from_bytes(&file[..length]).unwrap_err().kind();
            // The first few bytes do not yet show the format.
            assert!(kind == Malformed || kind == Unsupported && length < 20, "{length}: {kind:?}");
        }
    }
}

#[test]
fn every_truncation_of_a_document_or_of_its_buffer_is_refused() {
    let arm = Gltf::arm();
    let (text, options) = (arm.text("arm.bin").into_bytes(), LoadOptions::default());
    let load =
        |text: &[u8], buffer: &[u8]| Model::from_bytes_with(text, &options, |_| Ok(buffer.into()));
    load(&text, &arm.buffer).unwrap();
    for length in 0..text.len() {
        assert_eq!(load(&text[..length], &arm.buffer).unwrap_err().kind(), Malformed);
    }
    for length in 0..arm.buffer.len() {
        assert_refused(
            load(&text, &arm.buffer[..length]),
            Malformed,
            &format!("has only {length}"),
        );
    }
}

/// Nothing ends a BVH file, and many writers leave out the last line end.
#[test]
fn only_a_cut_within_the_last_number_of_a_capture_goes_unseen() {
    let text = format!("{}.125\r\n", BVH.replace('\n', "\r\n").trim_end());
    let loads = |&length: &usize| Model::from_bytes(&text.as_bytes()[..length]).is_ok();
    assert_eq!((0..text.len()).find(loads), Some(text.len() - ".125\r\n".len()));
}

#[test]
fn every_truncation_of_a_container_that_admits_its_length_is_refused() {
    let file = Gltf::arm().glb();
    for length in 0..file.len() {
        let mut file = file.clone();
        file[8..12].copy_from_slice(&(length as u32).to_le_bytes());
        assert!(Model::from_bytes(&file).is_err(), "{length}");
    }
}

#[test]
fn no_number_in_a_document_causes_a_panic() {
    fn numbers(value: &Value, at: String) -> Vec<String> {
        match value {
            Value::Number(_) => vec![at],
            Value::Array(items) => (0..)
                .zip(items)
                .flat_map(|(index, item)| numbers(item, format!("{at}/{index}")))
                .collect(),
            Value::Object(map) => {
                map.iter().flat_map(|(key, item)| numbers(item, format!("{at}/{key}"))).collect()
            }
            _ => Vec::new(),
        }
    }
    for file in [sparse_arm(), compressed_arm("TRIANGLES")] {
        for pointer in numbers(&file.json, String::new()) {
            for number in [-1.0, 0.0, 1.0, 2.0, 7.0, 5121.0, 4294967295.0, u64::MAX as f64, 1e39] {
                assert_answers(&file.clone().with(&pointer, json!(number)).glb());
            }
        }
    }
}

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn no_damage_causes_a_panic(changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        for mut file in small_files().into_iter().chain([fbx_samples::ARM.into(), fbx_samples::arm().binary()]) {
            // The last bytes of a container are its buffer, where damage gets the furthest.
            let start = if file.starts_with(b"glTF") { file.len() - 240 } else { 0 };
            for (at, byte) in &changes {
                *at.get_mut(&mut file[start..]) = *byte;
            }
            assert_answers(&file);
        }
    }
}

#[test]
fn contradictions_are_named_with_their_place() {
    for (pointer, value, words) in [
        ("/buffers/0/byteLength", json!(4e9), "buffers[0]: it declares 4000000000 bytes"),
        ("/bufferViews/1/byteOffset", json!(1e3), "bufferViews[1], buffers[0]: it needs 36 bytes"),
        ("/bufferViews/1/byteStride", json!(4), "a stride of 4 cannot hold 12 bytes"),
        ("/accessors/1/count", json!(4e9), "accessors[1], bufferViews[1]: it needs"),
        ("/accessors/1/count", json!(-3), "accessors[1].count: bad JSON"),
        ("/accessors/1/sparse/count", json!(4), "sparse: it replaces 4 of 3 elements"),
        ("/accessors/1/count", json!(2), "sparse: it replaces element 2, but there are 2"),
        ("/accessors/3/count", json!(2), "3 vertices, but 3 JOINTS_0 and 2 WEIGHTS_0"),
        ("/accessors/5/count", json!(1), "animations[0]: clip `wave`"),
        ("/accessors/6/type", json!("VEC3"), "accessors[6]: it is VEC3, but VEC4 is needed"),
        ("/nodes/0/children", json!([1]), "is its own ancestor"),
        ("/nodes/2/children", json!([0]), "nodes[2]: its child nodes[0] is also a child"),
        ("/nodes/2/children", json!([3]), "nodes[2]: there is no nodes[3]; there are 3"),
        ("/nodes/2/skin", json!(1), "nodes[2]: there is no skins[1]"),
        ("/nodes/0/translation", json!([0, 1]), "nodes[0].translation: bad JSON"),
        ("/skins/0/joints", json!([0, 1]), "skin 0 has 2 joints, but 1 inverse binds"),
        ("/animations/0/channels/0/target/node", json!(3), "channels[0]: there is no nodes[3]"),
        ("/animations/0/samplers/0/interpolation", json!("EASE"), "`EASE`"),
    ] {
        assert_refused(sparse_arm().with(pointer, value).load(), Malformed, words);
    }
    let mut file = Gltf::arm();
    let (joints, indices) =
        (file.view(&[[1_u8; 4]; 3]), file.accessor("SCALAR", U8, &[0_u8, 1, 3]));
    let bad_joint = file.clone().with("/accessors/2/bufferView", json!(joints));
    assert_refused(bad_joint.load(), Malformed, "a vertex uses joint 1 of a skin of 1");
    let bad_index = file.with("/meshes/0/primitives/0/indices", json!(indices));
    assert_refused(bad_index.load(), Malformed, "a triangle uses vertex 3");
    let unknown = Gltf::arm().with("/extensionsRequired", json!(["ACME_bones"]));
    assert_refused(unknown.load(), Unsupported, "`ACME_bones`");
}

#[test]
fn zeros_that_no_bytes_back_are_limited() {
    let file = sparse_arm().with("/accessors/1/bufferView", Value::Null);
    assert_refused(file.with("/accessors/1/count", json!(1e8)).load(), TooLarge, "accessors[1]");
}

#[test]
fn naming_the_same_data_many_times_is_limited() {
    const TIMES: usize = 300;
    let repeated = |mut file: Gltf, array: &str, item: Value| {
        (0..TIMES).for_each(|_| _ = file.push(array, item.clone()));
        file
    };
    let mut long = Gltf::arm();
    let times = long.accessor("SCALAR", F32, &[0_f32; TIMES]);
    let keys = long.accessor("VEC3", F32, &[[0_f32; 3]; TIMES]);
    long.animate(0, "translation", times, keys);
    long.json["meshes"] =
        json!([{"primitives": [{"attributes": {"POSITION": keys}, "targets": []}]}]);
    let channel = long.json["animations"][0]["channels"][0].clone();
    let crowded = repeated(Gltf::arm(), "/nodes", json!({"mesh": 0}));
    for (file, array, item) in [
        (&long, "/animations/0/channels", channel),
        (&long, "/meshes/0/primitives/0/targets", json!({"POSITION": keys})),
        (&crowded, "/meshes/0/primitives", json!({"attributes": {}})),
        (&crowded, "/animations", json!({})),
    ] {
        load_within(&file.glb(), 1 << 20).unwrap();
        let file = repeated(file.clone(), array, item);
        assert_refused(load_within(&file.glb(), 1 << 20), TooLarge, "the limit");
    }
}

#[test]
fn baked_keys_count_towards_the_limit() {
    let mut file = Gltf::new(json!([{}]));
    let times: Vec<f32> = (0..200_u8).map(f32::from).collect();
    let swings = [[9_f32, 0., 0.], [0., 0., 0.], [9., 0., 0.]].repeat(200);
    let (times, swings) =
        (file.accessor("SCALAR", F32, &times), file.accessor("VEC3", F32, &swings));
    file.animate(0, "translation", times, swings);
    load_within(&file.clone().with("/animations/0/channels", json!([])).glb(), 40_000).unwrap();
    let file = file.with("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"));
    assert_refused(load_within(&file.glb(), 40_000), TooLarge, "clip `wave` needs more");
}

#[test]
fn depth_needs_no_stack() {
    const DEPTH: usize = 20_000;
    let (open, close) = ("JOINT b { OFFSET 1 0 0 ".repeat(DEPTH), "} ".repeat(DEPTH));
    let bvh = format!("HIERARCHY ROOT a {{ {open}{close}}} MOTION Frames: 0 Frame Time: 1");
    let nodes =
        (1..=DEPTH).map(|child| format!(r#"{{"children":[{child}],"translation":[1,0,0]}},"#));
    let (nodes, extras) = (nodes.collect::<String>(), "[".repeat(DEPTH) + &"]".repeat(DEPTH));
    let gltf =
        format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{nodes}{{}}],"extras":{extras}}}"#);
    for text in [bvh, gltf] {
        let model = Model::from_bytes(text.as_bytes()).unwrap();
        assert_at(pose(&model, None)[DEPTH].translation(), [DEPTH as f32, 0.0, 0.0]);
    }
}

#[test]
fn empty_objects_are_paid_for_before_they_are_parsed() {
    let text = format!(r#"{{"meshes":[{{"primitives":[{{"targets":[{}"#, "{},".repeat(1 << 13));
    assert_refused(load_within(text.as_bytes(), 1 << 20), TooLarge, "the limit");
}

#[test]
fn items_keys_and_decoded_text_are_paid_for_too() {
    for (start, item) in [
        (r#"{"nodes":[{"children":["#, "0,"),
        (r#"{"meshes":[{"primitives":[{"targets":["#, "[],"),
        (r#"{"meshes":[{"primitives":[{"attributes":{"#, r#""a":0,"#),
    ] {
        let text = start.to_owned() + &item.repeat(1 << 16);
        assert_refused(load_within(text.as_bytes(), 1 << 20), TooLarge, "the limit");
    }
    let legacy = [&b"HIERARCHY ROOT "[..], &[0x80; 1 << 18]].concat();
    assert_refused(load_within(&legacy, 1 << 20), TooLarge, "the limit");
    assert_refused(Model::from_bytes(br#"{"asset":{"version":[2"#), Malformed, "expected a string");
}

#[test]
fn an_array_past_the_limit_is_refused() {
    let weights = "0,".repeat(1 << 20);
    let text = format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{{"weights":[{weights}0]}}]}}"#);
    assert_refused(Model::from_bytes(text.as_bytes()), TooLarge, "the limit of 1048576");
}
