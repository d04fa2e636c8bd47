//! From a definition to flat arrays.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;

use super::def::{ControllerDef, MachineDef, StateId};
use super::error::{ControllerError, Mistake, Place};
use super::variable_name;
use crate::Suggestion;
use crate::animation::{ClipId, Crowd, LayerId, ParameterId, Wrap};
use crate::blackboard::{Blackboard, BlackboardError, Data, Scope, Type, Variable};
use crate::expr::syntax::Script;
use crate::expr::{Constants, Names, Program, Usage};

#[derive(Debug, Default)]
pub(super) struct Code {
    pub machines: Vec<Machine>,
    /// Each text is compiled once.
    pub conditions: Vec<Program>,
    pub triggers: Vec<Variable>,
    /// Parameters that expressions read, with the variables that stand for them.
    pub readings: Vec<(ParameterId, Variable)>,
    pub parameters: Vec<(ParameterId, Program)>,
}

#[derive(Debug)]
pub(super) struct Machine {
    pub layer: LayerId,
    /// It holds a [`StateId`], or 0 before the first step.
    pub state: Variable,
    /// The phase in the step before, in states that loop and have an exit time.
    pub phase: Variable,
    pub states: Vec<State>,
    /// Those of them that a transition with an exit time leaves.
    pub timed: Vec<usize>,
    /// By falling priority. One that leaves several states is there for each.
    pub transitions: Vec<Transition>,
}

#[derive(Debug)]
pub(super) struct State {
    pub id: StateId,
    pub clips: Vec<ClipId>,
    pub wrap: Wrap,
    pub speed: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Transition {
    pub from: Option<usize>,
    pub to: usize,
    /// Indices into the [`Code`].
    pub condition: Option<usize>,
    pub trigger: Option<usize>,
    pub exit_time: Option<f32>,
    pub fade: f32,
    pub priority: i32,
    pub interrupts: bool,
    pub keeps_phase: bool,
}

impl ControllerDef {
    /// Adds those of its triggers that a blackboard lacks, so that a tree which sets them can be compiled.
    ///
    /// # Errors
    /// The blackboard is full.
    pub fn add_variables(&self, board: &mut Blackboard) -> Result<(), BlackboardError> {
        let transitions = self.machines.iter().flat_map(|machine| &machine.transitions);
        for trigger in transitions.filter_map(|it| it.trigger.as_deref()) {
            if board.lookup(trigger).is_none() {
                board.add(trigger, false)?;
            }
        }
        Ok(())
    }
}

/// It adds the variables that the machines need, unless it fails.
pub(super) fn compile(
    def: &ControllerDef,
    crowd: &Crowd,
    board: &mut Blackboard,
) -> Result<Code, ControllerError> {
    board.transaction(|board| {
        let (code, known, mistakes) = Default::default();
        let mut compiler =
            Compiler { def, crowd, board, code, known, mistakes, place: Place::Machine(0) };
        for (index, machine) in def.machines.iter().enumerate() {
            let machine = compiler.machine(index, machine);
            compiler.code.machines.extend(machine);
        }
        for (index, (name, text)) in def.parameters.iter().enumerate() {
            compiler.place = Place::Parameter(index);
            let id = compiler.check(crowd.find_parameter(name));
            let program = compiler.expression(text, Usage::As(Type::F64));
            compiler.code.parameters.extend(id.zip(program));
        }
        let Compiler { code, mistakes, .. } = compiler;
        if mistakes.is_empty() { Ok(code) } else { Err(ControllerError(mistakes)) }
    })
}

struct Compiler<'a> {
    def: &'a ControllerDef,
    crowd: &'a Crowd,
    board: &'a mut Blackboard,
    code: Code,
    /// The conditions so far, by their text.
    known: BTreeMap<&'a str, usize>,
    mistakes: Vec<Mistake>,
    place: Place,
}

impl<'a> Compiler<'a> {
    fn refuse<T>(&mut self, cause: impl Display) -> Option<T> {
        let ControllerDef { machines, parameters } = self.def;
        let part = match self.place {
            Place::Machine(at) => format!("machine `{}`", machines[at].layer),
            Place::State(at, state) => format!("state `{}`", machines[at].states[state].name),
            Place::Transition(at, it) => {
                format!("transition to `{}`", machines[at].transitions[it].to)
            }
            Place::Parameter(at) => format!("parameter `{}`", parameters[at].0),
        };
        self.mistakes.push(Mistake { place: self.place, message: format!("{part}: {cause}") });
        None
    }

