//! Inside a node's callback
//!
//! These calls take the block of the callback that is running on this thread. Each array has
//! `PHX_BLOCK` elements, and only those of the mask are written.

use std::cell::Cell;
use std::ptr;

use super::*;
use crate::Handle;
use crate::animation::{Character, Characters, Crowd};
use crate::behavior::{Block, Branch, Outcome, Status};
use crate::world::{Probe, Proximity};

/// Each agent's id.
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

/// Each agent's team.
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
        let lent = lent(Some(block))?;
        let node = lent.node;
        let missing = || Error::argument(format_args!("the node has no event {event}"));
        let name = node.events.get(event as usize).ok_or_else(missing)?;
        let value = if value.is_null() { None } else { read(value, "value")?.get()? };
        lent.with(|native, _| {
            native.only(agents).agents().for_each(|agent| native.emit(agent, name, value.clone()))
        });
        Ok(())
    })
}

/// Who gave which answer. This layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PhxAnswers {
    pub success: u64,
    pub failure: u64,
    pub running: u64,
    pub skipped: u64,
}

/// In the tick of a decorator or a composite, ticks a child for those of the mask who are in `agents`. Children count from 0. Ports and roots are
/// stored before it and loaded again after it. For an agent whose run the node ends, children that still run are halted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_block_tick_child(
    block: *const PhxBlock,
    child: usize,
    agents: u64,
    answers: *mut PhxAnswers,
) -> PhxStatus {
    answer(answers, || {
        let outcome =
            lent(Some(block))?.reach_child(child, |children| children.tick(child, agents))?;
        let [success, failure, running, skipped] =
            [Status::Success, Status::Failure, Status::Running, Status::Skipped]
                .map(|it| outcome.mask(it));
        Ok(PhxAnswers { success, failure, running, skipped })
    })
}

/// Halts a child for those of `agents` that it is running for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_block_halt_child(
    block: *const PhxBlock,
    child: usize,
    agents: u64,
) -> PhxStatus {
    call(|| lent(Some(block))?.reach_child(child, |children| children.halt(child, agents)))
}

/// Those of the mask for whom a child is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_block_child_running(
    block: *const PhxBlock,
    child: usize,
    agents: *mut u64,
) -> PhxStatus {
    answer(agents, || Ok(lent(Some(block))?.children(child)?.running(child)))
}

/// Stands for the block that is running on this thread. Its row is beyond every world's.
pub(super) const BLOCK_WORLD: PhxWorld = PhxWorld { id: u64::MAX };

/// The agents of a leaf or of a branch.
pub(super) trait Access {
    fn with(&mut self, work: &mut dyn FnMut(&mut Block, &mut Characters));

    fn children(&mut self) -> Option<&mut dyn Children> {
        None
    }
}

pub(super) trait Children {
    fn count(&self) -> usize;
    fn running(&self, child: usize) -> u64;
    fn tick(&mut self, child: usize, agents: u64) -> Outcome;
    fn halt(&mut self, child: usize, agents: u64);
}

impl Access for (&mut Block<'_>, &mut Characters<'_>) {
    fn with(&mut self, work: &mut dyn FnMut(&mut Block, &mut Characters)) {
        work(self.0, self.1);
    }
}

pub(super) struct Parent<'a, 'c, B>(pub &'a mut B, pub std::marker::PhantomData<Characters<'c>>);

impl<'c, B: Branch<Characters<'c>, ()>> Access for Parent<'_, 'c, B> {
    fn with(&mut self, work: &mut dyn FnMut(&mut Block, &mut Characters)) {
        let (mut native, characters) = self.0.data();
        work(&mut native, characters);
    }

    fn children(&mut self) -> Option<&mut dyn Children> {
        Some(self)
    }
}

impl<'c, B: Branch<Characters<'c>, ()>> Children for Parent<'_, 'c, B> {
    fn count(&self) -> usize {
        self.0.child_count()
    }

    fn running(&self, child: usize) -> u64 {
        self.0.running(child)
    }

    fn tick(&mut self, child: usize, agents: u64) -> Outcome {
        self.0.tick(child, agents)
    }

    fn halt(&mut self, child: usize, agents: u64) {
        self.0.halt(child, agents);
    }
}

