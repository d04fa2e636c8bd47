//! What the page is shown.

use base64::Engine;
use phalanx::animation::Matrices;

use super::*;

#[test]
fn watching_breaking_and_pausing_leave_the_hashes_alone() {
    let (mut plain, mut host) = (skirmish(Skirmish::TREE, 150), Host::new(Skirmish::TREE, 150));
    host.break_at(7, None, true);
    let mut stops = 0;
    for step in 1..=150 {
        plain.simulate(&host.executor).unwrap();
        assert_eq!(host.frames(1), 1);
        let agent = host.skirmish.soldiers().rows().handles().nth(step / 20).map(id);
        let frame =
            host.call("live", json!({"agent": agent, "listed": 0, "map": true, "since": 0}));
        if frame["paused"] == true {
            stops += usize::from(!frame["stoppedAt"].is_null());
            assert_eq!(host.frames(3), 0);
            host.command(if step % 2 == 0 { "resume" } else { "step" }, None);
        }
    }
    assert!(stops > 0);
    let hashes = |skirmish: &mut Skirmish| {
        skirmish.world_mut().draw(&Executor::serial()).unwrap();
        (skirmish.world_mut().state_hash(), skirmish.palette_hash())
    };
    assert_eq!(hashes(&mut host.skirmish), hashes(&mut plain));
}

#[test]
fn nodes_count_their_agents_and_their_ends() {
    let mut host = Host::new(&file_of(COWARD), 600);
    let hurt = [host.soldier(3), host.soldier(599)];
    hurt.iter().for_each(|&agent| host.set(agent, "hp", "10"));
    host.frames(2);
    let frame = host.call("live", json!({"agent": null, "listed": 3, "map": true, "since": 0}));
    let counts = json!({
        "inside": [600, 2, 0, 2, 598],
        "successes": [0, 0, 4, 0, 0],
        "failures": [0, 1196, 1196, 0, 0],
    });
    assert_eq!((&frame["nodes"], &frame["population"]), (&counts, &json!(600)));
    assert_eq!(frame["listed"], json!({"node": 3, "count": 2, "agents": hurt.map(id)}));

    let column = |name: &str| {
        base64::engine::general_purpose::STANDARD
            .decode(frame["map"][name].as_str().unwrap())
            .unwrap()
    };
    let place = host.skirmish.soldiers().crowd().root(hurt[0]).unwrap().translation();
    assert_eq!(column("handles")[24..32], hurt[0].to_bits().to_le_bytes());
    assert_eq!(column("places")[24..32], [place.x, place.z].map(f32::to_le_bytes).concat());
    assert_eq!(column("actions")[4..10], [4, 0, 3, 0, 4, 0]);

    host.command("clear counts", None);
    let frame = host.call("live", json!({"agent": null, "listed": 4, "map": false, "since": 0}));
    assert_eq!(frame["nodes"]["failures"], json!([0, 0, 0, 0, 0]));
    assert_eq!(frame["listed"]["agents"].as_array().unwrap().len(), 200);
}

#[test]
fn counts_and_breakpoints_are_the_same_on_any_number_of_threads() {
    let xml = file_of(r#"<Chance probability="0.001"><Wait seconds="0.02"/></Chance>"#);
    let frames = [1, 5].map(|threads| {
        // Enough groups for several tasks.
        let mut host = Host::new(&xml, 17_000);
        host.executor = Executor::rayon();
        host.break_at(1, None, true);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| host.frames(2)), 1);
        host.call("live", json!({"agent": null, "listed": 1, "map": false, "since": 0}))
    });
    assert_eq!(frames[0], frames[1]);
    let Value::Array(entered) = &frames[0]["listed"]["agents"] else { panic!() };
    assert_eq!(frames[0]["stoppedAt"], json!({"node": 1, "agent": entered[0]}));
    assert_eq!(frames[0]["nodes"]["failures"][0], 17_000 - entered.len());
}

#[test]
fn the_last_600_ticks_are_kept_with_the_nodes_that_were_ticked() {
    let nodes = r#"<Sequence><Script code="pace += 1"/><AlwaysFailure _skipIf="true"/><Patrol/></Sequence>"#;
    let mut host = Host::new(&file_of(nodes), 1);
    let agent = host.soldier(0);
    assert_eq!(host.present(agent)["statuses"], "....");
    host.frames(2);
    let ticks = &host.look(agent)["watched"]["ticks"];
    assert_eq!([&ticks[0]["statuses"], &ticks[1]["statuses"]], ["RSKR", "RskR"]);
    for _ in 0..7 {
        host.frames(100);
        host.look(agent);
    }
    let mut steps = |since: u64| {
        let frame = host.call("live", json!({"agent": id(agent), "map": false, "since": since}));
        let ticks = frame["watched"]["ticks"].as_array().unwrap();
        Vec::from_iter(ticks.iter().map(|tick| tick["step"].as_u64().unwrap()))
    };
    assert_eq!(steps(0), Vec::from_iter(103..=702));
    assert_eq!([steps(700), steps(702)], [vec![701, 702], vec![702]]);

    host.skirmish.world_mut().despawn(agent).unwrap();
    assert_eq!(host.look(agent)["watched"], Value::Null);
}

