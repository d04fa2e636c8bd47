//! Checks a script's every way of being run against the oracle. The fuzzer does the same.

use phalanx::blackboard::{Blackboard, Stamp, Type, Value};
use phalanx::expr::syntax::Script;
use phalanx::expr::{EvalError, Evaluator, FaultKind, Program};
use phalanx::math::Random;
use phalanx::{Backend, Executor, Handle};

use super::operations::Val;
use super::oracle::{Oracle, Run};
use super::typing::{Names, is_number};
use super::{properties, world};

pub fn on_every_backend(executor: &Executor) -> Vec<Executor> {
    Backend::available().map(|backend| executor.clone().with_backend(backend).unwrap()).collect()
}

/// Compiles `script` against `board`, and runs it for agents that `seed` picks. Returns whether it is well-typed.
pub fn check(script: &Script, board: &Blackboard, seed: u64, executors: &[Executor]) -> bool {
    let (mut board, constants) = (board.clone(), world::constants());
    board.set_seed(seed);
    let compiled = Program::compile_with(script, &mut board, &constants);
    let names = Names { board: &board, constants: &constants };
    let ty = script.statements().iter().try_fold(Type::Bool, |_, last| names.type_of(last));
    let program = match compiled {
        Ok(program) => program,
        Err(error) => {
            assert_eq!(ty, None, "`{script}` was refused: {error}");
            properties::is_well_formed(&error, script.source());
            return false;
        }
    };
    assert_eq!(Some(program.ty()), ty, "the type of `{script}`");

    let random = &mut Random::at(seed, 1, 0);
    let share = world::pick(random, &[1.0, 1.0, 0.5, 0.1]);
    let agents = board.rows().handles().filter(|_| share == 1.0 || random.chance(share)).collect();
    let case = Case { script, program, board: &board, agents };
    case.one_at_a_time(Oracle::new(board.clone(), &constants, seed));
    case.together(Oracle::new(board.clone(), &constants, seed), executors);
    true
}

struct Case<'a> {
    script: &'a Script,
    program: Program,
    board: &'a Blackboard,
    agents: Vec<Handle>,
}

