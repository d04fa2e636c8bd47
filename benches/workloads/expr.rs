//! Expressions over the `f32` columns of a population.

use phalanx::Executor;
use phalanx::blackboard::{Blackboard, Type};
use phalanx::expr::{Evaluator, Program};
use phalanx::math::Random;

pub const VARIABLES: [&str; 4] = ["hp", "threat", "armor", "range"];

/// A name and a source.
pub type Case = (&'static str, &'static str);

pub const COMPARISON: Case = ("comparison", "hp < threat");
pub const ARITHMETIC: Case = ("arithmetic", "(hp + armor * 2) / (range + 1) - threat * 0.5");

pub struct Population {
    pub board: Blackboard,
    program: Program,
    evaluator: Evaluator,
    executor: Executor,
    truths: Vec<u64>,
    reals: Vec<f64>,
}

impl Population {
    /// Agents with random values, for whom `source` has been evaluated once and checked.
    pub fn new(source: &str, count: usize, executor: Executor) -> Self {
        let (mut board, mut random) = (Blackboard::new(), Random::new(1));
        let agents: Vec<_> = (0..count).map(|_| board.spawn()).collect();
        for name in VARIABLES {
            let key = board.add(name, 0.0_f32).unwrap();
            board.column_mut(key).fill_with(|| random.real(0.0, 100.0));
        }
        let mut population = Self {
            program: Program::compile(source, &mut board).unwrap(),
            board,
            evaluator: Evaluator::new(),
            executor,
            truths: vec![0; count.div_ceil(64)],
            reals: vec![0.0; count],
        };
        population.evaluate();
        for (agent, value) in agents.into_iter().zip(population.values()) {
            let Self { program, board, evaluator, .. } = &mut population;
            assert_eq!(evaluator.eval(program, board, agent).unwrap().as_real(), Some(value));
        }
        population
    }

    /// The measured work.
    pub fn evaluate(&mut self) {
        let Self { board, program, evaluator, executor, truths, reals } = self;
        match program.ty() {
            Type::Bool => evaluator.test(program, board, None, truths, executor),
            _ => evaluator.reals(program, board, None, reals, executor),
        }
        .unwrap();
    }

    /// Each agent's latest value; 1 or 0 for a condition.
    pub fn values(&self) -> Vec<f64> {
        let value = |row: usize| match self.program.ty() {
            Type::Bool => (self.truths[row / 64] >> (row % 64) & 1) as f64,
            _ => self.reals[row],
        };
        (0..self.reals.len()).map(value).collect()
    }
}
