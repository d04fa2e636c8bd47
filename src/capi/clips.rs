//! Clips and blend spaces

use std::sync::Arc;

use bytemuck::cast_slice;

use super::*;
use crate::animation::{
    BakeOptions, BlendSpaceDef, Clip, ClipDef, Interpolation, Player, Retarget, RootMotionOptions,
    Skeleton, Track,
};
use crate::math::Vec2;

pub type PhxProperty = u32;
/// 3 floats a value.
pub const PHX_PROPERTY_TRANSLATION: PhxProperty = 0;
/// 4 floats a value, as xyzw.
pub const PHX_PROPERTY_ROTATION: PhxProperty = 1;
/// 3 floats a value.
pub const PHX_PROPERTY_SCALE: PhxProperty = 2;
/// A float for each of the joint's morph weights.
pub const PHX_PROPERTY_MORPH_WEIGHTS: PhxProperty = 3;

pub type PhxInterpolation = u32;
pub const PHX_INTERPOLATION_LINEAR: PhxInterpolation = 0;
pub const PHX_INTERPOLATION_STEP: PhxInterpolation = 1;
/// Three values a key, as in glTF: its in-tangent, itself and its out-tangent.
pub const PHX_INTERPOLATION_CUBIC_SPLINE: PhxInterpolation = 2;

/// The keys of one property of one joint, relative to its parent.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxTrackDef {
    pub size: usize,
    pub joint: u32,
    pub property: PhxProperty,
    pub interpolation: PhxInterpolation,
    pub key_count: usize,
    /// `key_count` times that never decrease.
    pub times: *const f32,
    /// The values of `key_count` keys.
    pub values: *const f32,
}
def!(PhxTrackDef);

/// Fills in the defaults of a `PhxTrackDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_track_def(def: *mut PhxTrackDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxClipDef {
    pub size: usize,
    pub name: *const c_char,
    /// `track_count` tracks.
    pub tracks: *const PhxTrackDef,
    pub track_count: usize,
}
def!(PhxClipDef);

/// Fills in the defaults of a `PhxClipDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_clip_def(def: *mut PhxClipDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// Which of a joint's motion moves the character instead. By default, `ground` and `turn`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxRootMotionDef {
    pub size: usize,
    /// Of the new clip.
    pub name: *const c_char,
    pub source: PhxClip,
    /// The hips, or a root above them.
    pub joint: u32,
    pub ground: PhxBool,
    pub height: PhxBool,
    pub turn: PhxBool,
}
def!(PhxRootMotionDef, ground: 1, turn: 1);

/// Fills in the defaults of a `PhxRootMotionDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_root_motion_def(
    def: *mut PhxRootMotionDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxBlendSpaceDef {
    pub size: usize,
    pub name: *const c_char,
    pub parameter_x: *const c_char,
    /// Null for clips along a line.
    pub parameter_y: *const c_char,
    pub clip_count: usize,
    /// `clip_count` clips.
    pub clips: *const PhxClip,
    /// `clip_count` values of x, or pairs of x and y.
    pub points: *const f32,
}
def!(PhxBlendSpaceDef);

/// Fills in the defaults of a `PhxBlendSpaceDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_blend_space_def(
    def: *mut PhxBlendSpaceDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxClipInfo {
    /// It lasts as long as the model.
    pub name: PhxText,
    pub start: f32,
    pub end: f32,
    /// The id that stands for its name, which is the one in events.
    pub clip: PhxClip,
    /// From 1 up, in the model's order.
    pub number: u32,
    /// The memory that it takes.
    pub bytes: usize,
}

/// Chooses how the clips are baked that are made for the model from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_set_bake(model: PhxModel, def: *const PhxBakeDef) -> PhxStatus {
    call(|| model.with_record(|record| bake_options(def).map(|bake| record.bake = bake)))
}

