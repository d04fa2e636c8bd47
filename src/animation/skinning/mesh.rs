//! A checked mesh, and the call that skins it.

use super::blocks::{BLOCK, Blocks};
use super::kernel::Deform;
use super::{MeshDef, MeshError, MorphTarget, VertexBuffers, influences};
use crate::math::{Aabb, Affine, Vec3, Vec4};
use crate::simd::StandardFloats;
use crate::{Executor, LengthError};

/// The fewest vertices that are worth waking a thread for.
const LEAST_TASK: usize = 256 * BLOCK;

/// An immutable mesh that any number of characters share.
///
/// ```
/// use phalanx::Executor;
/// use phalanx::animation::skinning::{Mesh, MeshDef, VertexBuffers};
/// use phalanx::math::{Affine, Vec3};
///
/// // One vertex, shared evenly by two joints.
/// let mesh = Mesh::new(MeshDef::new([Vec3::zero()]).with_influences(2, [0, 1], [0.5, 0.5]))?;
/// let palette = [Affine::IDENTITY, Affine::from_translation(Vec3::unit_y())];
///
/// let mut positions = [Vec3::zero()];
/// mesh.skin(&palette, &[], VertexBuffers::new(&mut positions), &Executor::serial())?;
/// assert_eq!(positions[0].y, 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh {
    bind_pose: MeshDef,
    joint_count: usize,
    blocks: Blocks,
}

impl Mesh {
    /// Checks a definition, and lays it out for skinning. Vertices keep their order.
    ///
    /// A normal or tangent that is not finite, as exporters write for degenerate triangles,
    /// becomes zero, and so does such a delta of one.
    ///
    /// # Errors
    /// An array has the wrong length, a position or a weight is not finite, or a joint's index is past the limit.
    pub fn new(mut def: MeshDef) -> Result<Self, MeshError> {
        let _floats = StandardFloats::enter();
        check_counts(&def)?;
        check_positions(&def)?;
        clean_directions(&mut def);
        let joint_count = influences::normalize(&mut def)?;
        Ok(Self { blocks: Blocks::new(&def), bind_pose: def, joint_count })
    }

    /// Adds the morph targets, skins the result and writes it to `out`. Does not allocate.
    ///
    /// `palette` has at least [`Mesh::joint_count`] matrices. A mesh without influences follows
    /// the first, or stays in place if there is none. `morph_weights` has one weight for each
    /// target, or is empty to leave them all out.
    ///
    /// Normals stay perpendicular to the surface under any scale or shear, and on the same side
    /// of it in a mirror, which also negates a tangent's `w`. Both come out with unit length, or
    /// as zero where no direction is left. After an error nothing has been written.
    ///
    /// # Errors
    /// The palette is too short, or another buffer has the wrong length.
    pub fn skin(
        &self,
        palette: &[Affine],
        morph_weights: &[f32],
        mut out: VertexBuffers<'_>,
        executor: &Executor,
    ) -> Result<(), LengthError> {
        LengthError::at_least("palette", self.joint_count, palette.len())?;
        LengthError::exactly("positions", self.vertex_count(), out.positions.len())?;
        for (buffer, needed, found) in [
            ("morph_weights", self.morph_targets().len(), morph_weights.len()),
            ("normals", self.normals().len(), out.normals.len()),
            ("tangents", self.tangents().len(), out.tangents.len()),
        ] {
            if found != 0 {
                LengthError::exactly(buffer, needed, found)?;
            }
        }
        let palette = if palette.is_empty() { &[Affine::IDENTITY] } else { palette };
        let deform = Deform { blocks: &self.blocks, palette, morph_weights };
        let size = executor.task_size(self.vertex_count(), LEAST_TASK);
        let tasks = (0..self.vertex_count()).step_by(size).map(|at| (at, out.take_front(size)));
        executor.for_each(tasks, |(first, out)| deform.write(first / BLOCK, out, executor));
        Ok(())
    }

    /// How many vertices there are.
    pub fn vertex_count(&self) -> usize {
        self.bind_pose.positions.len()
    }

