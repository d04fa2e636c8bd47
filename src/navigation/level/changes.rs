//! What comes and goes while a game runs: obstacles and links.

use std::collections::{BTreeMap, BTreeSet};

use super::Level;
use super::ground::Ground;
use super::tile::{HEIGHT_STEPS, SIDE};
use super::walls::Walls;
use crate::math::formula::sin_cos;
use crate::math::{Vec2, Vec3};
use crate::navigation::NavError;
use crate::navigation::error::{check_point, check_positive, check_size};
use crate::navigation::flat::{dot, flat};
use crate::rows::Bits;
use crate::simd::StandardFloats;
use crate::{Handle, StateHasher};

/// The most links in a level.
pub(in crate::navigation) const MAX_LINKS: usize = 1 << 15;

/// The ids of what is built in, and so is neither saved nor removed.
pub(in crate::navigation) const BUILT_IN: std::ops::Range<u64> = 1 << 62..1 << 63;

/// Something upright that closes every cell which it overlaps, on the floors whose headroom it takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obstacle {
    pub(in crate::navigation) center: Vec3,
    pub(in crate::navigation) half_size: Vec3,
    pub(in crate::navigation) turn: f32,
    pub(in crate::navigation) is_round: bool,
}

impl Obstacle {
    /// A box that reaches `half_size` from its centre along each axis.
    pub fn cuboid(center: Vec3, half_size: Vec3) -> Self {
        Self { center, half_size, turn: 0.0, is_round: false }
    }

    /// A cylinder that reaches `half_height` above and below its centre.
    pub fn cylinder(center: Vec3, radius: f32, half_height: f32) -> Self {
        Self { is_round: true, ..Self::cuboid(center, Vec3::new(radius, half_height, radius)) }
    }

    /// Turns it about Y, from Z towards X.
    #[must_use]
    pub fn with_turn(self, radians: f32) -> Self {
        Self { turn: radians, ..self }
    }

    /// Its middle.
    pub fn center(&self) -> Vec3 {
        self.center
    }

    /// How far it reaches along its own axes.
    pub fn half_size(&self) -> Vec3 {
        self.half_size
    }

    /// How it is turned about Y, in radians.
    pub fn turn(&self) -> f32 {
        self.turn
    }

    /// Whether it is a cylinder.
    pub fn is_round(&self) -> bool {
        self.is_round
    }

    pub(crate) fn check(&self) -> Result<(), NavError> {
        check_point("obstacle's centre", self.center.as_slice())?;
        check_point("obstacle's turn", &[self.turn])?;
        self.half_size.as_array().iter().try_for_each(|&it| check_size("obstacle's size", it))
    }

    pub(in crate::navigation) fn to_floats(self) -> [f32; 8] {
        let (Vec3 { x, y, z }, half) = (self.center, self.half_size);
        [x, y, z, half.x, half.y, half.z, self.turn, u8::from(self.is_round).into()]
    }
}

/// An obstacle in grid space.
struct Footprint {
    center: Vec3,
    half: Vec3,
    /// Its own X and Z, unless it is round.
    axes: Option<[Vec2; 2]>,
    /// Half the size of its box.
    reach: Vec2,
}

impl Footprint {
    /// So much of a cell is not counted, so that an obstacle which fills cells exactly closes no others.
    const GRAZE: f32 = 0.01;

    fn new(obstacle: &Obstacle, ground: &Ground) -> Self {
        let (center, half) =
            (ground.to_grid(obstacle.center), obstacle.half_size * ground.per_unit);
        // One with no thickness still closes cells.
        let half = half.map(|size| if size > Self::GRAZE { size } else { 2.0 * Self::GRAZE });
        let (sin, cos) = sin_cos(obstacle.turn);
        let axes = (!obstacle.is_round).then_some([Vec2::new(cos, -sin), Vec2::new(sin, cos)]);
        let reach = axes.map_or(flat(half), |[x, z]| x.abs() * half.x + z.abs() * half.z);
        Self { center, half, axes, reach }
    }

    fn bounds(&self) -> (Vec2, Vec2) {
        (flat(self.center) - self.reach, flat(self.center) + self.reach)
    }

