//! Skeletons, clips and crowds.

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/feet.rs"]
mod feet;

mod bake;
mod derive;
mod humanoid;
mod persist;
mod playback;
mod pose;
mod query;
mod skinning;
mod view;
