//! A kind's instances, palettes and shared poses, in the buffers that `crowd.wgsl` reads.

use std::collections::HashSet;

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::storage::ShaderBuffer;
use phalanx::world::Kind;

use super::batches::Looks;
use super::{CrowdSettings, OwnMeshes};
use crate::{Context, Link, Nodes, Simulation};

/// The bytes of the shader's `Frame` before its words, of an instance there, and of a matrix.
const HEAD: usize = 144;
const RECORD: usize = 80;
const MATRIX: usize = 48;

type Characters = HashSet<phalanx::Handle>;

/// Finds those whose entities are hidden, or have their own meshes.
#[derive(SystemParam)]
pub struct LeftOut<'w, 's> {
    characters: Query<'w, 's, (Entity, &'static Link, Has<OwnMeshes>)>,
    visibilities: Query<'w, 's, &'static Visibility>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl LeftOut<'_, '_> {
    fn characters(&self) -> Characters {
        let found =
            self.characters.iter().filter(|&(it, _, has_own)| has_own || self.is_hidden(it));
        found.map(|it| it.1.handle()).collect()
    }

    /// Visibility has not yet propagated in this frame.
    fn is_hidden(&self, entity: Entity) -> bool {
        let line = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        let mut settings = line.map_while(|it| self.visibilities.get(it).ok());
        settings.find(|&&it| it != Visibility::Inherited) == Some(&Visibility::Hidden)
    }
}

pub fn upload<N: Nodes<X>, X: Context>(
    left_out: LeftOut,
    mut casts: Query<&mut Looks>,
    simulation: Res<Simulation<N, X>>,
    settings: Res<CrowdSettings>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
) -> Result {
    let buffer = |bytes| ShaderBuffer {
        data: Some(bytes),
        asset_usage: RenderAssetUsages::RENDER_WORLD,
        ..default()
    };
    let left_out = left_out.characters();
    for look in casts.iter_mut().flat_map(|it| &mut it.into_inner().0) {
        let Ok(kind) = simulation.world.kind(look.kind) else {
            look.count = 0;
            continue;
        };
        let table = kind.crowd().shared_poses();
        let revision = Some(table.map(|it| it.revision()));
        if std::mem::replace(&mut look.table_revision, revision) != revision {
            look.skinning.table =
                buffers
                    .add(buffer(table.map_or(vec![0; MATRIX], |it| {
                        bytemuck::cast_slice(it.matrices()).to_vec()
                    })));
        }

        let in_view = kind.instances().iter().flat_map(|it| it.characters());
        look.count = in_view.filter(|it| !left_out.contains(it)).count();
        let needed = HEAD + RECORD * look.count.max(1) + size_of_val(kind.palettes());
        // A buffer of another size is a new one, which the materials must be told of.
        let is_new = !(needed..4 * needed).contains(&look.capacity);
        if is_new {
            look.capacity = (needed + needed / 8).next_multiple_of(16);
        }
        let frame = buffer(write(kind, (look.count, look.capacity), &left_out, &settings)?);
        if is_new {
            look.skinning.frame = buffers.add(frame);
        } else {
            buffers.insert(&look.skinning.frame, frame)?;
        }
    }
    Ok(())
}

fn write<N>(
    kind: &Kind<N>,
    (count, capacity): (usize, usize),
    left_out: &Characters,
    settings: &CrowdSettings,
) -> Result<Vec<u8>> {
    let (crowd, mut bytes) = (kind.crowd(), Vec::with_capacity(capacity));
    let (stride, parts) = (crowd.palette_stride(&super::palettes())? / 12, crowd.parts().len());
    let head = [count, stride, crowd.shared_poses().map_or(0, |it| it.stride()), stride - parts];
    bytes.extend_from_slice(bytemuck::bytes_of(&head.map(|it| it as u32)));
    bytes.extend_from_slice(bytemuck::bytes_of(
        &settings.team_colors.map(|it| it.to_linear().to_f32_array()),
    ));
    let (teams, words) = (kind.blackboard().teams(), parts.div_ceil(32));
    for level in kind.instances() {
        let shared = u32::from(level.detail().is_shared()) << 16;
        let instances = level.records().iter().zip(level.characters()).enumerate();
        for (index, (record, character)) in instances.filter(|it| !left_out.contains(it.1.1)) {
            let removed = |word: usize| {
                level
                    .removed_parts()
                    .get(index * words + word)
                    .filter(|_| word < words)
                    .map_or(0, |&it| it)
            };
            let extras = [
                removed(0),
                removed(1),
                removed(2),
                teams.get(character.row()).map_or(0, |&it| u32::from(it)) | shared,
            ];
            bytes.extend_from_slice(bytemuck::bytes_of(record));
            bytes.extend_from_slice(bytemuck::bytes_of(&extras));
        }
    }
    bytes.extend_from_slice(bytemuck::cast_slice(kind.palettes()));
    bytes.resize(capacity, 0);
    Ok(bytes)
}
