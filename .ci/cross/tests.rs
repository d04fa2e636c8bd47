//! The root crate's tests of determinism, without that crate's dev-dependencies.

#[path = "../../tests/world/baked.rs"]
mod baked;
#[path = "../../tests/world/determinism.rs"]
mod determinism;
#[path = "../../tests/world/gate.rs"]
mod gate;
#[path = "../../tests/world/shapes.rs"]
mod shapes;

/// Bare wasm has nowhere to print. Its tests run one at a time, by name, so this one comes first.
#[cfg(target_arch = "wasm32")]
#[test]
fn _panics_are_shown_by_the_host() {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn show_panic(text: *const u8, length: usize);
    }
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        show_panic(text.as_ptr(), text.len());
    }));
}
