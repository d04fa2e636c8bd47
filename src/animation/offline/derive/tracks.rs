//! A baked clip as tracks again.

use std::collections::BTreeMap;

use super::moments;
use crate::LengthError;
use crate::animation::assets::clip::channel;
use crate::animation::assets::{Clip, ClipDef, Skeleton, Track};
use crate::math::Transform;

/// A definition with the name, span and morph weights of a clip, in which each joint's transform
/// has gone through `change`. That must treat rotation, translation and scale apart.
pub(super) fn unbake(
    clip: &Clip,
    skeleton: &Skeleton,
    change: impl Fn(usize, Transform) -> Transform,
) -> Result<ClipDef, LengthError> {
    let mut def = ClipDef::new(clip.name());
    let mut pose = skeleton.rest_pose().to_vec();
    // Every channel is held from start to end; those that move are replaced below.
    clip.sample(clip.start(), &mut pose)?;
    for (joint, &held) in pose.iter().enumerate() {
        let (span, held) = ([clip.start(), clip.end()], [change(joint, held); 2]);
        for property in 0..channel::PER_JOINT {
            def.add_track(track(joint, property, &span, &held));
        }
    }
    for group in &clip.joints.groups {
        let moments = moments::of_timelines(clip, [group.timeline.times()]);
        let mut keys = vec![Vec::new(); group.channels.len()];
        for moment in &moments {
            clip.sample(moment.sample_at, &mut pose)?;
            for (keys, &index) in keys.iter_mut().zip(&group.channels) {
                let joint = index as usize / channel::PER_JOINT;
                keys.push(change(joint, pose[joint]));
            }
        }
        let times = moments::times(&moments);
        for (keys, &index) in keys.into_iter().zip(&group.channels) {
            let index = index as usize;
            let (joint, property) = (index / channel::PER_JOINT, index % channel::PER_JOINT);
            def.add_track(track(joint, property, &times, &keys));
        }
    }
    copy_morphs(clip, skeleton, Some, &mut def)?;
    Ok(def)
}

/// One property of `keys`, numbered as in [`channel`].
pub(super) fn track(joint: usize, property: usize, times: &[f32], keys: &[Transform]) -> Track {
    fn part<T>(keys: &[Transform], of: impl Fn(&Transform) -> T) -> Vec<T> {
        keys.iter().map(of).collect()
    }
    match property {
        channel::ROTATION => Track::rotation(joint, times, &part(keys, |key| key.rotation)),
        channel::TRANSLATION => Track::translation(joint, times, &part(keys, |k| k.translation)),
        _ => Track::scale(joint, times, &part(keys, |key| key.scale)),
    }
}

/// Adds each joint's morph weights to `def`, as those of the joint that `receiver` gives for it.
pub(super) fn copy_morphs(
    clip: &Clip,
    skeleton: &Skeleton,
    receiver: impl Fn(usize) -> Option<usize>,
    def: &mut ClipDef,
) -> Result<(), LengthError> {
    let mut weights = skeleton.rest_morph_weights().to_vec();
    let mut group_of_channel = vec![None; weights.len().div_ceil(4)];
    for (index, group) in clip.morphs.groups.iter().enumerate() {
        group.channels.iter().for_each(|&channel| group_of_channel[channel as usize] = Some(index));
    }
    // Joints on the same groups are sampled together.
    let mut alike: BTreeMap<Vec<usize>, Vec<_>> = BTreeMap::new();
    for joint in 0..skeleton.joint_count() {
        let own = skeleton.morph_range(joint);
        if let Some(receiver) = receiver(joint).filter(|_| !own.is_empty()) {
            let mut groups: Vec<_> =
                own.clone().filter_map(|at| group_of_channel[at / 4]).collect();
            groups.dedup();
            alike.entry(groups).or_default().push((receiver, own, Vec::new()));
        }
    }
    for (groups, mut members) in alike {
        let timelines = groups.iter().map(|&group| clip.morphs.groups[group].timeline.times());
        let moments = moments::of_timelines(clip, timelines);
        for moment in &moments {
            clip.sample_morph_weights(moment.sample_at, &mut weights)?;
            for (_, own, keys) in &mut members {
                keys.extend_from_slice(&weights[own.clone()]);
            }
        }
        let times = moments::times(&moments);
        for (receiver, _, keys) in members {
            def.add_track(Track::morph_weights(receiver, &times, &keys));
        }
    }
    Ok(())
}
