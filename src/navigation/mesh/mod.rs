//! The graph that routes are searched in, for discs of one size: regions, and the portals and links between them.
//!
//! Each tile is a function of the ground around it alone. So a change rebuilds only the tiles near it, and a mesh
//! does not depend on the order of the changes that led to it.

mod locate;
mod portals;
mod regions;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::OnceLock;

pub(super) use self::locate::Spot;
pub(super) use self::portals::Portal;
use self::regions::{MOST_IN_TILE, Slab};
use super::flat::{distance, flat};
use super::level::Level;
use super::level::changes::{Link, LinkId};
use super::level::ground::Ground;
use super::level::tile::SIDE;
use crate::heap::{flat as flat_bytes, nested};
use crate::math::Vec2;

/// Names a region or a portal: its tile, and its place in that. Links are the portals of a tile after the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(NonZeroU32);

impl Id {
    #[inline(always)]
    fn new(tile: usize, index: usize) -> Self {
        Self::from_bits((tile * MOST_IN_TILE + index) as u32)
    }

    #[inline(always)]
    pub fn from_bits(bits: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(bits))
    }

    #[inline(always)]
    pub fn to_bits(self) -> u32 {
        self.0.get() - 1
    }

    #[inline(always)]
    pub fn tile(self) -> usize {
        self.to_bits() as usize / MOST_IN_TILE
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.to_bits() as usize % MOST_IN_TILE
    }
}

#[derive(Clone, Debug, Default)]
struct Tile {
    slabs: Vec<Slab>,
    /// That of each region.
    costs: Vec<u8>,
    portals: Vec<Portal>,
    /// The portals of each region, wherever they are kept, and where each region's start.
    around: Vec<Id>,
    starts: Vec<u32>,
}

/// A link whose ends are both walkable for this size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub id: LinkId,
    pub ends: [Spot; 2],
    pub is_one_way: bool,
    pub cost: f32,
}

/// What an [`Id`] of a region's list names.
pub(super) enum Way<'a> {
    Portal(&'a Portal),
    Link(&'a Crossing),
}

impl Way<'_> {
    #[inline(always)]
    pub fn regions(&self) -> [Id; 2] {
        match self {
            Self::Portal(portal) => portal.regions,
            Self::Link(link) => [link.ends[0].region, link.ends[1].region],
        }
    }
}

/// What follows from all the tiles. It is worked out when it is first needed after a change.
#[derive(Clone, Debug)]
struct Components {
    /// Where each tile's regions start.
    starts: Vec<u32>,
    numbers: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Mesh {
    /// The cells across a disc.
    pub size: u8,
    tiles: Vec<Tile>,
    /// By id.
    links: Vec<Crossing>,
    /// Each end's region with its link, in order.
    link_ends: OnceLock<Vec<(Id, Id)>>,
    portal_count: usize,
    components: OnceLock<Components>,
}

impl Mesh {
    pub fn new(ground: &Ground, size: u8, links: &BTreeMap<LinkId, Link>) -> Self {
        let mut mesh = Self {
            size,
            tiles: vec![Tile::default(); ground.tiles.len()],
            links: Vec::new(),
            link_ends: OnceLock::new(),
            portal_count: 0,
            components: OnceLock::new(),
        };
        mesh.update(ground, (Vec2::zero(), Vec2::broadcast(1e9)), links);
        mesh
    }

    /// Answers to a change of the walls within a box.
    pub fn update(
        &mut self,
        ground: &Ground,
        (low, high): (Vec2, Vec2),
        links: &BTreeMap<LinkId, Link>,
    ) {
        let (reach, side) = (0.5 * f32::from(self.size) + 1.0, Vec2::broadcast(SIDE as f32));
        let (low, high) = (low - Vec2::broadcast(reach), high + Vec2::broadcast(reach));
        for tile in ground.tiles_in(low, high) {
            let (slabs, count) = regions::slabs(ground, tile, self.size);
            let mut costs = vec![0; count];
            slabs.iter().for_each(|slab| costs[usize::from(slab.region)] = slab.cost);
            (self.tiles[tile].slabs, self.tiles[tile].costs) = (slabs, costs);
        }
        for tile in ground.tiles_in(low - side, high) {
            let portals = self.find_portals(ground, tile);
            self.portal_count = self.portal_count + portals.len() - self.tiles[tile].portals.len();
            self.tiles[tile].portals = portals;
        }
        for tile in ground.tiles_in(low - side, high + side) {
            (self.tiles[tile].starts, self.tiles[tile].around) = self.list_portals(ground, tile);
        }
        self.components.take();

        // Regions are numbered anew in whole tiles, and an end looks for its own some way off.
        let margin = side + Vec2::broadcast(2.0 * reach + self.link_snap(ground) + 2.0);
        let is_near = |end| {
            let end = flat(ground.to_grid(end));
            end.clamped(low - margin, high + margin) == end
        };
        for (&id, link) in links.iter().filter(|(_, link)| link.ends.into_iter().any(is_near)) {
            self.set_link(ground, id, Some(link));
        }
    }

    /// How far a link's end is moved to where a disc fits.
    fn link_snap(&self, ground: &Ground) -> f32 {
        0.5 * f32::from(self.size) + (0.25 * ground.headroom).min(SIDE as f32)
    }

