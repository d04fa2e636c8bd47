//! Levels from files.

use phalanx::Executor;
use phalanx::formats::{LoadErrorKind, LoadOptions, level_from_bytes, load_level};
use phalanx::math::Vec3;
use phalanx::navigation::{Level, LevelOptions};
use serde_json::json;

use crate::saved::{folder, forms};

const MAP: &str = "type  octile\nheight  2\nwidth  3\nmap\n.@.\n...\n";

#[test]
fn a_map_is_the_same_however_it_was_saved_and_an_error_names_its_place() {
    let (folder, options) = (folder(), LevelOptions::default());
    let load = |bytes: Vec<u8>| {
        let path = folder.path().join("Yard.MAP");
        std::fs::write(&path, bytes).unwrap();
        load_level(path, &LoadOptions::default(), &options, &Executor::serial())
    };
    let clean = Level::from_tiles(3, &[1, 0, 1, 1, 1, 1], &options).unwrap().content_hash();
    forms().iter().for_each(|form| assert_eq!(load(form(MAP)).unwrap().content_hash(), clean));

    let error = load(MAP.replace('@', "?").into()).unwrap_err();
    let text = error.to_string();
    assert!(["Yard.MAP", "line 5", "column 2"].iter().all(|it| text.contains(it)), "{text}");
    assert_eq!(error.kind(), LoadErrorKind::Malformed);
    assert_eq!(load(MAP.replace('3', "70000").into()).unwrap_err().kind(), LoadErrorKind::TooLarge);
}

#[test]
fn a_models_meshes_are_where_their_nodes_put_them() {
    // One triangle: (0, 0, 0), (0, 0, 1) and (1, 0, 0).
    let data = "data:;base64,AAAAAAAAAAAAAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAAAA";
    let file = json!({
        "asset": {"version": "2.0"},
        "nodes": [
            {"mesh": 0, "scale": [9, 1, 9], "children": [1]},
            {"mesh": 0, "translation": [2, 5, 0]},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": data}],
    });
    let (loading, options) = (LoadOptions::default(), LevelOptions::default());
    let level =
        level_from_bytes(file.to_string().as_bytes(), &loading, &options, &Executor::serial());
    let height =
        |x| level.as_ref().unwrap().nearest(Vec3::new(x, 2.0, 2.0), 0.4).map(|it| it.y.round());
    assert_eq!([2.0, 13.5, 20.0].map(height), [Some(0.0), None, Some(5.0)]);
}
