//! The allocator of the C libraries. A Rust program that has the feature `capi` keeps its own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;

use super::*;

#[derive(Clone, Copy)]
pub(super) struct Host {
    pub allocate: unsafe extern "C" fn(*mut c_void, usize, usize) -> *mut c_void,
    pub free: unsafe extern "C" fn(*mut c_void, *mut c_void, usize, usize),
    pub user: User,
}

/// The first allocation settles it, so that all memory goes back to where it came from.
struct Allocator(OnceLock<Option<Host>>);

#[cfg_attr(c_library, global_allocator)]
static ALLOCATOR: Allocator = Allocator(OnceLock::new());

pub(super) fn set(host: Host) -> Result {
    if !cfg!(c_library) {
        return Err(Error::new(PHX_UNSUPPORTED, "the library was built without `--cfg c_library`"));
    }
    ALLOCATOR
        .0
        .set(Some(host))
        .map_err(|_| Error::new(PHX_BUSY, "the library has an allocator already"))
}

impl Allocator {
    fn host(&self) -> Option<Host> {
        *self.0.get_or_init(|| None)
    }
}

// SAFETY: every call goes to one allocator for good, and the header asks of the host's what this trait does.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match self.host() {
            Some(host) => (host.allocate)(host.user.0, layout.size(), layout.align()).cast(),
            None => System.alloc(layout),
        }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        match self.host() {
            Some(host) => (host.free)(host.user.0, memory.cast(), layout.size(), layout.align()),
            None => System.dealloc(memory, layout),
        }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if self.host().is_none() {
            return System.realloc(memory, layout, size);
        }
        let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
        if !moved.is_null() {
            moved.copy_from_nonoverlapping(memory, layout.size().min(size));
            self.dealloc(memory, layout);
        }
        moved
    }
}
