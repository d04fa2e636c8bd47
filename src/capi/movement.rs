//! Movement
//!
//! Characters of a model with movement follow orders. The calls on one character, but for its route, also work inside a
//! node's callback, given `PhxBlock.world`.

use super::*;
use crate::animation::{LocomotionDef, Movement};
use crate::navigation::{Body, MoveEventKind, MoveStatus, Order};

/// A mover's size and strength. The defaults are a person's.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxBodyDef {
    pub size: usize,
    /// By default 0.4.
    pub radius: f32,
    /// Of two who touch, the lighter gives more way. By default 80.
    pub mass: f32,
    /// By default 1.4.
    pub speed: f32,
    /// By default 10.
    pub acceleration: f32,
    /// By default 10. With 0 its root is never turned.
    pub turn_rate: f32,
    /// Whether it avoids and pushes others. By default it does.
    pub solid: PhxBool,
    /// Whether it is never pushed, and never steps aside.
    pub holds_ground: PhxBool,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Def for PhxBodyDef {
    fn defaults() -> Self {
        Body::default().into()
    }
}

/// Fills in the defaults of a `PhxBodyDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_body_def(def: *mut PhxBodyDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxMovementDef {
    pub size: usize,
    /// What each character starts with, or null for the default.
    pub body: *const PhxBodyDef,
    /// The parameter that gets its real speed, or null for `speed` if there is one.
    pub speed_parameter: *const c_char,
    /// Both null, or those that get its velocity to its left and ahead.
    pub left_parameter: *const c_char,
    pub ahead_parameter: *const c_char,
}
def!(PhxMovementDef);

/// Fills in the defaults of a `PhxMovementDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_movement_def(
    def: *mut PhxMovementDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

/// Loops such as an idle, a walk and a run, in place or travelling, in any order.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxLocomotionDef {
    pub size: usize,
    pub name: *const c_char,
    /// Null for `speed`.
    pub parameter: *const c_char,
    /// `clip_count` clips.
    pub clips: *const PhxClip,
    pub clip_count: usize,
    /// Null, or each clip's ground speed. One below 0 is measured.
    pub speeds: *const f32,
    /// Null, or the part of each clip at which the left foot is in the middle of its stance. One below 0 is measured.
    pub phases: *const f32,
}
def!(PhxLocomotionDef);

/// Fills in the defaults of a `PhxLocomotionDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_locomotion_def(
    def: *mut PhxLocomotionDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

/// What was measured of a clip that walks or runs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxGait {
    /// How fast the ground passes under a planted foot. It is 0 for a clip that stands.
    pub speed: f32,
    /// The part of the clip at which the left foot is in the middle of its stance.
    pub phase: f32,
    pub strides: u32,
}

pub type PhxOrderType = u32;
pub const PHX_ORDER_STOP: PhxOrderType = 0;
/// To `vector`. Those with the very same goal pack around it.
pub const PHX_ORDER_GO_TO: PhxOrderType = 1;
/// To `other`, and after it.
pub const PHX_ORDER_CHASE: PhxOrderType = 2;
/// At the offset `vector` from `other`, along that one's axes.
pub const PHX_ORDER_KEEP_SLOT: PhxOrderType = 3;
/// Away from `vector`, until it is `within` from there.
pub const PHX_ORDER_FLEE: PhxOrderType = 4;
/// At the velocity `vector`, as a player's hero.
pub const PHX_ORDER_VELOCITY: PhxOrderType = 5;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxOrderDef {
    pub size: usize,
    pub order: PhxOrderType,
    pub vector: PhxVec3,
    pub other: PhxCharacter,
    /// By default -1, which stands for its body's.
    pub speed: f32,
    /// It has arrived once the rest of its way is no longer. By default 0.1.
    pub within: f32,
}
def!(PhxOrderDef, speed: -1.0, within: 0.1);

