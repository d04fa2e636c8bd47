//! Traces and frequencies of the game nodes.

use std::time::Duration;

use crate::walk::rig::{Command, Rig, assert_trace};

const CROWD: usize = 2000;

#[track_caller]
fn assert_share(count: usize, want: f64) {
    let share = count as f64 / CROWD as f64;
    assert!((share - want).abs() < 0.04, "{share} is far from {want}");
}

#[test]
fn a_cooldown_starts_when_its_child_succeeds_or_fails() {
    let root = "<Cooldown seconds='2'><a says='RSF'/></Cooldown>";
    assert_trace(root, &["a:R R", "a:S S", "F", "a:F F", "F", "a:R R"]);
}

#[test]
fn a_halt_neither_starts_nor_ends_a_cooldown() {
    let root = "<ReactiveSequence><p says='SF'/>
        <Cooldown seconds='9'><a says='RS'/></Cooldown><b says='R'/></ReactiveSequence>";
    assert_trace(root, &["p:S a:R R", "p:F a:Halt F", "p:S a:S b:R R", "p:F b:Halt F", "p:S F"]);
}

#[test]
fn a_wait_is_fixed_or_spread_evenly_over_its_range() {
    assert_trace("<Wait seconds='2'/>", &["R", "R", "S"]);
    let mut rig = Rig::with("<Wait seconds='1.5' max_seconds='2.5'/>", "", CROWD);
    let done = [(); 4].map(|()| rig.statuses().matches('S').count());
    assert_eq!((done[0], done[1], done[2] + done[3]), (0, 0, CROWD));
    assert_share(done[2], 0.5);
}

#[test]
fn a_chance_is_drawn_once_a_run() {
    let mut rig = Rig::with("<Chance probability='0.25'><a says='R'/></Chance>", "", CROWD);
    assert_share(rig.statuses().matches('R').count(), 0.25);
    assert_share(rig.statuses().matches('R').count(), 1.0 - 0.75 * 0.75);
}

#[test]
fn random_composites_try_each_child_once_in_an_order_that_follows_the_weights() {
    for (id, says) in [("RandomSelector", 'F'), ("RandomSequence", 'S')] {
        let root = format!(
            "<{id}><a says='{says}'/><b says='{says}' _weight='3'/><c _weight='0'/></{id}>"
        );
        let mut rig = Rig::with(&root, "", CROWD);
        assert_eq!(rig.statuses(), says.to_string().repeat(CROWD));
        let orders: Vec<_> =
            (0..CROWD).map(|row| rig.words(row, false).join(" ").replace(says, "")).collect();
        let count = |order| orders.iter().filter(|&seen| seen == order).count();
        assert_eq!(count("a: b:") + count("b: a:"), CROWD);
        assert_share(count("b: a:"), 0.75);
    }
}

#[test]
fn a_round_robin_gives_each_run_to_the_next_child_that_is_not_skipped() {
    let root = "<RoundRobin><a says='RSK'/><b says='FK'/><c says='K'/></RoundRobin>";
    assert_trace(root, &["a:R R", "a:S S", "b:F F", "c:K a:K b:K K", "c:K a:R R"]);
}

#[test]
fn a_utility_selector_goes_from_the_best_score_down() {
    let children = "<a says='R' _score='x'/><b says='R' _score='1'/><c says='F' _score='2'/>";
    for (reactive, then) in [(false, "b:R R"), (true, "a:R b:Halt R")] {
        let mut rig = Rig::of(&format!(
            "<UtilitySelector reactive='{reactive}'>{children}</UtilitySelector>"
        ));
        rig.expect(&["c:F b:R R"]);
        rig.set(0, "x", 3.0);
        rig.expect(&[then]);
    }
}

#[test]
fn repeat_until_success_never_fails() {
    let root = "<RepeatUntilSuccess><a says='FRFS'/></RepeatUntilSuccess>";
    assert_trace(root, &["a:F R", "a:R R", "a:F a:S S"]);
}

#[test]
fn events_come_in_the_order_of_the_agents() {
    let root = "<Sequence><Emit event='shout' value='x + 1'/><Log message='done'/></Sequence>";
    let mut rig = Rig::with(root, "", 600);
    assert_eq!(rig.tick_for(Duration::ZERO), "shout=1 log:done S");
    assert!(rig.agents.events().iter().map(|event| event.agent.row()).eq((0..1200).map(|i| i / 2)));
}

#[test]
fn at_most_three_attack_each_target_and_a_place_that_is_given_up_is_taken() {
    let mut rig = Rig::with("<Claim limit='3' per='x'><a says='R'/></Claim>", "", 7);
    (5..7).for_each(|row| rig.set(row, "x", 1.0));
    assert_eq!([(); 3].map(|()| rig.statuses()), ["RRRRRRR", "RRRFFRR", "RRRFFRR"]);
    assert_eq!([2, 3].map(|row| rig.words(row, false).len()), [2, 0]);
    rig.apply(&Command::Despawn(vec![rig.agent(1)]));
    assert_eq!([(); 3].map(|()| rig.statuses()), ["RRFFRR", "RRRFRR", "RRRFRR"]);
}

#[test]
fn a_shared_variable_changes_after_the_tick_and_counts_every_agent() {
    let rest =
        "<Blackboard><Variable name='total' type='i64' default='0' scope='global'/></Blackboard>";
    let mut rig = Rig::with("<Script code='total += 1; x = total'/>", rest, 600);
    rig.statuses();
    assert_eq!([rig.number(599, "x"), rig.number(0, "total")], [Some(0.0), Some(600.0)]);
}
