//! Meshes, as primitives on nodes.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::accessors::Accessors;
use super::document::{self, Document, Node, Shape, Target};
use super::json::{Link, Natural};
use super::nodes::joint_of;
use super::{each, item};
use crate::animation::Skeleton;
use crate::animation::skinning::{Mesh, MeshDef, MorphTarget};
use crate::formats::budget::Budget;
use crate::formats::build::Builder;
use crate::formats::primitive::TextureCoordinates;
use crate::formats::{LoadError, LoadErrorKind, NoVertices, Primitive};
use crate::math::Vec3;

pub(super) fn primitives(
    document: &Document,
    skeleton: &Skeleton,
    accessors: &Accessors,
    builder: &Builder,
) -> Result<Vec<Primitive>, LoadError> {
    let budget = builder.budget;
    let mut reader = Reader { accessors, builder, budget, vertices: BTreeMap::new() };
    // By mesh, and by whether its node has a skin.
    let mut meshes = BTreeMap::new();
    let mut primitives = Vec::new();
    each("nodes", &document.nodes, |index, node: &Node| {
        let Some(mesh) = node.mesh.0 else { return Ok(()) };
        let skin = node.skin.0.map(|skin| item("skins", skeleton.skins(), skin)).transpose()?;
        let in_mesh = |error: LoadError| error.at(format!("meshes[{mesh}]"));
        let parts: &Vec<Part> = match meshes.entry((mesh, skin.is_some())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mesh = item("meshes", &document.meshes, mesh)?;
                new.insert(reader.parts(mesh, skin.is_some()).map_err(in_mesh)?)
            }
        };
        budget.spend::<Primitive>(parts.len())?;
        let joint = joint_of(skeleton, index)?;
        let placed = each("primitives", parts, |index, part| {
            let needed = part.mesh.as_ref().map_or(0, |mesh| mesh.joint_count());
            let count = skin.map_or(0, |skin| skin.joints().len());
            if needed > count {
                let cause = format!("a vertex uses joint {} of a skin of {count}", needed - 1);
                return Err(LoadError::malformed(cause));
            }
            let skin = node.skin.0.filter(|_| needed > 0 || part.mesh.is_err());
            budget.spend::<TextureCoordinates>(part.texture_coordinates.len())?;
            let Part { mesh, triangles, texture_coordinates, material } = part.clone();
            let material = material.filter(|&material| material < document.materials.len());
            Ok(Primitive {
                joint,
                index,
                skin,
                part: None,
                mesh,
                triangles,
                texture_coordinates,
                material,
            })
        });
        primitives.extend(placed.map_err(in_mesh)?);
        Ok(())
    })?;
    Ok(primitives)
}

/// A primitive before it is put on a node.
#[derive(Clone)]
struct Part {
    mesh: Result<Arc<Mesh>, NoVertices>,
    triangles: Arc<[[u32; 3]]>,
    texture_coordinates: Vec<TextureCoordinates>,
    material: Option<usize>,
}

/// All that a [`Mesh`] is made from. The parts of a VRM body differ only in their indices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source<'a> {
    attributes: &'a BTreeMap<String, Link>,
    targets: &'a [Target],
    target_count: usize,
    skinned: bool,
}

impl Source<'_> {
    fn attribute(&self, name: &str) -> Option<usize> {
        self.attributes.get(name)?.0
    }
}

struct Reader<'a> {
    accessors: &'a Accessors<'a>,
    builder: &'a Builder<'a>,
    budget: &'a Budget,
    vertices: BTreeMap<Source<'a>, (Arc<Mesh>, Vec<TextureCoordinates>)>,
}

impl<'a> Reader<'a> {
    fn parts(&mut self, mesh: &'a document::Mesh, skinned: bool) -> Result<Vec<Part>, LoadError> {
        let target_count = mesh.target_count();
        each("primitives", &mesh.primitives, |_, primitive| {
            let document::Primitive { attributes, targets, .. } = primitive;
            self.part(primitive, Source { attributes, targets, target_count, skinned })
        })
    }

    fn part(
        &mut self,
        primitive: &document::Primitive,
        source: Source<'a>,
    ) -> Result<Part, LoadError> {
        let material = primitive.material.0;
        let missing = |reason| {
            let (triangles, texture_coordinates) = Default::default();
            Ok(Part { mesh: Err(reason), triangles, texture_coordinates, material })
        };
        let Some(positions) = source.attribute("POSITION") else {
            return missing(NoVertices::NoPositions);
        };
        let draco = primitive.extensions.as_ref().is_some_and(|all| all.draco.is_some());
        if draco && self.accessors.describe(positions)?.buffer_view.0.is_none() {
            return missing(NoVertices::Draco);
        }
        if !self.vertices.contains_key(&source) {
            let mesh = self.mesh(source, positions)?;
            let sets = self.texture_coordinates(source, mesh.vertex_count())?;
            self.vertices.insert(source, (mesh, sets));
        }
        let (mesh, texture_coordinates) = self.vertices[&source].clone();
        let triangles = self.triangles(primitive, mesh.vertex_count())?.into();
        Ok(Part { mesh: Ok(mesh), triangles, texture_coordinates, material })
    }

