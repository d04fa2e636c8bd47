//! Clips for additive layers.

use super::{check_fit, check_pose, tracks};
use crate::animation::assets::fingerprint::Fingerprint;
use crate::animation::assets::{BakeOptions, Clip, DeriveError, Skeleton};
use crate::math::{Transform, Vec3};
use crate::simd::StandardFloats;

impl Clip {
    /// A clip that differs from the rest pose as this one differs from `reference`.
    ///
    /// An additive layer adds a clip's difference from rest. So on top of `reference` the result
    /// gives this clip again, and wherever this clip is in that pose it adds nothing. `reference`
    /// has a local transform for each joint, often a [sample](Self::sample) of the first frame.
    ///
    /// An axis that `reference` scales to zero keeps its rest scale. The name, start, end and
    /// morph weights stay as they are, and root motion is dropped.
    ///
    /// ```
    /// # use phalanx::animation::*;
    /// # use phalanx::math::{Transform, Vec3};
    /// # let mut joints = SkeletonDef::new();
    /// # let gun = joints.add_joint(JointDef::new("gun", None, Transform::IDENTITY));
    /// # let (skeleton, options) = (Skeleton::new(joints)?, BakeOptions::default());
    /// let mut fire = ClipDef::new("fire");
    /// let places = [Vec3::new(0.0, 1.5, 0.5), Vec3::new(0.0, 1.5, 0.25)];
    /// fire.add_track(Track::translation(gun, &[0.0, 0.1], &places));
    /// let fire = Clip::bake(&skeleton, &fire, &options)?;
    ///
    /// let mut pose = skeleton.rest_pose().to_vec();
    /// fire.sample(fire.start(), &mut pose)?;
    /// let recoil = fire.additive(&skeleton, &pose, &options)?;
    /// recoil.sample(0.1, &mut pose)?;
    /// assert!((pose[gun].translation - Vec3::new(0.0, 0.0, -0.25)).mag() < 1e-4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The clip is of another skeleton, `reference` has the wrong length or is not finite, or the bake fails.
    pub fn additive(
        &self,
        skeleton: &Skeleton,
        reference: &[Transform],
        options: &BakeOptions,
    ) -> Result<Self, DeriveError> {
        let _floats = StandardFloats::enter();
        check_fit(self, skeleton)?;
        check_pose(skeleton, "reference", reference)?;
        let rest = skeleton.rest_pose();
        let def = tracks::unbake(self, skeleton, |joint, key| {
            rebased(key, reference[joint], rest[joint])
        })?;
        let mut clip = Self::bake(skeleton, &def, options)?;
        clip.additive = true;
        // Without the reference, which is usually a sample and so depends on the bake.
        Ok(clip.derived(self, Fingerprint::of("additive").integer(self.fingerprint).finish()))
    }
}

/// What is to `rest` as `key` is to `reference`.
pub(super) fn rebased(key: Transform, reference: Transform, rest: Transform) -> Transform {
    /// A scale below this in size counts as zero.
    const FLAT: f32 = 1e-12;
    let growth = [0, 1, 2].map(|axis| match reference.scale[axis] {
        from if from.abs() < FLAT => 1.0,
        from => key.scale[axis] / from,
    });
    Transform {
        translation: rest.translation + (key.translation - reference.translation),
        rotation: rest.rotation * (reference.rotation.normalized().inverse() * key.rotation),
        scale: rest.scale * Vec3::from(growth),
    }
}