impl Case<'_> {
    fn one_at_a_time(&self, mut oracle: Oracle<'_>) {
        let (mut board, mut evaluator) = (self.board.clone(), Evaluator::new());
        for &agent in &self.agents {
            let runs = oracle.run(self.script, &[agent]);
            let got = evaluator.eval(&self.program, &mut board, agent);
            self.same_faults(&evaluator, &[agent], &runs);
            match (got, &runs[0].value) {
                (Ok(got), Ok(want)) => {
                    self.same_value(&got, want, format_args!("row {}", agent.row()))
                }
                (Err(EvalError::Fault(fault)), _) => assert!(evaluator.faults().contains(&fault)),
                (got, want) => panic!("`{}` gave {got:?}, not {want:?}", self.script),
            }
        }
        let draws = self.next_draws(&mut oracle);
        self.same_state(board, &oracle.board, &draws);
    }

    fn together(&self, mut oracle: Oracle<'_>, executors: &[Executor]) {
        const UNTOUCHED: f64 = -7.25;
        oracle.frozen = Some(oracle.board.clone());
        let runs = oracle.run(self.script, &self.agents);
        let draws = self.next_draws(&mut oracle);
        let (program, rows) = (&self.program, self.board.rows().row_count());
        let mut mask = vec![0u64; rows.div_ceil(64)];
        let (mut want_truths, mut want_reals) = (mask.clone(), vec![UNTOUCHED; rows]);
        let numeric = is_number(program.ty());
        let testable = numeric || program.ty() == Type::Handle;
        for (agent, run) in self.agents.iter().zip(&runs) {
            let (block, bit) = (agent.row() / 64, agent.row() % 64);
            mask[block] |= 1 << bit;
            if let Ok(value) = &run.value {
                want_truths[block] |= u64::from(testable && Val::of(value).is_true()) << bit;
                want_reals[agent.row()] = value.as_real().unwrap_or(UNTOUCHED);
            }
        }
        let agents = Some(&mask[..]).filter(|&mask| mask != self.board.rows().alive_mask());

        let mut evaluator = Evaluator::new();
        for executor in executors {
            let mut run = |call: &mut dyn FnMut(&mut Evaluator, &mut Blackboard)| {
                let mut board = self.board.clone();
                call(&mut evaluator, &mut board);
                self.same_faults(&evaluator, &self.agents, &runs);
                self.same_state(board, &oracle.board, &draws);
            };
            if numeric {
                let mut reals = vec![UNTOUCHED; rows];
                run(&mut |evaluator, board| {
                    evaluator.reals(program, board, agents, &mut reals, executor).unwrap()
                });
                for (row, (&got, &want)) in reals.iter().zip(&want_reals).enumerate() {
                    self.same_value(
                        &got.into(),
                        &want.into(),
                        format_args!("row {row} on {executor:?}"),
                    );
                }
            }
            if testable {
                let mut truths = vec![!0; mask.len()];
                run(&mut |evaluator, board| {
                    evaluator.test(program, board, agents, &mut truths, executor).unwrap()
                });
                assert_eq!(truths, want_truths, "`{}` on {executor:?}", self.script);
            } else {
                run(&mut |evaluator, board| {
                    evaluator.run(program, board, agents, executor).unwrap()
                });
            }
        }
    }

    fn same_faults(&self, evaluator: &Evaluator, agents: &[Handle], runs: &[Run]) {
        let key = |row: usize, kind: FaultKind| (row, kind as u8);
        let mut want = Vec::new();
        for (agent, run) in agents.iter().zip(runs) {
            let kinds = run.value.as_ref().err().into_iter().chain(&run.refused);
            want.extend(kinds.map(|&kind| (agent.row(), kind)));
        }
        let mut got: Vec<_> =
            evaluator.faults().iter().map(|fault| (fault.row, fault.kind)).collect();
        assert!(got.is_sorted_by_key(|&(row, _)| row));
        for faults in [&mut got, &mut want] {
            faults.sort_by_key(|&(row, kind)| key(row, kind));
        }
        let at = got.iter().zip(&want).take_while(|(got, want)| got == want).count();
        assert_eq!(got.get(at), want.get(at), "a fault of `{}`", self.script);
    }

    /// Bit for bit, but for the payloads of NaNs.
    fn same_value(&self, got: &Value, want: &Value, place: std::fmt::Arguments<'_>) {
        let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        let equal = match (got, want) {
            (Value::Real(got), Value::Real(want)) => same(*got, *want),
            _ if got.ty() != want.ty() || got.components().is_empty() => got == want,
            _ => got
                .components()
                .iter()
                .zip(want.components())
                .all(|(&a, &b)| same(a.into(), b.into())),
        };
        assert!(equal, "`{}` gave {got:?}, not {want:?}, for {place}", self.script);
    }

    /// The next random number of every agent.
    fn next_draws(&self, oracle: &mut Oracle<'_>) -> Vec<f64> {
        self.board.rows().handles().map(|agent| oracle.random(agent)).collect()
    }

    /// Compares the variables that the script names, their counts of writes, and random streams.
    fn same_state(&self, mut got: Blackboard, want: &Blackboard, draws: &[f64]) {
        let source = self.script.source();
        for variable in want.variables().filter(|&variable| source.contains(want.name(variable))) {
            let name = want.name(variable);
            for agent in want.rows().handles() {
                let place = format_args!("`{name}` in row {}", agent.row());
                match (got.value(variable, agent), want.value(variable, agent)) {
                    (Ok(got), Ok(want)) => self.same_value(&got, &want, place),
                    (got, want) => assert_eq!(got, want, "{place} after `{source}`"),
                }
                let mut seen = Stamp::default();
                if want.written_since(variable, agent, &mut seen).is_ok() {
                    let differs = got.written_since(variable, agent, &mut seen).unwrap();
                    assert!(!differs, "the writes of {place} after `{source}`");
                }
            }
        }
        if source.contains("random") {
            let (draw, mut evaluator) =
                (Program::compile("random()", &mut got).unwrap(), Evaluator::new());
            for (agent, &next) in want.rows().handles().zip(draws) {
                assert_eq!(
                    evaluator.eval(&draw, &mut got, agent),
                    Ok(next.into()),
                    "after `{source}`"
                );
            }
        }
    }
}
