//! Levels from triangles. Each tile is sampled into solid spans, whose tops are floors where there is
//! headroom. The method is that of Mononen's Recast.

use std::sync::atomic::{AtomicU64, Ordering};

use super::ground::{Cell, Ground};
use super::tile::{AREA, HEIGHT_STEPS, Layer, SIDE};
use super::{Level, LevelOptions};
use crate::Executor;
use crate::math::{Aabb, Vec2, Vec3};
use crate::navigation::NavError;
use crate::navigation::flat::{ceil, cross, flat, floor, is_finite, length};
use crate::simd::StandardFloats;

/// The most floors over one cell.
const MAX_FLOORS: usize = 32;
/// The most cells from y = 0, up or down.
const MAX_HEIGHT: u64 = 1 << 19;
/// The most cells that all the triangles cover, counting each as often as it is covered.
const MAX_SAMPLES: u64 = 1 << 29;
/// The most triangles, counting each once for every tile that its box touches.
const MAX_PIECES: u64 = 1 << 26;
/// A level with more cells gets coarser ones by default.
const FINE_CELLS: f32 = (1 << 22) as f32;

type Triangle = [Vec3; 3];

impl Level {
    /// A level from geometry with Y up, or from a [baked](LevelOptions::baked_for) navigation mesh. Triangles
    /// may face either way. Those with no area, or a corner that is not finite, are skipped.
    ///
    /// # Errors
    /// An index or an option is not valid, the level is past a limit, or nothing is walkable.
    pub fn from_triangles(
        positions: &[Vec3],
        triangles: &[[u32; 3]],
        options: &LevelOptions,
        executor: &Executor,
    ) -> Result<Self, NavError> {
        let _floats = StandardFloats::enter();
        options.check()?;
        NavError::check_limit("triangles", triangles.len() as u64, MAX_PIECES)?;
        let count = positions.len();
        for (triangle, corners) in triangles.iter().enumerate() {
            if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(NavError::UnknownVertex { triangle, vertex, count });
            }
        }
        let corners = |index: u32| triangles[index as usize].map(|it| positions[it as usize]);
        let is_sound = |&index: &u32| {
            corners(index).into_iter().all(is_finite) && normal(corners(index)) != Vec3::zero()
        };
        let sound = Vec::from_iter((0..triangles.len() as u32).filter(is_sound));
        let mut ground =
            empty(Aabb::from_points(sound.iter().flat_map(|&it| corners(it))), options)?;

        let (origin, scale) = (ground.origin, ground.per_unit);
        let in_grid = |index: u32| corners(index).map(|corner| (corner - origin) * scale);
        let bins = bin(&ground, &sound, in_grid)?;
        let rules = Rules {
            least_upright: options.baked_radius.map_or(libm::cosf(options.slope) - 1e-4, |_| 0.0),
            climb: ground.climb as f32 / HEIGHT_STEPS,
            headroom: ground.headroom,
        };
        // The first tile that has too many floors, in the high half, and how many. Those after it are not worked out.
        let (mut tiles, excess) =
            (std::mem::take(&mut ground.tiles), AtomicU64::new(u64::MAX << 32));
        let tasks = tiles.iter_mut().zip(bins).enumerate().filter(|(_, (_, bin))| !bin.is_empty());
        let mut scratch = vec![vec![Vec::new(); AREA]; executor.threads()];
        executor.for_each_with(&mut scratch, tasks, |columns, (index, (tile, bin))| {
            if excess.load(Ordering::Relaxed) >> 32 < index as u64 {
                return;
            }
            columns.iter_mut().for_each(Vec::clear);
            bin.into_iter().for_each(|it| rules.sample(in_grid(it), ground.corner(index), columns));
            let floors;
            (tile.layers, floors) = rules.layers(columns);
            if floors > MAX_FLOORS {
                excess.fetch_min((index as u64) << 32 | floors as u64, Ordering::Relaxed);
            }
        });
        let floors = excess.into_inner() & u64::from(u32::MAX);
        NavError::check_limit("floors over one place", floors, MAX_FLOORS as u64)?;
        Self::new(Ground { tiles, ..ground }, options, executor)
    }
}

