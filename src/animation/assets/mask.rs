//! A weight for each joint.

use super::blend::unit_weight;
use super::{CrowdError, Skeleton};

/// How much each joint counts, from 0 to 1. Later settings replace earlier ones.
///
/// ```
/// # use phalanx::animation::JointMask;
/// # let (spine, chest, neck) = (2, 3, 5);
/// let arms = JointMask::NONE.with_joint(spine, 0.5).with_branch(chest, 1.0).with_branch(neck, 0.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct JointMask {
    others: f32,
    /// A joint, its weight, and whether its descendants have that too.
    settings: Vec<(usize, f32, bool)>,
}

impl JointMask {
    /// No joint.
    pub const NONE: Self = Self { others: 0.0, settings: Vec::new() };
    /// Every joint, in full.
    pub const ALL: Self = Self { others: 1.0, settings: Vec::new() };

    /// The same with a weight for one joint.
    #[must_use]
    pub fn with_joint(mut self, joint: usize, weight: f32) -> Self {
        self.settings.push((joint, unit_weight(weight), false));
        self
    }

    /// The same with a weight for a joint and all its descendants.
    #[must_use]
    pub fn with_branch(mut self, joint: usize, weight: f32) -> Self {
        self.settings.push((joint, unit_weight(weight), true));
        self
    }

    pub(crate) fn weights(&self, skeleton: &Skeleton) -> Result<Vec<f32>, CrowdError> {
        // For each joint, the latest setting of its own, and the latest that it hands down.
        let mut latest = vec![(None, None); skeleton.joint_count()];
        for (setting, &(joint, _, branch)) in self.settings.iter().enumerate() {
            CrowdError::check_index("joint", joint, latest.len())?;
            let (own, inherited) = &mut latest[joint];
            *(if branch { inherited } else { own }) = Some(setting);
        }
        let weight = |joint: usize| {
            let above = skeleton.parent(joint).and_then(|parent| latest[parent].1);
            let (own, inherited) = &mut latest[joint];
            *inherited = above.max(*inherited);
            (*own).max(*inherited).map_or(self.others, |setting| self.settings[setting].1)
        };
        Ok((0..skeleton.joint_count()).map(weight).collect())
    }
}
