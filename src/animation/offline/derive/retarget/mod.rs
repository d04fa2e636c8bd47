//! Plays clips on a skeleton that they were not made for.
//!
//! 1. [`names`], [`body`], [`fingers`] and [`shape`] find the parts of each [`figure`], and
//!    [`matching`] pairs them.
//! 2. [`bind`], [`upright`] and [`standing`] find the poses that the two stand in.
//! 3. [`facing`], [`links`] and [`travel`] compare that with the target's rest pose.
//! 4. At each key, [`poser`] turns every matched joint from rest as its source has turned, in
//!    model space, and [`floor`] lifts what would sink.

mod bind;
mod body;
mod facing;
mod figure;
mod fingers;
mod floor;
mod links;
mod matching;
mod names;
mod piece;
mod poser;
mod shape;
mod standing;
mod travel;
mod upright;

use self::figure::Figure;
use self::links::Stance;
use self::poser::Poser;
use super::fit::Fit;
use super::moments::Moment;
use super::{check_fit, moments, names_of, tracks};
use crate::LengthError;
use crate::animation::assets::clip::channel;
use crate::animation::assets::fingerprint::Fingerprint;
use crate::animation::assets::{
    BakeOptions, Clip, ClipDef, ClipError, DeriveError, Motion, Skeleton,
};
use crate::math::{Affine, Quat, Transform, Vec3};
use crate::simd::StandardFloats;

/// Which joints of a source skeleton drive which of a target. It converts any number of clips.
///
/// The two may differ in rest pose, proportions, units and facing, and may have joints that the
/// other lacks. The target keeps the lengths of its bones. On the same rig, a clip stays as it is.
///
/// ```
/// # use phalanx::animation::*;
/// # use phalanx::math::{Quat, Transform};
/// # let arm = |names: [&str; 3], bone: f32| {
/// #     let mut def = SkeletonDef::new();
/// #     for (joint, name) in names.into_iter().enumerate() {
/// #         def.add_joint(JointDef::new(name, joint.checked_sub(1), Transform::from_xyz(bone, 0.0, 0.0)));
/// #     }
/// #     Skeleton::new(def)
/// # };
/// let actor = arm(["mixamorig:LeftArm", "mixamorig:LeftForeArm", "mixamorig:LeftHand"], 28.0)?;
/// let robot = arm(["upper_arm.L", "forearm.L", "drill"], 0.5)?;
/// let retarget = Retarget::by_name(&actor, &robot)?;
/// assert_eq!(retarget.pairs(), [(0, 0), (1, 1)]);
/// assert_eq!(retarget.unmatched_target(), [2]);
///
/// # let wave = Clip::bake(&actor, &ClipDef::new("wave"), &BakeOptions::default())?;
/// let wave = retarget.clip(&wave, &BakeOptions::default())?;
/// assert!(wave.fits(&robot));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Retarget<'a> {
    source: Figure<'a>,
    target: Figure<'a>,
    pairs: Vec<(usize, usize)>,
    /// Whether the caller chose them.
    mapped: bool,
    /// In model space, if the caller chose it.
    source_stance: Option<Vec<Affine>>,
    facing: Option<Quat>,
}

impl<'a> Retarget<'a> {
    /// Matches joints by their names, whatever the prefixes, letter case and punctuation.
    ///
    /// The parts of a humanoid are known by its [human bones](Skeleton::human_bones), the usual
    /// spellings, or else its shape.
    ///
    /// # Errors
    ///
    /// No joint matches, or too few to move the target: under a third of either skeleton's bones,
    /// and fewer than two limbs.
    pub fn by_name(source: &'a Skeleton, target: &'a Skeleton) -> Result<Self, DeriveError> {
        let _floats = StandardFloats::enter();
        let (from, to) = (Figure::new(source), Figure::new(target));
        let mut pairs = matching::pairs(&from, &to);
        if matching::is_poor(&from, &to, &pairs) && source.fingerprint == target.fingerprint {
            pairs = (0..source.joint_count()).map(|joint| (joint, joint)).collect();
        }
        let this = Self::new(from, to, pairs)?;
        if matching::is_poor(&this.source, &this.target, &this.pairs) {
            return Err(DeriveError::PoorMatch {
                matched: names_of(source, this.pairs.iter().map(|pair| pair.0)),
                unmatched: names_of(target, this.unmatched_target()),
            });
        }
        Ok(this)
    }

