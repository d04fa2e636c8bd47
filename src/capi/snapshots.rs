//! Snapshots

use super::*;
use crate::snapshot::{Outcome, Snapshot};

/// What became of something in a saved game that the world does not have in the same form.
pub type PhxOutcome = u32;
/// Its saved state is gone.
pub const PHX_OUTCOME_DROPPED: PhxOutcome = 0;
/// Those who were running it start their tree again.
pub const PHX_OUTCOME_RESTARTED: PhxOutcome = 1;
/// Its saved state goes on under the new definition.
pub const PHX_OUTCOME_KEPT: PhxOutcome = 2;
/// Its values were converted to the new type.
pub const PHX_OUTCOME_CONVERTED: PhxOutcome = 3;

/// Its texts and characters last until the world's next load, restore or `phx_world_load_report`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxAdjustment {
    /// All of it in a sentence.
    pub message: PhxText,
    /// The name of its kind, or nothing if it is the world's.
    pub kind: PhxText,
    /// Such as `kind`, `clip`, `variable` or `node`.
    pub what: PhxText,
    pub name: PhxText,
    /// `character_count` characters that restart, or that are gone with their kind.
    pub characters: *const PhxCharacter,
    pub character_count: usize,
    pub outcome: PhxOutcome,
}

/// Lists the bytes of all that changes in the world. Save between steps, and keep the buffer: asking
/// for the count costs as much as saving.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_save(
    world: PhxWorld,
    bytes: *mut c_void,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let Record { world, snapshots, .. } = &*world.read()?;
        snapshots.with(|snapshot| {
            world.save(snapshot);
            write_bytes(snapshot, bytes.cast(), capacity, count)
        })
    })
}

/// Goes back to `count` saved bytes, in a world with the same kinds. After a failure it is unchanged.
/// No node is told.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_restore(
    world: PhxWorld,
    bytes: *const c_void,
    count: usize,
) -> PhxStatus {
    call(|| Ok(world.lock()?.world.restore(array(bytes.cast(), count, "bytes")?)?))
}

/// Opens a saved game of `count` bytes, which may be from before a patch. Kinds, clips and variables are
/// matched by name. Those who were in a changed branch are halted, which calls your nodes, and start
/// again. After a failure the world is unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_load(
    world: PhxWorld,
    bytes: *const c_void,
    count: usize,
) -> PhxStatus {
    call(|| Ok(world.lock()?.world.load(array(bytes.cast(), count, "bytes")?).map(drop)?))
}

/// Lists what the latest load or restore dropped, restarted or converted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_load_report(
    world: PhxWorld,
    adjustments: *mut PhxAdjustment,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let all = record.world.load_report().adjustments();
        record.lend(|lent| {
            lent.report = all.iter().map(ToString::to_string).collect();
            let items = all.iter().zip(&lent.report).map(|(it, message)| PhxAdjustment {
                message: message.as_str().into(),
                kind: it.kind.as_str().into(),
                what: it.what.into(),
                name: it.name.as_str().into(),
                characters: it.characters.as_ptr().cast(),
                character_count: it.characters.len(),
                outcome: match it.outcome {
                    Outcome::Dropped => PHX_OUTCOME_DROPPED,
                    Outcome::Restarted => PHX_OUTCOME_RESTARTED,
                    Outcome::Kept => PHX_OUTCOME_KEPT,
                    Outcome::Converted => PHX_OUTCOME_CONVERTED,
                },
            });
            write_list(items, (adjustments, size, capacity), count)
        })
    })
}

/// The id that a character of the latest loaded game has now, or null if its kind is gone. It differs only
/// where the kinds are in another order. Pass the ids that you saved yourself through it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_loaded_character(
    world: PhxWorld,
    saved: PhxCharacter,
    character: *mut PhxCharacter,
) -> PhxStatus {
    answer(character, || Ok(cast(world.read()?.world.load_report().handle(saved.get()))))
}

/// A hash of the simulation that is the same on every machine, and leaves out what a camera decides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_state_hash(world: PhxWorld, hash: *mut u64) -> PhxStatus {
    answer(hash, || Ok(world.read()?.world.state_hash()))
}

/// Lists the bytes of a sentence, with its NUL, on where two snapshots first differ. It is empty if they agree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_snapshot_difference(
    first: *const c_void,
    first_count: usize,
    second: *const c_void,
    second_count: usize,
    text: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let first = Snapshot::open(array(first.cast(), first_count, "first")?)?;
        let second = Snapshot::open(array(second.cast(), second_count, "second")?)?;
        let words = first.first_difference(&second).map(|found| found.to_string());
        write_bytes((words.unwrap_or_default() + "\0").as_bytes(), text.cast(), capacity, count)
    })
}

/// As `write_list`, in one copy.
pub(super) unsafe fn write_bytes(
    bytes: &[u8],
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> Result {
    check_pointer(count, "count")?;
    count.write(bytes.len());
    if !out.is_null() || capacity > 0 {
        check_pointer(out, "the buffer")?;
        check_room(capacity, bytes.len(), "the buffer")?;
        out.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
    Ok(())
}
