//! BVH motion capture.

use phalanx::formats::LoadErrorKind::Malformed;
use phalanx::formats::Model;

use crate::models::samples::BVH;
use crate::models::{assert_at, assert_refused, pose};

fn load(text: &str) -> Model {
    Model::from_bytes(text.as_bytes()).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

#[test]
fn positions_replace_offsets_and_frames_are_interpolated() {
    let model = load(BVH);
    assert_eq!(model.skeleton().names(), ["Hips", "Arm"]);
    assert_eq!(model.find_clip("motion").unwrap().duration(), 0.5);
    assert_at(pose(&model, None)[1].translation(), [1.0, 1.0, 0.0]);
    assert_at(pose(&model, Some(0.5))[1].translation(), [2.0, 2.0, 0.0]);
    // A third of the way: 30 degrees.
    assert_at(pose(&model, Some(0.5 / 3.0))[1].translation(), [2.0 / 3.0 + 0.866, 1.5, 0.0]);
}

#[test]
fn only_a_file_of_displacements_has_its_positions_added() {
    for (numbers, root, tip) in [
        ("7 80 0 0 -41 0", [7.0, 80.0, 0.0], [7.0, 39.0, 0.0]),
        ("0 0 0 0 0 0", [0.0, 90.0, 0.0], [0.0, 50.0, 0.0]),
        ("7 1 0 0 -2 0", [7.0, 91.0, 0.0], [7.0, 49.0, 0.0]),
    ] {
        let channels = "CHANNELS 3 Xposition Yposition Zposition";
        let model = load(&format!(
            "HIERARCHY ROOT a {{ OFFSET 0 90 0 {channels} JOINT b {{ OFFSET 0 -40 0 {channels} }} }}
             MOTION Frames: 1 Frame Time: 0\n{numbers}"
        ));
        let joints = pose(&model, Some(0.0));
        assert_at(joints[0].translation(), root);
        assert_at(joints[1].translation(), tip);
    }
}

#[test]
fn whole_frames_beyond_the_declared_count_are_read() {
    for declared in ["Frames: 1", "Frames: 0"] {
        let model = load(&BVH.replace("Frames: 2", declared));
        assert_eq!(pose(&model, Some(0.5)), pose(&load(BVH), Some(0.5)));
    }
}

#[test]
fn channels_apply_in_the_order_listed() {
    for (channels, numbers, tip) in [
        ("2 Zrotation Yrotation", "90 90", [0.0, 0.0, -1.0]),
        ("2 Yrotation Zrotation", "90 90", [0.0, 1.0, 0.0]),
        ("3 Zrotation Zposition Xscale", "450 5 3", [0.0, 3.0, 5.0]),
    ] {
        let model = load(&format!(
            "HIERARCHY ROOT a {{ OFFSET 0 0 0 CHANNELS {channels} JOINT b {{ OFFSET 1 0 0 }} }}
             MOTION Frames: 1 Frame Time: 0\n{numbers}"
        ));
        assert_at(pose(&model, Some(0.0))[1].translation(), tip);
    }
}

#[test]
fn other_spellings_give_the_same_pose() {
    let expected = pose(&load(BVH), Some(0.3));
    for text in [
        BVH.replace('\n', "\r\n"),
        BVH.replace('\n', "\r"),
        BVH.replace('\n', " \n\n"),
        BVH.replace(' ', "\t"),
        BVH.replace(' ', "\u{A0}"),
        BVH.replace('.', ","),
        BVH.replace(": ", ":"),
        BVH.replace(": ", " : "),
        BVH.replace("\n{", "{"),
        BVH.replace(" 0 0 0\n", "\n0 0 0\n"),
        BVH.replace("End Site", "End Arm_tip"),
        BVH.to_lowercase(),
        BVH.to_uppercase(),
        BVH.trim_end().to_owned(),
        format!("\n\n{BVH}\x1A\0"),
    ] {
        assert_eq!(pose(&load(&text), Some(0.3)), expected, "{text}");
    }
}

#[test]
fn names_keep_their_spaces_and_colons() {
    let model = load(&BVH.replace("Arm", "rig:Bip01 L End "));
    assert_eq!(model.skeleton().names()[1], "rig:Bip01 L End");
}

#[test]
fn there_may_be_several_roots_and_no_frames() {
    let model = load("HIERARCHY ROOT a { } ROOT b { OFFSET 1 2 3 } MOTION Frames: 0 Frame Time: 0");
    assert_eq!((model.skeleton().parent(1), model.clips().len()), (None, 0));
    assert_at(pose(&model, None)[1].translation(), [1.0, 2.0, 3.0]);
}

#[test]
fn faults_are_named_with_their_line() {
    for (from, to, words) in [
        ("OFFSET 1.0", "OFFSET nan", "line 8: expected a finite number, but found `nan`"),
        ("9e+001", "1e39", "line 20: expected a finite number"),
        ("CHANNELS 3", "CHANNELS 4", "line 10: expected a channel"),
        ("CHANNELS 3", "CHANNELS 2", "line 9: expected `OFFSET`"),
        ("CHANNELS 3", "CHANNELS 4000000000", "line 10: expected a channel"),
        ("}\nMOTION", "MOTION", "line 15: expected `OFFSET`"),
        ("Frames: 2", "Frames: -2", "line 17: expected a count"),
        ("Frames: 2", "Frames: 4000000000", "line 17: the rest of the file is too short"),
        ("Frames: 2", "Frames: 3", "line 20: the file ends before frame 3 of 3"),
        ("001 0 0 0 0 0\n", "001 0 0 0 0 0\n1 2\n", "line 21: a frame needs 9 numbers"),
        (".5", "0", "line 18: the Frame Time is 0"),
        ("\n2 1 0", "\n2 1\n0", "line 20: a frame needs 9 numbers"),
        ("\n2 1 0", " 2\n1 0", "line 19: a frame needs 9 numbers"),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = BVH.replace(from, to).replace('\n', line_end);
            assert_refused(Model::from_bytes(text.as_bytes()), Malformed, words);
        }
    }
}
