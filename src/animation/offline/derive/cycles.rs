//! Putting the clips of a locomotion blend in step.

use std::sync::Arc;

use super::gait::{Feet, Gait, Paths, size};
use super::{moments, tracks};
use crate::animation::assets::clip::channel;
use crate::animation::assets::fingerprint::Fingerprint;
use crate::animation::assets::locomotion::Cycle;
use crate::animation::assets::{
    Clip, ClipDef, ClipId, DeriveError, LocomotionDef, Skeleton, blend,
};
use crate::math::{Affine, Vec3};

/// The most strides in a blend's cycle.
const MOST_STRIDES: u32 = 12;

/// One for each of a definition's clips, which are given in its order. The error says what is wrong with the definition.
pub(crate) fn cycles(
    def: &LocomotionDef,
    sources: &[Arc<Clip>],
    skeleton: &Skeleton,
) -> Result<Vec<Cycle>, String> {
    let given = |values: &[(ClipId, f32)], clip: ClipId| {
        values.iter().rfind(|it| it.0 == clip).map(|it| it.1)
    };
    let mut gaits = Vec::new();
    for (&id, clip) in def.clips.iter().zip(sources) {
        let (measured, name) = (clip.gait(skeleton).map_err(|it| it.to_string())?, clip.name());
        // One with no feet to go by, such as a snake, has the speed of its travel.
        let lap = clip
            .travel(skeleton)
            .map_or(clip.root_motion(clip.start(), clip.end()).distance(), size);
        let own =
            if measured.speed > 0.0 || lap == 0.0 { measured.speed } else { lap / clip.duration() };
        let (speed, phase) = (
            given(&def.speeds, id).unwrap_or(own),
            given(&def.phases, id).unwrap_or(measured.phase),
        );
        if !(speed == 0.0 || (1e-6..=1e9).contains(&speed))
            || !(0.0..=1.0).contains(&phase)
            || (speed > 0.0 && clip.duration() == 0.0)
        {
            return Err(format!(
                "clip `{name}` has a speed of {speed}, a phase of {phase} and lasts {} s",
                clip.duration()
            ));
        }
        if let Some(other) = gaits.iter().position(|other: &Gait| other.speed == speed) {
            let other = sources[other].name();
            return Err(format!(
                "clips `{other}` and `{name}` both have a speed of {speed}; give one its own with `with_speed`"
            ));
        }
        gaits.push(Gait { speed, phase: phase % 1.0, strides: measured.strides.max(1) });
    }

    let moving = || gaits.iter().filter(|gait| gait.speed > 0.0);
    let strides = (1..=MOST_STRIDES).find(|&all| moving().all(|gait| all % gait.strides == 0));
    let strides = strides.ok_or(
        "its clips' numbers of strides have no small multiple; trim them to one stride each",
    )?;
    let mut cycles = Vec::new();
    for ((&source, clip), Gait { speed, phase, strides: own }) in
        def.clips.iter().zip(sources).zip(gaits.iter().copied())
    {
        let (phase, laps) = if speed > 0.0 { (phase, strides / own) } else { (0.0, 1) };
        let clip = restarted(clip, skeleton, (phase, laps), def).map_err(|it| it.to_string())?;
        cycles.push(Cycle { clip: clip.into(), source, phase, laps, speed, grip: [0.0; 2] });
    }

    // What was given is taken as it is.
    let mut order = Vec::from_iter(0..cycles.len());
    order.sort_by(|&a, &b| cycles[a].speed.total_cmp(&cycles[b].speed));
    for pair in order.windows(2) {
        let [slower, faster] = [&cycles[pair[0]], &cycles[pair[1]]];
        if [slower, faster]
            .iter()
            .all(|it| it.speed > 0.0 && given(&def.speeds, it.source).is_none())
        {
            cycles[pair[1]].grip = grip([slower, faster], skeleton).unwrap_or_default();
        }
    }
    Ok(cycles)
}

