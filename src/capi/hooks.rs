//! The version, the allocator and the profiler

use std::cell::Cell;
use std::ffi::CStr;

use super::*;
use crate::world::Stage;

pub const PHX_VERSION_MAJOR: u32 = 0;
pub const PHX_VERSION_MINOR: u32 = 1;
pub const PHX_VERSION_PATCH: u32 = 0;
/// That of this header.
pub const PHX_VERSION: u32 =
    PHX_VERSION_MAJOR * 1000000 + PHX_VERSION_MINOR * 1000 + PHX_VERSION_PATCH;

/// The `PHX_VERSION` of the library that is linked.
#[unsafe(no_mangle)]
pub extern "C" fn phx_version() -> u32 {
    PHX_VERSION
}

/// Returns `size` bytes at a multiple of `alignment`, which is a power of two. If it returns null, the program ends.
pub type PhxAllocateFn =
    Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>;

/// Takes back what was allocated with this size and alignment.
pub type PhxFreeFn = Option<
    unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize),
>;

/// Has all the library's memory come from your functions, but for what the FBX reader needs while it reads. Any thread may call them, as long
/// as the program runs. Make this the first call, or it is `PHX_BUSY`. A library that CMake has not built gives `PHX_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_set_allocator(
    allocate: PhxAllocateFn,
    free: PhxFreeFn,
    user: *mut c_void,
) -> PhxStatus {
    call(|| {
        let missing = || Error::new(PHX_BAD_POINTER, "a function of the allocator is null");
        let (allocate, free) = allocate.zip(free).ok_or_else(missing)?;
        super::allocator::set(super::allocator::Host { allocate, free, user: User(user) })
    })
}

/// Marks where some work begins and ends on this thread: a stage, a cull or an interpolation, or a job of one. Zones nest, and `name`
/// lasts as long as the library. It must not call the library.
pub type PhxZoneFn =
    Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char, begins: PhxBool)>;

#[derive(Clone, Copy)]
pub(super) struct Zones {
    hook: PhxZoneFn,
    user: User,
}

const NO_ZONE: &CStr = c"phalanx";

thread_local!(static CURRENT: Cell<&'static CStr> = const { Cell::new(NO_ZONE) });

impl Zones {
    pub(super) fn new(hook: PhxZoneFn, user: *mut c_void) -> Self {
        Self { hook, user: User(user) }
    }

    /// The name of this thread's work.
    pub(super) fn current() -> &'static CStr {
        CURRENT.get()
    }

    pub(super) fn around<T>(self, name: &'static CStr, work: impl FnOnce() -> T) -> T {
        let outer = Self::current();
        self.mark(name, true);
        let result = work();
        self.mark(name, false);
        CURRENT.set(outer);
        result
    }

    pub(super) fn mark_stage(self, stage: Stage, begins: bool) {
        const NAMES: [&CStr; Stage::ALL.len()] = [
            c"timers",
            c"perception",
            c"trees",
            c"states",
            c"playback",
            c"movement",
            c"riders",
            c"poses",
            c"sockets",
            c"drawn sockets",
        ];
        self.mark(NAMES[stage as usize], begins);
    }

    fn mark(self, name: &'static CStr, begins: bool) {
        CURRENT.set(if begins { name } else { NO_ZONE });
        if let Some(hook) = self.hook {
            // SAFETY: the header says what the hook is given.
            unsafe { hook(self.user.0, name.as_ptr(), begins.into()) }
        }
    }
}
