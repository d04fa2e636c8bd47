//! Running trees: pause, reset and reload
//!
//! Those calls that take a kind and `count` of its characters act on the whole kind if `characters` is
//! null and `count` is `PHX_EVERYONE`. They call your nodes on the calling thread.

use super::*;
use crate::animation::Characters;
use crate::behavior::{Agents, AgentsError, NodeId, Reset, Signal, Status, Who};

pub const PHX_EVERYONE: u32 = 0xFFFF_FFFF;

/// What a node last answered.
pub type PhxAnswer = u32;
/// It has not run, or was halted.
pub const PHX_ANSWER_NONE: PhxAnswer = 0;
pub const PHX_ANSWER_SUCCESS: PhxAnswer = 1;
pub const PHX_ANSWER_FAILURE: PhxAnswer = 2;
pub const PHX_ANSWER_RUNNING: PhxAnswer = 3;
pub const PHX_ANSWER_SKIPPED: PhxAnswer = 4;

/// Stops ticking their trees, whose timed nodes stand still. Their animation goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_pause(
    world: PhxWorld,
    kind: PhxKind,
    characters: *const PhxCharacter,
    count: u32,
) -> PhxStatus {
    act(world, kind, (characters, count), |agents, who, columns| agents.pause(who, columns, &()))
}

/// Lets their trees go on from where they were paused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_resume(
    world: PhxWorld,
    kind: PhxKind,
    characters: *const PhxCharacter,
    count: u32,
) -> PhxStatus {
    act(world, kind, (characters, count), |agents, who, columns| agents.resume(who, columns, &()))
}

/// Halts their trees and returns them to their first state, and with `variables` their own variables too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_reset(
    world: PhxWorld,
    kind: PhxKind,
    characters: *const PhxCharacter,
    count: u32,
    variables: PhxBool,
) -> PhxStatus {
    let what = if variables == 0 { Reset::Tree } else { Reset::TreeAndBlackboard };
    act(world, kind, (characters, count), |agents, who, columns| {
        agents.reset(who, what, columns, &())
    })
}

/// Halts one branch, which its parent starts again on the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_halt(
    world: PhxWorld,
    kind: PhxKind,
    characters: *const PhxCharacter,
    count: u32,
    node: PhxTreeNode,
) -> PhxStatus {
    let node = NodeId::from_bits(node.id);
    act(world, kind, (characters, count), |agents, who, columns| {
        agents.halt(who, node, columns, &())
    })
}

/// Swaps in a changed tree. Agents that run only in unchanged nodes go on. After a failure the old one stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_reload_tree(
    world: PhxWorld,
    kind: PhxKind,
    tree: PhxTree,
) -> PhxStatus {
    call(|| {
        let (Record { world, kinds, .. }, kind) = (&mut *world.lock()?, kind.get()?);
        let (own, tree) = (world.kind(kind)?, TREES.get(tree.id)?);
        let record = kinds[kind.index()].as_mut().expect("each kind has a record");
        world.reload(kind, &tree.trees, &record.registry(own))?;
        record.tree = Some(tree);
        Ok(())
    })
}

/// The first node with this name, or else the first of this type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_find_node(
    world: PhxWorld,
    kind: PhxKind,
    name: *const c_char,
    node: *mut PhxTreeNode,
) -> PhxStatus {
    answer(node, || {
        let name = string(name, "name")?;
        let found = world.read()?.world.kind(kind.get()?)?.agents().tree().find(name);
        let missing = || Error::new(PHX_NOT_FOUND, format_args!("there is no node `{name}`"));
        Ok(PhxTreeNode { id: found.ok_or_else(missing)?.to_bits() })
    })
}

/// A null `node` stands for the root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_answer(
    world: PhxWorld,
    character: PhxCharacter,
    node: PhxTreeNode,
    latest: *mut PhxAnswer,
) -> PhxStatus {
    answer(latest, || {
        let (record, character) = (world.read()?, character.get());
        let agents = record.world.kind(character)?.agents();
        let status = match node.id {
            0 => agents.status(character)?,
            id => agents.node_status(character, NodeId::from_bits(id))?,
        };
        Ok(match status {
            None => PHX_ANSWER_NONE,
            Some(Status::Success) => PHX_ANSWER_SUCCESS,
            Some(Status::Failure) => PHX_ANSWER_FAILURE,
            Some(Status::Running) => PHX_ANSWER_RUNNING,
            Some(Status::Skipped) => PHX_ANSWER_SKIPPED,
        })
    })
}

/// Lets a character think only in every so many steps, from 1 to 1,024. That changes the simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_think_interval(
    world: PhxWorld,
    character: PhxCharacter,
    steps: u32,
) -> PhxStatus {
    let character = character.get();
    call(|| {
        Ok(world
            .lock()?
            .world
            .kind_mut(character)?
            .agents_mut()
            .set_interval(character, steps as usize)?)
    })
}

/// Sends a `PHX_HOOK_SIGNAL`, before the next tick, to its nodes that are running or ran in the latest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_post(
    world: PhxWorld,
    character: PhxCharacter,
    id: u32,
    data: u64,
) -> PhxStatus {
    let (character, signal) = (character.get(), Signal::Custom { id, data });
    call(|| Ok(world.lock()?.world.kind_mut(character)?.agents_mut().post(character, signal)?))
}

unsafe fn act(
    world: PhxWorld,
    kind: PhxKind,
    (characters, count): (*const PhxCharacter, u32),
    work: impl FnOnce(&mut Agents<AnyNode>, Who, Characters) -> std::result::Result<(), AgentsError>,
) -> PhxStatus {
    call(|| {
        let who = match count {
            PHX_EVERYONE if characters.is_null() => Who::All,
            PHX_EVERYONE => {
                return Err(Error::argument("with PHX_EVERYONE, characters must be null"));
            }
            _ => Who::Some(array(characters.cast(), count as usize, "characters")?),
        };
        let mut record = world.lock()?;
        let (agents, columns, _) = record.world.tree_mut(kind.get()?)?;
        Ok(work(agents, who, columns)?)
    })
}