    /// A set that is broken is empty, since a model moves as well without it.
    fn texture_coordinates(
        &self,
        source: Source,
        vertices: usize,
    ) -> Result<Vec<TextureCoordinates>, LoadError> {
        let read = |accessor| match self.accessors.floats(accessor, Shape::Vec2) {
            Ok(pairs) if pairs.len() == vertices => Ok(pairs.into()),
            Err(error) if error.kind() == LoadErrorKind::TooLarge => Err(error),
            _ => Ok(Arc::default()),
        };
        (0..)
            .map_while(|set: usize| source.attribute(&format!("TEXCOORD_{set}")))
            .map(read)
            .collect()
    }

    fn mesh(&self, source: Source, positions: usize) -> Result<Arc<Mesh>, LoadError> {
        let positions: Vec<Vec3> = self.optional(Some(positions), Shape::Vec3)?;
        let count = positions.len();
        self.budget.spend::<Mesh>(1)?;
        self.budget.spend::<MorphTarget>(source.target_count)?;
        let mut def = MeshDef::new(positions)
            .with_normals(self.optional(source.attribute("NORMAL"), Shape::Vec3)?)
            .with_tangents(self.optional(source.attribute("TANGENT"), Shape::Vec4)?);
        if source.skinned {
            def = self.add_influences(def, source, count)?;
        }
        let mut targets = each("targets", source.targets, |_, target| {
            Ok(MorphTarget::new()
                .with_positions(self.optional(target.position.0, Shape::Vec3)?)
                .with_normals(self.optional(target.normal.0, Shape::Vec3)?)
                .with_tangents(self.optional(target.tangent.0, Shape::Vec3)?))
        })?;
        targets.resize_with(source.target_count, MorphTarget::new);
        self.builder.mesh(targets.into_iter().fold(def, MeshDef::with_morph_target))
    }

    /// An attribute, or nothing. It is paid for twice, since a mesh also keeps it in blocks.
    fn optional<T: bytemuck::Pod>(
        &self,
        accessor: Option<usize>,
        shape: Shape,
    ) -> Result<Vec<T>, LoadError> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        let values = self.accessors.floats(accessor, shape)?;
        self.budget.spend::<T>(values.len())?;
        Ok(values)
    }

    /// Interleaves every `JOINTS_n` and `WEIGHTS_n`.
    fn add_influences(
        &self,
        def: MeshDef,
        source: Source,
        vertices: usize,
    ) -> Result<MeshDef, LoadError> {
        let mut sets = Vec::new();
        while let Some(joints) = source.attribute(&format!("JOINTS_{}", sets.len())) {
            let set = sets.len();
            let joints: Vec<[u32; 4]> = self.accessors.integers(joints, Shape::Vec4)?;
            let weights: Vec<[f32; 4]> =
                self.optional(source.attribute(&format!("WEIGHTS_{set}")), Shape::Vec4)?;
            if joints.len() != vertices || weights.len() != vertices {
                return Err(LoadError::malformed(format!(
                    "it has {vertices} vertices, but {} JOINTS_{set} and {} WEIGHTS_{set}",
                    joints.len(),
                    weights.len()
                )));
            }
            self.budget.spend::<[u32; 4]>(vertices)?;
            sets.push((joints, weights));
        }
        if sets.is_empty() {
            return Ok(def);
        }
        let slots = || (0..vertices).flat_map(|vertex| sets.iter().map(move |set| (set, vertex)));
        let joints: Vec<u32> = slots().flat_map(|(set, vertex)| set.0[vertex]).collect();
        let weights: Vec<f32> = slots().flat_map(|(set, vertex)| set.1[vertex]).collect();
        Ok(def.with_influences(4 * sets.len(), joints, weights))
    }

    fn triangles(
        &self,
        primitive: &document::Primitive,
        vertices: usize,
    ) -> Result<Vec<[u32; 3]>, LoadError> {
        const LIST: usize = 4;
        const STRIP: usize = 5;
        const FAN: usize = 6;
        let mode = primitive.mode.map_or(LIST, |Natural(mode)| mode);
        if mode < LIST {
            return Ok(Vec::new());
        }
        let indices: Vec<u32> = match primitive.indices.0 {
            Some(accessor) => self.accessors.integers(accessor, Shape::Scalar)?,
            None => self.budget.spend::<u32>(vertices).map(|()| (0..vertices as u32).collect())?,
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
            let cause = format!("a triangle uses vertex {index}, but there are only {vertices}");
            return Err(LoadError::malformed(cause));
        }
        if mode == LIST {
            return Ok(indices.as_chunks().0.to_vec());
        }
        self.budget.spend::<[u32; 3]>(indices.len())?;
        let windows = indices.windows(3);
        match mode {
            STRIP => {
                Ok(windows.enumerate().map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect())
            }
            FAN => Ok(windows.map(|w| [w[1], w[2], indices[0]]).collect()),
            _ => Err(LoadError::malformed(format!("{mode} is not a primitive's mode"))),
        }
    }
}