fn empty(bounds: Aabb, options: &LevelOptions) -> Result<Ground, NavError> {
    if bounds.is_empty() {
        return Err(NavError::NothingWalkable);
    }
    let (extent, fine) = (flat(bounds.max - bounds.min), options.height / 16.0);
    let is_small = extent.x * extent.y <= FINE_CELLS * fine * fine;
    let cell = options.cell.unwrap_or(if is_small { fine } else { 2.0 * fine });
    let highest = bounds.min.y.abs().max(bounds.max.y.abs()) / cell;
    NavError::check_limit("cells of height from y = 0", highest as u64, MAX_HEIGHT)?;
    // Cells start at multiples of their side, so that walls in round places lie between them.
    let [x, z] = [bounds.min.x, bounds.min.z].map(|low| (libm::floorf(low / cell) - 1.0) * cell);
    let count = |extent: f32| ((extent / cell).min(1e18).abs() as u64).saturating_add(2);
    let cells = [count(bounds.max.x - x), count(bounds.max.z - z)];
    Ground::new((Vec3::new(x, 0.0, z), cell), cells, options)
}

/// Twice the area long.
fn normal([a, b, c]: Triangle) -> Vec3 {
    crate::math::vector::cross((b - a).into(), (c - a).into()).into()
}

/// For each tile, the triangles whose box touches it. What is too much is refused before any is stored.
fn bin(
    ground: &Ground,
    triangles: &[u32],
    corners: impl Fn(u32) -> Triangle,
) -> Result<Vec<Vec<u32>>, NavError> {
    let bounds = |index: u32| {
        let Aabb { min, max } = Aabb::from_points(corners(index));
        (flat(min) - Vec2::broadcast(0.01), flat(max) + Vec2::broadcast(0.01))
    };
    let (mut samples, mut pieces) = (0u64, 0);
    for &index in triangles {
        let ([a, b, c], (low, high)) = (corners(index).map(flat), bounds(index));
        let covered = 0.5 * cross(b - a, c - a).abs() + 2.0 * length(high - low) + 1.0;
        samples = samples.saturating_add(covered as u64);
        let [columns, rows] = ground.tile_ranges(low, high).map(|range| range.count() as u64);
        pieces += columns * rows;
    }
    NavError::check_limit("cells under all its triangles", samples, MAX_SAMPLES)?;
    NavError::check_limit("triangles in all its tiles", pieces, MAX_PIECES)?;
    let mut bins = vec![Vec::new(); ground.tiles.len()];
    for &index in triangles {
        let (low, high) = bounds(index);
        ground.tiles_in(low, high).for_each(|tile| bins[tile].push(index));
    }
    Ok(bins)
}

/// Solid matter in one cell.
#[derive(Clone, Copy, Debug)]
struct Span {
    bottom: f32,
    top: f32,
    /// The top of its highest walkable triangle, and the height of that in the middle of the cell.
    floor: Option<(f32, f32)>,
}

/// Lengths are in cells.
struct Rules {
    /// The least Y of a walkable triangle's unit normal.
    least_upright: f32,
    climb: f32,
    headroom: f32,
}

impl Rules {
    /// Adds a triangle to the cells that it touches, in the tile that starts at `corner`.
    fn sample(&self, triangle: Triangle, [left, near]: Cell, columns: &mut [Vec<Span>]) {
        let normal = normal(triangle);
        let size = (normal.x * normal.x + normal.y * normal.y + normal.z * normal.z).sqrt();
        let is_walkable = normal.y.abs() > (size * self.least_upright).max(size * 1e-3);
        // A wall that lies between two cells goes to the one behind it.
        let inwards =
            if is_walkable || size == 0.0 { Vec3::zero() } else { normal * (-2e-3 / size) };
        let shift = Vec3::new(inwards.x - left as f32, 0.0, inwards.z - near as f32);
        let corners = triangle.map(|corner| corner + shift);
        let slope = Vec2::new(normal.x, normal.z) / -normal.y;
        let rise = 0.5 * (slope.x.abs() + slope.y.abs());

        let whole = Aabb::from_points(corners);
        for z in cells_between(whole.min.z, whole.max.z) {
            let (row, count) = clip::<2, 7>(&corners, z as f32);
            let (row, bounds) = (&row[..count], Aabb::from_points(row[..count].iter().copied()));
            for x in cells_between(bounds.min.x, bounds.max.x) {
                let span = if is_walkable {
                    let way = Vec2::new(x as f32 + 0.5, z as f32 + 0.5) - flat(corners[0]);
                    let middle = corners[0].y + slope.x * way.x + slope.y * way.y;
                    let [bottom, middle, top] = [middle - rise, middle, middle + rise]
                        .map(|height| height.max(bounds.min.y).min(bounds.max.y));
                    Span { bottom, top, floor: Some((top, middle)) }
                } else {
                    let (piece, count) = clip::<0, 15>(row, x as f32);
                    let Aabb { min, max } = Aabb::from_points(piece[..count].iter().copied());
                    Span { bottom: min.y, top: max.y, floor: None }
                };
                if span.bottom <= span.top {
                    self.add(span, &mut columns[z * SIDE + x]);
                }
            }
        }
    }

