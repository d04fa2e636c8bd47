//! Running behaviour trees, through the public API.

mod aborts;
mod agreement;
mod game_nodes;
pub mod generator;
mod lifecycle;
mod limits;
mod masks;
mod nodes;
mod oracle;
pub mod probes;
pub mod rig;
mod version3;
