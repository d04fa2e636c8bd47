//! Root motion: what the clips have covered, and moving the roots by it.

use super::clock::{Interval, Sweeps};
use crate::animation::assets::Motion;
use crate::animation::assets::motion::until;
use crate::animation::playback::columns::travel::Travel;
use crate::animation::playback::{FINE_STEP, RootMotion};
use crate::math::formula::turn_in_place;
use crate::math::vector::{splat, times};
use crate::math::{Affine, Vec2, Vec3};
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes, MAX_WIDTH, Portable, Quad, prefetch_ahead};

impl<L: Lanes> Interval<'_, L> {
    /// Adds a share of its motion to `sum`.
    #[inline(always)]
    pub fn add_motion(&self, share: L, sum: &mut [L; 4]) {
        let Some(path) = &self.clip.clip.root_path else { return };
        let (Sweeps { from, to, straight, winding }, zero) = (self.sweeps, L::splat(0.0));
        let mut motion = match self.clip.velocity {
            Some(velocity) => {
                let [x, y, z] = times(splat(velocity), to - from);
                [x, y, z, zero]
            }
            None => {
                let (from, to) = (path.at_lanes(from, straight), path.at_lanes(to, straight));
                until(from, to, zero.less_bits(from[3].magnitude()) != 0)
            }
        };
        if winding != 0 {
            let mut found = [[0.0; 4]; MAX_WIDTH];
            Bits(winding).for_each(|lane| found[lane] = self.way(lane).motion(path).to_quad());
            let found = L::gather_lanes(
                #[inline(always)]
                |lane| found[lane],
            );
            for component in 0..4 {
                motion[component] = L::select(winding, found[component], motion[component]);
            }
        }
        for component in 0..4 {
            sum[component] =
                sum[component] + L::select(straight | winding, motion[component] * share, zero);
        }
    }
}

/// Appends how far root motion would take each of a run's rows over the ground, for those that it moves.
pub(super) fn list_shoves(
    motions: &[Quad],
    (travels, roots): (&[Travel], &[Affine]),
    first_row: usize,
    shoves: &mut Vec<(u32, Vec2)>,
) {
    for (row, (&[x, y, z, _], root)) in motions.iter().zip(roots).enumerate() {
        if [x, y, z] != [0.0; 3] && travels[row].mode == RootMotion::Apply {
            let way = root.transform_vector(Vec3::new(x, y, z));
            shoves.extend(
                (way.x + way.z)
                    .is_finite()
                    .then_some(((first_row + row) as u32, Vec2::new(way.x, way.z))),
            );
        }
    }
}

/// Reports the motions of a run's rows, and moves their roots.
pub(super) struct MoveRoots<'a> {
    /// Whether navigation moves them over the ground, so that only height and turn are left.
    pub is_steered: bool,
    pub alive: &'a [u64],
    /// Zero for free rows, and padded to whole vectors.
    pub motions: &'a [Quad],
    pub travels: &'a mut [Travel],
    pub roots: &'a mut [Affine],
}

impl Kernel for MoveRoots<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { is_steered, alive, motions, travels, roots } = self;
        let blocks = roots.chunks_mut(BLOCK).zip(travels.chunks_mut(BLOCK));
        for (block, ((roots, travels), &alive)) in blocks.zip(alive).enumerate() {
            let motions = &motions[block * BLOCK..];
            if alive.count_ones() > SPARSE {
                move_block::<L, true>(alive, motions, travels, roots, is_steered);
            } else if alive != 0 {
                move_block::<Portable, false>(alive, motions, travels, roots, is_steered);
            }
        }
    }
}

/// A block with no more alive than this takes narrow vectors and no prefetches, which keeps the rows of the dead out of the cache.
const SPARSE: u32 = 4;

