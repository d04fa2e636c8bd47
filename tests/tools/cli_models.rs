//! The commands that read models.

#[path = "../formats/models/samples.rs"]
mod samples;

use crate::common;
use crate::saved;
use std::fs;
use std::process::{Command, Stdio};

use phalanx::Backend;
use samples::{BVH, Gltf};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with one file, `model`.
struct Folder(TempDir);

struct Run {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    fn with(model: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("model"), model).unwrap();
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }

    fn run(&self, line: &str) -> Run {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Run { code: output.status.code(), out, err }
    }

    fn json(&self, line: &str) -> Value {
        let run = self.run(&format!("{line} --json"));
        assert_eq!(run.code, Some(0), "{}", run.err);
        serde_json::from_str(&run.out).unwrap()
    }
}

#[track_caller]
fn assert_floats(value: &Value, expected: &[f32]) {
    let floats: Vec<f32> = serde_json::from_value(value.clone()).unwrap();
    common::assert_close(&floats, expected, 1e-4);
}

#[test]
fn pose_prints_nodes_skins_and_vertices() {
    let folder = Folder::with(Gltf::arm().glb());
    let pose = folder.json("pose model --clip wave --time 1 --vertices");
    let turned = |x, y| [0., 1., 0., 0., -1., 0., 0., 0., 0., 0., 1., 0., x, y, 0., 1.];
    assert_floats(&pose["nodes"]["0"], &turned(0.0, 1.0));
    assert_floats(&pose["skins"][0][0], &turned(1.0, 1.0));
    assert_eq!(pose["vertices"][0]["node"], 2);
    assert_floats(&pose["vertices"][0]["positions"][0], &[0.0, 2.0, 0.0]);
    let text = folder.run("pose model --clip wave --time 1 --vertices").out;
    assert!(text.contains("elbow") && text.contains("0  0.0000  2.0000  0.0000"), "{text}");
}

#[test]
fn a_rigid_mesh_is_morphed_and_follows_its_node() {
    let file = Gltf::arm()
        .with("/nodes/2", json!({"mesh": 0, "translation": [0, 0, 5], "weights": [0.5]}))
        .with("/meshes/0/primitives/0/targets", json!([{"POSITION": 1}]));
    let pose = Folder::with(file.glb()).json("pose model --vertices");
    assert_eq!(pose["weights"], json!({"2": [0.5]}));
    assert_floats(&pose["vertices"][0]["positions"][0], &[1.5, 1.5, 5.0]);
}

#[test]
fn time_is_clamped_and_may_be_negative() {
    let folder = Folder::with(BVH);
    let at =
        |time: &str| folder.json(&format!("pose model --clip 0 --time {time}"))["nodes"].take();
    assert_eq!((at("-1e-05"), at("-3")), (at("0"), at("0")));
    assert_eq!(at("9"), at("0.5"));
    assert_ne!(at("0"), at("0.5"));
}

#[test]
fn inspect_shows_what_a_looser_tolerance_saves_and_loses() {
    let folder = Folder::with(Gltf::arm().glb());
    let cost = |flags: &str| {
        let contents = folder.json(&format!("inspect model {flags}"));
        let (clip, all) = (&contents["clips"][0], &contents["all_clips"]);
        assert_eq!((&all["bytes"], &all["worst_error"]), (&clip["bytes"], &clip["worst_error"]));
        assert_eq!(clip["plain_bytes"], 31 * 40);
        (clip["bytes"].as_u64().unwrap(), clip["worst_error"]["basis"].as_f64().unwrap())
    };
    let (default, loose) = (cost(""), cost("--tolerance 0.009"));
    assert!(loose.0 < default.0 && default.1 <= 5e-4 && (5e-4..=4e-3).contains(&loose.1));
    assert_eq!(cost("--tolerance 0.009 --basis-tolerance 0.004"), loose);
    let in_centimetres = cost("--tolerance 0.9 --scale 100");
    assert!((in_centimetres.1 - loose.1).abs() < 1e-5, "{in_centimetres:?}");
    assert!(cost("--tolerance 0.002 --basis-tolerance 0.0001").1 <= 1e-4);
    assert!(folder.run("inspect model").out.contains(&format!(" {}   1240 ", default.0)));
}

