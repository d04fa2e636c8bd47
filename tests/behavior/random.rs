//! The engine against the oracle, on random trees.

use std::time::Duration;

use phalanx::behavior::Status;
use phalanx::{Backend, Executor};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::common::{same_everywhere, seeded};
use crate::oracle::{Oracle, Turn};
use crate::scripted::{Log, Script, Scripted, Shape};

#[derive(Clone, Debug)]
enum Step {
    Tick(Duration),
    Spawn(usize),
    Despawn(Vec<Index>),
}

fn millis(most: u64) -> impl Strategy<Value = Duration> {
    (0..=most).prop_map(Duration::from_millis)
}

fn shape() -> impl Strategy<Value = Shape> {
    let script = || any::<u32>().prop_map(Script::Random);
    let leaf = prop_oneof![
        3 => script().prop_map(Shape::Action),
        1 => script().prop_map(Shape::Condition),
    ];
    leaf.prop_recursive(6, 64, 2, |shape| {
        let (children, child) = (vec(shape.clone(), 1..5), shape.prop_map(Box::new));
        prop_oneof![
            children.clone().prop_map(Shape::Sequence),
            children.clone().prop_map(Shape::Selector),
            children.clone().prop_map(Shape::ReactiveSequence),
            children.prop_map(Shape::ReactiveSelector),
            child.clone().prop_map(Shape::Inverter),
            (proptest::option::weighted(0.8, 0..4u32), child.clone())
                .prop_map(|(times, child)| Shape::Repeat(times, child)),
            (millis(12), child).prop_map(|(duration, child)| Shape::Cooldown(duration, child)),
        ]
    })
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => millis(4).prop_map(Step::Tick),
        1 => (1..20usize).prop_map(Step::Spawn),
        1 => vec(any::<Index>(), 1..20).prop_map(Step::Despawn),
    ]
}

/// Takes the steps on both, comparing every status and log after each.
fn compare(shape: &Shape, agents: usize, steps: &[Step], executor: &Executor) {
    let mut engine = Scripted::of(shape);
    let mut oracles: Vec<Option<(Oracle, Option<Status>)>> = Vec::new();
    let mut logs: Vec<Log> = Vec::new();
    let mut now = Duration::ZERO;
    for step in [Step::Spawn(agents)].iter().chain(steps) {
        match step {
            &Step::Tick(dt) => {
                engine.tick(dt, executor);
                now += dt;
                for (row, (agent, log)) in oracles.iter_mut().zip(&mut logs).enumerate() {
                    if let Some((oracle, status)) = agent {
                        *status = Some(oracle.tick(&mut Turn { row, log, now, dt }));
                    }
                }
            }
            &Step::Spawn(count) => {
                for _ in 0..count {
                    let row = engine.spawn().row();
                    oracles.resize_with(engine.logs.len(), || None);
                    logs.resize(engine.logs.len(), Log::new());
                    oracles[row] = Some((Oracle::new(shape), None));
                }
            }
            Step::Despawn(victims) => {
                let rows = oracles.len().max(1);
                for row in victims.iter().map(|victim| victim.index(rows)) {
                    if let Some(handle) = engine.agents.rows().handle(row) {
                        engine.despawn(handle);
                        oracles[row].take().unwrap().0.halt(&mut logs[row]);
                    }
                }
            }
        }
        for (row, agent) in oracles.iter().enumerate() {
            assert_eq!(engine.logs[row], logs[row], "row {row} after {step:?}");
            let handle = engine.agents.rows().handle(row);
            let status = handle.map(|handle| engine.agents.status(handle).unwrap());
            assert_eq!(status, agent.as_ref().map(|agent| agent.1), "row {row} after {step:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn random_trees_tick_and_halt_as_the_oracle_does(
        shape in shape(),
        agents in select(vec![0, 1, 2, 63, 64, 65, 130, 511, 600]),
        steps in vec(step(), 1..30),
        backend in select(Backend::available().collect::<Vec<_>>()),
    ) {
        compare(&shape, agents, &steps, &Executor::serial().with_backend(backend).unwrap());
    }
}

#[test]
fn every_backend_and_thread_count_agrees_with_the_oracle() {
    let action = |seed| Shape::Action(Script::Random(seed));
    let shape = Shape::ReactiveSelector(vec![
        Shape::Cooldown(Duration::from_millis(2), Box::new(action(1))),
        Shape::Repeat(Some(2), Box::new(Shape::Sequence(vec![action(2), action(3)]))),
    ]);
    let steps = vec![Step::Tick(Duration::from_millis(1)); 4];
    // The last is enough for threads, and ends in a short block.
    for agents in [0, 1, 63, 64, 65, 512, 513, 16_500] {
        same_everywhere(|executor| compare(&shape, agents, &steps, executor));
    }
}
