//! `phalanx demo --inspect` and `--tree`.

use std::process::Command;

use super::*;

/// Its exit code, and what it printed on each stream.
fn phalanx(words: &str, file: Option<&std::path::Path>) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
    let output = command.args(words.split(' ')).args(file).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn an_inspected_demo_prints_its_url_and_then_the_same_hashes() {
    let demo = "demo --json --characters 50 --frames 20";
    let plain: Value = serde_json::from_str(&phalanx(demo, None).1).unwrap();
    let (code, out, _) = phalanx(&format!("{demo} --inspect --no-browser"), None);
    let (url, report) = out.split_once('\n').unwrap();
    let report: Value = serde_json::from_str(report).unwrap();
    assert!(code == Some(0) && url.starts_with("http://127.0.0.1:"));
    assert_eq!(
        [&report["hash"], &report["palette_hash"]],
        [&plain["hash"], &plain["palette_hash"]]
    );
}

#[test]
fn guards_that_declare_the_demos_variables_patrol_fight_and_flee() {
    let guard =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools/debugger/guard.xml");
    let (_, out, messages) =
        phalanx("demo --json --characters 200 --visible 0 --frames 420 --tree", Some(&guard));
    let report: Value = serde_json::from_str(&out).expect(&messages);
    for doing in [0, 2, 3].map(|activity| &report["activities"][activity]) {
        assert!(doing["characters"].as_u64() > Some(0), "{doing}");
    }
}

#[test]
fn a_bad_tree_is_refused_with_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.xml");
    std::fs::write(&path, file_of("\n<Atack/>")).unwrap();
    let (code, _, messages) = phalanx("demo --characters 1 --tree", Some(&path));
    assert_eq!(code, Some(1));
    assert!(messages.contains("bad.xml:2: error") && messages.contains("`Attack`"), "{messages}");
}

#[test]
fn the_benchmark_shows_its_page_frames_and_keeps_the_hash() {
    let (_, out, messages) = phalanx("bench inspector --json --characters 20 --rounds 5", None);
    let timing: Value = serde_json::from_str(&out).expect(&messages);
    assert_eq!(timing["frames_shown"], 5);
    assert_eq!(timing["runs"][0]["hash"], timing["runs"][2]["hash"]);
}
