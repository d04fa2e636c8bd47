//! Where batched work runs: on which instruction set, and on which threads.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::simd::{Backend, BackendError, Kernel, Simd, StandardFloats};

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

#[derive(Clone)]
enum Threads {
    Caller,
    Rayon,
    Host(Arc<dyn JobSystem>),
}

impl fmt::Debug for Threads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Caller => "Caller",
            Self::Rayon => "Rayon",
            Self::Host(_) => "Host",
        })
    }
}

/// An engine's own threads, as a parallel for.
///
/// ```
/// use phalanx::{Executor, JobSystem};
///
/// struct Scoped;
///
/// impl JobSystem for Scoped {
///     fn threads(&self) -> usize {
///         4
///     }
///
///     fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
///         std::thread::scope(|scope| (0..count).for_each(|i| _ = scope.spawn(move || job(i))));
///     }
/// }
///
/// assert_eq!(Executor::on_jobs(Scoped).threads(), 4);
/// ```
pub trait JobSystem: Send + Sync {
    /// How many jobs are worth running at once.
    fn threads(&self) -> usize;

    /// Calls `job` once with each index below `count`, and returns when all have returned.
    ///
    /// `count` is at most [`JobSystem::threads`]. The jobs share the work among themselves, never
    /// wait for one another and never unwind, so any order and any threads will do. Their
    /// floating-point mode does not matter, and is left as it was.
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync));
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

    /// Spreads work over the host's own job system.
    pub fn on_jobs(jobs: impl JobSystem + 'static) -> Self {
        Self { simd: Simd::best(), threads: Threads::Host(Arc::new(jobs)) }
    }

    /// Forces a back end.
    ///
    /// # Errors
    /// This CPU lacks it.
    pub fn with_backend(self, backend: Backend) -> Result<Self, BackendError> {
        Ok(Self { simd: Simd::new(backend)?, ..self })
    }

    /// The back end in use.
    pub fn backend(&self) -> Backend {
        self.simd.backend()
    }

    /// How many threads a call made here and now can use.
    pub fn threads(&self) -> usize {
        /// Each has working memory of its own.
        const MOST_THREADS: usize = 1024;
        match &self.threads {
            Threads::Caller => 1,
            Threads::Host(jobs) => jobs.threads().clamp(1, MOST_THREADS),
            Threads::Rayon => rayon::current_num_threads(),
        }
    }

    /// The same back end, without threads.
    pub(crate) fn on_one_thread(&self) -> Self {
        Self { simd: self.simd, threads: Threads::Caller }
    }

    /// Runs a kernel on this thread, compiled for the back end.
    #[inline]
    pub(crate) fn run<K: Kernel>(&self, kernel: K) -> K::Output {
        let _floats = StandardFloats::enter();
        self.simd.run(kernel)
    }

    /// The same for a thread that is known to have [`StandardFloats`], which saves a few cycles.
    #[inline]
    pub(crate) fn run_nested<K: Kernel>(&self, kernel: K) -> K::Output {
        self.simd.run(kernel)
    }

    /// How many items each task should take of `count`: a multiple of `least`, the number that is
    /// worth waking a thread for.
    pub(crate) fn task_size(&self, count: usize, least: usize) -> usize {
        // Several tasks a thread, so that one that starts late or runs slowly holds nobody up.
        const TASKS_PER_THREAD: usize = 16;
        let tasks = match self.threads() {
            // A second thread would get less than it is worth.
            _ if count / 2 < least => 1,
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
        let _floats = StandardFloats::enter();
        let most_tasks = tasks.size_hint().1.unwrap_or(usize::MAX);
        let workers = scratch.len().min(most_tasks).min(self.threads());
        if workers <= 1 {
            return tasks.for_each(|task| work(&mut scratch[0], task));
        }
        // Workers pull from one iterator, which is how they get disjoint `&mut` slices safely.
        let queue = Mutex::new(tasks);
        let next = || lock(&queue).next();
        let worker = |scratch: &mut S| {
            let _floats = StandardFloats::enter();
            while let Some(task) = next() {
                work(scratch, task);
            }
        };
        let Threads::Host(jobs) = &self.threads else {
            return scratch[..workers].par_iter_mut().with_max_len(1).for_each(worker);
        };
        // A panic must not unwind through the host's threads, so it is carried back to this one.
        let (unused, panic) = (Mutex::new(scratch.iter_mut()), Mutex::new(None));
        jobs.run(workers, &|_| {
            let scratch = lock(&unused).next();
            if let Err(cause) = catch_unwind(AssertUnwindSafe(|| scratch.map(worker))) {
                *lock(&panic) = Some(cause);
            }
        });
        if let Some(cause) = lock(&panic).take() {
            resume_unwind(cause);
        }
        // There is work left only if the host has run no job.
        worker(&mut scratch[0]);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
