//! `phalanx new`, `check`, `bake`, `run`, `machine` and `schema`, and the editor on a character file.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use phalanx::inspector::{Editor, InspectorOptions};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::editor::client::Client;

struct Yard(TempDir);

impl Yard {
    fn new() -> Self {
        let folder = crate::saved::folder();
        for file in Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures/project-1")
            .read_dir()
            .unwrap()
            .map(Result::unwrap)
        {
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
        command.current_dir(&self.0).args(line.split(' '));
        command
    }

    /// Its output if it ends with 0, and else its messages.
    #[track_caller]
    fn run(&self, line: &str, code: i32) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(if code == 0 { output.stdout } else { output.stderr }).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), 0)).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        phalanx::formats::replace_file(self.0.path().join(name), self.read(name).replace(old, new))
            .unwrap();
    }
}

#[test]
fn a_new_file_is_sound_and_replaces_none() {
    let yard = Yard::new();
    assert!(yard.run("new walker.glb", 1).contains("walker.toml: it is there already"));
    let siege = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/siege/models");
    for model in ["soldier", "gate", "castle"] {
        fs::copy(
            siege.join(model).with_extension("glb"),
            yard.0.path().join(format!("'{model}.glb")),
        )
        .unwrap();
        assert_eq!(
            yard.json(&format!("new '{model}.glb --turn 180"))["file"],
            format!("'{model}.toml")
        );
        assert_eq!(yard.json(&format!("check '{model}.toml"))["warnings"], 0);
    }
    let text = yard.read("'soldier.toml");
    assert!(
        [
            "\nturn = 180.0\n",
            "\nattack = \"slash\"\n",
            "\nlocomotion = [\"idle\", \"walk\", \"run\"]\n",
            "\n# \"bow\" = true\n"
        ]
        .iter()
        .all(|it| text.contains(it)),
        "{text}"
    );
    assert_eq!(
        yard.json("run 'soldier.toml --steps 2")["kinds"][0]["states"]["upper"],
        json!({"rest": 100})
    );
}

#[test]
fn a_check_knows_the_files_names_and_a_bake_needs_one_that_passes() {
    let yard = Yard::new();
    assert!(
        yard.run("check yard.toml", 0).starts_with("yard.toml: 2 kinds, no errors, 0 warnings")
    );
    assert!(
        yard.run("bake yard.toml -o walker.glb", 1).contains("one of the files that were read")
    );
    assert!(yard.run("check yard.toml --scale 2", 2).contains("its own `scale`"));
    yard.edit("walker.xml", "{goal}", "gaol * 2");
    for command in ["check", "bake", "run", "machine"] {
        assert!(
            yard.run(&format!("{command} yard.toml"), 1).contains("walker.xml:8: error"),
            "{command}"
        );
    }
    assert!(!yard.0.path().join("yard.phx").exists());
}

#[test]
fn a_run_is_the_same_baked_and_through_a_save() {
    let yard = Yard::new();
    let whole = yard.json("run yard.toml --steps 90");
    yard.run("bake yard.toml -o out.phx", 0);
    yard.run("run out.phx --steps 50 --save half --threads 1", 0);
    let rest = yard.json("run yard.toml --steps 40 --load half --backend portable");
    assert!(
        ["hash", "palette_hash", "last_step", "kinds"]
            .iter()
            .all(|key| whole[key] == rest[key] && !whole[key].is_null())
    );
    assert!(yard.run("run walker.toml --load half", 1).contains("another scenario"));
}

