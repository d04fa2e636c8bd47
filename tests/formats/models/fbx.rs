//! What FBX files mean, and what damaged ones do.

use phalanx::formats::LoadErrorKind::{Malformed, TooLarge, Unsupported};
use phalanx::formats::Model;
use phalanx::math::Vec3;

use crate::models::fbx_samples::{ARM, Fbx, arm};
use crate::models::{assert_at, assert_refused, pose, vertices};

fn load(file: &Fbx) -> Model {
    Model::from_bytes(file.0.as_bytes()).unwrap()
}

fn elbow(model: &Model, time: Option<f32>) -> phalanx::math::Affine {
    let skeleton = model.skeleton();
    pose(model, time)[skeleton.source_indices()[skeleton.find("elbow").unwrap()]]
}

#[test]
fn text_and_binary_give_joints_skins_shapes_and_takes_in_metres() {
    for model in [load(&arm()), Model::from_bytes(&arm().binary()).unwrap()] {
        assert_eq!(model.skeleton().names(), ["shoulder", "sleeve", "elbow"]);
        assert!(model.skeleton().rest_pose().iter().all(|rest| rest.scale == Vec3::one()));
        assert_at(elbow(&model, None).translation(), [0.0, 1.0, 0.0]);
        let [wave, empty] = model.clips() else { panic!() };
        assert_eq!((wave.name(), wave.start(), wave.end()), ("wave", 0.0, 1.0));
        assert_eq!(empty.name(), "Take 001");

        assert_at(vertices(&model, 0.0)[0], [1.0, 1.0, 0.0]);
        assert_at(vertices(&model, 1.0)[0], [0.0, 2.0, 1.0]);
        assert_at(vertices(&model, 1.0)[3], [1.0, 0.0, 0.0]);
        let depths = [0.25, 0.5, 0.75].map(|time| vertices(&model, time)[0].z);
        assert_at(depths.into(), [0.4, 0.8, 0.9]);
    }
}

#[test]
fn a_mesh_has_a_part_for_each_material_and_a_vertex_for_each_distinct_corner() {
    let model = load(&arm());
    let [cloth, steel] = model.primitives() else { panic!() };
    assert_eq!(model.materials(), ["cloth", "steel"]);
    assert_eq!((cloth.material(), cloth.triangles()), (Some(0), &[[4, 2, 3]][..]));
    assert_eq!((steel.material(), steel.triangles()), (Some(1), &[[0, 1, 2]][..]));
    let flipped = [[1.0, 0.0], [0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.5, 0.75]];
    assert_eq!(cloth.texture_coordinates(0), flipped);
    assert_eq!(vertices(&model, 0.6)[4], vertices(&model, 0.6)[0]);
}

#[test]
fn other_axes_and_units_become_metres_with_y_up() {
    let file = arm()
        .with(r#""UpAxis", "int", "Integer", "", 1"#, r#""UpAxis", "int", "Integer", "", 2"#)
        .with(r#""FrontAxis", "int", "Integer", "", 2"#, r#""FrontAxis", "int", "Integer", "", 1"#)
        .with(
            r#""FrontAxisSign", "int", "Integer", "", 1"#,
            r#""FrontAxisSign", "int", "Integer", "", -1"#,
        )
        .with(r#""Number", "", 1.0"#, r#""Number", "", 2.54"#);
    assert_at(vertices(&load(&file), 1.0)[0], [0.0, 2.54, -5.08]);
}

#[test]
fn a_curve_that_cycles_goes_on_to_the_end_of_its_take() {
    let keys = "KeyValueFloat: *2 { a: -90,90 }";
    let file = arm()
        .with(
            r#""LocalStop", "KTime", "Time", "", 92372316000"#,
            r#""LocalStop", "KTime", "Time", "", 184744632000"#,
        )
        .with(keys, &format!("{keys}\nPost-Extrapolation: {{\nType: R\nRepetition: -1\n}}"));
    let model = load(&file);
    assert_at(elbow(&model, Some(2.5)).columns()[0], elbow(&model, Some(0.5)).columns()[0].into());
}

#[test]
fn however_the_text_was_saved_it_reads_the_same() {
    for save in crate::saved::forms() {
        assert_eq!(
            vertices(&Model::from_bytes(&save(ARM)).unwrap(), 0.3),
            vertices(&load(&arm()), 0.3)
        );
    }
}

#[test]
fn every_truncation_is_refused() {
    // The last record of a binary file only ends it.
    let binary = arm().binary();
    for (file, whole) in [(ARM.as_bytes(), ARM.trim_end().len()), (&binary, binary.len() - 13)] {
        for length in 0..whole {
            let error =
                Model::from_bytes(&file[..length]).map(drop).expect_err(&length.to_string());
            assert!(error.kind() == Malformed || length < 30, "{length}: {error}");
        }
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let refusal = |from, to| Model::from_bytes(arm().with(from, to).0.as_bytes());
    assert_refused(refusal("a: 100,100,0,", "a: nan,100,0,"), Malformed, "mesh `sleeve`: vertex 0");
    assert_refused(
        refusal("\"Model::sleeve\", \"Mesh\" {", "\"Model::sleeve\" ] {"),
        Malformed,
        "near line 2",
    );
    assert_refused(refusal("\"OO\", 1, 0", "\"OO\", 1, 2"), Malformed, "Cyclic node hierarchy");
    let mut newer = arm().binary();
    newer[23..31].copy_from_slice(&[0x40, 0x1F, 0, 0, 1, 2, 3, 4]);
    assert_refused(Model::from_bytes(&newer), Unsupported, "version");
}

#[test]
fn a_take_of_years_is_refused_for_its_size() {
    let keys = "KeyValueFloat: *2 { a: -90,90 }";
    let file = arm()
        .with(r#""Time", "", 92372316000"#, r#""Time", "", 9000000000000000000"#)
        .with(keys, &format!("{keys}\nPost-Extrapolation: {{\nType: R\nRepetition: -1\n}}"));
    assert_refused(Model::from_bytes(file.0.as_bytes()), TooLarge, "take `wave`");
}
