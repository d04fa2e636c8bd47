//! The oracle's population: what each of a host's commands does.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use phalanx::Handle;
use phalanx::behavior::{ContactPhase, Hook, Phase, Reset, Signal, Status, TreeSet};
use phalanx::blackboard::Blackboard;
use phalanx::expr::{Evaluator, Program};

use super::plan::{Plan, plans};
use super::{Agent, Claim, Memory, Run};
use crate::walk::rig::{Command, History};

pub struct Oracle {
    pub board: Blackboard,
    pub histories: Vec<History>,
    /// The types of node that were ticked, the attributes that were evaluated, and a few rules.
    pub reached: BTreeSet<String>,
    plans: Vec<Plan>,
    agents: BTreeMap<usize, Agent>,
    evaluator: Evaluator,
    random: Program,
    signals: Vec<(Handle, Signal)>,
    /// How many agents have each interval and turn.
    turns: BTreeMap<(u64, u64), usize>,
    phase: Phase,
    ticks: u64,
    now: u64,
}

impl Oracle {
    pub fn new(trees: &TreeSet, mut board: Blackboard) -> Self {
        Self {
            plans: plans(trees, &mut board),
            random: Program::compile("random()", &mut board).unwrap(),
            board,
            histories: Vec::new(),
            reached: BTreeSet::new(),
            agents: BTreeMap::new(),
            evaluator: Evaluator::new(),
            signals: Vec::new(),
            turns: BTreeMap::new(),
            phase: Phase::Update,
            ticks: 0,
            now: 0,
        }
    }

    pub fn node_count(&self) -> usize {
        self.plans.len()
    }

    pub fn statuses(&self, agent: Handle) -> Vec<Option<Status>> {
        self.agents[&agent.row()].statuses.clone()
    }

