//! Which node of an edited tree is which of the tree before, told by what the nodes say and hold.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::StateHasher;

/// A node, in a list that is depth first. All but `end` are hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sketch {
    pub kind: u64,
    /// Its type and attributes, without its name.
    pub description: u64,
    pub name: Option<u64>,
    /// One past its last descendant.
    pub end: usize,
}

/// For each new node, the old one that it is. No old one comes twice.
///
/// A node is known after a move, and after an edit of itself or of what it holds. Where the evidence
/// fits several, it has none. The time is in proportion to the size times the depth.
pub(crate) fn origins(old: &[Sketch], new: &[Sketch]) -> Vec<Option<usize>> {
    let mut sides = Sides([Side::new(old), Side::new(new)]);
    // What could be nothing else, wherever it is.
    sides.pair_anywhere(|side, node| side.has_children(node).then(|| side.branches[node].named));
    sides.pair_anywhere(|side, node| side.named(node));
    sides.pair_downwards(Sides::pair_unedited);
    // What has moved to another parent.
    sides.pair_anywhere(|side, node| Some(side.branches[node].unnamed));
    sides.pair_anywhere(|side, node| {
        Some(side.nodes[node].description).filter(|_| side.has_known_child(node))
    });
    sides.pair_downwards(|sides, siblings| {
        sides.pair_unedited(siblings);
        sides.pair_edited(siblings);
    });
    let [_, new] = sides.0;
    new.partners
}

pub(super) fn children(nodes: &[Sketch], parent: usize) -> impl Iterator<Item = usize> + use<'_> {
    let within = move |child: usize| Some(child).filter(|&child| child < nodes[parent].end);
    std::iter::successors(within(parent + 1), move |&child| within(nodes[child].end))
}

fn join(a: u64, b: u64) -> u64 {
    StateHasher::new().integer(a).integer(b).finish()
}

/// Hashes of a node with all that is below it.
#[derive(Clone, Copy, Default)]
struct Branch {
    named: u64,
    unnamed: u64,
}

struct Side<'a> {
    nodes: &'a [Sketch],
    branches: Vec<Branch>,
    /// Each node's index on the other side.
    partners: Vec<Option<usize>>,
}

impl<'a> Side<'a> {
    fn new(nodes: &'a [Sketch]) -> Self {
        let (branches, partners) = (vec![Branch::default(); nodes.len()], vec![None; nodes.len()]);
        let mut side = Self { nodes, branches, partners };
        for (index, node) in nodes.iter().enumerate().rev() {
            let named = join(node.description, node.name.unwrap_or(0));
            let own = Branch { named, unnamed: node.description };
            side.branches[index] = side.children(index).fold(own, |own, child| Branch {
                named: join(own.named, side.branches[child].named),
                unnamed: join(own.unnamed, side.branches[child].unnamed),
            });
        }
        side
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> + use<'a> {
        children(self.nodes, parent)
    }

    fn has_children(&self, node: usize) -> bool {
        self.nodes[node].end > node + 1
    }

    fn has_known_child(&self, node: usize) -> bool {
        self.children(node).any(|child| self.partners[child].is_some())
    }

    fn named(&self, node: usize) -> Option<u64> {
        Some(join(self.nodes[node].kind, self.nodes[node].name?))
    }
}

/// Some old nodes, and some new ones.
type Candidates = [Vec<usize>; 2];

/// The old tree and the new.
struct Sides<'a>([Side<'a>; 2]);

