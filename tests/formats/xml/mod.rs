//! Files of behaviour trees.

mod documents;
mod graph;
mod includes;
mod limits;
mod replace;
mod saving;
mod trees;
mod version3;

use std::io;

use phalanx::behavior::{NodeRef, TreeError, TreeSet};
use phalanx::formats::TreeFiles;

const SENTRY: &str = include_str!("../../fixtures/sentry.xml");

/// Loads the first of some files, which are given as names and texts.
fn load(files: &[(&str, &str)]) -> Result<TreeFiles, TreeError> {
    TreeFiles::from_bytes(files[0].0, files[0].1, |name| {
        let file = files.iter().find(|file| file.0 == name);
        file.map(|file| file.1.into()).ok_or_else(|| io::Error::other("no such file"))
    })
}

/// `Id[name=value, ...](child, ...)`.
fn sketch(node: NodeRef) -> String {
    let list = |open, items: Vec<String>, close| match items.is_empty() {
        true => String::new(),
        false => format!("{open}{}{close}", items.join(", ")),
    };
    let attributes = node.attributes().map(|(name, value)| format!("{name}={value}")).collect();
    let children = node.children().map(sketch).collect();
    format!("{}{}{}", node.id(), list('[', attributes, ']'), list('(', children, ')'))
}

fn sketches(set: &TreeSet) -> Vec<String> {
    set.trees().map(|(id, root)| format!("{id}: {}", sketch(root.as_ref()))).collect()
}

fn ids(files: &TreeFiles) -> Vec<&str> {
    files.trees().trees().map(|(id, _)| id).collect()
}

/// A file with some includes and one tree.
fn file(id: &str, includes: &[&str]) -> String {
    let includes: String =
        includes.iter().map(|path| format!("<include path='{path}'/>\n")).collect();
    let tree = format!("<BehaviorTree ID='{id}'><AlwaysSuccess/></BehaviorTree>");
    format!("<root BTCPP_format='4'>\n{includes}{tree}</root>")
}
