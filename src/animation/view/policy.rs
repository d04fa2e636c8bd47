//! Which level of detail is for which distance.

use super::Detail;
use crate::animation::assets::CrowdError;

/// Levels of detail by distance, and a budget of palettes, for
/// [`Crowd::cull`](crate::animation::Crowd::cull).
#[derive(Clone, Debug, PartialEq)]
pub struct DetailPolicy {
    pub(crate) levels: Vec<(f32, Detail)>,
    pub(crate) budget: usize,
    pub(crate) hysteresis: f32,
}

impl Default for DetailPolicy {
    fn default() -> Self {
        Self::new()
    }
}

impl DetailPolicy {
    /// The most levels.
    pub const MAX_LEVELS: usize = 32;

    /// No levels, no budget, and a hysteresis of a tenth.
    pub fn new() -> Self {
        Self { levels: Vec::new(), budget: usize::MAX, hysteresis: 0.1 }
    }

    /// Adds a level beyond the others, up to a distance, which may be infinite. Those who are beyond the
    /// last are hidden. Levels may have the same detail, such as to tell two meshes apart.
    #[must_use]
    pub fn with_level(mut self, distance: f32, detail: Detail) -> Self {
        self.levels.push((distance, detail));
        self
    }

    /// Gives palettes to at most so many, the nearest. The others go to the first
    /// [shared](Detail::SHARED) level beyond their own, or are hidden if there is none.
    #[must_use]
    pub fn with_budget(self, palettes: usize) -> Self {
        Self { budget: palettes, ..self }
    }

    /// The most palettes.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// A character keeps its level, and its palette, until it is this part further away than it would get
    /// it at.
    #[must_use]
    pub fn with_hysteresis(self, part: f32) -> Self {
        Self { hysteresis: part, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), CrowdError> {
        if self.levels.len() > Self::MAX_LEVELS {
            return Err(CrowdError::TooMany { what: "level", limit: Self::MAX_LEVELS });
        }
        CrowdError::check_size("hysteresis", self.hysteresis)?;
        let mut nearer = 0.0;
        for (level, &(distance, _)) in self.levels.iter().enumerate() {
            if distance.is_nan() || distance < nearer {
                return Err(CrowdError::LevelOutOfOrder { level, distance, nearer });
            }
            nearer = distance;
        }
        Ok(())
    }
}