    /// Matches exactly these pairs of a source and a target joint. No joint may be in two.
    ///
    /// # Errors
    /// There is no pair, or a joint is not there or is in two.
    pub fn with_map(
        source: &'a Skeleton,
        target: &'a Skeleton,
        pairs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, DeriveError> {
        let _floats = StandardFloats::enter();
        let pairs: Vec<_> = pairs.into_iter().collect();
        check_distinct(source, pairs.iter().map(|pair| pair.0))?;
        check_distinct(target, pairs.iter().map(|pair| pair.1))?;
        Ok(Self { mapped: true, ..Self::new(Figure::new(source), Figure::new(target), pairs)? })
    }

    fn new(
        source: Figure<'a>,
        target: Figure<'a>,
        mut pairs: Vec<(usize, usize)>,
    ) -> Result<Self, DeriveError> {
        if pairs.is_empty() {
            return Err(DeriveError::NoMatch);
        }
        pairs.sort_unstable();
        Ok(Self { source, target, pairs, mapped: false, source_stance: None, facing: None })
    }

    /// Measures the source from this pose, in which it stands upright. By default that is its rest
    /// pose, or one that is worked out from each clip if the rest pose is no posture.
    ///
    /// # Errors
    /// It has the wrong length, or is not finite.
    pub fn with_source_pose(mut self, pose: &[Transform]) -> Result<Self, DeriveError> {
        let _floats = StandardFloats::enter();
        super::check_pose(self.source.skeleton, "pose", pose)?;
        let stance = self.source_stance.insert(self.source.rest.clone());
        self.source.skeleton.fill_model_pose(pose, stance);
        Ok(self)
    }

    /// Sets the turn from the source's model space to the target's. By default it is the one that
    /// best lines up the matched joints at rest.
    #[must_use]
    pub fn with_facing(self, turn: Quat) -> Self {
        Self { facing: Some(turn.normalized()), ..self }
    }

    /// Each source joint that has a match, in order, with the target joint that it drives.
    pub fn pairs(&self) -> &[(usize, usize)] {
        &self.pairs
    }

    /// The source's joints that drive nothing. Their turns still reach the joints below them.
    pub fn unmatched_source(&self) -> Vec<usize> {
        others(self.source.skeleton, self.pairs.iter().map(|pair| pair.0))
    }

    /// The target's joints that nothing drives. They follow their parents, at rest.
    pub fn unmatched_target(&self) -> Vec<usize> {
        others(self.target.skeleton, self.pairs.iter().map(|pair| pair.1))
    }

    /// A clip of the source, for the target.
    ///
    /// The name, start and end stay as they are. Root motion is scaled with the hips' travel, and
    /// morph weights go to matched joints that have as many.
    ///
    /// # Errors
    /// It is not of the source, its root motion cannot be carried over, or the bake fails.
    pub fn clip(&self, clip: &Clip, options: &BakeOptions) -> Result<Clip, DeriveError> {
        let _floats = StandardFloats::enter();
        let (source, target) = (self.source.skeleton, self.target.skeleton);
        check_fit(clip, source)?;
        if let Some(fit) = self.same_rig().filter(|fit| fit.check(clip).is_ok()) {
            return Ok(fit.clip(clip, options)?.derived(clip, self.fingerprint(clip)));
        }
        let moments = moments::of_timelines(
            clip,
            clip.joints.groups.iter().map(|group| group.timeline.times()),
        );
        let name = || clip.name().to_owned();
        if moments.len().saturating_mul(self.pairs.len()) > options.max_bytes / size_of::<Quat>() {
            return Err(ClipError::TooLarge { clip: name(), limit: options.max_bytes }.into());
        }
        let mut poser = self.poser(clip, &moments)?;
        let upright = (poser.travel.facing * Vec3::unit_y()).y > 0.999;
        if clip.root_path.is_some() && !upright {
            return Err(DeriveError::TiltedRootMotion { clip: name() });
        }

        let mut pose = self.target.locals.clone();
        let driven = poser.driven();
        let mut keys = vec![Vec::new(); driven.len()];
        for_each_pose(clip, source, &moments, |model| {
            poser.pose(model, &mut pose);
            keys.iter_mut().zip(&driven).for_each(|(keys, &joint)| keys.push(pose[joint]));
        })?;
        let (mut def, times) = (ClipDef::new(name()), moments::times(&moments));
        for (joint, keys) in driven.into_iter().zip(keys) {
            def.add_track(tracks::track(joint, channel::ROTATION, &times, &keys));
            def.add_track(tracks::track(joint, channel::TRANSLATION, &times, &keys));
        }
        let mut receivers = vec![None; source.joint_count()];
        for &(from, to) in &self.pairs {
            let alike = source.morph_range(from).len() == target.morph_range(to).len();
            receivers[from] = alike.then_some(to);
        }
        tracks::copy_morphs(clip, source, |joint| receivers[joint], &mut def)?;

        let mut baked = Clip::bake(target, &def, options)?;
        let carry =
            |key: Motion| Motion { translation: poser.travel.carry(key.translation), ..key };
        baked.root_path = clip.root_path.as_ref().map(|path| path.map(carry));
        Ok(baked.derived(clip, self.fingerprint(clip)))
    }

    /// Of what the caller chose, but for the source's pose, which is usually a sample.
    fn fingerprint(&self, clip: &Clip) -> u64 {
        let (source, target) = (self.source.skeleton, self.target.skeleton);
        let mut print = Fingerprint::of("retargeted");
        print.integer(clip.fingerprint).integer(source.fingerprint);
        print.floats(self.facing.map(|turn| turn.to_array()).as_slice().as_flattened());
        let mut pairs = if self.mapped { self.pairs.clone() } else { Vec::new() };
        pairs.sort_by_key(|pair| source.source_indices()[pair.0]);
        for (from, to) in pairs {
            print.joint(source, from).joint(target, to);
        }
        print.finish()
    }

    /// If the two have the same bones and face the same way, and the caller asks for nothing else.
    fn same_rig(&self) -> Option<Fit<'a>> {
        /// The cosine of half of an eighth of a turn.
        const SAME_WAY: f32 = 0.92;
        let fit = Fit::new(self.source.skeleton, self.target.skeleton);
        let twins = Vec::from_iter(fit.pairs());
        let shared = self.pairs.iter().filter(|pair| twins.binary_search(pair).is_ok()).count();
        let agrees =
            if self.mapped { self.pairs == twins } else { 10 * shared >= 9 * self.pairs.len() };
        let is_plain = self.source_stance.is_none() && self.facing.is_none();
        let faces_alike = || self.guess_facing(&self.source.rest).w.abs() > SAME_WAY;
        (is_plain && agrees && fit.has_equal_bones() && faces_alike()).then_some(fit)
    }

