//! Pauses, steps, breakpoints and edits of variables.

use super::*;

const COUNTER: &str = r#"<Script code="pace += 1"/>"#;

#[test]
fn the_world_pauses_steps_and_resumes() {
    let mut host = Host::new(&file_of(COWARD), 2);
    host.command("pause", None);
    assert_eq!(host.frames(3), 0);
    host.command("step", None);
    host.command("step", None);
    assert_eq!(host.frames(5), 2);
    assert_eq!(host.look(None)["paused"], true);
    host.command("resume", None);
    assert_eq!(host.frames(3), 3);
}

#[test]
fn a_paused_agent_thinks_once_for_each_step_even_if_it_is_slow() {
    let mut host = Host::new(&file_of(COUNTER), 2);
    let [held, other] = [0, 1].map(|row| host.soldier(row));
    host.skirmish.world_mut().kind_mut(held).unwrap().agents_mut().set_interval(held, 3).unwrap();
    host.command("pause", held);
    host.frames(4);
    host.command("step", held);
    host.frames(7);
    assert_eq!([host.value(held, "pace"), host.value(other, "pace")], ["1", "11"]);
    assert_eq!(host.look(held)["watched"]["paused"], true);
    host.command("resume", held);
    host.frames(6);
    assert_eq!(host.value(held, "pace"), "3");

    host.command("pause", None);
    host.command("step", other);
    assert_eq!(host.frames(3), 1);
    assert_eq!(host.value(other, "pace"), "18");
}

#[test]
fn a_reset_returns_one_agent_or_all_to_the_start() {
    let mut host = Host::new(&file_of(COWARD), 3);
    host.frames(1);
    host.command("reset", host.soldier(1));
    assert_eq!(host.present(host.soldier(1))["statuses"], ".....");
    assert_eq!(host.look(None)["nodes"]["inside"][0], 2);
    host.command("reset", None);
    assert_eq!(host.look(None)["nodes"]["inside"][0], 0);
}

#[test]
fn a_breakpoint_stops_the_world_when_its_agent_enters_and_not_while_it_stays() {
    let mut host = Host::new(&file_of(COWARD), 600);
    let [other, watched] = [5, 580].map(|row| host.soldier(row));
    host.break_at(3, Some(watched), true);
    host.set(other, "hp", "1");
    assert_eq!(host.frames(3), 3);
    host.set(watched, "hp", "1");
    assert_eq!(host.frames(3), 1);
    assert_eq!(host.look(None)["stoppedAt"], json!({"node": 3, "agent": id(watched)}));
    assert_eq!(host.present(watched)["statuses"], "RRSR.");
    host.command("resume", None);
    assert_eq!(host.frames(3), 3);
    assert_eq!(host.look(None)["stoppedAt"], Value::Null);
}

#[test]
fn a_node_that_answers_at_once_is_entered_but_one_that_is_skipped_is_not() {
    let nodes =
        r#"<Sequence><AlwaysSuccess _skipIf="true"/><ScriptCondition code="hp > 0"/></Sequence>"#;
    let mut host = Host::new(&file_of(nodes), 2);
    host.break_at(1, None, true);
    assert_eq!(host.frames(2), 2);
    host.break_at(2, None, true);
    assert_eq!(host.frames(2), 1);
    assert_eq!(host.look(None)["stoppedAt"], json!({"node": 2, "agent": id(host.soldier(0))}));
    host.break_at(2, None, false);
    host.command("resume", None);
    assert_eq!(host.frames(2), 2);

    host.call(
        "command",
        json!({"name": "break", "node": 3, "revision": 0, "agent": null, "on": true}),
    );
    let frame = host.look(None);
    assert!(frame["notice"].is_string());
    assert_eq!(frame["breakpoints"], json!([{"node": 1, "agent": null}]));
}

#[test]
fn variables_are_edited_as_they_are_shown() {
    let xml = file_of(COUNTER).replace(
        "<BehaviorTree",
        r#"<Blackboard><Variable name="word" type="string"/></Blackboard><BehaviorTree"#,
    );
    let mut host = Host::new(&xml, 2);
    let (agent, label) = (host.soldier(0), format!("{:?}", host.soldier(1)));
    assert_eq!(host.value(agent, "word"), Value::Null);
    for (name, typed, shown) in [
        ("hp", "0.1", "0.1"),
        ("hp", "2 * 21", "42"),
        ("enemy_distance", "inf", "inf"),
        ("activity", "Flee", "3"),
        ("sees_enemy", "true", "true"),
        ("post", "1;2;3.5", "vec3(1, 2, 3.5)"),
        ("word", "it's", "\"it's\""),
        ("enemy", &label, &label),
        ("enemy", "none", "none"),
    ] {
        for text in [typed, shown] {
            host.set(agent, name, text);
            assert_eq!(host.look(None)["notice"], Value::Null);
            assert_eq!(host.value(agent, name), shown);
        }
    }
    for (name, text) in [("hp", "lots"), ("activity", "300"), ("enemy", "7v1"), ("nothing", "1")] {
        host.set(agent, name, text);
        assert!(host.look(None)["notice"].as_str().unwrap().contains(name));
    }
    assert_eq!([host.value(agent, "hp"), host.value(agent, "activity")], ["42", "3"]);
}

#[test]
fn pauses_and_breakpoints_end_once_no_page_is_open() {
    let mut host = Host::new(&file_of(COUNTER), 2);
    let [agent, dormant] = [0, 1].map(|row| host.soldier(row));
    host.break_at(0, None, true);
    host.command("pause", agent);
    host.command("pause", None);
    std::thread::sleep(std::time::Duration::from_millis(5100));
    assert_eq!(host.frames(3), 3);
    assert_eq!(host.value(agent, "pace"), "3");

    let (agents, columns, context) = host.skirmish.world_mut().tree_mut(dormant).unwrap();
    agents.pause(dormant, columns, context).unwrap();
    host.command("pause", dormant);
    host.command("pause", agent);
    host.inspector.close(host.skirmish.world_mut());
    let is_paused = |agent| host.skirmish.soldiers().agents().is_paused(agent).unwrap();
    assert_eq!([agent, dormant].map(is_paused), [false, true]);
}
