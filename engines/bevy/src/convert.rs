//! Between phalanx's types and Bevy's. Axes and units are the same in both.

use bevy::asset::RenderAssetUsages;
use bevy::math::Affine3A;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use phalanx::animation::skinning;
use phalanx::math::Affine;

/// The same matrix, bit for bit.
pub fn to_bevy(matrix: &Affine) -> Affine3A {
    Affine3A::from_cols_array_2d(&matrix.columns().map(Into::into))
}

/// The matrix of a transform.
pub fn to_phalanx(transform: &Transform) -> Affine {
    Affine::from_columns_4x4(&transform.to_matrix().to_cols_array())
}

/// A matrix as translation, rotation and scale, which cannot hold shear.
pub fn to_transform(matrix: &Affine) -> Transform {
    GlobalTransform::from(to_bevy(matrix)).compute_transform()
}

/// A mesh for Bevy to skin, with each vertex's four heaviest joints. `None` if it has no joints, or
/// one above 65,535.
pub fn to_mesh(mesh: &skinning::Mesh, triangles: &[[u32; 3]]) -> Option<Mesh> {
    let influences = Some(mesh.influences_per_vertex()).filter(|&count| count > 0)?;
    let joints: Vec<u16> =
        mesh.joints().iter().map(|&joint| joint.try_into().ok()).collect::<Option<_>>()?;
    let joints =
        VertexAttributeValues::Uint16x4(joints.chunks(influences).map(first_four).collect());
    let weights = mesh.weights().chunks(influences).map(|all| Vec4::from(first_four(all)));
    let weights: Vec<Vec4> = weights.map(|four| four / four.element_sum()).collect();
    let arrays = |vectors: &[phalanx::math::Vec3]| -> Vec<[f32; 3]> {
        vectors.iter().map(|&vector| vector.into()).collect()
    };

    let mut out = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_indices(Indices::U32(triangles.as_flattened().to_vec()))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, arrays(mesh.positions()))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints)
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights);
    if !mesh.normals().is_empty() {
        out.insert_attribute(Mesh::ATTRIBUTE_NORMAL, arrays(mesh.normals()));
    }
    Some(out)
}

fn first_four<T: Copy + Default>(values: &[T]) -> [T; 4] {
    std::array::from_fn(|i| values.get(i).copied().unwrap_or_default())
}
