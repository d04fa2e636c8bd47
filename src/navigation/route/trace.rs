//! From a finished search to corners: follow its labels through the regions, and pull the way taut with the
//! funnel algorithm (Lee and Preparata, 1984).

use super::search::Search;
use crate::heap::flat as flat_bytes;
use crate::math::{Vec2, Vec3};
use crate::navigation::flat::{cross, flat, length};
use crate::navigation::level::Level;
use crate::navigation::level::changes::LinkId;
use crate::navigation::level::sweep::PASSING;
use crate::navigation::mesh::{Id, Mesh, Portal, Spot, Way};

/// Where a way bends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::navigation) struct Corner {
    pub point: Vec3,
    /// The link that leads from here to the next corner.
    pub link: Option<LinkId>,
}

#[derive(Clone, Debug, Default)]
pub(in crate::navigation) struct Tracer {
    /// In grid space, without the start and the goal.
    pub corners: Vec<Corner>,
    /// The right and the left end of each opening since the latest link.
    gates: Vec<[Vec3; 2]>,
}

impl Tracer {
    /// Finds the corners for a disc, and says whether they lead all the way. They stop after about `most`
    /// regions. It is `None` if there is no way. Each region adds to `work`.
    pub fn trace(
        &mut self,
        level: &Level,
        search: &Search,
        [start, goal]: [Spot; 2],
        radius: f32,
        most: usize,
        work: &mut u32,
    ) -> Option<bool> {
        let mesh = level.mesh(search.target()?.size);
        let slack = (0.5 * f32::from(mesh.size) - radius).clamp(0.0, 0.5);
        self.corners.clear();
        self.gates.clear();
        let insides = [start, goal].map(|spot| mesh.inside(&level.ground, &spot, slack));
        let beside = |end: usize| {
            let point = Some(insides[end]).filter(|&point| point != [start, goal][end].point)?;
            Some(Corner { point, link: None })
        };
        self.corners.extend(beside(0));
        let (mut from, mut place, mut region) = (insides[0], flat(start.point), start.region);
        let (mut before, mut regions, mut walked) = (u32::MAX, 0, 0.0);
        let is_whole = loop {
            *work += 3;
            regions += 1;
            let Some((id, at, order)) = next_way(mesh, search, (region, place), before, &goal)?
            else {
                self.pull(from, insides[1]);
                self.corners.extend(beside(1));
                break true;
            };
            let (way, side) = (mesh.way(id), usize::from(search.label(id)?.side));
            walked += length(at - place);
            (place, region, before) = (at, way.regions()[side], order);
            match way {
                Way::Link(link) => {
                    let [entry, exit] = [1 - side, side].map(|end| link.ends[end].point);
                    self.pull(from, entry);
                    self.corners.push(Corner { point: entry, link: Some(link.id) });
                    self.corners.push(Corner { point: exit, link: None });
                    (from, place) = (exit, flat(exit));
                }
                // Tiny regions alone would not last until the next route comes.
                Way::Portal(portal) if regions >= most && walked > 8.0 * level.ground.headroom => {
                    let along = portal.swizzle(at).y.clamp(portal.span[0], portal.span[1]);
                    let end = portal.point(portal.line, along);
                    let end =
                        Vec3 { y: level.ground.floor_at(end).map_or(end.y, |it| it.0), ..end };
                    self.pull(from, end);
                    self.corners.push(Corner { point: end, link: None });
                    break false;
                }
                Way::Portal(portal) => {
                    let is_last = region == goal.region;
                    let ends =
                        [self.gates.is_empty().then_some(from), is_last.then_some(insides[1])];
                    self.add_gates(portal, side, slack, ends);
                }
            }
        };
        self.straighten(
            level,
            (start.point, is_whole.then_some(goal.point)),
            insides,
            radius,
            work,
        );
        Some(is_whole)
    }

