//! Palettes, levels of detail and bounds

use bytemuck::cast_slice_mut;

use super::*;
use crate::animation::Detail;

/// Your memory for one kind's palettes. This layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxPalettes {
    pub floats: *mut f32,
    /// In floats: at least `PhxKindInfo.palette_len`.
    pub capacity: usize,
}

/// Runs the stages that only draw, straight into your buffers: one for each kind, in the order in which
/// those were added. They must not overlap. Characters that skip this frame are left as they were, so
/// give the same buffers each time, or call `phx_world_draw_aged`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_draw(
    world: PhxWorld,
    buffers: *const PhxPalettes,
    count: usize,
) -> PhxStatus {
    phx_world_draw_aged(world, 1, buffers, count)
}

/// The same for buffers that were last drawn into `age` draws ago: 2 for each of two sets that take turns,
/// and 0 for new ones. Those who skip frames are written only where their latest palette is lacking.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_draw_aged(
    world: PhxWorld,
    age: usize,
    buffers: *const PhxPalettes,
    count: usize,
) -> PhxStatus {
    call(|| {
        let Record { world, executor, .. } = &mut *world.lock()?;
        if count != world.kinds().len() {
            return Err(Error::argument(format_args!("there are {} kinds", world.kinds().len())));
        }
        let buffers = array(buffers, count, "buffers")?;
        let mut outputs: [&mut [f32]; 256] = std::array::from_fn(|_| Default::default());
        for (index, buffer) in buffers.iter().enumerate() {
            if buffers[..index].iter().any(|other| buffer.overlaps(other)) {
                return Err(Error::argument(format_args!("buffers[{index}] overlaps another")));
            }
            outputs[index] = array_mut(buffer.floats, buffer.capacity, "a buffer")?;
        }
        Ok(world.draw_into_aged(age, &mut outputs[..count], executor)?)
    })
}

/// Writes the palette of every character that is not hidden, as it was last posed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_rewrite_palettes(
    world: PhxWorld,
    kind: PhxKind,
    buffer: PhxPalettes,
) -> PhxStatus {
    call(|| {
        let Record { world, executor, .. } = &mut *world.lock()?;
        let (kind, out) =
            (world.kind_mut(kind.get()?)?, array_mut(buffer.floats, buffer.capacity, "buffer")?);
        let Some(&options) = kind.palette_options() else { return Ok(()) };
        Ok(kind.crowd_mut().rewrite_palettes(&options, out, executor)?)
    })
}

/// Lends the kind's own buffer of `count` floats, which `phx_world_step` and `PHX_STAGE_POSES` write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_palettes(
    world: PhxWorld,
    kind: PhxKind,
    floats: *mut *const f32,
    count: *mut usize,
) -> PhxStatus {
    answer(floats, || {
        let palettes: *const [f32] = world.read()?.world.kind(kind.get()?)?.palettes();
        Ok(lend_column::<_, f32>(palettes.cast_mut(), count)?.cast_const())
    })
}

/// How many floats into its kind's buffer the latest draw put a character's palette; -1 if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_palette_offset(
    world: PhxWorld,
    character: PhxCharacter,
    offset: *mut i64,
) -> PhxStatus {
    answer(offset, || {
        let (record, character) = (world.read()?, character.get());
        let kind = record.world.kind(character)?;
        kind.rows().row(character)?;
        Ok(kind.palette_range(character).map_or(-1, |range| range.start as i64))
    })
}

/// Poses a character in every `interval`th step, or with 0 never, and animates only some joints. That
/// changes its palette and nothing of the simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_detail(
    world: PhxWorld,
    character: PhxCharacter,
    interval: u8,
    joints: PhxJointSet,
) -> PhxStatus {
    call(|| {
        let detail = Detail::every(interval).with_joints(joints.get()?);
        Ok(world.lock()?.world.set_detail(character.get(), detail)?)
    })
}

/// The same for `count` characters of any kinds, with `count` intervals, and `count` joint sets or null for all joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_set_details(
    world: PhxWorld,
    characters: *const PhxCharacter,
    intervals: *const u8,
    joints: *const PhxJointSet,
    count: usize,
) -> PhxStatus {
    call(|| {
        let world = &mut world.lock()?.world;
        let (all, intervals) =
            (array(characters, count, "characters")?, array(intervals, count, "intervals")?);
        let sets = array(joints, if joints.is_null() { 0 } else { count }, "joints")?;
        let set_of = |index: usize| sets.get(index).copied().unwrap_or_default().get();
        for (index, character) in all.iter().map(|it| it.get()).enumerate() {
            world.root(character)?;
            world.kind(character)?.crowd().own_joint_set(set_of(index)?)?;
        }
        (0..count).try_for_each(|at| {
            Ok(world
                .set_detail(all[at].get(), Detail::every(intervals[at]).with_joints(set_of(at)?))?)
        })
    })
}

/// Writes each row's root as it is drawn in this frame. `capacity` is at least the kind's row count. Free rows are left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_drawn_roots(
    world: PhxWorld,
    kind: PhxKind,
    roots: *mut PhxAffine,
    capacity: usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let crowd = record.world.kind(kind.get()?)?.crowd();
        let out = by_row(crowd, roots, capacity)?;
        for handle in crowd.rows().handles() {
            out[handle.row()] = cast(*crowd.drawn_root(handle)?);
        }
        Ok(())
    })
}

/// Writes the model's `morph_weight_count` floats for each row, to go with its palette. Hidden and free rows are left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_morph_weights(
    world: PhxWorld,
    kind: PhxKind,
    weights: *mut f32,
    capacity: usize,
) -> PhxStatus {
    call(|| {
        Ok(world
            .read()?
            .world
            .kind(kind.get()?)?
            .crowd()
            .write_morph_weights(array_mut(weights, capacity, "weights")?)?)
    })
}

/// Leaves a character and its riders out of interpolation for a step. Call it when you have teleported one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_snap(world: PhxWorld, character: PhxCharacter) -> PhxStatus {
    call(|| Ok(world.lock()?.world.snap(character.get())?))
}

/// Writes a box in the world for each row, without posing. `capacity` is at least the kind's row count.
/// Free rows get an empty box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_bounds(
    world: PhxWorld,
    kind: PhxKind,
    pose: PhxPose,
    bounds: *mut PhxAabb,
    capacity: usize,
) -> PhxStatus {
    call(|| {
        let Record { world, executor, .. } = &*world.read()?;
        let crowd = world.kind(kind.get()?)?.crowd();
        let out = cast_slice_mut(by_row(crowd, bounds, capacity)?);
        Ok(crowd.write_bounds(pose_of(pose)?, out, executor)?)
    })
}

impl PhxPalettes {
    fn overlaps(&self, other: &Self) -> bool {
        let end = |buffer: &Self| buffer.floats.wrapping_add(buffer.capacity);
        self.floats.max(other.floats) < end(self).min(end(other))
    }
}
