//! The thread's floating-point mode, which physics and audio engines change.

use std::marker::PhantomData;

/// While it lives, this thread rounds to nearest, keeps subnormal numbers and traps nothing.
/// Dropping it puts the caller's mode back.
#[must_use]
pub(crate) struct StandardFloats {
    /// The caller's control register, if that differs.
    saved: Option<control::Word>,
    /// The mode belongs to one thread.
    thread: PhantomData<*const ()>,
}

impl StandardFloats {
    #[inline]
    pub fn enter() -> Self {
        let saved =
            Some(control::read()).filter(|word| word & !control::FLAGS != control::STANDARD);
        if saved.is_some() {
            control::write(control::STANDARD);
        }
        Self { saved, thread: PhantomData }
    }
}

impl Drop for StandardFloats {
    #[inline]
    fn drop(&mut self) {
        if let Some(word) = self.saved {
            control::write(word);
        }
    }
}

// The writes do not claim `nomem`, so the compiler moves no load or store across them.
#[cfg(target_arch = "x86_64")]
mod control {
    use std::arch::asm;

    pub type Word = u32;
    pub const STANDARD: Word = 0x1f80;
    /// The bits that only record which exceptions have happened.
    pub const FLAGS: Word = 0x3f;

    #[inline(always)]
    pub fn read() -> Word {
        let mut word = 0;
        // SAFETY: it stores MXCSR in `word`, and changes nothing else.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word
    }

    #[inline(always)]
    pub fn write(word: Word) {
        // SAFETY: `word` is the mode that Rust assumes, or the one that the caller came with.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub type Word = u64;
    pub const STANDARD: Word = 0;
    pub const FLAGS: Word = 0;

    #[inline(always)]
    pub fn read() -> Word {
        let word;
        // SAFETY: it reads FPCR, and changes nothing.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nomem, nostack, preserves_flags)) };
        word
    }

    #[inline(always)]
    pub fn write(word: Word) {
        // SAFETY: `word` is the mode that Rust assumes, or the one that the caller came with.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack, preserves_flags)) };
    }
}

/// WebAssembly has only the standard mode. On other targets the host must leave it so.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub type Word = u32;
    pub const STANDARD: Word = 0;
    pub const FLAGS: Word = 0;

    pub fn read() -> Word {
        STANDARD
    }

    pub fn write(_: Word) {}
}
