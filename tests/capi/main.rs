//! The C API, called from Rust.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "every call is foreign")]

#[macro_use]
mod support;

#[cfg(feature = "inspector")]
#[path = "../tools/debugger/client.rs"]
mod client;

mod assets;
mod characters;
mod culling;
mod hero;
mod hooks;
mod inspector;
mod kinds;
mod misuse;
mod movement;
mod nodes;
mod parents;
mod projects;
mod readers;
mod world;

use std::path::Path;

fn sources(folder: &str) -> String {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    paths.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn every_exported_function_is_in_the_header_and_in_a_test() {
    let (library, tests) = (sources("src/capi"), sources("tests/capi"));
    let tested: Vec<_> = tests.split(|c: char| c != '_' && !c.is_alphanumeric()).collect();
    let exported = library.split("#[unsafe(no_mangle)]").skip(1);
    let exported: Vec<_> =
        exported.map(|rest| rest.split_once("fn ").unwrap().1.split('(').next().unwrap()).collect();
    assert!(exported.len() > 100);
    for name in exported {
        assert!(include_str!("../../include/phalanx.h").contains(&format!("{name}(")), "{name}");
        assert!(tested.contains(&name), "no test calls {name}");
    }
}

#[test]
fn every_function_in_the_header_has_its_own_comment() {
    let lines = Vec::from_iter(include_str!("../../include/phalanx.h").lines());
    let declared =
        Vec::from_iter(lines.windows(2).filter(|it| {
            !it[1].starts_with("//") && it[1].contains("phx_") && it[1].contains('(')
        }));
    assert!(declared.len() > 100);
    declared.iter().for_each(|it| assert!(it[0].starts_with("// "), "{}", it[1]));
}