/// Bakes a clip from your own arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_clip(
    model: PhxModel,
    def: *const PhxClipDef,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let (def, skeleton) = (read_def(def, "def")?, model.skeleton()?);
        let mut clip = ClipDef::new(string(def.name, "name")?);
        for track in read_defs(def.tracks, def.track_count, "tracks")? {
            clip.add_track(track_of(&track, &skeleton)?);
        }
        model.add(Clip::bake(&skeleton, &clip, &model.bake()?)?)
    })
}

/// Adds, under a name, a clip of a model of the same rig, such as from a file of animations. Joints are
/// paired by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_copy_clip(
    model: PhxModel,
    name: *const c_char,
    from: PhxModel,
    source: PhxClip,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || model.add(Clip::clone(&*from.clip(source)?).with_name(string(name, "name")?)))
}

/// The same for a model of another rig, such as a capture. The parts of a humanoid are found by the
/// usual names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_retarget_clip(
    model: PhxModel,
    name: *const c_char,
    from: PhxModel,
    source: PhxClip,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let (name, own, other) = (string(name, "name")?, model.skeleton()?, from.skeleton()?);
        let retarget = Retarget::by_name(&other, &own)?;
        model.add(retarget.clip(&*from.clip(source)?, &model.bake()?)?.with_name(name))
    })
}

/// The same with `pair_count` pairs of joints: each has one of `from`, and then one of `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_retarget_clip_with(
    model: PhxModel,
    name: *const c_char,
    from: PhxModel,
    source: PhxClip,
    pairs: *const u32,
    pair_count: usize,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let (name, own, other) = (string(name, "name")?, model.skeleton()?, from.skeleton()?);
        let pairs = array(pairs.cast::<[u32; 2]>(), pair_count, "pairs")?
            .iter()
            .map(|&[theirs, ours]| Ok((place_of(&other, theirs)?, place_of(&own, ours)?)));
        let retarget = Retarget::with_map(&other, &own, pairs.collect::<Result<Vec<_>>>()?)?;
        model.add(retarget.clip(&*from.clip(source)?, &model.bake()?)?.with_name(name))
    })
}

/// Adds the part of a clip between two times.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_trimmed_clip(
    model: PhxModel,
    name: *const c_char,
    source: PhxClip,
    start: f32,
    end: f32,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let (name, skeleton) = (string(name, "name")?, model.skeleton()?);
        model.add(
            model.clip(source)?.trimmed(&skeleton, [start, end], &model.bake()?)?.with_name(name),
        )
    })
}

/// Adds a clip for additive layers: the difference of `source` from `reference` at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_additive_clip(
    model: PhxModel,
    name: *const c_char,
    source: PhxClip,
    reference: PhxClip,
    time: f32,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let (name, skeleton) = (string(name, "name")?, model.skeleton()?);
        let mut pose = skeleton.rest_pose().to_vec();
        model.clip(reference)?.sample(time, &mut pose)?;
        let additive = model.clip(source)?.additive(&skeleton, &pose, &model.bake()?)?;
        model.add(additive.with_name(name))
    })
}

/// Adds a clip that plays on the spot, and whose travel moves the character's root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_root_motion_clip(
    model: PhxModel,
    def: *const PhxRootMotionDef,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let (def, skeleton) = (read_def(def, "def")?, model.skeleton()?);
        let (name, source) = (string(def.name, "name")?, model.clip(def.source)?);
        let root = RootMotionOptions::new(place_of(&skeleton, def.joint)?)
            .with_ground(def.ground != 0)
            .with_height(def.height != 0)
            .with_turn(def.turn != 0);
        let moving = source.extract_root_motion(&skeleton, &root, &model.bake()?)?;
        model.add(moving.with_name(name))
    })
}