/// Fills in the defaults of a `PhxOrderDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_order_def(def: *mut PhxOrderDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// How a mover stands with its order. In an event, it is what has begun.
pub type PhxMoveStatus = u32;
pub const PHX_MOVE_IDLE: PhxMoveStatus = 0;
/// It waits for its route.
pub const PHX_MOVE_PLANNING: PhxMoveStatus = 1;
/// In an event, it has left a link.
pub const PHX_MOVE_MOVING: PhxMoveStatus = 2;
pub const PHX_MOVE_ARRIVED: PhxMoveStatus = 3;
/// It has made next to no headway for three seconds, and goes on trying.
pub const PHX_MOVE_STUCK: PhxMoveStatus = 4;
/// There is no way, the goal is off the level, or the one that it follows is gone.
pub const PHX_MOVE_UNREACHABLE: PhxMoveStatus = 5;
/// It is too far from any walkable point.
pub const PHX_MOVE_OFF_LEVEL: PhxMoveStatus = 6;
pub const PHX_MOVE_ON_LINK: PhxMoveStatus = 7;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxMoverInfo {
    pub status: PhxMoveStatus,
    /// How it really moved in the latest step, without root motion.
    pub velocity: PhxVec3,
    /// With `has_goal`, where it is bound.
    pub goal: PhxVec3,
    pub has_goal: PhxBool,
    /// That of the link that it is on.
    pub link_tag: u8,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxMoveEvent {
    pub character: PhxCharacter,
    /// The link that it has entered or left, or null.
    pub link: PhxLink,
    pub status: PhxMoveStatus,
    pub link_tag: u8,
}

/// Lets the characters of kinds that are made of the model move by orders, and their trees use the movement nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_set_movement(
    model: PhxModel,
    def: *const PhxMovementDef,
) -> PhxStatus {
    call(|| {
        let def = read_def(def, "def")?;
        let mut movement =
            Movement::new(if def.body.is_null() { Body::default() } else { body_of(def.body)? });
        if !def.speed_parameter.is_null() {
            movement =
                movement.with_speed_parameter(string(def.speed_parameter, "speed_parameter")?);
        }
        if !(def.left_parameter.is_null() && def.ahead_parameter.is_null()) {
            movement = movement.with_velocity_parameters([
                string(def.left_parameter, "left_parameter")?,
                string(def.ahead_parameter, "ahead_parameter")?,
            ]);
        }
        model.with(|crowd| Ok(crowd.set_movement(movement)?))
    })
}

/// Adds a blend by speed whose feet grip the ground. It is played like a blend space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_locomotion(
    model: PhxModel,
    def: *const PhxLocomotionDef,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let def = read_def(def, "def")?;
        let clips = array(def.clips, def.clip_count, "clips")?.iter().map(|clip| clip.get());
        let clips = clips.collect::<Result<Vec<_>>>()?;
        let mut blend = LocomotionDef::new(string(def.name, "name")?, clips.iter().copied());
        if !def.parameter.is_null() {
            blend = blend.with_parameter(string(def.parameter, "parameter")?);
        }
        for (values, with) in [def.speeds, def.phases]
            .into_iter()
            .zip([LocomotionDef::with_speed, LocomotionDef::with_phase])
        {
            let values =
                array(values, if values.is_null() { 0 } else { clips.len() }, "speeds or phases")?;
            let given =
                clips.iter().zip(values).filter(|(_, value)| value.is_nan() || **value >= 0.0);
            blend = given.fold(blend, |blend, (&clip, &value)| with(blend, clip, value));
        }
        model.with(|crowd| Ok(crowd.add_locomotion(&blend)?.into()))
    })
}

/// Measures a clip that walks or runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_clip_gait(
    model: PhxModel,
    clip: PhxClip,
    gait: *mut PhxGait,
    size: usize,
) -> PhxStatus {
    answer_sized(gait, size, || {
        let gait = model.clip(clip)?.gait(&*model.skeleton()?)?;
        Ok(PhxGait { speed: gait.speed, phase: gait.phase, strides: gait.strides })
    })
}

/// Replaces its order. Giving the same again changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_order(
    world: PhxWorld,
    character: PhxCharacter,
    def: *const PhxOrderDef,
) -> PhxStatus {
    call(|| {
        let def = read_def(def, "def")?;
        let (vector, other) = (cast(def.vector), def.other.get());
        let orders = [
            Order::STOP,
            Order::go_to(vector),
            Order::chase(other),
            Order::keep_slot(other, vector),
            Order::flee(vector, 0.0),
            Order::velocity(vector),
        ];
        let order = choose(def.order, "PhxOrderType", &orders)?.within(def.within);
        let order = if def.speed == -1.0 { order } else { order.with_speed(def.speed) };
        steer(world, character, |mut it| Ok(it.order(order)?))
    })
}

/// Has it face a place wherever it goes, or with null its way again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_face(
    world: PhxWorld,
    character: PhxCharacter,
    place: *const PhxVec3,
) -> PhxStatus {
    call(|| {
        let place = (!place.is_null()).then(|| read(place, "place")).transpose()?;
        steer(world, character, |mut it| Ok(it.face(place.map(cast))?))
    })
}

