//! Choosing each character's level of a policy.

use super::camera::see;
use super::interpolation::Interpolation;
use super::{Camera, Detail, DetailPolicy};
use crate::animation::playback::states::States;
use crate::heap::flat;
use crate::math::Affine;
use crate::math::formula::splat_matrix;
use crate::rows::{Bits, set_bit, set_bits};
use crate::simd::{BLOCK, Kernel, Lanes, Portable, masks};
use crate::{Executor, Rows};

/// What is known of 64 rows.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Block {
    /// Each one's distance, as it counts for the budget.
    ranks: [f32; BLOCK],
    /// The level that its distance gives it. The number of levels stands for none.
    levels: [f32; BLOCK],
    /// Those that are in view, and those of them whose level has a palette.
    seen: u64,
    wanting: u64,
    /// Those that have the detail of the level that they were last given.
    applied: u64,
}

impl Block {
    const NEW: Self =
        Self { ranks: [0.0; BLOCK], levels: [f32::MAX; BLOCK], seen: 0, wanting: 0, applied: 0 };
}

/// The bits of a distance, a crowd's number and a row. The lowest get palettes.
pub(crate) type Rank = (u32, u8, u32);

#[derive(Clone, Debug, Default)]
pub(crate) struct Culling {
    blocks: Vec<Block>,
    /// Those who had a palette before.
    owners: Vec<u64>,
    /// Those of the last choice, and for each block who was at each.
    details: Vec<Detail>,
    members: Vec<u64>,
}

/// What a measurement reads.
#[derive(Clone, Copy)]
pub(crate) struct Survey<'a> {
    pub cameras: &'a [Camera],
    pub policy: &'a DetailPolicy,
    pub rows: &'a Rows,
    pub present: &'a States,
    pub interpolation: &'a Interpolation,
    /// Of a ball about a root's origin that holds any pose, in model space.
    pub radius: f32,
}

impl Culling {
    /// Forgets a row, whose character has come or gone.
    pub fn reset(&mut self, row: usize) {
        if let Some(block) = self.blocks.get_mut(row / BLOCK) {
            block.levels[row % BLOCK] = f32::MAX;
        }
        set_bit(&mut self.owners, row, false);
        self.forget(row);
    }

    /// Forgets everyone, as after a restore.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.owners.clear();
    }

    /// Finds who is in view, and each one's distance and level.
    pub fn measure(&mut self, survey: Survey<'_>, executor: &Executor) {
        let alive = survey.rows.alive_mask();
        self.blocks.resize(alive.len(), Block::NEW);
        self.owners.resize(alive.len(), 0);
        let size = survey.rows.task_size(executor, 4096) / BLOCK;
        let tasks = self.blocks.chunks_mut(size).zip(self.owners.chunks(size)).enumerate();
        executor.for_each(tasks, |(task, (blocks, owners))| {
            executor.run(Measure { survey, first_block: task * size, blocks, owners });
        });
        if survey.present.overrides.width() > 0 {
            set_bits(alive)
                .filter(|&row| !survey.present.overrides(row).is_empty())
                .for_each(|row| self.follow_overrides(survey, row));
        }
    }

    /// A ragdoll may be far from its root, and shared poses cannot show it. So it counts where its joints
    /// are too, takes no shared level if there is another, and comes first in the budget.
    fn follow_overrides(
        &mut self,
        Survey { cameras, policy, present, radius, .. }: Survey<'_>,
        row: usize,
    ) {
        let (block, at) = (&mut self.blocks[row / BLOCK], row % BLOCK);
        let (mut root, mut level) = (present.roots[row], block.levels[at] as usize);
        for joint in present.overrides(row) {
            root.set_translation(joint.world.translation());
            let (seen, distance) =
                see::<Portable>(cameras, splat_matrix(root.rows()), 2.0 * radius);
            block.seen |= (seen & 1) << at;
            level = level.min(policy.levels.partition_point(|level| level.0 < distance.lanes()[0]));
        }
        let nearer = policy.levels.get(..=level).filter(|levels| levels[level].1.is_shared());
        let level =
            nearer.and_then(|it| it.iter().rposition(|it| it.1.interval() > 0)).unwrap_or(level);
        let wants = policy.levels.get(level).is_some_and(|level| level.1.interval() > 0);
        (block.levels[at], block.ranks[at]) = (level as f32, 0.0);
        block.wanting = block.wanting & !(1 << at) | block.seen & u64::from(wants) << at;
    }

    /// How many would have a palette but for the budget.
    pub fn wanting(&self) -> usize {
        self.blocks.iter().map(|block| block.wanting.count_ones() as usize).sum()
    }

    /// Adds those of them who are no further than `horizon`.
    pub fn rank(&self, crowd: u8, horizon: f32, ranks: &mut Vec<Rank>) {
        for (first, block) in (0..).step_by(BLOCK).zip(&self.blocks).filter(|it| it.1.wanting != 0)
        {
            let near = block.wanting & masks::below::<Portable>(&block.ranks, horizon, true);
            ranks
                .extend(Bits(near).map(|at| (block.ranks[at].to_bits(), crowd, first + at as u32)));
        }
    }

    /// Call it when a row's detail has been changed.
    #[inline]
    pub fn forget(&mut self, row: usize) {
        if let Some(block) = self.blocks.get_mut(row / BLOCK) {
            block.applied &= !(1 << (row % BLOCK));
        }
    }

    /// Gives the living their levels, of which the last is for all who are hidden. Only those below `bar`
    /// get a palette. For each block and level, `take` gets the first row, the level, its members, and
    /// those of them that may not have its detail yet.
    #[inline(always)]
    pub fn choose(
        &mut self,
        alive: &[u64],
        details: &[Detail],
        (crowd, bar): (u8, Rank),
        mut take: impl FnMut(usize, usize, u64, u64),
    ) {
        if self.details != details {
            details.clone_into(&mut self.details);
            self.blocks.iter_mut().for_each(|block| block.applied = 0);
        }
        self.members.resize(self.blocks.len() * details.len(), 0);
        let each = self
            .blocks
            .iter_mut()
            .zip(alive)
            .zip(&mut self.owners)
            .zip(self.members.chunks_exact_mut(details.len()));
        for (first, (((block, &alive), owners), members)) in
            (0..).step_by(BLOCK).zip(each).filter(|it| *it.1.0.0.1 != 0)
        {
            let near =
                block.wanting & masks::below::<Portable>(&block.ranks, f32::from_bits(bar.0), true);
            let is_below =
                |&at: &usize| (block.ranks[at].to_bits(), crowd, (first + at) as u32) < bar;
            *owners = Bits(near).filter(is_below).fold(0, |owners, at| owners | 1 << at);
            let mut left = alive;
            for (level, (detail, members)) in details.iter().zip(members).enumerate() {
                let own = match level + 1 == details.len() {
                    true => left,
                    false => {
                        let within = left
                            & block.seen
                            & masks::below::<Portable>(&block.levels, level as f32, true);
                        within & if detail.is_shared() { !0 } else { *owners | !block.wanting }
                    }
                };
                take(first, level, own, own & !(*members & block.applied));
                (*members, left) = (own, left & !own);
            }
            block.applied = alive;
        }
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.blocks) + flat(&self.owners) + flat(&self.details) + flat(&self.members)
    }
}

