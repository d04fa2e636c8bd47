//! The tree editor: editing a document, the editing calls, the server's guards and `phalanx edit`.

mod calls;
pub mod client;
mod command;
mod guards;
mod rename;
mod splice;
