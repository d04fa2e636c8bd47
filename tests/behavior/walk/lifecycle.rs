//! Hooks, and what a host can do to its agents.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx::behavior::{AgentsError, Contact, ContactPhase, Phase, Reset, Signal, Status, Who};
use phalanx::{Executor, Handle, Rows};

use crate::walk::probes::Call;
use crate::walk::rig::Command::{self, *};
use crate::walk::rig::{Rig, SECOND, Seen, assert_trace};

const TICK: Command = Run(Phase::Update, SECOND);

/// After one tick: `a` has ended, `b` runs and `c` has not started. They are nodes 1 to 3.
fn under_way() -> (Rig, Vec<Handle>) {
    let mut rig =
        Rig::of("<Sequence><a says='S' _post='x += 1'/><b says='RRS'/><c says='R'/></Sequence>");
    rig.expect_of(TICK, "a:Spawn b:Spawn c:Spawn a:Start a:S a:EndS b:Start b:R");
    let who = vec![rig.agent(0)];
    (rig, who)
}

#[test]
fn a_run_starts_and_ends_once_and_the_next_occupant_of_a_row_starts_afresh() {
    let (mut rig, who) = under_way();
    rig.expect_of(TICK, "b:R");
    rig.expect_of(TICK, "b:S b:EndS c:Start c:R");
    rig.expect_of(Despawn(who.clone()), "c:Halt c:End- a:Despawn b:Despawn c:Despawn");
    rig.expect_of(TICK, "");
    rig.expect_of(Spawn, "");
    assert_eq!(rig.agents.status(rig.agent(0)), Ok(None));
    rig.expect_of(TICK, "a:Spawn b:Spawn c:Spawn a:Start a:S a:EndS b:Start b:R");
    for stale in [who[0], Handle::NONE, Handle::from_bits(!0)] {
        assert!(matches!(rig.agents.status(stale), Err(AgentsError::Stale(_))));
        let refused = rig.agents.despawn(&[rig.agent(0), stale], &mut [VecDeque::new()][..], &());
        assert!(matches!(refused, Err(AgentsError::Stale(_))));
    }
    rig.expect_of(TICK, "b:R");
}

#[test]
fn every_nodes_status_can_be_read_by_an_id_that_other_nodes_do_not_change() {
    let ((rig, who), other) = (under_way(), Rig::of("<Fallback><b says='F'/></Fallback>"));
    let tree = rig.agents.tree();
    let status = |name| rig.agents.node_status(who[0], tree.find(name).unwrap()).unwrap();
    assert_eq!(["a", "b", "c"].map(status), [Some(Status::Success), Some(Status::Running), None]);
    assert_eq!(tree.find("b"), other.agents.tree().find("b"));
    let node = other.agents.tree().find("Fallback").unwrap();
    let refused = rig.agents.node_status(who[0], node);
    assert!(matches!(refused, Err(AgentsError::UnknownNode { node: it, .. }) if it == node));
}

#[test]
fn only_running_nodes_hear_of_a_pause_and_only_once() {
    let (mut rig, who) = under_way();
    rig.expect_of(Resume(who.clone()), "");
    rig.expect_of(Pause(who.clone()), "b:Pause");
    rig.expect_of(Pause(who.clone()), "");
    rig.expect_of(TICK, "");
    rig.expect_of(Run(Phase::LateUpdate, SECOND), "");
    assert_eq!(rig.agents.is_paused(who[0]), Ok(true));
    rig.expect_of(Resume(who), "b:Resume");
    rig.expect_of(TICK, "b:R");
}

#[test]
fn the_timed_nodes_of_one_some_or_all_stand_still_while_paused() {
    let mut rig = Rig::with("<Wait seconds='2'/>", "", 3);
    let calls = &mut vec![VecDeque::new(); 3];
    assert_eq!(rig.statuses(), "RRR");
    rig.agents.pause(Who::All, &mut calls[..], &()).unwrap();
    assert_eq!([(); 3].map(|()| rig.statuses()), ["RRR"; 3]);
    rig.agents.resume(rig.agent(1), &mut calls[..], &()).unwrap();
    assert_eq!(rig.statuses(), "RRR");
    rig.agents.resume(&[rig.agent(2), rig.agent(0)], &mut calls[..], &()).unwrap();
    assert_eq!([(); 2].map(|()| rig.statuses()), ["RSR", "SRS"]);
}

#[test]
fn a_cooldown_that_a_halt_starts_during_a_pause_has_its_own_length() {
    let mut rig = Rig::of(
        "<TryCatch catch_on_halt='true'><a says='RFF'/><Cooldown seconds='2'><b says='S'/></Cooldown></TryCatch>",
    );
    let who = vec![rig.agent(0)];
    rig.expect(&["a:R R"]);
    rig.apply(&Pause(who.clone()));
    rig.expect(&["R"; 5]);
    rig.apply(&Halt(who.clone(), 0));
    rig.apply(&Resume(who));
    rig.expect(&["a:Halt b:S a:F F", "a:F b:S F"]);
}

#[test]
fn a_reset_halts_first_and_keeps_the_variables_unless_asked() {
    for (what, x) in [(Reset::Tree, 1.0), (Reset::TreeAndBlackboard, 0.0)] {
        let (mut rig, who) = under_way();
        rig.expect(&["b:R R"]);
        rig.expect_of(Command::Reset(who, what), "b:Halt b:End- a:Reset b:Reset c:Reset");
        assert_eq!(rig.number(0, "x"), Some(x));
        rig.expect(&["a:S b:R R"]);
    }
}

