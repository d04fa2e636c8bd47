//! Which nodes of an old tree live on in a new one, and moving their state there.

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
        let mut matching = Self {
            old,
            new,
            origins: vec![None; new.steps.len()],
            kept: vec![false; old.steps.len()],
        };
        if identities[0] == Some(0) {
            matching.link(&old.steps[0], &new.steps[0], identities);
        }
        // A parent comes before its children, so it has been linked by the time that it is reached.
        for parent in &new.steps {
            let Some(before) = matching.origins[parent.index as usize] else { continue };
            for child in new.children(parent) {
                let origin = identities[child.index as usize];
                if let Some(origin) = origin.filter(|&it| position(old, before, it).is_some()) {
                    matching.link(&old.steps[origin], child, identities);
                }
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

    fn link(&mut self, before: &'a Step, after: &Step, identities: &[Option<usize>]) {
        let stays = |(place, child): (usize, &Step)| {
            let origin = identities[child.index as usize];
            origin.and_then(|it| position(self.old, before, it)).is_none_or(|was| was == place)
        };
        let has_same_places = || {
            before.children.len() == after.children.len()
                && self.new.children(after).enumerate().all(stays)
        };
        if before.signature == after.signature && (may_rearrange(after) || has_same_places()) {
            self.origins[after.index as usize] = Some(before);
            self.kept[before.index as usize] = true;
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

/// Whether a node's state still means something when its children are added to, removed or moved.
fn may_rearrange(step: &Step) -> bool {
    matches!(step.op, Op::Sequence(_) | Op::Reactive { .. })
}

/// Which of a node's children another node is.
fn position(code: &Code, parent: &Step, node: usize) -> Option<usize> {
    let children = &code.children[parent.children.start as usize..parent.children.end as usize];
    children.binary_search(&(node as u32)).ok()
}
