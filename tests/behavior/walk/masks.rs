//! The whole-column methods of a block, against plain loops.

use std::time::Duration;

use phalanx::behavior::{Agents, Block, Node, Outcome, Registry, Status, UserNode};
use phalanx::blackboard::Blackboard;
use phalanx::{Backend, Executor};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::seeded;

/// Checks each method against the context, which is the limit, and answers with raw masks.
struct Probe;

type Data<'a> = (&'a [f32], &'a [bool], (&'a mut [u8], &'a mut [u32]));

impl UserNode<Data<'_>, f32> for Probe {
    fn tick(&self, block: &mut Block<'_, f32>, (values, flags, out): &mut Data<'_>) -> Outcome {
        let limit = *block.context();
        let mask = |test: &dyn Fn(usize) -> bool| -> u64 {
            block.agents().map(|agent| u64::from(test(agent)) << agent).sum()
        };
        assert_eq!(block.less(values, limit), mask(&|agent| values[agent] < limit));
        assert_eq!(block.less_equal(values, limit), mask(&|agent| values[agent] <= limit));
        assert_eq!(block.greater(values, limit), mask(&|agent| values[agent] > limit));
        assert_eq!(block.greater_equal(values, limit), mask(&|agent| values[agent] >= limit));
        let flagged = block.is_true(flags);
        block.only(flagged).fill(out.0, 200);
        block.only(!flagged).fill(out.1, 70_000);
        Outcome::new(Status::Success, flagged)
            | Outcome::new(Status::Running, !block.less(values, limit))
    }
}

fn population<N: 'static>(make: fn() -> N) -> Agents<N> {
    let mut registry = Registry::new();
    registry.action("Leaf", move |_| make());
    Agents::compile(&Node::new("Leaf").into(), &registry, Blackboard::new()).unwrap()
}

fn float() -> impl Strategy<Value = f32> {
    select(vec![f32::NAN, f32::NEG_INFINITY, -1.0, -0.0, 0.0, 1e-45, 30.0, f32::INFINITY])
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn comparisons_and_fills_match_plain_loops(
        rows in vec((float(), any::<bool>(), prop::bool::weighted(0.8)), 0..200),
        limit in float(),
    ) {
        let (values, flags): (Vec<_>, Vec<_>) = rows.iter().map(|row| (row.0, row.1)).unzip();
        for backend in Backend::available() {
            let mut agents = population(|| Probe);
            let handles: Vec<_> = rows.iter().map(|_| agents.spawn()).collect();
            let mut bytes: Vec<_> = (0..rows.len()).map(|row| row as u8).collect();
            let mut words = vec![1; rows.len()];
            for (&handle, _) in handles.iter().zip(&rows).filter(|(_, (.., alive))| !alive) {
                let data = (&values[..], &flags[..], (&mut bytes[..], &mut words[..]));
                agents.despawn(handle, data, &limit).unwrap();
            }
            let data = (&values[..], &flags[..], (&mut bytes[..], &mut words[..]));
            let executor = Executor::serial().with_backend(backend).unwrap();
            agents.tick(Duration::ZERO, data, &limit, &executor).unwrap();
            for (row, &(value, flag, alive)) in rows.iter().enumerate() {
                assert_eq!(bytes[row], if alive && flag { 200 } else { row as u8 });
                assert_eq!(words[row], if alive && !flag { 70_000 } else { 1 });
                let status = if flag || value < limit { flag.into() } else { Status::Running };
                assert_eq!(agents.status(handles[row]).ok(), alive.then_some(Some(status)));
            }
        }
    }
}

#[test]
#[should_panic(expected = "a column of 65 rows is not one of the block's")]
fn a_column_of_the_whole_population_is_not_mistaken_for_the_block() {
    struct ReadsContext;
    impl UserNode<(), [bool; 65]> for ReadsContext {
        fn tick(&self, block: &mut Block<'_, [bool; 65]>, (): &mut ()) -> Outcome {
            Outcome::success_if(block.is_true(block.context()))
        }
    }
    let mut agents = population(|| ReadsContext);
    agents.spawn();
    agents.tick(Duration::ZERO, (), &[true; 65], &Executor::serial()).unwrap();
}
