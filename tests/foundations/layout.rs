//! Imports run one way, and `unsafe` stays in its two folders.

use std::fs;
use std::path::Path;

/// Each may import from those before it, as `docs/architecture.md` has them.
const FOLDERS: &str = "math lanes scene spatial navigation animation timer blackboard expr controller behavior world formats project demo inspector capi bin";

/// Anything may import from these. They import only from each other.
const BASE: [&str; 9] =
    ["error", "executor", "hash", "heap", "pool", "rows", "simd", "snapshot", "suggest"];

/// A line of the sources, without its comment.
struct Line {
    /// The folder or file of `src` that it is in.
    module: String,
    place: String,
    code: String,
}

fn read_lines(path: &Path, module: &str, lines: &mut Vec<Line>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            read_lines(&entry.unwrap().path(), module, lines);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        for (number, text) in (1..).zip(fs::read_to_string(path).unwrap().lines()) {
            let code = text.split("//").next().unwrap_or_default().to_owned();
            let place = format!("{}:{number}", path.display());
            lines.push(Line { module: module.to_owned(), place, code });
        }
    }
}

fn sources() -> Vec<Line> {
    let mut lines = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        read_lines(&path, path.file_stem().unwrap().to_str().unwrap(), &mut lines);
    }
    lines
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
}

fn rank(module: &str) -> Option<usize> {
    let folder = FOLDERS.split(' ').position(|folder| folder == module);
    if BASE.contains(&module) { Some(0) } else { Some(1 + folder?) }
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let mut imports = 0;
    for Line { module, place, code } in sources().iter().filter(|line| line.module != "lib") {
        let own = rank(module).unwrap_or_else(|| panic!("`{module}` has no place in the order"));
        for path in code.split("crate::").skip(1) {
            let named = if path.starts_with('{') { usize::MAX } else { 1 };
            for other in words(path).take(named) {
                assert!(rank(other) <= Some(own), "{place} imports from `{other}`");
                imports += usize::from(rank(other).is_some());
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
}

#[test]
fn so_do_the_folders_of_animation() {
    const STAGES: [&str; 8] =
        ["assets", "offline", "skinning", "playback", "pose", "query", "view", "crowd"];
    let mut imports = 0;
    for (own, stage) in STAGES.into_iter().enumerate() {
        let mut lines = Vec::new();
        read_lines(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("src/animation").join(stage),
            stage,
            &mut lines,
        );
        assert!(!lines.is_empty(), "{stage}");
        for Line { place, code, .. } in &lines {
            // A path through the module's re-exports would hide which folder it leads to.
            for path in code.split("crate::animation::").skip(1) {
                let other = STAGES.iter().position(|&it| Some(it) == words(path).next());
                assert!(other.is_some_and(|other| other <= own), "{place} imports `{path}`");
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
}

#[test]
fn unsafe_stands_only_in_the_back_ends_and_the_c_api() {
    let is_unsafe = |word: &str| matches!(word, "unsafe" | "unsafe_code");
    let lines = sources().into_iter().filter(|line| words(&line.code).any(is_unsafe));
    let mut modules: Vec<_> = lines.map(|line| line.module).collect();
    modules.sort();
    modules.dedup();
    assert_eq!(modules, ["capi", "simd"]);
}

#[test]
fn every_unit_test_is_built() {
    let built = include_str!("../internals.rs");
    let tests = sources().into_iter().filter(|line| line.code.contains("#[test]"));
    let mut count = 0;
    for Line { module, place, .. } in tests {
        let file = place.rsplit_once(':').unwrap().0.replace('\\', "/");
        let file = file.rsplit_once("/src/").unwrap().1;
        assert!(module == "simd" || built.contains(file), "{place} is not in tests/internals.rs");
        count += 1;
    }
    assert!(count > 0);
}
