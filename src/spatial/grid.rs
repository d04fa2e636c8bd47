//! Points sorted by counting into the cells of a level grid.
//!
//! The grid wraps round, so it has no bounds to find, and neither outliers nor empty land cost anything.
//! Points of cells that share a place fail the test of distance. A search that would look at too much is
//! declined, and its caller then asks a [tree](super::PointIndex). Sizes change only the speed.

use std::ops::Range;

use crate::Executor;
use crate::heap::{flat, nested};
use crate::math::Vec3;
use crate::rows::Bits;
use crate::simd::{BLOCK, Lanes, MAX_WIDTH, Portable, Quad, Real, masks, prefetch_ahead};

/// Points in all for each cell, at most.
const LOAD: usize = 4;
/// How many points share a point's cell, on average, when the size of cells is right.
const COMPANY: f32 = 8.0;
const POINTS_WORTH_A_THREAD: usize = 4096;
/// A search is declined beyond this many cells along an axis.
const MOST_ACROSS: u32 = 16;

/// Where cells lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    /// One over the side of a cell.
    per_unit: f32,
    /// There are `1 << bits` cells along X, and along Z.
    bits: [u32; 2],
}

impl Tiling {
    /// The number of the cell that has a coordinate, in the low bits of a float. It never decreases as
    /// that grows.
    #[inline(always)]
    fn number<R: Real>(self, coordinate: R) -> R {
        let (place, last) = (coordinate * R::splat(self.per_unit), R::splat((1 << 21) as f32));
        place.magnitude().select_less(last, place, last.flip_sign(place)) + R::splat(12_582_912.0)
    }

    /// Writes the cell of each lane's point.
    #[inline(always)]
    pub fn cells<L: Lanes>(self, x: L, z: L, cells: &mut [u32]) {
        let (x, z, [across, along]) = (self.number(x), self.number(z), self.bits);
        for (cell, (x, z)) in cells[..L::WIDTH].iter_mut().zip(x.lanes().iter().zip(z.lanes())) {
            *cell =
                x.to_bits() & ((1 << across) - 1) | (z.to_bits() & ((1 << along) - 1)) << across;
        }
    }
}

/// 64 points on their way into a grid. A point's index is its place among those of all batches.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Batch {
    /// A place near that which decides its cell, and then its team.
    pub points: [Quad; BLOCK],
    pub cells: [u32; BLOCK],
    pub teams: [u16; BLOCK],
    /// A bit for each that goes in.
    pub members: u64,
}

impl Batch {
    pub const EMPTY: Self =
        Self { points: [[0.0; 4]; BLOCK], cells: [0; BLOCK], teams: [0; BLOCK], members: 0 };
}

/// A bit for each of the first 15 teams, and one for all others.
#[inline(always)]
pub(crate) fn team_bit(team: u16) -> u16 {
    1 << team.min(15)
}

/// Some whole rows of cells, which one thread sorts.
#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
struct Band {
    /// For each cell, where its indices start. One more closes the last.
    starts: Vec<u32>,
    /// For each cell, the bits of its points' teams. It is padded, so that four can be read from any.
    teams: Vec<u16>,
    /// Padded, so that a vector's worth can be read from any.
    indices: Vec<u32>,
    /// Its own of each batch.
    members: Vec<u64>,
    /// The sum of the squares of its cells' counts.
    squares: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    tiling: Tiling,
    /// A power of two of them, of `1 << band_bits` cells each.
    bands: Vec<Band>,
    band_bits: u32,
    /// The side that the next cells should have.
    side: f32,
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            tiling: Tiling { per_unit: 1.0, bits: [0; 2] },
            bands: Vec::new(),
            band_bits: 0,
            side: 4.0,
        }
    }
}

/// The indices of the points of some neighbouring cells.
pub(crate) struct Run<'a> {
    /// After `len` it has at least a vector's worth of other valid ones.
    pub indices: &'a [u32],
    pub len: usize,
}