    /// Joins it with those that leave no headroom between. The column ascends.
    fn add(&self, mut span: Span, column: &mut Vec<Span>) {
        let first = column.partition_point(|other| other.top + self.headroom <= span.bottom);
        let count =
            column[first..].partition_point(|other| other.bottom < span.top + self.headroom);
        for other in &column[first..][..count] {
            let floor = if other.floor > span.floor { other.floor } else { span.floor };
            span =
                Span { bottom: span.bottom.min(other.bottom), top: span.top.max(other.top), floor };
        }
        match count {
            0 => column.insert(first, span),
            1 => column[first] = span,
            _ => _ = column.splice(first..first + count, [span]),
        }
    }

    /// It also gives the most floors over one cell.
    fn layers(&self, columns: &[Vec<Span>]) -> (Vec<Layer>, usize) {
        // What is too steep but low, such as a kerb, is stood on.
        let floor_of = |span: &Span| match span.floor? {
            (top, middle) if span.top - top < 0.5 => Some(middle),
            (top, _) => (span.top - top <= self.climb).then_some(span.top),
        };
        let floors = |at: usize| columns[at].iter().filter_map(floor_of);
        let most = (0..AREA).map(|at| floors(at).count()).max().unwrap_or(0);
        let mut layers = Vec::with_capacity(most.min(MAX_FLOORS));
        for layer in 0..most.min(MAX_FLOORS) {
            let (mut heights, mut costs) = ([0; AREA], [0; AREA]);
            for (at, height) in (0..AREA).filter_map(|at| Some((at, floors(at).nth(layer)?))) {
                (heights[at], costs[at]) = (libm::roundf(height * HEIGHT_STEPS) as i32, 1);
            }
            layers.extend(Layer::new(&heights, &costs));
        }
        (layers, most)
    }
}

/// The cells of a tile that an interval enters. One with no length enters the cell that it is in.
fn cells_between(low: f32, high: f32) -> std::ops::Range<usize> {
    const GRAZE: f32 = 1e-3;
    let (first, end) = match high - low {
        ..0.0 => (0, 0),
        0.0..0.004 => (floor(0.5 * (low + high)), floor(0.5 * (low + high)) + 1),
        _ => (floor(low + GRAZE), ceil(high - GRAZE)),
    };
    first.clamp(0, SIDE as i32) as usize..end.clamp(0, SIDE as i32) as usize
}

/// The corners of the part of a convex polygon from `low` to `low + 1` on an axis, in order. `MOST` is more than
/// twice the polygon's own.
fn clip<const AXIS: usize, const MOST: usize>(polygon: &[Vec3], low: f32) -> ([Vec3; MOST], usize) {
    let (mut part, mut count) = ([Vec3::zero(); MOST], 0);
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        let (start, end) = (from[AXIS], to[AXIS]);
        if start.max(end) < low || start.min(end) > low + 1.0 {
            continue;
        }
        for (own, corner) in [(start, from), (end, to)] {
            let at = own.clamp(low, low + 1.0);
            let mut point = corner;
            if at != own {
                point = from + (to - from) * ((at - start) / (end - start));
                point[AXIS] = at;
            }
            if count == 0 || part[count - 1] != point {
                (part[count], count) = (point, count + 1);
            }
        }
    }
    (part, count)
}
