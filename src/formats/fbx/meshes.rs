//! Meshes, as primitives on nodes: one for each material, over shared vertices.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ufbx::{Scene, SkinDeformer};

use super::{nodes, numbers, shapes};
use crate::animation::Skeleton;
use crate::animation::skinning::{Mesh, MeshDef, MorphTarget};
use crate::formats::build::Builder;
use crate::formats::error::quoted;
use crate::formats::primitive::TextureCoordinates;
use crate::formats::{LoadError, Primitive};
use crate::math::Vec3;

/// `skins` has the skin of each node.
pub(super) fn primitives(
    scene: &Scene,
    skeleton: &Skeleton,
    skins: &[Option<usize>],
    builder: &Builder,
) -> Result<Vec<Primitive>, LoadError> {
    let (mut known, mut primitives) = (BTreeMap::new(), Vec::new());
    for (source, (node, &skin)) in nodes::all(scene).zip(skins).enumerate() {
        let (Some(mesh), Some(joint)) = (&node.mesh, skeleton.joint_of_source(source)) else {
            continue;
        };
        let in_node = |error: LoadError| error.at(format!("mesh {}", quoted(&node.element.name)));
        let geometry: &Geometry = match known.entry(mesh.element.typed_id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Geometry::read(mesh, builder).map_err(in_node)?),
        };
        for (index, (slot, triangles)) in geometry.parts.iter().enumerate() {
            builder.budget.spend::<Primitive>(1 + mesh.uv_sets.len()).map_err(in_node)?;
            primitives.push(Primitive {
                part: None,
                joint,
                index,
                skin,
                mesh: Ok(geometry.mesh.clone()),
                triangles: triangles.clone(),
                texture_coordinates: geometry.texture_coordinates.clone(),
                material: node.materials.get(*slot).map(|it| it.element.typed_id as usize),
            });
        }
    }
    Ok(primitives)
}

/// A mesh before it is put on a node.
struct Geometry {
    mesh: Arc<Mesh>,
    texture_coordinates: Vec<TextureCoordinates>,
    /// The place of a material among a node's, and its triangles.
    parts: Vec<(usize, Arc<[[u32; 3]]>)>,
}

impl Geometry {
    fn read(mesh: &ufbx::Mesh, builder: &Builder) -> Result<Self, LoadError> {
        let budget = builder.budget;
        budget.spend::<[u64; 4]>(mesh.num_indices.saturating_mul(2 + mesh.uv_sets.len()))?;
        let vertices = Vertices::of(mesh);
        let mut def = MeshDef::new(vertices.gather(&mesh.vertices, |&it| numbers::vector(it)));
        if mesh.vertex_normal.exists {
            let normal = |at| numbers::vector(attribute(&mesh.vertex_normal, at)).normalized();
            def = def.with_normals(vertices.by_corner(normal));
        }
        if let Some(skin) = nodes::deformer(mesh) {
            let width = skin.max_weights_per_vertex.max(1);
            budget.spend::<[u32; 4]>(vertices.points.len().saturating_mul(width))?;
            let (joints, weights): (Vec<_>, Vec<_>) =
                vertices.points.iter().flat_map(|&point| influences(skin, point, width)).unzip();
            def = def.with_influences(width, joints, weights);
        }
        for shape in shapes::all(mesh) {
            let deltas = |offsets: &[ufbx::Vec3]| {
                if offsets.is_empty() {
                    return Ok(Vec::new());
                }
                // A mesh also keeps them in blocks.
                budget.spend::<[Vec3; 2]>(vertices.points.len())?;
                let spread = shapes::spread(shape, offsets, mesh.num_vertices);
                Ok::<_, LoadError>(vertices.gather(&spread, |&delta| delta))
            };
            budget.spend::<MorphTarget>(1)?;
            let target = MorphTarget::new().with_positions(deltas(&shape.position_offsets)?);
            def = def.with_morph_target(target.with_normals(deltas(&shape.normal_offsets)?));
        }
        // FBX counts from an image's bottom.
        let flipped = |[u, v]: [f64; 2]| [u as f32, (1.0 - v) as f32];
        let sets =
            mesh.uv_sets.iter().map(|set| vertices.by_corner(|at| flipped(uv(set, at))).into());
        Ok(Self {
            mesh: builder.mesh(def)?,
            texture_coordinates: sets.collect(),
            parts: parts(mesh, &vertices),
        })
    }
}

