//! Spawning, despawning, columns, threads and allocations.

use std::thread::{self, ThreadId};
use std::time::Duration;

use phalanx::behavior::{Agents, Block, DespawnError, Leaf, Node, Outcome, Status, Tree};
use phalanx::{Executor, Handle, Rows};

use crate::allocations::steady_allocations;
use crate::common::pool;
use crate::scripted::{Event, Log, Scripted, action};

const DT: Duration = Duration::from_millis(10);

fn spawned<L>(root: Node<L>, count: usize) -> Agents<L> {
    let mut agents = Agents::new(Tree::new(root).unwrap());
    (0..count).for_each(|_| _ = agents.spawn());
    agents
}

#[test]
fn despawning_halts_once_and_the_next_occupant_starts_afresh() {
    let cooldown = Node::cooldown(Duration::MAX, action('a', "S"));
    let mut scripted = Scripted::new(Node::sequence([cooldown, action('b', "R")]));
    let first = scripted.spawn();
    scripted.tick(DT, &Executor::serial());
    scripted.despawn(first);
    scripted.tick(DT, &Executor::serial());
    let second = scripted.spawn();
    assert_eq!(scripted.agents.status(second), Ok(None));
    scripted.tick(DT, &Executor::serial());

    let a = Event::Tick('a'.into(), Status::Success);
    let b = Event::Tick('b'.into(), Status::Running);
    assert_eq!(scripted.logs, [[a, b, Event::Halt('b'.into()), a, b]]);
    for stale in [first, Handle::NONE, Handle::from_bits(!0)] {
        assert_eq!(scripted.agents.status(stale).unwrap_err().handle, stale);
        let refused = scripted.agents.despawn(stale, &mut scripted.logs[..], &());
        assert!(matches!(refused, Err(DespawnError::Stale(_))));
    }
}

#[test]
fn a_lone_survivor_in_a_late_row_is_the_only_one_ticked() {
    let mut scripted = Scripted::new(action('a', "R"));
    let handles: Vec<_> = (0..1100).map(|_| scripted.spawn()).collect();
    handles[..1099].iter().for_each(|&handle| scripted.despawn(handle));
    scripted.tick(DT, &Executor::serial());
    scripted.despawn(handles[1099]);
    assert!(scripted.logs[..1099].iter().all(Vec::is_empty));
    let id = 'a'.into();
    assert_eq!(scripted.logs[1099], [Event::Tick(id, Status::Running), Event::Halt(id)]);
}

#[test]
fn handles_match_those_of_other_rows() {
    let (mut scripted, mut rows) = (Scripted::new(action('a', "R")), Rows::new());
    for step in 0..300 {
        assert_eq!(scripted.spawn(), rows.spawn());
        if let Some(handle) = rows.handle(step * 7 % 200) {
            scripted.despawn(handle);
            rows.despawn(handle).unwrap();
        }
    }
}

#[test]
fn a_short_column_is_an_error_that_changes_nothing() {
    let mut agents = spawned(action('a', "R"), 70);
    let handle = agents.rows().handle(0).unwrap();
    let mut logs = vec![Log::new(); 69];
    let error = agents.tick(DT, &mut logs[..], &(), &Executor::serial()).unwrap_err();
    assert_eq!((error.needed, error.found), (70, 69));
    assert_eq!(agents.despawn(handle, &mut logs[..], &()), Err(error.into()));
    assert_eq!((agents.status(handle), agents.elapsed()), (Ok(None), Duration::ZERO));
    assert!(logs.iter().all(Vec::is_empty));
}

/// Notes the thread and the `dt` of each agent's tick.
struct Witness;

type Seen = Option<(ThreadId, Duration)>;

impl Leaf<&mut [Seen]> for Witness {
    fn tick(&self, block: Block<'_>, seen: &mut &mut [Seen]) -> Outcome {
        block.agents().for_each(|agent| seen[agent] = Some((thread::current().id(), block.dt())));
        Outcome::SUCCESS
    }
}

#[test]
fn a_small_population_stays_on_the_calling_thread_and_in_its_rows() {
    let mut agents = spawned(Node::action(Witness), 16_384);
    let mut seen = vec![None; 16_392];
    let caller = pool(2).install(|| {
        agents.tick(DT, &mut seen[..], &(), &Executor::rayon()).unwrap();
        thread::current().id()
    });
    assert!(seen[..16_384].iter().all(|&seen| seen == Some((caller, DT))));
    assert_eq!(seen[16_384..], [None; 8]);
}

/// Answers by the context, which counts frames, and counts halts in its column.
enum Flicker {
    Gate,
    Work,
}

impl Leaf<&mut [u32], u32> for Flicker {
    fn tick(&self, block: Block<'_, u32>, _: &mut &mut [u32]) -> Outcome {
        let lucky = 0x1111_1111_1111_1111_u64.rotate_left(*block.context());
        match self {
            Self::Gate => Outcome::success_if(lucky),
            Self::Work => Outcome::new(lucky.rotate_left(2), !0),
        }
    }

    fn halt(&self, block: Block<'_, u32>, halts: &mut &mut [u32]) {
        block.agents().for_each(|agent| halts[agent] += 1);
    }
}

#[test]
fn a_steady_tick_allocates_nothing() {
    for threads in [1, 2] {
        let work = Node::cooldown(DT, Node::repeat(3, Node::action(Flicker::Work)));
        let root = Node::reactive_selector([Node::condition(Flicker::Gate), work]);
        let mut agents = spawned(root, 20_000);
        let (mut halts, mut frame) = (vec![0; 20_000], 0);
        let allocations = steady_allocations(threads, || {
            frame += 1;
            agents.tick(DT, &mut halts[..], &frame, &Executor::rayon()).unwrap();
        });
        assert_eq!(allocations, 0);
        assert!(halts.iter().all(|&halts| halts > 0));
    }
}
