//! Clips at points of a plane, joined into triangles.

use super::Corners;
use crate::animation::assets::ClipId;
use crate::heap::flat;
use crate::math::Vec2;

#[derive(Clone, Debug)]
pub(crate) struct Plane {
    clips: Vec<(Vec2, ClipId)>,
    /// Anticlockwise.
    triangles: Vec<[usize; 3]>,
    /// The edges that do not lie between two triangles.
    rim: Vec<[usize; 2]>,
}

impl Plane {
    /// The greedy triangulation. Unlike Delaunay's, it needs no special case for points on a
    /// circle or a grid, which is where designers put them. All points differ.
    pub fn new(clips: &[(Vec2, ClipId)]) -> Self {
        let count = clips.len();
        let at = |point: usize| clips[point].0;
        let left_of = |[a, b]: [usize; 2], point: usize| twice_area(at(a), at(b), at(point));
        let mut pairs: Vec<_> = (0..count).flat_map(|b| (0..b).map(move |a| [a, b])).collect();
        let length = |&[a, b]: &[usize; 2]| (at(b) - at(a)).mag_sq();
        pairs.sort_by(|one, other| length(one).total_cmp(&length(other)));

        let mut edges: Vec<[usize; 2]> = Vec::new();
        let mut joined = vec![false; count * count];
        for edge @ [a, b] in pairs {
            let splits = |line, [c, d]: [usize; 2]| left_of(line, c) * left_of(line, d) < 0.0;
            let lies_on = |c| left_of(edge, c) == 0.0 && (at(a) - at(c)).dot(at(b) - at(c)) < 0.0;
            let crosses = |&other: &[usize; 2]| splits(edge, other) && splits(other, edge);
            if !(0..count).any(lies_on) && !edges.iter().any(crosses) {
                edges.push(edge);
                (joined[a * count + b], joined[b * count + a]) = (true, true);
            }
        }

        let (mut triangles, mut rim) = (Vec::new(), Vec::new());
        for [a, b] in edges {
            // Of the triangles on one side of an edge, the smallest is the one with nothing in it.
            let apex = |edge| {
                let closes = |&c: &usize| joined[a * count + c] && joined[b * count + c];
                let beside = (0..count).filter(closes).filter(|&c| left_of(edge, c) > 0.0);
                beside.min_by(|&c, &d| left_of(edge, c).total_cmp(&left_of(edge, d)))
            };
            let sides = [[a, b], [b, a]].map(|edge| apex(edge).map(|c| [edge[0], edge[1], c]));
            triangles.extend(sides.iter().flatten().filter(|corners| corners[2] > b));
            rim.extend(sides.contains(&None).then_some([a, b]));
        }
        Self { clips: clips.to_vec(), triangles, rim }
    }

    pub fn corners(&self, point: Vec2) -> Corners {
        for triangle in &self.triangles {
            let [(a, first), (b, second), (c, third)] = triangle.map(|corner| self.clips[corner]);
            let areas = [twice_area(b, c, point), twice_area(c, a, point), twice_area(a, b, point)];
            if areas.iter().all(|&area| area >= 0.0) {
                let [x, y, z] = areas.map(|area| (area / (areas[0] + areas[1] + areas[2])) as f32);
                return [(first, x), (second, y), (third, z)];
            }
        }
        let only = self.clips[0].1;
        let mut nearest = (f64::INFINITY, [(only, 1.0), (only, 0.0), (only, 0.0)]);
        for edge in &self.rim {
            let [(a, first), (b, second)] = edge.map(|end| self.clips[end]);
            let ([x, y], [along_x, along_y]) = (between(a, point), between(a, b));
            let t = (x * along_x + y * along_y) / (along_x * along_x + along_y * along_y);
            let t = t.clamp(0.0, 1.0);
            let (x, y) = (x - along_x * t, y - along_y * t);
            if x * x + y * y < nearest.0 {
                let corners = [(first, 1.0 - t as f32), (second, t as f32), (second, 0.0)];
                nearest = (x * x + y * y, corners);
            }
        }
        nearest.1
    }

    /// The pairs of clips that can be blended. Some come twice.
    pub fn edges(&self) -> impl Iterator<Item = [ClipId; 2]> {
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        sides.chain(self.rim.iter().copied()).map(|edge| edge.map(|end| self.clips[end].1))
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.clips) + flat(&self.triangles) + flat(&self.rim)
    }
}

fn between(from: Vec2, to: Vec2) -> [f64; 2] {
    [f64::from(to.x) - f64::from(from.x), f64::from(to.y) - f64::from(from.y)]
}

/// Positive if `c` is left of the line from `a` to `b`. Swapping those two negates it exactly, so
/// no point falls between two triangles.
fn twice_area(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    let ([ax, ay], [bx, by]) = (between(c, a), between(c, b));
    ax * by - ay * bx
}
