//! How a level is made.

use crate::math::Vec3;
use crate::navigation::NavError;
use crate::navigation::error::{check_point, check_positive, check_size};

/// The defaults suit people in metres: 2 tall, and able to climb steps of 0.9 and slopes of 45 degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelOptions {
    pub(super) cell: Option<f32>,
    pub(super) origin: Vec3,
    pub(super) height: f32,
    pub(super) climb: f32,
    pub(super) slope: f32,
    pub(super) baked_radius: Option<f32>,
    pub(super) snap: f32,
    pub(super) budget: Option<u32>,
}

impl Default for LevelOptions {
    fn default() -> Self {
        Self {
            cell: None,
            origin: Vec3::zero(),
            height: 2.0,
            climb: 0.9,
            slope: std::f32::consts::FRAC_PI_4,
            baked_radius: None,
            snap: 4.0,
            budget: None,
        }
    }
}

impl LevelOptions {
    /// The side of a cell. For tiles the default is 1. For triangles it is a sixteenth of the height, or an
    /// eighth if they cover more than 2,048 by 2,048 such cells.
    #[must_use]
    pub fn with_cell(self, side: f32) -> Self {
        Self { cell: Some(side), ..self }
    }

    /// Where the corner of the first tile lies. Triangles have their own places.
    #[must_use]
    pub fn with_origin(self, origin: Vec3) -> Self {
        Self { origin, ..self }
    }

    /// The headroom that a floor needs. Movers that are further apart in height pass each other.
    #[must_use]
    pub fn with_height(self, height: f32) -> Self {
        Self { height, ..self }
    }

    /// The highest step, up or down. It counts as at most 0.49 of the height.
    #[must_use]
    pub fn with_climb(self, climb: f32) -> Self {
        Self { climb, ..self }
    }

    /// The steepest floor, in radians.
    #[must_use]
    pub fn with_slope(self, radians: f32) -> Self {
        Self { slope: radians, ..self }
    }

    /// Takes the triangles as a navigation mesh that an engine has baked for movers of this radius. All of
    /// them are walkable, and only what a mover has beyond this radius is kept from their edges.
    #[must_use]
    pub fn baked_for(self, radius: f32) -> Self {
        Self { baked_radius: Some(radius), ..self }
    }

    /// How far from walkable space, seen from above, a start or a goal may be. It may be four times as far
    /// up or down. The default is 4.
    #[must_use]
    pub fn with_snap(self, distance: f32) -> Self {
        Self { snap: distance, ..self }
    }

    /// The work that routes get in a step. A unit is about one region searched. The default is 13,000, and one
    /// more for every ten movers.
    #[must_use]
    pub fn with_search_budget(self, work: u32) -> Self {
        Self { budget: Some(work), ..self }
    }

    pub(super) fn check(&self) -> Result<(), NavError> {
        self.cell.map_or(Ok(()), |side| check_positive("cell", side))?;
        check_point("origin", self.origin.as_slice())?;
        check_positive("height", self.height)?;
        check_size("climb", self.climb)?;
        check_size("baked radius", self.baked_radius.unwrap_or(0.0))?;
        check_size("snap distance", self.snap)?;
        NavError::check(self.budget != Some(0), "search budget", "above 0")?;
        let is_slope = (0.0..std::f32::consts::FRAC_PI_2).contains(&self.slope);
        NavError::check(is_slope, "slope", "in radians, and less than a right angle")
    }
}
