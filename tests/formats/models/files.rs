//! Paths, buffers and encodings.

use std::fs;

use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use phalanx::formats::LoadErrorKind::{Io, Malformed, Unsupported};
use phalanx::formats::{LoadOptions, Model};
use serde_json::json;

use crate::models::gltf::waved_vertex;
use crate::models::samples::{BVH, F32, Gltf};
use crate::models::{assert_at, assert_refused, pose};

#[test]
fn buffers_are_found_beside_a_file_of_any_name() {
    let (folder, arm) = (tempfile::tempdir().unwrap(), Gltf::arm());
    fs::create_dir(folder.path().join("données")).unwrap();
    for (uri, name) in [
        ("my%20%E8%85%95.bin", "my 腕.bin"),
        ("a b+c.bin", "a b+c.bin"),
        ("données\\arm.bin", "données/arm.bin"),
        ("50%25.bin", "50%25.bin"),
    ] {
        fs::write(folder.path().join(name), &arm.buffer).unwrap();
        let path = folder.path().join("模型 1.BVH");
        fs::write(&path, arm.text(uri)).unwrap();
        assert_at(waved_vertex(&Model::load(path).unwrap()), [0.0, 2.0, 0.0]);
    }
}

#[test]
fn a_bad_buffer_is_named_with_its_file() {
    let (folder, arm) = (tempfile::tempdir().unwrap(), Gltf::arm());
    let path = folder.path().join("arm.gltf");
    fs::write(folder.path().join("short.bin"), &arm.buffer[..10]).unwrap();
    fs::write(folder.path().join("whole.bin"), &arm.buffer).unwrap();
    let absolute = folder.path().join("whole.bin").display().to_string();
    for (uri, kind, words) in [
        ("gone.bin", Io, "arm.gltf: buffers[0], `gone.bin`: "),
        ("short.bin", Malformed, "but has only 10"),
        (".", Io, "not a regular file"),
        (&absolute, Unsupported, "only relative paths"),
        (&absolute.replace('/', "%2F"), Unsupported, "only relative paths"),
        (&format!("file://{absolute}"), Unsupported, "only relative paths"),
        ("data:;base64,A", Malformed, "not base64"),
    ] {
        fs::write(&path, arm.text(uri)).unwrap();
        assert_refused(Model::load(&path), kind, words);
    }
    let error = Model::load(&path).unwrap_err();
    assert_eq!((error.file(), error.place()), (Some(&*path), "buffers[0]"));
    assert_refused(Model::load(folder.path()), Io, "not a regular file");
}

#[test]
fn a_model_reads_outside_its_folder_only_where_it_is_allowed_to() {
    let (folder, arm) = (tempfile::tempdir().unwrap(), Gltf::arm());
    let (own, path) = (folder.path().join("own"), folder.path().join("own/arm.gltf"));
    fs::create_dir(&own).unwrap();
    fs::write(folder.path().join("own.bin"), &arm.buffer).unwrap();
    let uris = ["../own.bin", "..%2Fown.bin", "..\\own.bin", "a/../../own.bin"];
    #[cfg(unix)]
    std::os::unix::fs::symlink("../own.bin", own.join("link.bin")).unwrap();
    for uri in uris.into_iter().chain(cfg!(unix).then_some("link.bin")) {
        fs::write(&path, arm.text(uri)).unwrap();
        assert_refused(Model::load(&path), Unsupported, "outside the model's folder");
        let wider = LoadOptions::default().with_allowed_folder(folder.path());
        assert_at(waved_vertex(&Model::load_with(&path, &wider).unwrap()), [0.0, 2.0, 0.0]);
    }
    fs::write(&path, arm.text("../gone.bin")).unwrap();
    assert_refused(Model::load(&path), Unsupported, "with_allowed_folder");
}

