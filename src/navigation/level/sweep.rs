//! A disc among the walls: how near they are, sliding along them, and clear lines.

use super::ground::Ground;
use super::walls::Wall;
use crate::math::{Vec2, Vec3};
use crate::navigation::flat::{ceil, cross, dot, flat, length, raised, shortened};

/// A disc is clear of a wall at this part of its radius. The slack keeps it from trembling there.
const TOUCHING: f32 = 0.98;
/// A line is clear for this part of a radius: a little more, so that what is seen can be walked.
pub(in crate::navigation) const PASSING: f32 = 0.985;

/// The way out from a wall.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Contact {
    pub distance: f32,
    pub normal: Vec2,
}

/// What a clear line has met.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Line {
    /// That of the floor at its end.
    pub height: f32,
    /// The greatest on the way.
    pub cost: u8,
}

impl Ground {
    /// The nearest wall within `reach`, of those for whose offset from the point `counts` holds.
    #[inline(always)]
    fn nearest_where(
        &self,
        point: Vec3,
        reach: f32,
        counts: impl Fn(Vec2, f32) -> bool,
    ) -> Option<Contact> {
        let (at, mut least, mut best) = (flat(point), reach * reach, None);
        self.each_wall(at - Vec2::broadcast(reach), at + Vec2::broadcast(reach), |wall| {
            let away = at - wall.nearest(at);
            let square = dot(away, away);
            if square < least && self.is_beside(&wall, point.y) && counts(away, square) {
                (least, best) = (square, Some((wall, away)));
            }
        });
        let ((wall, away), distance) = (best?, least.sqrt());
        let normal = if distance > 1e-4 { away / distance } else { wall.normal() };
        Some(Contact { distance, normal })
    }

    #[inline]
    pub fn nearest_wall(&self, point: Vec3, reach: f32) -> Option<Contact> {
        self.nearest_where(point, reach, |_, _| true)
    }

    /// The nearest wall, and the nearest that lies in quite another direction.
    pub fn two_walls(&self, point: Vec3, reach: f32) -> [Option<Contact>; 2] {
        let Some(first) = self.nearest_wall(point, reach) else { return [None; 2] };
        let is_other = |away: Vec2, square: f32| dot(away, first.normal) < 0.5 * square.sqrt();
        [Some(first), self.nearest_where(point, reach, is_other)]
    }

    /// The distance to the nearest wall of any floor, up to `reach`.
    pub fn clearance(&self, at: Vec2, reach: f32) -> f32 {
        let mut least = reach * reach;
        self.each_wall(at - Vec2::broadcast(reach), at + Vec2::broadcast(reach), |wall| {
            least = least.min(dot(at - wall.nearest(at), at - wall.nearest(at)));
        });
        least.sqrt()
    }

    pub fn is_clear(&self, point: Vec3, radius: f32) -> bool {
        self.nearest_wall(point, radius * TOUCHING).is_none()
    }

    /// How far a disc on a floor gets along `way`, and the height of the cell there. One that starts in a wall
    /// comes out of it by up to `recovery`.
    pub fn slide(&self, from: Vec3, way: Vec2, radius: f32, recovery: f32) -> (Vec2, f32) {
        /// A longer way is cut short.
        const MOST_PIECES: i32 = 256;
        let mut height = self.floor_at(from).map_or(from.y, |floor| floor.0);
        let (total, mut moved) = (length(way), Vec2::zero());
        let is_open = total < 1.0 && self.nearest_wall(from, radius + total).is_none();
        // No piece reaches through a wall, or over a cell.
        let longest = if is_open { 1.0 } else { (0.5 * radius).min(1.0) };
        let pieces = ceil(total / longest).clamp(1, MOST_PIECES);
        let piece = shortened(way / pieces as f32, longest);
        let most = length(piece).max(recovery / pieces as f32).min(longest);
        for _ in 0..pieces {
            let at = raised(flat(from) + moved, height);
            let step = if is_open { Some(piece) } else { self.deflect(at, piece, radius, most) };
            let Some(step) = step else { break };
            let Some(next) = self.step_to(raised(flat(from) + (moved + step), height)) else {
                break;
            };
            (moved, height) = (moved + step, next);
        }
        (moved, height)
    }

