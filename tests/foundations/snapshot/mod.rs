//! Snapshots, what is saved in them, and the host's job system.

mod compare;
mod container;
mod forge;
mod jobs;
mod rows;
mod scenes;
mod timers;
