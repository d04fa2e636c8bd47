//! Who is where: the one index that perception and queries share.
//!
//! Everyone has a *place*: 64 for each block of rows that has anyone alive, by kind and row. A grid has
//! each character in the cell of its root, with the position of its eyes.

use super::Kind;
use super::queries::Whereabout;
use crate::animation::Crowd;
use crate::heap::flat;
use crate::math::Affine;
use crate::math::formula::Matrix;
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes, Real, masks, prefetch_ahead};
use crate::spatial::grid::{Batch, Grid, Tiling};
use crate::{Executor, Handle};

const BLOCKS_WORTH_A_THREAD: usize = 32;

/// 64 places.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub kind: usize,
    pub first_row: usize,
    pub alive: u64,
    /// Those whom others can see.
    pub visible: u64,
    /// Those who can be seen or can look, but whose eyes are nowhere.
    pub nowhere: u64,
    /// The most by which anyone's eyes are beside its root, along X or Z.
    lean: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    pub blocks: Vec<Block>,
    /// For each block. The eyes of those whom nobody can see are NaN.
    pub batches: Vec<Batch>,
    pub grid: Grid,
    /// The most of any block's.
    pub lean: f32,
    /// For each block, if it was built for queries.
    pub whereabouts: Vec<[Whereabout; BLOCK]>,
}

impl Index {
    /// For queries it also has those who cannot be seen, and what a query goes by.
    pub fn rebuild<N>(&mut self, kinds: &[Kind<N>], for_queries: bool, executor: &Executor) {
        let Self { blocks, batches, grid, whereabouts, .. } = self;
        let is_wanted = |kind: &Kind<N>| for_queries || kind.noticed || kind.senses.is_some();
        let mut count = 0;
        blocks.clear();
        for (index, kind) in kinds.iter().enumerate().filter(|(_, kind)| is_wanted(kind)) {
            let used = (0..).step_by(BLOCK).zip(kind.rows().alive_mask()).filter(|it| *it.1 != 0);
            blocks.extend(used.map(|(first_row, &alive)| Block {
                kind: index,
                first_row,
                alive,
                visible: 0,
                nowhere: 0,
                lean: 0.0,
            }));
            count += kind.rows().alive_count();
        }
        batches.reserve_exact(blocks.len().saturating_sub(batches.len()));
        batches.resize(blocks.len(), Batch::EMPTY);
        whereabouts.resize(if for_queries { blocks.len() } else { 0 }, [Whereabout::NOBODY; BLOCK]);

        let (tiling, bodies) = (grid.retile(count), Bodies::of(kinds));
        let size = executor.task_size(blocks.len(), BLOCKS_WORTH_A_THREAD);
        let mut whereabouts = whereabouts.chunks_mut(size);
        let tasks = blocks.chunks_mut(size).zip(batches.chunks_mut(size));
        let tasks = tasks.map(|(blocks, batches)| Gather {
            bodies: &bodies,
            tiling,
            blocks,
            batches,
            whereabouts: whereabouts.next().unwrap_or_default(),
        });
        executor.for_each(tasks, |gather| executor.run(gather));
        grid.sort(batches, executor);
        self.lean = blocks.iter().fold(0.0, |most, block| block.lean.max(most));
    }

    pub fn handle<N>(&self, kinds: &[Kind<N>], place: u32) -> Handle {
        let block = &self.blocks[place as usize / BLOCK];
        kinds[block.kind]
            .rows()
            .handle(block.first_row + place as usize % BLOCK)
            .unwrap_or_default()
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.blocks) + flat(&self.batches) + self.grid.heap_bytes() + flat(&self.whereabouts)
    }
}

/// What threads may know of a kind, whatever its nodes are.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub crowd: &'a Crowd,
    pub teams: &'a [u16],
    pub eye_height: f32,
    noticed: bool,
    looks: bool,
}

/// One for each kind.
pub(super) struct Bodies<'a>([Option<Body<'a>>; 256]);

impl<'a> Bodies<'a> {
    pub fn of<N>(kinds: &'a [Kind<N>]) -> Self {
        let mut bodies = [None; 256];
        for (body, kind) in bodies.iter_mut().zip(kinds) {
            *body = Some(Body {
                crowd: &kind.crowd,
                teams: kind.blackboard().teams(),
                eye_height: kind.senses.map_or(0.0, |senses| senses.def.eye_height),
                noticed: kind.noticed,
                looks: kind.senses.is_some(),
            });
        }
        Self(bodies)
    }

