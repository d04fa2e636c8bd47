//! Nodes and skin deformers, as a skeleton.

use std::sync::Arc;

use ufbx::{Mesh, Node, Scene, SkinDeformer};

use super::{numbers, shapes};
use crate::animation::{JointDef, Skeleton, SkeletonDef, SkinDef};
use crate::formats::LoadError;
use crate::formats::build::Builder;
use crate::math::Affine;

/// The nodes that become joints, by source index. The scene's own root is not in the file.
pub(super) fn all(scene: &Scene) -> impl Iterator<Item = &Node> {
    (&scene.nodes).into_iter().skip(1)
}

/// `None` for the scene's root.
pub(super) fn source_index(node: &Node) -> Option<usize> {
    (node.element.typed_id as usize).checked_sub(1)
}

/// A mesh's first skin deformer, if that has bones.
pub(super) fn deformer(mesh: &Mesh) -> Option<&SkinDeformer> {
    mesh.skin_deformers.first().map(|skin| &**skin).filter(|skin| !skin.clusters.is_empty())
}

/// The skeleton, and by source index the skin of each node's mesh.
pub(super) fn skeleton(
    scene: &Scene,
    builder: &Builder,
) -> Result<(Arc<Skeleton>, Vec<Option<usize>>), LoadError> {
    let (mut def, mut skins) = (SkeletonDef::new(), Vec::new());
    for (index, node) in all(scene).enumerate() {
        let (name, mesh) = (&*node.element.name, node.mesh.as_deref());
        let weights = mesh.map_or(Vec::new(), shapes::rest_weights);
        builder.budget.spend::<JointDef>(1)?;
        builder.budget.spend::<f32>(weights.len())?;
        let parent = node.parent.as_deref().and_then(source_index);
        let joint = JointDef::new(name, parent, numbers::transform(&node.local_transform));
        def.add_joint(joint.with_morph_weights(weights));

        let skin = mesh.and_then(deformer);
        builder.budget.spend::<Affine>(skin.map_or(0, |skin| skin.clusters.len()))?;
        skins.push(skin.map(|skin| def.add_skin(skin_def(name, index, skin))));
    }
    Ok((builder.skeleton(def).map_err(|error| error.at("Objects"))?, skins))
}

/// A joint for each cluster. If a vertex has no weights, the mesh's own node comes last, for it.
fn skin_def(name: &str, node: usize, skin: &SkinDeformer) -> SkinDef {
    let clusters = skin.clusters.iter().map(|cluster| {
        let bone = cluster.bone_node.as_deref().and_then(source_index);
        (bone.unwrap_or(node), numbers::matrix(&cluster.geometry_to_bone))
    });
    let is_partial = skin.vertices.iter().any(|vertex| vertex.num_weights == 0);
    let (joints, inverse_binds): (Vec<_>, Vec<_>) =
        clusters.chain(is_partial.then_some((node, Affine::IDENTITY))).unzip();
    SkinDef::new(name, joints).with_inverse_binds(inverse_binds)
}