#[test]
fn a_run_takes_up_edits_and_shows_states() {
    let yard = Yard::new();
    let mut child = yard
        .command("run yard.toml --inspect --no-browser --steps 3600")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (client, mut messages) = (
        Client::of(&url),
        BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap),
    );
    // Nobody is in a state before the first step.
    while client.call("live", &json!({"kind": 0, "agent": null}))["step"].as_u64() < Some(1) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    client.call("command", &json!({"kind": 0, "name": "pause", "agent": null}));
    yard.edit("walker.toml", "idle = \"Idle\"", "idle = \"Idel\"");
    assert!(messages.any(|line| line.contains("did you mean `Idle`?")));
    yard.edit("walker.toml", "idle = \"Idel\"", "idle = \"Idle\"\nbow = \"Wave\"");
    assert!(messages.any(|line| line.starts_with("reloaded")));

    let agent = phalanx::project::Project::load(yard.0.path().join("yard.toml"))
        .unwrap()
        .world()
        .unwrap()
        .kinds()[0]
        .rows()
        .handle(0)
        .unwrap();
    let watched =
        &client.call("live", &json!({"kind": 0, "agent": agent.to_bits().to_string()}))["watched"];
    let base = &watched["ticks"][0]["layers"][0];
    assert_eq!(
        (&base["state"], &base["players"][0]["clip"], &base["players"][0]["weight"]),
        (&json!("going"), &json!("go"), &json!(1.0)),
        "{watched}"
    );
    assert!(
        base["players"][0]["mix"][0][0].as_str().unwrap().starts_with("go/")
            && !watched["variables"].to_string().contains("machine")
    );
    assert!(choices(&client, "PlayClip", "clip").as_array().unwrap().contains(&json!("bow")));
    child.kill().and(child.wait()).unwrap();
}

fn choices(client: &Client, node: &str, port: &str) -> Value {
    let opened = client.call("open", &json!({"kind": 0}));
    let model = opened["models"].as_array().unwrap().iter().find(|it| it["id"] == node).unwrap();
    model["ports"].as_array().unwrap().iter().find(|it| it["name"] == port).unwrap()["choices"]
        .clone()
}

#[test]
fn the_editor_offers_a_files_names_and_starts_its_tree() {
    let yard = Yard::new();
    let open = || {
        Editor::open_project(
            yard.0.path().join("walker.toml"),
            &Default::default(),
            &InspectorOptions::default().with_browser(false),
        )
    };
    let editor = open().unwrap();
    let client = Client::of(editor.url());
    assert_eq!(
        choices(&client, "WaitForState", "state"),
        json!(["going", "lunging", "rest", "strike"])
    );
    assert_eq!(choices(&client, "WaitForAnimationEvent", "event"), json!(["hit", "step"]));
    assert!(
        client.call("open", &json!({"kind": 0}))["hostVariables"].to_string().contains("rival")
    );
    assert_eq!(client.call("check", &client.draft())["problems"], json!([]));
    yard.edit("walker.toml", "walker.xml", "new.xml");
    assert!(open().is_ok() && yard.read("new.xml").contains("BehaviorTree"));
}

#[test]
fn machines_are_drawn_with_their_names_as_text() {
    let yard = Yard::new();
    yard.edit("walker.toml", "states.rest = {}", "states.rest = {}\nstates.'<b>\"' = {}");
    let outline = yard.run("machine walker.toml", 0);
    assert!(outline.starts_with("walker: base\n├─ going (start)  loops go\n│  → lunging  when hp < 90, fade 0.1, priority 1, interrupts\n"), "{outline}");
    assert!(
        yard.run("machine walker.toml --format dot", 0)
            .contains(r#"m1s1 [label="<b>\"\nplays nothing"]"#)
    );
    assert!(
        yard.run("machine walker.toml --format mermaid", 0)
            .contains("m1s1(\"#60;b#62;#34;<br>plays nothing\")")
    );
    assert_eq!(
        yard.json("machine walker.toml")["machines"][1]["transitions"][1]["from"],
        Value::Null
    );
    assert_eq!(yard.run("schema scenario", 0), phalanx::project::scenario_schema());
}

#[test]
fn the_benchmarks_do_their_work() {
    assert!(
        Yard::new().json("bench machine --characters 500 --steps 5")["transitions_per_step"]
            .as_f64()
            > Some(1.0)
    );
    assert!(
        Yard::new().json("bench load walker.toml --rounds 1")["baked_bytes"].as_u64() > Some(1000)
    );
}
