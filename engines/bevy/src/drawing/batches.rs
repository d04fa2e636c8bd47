//! The entities that draw a cast, with their meshes and materials.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::camera::visibility::{NoAutoAabb, NoFrustumCulling, RenderLayers};
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use phalanx::formats::Model;
use phalanx::world::KindId;

use super::material::{CrowdMaterial, Skinning};
use super::mesh;
use crate::casts::Revised;

/// One for each of a cast's kinds.
#[derive(Component)]
pub struct Looks(pub Vec<Look>);

pub struct Look {
    pub kind: KindId,
    /// How many are drawn in this frame.
    pub count: usize,
    pub skinning: Skinning,
    /// The bytes of the frame's buffer.
    pub capacity: usize,
    /// That of the shared poses, if there were any, once a table has been uploaded.
    pub table_revision: Option<Option<u64>>,
    model: Arc<Model>,
    surfaces: Vec<Surface>,
}

/// All of a model that has one material.
struct Surface {
    /// Among the file's materials.
    index: Option<usize>,
    /// Only glTF has any that Bevy reads.
    source: Option<Handle<StandardMaterial>>,
    dress: Option<Dress>,
    batches: Vec<Entity>,
    /// How many of those are visible.
    shown: usize,
}

struct Dress {
    material: Handle<CrowdMaterial>,
    mesh: Handle<Mesh>,
    copies: usize,
}

pub fn build(
    revised: Query<(Entity, &Revised, Option<&Looks>)>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    for (entity, Revised(models), old) in &revised {
        let old =
            old.iter().flat_map(|it| &it.0).flat_map(|it| &it.surfaces).flat_map(|it| &it.batches);
        old.for_each(|&batch| commands.entity(batch).try_despawn());
        let looks = models.iter().filter_map(|(kind, path, model)| {
            let model = model
                .clone()
                .inspect_err(|cause| error!("{path} cannot be drawn: {cause}"))
                .ok()?;
            let is_gltf = path.get_extension().is_some_and(|it| ["glb", "gltf"].contains(&it));
            let surface = |index: Option<usize>| {
                let label = index.map_or(GltfAssetLabel::DefaultMaterial, |index| {
                    GltfAssetLabel::Material { index, is_scale_inverted: false }
                });
                let source =
                    is_gltf.then(|| server.load(path.clone().with_label(format!("{label}/std"))));
                Surface { index, source, dress: None, batches: Vec::new(), shown: 0 }
            };
            let surfaces = BTreeSet::from_iter(mesh::drawn(&model).map(|it| it.material()))
                .into_iter()
                .map(surface)
                .collect();
            Some(Look {
                kind: *kind,
                count: 0,
                skinning: default(),
                capacity: 0,
                table_revision: None,
                model,
                surfaces,
            })
        });
        let looks = Looks(looks.collect());
        commands.entity(entity).remove::<Revised>().insert(looks);
    }
}

/// Gives each surface its mesh and material once the file's has loaded, and keeps the material up to date.
pub fn dress(
    mut casts: Query<&mut Looks>,
    (server, standards): (Res<AssetServer>, Res<Assets<StandardMaterial>>),
    mut changes: MessageReader<AssetEvent<StandardMaterial>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<CrowdMaterial>>),
) -> Result {
    let (changes, plain) = (Vec::from_iter(changes.read()), StandardMaterial::default());
    for Look { skinning, model, surfaces, .. } in
        casts.iter_mut().flat_map(|it| &mut it.into_inner().0)
    {
        for Surface { index, source, dress, .. } in surfaces {
            let base = source.as_ref().map_or(Some(&plain), |it| {
                standards.get(it).or_else(|| server.load_state(it).is_failed().then_some(&plain))
            });
            let Some(base) = base else { continue };
            let fresh = || CrowdMaterial { base: base.clone(), extension: skinning.clone() };
            let Some(Dress { material, .. }) = dress else {
                let (mesh, copies) = mesh::batch(model, *index, base.normal_map_texture.is_some())?;
                *dress = Some(Dress {
                    material: materials.add(fresh()),
                    mesh: meshes.add(mesh),
                    copies,
                });
                continue;
            };
            let has_changed =
                source.iter().any(|source| changes.iter().any(|it| it.is_modified(source)));
            if has_changed || materials.get(&*material).is_some_and(|it| it.extension != *skinning)
            {
                materials.insert(&*material, fresh())?;
            }
        }
    }
    Ok(())
}

/// Shows as many batches as the characters in view need, on their cast's layers.
pub fn show(
    mut casts: Query<(Entity, &mut Looks, Option<&RenderLayers>)>,
    mut visibilities: Query<&mut Visibility>,
    mut own_layers: Query<&mut RenderLayers, Without<Looks>>,
    mut commands: Commands,
) {
    for (cast, looks, layers) in &mut casts {
        let layers = layers.cloned().unwrap_or_default();
        for Look { count, surfaces, .. } in &mut looks.into_inner().0 {
            for Surface { dress, batches, shown, .. } in surfaces {
                let Some(Dress { material, mesh, copies }) = dress else { continue };
                let needed = count.div_ceil(*copies);
                for (at, &batch) in
                    batches.iter().enumerate().take(needed.max(*shown)).skip(needed.min(*shown))
                {
                    let visibility =
                        if at < needed { Visibility::Inherited } else { Visibility::Hidden };
                    visibilities.get_mut(batch).into_iter().for_each(|mut it| *it = visibility);
                }
                let mut all = own_layers.iter_many_mut(&*batches);
                while let Some(mut own) = all.fetch_next() {
                    own.set_if_neq(layers.clone());
                }
                for first in (batches.len()..needed).map(|at| (at * *copies) as u32) {
                    let parts = (
                        Mesh3d(mesh.clone()),
                        MeshMaterial3d(material.clone()),
                        MeshTag(first),
                        Visibility::Inherited,
                        layers.clone(),
                    );
                    batches.push(
                        commands.spawn((parts, NoFrustumCulling, NoAutoAabb, ChildOf(cast))).id(),
                    );
                }
                *shown = needed;
            }
        }
    }
}
