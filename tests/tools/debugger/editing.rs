//! The editor's calls, against a running world.

use phalanx::animation::{Crowd, Playback};
use phalanx::behavior::Agents;
use phalanx::blackboard::Blackboard;
use phalanx::math::Affine;
use phalanx::world::{AnimationNode, KindDef, Perception, World};

use super::*;

fn element(tag: &str, attributes: Value) -> Value {
    json!({"key": null, "tag": tag, "attributes": attributes, "children": []})
}

/// The opened file, with another node in the place of `COWARD`'s `Patrol`.
fn draft(host: &mut Host, node: Value) -> Value {
    let mut files = host.call("open", json!({}))["files"].clone();
    files[0]["root"]["children"][0]["children"][0]["children"][1] = node;
    json!({"files": files})
}

#[test]
fn the_palette_has_the_hosts_nodes_with_their_ports() {
    let opened = Host::new(&file_of(COWARD), 0).call("open", json!({}));
    let find = |list: &str, key: &str, name: &str| {
        opened[list].as_array().unwrap().iter().find(|it| it[key] == name).unwrap()
    };
    let port = |port: &Value| json!([port["name"], port["type"], port["default"]]);
    let ports = find("models", "id", "RunFrom")["ports"].as_array().unwrap().iter().map(port);
    let expected = json!([["target", "vec3", null], ["speed", "f32", "3.4"]]);
    assert_eq!(Value::from_iter(ports), expected);
    assert_eq!(find("models", "id", "Attack")["origin"], "host");
    assert_eq!(find("models", "id", "PlayClip")["origin"], "animation");
    assert_eq!(find("models", "id", "MoveTo")["origin"], "animation");
    assert_eq!(find("models", "id", "Face")["origin"], "host");
    assert_eq!(find("hostVariables", "name", "hp")["type"], "f32");
    assert_eq!(opened["constants"], json!(["Attack", "Chase", "Flee", "Patrol"]));
}

#[test]
fn a_wrong_clip_is_marked_and_leaves_the_old_tree_running() {
    let mut host = Host::new(&file_of(COWARD), 2);
    let draft = draft(&mut host, element("PlayClip", json!([["clip", "atack"]])));
    let problems = host.call("check", draft.clone())["problems"].clone();
    assert!(problems[0]["message"].as_str().unwrap().contains("`attack`"), "{problems}");
    assert_eq!(problems[0]["element"], 6);
    assert_eq!(host.call("save", draft)["reloaded"], false);
    assert_eq!(host.call("tree", json!({}))["nodes"][4]["type"], "Patrol");
}

#[test]
fn saving_writes_the_file_and_reloads_with_values_and_breakpoints_kept() {
    let (folder, xml) = (tempfile::tempdir().unwrap(), file_of(COWARD));
    let path = folder.path().join("tree.xml");
    std::fs::write(&path, &xml).unwrap();
    let mut host = Host::with(skirmish(&xml, 2), TreeSource::File(path.clone()));
    let agent = host.soldier(0);
    host.set(agent, "hp", "77");
    host.break_at(3, None, true);
    host.frames(2);
    host.break_at(4, None, true);

    let draft = draft(&mut host, element("Script", json!([["code", "laps := 5"]])));
    assert_eq!(host.call("save", draft)["reloaded"], true);
    assert!(std::fs::read_to_string(path).unwrap().contains("laps := 5"));
    assert_eq!(host.frames(2), 2);
    let frame = host.look(agent);
    assert_eq!(frame["revision"], 1);
    assert_eq!(frame["breakpoints"], json!([{"node": 3, "agent": null}]));
    assert_eq!(frame["nodes"]["successes"][4], 4);
    assert_eq!([host.value(agent, "laps"), host.value(agent, "hp")], ["5", "77"]);
}

