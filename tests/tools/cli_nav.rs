//! `phalanx nav walk`, `bench nav` and `demo --avoid`.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::saved::{folder, forms};

const MAP: &str = "height 3\nwidth 7\nmap\n..@..@.\n..@..@.\n.....@.\n";
const AGENTS: &str = r#"[
  {"from": [0.5, 0, 0.5], "to": [4.5, 0, 0.5], "speed": 3},
  {"from": [6.5, 0, 0.5], "to": [0.5, 0, 0.5], "radius": 0.3}
]"#;

/// What it printed, and the file `out.svg`.
fn phalanx(agents: impl AsRef<[u8]>, line: &str) -> (Output, String) {
    let folder = folder();
    fs::write(folder.path().join("yard.map"), MAP).unwrap();
    fs::write(folder.path().join("agents.json"), agents).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
    let output = command.current_dir(&folder).args(line.split(' ')).output().unwrap();
    (output, fs::read_to_string(folder.path().join("out.svg")).unwrap_or_default())
}

fn json(agents: impl AsRef<[u8]>, line: &str) -> Value {
    let (output, _) = phalanx(agents, &format!("{line} --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

const WALK: &str = "nav walk yard.map --agents agents.json";

#[test]
fn a_walk_gives_tracks_and_outcomes_however_its_file_was_saved() {
    let walk = json(AGENTS, WALK);
    assert_eq!(walk["outcomes"], json!(["arrived", "unreachable"]));
    let frames = walk["frames"].as_array().unwrap();
    assert_eq!(frames[0], json!([[0.5, 0.0, 0.5], [6.5, 0.0, 0.5]]));
    assert!(
        (20..60).contains(&frames.len()) && frames[frames.len() - 1][0][0].as_f64() > Some(4.3)
    );
    forms().iter().for_each(|form| assert_eq!(json(form(AGENTS), WALK), walk));
    assert_eq!(json(AGENTS, &format!("{WALK} --seconds 1"))["outcomes"][0], "walking");

    let (output, svg) = phalanx(AGENTS, &format!("{WALK} --svg out.svg"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 arrived, 1 unreachable"));
    assert_eq!(svg.matches("<polyline").count(), 2);
}

#[test]
fn a_bad_agent_is_named() {
    for (agents, words) in [
        (r#"[{"from": [0, 0, 0], "radios": 1}]"#, "radios"),
        (r#"[{"from": [0, 0, 0]}, {"from": [0, 0, 0], "radius": -1}]"#, "agent 1: the radius"),
    ] {
        let (output, svg) = phalanx(agents, &format!("{WALK} --svg out.svg"));
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(error.contains("agents.json") && error.contains(words), "{error}");
        assert_eq!((output.status.code(), &*svg), (Some(1), ""));
    }
}

#[test]
fn the_benchmark_and_the_demo_with_avoidance_run() {
    let hash = |options: &str| {
        json("", &format!("bench nav --agents 100 --steps 3 {options}"))["hash"].clone()
    };
    assert_eq!(hash("--backend portable"), hash("--threads 2"));
    let run = json("", "bench nav --agents 4 --steps 3 --level yard.map --goals 2");
    assert!(
        run["under_way_seconds"].as_f64() < Some(0.1) && run["ns_per_agent"].as_f64() > Some(0.0)
    );

    let hash = |options: &str| {
        json("", &format!("demo --characters 100 --frames 60 {options}"))["hash"].clone()
    };
    assert_ne!(hash("--visible 0"), hash("--visible 0 --avoid"));
}