    /// A portal is a short passage, from the last place where a disc has the one region's room to the first
    /// where it has the other's. The end of a link may lie within that.
    fn add_gates(&mut self, portal: &Portal, side: usize, slack: f32, ends: [Option<Vec3>; 2]) {
        let forwards = if side == 1 { 1.0 } else { -1.0 };
        let [low, high] = [portal.span[0] - slack, portal.span[1] + slack];
        // A little less deep than it is, so that a point on a region's edge is outside it.
        let depth = 0.98 * (0.5 - slack);
        for across in [-1.0, 1.0].map(|end| portal.line + end * forwards * depth) {
            let beyond = |point: Vec3| (portal.swizzle(flat(point)).x - across) * forwards;
            if ends[0].is_none_or(|it| beyond(it) < 0.0)
                && ends[1].is_none_or(|it| beyond(it) > 0.0)
            {
                let (low, high) = (portal.point(across, low), portal.point(across, high));
                let is_low_right = (side == 1) == (portal.axis == 0);
                self.gates.push(if is_low_right { [low, high] } else { [high, low] });
            }
        }
    }

    /// Adds the corners of the shortest way through the gates, and forgets those.
    fn pull(&mut self, mut apex: Vec3, to: Vec3) {
        self.gates.push([to; 2]);
        // The right and the left edge of the funnel, each with the gate after its own.
        let (mut edges, mut next) = ([(apex, 0); 2], 0);
        while let Some(gate) = self.gates.get(next) {
            next += 1;
            for (side, inwards) in [(0, 1.0), (1, -1.0)] {
                let turn = |edge: Vec3| cross(flat(edge - apex), flat(gate[side] - apex)) * inwards;
                if turn(edges[side].0) < 0.0 {
                    continue;
                }
                if turn(edges[1 - side].0) <= 0.0 {
                    edges[side] = (gate[side], next);
                    continue;
                }
                (apex, next) = edges[1 - side];
                edges = [(apex, next); 2];
                if next < self.gates.len() {
                    self.corners.push(Corner { point: apex, link: None });
                }
                break;
            }
        }
        self.gates.clear();
    }

    /// Removes the corners that only the borders of regions made: `insides`, and those where no wall is near.
    fn straighten(
        &mut self,
        level: &Level,
        (mut from, goal): (Vec3, Option<Vec3>),
        insides: [Vec3; 2],
        radius: f32,
        work: &mut u32,
    ) {
        let (ground, mut kept, mut is_exit) = (&level.ground, 0, false);
        for index in 0..self.corners.len() {
            let (corner, next) = (self.corners[index], self.corners.get(index + 1));
            let next =
                next.map(|it| it.point).or(goal).filter(|_| corner.link.is_none() && !is_exit);
            *work += 1;
            let is_needless = next.is_some_and(|next| {
                let cost = |point| ground.floor_at(point).map_or(0, |it| it.1);
                (insides.contains(&corner.point)
                    || ground.nearest_wall(corner.point, 1.5 * radius + 0.5).is_none())
                    && (ground.line_to(from, next, radius * PASSING, work))
                        .is_some_and(|it| it <= cost(from).min(cost(corner.point)).min(cost(next)))
            });
            is_exit = corner.link.is_some();
            if !is_needless {
                (self.corners[kept], kept, from) = (corner, kept + 1, corner.point);
            }
        }
        self.corners.truncate(kept);
    }

    pub fn heap_bytes(&self) -> usize {
        flat_bytes(&self.corners) + flat_bytes(&self.gates)
    }
}

/// The cheapest way out of a region from a place, with where it is entered and its order. Only those settled
/// `before` count, so a trace ends. The inner `None` is straight on to the goal, and the outer no way at all.
#[inline(always)]
fn next_way(
    mesh: &Mesh,
    search: &Search,
    (region, place): (Id, Vec2),
    before: u32,
    goal: &Spot,
) -> Option<Option<(Id, Vec2, u32)>> {
    let cost = mesh.cost(region);
    let (mut least, mut best) = match region == goal.region {
        true => (length(flat(goal.point) - place) * f32::from(cost), Some(None)),
        false => (f32::INFINITY, None),
    };
    mesh.each_way(
        region,
        #[inline(always)]
        |id| {
            let Some(label) = search.label(id).filter(|label| label.order < before) else { return };
            let way = mesh.way(id);
            if way.regions()[usize::from(label.side)] != region {
                let (at, bend, rest) = label.seen_from(&way, place, cost);
                let own = rest + length(bend - place) * f32::from(cost);
                if own < least {
                    (least, best) = (own, Some(Some((id, at, label.order))));
                }
            }
        },
    );
    best
}
