//! Nodes and skins, as a skeleton.

use std::sync::Arc;

use super::accessors::Accessors;
use super::document::{Document, Mesh, Node, Shape, Skin};
use super::json::Natural;
use super::{each, item};
use crate::animation::{JointDef, Skeleton, SkeletonDef, SkinDef};
use crate::formats::LoadError;
use crate::formats::budget::Budget;
use crate::formats::build::Builder;
use crate::math::{Affine, Quat, Transform, Vec3};

pub(super) fn skeleton(
    document: &Document,
    accessors: &Accessors,
    builder: &Builder,
) -> Result<Arc<Skeleton>, LoadError> {
    let (budget, human_bones) = (builder.budget, document.extensions.human_bones());
    let parents = parents(&document.nodes)?;
    let target_counts: Vec<usize> = document.meshes.iter().map(Mesh::target_count).collect();
    let mut def = SkeletonDef::new();
    each("nodes", &document.nodes, |index, node| {
        budget.spend::<JointDef>(1)?;
        let mut weights = Vec::new();
        if let Some(mesh) = node.mesh.0 {
            let defaults = &item("meshes", &document.meshes, mesh)?.weights;
            let given = if node.weights.is_empty() { defaults } else { &node.weights };
            budget.spend::<f32>(target_counts[mesh])?;
            weights.extend((0..target_counts[mesh]).map(|i| given.get(i).copied().unwrap_or(0.0)));
        }
        let joint = joint(node, parents[index]).with_morph_weights(weights);
        def.add_joint(
            human_bones.get(&index).copied().into_iter().fold(joint, JointDef::with_human_bone),
        );
        Ok(())
    })?;
    each("skins", &document.skins, |_, skin| Ok(def.add_skin(skin_def(skin, accessors, budget)?)))?;
    builder.skeleton(def).map_err(|error| error.at("nodes and skins"))
}

/// The joint that a node became.
pub(super) fn joint_of(skeleton: &Skeleton, node: usize) -> Result<usize, LoadError> {
    skeleton.joint_of_source(node).ok_or_else(|| {
        let count = skeleton.joint_count();
        LoadError::malformed(format!("there is no nodes[{node}]; there are {count}"))
    })
}

impl Mesh {
    /// Its primitives should all have this many morph targets, but some writers give a few none.
    pub fn target_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }
}

fn parents(nodes: &[Node]) -> Result<Vec<Option<usize>>, LoadError> {
    let mut parents = vec![None; nodes.len()];
    each("nodes", nodes, |parent, node| {
        for &Natural(child) in &node.children {
            item("nodes", nodes, child)?;
            if let Some(other) = parents[child].replace(parent).filter(|&other| other != parent) {
                let cause = format!("its child nodes[{child}] is also a child of nodes[{other}]");
                return Err(LoadError::malformed(cause));
            }
        }
        Ok(())
    })?;
    Ok(parents)
}

fn joint(node: &Node, parent: Option<usize>) -> JointDef {
    let name = node.name.as_deref().unwrap_or_default();
    if let Some(matrix) = &node.matrix {
        return JointDef::from_matrix(name, parent, Affine::from_columns_4x4(matrix));
    }
    let rest = Transform {
        translation: node.translation.map_or(Vec3::zero(), Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, Quat::from),
        scale: node.scale.map_or(Vec3::one(), Vec3::from),
    };
    JointDef::new(name, parent, rest)
}

fn skin_def(skin: &Skin, accessors: &Accessors, budget: &Budget) -> Result<SkinDef, LoadError> {
    let count = skin.joints.len();
    budget.spend::<Affine>(count)?;
    let inverse_binds = match skin.inverse_bind_matrices.0 {
        // The accessor may hold more matrices than the skin has joints.
        Some(index) => {
            let matrices = accessors.floats::<[f32; 16]>(index, Shape::Mat4)?;
            matrices.iter().take(count).map(Affine::from_columns_4x4).collect()
        }
        None => vec![Affine::IDENTITY; count],
    };
    let joints = skin.joints.iter().map(|joint| joint.0);
    Ok(SkinDef::new(skin.name.as_deref().unwrap_or_default(), joints)
        .with_inverse_binds(inverse_binds))
}
