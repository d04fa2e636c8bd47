//! `EXT_meshopt_compression`.

use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use phalanx::formats::LoadErrorKind::Malformed;
use serde_json::json;

use crate::models::gltf::waved_vertex;
use crate::models::samples::{Gltf, I16};
use crate::models::{assert_at, assert_refused};

const EXTENSION: &str = "EXT_meshopt_compression";

fn attributes<T: bytemuck::Pod>(elements: &[T], version: u8) -> Vec<u8> {
    let (bytes, encoding) =
        (bytemuck::cast_slice(elements), VertexEncoding::new(version, 2).unwrap());
    let work = &mut Workspace::default();
    codec::encode_vertex_buffer(bytes, elements.len(), size_of::<T>(), encoding, work).unwrap()
}

/// The arm, with its positions, indices and rotations compressed, in views 1, 4 and 6.
pub fn compressed_arm(index_mode: &str) -> Gltf {
    compressed_with(index_mode, 0)
}

fn compressed_with(index_mode: &str, version: u8) -> Gltf {
    // An exponent of -1 over a mantissa of 2.
    const ONE: u32 = 0xFF00_0002;
    let positions = attributes(&[[ONE, ONE, 0], [0, ONE, 0], [0, ONE, ONE]], version);
    let (encoding, work) = (IndexEncoding::default(), &mut Workspace::default());
    let indices = match index_mode {
        "TRIANGLES" => codec::encode_index_buffer(&[2, 1, 0], encoding, work).unwrap(),
        _ => codec::encode_index_sequence(&[2, 1, 0], encoding, work).unwrap(),
    };
    // Both leave w out. The second is a quarter turn clockwise, with a negative z.
    let rotations = attributes(&[[0, 0, 0, 2047], [0, 0, -2047_i16, 2047]], version);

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
    for (mode, version) in [("TRIANGLES", 0), ("INDICES", 0), ("TRIANGLES", 1)] {
        let model = compressed_with(mode, version).load().unwrap();
        assert_at(waved_vertex(&model), [0.0, 0.0, 0.0]);
        // The codec may start a triangle at another corner.
        let triangle = model.primitives()[0].triangles()[0];
        assert!([[2, 1, 0], [1, 0, 2], [0, 2, 1]].contains(&triangle));
    }
}

#[test]
fn descriptions_that_do_not_fit_their_data_are_refused() {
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
