//! Which nodes of an old tree live on in a new one, and moving their state there.

use crate::behavior::alignment::{Sketch, children};
use crate::behavior::group::{CELL_PLANES, Masks, STATUS_PLANES, State};
use crate::behavior::op::Op;
use crate::behavior::op::sequence_planes::{MARKS, PLACED};
use crate::behavior::tree::{Code, Step};
use crate::blackboard::Variable;

pub(super) struct Matching<'a> {
    old: &'a Code,
    new: &'a Code,
    /// For each new node, the old one that it continues.
    origins: Vec<Option<&'a Step>>,
    /// For each old node, whether one does.
    kept: Vec<bool>,
}

impl<'a> Matching<'a> {
    /// `identities` are the [origins](crate::behavior::alignment::origins) of the new nodes.
    pub fn new(old: &'a Code, new: &'a Code, identities: &[Option<usize>]) -> Self {
        let is_same = |was: usize, is: usize| old.steps[was].signature == new.steps[is].signature;
        let continued = continued(&old.sketch, new, identities, is_same);
        let mut kept = vec![false; old.steps.len()];
        continued.iter().flatten().for_each(|&node| kept[node] = true);
        let origins = continued.into_iter().map(|node| Some(&old.steps[node?])).collect();
        Self { old, new, origins, kept }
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
            let mut placed = Masks::NONE;
            for (place, child) in self.new.children(after).enumerate() {
                if let Some(was_at) = self.origins[child.index as usize]
                    .and_then(|child| position(self.old, before, child.index as usize))
                {
                    into[target + marks + place] = from[source + marks + was_at];
                    placed |= from[source + marks + was_at];
                }
            }
            into[target + STATUS_PLANES + PLACED] = placed;
        }
    }
}

/// For each new node, the old one whose state it takes over: it is that node, does the same, and has
/// its parent continued too. `identities` are the [origins](crate::behavior::alignment::origins).
pub(super) fn continued(
    old: &[Sketch],
    new: &Code,
    identities: &[Option<usize>],
    is_same: impl Fn(usize, usize) -> bool,
) -> Vec<Option<usize>> {
    // Each old node's parent, and its position there.
    let mut places = vec![None; old.len()];
    for parent in 0..old.len() {
        children(old, parent)
            .enumerate()
            .for_each(|(at, child)| places[child] = Some((parent, at)));
    }
    let fits = |was: usize, step: &Step| {
        let stays = |(at, child): (usize, &Step)| {
            let place = identities[child.index as usize].and_then(|origin| places[origin]);
            place.is_none_or(|(parent, position)| parent != was || position == at)
        };
        let has_same_places = || {
            children(old, was).count() == step.children.len()
                && new.children(step).enumerate().all(stays)
        };
        is_same(was, step.index as usize) && (may_rearrange(step) || has_same_places())
    };
    let mut continued = vec![None; new.steps.len()];
    continued[0] = identities[0].filter(|&root| root == 0 && fits(0, &new.steps[0]));
    // A parent comes before its children, so it has been decided by the time that it is reached.
    for parent in &new.steps {
        let Some(was) = continued[parent.index as usize] else { continue };
        for child in new.children(parent) {
            let is_here = |&origin: &usize| places[origin].is_some_and(|(parent, _)| parent == was);
            continued[child.index as usize] = identities[child.index as usize]
                .filter(|origin| is_here(origin) && fits(*origin, child));
        }
    }
    continued
}

/// Whether a node's state still means something when its children are added to, removed or moved.
pub(super) fn may_rearrange(step: &Step) -> bool {
    matches!(step.op, Op::Sequence(_) | Op::Reactive { .. })
}

/// Which of a node's children another node is.
fn position(code: &Code, parent: &Step, node: usize) -> Option<usize> {
    let children = &code.children[parent.children.start as usize..parent.children.end as usize];
    children.binary_search(&(node as u32)).ok()
}
