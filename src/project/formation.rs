//! Where each character of a block stands.

use super::decl::SpawnDecl;
use crate::math::{Quat, Transform, Vec3};

/// Squads in rows, each of which is characters in rows. Without squads, each character is one.
pub(super) struct Formation {
    pub count: u32,
    squad: u32,
    /// Squads side by side.
    columns: u32,
    spacing: f32,
    center: Transform,
}

/// The columns of a square.
fn side(count: u32) -> u32 {
    count.saturating_sub(1).isqrt() + 1
}

/// A place in a grid, from its middle. Rows fill from the left, which is +X, and from the front, which is +Z.
fn cell(index: u32, count: u32, columns: u32) -> Vec3 {
    let half = |cells: u32| (cells - 1) as f32 / 2.0;
    Vec3::new(
        half(columns.min(count)) - (index % columns) as f32,
        0.0,
        half(count.div_ceil(columns)) - (index / columns) as f32,
    )
}

impl Formation {
    pub fn new(decl: &SpawnDecl, usual_spacing: f32) -> Result<Self, &'static str> {
        let (count, squad, spacing) = (
            decl.count.unwrap_or(1),
            decl.squad.unwrap_or(1),
            decl.spacing.unwrap_or(usual_spacing),
        );
        if squad == 0 || decl.columns == Some(0) {
            return Err("`squad` and `columns` are at least 1");
        }
        if !(0.0..=1e6).contains(&spacing) || !decl.facing.is_finite() {
            return Err("`spacing` is from 0 to 1,000,000, and `facing` is finite");
        }
        let center = Transform::from_translation(decl.at.0)
            .with_rotation(Quat::from_rotation_y(decl.facing.to_radians()));
        let squad = squad.min(count.max(1));
        Ok(Self {
            count,
            squad,
            columns: decl.columns.unwrap_or(side(count.div_ceil(squad))),
            spacing,
            center,
        })
    }

    pub fn square(count: u32, spacing: f32) -> Self {
        Self { count, squad: 1, columns: side(count), spacing, center: Transform::IDENTITY }
    }

    /// From the middle of its squad. The leader, who is its first, changes places with the middle of the front row.
    fn offset(&self, index: u32) -> Vec3 {
        let (member, middle) = (index % self.squad, (side(self.squad) - 1) / 2);
        let place = if member == 0 {
            middle
        } else if member == middle {
            0
        } else {
            member
        };
        cell(place, self.squad, side(self.squad)) * self.spacing
    }

    pub fn root(&self, index: u32) -> Transform {
        // Squads stand one place apart.
        let (columns, gap) = (side(self.squad), u32::from(self.squad > 1));
        let pitch =
            Vec3::new((columns + gap) as f32, 0.0, (self.squad.div_ceil(columns) + gap) as f32)
                * self.spacing;
        let place = cell(index / self.squad, self.count.div_ceil(self.squad), self.columns) * pitch
            + self.offset(index);
        Transform { translation: self.center.to_affine().transform_point(place), ..self.center }
    }

    /// The index of its leader, and its offset from that, unless it leads.
    pub fn slot(&self, index: u32) -> Option<(u32, Vec3)> {
        let leader = index - index % self.squad;
        (leader != index).then(|| (leader, self.offset(index) - self.offset(leader)))
    }
}
