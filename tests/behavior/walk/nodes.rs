//! Traces of BehaviorTree.CPP's nodes, worked out by hand. Ticks are a second apart.

use std::time::Duration;

use phalanx::blackboard::Text;

use crate::walk::rig::{Rig, assert_trace};

#[test]
fn a_sequence_or_selector_resumes_at_its_running_child_and_then_starts_again() {
    let root = "<Sequence><p says='S'/><a says='RSF'/><b says='S'/></Sequence>";
    assert_trace(root, &["p:S a:R R", "a:S b:S S", "p:S a:F F"]);
    let root = "<Fallback><p says='F'/><a says='RFS'/><b says='F'/></Fallback>";
    assert_trace(root, &["p:F a:R R", "a:F b:F F", "p:F a:S S"]);
}

#[test]
fn a_reactive_node_halts_once_after_the_tick_of_the_child_that_takes_over() {
    let root = "<ReactiveSequence><p says='SSFF'/><a says='R'/></ReactiveSequence>";
    assert_trace(root, &["p:S a:R R", "p:S a:R R", "p:F a:Halt F", "p:F F"]);
    let root = "<ReactiveFallback><a says='FRS'/><b says='R'/></ReactiveFallback>";
    assert_trace(root, &["a:F b:R R", "a:R b:Halt R", "a:S S"]);
}

#[test]
fn a_patrolling_guard_reacts_on_the_very_next_tick() {
    let root = "<ReactiveFallback>
        <ReactiveSequence><p says='FS'/><q says='S'/><a says='S'/></ReactiveSequence>
        <ReactiveSequence><r says='FS'/><b says='R'/></ReactiveSequence>
        <c says='R'/></ReactiveFallback>";
    assert_trace(root, &["p:F r:F c:R R", "p:S q:S a:S c:Halt S", "p:F r:S b:R R"]);
}

#[test]
fn an_asynchronous_node_yields_after_a_fresh_child_and_forgets_its_place_when_halted() {
    let children = "<a says='S'/><b says='RS'/><c says='K'/><d says='F'/>";
    let root = format!("<AsyncSequence>{children}</AsyncSequence>");
    assert_trace(&root, &["a:S R", "b:R R", "b:S c:K d:F F", "a:S R"]);
    let root = "<ReactiveSequence><p says='SFSS'/>
        <AsyncFallback><a says='F'/><b says='F'/></AsyncFallback></ReactiveSequence>";
    assert_trace(root, &["p:S a:F R", "p:F F", "p:S a:F R", "p:S b:F F"]);
}

#[test]
fn an_inverter_leaves_running_and_skipped_alone() {
    assert_trace("<Inverter><a says='SFRK'/></Inverter>", &["a:S F", "a:F S", "a:R R", "a:K K"]);
}

#[test]
fn a_condition_that_answers_running_fails() {
    assert_trace("<p says='R'/>", &["p:R F"]);
}

#[test]
fn a_repeat_yields_after_a_fresh_child_and_ticks_a_resumed_one_again() {
    let repeat = |times, says| format!("<Repeat num_cycles='{times}'><a says='{says}'/></Repeat>");
    assert_trace(&repeat(3, "RSSS"), &["a:R R", "a:S a:S R", "a:S S"]);
    assert_trace(&repeat(-1, "SRSF"), &["a:S R", "a:R R", "a:S a:F F"]);
    assert_trace(&repeat(0, "F"), &["S"]);
    assert_trace(&repeat(2, "SFSS"), &["a:S R", "a:F F", "a:S R", "a:S S"]);
    let root = format!("<ReactiveSequence><p says='SFSS'/>{}</ReactiveSequence>", repeat(2, "S"));
    assert_trace(&root, &["p:S a:S R", "p:F F", "p:S a:S R", "p:S a:S S"]);
}

#[test]
fn a_parallel_of_skipped_children_is_skipped_and_no_failures_allowed_means_one() {
    assert_trace("<Parallel><a says='K'/><b says='KS'/></Parallel>", &["a:K b:K K", "a:K b:S S"]);
    assert_trace("<ParallelAll max_failures='0'><a says='SF'/></ParallelAll>", &["a:S S", "a:F F"]);
}

#[test]
fn a_skipped_decorator_is_not_halted_later() {
    let mut rig = Rig::of(
        "<Sequence><Inverter _onHalted='x += 1'><a says='K'/></Inverter><b says='F'/></Sequence>",
    );
    rig.expect(&["a:K b:F F"]);
    assert_eq!(rig.number(0, "x"), Some(0.0));
}

#[test]
fn a_precondition_is_asked_again_after_a_halt() {
    let root = "<ReactiveSequence><p says='SFS'/>
        <Precondition if='x == 0' else='SUCCESS'><a says='R' _onHalted='x = 1'/></Precondition>
        </ReactiveSequence>";
    assert_trace(root, &["p:S a:R R", "p:F a:Halt F", "p:S S"]);
}