    pub fn set_link(&mut self, ground: &Ground, id: LinkId, link: Option<&Link>) {
        let fits = |link: &&Link| Level::size_of(link.widest * ground.per_unit) >= self.size;
        let crossing = link.filter(fits).and_then(|link| {
            let (radius, snap) = (0.5 * f32::from(self.size), self.link_snap(ground));
            let spot = |end| self.locate(ground, ground.to_grid(end), radius, snap);
            let ends = [spot(link.ends[0])?, spot(link.ends[1])?];
            let cost =
                distance(ends[0].point, ends[1].point) * link.cost * f32::from(ground.costs[0]);
            (ends[0].region != ends[1].region).then_some(Crossing {
                id,
                ends,
                is_one_way: link.is_one_way,
                cost,
            })
        });
        let at = self.links.partition_point(|other| other.id < id);
        let replaced = usize::from(self.links.get(at).is_some_and(|other| other.id == id));
        self.links.splice(at..at + replaced, crossing);
        self.link_ends.take();
        self.components.take();
    }

    pub fn has_one_way_links(&self) -> bool {
        self.links.iter().any(|link| link.is_one_way)
    }

    /// Tiles, and one more for the links.
    pub fn tile_count(&self) -> usize {
        self.tiles.len() + 1
    }

    /// The portals or links of a tile.
    #[inline(always)]
    pub fn way_count(&self, tile: usize) -> usize {
        self.tiles.get(tile).map_or(self.links.len(), |tile| tile.portals.len())
    }

    pub fn portal_count(&self) -> usize {
        self.portal_count
    }

    #[inline(always)]
    pub fn way(&self, id: Id) -> Way<'_> {
        match self.tiles.get(id.tile()) {
            Some(tile) => Way::Portal(&tile.portals[id.index()]),
            None => Way::Link(&self.links[id.index()]),
        }
    }

    /// It is false only for what a forged snapshot names.
    pub fn has_region(&self, region: Id) -> bool {
        self.tiles.get(region.tile()).is_some_and(|tile| region.index() < tile.costs.len())
    }

    #[inline(always)]
    pub fn cost(&self, region: Id) -> u8 {
        self.tiles[region.tile()].costs[region.index()]
    }

    /// Visits the portals and links of a region.
    #[inline(always)]
    pub fn each_way(&self, region: Id, mut visit: impl FnMut(Id)) {
        let (tile, index) = (&self.tiles[region.tile()], region.index());
        let portals = &tile.around[tile.starts[index] as usize..tile.starts[index + 1] as usize];
        let links = if self.links.is_empty() { &[] } else { self.links_of(region) };
        for at in 0..portals.len() + links.len() {
            visit(portals.get(at).copied().unwrap_or_else(|| links[at - portals.len()].1));
        }
    }

    fn links_of(&self, region: Id) -> &[(Id, Id)] {
        let ends = self.link_ends.get_or_init(|| {
            let mut ends = Vec::new();
            for (index, link) in self.links.iter().enumerate() {
                ends.extend(link.ends.map(|end| (end.region, Id::new(self.tiles.len(), index))));
            }
            ends.sort_unstable();
            ends
        });
        let later = &ends[ends.partition_point(|end| end.0 < region)..];
        &later[..later.partition_point(|end| end.0 == region)]
    }

    /// Whether there is a way between two regions, if every link could be crossed both ways.
    pub fn are_joined(&self, a: Id, b: Id) -> bool {
        let Components { starts, numbers } = self.components.get_or_init(|| self.find_components());
        let of = |region: Id| numbers[starts[region.tile()] as usize + region.index()];
        of(a) == of(b)
    }

    /// Union-find, in which a parent always comes before its children.
    fn find_components(&self) -> Components {
        let (mut starts, mut count) = (Vec::with_capacity(self.tiles.len()), 0);
        for tile in &self.tiles {
            starts.push(count);
            count += tile.costs.len() as u32;
        }
        let mut parents = Vec::from_iter(0..count);
        let portals = self.tiles.iter().flat_map(|tile| &tile.portals).map(|it| it.regions);
        for pair in portals.chain(self.links.iter().map(|link| Way::Link(link).regions())) {
            let [a, b] = pair.map(|region| {
                let mut at = starts[region.tile()] as usize + region.index();
                while parents[at] as usize != at {
                    parents[at] = parents[parents[at] as usize];
                    at = parents[at] as usize;
                }
                at
            });
            parents[a.max(b)] = a.min(b) as u32;
        }
        (0..parents.len()).for_each(|at| parents[at] = parents[parents[at] as usize]);
        Components { starts, numbers: parents }
    }

    pub fn heap_bytes(&self) -> usize {
        let tile = |Tile { slabs, costs, portals, around, starts }: &Tile| {
            (flat_bytes(slabs) + flat_bytes(costs) + flat_bytes(portals))
                + (flat_bytes(around) + flat_bytes(starts))
        };
        let components = |it: &Components| flat_bytes(&it.starts) + flat_bytes(&it.numbers);
        nested(&self.tiles, tile)
            + flat_bytes(&self.links)
            + self.link_ends.get().map_or(0, flat_bytes)
            + self.components.get().map_or(0, components)
    }
}
