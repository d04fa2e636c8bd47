//! The masked engine against the one-agent oracle.

use std::collections::BTreeSet;

use phalanx::behavior::{NodeModel, Status, TreeSet};
use phalanx::blackboard::{Blackboard, Value};
use phalanx::snapshot::{Persist, Snapshot};
use phalanx::{Executor, Handle};

use crate::common::effort;
use crate::common::same_everywhere;
use crate::walk::generator::{Generator, VARIABLES, board};
use crate::walk::oracle::Oracle;
use crate::walk::rig::{Command, History, Rig};

/// A row after a phase: what has happened since the last, and its agent's statuses and variables.
#[derive(Debug, PartialEq)]
struct Observation {
    command: usize,
    row: usize,
    history: History,
    statuses: Option<Vec<Option<Status>>>,
    variables: Option<[Option<Value>; VARIABLES.len()]>,
}

struct Case {
    seed: u64,
    trees: TreeSet,
    commands: Vec<Command>,
    /// Every so many rows are observed.
    stride: usize,
    want: Vec<Observation>,
    reached: BTreeSet<String>,
}

impl Case {
    fn new(seed: u64, count: usize, frames: usize, stride: usize) -> Self {
        let mut generator = Generator::new(seed);
        let trees = generator.trees(1 + seed as usize % 3);
        let mut oracle = Oracle::new(&trees, board());
        let commands = generator.commands(count, oracle.node_count(), frames);
        let mut case =
            Self { seed, trees, commands, stride, want: Vec::new(), reached: BTreeSet::new() };
        for (index, command) in case.commands.iter().enumerate() {
            oracle.apply(command);
            let mut histories = std::mem::take(&mut oracle.histories);
            let seen =
                case.observe(index, &oracle.board, &mut histories, |agent| oracle.statuses(agent));
            case.want.extend(seen);
            oracle.histories = histories;
        }
        Self { reached: oracle.reached, ..case }
    }

    fn observe(
        &self,
        command: usize,
        board: &Blackboard,
        histories: &mut [History],
        statuses: impl Fn(Handle) -> Vec<Option<Status>>,
    ) -> Vec<Observation> {
        let Command::Run(..) = self.commands[command] else { return Vec::new() };
        let variables = VARIABLES.map(|name| board.find(name).unwrap());
        let observe = |(row, history)| {
            let agent = board.rows().handle(row);
            Observation {
                command,
                row,
                history: std::mem::take(history),
                statuses: agent.map(&statuses),
                variables: agent
                    .map(|agent| variables.map(|variable| board.value(variable, agent).ok())),
            }
        };
        histories.iter_mut().enumerate().step_by(self.stride).map(observe).collect()
    }

    /// Returns the hash of the engine's last state.
    fn check(&self, executor: &Executor) -> u64 {
        let (mut rig, mut want) = (Rig::new(&self.trees, board()), self.want.iter());
        rig.executor = executor.clone();
        for (index, command) in self.commands.iter().enumerate() {
            rig.apply(command);
            let (agents, nodes) = (&rig.agents, rig.agents.tree().nodes());
            let statuses = |agent| {
                nodes.iter().map(|node| agents.node_status(agent, node.id).unwrap()).collect()
            };
            for got in self.observe(index, agents.blackboard(), &mut rig.histories, statuses) {
                assert_eq!(Some(&got), want.next(), "seed {}: {:?}", self.seed, self.trees);
            }
        }
        assert_eq!(want.next(), None);
        Snapshot::write(&mut Vec::new(), |out| rig.agents.save(out)).state_hash()
    }
}

#[test]
fn the_engine_agrees_with_the_oracle_on_random_trees_of_every_node() {
    let mut reached = BTreeSet::new();
    for seed in 0..effort(300) {
        let case = Case::new(seed, 8, 20, 1);
        case.check(&Executor::serial());
        reached.extend(case.reached);
    }
    let rules = "Act,Ask,Twice,Race,_failureIf,_successIf,_skipIf,_while,_onSuccess,_onFailure,_post,\
        _onHalted,self abort,lower abort,catch_on_halt,refused claim,fault";
    for name in
        NodeModel::builtins().map(|model| model.id).chain(rules.split(',').map(String::from))
    {
        assert!(reached.contains(&name), "no tree reached `{name}`");
    }
}

#[test]
fn they_agree_across_blocks_and_groups() {
    for seed in 1000..1000 + effort(24) {
        Case::new(seed, if seed % 6 == 0 { 530 } else { 70 }, 10, 1).check(&Executor::serial());
    }
}

#[test]
fn they_agree_on_every_back_end_and_thread_count() {
    let case = Case::new(2001, 16_500, 3, 61);
    same_everywhere(|executor| case.check(executor));
}
