//! Takes a character's travel out of a clip.

use super::moments::Moment;
use super::refine::Slack;
use super::{
    check_fit, descendants, heading, lineage, moments, refine, retarget, rotation_of, tracks,
};
use crate::animation::assets::clip::channel;
use crate::animation::assets::fingerprint::Fingerprint;
use crate::animation::assets::motion::RootPath;
use crate::animation::assets::{BakeOptions, Clip, DeriveError, Motion, Skeleton};
use crate::math::{Affine, Quat, Transform, Vec3};
use crate::simd::StandardFloats;

/// Which joint's movement [`Clip::extract_root_motion`] takes out, and which parts of it.
///
/// The axes are those of model space, whatever the joint's ancestors do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootMotionOptions {
    joint: usize,
    ground: bool,
    height: bool,
    turn: bool,
}

impl RootMotionOptions {
    /// The travel over the ground and the turn of this joint: the hips, or a root above them.
    pub fn new(joint: usize) -> Self {
        Self { joint, ground: true, height: false, turn: true }
    }

    /// Whether to take out travel along X and Z, which leaves the joint on the Y axis. On by
    /// default.
    #[must_use]
    pub fn with_ground(self, ground: bool) -> Self {
        Self { ground, ..self }
    }

    /// Whether to take out travel along Y, which leaves the joint at its rest height, as for a
    /// climb. Off by default.
    #[must_use]
    pub fn with_height(self, height: bool) -> Self {
        Self { height, ..self }
    }

    /// Whether to take out the turn about Y, which leaves the joint facing as at rest. On by
    /// default. While the joint is tilted by over 120 degrees, as in a somersault, the turn goes
    /// evenly from what it was before to what it is after.
    #[must_use]
    pub fn with_turn(self, turn: bool) -> Self {
        Self { turn, ..self }
    }
}

impl Clip {
    /// A clip that plays on the spot, and carries its travel as [root motion](Self::root_motion).
    ///
    /// A character that follows the motion has the joint and its descendants where this clip has
    /// them, but for the place and direction in which the clip starts. So it has what moves beside
    /// the joint, such as feet that hang from the root. The errors of the two bakes
    /// add up. The name, start, end and morph weights stay as they are.
    ///
    /// ```
    /// # use phalanx::animation::*;
    /// # use phalanx::math::{Transform, Vec3};
    /// # let mut joints = SkeletonDef::new();
    /// # let hips = joints.add_joint(JointDef::new("hips", None, Transform::IDENTITY));
    /// # let (skeleton, options) = (Skeleton::new(joints)?, BakeOptions::default());
    /// let mut walk = ClipDef::new("walk");
    /// let places = [Vec3::new(5.0, 1.0, 0.0), Vec3::new(5.0, 1.0, 3.0)];
    /// walk.add_track(Track::translation(hips, &[0.0, 2.0], &places));
    /// let walk = Clip::bake(&skeleton, &walk, &options)?;
    ///
    /// let walk = walk.extract_root_motion(&skeleton, &RootMotionOptions::new(hips), &options)?;
    /// let step = walk.root_motion(0.0, 1.0).translation;
    /// assert!((step - Vec3::new(0.0, 0.0, 1.5)).mag() < 1e-4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The clip is of another skeleton or has root motion already, the joint is not there or is scaled to
    /// nothing, or the bake fails.
    pub fn extract_root_motion(
        &self,
        skeleton: &Skeleton,
        root: &RootMotionOptions,
        options: &BakeOptions,
    ) -> Result<Self, DeriveError> {
        let _floats = StandardFloats::enter();
        check_fit(self, skeleton)?;
        let (joint, count) = (root.joint, skeleton.joint_count());
        if joint >= count {
            return Err(DeriveError::UnknownJoint { joint, count });
        }
        if self.root_path.is_some() {
            return Err(DeriveError::HasRootMotion { clip: self.name().into() });
        }
        let mut carries = vec![false; count];
        lineage(skeleton, joint).for_each(|above| carries[above] = true);
        let moments = moments::of_timelines(self, moments::timelines_moving(self, &carries));
        let rest = skeleton.rest_model_pose();
        let mut follower =
            Follower { clip: self, skeleton, joint, pose: skeleton.rest_pose().into() };
        let path = follower.path(&moments, rest[joint], root)?;

        let mut def = tracks::unbake(self, skeleton, |_, key| key)?;
        for moved in [joint].into_iter().chain(self.companions(skeleton, joint, &carries)?) {
            let mut carries = carries.clone();
            lineage(skeleton, moved).for_each(|above| carries[above] = true);
            let moments = moments::of_timelines(self, moments::timelines_moving(self, &carries));
            follower.joint = moved;
            let unit = follower.sample(self.start())?.0.columns()[..3].iter().fold(0.0, longer);
            let slack = Slack::new(skeleton, options, reach(skeleton, &rest, joint), unit);
            let (times, keys) =
                refine::keys(&moments, slack, |at| follower.without(path.at(at), at))?;
            def.add_track(tracks::track(moved, channel::ROTATION, &times, &keys));
            def.add_track(tracks::track(moved, channel::TRANSLATION, &times, &keys));
        }
        let mut clip = Self::bake(skeleton, &def, options)?;
        clip.root_path = Some(path);
        let mut print = Fingerprint::of("root motion");
        print.integer(self.fingerprint).joint(skeleton, joint).integer(root.ground.into());
        Ok(clip.derived(self, print.integer(root.height.into()).integer(root.turn.into()).finish()))
    }