#[cfg(unix)]
#[test]
fn a_link_finds_its_buffers_beside_its_target() {
    let (folder, arm) = (tempfile::tempdir().unwrap(), Gltf::arm());
    let (real, link) = (folder.path().join("real"), folder.path().join("link.gltf"));
    fs::create_dir(&real).unwrap();
    fs::write(real.join("arm.gltf"), arm.text("arm.bin")).unwrap();
    fs::write(real.join("arm.bin"), &arm.buffer).unwrap();
    std::os::unix::fs::symlink("real/arm.gltf", &link).unwrap();
    assert_at(waved_vertex(&Model::load(link).unwrap()), [0.0, 2.0, 0.0]);
}

#[test]
fn the_host_supplies_buffers_for_bytes() {
    let arm = Gltf::arm();
    let text = arm.text("my%20arm.bin");
    let model = Model::from_bytes_with(text.as_bytes(), &LoadOptions::default(), |uri| {
        assert_eq!(uri, "my arm.bin");
        Ok(arm.buffer.clone())
    });
    assert_at(waved_vertex(&model.unwrap()), [0.0, 2.0, 0.0]);
    assert_refused(Model::from_bytes(text.as_bytes()), Io, "from_bytes_with");
}

#[test]
fn data_uris_are_base64_with_or_without_padding() {
    let mut file = Gltf::new(json!([{}]));
    let (times, values) =
        (file.accessor("SCALAR", F32, &[0_f32]), file.accessor("VEC3", F32, &[[0_f32; 3]]));
    file.animate(0, "translation", times, values);
    for padding in ["==", ""] {
        let text = file
            .text(&format!("data:application/gltf-buffer;base64,AAAAAAAAgD8AAABAAABAQA{padding}"));
        let model = Model::from_bytes(text.as_bytes()).unwrap();
        assert_at(pose(&model, Some(0.0))[0].translation(), [1.0, 2.0, 3.0]);
    }
}

#[test]
fn unicode_gives_the_same_names_and_pose_and_a_legacy_encoding_is_refused() {
    for (name, legacy) in [("Hüfte", WINDOWS_1252), ("左ひじ", SHIFT_JIS), ("Плечо", WINDOWS_1251)]
    {
        for text in [BVH.replace("Arm", name), Gltf::arm().embedded().replace("elbow", name)] {
            let expected = pose(&Model::from_bytes(text.as_bytes()).unwrap(), Some(0.3));
            let line = text.lines().position(|line| line.contains(name)).unwrap() + 1;
            let words = format!("line {line}: the text is not valid UTF-8; save the file as UTF-8");
            assert_refused(Model::from_bytes(&legacy.encode(&text).0), Malformed, &words);
            let marked = format!("\u{FEFF}{text}");
            let files = [
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                format!("\u{FEFF}{marked}").into_bytes(),
                marked.into_bytes(),
            ];
            for bytes in files {
                let model = Model::from_bytes(&bytes).unwrap();
                assert_eq!(model.skeleton().names()[1], name);
                assert_eq!(pose(&model, Some(0.3)), expected);
            }
        }
    }
}

#[test]
fn other_files_are_told_what_they_are() {
    let utf32: Vec<u8> = BVH.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    let cases: [(&[u8], _, _); 10] = [
        (b"", Malformed, "empty"),
        (b"solid cube", Unsupported, "neither glTF"),
        (b"Kaydara FBX Binary  \0", Malformed, "FBX"),
        (b"version https://git-lfs.github.com/spec/v1", Unsupported, "Git LFS"),
        (b"glTF\x01\0\0\0\x0C\0\0\0", Unsupported, "version 1"),
        (br#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#, Unsupported, "glTF `1.0`"),
        ("{\n\u{A0}}".as_bytes(), Malformed, "at line 2 column 1, found U+00A0"),
        (b"{}", Malformed, "no glTF `asset`"),
        (b"\xEF\xBB\xBFHIERARCHY\n\xFF", Malformed, "line 2: the text is not valid UTF-8"),
        (&utf32, Unsupported, "save it as UTF-8"),
    ];
    for (bytes, kind, words) in cases {
        assert_refused(Model::from_bytes(bytes), kind, words);
    }
}
