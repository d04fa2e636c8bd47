//! Plays a clip on the same rig as another file has it.
//!
//! Every joint that both have ends up where the clip puts it in its own file. Most keep their keys
//! bit for bit, under new numbers. Only a joint whose parent differs is sampled and baked again.

mod pairing;

pub(super) use self::pairing::without_namespace;
use super::additive::rebased;
use super::refine::Slack;
use super::{common_ancestor, lineage, moments, names_of, nearest_above, refine, tracks};
use crate::animation::assets::clip::channel;
use crate::animation::assets::fingerprint::Fingerprint;
use crate::animation::assets::{BakeOptions, Clip, ClipDef, DeriveError, Skeleton};
use crate::math::{Affine, Transform, Vec3};
use crate::simd::StandardFloats;

/// A bone is another one if it is off by more than this part of its length.
const OTHER_BONE: f32 = 0.25;
/// Within this part of their length, two bones are as good as equal.
const EQUAL: f32 = 0.01;

impl Clip {
    /// This clip for the same rig from another file, as [`Crowd::add_clip`](crate::animation::Crowd::add_clip)
    /// makes it.
    ///
    /// Joints are paired by name, whatever their order, prefix, letter case and rest pose, and each
    /// plays as it does in the clip's own file. Joints that the clip's file lacks stay at rest.
    ///
    /// # Errors
    ///
    /// [`DeriveError::PoorFit`] if the skeleton lacks over a fifth of the joints that the clip moves,
    /// or if over a third of the bones are off by more than a quarter of their length.
    pub fn for_skeleton(&self, skeleton: &Skeleton) -> Result<Self, DeriveError> {
        let _floats = StandardFloats::enter();
        if self.plays_on(skeleton) {
            return Ok(self.clone());
        }
        let fit = Fit::new(&self.skeleton, skeleton);
        fit.check(self)?;
        fit.clip(self, &BakeOptions::default())
    }

    /// Whether it is right for a skeleton as it is: the rest poses are equal, and no name stands
    /// for two different joints.
    pub(crate) fn plays_on(&self, skeleton: &Skeleton) -> bool {
        let in_place = || {
            let receivers = pairing::receivers(&self.skeleton, skeleton);
            (0..).zip(receivers).all(|(from, to)| to.is_none_or(|to| to == from))
        };
        self.fits(skeleton) && (self.skeleton.names() == skeleton.names() || in_place())
    }
}

/// Two skeletons that may be of one rig.
pub(super) struct Fit<'a> {
    source: &'a Skeleton,
    target: &'a Skeleton,
    /// For each source joint its twin, and the reverse.
    receivers: Vec<Option<usize>>,
    givers: Vec<Option<usize>>,
    /// The length in the source's joints of a unit in the target's. It is not 1 if only one of them
    /// is in centimetres below a node that scales it to metres.
    unit: f32,
}