#[test]
fn a_branch_that_is_halted_keeps_its_lasting_state_and_one_that_is_reset_does_not() {
    let (mut rig, who) = under_way();
    rig.expect_of(Halt(who.clone(), 3), "");
    rig.expect_of(Halt(who.clone(), 2), "b:Halt b:End-");
    rig.expect_of(TICK, "b:Start b:R");
    rig.expect_of(ResetBranch(who, 2), "b:Halt b:End- b:Reset");
    rig.expect(&["b:R R", "b:R R", "b:S c:R R"]);
}

#[test]
fn the_tree_thinks_in_the_chosen_phase_and_other_phases_reach_running_nodes() {
    let (mut rig, _) = under_way();
    rig.expect_of(Run(Phase::FixedUpdate, SECOND), "b:FixedUpdate");
    rig.expect_of(ThinkIn(Phase::LateUpdate), "");
    rig.expect_of(TICK, "");
    rig.expect_of(Run(Phase::LateUpdate, SECOND), "b:R b:LateUpdate");
    assert_eq!(rig.agents.elapsed(), 2 * SECOND);
}

#[test]
fn stay_reaches_running_nodes_and_other_signals_those_that_ran() {
    let (mut rig, who) = under_way();
    let contact = |phase| Signal::Contact { contact: Contact::Trigger, phase, other: 9 };
    let mut expect = |signal, phase, want| {
        rig.expect_of(Post(who[0], signal), "");
        rig.expect_of(Run(phase, SECOND), want);
    };
    expect(contact(ContactPhase::Stay), Phase::LateUpdate, "b:Signal b:LateUpdate");
    expect(Signal::Custom { id: 1, data: 2 }, Phase::LateUpdate, "a:Signal b:Signal b:LateUpdate");
    expect(contact(ContactPhase::Enter), Phase::Update, "a:Signal b:Signal b:R");
    expect(contact(ContactPhase::Exit), Phase::Update, "b:Signal b:S b:EndS c:Start c:R");
}

#[test]
fn slow_agents_are_spread_evenly_and_get_the_time_since_they_last_thought() {
    let mut rig = Rig::with("<a says='R'/>", "", 100);
    (0..100).for_each(|row| rig.apply(&Interval(rig.agent(row), 4)));
    for tick in 1..=9 {
        rig.apply(&TICK);
        let dts =
            rig.histories.iter_mut().flat_map(std::mem::take).filter_map(|(_, seen)| match seen {
                Seen::Call(Call::Tick(_, dt)) => Some(dt),
                _ => None,
            });
        assert_eq!(dts.collect::<Vec<_>>(), [tick.min(4) * SECOND; 25]);
    }
    for interval in [0, 1025] {
        let refused = rig.agents.set_interval(rig.agent(0), interval);
        assert!(
            matches!(refused, Err(AgentsError::BadInterval { interval: it, .. }) if it == interval)
        );
    }
}

#[test]
fn a_fault_fails_one_node_for_one_agent_and_is_reported() {
    let mut rig = Rig::with("<Inverter><Script code='y = 1; y = 4 / x'/></Inverter>", "", 2);
    rig.set(1, "x", 2.0);
    assert_eq!(rig.statuses(), "SF");
    assert_eq!([0, 1].map(|row| rig.number(row, "y")), [Some(1.0), Some(2.0)]);
    let [fault] = rig.agents.events() else { panic!("{:?}", rig.agents.events()) };
    assert!(rig.agents.tree().explain(fault).contains("division by zero"));
    assert_trace("<a says='S' _skipIf='1 / x'/>", &["DivisionByZero F"]);
    assert_trace("<a says='S' _post='y = 1 / x'/>", &["a:S DivisionByZero F"]);
}

#[test]
fn a_lone_survivor_in_a_late_row_is_the_only_one_ticked() {
    let mut rig = Rig::with("<a says='R'/>", "", 1100);
    rig.apply(&Despawn((0..1099).map(|row| rig.agent(row)).collect()));
    assert_eq!(rig.statuses(), "R");
    assert!((0..1099).all(|row| rig.words(row, true) == ["a:Spawn", "a:Despawn"]));
}

#[test]
fn handles_match_those_of_other_rows() {
    let (mut rig, mut rows) = (Rig::with("<a says='R'/>", "", 0), Rows::new());
    for step in 0..300 {
        rig.apply(&Spawn);
        rows.spawn();
        assert!(rows.handles().eq(rig.agents.rows().handles()));
        if let Some(agent) = rows.handle(step * 7 % 200) {
            rig.apply(&Despawn(vec![agent]));
            rows.despawn(agent).unwrap();
        }
    }
}

#[test]
fn a_short_column_is_an_error_that_changes_nothing() {
    let mut rig = Rig::with("<a says='R'/>", "", 70);
    let (agent, mut calls) = (rig.agent(0), vec![VecDeque::new(); 69]);
    let error = rig.agents.tick(SECOND, &mut calls[..], &(), &Executor::serial()).unwrap_err();
    assert!(
        matches!(&error, AgentsError::Length(error) if (error.needed, error.found) == (70, 69))
    );
    assert_eq!(rig.agents.despawn(agent, &mut calls[..], &()), Err(error));
    assert_eq!((rig.agents.status(agent), rig.agents.elapsed()), (Ok(None), Duration::ZERO));
    assert!(calls.iter().all(VecDeque::is_empty));
}
