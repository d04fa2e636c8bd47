//! Steering
//!
//! These calls also work inside a node's callback, given `PhxBlock.world`. Fades are in seconds, and
//! one of 0 is a cut.

use super::*;
use crate::animation::{Goal, Playback, Player, Wrap};
use crate::math::Affine;

pub type PhxWrap = u32;
pub const PHX_WRAP_LOOP: PhxWrap = 0;
pub const PHX_WRAP_CLAMP: PhxWrap = 1;
pub const PHX_WRAP_PING_PONG: PhxWrap = 2;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxPlayDef {
    pub size: usize,
    pub clip: PhxClip,
    pub layer: PhxLayer,
    pub wrap: PhxWrap,
    /// Where it starts.
    pub time: f32,
    /// By default 1. It may be negative.
    pub speed: f32,
    pub fade: f32,
}
def!(PhxPlayDef, speed: 1.0);

/// Fills in the defaults of a `PhxPlayDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_play_def(def: *mut PhxPlayDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// Where an IK chain reaches or looks, in world space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxGoalDef {
    pub size: usize,
    pub target: PhxVec3,
    /// From 0 to 1, which is the default.
    pub weight: f32,
    pub fade: f32,
    /// With `has_pole`, a point that the knee or elbow bends towards.
    pub pole: PhxVec3,
    pub has_pole: PhxBool,
}
def!(PhxGoalDef, weight: 1.0);

/// Fills in the defaults of a `PhxGoalDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_goal_def(def: *mut PhxGoalDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// A layer, and the newest clip that it plays.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxLayerInfo {
    /// Null if it plays none, or is fading out.
    pub clip: PhxClip,
    pub time: f32,
    pub speed: f32,
    pub weight: f32,
    pub fade_left: f32,
    /// Whether there is no clip, or it is clamped and at its end.
    pub finished: PhxBool,
}

/// Fades a clip in, and the layer's others out. With a fade and no time, a loop or ping-pong that is the
/// layer's newest clip goes on at the new speed, so you may ask for it in every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_play(
    world: PhxWorld,
    character: PhxCharacter,
    def: *const PhxPlayDef,
) -> PhxStatus {
    call(|| {
        let def = read_def(def, "def")?;
        let (layer, player) = (def.layer.get()?, def.player()?);
        steer(world, character, |mut it| match def.fade {
            0.0 => Ok(it.play(layer, player)?),
            fade => Ok(it.cross_fade(layer, player, fade)?),
        })
    })
}

/// Fades out all that a layer plays. The base layer goes to the model's idle, or else to the rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_fade_out(
    world: PhxWorld,
    character: PhxCharacter,
    layer: PhxLayer,
    fade: f32,
) -> PhxStatus {
    call(|| steer(world, character, |mut it| Ok(it.fade_out(layer.get()?, fade)?)))
}

/// Takes a layer's newest clip to a time, with no events and no root motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_seek(
    world: PhxWorld,
    character: PhxCharacter,
    layer: PhxLayer,
    time: f32,
) -> PhxStatus {
    call(|| steer(world, character, |mut it| Ok(it.seek(layer.get()?, time)?)))
}

/// Sets the rate of a layer's newest clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_speed(
    world: PhxWorld,
    character: PhxCharacter,
    layer: PhxLayer,
    speed: f32,
) -> PhxStatus {
    call(|| steer(world, character, |mut it| Ok(it.set_speed(layer.get()?, speed)?)))
}

/// For a layer above the base. The weight is from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_layer_weight(
    world: PhxWorld,
    character: PhxCharacter,
    layer: PhxLayer,
    weight: f32,
    fade: f32,
) -> PhxStatus {
    call(|| {
        steer(world, character, |mut it| Ok(it.set_layer_weight(layer.get()?, weight, fade)?))
    })
}

/// What a layer is playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_layer_info(
    world: PhxWorld,
    character: PhxCharacter,
    layer: PhxLayer,
    info: *mut PhxLayerInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let layer = layer.get()?;
        let (playback, weight) = look(
            world,
            character,
            |crowd, who| Ok((*crowd.layer_playback(who, layer)?, crowd.layer_weight(who, layer)?)),
            |it| Ok((*it.playback(layer)?, it.layer_weight(layer)?)),
        )?;
        let player = playback.current();
        Ok(PhxLayerInfo {
            clip: player.map(|player| player.clip().into()).unwrap_or_default(),
            time: player.map_or(0.0, Player::time),
            speed: player.map_or(0.0, Player::speed),
            weight,
            fade_left: playback.fade_left(),
            finished: playback.is_finished().into(),
        })
    })
}