/// A blend space is played like a clip whose time is a phase from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_blend_space(
    model: PhxModel,
    def: *const PhxBlendSpaceDef,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let def = read_def(def, "def")?;
        let (name, x) = (string(def.name, "name")?, string(def.parameter_x, "parameter_x")?);
        let clips = array(def.clips, def.clip_count, "clips")?.iter().map(|clip| clip.get());
        let clips = clips.collect::<Result<Vec<_>>>()?;
        let space = if def.parameter_y.is_null() {
            let points = array(def.points, clips.len(), "points")?;
            BlendSpaceDef::line(name, x, points.iter().copied().zip(clips))
        } else {
            let points = array(def.points.cast::<Vec2>(), clips.len(), "points")?;
            let y = string(def.parameter_y, "parameter_y")?;
            BlendSpaceDef::plane(name, [x, y], points.iter().copied().zip(clips))
        };
        model.with(|crowd| Ok(crowd.add_blend_space(&space)?.into()))
    })
}

/// Marks a time in a clip. Crossing it makes a `PhxClipEvent`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_event(
    model: PhxModel,
    clip: PhxClip,
    time: f32,
    name: *const c_char,
    event: *mut PhxEventId,
) -> PhxStatus {
    answer(event, || {
        model.with(|crowd| Ok(crowd.add_event(clip.get()?, time, string(name, "name")?)?.into()))
    })
}

/// Chooses a clip that the base layer loops once it has faded out, in place of the rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_set_idle(model: PhxModel, clip: PhxClip) -> PhxStatus {
    call(|| model.with(|crowd| Ok(crowd.set_idle(Player::looping(clip.get()?))?)))
}

/// The clip or blend space with this name. It is refused if several have it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_find_clip(
    model: PhxModel,
    name: *const c_char,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || model.with(|crowd| Ok(crowd.find_clip(string(name, "name")?)?.into())))
}

/// The parameter of blend spaces with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_find_parameter(
    model: PhxModel,
    name: *const c_char,
    parameter: *mut PhxParameter,
) -> PhxStatus {
    answer(parameter, || {
        model.with(|crowd| Ok(crowd.find_parameter(string(name, "name")?)?.into()))
    })
}

/// A file's clips answer to the ids from 1 up, in its order. A blend space is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_clip_info(
    model: PhxModel,
    clip: PhxClip,
    info: *mut PhxClipInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let (id, clip) = (model.with(|crowd| Ok(crowd.own_clip(clip.get()?)?))?, model.clip(clip)?);
        let (name, number) = (clip.name().into(), id.index() as u32 + 1);
        Ok(PhxClipInfo {
            name,
            start: clip.start(),
            end: clip.end(),
            clip: id.into(),
            number,
            bytes: clip.bytes(),
        })
    })
}

impl PhxModel {
    pub(super) fn clip(self, clip: PhxClip) -> Result<Arc<Clip>> {
        self.with(|crowd| {
            crowd.clip(clip.get()?).cloned().ok_or_else(|| stale("clip", clip.id.into()))
        })
    }

    fn bake(self) -> Result<BakeOptions> {
        self.with_record(|record| Ok(record.bake.clone()))
    }

    fn add(self, clip: Clip) -> Result<PhxClip> {
        self.with(|crowd| Ok(crowd.add_clip(clip)?.into()))
    }
}

unsafe fn track_of(def: &PhxTrackDef, skeleton: &Skeleton) -> Result<Track> {
    let ways =
        [(Interpolation::Linear, 1), (Interpolation::Step, 1), (Interpolation::CubicSpline, 3)];
    let (interpolation, values_a_key) = choose(def.interpolation, "PhxInterpolation", &ways)?;

    let (joint, times) =
        (place_of(skeleton, def.joint)?, array(def.times, def.key_count, "times")?);
    let floats_a_key =
        choose(def.property, "PhxProperty", &[3, 4, 3, skeleton.morph_range(joint).len()])?
            * values_a_key;
    let values = array(def.values, times.len().saturating_mul(floats_a_key), "values")?;
    let track = match def.property {
        PHX_PROPERTY_TRANSLATION => Track::translation(joint, times, cast_slice(values)),
        PHX_PROPERTY_ROTATION => Track::rotation(joint, times, cast_slice(values)),
        PHX_PROPERTY_SCALE => Track::scale(joint, times, cast_slice(values)),
        _ => Track::morph_weights(joint, times, values),
    };
    Ok(track.with_interpolation(interpolation))
}