    /// The fewest matrices that a palette may have; 0 for a mesh without influences.
    pub fn joint_count(&self) -> usize {
        self.joint_count
    }

    /// Each vertex's position in the bind pose.
    pub fn positions(&self) -> &[Vec3] {
        &self.bind_pose.positions
    }

    /// Each vertex's normal in the bind pose, or none.
    pub fn normals(&self) -> &[Vec3] {
        &self.bind_pose.normals
    }

    /// Each vertex's tangent in the bind pose, with its handedness in `w`, or none.
    pub fn tangents(&self) -> &[Vec4] {
        &self.bind_pose.tangents
    }

    /// How many of [`Mesh::joints`] and of [`Mesh::weights`] each vertex has.
    pub fn influences_per_vertex(&self) -> usize {
        self.bind_pose.influences_per_vertex
    }

    /// The palette index of each of [`Mesh::weights`]. All are below [`Mesh::joint_count`].
    pub fn joints(&self) -> &[u32] {
        &self.bind_pose.joints
    }

    /// The weights of one vertex after another. Each vertex's sum to 1 and are heaviest first, so
    /// a shader with room for four takes the first four.
    pub fn weights(&self) -> &[f32] {
        &self.bind_pose.weights
    }

    /// The morph targets, in the order of their weights.
    pub fn morph_targets(&self) -> &[MorphTarget] {
        &self.bind_pose.morph_targets
    }

    /// For each vertex, a box that holds it at any morph weights from 0 to 1.
    pub(crate) fn vertex_bounds(&self) -> impl Iterator<Item = Aabb> {
        self.positions().iter().enumerate().map(|(vertex, &position)| {
            let deltas = self.morph_targets().iter().filter_map(|it| it.positions().get(vertex));
            deltas.fold(Aabb::new(position, position), |Aabb { min, max }, delta| {
                let zero = Vec3::zero();
                Aabb::new(min + delta.min_by_component(zero), max + delta.max_by_component(zero))
            })
        })
    }
}

fn check_counts(def: &MeshDef) -> Result<(), MeshError> {
    let vertices = def.positions.len();
    for (what, found) in [("normals", def.normals.len()), ("tangents", def.tangents.len())] {
        if found != 0 && found != vertices {
            return Err(MeshError::Count { what, needed: vertices, found });
        }
    }
    let needed = vertices.saturating_mul(def.influences_per_vertex);
    for (what, found) in [("joint indices", def.joints.len()), ("weights", def.weights.len())] {
        if found != needed {
            return Err(MeshError::Count { what, needed, found });
        }
    }
    for (target, MorphTarget { positions, normals, tangents }) in (0..).zip(&def.morph_targets) {
        for (what, deltas) in [("position", positions), ("normal", normals), ("tangent", tangents)]
        {
            let found = deltas.len();
            if found != 0 && found != vertices {
                return Err(MeshError::DeltaCount { target, what, needed: vertices, found });
            }
        }
    }
    Ok(())
}

fn check_positions(def: &MeshDef) -> Result<(), MeshError> {
    let first_bad = |vectors: &[Vec3]| vectors.iter().position(|v| !is_finite(v.as_slice()));
    if let Some(vertex) = first_bad(&def.positions) {
        return Err(MeshError::NotFinite { vertex, what: "position" });
    }
    for (target, deltas) in def.morph_targets.iter().enumerate() {
        if let Some(vertex) = first_bad(&deltas.positions) {
            return Err(MeshError::DeltaNotFinite { target, vertex });
        }
    }
    Ok(())
}

fn clean_directions(def: &mut MeshDef) {
    for tangent in def.tangents.iter_mut().filter(|tangent| !is_finite(tangent.as_slice())) {
        *tangent = Vec4::unit_w();
    }
    let deltas = def.morph_targets.iter_mut().flat_map(|t| [&mut t.normals, &mut t.tangents]);
    for direction in deltas.flatten().chain(&mut def.normals) {
        if !is_finite(direction.as_slice()) {
            *direction = Vec3::zero();
        }
    }
}

fn is_finite(components: &[f32]) -> bool {
    components.iter().all(|component| component.is_finite())
}
