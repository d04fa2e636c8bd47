//! Meshes and skinning
//!
//! A model that was loaded from a file has its meshes. Their arrays last as long as the model, and one that a mesh lacks is null.

use std::sync::Arc;

use super::*;
use crate::Executor;
use crate::animation::skinning::{Mesh, VertexBuffers};
use crate::formats::{Model, Primitive};

/// One part of the mesh on one node, in the bind pose.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxMeshInfo {
    /// It is 0 for a mesh that is compressed with Draco.
    pub vertex_count: usize,
    pub positions: *const PhxVec3,
    pub normals: *const PhxVec3,
    /// 4 floats a vertex, of which the last is the handedness.
    pub tangents: *const f32,
    /// 2 floats a vertex, of the first set.
    pub texture_coordinates: *const f32,
    /// How many of `joints` and `weights` each vertex has, the heaviest first.
    pub influences: usize,
    /// Places in its skin's palette.
    pub joints: *const u32,
    pub weights: *const f32,
    pub triangle_count: usize,
    /// 3 vertices a triangle.
    pub triangles: *const u32,
    pub morph_target_count: usize,
    /// Its material's name.
    pub material: PhxText,
    /// Among the file's materials, or -1.
    pub material_index: i32,
    /// Its node, which has its morph weights.
    pub joint: u32,
    /// The skin that moves it, or -1.
    pub skin: i32,
    /// Or else the rigid part that it belongs to, or -1.
    pub part: i32,
}

/// What a morph target adds to each vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxMorphTargetInfo {
    pub positions: *const PhxVec3,
    pub normals: *const PhxVec3,
    pub tangents: *const PhxVec3,
}

/// What moves a mesh, and where its vertices go.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxSkinningDef {
    pub size: usize,
    /// `palette_count` matrices. A rigid mesh follows the first.
    pub palette: *const PhxAffine,
    pub palette_count: usize,
    /// One for each morph target, or none.
    pub morph_weights: *const f32,
    pub morph_weight_count: usize,
    /// The vertices that each output has room for.
    pub capacity: usize,
    pub positions: *mut PhxVec3,
    /// These two may be null, and are left alone if the mesh has none.
    pub normals: *mut PhxVec3,
    pub tangents: *mut f32,
}

def!(PhxSkinningDef);

/// Fills in the defaults of a `PhxSkinningDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_skinning_def(
    def: *mut PhxSkinningDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

/// One of the model's `mesh_count` meshes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_mesh_info(
    model: PhxModel,
    mesh: usize,
    info: *mut PhxMeshInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let file = model.file_with(mesh)?;
        let (own, index) =
            (&file.primitives()[mesh], |it: Option<usize>| it.map_or(-1, |it| it as i32));
        let vertices = own.mesh().map_or_else(
            |_| PhxMeshInfo::default(),
            |mesh| PhxMeshInfo {
                vertex_count: mesh.vertex_count(),
                positions: lend(mesh.positions()),
                normals: lend(mesh.normals()),
                tangents: lend(mesh.tangents()),
                texture_coordinates: lend(own.texture_coordinates(0)),
                influences: mesh.influences_per_vertex(),
                joints: lend(mesh.joints()),
                weights: lend(mesh.weights()),
                triangle_count: own.triangles().len(),
                triangles: lend(own.triangles()),
                morph_target_count: mesh.morph_targets().len(),
                ..Default::default()
            },
        );
        Ok(PhxMeshInfo {
            material: own
                .material()
                .and_then(|it| file.materials().get(it))
                .map_or("", String::as_str)
                .into(),
            material_index: index(own.material()),
            joint: joint_at(file.skeleton(), own.joint()),
            skin: index(own.skin()),
            part: index(own.part()),
            ..vertices
        })
    })
}

/// One of a mesh's morph targets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_morph_target_info(
    model: PhxModel,
    mesh: usize,
    target: usize,
    info: *mut PhxMorphTargetInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let mesh = vertices_of(&model.file_with(mesh)?.primitives()[mesh])?;
        let target = mesh
            .morph_targets()
            .get(target)
            .ok_or_else(|| Error::argument(format_args!("there is no morph target {target}")))?;
        Ok(PhxMorphTargetInfo {
            positions: lend(target.positions()),
            normals: lend(target.normals()),
            tangents: lend(target.tangents()),
        })
    })
}

/// Morphs and skins a mesh, on the calling thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_skin_mesh(
    model: PhxModel,
    mesh: usize,
    def: *const PhxSkinningDef,
) -> PhxStatus {
    call(|| {
        let (mesh, def) =
            (vertices_of(&model.file_with(mesh)?.primitives()[mesh])?, read_def(def, "def")?);
        check_room(def.capacity, mesh.vertex_count(), "each output")?;
        let out =
            VertexBuffers::new(array_mut(def.positions.cast(), mesh.vertex_count(), "positions")?)
                .with_normals(array_mut(
                    def.normals.cast(),
                    if def.normals.is_null() { 0 } else { mesh.normals().len() },
                    "normals",
                )?)
                .with_tangents(array_mut(
                    def.tangents.cast(),
                    if def.tangents.is_null() { 0 } else { mesh.tangents().len() },
                    "tangents",
                )?);
        let (palette, weights) = (
            array(def.palette.cast(), def.palette_count, "palette")?,
            array(def.morph_weights, def.morph_weight_count, "morph_weights")?,
        );
        Ok(mesh.skin(palette, weights, out, &Executor::serial())?)
    })
}

impl PhxModel {
    fn file_with(self, mesh: usize) -> Result<Arc<Model>> {
        let file = self.with_record(|record| Ok(record.file.clone()))?;
        file.filter(|it| mesh < it.primitives().len())
            .ok_or_else(|| Error::argument(format_args!("there is no mesh {mesh}")))
    }
}

fn vertices_of(primitive: &Primitive) -> Result<Arc<Mesh>> {
    primitive.mesh().cloned().map_err(|cause| Error::new(PHX_UNSUPPORTED, cause))
}

fn lend<T, C>(array: &[T]) -> *const C {
    if array.is_empty() { std::ptr::null() } else { array.as_ptr().cast() }
}
