//! Inside a node's callback
//!
//! These calls take the batch of the callback that is running on this thread. Each array has
//! `PHX_BLOCK` elements, and only those of the mask are written.

use std::cell::Cell;
use std::ptr;

use super::*;
use crate::animation::{Character, Characters};
use crate::behavior::Block;
use crate::blackboard::Text;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_batch_characters(
    batch: *const PhxBatch,
    characters: *mut PhxCharacter,
) -> PhxStatus {
    call(|| fill(batch, characters, |block, agent| cast(block.handle(agent))))
}

/// In a tick, the time since each agent last thought.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_batch_seconds(batch: *const PhxBatch, seconds: *mut f32) -> PhxStatus {
    call(|| fill(batch, seconds, |block, agent| block.dt(agent).as_secs_f32()))
}

/// The next number of each agent's own stream, from 0 to below 1. Snapshots hold the streams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_batch_random(batch: *const PhxBatch, numbers: *mut f32) -> PhxStatus {
    call(|| fill(batch, numbers, |block, agent| block.random(agent).real(0.0, 1.0)))
}

/// Makes a `PhxTreeEvent` for each agent of the mask that is in `agents`. `event` is an index into the
/// node's `events`, and `value` may be null. It is how a node acts on others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_batch_emit(
    batch: *const PhxBatch,
    agents: u64,
    event: u32,
    value: *const PhxValue,
) -> PhxStatus {
    call(|| {
        let Lent { block, events, .. } = lent(Some(batch))?;
        let missing = || Error::argument(format_args!("the node has no event {event}"));
        let name = events.get(event as usize).ok_or_else(missing)?;
        let value = if value.is_null() { None } else { read(value, "value")?.get()? };
        block.only(agents).agents().for_each(|agent| block.emit(agent, name, value.clone()));
        Ok(())
    })
}

/// Stands for the batch that is running on this thread. Its row is beyond every world's.
pub(super) const BATCH_WORLD: PhxWorld = PhxWorld { id: u64::MAX };

struct Lent<'a, 'b, 'c> {
    batch: *const PhxBatch,
    block: &'a mut Block<'b>,
    characters: &'a mut Characters<'c>,
    events: &'a [Text],
}

thread_local! {
    /// The `Lent` of the innermost callback on this thread's stack, or null.
    static RUNNING: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

/// Lets the calls that `callback` makes reach a block.
pub(super) fn lend_batch(
    batch: *const PhxBatch,
    block: &mut Block,
    characters: &mut Characters,
    events: &[Text],
    callback: impl FnOnce(),
) {
    struct Restore(*mut c_void);
    impl Drop for Restore {
        fn drop(&mut self) {
            RUNNING.set(self.0);
        }
    }
    let mut lent = Lent { batch, block, characters, events };
    let _outer = Restore(RUNNING.replace((&raw mut lent).cast()));
    callback();
}

/// The result must not outlast the exported call that asks for it, which runs no callback.
unsafe fn lent<'a>(batch: Option<*const PhxBatch>) -> Result<&'a mut Lent<'a, 'a, 'a>> {
    batch.map(|batch| check_pointer(batch, "batch")).transpose()?;
    let lent = RUNNING.get().cast::<Lent>().as_mut();
    lent.filter(|lent| batch.is_none_or(|batch| batch == lent.batch))
        .ok_or_else(|| Error::new(PHX_STALE_ID, "that batch is not running on this thread"))
}

unsafe fn fill<T>(
    batch: *const PhxBatch,
    out: *mut T,
    mut value: impl FnMut(&mut Block, usize) -> T,
) -> Result {
    let block = &mut *lent(Some(batch))?.block;
    check_pointer(out, "the output")?;
    block.agents().for_each(|agent| out.add(agent).write(value(block, agent)));
    Ok(())
}

/// Reaches a character through a world, or through the running batch.
#[inline]
pub(super) unsafe fn steer<T>(
    world: PhxWorld,
    character: PhxCharacter,
    work: impl FnOnce(Character) -> Result<T>,
) -> Result<T> {
    if world != BATCH_WORLD {
        return work(world.lock()?.world.character(character.get())?);
    }
    let (Lent { block, characters, .. }, agent) = (lent(None)?, character.row as usize % PHX_BLOCK);
    if block.mask() >> agent & 1 == 0 || block.handle(agent) != character.get() {
        return Err(Error::new(PHX_STALE_ID, "that character is not in the batch's mask"));
    }
    work(characters.at(agent))
}