    #[inline(always)]
    pub fn get(&self, kind: usize) -> &Body<'a> {
        self.0[kind].as_ref().expect("a block is of one of the kinds")
    }
}

/// Where a root's eyes are.
#[inline(always)]
pub(super) fn eyes<R: Real>([x, y, z]: &Matrix<R>, height: f32) -> [R; 3] {
    let height = R::splat(height);
    [x[1] * height + x[3], y[1] * height + y[3], z[1] * height + z[3]]
}

/// Fills in some blocks and their batches.
struct Gather<'a> {
    bodies: &'a Bodies<'a>,
    tiling: Tiling,
    blocks: &'a mut [Block],
    batches: &'a mut [Batch],
    /// Empty unless it is for queries.
    whereabouts: &'a mut [[Whereabout; BLOCK]],
}

impl Kernel for Gather<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { bodies, tiling, blocks, batches, whereabouts } = self;
        let mut whereabouts = whereabouts.iter_mut();
        for (block, batch) in blocks.iter_mut().zip(batches) {
            let (body, first) = (bodies.get(block.kind), block.first_row);
            let (mut short_roots, mut short_flags, mut short_teams) = (None, None, None);
            let roots = whole(&body.crowd.roots()[first..], &mut short_roots);
            let hidden = masks::pack(whole(&body.crowd.unnoticeable()[first..], &mut short_flags));
            batch.teams = *whole(&body.teams[first..], &mut short_teams);
            let noticeable = if body.noticed { block.alive & !hidden } else { 0 };

            let (zero, infinity) = (L::splat(0.0), L::splat(f32::INFINITY));
            let (mut placed, mut sighted, mut lean) = (0, 0, zero);
            for at in (0..BLOCK)
                .step_by(L::WIDTH)
                .filter(|at| block.alive >> at & ((1 << L::WIDTH) - 1) != 0)
            {
                let roots = &roots[at..][..L::WIDTH];
                prefetch_ahead(roots, 2 * BLOCK);
                let root = Affine::gather::<L>(
                    #[inline(always)]
                    |lane| &roots[lane],
                );
                let ([x, y, z], [[.., a], [.., b], [.., c]]) = (eyes(&root, body.eye_height), root);
                placed |= (a * zero + b * zero + c * zero).less_bits(infinity) << at;
                let is_finite = (x * zero + y * zero + z * zero).less_bits(infinity);
                sighted |= is_finite << at;
                let is_seen = is_finite & noticeable >> at;
                lean = lean.greater(L::select(
                    is_seen,
                    (x - a).magnitude().greater((z - c).magnitude()),
                    zero,
                ));
                tiling.cells(a, c, &mut batch.cells[at..]);
                let teams = &batch.teams[at..][..L::WIDTH];
                let teams = L::from_fn(
                    #[inline(always)]
                    |lane| teams[lane].into(),
                );
                let points =
                    L::whole_quads([L::select(is_seen, x, L::splat(f32::NAN)), y, z, teams]);
                for lane in 0..L::WIDTH {
                    batch.points[at + lane] = L::quad_of(&points, lane);
                }
            }
            block.lean = lean.lanes().iter().fold(0.0, |most, &own| own.max(most));
            block.visible = noticeable & sighted;
            block.nowhere = if body.looks { block.alive } else { noticeable } & !sighted;
            batch.members = block.visible;

            let Some(whereabouts) = whereabouts.next() else { continue };
            batch.members = block.alive & placed;
            for at in Bits(block.alive) {
                whereabouts[at] = Whereabout {
                    character: body.crowd.rows().handle(first + at).unwrap_or_default(),
                    position: roots[at].translation(),
                    team: batch.teams[at],
                    is_noticeable: noticeable >> at & 1 == 1,
                };
            }
        }
    }
}

/// The first 64 of some cells, which are padded in `short` if there are fewer.
#[inline(always)]
fn whole<'a, T: Copy + Default>(
    cells: &'a [T],
    short: &'a mut Option<[T; BLOCK]>,
) -> &'a [T; BLOCK] {
    cells.first_chunk().unwrap_or_else(|| {
        let padded = short.insert([T::default(); BLOCK]);
        padded[..cells.len()].copy_from_slice(cells);
        padded
    })
}