#[test]
fn try_catch_fails_after_its_last_child_and_can_tick_it_on_a_halt() {
    let root = "<TryCatch><a says='S'/><b says='SF'/><c says='RS'/></TryCatch>";
    assert_trace(root, &["a:S b:S S", "a:S b:F c:R R", "c:S F"]);
    let root = "<ReactiveSequence><p says='SF'/>
        <TryCatch catch_on_halt='true'><a says='RF'/><c says='R'/></TryCatch></ReactiveSequence>";
    assert_trace(root, &["p:S a:R R", "p:F a:Halt c:R c:Halt F", "p:S a:F c:R R", "p:F c:Halt F"]);
}

#[test]
fn timed_nodes_follow_simulated_time() {
    assert_trace("<Sleep msec='1500'/>", &["R", "R", "S", "R"]);
    assert_trace("<Sleep msec='0'/>", &["S"]);
    assert_trace(
        "<Delay delay_msec='2000'><a says='RS'/></Delay>",
        &["R", "R", "a:R R", "a:S S", "R"],
    );
    assert_trace(
        "<Timeout msec='2000'><a says='R'/></Timeout>",
        &["a:R R", "a:R R", "a:Halt F", "a:R R"],
    );
    assert_trace("<Timeout msec='0'><a says='R'/></Timeout>", &["a:R R"; 3]);
}

#[test]
fn a_second_is_a_whole_number_of_rounded_frames_even_after_a_century() {
    for rate in [24, 25, 30, 60, 144] {
        let mut rig = Rig::of("<Cooldown seconds='1'><a says='S'/></Cooldown>");
        rig.tick_for(Duration::from_secs(100 * 365 * 86_400));
        let frame = Duration::from_secs_f32(1.0 / rate as f32);
        let fired: Vec<_> = (1..=2 * rate).filter(|_| rig.tick_for(frame) != "F").collect();
        assert_eq!(fired, [rate, 2 * rate]);
    }
}

#[test]
fn the_longest_durations_do_not_overflow() {
    let mut rig = Rig::of("<Cooldown seconds='1e300'><a says='S'/></Cooldown>");
    rig.expect(&["a:S S", "F"]);
    assert_eq!(rig.tick_for(Duration::MAX), "a:S S");
}

#[test]
fn a_loop_takes_an_item_a_tick_and_starts_again_after_a_failure() {
    let root = "<LoopInt queue='4;5' value='{x}' if_empty='SKIPPED'>
        <Sequence><Emit event='x' value='x'/><a says='RSSF'/></Sequence></LoopInt>";
    assert_trace(root, &["x=4 a:R R", "a:S R", "x=5 a:S R", "K", "x=4 a:F F", "x=4 a:R R"]);
}

#[test]
fn a_loop_keeps_the_queue_that_it_started_with() {
    let mut rig =
        Rig::of("<LoopDouble queue='{route}' value='{x}'><Emit event='x' value='x'/></LoopDouble>");
    rig.expect(&["S"]);
    rig.set(0, "route", Text::new("10;20").unwrap());
    rig.expect(&["x=10 R"]);
    rig.set(0, "route", Text::new("1;234").unwrap());
    rig.expect(&["x=20 R", "S", "x=1 R"]);
}

#[test]
fn any_write_is_an_update_and_an_unset_variable_has_none() {
    for (root, [stale, first, second]) in [
        ("<WasEntryUpdated entry='x'/>", ["F", "S", "F"]),
        (
            "<SkipUnlessUpdated entry='x'><a says='RS'/></SkipUnlessUpdated>",
            ["K", "a:R R", "a:S S"],
        ),
        ("<WaitValueUpdate entry='{x}'><a says='RS'/></WaitValueUpdate>", ["R", "a:R R", "a:S S"]),
    ] {
        let mut rig = Rig::of(root);
        rig.expect(&[stale]);
        rig.set(0, "x", 0.0);
        rig.expect(&[first, second, stale]);
    }
    let root = "<Sequence><Script code='x = 1'/><UnsetBlackboard key='x'/><WasEntryUpdated entry='x'/></Sequence>";
    assert_trace(root, &["F"]);
}

#[test]
fn a_subtree_has_its_own_variables_and_the_defaults_of_its_ports() {
    let rest = "<BehaviorTree ID='Add'><Script code='sum += step; step += 1'/></BehaviorTree>
        <TreeNodesModel><SubTree ID='Add'><input_port name='step' default='10'/></SubTree></TreeNodesModel>";
    let root =
        "<Sequence><SubTree ID='Add' sum='{x}'/><SubTree ID='Add' sum='{y}' step='1'/></Sequence>";
    let mut rig = Rig::with(root, rest, 1);
    rig.expect(&["S", "S"]);
    assert_eq!([rig.number(0, "x"), rig.number(0, "y")], [Some(21.0), Some(3.0)]);
}

#[test]
fn the_users_decorators_and_composites_steer_their_children() {
    assert_trace("<Twice says='F'><a says='SRSF'/></Twice>", &["a:S a:R R", "a:Halt a:S a:F F"]);
    assert_trace("<Race><a says='R'/><b says='RS'/></Race>", &["b:R a:R R", "b:S a:Halt S"]);
}