impl Grid {
    /// Chooses the cells for so many points, by how crowded the last ones were. [`Grid::sort`] must follow.
    pub fn retile(&mut self, count: usize) -> Tiling {
        let bits = count.div_ceil(LOAD).next_power_of_two().trailing_zeros();
        self.tiling = Tiling { per_unit: 1.0 / self.side, bits: [bits.div_ceil(2), bits / 2] };
        self.tiling
    }

    /// The side of a cell.
    pub fn side(&self) -> f32 {
        1.0 / self.tiling.per_unit
    }

    pub fn sort(&mut self, batches: &[Batch], executor: &Executor) {
        let count: usize = batches.iter().map(|batch| batch.members.count_ones() as usize).sum();
        let [across, along] = self.tiling.bits;
        // Every band reads the cells of all points, so more would gain little.
        let bands =
            executor.threads().min(count / POINTS_WORTH_A_THREAD).clamp(1, 8).ilog2().min(along);
        self.bands.resize_with(1 << bands, Band::default);
        self.band_bits = across + along - bands;
        let bits = self.band_bits;
        executor.for_each(self.bands.iter_mut().zip(0..1 << bands), |(band, number)| {
            band.sort(batches, (bands > 0).then_some(number), bits);
        });

        let company =
            self.bands.iter().map(|band| band.squares).sum::<u64>() as f32 / count.max(1) as f32;
        if count > 0 {
            // Going part of the way keeps it from swinging.
            self.side = (self.side * (COMPANY / company).sqrt().sqrt().clamp(0.25, 2.0))
                .clamp(0.01, 1000.0);
        }
    }

    /// The numbers of the first column and row of cells within a radius, and how many there are of each.
    #[inline(always)]
    fn around(&self, center: Vec3, radius: f32) -> [u32; 4] {
        // It covers the rounding of a distance, and squares that vanish.
        let (radius, [across, along]) = (radius * 1.0001 + 1e-18, self.tiling.bits);
        let corners = Portable::new([center.x, center.z, center.x, center.z])
            + Portable::new([-radius, -radius, radius, radius]);
        let [left, near, right, far]: [u32; 4] = bytemuck::cast(self.tiling.number(corners));
        [
            left & ((1 << across) - 1),
            near,
            (right - left + 1).min(1 << across),
            (far - near + 1).min(1 << along),
        ]
    }

    /// The band that has a row of cells, and where the row starts in it.
    #[inline(always)]
    fn row(&self, number: u32) -> (&Band, usize) {
        let first = (number & ((1 << self.tiling.bits[1]) - 1)) << self.tiling.bits[0];
        (
            &self.bands[(first >> self.band_bits) as usize],
            (first & ((1 << self.band_bits) - 1)) as usize,
        )
    }

    /// A quick look, with no loop to mispredict. If it is false, [`Grid::visit_around`] would visit nothing.
    #[inline(always)]
    pub fn may_hold(&self, (center, radius): (Vec3, f32), teams: u16) -> bool {
        let [left, near, width, depth] = self.around(center, radius);
        if (width > 4) | (depth > 4) | (left + width > 1 << self.tiling.bits[0]) {
            return true;
        }
        let mut found = 0;
        for row in 0..4 {
            let (band, first) = self.row(near + row.min(depth - 1));
            let [a, b, c, d] =
                *band.teams[first + left as usize..].first_chunk().expect("it is padded");
            found |= u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48;
        }
        found & (u64::from(teams) * 0x0001_0001_0001_0001) & (!0 >> (64 - 16 * width)) != 0
    }

