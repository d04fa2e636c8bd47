//! Random trees that use every node, and random things for a host to do to them.

use std::time::Duration;

use phalanx::behavior::{
    Contact, ContactPhase, Node, NodeKind, NodeModel, Phase, Reset, Signal, TreeSet,
};
use phalanx::blackboard::{Blackboard, Scope, Text, Value, VariableOptions};
use phalanx::math::Random;
use phalanx::{Handle, Rows};

use crate::walk::rig::Command;

/// The root's variables. Subtrees have an `a` and a `b` too, and reach the rest with `@`.
pub const VARIABLES: [&str; 9] = ["a", "b", "u", "n", "queue", "item", "flag", "word", "total"];

pub fn board() -> Blackboard {
    let (mut board, tracked) = (Blackboard::new(), VariableOptions::default().tracked());
    board.add_with("a", 0.0f64, tracked).unwrap();
    board.add_with("b", 1.0f64, tracked).unwrap();
    board.add_with("u", 0.0f64, tracked.unset()).unwrap();
    board.add_with("n", 1i64, VariableOptions::default().unset()).unwrap();
    board.add("queue", Text::new("1;0").unwrap()).unwrap();
    board.add("item", 0.0f64).unwrap();
    board.add("flag", false).unwrap();
    board.add("word", Text::default()).unwrap();
    board.add_with("total", 0i64, VariableOptions::default().with_scope(Scope::Global)).unwrap();
    board
}

const CONDITIONS: [&str; 9] = [
    "a > 0",
    "a < 2",
    "b == 1",
    "a != b",
    "@a <= b",
    "b > 0",
    "@u > 0",
    "random() < 0.6",
    "2 / a > 1",
];
const EFFECTS: [&str; 10] = [
    "a = a > 1 ? 0.0 : a + 1",
    "b = b > 1 ? 0.0 : b + 1",
    "a = b",
    "b = floor(random(0, 3))",
    "@u := a",
    "@n := b",
    "b = @u",
    "@total += 1",
    "@queue = '0;1;1'",
    "@queue = '1;?'",
];
const STATUSES: [&str; 4] = ["SUCCESS", "FAILURE", "RUNNING", "SKIPPED"];
const PHASES: [Phase; 3] = [Phase::Update, Phase::FixedUpdate, Phase::LateUpdate];