    /// The topmost joints beside `joint` that go with it: those that change place in the clip, and
    /// the parts of a body. `carries` marks `joint` and its ancestors.
    fn companions(
        &self,
        skeleton: &Skeleton,
        joint: usize,
        carries: &[bool],
    ) -> Result<Vec<usize>, DeriveError> {
        const SAMPLES: u8 = 16;
        /// A smaller move, as a part of the joint's reach, is rounding.
        const STILL: f32 = 1e-3;
        let mut first = skeleton.rest_model_pose();
        let still = STILL * reach(skeleton, &first, joint);
        // A marker beside a body that plays on the spot takes nothing with it.
        if still == 0.0 {
            return Ok(Vec::new());
        }
        let (mut pose, mut model) = (skeleton.rest_pose().to_vec(), first.clone());
        let mut goes = vec![false; pose.len()];
        retarget::body_parts(skeleton).into_iter().for_each(|part| goes[part] = true);
        for sample in 0..=SAMPLES {
            let part = f32::from(sample) / f32::from(SAMPLES);
            self.sample(self.start() + self.duration() * part, &mut pose)?;
            skeleton.fill_model_pose(&pose, if sample == 0 { &mut first } else { &mut model });
            for ((goes, first), now) in goes.iter_mut().zip(&first).zip(&model) {
                *goes |= sample > 0 && (now.translation() - first.translation()).mag() > still;
            }
        }
        let (mut companions, mut covered) = (Vec::new(), vec![false; pose.len()]);
        for other in 0..pose.len() {
            let is_below = skeleton.parent(other).is_some_and(|parent| covered[parent]);
            let is_companion = goes[other] && !is_below && !carries[other];
            companions.extend(is_companion.then_some(other));
            covered[other] = is_below || is_companion || other == joint;
        }
        Ok(companions)
    }

    /// How a character moves from one time of the clip to another, along the axes that it has at
    /// the first. Times are clamped to the clip, and `to` may be the earlier.
    ///
    /// It is [`Motion::NONE`] unless the clip comes from [`Clip::extract_root_motion`].
    pub fn root_motion(&self, from: f32, to: f32) -> Motion {
        let between = |path: &RootPath| path.at(self.clamp(from)).until(path.at(self.clamp(to)));
        self.root_path.as_ref().map_or(Motion::NONE, between)
    }
}

/// Follows one joint through a clip.
struct Follower<'a> {
    clip: &'a Clip,
    skeleton: &'a Skeleton,
    joint: usize,
    pose: Vec<Transform>,
}

impl Follower<'_> {
    /// The parent's matrix in model space, and the joint's local transform.
    fn sample(&mut self, time: f32) -> Result<(Affine, Transform), DeriveError> {
        self.clip.sample(time, &mut self.pose)?;
        let parent =
            lineage(self.skeleton, self.joint).skip(1).fold(Affine::IDENTITY, |below, j| {
                self.skeleton.local_matrix(j, &self.pose[j]) * below
            });
        Ok((parent, self.pose[self.joint]))
    }

    fn path(
        &mut self,
        moments: &[Moment],
        rest: Affine,
        root: &RootMotionOptions,
    ) -> Result<RootPath, DeriveError> {
        let (rest_height, from_rest) = (rest.translation().y, rotation_of(rest).inverse());
        let (mut places, mut rotations) = (Vec::new(), Vec::new());
        for moment in moments {
            let (parent, local) = self.sample(moment.sample_at)?;
            // A clip that scales the joint, even to nothing, does not change where it faces.
            let local = local.with_scale(self.skeleton.rest_pose()[self.joint].scale);
            let model = parent * self.skeleton.local_matrix(self.joint, &local);
            let Vec3 { x, y, z } = model.translation();
            let (x, z) = if root.ground { (x, z) } else { (0.0, 0.0) };
            places.push(Vec3::new(x, if root.height { y - rest_height } else { 0.0 }, z));
            rotations.push(if root.turn { rotation_of(model) * from_rest } else { Quat::IDENTITY });
        }
        let mut times = moments::times(moments);
        let turns = heading::turns(&times, &rotations);
        let mut keys: Vec<_> = places
            .into_iter()
            .zip(turns)
            .map(|(translation, turn)| Motion { translation, turn })
            .collect();
        if let ([time], [key]) = (&times[..], &keys[..]) {
            (times, keys) = (vec![*time; 2], vec![*key; 2]);
        }
        Ok(RootPath::new(times, keys))
    }

    /// The joint's local transform at `time`, for a character that has moved by `motion`.
    fn without(&mut self, motion: Motion, time: f32) -> Result<Transform, DeriveError> {
        /// How far from a rotation the turn may be in the parent's space.
        const MAX_SKEW: f32 = 1e-3;
        let (parent, local) = self.sample(time)?;
        let distorted = || DeriveError::Distorted {
            clip: self.clip.name().into(),
            joint: self.joint,
            name: self.skeleton.names()[self.joint].clone(),
            time,
        };
        let into_parent = parent.inverse().ok_or_else(distorted)?;
        let back = Quat::from_rotation_y(-motion.turn);
        let place = back * (parent.transform_point(local.translation) - motion.translation);

        let turn = into_parent * Transform::from_rotation(back).to_affine() * parent;
        let rotation = rotation_of(turn);
        let mut axes = [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()].into_iter();
        if axes.any(|axis| (turn.transform_vector(axis) - rotation * axis).mag() > MAX_SKEW) {
            return Err(distorted());
        }
        let translation = into_parent.transform_point(place);
        Ok(Transform { translation, rotation: rotation * local.rotation, ..local })
    }
}

/// How far a joint's descendants are from it, at most.
fn reach(skeleton: &Skeleton, model: &[Affine], joint: usize) -> f32 {
    let offset = |below: usize| model[below].translation() - model[joint].translation();
    descendants(skeleton, joint).into_iter().fold(0.0, |reach, below| longer(reach, &offset(below)))
}

fn longer(length: f32, vector: &Vec3) -> f32 {
    length.max(vector.mag())
}
