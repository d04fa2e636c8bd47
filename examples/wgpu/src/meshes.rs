//! The meshes of a scenario's models.

use std::path::Path;

use anyhow::{Context, Result};
use phalanx::animation::skinning::Mesh;
use phalanx::formats::{LoadOptions, Model, Primitive};
use phalanx::math::{Affine, Vec3};
use phalanx::project::{DeclaredKind, Project};
use serde_json::Value;

use crate::figure::{PAINTS, first_matrix, rigid_mesh};
use crate::shape::{Material, Part};

const STONE: Material = Material { color: [0.36, 0.33, 0.29], team: 0.0, metal: 0.0 };

/// A model, with its materials' plain colours, which phalanx does not read.
struct Painted {
    model: Model,
    materials: Value,
}

impl Painted {
    fn load(path: &Path, options: &LoadOptions) -> Result<Self> {
        let (model, bytes) = (Model::load_with(path, options)?, std::fs::read(path)?);
        // The JSON of a GLB follows 20 bytes of headers. An FBX file has none, and gets no colours.
        let json = if bytes.starts_with(b"glTF") { &bytes[20..] } else { &bytes };
        let mut document: Value = serde_json::Deserializer::from_slice(json)
            .into_iter()
            .next()
            .and_then(Result::ok)
            .unwrap_or_default();
        Ok(Self {
            model,
            materials: document.get_mut("materials").map(Value::take).unwrap_or_default(),
        })
    }

    /// One that is named `team` takes the team's colour.
    fn material(&self, primitive: &Primitive) -> Option<Material> {
        let own = &self.materials[primitive.material()?];
        let (plain, number) =
            (&own["pbrMetallicRoughness"], |it: &Value| it.as_f64().map(|it| it as f32));
        let [r, g, b] = [0, 1, 2].map(|at| number(&plain["baseColorFactor"][at]));
        let material = Material {
            color: [r?, g?, b?],
            team: f32::from(own["name"] == "team"),
            metal: number(&plain["metallicFactor"]).unwrap_or(0.0),
        };
        plain.get("baseColorTexture").is_none().then_some(material)
    }

    fn meshes(&self) -> impl Iterator<Item = (&Primitive, &Mesh)> {
        self.model
            .primitives()
            .iter()
            .filter_map(|it| Some((it, &**it.mesh().ok()?)))
            .filter(|it| !it.0.triangles().is_empty())
    }
}

/// Its matrices are those of `Matrices::SkinsAndParts`.
pub fn body(kind: &DeclaredKind) -> Result<Vec<Part>> {
    let (painted, skeleton) =
        (Painted::load(kind.model_path(), &kind.model_options())?, kind.skeleton());
    let part = |(at, (primitive, mesh)): (usize, (&Primitive, &Mesh))| {
        let (skin, rigid) = (primitive.skin(), primitive.part());
        let own = if skin.is_some() {
            mesh.clone()
        } else {
            rigid_mesh(
                mesh.positions(),
                mesh.normals(),
                Affine::IDENTITY,
                rigid.context("it has too many parts")?,
            )?
        };
        Ok(Part {
            materials: vec![
                painted.material(primitive).unwrap_or(PAINTS[at % PAINTS.len()]);
                mesh.vertex_count()
            ],
            mesh: own,
            triangles: primitive.triangles().to_vec(),
            skin,
            rigid,
            first_matrix: first_matrix(skeleton, skin.unwrap_or(skeleton.skins().len())) as u32,
        })
    };
    painted.meshes().enumerate().map(part).collect()
}

/// The level's rigid meshes, or the walls of a map.
pub fn scenery(project: &Project) -> Result<Vec<Part>> {
    let (Some(level), Some((path, options))) = (project.level(), project.level_model()) else {
        return Ok(Vec::new());
    };
    let Ok(painted) = Painted::load(&path, &options) else {
        let up = Vec3::unit_y() * 2.0;
        let corners =
            Vec::from_iter(level.walls().into_iter().flat_map(|[a, b]| [a, b, b + up, a + up]));
        let triangles = (0..corners.len() as u32)
            .step_by(4)
            .flat_map(|it| [[it, it + 1, it + 2], [it, it + 2, it + 3]]);
        return Ok(vec![fixed(
            rigid_mesh(&corners, &[], Affine::IDENTITY, 0)?,
            triangles.collect(),
            STONE,
        )]);
    };
    let skeleton = painted.model.skeleton();
    let rest = skeleton.rest_model_pose();
    let part = |(primitive, mesh): (&Primitive, &Mesh)| {
        let mesh = rigid_mesh(mesh.positions(), mesh.normals(), rest[primitive.joint()], 0)?;
        // The field stands for level ground.
        let is_ground = |corners: &&[u32; 3]| {
            corners.iter().all(|&it| (-1.0..0.01).contains(&mesh.positions()[it as usize].y))
        };
        let triangles = primitive.triangles().iter().filter(|it| !is_ground(it)).copied().collect();
        Ok(fixed(mesh, triangles, painted.material(primitive).unwrap_or(STONE)))
    };
    painted.meshes().filter(|it| it.0.skin().is_none()).map(part).collect()
}

fn fixed(mesh: Mesh, triangles: Vec<[u32; 3]>, material: Material) -> Part {
    Part {
        materials: vec![material; mesh.vertex_count()],
        mesh,
        triangles,
        skin: None,
        rigid: None,
        first_matrix: 0,
    }
}
