//! Culling, instances and shared poses

use bytemuck::cast_slice;

use super::*;
use crate::animation::{Camera, Detail, DetailPolicy, SharedPoses, SharingOptions};
use crate::math::{Frustum, Vec3};

/// A character is drawn if any camera sees it, and its distance is that to the nearest eye.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxCameraDef {
    pub size: usize,
    /// The 16 floats of `projection * view`, column after column. With null it sees everyone.
    pub view_projection: *const f32,
    /// Whether its depths are OpenGL's, from -1 to 1. Otherwise they are from 0 to 1.
    pub gl_depth: PhxBool,
    /// Whether it keeps characters in view but brings none nearer, as a shadow map does. It then needs a matrix.
    pub no_eye: PhxBool,
    pub eye: PhxVec3,
    /// Its distances are divided by this. By default 1.
    pub zoom: f32,
}
def!(PhxCameraDef, zoom: 1.0);

/// Fills in the defaults of a `PhxCameraDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_camera_def(def: *mut PhxCameraDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxDetailLevelDef {
    pub size: usize,
    /// How far it reaches. By default, without end.
    pub distance: f32,
    /// As for `phx_character_set_detail`. By default 1.
    pub interval: u8,
    /// Whether its characters have no palettes, and are drawn from shared poses.
    pub shared: PhxBool,
    pub joints: PhxJointSet,
}
def!(PhxDetailLevelDef, distance: f32::INFINITY, interval: 1);

/// Fills in the defaults of a `PhxDetailLevelDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_detail_level_def(
    def: *mut PhxDetailLevelDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxPolicyDef {
    pub size: usize,
    /// `level_count` levels, the nearest first, and at most 32. Those who are beyond the last are hidden.
    pub levels: *const PhxDetailLevelDef,
    pub level_count: usize,
    /// The most palettes, which go to the nearest. The others take the next shared level. By default, no limit.
    pub budget: usize,
    /// A character keeps its level until it is this part further away. By default 0.1.
    pub hysteresis: f32,
}
def!(PhxPolicyDef, budget: usize::MAX, hysteresis: 0.1);

/// Fills in the defaults of a `PhxPolicyDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_policy_def(def: *mut PhxPolicyDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// One character's 64 bytes for instanced drawing. This layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxInstance {
    pub root: PhxAffine,
    /// With a palette of its own, the first says how many strides into the kind's buffer that is. With shared poses,
    /// each has a weight in 255ths in bits 24 to 31, a frame in bits 8 to 23, and the way to the next frame in 256ths.
    pub words: [u32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxInstancesInfo {
    pub count: usize,
    /// `count` of each.
    pub records: *const PhxInstance,
    pub characters: *const PhxCharacter,
    /// At a shared level, `part_words` for each character, with a bit for each rigid part that it does not wear.
    pub removed_parts: *const u32,
    pub part_words: usize,
}

/// Hides those whom no camera sees, gives the others their level by a policy, and lists them as instances. Call it in
/// every frame, after `phx_world_interpolate` and before drawing. It bakes shared poses that are out of date. A kind whose file
/// has `[[detail]]` has those levels in place of the policy's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_cull(
    world: PhxWorld,
    cameras: *const PhxCameraDef,
    camera_count: usize,
    policy: *const PhxPolicyDef,
) -> PhxStatus {
    call(|| {
        let Record { world, executor, zones, .. } = &mut *world.lock()?;
        let cameras = read_defs(cameras, camera_count, "cameras")?;
        let cameras = cameras.iter().map(|def| camera_of(def)).collect::<Result<Vec<_>>>()?;
        let policy = policy_of(&read_def(policy, "policy")?)?;
        zones.around(c"cull", || Ok(world.cull(&cameras, &policy, executor)?))
    })
}

/// Lends those of a kind whom the latest cull put at one level of its policy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_instances(
    world: PhxWorld,
    kind: PhxKind,
    level: usize,
    info: *mut PhxInstancesInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let record = world.read()?;
        let levels = record.world.kind(kind.get()?)?.instances();
        let own = levels.get(level).ok_or_else(|| {
            Error::argument(format_args!("the latest cull gave the kind {} levels", levels.len()))
        })?;
        let count = own.records().len();
        Ok(PhxInstancesInfo {
            count,
            records: cast_slice(own.records()).as_ptr(),
            characters: own.characters().as_ptr().cast(),
            removed_parts: own.removed_parts().as_ptr(),
            part_words: own.removed_parts().len() / count.max(1),
        })
    })
}

