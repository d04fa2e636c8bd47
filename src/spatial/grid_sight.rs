//! The nearest enemy among the points of a grid, with the answers of the tree.

use super::grid::{Batch, Grid, Run, team_bit};
use super::shadow::Face;
use super::sight::{Eye, Lens};
use super::walk::Rank;
use super::{Sight, SpatialError, is_finite};
use crate::math::Vec3;
use crate::rows::Bits;
use crate::simd::{BLOCK, Lanes, Quad, prefetch};

/// Looking at more points than this takes longer than a search of the tree.
const BUDGET: usize = 400;

/// What one asker has seen.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sighted {
    Nobody,
    /// Its index and its distance.
    Enemy(u32, f32),
    /// The grid does not suit this search.
    Declined,
}

/// Searches for one asker after another. A point that is not to be seen must be NaN.
#[derive(Clone, Copy)]
pub(crate) struct GridSight<'a> {
    grid: &'a Grid,
    /// Those that it was sorted from.
    batches: &'a [Batch],
    range: f32,
    lens: Lens<'a>,
    /// No point is further than this along X or Z from the place that decided its cell.
    lean: f32,
    /// Neighbouring askers tend to stand behind one wall, so the latest face is tried first.
    face: Option<Face>,
}

impl<'a> GridSight<'a> {
    /// The facings and the askers of `sight` are not read.
    pub fn new(
        grid: &'a Grid,
        batches: &'a [Batch],
        lean: f32,
        sight: &Sight<'a>,
    ) -> Result<Self, SpatialError> {
        let lens = sight.lens()?;
        Ok(Self { grid, batches, range: lens.reach.sqrt(), lens, lean, face: None })
    }

    /// A facing of zero sees all around.
    #[inline(always)]
    pub fn look<L: Lanes>(
        &mut self,
        asker: u32,
        (position, facing): (Vec3, Vec3),
        team: u16,
    ) -> Sighted {
        if !(is_finite(position) & is_finite(facing)) {
            return Sighted::Nobody;
        }
        let friends = self.lens.friends(Some(team)).iter();
        let friends = friends.fold(team_bit(team), |teams, pair| teams | team_bit(pair[1]));
        let (range, enemies) = (self.range, !friends | team_bit(u16::MAX));
        if !self.grid.may_hold((position, range + self.lean), enemies) {
            return Sighted::Nobody;
        }
        let mut radius = if range < 2.0 * self.grid.side() { range } else { self.grid.side() };
        // Asking for all the points first lets memory answer for them together.
        self.grid.visit_around(
            (position, radius + self.lean),
            enemies,
            &mut (BUDGET / 4),
            #[inline(always)]
            |run| {
                for &index in &run.indices[..run.len] {
                    prefetch(point(self.batches, index));
                }
            },
        );
        let (mut eye, mut budget) = (None, BUDGET);
        loop {
            let is_done = self.grid.visit_around(
                (position, radius + self.lean),
                enemies,
                &mut budget,
                #[inline(always)]
                |run| {
                    let eye = match &mut eye {
                        Some(eye) => eye,
                        none => {
                            let eye = none.insert(Eye::new(
                                &self.lens,
                                asker,
                                (position, facing),
                                Some(team),
                            ));
                            self.face.into_iter().for_each(|face| eye.add_shadow(face));
                            eye
                        }
                    };
                    scan::<L>(eye, self.batches, run);
                },
            );
            let best = eye.as_ref().map_or(Rank::beyond(self.lens.reach), |eye| eye.best);
            let distance = best.distance().sqrt();
            if !is_done {
                return Sighted::Declined;
            } else if distance <= radius {
                let latest = eye.as_ref().and_then(|eye| eye.face);
                self.face = latest.or(self.face.filter(|_| best.found().is_none()));
                return best
                    .found()
                    .map_or(Sighted::Nobody, |best| Sighted::Enemy(best.index(), distance));
            }
            radius = if best.found().is_some() { distance } else { distance.min(2.5 * radius) };
        }
    }
}

#[inline(always)]
fn scan<L: Lanes>(eye: &mut Eye<'_>, batches: &[Batch], Run { indices, len }: Run<'_>) {
    for (first, indices) in (0..len).step_by(L::WIDTH).zip(indices.chunks_exact(L::WIDTH)) {
        let [x, y, z, teams] = L::gather_lanes(
            #[inline(always)]
            |lane| *point(batches, indices[lane]),
        );
        let (squares, lanes) = eye.candidates([x, y, z], teams);
        let mut lanes = Bits(lanes & ((1 << L::WIDTH.min(len - first)) - 1));
        if lanes.0 != 0 {
            lanes.0 &= !eye.in_shadow([x, y, z], [x, y, z]);
        }
        while let Some(lane) = lanes.next() {
            let (rank, [a, b, c, _]) =
                (Rank::new(squares.lanes()[lane], indices[lane]), *point(batches, indices[lane]));
            if rank < eye.best && eye.consider::<L>(rank, Vec3::new(a, b, c)) {
                lanes.0 &= !eye.in_shadow([x, y, z], [x, y, z]);
            }
        }
    }
}

#[inline(always)]
fn point(batches: &[Batch], index: u32) -> &Quad {
    &batches[index as usize / BLOCK].points[index as usize % BLOCK]
}