/// A copy that stays in place, starts at a phase, and has some laps.
fn restarted(
    clip: &Clip,
    skeleton: &Skeleton,
    (phase, laps): (f32, u32),
    def: &LocomotionDef,
) -> Result<Clip, DeriveError> {
    let (name, start, seconds) =
        (format!("{}/{}", def.name, clip.name()), clip.time_at(phase), clip.duration());
    let mut print = Fingerprint::of("cycle");
    let print = print.integer(clip.fingerprint).floats(&[phase]).integer(laps.into()).finish();
    let travel = clip.travel(skeleton);
    if (phase, laps, travel) == (0.0, 1, None) {
        let mut copy = clip.clone().with_name(name).derived(clip, print);
        copy.root_path = None;
        return Ok(copy);
    }

    // Each time of the copy, with the source's.
    let own = moments::of_timelines(
        clip,
        moments::timelines_moving(clip, &vec![true; skeleton.joint_count()]),
    );
    let (mut times, mut samples, end) = (vec![0.0f32], vec![start], seconds * laps as f32);
    for (lap, moment) in (0..=laps).flat_map(|lap| own.iter().map(move |moment| (lap, moment))) {
        let time = moment.time - start + seconds * lap as f32;
        // A loop's two ends meet in a jump, which is none if they agree.
        let time = if moment.time == clip.start() {
            times[times.len() - 1].min(time.max(0.0))
        } else {
            time
        };
        let is_third = times.len() > 1 && times[times.len() - 2] >= time;
        if time > 0.0 && time < end && time >= times[times.len() - 1] && !is_third {
            times.push(time);
            samples.push(moment.sample_at);
        }
    }
    times.push(end);
    samples.push(if phase == 0.0 { clip.end() } else { start });

    let (mut pose, mut model) =
        (skeleton.rest_pose().to_vec(), vec![Affine::IDENTITY; skeleton.joint_count()]);
    let (travellers, mut keys) =
        (travellers(clip, skeleton, travel)?, vec![Vec::new(); pose.len()]);
    for &time in &samples {
        clip.sample(time, &mut pose)?;
        skeleton.fill_model_pose(&pose, &mut model);
        for &joint in &travellers {
            let back = travel.unwrap_or_default() * ((clip.start() - time) / seconds);
            let into_parent =
                skeleton.parent(joint).map_or(Some(Affine::IDENTITY), |up| model[up].inverse());
            pose[joint].translation +=
                into_parent.map_or(Vec3::zero(), |it| it.transform_vector(back));
        }
        keys.iter_mut().zip(&pose).for_each(|(keys, &key)| keys.push(key));
    }
    let mut copy = ClipDef::new(name);
    for (joint, keys) in keys.iter().enumerate() {
        (0..channel::PER_JOINT)
            .for_each(|property| copy.add_track(tracks::track(joint, property, &times, keys)));
    }
    if clip.start() == 0.0 {
        tracks::copy_morphs(clip, skeleton, Some, &mut copy)?;
    }
    Ok(Clip::bake(skeleton, &copy, &def.bake)?.derived(clip, print))
}

/// The topmost joints that go along with a clip's travel.
fn travellers(
    clip: &Clip,
    skeleton: &Skeleton,
    travel: Option<Vec3>,
) -> Result<Vec<usize>, DeriveError> {
    let Some(travel) = travel else { return Ok(Vec::new()) };
    let mut pose = skeleton.rest_pose().to_vec();
    let mut ends = [(); 2].map(|()| vec![Affine::IDENTITY; pose.len()]);
    for (model, time) in ends.iter_mut().zip([clip.start(), clip.end()]) {
        clip.sample(time, &mut pose)?;
        skeleton.fill_model_pose(&pose, model);
    }
    let goes = |joint: usize| {
        size(ends[1][joint].translation() - ends[0][joint].translation()) > 0.5 * size(travel)
    };
    Ok((0..pose.len())
        .filter(|&joint| goes(joint) && !skeleton.parent(joint).is_some_and(goes))
        .collect())
}

/// Blended legs do not make the blend of their strides. This measures by how much, and fits
/// [`Playable::grip`](crate::animation::assets::set::Playable::grip) to it by least squares.
fn grip([slower, faster]: [&Cycle; 2], skeleton: &Skeleton) -> Option<[f32; 2]> {
    let feet = Feet::find(&Paths::of_clip(&faster.clip, skeleton), skeleton)?;
    let (count, mut other) =
        (Paths::count_for(faster.clip.duration()), skeleton.rest_pose().to_vec());
    let [short, long] = [slower, faster].map(|it| it.speed * it.clip.duration());
    let [mut aa, mut ab, mut bb, mut ay, mut by] = [0.0; 5];
    for part in [0.2, 0.35, 0.5, 0.65, 0.8] {
        let paths = Paths::sample(skeleton, count, |at, pose| {
            _ = slower.clip.sample(slower.clip.time_at(at as f32 / count as f32), pose);
            _ = faster.clip.sample(faster.clip.time_at(at as f32 / count as f32), &mut other);
            _ = blend(pose, &other, part);
        });
        let excess =
            ((short + (long - short) * part) / feet.distance(&paths) - 1.0).clamp(-0.5, 1.0);
        let (a, b) = (part * (1.0 - part), part * part * (1.0 - part));
        [aa, ab, bb, ay, by] =
            [aa + a * a, ab + a * b, bb + b * b, ay + a * excess, by + b * excess];
    }
    let determinant = aa * bb - ab * ab;
    Some([(ay * bb - by * ab) / determinant, (by * aa - ay * ab) / determinant])
        .filter(|fit| fit.iter().all(|it| it.is_finite()))
}
