//! What a soldier looks like, and how to get that from a model file.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use phalanx::animation::Skeleton;
use phalanx::animation::skinning::{Mesh, MeshDef};
use phalanx::demo::Soldier;
use phalanx::formats::{LoadOptions, Model, Primitive};
use phalanx::math::{Aabb, Affine, Vec3};

use crate::shape::{Material, Part};

/// In metres.
pub const HEIGHT: f32 = 1.8;
/// phalanx reads no materials, so parts take these in turn.
pub const PAINTS: [Material; 3] = [
    Material { color: [1.0; 3], team: 1.0, metal: 0.0 },
    Material { color: [0.5; 3], team: 0.5, metal: 0.5 },
    Material { color: [0.7; 3], team: 0.9, metal: 0.2 },
];

pub struct Figure {
    pub soldier: Soldier,
    pub body: Vec<Part>,
    /// In the space of the hand's socket. It may be empty.
    pub weapon: Vec<Part>,
    /// The longest side of its mesh at rest.
    pub size: f32,
}

impl Figure {
    pub fn load(path: &Path) -> Result<Self> {
        let load = |scale| {
            let model = Model::load_with(path, &LoadOptions::default().with_scale(scale))?;
            Self::from_model(&model).with_context(|| path.display().to_string())
        };
        load(HEIGHT / load(1.0)?.size)
    }

    pub fn from_model(model: &Model) -> Result<Self> {
        let skeleton = model.skeleton();
        let rest = skeleton.rest_model_pose();
        // As `Matrices::AllSkins` lays them out: each matrix's joint, and its value at rest.
        let mut palette: Vec<(usize, Affine)> = (skeleton.skins().iter())
            .flat_map(|skin| skin.joints().iter().zip(skin.inverse_binds()))
            .map(|(&joint, &inverse_bind)| (joint, rest[joint] * inverse_bind))
            .collect();
        if skeleton.skins().is_empty() {
            palette.extend(rest.iter().copied().enumerate());
        }

        let mut body = Vec::new();
        for primitive in model.primitives().iter().filter(|it| !it.triangles().is_empty()) {
            let Ok(mesh) = primitive.mesh() else { continue };
            let (mesh, skin) = match primitive.skin() {
                Some(skin) => (Mesh::clone(mesh), Some(skin)),
                None => bind_rigid(primitive, mesh, skeleton, &rest, &palette)?,
            };
            body.push(Part {
                materials: vec![PAINTS[body.len() % PAINTS.len()]; mesh.vertex_count()],
                mesh,
                triangles: primitive.triangles().to_vec(),
                skin,
                rigid: None,
                first_matrix: skin.map_or(0, |skin| first_matrix(skeleton, skin) as u32),
            });
        }
        if body.is_empty() {
            bail!("it has no mesh to draw: no triangles, or only Draco's");
        }

        let at_rest = body.iter().flat_map(Part::vertices).map(|vertex| {
            palette[vertex.joints[0] as usize].1.transform_point(vertex.position.into())
        });
        let bounds = Aabb::from_points(at_rest);
        let size = (bounds.max - bounds.min).component_max();
        ensure!(size.is_normal(), "its mesh has no size");
        let soldier = Soldier::guess(skeleton.clone(), model.clips());
        Ok(Self { soldier, body, weapon: Vec::new(), size })
    }
}

pub fn first_matrix(skeleton: &Skeleton, skin: usize) -> usize {
    skeleton.skins()[..skin].iter().map(|skin| skin.joints().len()).sum()
}

/// Makes a part without a skin, such as a helmet, follow its nearest ancestor in the palette.
fn bind_rigid(
    primitive: &Primitive,
    mesh: &Mesh,
    skeleton: &Skeleton,
    rest: &[Affine],
    palette: &[(usize, Affine)],
) -> Result<(Mesh, Option<usize>)> {
    let matrix = std::iter::successors(Some(primitive.joint()), |&joint| skeleton.parent(joint))
        .find_map(|ancestor| palette.iter().position(|&(joint, _)| joint == ancestor))
        .unwrap_or(0);
    let skin = (0..skeleton.skins().len()).rfind(|&skin| first_matrix(skeleton, skin) <= matrix);
    let index = matrix - skin.map_or(0, |skin| first_matrix(skeleton, skin));
    let undo = palette.get(matrix).context("its skins have no joints")?.1.inverse();
    let to_bind = undo.map_or(Affine::IDENTITY, |undo| undo * rest[primitive.joint()]);
    Ok((rigid_mesh(mesh.positions(), mesh.normals(), to_bind, index)?, skin))
}

/// A mesh that is moved by `frame`, and then follows one matrix of a palette.
pub fn rigid_mesh(points: &[Vec3], normals: &[Vec3], frame: Affine, matrix: usize) -> Result<Mesh> {
    let points: Vec<_> = points.iter().map(|&point| frame.transform_point(point)).collect();
    let normals: Vec<_> = normals.iter().map(|&n| frame.transform_vector(n).normalized()).collect();
    let count = points.len();
    let def = MeshDef::new(points).with_influences(1, vec![matrix as u32; count], vec![1.0; count]);
    Ok(Mesh::new(if normals.is_empty() { def } else { def.with_normals(normals) })?)
}
