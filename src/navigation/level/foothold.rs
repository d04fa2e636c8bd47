//! What a mover remembers of the ground under it, so that most steps read nothing of the level.
//!
//! It is a cache: a step ends in the same bits with it or without.

use super::Level;
use super::ground::Patch;
use crate::math::{Vec2, Vec3};
use crate::navigation::flat::{dot, flat, length, raised};

/// How far beyond its own edge it looks for walls, in radii.
const SURVEY: f32 = 6.0;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::navigation) struct Foothold {
    /// The content of the level, and where the latest step put the mover on a floor.
    level: Option<u64>,
    position: Vec3,
    /// A disc in grid space with no wall on any floor.
    center: Vec2,
    clearance: f32,
    patch: Option<Patch>,
}

impl Foothold {
    /// Whether a position is known to be on a floor.
    #[inline(always)]
    pub fn holds(&self, level: &Level, position: Vec3) -> bool {
        (self.level == Some(level.content)) & (self.position == position)
    }

    /// Where a mover on a floor ends that tries a step, and how far it has moved. See
    /// [`Ground::slide`](super::ground::Ground::slide).
    #[inline(always)]
    pub fn step(
        &mut self,
        level: &Level,
        position: Vec3,
        step: Vec2,
        [radius, recovery]: [f32; 2],
    ) -> (Vec3, Vec2) {
        let ground = &level.ground;
        let (from, way) = (ground.to_grid(position), step * ground.per_unit);
        let (radius, total) = (level.radius_in_cells(radius), length(way));
        let is_known = self.holds(level, position);
        if !is_known {
            *self = Self { level: Some(level.content), ..Self::default() };
        }
        let is_open = |own: &Self| {
            let (room, off) = (own.clearance - 1.01 * (radius + total), flat(from) - own.center);
            (total < 1.0) & (room > 0.0) & (dot(off, off) < room * room)
        };
        // Beside a wall there is nothing to learn until it has moved on.
        let off = flat(from) - self.center;
        if !is_open(self) && (self.clearance == 0.0 || dot(off, off) > 0.25 * radius * radius) {
            self.center = flat(from);
            self.clearance = ground.clearance(self.center, radius * (1.0 + SURVEY)).max(1e-6);
        }
        let place = flat(from) + way;
        let (moved, height) =
            match self.patch.filter(|it| is_open(self) && (ground.is_tiled || it.has(place))) {
                // A slide adds its pieces to zero, which turns -0 into 0.
                Some(patch) => {
                    (Vec2::zero() + way, if ground.is_tiled { 0.0 } else { patch.height(place) })
                }
                None => {
                    let (moved, height) =
                        ground.slide(from, way, radius, recovery * ground.per_unit);
                    let (patch, place) =
                        (ground.patch(raised(flat(from) + moved, height)), flat(from) + moved);
                    self.patch = Some(patch).filter(|patch| patch.is_whole);
                    (moved, patch.height(place))
                }
            };
        let step = moved * ground.cell;
        self.position = raised(flat(position) + step, height * ground.cell + ground.origin.y);
        // Rounding may put one who is at the very edge of its floor beyond that, and a link may have ended where there is none now.
        if !(is_known && is_open(self)) {
            self.level =
                self.level.filter(|_| ground.step_to(ground.to_grid(self.position)).is_some());
        }
        (self.position, step)
    }
}