    fn covers(&self, [x, z]: [i32; 2], height: f32, headroom: f32) -> bool {
        let half_cell = 0.5 - Self::GRAZE;
        let way = Vec2::new(x as f32 + 0.5, z as f32 + 0.5) - flat(self.center);
        let outside = (way.abs() - Vec2::broadcast(half_cell)).max_by_component(Vec2::zero());
        let overlaps_on = |axis: Vec2, half: f32| {
            dot(way, axis).abs() < half + half_cell * (axis.x.abs() + axis.y.abs())
        };
        (outside.x < self.reach.x && outside.y < self.reach.y)
            && self.center.y - self.half.y < height + 0.95 * headroom
            && self.center.y + self.half.y > height - 0.05 * headroom
            && match self.axes {
                Some([x, z]) => overlaps_on(x, self.half.x) && overlaps_on(z, self.half.z),
                None => dot(outside, outside) < self.half.x * self.half.x,
            }
    }
}

/// A way between two places that is not walked, such as a ladder or a jump. Movers cross it in a straight
/// line, through walls and each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub(in crate::navigation) ends: [Vec3; 2],
    pub(in crate::navigation) is_one_way: bool,
    pub(in crate::navigation) cost: f32,
    pub(in crate::navigation) widest: f32,
    /// 0 for each mover's own.
    pub(in crate::navigation) speed: f32,
    pub(in crate::navigation) tag: u8,
}

impl Link {
    /// One that anyone may cross, either way, at its own speed. Each end goes to the nearest walkable point.
    pub fn new(from: Vec3, to: Vec3) -> Self {
        Self { ends: [from, to], is_one_way: false, cost: 1.0, widest: 1e9, speed: 0.0, tag: 0 }
    }

    /// Lets it be crossed only from its first end, as a drop is.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self { is_one_way: true, ..self }
    }

    /// Routes take it to be so many times as long as it is. The least is 1.
    #[must_use]
    pub fn with_cost(self, cost: f32) -> Self {
        Self { cost, ..self }
    }

    /// Keeps out movers with a larger radius, once both are rounded up to half cells.
    #[must_use]
    pub fn with_max_radius(self, radius: f32) -> Self {
        Self { widest: radius, ..self }
    }

    /// The speed at which everyone crosses it.
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// A number of yours that says what sort it is, for trees and events.
    #[must_use]
    pub fn with_tag(self, tag: u8) -> Self {
        Self { tag, ..self }
    }

    /// Where it starts and ends.
    pub fn ends(&self) -> [Vec3; 2] {
        self.ends
    }

    /// Its tag, which is 0 by default.
    pub fn tag(&self) -> u8 {
        self.tag
    }

    pub(crate) fn check(&self) -> Result<(), NavError> {
        check_point("link's ends", bytemuck::cast_slice(&self.ends))?;
        NavError::check((1.0..=1e6).contains(&self.cost), "link's cost", "from 1 to 1e6")?;
        check_positive("link's radius", self.widest)?;
        check_size("link's speed", self.speed)
    }

    pub(in crate::navigation) fn to_floats(self) -> [f32; 11] {
        let ([a, b], one_way) = (self.ends, u8::from(self.is_one_way).into());
        [a.x, a.y, a.z, b.x, b.y, b.z, one_way, self.cost, self.widest, self.speed, self.tag.into()]
    }
}

macro_rules! id {
    ($name:ident, $what:literal) => {
        #[doc = concat!("Names ", $what, " of a level. It is never given out again, and survives a restore.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(in crate::navigation) u64);

        impl $name {
            /// The id as a number, which is never 0.
            pub fn to_bits(self) -> u64 {
                self.0
            }

            /// The inverse of [`Self::to_bits`].
            pub fn from_bits(bits: u64) -> Self {
                Self(bits)
            }
        }
    };
}

id!(ObstacleId, "an obstacle");
id!(LinkId, "a link");

impl ObstacleId {
    /// Ids from here on belong to the row of a character.
    pub(in crate::navigation) const OWNED: u64 = 1 << 63;

    fn of(family: u8, row: u32) -> Self {
        Self(Self::OWNED | u64::from(family) << 32 | u64::from(row))
    }
}

/// The part of a level that a snapshot holds.
#[derive(Clone, Debug, Default)]
pub(in crate::navigation) struct Changes {
    pub obstacles: BTreeMap<ObstacleId, Obstacle>,
    pub links: BTreeMap<LinkId, Link>,
    /// The latest id that was given out.
    pub latest: u64,
    /// Each tile with each obstacle that may touch it.
    covered: BTreeSet<(usize, ObstacleId)>,
}

