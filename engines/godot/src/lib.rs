//! phalanx as an add-on for Godot 4. `addon` has the scripts and the shader that draw.

mod attachments;
mod convert;
mod crowd;
mod export;
mod files;
mod frame;
mod level;
mod rig;
mod script_node;
mod signals;
mod simulation;
mod world;

use godot::prelude::*;

/// Scripts hear of it as a Godot error.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Reports a failure, which then gives an empty value.
fn or_error<T: Default>(result: Result<T>) -> T {
    result.unwrap_or_else(|cause| {
        godot_error!("phalanx: {cause}");
        T::default()
    })
}

struct Phalanx;

// SAFETY: it is the library's only entry point.
#[gdextension]
unsafe impl ExtensionLibrary for Phalanx {}
