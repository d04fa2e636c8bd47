//! The populations that tree benchmarks tick.

use std::time::Duration;

use super::DemoError;
use crate::Executor;
use crate::behavior::{Agents, AgentsError, Block, Outcome, Output, Registry, TreeSet, UserNode};
use crate::blackboard::{Blackboard, Data, Key};
use crate::math::Random;
use crate::snapshot::{Persist, Snapshot};

/// A tree that other libraries have been timed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BenchTree {
    /// 9 nodes.
    Guard,
    /// 51 nodes.
    Combat,
}

impl BenchTree {
    /// Its file.
    pub fn xml(self) -> &'static str {
        match self {
            Self::Guard => include_str!("bench-guard.xml"),
            Self::Combat => include_str!("bench-combat.xml"),
        }
    }

    /// Whether one of its actions always succeeds; the others always run.
    pub fn succeeds(action: &str) -> bool {
        matches!(action, "attack" | "melee" | "throw_grenade" | "aim" | "shoot" | "call_help")
    }
}

/// Writes its number, and gives its fixed answer.
#[derive(Clone, Debug)]
struct Act {
    number: u8,
    outcome: Outcome,
    action: Output<u8>,
}

impl UserNode for Act {
    #[inline(always)]
    fn tick(&self, block: &mut Block<'_>, (): &mut ()) -> Outcome {
        block.set_all(&self.action, self.number);
        self.outcome
    }
}

/// Agents with random inputs, on a [`BenchTree`]. Each action writes its place in the file's model,
/// from 1, to the `u8` variable `action`.
#[derive(Clone, Debug)]
pub struct TreeBench {
    agents: Agents<Act>,
    /// Each with the number of its values.
    reals: Vec<(Key<f32>, usize)>,
    counts: Vec<(Key<u8>, usize)>,
    /// Each with its probability.
    flags: Vec<(Key<bool>, f32)>,
    random: Random,
}

impl TreeBench {
    /// `count` agents that have not been ticked.
    ///
    /// # Errors
    /// Its tree does not compile, which would be a bug.
    pub fn new(tree: BenchTree, count: usize) -> Result<Self, DemoError> {
        fn add<T: Data + Default, P: Copy>(
            board: &mut Blackboard,
            inputs: &[(&str, P)],
        ) -> Result<Vec<(Key<T>, P)>, DemoError> {
            inputs
                .iter()
                .map(|&(name, spread)| Ok((board.add(name, T::default())?, spread)))
                .collect()
        }
        let mut board = Blackboard::new();
        let reals = add(&mut board, &[("hp", 100), ("stamina", 100), ("dist", 50)])?;
        let counts = add(&mut board, &[("ammo", 30), ("allies", 5)])?;
        let flags = [
            ("sees_enemy", 0.5),
            ("in_cover", 0.4),
            ("has_medkit", 0.3),
            ("has_grenade", 0.3),
            ("heard_noise", 0.3),
        ];
        let flags = add(&mut board, &flags)?;
        board.add("action", 0u8)?;

        let trees: TreeSet = tree.xml().parse().map_err(AgentsError::from)?;
        let mut nodes = Registry::new();
        for (model, number) in trees.models().iter().zip(1..) {
            let outcome =
                if BenchTree::succeeds(&model.id) { Outcome::SUCCESS } else { Outcome::RUNNING };
            nodes.action(&model.id, move |ports| Act {
                number,
                outcome,
                action: ports.output("action"),
            });
        }
        let mut bench = Self {
            agents: Agents::compile(&trees, &nodes, board)?,
            reals,
            counts,
            flags,
            random: Random::new(1),
        };
        for _ in 0..count {
            let row = bench.agents.spawn().row();
            bench.draw_inputs(row);
        }
        Ok(bench)
    }

    /// Gives a twentieth of the agents new inputs. It belongs before each tick, outside its time.
    pub fn disturb(&mut self) {
        let count = self.agents.rows().row_count();
        for _ in 0..count / 20 {
            let row = self.random.below(count);
            self.draw_inputs(row);
        }
    }

    fn draw_inputs(&mut self, row: usize) {
        let (board, random) = (self.agents.blackboard_mut(), &mut self.random);
        self.reals
            .iter()
            .for_each(|&(key, values)| board.column_mut(key)[row] = random.below(values) as f32);
        self.counts
            .iter()
            .for_each(|&(key, values)| board.column_mut(key)[row] = random.below(values) as u8);
        self.flags.iter().for_each(|&(key, probability)| {
            board.column_mut(key)[row] = random.chance(probability)
        });
    }

    /// The measured work.
    ///
    /// # Errors
    /// Its population refuses the tick, which would be a bug.
    pub fn tick(&mut self, executor: &Executor) -> Result<(), DemoError> {
        Ok(self.agents.tick(Duration::from_millis(16), (), &(), executor)?)
    }

    /// The inputs, and `action`.
    pub fn blackboard(&self) -> &Blackboard {
        self.agents.blackboard()
    }

    /// The tree's state for each agent.
    pub fn bytes_per_agent(&self) -> usize {
        self.agents.tree().bytes_per_agent()
    }

    /// A hash of the variables and of every node's status.
    pub fn state_hash(&self) -> u64 {
        Snapshot::write(&mut Vec::new(), |out| self.agents.save(out)).state_hash()
    }
}
