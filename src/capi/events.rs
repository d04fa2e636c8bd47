//! Timers and events
//!
//! The lists are those of the latest step. Their texts last until the world's next step or restore.

use super::*;
use crate::behavior::EventKind;
use crate::blackboard::Value;
use crate::timer::TimerHandle;
use crate::world::TimerDef;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxTimerDef {
    pub size: usize,
    /// It fires at the start of this many steps from now. 0 counts as 1.
    pub steps: u64,
    /// If it is not 0, again after every so many.
    pub repeat: u64,
    /// If it is not null, the timer ends with it, and also reaches its nodes as a signal.
    pub owner: PhxCharacter,
    /// Yours, as `id` is.
    pub data: u64,
    pub id: u32,
}
def!(PhxTimerDef);

/// Fills in the defaults of a `PhxTimerDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_timer_def(def: *mut PhxTimerDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxTimerEvent {
    pub timer: PhxTimer,
    pub owner: PhxCharacter,
    pub data: u64,
    pub id: u32,
}

/// A character crossed an event of a clip.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxClipEvent {
    pub character: PhxCharacter,
    pub event: PhxEventId,
    pub clip: PhxClip,
    pub layer: PhxLayer,
    pub time: f32,
    pub weight: f32,
    /// Whether the clip is the heaviest of its blend. Take these to hear each footstep once.
    pub leading: PhxBool,
}

/// From an `Emit` or `Log` node, or from `phx_block_emit`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxTreeEvent {
    pub character: PhxCharacter,
    pub node: PhxTreeNode,
    /// The event's name, or the log's message if that is a text.
    pub name: PhxText,
    /// Or else the log's message if that is no text.
    pub value: PhxValue,
    pub is_log: PhxBool,
}

/// Something went wrong for one character, such as a script's fault. The step went on.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxErrorEvent {
    pub character: PhxCharacter,
    /// It lasts until this thread's next call of `phx_world_error_events` on the world.
    pub message: PhxText,
}

/// Starts a timer, which makes a `PhxTimerEvent` when it fires.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_timer_schedule(
    world: PhxWorld,
    def: *const PhxTimerDef,
    timer: *mut PhxTimer,
) -> PhxStatus {
    answer(timer, || {
        let def = read_def(def, "def")?;
        let timer =
            TimerDef::after(def.steps, def.id).with_data(def.data).with_owner(def.owner.get());
        let timer = if def.repeat == 0 { timer } else { timer.repeating(def.repeat) };
        Ok(PhxTimer { id: world.lock()?.world.schedule(timer)?.to_bits() })
    })
}

/// A timer that has ended is stale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_timer_cancel(world: PhxWorld, timer: PhxTimer) -> PhxStatus {
    call(|| {
        let was_running = world.lock()?.world.cancel(TimerHandle::from_bits(timer.id));
        was_running.then_some(()).ok_or_else(|| stale("timer", timer.id))
    })
}

/// The steps until it next fires.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_timer_remaining(
    world: PhxWorld,
    timer: PhxTimer,
    steps: *mut u64,
) -> PhxStatus {
    answer(steps, || {
        let steps = world.read()?.world.remaining(TimerHandle::from_bits(timer.id));
        steps.ok_or_else(|| stale("timer", timer.id))
    })
}

/// Lists them in the order in which they fired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_timer_events(
    world: PhxWorld,
    events: *mut PhxTimerEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let items = record.world.events().timers().iter().map(|event| PhxTimerEvent {
            timer: PhxTimer { id: event.timer.to_bits() },
            owner: cast(event.owner),
            data: event.data,
            id: event.id,
        });
        write_list(items, (events, size, capacity), count)
    })
}

/// Lists them by kind, then by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_clip_events(
    world: PhxWorld,
    events: *mut PhxClipEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let items = record.world.events().clips().iter().map(|event| PhxClipEvent {
            character: cast(event.character),
            event: event.event.into(),
            clip: event.clip.into(),
            layer: event.layer.into(),
            time: event.time,
            weight: event.weight,
            leading: event.leading.into(),
        });
        write_list(items, (events, size, capacity), count)
    })
}

/// Lists them by kind, then by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_tree_events(
    world: PhxWorld,
    events: *mut PhxTreeEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let items = record.world.events().trees().iter().map(|event| {
            let (name, value) = match &event.kind {
                EventKind::Emit { event: name, value }
                | EventKind::Log { message: Value::Text(name), value } => {
                    (name.as_str(), value.as_ref())
                }
                EventKind::Log { message, value } => ("", value.as_ref().or(Some(message))),
                EventKind::Fault(_) | EventKind::Effect(_) => ("", None),
            };
            PhxTreeEvent {
                character: cast(event.agent),
                node: PhxTreeNode { id: event.node.to_bits() },
                name: name.into(),
                value: PhxValue::lend(value),
                is_log: matches!(event.kind, EventKind::Log { .. }).into(),
            }
        });
        write_list(items, (events, size, capacity), count)
    })
}

/// Lists those of perception, of trees, of their effects, and of state machines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_error_events(
    world: PhxWorld,
    events: *mut PhxErrorEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let errors = record.world.events().errors();
        record.lend(|lent| {
            lent.errors = errors.iter().map(|error| record.world.explain(error)).collect();
            let items = errors.iter().zip(&lent.errors).map(|(error, message)| PhxErrorEvent {
                character: cast(error.character()),
                message: message.as_str().into(),
            });
            write_list(items, (events, size, capacity), count)
        })
    })
}