impl Changes {
    /// The maps count as half full.
    pub fn heap_bytes(&self) -> usize {
        2 * (self.obstacles.len() * size_of::<(ObstacleId, Obstacle)>()
            + self.links.len() * size_of::<(LinkId, Link)>()
            + self.covered.len() * size_of::<(usize, ObstacleId)>())
    }
}

fn hash_of(id: u64, floats: &[f32]) -> u64 {
    StateHasher::new().integer(id).floats(floats).finish()
}

/// Changes. Routes answer to them within a few steps, and movers that an obstacle covers are put beside it.
impl Level {
    /// Closes the cells under an obstacle, in time that follows its area.
    ///
    /// # Errors
    /// One of its numbers is not finite, or a size is negative.
    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId, NavError> {
        obstacle.check()?;
        let id = ObstacleId(self.next_id());
        self.toggle_obstacle(id, obstacle);
        Ok(id)
    }

    /// Opens those of its cells that no other obstacle covers.
    ///
    /// # Errors
    /// The level has no such obstacle, or it is a scenario's.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<(), NavError> {
        let obstacle = self.changes.obstacles.get(&id).filter(|_| !BUILT_IN.contains(&id.0));
        self.toggle_obstacle(id, *obstacle.ok_or(NavError::Unknown { what: "obstacle" })?);
        Ok(())
    }

    /// Replaces the one obstacle that a character may have.
    pub(crate) fn set_obstacle_of(
        &mut self,
        owner: Handle,
        obstacle: Option<Obstacle>,
    ) -> Result<(), NavError> {
        obstacle.iter().try_for_each(Obstacle::check)?;
        let id = ObstacleId::of(owner.family(), owner.row() as u32);
        let old = self.changes.obstacles.get(&id).copied();
        if old != obstacle {
            old.into_iter().chain(obstacle).for_each(|it| self.toggle_obstacle(id, it));
        }
        Ok(())
    }

    /// Gives characters' obstacles to the same rows of other kinds, or removes them.
    pub(crate) fn renumber_owners(&mut self, family: impl Fn(u8) -> Option<u8>) {
        let owned = self.changes.obstacles.range(ObstacleId(ObstacleId::OWNED)..);
        let owned = Vec::from_iter(owned.map(|(&id, &obstacle)| (id, obstacle)));
        owned.iter().for_each(|&(id, obstacle)| self.toggle_obstacle(id, obstacle));
        for (ObstacleId(bits), obstacle) in owned {
            let id = family((bits >> 32) as u8).map(|family| ObstacleId::of(family, bits as u32));
            id.into_iter().for_each(|id| self.toggle_obstacle(id, obstacle));
        }
    }

    /// The obstacles, oldest first; then a scenario's, and those that trees have put up.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, &Obstacle)> {
        self.changes.obstacles.iter().map(|(&id, obstacle)| (id, obstacle))
    }

    /// Joins two places. A link is unused while an obstacle covers an end.
    ///
    /// # Errors
    /// One of its numbers is out of range, or the level has 32,768 links.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId, NavError> {
        link.check()?;
        NavError::check_limit("links", self.changes.links.len() as u64 + 1, MAX_LINKS as u64)?;
        let id = LinkId(self.next_id());
        self.toggle_link(id, link);
        Ok(id)
    }

    /// Takes a link away. Those who are on it still get across.
    ///
    /// # Errors
    /// The level has no such link, or it is a scenario's.
    pub fn remove_link(&mut self, id: LinkId) -> Result<(), NavError> {
        let link = self.link(id).filter(|_| !BUILT_IN.contains(&id.0));
        self.toggle_link(id, *link.ok_or(NavError::Unknown { what: "link" })?);
        Ok(())
    }

    /// The link with this id.
    pub fn link(&self, id: LinkId) -> Option<&Link> {
        self.changes.links.get(&id)
    }

    /// The links, oldest first.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.changes.links.iter().map(|(&id, link)| (id, link))
    }

    /// Makes obstacles and links a part of a new level, as its walls are. They have been checked.
    #[cfg(feature = "project")]
    pub(crate) fn build_in(
        &mut self,
        obstacles: &[Obstacle],
        links: &[Link],
    ) -> Result<(), NavError> {
        NavError::check_limit("links", links.len() as u64, MAX_LINKS as u64)?;
        BUILT_IN.zip(obstacles).for_each(|(id, &it)| self.toggle_obstacle(ObstacleId(id), it));
        BUILT_IN.zip(links).for_each(|(id, &it)| self.toggle_link(LinkId(id), it));
        self.fingerprint = self.content;
        Ok(())
    }

    fn next_id(&mut self) -> u64 {
        self.changes.latest += 1;
        self.changes.latest
    }

    /// Takes on other obstacles and links, at the cost of those that differ.
    pub(in crate::navigation) fn change_to(
        &mut self,
        obstacles: &[(ObstacleId, Obstacle)],
        links: &[(LinkId, Link)],
    ) {
        for (id, obstacle) in differences(&self.changes.obstacles, obstacles, Obstacle::to_floats) {
            if !BUILT_IN.contains(&id.0) {
                self.toggle_obstacle(id, obstacle);
            }
        }
        for (id, link) in differences(&self.changes.links, links, Link::to_floats) {
            if !BUILT_IN.contains(&id.0) {
                self.toggle_link(id, link);
            }
        }
    }

    /// Adds it, or removes it if it is there.
    fn toggle_link(&mut self, id: LinkId, link: Link) {
        let _floats = StandardFloats::enter();
        self.content ^= hash_of(id.0, &link.to_floats());
        let is_new = self.changes.links.remove(&id).is_none();
        self.changes.links.extend(is_new.then_some((id, link)));
        for mesh in self.meshes.iter_mut().filter_map(|mesh| mesh.get_mut()) {
            mesh.set_link(&self.ground, id, is_new.then_some(&link));
        }
    }

    /// Adds it, or removes it if it is there.
    fn toggle_obstacle(&mut self, id: ObstacleId, obstacle: Obstacle) {
        let _floats = StandardFloats::enter();
        self.content ^= hash_of(id.0, &obstacle.to_floats());
        let Self { ground, changes, meshes, .. } = self;
        let is_new = changes.obstacles.remove(&id).is_none();
        changes.obstacles.extend(is_new.then_some((id, obstacle)));
        let (low, high) = Footprint::new(&obstacle, ground).bounds();
        for tile in ground.tiles_in(low, high) {
            if is_new {
                changes.covered.insert((tile, id));
                cover(ground, tile, &obstacle);
                continue;
            }
            changes.covered.remove(&(tile, id));
            ground.tiles[tile].layers.iter_mut().for_each(|layer| layer.free = layer.present);
            for (_, other) in
                changes.covered.range((tile, ObstacleId(0))..(tile + 1, ObstacleId(0)))
            {
                cover(ground, tile, &changes.obstacles[other]);
            }
        }
        let (low, high) = (low - Vec2::broadcast(2.0), high + Vec2::broadcast(2.0));
        for tile in ground.tiles_in(low, high) {
            ground.tiles[tile].walls = Walls::of(ground, tile);
        }
        for mesh in meshes.iter_mut().filter_map(|mesh| mesh.get_mut()) {
            mesh.update(ground, (low, high), &changes.links);
        }
    }
}

