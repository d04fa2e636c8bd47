//! The world: its step, and its snapshots.

pub mod arena;
mod attachments;
mod drawing;
mod snapshots;
mod soak;
mod step;
mod wild;
