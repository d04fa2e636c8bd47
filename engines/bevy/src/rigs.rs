//! The joint entities of skinned meshes.

use std::collections::HashMap;

use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use phalanx::animation::{Matrices, PaletteOptions, Skin};
use phalanx::math::Affine;
use phalanx::world::KindId;

use crate::convert::to_bevy;
use crate::{Link, Simulation};

/// Give these to `KindDef::with_palettes`, and the kind's characters get a [`Rig`] and the
/// `SkinnedMesh` of their first skin.
pub fn joint_matrices() -> PaletteOptions {
    PaletteOptions::default().with_matrices(Matrices::Joints)
}

/// A character's joints and skins.
///
/// A joint has only a `GlobalTransform`, which is all that Bevy's skinning reads. So phalanx's
/// matrices arrive unchanged, shear included, and Bevy walks no skeleton. To carry something, use a
/// [`Socket`](crate::Socket).
#[derive(Component, Debug)]
pub struct Rig {
    joints: Vec<Entity>,
    skins: Vec<SkinnedMesh>,
}

impl Rig {
    /// In the skeleton's order.
    pub fn joints(&self) -> &[Entity] {
        &self.joints
    }

    /// In the skeleton's order. Clone one onto each further mesh of the character.
    pub fn skins(&self) -> &[SkinnedMesh] {
        &self.skins
    }
}

pub fn build(
    inserted: On<Insert, Link>,
    links: Query<&Link>,
    simulation: Res<Simulation>,
    mut assets: ResMut<Assets<SkinnedMeshInverseBindposes>>,
    mut shared: Local<HashMap<KindId, Vec<Handle<SkinnedMeshInverseBindposes>>>>,
    mut commands: Commands,
) -> Result {
    let handle = links.get(inserted.entity)?.handle();
    let kind = simulation.world.kind(handle)?;
    if kind.palette_options() != Some(&joint_matrices()) {
        return Ok(());
    }
    let skeleton = kind.crowd().skeleton();
    let bindposes = shared.entry(handle.into()).or_insert_with(|| {
        skeleton.skins().iter().map(|skin| assets.add(inverse_bindposes(skin))).collect()
    });

    let new_joint = |_| commands.spawn(GlobalTransform::IDENTITY).id();
    let joints: Vec<Entity> = (0..skeleton.joint_count()).map(new_joint).collect();
    let skins = skeleton.skins().iter().zip(bindposes).map(|(skin, bindposes)| SkinnedMesh {
        inverse_bindposes: bindposes.clone(),
        joints: skin.joints().iter().map(|&joint| joints[joint]).collect(),
    });
    let skins: Vec<SkinnedMesh> = skins.collect();

    let mut character = commands.entity(inserted.entity);
    if let Some(first) = skins.first() {
        character.insert(first.clone());
    }
    character.insert(Rig { joints, skins });
    Ok(())
}

fn inverse_bindposes(skin: &Skin) -> SkinnedMeshInverseBindposes {
    skin.inverse_binds().iter().map(|matrix| to_bevy(matrix).into()).collect::<Vec<Mat4>>().into()
}

pub fn take_down(discarded: On<Discard, Rig>, rigs: Query<&Rig>, mut commands: Commands) -> Result {
    commands.entity(discarded.entity).try_remove::<SkinnedMesh>();
    for &joint in &rigs.get(discarded.entity)?.joints {
        commands.entity(joint).try_despawn();
    }
    Ok(())
}

pub fn follow(
    rigs: Query<(&Link, &Rig)>,
    simulation: Res<Simulation>,
    mut joints: Query<&mut GlobalTransform>,
) -> Result {
    for (link, rig) in &rigs {
        let kind = simulation.world.kind(link.handle())?;
        let Some(shown) = kind.palette_range(link.handle()) else { continue };
        let (matrices, _) = kind.palettes()[shown].as_chunks().0.as_chunks();
        for (&joint, &rows) in rig.joints.iter().zip(matrices) {
            joints.get_mut(joint)?.set_if_neq(to_bevy(&Affine::from_rows(rows)).into());
        }
    }
    Ok(())
}