/// Those that are only in `now`, and then those that are only in `wanted`, whose ids ascend.
fn differences<K: Copy + Ord, V: Copy, const N: usize>(
    now: &BTreeMap<K, V>,
    wanted: &[(K, V)],
    floats: fn(V) -> [f32; N],
) -> Vec<(K, V)> {
    let is_same = |a: V, b: V| floats(a).map(f32::to_bits) == floats(b).map(f32::to_bits);
    let is_wanted = |&(id, own): &(K, V)| {
        wanted.binary_search_by_key(&id, |it| it.0).is_ok_and(|at| is_same(wanted[at].1, own))
    };
    let gone = now.iter().map(|(&id, &own)| (id, own)).filter(|it| !is_wanted(it));
    let new = wanted.iter().filter(|it| now.get(&it.0).is_none_or(|&own| !is_same(own, it.1)));
    gone.chain(new.copied()).collect()
}

fn cover(ground: &mut Ground, tile: usize, obstacle: &Obstacle) {
    let (footprint, [left, near]) = (Footprint::new(obstacle, ground), ground.corner(tile));
    let (low, high) = footprint.bounds();
    let rows = (0..SIDE).filter(|&z| (low.y - 1.0..=high.y).contains(&((near + z as i32) as f32)));
    for z in rows {
        for layer in &mut ground.tiles[tile].layers {
            for x in Bits(layer.free[z].into()) {
                let height = layer.height(z * SIDE + x) as f32 / HEIGHT_STEPS;
                let cell = [left + x as i32, near + z as i32];
                layer.free[z] &= !(u32::from(footprint.covers(cell, height, ground.headroom)) << x);
            }
        }
    }
}
