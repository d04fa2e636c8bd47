//! Scenes, through the public API.

mod known;
mod oracle;
mod structure;
mod wild;
