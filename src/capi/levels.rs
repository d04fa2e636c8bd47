//! Levels
//!
//! A world has at most one. Setting another keeps everyone's places and orders. A query's point that is not walkable
//! stands for the nearest that is.

use super::*;
use crate::formats::{LoadOptions, level_from_bytes, load_level};
use crate::math::{Random, Vec3};
use crate::navigation::{Level, LevelOptions, Link, LinkId, Obstacle, ObstacleId};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxLevelDef {
    pub size: usize,
    /// The side of a cell, or 0: then 1 for tiles, and by the level's size for triangles.
    pub cell: f32,
    /// Where the corner of the first tile lies.
    pub origin: PhxVec3,
    /// The headroom that a floor needs. By default 2.
    pub height: f32,
    /// The highest step. By default 0.9.
    pub climb: f32,
    /// The steepest floor. By default 45 degrees, in radians.
    pub slope: f32,
    /// How far from walkable space a start or a goal may be. By default 4.
    pub snap: f32,
    /// The work that routes get in a step, or 0 to go by the number of movers.
    pub search_budget: u32,
    /// With `is_baked`, the triangles are a navigation mesh that was baked for this radius.
    pub baked_radius: f32,
    pub is_baked: PhxBool,
}
def!(PhxLevelDef, height: 2.0, climb: 0.9, slope: std::f32::consts::FRAC_PI_4, snap: 4.0);

/// Fills in the defaults of a `PhxLevelDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_level_def(def: *mut PhxLevelDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// An upright box or cylinder that closes the cells under it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxObstacleDef {
    pub size: usize,
    pub center: PhxVec3,
    /// A cylinder's radius is its `x`.
    pub half_size: PhxVec3,
    /// About Y, from Z towards X.
    pub turn: f32,
    pub is_cylinder: PhxBool,
}
def!(PhxObstacleDef);

/// Fills in the defaults of a `PhxObstacleDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_obstacle_def(
    def: *mut PhxObstacleDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

/// A way between two places that is not walked, such as a ladder or a jump.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxLinkDef {
    pub size: usize,
    pub from: PhxVec3,
    pub to: PhxVec3,
    /// Routes take it to be so many times as long as it is. By default 1, which is the least.
    pub cost: f32,
    /// The largest radius that may cross it, or 0 for any.
    pub max_radius: f32,
    /// 0 for each mover's own.
    pub speed: f32,
    /// Yours, for trees and events.
    pub tag: u8,
    pub one_way: PhxBool,
}
def!(PhxLinkDef, cost: 1.0);

/// Fills in the defaults of a `PhxLinkDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_link_def(def: *mut PhxLinkDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// An obstacle of one level. It stays valid across a save and a restore.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxObstacle {
    pub id: u64,
}

/// A link of one level. It stays valid across a save and a restore.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxLink {
    pub id: u64,
}

/// A point of a path.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxPathPoint {
    pub point: PhxVec3,
    /// The path's length up to here.
    pub distance: f32,
    /// The link that leads to the next point, or null.
    pub link: PhxLink,
}

/// Sets a flat level from `columns * rows` costs, row by row. A cost of 0 is a wall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_from_tiles(
    world: PhxWorld,
    def: *const PhxLevelDef,
    costs: *const u8,
    columns: usize,
    rows: usize,
) -> PhxStatus {
    set_level(world, def, |options, _| {
        Ok(Level::from_tiles(
            columns,
            array(costs, columns.saturating_mul(rows), "costs")?,
            options,
        )?)
    })
}

/// Sets a level from `position_count` positions and `3 * triangle_count` indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_from_triangles(
    world: PhxWorld,
    def: *const PhxLevelDef,
    positions: *const PhxVec3,
    position_count: usize,
    indices: *const u32,
    triangle_count: usize,
) -> PhxStatus {
    set_level(world, def, |options, executor| {
        let positions = array(positions.cast::<Vec3>(), position_count, "positions")?;
        let triangles = array(indices.cast::<[u32; 3]>(), triangle_count, "indices")?;
        Ok(Level::from_triangles(positions, triangles, options, executor)?)
    })
}

/// Sets a level from a Moving AI map, or from the rigid meshes of a model file. `load` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_load(
    world: PhxWorld,
    def: *const PhxLevelDef,
    path: *const c_char,
    load: *const PhxLoadDef,
) -> PhxStatus {
    set_level(world, def, |options, executor| {
        Ok(load_level(string(path, "path")?, &loading(load)?, options, executor)?)
    })
}

/// The same from `size` bytes that need no other file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_from_bytes(
    world: PhxWorld,
    def: *const PhxLevelDef,
    bytes: *const c_void,
    size: usize,
    load: *const PhxLoadDef,
) -> PhxStatus {
    set_level(world, def, |options, executor| {
        Ok(level_from_bytes(
            array(bytes.cast(), size, "bytes")?,
            &loading(load)?,
            options,
            executor,
        )?)
    })
}

/// Leaves the world with open ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_remove(world: PhxWorld) -> PhxStatus {
    call(|| world.with(|record| Ok(_ = record.world.set_level(None))))
}

/// Closes the cells under an obstacle. Routes answer to it within a few steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_add_obstacle(
    world: PhxWorld,
    def: *const PhxObstacleDef,
    obstacle: *mut PhxObstacle,
) -> PhxStatus {
    answer(obstacle, || {
        let PhxObstacleDef { center, half_size, turn, is_cylinder, .. } = read_def(def, "def")?;
        let shape = match is_cylinder {
            0 => Obstacle::cuboid(cast(center), cast(half_size)).with_turn(turn),
            _ => Obstacle::cylinder(cast(center), half_size.x, half_size.y),
        };
        with_level(world, |level| Ok(PhxObstacle { id: level.add_obstacle(shape)?.to_bits() }))
    })
}