    fn each(&mut self, who: &[Handle], mut visit: impl FnMut(&mut Run<'_>)) {
        for agent in who {
            visit(&mut Run {
                plans: &self.plans,
                agent: self.agents.get_mut(&agent.row()).unwrap(),
                board: &mut self.board,
                evaluator: &mut self.evaluator,
                random: &self.random,
                history: &mut self.histories[agent.row()],
                reached: &mut self.reached,
                now: self.now,
                step: Duration::ZERO,
                dt: Duration::ZERO,
            });
        }
    }

    pub fn apply(&mut self, command: &Command) {
        match command {
            Command::Spawn => self.spawn(),
            Command::Despawn(who) => {
                self.each(who, |run| {
                    run.halt(0);
                    run.tell_where(Hook::Despawn, |_, _| true);
                });
                for &agent in who {
                    self.set_interval(agent, 1);
                    self.agents.remove(&agent.row());
                    self.board.despawn(agent).unwrap();
                }
            }
            Command::Pause(who) => self.each(who, |run| run.set_paused(true, Hook::Pause)),
            Command::Resume(who) => self.each(who, |run| run.set_paused(false, Hook::Resume)),
            Command::Halt(who, node) => self.each(who, |run| run.halt(*node)),
            Command::ResetBranch(who, node) => self.each(who, |run| run.reset(*node, false)),
            Command::Reset(who, what) => {
                self.each(who, |run| run.reset(0, *what == Reset::TreeAndBlackboard))
            }
            Command::Interval(agent, interval) => self.set_interval(*agent, *interval as u64),
            Command::Post(agent, signal) => self.signals.push((*agent, *signal)),
            Command::Set(agent, name, value) => {
                self.board.set_value(self.board.find(name).unwrap(), *agent, value.clone()).unwrap()
            }
            Command::ThinkIn(phase) => self.phase = *phase,
            Command::Run(phase, dt) => self.run_phase(*phase, *dt),
        }
    }

    fn spawn(&mut self) {
        let (handle, nodes) = (self.board.spawn(), self.plans.len());
        let (statuses, memories) = (vec![None; nodes], vec![Memory::default(); nodes]);
        let agent = Agent {
            handle,
            statuses,
            memories,
            clock: 0,
            last_thought: 0,
            paused: false,
            interval: 1,
            turn: 0,
        };
        self.agents.insert(handle.row(), agent);
        self.histories.resize(self.board.rows().row_count(), History::new());
        self.each(&[handle], |run| run.tell_where(Hook::Spawn, |_, _| true));
    }

    fn set_interval(&mut self, agent: Handle, interval: u64) {
        let (agent, turns) = (self.agents.get_mut(&agent.row()).unwrap(), &mut self.turns);
        if agent.interval != interval {
            turns
                .entry((agent.interval, agent.turn))
                .and_modify(|count| *count = count.saturating_sub(1));
            let members = |&turn: &u64| turns.get(&(interval, turn)).copied().unwrap_or(0);
            (agent.interval, agent.turn) = (interval, (0..interval).min_by_key(members).unwrap());
            *turns.entry((interval, agent.turn)).or_default() += 1;
        }
    }

    fn run_phase(&mut self, phase: Phase, step: Duration) {
        let awake: Vec<_> = self.agents.values().filter(|a| !a.paused).map(|a| a.handle).collect();
        for (agent, signal) in std::mem::take(&mut self.signals) {
            if self.agents.get(&agent.row()).is_some_and(|a| a.handle == agent && !a.paused) {
                self.each(&[agent], |run| {
                    run.tell_where(Hook::Signal(signal), |running, ran| match signal {
                        Signal::Contact { phase: ContactPhase::Stay, .. } => running,
                        Signal::Contact { .. } => ran,
                        _ => running || ran,
                    })
                });
            }
        }
        if phase == self.phase {
            let ticks = self.ticks;
            self.now += step.as_nanos() as u64;
            self.each(&awake, |run| run.think(ticks, step));
            self.settle_claims();
            self.ticks += 1;
        }
        let hook = match phase {
            Phase::FixedUpdate => Hook::FixedUpdate,
            Phase::LateUpdate => Hook::LateUpdate,
            _ => return,
        };
        self.each(&awake, |run| run.tell_where(hook, |running, _| running));
    }

    fn settle_claims(&mut self) {
        let (mut taken, mut line) = (BTreeMap::new(), Vec::new());
        for agent in self.agents.values_mut() {
            for (node, memory) in agent.memories.iter_mut().enumerate() {
                let thing = (self.plans[node].text("resource").ok_or(node), memory.key);
                let place = memory.place.filter(|place| place.kept_until >= self.now);
                if memory.claim == Claim::Holding {
                    *taken.entry(thing).or_insert(0) += 1;
                } else if place.is_some() || memory.claim != Claim::None {
                    line.push((place.map_or(u64::MAX, |place| place.since), thing, memory));
                }
            }
        }
        line.sort_by_key(|&(since, ..)| since);
        for (since, thing, memory) in line {
            let taken = taken.entry(thing).or_insert(0);
            let (is_asking, has_room) = (memory.claim == Claim::Asking, *taken < memory.count);
            *taken += i64::from(has_room && (is_asking || since != u64::MAX));
            match (has_room, is_asking) {
                (true, true) => (memory.claim, memory.place) = (Claim::Holding, None),
                (true, false) => memory.claim = Claim::None,
                (false, true) => memory.claim = Claim::Refused,
                (false, false) => {}
            }
        }
    }
}

impl Run<'_> {
    fn think(&mut self, tick: u64, step: Duration) {
        let agent = &mut *self.agent;
        agent.clock += step.as_nanos() as u64;
        if tick % agent.interval == agent.turn {
            let then = std::mem::replace(&mut agent.last_thought, agent.clock);
            (self.step, self.dt) = (step, Duration::from_nanos(agent.clock - then));
            agent.memories.iter_mut().for_each(|memory| memory.ran = false);
            self.tick(0);
        }
    }

    /// `reaches` is told whether a node is running, and whether it ran in the latest tick.
    fn tell_where(&mut self, hook: Hook, reaches: impl Fn(bool, bool) -> bool) {
        for node in 0..self.plans.len() {
            if reaches(self.is_running(node), self.memory(node).ran) {
                self.tell(node, hook);
            }
        }
    }

    fn set_paused(&mut self, paused: bool, hook: Hook) {
        if std::mem::replace(&mut self.agent.paused, paused) != paused {
            self.tell_where(hook, |running, _| running);
        }
    }

    fn reset(&mut self, root: usize, variables: bool) {
        self.halt(root);
        if variables {
            self.board.reset(self.agent.handle).unwrap();
        }
        for node in root..self.plan(root).end {
            self.clear(node);
            self.agent.statuses[node] = None;
            self.tell(node, Hook::Reset);
        }
    }
}