    /// A short step that is pushed out of the walls, and is at most `most` long. It is `None` in a wedge.
    fn deflect(&self, from: Vec3, mut step: Vec2, radius: f32, most: f32) -> Option<Vec2> {
        const TRIES: usize = 3;
        /// It is pushed out to this part of its radius as soon as it is nearer, so it does not bounce.
        const RESTING: f32 = 0.99;
        let wall_within = |step: Vec2, part: f32| {
            self.nearest_wall(raised(flat(from) + step, from.y), radius * part)
        };
        let before = wall_within(Vec2::zero(), TOUCHING);
        if let Some(wall) = before.filter(|wall| wall.distance < 0.5 * radius) {
            return Some(wall.normal * most);
        }
        for _ in 0..TRIES {
            let Some(wall) = wall_within(step, RESTING - 2e-4) else { return Some(step) };
            step = shortened(step + wall.normal * (radius * RESTING - wall.distance), most);
        }
        let is_no_worse = |wall: Contact| before.is_some_and(|it| wall.distance > it.distance);
        wall_within(step, TOUCHING).is_none_or(is_no_worse).then_some(step)
    }

    /// Follows the floor from a point towards a place. It is `None` if a disc would touch a wall. Each piece
    /// adds one to `work`.
    pub fn line(&self, from: Vec3, to: Vec2, radius: f32, work: &mut u32) -> Option<Line> {
        let (way, radius) = (to - flat(from), radius.max(1e-3));
        let total = Some(length(way)).filter(|total| total.is_finite())?;
        let piece = match (self.is_tiled, self.costs[0] == self.costs[1]) {
            (true, true) => 8.0,
            (true, false) => 0.5,
            // Short enough that the nearest floor is the one that it is on.
            (false, _) => (0.4 * self.headroom).clamp(1.0, 8.0),
        };
        let ((mut height, mut cost), mut at, mut done) = (self.floor_at(from)?, flat(from), 0.0);
        loop {
            *work += 1;
            done += piece;
            let next = if done < total { flat(from) + way * (done / total) } else { to };
            let (ahead, own_cost) = self.floor_at(raised(next, height))?;
            let (low, high) = (at.min_by_component(next), at.max_by_component(next));
            let (low, high) = (low - Vec2::broadcast(radius), high + Vec2::broadcast(radius));
            let mut is_blocked = false;
            self.each_wall(low, high, |wall| {
                let is_near = (wall.low.x <= high.x) & (wall.high.x >= low.x)
                    && (wall.low.y <= high.y) & (wall.high.y >= low.y);
                is_blocked |=
                    is_near && self.is_beside(&wall, height) && touches(&wall, [at, next], radius);
            });
            if is_blocked {
                return None;
            }
            (at, height, cost) = (next, ahead, cost.max(own_cost));
            if done >= total {
                return Some(Line { height, cost });
            }
        }
    }

    /// The same, if it ends on the floor of `to`. It gives the greatest cost.
    pub fn line_to(&self, from: Vec3, to: Vec3, radius: f32, work: &mut u32) -> Option<u8> {
        let line = self.line(from, flat(to), radius, work)?;
        ((line.height - to.y).abs() < 0.5 * self.headroom).then_some(line.cost)
    }
}

/// Whether a segment comes nearer to a wall than `radius`.
fn touches(wall: &Wall, [from, to]: [Vec2; 2], radius: f32) -> bool {
    let (way, along) = (to - from, wall.high - wall.low);
    let is_near = |offset: Vec2| dot(offset, offset) < radius * radius;
    let is_near_way = |end: Vec2| {
        let part = dot(end - from, way) / dot(way, way).max(f32::MIN_POSITIVE);
        is_near(end - from - way * part.clamp(0.0, 1.0))
    };
    let crosses = cross(way, wall.low - from) * cross(way, wall.high - from) < 0.0
        && cross(along, from - wall.low) * cross(along, to - wall.low) < 0.0;
    crosses
        || is_near(from - wall.nearest(from))
        || is_near(to - wall.nearest(to))
        || is_near_way(wall.low)
        || is_near_way(wall.high)
}
