//! Statuses and messages

use std::cell::RefCell;
use std::ffi::CString;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;
use crate::animation::{ClipError, CrowdError, DeriveError, SkeletonError};
use crate::behavior::{AgentsError, TreeError};
use crate::blackboard::{BlackboardError, TextTooLong};
use crate::formats::LoadError;
use crate::navigation::NavError;
use crate::scene::SceneError;
use crate::simd::StandardFloats;
use crate::snapshot::SnapshotError;
use crate::spatial::SpatialError;
use crate::world::WorldError;
use crate::{BackendError, LengthError, StaleHandle};

/// What every call returns. Later versions may add errors.
pub type PhxStatus = u32;
pub const PHX_OK: PhxStatus = 0;
/// A pointer is null or misaligned.
pub const PHX_BAD_POINTER: PhxStatus = 1;
/// An id is null, was destroyed, or names nothing here.
pub const PHX_STALE_ID: PhxStatus = 2;
pub const PHX_SHORT_BUFFER: PhxStatus = 3;
/// A value is refused, such as an unknown enum value or a struct's size.
pub const PHX_BAD_ARGUMENT: PhxStatus = 4;
/// Nothing has that name, or no walkable point is near.
pub const PHX_NOT_FOUND: PhxStatus = 5;
/// A model, tree or snapshot cannot be read or compiled.
pub const PHX_BAD_DATA: PhxStatus = 6;
/// Another call on this world has not returned.
pub const PHX_BUSY: PhxStatus = 7;
/// This library or CPU lacks what is asked for, such as a field of a newer header.
pub const PHX_UNSUPPORTED: PhxStatus = 8;
/// A bug in the library. The world or model that it happened in can only be destroyed.
pub const PHX_PANIC: PhxStatus = 9;

/// Why this thread's latest failed call failed, in UTF-8; empty before the first. The library owns
/// the text, which lasts until another call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn phx_last_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

thread_local!(static MESSAGE: RefCell<CString> = RefCell::default());

pub(super) struct Error(PhxStatus, String);
pub(super) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(super) fn new(status: PhxStatus, message: impl Display) -> Self {
        Self(status, message.to_string())
    }

    pub(super) fn argument(message: impl Display) -> Self {
        Self::new(PHX_BAD_ARGUMENT, message)
    }
}

/// Runs the body of an exported function. No panic gets past it.
#[inline]
pub(super) fn call(body: impl FnOnce() -> Result) -> PhxStatus {
    let _floats = StandardFloats::enter();
    let Error(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return PHX_OK,
        Ok(Err(error)) => error,
        Err(panic) => {
            let owned = panic.downcast_ref::<String>().map(String::as_str);
            let cause = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Error::new(PHX_PANIC, format_args!("panic: {cause}"))
        }
    };
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending has nowhere to keep it.
    _ = MESSAGE.try_with(|latest| latest.replace(message));
    status
}

/// As `call`, for a function with one output, which is checked before anything is done.
#[inline]
pub(super) unsafe fn answer<T>(out: *mut T, body: impl FnOnce() -> Result<T>) -> PhxStatus {
    call(|| {
        check_pointer(out, "the output")?;
        out.write(body()?);
        Ok(())
    })
}

/// The meaning of an enum's value, among those of its constants from 0 up.
pub(super) fn choose<T: Copy>(value: u32, name: &str, meanings: &[T]) -> Result<T> {
    let unknown = || Error::argument(format_args!("{value} is no {name}"));
    meanings.get(value as usize).copied().ok_or_else(unknown)
}

macro_rules! statuses {
    ($($error:ty { $($case:pat => $status:expr),+ })+) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::new(match error.clone() { $($case => $status),+ }, error)
            }
        }
    )+};
}

statuses! {
    StaleHandle { _ => PHX_STALE_ID }
    LengthError { _ => PHX_SHORT_BUFFER }
    BackendError { _ => PHX_UNSUPPORTED }
    SkeletonError { _ => PHX_BAD_ARGUMENT }
    ClipError { _ => PHX_BAD_ARGUMENT }
    DeriveError { _ => PHX_BAD_ARGUMENT }
    SpatialError { _ => PHX_BAD_ARGUMENT }
    TextTooLong { _ => PHX_BAD_ARGUMENT }
    TreeError { _ => PHX_BAD_DATA }
    SnapshotError { _ => PHX_BAD_DATA }
    NavError { NavError::Stale(_) | NavError::Unknown { .. } => PHX_STALE_ID, _ => PHX_BAD_ARGUMENT }
    SceneError { SceneError::Stale { .. } => PHX_STALE_ID, _ => PHX_BAD_ARGUMENT }
    CrowdError {
        CrowdError::Stale(_) | CrowdError::UnknownIndex { .. } | CrowdError::ForeignId { .. } => PHX_STALE_ID,
        CrowdError::Length(_) => PHX_SHORT_BUFFER,
        CrowdError::UnknownName { .. } => PHX_NOT_FOUND,
        _ => PHX_BAD_ARGUMENT
    }
    AgentsError {
        AgentsError::Stale(_) | AgentsError::UnknownNode { .. } => PHX_STALE_ID,
        AgentsError::Tree(_) => PHX_BAD_DATA,
        _ => PHX_BAD_ARGUMENT
    }
    BlackboardError {
        BlackboardError::Stale(_) => PHX_STALE_ID,
        BlackboardError::UnknownName { .. } => PHX_NOT_FOUND,
        _ => PHX_BAD_ARGUMENT
    }
    WorldError {
        WorldError::Stale(_) | WorldError::UnknownKind { .. } | WorldError::RemovedKind { .. } => PHX_STALE_ID,
        WorldError::Length(_) => PHX_SHORT_BUFFER,
        WorldError::Crowd(inner) => Error::from(inner).0,
        WorldError::Agents(inner) => Error::from(inner).0,
        WorldError::Blackboard(inner) => Error::from(inner).0,
        WorldError::Navigation(inner) => Error::from(inner).0,
        WorldError::Scene(inner) => Error::from(inner).0,
        _ => PHX_BAD_ARGUMENT
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        Self::new(PHX_BAD_DATA, error)
    }
}
