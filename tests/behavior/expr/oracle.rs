//! A plain interpreter of syntax trees, one agent at a time. It uses a blackboard only as storage.

use std::collections::BTreeMap;

use phalanx::Handle;
use phalanx::blackboard::{Blackboard, BlackboardError, Scope, Type, Value, Variable};
use phalanx::expr::syntax::{AssignOp, BinaryOp, Expr, ExprKind, Link, Script, UnaryOp};
use phalanx::expr::{Constants, FaultKind};
use phalanx::math::Random;

use super::operations::{Outcome, Val, arithmetic, call, compare, each, lerp};
use super::typing::{Names, component, is_comparison, operator_of};

pub struct Oracle<'a> {
    pub board: Blackboard,
    /// Where others are read, if not in `board`.
    pub frozen: Option<Blackboard>,
    constants: &'a Constants,
    seed: u64,
    /// How many random numbers each row has drawn.
    draws: BTreeMap<usize, u64>,
    queue: Vec<(Handle, Variable, Option<BinaryOp>, Val)>,
}

/// What came of one agent's run.
pub struct Run {
    pub value: Outcome<Value>,
    /// Those of its queued writes that failed afterwards.
    pub refused: Vec<FaultKind>,
}

impl<'a> Oracle<'a> {
    /// `board` has the seed `seed`, and nobody has drawn from it.
    pub fn new(board: Blackboard, constants: &'a Constants, seed: u64) -> Self {
        Self { board, frozen: None, constants, seed, draws: BTreeMap::new(), queue: Vec::new() }
    }

    /// Runs a well-typed script for each agent in turn, and then makes the shared writes.
    pub fn run(&mut self, script: &Script, agents: &[Handle]) -> Vec<Run> {
        let values: Vec<_> = agents.iter().map(|&agent| self.script(script, agent)).collect();
        let mut runs: Vec<_> =
            values.into_iter().map(|value| Run { value, refused: Vec::new() }).collect();
        for (agent, variable, op, value) in std::mem::take(&mut self.queue) {
            if let Err(kind) = self.store(variable, None, op, value, agent) {
                runs[agents.iter().position(|&other| other == agent).unwrap()].refused.push(kind);
            }
        }
        runs
    }