#[test]
fn a_reload_that_the_host_refuses_gives_a_notice() {
    let mut host = Host::new(&file_of(COWARD), 2);
    let mut draft = draft(&mut host, element("Script", json!([["code", "laps := 5"]])));
    // The host takes the name before its next sync, so the page's check cannot know.
    let kind = host.skirmish.kind();
    let board = host.skirmish.world_mut().kind_mut(kind).unwrap().blackboard_mut();
    board.add("laps", Handle::NONE).unwrap();
    draft["kind"] = json!(0);
    assert_eq!(client::call(host.inspector.url(), "save", &draft, || ()).1["reloaded"], true);
    assert!(host.look(None)["notice"].as_str().unwrap().contains("old tree"));
    assert_eq!(host.call("tree", json!({}))["nodes"][4]["type"], "Patrol");
}

#[test]
fn perception_keeps_a_variable_that_only_the_tree_had_declared() {
    let declared =
        r#"<Blackboard><Variable name="sees_enemy" type="bool"/></Blackboard><BehaviorTree"#;
    let undeclared = file_of(r#"<ScriptCondition code="sees_enemy"/>"#);
    let xml = undeclared.replace("<BehaviorTree", declared);
    let crowd = Crowd::new(Humanoid::new().skeleton().clone());
    let registry = AnimationNode::registry(&crowd);
    let agents = Agents::compile(&xml.parse().unwrap(), &registry, Blackboard::new()).unwrap();
    let mut world = World::new(WorldOptions::default(), ()).unwrap();
    let def = KindDef::new("guard", crowd).with_agents(agents);
    let kind = world.add_kind(def.with_perception(Perception::within(5.0))).unwrap();
    let [red, _] =
        [0, 1].map(|team| world.spawn(kind, team, Affine::IDENTITY, Playback::REST).unwrap());

    let (agents, columns, context) = world.tree_mut(kind).unwrap();
    let retyped = xml.replace("bool", "f32").parse().unwrap();
    assert!(agents.reload(&retyped, &registry, columns, context).is_err());
    let (agents, columns, context) = world.tree_mut(kind).unwrap();
    agents.reload(&undeclared.parse().unwrap(), &registry, columns, context).unwrap();
    world.simulate(&Executor::serial()).unwrap();
    let status = world.kind(kind).unwrap().agents().status(red).unwrap();
    assert_eq!(status, Some(phalanx::behavior::Status::Success));
}

#[test]
fn a_file_that_changes_on_disk_is_reloaded_and_its_nodes_keep_their_ids_counts_and_ticks() {
    let (folder, xml) = (tempfile::tempdir().unwrap(), file_of(COWARD));
    let path = folder.path().join("tree.xml");
    std::fs::write(&path, &xml).unwrap();
    let mut host = Host::with(skirmish(&xml, 2), TreeSource::File(path.clone()));
    let agent = host.soldier(0);
    host.break_at(3, None, true);
    host.look(agent);
    host.frames(2);
    let first = "<ReactiveSequence><ScriptCondition code='hp > 500'/><Flee/></ReactiveSequence>";
    std::fs::write(&path, xml.replace("<ReactiveFallback>", &format!("<ReactiveFallback>{first}")))
        .unwrap();
    let pause = |_: &_| std::thread::sleep(std::time::Duration::from_millis(10));
    let mut frames = (0..3000).inspect(pause).map(|_| host.look(agent));
    let frame = frames.find(|frame| frame["revision"] == 1).unwrap();
    assert_eq!(frame["breakpoints"], json!([{"node": 6, "agent": null}]));
    assert_eq!(frame["nodes"]["failures"], json!([0, 0, 0, 0, 4, 4, 0, 0]));
    assert_eq!(frame["watched"]["ticks"][0]["statuses"], "R...FF.R");
    let nodes = host.call("tree", json!({}))["nodes"].take();
    let ids = Value::from_iter(nodes.as_array().unwrap().iter().map(|node| node["id"].clone()));
    assert_eq!(ids, json!([0, 5, 6, 7, 1, 2, 3, 4]));

    host.set(agent, "hp", "5");
    let edited = |frame: Value| {
        Value::from_iter(frame.as_array().unwrap().iter().map(|it| it["edited"].clone()))
    };
    assert_eq!(edited(host.look(agent)["watched"]["ticks"].take()), json!([false, false, true]));
    host.skirmish.world_mut().despawn(agent).unwrap();
    assert_eq!(edited(host.look(agent)["departed"]["ticks"].take()), json!([false, false]));
}
