//! Sets `cfg(models)` if any format of models is read, and `cfg(unoptimised)` at `opt-level = 0`.
//!
//! At that level, forced inlining gives every temporary its own stack slot, and a kernel's frame grows to
//! megabytes. `debug_assertions` cannot tell: it stays on when a dev profile optimises this crate.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_on = |feature: &str| std::env::var_os(format!("CARGO_FEATURE_{feature}")).is_some();
    if ["GLTF", "BVH", "FBX"].into_iter().any(is_on) {
        println!("cargo::rustc-cfg=models");
    }
    if std::env::var("OPT_LEVEL").as_deref() == Ok("0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
