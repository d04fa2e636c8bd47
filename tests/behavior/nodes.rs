//! Known traces of each kind of node.

use std::time::Duration;

use phalanx::Executor;
use phalanx::behavior::{Node, Status};

use crate::scripted::{Event, Script, Scripted, action, condition};

fn letter(status: Status) -> char {
    format!("{status:?}").remove(0)
}

/// Each tick of one agent: `a:S` for a leaf's tick, `a:halt`, and last the root's status.
fn trace(root: Node<Script>, dts: impl IntoIterator<Item = Duration>) -> Vec<String> {
    let mut scripted = Scripted::new(root);
    let handle = scripted.spawn();
    let name = |id| char::from_u32(id).unwrap();
    let tick = |dt| {
        let seen = scripted.logs[0].len();
        scripted.tick(dt, &Executor::serial());
        let events = scripted.logs[0][seen..].iter().map(|event| match *event {
            Event::Tick(id, status) => format!("{}:{} ", name(id), letter(status)),
            Event::Halt(id) => format!("{}:halt ", name(id)),
        });
        let status = scripted.agents.status(handle).unwrap().unwrap();
        format!("{}{}", events.collect::<String>(), letter(status))
    };
    dts.into_iter().map(tick).collect()
}

/// The ticks are a second apart.
#[track_caller]
fn assert_trace(root: Node<Script>, want: &[&str]) {
    assert_eq!(trace(root, vec![Duration::from_secs(1); want.len()]), want);
}

#[test]
fn a_sequence_resumes_at_its_running_child_and_then_starts_again() {
    let root = Node::sequence([condition('c', "S"), action('a', "RSF"), action('b', "S")]);
    assert_trace(root, &["c:S a:R R", "a:S b:S S", "c:S a:F F"]);
}

#[test]
fn a_selector_resumes_at_its_running_child_and_then_starts_again() {
    let root = Node::selector([condition('c', "F"), action('a', "RFS"), action('b', "F")]);
    assert_trace(root, &["c:F a:R R", "a:F b:F F", "c:F a:S S"]);
}

#[test]
fn a_reactive_sequence_halts_its_action_once() {
    let root = Node::reactive_sequence([condition('c', "SSFF"), action('a', "R")]);
    assert_trace(root, &["c:S a:R R", "c:S a:R R", "c:F a:halt F", "c:F F"]);
}

#[test]
fn a_reactive_selector_halts_after_the_tick_of_the_child_that_takes_over() {
    let root = Node::reactive_selector([action('a', "FRS"), action('b', "R")]);
    assert_trace(root, &["a:F b:R R", "a:R b:halt R", "a:S S"]);
}

#[test]
fn a_patrolling_guard_reacts_on_the_very_next_tick() {
    let root = Node::reactive_selector([
        Node::reactive_sequence([condition('e', "FS"), condition('h', "S"), action('a', "S")]),
        Node::reactive_sequence([condition('l', "FS"), action('f', "R")]),
        action('p', "R"),
    ]);
    assert_trace(root, &["e:F l:F p:R R", "e:S h:S a:S p:halt S", "e:F l:S f:R R"]);
}

#[test]
fn an_inverter_leaves_running_alone() {
    assert_trace(Node::inverter(action('a', "SFR")), &["a:S F", "a:F S", "a:R R"]);
}

#[test]
fn a_condition_that_answers_running_fails() {
    assert_trace(condition('c', "R"), &["c:R F"]);
}

#[test]
fn a_repeat_yields_after_a_fresh_child_and_ticks_a_resumed_one_again() {
    assert_trace(Node::repeat(3, action('a', "RSSS")), &["a:R R", "a:S a:S R", "a:S S"]);
    assert_trace(Node::repeat_forever(action('a', "SRSF")), &["a:S R", "a:R R", "a:S a:F F"]);
    assert_trace(Node::repeat(0, action('a', "F")), &["S"]);
}

#[test]
fn a_failure_or_a_halt_resets_a_repeat() {
    assert_trace(Node::repeat(2, action('a', "SFSS")), &["a:S R", "a:F F", "a:S R", "a:S S"]);
    let root = Node::reactive_sequence([condition('c', "SFSS"), Node::repeat(2, action('a', "S"))]);
    assert_trace(root, &["c:S a:S R", "c:F F", "c:S a:S R", "c:S a:S S"]);
}

#[test]
fn a_cooldown_starts_when_its_child_succeeds_or_fails() {
    let root = Node::cooldown(Duration::from_secs(2), action('a', "RSF"));
    assert_trace(root, &["a:R R", "a:S S", "F", "a:F F", "F", "a:R R"]);
}

#[test]
fn a_halt_neither_starts_nor_ends_a_cooldown() {
    let cooldown = |letters| Node::cooldown(Duration::from_secs(9), action('a', letters));
    let root = Node::reactive_sequence([condition('c', "SF"), cooldown("R")]);
    assert_trace(root, &["c:S a:R R", "c:F a:halt F", "c:S a:R R"]);
    let branch = Node::sequence([cooldown("S"), action('b', "R")]);
    let root = Node::reactive_sequence([condition('c', "SF"), branch]);
    assert_trace(root, &["c:S a:S b:R R", "c:F b:halt F", "c:S F"]);
}

#[test]
fn a_second_is_a_whole_number_of_rounded_frames_even_after_a_century() {
    for rate in [24, 25, 30, 60, 144] {
        let frame = Duration::from_secs_f32(1.0 / rate as f32);
        let century = Duration::from_secs(100 * 365 * 86_400);
        let root = Node::cooldown(Duration::from_secs(1), action('a', "S"));
        let ticks = trace(root, [century].into_iter().chain(vec![frame; 2 * rate]));
        let fired: Vec<_> = (0..ticks.len()).filter(|&tick| ticks[tick] != "F").collect();
        assert_eq!(fired, [0, rate, 2 * rate]);
    }
}

#[test]
fn the_longest_durations_do_not_overflow() {
    let root = Node::cooldown(Duration::MAX, action('a', "S"));
    let second = Duration::from_secs(1);
    assert_eq!(trace(root, [second, second, Duration::MAX]), ["a:S S", "F", "a:S S"]);
}