/// FBX gives normals and texture coordinates to the corners of faces. The corners of a control point
/// that agree in all of them become one vertex.
struct Vertices {
    /// For each vertex, its control point and its first corner, if it has one.
    points: Vec<usize>,
    corners: Vec<Option<usize>>,
    /// For each corner, its vertex.
    of_corner: Vec<u32>,
}

impl Vertices {
    /// Control points keep their indices, and further vertices follow them.
    fn of(mesh: &ufbx::Mesh) -> Self {
        let count = mesh.num_vertices;
        let (mut points, mut corners) = (Vec::from_iter(0..count), vec![None; count]);
        let mut known = HashMap::new();
        let vertex = |(corner, &point): (usize, &u32)| {
            let ufbx::Vec3 { x, y, z } = attribute(&mesh.vertex_normal, corner);
            let values =
                [x, y, z].into_iter().chain(mesh.uv_sets.iter().flat_map(|it| uv(it, corner)));
            let key = (point, Vec::from_iter(values.map(|value| numbers::float(value).to_bits())));
            *known.entry(key).or_insert_with(|| {
                if let Some(first @ None) = corners.get_mut(point as usize) {
                    *first = Some(corner);
                    return point;
                }
                points.push(point as usize);
                corners.push(Some(corner));
                points.len() as u32 - 1
            })
        };
        let of_corner = mesh.vertex_indices.iter().enumerate().map(vertex).collect();
        Self { points, corners, of_corner }
    }

    /// A value for each vertex, from one for each control point.
    fn gather<T>(&self, values: &[T], convert: impl Fn(&T) -> Vec3) -> Vec<Vec3> {
        self.points.iter().map(|&point| values.get(point).map_or(Vec3::zero(), &convert)).collect()
    }

    fn by_corner<T: Default>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        self.corners.iter().map(|corner| corner.map_or_else(T::default, &value)).collect()
    }
}

/// Zero if the mesh has none.
fn attribute(all: &ufbx::VertexVec3, corner: usize) -> ufbx::Vec3 {
    let value = all.indices.get(corner).and_then(|&index| all.values.get(index as usize));
    value.copied().unwrap_or_default()
}

fn uv(set: &ufbx::UvSet, corner: usize) -> [f64; 2] {
    let all = &set.vertex_uv;
    let value = all.indices.get(corner).and_then(|&index| all.values.get(index as usize));
    value.map_or([0.0; 2], |value| [value.x, value.y])
}

/// `width` joints and weights. A point without any follows the joint after the clusters'.
fn influences(skin: &SkinDeformer, point: usize, width: usize) -> impl Iterator<Item = (u32, f32)> {
    let own = skin.vertices.get(point).and_then(|vertex| {
        skin.weights.get(vertex.weight_begin as usize..)?.get(..vertex.num_weights as usize)
    });
    let loose = own.is_some_and(<[_]>::is_empty).then_some((skin.clusters.len() as u32, 1.0));
    let own = own.unwrap_or_default().iter().map(|it| (it.cluster_index, it.weight as f32));
    own.chain(loose).chain(std::iter::repeat((0, 0.0))).take(width)
}

/// A mesh with no faces still has one part, for its vertices.
fn parts(mesh: &ufbx::Mesh, vertices: &Vertices) -> Vec<(usize, Arc<[[u32; 3]]>)> {
    let mut by_slot: BTreeMap<usize, Vec<[u32; 3]>> = BTreeMap::new();
    let mut corners = vec![0; 3 * mesh.max_face_triangles];
    for (index, &face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        let count = ufbx::triangulate_face(&mut corners, mesh, face) as usize;
        let triangles = corners.as_chunks::<3>().0[..count].iter();
        let slot = mesh.face_material.get(index).map_or(0, |&slot| slot as usize);
        let vertex = |corner: u32| vertices.of_corner[corner as usize];
        by_slot.entry(slot).or_default().extend(triangles.map(|corners| corners.map(vertex)));
    }
    if by_slot.is_empty() {
        by_slot.insert(0, Vec::new());
    }
    by_slot.into_iter().map(|(slot, triangles)| (slot, triangles.into())).collect()
}
