//! Where batched work runs: on which instruction set, and on which threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::simd::{Backend, BackendError, Kernel, Simd};

/// The instruction set and threads that a batched call may use. Results never depend on either.
///
/// The default is the best back end of this CPU and the current `rayon` pool: the one whose
/// [`install`](rayon::ThreadPool::install) the call is made in, or else the global one.
///
/// ```
/// use phalanx::{Backend, Executor};
///
/// let executor = Executor::serial().with_backend(Backend::Portable)?;
/// assert_eq!(executor.threads(), 1);
/// # Ok::<(), phalanx::BackendError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Executor {
    simd: Simd,
    threads: Threads,
}

#[derive(Clone, Debug)]
enum Threads {
    Caller,
    Rayon,
}

impl Default for Executor {
    fn default() -> Self {
        Self::rayon()
    }
}

impl Executor {
    /// Spreads work over the current `rayon` pool.
    pub fn rayon() -> Self {
        Self { simd: Simd::best(), threads: Threads::Rayon }
    }

    /// Does all work on the calling thread, and never starts another.
    pub fn serial() -> Self {
        Self { simd: Simd::best(), threads: Threads::Caller }
    }

    /// Forces a back end. It is an error if this CPU lacks it.
    pub fn with_backend(self, backend: Backend) -> Result<Self, BackendError> {
        Ok(Self { simd: Simd::new(backend)?, ..self })
    }

    /// The back end in use.
    pub fn backend(&self) -> Backend {
        self.simd.backend()
    }

    /// How many threads a call made here and now can use.
    pub fn threads(&self) -> usize {
        match self.threads {
            Threads::Caller => 1,
            Threads::Rayon => rayon::current_num_threads(),
        }
    }

    /// Runs a kernel on this thread, compiled for the back end.
    #[inline]
    pub(crate) fn run<K: Kernel>(&self, kernel: K) -> K::Output {
        self.simd.run(kernel)
    }

    /// How many items each task should take of `count`: a multiple of `least`, the number that is
    /// worth waking a thread for.
    pub(crate) fn task_size(&self, count: usize, least: usize) -> usize {
        // Several tasks a thread, so that one that starts late or runs slowly holds nobody up.
        const TASKS_PER_THREAD: usize = 16;
        let tasks = match self.threads() {
            1 => 1,
            threads => threads * TASKS_PER_THREAD,
        };
        count.div_ceil(tasks).max(1).next_multiple_of(least)
    }

    /// Calls `work` once for each task, in any order. Does not allocate.
    pub(crate) fn for_each<T>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(T) + Sync,
    ) {
        // A vector of `()` holds no memory.
        self.for_each_with(&mut vec![(); self.threads()], tasks, |(), task| work(task));
    }

    /// As [`Executor::for_each`], lending each thread one of `scratch`, which must not be empty.
    pub(crate) fn for_each_with<S: Send, T>(
        &self,
        scratch: &mut [S],
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(&mut S, T) + Sync,
    ) {
        let most_tasks = tasks.size_hint().1.unwrap_or(usize::MAX);
        let workers = scratch.len().min(most_tasks).min(self.threads());
        if workers <= 1 {
            return tasks.for_each(|task| work(&mut scratch[0], task));
        }
        // Workers pull from one iterator, which is how they get disjoint `&mut` slices safely.
        let queue = Mutex::new(tasks);
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        scratch[..workers].par_iter_mut().with_max_len(1).for_each(|scratch| {
            while let Some(task) = next() {
                work(scratch, task);
            }
        });
    }
}
