//! Conditional aborts.

use crate::walk::rig::{Rig, assert_trace};

#[test]
fn a_self_abort_asks_the_earlier_conditions_and_no_earlier_action() {
    let root =
        "<Sequence _abort='self'><p says='SSF'/><a says='S'/><q says='S'/><b says='R'/></Sequence>";
    assert_trace(root, &["p:S a:S q:S b:R R", "p:S q:S b:R R", "p:F b:Halt F"]);
    let root = "<Fallback _abort='self'><p says='FS'/><a says='R'/></Fallback>";
    assert_trace(root, &["p:F a:R R", "p:S a:Halt S"]);
}

fn guard(abort: &str, attack: &str) -> Rig {
    Rig::of(&format!(
        "<Fallback><Sequence _abort='{abort}'><ScriptCondition code='x > 0'/><a says='{attack}'/></Sequence>
        <b says='R'/></Fallback>"
    ))
}

#[test]
fn each_kind_interrupts_what_it_names_and_the_old_action_is_halted_first() {
    for (abort, on_sight, on_loss) in [
        ("none", "b:R R", "b:R R"),
        ("self", "b:R R", "b:R R"),
        ("lower", "b:Halt a:R R", "a:R R"),
        ("both", "b:Halt a:R R", "a:Halt b:R R"),
    ] {
        let mut rig = guard(abort, "R");
        rig.expect(&["b:R R"]);
        rig.set(0, "x", 1.0);
        rig.expect(&[on_sight]);
        rig.set(0, "x", 0.0);
        rig.expect(&[on_loss]);
    }
}

#[test]
fn a_lower_abort_waits_for_a_change_so_a_failed_branch_is_not_retried_every_tick() {
    let mut rig = guard("lower", "F");
    rig.set(0, "x", 1.0);
    rig.expect(&["a:F b:R R", "b:R R"]);
    rig.set(0, "x", 0.0);
    rig.expect(&["b:R R"]);
    rig.set(0, "x", 1.0);
    rig.expect(&["b:Halt a:F b:R R", "b:R R"]);
}

#[test]
fn a_sequence_that_kept_its_place_asks_its_conditions_before_it_goes_on() {
    let root =
        "<SequenceWithMemory _abort='self'><p says='SSF'/><a says='F'/></SequenceWithMemory>";
    assert_trace(root, &["p:S R", "p:S a:F F", "p:F F", "p:S R"]);
}

const HUNT: &str =
    "<Sequence _abort='lower'><ScriptCondition code='x > 0'/><a says='R'/></Sequence>";

#[test]
fn a_lower_abort_reaches_through_composites_and_subtrees() {
    let rest = format!("<BehaviorTree ID='Hunt'>{HUNT}</BehaviorTree>");
    for root in [
        "<Fallback><Fallback>HUNT<AlwaysFailure/></Fallback>LOW</Fallback>",
        "<Fallback><ReactiveFallback><AlwaysFailure/>HUNT</ReactiveFallback>LOW</Fallback>",
        "<Fallback><Sequence><AlwaysSuccess/>HUNT<AlwaysSuccess/></Sequence>LOW</Fallback>",
        "<Fallback><Parallel>HUNT<AlwaysSuccess/></Parallel>LOW</Fallback>",
        "<Fallback><Fallback><SubTree ID='Hunt' _autoremap='true'/></Fallback>LOW</Fallback>",
        "<Sequence><Fallback>HUNT<AlwaysSuccess/></Fallback>LOW</Sequence>",
    ] {
        let mut rig =
            Rig::with(&root.replace("HUNT", HUNT).replace("LOW", "<b says='R'/>"), &rest, 1);
        rig.expect(&["b:R R", "b:R R"]);
        rig.set(0, "x", 1.0);
        rig.expect(&["b:Halt a:R R", "a:R R"]);
    }
}

#[test]
fn a_branch_interrupts_nobody_until_it_could_run() {
    for branch in [
        "<Fallback _skipIf='y == 0'>HUNT</Fallback>",
        "<Fallback _while='y == 1'>HUNT</Fallback>",
        "<Precondition if='y == 1'>HUNT</Precondition>",
        "<Switch2 variable='{y}' case_1='1' case_2='2'>HUNT<AlwaysFailure/><AlwaysFailure/></Switch2>",
    ] {
        let branch = branch.replace("HUNT", HUNT);
        let mut rig = Rig::of(&format!("<Fallback>{branch}<b says='R'/></Fallback>"));
        rig.expect(&["b:R R"]);
        rig.set(0, "x", 1.0);
        rig.expect(&["b:R R", "b:R R"]);
        rig.set(0, "y", 1.0);
        rig.expect(&["b:Halt a:R R"]);
    }
    let mut rig = Rig::of(&format!(
        "<Fallback><Cooldown seconds='3'>{HUNT}</Cooldown><b says='R'/></Fallback>"
    ));
    rig.expect(&["b:R R"]);
    rig.set(0, "x", 1.0);
    rig.expect(&["b:R R", "b:R R", "b:Halt a:R R"]);

    let unreached =
        format!("<Fallback><Sequence><AlwaysFailure/>{HUNT}</Sequence><b says='R'/></Fallback>");
    let mut rig = Rig::of(&unreached);
    rig.expect(&["b:R R"]);
    rig.set(0, "x", 1.0);
    rig.expect(&["b:R R"]);
}
