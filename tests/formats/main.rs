//! Files of models and of trees.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/feet.rs"]
mod feet;
#[path = "../common/saved.rs"]
mod saved;

mod models;
#[cfg(feature = "project")]
mod project;
mod xml;
