//! The passes of avoidance, over the solid movers of all troops.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::contacts::Separate;
use super::grid::{Entry, Grid, Tiling};
use super::look::Look;
use super::{Block, Disc, Flat, Step, greater, tag};
use crate::Executor;
use crate::heap::{flat, make_room, nested};
use crate::navigation::navigator::{PART, Part};
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes, MAX_WIDTH, prefetch, prefetch_ahead};

/// The passes that push discs apart, in a step and in a short one. With the last, which holds them back, they are even.
const PUSHES: [usize; 2] = [5, 3];
/// Discs in a task.
const TASK: usize = 1024;
/// The part of the ground that a round pack covers, at least.
const DENSITY: f32 = 0.65;
const PACKS: usize = 4096;

/// Those of 16 discs: along X, and along Z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Steps(pub Flat<[f32; MAX_WIDTH]>);

impl Steps {
    #[inline(always)]
    pub fn of(all: &[Self], disc: usize) -> Flat<f32> {
        let Self([xs, zs]) = &all[disc / MAX_WIDTH];
        [xs[disc % MAX_WIDTH], zs[disc % MAX_WIDTH]]
    }
}

/// A disc that some of a vector's may touch in this step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub other: u32,
    pub lanes: u16,
}

/// A vector of discs of which some have contacts.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub first: u32,
    pub lanes: u16,
    pub contacts: Range<u32>,
    pub walls: Option<u32>,
}

#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
pub(super) struct Task {
    pub groups: Vec<Group>,
    pub contacts: Vec<Contact>,
    /// For each disc that has arrived at a place: its pack, and the square of its radius.
    packed: Vec<(u32, f32)>,
    /// The discs that may matter to the vector in hand.
    pub candidates: Vec<u32>,
    /// Two for each lane: a normal's X and Z, and the room along it.
    pub walls: Vec<[[[f32; MAX_WIDTH]; 3]; 2]>,
    /// A bit for each disc that touches one who has arrived at its goal.
    pub joining: [u64; TASK / 64],
    /// The same for one who walks in its way.
    pub blocked: [u64; TASK / 64],
}

impl Task {
    /// Begins a step: copies its discs from the blocks.
    fn gather(&mut self, parts: &[Part], entries: &[Entry], discs: &mut [Disc]) {
        const AHEAD: usize = 32;
        let mut sources = [&Disc::NOWHERE; TASK + AHEAD];
        for (source, entry) in sources.iter_mut().zip(entries) {
            let index = entry.source as usize;
            *source = &parts[index / PART].blocks[index % PART / BLOCK].discs[index % BLOCK];
        }
        self.clear();
        for (own, ahead) in discs[..entries.len()].iter_mut().zip(sources.windows(AHEAD + 1)) {
            prefetch(ahead[AHEAD]);
            prefetch(&ahead[AHEAD].tag);
            *own = *ahead[0];
            if own.tag.to_bits() & tag::PACKED != 0 {
                self.packed.push((Avoidance::pack_index(own.tag) as u32, own.radius * own.radius));
            }
        }
    }

    fn clear(&mut self) {
        self.packed.clear();
        self.groups.clear();
        self.contacts.clear();
        self.walls.clear();
        (self.joining, self.blocked) = Default::default();
    }
}

impl Disc {
    const NOWHERE: Self = Self {
        place: [0.0; 2],
        radius: 0.0,
        mobility: 0.0,
        course: [0.0; 2],
        wanted: [0.0; 2],
        height: 0.0,
        stride: 0.0,
        change: 0.0,
        tag: 0.0,
    };

    /// One of the quads of a vector's discs.
    #[inline(always)]
    pub fn gather<L: Lanes>(discs: &[Self], quad: usize) -> [L; 4] {
        L::gather_lanes(
            #[inline(always)]
            |lane| discs[lane].quads()[quad],
        )
    }
}

/// Working memory.
#[derive(Clone, Debug, Default)]
pub(in crate::navigation) struct Avoidance {
    grid: Grid,
    /// In the grid's order.
    discs: Vec<Disc>,
    /// Each pass reads one and writes the other. The first has the result.
    steps: [Vec<Steps>; 2],
    tasks: Vec<Task>,
    /// By a hash of their goal, the sum of the squares of the radii of those who have arrived.
    areas: Vec<f32>,
}

struct FindCells<'a>(Tiling, &'a [Block], &'a mut [[u32; BLOCK]]);

impl Kernel for FindCells<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (at, (block, slots)) in self.1.iter().zip(self.2).enumerate() {
            self.1
                .get(at + 1)
                .into_iter()
                .for_each(|next| prefetch_ahead(next.places.as_flattened(), 0));
            self.0.find_cells(block, slots);
        }
    }
}

