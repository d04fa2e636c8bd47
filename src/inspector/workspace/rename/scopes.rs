//! In which trees a plain name means the root's variable.

use std::collections::BTreeMap;

use super::uses::{Reach, is_port};
use super::{Change, Refusal, Renaming, attribute, change};
use crate::behavior::{NodeRef, parse_bool};
use crate::formats::quoted;

struct Call<'a> {
    caller: usize,
    callee: usize,
    node: NodeRef<'a>,
}

impl Call<'_> {
    /// Whether the name means in the callee what it means in the caller.
    fn shares(&self, name: &str) -> bool {
        self.node.attribute("_autoremap").and_then(parse_bool) == Some(true)
            && !name.starts_with('_')
            && !(is_port(name) && self.node.attribute(name).is_some())
    }
}

impl<'a> Renaming<'a> {
    /// A tree in which the name means the root's variable in some calls only keeps the name, and
    /// those calls remap it.
    pub(super) fn uses(self) -> Result<Vec<Change>, Refusal> {
        let set = &self.reading.trees;
        let trees: Vec<_> = set.trees().map(|(id, root)| (id, root.as_ref())).collect();
        let ids: BTreeMap<_, _> =
            trees.iter().enumerate().rev().map(|(index, tree)| (tree.0, index)).collect();
        let mut calls = Vec::new();
        for (caller, (_, root)) in trees.iter().enumerate() {
            for node in root.descendants().filter(|node| node.id() == "SubTree") {
                let callee = node.attribute("ID").and_then(|id| ids.get(id));
                let callee = callee.filter(|&&callee| Some(trees[callee].0) != set.main());
                calls.extend(callee.map(|&callee| Call { caller, callee, node }));
            }
        }
        let unshared = calls.iter().filter(|call| !call.shares(self.from) || !call.shares(self.to));
        let downwards = calls.iter().map(|call| (call.caller, call.callee));
        let keeps_name = reached(trees.len(), unshared.map(|call| call.callee), downwards);

        let (mut changes, mut naming) = (Vec::new(), Vec::new());
        for (tree, &(_, root)) in trees.iter().enumerate() {
            let all = self.in_tree(root, Reach::Plain);
            if !keeps_name[tree] {
                changes.extend(all?);
                continue;
            }
            let rooted = self.in_tree(root, Reach::Rooted)?;
            naming.extend((!all.is_ok_and(|all| all == rooted)).then_some(tree));
            changes.extend(rooted);
        }
        calls.retain(|call| call.shares(self.from));
        let needs_name = reached(
            trees.len(),
            naming.into_iter(),
            calls.iter().map(|call| (call.callee, call.caller)),
        );
        for call in calls.iter().filter(|call| !keeps_name[call.caller] && needs_name[call.callee])
        {
            changes.extend(self.remap(call.node)?);
        }
        Ok(changes)
    }

    /// The uses of a subtree's own variable.
    pub(super) fn in_subtree(self, id: &str) -> Result<Vec<Change>, Refusal> {
        self.in_tree(self.root_of(id)?, Reach::Own)
    }

    /// Keeps that variable within reach of the trees that the subtree shares it with.
    pub(super) fn shared_on(self, id: &str) -> Result<Vec<Change>, Refusal> {
        let nodes = self.root_of(id)?.descendants().filter(|node| node.id() == "SubTree");
        let sharing = nodes.filter(|&node| Call { caller: 0, callee: 0, node }.shares(self.from));
        sharing.filter_map(|node| self.remap(node).transpose()).collect()
    }

    fn root_of(self, id: &str) -> Result<NodeRef<'a>, Refusal> {
        let found = self.reading.trees.trees().find(|tree| tree.0 == id);
        found
            .map(|(_, root)| root.as_ref())
            .ok_or_else(|| Refusal::not_found("there is no such tree"))
    }

    /// Has a call give the renamed variable to its tree under the old name.
    fn remap(self, call: NodeRef<'_>) -> Result<Option<Change>, Refusal> {
        let Some((place, element)) = self.element_of(call) else { return Ok(None) };
        if !is_port(self.from) || attribute(element, "__shared_blackboard").is_some() {
            let (tree, name) =
                (quoted(call.attribute("ID").unwrap_or_default()), quoted(self.from));
            let cause = format_args!(
                "the tree {tree} has to keep the name {name}, and a call of it cannot remap that"
            );
            return Err(Refusal::bad_request(cause));
        }
        Ok(Some(change(place, self.from, format!("{{{}}}", self.to))))
    }
}

/// For each of `count` trees, whether steps lead to it from one of the starts.
fn reached(
    count: usize,
    starts: impl Iterator<Item = usize>,
    steps: impl Iterator<Item = (usize, usize)>,
) -> Vec<bool> {
    let mut next = vec![Vec::new(); count];
    steps.for_each(|(from, to)| next[from].push(to));
    let (mut reached, mut pending) = (vec![false; count], Vec::from_iter(starts));
    while let Some(tree) = pending.pop() {
        reached[tree] = true;
        pending.append(&mut next[tree]);
    }
    reached
}