#[test]
fn a_hidden_character_shows_the_joints_that_it_would_be_drawn_with() {
    let mut host = Host::new(&file_of(COWARD), 3);
    host.frames(20);
    let (agent, mut crowd) = (host.soldier(2), host.skirmish.soldiers().crowd().clone());
    let options = phalanx::animation::PaletteOptions::default().with_matrices(Matrices::Joints);
    let mut palettes = vec![0.0; crowd.palette_len(&options).unwrap()];
    crowd.write_palettes(&options, &mut palettes, &host.executor).unwrap();
    let expected = Vec::from_iter(palettes[2 * 60 * 12..].chunks(4).map(|row| row[3]));

    host.skirmish.set_visible(0).unwrap();
    let joints: Vec<f32> = serde_json::from_value(host.present(agent)["joints"].clone()).unwrap();
    assert_eq!(joints, expected);
}

#[test]
fn the_tree_says_where_each_node_is_in_its_file() {
    let xml = r#"<root BTCPP_format="4" main_tree_to_execute="A">
        <BehaviorTree ID="B"><Inverter><SubTree ID="C"/></Inverter></BehaviorTree>
        <BehaviorTree ID="A"><Sequence><SubTree ID="B" name="first"/><SubTree ID="C"/></Sequence></BehaviorTree>
        <BehaviorTree ID="C"><Patrol/></BehaviorTree>
    </root>"#;
    let tree = Host::new(xml, 0).call("tree", json!({}));
    let place =
        |node: &Value| json!([node["tree"], node["position"], node["parent"], node["call"]]);
    let places = Value::from_iter(tree["nodes"].as_array().unwrap().iter().map(place));
    let expected = json!([
        ["A", 0, null, null],
        ["A", 1, 0, null],
        ["B", 0, 1, 1],
        ["B", 1, 2, 1],
        ["C", 0, 3, 3],
        ["A", 2, 0, null],
        ["C", 0, 5, 5]
    ]);
    assert_eq!(places, expected);
    assert_eq!(tree["jointParents"].as_array().unwrap().len(), 60);
}

#[test]
fn bad_calls_are_refused_and_an_empty_world_is_shown() {
    let mut host = Host::new(&file_of(COWARD), 0);
    for (name, body) in [
        ("live", json!({"kind": 1})),
        ("tree", json!({"kind": 9})),
        ("live", json!({"agent": "someone"})),
        ("command", json!({"name": "pause", "kind": 1})),
        ("command", json!({"name": "explode"})),
    ] {
        assert_eq!(host.try_call(name, body).0, 400);
    }
    let frame = host.call("live", json!({"agent": "12345", "listed": 99, "map": true, "since": 0}));
    assert_eq!([&frame["watched"], &frame["listed"]], [&Value::Null; 2]);
    assert_eq!(frame["map"]["handles"], "");
}

#[test]
fn the_map_gets_a_level_once_and_the_watched_agents_route() {
    use phalanx::math::Vec3;
    use phalanx::navigation::{Level, LevelOptions};

    let mut host = Host::new(&file_of(r#"<MoveTo target="2.5;0;0.5"/>"#), 1);
    let (soldier, map) = (host.soldier(0), "height 2\nwidth 3\nmap\n.@.\n...");
    let world = host.skirmish.world_mut();
    world.set_level(Some(Level::from_map(map, &LevelOptions::default()).unwrap()));
    world.set_position(soldier, Vec3::new(0.5, 0.0, 0.5)).unwrap();
    host.frames(2);
    let mut look = |level: &Value| {
        let body =
            json!({"agent": id(soldier), "listed": null, "map": true, "level": level, "since": 0});
        host.call("live", body)
    };
    let first = look(&Value::Null);
    assert_eq!(first["level"]["bounds"], json!([0.0, 0.0, 3.0, 2.0]));
    let journey = &first["journey"];
    assert_eq!((&journey["status"], &journey["goal"]), (&json!("moving"), &json!([2.5, 0.5])));
    assert!(journey["route"].as_array().unwrap().iter().any(|point| point[1].as_f64() > Some(1.3)));
    let second = look(&first["level"]["content"]);
    assert!(second["level"].is_null() && second["hasLevel"] == true);
}
