//! The simulated state of a crowd's characters, as columns, and the advance that moves it on.

pub(super) mod advance;
mod character;
pub(super) mod columns;
pub(super) mod delta;
mod in_lanes;
mod orders;
pub(super) mod owners;
mod phase;
mod player;
pub(super) mod players;
mod ramp;
pub(super) mod states;
pub(super) mod strided;
mod sweep;

pub use advance::ClipEvent;
pub use character::{Character, Characters};
pub use columns::travel::RootMotion;
pub use player::Player;
pub use players::Playback;

/// A step that is under this part of the sum keeps what rounding takes from it for the next. Larger
/// steps lose at most 6e-5 of themselves.
const FINE_STEP: f32 = 1.0 / 1024.0;
