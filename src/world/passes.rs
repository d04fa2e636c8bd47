//! Sharing the threads among kinds.

use std::sync::{Mutex, PoisonError};

use super::Kind;
use crate::Executor;

/// A kind with fewer characters gains little from threads of its own.
const SMALL: usize = 2048;
/// So many characters of small kinds are worth waking a thread for.
const WORTH_A_PASS: usize = 1024;

/// Calls `work` for each kind. Large ones go one after another, each on all the threads. Small ones share
/// one pass, in which each is a task. Of several errors, that of the first such kind is returned.
pub(super) fn each_kind<N: Send + Sync, E: Send>(
    kinds: &mut [Kind<N>],
    executor: &Executor,
    work: impl Fn(&mut Kind<N>, &Executor) -> Result<(), E> + Sync,
) -> Result<(), E> {
    each_kind_with(kinds, &mut [(); 256], executor, |kind, (), executor| work(kind, executor))
}

/// The same with a value for each kind.
pub(super) fn each_kind_with<N: Send + Sync, T: Send, E: Send>(
    kinds: &mut [Kind<N>],
    values: &mut [T],
    executor: &Executor,
    work: impl Fn(&mut Kind<N>, &mut T, &Executor) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let is_small = |kind: &Kind<N>| kind.rows().alive_count() < SMALL;
    let small = kinds.iter().filter(|kind| is_small(kind)).map(|kind| kind.rows().alive_count());
    let (total, most) = small.fold((0, 0), |(total, most), count| (total + count, count.max(most)));
    if executor.threads() == 1 || total < WORTH_A_PASS || most > total / 4 * 3 {
        return kinds
            .iter_mut()
            .zip(values)
            .try_for_each(|(kind, value)| work(kind, value, executor));
    }

    let (alone, first_error) = (executor.on_one_thread(), Mutex::new(None));
    let run = |(index, (kind, value)): (usize, (&mut Kind<N>, &mut T)), executor: &Executor| {
        if let Err(error) = work(kind, value, executor) {
            let mut first = first_error.lock().unwrap_or_else(PoisonError::into_inner);
            *first = first.take().into_iter().chain([(index, error)]).min_by_key(|it| it.0);
        }
    };
    executor.for_each(
        kinds.iter_mut().zip(&mut *values).enumerate().filter(|it| is_small(it.1.0)),
        |it| run(it, &alone),
    );
    kinds
        .iter_mut()
        .zip(&mut *values)
        .enumerate()
        .filter(|it| !is_small(it.1.0))
        .for_each(|it| run(it, executor));
    first_error.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), |it| Err(it.1))
}