struct Lent<'a> {
    block: *const PhxBlock,
    agents: &'a mut dyn Access,
    node: &'a EngineNode,
    staging: Staging,
    /// It stays set if a child panics.
    is_in_child: bool,
}

impl Lent<'_> {
    fn with<T>(&mut self, work: impl FnOnce(&mut Block, &mut Characters) -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.agents.with(&mut |native, characters| {
            result = work.take().map(|work| work(native, characters))
        });
        result.expect("the work has been done")
    }

    fn children(&mut self, child: usize) -> Result<&mut dyn Children> {
        self.agents.children().filter(|it| child < it.count()).ok_or_else(|| {
            Error::argument(format_args!("the node has no child {child} in this call"))
        })
    }

    unsafe fn reach_child<T>(
        &mut self,
        child: usize,
        work: impl FnOnce(&mut dyn Children) -> T,
    ) -> Result<T> {
        self.children(child)?;
        let Self { node, staging, .. } = *self;
        self.with(|native, characters| node.store(staging, native, characters));
        self.is_in_child = true;
        let result = work(self.children(child)?);
        self.is_in_child = false;
        self.with(|native, characters| node.load(staging, native, characters));
        Ok(result)
    }
}

thread_local! {
    /// The `Lent` of the innermost callback on this thread's stack, or null.
    static RUNNING: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

/// Lets the calls that `callback` makes reach the block.
pub(super) fn lend_block(
    block: *const PhxBlock,
    agents: &mut dyn Access,
    (node, staging): (&EngineNode, Staging),
    callback: impl FnOnce(),
) {
    struct Restore(*mut c_void);
    impl Drop for Restore {
        fn drop(&mut self) {
            RUNNING.set(self.0);
        }
    }
    let mut lent = Lent { block, agents, node, staging, is_in_child: false };
    let _outer = Restore(RUNNING.replace((&raw mut lent).cast()));
    callback();
    assert!(!lent.is_in_child, "a child of a node panicked");
}

/// The result must not outlast the exported call that asks for it, and a child's callback gets another.
unsafe fn lent<'a>(block: Option<*const PhxBlock>) -> Result<&'a mut Lent<'a>> {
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
    let lent = lent(Some(block))?;
    check_pointer(out, "the output")?;
    lent.with(|native, _| {
        native.agents().for_each(|agent| out.add(agent).write(value(native, agent)))
    });
    Ok(())
}

/// Reads a character: in its crowd, beside other readers, or else in the running block.
pub(super) unsafe fn look<T>(
    world: PhxWorld,
    character: PhxCharacter,
    in_crowd: impl FnOnce(&Crowd, Handle) -> Result<T>,
    in_block: impl FnOnce(Character) -> Result<T>,
) -> Result<T> {
    if world == BLOCK_WORLD {
        return steer(world, character, in_block);
    }
    let (record, character) = (world.read()?, character.get());
    record.world.root(character)?;
    in_crowd(record.world.kind(character)?.crowd(), character)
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
    let (lent, agent) = (lent(None)?, character.row as usize % PHX_BLOCK);
    let staged = lent.staging.roots.map(|roots| roots.add(agent));
    lent.with(|native, characters| {
        if native.mask() >> agent & 1 == 0 || native.handle(agent) != character.get() {
            return Err(Error::new(PHX_STALE_ID, "that character is not in the block's mask"));
        }
        let Some(staged) = staged else { return work(characters.at(agent)) };
        characters.roots_mut()[agent] = staged.read();
        let result = work(characters.at(agent));
        staged.write(characters.roots()[agent]);
        result
    })
}

pub(super) unsafe fn ask_in_block<T>(ask: impl FnOnce(&Proximity, &Block) -> T) -> Result<T> {
    let lent = lent(None)?;
    let proximity = lent
        .node
        .proximity
        .ok_or_else(|| Error::argument("the node's definition lacks PHX_USES_QUERIES"))?;
    Ok(lent.with(|native, _| ask(&proximity, native)))
}

pub(super) unsafe fn probe_in_block<T>(ask: impl FnOnce(&Probe, &Block) -> Result<T>) -> Result<T> {
    let lent = lent(None)?;
    let probe = lent
        .node
        .probe
        .ok_or_else(|| Error::argument("the node's definition lacks PHX_USES_POSES"))?;
    lent.with(|native, _| ask(&probe, native))
}
