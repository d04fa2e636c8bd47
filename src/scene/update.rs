//! Bringing world matrices up to date.
//!
//! Few changes are followed down the links, at a cost in proportion to what they move. Many are
//! found by one scan of the slots, which threads share out in runs.

use super::kernel::{Listed, Run, Scanned};
use super::slots::{NO_PARENT, Slots};
use super::{Scene, SceneNode};
use crate::Executor;
use crate::heap::flat;
use crate::math::Affine;
use crate::rows::{Bits, set_bits};
use crate::simd::prefetch;

/// Once this part of the slots has changed, scanning them all is cheaper than following links.
const SCAN_FROM_PART: usize = 8;

/// The slots of one thread's run, which is about 30 microseconds of work, and of one sort by depth.
const RUN: usize = 8192;

/// What updates keep from one to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Pass {
    changed: Vec<SceneNode>,
    /// The version of the slots, if `changed` has all of their nodes.
    all_changed: Option<u64>,
    /// The slots to compute; or in a sort, the depth within its run of each node by index.
    list: Vec<u32>,
    /// The indices of the dirty nodes; or in a sort, of all nodes, and then their old slots.
    tops: Vec<u32>,
    /// The columns before the last sort, for the next to fill.
    spare: Slots,
    shared: Shared,
}

/// The nodes that have a descendant in a later run than their own. They are computed first, on one
/// thread, so that no run waits for another.
#[derive(Clone, Debug, Default)]
struct Shared {
    /// Of the slots that this was worked out for.
    version: Option<u64>,
    slots: Vec<u32>,
    /// For each slot that is among `slots`, its position there.
    positions: Vec<u32>,
    /// For each of `slots`, whether it changes and its world matrix.
    worlds: Vec<(bool, Affine)>,
}

impl Pass {
    fn forget_changes(&mut self) {
        self.changed.clear();
        self.all_changed = None;
    }

    pub fn heap_bytes(&self) -> usize {
        let Self {
            changed,
            list,
            tops,
            spare,
            shared: Shared { slots, positions, worlds, .. },
            ..
        } = self;
        let numbers: usize = [list, tops, slots, positions].map(flat).iter().sum();
        numbers + flat(changed) + spare.heap_bytes() + flat(worlds)
    }
}

impl Scene {
    /// Recomputes the world matrices of the nodes that have been changed and of those below them.
    /// [`Scene::changed`] then lists those.
    ///
    /// With no change it takes constant time. It allocates only while the scene grows.
    pub fn update(&mut self, executor: &Executor) {
        self.restore_order();
        if self.slots.dirty_count == 0 {
            self.pass.forget_changes();
        } else if self.list_few_changes() {
            self.pass.forget_changes();
            let Slots { locals, parents, worlds, nodes, dirty, .. } = &mut self.slots;
            let (slots, earlier) =
                (&self.pass.list[..], |_| unreachable!("no slot is before the first"));
            executor.run(Listed(Run { locals, parents, worlds, first: 0, earlier }, slots));
            self.pass.changed.extend(slots.iter().map(|&slot| nodes[slot as usize]));
            slots.iter().for_each(|&slot| dirty[slot as usize / 64] = 0);
        } else {
            if self.slots.len() - self.slots.sorted > self.slots.len() / 4 + 64 {
                self.sort();
            }
            self.scan(executor);
            self.list_scanned();
        }
        self.slots.dirty_count = 0;
    }

    /// The nodes that the latest [`Scene::update`] recomputed, parents first. Some may have been removed since.
    pub fn changed(&self) -> &[SceneNode] {
        &self.pass.changed
    }

    /// Drops what updates have reported and have yet to do, before all nodes are replaced.
    pub(super) fn forget_updates(&mut self) {
        self.pass.forget_changes();
        self.misplaced.clear();
    }

    /// Puts every parent before its children again.
    fn restore_order(&mut self) {
        let most_slots = 2 * self.len() + 64;
        while let Some(node) = self.misplaced.pop().filter(|_| self.slots.len() <= most_slots) {
            let Ok(index) = self.index(node) else { continue };
            if self
                .links
                .parent(index)
                .is_some_and(|parent| self.slots.of(parent) > self.slots.of(index))
            {
                self.links
                    .subtree(Some(index))
                    .for_each(|moved| self.slots.move_to_end(moved, self.links.parent(moved)));
            }
        }
        if self.slots.len() > most_slots {
            self.misplaced.clear();
            self.sort();
        }
    }

    /// Squeezes out the holes. Nodes go depth first into runs, so that few have a parent in another
    /// run, and by depth within each, so that neighbours do not depend on each other.
    fn sort(&mut self) {
        let Pass { list: depths, tops: order, spare, .. } = &mut self.pass;
        order.clear();
        order.extend(self.links.subtree(None).map(|index| index as u32));
        depths.clear();
        depths.resize(self.rows.row_count(), 0);
        for run in order.chunks_mut(RUN) {
            // A node's key is its depth within the run, then its place depth first.
            for (place, &index) in run.iter().enumerate() {
                let above = self
                    .links
                    .parent(index as usize)
                    .map_or(0, |parent| depths[parent] as usize / RUN);
                depths[index as usize] = ((above + 1) * RUN + place) as u32;
            }
            run.sort_unstable_by_key(|&index| depths[index as usize]);
            run.iter().for_each(|&index| depths[index as usize] = 0);
        }
        order.iter_mut().for_each(|entry| *entry = self.slots.of(*entry as usize) as u32);
        std::mem::swap(&mut self.slots, spare);
        self.slots.refill(spare, order);
    }

