//! Walkable space.

pub(super) mod changes;
pub(super) mod foothold;
mod from_tiles;
mod from_triangles;
pub(super) mod ground;
mod options;
mod queries;
#[cfg(feature = "project")]
pub(super) mod stored;
pub(super) mod sweep;
pub(super) mod tile;
pub(super) mod walls;

use std::sync::OnceLock;

use self::changes::Changes;
use self::ground::Ground;
pub use self::options::LevelOptions;
pub use self::queries::Path;
use self::tile::{HEIGHT_STEPS, SIDE};
use self::walls::Walls;
use super::NavError;
use super::flat::ceil;
use super::mesh::Mesh;
use super::route::Scratch;
use crate::heap::nested;
use crate::math::{Aabb, Vec2, Vec3};
use crate::pool::Pool;
use crate::simd::StandardFloats;
use crate::{Executor, StateHasher};

/// The widest mover that routes allow for, in cells.
pub(super) const MAX_SIZE: u8 = 64;

/// Where movers of any radius can stand, with the obstacles and links that come and go.
///
/// ```
/// use phalanx::math::Vec3;
/// use phalanx::navigation::{Level, LevelOptions, Obstacle};
///
/// let mut level = Level::from_tiles(8, &[1; 64], &LevelOptions::default())?;
/// let (from, to, radius) = (Vec3::new(1.0, 0.0, 4.0), Vec3::new(7.0, 0.0, 4.0), 0.4);
/// assert!(level.is_clear_line(from, to, radius));
///
/// let wall = Obstacle::cuboid(Vec3::new(4.5, 1.0, 4.0), Vec3::new(0.5, 1.0, 4.0));
/// level.add_obstacle(wall)?;
/// assert!(!level.is_reachable(from, to, radius));
/// # Ok::<(), phalanx::navigation::NavError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Level {
    pub(super) ground: Ground,
    pub(super) changes: Changes,
    /// For each size, built when it is first needed and then kept up to date.
    meshes: Vec<OnceLock<Mesh>>,
    /// Of the ground and the options.
    pub(super) fingerprint: u64,
    /// The same with the obstacles and links. It does not depend on how they came to be.
    pub(super) content: u64,
    /// What every radius has been allowed for already, in the world's units.
    inset: f32,
    /// In cells.
    pub(super) snap: f32,
    pub(super) budget: Option<u32>,
    bounds: Aabb,
    scratch: Pool<Scratch>,
}

impl Level {
    fn new(
        mut ground: Ground,
        options: &LevelOptions,
        executor: &Executor,
    ) -> Result<Self, NavError> {
        if ground.tiles.iter().all(|tile| tile.layers.is_empty()) {
            return Err(NavError::NothingWalkable);
        }
        let mut walls = vec![Walls::default(); ground.tiles.len()];
        executor.for_each(walls.iter_mut().enumerate(), |(tile, own)| {
            *own = Walls::of(&ground, tile);
        });
        ground.tiles.iter_mut().zip(walls).for_each(|(tile, walls)| tile.walls = walls);

        let (inset, mut hasher) = (options.baked_radius.unwrap_or(0.0), StateHasher::new());
        hasher.floats(ground.origin.as_slice()).integer(ground.size[0] as u64);
        hasher.floats(&[ground.cell, ground.headroom, inset, options.snap]);
        hasher.integer(ground.climb.into()).integer(ground.is_tiled.into());
        hasher.integer(options.budget.unwrap_or(0).into());
        ground.tiles.iter().for_each(|tile| tile.hash(&mut hasher));
        Ok(Self {
            changes: Changes::default(),
            meshes: vec![OnceLock::new(); MAX_SIZE.into()],
            fingerprint: hasher.finish(),
            content: hasher.finish(),
            inset,
            snap: options.snap / ground.cell,
            budget: options.budget,
            bounds: bounds_of(&ground),
            scratch: Pool::default(),
            ground,
        })
    }

    /// The side of a cell.
    pub fn cell(&self) -> f32 {
        self.ground.cell
    }

    /// A box around all of its floors.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// A number that is the same for two levels with the same floors, obstacles and links.
    pub fn content_hash(&self) -> u64 {
        self.content
    }

    /// The edges of walkable space, obstacles included, to draw. Each is short, and runs along X or Z.
    pub fn walls(&self) -> Vec<[Vec3; 2]> {
        let (mut walls, ground) = (Vec::new(), &self.ground);
        ground.each_wall(Vec2::zero(), Vec2::broadcast(f32::MAX), |wall| {
            let ends = [wall.low, wall.high];
            walls.push(ends.map(|end| ground.to_world(Vec3::new(end.x, wall.height, end.y))));
        });
        walls
    }

    /// Works out now where movers of this radius fit, which otherwise the first route or query for them does.
    /// It changes no result.
    pub fn prepare(&self, radius: f32) {
        let _floats = StandardFloats::enter();
        self.mesh(Self::size_of(self.radius_in_cells(radius)));
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.ground.heap_bytes()
            + self.changes.heap_bytes()
            + nested(&self.meshes, |mesh| mesh.get().map_or(0, Mesh::heap_bytes))
            + self.scratch.heap_bytes(Scratch::heap_bytes)
    }

    /// What is kept from the walls. NaN counts as the least.
    #[inline]
    pub(super) fn radius_in_cells(&self, radius: f32) -> f32 {
        let (own, least) = ((radius - self.inset) * self.ground.per_unit, 0.1);
        if own > least { own.min(0.5 * f32::from(MAX_SIZE)) } else { least }
    }

    /// The cells across a disc whose radius is in cells.
    #[inline]
    pub(super) fn size_of(radius: f32) -> u8 {
        ceil(2.0 * radius - 1e-3).clamp(1, MAX_SIZE.into()) as u8
    }

    /// `size` is from 1 to [`MAX_SIZE`].
    pub(super) fn mesh(&self, size: u8) -> &Mesh {
        self.meshes[usize::from(size) - 1]
            .get_or_init(|| Mesh::new(&self.ground, size, &self.changes.links))
    }
}

/// Every floor's outermost cells have walls, but its highest and lowest need not.
fn bounds_of(ground: &Ground) -> Aabb {
    let (mut low, mut high) = (Vec3::broadcast(f32::MAX), Vec3::broadcast(f32::MIN));
    ground.each_wall(Vec2::zero(), Vec2::broadcast(f32::MAX), |wall| {
        (low.x, low.z) = (low.x.min(wall.low.x), low.z.min(wall.low.y));
        (high.x, high.z) = (high.x.max(wall.high.x), high.z.max(wall.high.y));
    });
    for layer in ground.tiles.iter().flat_map(|tile| &tile.layers) {
        let heights = (0..SIDE * SIDE).map(|at| layer.height(at));
        let (least, most) = heights.fold((i32::MAX, i32::MIN), |(a, b), it| (a.min(it), b.max(it)));
        (low.y, high.y) =
            (low.y.min(least as f32 / HEIGHT_STEPS), high.y.max(most as f32 / HEIGHT_STEPS));
    }
    Aabb::new(ground.to_world(low), ground.to_world(high))
}
