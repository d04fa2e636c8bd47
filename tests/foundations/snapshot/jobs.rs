//! Work on the host's job system.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use phalanx::behavior::{Agents, Block, Node, Outcome, Registry, Status, UserNode};
use phalanx::blackboard::Blackboard;
use phalanx::scene::Scene;
use phalanx::snapshot::{Persist, Snapshot};
use phalanx::{Executor, JobSystem};

use crate::allocations::steady_allocations;
use crate::snapshot::forge::saved;
use crate::snapshot::scenes::{large, seen};

#[derive(Clone, Copy, Debug)]
enum Manner {
    Threads,
    Backwards,
    Forgetful,
}

struct Host {
    threads: usize,
    manner: Manner,
    calls: Arc<AtomicUsize>,
}

impl JobSystem for Host {
    fn threads(&self) -> usize {
        self.threads
    }

    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        assert!(count <= self.threads);
        self.calls.fetch_add(1, Ordering::Relaxed);
        let job = |index| catch_unwind(AssertUnwindSafe(|| job(index))).expect("a job unwound");
        match self.manner {
            Manner::Threads => std::thread::scope(|scope| {
                (0..count).for_each(|index| _ = scope.spawn(move || job(index)));
            }),
            Manner::Backwards => (0..count).rev().for_each(job),
            Manner::Forgetful => {}
        }
    }
}

fn host(threads: usize, manner: Manner) -> (Executor, Arc<AtomicUsize>) {
    let calls = Arc::new(AtomicUsize::new(0));
    (Executor::on_jobs(Host { threads, manner, calls: calls.clone() }), calls)
}

#[test]
fn every_host_gives_the_bits_of_one_thread() {
    let scene = large(1);
    let (bytes, expected) = (saved(&scene), seen(&scene));
    for manner in [Manner::Threads, Manner::Backwards, Manner::Forgetful] {
        for threads in [0, 1, 2, 7, usize::MAX] {
            let (executor, calls) = host(threads, manner);
            let mut scene = Scene::new();
            scene.restore(Snapshot::open(&bytes).unwrap().root()).unwrap();
            scene.update(&executor);
            assert!(seen(&scene) == expected, "{manner:?} x{threads}");
            assert_eq!(calls.load(Ordering::Relaxed) > 0, threads > 1, "{manner:?} x{threads}");
        }
    }
}

/// Counts each agent's ticks, and panics at a count of `u32::MAX`.
struct Count;

impl UserNode<&mut [u32]> for Count {
    fn tick(&self, block: &mut Block, counts: &mut &mut [u32]) -> Outcome {
        block.each(|_, agent| {
            counts[agent] = counts[agent].checked_add(1).expect("too many ticks");
            Status::Success
        })
    }
}

const AGENTS: usize = 20_000;

fn counters() -> impl FnMut(&mut [u32], &Executor) + Send {
    let mut nodes = Registry::new();
    nodes.action("Count", |_| Count);
    let mut agents =
        Agents::compile(&Node::new("Count").into(), &nodes, Blackboard::new()).unwrap();
    (0..AGENTS).for_each(|_| _ = agents.spawn());
    move |counts, executor| agents.tick(Duration::ZERO, counts, &(), executor).unwrap()
}

#[test]
fn a_panic_reaches_the_caller_without_unwinding_through_the_host() {
    for manner in [Manner::Threads, Manner::Backwards, Manner::Forgetful] {
        let ((executor, calls), mut counts) = (host(3, manner), vec![0; AGENTS]);
        counts[AGENTS / 2] = u32::MAX;
        let cause = catch_unwind(AssertUnwindSafe(|| counters()(&mut counts, &executor)));
        assert_eq!(cause.unwrap_err().downcast_ref::<String>().unwrap(), "too many ticks");
        assert!(calls.load(Ordering::Relaxed) > 0);

        counts.fill(0);
        counters()(&mut counts, &executor);
        assert!(counts.iter().all(|&count| count == 1), "{manner:?}");
    }
}

#[test]
fn handing_work_to_the_host_allocates_nothing() {
    let ((executor, calls), mut tick) = (host(3, Manner::Backwards), counters());
    let mut counts = vec![0; AGENTS];
    assert_eq!(steady_allocations(1, || tick(&mut counts, &executor)), 0);
    assert!(calls.load(Ordering::Relaxed) >= 40);
}
