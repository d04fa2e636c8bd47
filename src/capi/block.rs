//! Inside a node's callback
//!
//! These calls take the block of the callback that is running on this thread. Each array has
//! `PHX_BLOCK` elements, and only those of the mask are written.

use std::cell::Cell;
use std::ptr;

use super::*;
use crate::animation::{Character, Characters};
use crate::behavior::Block;
use crate::math::Affine;
use crate::world::Proximity;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_block_characters(
    block: *const PhxBlock,
    characters: *mut PhxCharacter,
) -> PhxStatus {
    call(|| fill(block, characters, |native, agent| cast(native.handle(agent))))
}

/// In a tick, the time since each agent last thought.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_block_dt(block: *const PhxBlock, seconds: *mut f32) -> PhxStatus {
    call(|| fill(block, seconds, |native, agent| native.dt(agent).as_secs_f32()))
}

/// The next number of each agent's own stream, from 0 to below 1. Snapshots hold the streams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_block_random(block: *const PhxBlock, numbers: *mut f32) -> PhxStatus {
    call(|| fill(block, numbers, |native, agent| native.random(agent).real(0.0, 1.0)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_block_teams(block: *const PhxBlock, teams: *mut u16) -> PhxStatus {
    call(|| fill(block, teams, |native, agent| native.team(agent)))
}

/// Makes a `PhxTreeEvent` for each agent of the mask that is in `agents`. `event` is an index into the
/// node's `events`, and `value` may be null. It is how a node acts on others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_block_emit(
    block: *const PhxBlock,
    agents: u64,
    event: u32,
    value: *const PhxValue,
) -> PhxStatus {
    call(|| {
        let Lent { native, node, .. } = lent(Some(block))?;
        let missing = || Error::argument(format_args!("the node has no event {event}"));
        let name = node.events.get(event as usize).ok_or_else(missing)?;
        let value = if value.is_null() { None } else { read(value, "value")?.get()? };
        native.only(agents).agents().for_each(|agent| native.emit(agent, name, value.clone()));
        Ok(())
    })
}

/// Stands for the block that is running on this thread. Its row is beyond every world's.
pub(super) const BLOCK_WORLD: PhxWorld = PhxWorld { id: u64::MAX };

struct Lent<'a, 'b, 'c> {
    block: *const PhxBlock,
    native: &'a mut Block<'b>,
    characters: &'a mut Characters<'c>,
    node: &'a EngineNode,
    /// What the callback has for `roots`, if the kind has too few rows for a whole block.
    staged_roots: Option<*mut Affine>,
}

thread_local! {
    /// The `Lent` of the innermost callback on this thread's stack, or null.
    static RUNNING: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

/// Lets the calls that `callback` makes reach the block.
pub(super) fn lend_block(
    block: *const PhxBlock,
    (native, characters): (&mut Block, &mut Characters),
    node: &EngineNode,
    staged_roots: Option<*mut Affine>,
    callback: impl FnOnce(),
) {
    struct Restore(*mut c_void);
    impl Drop for Restore {
        fn drop(&mut self) {
            RUNNING.set(self.0);
        }
    }
    let mut lent = Lent { block, native, characters, node, staged_roots };
    let _outer = Restore(RUNNING.replace((&raw mut lent).cast()));
    callback();
}

/// The result must not outlast the exported call that asks for it, which runs no callback.
unsafe fn lent<'a>(block: Option<*const PhxBlock>) -> Result<&'a mut Lent<'a, 'a, 'a>> {
    block.map(|block| check_pointer(block, "block")).transpose()?;
    let lent = RUNNING.get().cast::<Lent>().as_mut();
    lent.filter(|lent| block.is_none_or(|block| block == lent.block))
        .ok_or_else(|| Error::new(PHX_STALE_ID, "that block is not running on this thread"))
}

unsafe fn fill<T>(
    block: *const PhxBlock,
    out: *mut T,
    mut value: impl FnMut(&mut Block, usize) -> T,
) -> Result {
    let native = &mut *lent(Some(block))?.native;
    check_pointer(out, "the output")?;
    native.agents().for_each(|agent| out.add(agent).write(value(native, agent)));
    Ok(())
}

/// Reaches a character through a world, or through the running block.
#[inline]
pub(super) unsafe fn steer<T>(
    world: PhxWorld,
    character: PhxCharacter,
    work: impl FnOnce(Character) -> Result<T>,
) -> Result<T> {
    if world != BLOCK_WORLD {
        return work(world.lock()?.world.character(character.get())?);
    }
    let (Lent { native, characters, staged_roots, .. }, agent) =
        (lent(None)?, character.row as usize % PHX_BLOCK);
    if native.mask() >> agent & 1 == 0 || native.handle(agent) != character.get() {
        return Err(Error::new(PHX_STALE_ID, "that character is not in the block's mask"));
    }
    let Some(staged) = staged_roots.map(|roots| roots.add(agent)) else {
        return work(characters.at(agent));
    };
    characters.roots_mut()[agent] = staged.read();
    let result = work(characters.at(agent));
    staged.write(characters.roots()[agent]);
    result
}

pub(super) unsafe fn ask_in_block<T>(ask: impl FnOnce(&Proximity, &Block) -> T) -> Result<T> {
    let Lent { native, node, .. } = lent(None)?;
    let undeclared = || Error::argument("the node's definition lacks PHX_USES_QUERIES");
    Ok(ask(node.proximity.as_ref().ok_or_else(undeclared)?, native))
}