#[inline(always)]
fn move_block<L: Lanes, const PREFETCHES: bool>(
    alive: u64,
    motions: &[Quad],
    travels: &mut [Travel],
    roots: &mut [Affine],
    is_steered: bool,
) {
    let groups = roots.chunks_mut(L::WIDTH).zip(travels.chunks_mut(L::WIDTH));
    for (first, (roots, travels)) in (0..).step_by(L::WIDTH).zip(groups) {
        if alive >> first & ((1 << L::WIDTH) - 1) == 0 {
            continue;
        }
        if PREFETCHES {
            prefetch_ahead(roots, 2 * BLOCK);
            prefetch_ahead(travels, 2 * BLOCK);
        }
        let (mut short, count) = (None, roots.len());
        let (own_roots, own_travels) = match count == L::WIDTH {
            true => (&mut *roots, &mut *travels),
            false => {
                let (own_roots, own_travels) =
                    short.insert(([Affine::IDENTITY; MAX_WIDTH], [Travel::default(); MAX_WIDTH]));
                own_roots[..count].copy_from_slice(roots);
                own_travels[..count].copy_from_slice(travels);
                (&mut own_roots[..], &mut own_travels[..])
            }
        };
        move_roots::<L>(
            &motions[first..][..L::WIDTH],
            &mut own_travels[..L::WIDTH],
            &mut own_roots[..L::WIDTH],
            is_steered,
        );
        if let Some((own_roots, own_travels)) = &short {
            roots.copy_from_slice(&own_roots[..count]);
            travels.copy_from_slice(&own_travels[..count]);
        }
    }
}

/// Each slice has a value for each lane. Far from the origin, small steps add up all the same.
#[inline(always)]
fn move_roots<L: Lanes>(
    motions: &[Quad],
    travels: &mut [Travel],
    roots: &mut [Affine],
    is_steered: bool,
) {
    let (zero, infinity) = (L::splat(0.0), L::splat(f32::INFINITY));
    let [x, y, z, turn] = L::gather_lanes(
        #[inline(always)]
        |lane| motions[lane],
    );
    let size = (x.magnitude() + y.magnitude()) + (z.magnitude() + turn.magnitude());
    for lane in 0..L::WIDTH {
        travels[lane].motion = Motion::from_quad(motions[lane]);
    }
    for lane in Bits(!size.less_bits(infinity) & ((1 << L::WIDTH) - 1)) {
        travels[lane].motion = Motion::NONE;
    }
    let [a, b, c, mode] = L::gather_lanes(
        #[inline(always)]
        |lane| {
            let Travel { remainder: [x, y, z], mode, .. } = travels[lane];
            [x, y, z, f32::from_bits((mode == RootMotion::Report).into())]
        },
    );
    let reports = mode.masked_integer(L::splat(f32::from_bits(1)));
    // It is above zero where the root moves.
    let goes = zero.select_less(reports, zero, size.select_less(infinity, size, zero));
    if zero.less_bits(goes) == 0 {
        return;
    }

    let (mut root, mut remainder) = (
        Affine::gather::<L>(
            #[inline(always)]
            |lane| &roots[lane],
        ),
        [a, b, c, zero],
    );
    let mut step = [zero; 3];
    for axis in 0..3 {
        step[axis] = root[axis][0] * x + root[axis][1] * y + root[axis][2] * z;
    }
    if is_steered {
        (step[0], step[2]) = (zero, zero);
    }
    let longest = step[0].magnitude().greater(step[1].magnitude()).greater(step[2].magnitude());
    for axis in 0..3 {
        let (from, kept) = (root[axis][3], remainder[axis]);
        let (fine, unseen) =
            (from.magnitude() * L::splat(FINE_STEP), from.magnitude() * L::splat(f32::EPSILON));
        // A remainder that would show belongs to a place that the host has moved it from.
        let whole = longest.select_less(
            fine,
            step[axis] + unseen.select_less(kept.magnitude(), zero, kept),
            step[axis],
        );
        let lost = whole - ((from + whole) - from);
        root[axis][3] = zero.select_less(goes, from + whole, from);
        remainder[axis] = zero.select_less(
            goes,
            longest.select_less(fine, lost.magnitude().select_less(fine, lost, zero), zero),
            kept,
        );
    }
    let turn = zero.select_less(goes, turn, zero);
    if zero.less_bits(turn.magnitude()) != 0 {
        turn_in_place(&mut root, turn);
    }
    let remainder = L::whole_quads(remainder);
    Affine::scatter(
        root,
        !0,
        #[inline(always)]
        |lane, root| {
            let [x, y, z, _] = L::quad_of(&remainder, lane);
            (roots[lane], travels[lane].remainder) = (root, [x, y, z]);
        },
    );
}
