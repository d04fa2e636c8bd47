//! Rays and obstacles
//!
//! A node with `PHX_USES_POSES` may cast rays in `PhxBlock.world`, which has everyone as they were when this step's trees began.

use bytemuck::cast_slice;

use super::*;
use crate::animation::CharacterHit;
use crate::spatial::{Bvh, Ray};
use crate::world::{KindId, Shot};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxRayDef {
    pub size: usize,
    pub origin: PhxVec3,
    /// Of any length.
    pub direction: PhxVec3,
    /// By default it has no end.
    pub length: f32,
    /// Meets the characters as they were this many steps ago, up to the world's `history`.
    pub steps_ago: u32,
    /// A character to pass through, or null.
    pub shooter: PhxCharacter,
}
def!(PhxRayDef, length: f32::INFINITY);

/// Fills in the defaults of a `PhxRayDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_ray_def(def: *mut PhxRayDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxCharacterHit {
    /// Null after a miss. After a rewound hit it may since have been despawned.
    pub character: PhxCharacter,
    pub hit_box: PhxHitBox,
    pub joint: u32,
    pub distance: f32,
    pub point: PhxVec3,
}

/// Finds the first hit box of any kind that a ray meets before any obstacle. Only the characters near it
/// are posed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_cast_ray(
    world: PhxWorld,
    def: *const PhxRayDef,
    hit: *mut PhxCharacterHit,
    size: usize,
) -> PhxStatus {
    answer_sized(hit, size, || Ok(cast_all(world, &[read_def(def, "def")?])?[0]))
}

/// The same for `count` rays, into as many hits of `size` bytes each. Rays of one step share its poses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_cast_rays(
    world: PhxWorld,
    defs: *const PhxRayDef,
    count: usize,
    hits: *mut PhxCharacterHit,
    size: usize,
) -> PhxStatus {
    call(|| {
        write_list(
            cast_all(world, &read_defs(defs, count, "defs")?)?.into_iter(),
            (hits, size, count),
            &mut 0,
        )
    })
}

/// Replaces the boxes that block sight and rays with `count` others. Snapshots leave them out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_set_obstacles(
    world: PhxWorld,
    boxes: *const PhxAabb,
    count: usize,
) -> PhxStatus {
    call(|| {
        let (Record { world, executor, .. }, mut obstacles) = (&mut *world.lock()?, Bvh::new());
        obstacles.rebuild(cast_slice(array(boxes, count, "boxes")?), None, executor)?;
        world.set_obstacles((count > 0).then_some(obstacles));
        Ok(())
    })
}

impl PhxRayDef {
    fn ray(&self) -> Ray {
        Ray::new(cast(self.origin), cast(self.direction)).with_length(self.length)
    }

    /// `source_of` gives the engine's index for a character's joint.
    fn describe(
        &self,
        hit: Option<CharacterHit>,
        source_of: impl Fn(crate::Handle, usize) -> u32,
    ) -> PhxCharacterHit {
        hit.map_or_else(PhxCharacterHit::default, |hit| PhxCharacterHit {
            character: cast(hit.character),
            hit_box: hit.hit_box.into(),
            joint: source_of(hit.character, hit.joint),
            distance: hit.distance,
            point: cast(self.ray().at(hit.distance)),
        })
    }
}

unsafe fn cast_all(world: PhxWorld, defs: &[PhxRayDef]) -> Result<Vec<PhxCharacterHit>> {
    let shot = |def: &PhxRayDef| {
        Shot::new(def.ray()).with_steps_ago(def.steps_ago as usize).with_shooter(def.shooter.get())
    };
    let (shots, mut found) = (Vec::from_iter(defs.iter().map(shot)), vec![None; defs.len()]);
    if world == BLOCK_WORLD {
        return probe_in_block(|probe, block| {
            probe.cast_rays(block, &shots, &mut found)?;
            let source_of = |who, joint| probe.source_of(block, who, joint).unwrap_or(0) as u32;
            Ok(defs.iter().zip(found).map(|(def, hit)| def.describe(hit, source_of)).collect())
        });
    }
    let (Record { world, executor, .. }, alone) = (&*world.read()?, crate::Executor::serial());
    world.cast_rays(&shots, &mut found, if shots.len() > 1 { executor } else { &alone })?;
    let source_of =
        |who, joint| joint_at(world.kinds()[KindId::from(who).index()].crowd().skeleton(), joint);
    Ok(defs.iter().zip(found).map(|(def, hit)| def.describe(hit, source_of)).collect())
}
