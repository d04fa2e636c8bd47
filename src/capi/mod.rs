//! The C API. `.ci/header` makes `include/phalanx.h` of these files, a section from each.
//!
//! Every function has one safety contract, which the header's opening states: a pointer is null or
//! valid for its stated size. Only `pointers` and the callbacks' adapters rely on it directly.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

mod agents;
mod allocator;
mod block;
mod characters;
mod clips;
mod culling;
mod events;
mod files;
mod hooks;
mod ids;
mod inspector;
mod kinds;
mod levels;
mod math;
mod meshes;
mod models;
mod movement;
mod names;
mod nodes;
mod palettes;
mod pointers;
mod poses;
mod projects;
mod queries;
mod rays;
mod rig;
mod scene;
mod snapshots;
mod status;
mod steering;
mod tables;
mod values;
mod variables;
mod world;

use std::ffi::{c_char, c_void};

use bytemuck::{Pod, Zeroable, cast};

pub use self::{
    agents::*, block::*, characters::*, clips::*, culling::*, events::*, files::*, hooks::*,
    ids::*, inspector::*, kinds::*, levels::*, math::*, meshes::*, models::*, movement::*,
    names::*, nodes::*, palettes::*, poses::*, projects::*, queries::*, rays::*, rig::*, scene::*,
    snapshots::*, status::*, steering::*, values::*, variables::*, world::*,
};
use self::{pointers::*, tables::*};
