//! `phalanx tree trace`.

use std::process::Command;

use serde_json::{Value, json};

/// The ticks, or else the exit code and the messages.
fn trace(root: &str, rest: &str, arguments: &[&str]) -> Result<Value, (i32, String)> {
    let folder = tempfile::tempdir().unwrap();
    let xml =
        format!("<root BTCPP_format='4'><BehaviorTree ID='T'>{root}</BehaviorTree>{rest}</root>");
    std::fs::write(folder.path().join("a.xml"), xml).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
    command.current_dir(&folder).args(["tree", "trace", "a.xml", "--json"]).args(arguments);
    let done = command.output().unwrap();
    match done.status.code().unwrap() {
        0 => Ok(serde_json::from_slice::<Value>(&done.stdout).unwrap()["ticks"].take()),
        code => Err((code, String::from_utf8(done.stderr).unwrap())),
    }
}

#[test]
fn leaves_follow_their_scripts_for_any_agent_of_a_crowd() {
    let root = "<ReactiveSequence><Near/><Walk/></ReactiveSequence>";
    let leaves = r#"{"Near":"SF","Walk":"R"}"#;
    for [agents, watch] in [["1", "0"], ["700", "613"]] {
        let ticks = trace(
            root,
            "",
            &["--leaves", leaves, "--ticks", "2", "--agents", agents, "--watch", watch],
        );
        let wanted = json!([
            {"status": "R", "events": ["Near:S", "Walk:R"], "blackboard": {}},
            {"status": "F", "events": ["Near:F", "Walk:halt"], "blackboard": {}},
        ]);
        assert_eq!(ticks, Ok(wanted));
    }
}

#[test]
fn settings_stand_in_for_the_hosts_variables() {
    let root =
        "<Go speed='2' _while=\"alert &amp;&amp; role == 'guard'\" _post='hp -= 0.5; n += 1'/>";
    let declared = "<Blackboard><Variable name='n' type='u8' default='1'/></Blackboard>";
    let (code, messages) = trace(root, declared, &[]).unwrap_err();
    assert_eq!((code, messages.matches("is not known").count()), (1, 2), "{messages}");
    assert!(!messages.contains("speed"), "{messages}");

    let settings = ["--ticks=1", "--set=alert=true", "--set=role=guard", "--set=hp=9", "--set=n=4"];
    let ticks = trace(root, declared, &settings).unwrap();
    assert_eq!(ticks[0]["blackboard"], json!({"alert": 1.0, "role": "guard", "hp": 8.5, "n": 5}));
}

#[test]
fn a_hosts_node_with_a_game_nodes_name_is_stood_in_for() {
    let ticks = trace("<Wait wait_duration='5'/>", "", &["--ticks=1"]).unwrap();
    assert_eq!(ticks[0]["events"], json!(["Wait:S"]));
}

#[test]
fn bad_usage_exits_with_2() {
    for argument in [r#"--leaves={"Go":"X"}"#, "--leaves=[", "--watch=1", "--set=hp"] {
        assert_eq!(trace("<Go/>", "", &[argument]).unwrap_err().0, 2, "{argument}");
    }
}