pub struct Generator {
    random: Random,
    models: Vec<NodeModel>,
    trees: TreeSet,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let own = [("Twice", NodeKind::Decorator), ("Race", NodeKind::Composite)];
        let models = NodeModel::builtins().chain(own.map(|(id, kind)| NodeModel::new(id, kind)));
        Self { random: Random::new(seed), models: models.collect(), trees: TreeSet::new() }
    }

    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[self.random.below(among.len())].clone()
    }

    /// `roots` random trees side by side.
    pub fn trees(&mut self, roots: usize) -> TreeSet {
        let roots: Vec<_> = (0..roots).map(|_| self.branch(3)).collect();
        let id = self.pick(&["ParallelAll", "Race", "ReactiveSequence", "ReactiveFallback"]);
        let mut trees = std::mem::take(&mut self.trees);
        trees.add_tree("Main", Node::new(id).with_children(roots));
        trees.set_main("Main");
        trees
    }

    fn letters(&mut self, among: &[char]) -> String {
        (0..2 + self.random.below(6)).map(|_| self.pick(among)).collect()
    }

    fn condition(&mut self) -> Node {
        let node = match self.random.below(8) {
            0 => Node::inverter(self.condition()),
            1 => Node::selector([self.condition(), self.condition()]),
            2..5 => Node::condition(self.pick(&CONDITIONS)),
            _ => Node::new("Ask")
                .with("says", self.letters(&['S', 'S', 'S', 'S', 'F', 'F', 'F', 'R', 'K']))
                .with("shift", self.pick(&["{a}", "{@u}", "1"])),
        };
        self.guarded(node)
    }

    fn branch(&mut self, depth: usize) -> Node {
        let node = match self.random.below(if depth == 0 { 9 } else { 32 }) {
            0..5 => {
                let says = self.letters(&['S', 'S', 'F', 'F', 'R', 'R', 'R', 'R', 'K']);
                let action = Node::new("Act").with("says", says);
                if self.random.chance(0.3) { action.with("out", "{b}") } else { action }
            }
            5 => return self.condition(),
            6..9 => self.modelled(0),
            9..13 => self.aborting(depth),
            13 => self.subtree(depth),
            _ => self.modelled(depth),
        };
        self.guarded(node)
    }

    fn guarded(&mut self, mut node: Node) -> Node {
        for guard in ["_failureIf", "_successIf", "_skipIf", "_while"] {
            if self.random.chance(0.03) {
                node = node.with(guard, self.pick(&CONDITIONS));
            }
        }
        for guard in ["_onSuccess", "_onFailure", "_post", "_onHalted"] {
            if self.random.chance(0.07) {
                node = node.with(guard, self.pick(&EFFECTS));
            }
        }
        node
    }

    fn aborting(&mut self, depth: usize) -> Node {
        let ids =
            ["Sequence", "Fallback", "Sequence", "Fallback", "AsyncFallback", "SequenceWithMemory"];
        let mut children: Vec<_> = (0..self.random.below(3)).map(|_| self.condition()).collect();
        for _ in 0..1 + self.random.below(3) {
            let nested = depth > 1 && self.random.chance(0.4);
            children.push(if nested { self.aborting(depth - 1) } else { self.branch(depth - 1) });
        }
        let abort = self.pick(&["self", "lower", "both"]);
        Node::new(self.pick(&ids)).with("_abort", abort).with_children(children)
    }

    fn subtree(&mut self, depth: usize) -> Node {
        if self.trees.trees().len() == 0 || self.random.chance(0.7) {
            let root = self.branch(depth - 1);
            self.trees.add_tree(format!("T{}", self.trees.trees().len()), root);
        }
        let autoremap = self.random.chance(0.4);
        let id = format!("T{}", self.trees.trees().len() - 1);
        let mut node = Node::subtree(&id).with("_autoremap", autoremap);
        for port in ["a", "b"] {
            if !autoremap || self.random.chance(0.3) {
                node = node.with(port, self.pick(&["{a}", "{b}", "{=}", "{@b}", "2.0", "0.0"]));
            }
        }
        node
    }

    /// Any node of the catalog; at depth 0, a leaf.
    fn modelled(&mut self, depth: usize) -> Node {
        let is_leaf = |kind| matches!(kind, NodeKind::Action | NodeKind::Condition);
        let model = loop {
            let model = &self.models[self.random.below(self.models.len())];
            if is_leaf(model.kind) == (depth == 0) {
                break model.clone();
            }
        };
        let id = model.id.as_str();
        let count = match (id, model.kind) {
            ("SubTree", _) => return self.subtree(depth),
            ("Chance", _) => self.random.below(2),
            ("IfThenElse" | "WhileDoElse" | "TryCatch" | "Parallel", _) => 2 + self.random.below(2),
            _ if id.starts_with("Switch") => model.ports.len(),
            (_, NodeKind::Composite) => 1 + self.random.below(4),
            (_, kind) => usize::from(kind == NodeKind::Decorator),
        };
        let mut node = Node::new(id);
        for port in &model.ports {
            if port.default.is_none() || self.random.chance(0.8) {
                node = node.with(&port.name, self.port(id, &port.name));
            }
        }
        if id == "Twice" {
            node = node.with("says", self.letters(&['S', 'F']));
        }
        for _ in 0..count {
            let mut child = self.branch(depth - 1);
            if id.starts_with("Random") || id == "UtilitySelector" {
                let score = self.pick(&["1", "3", "0", "a", "b + 0.5", "{b}", "2 - a", "@u"]);
                child =
                    child.with(if id == "UtilitySelector" { "_score" } else { "_weight" }, score);
            }
            node = node.with_children([child]);
        }
        node
    }

    fn port(&mut self, id: &str, port: &str) -> &'static str {
        self.pick(match (id, port) {
            ("Script", _) => &EFFECTS,
            (_, "code" | "if") => &CONDITIONS,
            (_, "else" | "if_empty" | "return_on_mismatch") => &STATUSES,
            (_, "catch_on_halt" | "then_skip" | "reactive") => &["true", "true", "false"],
            (_, "success_count") => &["-1", "1", "2", "-2", "{@n}"],
            (_, "failure_count" | "max_failures") => &["1", "1", "-1", "0", "{@n}", "a"],
            (_, "num_cycles" | "num_attempts") => &["-1", "0", "1", "2", "3", "{@n}", "a + 1"],
            (_, "msec" | "delay_msec") => &["0", "100", "250", "400", "a * 200", "@u * 100"],
            (_, "seconds") => &["0", "0.1", "0.25", "0.6", "b / 4", "@u / 8"],
            (_, "max_seconds") => &["0.1", "0.7", "a / 2", "{@u}"],
            (_, "queue") => &["1;0;1", "0", "{@queue}", "{@queue}"],
            ("LoopInt" | "LoopDouble", _) => &["{@item}"],
            ("LoopBool", _) => &["{@flag}"],
            ("LoopString", _) => &["{@word}"],
            (_, "entry") => &["@a", "{@b}", "@u"],
            (_, "key") => &["@u", "@n"],
            (_, "output_key") => &["a", "b", "@u"],
            (_, "probability") => &["0.5", "0.8", "a / 2", "{@u}"],
            (_, "limit") => &["1", "2", "4", "{@n}"],
            (_, "per") => &["a", "{b}", "@u"],
            (_, "resource") => &["door", "target"],
            (_, "event") => &["shout", "wave"],
            ("Emit" | "Log", "value") => &["a + b", "{@word}", "@u"],
            ("SetBlackboard", _) => &["2", "0", "{a}", "{@u}"],
            _ => &["{a}", "{a}", "{b}", "{@u}", "0", "1", "2"],
        })
    }

    /// Spawns `count` agents, then runs `frames` frames with other commands in between.
    pub fn commands(&mut self, count: usize, nodes: usize, frames: usize) -> Vec<Command> {
        let (mut rows, mut commands, mut thinking) = (Rows::new(), Vec::new(), Phase::Update);
        for _ in 0..count {
            let agent = rows.spawn();
            commands.push(Command::Spawn);
            for name in ["a", "u", "n"] {
                if self.random.chance(0.7) {
                    commands.push(Command::Set(agent, name, Value::Integer(self.pick(&[0, 1, 2]))));
                }
            }
        }
        for _ in 0..frames {
            for _ in 0..self.random.below(4) {
                self.disturb(&mut rows, nodes, &mut commands);
            }
            if self.random.chance(0.05) {
                thinking = self.pick(&PHASES);
                commands.push(Command::ThinkIn(thinking));
            }
            let dt = Duration::from_millis(self.pick(&[0, 50, 100, 100, 125, 250]));
            let phases = PHASES.into_iter().filter(|&p| p == thinking || self.random.chance(0.15));
            commands.extend(phases.map(|phase| Command::Run(phase, dt)));
        }
        commands
    }

    fn disturb(&mut self, rows: &mut Rows, nodes: usize, commands: &mut Vec<Command>) {
        let mut who: Vec<Handle> = rows.handles().filter(|_| self.random.chance(0.25)).collect();
        who.reverse();
        let node = self.random.below(nodes);
        match self.random.below(16) {
            0 => {
                who.iter().for_each(|&agent| _ = rows.despawn(agent).unwrap());
                commands.push(Command::Despawn(who));
            }
            1 => commands.extend((0..=who.len()).map(|_| (rows.spawn(), Command::Spawn).1)),
            2 | 3 => commands.push(Command::Pause(who)),
            4 => commands.push(Command::Resume(who)),
            5 => commands.push(Command::Resume(rows.handles().collect())),
            6 | 7 => commands.push(Command::Halt(who, self.pick(&[0, 1, node, node]))),
            8 => commands.push(Command::ResetBranch(who, node)),
            9 => commands
                .push(Command::Reset(who, self.pick(&[Reset::Tree, Reset::TreeAndBlackboard]))),
            10 => {
                commands.extend(who.iter().map(|&a| Command::Interval(a, self.pick(&[1, 1, 2, 3]))))
            }
            11 | 12 => {
                commands.extend(who.iter().chain(&who).map(|&a| Command::Post(a, self.signal())))
            }
            _ => commands.extend(who.iter().map(|&agent| {
                let value = Value::Integer(self.pick(&[0, 1, 2]));
                Command::Set(agent, self.pick(&["a", "b", "u", "n"]), value)
            })),
        }
    }

    fn signal(&mut self) -> Signal {
        let contact = self.pick(&[Contact::Trigger, Contact::Collision]);
        let other = self.random.bits();
        match self.pick(&[
            None,
            Some(ContactPhase::Enter),
            Some(ContactPhase::Stay),
            Some(ContactPhase::Exit),
        ]) {
            Some(phase) => Signal::Contact { contact, phase, other },
            None => Signal::Custom { id: 7, data: other },
        }
    }
}