/// Opens those of its cells that no other obstacle covers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_remove_obstacle(
    world: PhxWorld,
    obstacle: PhxObstacle,
) -> PhxStatus {
    call(|| {
        with_level(world, |level| Ok(level.remove_obstacle(ObstacleId::from_bits(obstacle.id))?))
    })
}

/// Joins two places.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_add_link(
    world: PhxWorld,
    def: *const PhxLinkDef,
    link: *mut PhxLink,
) -> PhxStatus {
    answer(link, || {
        let def = read_def(def, "def")?;
        let link = Link::new(cast(def.from), cast(def.to))
            .with_cost(def.cost)
            .with_speed(def.speed)
            .with_tag(def.tag);
        let link = if def.max_radius == 0.0 { link } else { link.with_max_radius(def.max_radius) };
        let link = if def.one_way == 0 { link } else { link.one_way() };
        with_level(world, |level| Ok(PhxLink { id: level.add_link(link)?.to_bits() }))
    })
}

/// Takes a link away. Those who are on it still get across.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_remove_link(world: PhxWorld, link: PhxLink) -> PhxStatus {
    call(|| with_level(world, |level| Ok(level.remove_link(LinkId::from_bits(link.id))?)))
}

/// The nearest point at which a mover of this radius can stand. If there is none near, it is `PHX_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_nearest(
    world: PhxWorld,
    point: PhxVec3,
    radius: f32,
    nearest: *mut PhxVec3,
) -> PhxStatus {
    answer(nearest, || ask_level(world, |level| found(level.nearest(cast(point), radius))))
}

/// Whether a mover of this radius can get from one point to another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_is_reachable(
    world: PhxWorld,
    from: PhxVec3,
    to: PhxVec3,
    radius: f32,
    reachable: *mut PhxBool,
) -> PhxStatus {
    answer(reachable, || {
        ask_level(world, |level| Ok(level.is_reachable(cast(from), cast(to), radius).into()))
    })
}

/// Whether it can walk straight from one to the other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_is_clear_line(
    world: PhxWorld,
    from: PhxVec3,
    to: PhxVec3,
    radius: f32,
    clear: *mut PhxBool,
) -> PhxStatus {
    answer(clear, || {
        ask_level(world, |level| Ok(level.is_clear_line(cast(from), cast(to), radius).into()))
    })
}

/// Lists the start, the corners and the end of a path. There are none if there is no way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_path(
    world: PhxWorld,
    from: PhxVec3,
    to: PhxVec3,
    radius: f32,
    points: *mut PhxPathPoint,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let path = ask_level(world, |level| {
            Ok(level.path(cast(from), cast(to), radius).unwrap_or_default())
        })?;
        let (mut distance, mut links) = (0.0, path.links().iter().peekable());
        let items = path.points().iter().enumerate().map(|(index, &point)| {
            distance += (point - path.points()[index.max(1) - 1]).mag();
            let link = links.next_if(|it| it.0 == index).map_or(0, |it| it.1.to_bits());
            PhxPathPoint { point: cast(point), distance, link: PhxLink { id: link } }
        });
        write_list(items, (points, size, capacity), count)
    })
}

/// A point that is joined to `center` and within `range` of it, which is the same for the same seed. If there is none, it is
/// `PHX_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_random_point(
    world: PhxWorld,
    center: PhxVec3,
    range: f32,
    radius: f32,
    seed: u64,
    point: *mut PhxVec3,
) -> PhxStatus {
    answer(point, || {
        ask_level(world, |level| {
            found(level.random_point(cast(center), range, radius, &mut Random::new(seed)))
        })
    })
}

/// Lists the edges of walkable space, to draw: two points for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_level_walls(
    world: PhxWorld,
    points: *mut PhxVec3,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let walls = ask_level(world, |level| Ok(level.walls()))?;
        write_list(
            walls.as_flattened().iter().map(|&it| cast(it)),
            (points, size_of::<PhxVec3>(), capacity),
            count,
        )
    })
}

unsafe fn set_level(
    world: PhxWorld,
    def: *const PhxLevelDef,
    make: impl FnOnce(&LevelOptions, &crate::Executor) -> Result<Level>,
) -> PhxStatus {
    call(|| {
        let (def, mut record) = (read_def(def, "def")?, world.lock()?);
        let options = LevelOptions::default().with_origin(cast(def.origin)).with_height(def.height);
        let options = options.with_climb(def.climb).with_slope(def.slope).with_snap(def.snap);
        let options = if def.cell == 0.0 { options } else { options.with_cell(def.cell) };
        let options = if def.search_budget == 0 {
            options
        } else {
            options.with_search_budget(def.search_budget)
        };
        let options = if def.is_baked == 0 { options } else { options.baked_for(def.baked_radius) };
        let level = make(&options, &record.executor)?;
        record.world.set_level(Some(level));
        Ok(())
    })
}

unsafe fn loading(def: *const PhxLoadDef) -> Result<LoadOptions> {
    if def.is_null() { Ok(LoadOptions::default()) } else { load_options(def) }
}

fn with_level<T>(world: PhxWorld, work: impl FnOnce(&mut Level) -> Result<T>) -> Result<T> {
    work(world.lock()?.world.level_mut().ok_or_else(|| Error::argument("the world has no level"))?)
}

fn ask_level<T>(world: PhxWorld, ask: impl FnOnce(&Level) -> Result<T>) -> Result<T> {
    ask(world.read()?.world.level().ok_or_else(|| Error::argument("the world has no level"))?)
}

fn found(point: Option<Vec3>) -> Result<PhxVec3> {
    point
        .map(cast)
        .ok_or_else(|| Error::new(PHX_NOT_FOUND, "there is no walkable point near enough"))
}