impl Avoidance {
    /// Finds the steps of the parts' solid movers, of which there are some.
    pub fn run(&mut self, step: Step<'_>, parts: &mut [Part], executor: &Executor) {
        let count = self.sort(parts, executor);
        let Self { grid, discs, steps: [first, second], tasks, areas } = self;
        let padded = count.next_multiple_of(MAX_WIDTH);
        make_room(discs, padded);
        discs.resize(padded, Disc::zeroed());
        tasks.resize_with(tasks.len().max(count.div_ceil(TASK)), Task::default);
        let own = discs.chunks_mut(TASK).zip(grid.entries.chunks(TASK)).zip(&mut *tasks);
        executor.for_each(own, |((discs, entries), task)| task.gather(parts, entries, discs));

        first.resize(padded / MAX_WIDTH, Steps::zeroed());
        second.resize(padded / MAX_WIDTH, Steps::zeroed());
        let (grid, discs, tasks) = (&*grid, &discs[..], &mut tasks[..count.div_ceil(TASK)]);
        let both = first.chunks_mut(TASK / MAX_WIDTH).zip(second.chunks_mut(TASK / MAX_WIDTH));
        executor.for_each(tasks.iter_mut().zip(both).enumerate(), |(index, (task, steps))| {
            let own = index * TASK..count.min((index + 1) * TASK);
            executor.run_nested(Look { step, grid, discs, own, steps: steps.into(), task });
        });

        if tasks.iter().any(|task| task.joining != [0; TASK / 64]) {
            areas.clear();
            areas.resize(PACKS, 0.0);
            tasks
                .iter()
                .flat_map(|task| &task.packed)
                .for_each(|&(pack, area)| areas[pack as usize] += area);
        }

        let contacts: usize = tasks.iter().map(|task| task.contacts.len()).sum();
        let alone = executor.on_one_thread();
        let executor = if contacts < 4 * TASK { &alone } else { executor };
        let (mut before, mut after) = (first, second);
        let pushes = PUSHES[usize::from(step.is_short())];
        for pass in (0..=pushes).filter(|_| contacts > 0) {
            let own = tasks.iter().zip(after.chunks_mut(TASK / MAX_WIDTH)).enumerate();
            executor.for_each(own, |(index, (task, after))| {
                let (first, before) = (index * TASK, &before[..]);
                match pass < pushes {
                    true => {
                        executor.run_nested(Separate::<false> { discs, before, after, first, task })
                    }
                    false => {
                        executor.run_nested(Separate::<true> { discs, before, after, first, task })
                    }
                }
            });
            (before, after) = (after, before);
        }
    }

    pub fn reserve(&mut self, count: usize) {
        if count > self.discs.len() {
            make_room(&mut self.discs, count);
            self.discs.resize(count, Disc::zeroed());
            self.steps.iter_mut().for_each(|it| it.resize(count / MAX_WIDTH, Steps::zeroed()));
            self.grid.reserve(count);
        }
    }

    /// Goals that share one only pack a little more loosely.
    fn pack_index(tag: f32) -> usize {
        (tag.to_bits() & tag::GOAL).wrapping_mul(0x9E37_79B9) as usize / (1 << 20) % PACKS
    }

    /// Fills the grid, and says with how many.
    fn sort(&mut self, parts: &mut [Part], executor: &Executor) -> usize {
        let (mut count, mut sum, mut range, mut bound) = (0, 0.0, 0.0, 0.0);
        for Block { solid, sizes, .. } in parts.iter().flat_map(Part::kept) {
            (count, sum) = (count + solid.count_ones() as usize, sum + f64::from(sizes[0]));
            (range, bound) = (greater(sizes[1], range), greater(sizes[2], bound));
        }
        // The few who are far larger than the rest search more rows, and only those near them search further.
        let usual = 1.35 * (sum / count as f64) as f32 + 0.01;
        let (tiling, bound) =
            (Tiling::new(count, range.min(usual)), Some(bound).filter(|_| range <= usual));
        executor.for_each(parts.iter_mut(), |part| {
            let (blocks, slots) = part.kept_with_slots();
            executor.run_nested(FindCells(tiling, blocks, slots));
        });
        self.grid.clear(tiling, count, bound.unwrap_or(0.0));
        for (blocks, slots) in parts.iter_mut().map(Part::kept_with_slots) {
            self.grid.count(slots.as_flattened());
            for (block, slots) in blocks.iter().zip(slots).filter(|_| bound.is_none()) {
                self.grid.widen(block, slots);
            }
        }
        self.grid.sum();
        for (first, (_, slots)) in
            (0..).step_by(PART).zip(parts.iter_mut().map(Part::kept_with_slots))
        {
            self.grid.place(slots.as_flattened_mut(), first);
        }
        count
    }

    /// Asks for the memory that [`Avoidance::collect`] will read.
    #[inline]
    pub fn prefetch(&self, block: &Block, slots: &[u32; BLOCK]) {
        prefetch_ahead(block.wanted.as_flattened(), 0);
        prefetch_ahead(&block.distances, 0);
        prefetch(&block.solid);
        for Steps([xs, zs]) in
            slots.iter().filter_map(|&disc| self.steps[0].get(disc as usize / MAX_WIDTH))
        {
            prefetch(xs);
            prefetch(zs);
        }
    }

    /// Gives a block's solid movers what was found for them.
    #[inline]
    pub fn collect(&self, block: &mut Block, slots: &[u32; BLOCK]) {
        let (steps, tasks, mut blocked, mut joining) = (&self.steps[0][..], &self.tasks[..], 0, 0);
        for at in Bits(block.solid) {
            let disc = slots[at] as usize;
            [block.steps[0][at], block.steps[1][at]] = Steps::of(steps, disc);
            let (task, word, bit) = (&tasks[disc / TASK], disc % TASK / 64, disc % 64);
            blocked |= (task.blocked[word] >> bit & 1) << at;
            joining |= (task.joining[word] >> bit & 1) << at;
        }
        (block.blocked, block.joining[0]) = (blocked, joining);
        for at in Bits(joining) {
            let Disc { radius, tag, .. } = block.discs[at];
            let reach = (self.areas[Self::pack_index(tag)] / DENSITY).sqrt() + radius;
            block.joining[1] |= u64::from(block.distances[at] <= reach) << at;
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let task = |it: &Task| {
            flat(&it.groups)
                + flat(&it.contacts)
                + flat(&it.walls)
                + flat(&it.candidates)
                + flat(&it.packed)
        };
        (self.grid.heap_bytes() + flat(&self.discs) + nested(&self.tasks, task))
            + (flat(&self.steps[0]) + flat(&self.steps[1]) + flat(&self.areas))
    }
}