impl Sides<'_> {
    /// Pairs two nodes if both are single, and with them the rest of two branches that are alike.
    fn pair(&mut self, old: usize, new: usize) {
        let [before, after] = &mut self.0;
        if before.partners[old].or(after.partners[new]).is_some() {
            return;
        }
        let is_whole = before.branches[old].named == after.branches[new].named;
        let ends = [before.nodes[old].end, after.nodes[new].end];
        let pairs = (old..ends[0]).zip(new..ends[1]).take(if is_whole { usize::MAX } else { 1 });
        for (old, new) in pairs {
            if before.partners[old].or(after.partners[new]).is_none() {
                (before.partners[old], after.partners[new]) = (Some(new), Some(old));
            }
        }
    }

    /// The single ones by their keys.
    fn groups(
        &self,
        candidates: &Candidates,
        mut key: impl FnMut(usize, usize) -> Option<u64>,
    ) -> Vec<Candidates> {
        let mut groups = BTreeMap::<u64, Candidates>::new();
        for (which, nodes) in candidates.iter().enumerate() {
            for &node in nodes {
                let key = key(which, node).filter(|_| self.0[which].partners[node].is_none());
                key.into_iter().for_each(|key| groups.entry(key).or_default()[which].push(node));
            }
        }
        groups.into_values().collect()
    }

    /// Pairs single nodes whose key no other single one has.
    fn pair_anywhere(&mut self, key: fn(&Side<'_>, usize) -> Option<u64>) {
        let all = self.0.each_ref().map(|side| Vec::from_iter(0..side.nodes.len()));
        let mut groups = self.groups(&all, |which, node| key(&self.0[which], node));
        groups.retain(|group| group.iter().all(|nodes| nodes.len() == 1));
        groups.sort();
        groups.into_iter().for_each(|[old, new]| self.pair(old[0], new[0]));
    }

    /// Gives `pair` the roots, and then the children of each two partners.
    fn pair_downwards(&mut self, pair: fn(&mut Self, &Candidates)) {
        pair(self, &self.0.each_ref().map(|side| Vec::from_iter(0..side.nodes.len().min(1))));
        for new in 0..self.0[1].nodes.len() {
            let [before, after] = &self.0;
            let is_open = after.children(new).any(|child| after.partners[child].is_none());
            if let Some(old) = after.partners[new].filter(|_| is_open) {
                pair(self, &[before.children(old).collect(), after.children(new).collect()]);
            }
        }
    }

    /// Siblings whose own description is as it was, or that have a name or contents to go by.
    fn pair_unedited(&mut self, siblings: &Candidates) {
        let keys: [fn(&Side<'_>, usize) -> Option<u64>; 3] = [
            |side, node| Some(side.branches[node].named),
            |side, node| side.named(node),
            |side, node| Some(side.branches[node].unnamed),
        ];
        for key in keys {
            for [olds, news] in self.groups(siblings, |which, node| key(&self.0[which], node)) {
                olds.into_iter().zip(news).for_each(|(old, new)| self.pair(old, new));
            }
        }
        self.pair_by_contents(siblings, |old, new| old.kind == new.kind);
        let description = |which: usize, node: usize| Some(self.0[which].nodes[node].description);
        self.pair_in_order(self.groups(siblings, description));
    }

    /// Siblings of another type that hold the same, and those of one type in the same place.
    fn pair_edited(&mut self, siblings: &Candidates) {
        self.pair_by_contents(siblings, |_, _| true);
        // On each side, the old index of the latest sibling that has a partner.
        let mut places = [u64::MAX; 2];
        let groups = self.groups(siblings, |which, node| {
            if let Some(partner) = self.0[which].partners[node] {
                places[which] = [node, partner][which] as u64;
            }
            Some(join(self.0[which].nodes[node].kind, places[which]))
        });
        self.pair_in_order(groups);
    }

    /// Pairs the nodes of each group that has as many old as new, unless their names differ.
    fn pair_in_order(&mut self, groups: Vec<Candidates>) {
        for [olds, news] in groups.into_iter().filter(|[olds, news]| olds.len() == news.len()) {
            for (old, new) in olds.into_iter().zip(news) {
                let names = self.0[0].nodes[old].name.zip(self.0[1].nodes[new].name);
                if names.is_none_or(|(old, new)| old == new) {
                    self.pair(old, new);
                }
            }
        }
    }

    /// Pairs the siblings that share most descendants of a description that the others lack.
    fn pair_by_contents(&mut self, siblings: &Candidates, fit: fn(&Sketch, &Sketch) -> bool) {
        let [olds, news] = [0, 1].map(|which| {
            let (side, mut holders) = (&self.0[which], BTreeMap::new());
            for &sibling in siblings[which].iter().filter(|&&it| side.partners[it].is_none()) {
                for below in &side.nodes[sibling + 1..side.nodes[sibling].end] {
                    let holder = holders.entry(below.description).or_insert(Some(sibling));
                    *holder = holder.filter(|&holder| holder == sibling);
                }
            }
            holders
        });
        let mut votes = BTreeMap::<_, usize>::new();
        for pair in olds.iter().filter_map(|(key, old)| old.zip(*news.get(key)?)) {
            *votes.entry(pair).or_default() += 1;
        }
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|&(_, count)| Reverse(count));
        for ((old, new), _) in votes {
            if fit(&self.0[0].nodes[old], &self.0[1].nodes[new]) {
                self.pair(old, new);
            }
        }
    }
}