    fn check<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_or_else(|cause| self.refuse(cause), Some)
    }

    fn require(&mut self, holds: bool, cause: &str) -> Option<()> {
        self.check(holds.then_some(()).ok_or(cause))
    }

    /// One of each character's own, which is added if it is missing.
    fn variable<T: Data + Default>(&mut self, name: &str) -> Option<Variable> {
        let key = match self.board.lookup(name) {
            Some(_) => self.board.key::<T>(name),
            None => self.board.add(name, T::default()),
        };
        let key = self.check(key)?;
        self.require(
            self.board.scope(key) == Scope::Agent,
            "a trigger must be each character's own",
        )?;
        Some(key.into())
    }

    fn machine(&mut self, index: usize, def: &'a MachineDef) -> Option<Machine> {
        self.place = Place::Machine(index);
        let is_sized = (1..=MachineDef::MAX_STATES).contains(&def.states.len());
        self.require(is_sized, "it must have from 1 to 1,024 states")?;
        let is_first = self.def.machines[..index].iter().all(|other| other.layer != def.layer);
        self.require(is_first, "its layer has another");
        let layer = self.check(self.crowd.find_layer(&def.layer));
        let state = self.variable::<u32>(&variable_name(&def.layer, "state"));
        let phase = self.variable::<f32>(&variable_name(&def.layer, "phase"));

        let mut states: Vec<State> = Vec::new();
        for (at, own) in def.states.iter().enumerate() {
            self.place = Place::State(index, at);
            let id = StateId::named(&own.name);
            self.require(
                states.iter().all(|it| it.id != id),
                "another has its name, or one with the same hash",
            );
            self.require(own.speed.is_finite(), "its speed is not finite");
            let clips =
                own.clips.iter().filter_map(|it| self.check(self.crowd.find_clip(it))).collect();
            states.push(State { id, clips, wrap: own.wrap, speed: own.speed });
        }

        let (indices, mut transitions) =
            (BTreeMap::from_iter(def.states.iter().map(|it| &*it.name).zip(0..)), Vec::new());
        for (at, own) in def.transitions.iter().enumerate() {
            self.place = Place::Transition(index, at);
            let mut find = |name: &str| {
                let nearest = || Suggestion::among(name, indices.keys().copied());
                let found = indices.get(name).copied();
                found.or_else(|| {
                    self.refuse(format_args!("there is no state `{name}`{}", nearest()))
                })
            };
            let (to, sources) = (find(&own.to), Vec::from_iter(own.from.iter().map(|it| find(it))));
            self.require(
                own.fade >= 0.0 && own.fade.is_finite(),
                "its fade must be finite, and not negative",
            );
            self.require(
                own.exit_time.is_none_or(|it| (0.0..=1.0).contains(&it)),
                "its exit time must be from 0 to 1",
            );
            let condition = own.condition.as_deref().and_then(|text| self.condition(text));
            let trigger = own.trigger.as_deref().and_then(|name| self.trigger(name));
            let Some(to) = to else { continue };
            for from in if sources.is_empty() { vec![None] } else { sources } {
                let super::TransitionDef {
                    exit_time, fade, priority, interrupts, keeps_phase, ..
                } = *own;
                transitions.push(Transition {
                    from,
                    to,
                    condition,
                    trigger,
                    exit_time,
                    fade,
                    priority,
                    interrupts,
                    keeps_phase,
                });
            }
        }
        transitions.sort_by_key(|it| std::cmp::Reverse(it.priority));
        let sources = std::collections::BTreeSet::from_iter(
            transitions.iter().filter(|it| it.exit_time.is_some()).map(|it| it.from),
        );
        let timed = (0..states.len())
            .filter(|&it| sources.contains(&None) || sources.contains(&Some(it)))
            .collect();
        Some(Machine { layer: layer?, state: state?, phase: phase?, states, timed, transitions })
    }

    fn trigger(&mut self, name: &str) -> Option<usize> {
        let (variable, triggers) = (self.variable::<bool>(name)?, &mut self.code.triggers);
        triggers.iter().position(|&it| it == variable).or_else(|| {
            triggers.push(variable);
            Some(triggers.len() - 1)
        })
    }

    fn condition(&mut self, text: &'a str) -> Option<usize> {
        if !self.known.contains_key(text) {
            let program = self.expression(text, Usage::Condition)?;
            self.known.insert(text, self.code.conditions.len());
            self.code.conditions.push(program);
        }
        self.known.get(text).copied()
    }

    /// A name that is no variable's may be a parameter's.
    fn expression(&mut self, text: &str, usage: Usage) -> Option<Program> {
        let (script, crowd, constants) =
            (self.check(Script::parse(text))?, self.crowd, &Constants::new());
        self.require(!script.assigns(), "its expression may not assign")?;
        // A compiler stops at the first name that it lacks, so each round adds one.
        loop {
            let (board, missing) = (&*self.board, RefCell::new(None));
            let resolve = |name: &str| {
                let name = name.strip_prefix('@').unwrap_or(name);
                let Some(id) =
                    board.lookup(name).is_none().then(|| crowd.find_parameter(name).ok()).flatten()
                else {
                    return name.to_owned();
                };
                let stand_in = variable_name(name, "parameter");
                if self.code.readings.iter().all(|it| it.0 != id) {
                    missing.replace(Some((id, stand_in.clone())));
                }
                stand_in
            };
            let program =
                Program::link(&script, Names { board, constants, resolve: &resolve }, usage);
            let Some((id, name)) = missing.into_inner() else {
                let program = self.check(program)?;
                self.require(
                    program.fields().next().is_none(),
                    "its expression may not read another character",
                )?;
                return Some(program);
            };
            let variable = self.variable::<f32>(&name)?;
            self.code.readings.push((id, variable));
        }
    }
}