/// Sets a parameter of its blend spaces, whether or not it is playing one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_parameter(
    world: PhxWorld,
    character: PhxCharacter,
    parameter: PhxParameter,
    value: f32,
) -> PhxStatus {
    call(|| steer(world, character, |mut it| Ok(it.set_parameter(parameter.get()?, value)?)))
}

/// A parameter of its blend spaces.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_parameter(
    world: PhxWorld,
    character: PhxCharacter,
    parameter: PhxParameter,
    value: *mut f32,
) -> PhxStatus {
    answer(value, || {
        look(
            world,
            character,
            |crowd, who| Ok(crowd.parameter(who, parameter.get()?)?),
            |it| Ok(it.parameter(parameter.get()?)?),
        )
    })
}

/// The goal lasts until it is replaced or released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_goal(
    world: PhxWorld,
    character: PhxCharacter,
    chain: PhxIk,
    def: *const PhxGoalDef,
) -> PhxStatus {
    call(|| {
        let def = read_def(def, "def")?;
        let goal = Goal::at(cast(def.target)).with_weight(def.weight).with_fade(def.fade);
        let goal = if def.has_pole == 0 { goal } else { goal.with_pole(cast(def.pole)) };
        steer(world, character, |mut it| Ok(it.set_goal(chain.get()?, goal)?))
    })
}

/// Hands an IK chain back to the animation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_release_goal(
    world: PhxWorld,
    character: PhxCharacter,
    chain: PhxIk,
    fade: f32,
) -> PhxStatus {
    call(|| steer(world, character, |mut it| Ok(it.release_goal(chain.get()?, fade)?)))
}

/// Where it stands in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_root(
    world: PhxWorld,
    character: PhxCharacter,
    root: *mut PhxAffine,
) -> PhxStatus {
    answer(root, || {
        look(world, character, |crowd, who| Ok(cast(*crowd.root(who)?)), |it| Ok(cast(*it.root())))
    })
}

/// Moves it. After a teleport, also call `phx_character_snap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_root(
    world: PhxWorld,
    character: PhxCharacter,
    root: *const PhxAffine,
) -> PhxStatus {
    call(|| {
        let root: Affine = cast(read(root, "root")?);
        steer(world, character, |mut it| {
            it.set_root(root);
            Ok(())
        })
    })
}

/// Hides it from perception and queries, as a corpse or a spy, or shows it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_noticeable(
    world: PhxWorld,
    character: PhxCharacter,
    noticeable: PhxBool,
) -> PhxStatus {
    call(|| {
        steer(world, character, |mut it| {
            it.set_noticeable(noticeable != 0);
            Ok(())
        })
    })
}

/// What `phx_character_set_noticeable` has last said. A new character is noticeable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_is_noticeable(
    world: PhxWorld,
    character: PhxCharacter,
    noticeable: *mut PhxBool,
) -> PhxStatus {
    answer(noticeable, || {
        look(
            world,
            character,
            |crowd, who| Ok((!crowd.unnoticeable()[who.row()]).into()),
            |it| Ok(it.is_noticeable().into()),
        )
    })
}

/// Puts a rigid part on, or takes it off, which shrinks it to a point. A new character wears them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_wear(
    world: PhxWorld,
    character: PhxCharacter,
    part: PhxPart,
    worn: PhxBool,
) -> PhxStatus {
    call(|| steer(world, character, |mut it| Ok(it.wear(part.get()?, worn != 0)?)))
}

/// Whether it wears a rigid part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_wears(
    world: PhxWorld,
    character: PhxCharacter,
    part: PhxPart,
    worn: *mut PhxBool,
) -> PhxStatus {
    answer(worn, || {
        look(
            world,
            character,
            |crowd, who| Ok(crowd.wears(who, part.get()?)?.into()),
            |it| Ok(it.wears(part.get()?)?.into()),
        )
    })
}

impl PhxPlayDef {
    fn player(&self) -> Result<Player> {
        let wrap = choose(self.wrap, "PhxWrap", &[Wrap::Loop, Wrap::Clamp, Wrap::PingPong])?;
        Ok(Player::new(self.clip.get()?, wrap).at(self.time).with_speed(self.speed))
    }

    /// What a new character plays.
    pub(super) unsafe fn first_playback(def: *const Self) -> Result<Playback> {
        Ok(if def.is_null() { Playback::REST } else { read_def(def, "play")?.player()?.into() })
    }
}
