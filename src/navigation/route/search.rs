//! A search outwards from a goal, which can be stopped and taken up again.
//!
//! Each portal learns the last bend on its way to the goal, so distances are those of straight lines and not
//! of hops between portals. With a start it is A*. With none it covers all that is joined to the goal: a *field*.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::heap::flat as flat_bytes;
use crate::math::Vec2;
use crate::navigation::flat::{flat, length};
use crate::navigation::level::Level;
use crate::navigation::mesh::{Id, Mesh, Spot, Way};

/// After so many portals, a search asks whether its start is joined to its goal at all.
const LONG: u32 = 2048;

/// What is left to a start counts so many times. On open ground that spares most of a search, and a route is at most so
/// much longer.
const GREED: f32 = 1.03;

/// All that a search follows from, besides the level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::navigation) struct Target {
    pub size: u8,
    pub goal: Spot,
    pub start: Option<Spot>,
}

/// The way to the goal from a portal or a link.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    /// The first bend behind it, and the cost from there.
    bend: Vec2,
    rest: f32,
    /// The cost from its middle, by which labels are compared.
    from_middle: f32,
    /// How many were settled before it, or `u32::MAX` while it may change.
    pub order: u32,
    /// Which of its two regions is towards the goal, and the cost of that.
    pub side: u8,
    cost: u8,
}

impl Label {
    const UNSEEN: Self = Self {
        bend: Vec2::new(0.0, 0.0),
        rest: 0.0,
        from_middle: f32::INFINITY,
        order: u32::MAX,
        side: 0,
        cost: 0,
    };

