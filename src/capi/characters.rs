//! Characters

use bytemuck::cast_slice_mut;

use super::*;
use crate::animation::{Crowd, RootMotion};
use crate::math::Affine;
use crate::world::KindId;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxSpawnDef {
    pub size: usize,
    pub kind: PhxKind,
    pub team: u16,
    /// Whether root motion leaves the root alone, for your character controller to move.
    pub report_root_motion: PhxBool,
    /// By default the identity.
    pub root: PhxAffine,
    /// What its base layer plays, or null for the rest pose. `layer` and `fade` are ignored.
    pub play: *const PhxPlayDef,
}
def!(PhxSpawnDef, root: cast(Affine::IDENTITY));

/// Fills in the defaults of a `PhxSpawnDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_spawn_def(def: *mut PhxSpawnDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxCharacterInfo {
    pub kind: PhxKind,
    pub team: u16,
    pub paused: PhxBool,
    /// What it rides, or null.
    pub mount: PhxCharacter,
    /// The root motion of the latest step, in the character's own space.
    pub translation: PhxVec3,
    /// The same about its Y.
    pub turn: f32,
}

/// Adds a character in its kind's lowest free row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_spawn(
    world: PhxWorld,
    def: *const PhxSpawnDef,
    character: *mut PhxCharacter,
) -> PhxStatus {
    answer(character, || {
        let def = read_def(def, "def")?;
        def.spawn(&mut world.lock()?.world, def.root)
    })
}

/// The same `count` times, with each of `roots` in place of the definition's, and writes `count` characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_spawn(
    world: PhxWorld,
    def: *const PhxSpawnDef,
    roots: *const PhxAffine,
    count: usize,
    characters: *mut PhxCharacter,
) -> PhxStatus {
    call(|| {
        let (def, world) = (read_def(def, "def")?, &mut world.lock()?.world);
        let (roots, out) =
            (array(roots, count, "roots")?, array_mut(characters, count, "characters")?);
        // They differ only in their roots, so only the first can be refused.
        roots
            .iter()
            .zip(out)
            .try_for_each(|(&root, out)| def.spawn(world, root).map(|it| *out = it))
    })
}

/// Despawns `count` characters of any kinds, or none if one is not alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_despawn(
    world: PhxWorld,
    characters: *const PhxCharacter,
    count: usize,
) -> PhxStatus {
    call(|| {
        let (all, world) = (array(characters, count, "characters")?, &mut world.lock()?.world);
        all.iter().try_for_each(|it| world.root(it.get()).map(drop))?;
        for character in all.iter().map(|it| it.get()) {
            if world.contains(character) {
                world.despawn(character)?;
            }
        }
        Ok(())
    })
}

/// Halts its tree, and frees its row, timers, attachments and riders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_despawn(
    world: PhxWorld,
    character: PhxCharacter,
) -> PhxStatus {
    call(|| Ok(world.lock()?.world.despawn(character.get())?))
}

/// It gives `PHX_STALE_ID` if the character is not alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_info(
    world: PhxWorld,
    character: PhxCharacter,
    info: *mut PhxCharacterInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let (world, character) = (&world.read()?.world, character.get());
        let kind = world.kind(character)?;
        let motion = kind.crowd().root_motion(character)?;
        Ok(PhxCharacterInfo {
            kind: KindId::from(character).into(),
            team: kind.blackboard().team(character)?,
            paused: kind.agents().is_paused(character)?.into(),
            mount: cast(world.mount_of(character).unwrap_or_default()),
            translation: cast(motion.translation),
            turn: motion.turn,
        })
    })
}

/// Moves it to another team, whose shared variables it then has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_set_team(
    world: PhxWorld,
    character: PhxCharacter,
    team: u16,
) -> PhxStatus {
    call(|| Ok(world.lock()?.world.set_team(character.get(), team)?))
}

/// A socket's world transform in the current pose. It needs no palette. A node with `PHX_USES_POSES` may ask
/// `PhxBlock.world` for anyone's, as it was when this step's trees began.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_socket(
    world: PhxWorld,
    character: PhxCharacter,
    socket: PhxSocket,
    transform: *mut PhxAffine,
) -> PhxStatus {
    answer(transform, || match (world, socket.get()?, character.get()) {
        (BLOCK_WORLD, socket, who) => {
            probe_in_block(|probe, block| Ok(cast(probe.socket(block, socket, who)?)))
        }
        (_, socket, who) => Ok(cast(world.read()?.world.socket(socket, who)?)),
    })
}

/// The same for a whole kind, by row. `capacity` is at least its row count. Free rows are left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_sockets(
    world: PhxWorld,
    kind: PhxKind,
    socket: PhxSocket,
    pose: PhxPose,
    transforms: *mut PhxAffine,
    capacity: usize,
) -> PhxStatus {
    call(|| {
        let Record { world, executor, .. } = &*world.read()?;
        let crowd = world.kind(kind.get()?)?.crowd();
        let out = cast_slice_mut(by_row(crowd, transforms, capacity)?);
        Ok(crowd.write_sockets(socket.get()?, pose_of(pose)?, out, executor)?)
    })
}

/// Puts a joint somewhere in the world after all animation and IK, as a ragdoll does. A weight below 1
/// goes part of the way, and 0 hands the joint back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_override_joint(
    world: PhxWorld,
    character: PhxCharacter,
    joint: u32,
    transform: *const PhxAffine,
    weight: f32,
) -> PhxStatus {
    call(|| {
        let transform: Affine = cast(read(transform, "transform")?);
        world.with_crowd(character, |crowd| {
            let joint = place_of(crowd.skeleton(), joint)?;
            Ok(crowd.override_joint(character.get(), joint, transform, weight)?)
        })
    })
}

/// Keeps a character's root on a socket of another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_mount(
    world: PhxWorld,
    rider: PhxCharacter,
    mount: PhxCharacter,
    socket: PhxSocket,
) -> PhxStatus {
    call(|| Ok(world.lock()?.world.mount(rider.get(), mount.get(), socket.get()?)?))
}

/// Leaves a rider where it is, and upright. One that is not riding is left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_dismount(world: PhxWorld, rider: PhxCharacter) -> PhxStatus {
    call(|| {
        let world = &mut world.lock()?.world;
        world.character(rider.get())?;
        world.dismount(rider.get());
        Ok(())
    })
}

impl PhxSpawnDef {
    unsafe fn spawn(
        &self,
        world: &mut crate::world::World<AnyNode>,
        root: PhxAffine,
    ) -> Result<PhxCharacter> {
        let playback = PhxPlayDef::first_playback(self.play)?;
        let character =
            world.spawn(self.kind.get()?, self.team, cast::<_, Affine>(root), playback)?;
        if self.report_root_motion != 0 {
            world
                .kind_mut(character)?
                .crowd_mut()
                .set_root_motion(character, RootMotion::Report)?;
        }
        Ok(cast(character))
    }
}

impl PhxWorld {
    pub(super) fn with_crowd<T>(
        self,
        character: PhxCharacter,
        work: impl FnOnce(&mut Crowd) -> Result<T>,
    ) -> Result<T> {
        work(self.lock()?.world.kind_mut(character.get())?.crowd_mut())
    }
}

/// The part of a buffer that has an element for each row.
pub(super) unsafe fn by_row<'a, T>(
    crowd: &Crowd,
    out: *mut T,
    capacity: usize,
) -> Result<&'a mut [T]> {
    let (out, rows) = (array_mut(out, capacity, "the buffer")?, crowd.rows().row_count());
    check_room(capacity, rows, "the buffer")?;
    Ok(&mut out[..rows])
}
