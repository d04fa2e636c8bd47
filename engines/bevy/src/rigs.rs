//! The joint entities of skinned meshes.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use phalanx::animation::{Matrices, PaletteOptions, Skeleton, Skin};
use phalanx::math::Affine;
use phalanx::world::{Kind, KindId};

use crate::convert::to_bevy;
use crate::{Context, Link, Nodes, Simulation};

/// Give these to `KindDef::with_palettes`, and the kind's characters get a [`Rig`] and the
/// `SkinnedMesh` of their first skin.
pub fn joint_matrices() -> PaletteOptions {
    PaletteOptions::default().with_matrices(Matrices::Joints)
}

/// Gives a [`Character`](crate::Character) of any kind, such as a hero, a [`Rig`].
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Joints;

/// A character's joints and skins. It is replaced when a reload changes those.
///
/// A joint has only a `GlobalTransform`, which is all that Bevy's skinning reads. So phalanx's
/// matrices arrive unchanged, shear included, and Bevy walks no skeleton. To carry something, use a
/// [`Socket`](crate::Socket).
#[derive(Component, Debug)]
pub struct Rig {
    joints: Vec<Entity>,
    skins: Vec<SkinnedMesh>,
    skeleton: Arc<Skeleton>,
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

/// Those of each skin of a skeleton.
type Bindposes = (Arc<Skeleton>, Vec<Handle<SkinnedMeshInverseBindposes>>);

/// A character that has no rig may need one.
#[derive(EntityEvent)]
pub struct Unrigged {
    entity: Entity,
}

pub fn welcome(inserted: On<Insert, Link>, mut commands: Commands) {
    commands.trigger(Unrigged { entity: inserted.entity });
}

/// Follows changes of [`Joints`] and of skeletons.
pub fn refit<N: Nodes<X>, X: Context>(
    mut characters: Query<(Entity, &Link, Has<Joints>, Option<&mut Rig>)>,
    simulation: Res<Simulation<N, X>>,
    mut commands: Commands,
) -> Result {
    for (entity, link, has_joints, rig) in &mut characters {
        let kind = simulation.world.kind(link.handle())?;
        let (is_wanted, skeleton) = (has_joints || writes_joints(kind), kind.crowd().skeleton());
        match rig {
            None if !is_wanted => {}
            Some(rig) if is_wanted && Arc::ptr_eq(&rig.skeleton, skeleton) => {}
            Some(mut rig) if is_wanted && have_same_rig(&rig.skeleton, skeleton) => {
                rig.skeleton = skeleton.clone();
            }
            _ => _ = commands.entity(entity).remove::<Rig>().trigger(|entity| Unrigged { entity }),
        }
    }
    Ok(())
}

fn writes_joints<N>(kind: &Kind<N>) -> bool {
    kind.palette_options() == Some(&joint_matrices())
}

fn have_same_rig(one: &Skeleton, other: &Skeleton) -> bool {
    let skins =
        [one, other].map(|it| it.skins().iter().map(|skin| (skin.joints(), skin.inverse_binds())));
    let [own, others] = skins;
    one.joint_count() == other.joint_count() && own.eq(others)
}

pub fn build<N: Nodes<X>, X: Context>(
    unrigged: On<Unrigged>,
    links: Query<(&Link, Has<Joints>)>,
    simulation: Res<Simulation<N, X>>,
    mut assets: ResMut<Assets<SkinnedMeshInverseBindposes>>,
    mut shared: Local<HashMap<KindId, Bindposes>>,
    mut commands: Commands,
) -> Result {
    let Ok((link, has_joints)) = links.get(unrigged.entity) else { return Ok(()) };
    let handle = link.handle();
    let kind = simulation.world.kind(handle)?;
    if !(has_joints || writes_joints(kind)) {
        return Ok(());
    }
    let skeleton = kind.crowd().skeleton();
    shared.retain(|&id, it| id != handle.into() || Arc::ptr_eq(&it.0, skeleton));
    let (_, bindposes) = shared.entry(handle.into()).or_insert_with(|| {
        (
            skeleton.clone(),
            skeleton.skins().iter().map(|skin| assets.add(inverse_bindposes(skin))).collect(),
        )
    });

    let new_joint = |_| commands.spawn(GlobalTransform::IDENTITY).id();
    let joints: Vec<Entity> = (0..skeleton.joint_count()).map(new_joint).collect();
    let skins = skeleton.skins().iter().zip(bindposes).map(|(skin, bindposes)| SkinnedMesh {
        inverse_bindposes: bindposes.clone(),
        joints: skin.joints().iter().map(|&joint| joints[joint]).collect(),
    });
    let skins: Vec<SkinnedMesh> = skins.collect();

    let mut character = commands.entity(unrigged.entity);
    if let Some(first) = skins.first() {
        character.insert(first.clone());
    }
    character.insert(Rig { joints, skins, skeleton: skeleton.clone() });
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

pub fn follow<N: Nodes<X>, X: Context>(
    rigs: Query<(&Link, &Rig)>,
    simulation: Res<Simulation<N, X>>,
    mut joints: Query<&mut GlobalTransform>,
    mut posed: Local<Vec<Affine>>,
) -> Result {
    for (link, rig) in &rigs {
        let kind = simulation.world.kind(link.handle())?;
        let (crowd, handle) = (kind.crowd(), link.handle());
        let matrices = if writes_joints(kind) {
            let Some(shown) = kind.palette_range(handle) else { continue };
            bytemuck::cast_slice(&kind.palettes()[shown])
        } else {
            posed.resize(crowd.skeleton().joint_count(), Affine::IDENTITY);
            crowd.write_joints(handle, &mut posed)?;
            let to_drawn = *crowd.drawn_root(handle)?
                * crowd.root(handle)?.inverse().unwrap_or(Affine::IDENTITY);
            posed.iter_mut().for_each(|it| *it = to_drawn * *it);
            &posed[..]
        };
        for (&joint, matrix) in rig.joints.iter().zip(matrices) {
            joints.get_mut(joint)?.set_if_neq(to_bevy(matrix).into());
        }
    }
    Ok(())
}