    /// Calls `visit` with runs that hold every point of some teams whose cell is decided within a radius.
    /// It returns false, and stops, if that would be more cells than pays or more points than `budget`.
    #[inline(always)]
    pub fn visit_around(
        &self,
        (center, radius): (Vec3, f32),
        teams: u16,
        budget: &mut usize,
        mut visit: impl FnMut(Run<'_>),
    ) -> bool {
        let [left, near, width, depth] = self.around(center, radius);
        if width.max(depth) > MOST_ACROSS {
            return false;
        }
        let unwrapped = width.min((1 << self.tiling.bits[0]) - left);
        for (band, row) in (near..near + depth).map(|row| self.row(row)) {
            let (mut first, mut count) = (row + left as usize, unwrapped as usize);
            let mut wrapped = (width - unwrapped) as usize;
            while count > 0 {
                let own = band.points_of(first..first + count, teams);
                let Some(rest) = budget.checked_sub(own.len()) else { return false };
                *budget = rest;
                if !own.is_empty() {
                    visit(Run { indices: &band.indices[own.start..], len: own.len() });
                }
                (first, count) = (row, std::mem::take(&mut wrapped));
            }
        }
        true
    }

    pub fn heap_bytes(&self) -> usize {
        nested(&self.bands, |it| {
            flat(&it.starts) + flat(&it.teams) + flat(&it.indices) + flat(&it.members)
        })
    }
}

impl Band {
    /// With no `number` it is the only one.
    fn sort(&mut self, batches: &[Batch], number: Option<u32>, bits: u32) {
        let Self { starts, teams, indices, members, squares } = self;
        members.clear();
        members.extend(batches.iter().map(|batch| {
            let own = |number| masks::pack(&batch.cells.map(|cell| cell >> bits == number));
            batch.members & number.map_or(!0, own)
        }));
        starts.clear();
        starts.resize((1 << bits) + 1, 0);
        teams.clear();
        teams.resize((1 << bits) + 3, 0);
        let (last, each) = ((1 << bits) - 1, || batches.iter().zip(&*members));
        let (counts, teams) = (&mut starts[..=last], &mut teams[..=last]);
        for (batch, &members) in each() {
            prefetch_ahead(&batch.cells, 2 * size_of::<Batch>() / size_of::<u32>());
            prefetch_ahead(&batch.teams, 2 * size_of::<Batch>() / size_of::<u16>());
            each_member(members, |at| {
                let cell = batch.cells[at] as usize & last;
                (counts[cell], teams[cell]) =
                    (counts[cell] + 1, teams[cell] | team_bit(batch.teams[at]));
            });
        }

        // Each cell is filled from its end, so that its counter is left at its start.
        let (mut end, mut sum) = (0, 0);
        for start in &mut *starts {
            (end, sum) = (end + *start, sum + u64::from(*start).pow(2));
            *start = end;
        }
        *squares = sum;
        // With room for all, it does not grow as points come and go.
        indices.resize(batches.len() * BLOCK + MAX_WIDTH, 0);
        indices[end as usize..][..MAX_WIDTH].fill(0);
        let (starts, indices) = (&mut starts[..=last], &mut indices[..]);
        for (first, (batch, &members)) in (0..).step_by(BLOCK).zip(each()) {
            prefetch_ahead(&batch.cells, 2 * size_of::<Batch>() / size_of::<u32>());
            each_member(members, |at| {
                let start = &mut starts[batch.cells[at] as usize & last];
                *start -= 1;
                indices[*start as usize] = first + at as u32;
            });
        }
    }

    /// The indices of some cells, from the first to the last that has any of these teams.
    #[inline(always)]
    fn points_of(&self, cells: Range<usize>, teams: u16) -> Range<usize> {
        let own = self.teams[cells.clone()].iter().rev();
        let wanted = own.fold(0u32, |bits, own| bits << 1 | u32::from(own & teams != 0));
        let Some(last) = wanted.checked_ilog2() else { return 0..0 };
        let (first, end) =
            (cells.start + wanted.trailing_zeros() as usize, cells.start + last as usize + 1);
        self.starts[first] as usize..self.starts[end] as usize
    }
}

/// Most batches are full, and then need no search for each bit.
#[inline(always)]
fn each_member(members: u64, visit: impl FnMut(usize)) {
    if members == !0 { (0..BLOCK).for_each(visit) } else { Bits(members).for_each(visit) }
}
