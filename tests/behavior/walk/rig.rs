//! A population of probes on the engine, and all that happens to each of its rows.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use phalanx::behavior::{Agents, EventKind, Hook, NodeId, Phase, Reset, Signal, Status, TreeSet};
use phalanx::blackboard::{Blackboard, Value};
use phalanx::expr::FaultKind;
use phalanx::snapshot::{Persist, Section};
use phalanx::{Executor, Handle};

use crate::walk::probes::{Call, MARKER, Probe, registry};

pub const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Call(Call),
    Emit(String, Option<Value>),
    Log(Value, Option<Value>),
    Fault(FaultKind),
}

/// What happened in a row, each with the depth-first index of its node.
pub type History = Vec<(usize, Seen)>;

/// What a host can do. A node is named by its depth-first index.
#[derive(Clone, Debug)]
pub enum Command {
    Spawn,
    Despawn(Vec<Handle>),
    Pause(Vec<Handle>),
    Resume(Vec<Handle>),
    Halt(Vec<Handle>, usize),
    ResetBranch(Vec<Handle>, usize),
    Reset(Vec<Handle>, Reset),
    Interval(Handle, usize),
    Post(Handle, Signal),
    Set(Handle, &'static str, Value),
    ThinkIn(Phase),
    Run(Phase, Duration),
}

pub struct Rig {
    pub agents: Agents<Probe>,
    pub histories: Vec<History>,
    pub executor: Executor,
    calls: Vec<VecDeque<Call>>,
    indices: BTreeMap<NodeId, usize>,
    phase: Phase,
    /// How many of the population's events are in the histories, and how many its next tick drops.
    read: usize,
    published: usize,
}

impl Rig {
    pub fn new(trees: &TreeSet, board: Blackboard) -> Self {
        let agents = Agents::compile(trees, &registry(), board).unwrap_or_else(|e| panic!("{e}"));
        let indices = agents.tree().nodes().iter().map(|node| node.id).zip(0..).collect();
        let (histories, calls, executor) = (Vec::new(), Vec::new(), Executor::serial());
        Self {
            agents,
            histories,
            executor,
            calls,
            indices,
            phase: Phase::Update,
            read: 0,
            published: 0,
        }
    }

    /// Takes on a snapshot of agents that think in `phase`, and forgets all that has happened.
    #[allow(dead_code, reason = "the tests of snapshots use it")]
    pub fn restore(&mut self, from: Section<'_>, phase: Phase) {
        self.agents.restore(from).unwrap_or_else(|e| panic!("{e}"));
        self.calls = vec![VecDeque::new(); self.agents.rows().row_count()];
        self.histories = vec![History::new(); self.calls.len()];
        (self.phase, self.read, self.published) = (phase, 0, 0);
    }

    pub fn apply(&mut self, command: &Command) {
        let (agents, calls) = (&mut self.agents, &mut self.calls[..]);
        let id = |agents: &Agents<Probe>, node: usize| agents.tree().nodes()[node].id;
        match command {
            Command::Spawn => {
                agents.spawn();
                self.calls.resize(agents.rows().row_count(), VecDeque::new());
                self.histories.resize(self.calls.len(), History::new());
            }
            Command::Despawn(who) => agents.despawn(who, calls, &()).unwrap(),
            Command::Pause(who) => agents.pause(who, calls, &()).unwrap(),
            Command::Resume(who) => agents.resume(who, calls, &()).unwrap(),
            Command::Halt(who, node) => agents.halt(who, id(agents, *node), calls, &()).unwrap(),
            Command::ResetBranch(who, node) => {
                agents.reset(who, Reset::Branch(id(agents, *node)), calls, &()).unwrap()
            }
            Command::Reset(who, what) => agents.reset(who, *what, calls, &()).unwrap(),
            Command::Interval(agent, interval) => agents.set_interval(*agent, *interval).unwrap(),
            Command::Post(agent, signal) => agents.post(*agent, *signal).unwrap(),
            Command::Set(agent, name, value) => {
                let board = agents.blackboard_mut();
                board.set_value(board.find(name).unwrap(), *agent, value.clone()).unwrap();
            }
            Command::ThinkIn(phase) => {
                agents.set_phase(*phase);
                self.phase = *phase;
            }
            Command::Run(phase, dt) => {
                agents.run_phase(*phase, *dt, calls, &(), &self.executor).unwrap();
                if *phase == self.phase {
                    self.read -= std::mem::replace(&mut self.published, agents.events().len());
                }
            }
        }
        for event in &self.agents.events()[self.read..] {
            let row = event.agent.row();
            let seen = match event.kind.clone() {
                EventKind::Emit { event, .. } if event.as_str() == MARKER => {
                    Seen::Call(self.calls[row].pop_front().unwrap())
                }
                EventKind::Emit { event, value, .. } => {
                    Seen::Emit(event.as_str().to_owned(), value)
                }
                EventKind::Log { message, value, .. } => Seen::Log(message, value),
                EventKind::Fault(fault) => Seen::Fault(fault.kind()),
                other => panic!("{other:?}"),
            };
            self.histories[row].push((self.indices[&event.node], seen));
        }
        self.read = self.agents.events().len();
    }
}

/// Traces that can be worked out by hand.
impl Rig {
    /// `count` agents on the tree `root`, which may write `<a says="RS"/>` for an `Act` named `a`:
    /// `a` to `d` are actions and `p` to `r` conditions. `rest` stands beside the tree. Each agent has
    /// the numbers `x` and `y`, which start at 0.
    pub fn with(root: &str, rest: &str, count: usize) -> Self {
        let mut xml = format!(
            r#"<root BTCPP_format="4" main_tree_to_execute="Main">
            <BehaviorTree ID="Main">{root}</BehaviorTree>{rest}</root>"#
        );
        for (names, id) in [("abcd", "Act"), ("pqr", "Ask")] {
            for name in names.chars() {
                xml = xml.replace(&format!("<{name} "), &format!("<{id} name='{name}' "));
            }
        }
        let mut board = Blackboard::new();
        board.add("x", 0.0f64).unwrap();
        board.add("y", 0.0f64).unwrap();
        let mut rig = Self::new(&xml.parse().unwrap(), board);
        (0..count).for_each(|_| rig.apply(&Command::Spawn));
        rig
    }