    /// Lists the dirty subtrees, unless they prove to be many.
    fn list_few_changes(&mut self) -> bool {
        let (slots, Pass { list, tops, .. }) = (&mut self.slots, &mut self.pass);
        let most = slots.len() / SCAN_FROM_PART;
        if slots.dirty_count > most {
            return false;
        }
        // Scattered nodes wait on memory, so all of it is asked for before any is needed.
        tops.clear();
        for slot in set_bits(&slots.dirty) {
            prefetch(&slots.nodes[slot]);
            tops.push(slot as u32);
        }
        for top in tops.iter_mut() {
            let index = slots.nodes[*top as usize].index();
            self.links.prefetch(index);
            slots.prefetch_slot_of(index);
            *top = index as u32;
        }
        list.clear();
        for &top in &*tops {
            // A dirty node below another loses its bit when that one's subtree is listed.
            if !slots.is_dirty(slots.of(top as usize)) {
                continue;
            }
            for index in self.links.subtree(Some(top as usize)) {
                if list.len() > most {
                    return false;
                }
                let slot = slots.of(index);
                slots.prefetch(slot);
                list.push(slot as u32);
                slots.set_dirty(slot, index == top as usize);
            }
        }
        true
    }

    fn scan(&mut self, executor: &Executor) {
        let shared = &mut self.pass.shared;
        let in_runs =
            self.slots.len() > RUN && executor.threads() > 1 && shared.prepare(&self.slots);
        let run = if in_runs { RUN } else { self.slots.len().next_multiple_of(64) };
        let Slots { locals, parents, worlds, dirty, .. } = &mut self.slots;
        let (shared, locals, parents) = (&*shared, &*locals, &parents[..]);
        let earlier = |slot: usize| &shared.worlds[shared.positions[slot] as usize];
        let runs = worlds.chunks_mut(run).zip(dirty.chunks_mut(run / 64)).enumerate();
        executor.for_each(runs, |(number, (worlds, dirty))| {
            executor
                .run(Scanned(Run { locals, parents, worlds, first: number * run, earlier }, dirty));
        });
    }

    /// Turns the dirty bits into the list of changed nodes. When all change again, the last one stands.
    fn list_scanned(&mut self) {
        let count: usize = self.slots.dirty.iter().map(|bits| bits.count_ones() as usize).sum();
        let all_changed = (count == self.len()).then_some(self.slots.version);
        let Slots { nodes, dirty, .. } = &mut self.slots;
        if all_changed.is_some() && all_changed == self.pass.all_changed {
            return dirty.fill(0);
        }
        self.pass.changed.clear();
        self.pass.all_changed = all_changed;
        for (nodes, bits) in nodes.chunks(64).zip(dirty) {
            match std::mem::take(bits) {
                u64::MAX => self.pass.changed.extend_from_slice(nodes),
                bits => self.pass.changed.extend(Bits(bits).map(|bit| nodes[bit])),
            }
        }
    }
}

impl Shared {
    /// Computes the shared nodes, unless they are so many that threads would gain nothing.
    fn prepare(&mut self, all: &Slots) -> bool {
        if self.version.replace(all.version) != Some(all.version) {
            self.find(&all.parents);
        }
        if self.slots.len() > all.len() / 8 {
            return false;
        }
        self.worlds.clear();
        for slot in self.slots.iter().map(|&slot| slot as usize) {
            let parent =
                self.positions.get(all.parents[slot] as usize).map(|&at| self.worlds[at as usize]);
            let changes = all.is_dirty(slot) || parent.is_some_and(|(changes, _)| changes);
            let local = || all.locals.get(slot).to_affine();
            let world = if changes {
                parent.map_or_else(local, |(_, parent)| parent * local())
            } else {
                all.worlds[slot]
            };
            self.worlds.push((changes, world));
        }
        true
    }

    fn find(&mut self, parents: &[u32]) {
        const NEEDED: u32 = 1;
        self.positions.clear();
        self.positions.resize(parents.len(), 0);
        self.slots.clear();
        for (slot, &parent) in parents.iter().enumerate().rev() {
            let needed = self.positions[slot] == NEEDED;
            self.slots.extend(needed.then_some(slot as u32));
            if parent != NO_PARENT && (needed || parent as usize / RUN != slot / RUN) {
                self.positions[parent as usize] = NEEDED;
            }
        }
        self.slots.reverse();
        self.slots
            .iter()
            .zip(0..)
            .for_each(|(&slot, position)| self.positions[slot as usize] = position);
    }
}
