//! The meshes of batches.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use phalanx::formats::{Model, Primitive};

use super::material::{COPY, MATRICES, WEIGHTS};

/// A batch has as many copies as fit in so many vertices, and at most `MOST_COPIES`.
const MOST_VERTICES: usize = 1 << 17;
const MOST_COPIES: usize = 64;

/// Its primitives that can be drawn.
pub fn drawn(model: &Model) -> impl Iterator<Item = &Primitive> {
    model.primitives().iter().filter(|it| {
        it.mesh().is_ok() && !it.triangles().is_empty() && it.skin().or(it.part()).is_some()
    })
}

/// Copies of all that has one material, and how many they are. Each vertex has its four heaviest joints.
pub fn batch(
    model: &Model,
    material: Option<usize>,
    has_normal_map: bool,
) -> Result<(Mesh, usize)> {
    let own = || {
        drawn(model)
            .filter(|it| it.material() == material)
            .filter_map(|it| Some((it, it.mesh().ok()?)))
    };
    let count: usize = own().map(|it| it.1.vertex_count()).sum();
    let (copies, skins) =
        ((MOST_VERTICES / count.max(1)).clamp(1, MOST_COPIES), model.skeleton().skins());
    let first_of = |skin: usize| skins[..skin].iter().map(|it| it.joints().len()).sum::<usize>();

    let (mut positions, mut normals, mut uvs, mut tangents) =
        (Vec::<[f32; 3]>::new(), Vec::new(), [Vec::new(), Vec::new()], Vec::new());
    let (mut indices, mut matrices, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for (primitive, mesh) in own() {
        let mut piece = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_indices(Indices::U32(primitive.triangles().as_flattened().to_vec()))
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_POSITION,
                bytemuck::cast_slice::<_, [f32; 3]>(mesh.positions()).to_vec(),
            );
        match mesh.normals() {
            [] => piece.compute_smooth_normals(),
            given => piece.insert_attribute(
                Mesh::ATTRIBUTE_NORMAL,
                bytemuck::cast_slice::<_, [f32; 3]>(given).to_vec(),
            ),
        }
        indices.extend(
            primitive
                .triangles()
                .as_flattened()
                .iter()
                .map(|corner| positions.len() as u32 + corner),
        );
        positions.extend_from_slice(bytemuck::cast_slice(mesh.positions()));
        normals.extend_from_slice(
            piece
                .attribute(Mesh::ATTRIBUTE_NORMAL)
                .and_then(|it| it.as_float3())
                .unwrap_or_default(),
        );
        for (set, uvs) in uvs.iter_mut().enumerate() {
            uvs.extend_from_slice(primitive.texture_coordinates(set));
            uvs.resize(positions.len(), [0.0; 2]);
        }
        if has_normal_map {
            piece.insert_attribute(
                Mesh::ATTRIBUTE_UV_0,
                uvs[0][positions.len() - mesh.vertex_count()..].to_vec(),
            );
            tangents.extend_from_slice(bytemuck::cast_slice(mesh.tangents()));
            if mesh.tangents().is_empty() && piece.generate_tangents().is_ok() {
                tangents.extend_from_slice(bytemuck::cast_slice(
                    piece.attribute(Mesh::ATTRIBUTE_TANGENT).map_or(&[][..], |it| it.get_bytes()),
                ));
            }
            tangents.resize(positions.len(), [1.0f32, 0.0, 0.0, 1.0]);
        }

        let first = primitive
            .skin()
            .map_or_else(|| first_of(skins.len()) + primitive.part().unwrap_or(0), first_of);
        let each = if primitive.skin().is_some() { mesh.influences_per_vertex() } else { 0 };
        u16::try_from(first + mesh.joint_count())
            .map_err(|_| "its palette has over 65,535 matrices")?;
        for vertex in 0..mesh.vertex_count() {
            let influence = |at: usize| {
                (at < each).then(|| {
                    (mesh.joints()[vertex * each + at], mesh.weights()[vertex * each + at])
                })
            };
            let four = [0, 1, 2, 3].map(|at| influence(at).unwrap_or((0, f32::from(at == 0))));
            matrices.push(four.map(|it| (first + it.0 as usize) as u16));
            weights.push(four.map(|it| it.1 / four.iter().map(|it| it.1).sum::<f32>()));
        }
    }

    let firsts = (0..copies as u32).map(|copy| copy * count as u32);
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_indices(Indices::U32(
            firsts.flat_map(|first| indices.iter().map(move |it| first + it)).collect(),
        ))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions.repeat(copies))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals.repeat(copies))
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs[0].repeat(copies))
        .with_inserted_attribute(MATRICES, VertexAttributeValues::Uint16x4(matrices.repeat(copies)))
        .with_inserted_attribute(WEIGHTS, weights.repeat(copies))
        .with_inserted_attribute(
            COPY,
            Vec::from_iter((0..copies as u32).flat_map(|copy| std::iter::repeat_n(copy, count))),
        );
    if has_normal_map {
        mesh.insert_attribute(Mesh::ATTRIBUTE_TANGENT, tangents.repeat(copies));
    }
    if own().any(|it| !it.0.texture_coordinates(1).is_empty()) {
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_1, uvs[1].repeat(copies));
    }
    Ok((mesh, copies))
}
