//! Renaming a variable of the root blackboard or of a subtree, so that the trees do what they did.

mod defaults;
mod scopes;
mod uses;

use std::collections::{BTreeMap, BTreeSet};

use super::check::Reading;
use super::models::{self, Model};
use super::wire::{Change, Renamed, Uses};
use super::{Draft, Refusal, Workspace};
use crate::behavior::{NodeKind, NodeModel, NodeRef};
use crate::expr::syntax::{ExprKind, Script};
use crate::formats::{Outline, quoted};

/// Of a new name, which is copied to every use.
const MAX_NAME_BYTES: usize = 128;

/// A draft, and one name to replace in it.
#[derive(Clone, Copy)]
struct Renaming<'a> {
    reading: &'a Reading,
    /// By file and place.
    elements: &'a [Vec<&'a Outline>],
    models: &'a BTreeMap<&'a str, &'a Model>,
    subtrees: &'a BTreeMap<&'a str, &'a NodeModel>,
    from: &'a str,
    to: &'a str,
}

impl Workspace {
    pub fn rename(&self, draft: Draft) -> Result<Renamed, Refusal> {
        let tree = draft.tree.clone();
        self.with_renaming(draft, |renaming| self.changes(renaming, tree.as_deref()))
    }

    /// The elements that name the variable `from`, or are bound to it by their ports' names.
    pub fn uses(&self, mut draft: Draft) -> Result<Uses, Refusal> {
        draft.to = format!("{}_", draft.from);
        let changes = self.with_renaming(draft, |renaming| renaming.uses())?;
        let places = BTreeSet::from_iter(changes.iter().map(|it| (it.file, it.element)));
        Ok(Uses { uses: places.into_iter().collect() })
    }

    fn with_renaming<T>(
        &self,
        draft: Draft,
        work: impl FnOnce(Renaming<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let (from, to, files) = (&*draft.from, &*draft.to, self.edited(draft.files)?);
        let reading =
            self.read(&files).map_err(|faults| Refusal::bad_request(&faults[0].message))?;
        let elements =
            files.iter().map(|file| file.root.descendants().map(|found| found.1).collect());
        let elements: Vec<_> = elements.collect();
        let models = models::list(&self.host.models(), &reading.trees, [].into_iter());
        let models = models.iter().map(|model| (&*model.id, model)).collect();
        let subtrees =
            reading.trees.models().iter().filter(|model| model.kind == NodeKind::SubTree);
        let subtrees = subtrees.map(|model| (&*model.id, model)).collect();
        work(Renaming {
            reading: &reading,
            elements: &elements,
            models: &models,
            subtrees: &subtrees,
            from,
            to,
        })
    }

    fn changes(&self, renaming: Renaming<'_>, tree: Option<&str>) -> Result<Renamed, Refusal> {
        let Renaming { from, to, .. } = renaming;
        let reverse = Renaming { from: to, to: from, ..renaming };
        let is_hosts = |name| self.host.variables().iter().any(|variable| variable.name == name);
        let refuse =
            |name, cause| Err(Refusal::bad_request(format_args!("{} {cause}", quoted(name))));
        let mut changes = renaming.declarations();
        if from == to {
            return Ok(Renamed { changes: Vec::new() });
        } else if to.len() > MAX_NAME_BYTES {
            let cause = format!("the new name is longer than the limit of {MAX_NAME_BYTES} bytes");
            return Err(Refusal::bad_request(cause));
        } else if !is_valid(to) {
            return refuse(to, "is not a name: use letters, digits and `_`, and no digit first");
        } else if let Some(tree) = tree {
            if !reverse.in_subtree(tree)?.is_empty() && !renaming.in_subtree(tree)?.is_empty() {
                return refuse(to, "is taken by a variable that the subtree uses");
            }
            let changes = [renaming.in_subtree(tree)?, renaming.shared_on(tree)?].concat();
            return Ok(Renamed { changes });
        } else if changes.is_empty() && is_hosts(from) {
            return refuse(from, "is the host's variable, and cannot be renamed here");
        } else if !reverse.declarations().is_empty() || is_hosts(to) {
            return refuse(to, "is taken by another variable");
        } else if self.host.constants().iter().any(|constant| constant == to) {
            return refuse(to, "is taken by a constant");
        }
        let uses = renaming.uses()?;
        // A variable with no uses may take the name of one that the trees use and do not declare.
        if !uses.is_empty() && !reverse.uses().is_ok_and(|others| others.is_empty()) {
            return refuse(to, "is taken by a variable that the trees use");
        }
        changes.extend(renaming.with_defaults(uses));
        changes.sort();
        Ok(Renamed { changes })
    }
}

/// Whether a script can spell it.
fn is_valid(name: &str) -> bool {
    let is_itself = |script: Script| match script.statements() {
        [only] => matches!(only.kind(), ExprKind::Name(found) if found == name),
        _ => false,
    };
    !name.starts_with('@') && Script::parse(name).is_ok_and(is_itself)
}

impl<'a> Renaming<'a> {
    /// These are found among the elements, since a half-built one declares nothing yet.
    fn declarations(self) -> Vec<Change> {
        let mut changes = Vec::new();
        for (file, elements) in self.elements.iter().enumerate() {
            let mut section = "";
            for (place, (depth, element)) in elements[0].descendants().enumerate() {
                section = if depth == 1 { &element.name } else { section };
                if (depth, section, &*element.name) == (2, "Blackboard", "Variable")
                    && attribute(element, "name") == Some(self.from)
                {
                    changes.push(change((file, place), "name", self.to.to_owned()));
                }
            }
        }
        changes
    }

    /// Where a node was read from, and what stands there.
    fn element_of(self, node: NodeRef<'_>) -> Option<((usize, usize), &'a Outline)> {
        let (file, place) = self.reading.place(node.location())?;
        Some(((file, place), self.elements[file].get(place)?))
    }
}

fn attribute<'a>(element: &'a Outline, name: &str) -> Option<&'a str> {
    element.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
}

fn change((file, element): (usize, usize), attribute: &str, value: String) -> Change {
    Change { file, element, attribute: attribute.to_owned(), value }
}
