//! What ticking costs in stack, memory and threads.

use std::thread::{self, ThreadId};
use std::time::Duration;

use phalanx::behavior::{Agents, Block, MAX_DEPTH, Node, Outcome, Registry, TreeSet, UserNode};
use phalanx::blackboard::Blackboard;
use phalanx::demo::{BenchTree, TreeBench};
use phalanx::{Backend, Executor};

use crate::allocations::steady_allocations;
use crate::common::pool;
use crate::walk::rig::{Command, Rig};

const DT: Duration = Duration::from_millis(10);

#[test]
fn the_deepest_tree_ticks_and_halts_in_a_stack_of_two_megabytes() {
    let wrappers = [
        Node::new("Sequence"),
        Node::new("ReactiveFallback"),
        Node::new("Parallel"),
        Node::new("ParallelAll"),
        Node::new("RandomSelector"),
        Node::new("RoundRobin"),
        Node::new("Repeat").with("num_cycles", 2),
        Node::new("Timeout").with("msec", 5000),
        Node::new("Cooldown").with("seconds", 1),
        Node::new("LoopInt").with("queue", 1),
        Node::new("Twice"),
        Node::new("TryCatch"),
    ];
    let run = move || {
        for wrapper in wrappers {
            let leaf = Node::new("Act").with("name", "a").with("says", "R");
            let catch = (wrapper.as_ref().id() == "TryCatch").then(|| Node::new("AlwaysFailure"));
            let wrap = |child, _| {
                wrapper
                    .clone()
                    .with("_while", "random() < 2")
                    .with_children([child])
                    .with_children(catch.clone())
            };
            let trees = (1..MAX_DEPTH).fold(leaf, wrap).into();
            for backend in Backend::available() {
                let mut rig = Rig::new(&trees, Blackboard::new());
                rig.executor = Executor::serial().with_backend(backend).unwrap();
                rig.apply(&Command::Spawn);
                rig.expect(&["a:R R"]);
                rig.apply(&Command::Despawn(vec![rig.agent(0)]));
                assert_eq!(rig.words(0, false)[0], "a:Halt");
            }
        }
    };
    thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn the_combat_tree_keeps_at_most_64_bytes_for_an_agent() {
    let bytes = TreeBench::new(BenchTree::Combat, 1).unwrap().bytes_per_agent();
    assert!(bytes <= 64, "{bytes}");
}

/// Notes the thread and the `dt` of each agent's tick.
struct Witness;

type Seen = Option<(ThreadId, Duration)>;

impl UserNode<&mut [Seen]> for Witness {
    fn tick(&self, block: &mut Block<'_>, seen: &mut &mut [Seen]) -> Outcome {
        block.agents().for_each(|a| seen[a] = Some((thread::current().id(), block.dt(a))));
        Outcome::RUNNING
    }
}

fn witnessed(trees: &TreeSet, count: usize) -> Agents<Witness> {
    let mut registry = Registry::new();
    registry.action("Witness", |_| Witness);
    let mut agents = Agents::compile(trees, &registry, Blackboard::new()).unwrap();
    (0..count).for_each(|_| _ = agents.spawn());
    agents
}

#[test]
fn a_small_population_stays_on_the_calling_thread_and_in_its_rows() {
    let mut agents = witnessed(&Node::new("Witness").into(), 16_384);
    let mut seen = vec![None; 16_392];
    let caller = pool(2).install(|| {
        agents.tick(DT, &mut seen[..], &(), &Executor::rayon()).unwrap();
        thread::current().id()
    });
    assert!(seen[..16_384].iter().all(|&seen| seen == Some((caller, DT))));
    assert_eq!(seen[16_384..], [None; 8]);
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let trees = "<root BTCPP_format='4'>
        <Blackboard><Variable name='runs' type='i64' default='0' scope='global'/></Blackboard>
        <BehaviorTree ID='Main'><Sequence _abort='self' _post='runs += 1'>
          <ScriptCondition code='runs >= 0'/>
          <Emit event='begin' value='runs'/>
          <Fallback>
            <Claim limit='100'><Timeout msec='10'><Witness/></Timeout></Claim>
            <RandomSequence><Wait seconds='0.01'/><AlwaysSuccess/></RandomSequence>
          </Fallback>
        </Sequence></BehaviorTree></root>";
    for (threads, count) in [(1, 600), (2, 16_500)] {
        let (mut agents, mut seen) = (witnessed(&trees.parse().unwrap(), count), vec![None; count]);
        let allocations = steady_allocations(threads, || {
            agents.tick(DT, &mut seen[..], &(), &Executor::rayon()).unwrap();
        });
        assert_eq!(allocations, 0);
        assert!(seen[..100].iter().all(Option::is_some));
    }
}
