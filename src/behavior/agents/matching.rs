//! Which nodes of an old tree live on in a new one, and moving their state there.

use std::collections::{BTreeMap, VecDeque};

use crate::StateHasher;
use crate::behavior::group::{CELL_PLANES, Masks, STATUS_PLANES, State};
use crate::behavior::op::Op;
use crate::behavior::op::sequence_planes::{MARKS, PLACED};
use crate::behavior::tree::{Code, Step};
use crate::blackboard::Variable;

/// Hashes by which siblings pair off, the surest first: the whole branch with its names; the node
/// and its name; the whole branch; the node and its last branch; and its first; the node alone.
type Likeness = [Option<u64>; LIKENESSES];
const LIKENESSES: usize = 6;

pub(super) struct Matching<'a> {
    old: &'a Code,
    new: &'a Code,
    /// For each new node, the old one that it continues.
    origins: Vec<Option<&'a Step>>,
    /// For each old node, whether one does.
    kept: Vec<bool>,
}

impl<'a> Matching<'a> {
    pub fn new(old: &'a Code, new: &'a Code) -> Self {
        let (old_likenesses, new_likenesses) = (likenesses(old), likenesses(new));
        let mut matching = Self {
            old,
            new,
            origins: vec![None; new.steps.len()],
            kept: vec![false; old.steps.len()],
        };
        matching.link(&old.steps[0], &new.steps[0]);
        // A parent comes before its children, so it has been linked by the time that it is reached.
        for parent in &new.steps {
            let Some(before) = matching.origins[parent.index as usize] else { continue };
            if !may_rearrange(parent) {
                old.children(before)
                    .zip(new.children(parent))
                    .for_each(|(before, after)| matching.link(before, after));
                continue;
            }
            for sureness in 0..LIKENESSES {
                matching.pair_off(
                    before,
                    parent,
                    |step| old_likenesses[step.index as usize][sureness],
                    |step| new_likenesses[step.index as usize][sureness],
                );
            }
        }
        matching
    }

    /// Whether a node of the old tree lives on.
    pub fn is_kept(&self, node: u32) -> bool {
        self.kept[node as usize]
    }

    /// Whether a node of the new tree continues none.
    pub fn is_new(&self, node: u32) -> bool {
        self.origins[node as usize].is_none()
    }

    /// Each variable of a node or subtree of the new tree, with the one that it continues.
    pub fn locals(&self) -> impl Iterator<Item = (Option<Variable>, Variable)> {
        self.new.locals.iter().map(|((node, name), &variable)| {
            let origin = self.origins[*node as usize];
            (
                origin.and_then(|old| self.old.locals.get(&(old.index, name.clone())).copied()),
                variable,
            )
        })
    }

    fn link(&mut self, before: &'a Step, after: &Step) {
        if before.signature == after.signature
            && (may_rearrange(after) || before.children.len() == after.children.len())
        {
            self.origins[after.index as usize] = Some(before);
            self.kept[before.index as usize] = true;
        }
    }

    /// Links, in order, the children that are still single and have equal keys.
    fn pair_off(
        &mut self,
        before: &Step,
        after: &Step,
        old_key: impl Fn(&Step) -> Option<u64>,
        new_key: impl Fn(&Step) -> Option<u64>,
    ) {
        let (old, new) = (self.old, self.new);
        let mut single: BTreeMap<u64, VecDeque<&Step>> = BTreeMap::new();
        for child in old.children(before).filter(|child| !self.kept[child.index as usize]) {
            if let Some(key) = old_key(child) {
                single.entry(key).or_default().push_back(child);
            }
        }
        for child in new.children(after) {
            if self.origins[child.index as usize].is_none()
                && let Some(partner) =
                    new_key(child).and_then(|key| single.get_mut(&key)?.pop_front())
            {
                self.link(partner, child);
            }
        }
    }

    /// The agents that are running in a node that goes, or are about to.
    pub fn displaced(&self, state: &mut State<'_>) -> Masks {
        let mut displaced = Masks::NONE;
        for step in &self.old.steps {
            let running = state.running(step);
            if !self.kept[step.index as usize] {
                displaced |= running;
            } else if let Op::Sequence(_) = step.op {
                for (position, _) in self
                    .old
                    .children(step)
                    .enumerate()
                    .filter(|(_, child)| !self.kept[child.index as usize])
                {
                    displaced |= running & *state.plane(step, MARKS + position);
                }
            }
        }
        displaced
    }

    /// Copies one group's state of the kept nodes.
    pub fn carry_over(&self, from: &[Masks], into: &mut [Masks]) {
        into[self.new.ran_index..].fill(Masks::ALL);
        for (after, before) in self.new.steps.iter().zip(&self.origins) {
            let Some(before) = before else { continue };
            let (source, target) = (before.planes.start as usize, after.planes.start as usize);
            let Op::Sequence(_) = after.op else {
                let count = after.planes.len() + after.cells as usize * CELL_PLANES;
                into[target..][..count].copy_from_slice(&from[source..][..count]);
                continue;
            };
            let marks = STATUS_PLANES + MARKS;
            into[target..][..marks].copy_from_slice(&from[source..][..marks]);
            let old_children =
                &self.old.children[before.children.start as usize..before.children.end as usize];
            let mut placed = Masks::NONE;
            for (position, child) in self.new.children(after).enumerate() {
                if let Some(was_at) = self.origins[child.index as usize]
                    .and_then(|child| old_children.binary_search(&child.index).ok())
                {
                    into[target + marks + position] = from[source + marks + was_at];
                    placed |= from[source + marks + was_at];
                }
            }
            into[target + STATUS_PLANES + PLACED] = placed;
        }
    }
}

/// Whether a node's state still means something when its children are added to, removed or moved.
fn may_rearrange(step: &Step) -> bool {
    matches!(step.op, Op::Sequence(_) | Op::Reactive { .. })
}

fn likenesses(code: &Code) -> Vec<Likeness> {
    let join = |a: u64, b: u64| StateHasher::new().integer(a).integer(b).finish();
    // For each node, its whole branch with and without names.
    let mut branches = vec![(0, 0); code.steps.len()];
    let mut likenesses = vec![[None; LIKENESSES]; code.steps.len()];
    for (index, (step, info)) in code.steps.iter().zip(&code.info).enumerate().rev() {
        let named = join(step.signature, StateHasher::new().bytes(info.name.as_bytes()).finish());
        let below = code.children(step).map(|child| branches[child.index as usize]);
        let branch = (below.clone()).fold((named, step.signature), |own, child| {
            (join(own.0, child.0), join(own.1, child.1))
        });
        let with = |(_, child)| join(step.signature, child);
        likenesses[index] = [
            Some(branch.0),
            (!info.name.is_empty()).then_some(named),
            Some(branch.1),
            below.clone().last().map(with),
            below.clone().next().map(with),
            Some(step.signature),
        ];
        drop(below);
        branches[index] = branch;
    }
    likenesses
}
