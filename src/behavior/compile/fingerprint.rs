//! What a node's description means, however it is written. Snapshots hold this, so it is frozen.

use std::collections::BTreeMap;

use super::literal::{number, parse_bool, pointer};
use super::lowering::Lowering;
use crate::StateHasher;
use crate::behavior::describe::COMMON_ATTRIBUTES;
use crate::expr::syntax::tokens;

const DESCRIPTIVE: [&str; 5] = ["name", "description", "_description", "_uid", "_fullPath"];

impl Lowering<'_> {
    /// Of the node that has just been lowered: with the number of its children, and without.
    pub(super) fn fingerprints(&self) -> [u64; 2] {
        let site = &self.expansion.sites[self.site];
        let mut meanings = BTreeMap::new();
        for (name, text) in site.node.attributes().filter(|(name, _)| !DESCRIPTIVE.contains(name)) {
            meanings.extend(self.meaning(name, text).map(|meaning| (name, meaning)));
        }
        if let Some(scope) = site.inner_scope.map(|scope| &self.expansion.scopes[scope]) {
            // Its tree stands in place, so the tree's name does not matter.
            meanings.remove("ID");
            let literals = scope.literals.iter().filter(|(port, _)| !DESCRIPTIVE.contains(port));
            meanings.extend(literals.map(|(&port, text)| (port, canonical(port, text, "any"))));
            meanings.extend(scope.remapped.iter().map(|(&port, to)| (port, format!("{{{to}}}"))));
        }
        let attributes = meanings.iter().flat_map(|(name, meaning)| [*name, meaning]);
        [Some(site.children.len()), None]
            .map(|children| hash(site.node.id(), children, attributes.clone()))
    }

    /// `None` if the node would do the same without the attribute.
    fn meaning(&self, name: &str, text: &str) -> Option<String> {
        let (ty, default) = match self.builtin {
            _ if name == "_abort" => ("word", Some("none")),
            _ if COMMON_ATTRIBUTES.contains(&name) => ("script", Some("")),
            Some(builtin) => {
                builtin.ports().find(|port| port.0 == name).map(|port| (port.1, port.2))?
            }
            None if self.scripted.contains(name) => ("script", None),
            None => ("any", None),
        };
        let meaning = canonical(name, text, ty);
        let is_default =
            |default| text.trim().is_empty() || meaning == canonical(name, default, ty);
        (!default.is_some_and(is_default)).then_some(meaning)
    }
}

/// The fingerprint of a node that has no attributes.
pub(in crate::behavior) fn of_bare_node(id: &str, children: Option<usize>) -> u64 {
    hash(id, children, [])
}

fn hash<'a>(
    id: &'a str,
    children: Option<usize>,
    attributes: impl IntoIterator<Item = &'a str>,
) -> u64 {
    let mut hasher = StateHasher::new();
    hasher.integer(children.map_or(u64::MAX, |count| count as u64));
    for text in [id].into_iter().chain(attributes) {
        hasher.integer(text.len() as u64).bytes(text.as_bytes());
    }
    hasher.finish()
}

/// One spelling for all that a port of this type takes to be the same.
fn canonical(port: &str, text: &str, ty: &str) -> String {
    if let Some(variable) = pointer(text, port) {
        return format!("{{{variable}}}");
    }
    match ty {
        "bool" => parse_bool(text).unwrap_or_default().to_string(),
        "status" | "word" => text.trim().to_ascii_lowercase(),
        "variable" => format!("{{{}}}", text.trim()),
        "string" => text.to_owned(),
        "script" | "i64" | "f64" => {
            numbers(text).unwrap_or_else(|| Vec::from_iter(tokens(text)).join(" "))
        }
        _ => numbers(text).unwrap_or_else(|| text.to_owned()),
    }
}

/// A number, or a list of them, by value.
fn numbers(text: &str) -> Option<String> {
    let parts = text.split([';', ',']).flat_map(str::split_whitespace);
    let values = parts.map(|part| {
        let value = number(part)?;
        Some(match value.as_integer() {
            Some(whole) => whole.to_string(),
            None => format!("#{:016x}", value.as_real()?.to_bits()),
        })
    });
    Some(values.collect::<Option<Vec<_>>>()?.join(" ")).filter(|list| !list.is_empty())
}
