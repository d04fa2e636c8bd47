//! Snapshots

use super::*;
use crate::snapshot::Snapshot;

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
        let Record { world, snapshot, .. } = &mut *world.lock()?;
        world.save(snapshot);
        write_bytes(snapshot, bytes.cast(), capacity, count)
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

/// A hash of the simulation that is the same on every machine, and leaves out what a camera decides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_state_hash(world: PhxWorld, hash: *mut u64) -> PhxStatus {
    answer(hash, || Ok(world.lock()?.world.state_hash()))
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
unsafe fn write_bytes(bytes: &[u8], out: *mut u8, capacity: usize, count: *mut usize) -> Result {
    check_pointer(count, "count")?;
    count.write(bytes.len());
    if !out.is_null() || capacity > 0 {
        check_pointer(out, "the buffer")?;
        check_room(capacity, bytes.len(), "the buffer")?;
        out.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
    Ok(())
}