#[test]
fn a_model_is_turned_scaled_limited_and_given_clips_from_another_file() {
    let folder = Folder::with(BVH.replace("9e+001", "0"));
    fs::write(folder.0.path().join("clips"), BVH.replace("Hips", "rig:Hips")).unwrap();
    let line = "pose model --clips-from clips --clip motion --time 1 --scale 2 --turn -90";
    let arm = folder.json(line)["nodes"]["1"].take();
    assert_floats(&json!(arm.as_array().unwrap()[12..15]), &[0.0, 4.0, 4.0]);

    fs::write(folder.0.path().join("clips"), BVH.replace("OFFSET 1.0", "OFFSET 3.0")).unwrap();
    assert!(folder.run(line).err.contains("differ at: `Arm`. Here that is `--retarget`"));
    assert_eq!(folder.run(&format!("{line} --retarget")).code, Some(0));
    assert!(folder.run("inspect model --max-bytes 400").err.contains("--max-bytes"));
}

#[test]
fn a_name_that_two_clips_share_is_refused() {
    let mut file = Gltf::arm();
    file.push("/animations", file.json["animations"][0].clone());
    let run = Folder::with(file.glb()).run("pose model --clip wave");
    assert!(run.code == Some(1) && run.err.contains("clips 0 and 1 are both named"), "{}", run.err);
}

#[test]
fn every_command_that_bakes_takes_a_tolerance() {
    let folder = Folder::with(Gltf::arm().glb());
    for (line, key) in [
        ("pose model --clip wave --time 0.3", "nodes"),
        ("demo --characters 9 --frames 2", "palette_hash"),
        ("bench crowd --characters 9 --frames 2", "hash"),
        ("bench crowd --characters 9 --frames 2 --model model", "hash"),
    ] {
        let loose = folder.json(&format!("{line} --tolerance 0.009"));
        assert_ne!(loose[key], folder.json(line)[key], "{line}");
    }
}

#[test]
fn every_back_end_and_thread_count_prints_the_same() {
    let (folder, line) = (Folder::with(Gltf::arm().glb()), "pose model --clip WAVE --time 0.3");
    let expected = folder.json(line);
    for backend in Backend::available() {
        for threads in [1, 3] {
            let line = format!("--threads {threads} {line} --backend {backend}");
            assert_eq!(folder.json(&line), expected);
        }
    }
}

#[test]
fn inspect_lists_the_hierarchy_skins_and_clips() {
    let folder = Folder::with(Gltf::arm().glb());
    let contents = folder.json("inspect model");
    assert_eq!(contents["nodes"][0], json!({"name": "elbow", "parent": 1, "morph_targets": 0}));
    assert_eq!(contents["skins"], json!([{"name": "rig", "joints": [0]}]));
    let clip = ["name", "start", "end"].map(|key| &contents["clips"][0][key]);
    assert_eq!(json!(clip), json!(["wave", 0.0, 1.0]));
    assert_eq!(contents["primitives"][0]["vertices"], 3);
    let text = folder.run("inspect model").out;
    assert!(text.contains("   1       -  shoulder\n   0       1    elbow\n"), "{text}");
}