    /// For a place in the region before it, which has this cost: where its way is entered, the first bend on
    /// that way, and the cost from the bend.
    #[inline(always)]
    pub fn seen_from(&self, way: &Way<'_>, place: Vec2, cost: u8) -> (Vec2, Vec2, f32) {
        let Way::Portal(portal) = way else { return (self.bend, self.bend, self.rest) };
        match portal.crossing(self.bend, place) {
            (at, true) if cost == self.cost => (at, self.bend, self.rest),
            (at, _) => (at, at, self.rest + length(at - self.bend) * f32::from(self.cost)),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::navigation) struct Search {
    /// With the content of the level.
    target: Option<(Target, u64)>,
    /// For each tile, where its labels start, plus one. It is 0 for those that have none.
    starts: Vec<u32>,
    touched: Vec<u32>,
    labels: Vec<Label>,
    /// The bits of a cost, and then those of an id.
    open: BinaryHeap<Reverse<u64>>,
    settled: u32,
    /// The least cost from the start so far.
    best: f32,
    is_done: bool,
}

impl Search {
    /// Goes on until so many portals are settled. If it needs no more than that, it says how many.
    ///
    /// The answer depends only on the arguments: what it held before changes only the time that this takes.
    pub fn advance(&mut self, level: &Level, target: &Target, settled: u32) -> Option<u32> {
        let mesh = level.mesh(target.size);
        let least_cost = f32::from(level.ground.costs[0]) * GREED;
        if self.target != Some((*target, level.content)) {
            self.begin(mesh, target, least_cost);
            self.target = Some((*target, level.content));
        }
        while !self.is_done {
            let Some(&Reverse(key)) = self.open.peek() else { break };
            let id = Id::from_bits(key as u32);
            if f32::from_bits((key >> 32) as u32) >= self.best {
                break;
            } else if self.label_mut(mesh, id).order != u32::MAX {
                self.open.pop();
            } else if self.settled >= settled {
                return None;
            } else {
                self.open.pop();
                self.settle(mesh, target, id, least_cost);
            }
        }
        self.is_done = true;
        (self.settled <= settled).then_some(self.settled)
    }

    fn begin(&mut self, mesh: &Mesh, target: &Target, least_cost: f32) {
        self.touched.drain(..).for_each(|tile| self.starts[tile as usize] = 0);
        self.starts.resize(mesh.tile_count(), 0);
        self.labels.clear();
        self.open.clear();
        (self.settled, self.best) = (0, f32::INFINITY);
        let Target { goal, start, .. } = *target;
        self.is_done = !start.into_iter().chain([goal]).all(|it| mesh.has_region(it.region));
        if !self.is_done {
            self.spread(mesh, goal.region, start, least_cost, |_| (flat(goal.point), 0.0));
        }
    }

    fn settle(&mut self, mesh: &Mesh, target: &Target, id: Id, least_cost: f32) {
        let order = self.settled;
        self.settled += 1;
        let label = self.label_mut(mesh, id);
        label.order = order;
        let (label, way) = (*label, mesh.way(id));
        let region = way.regions()[usize::from(1 - label.side)];
        let cost = mesh.cost(region);
        self.spread(mesh, region, target.start, least_cost, |place| {
            let (_, bend, rest) = label.seen_from(&way, place, cost);
            (bend, rest)
        });
        if let Some(start) = target.start.filter(|_| self.settled == LONG) {
            self.is_done = !mesh.are_joined(start.region, target.goal.region);
        }
    }

    /// Offers all the ways into a region a way on. `from` gives the first bend from a place, and the cost from that.
    #[inline(always)]
    fn spread(
        &mut self,
        mesh: &Mesh,
        region: Id,
        start: Option<Spot>,
        least_cost: f32,
        from: impl Fn(Vec2) -> (Vec2, f32),
    ) {
        let (own_cost, cost) = (mesh.cost(region), f32::from(mesh.cost(region)));
        if let Some(start) = start.filter(|start| start.region == region) {
            let (bend, rest) = from(flat(start.point));
            self.best = self.best.min(rest + length(flat(start.point) - bend) * cost);
        }
        let start = start.map(|start| flat(start.point));
        mesh.each_way(
            region,
            #[inline(always)]
            |id| {
                let label = self.label_mut(mesh, id);
                if label.order != u32::MAX {
                    return;
                }
                let way = mesh.way(id);
                let side = usize::from(way.regions()[1] == region);
                // The key is the least that any way through it can cost.
                let (bend, rest, from_middle, key) = match way {
                    Way::Link(link) if link.is_one_way && side == 0 => return,
                    Way::Link(link) => {
                        let [exit, entry] = [side, 1 - side].map(|end| flat(link.ends[end].point));
                        let (bend, rest) = from(exit);
                        let rest = rest + length(exit - bend) * cost + link.cost;
                        (
                            entry,
                            rest,
                            rest,
                            rest + start.map_or(0.0, |it| length(it - entry) * least_cost),
                        )
                    }
                    Way::Portal(portal) => {
                        let (bend, rest) = from(portal.middle());
                        let from_middle = rest + length(portal.middle() - bend) * cost;
                        if from_middle >= label.from_middle {
                            return;
                        }
                        let (at, _) = portal.crossing(bend, start.unwrap_or(bend));
                        let beyond = start.map_or(0.0, |start| length(start - at) * least_cost);
                        (bend, rest, from_middle, rest + length(at - bend) * cost + beyond)
                    }
                };
                if from_middle < label.from_middle {
                    *label = Label {
                        bend,
                        rest,
                        from_middle,
                        side: side as u8,
                        cost: own_cost,
                        ..*label
                    };
                    self.open
                        .push(Reverse(u64::from(key.to_bits()) << 32 | u64::from(id.to_bits())));
                }
            },
        );
    }

    #[inline(always)]
    fn label_mut(&mut self, mesh: &Mesh, id: Id) -> &mut Label {
        let start = &mut self.starts[id.tile()];
        if *start == 0 {
            *start = self.labels.len() as u32 + 1;
            self.touched.push(id.tile() as u32);
            self.labels.resize(self.labels.len() + mesh.way_count(id.tile()), Label::UNSEEN);
        }
        &mut self.labels[*start as usize - 1 + id.index()]
    }

    /// It is `None` unless that is settled.
    #[inline(always)]
    pub(super) fn label(&self, id: Id) -> Option<&Label> {
        let start = self.starts[id.tile()].checked_sub(1)?;
        Some(&self.labels[start as usize + id.index()]).filter(|label| label.order != u32::MAX)
    }

    pub(super) fn target(&self) -> Option<&Target> {
        self.target.as_ref().map(|it| &it.0)
    }

    pub fn heap_bytes(&self) -> usize {
        (flat_bytes(&self.starts) + flat_bytes(&self.touched) + flat_bytes(&self.labels))
            + self.open.capacity() * size_of::<u64>()
    }
}
