//! The manual: its links, its blocks, and its tutorial.

mod blocks;
mod links;
#[cfg(unix)]
mod tutorial;

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The repository's own files that have a suffix, with their text.
fn files(suffix: &str) -> Vec<(PathBuf, String)> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::from(ROOT)]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|it| it.unwrap().path()) {
            let name = path.file_name().unwrap().to_string_lossy();
            let is_foreign = ["target", "node_modules", "shared", "corpus"].contains(&&*name);
            if is_foreign || name.starts_with('.') || path.is_symlink() {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else if name.ends_with(suffix) {
                let text = fs::read_to_string(&path).unwrap().replace('\r', "");
                found.push((path, text));
            }
        }
    }
    found
}

/// A fenced block.
struct Block<'a> {
    /// The paragraph before it.
    lead: String,
    fence: &'a str,
    text: String,
}

/// A page's blocks, and its other lines.
fn parse(page: &str) -> (Vec<Block<'_>>, Vec<&str>) {
    let (mut blocks, mut prose, mut lines) = (Vec::new(), Vec::<&str>::new(), page.lines());
    while let Some(line) = lines.next() {
        let Some(fence) = line.trim_start().strip_prefix("```") else {
            prose.push(line);
            continue;
        };
        let indent = line.len() - line.trim_start().len();
        let inside = lines.by_ref().take_while(|it| it.trim() != "```");
        let text = inside.map(|it| it.get(indent..).unwrap_or("").to_owned() + "\n").collect();
        let lead = prose.rsplit(|it| it.is_empty()).nth(1).unwrap_or_default().join(" ");
        blocks.push(Block { lead, fence, text });
        prose.push("");
    }
    (blocks, prose)
}

fn siege(name: &str) -> PathBuf {
    Path::new(ROOT).join("examples/siege").join(name)
}