impl<'a> Fit<'a> {
    pub fn new(source: &'a Skeleton, target: &'a Skeleton) -> Self {
        let receivers = pairing::receivers(source, target);
        let mut givers = vec![None; target.joint_count()];
        let mut fit = Self { source, target, receivers, givers: Vec::new(), unit: 1.0 };
        fit.pairs().for_each(|(from, to)| givers[to] = Some(from));
        fit.givers = givers;

        let (from_rest, to_rest) = (source.rest_model_pose(), target.rest_model_pose());
        let scale = |matrix: Affine| matrix.columns()[0].mag();
        let ratios = fit.pairs().map(|(from, to)| scale(to_rest[to]) / scale(from_rest[from]));
        let mut ratios = Vec::from_iter(ratios.filter(|ratio| ratio.is_normal()));
        ratios.sort_by(f32::total_cmp);
        let unit = ratios.get(ratios.len() / 2).copied().unwrap_or(1.0);
        let misfits = |unit| fit.bones(unit).filter(|&(_, off)| off > OTHER_BONE).count();
        if misfits(unit) < misfits(1.0) {
            fit.unit = unit;
        }
        fit
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..).zip(&self.receivers).filter_map(|(from, &to)| Some((from, to?)))
    }

    /// Whether nine in ten bones are as good as equal. The others may be posed differently at rest.
    pub fn has_equal_bones(&self) -> bool {
        let unequal = self.bones(self.unit).filter(|&(_, off)| off > EQUAL).count();
        10 * unequal <= self.bones(self.unit).count()
    }

    /// Whether the twins' parents are twins too, or both have none.
    fn has_same_parent(&self, (from, to): (usize, usize)) -> bool {
        self.source.parent(from).map(|it| self.receivers[it]) == self.target.parent(to).map(Some)
    }

    /// Each source joint at the end of a bone that both have, and the part of its length by which
    /// they differ.
    fn bones(&self, unit: f32) -> impl Iterator<Item = (usize, f32)> {
        let is_bone = |&pair: &(usize, usize)| {
            self.source.parent(pair.0).is_some() && self.has_same_parent(pair)
        };
        self.pairs().filter(is_bone).filter_map(move |(from, to)| {
            let own = self.source.rest_pose()[from].translation;
            let other = self.target.rest_pose()[to].translation * unit;
            let length = own.mag().max(other.mag());
            (length > 0.0).then(|| (from, (own - other).mag() / length))
        })
    }

    /// Refuses a clip of another rig.
    pub fn check(&self, clip: &Clip) -> Result<(), DeriveError> {
        let count = self.source.joint_count();
        let mut moves = vec![false; count];
        clip.joints.sample(clip.start(), |index, _| moves[index / channel::PER_JOINT] = true);
        // Exporters key every joint's place. Only one that leaves its rest is no rigid bone.
        let (rest, mut slides) = (self.source.rest_pose(), vec![false; count]);
        let mut pose = rest.to_vec();
        for part in [0.0, 0.4, 0.7] {
            clip.sample(clip.start() + clip.duration() * part, &mut pose)?;
            for ((slides, rest), now) in slides.iter_mut().zip(rest).zip(&pose) {
                *slides |=
                    (now.translation - rest.translation).mag() > EQUAL * rest.translation.mag();
            }
        }
        // The motion of a joint above a paired one reaches that one.
        let mut arrives = Vec::from_iter(self.receivers.iter().map(Option::is_some));
        for joint in (0..count).rev() {
            if let Some(parent) = self.source.parent(joint) {
                arrives[parent] |= arrives[joint];
            }
        }
        let mut morphs = vec![false; self.source.rest_morph_weights().len().div_ceil(4)];
        clip.morphs.sample(clip.start(), |index, _| morphs[index] = true);
        for joint in (0..count).filter(|&it| self.source.morph_range(it).any(|at| morphs[at / 4])) {
            (moves[joint], arrives[joint]) = (true, self.morph_receiver(joint).is_some());
        }

        let strangers = self.pairs().next().is_none();
        let needed = Vec::from_iter((0..count).filter(|&joint| moves[joint] || strangers));
        let missing = Vec::from_iter(needed.iter().copied().filter(|&joint| !arrives[joint]));
        let bones = Vec::from_iter(self.bones(self.unit).filter(|&(joint, _)| !slides[joint]));
        let different = Vec::from_iter(bones.iter().filter(|it| it.1 > OTHER_BONE).map(|it| it.0));
        if 5 * missing.len() <= needed.len() && 3 * different.len() <= bones.len() {
            return Ok(());
        }
        Err(DeriveError::PoorFit {
            clip: clip.name().to_owned(),
            missing: names_of(self.source, missing),
            different: names_of(self.source, different),
        })
    }

    fn morph_receiver(&self, from: usize) -> Option<usize> {
        let count = self.source.morph_range(from).len();
        self.receivers[from].filter(|&to| self.target.morph_range(to).len() == count)
    }

    /// `options` are for what must be baked again.
    pub fn clip(&self, clip: &Clip, options: &BakeOptions) -> Result<Clip, DeriveError> {
        let (source, target) = (self.source, self.target);
        let mut def = ClipDef::new(clip.name());
        [clip.start(), clip.end()].into_iter().for_each(|time| def.cover(time));
        let mut has_keys = vec![false; source.joint_count() * channel::PER_JOINT];
        for &index in clip.joints.groups.iter().flat_map(|group| &group.channels) {
            has_keys[index as usize] = true;
        }
        let (mut held, mut pose) = (source.rest_pose().to_vec(), source.rest_pose().to_vec());
        clip.sample(clip.start(), &mut held)?;
        let anchors = nearest_above(target, |joint| self.givers[joint].is_some());
        let moments =
            moments::of_timelines(clip, clip.joints.groups.iter().map(|it| it.timeline.times()));
        let slack = Slack::new(target, options, 1.0, 1.0);

        let mut kept = vec![None; source.joint_count()];
        for (from, to) in self.pairs() {
            let rests = [source.rest_pose()[from], target.rest_pose()[to]];
            let keeps_keys = match clip.additive {
                true => self.in_target_units(rests[0]) == rests[1],
                false => {
                    self.has_same_parent((from, to)) && (anchors[to].is_some() || self.unit == 1.0)
                }
            };
            if keeps_keys {
                kept[from] = Some(to);
                let still =
                    (0..channel::PER_JOINT).filter(|it| !has_keys[from * channel::PER_JOINT + it]);
                let held = [self.in_target_units(held[from])];
                still.for_each(|it| def.add_track(tracks::track(to, it, &[clip.start()], &held)));
                continue;
            }
            let (times, keys) = refine::keys(&moments, slack, |time| {
                clip.sample(time, &mut pose).map(|()| match clip.additive {
                    true => {
                        let [key, rest] = [pose[from], rests[0]].map(|it| self.in_target_units(it));
                        rebased(key, rest, rests[1])
                    }
                    false => self.below_other_parent((from, to), anchors[to], &pose),
                })
            })?;
            (0..channel::PER_JOINT)
                .for_each(|it| def.add_track(tracks::track(to, it, &times, &keys)));
        }
        tracks::copy_morphs(clip, source, |joint| self.morph_receiver(joint), &mut def)?;

        let mut fitted = Clip::bake(target, &def, options)?;
        let place = |index: u32| {
            let (from, property) =
                (index as usize / channel::PER_JOINT, index as usize % channel::PER_JOINT);
            let factor = if property == channel::TRANSLATION { 1.0 / self.unit } else { 1.0 };
            Some(((kept[from]? * channel::PER_JOINT + property) as u32, factor))
        };
        fitted
            .joints
            .groups
            .extend(clip.joints.groups.iter().filter_map(|group| group.renumbered(place)));
        (fitted.root_path, fitted.additive) = (clip.root_path.clone(), clip.additive);
        fitted.worst_error = clip.worst_error;
        let mut print = Fingerprint::of("fitted");
        Ok(fitted
            .derived(clip, print.integer(clip.fingerprint).integer(source.fingerprint).finish()))
    }

    fn in_target_units(&self, local: Transform) -> Transform {
        Transform { translation: local.translation / self.unit, ..local }
    }

    /// The local transform that puts a target joint where its twin is in a pose. `anchor` is the
    /// nearest paired joint above it.
    fn below_other_parent(
        &self,
        (from, to): (usize, usize),
        anchor: Option<usize>,
        pose: &[Transform],
    ) -> Transform {
        let (source, target) = (self.source, self.target);
        let anchor_twin = anchor.and_then(|anchor| self.givers[anchor]);
        let shared = anchor_twin.and_then(|twin| common_ancestor(source, twin, from));
        let unit: Affine = Transform::IDENTITY.with_scale(Vec3::broadcast(self.unit)).into();
        // From the shared ancestor's space down to that of a target joint.
        let down_to = |joint: usize| {
            let chain = lineage(source, joint).take_while(|&it| Some(it) != shared);
            chain.fold(unit, |below, it| source.local_matrix(it, &pose[it]) * below)
        };
        let between = lineage(target, to).skip(1).take_while(|&it| Some(it) != anchor);
        let between = target.rest_product(Vec::from_iter(between).into_iter().rev());
        let parent = anchor_twin.map_or(between, |twin| down_to(twin) * between);
        let local =
            parent.inverse().map(|inverse| inverse * down_to(from)).filter(Affine::is_finite);
        local.map_or(target.rest_pose()[to], |local| local.to_transform_and_shear().0)
    }
}