/// To keep within the limits, the longest clips get fewer frames.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxSharingDef {
    pub size: usize,
    /// By default 64 MiB.
    pub max_bytes: usize,
    /// Frames for each second of a clip. By default 30.
    pub rate: f32,
    /// By default 8,192.
    pub max_frames: u16,
}
def!(PhxSharingDef, max_bytes: 64 << 20, rate: 30.0, max_frames: 8192);

/// Fills in the defaults of a `PhxSharingDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_sharing_def(
    def: *mut PhxSharingDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxSharedPosesInfo {
    /// `frame_count` frames of `stride` matrices: a palette in model space, and then the kind's sockets.
    pub matrices: *const PhxAffine,
    pub stride: usize,
    pub frame_count: usize,
    /// It rises with each bake, after which the matrices must be uploaded again.
    pub revision: u64,
}

/// Chooses how a kind's shared poses are baked, and bakes them, so that the first cull need not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_bake_shared_poses(
    world: PhxWorld,
    kind: PhxKind,
    def: *const PhxSharingDef,
) -> PhxStatus {
    call(|| {
        let Record { world, executor, .. } = &mut *world.lock()?;
        let (kind, def) = (world.kind_mut(kind.get()?)?, read_def(def, "def")?);
        let palettes =
            kind.palette_options().ok_or_else(|| Error::argument("it has no palettes"))?;
        let (matrices, crowd) = (palettes.matrices, kind.crowd_mut());
        let limits = SharingOptions::default().with_max_bytes(def.max_bytes);
        let former = crowd.sharing();
        crowd.set_sharing(limits.with_max_frames(def.max_frames).with_rate(def.rate));
        let baked = crowd.bake_shared_poses(matrices, executor).map(drop);
        Ok(baked.inspect_err(|_| crowd.set_sharing(former))?)
    })
}

/// Lends the table that was baked last. It is `PHX_NOT_FOUND` if none was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_shared_poses(
    world: PhxWorld,
    kind: PhxKind,
    info: *mut PhxSharedPosesInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        with_table(world, kind, |table| {
            Ok(PhxSharedPosesInfo {
                matrices: cast_slice(table.matrices()).as_ptr(),
                stride: table.stride(),
                frame_count: table.frame_count(),
                revision: table.revision(),
            })
        })
    })
}

/// Which matrix of each frame of that table is a socket's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_shared_socket(
    world: PhxWorld,
    kind: PhxKind,
    socket: PhxSocket,
    matrix: *mut usize,
) -> PhxStatus {
    answer(matrix, || {
        with_table(world, kind, |table| {
            let found = table.socket_matrix(socket.get()?);
            found.ok_or_else(|| Error::new(PHX_NOT_FOUND, "the table has no such socket"))
        })
    })
}

fn with_table<T>(
    world: PhxWorld,
    kind: PhxKind,
    work: impl FnOnce(&SharedPoses) -> Result<T>,
) -> Result<T> {
    let record = world.read()?;
    let table = record.world.kind(kind.get()?)?.crowd().shared_poses();
    work(table.ok_or_else(|| Error::new(PHX_NOT_FOUND, "no shared poses have been baked"))?)
}

unsafe fn camera_of(def: &PhxCameraDef) -> Result<Camera> {
    let eye: Vec3 = cast(def.eye);
    if def.view_projection.is_null() && def.no_eye == 0 {
        return Ok(Camera::all_around(eye).with_zoom(def.zoom));
    }
    let matrix: [f32; 16] = read(def.view_projection.cast(), "view_projection")?;
    let frustum = match def.gl_depth {
        0 => Frustum::from_view_projection(matrix),
        _ => Frustum::from_view_projection_gl(matrix),
    };
    Ok(match def.no_eye {
        0 => Camera::new(eye, &frustum).with_zoom(def.zoom),
        _ => Camera::without_eye(&frustum),
    })
}

unsafe fn policy_of(def: &PhxPolicyDef) -> Result<DetailPolicy> {
    let mut policy = DetailPolicy::new().with_budget(def.budget).with_hysteresis(def.hysteresis);
    for level in read_defs(def.levels, def.level_count, "levels")? {
        let own = Detail::every(level.interval).with_joints(level.joints.get()?);
        policy =
            policy.with_level(level.distance, if level.shared == 0 { own } else { Detail::SHARED });
    }
    Ok(policy)
}
