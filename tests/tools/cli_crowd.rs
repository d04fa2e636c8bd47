//! `phalanx demo` and `phalanx bench`, as a user runs them.

use std::process::{Command, Output};

use phalanx::Backend;
use serde_json::Value;

fn phalanx(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_phalanx")).args(arguments.split(' ')).output().unwrap()
}

fn json(arguments: &str) -> Value {
    let output = phalanx(&format!("{arguments} --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_demos_hashes_depend_on_its_seed_and_not_on_backend_or_threads() {
    let hashes = |options: &str| {
        let run = json(&format!("demo --characters 200 --frames 3 {options}"));
        [run["hash"].clone(), run["palette_hash"].clone()]
    };
    let first = hashes("--backend portable --threads 1");
    for (backend, threads) in Backend::available().zip([2, 7, 3]) {
        assert_eq!(hashes(&format!("--backend {backend} --threads {threads}")), first);
    }
    let other = hashes("--seed 2");
    assert!(other[0] != first[0] && other[1] != first[1]);
}

#[test]
fn shared_poses_leave_the_demos_game_alone() {
    let run = |options: &str| json(&format!("demo --characters 200 --frames 20 {options}"));
    let [all, near, threaded] =
        ["--threads 1", "--near 30 --threads 1", "--near 30 --threads 3"].map(run);
    assert_eq!([&near["hash"], &near["palette_hash"]], [&all["hash"], &threaded["palette_hash"]]);
    assert_ne!(near["palette_hash"], all["palette_hash"]);
}

#[test]
fn a_saved_demo_goes_on_as_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.snapshot");
    let run = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
        command.args(["demo", "--json"]).args(arguments.split(' ')).arg(&file).output().unwrap()
    };
    let hashes = |run: Value| [run["hash"].clone(), run["palette_hash"].clone()];
    let after = |arguments| hashes(serde_json::from_slice(&run(arguments).stdout).unwrap());
    let saved = after("--characters 30 --seed 4 --frames 40 --save");
    assert_eq!(after("--frames 0 --load"), saved);
    let unbroken = hashes(json("demo --characters 30 --seed 4 --frames 50"));
    assert_eq!(after("--characters 30 --seed 4 --frames 10 --load"), unbroken);
    let [state, palettes] = after("--visible 3 --frames 10 --load");
    assert!(state == unbroken[0] && palettes != unbroken[1]);

    let refusal = |arguments| {
        let output = run(arguments);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(refusal("--seed 5 --load").contains("run.snapshot: it was saved with --seed 4, not 5"));
    std::fs::write(&file, &std::fs::read(&file).unwrap()[..99]).unwrap();
    assert!(refusal("--load").contains("run.snapshot: the snapshot is cut short"));
}

/// It fails if the demo's skeleton, clips or tree change so that users' saves no longer fit them.
#[test]
fn a_demo_that_the_first_release_saved_goes_on() {
    let load =
        |frames| json(&format!("demo --load tests/fixtures/demo-1.snapshot --frames {frames}"));
    let opened = load(0);
    assert_eq!(opened["palette_hash"], "534c8cd44006b226");
    assert_eq!([&opened["characters"], &opened["seed"], &opened["deaths"]], [12, 4, 1]);
    assert_eq!(load(5)["last_frame"], 205);
}

#[test]
fn the_mix_and_sockets_are_timed_against_plain_frames() {
    let run = json("bench crowd --mix --socket right_hand --characters 50 --frames 2");
    assert!(
        ["two_clip_frames", "socket_frames"].iter().all(|key| run[key].as_f64().unwrap() > 0.0)
    );
    let typo = phalanx("bench crowd --socket right_hnd");
    assert!(String::from_utf8_lossy(&typo.stderr).contains("did you mean `right_hand`?"));
}

#[test]
fn the_rollback_benchmark_ends_where_the_demo_does() {
    let bench = json("bench rollback --characters 12 --frames 2");
    assert_eq!(bench["hash"], json("demo --characters 12 --frames 184 --visible 0")["hash"]);
}

#[test]
fn a_save_to_a_missing_folder_fails_before_the_run() {
    let output = phalanx("demo --characters 1 --frames 1 --save missing/run.snapshot");
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.starts_with("error: missing/run.snapshot: "), "{message}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_that_is_killed_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("run"), "old").unwrap();
    // The limit on a file's size kills it in the middle of the write.
    let script = r#"ulimit -c 0 -f 1; exec "$0" demo --characters 20 --frames 0 --save run"#;
    let mut shell = Command::new("bash");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_phalanx")]).current_dir(&folder);
    assert_eq!(shell.output().unwrap().status.code(), None);
    assert_eq!(std::fs::read(folder.path().join("run")).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn an_empty_demo_runs() {
    assert_eq!(json("demo --characters 0 --frames 0")["characters_per_second"], 0.0);
}

#[test]
fn the_crowd_benchmark_hashes_what_it_poses() {
    let bench = |options| json(&format!("bench crowd --characters 9 --clip walk {options}"));
    let two_frames = bench("--frames 2");
    assert!(two_frames["ns_per_joint"].as_f64().unwrap() > 0.0);
    assert_eq!(bench("--frames 2 --backend portable")["hash"], two_frames["hash"]);
    assert_ne!(bench("--frames 3")["hash"], two_frames["hash"]);
    assert_ne!(bench("--frames 2 --clip run")["hash"], two_frames["hash"]);
}

#[test]
fn a_small_crowd_plays_every_frame_when_several_are_timed_at_once() {
    // 200 characters are timed five frames at a time.
    let bench = |frames| json(&format!("bench crowd --characters 200 --frames {frames}"));
    let [five, six, seven] = [5, 6, 7].map(|frames| bench(frames)["hash"].clone());
    assert!(five != six && six != seven);
}

#[test]
fn the_report_has_figures_for_one_thread_and_for_all() {
    let report = |options| json(&format!("bench --characters 4 {options}"));
    let (serial, wide) =
        (report("--frames 2 --threads 1 --backend portable"), report("--frames 2 --threads 3"));
    assert_eq!(serial["backend"], "portable");
    assert_eq!(serial["hash"], wide["hash"]);
    assert_ne!(report("--frames 1 --threads 1")["hash"], wide["hash"]);
    for (report, threads) in [(serial, &[1][..]), (wide, &[1, 3])] {
        let runs = report["runs"].as_array().unwrap();
        assert!(runs.iter().map(|run| &run["threads"]).eq(threads.iter().copied()), "{report}");
        let mut figures = runs.iter().flat_map(|run| run.as_object().unwrap().values());
        assert!(figures.all(|figure| figure.as_f64().unwrap() > 0.0), "{report}");
    }
    let text = phalanx("bench --characters 4 --frames 1 --threads 2").stdout;
    assert!(String::from_utf8_lossy(&text).contains("1 thread  2 threads"));
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    for (arguments, code, cause) in [
        ("demo --model nowhere.glb", 1, "nowhere.glb"),
        ("demo --characters 10000000", 1, "the limit is"),
        ("bench crowd --clip dance", 1, "there is no clip `dance`"),
        ("bench crowd --clip 0 --clip 1 --clip 2", 2, "at most twice"),
        ("bench crowd --frames 0", 2, "--frames"),
        ("bench --characters 9 crowd", 2, "go after its name"),
        ("bench --characters 10000000", 1, "the limit is"),
    ] {
        let output = phalanx(arguments);
        assert_eq!(output.status.code(), Some(code), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{arguments}");
    }
}
