//! Random edits under running agents never lose, repeat or mix up a run.

use std::collections::BTreeMap;

use phalanx::behavior::Node;
use phalanx::math::Random;

use super::*;

/// Each leaf has a tag of its own.
#[derive(Clone)]
enum Shape {
    Leaf { tag: usize, ticks: usize },
    Branch(&'static str, Vec<Shape>),
}

const BRANCHES: [&str; 8] = [
    "Sequence",
    "Fallback",
    "SequenceWithMemory",
    "ReactiveSequence",
    "Parallel",
    "RoundRobin",
    "RandomSequence",
    "Sequence",
];

struct Editor {
    random: Random,
    tags: usize,
}

impl Editor {
    fn grow(&mut self, depth: usize) -> Shape {
        if depth == 0 || self.random.chance(0.3) {
            self.tags += 1;
            return Shape::Leaf { tag: self.tags, ticks: 1 + self.random.below(4) };
        }
        let id = BRANCHES[self.random.below(BRANCHES.len())];
        Shape::Branch(id, (0..1 + self.random.below(3)).map(|_| self.grow(depth - 1)).collect())
    }

    fn edit(&mut self, shape: &mut Shape) {
        let Shape::Branch(_, children) = shape else { return *shape = self.grow(2) };
        let [at, other] = [(); 2].map(|()| self.random.below(children.len()));
        match self.random.below(6) {
            0 => children.insert(at, self.grow(1)),
            1 if children.len() > 1 => _ = children.remove(at),
            2 => children.swap(at, other),
            _ => self.edit(&mut children[at]),
        }
    }
}

impl Shape {
    fn node(&self) -> Node {
        match self {
            Self::Leaf { tag, ticks } => Node::new("Work").with("tag", tag).with("ticks", ticks),
            Self::Branch(id, children) => {
                Node::new(*id).with_children(children.iter().map(Self::node))
            }
        }
    }

    fn lengths(&self, into: &mut BTreeMap<String, usize>) {
        match self {
            Self::Leaf { tag, ticks } => _ = into.insert(tag.to_string(), *ticks),
            Self::Branch(_, children) => children.iter().for_each(|child| child.lengths(into)),
        }
    }
}

/// How far each agent is in each leaf that is running, by what the leaves have said.
#[derive(Default)]
struct Ledger {
    lengths: BTreeMap<String, usize>,
    running: BTreeMap<(usize, String), usize>,
}

impl Ledger {
    fn read(&mut self, agents: &Agents<Work>) {
        for event in agents.events() {
            let EventKind::Emit { event: said, .. } = &event.kind else { panic!("{event:?}") };
            let (tag, what) = said.split_once(' ').unwrap();
            let key = (event.agent.row(), tag.to_owned());
            match what {
                "Spawn" => {}
                "Despawn" => assert_eq!(self.running.get(&key), None, "{key:?} was not halted"),
                "Halt" => assert!(self.running.remove(&key).is_some(), "{key:?} was not running"),
                tick => {
                    let done = self.running.remove(&key).unwrap_or(0) + 1;
                    assert_eq!(tick, done.to_string(), "{key:?}");
                    if done < self.lengths[tag] {
                        self.running.insert(key, done);
                    }
                }
            }
        }
    }
}

#[test]
fn every_run_counts_its_ticks_and_ends_or_is_halted_once() {
    let (nodes, mut survivors) = (registry(), 0);
    for seed in 0..40 {
        let (mut editor, mut ledger) =
            (Editor { random: Random::new(seed), tags: 0 }, Ledger::default());
        let mut shape = editor.grow(3);
        let mut agents = Agents::compile(&shape.node().into(), &nodes, Blackboard::new()).unwrap();
        for _ in 0..15 {
            // The first seed's agents fill more than one group.
            (0..if seed == 0 { 40 } else { 1 }).for_each(|_| _ = agents.spawn());
            shape.lengths(&mut ledger.lengths);
            agents.tick(Duration::ZERO, (), &(), &Executor::serial()).unwrap();
            ledger.read(&agents);
            survivors += ledger.running.values().filter(|&&done| done > 1).count();
            editor.edit(&mut shape);
            agents.reload(&shape.node().into(), &nodes, (), &()).unwrap();
        }
        agents.despawn(phalanx::behavior::Who::All, (), &()).unwrap();
        agents.tick(Duration::ZERO, (), &(), &Executor::serial()).unwrap();
        ledger.read(&agents);
        assert_eq!(ledger.running, BTreeMap::new(), "seed {seed}");
    }
    assert!(survivors > 1000, "only {survivors} runs outlasted a reload");
}
