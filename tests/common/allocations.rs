//! Counts allocations. A test crate that includes this file gets its allocator.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]
#![allow(dead_code, reason = "each test crate uses a part")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

thread_local! {
    static COUNTER: Cell<Option<&'static AtomicUsize>> = const { Cell::new(None) };
    /// Allocated by this thread less freed by it, wrapping.
    static BYTES: Cell<usize> = const { Cell::new(0) };
    /// The most that `BYTES` has been, as a signed number.
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.set(BYTES.get().wrapping_add(layout.size()));
        PEAK.set(PEAK.get().max(BYTES.get() as isize));
        if let Some(counter) = COUNTER.get() {
            counter.fetch_add(1, Ordering::Relaxed);
        }
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get().wrapping_sub(layout.size()));
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes of heap that dropping a value gives back.
pub fn bytes_owned(value: impl Sized) -> usize {
    let before = BYTES.get();
    drop(value);
    before.wrapping_sub(BYTES.get())
}

/// The most bytes of heap that some work holds at once on this thread.
pub fn peak_bytes(work: impl FnOnce()) -> usize {
    let before = BYTES.get() as isize;
    PEAK.set(before);
    work();
    PEAK.get().abs_diff(before)
}

/// How often all the threads of a new pool allocate during 20 calls of `frame`, after 20 others.
pub fn steady_allocations(threads: usize, mut frame: impl FnMut() + Send) -> usize {
    // A pool's threads outlive it, so each call has a counter that is never freed or used again.
    static COUNTERS: [AtomicUsize; 256] = [const { AtomicUsize::new(0) }; 256];
    static USED: AtomicUsize = AtomicUsize::new(0);
    let counter = &COUNTERS[USED.fetch_add(1, Ordering::Relaxed)];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    // Each worker sets itself up on its first look for work, which may come late.
    pool.broadcast(|_| rayon::yield_now());
    pool.install(|| (0..20).for_each(|_| frame()));
    pool.broadcast(|_| COUNTER.set(Some(counter)));
    pool.install(|| {
        let before = counter.load(Ordering::Relaxed);
        (0..20).for_each(|_| frame());
        counter.load(Ordering::Relaxed) - before
    })
}