/// Gives it another body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_body(
    world: PhxWorld,
    character: PhxCharacter,
    def: *const PhxBodyDef,
) -> PhxStatus {
    call(|| {
        let body = body_of(def)?;
        steer(world, character, |mut it| Ok(it.set_body(body)?))
    })
}

/// Fills a definition with its body, so that you can change a part of that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_body(
    world: PhxWorld,
    character: PhxCharacter,
    def: *mut PhxBodyDef,
    size: usize,
) -> PhxStatus {
    answer_sized(def, size, || Ok(PhxBodyDef { size, ..mover_of(world, character)?.body().into() }))
}

/// How it stands with its order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_mover(
    world: PhxWorld,
    character: PhxCharacter,
    info: *mut PhxMoverInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let mover = mover_of(world, character)?;
        Ok(PhxMoverInfo {
            status: match mover.status() {
                MoveStatus::Idle => PHX_MOVE_IDLE,
                MoveStatus::Planning => PHX_MOVE_PLANNING,
                MoveStatus::Moving => PHX_MOVE_MOVING,
                MoveStatus::Arrived => PHX_MOVE_ARRIVED,
                MoveStatus::Stuck => PHX_MOVE_STUCK,
                MoveStatus::Unreachable => PHX_MOVE_UNREACHABLE,
                MoveStatus::OffLevel => PHX_MOVE_OFF_LEVEL,
                MoveStatus::OnLink => PHX_MOVE_ON_LINK,
            },
            velocity: cast(mover.velocity()),
            goal: cast(mover.goal().unwrap_or_default()),
            has_goal: mover.goal().is_some().into(),
            link_tag: mover.link_tag().unwrap_or(0),
        })
    })
}

/// Lists the points of its way ahead, as far as it knows that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_route(
    world: PhxWorld,
    character: PhxCharacter,
    points: *mut PhxVec3,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let route = Vec::from_iter(world.read()?.world.route(character.get())?.map(cast));
        write_list(route.into_iter(), (points, size_of::<PhxVec3>(), capacity), count)
    })
}

/// Lists those of the latest step, by kind and then by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_move_events(
    world: PhxWorld,
    events: *mut PhxMoveEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let items = record.world.events().moves().iter().map(|event| {
            let (status, link, link_tag) = match event.kind {
                MoveEventKind::Arrived => (PHX_MOVE_ARRIVED, 0, 0),
                MoveEventKind::Stuck => (PHX_MOVE_STUCK, 0, 0),
                MoveEventKind::Unreachable => (PHX_MOVE_UNREACHABLE, 0, 0),
                MoveEventKind::OffLevel => (PHX_MOVE_OFF_LEVEL, 0, 0),
                MoveEventKind::EnteredLink(link, tag) => (PHX_MOVE_ON_LINK, link.to_bits(), tag),
                MoveEventKind::LeftLink(link, tag) => (PHX_MOVE_MOVING, link.to_bits(), tag),
            };
            PhxMoveEvent {
                character: cast(event.mover),
                link: PhxLink { id: link },
                status,
                link_tag,
            }
        });
        write_list(items, (events, size, capacity), count)
    })
}

unsafe fn mover_of(world: PhxWorld, character: PhxCharacter) -> Result<crate::navigation::Mover> {
    match world {
        BLOCK_WORLD => steer(world, character, |it| Ok(*it.mover()?)),
        _ => Ok(*world.read()?.world.mover(character.get())?),
    }
}

unsafe fn body_of(def: *const PhxBodyDef) -> Result<Body> {
    let def = read_def(def, "body")?;
    let body = Body::default().with_radius(def.radius).with_mass(def.mass).with_speed(def.speed);
    let body = body.with_acceleration(def.acceleration).with_turn_rate(def.turn_rate);
    Ok(body.with_solid(def.solid != 0).with_holding_ground(def.holds_ground != 0))
}

impl From<Body> for PhxBodyDef {
    fn from(body: Body) -> Self {
        Self {
            size: size_of::<Self>(),
            radius: body.radius(),
            mass: body.mass(),
            speed: body.speed(),
            acceleration: body.acceleration(),
            turn_rate: body.turn_rate(),
            solid: body.is_solid().into(),
            holds_ground: body.holds_ground().into(),
        }
    }
}