    fn names(&self) -> Names<'_> {
        Names { board: &self.board, constants: self.constants }
    }

    fn script(&mut self, script: &Script, agent: Handle) -> Outcome<Value> {
        let (last, others) = script.statements().split_last().unwrap();
        for statement in others {
            self.eval(statement, agent)?;
        }
        self.eval(last, agent)?.stored_as(self.names().type_of(last).unwrap())
    }

    fn eval(&mut self, expr: &Expr, agent: Handle) -> Outcome {
        Ok(match expr.kind() {
            ExprKind::Integer(integer) => Val::Integer(*integer),
            ExprKind::Real(real) => Val::Real(*real),
            ExprKind::Bool(flag) => Val::Bool(*flag),
            ExprKind::Text(text) => Val::Text(text.clone()),
            ExprKind::Name(name) => match self.names().variable(name) {
                Some(variable) => self.read(variable, agent)?,
                None => Val::of(self.constants.get(name).unwrap()),
            },
            ExprKind::Field { base, name } => match self.eval(base, agent)? {
                Val::Handle(other) => self.read_other(other, name)?,
                vector => Val::Real(vector.components()[component(name).unwrap()]),
            },
            ExprKind::Call { function, arguments } => {
                let arguments = arguments.iter().map(|argument| self.eval(argument, agent));
                match (function.as_str(), &arguments.collect::<Outcome<Vec<_>>>()?[..]) {
                    ("random", []) => Val::Real(self.random(agent)),
                    ("random", [low, high]) => lerp(low, high, self.random(agent)),
                    ("alive", &[Val::Handle(other)]) => {
                        Val::Bool(self.board.rows().contains(other))
                    }
                    (_, arguments) => call(function, arguments),
                }
            }
            ExprKind::Unary { op, operand } => match (op, self.eval(operand, agent)?) {
                (UnaryOp::Not, value) => Val::Bool(!value.is_true()),
                (UnaryOp::Negate, value) => each(&value, &value, |value, _| -value),
                (_, value) => Val::Real(!value.whole()? as f64),
            },
            ExprKind::Chain { first, rest } => self.chain(first, rest, agent)?,
            ExprKind::Conditional { condition, then, otherwise } => {
                let branch = if self.eval(condition, agent)?.is_true() { then } else { otherwise };
                match (self.eval(branch, agent)?, self.names().type_of(expr)) {
                    (number, Some(Type::F64)) => Val::Real(number.real()),
                    (value, _) => value,
                }
            }
            ExprKind::Assign { target, op, value } => self.assign(target, *op, value, agent)?,
            other => panic!("no rule for {other:?}"),
        })
    }

    fn chain(&mut self, first: &Expr, rest: &[Link], agent: Handle) -> Outcome {
        let mut left = self.eval(first, agent)?;
        for Link { op, operand, .. } in rest {
            left = match op {
                BinaryOp::And => Val::Bool(left.is_true() && self.eval(operand, agent)?.is_true()),
                BinaryOp::Or => Val::Bool(left.is_true() || self.eval(operand, agent)?.is_true()),
                _ if is_comparison(*op) => match self.eval(operand, agent)? {
                    right if compare(&left, *op, &right)? => right,
                    _ => return Ok(Val::Bool(false)),
                },
                _ => arithmetic(&left, *op, &self.eval(operand, agent)?)?,
            };
        }
        Ok(if is_comparison(rest[0].op) { Val::Bool(true) } else { left })
    }

    fn assign(&mut self, target: &Expr, op: AssignOp, value: &Expr, agent: Handle) -> Outcome {
        let value = self.eval(value, agent)?;
        let (variable, component) = self.names().target(target).unwrap();
        if component.is_some() {
            self.read(variable, agent)?;
        }
        let shared = self.board.scope(variable) != Scope::Agent;
        let ty = if component.is_some() { Type::F32 } else { self.board.ty(variable) };
        let operand = match (operator_of(op), &value) {
            (None, _) => Val::of(&value.stored_as(ty)?),
            (_, number) if op == AssignOp::Divide && shared && number.real() == 0.0 => {
                return Err(FaultKind::DivisionByZero);
            }
            (_, Val::Vector(_)) if shared => Val::of(&value.stored_as(ty)?),
            _ => value.clone(),
        };
        if op != AssignOp::Define && !self.board.is_set(variable, agent).unwrap() {
            return Err(FaultKind::Unset);
        }
        if !shared {
            return self.store(variable, component, operator_of(op), operand, agent);
        }
        self.queue.push((agent, variable, operator_of(op), operand));
        Ok(value)
    }

    /// Returns what was stored.
    fn store(
        &mut self,
        variable: Variable,
        component: Option<usize>,
        op: Option<BinaryOp>,
        mut value: Val,
        agent: Handle,
    ) -> Outcome {
        let part =
            |whole: Val| component.map_or(whole.clone(), |c| Val::Real(whole.components()[c]));
        if let Some(op) = op {
            value = arithmetic(&part(self.read(variable, agent)?), op, &value)?;
        }
        if let Some(component) = component {
            let mut components = self.read(variable, agent)?.components().to_vec();
            components[component] = value.real();
            value = Val::Vector(components);
        }
        let stored = value.stored_as(self.board.ty(variable))?;
        self.board.set_value(variable, agent, stored.clone()).unwrap();
        Ok(part(Val::of(&stored)))
    }

    fn read(&self, variable: Variable, agent: Handle) -> Outcome {
        read(&self.board, variable, agent)
    }

    fn read_other(&self, other: Handle, name: &str) -> Outcome {
        let board = self.frozen.as_ref().unwrap_or(&self.board);
        if !board.rows().contains(other) {
            return Err(FaultKind::NotAlive);
        }
        Ok(match read(board, board.find(name).map_err(|_| FaultKind::Unset)?, other)? {
            Val::Integer(integer) => Val::Real(integer as f64),
            value => value,
        })
    }

    /// An agent's next number.
    pub fn random(&mut self, agent: Handle) -> f64 {
        let draws = self.draws.entry(agent.row()).or_default();
        *draws += 1;
        let bits = Random::at(self.seed, agent.to_bits(), *draws - 1).bits();
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }
}

fn read(board: &Blackboard, variable: Variable, agent: Handle) -> Outcome {
    match board.value(variable, agent) {
        Ok(value) => Ok(Val::of(&value)),
        Err(BlackboardError::Unset { .. }) => Err(FaultKind::Unset),
        // A `u64` beyond the language's integers.
        Err(_) => Err(FaultKind::DoesNotFit),
    }
}
