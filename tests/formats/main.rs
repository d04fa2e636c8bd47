//! Files of models and of trees.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/saved.rs"]
#[allow(dead_code, reason = "only its forms are used")]
mod saved;

mod models;
mod xml;
