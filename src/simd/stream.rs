//! Stores that bypass the caches.

use std::marker::PhantomData;

use super::Lanes;

/// Writes vectors straight to memory, which saves reading the lines that they replace. It pays
/// for output that outgrows the cache, written a whole line at a time.
///
/// Each slot stays borrowed for `'out`, which ends only after [`streaming`] has fenced.
#[derive(Clone, Copy)]
pub(crate) struct Streamer<'out>(PhantomData<*mut &'out ()>);

impl<'out> Streamer<'out> {
    #[inline(always)]
    pub fn write<L: Lanes>(self, slot: &'out mut L, value: L) {
        // SAFETY: nobody can touch `slot` during `'out`, and `streaming` fences before that ends.
        // A `Streamer` cannot leave that thread.
        unsafe { value.stream(slot) }
    }
}

/// Runs `write`, then makes what it streamed visible, also if it panics.
#[inline(always)]
pub(crate) fn streaming<'out, R>(write: impl FnOnce(Streamer<'out>) -> R) -> R {
    struct Fence;

    impl Drop for Fence {
        #[inline(always)]
        fn drop(&mut self) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: x86-64 always has SSE.
            unsafe {
                std::arch::x86_64::_mm_sfence();
            }
        }
    }

    let _fence = Fence;
    write(Streamer(PhantomData))
}