#[test]
fn a_draco_file_is_posed_and_says_why_it_has_no_vertices() {
    let folder = Folder::with(Gltf::draco_arm().glb());
    assert!(folder.run("inspect model").out.contains("Draco"));
    assert!(folder.run("pose model --vertices").err.contains("Draco"));
    assert_eq!(folder.json("pose model --vertices")["vertices"], json!([]));
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let folder = Folder::with(Gltf::arm().glb());
    fs::write(folder.0.path().join("cut.glb"), &Gltf::arm().glb()[..100]).unwrap();
    for (line, code, words) in [
        ("inspect gone.glb", 1, "gone.glb: "),
        ("pose cut.glb", 1, "cut.glb: GLB header: it declares"),
        ("pose model --clip walk", 1, "there is no clip `walk`; it has 0 `wave`"),
        ("pose model --clip 1", 1, "there is no clip `1`"),
        ("pose model --time 1", 2, "--clip"),
        ("pose model --clip 0 --time nan", 2, "a number of seconds"),
        ("pose model --tolerance 0", 2, "a finite number above 0"),
        ("inspect model --basis-tolerance inf", 2, "a finite number above 0"),
        ("pose model --threads 0", 2, "--threads"),
        ("pose model --backend neon", 2, "portable"),
    ] {
        let run = folder.run(line);
        assert_eq!((run.code, &*run.out), (Some(code), ""), "{line}");
        assert!(run.err.contains(words), "{}", run.err);
    }
}

#[test]
fn names_cannot_command_the_terminal() {
    let name = json!("a\u{1B}[2J\u{9B}\u{202E}\r");
    let file = Gltf::arm().with("/nodes/0/name", name.clone());
    let file = file.with("/skins/0/name", name.clone()).with("/animations/0/name", name.clone());
    let folder = Folder::with(file.glb());
    for line in ["inspect model", "inspect model --json", "pose model", "pose model --clip x"] {
        let Run { out, err, .. } = folder.run(line);
        let text = out + &err;
        assert!(text.contains("[2J") && !text.contains(['\u{1B}', '\u{9B}', '\u{202E}', '\r']));
    }
    assert_eq!(folder.json("inspect model")["nodes"][0]["name"], name);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with(BVH);
    for line in ["inspect model", "pose model --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn the_crowd_benchmark_says_that_a_model_has_no_clip() {
    let run = Folder::with(r#"{"asset": {"version": "2.0"}}"#).run("bench crowd --model model");
    assert_eq!(run.code, Some(1));
    assert!(run.err.contains("model: it has no clip to play"), "{}", run.err);
}

#[test]
fn however_and_wherever_a_model_is_saved_each_command_prints_the_same() {
    let arm = Gltf::arm();
    let document: Value = serde_json::from_str(&arm.text("рука 1.BIN")).unwrap();
    let gltf = format!("{document:#}").replace("elbow", "локоть");
    for (name, text) in [("рука 1.GLTF", gltf), ("рука 1.BVH", BVH.replace("Arm", "Рука"))]
    {
        let mut results = saved::forms().into_iter().map(|save| {
            let folder = Folder(saved::folder());
            let path = folder.0.path().join(name);
            fs::write(&path, save(&text)).unwrap();
            fs::write(folder.0.path().join("рука 1.BIN"), &arm.buffer).unwrap();
            ["inspect --json", "pose --clip 0 --time 0.3 --vertices"].map(|line| {
                let output = folder.command(line).arg(&path).output().unwrap();
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                String::from_utf8(output.stdout).unwrap()
            })
        });
        let clean = results.next().unwrap();
        results.for_each(|result| assert_eq!(result, clean));
    }
}

#[test]
fn a_huge_file_is_refused_as_a_snapshot_by_its_header() {
    let header = |length: u64| {
        [&include_bytes!("../fixtures/arena-1.snapshot")[..12], &length.to_le_bytes()].concat()
    };
    for (start, words) in [
        (BVH.into(), "not a phalanx snapshot"),
        (header(10 << 30), "cut short"),
        (header(1 << 30), "damaged"),
        (header(9 << 30), "9 GiB; the limit is 8"),
    ] {
        let folder = Folder::with(BVH);
        let path = folder.0.path().join("huge");
        fs::write(&path, start).unwrap();
        fs::File::options().write(true).open(path).unwrap().set_len(9 << 30).unwrap();
        let run = folder.run("demo --model model --load huge");
        assert!(run.code == Some(1) && run.err.contains(words), "{}", run.err);
    }
}
