//! The defaults of ports in `<TreeNodesModel>` that name the variable.

use std::collections::{BTreeMap, BTreeSet};

use super::uses::Reach;
use super::{Change, Renaming, attribute, change};
use crate::behavior::pointer;

impl Renaming<'_> {
    /// Adds the defaults to the changes of the trees.
    ///
    /// A subtree's default is read in its caller. Where some caller must keep the name, the default
    /// does too, and `changes` give the port to the other calls. Otherwise those need not change.
    pub(super) fn with_defaults(self, mut changes: Vec<Change>) -> Vec<Change> {
        let changed =
            BTreeSet::from_iter(changes.iter().map(|it| (it.file, it.element, &*it.attribute)));
        let mut calls = BTreeMap::<_, Vec<_>>::new();
        for node in self.reading.trees.trees().flat_map(|(_, root)| root.as_ref().descendants()) {
            let id = node.attribute("ID").filter(|_| node.id() == "SubTree");
            if let Some((id, (place, _))) = id.zip(self.element_of(node)) {
                for (port, _) in self.implied(node).filter(|it| node.attribute(it.0).is_none()) {
                    calls.entry((id, port)).or_default().push((place.0, place.1, port));
                }
            }
        }
        let (mut defaults, mut needless) = (Vec::new(), BTreeSet::new());
        for (file, elements) in self.elements.iter().enumerate() {
            let (mut section, mut id) = ("", None);
            for (place, (depth, element)) in elements[0].descendants().enumerate() {
                match depth {
                    1 => section = &element.name,
                    2 => id = attribute(element, "ID"),
                    _ => {}
                }
                let port = attribute(element, "name").zip(attribute(element, "default"));
                let (3, "TreeNodesModel", Some((id, (port, default)))) =
                    (depth, section, id.zip(port))
                else {
                    continue;
                };
                let is_name = element.name == "output_port" && !self.subtrees.contains_key(id);
                let name = pointer(default, port).or(is_name.then_some(default.trim()));
                let value = name.and_then(|name| self.respelt(default, name, Reach::Plain));
                let relying = calls.get(&(id, port)).map_or(&[][..], Vec::as_slice);
                if let Some(value) = value.filter(|_| relying.iter().all(|it| changed.contains(it)))
                {
                    needless.extend(relying.iter().copied());
                    defaults.push(change((file, place), "default", value));
                }
            }
        }
        changes.retain(|it| !needless.contains(&(it.file, it.element, &*it.attribute)));
        changes.extend(defaults);
        changes
    }
}