    fn guess_facing(&self, stance: &[Affine]) -> Quat {
        let places = |&(from, to): &(usize, usize)| {
            (stance[from].translation(), self.target.rest[to].translation())
        };
        // A swinging limb would pass for a turn of the body, but where it starts does not swing.
        let is_socket =
            |pair: &&(usize, usize)| self.target.body.limbs().any(|it| it.upper == Some(pair.1));
        let all = Vec::from_iter(self.pairs.iter().map(places));
        let sockets = Vec::from_iter(self.pairs.iter().filter(is_socket).map(places));
        facing::between(&all, if sockets.len() == 4 { &sockets } else { &all })
    }

    fn poser(&self, clip: &Clip, moments: &[Moment]) -> Result<Poser<'_>, LengthError> {
        /// Enough frames to tell how an actor stands, and the most matrices of them all.
        const FRAMES: usize = 200;
        const MATRICES: usize = 1 << 16;
        let wanted = (MATRICES / self.source.rest.len()).clamp(1, FRAMES);
        let picked =
            Vec::from_iter(moments.iter().copied().step_by(moments.len().div_ceil(wanted)));
        let mut frames = Vec::with_capacity(picked.len());
        for_each_pose(clip, self.source.skeleton, &picked, |model| frames.push(model.to_vec()))?;

        let guess = || upright::stance(&self.source, &self.target, &frames);
        let stance = self.source_stance.clone().unwrap_or_else(guess);
        let facing = self.facing.unwrap_or_else(|| self.guess_facing(&stance));
        let source = Stance { figure: &self.source, model: stance };
        let target = Stance { figure: &self.target, model: self.target.rest.clone() };
        Ok(Poser::new(source, target, &self.pairs, facing, clip.root_path.is_some(), &frames))
    }
}

/// The joints that are parts of a humanoid's body; often none.
pub(super) fn body_parts(skeleton: &Skeleton) -> Vec<usize> {
    Figure::new(skeleton).body.chains().concat()
}

/// Calls `visit` with the matrices in model space at each moment.
fn for_each_pose(
    clip: &Clip,
    skeleton: &Skeleton,
    moments: &[Moment],
    mut visit: impl FnMut(&[Affine]),
) -> Result<(), LengthError> {
    let mut pose = skeleton.rest_pose().to_vec();
    let mut model = vec![Affine::IDENTITY; pose.len()];
    for moment in moments {
        clip.sample(moment.sample_at, &mut pose)?;
        skeleton.fill_model_pose(&pose, &mut model);
        visit(&model);
    }
    Ok(())
}

fn check_distinct(
    skeleton: &Skeleton,
    joints: impl Iterator<Item = usize>,
) -> Result<(), DeriveError> {
    let count = skeleton.joint_count();
    let mut seen = vec![false; count];
    for joint in joints {
        let seen = seen.get_mut(joint).ok_or(DeriveError::UnknownJoint { joint, count })?;
        if std::mem::replace(seen, true) {
            return Err(DeriveError::MappedTwice { joint, name: skeleton.names()[joint].clone() });
        }
    }
    Ok(())
}

fn others(skeleton: &Skeleton, joints: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut free = vec![true; skeleton.joint_count()];
    joints.for_each(|joint| free[joint] = false);
    (0..free.len()).filter(|&joint| free[joint]).collect()
}
