//! `EXT_meshopt_compression`.

use meshopt_rs::index::{IndexEncodingVersion, buffer::encode_index_buffer, sequence};
use meshopt_rs::vertex::{VertexEncodingVersion, buffer::encode_vertex_buffer};
use phalanx::formats::LoadErrorKind::{Malformed, Unsupported};
use serde_json::json;

use crate::gltf::waved_vertex;
use crate::samples::{Gltf, I16};
use crate::{assert_at, assert_refused};

const EXTENSION: &str = "EXT_meshopt_compression";

fn encoded(encode: impl FnOnce(&mut [u8]) -> usize) -> Vec<u8> {
    let mut bytes = vec![0; 1024];
    let length = encode(&mut bytes);
    bytes[..length].to_vec()
}

fn attributes<T>(elements: &[T]) -> Vec<u8> {
    encoded(|out| encode_vertex_buffer(out, elements, VertexEncodingVersion::V0).unwrap())
}

/// The arm, with its positions, indices and rotations compressed, in views 1, 4 and 6.
pub fn compressed_arm(index_mode: &str) -> Gltf {
    // An exponent of -1 over a mantissa of 2.
    const ONE: u32 = 0xFF00_0002;
    let positions = attributes(&[[ONE, ONE, 0], [0, ONE, 0], [0, ONE, ONE]]);
    let indices = encoded(|out| match index_mode {
        "TRIANGLES" => encode_index_buffer(out, &[2, 1, 0], IndexEncodingVersion::V1).unwrap(),
        _ => sequence::encode_index_sequence(out, &[2, 1, 0], IndexEncodingVersion::V1),
    });
    // Both leave w out. The second is a quarter turn clockwise, with a negative z.
    let rotations = attributes(&[[0, 0, 0, 2047], [0, 0, -2047_i16, 2047]]);

    let mut file = Gltf::arm().with("/extensionsRequired", json!([EXTENSION]));
    let mut length = 0;
    for (view, bytes, count, stride, mode, filter) in [
        (1, positions, 3, 12, "ATTRIBUTES", "EXPONENTIAL"),
        (4, indices, 3, 2, index_mode, "NONE"),
        (6, rotations, 2, 8, "ATTRIBUTES", "QUATERNION"),
    ] {
        let stored = file.view(&bytes);
        let mut packed = file.json["bufferViews"][stored].clone();
        (packed["count"], packed["byteStride"]) = (json!(count), json!(stride));
        (packed["mode"], packed["filter"]) = (json!(mode), json!(filter));
        file.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": count * stride, "extensions": {EXTENSION: packed}});
        length += count * stride;
    }
    let fallback = json!({EXTENSION: {"fallback": true}});
    file.push(
        "/buffers",
        json!({"uri": "absent.bin", "byteLength": length, "extensions": fallback}),
    );
    file.with("/accessors/6/componentType", json!(I16)).with("/accessors/6/normalized", json!(true))
}

#[test]
fn vertices_indices_and_rotations_with_negative_components_are_decoded() {
    for mode in ["TRIANGLES", "INDICES"] {
        let model = compressed_arm(mode).load().unwrap();
        assert_at(waved_vertex(&model), [0.0, 0.0, 0.0]);
        // The codec may start a triangle at another corner.
        let triangle = model.primitives()[0].triangles()[0];
        assert!([[2, 1, 0], [1, 0, 2], [0, 2, 1]].contains(&triangle));
    }
}

#[test]
fn descriptions_that_the_decoder_would_panic_on_are_refused() {
    let changed = |view: usize, key: &str, value| {
        let pointer = format!("/bufferViews/{view}/extensions/{EXTENSION}/{key}");
        compressed_arm("TRIANGLES").with(&pointer, value)
    };
    for stride in [0, 6, 260] {
        assert_refused(changed(1, "byteStride", json!(stride)).load(), Malformed, "not allowed");
    }
    assert_refused(changed(4, "count", json!(4)).load(), Malformed, "not allowed");
    assert_refused(changed(1, "count", json!(1e18)).load(), Malformed, "do not make");
    assert_refused(changed(1, "filter", json!("QUATERNION")).load(), Malformed, "takes 12 bytes");
    assert_refused(changed(1, "byteLength", json!(20)).load(), Malformed, "damaged");
    let huge = changed(1, "count", json!(1e8)).with("/bufferViews/1/byteLength", json!(12e8));
    assert_refused(huge.load(), Malformed, "cannot be in");
}

#[test]
fn the_newer_vertex_codec_is_named() {
    let mut file = compressed_arm("TRIANGLES");
    let start = file.json["bufferViews"][7]["byteOffset"].as_u64().unwrap();
    file.buffer[start as usize] = 0xA1;
    assert_refused(file.load(), Unsupported, "version 1");
}
