//! One pose, in your buffers
//!
//! Each stage of posing alone, so that your own work can come between. A pose has an element for each joint, by your own indices, and
//! `count` is at least the number of joints.

use bytemuck::{Pod, cast_slice_mut};

use super::*;
use crate::animation::{Skeleton, blend};
use crate::math::{Affine, Transform};

/// Writes each joint's transform relative to its parent, at a time of a clip, which is clamped to it. A null clip gives the rest pose. A
/// blend space is no clip: sample its clips, and blend those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_sample(
    model: PhxModel,
    clip: PhxClip,
    time: f32,
    pose: *mut PhxTransform,
    count: usize,
) -> PhxStatus {
    call(|| {
        let skeleton = model.skeleton()?;
        let mut sorted = skeleton.rest_pose().to_vec();
        if clip.id != 0 {
            model.clip(clip)?.sample(time, &mut sorted)?;
        }
        write_pose(&skeleton, &sorted, pose, count)
    })
}

/// Writes the model's `morph_weight_count` weights at a time of a clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_sample_morph_weights(
    model: PhxModel,
    clip: PhxClip,
    time: f32,
    weights: *mut f32,
    capacity: usize,
) -> PhxStatus {
    call(|| {
        let (count, out) = (
            model.skeleton()?.rest_morph_weights().len(),
            array_mut(weights, capacity, "weights")?,
        );
        check_room(capacity, count, "weights")?;
        Ok(model.clip(clip)?.sample_morph_weights(time, &mut out[..count])?)
    })
}

/// Moves `count` transforms towards as many others: not at all with a weight of 0, and all the way with 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_pose_blend(
    pose: *mut PhxTransform,
    other: *const PhxTransform,
    weight: f32,
    count: usize,
) -> PhxStatus {
    call(|| {
        Ok(blend(
            cast_slice_mut(array_mut(pose, count, "pose")?),
            array(other.cast(), count, "other")?,
            weight,
        )?)
    })
}

/// Turns each joint's transform into its matrix in model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_local_to_model(
    model: PhxModel,
    pose: *const PhxTransform,
    matrices: *mut PhxAffine,
    count: usize,
) -> PhxStatus {
    call(|| {
        let skeleton = model.skeleton()?;
        let mut sorted = vec![Affine::IDENTITY; skeleton.joint_count()];
        skeleton
            .local_to_model(&read_pose::<Transform>(&skeleton, pose.cast(), count)?, &mut sorted)?;
        write_pose(&skeleton, &sorted, matrices, count)
    })
}

/// Writes `matrix * inverse bind` for each joint of a skin. `capacity` is at least the number of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_palette(
    model: PhxModel,
    skin: u32,
    matrices: *const PhxAffine,
    count: usize,
    palette: *mut PhxAffine,
    capacity: usize,
) -> PhxStatus {
    call(|| {
        let skeleton = model.skeleton()?;
        let skin = skeleton
            .skins()
            .get(skin as usize)
            .ok_or_else(|| Error::argument(format_args!("there is no skin {skin}")))?;
        let out = array_mut(palette.cast(), capacity, "palette")?;
        check_room(capacity, skin.joints().len(), "palette")?;
        Ok(skin.write_palette(
            &read_pose(&skeleton, matrices.cast(), count)?,
            &mut out[..skin.joints().len()],
        )?)
    })
}

/// Writes the world transform of each joint in a character's current pose, at any level of detail.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_joints(
    world: PhxWorld,
    character: PhxCharacter,
    matrices: *mut PhxAffine,
    count: usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let crowd = record.world.kind(character.get())?.crowd();
        let mut sorted = vec![Affine::IDENTITY; crowd.skeleton().joint_count()];
        crowd.write_joints(character.get(), &mut sorted)?;
        write_pose(crowd.skeleton(), &sorted, matrices, count)
    })
}

/// From the engine's order into the skeleton's.
unsafe fn read_pose<T: Copy>(skeleton: &Skeleton, first: *const T, count: usize) -> Result<Vec<T>> {
    let pose = array(first, count, "the pose")?;
    check_room(count, skeleton.joint_count(), "the pose")?;
    Ok(skeleton.source_indices().iter().map(|&joint| pose[joint]).collect())
}

unsafe fn write_pose<T: Pod, C: Pod>(
    skeleton: &Skeleton,
    sorted: &[T],
    first: *mut C,
    count: usize,
) -> Result {
    let out = array_mut(first, count, "the output")?;
    check_room(count, sorted.len(), "the output")?;
    skeleton.source_indices().iter().zip(sorted).for_each(|(&joint, &it)| out[joint] = cast(it));
    Ok(())
}