    pub fn of(root: &str) -> Self {
        Self::with(root, "", 1)
    }

    pub fn agent(&self, row: usize) -> Handle {
        self.agents.rows().handle(row).unwrap()
    }

    pub fn set(&mut self, row: usize, name: &'static str, value: impl Into<Value>) {
        self.apply(&Command::Set(self.agent(row), name, value.into()));
    }

    pub fn number(&self, row: usize, name: &str) -> Option<f64> {
        let board = self.agents.blackboard();
        board.value(board.find(name).unwrap(), self.agent(row)).ok()?.as_real()
    }

    /// Empties a row's history into words. Without `hooks`, halts are the only ones that it shows.
    pub fn words(&mut self, row: usize, hooks: bool) -> Vec<String> {
        let with = |value: Option<Value>| value.map_or(String::new(), |value| format!("={value}"));
        let word = |(node, seen): (usize, Seen)| {
            let name = &self.agents.tree().nodes()[node].name;
            Some(match seen {
                Seen::Call(Call::Tick(status, _)) => format!("{name}:{}", letter(Some(status))),
                Seen::Call(Call::Hook(Hook::Halt)) => format!("{name}:Halt"),
                Seen::Call(_) if !hooks => return None,
                Seen::Call(Call::Hook(Hook::End(status))) => {
                    format!("{name}:End{}", letter(status))
                }
                Seen::Call(Call::Hook(Hook::Signal(_))) => format!("{name}:Signal"),
                Seen::Call(Call::Hook(hook)) => format!("{name}:{hook:?}"),
                Seen::Emit(event, value) => format!("{event}{}", with(value)),
                Seen::Log(message, value) => format!("log:{message}{}", with(value)),
                Seen::Fault(kind) => format!("{kind:?}"),
            })
        };
        std::mem::take(&mut self.histories[row]).into_iter().filter_map(word).collect()
    }

    /// Ticks, and returns what happened in the first row, then the root's status.
    pub fn tick_for(&mut self, dt: Duration) -> String {
        self.apply(&Command::Run(self.phase, dt));
        let mut words = self.words(0, false);
        words.push(letter(self.agents.status(self.agent(0)).unwrap()).to_owned());
        words.join(" ")
    }

    /// The ticks are a second apart.
    #[track_caller]
    pub fn expect(&mut self, want: &[&str]) {
        assert_eq!(want.iter().map(|_| self.tick_for(SECOND)).collect::<Vec<_>>(), want);
    }

    /// Ticks for a second, and returns each agent's status.
    pub fn statuses(&mut self) -> String {
        self.apply(&Command::Run(self.phase, SECOND));
        self.agents.rows().handles().map(|a| letter(self.agents.status(a).unwrap())).collect()
    }

    /// Checks all that a command does in the first row, with every hook.
    #[track_caller]
    pub fn expect_of(&mut self, command: Command, want: &str) {
        self.apply(&command);
        assert_eq!(self.words(0, true).join(" "), want);
    }
}

#[track_caller]
pub fn assert_trace(root: &str, want: &[&str]) {
    Rig::of(root).expect(want);
}

fn letter(status: Option<Status>) -> &'static str {
    status.map_or("-", |status| ["S", "F", "R", "K"][status as usize])
}
