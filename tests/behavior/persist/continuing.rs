//! A restored population goes on as the first did.

use std::collections::BTreeSet;

use phalanx::Executor;
use phalanx::behavior::{Phase, Reset, Signal, Status};
use phalanx::snapshot::{Persist, Section};

use crate::common::effort;
use crate::common::same_everywhere;
use crate::persist::{assert_same, root, save};
use crate::walk::generator::{Generator, board};
use crate::walk::rig::{Command, Rig, SECOND};

fn field_names(section: Section<'_>, names: &mut BTreeSet<String>) {
    names.extend(section.fields().map(|field| field.name().to_owned()));
    section.sections().for_each(|inner| field_names(inner, names));
}

/// Saves after some of a random run's commands, restores into a population with another past, and
/// runs both on. Returns the snapshot.
fn fork(seed: u64, counts: [usize; 2], frames: usize, executor: &Executor) -> Vec<u8> {
    let mut generator = Generator::new(seed);
    let trees = generator.trees(1 + seed as usize % 3);
    let [mut first, mut second] = [(); 2].map(|()| Rig::new(&trees, board()));
    first.executor = executor.clone();
    first.agents.blackboard_mut().set_seed(seed);
    let nodes = first.agents.tree().nodes().len();
    let [commands, others] = counts.map(|count| generator.commands(count, nodes, frames));
    others.iter().for_each(|command| second.apply(command));

    let start = commands.iter().position(|command| matches!(command, Command::Run(..))).unwrap();
    let (past, future) = commands.split_at(start + seed as usize * 7 % (commands.len() - start));
    let mut phase = Phase::Update;
    for command in past {
        first.apply(command);
        phase = if let Command::ThinkIn(chosen) = command { *chosen } else { phase };
    }
    let bytes = save(&first.agents);
    second.restore(root(&bytes), phase);
    assert!(second.agents.events().is_empty());
    assert_same(&bytes, &save(&second.agents));

    first.histories.iter_mut().for_each(Vec::clear);
    for command in future {
        first.apply(command);
        second.apply(command);
    }
    assert!(first.histories == second.histories, "seed {seed}");
    assert_same(&save(&first.agents), &save(&second.agents));
    bytes
}

#[test]
fn random_trees_go_on_alike_in_a_population_with_another_past() {
    let mut names = BTreeSet::new();
    for seed in 0..effort(600) {
        let bytes = fork(seed, [8, [2, 8, 70][seed as usize / 3 % 3]], 24, &Executor::serial());
        field_names(root(&bytes), &mut names);
    }
    let manual = include_str!("../../../docs/formats/snapshot-trees.md");
    let documented = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let documented = documented.chain(["handles", "free"]).map(String::from).collect();
    assert_eq!(names, documented, "every field is documented, and was reached");
}

#[test]
fn they_do_across_blocks_and_groups() {
    for seed in 1000..1008 {
        fork(seed, if seed % 2 == 0 { [530, 70] } else { [70, 530] }, 8, &Executor::serial());
    }
}

#[test]
fn the_bytes_are_the_same_on_every_back_end_and_thread_count() {
    same_everywhere(|executor| fork(2001, [16_500, 1], 2, executor));
}

#[test]
fn a_claimant_that_slept_through_its_refusal_asks_again_alike() {
    let tree = "<Claim per='7'><Wait seconds='99'/></Claim>";
    let [mut first, mut second] = [(); 2].map(|()| Rig::with(tree, "", 2));
    let (holder, sleeper) = (first.agent(0), first.agent(1));
    first.statuses();
    first.apply(&Command::Pause(vec![sleeper]));
    first.apply(&Command::Despawn(vec![holder]));
    let tick = Command::Run(Phase::Update, SECOND);
    first.apply(&tick);
    second.restore(root(&save(&first.agents)), Phase::Update);
    for rig in [&mut first, &mut second] {
        [&Command::Resume(vec![sleeper]), &tick, &tick].into_iter().for_each(|it| rig.apply(it));
        assert_eq!(rig.agents.status(sleeper).unwrap(), Some(Status::Running));
    }
    assert_same(&save(&first.agents), &save(&second.agents));
}

#[test]
fn what_is_over_leaves_no_trace() {
    let tree = "<Sequence><Wait seconds='{x}'/><LoopInt queue='{q}'><a says='S'/></LoopInt>\
        <Wait seconds='99'/></Sequence>";
    let [first, second] = [(0.25f64, "1"), (0.5, "2")].map(|(wait, queue)| {
        let mut rig = Rig::with(tree, "", 3);
        let (agent, gone) = (rig.agent(0), rig.agent(2));
        rig.set(0, "x", wait);
        rig.set(0, "q", phalanx::blackboard::Text::new(queue).unwrap());
        rig.set(2, "x", wait);
        rig.apply(&Command::Interval(gone, (wait * 8.0) as usize));
        (0..4).for_each(|_| _ = rig.statuses());
        rig.apply(&Command::Post(gone, Signal::Custom { id: 1, data: wait.to_bits() }));
        rig.apply(&Command::Pause(vec![gone]));
        rig.apply(&Command::Despawn(vec![gone]));
        for row in if wait == 0.5 { [0, 1] } else { [1, 0] } {
            rig.apply(&Command::Post(rig.agent(row), Signal::Custom { id: 2, data: 0 }));
        }
        let board = rig.agents.blackboard_mut();
        for name in ["x", "q"] {
            board.unset(board.find(name).unwrap(), agent).unwrap();
        }
        save(&rig.agents)
    });
    assert_same(&first, &second);
}

#[test]
fn a_blank_population_is_a_new_one() {
    let tree = "<Cooldown seconds='9'><a says='RS' out='{x}'/></Cooldown>";
    let (mut used, mut new) = (Rig::with(tree, "", 70), Rig::with(tree, "", 0));
    used.apply(&Command::Interval(used.agent(1), 3));
    used.agents.blackboard_mut().set_team(new.agents.clone().spawn(), 4).unwrap();
    used.statuses();
    used.apply(&Command::Pause(vec![used.agent(0)]));
    used.agents.restore_blank();
    assert_same(&save(&used.agents), &save(&new.agents));
    for rig in [&mut used, &mut new] {
        let agent = rig.agents.spawn();
        let calls = &mut [Default::default()][..];
        rig.agents.reset(agent, Reset::Tree, &mut *calls, &()).unwrap();
        rig.agents.tick(SECOND, calls, &(), &Executor::serial()).unwrap();
    }
    assert_same(&save(&used.agents), &save(&new.agents));
}
