//! Choosing a back end at run time.

use std::fmt;
use std::str::FromStr;

use super::{Kernel, Lanes, Portable};

/// An instruction set that the kernels are compiled for. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Four lanes on any CPU: SSE2, NEON, wasm SIMD or scalar code.
    Portable,
    /// Eight lanes on x86-64-v3: Haswell, Zen and later.
    Avx2,
    /// Sixteen lanes on Ice Lake, Zen 4 and later.
    Avx512,
}

impl Backend {
    const ALL: [Self; 3] = [Self::Portable, Self::Avx2, Self::Avx512];

    /// The back ends that this CPU runs, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|&backend| Simd::new(backend).is_ok())
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = BackendError;

    fn from_str(name: &str) -> Result<Self, BackendError> {
        let found = Self::ALL.into_iter().find(|backend| backend.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| BackendError::Unknown(name.to_owned()))
    }
}

/// A back end cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BackendError {
    /// No back end has this name.
    #[error("no back end is named `{0}`; there are portable, avx2 and avx512")]
    Unknown(String),
    /// The CPU lacks its instructions.
    #[error("this CPU cannot run the {0} back end; its best is {best}", best = Simd::best().backend())]
    Unsupported(Backend),
}

/// A back end, with proof that the CPU has it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Simd {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(emulate_avx512)]
    Emulated,
}

impl Simd {
    pub fn new(backend: Backend) -> Result<Self, BackendError> {
        #[cfg(emulate_avx512)]
        if backend == Backend::Avx512 {
            return Ok(Self::Emulated);
        }
        let simd = match backend {
            Backend::Portable => Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2 => fearless_simd::Level::new().as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512 => fearless_simd::Level::new().as_avx512().map(Self::Avx512),
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        };
        simd.ok_or(BackendError::Unsupported(backend))
    }

    pub fn best() -> Self {
        Self::new(Backend::Avx512).or_else(|_| Self::new(Backend::Avx2)).unwrap_or(Self::Portable)
    }

    pub fn backend(self) -> Backend {
        match self {
            Self::Portable => Backend::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => Backend::Avx2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => Backend::Avx512,
            #[cfg(emulate_avx512)]
            Self::Emulated => Backend::Avx512,
        }
    }

    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Portable => Portable::outline(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(proof) => super::x86::run_avx2(proof, kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(proof) => super::x86::run_avx512(proof, kernel),
            #[cfg(emulate_avx512)]
            Self::Emulated => super::emulated::Sixteen::outline(kernel),
        }
    }
}