struct Measure<'a> {
    survey: Survey<'a>,
    first_block: usize,
    blocks: &'a mut [Block],
    owners: &'a [u64],
}

impl Kernel for Measure<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self {
            survey: Survey { cameras, policy, rows, present, interpolation, radius },
            first_block,
            blocks,
            owners,
        } = self;
        let (zero, one, slack, last) =
            (L::splat(0.0), L::splat(1.0), 1.0 + policy.hysteresis, rows.row_count().max(1) - 1);
        for (number, (block, owners)) in (first_block..).zip(blocks.iter_mut().zip(owners)) {
            let alive = rows.alive_mask()[number];
            (block.seen, block.wanting) = (0, 0);
            for at in
                (0..BLOCK).step_by(L::WIDTH).filter(|at| alive >> at & ((1 << L::WIDTH) - 1) != 0)
            {
                let (first, lanes) = (number * BLOCK + at, (1 << L::WIDTH) - 1);
                let roots = match present.roots.get(first..first + L::WIDTH) {
                    Some(roots) if !interpolation.is_on() => Affine::gather::<L>(
                        #[inline(always)]
                        |lane| &roots[lane],
                    ),
                    _ => Affine::gather::<L>(
                        #[inline(always)]
                        |lane| {
                            let row = last.min(first + lane);
                            &interpolation.drawn(present, row).roots[row]
                        },
                    ),
                };
                let (seen, distance) = see(cameras, roots, radius);
                let (before, mut level, mut wanting) = (L::load(&block.levels[at..]), zero, 0);
                for (index, &(reach, detail)) in policy.levels.iter().enumerate() {
                    let own = L::splat(index as f32);
                    let reach = own.select_less(before, L::splat(reach), L::splat(reach * slack));
                    if detail.interval() > 0 {
                        wanting |= own.less_equal_bits(level) & distance.less_equal_bits(reach);
                    }
                    level = reach.select_less(distance, own + one, level);
                }
                level.store(&mut block.levels[at..]);
                L::select(owners >> at, distance / L::splat(slack), distance)
                    .store(&mut block.ranks[at..]);
                block.seen |= (seen & lanes) << at & alive;
                block.wanting |= (seen & wanting & lanes) << at & alive;
            }
        }
    }
}
