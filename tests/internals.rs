//! The unit tests of the modules that have no public face. Building only these files spares
//! building the whole library a second time. `foundations/layout.rs` holds that none is left out.

#![allow(dead_code, unused_imports, reason = "their callers are not here")]

#[path = "../src/heap.rs"]
mod heap;
#[path = "../src/simd/mod.rs"]
mod simd;
#[path = "../src/animation/assets/timeline.rs"]
mod timeline;
#[path = "../src/animation/assets/track_group.rs"]
mod track_group;
