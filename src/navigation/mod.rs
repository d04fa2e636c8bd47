//! Crowds that find their way: walkable space, routes and avoidance.
//!
#![cfg_attr(feature = "demo", doc = include_str!("../../docs/navigation.md"))]
#![doc = include_str!("../../docs/levels.md")]

pub(crate) mod body;
mod error;
mod flat;
mod level;
mod mesh;
mod motion;
mod mover;
mod movers;
mod navigator;
mod order;
pub(crate) mod persist;
mod route;
mod ties;
mod troop;

pub use self::body::Body;
pub use self::error::NavError;
pub use self::level::changes::{Link, LinkId, Obstacle, ObstacleId};
#[cfg(feature = "project")]
pub(crate) use self::level::stored::StoredLevel;
pub use self::level::{Level, LevelOptions, Path};
pub use self::mover::Mover;
pub(crate) use self::mover::Tie;
pub use self::movers::Movers;
pub(crate) use self::navigator::Navigator;
pub use self::order::{MoveEvent, MoveEventKind, MoveStatus, Order};
pub(crate) use self::route::Route;
pub(crate) use self::troop::{Gauges, Troop};
