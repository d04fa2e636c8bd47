//! A joint hierarchy in topological order, and the skins over it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::ids::MAX_IDS;
use super::proportions::Proportions;
use super::{JointDef, Part, SkeletonDef, SkeletonError, SkinDef, fingerprint, tiny};
use crate::LengthError;
use crate::math::{Affine, Transform, Vec3, formula};
use crate::rows::has_bit;
use crate::simd::StandardFloats;

/// The largest size of a rest or key value. Differences and squares of such values stay finite.
pub(crate) const MAX_VALUE: f32 = 1e18;

/// An immutable hierarchy that any number of characters share.
///
/// Every parent comes before its children. Joints that were given in such an order keep their
/// indices; otherwise [`Skeleton::joint_of_source`] says where each one went.
///
/// ```
/// use phalanx::animation::{JointDef, Skeleton, SkeletonDef};
/// use phalanx::math::{Affine, Transform};
///
/// let mut def = SkeletonDef::new();
/// let hips = def.add_joint(JointDef::new("hips", None, Transform::from_xyz(0.0, 1.0, 0.0)));
/// let head = def.add_joint(JointDef::new("head", Some(hips), Transform::from_xyz(0.0, 0.5, 0.0)));
/// let skeleton = Skeleton::new(def)?;
///
/// let mut model = [Affine::IDENTITY; 2];
/// skeleton.local_to_model(skeleton.rest_pose(), &mut model)?;
/// assert_eq!(model[head].translation().y, 1.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Skeleton {
    names: Vec<String>,
    /// By ascending joint.
    human_bones: Vec<(usize, String)>,
    parents: Vec<Option<u32>>,
    rest_pose: Arc<[Transform]>,
    shears: Vec<Option<Affine>>,
    /// Joint `j` owns `rest_morph_weights[morph_starts[j]..morph_starts[j + 1]]`.
    morph_starts: Vec<usize>,
    rest_morph_weights: Arc<[f32]>,
    sources: Vec<usize>,
    joints_by_source: Vec<usize>,
    joints_by_name: Vec<usize>,
    skins: Vec<Skin>,
    parts: Vec<Part>,
    pub(crate) fingerprint: u64,
    pub(crate) from_file: bool,
    /// Measured by the first bake, so that the others cost only as much as their tracks.
    pub(crate) proportions: OnceLock<Proportions>,
    /// Made by the first bake too.
    bare: OnceLock<Arc<Skeleton>>,
}

/// The joints of one palette, with the matrices that take a mesh into each joint's space.
#[derive(Debug)]
pub struct Skin {
    name: String,
    joints: Vec<usize>,
    inverse_binds: Vec<Affine>,
    skeleton_joints: usize,
}

impl Skeleton {
    /// The most joints, the most joints of all skins together, and the most morph weights.
    pub const MAX_JOINTS: usize = 1 << 20;

    /// The most rigid parts. A model file with more has none.
    pub const MAX_PARTS: usize = MAX_IDS;

    /// Checks and sorts a definition.
    ///
    /// Rest rotations are normalised. A rest scale within 2e-6 of 1, which is exporters' rounding
    /// noise, becomes 1. Numbers under 1e-12 in rotations, translations and inverse binds become 0.
    ///
    /// # Errors
    /// It is too large, has a cycle, names a joint that it lacks, or has a value that is not finite.
    pub fn new(def: SkeletonDef) -> Result<Self, SkeletonError> {
        let _floats = StandardFloats::enter();
        check_sizes(&def)?;
        let sources = topological_order(&def.joints)?;
        let mut joints_by_source = vec![0; sources.len()];
        for (joint, &source) in sources.iter().enumerate() {
            joints_by_source[source] = joint;
        }
        let joints = || sources.iter().map(|&source| &def.joints[source]);
        let mut morph_starts = vec![0];
        let mut rest_morph_weights = Vec::new();
        for (joint, &source) in joints().zip(&sources) {
            check_rest_pose(source, joint)?;
            rest_morph_weights.extend(joint.morph_weights.iter().map(|weight| weight + 0.0));
            morph_starts.push(rest_morph_weights.len());
        }
        let mut joints_by_name = joints_by_source.clone();
        joints_by_name.sort_by_key(|&joint| &def.joints[sources[joint]].name);

        let mut skeleton = Self {
            names: joints().map(|joint| joint.name.clone()).collect(),
            human_bones: (joints().enumerate())
                .filter_map(|(index, joint)| Some((index, joint.human_bone.clone()?)))
                .collect(),
            parents: joints().map(|j| j.parent.map(|p| joints_by_source[p] as u32)).collect(),
            rest_pose: joints().map(|joint| clean_rest_pose(joint.rest)).collect(),
            shears: joints().map(|joint| joint.shear).collect(),
            morph_starts,
            rest_morph_weights: rest_morph_weights.into(),
            sources,
            joints_by_source,
            joints_by_name,
            skins: Vec::new(),
            parts: Vec::new(),
            fingerprint: fingerprint::of_skeleton(&def),
            from_file: false,
            proportions: OnceLock::new(),
            bare: OnceLock::new(),
        };
        let mut rest_model = vec![Affine::IDENTITY; skeleton.joint_count()];
        skeleton.fill_model_pose(&skeleton.rest_pose, &mut rest_model);
        for (index, skin) in def.skins.into_iter().enumerate() {
            skeleton.skins.push(skeleton.bind(index, skin, &rest_model)?);
        }
        skeleton.set_parts(def.parts)?;
        Ok(skeleton)
    }

    /// Takes rotations at rest that were normalised before, since doing that again may change a bit. They are in source order. It
    /// says whether they are its own but for that.
    #[cfg(feature = "project")]
    pub(crate) fn keep_rotations(&mut self, rests: &[Transform]) -> bool {
        let own = self.rest_pose.iter().zip(&self.sources);
        let is_near = |(own, &at): (&Transform, &usize)| {
            own.rotation
                .to_array()
                .iter()
                .zip(rests[at].rotation.to_array())
                .all(|(a, b)| (a - b).abs() < 1e-5)
        };
        let are_near = own.clone().all(is_near);
        self.rest_pose =
            own.map(|(&own, &at)| Transform { rotation: rests[at].rotation, ..own }).collect();
        are_near
    }

    /// Their joints are source indices.
    pub(crate) fn set_parts(&mut self, mut parts: Vec<Part>) -> Result<(), SkeletonError> {
        if parts.len() > MAX_IDS {
            return Err(SkeletonError::TooLarge {
                what: "rigid parts",
                count: parts.len(),
                limit: MAX_IDS,
            });
        }
        for part in &mut parts {
            let joint = self.joint_of_source(part.joint).filter(|_| part.bounds.is_finite());
            part.joint = joint.ok_or_else(|| SkeletonError::BadPart { name: part.name.clone() })?;
        }
        self.parts = parts;
        Ok(())
    }

    fn bind(&self, skin: usize, def: SkinDef, rest: &[Affine]) -> Result<Skin, SkeletonError> {
        let count = self.joint_count();
        if let Some(matrices) = def.inverse_binds.as_ref().map(Vec::len)
            && matrices != def.joints.len()
        {
            return Err(SkeletonError::InverseBindCount {
                skin,
                joints: def.joints.len(),
                matrices,
            });
        }
        let (mut joints, mut inverse_binds) = (Vec::new(), Vec::new());
        for (slot, &joint) in def.joints.iter().enumerate() {
            let sorted = self.joint_of_source(joint);
            let sorted = sorted.ok_or(SkeletonError::UnknownSkinJoint { skin, joint, count })?;
            let name = || self.names[sorted].clone();
            let inverse_bind = match &def.inverse_binds {
                Some(given) if given[slot].is_finite() => given[slot],
                Some(_) => return Err(SkeletonError::BadInverseBind { skin, joint, name: name() }),
                None => rest[sorted].inverse().ok_or_else(|| SkeletonError::SingularRestPose {
                    skin,
                    joint,
                    name: name(),
                })?,
            };
            inverse_binds.push(tiny::flush_tiny_matrix(inverse_bind));
            joints.push(sorted);
        }
        Ok(Skin { name: def.name, joints, inverse_binds, skeleton_joints: count })
    }

    /// How many joints there are, plain nodes included.
    pub fn joint_count(&self) -> usize {
        self.parents.len()
    }

    /// Each joint's name.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The joint of this name; the first in the source, if several have it.
    pub fn find(&self, name: &str) -> Option<usize> {
        let at = self.joints_by_name.partition_point(|&joint| self.names[joint].as_str() < name);
        self.joints_by_name.get(at).copied().filter(|&joint| self.names[joint] == name)
    }

    /// The joints that are [parts of a humanoid](JointDef::with_human_bone), each with its part.
    pub fn human_bones(&self) -> impl Iterator<Item = (usize, &str)> {
        self.human_bones.iter().map(|(joint, bone)| (*joint, bone.as_str()))
    }

    /// A joint's parent, which has a lower index. `None` for a root, or if there is no such joint.
    pub fn parent(&self, joint: usize) -> Option<usize> {
        Some((*self.parents.get(joint)?)? as usize)
    }

    /// Each joint's transform relative to its parent when no clip moves it.
    pub fn rest_pose(&self) -> &[Transform] {
        &self.rest_pose
    }

    /// Each joint's matrix in model space when no clip moves it.
    pub fn rest_model_pose(&self) -> Vec<Affine> {
        let (mut model, _floats) =
            (vec![Affine::IDENTITY; self.joint_count()], StandardFloats::enter());
        self.fill_model_pose(&self.rest_pose, &mut model);
        model
    }

    /// Each joint's source index: its position in the definition, or its node in a file.
    pub fn source_indices(&self) -> &[usize] {
        &self.sources
    }

    /// The joint that a source index became.
    pub fn joint_of_source(&self, source: usize) -> Option<usize> {
        self.joints_by_source.get(source).copied()
    }

    /// The skins, in the order given.
    pub fn skins(&self) -> &[Skin] {
        &self.skins
    }

    /// The rigid parts, in the order given. A model has one for each node with a mesh and no skin.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The morph weights of all joints, one joint after another, when no clip moves them.
    pub fn rest_morph_weights(&self) -> &[f32] {
        &self.rest_morph_weights
    }

    /// Where a joint's weights lie among all morph weights. Empty if it has none.
    pub fn morph_range(&self, joint: usize) -> Range<usize> {
        match self.morph_starts.get(joint..) {
            Some([start, end, ..]) => *start..*end,
            _ => 0..0,
        }
    }

    /// What [`JointDef::from_matrix`] could not express as `T * R * S`.
    pub(crate) fn shear(&self, joint: usize) -> Option<&Affine> {
        self.shears[joint].as_ref()
    }

    /// A joint, then its ancestors up to a root.
    pub(crate) fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.parent(joint))
    }

    /// Adds a joint to a bit set that holds the ancestors of all its joints, and keeps it so.
    pub(crate) fn add_lineage(&self, joints: &mut [u64], joint: usize) {
        for joint in self.lineage(joint) {
            if has_bit(joints, joint) {
                break;
            }
            joints[joint / 64] |= 1 << (joint % 64);
        }
    }

    /// The product of some joints' local matrices at rest.
    pub(crate) fn rest_product(&self, joints: impl IntoIterator<Item = usize>) -> Affine {
        let local = |joint| self.local_matrix(joint, &self.rest_pose[joint]);
        joints
            .into_iter()
            .map(local)
            .reduce(|above, below| above * below)
            .unwrap_or(Affine::IDENTITY)
    }

    /// A copy without skins and parts, which all of its clips share.
    pub(crate) fn bare(&self) -> Arc<Self> {
        let copy = || Self {
            names: self.names.clone(),
            human_bones: self.human_bones.clone(),
            parents: self.parents.clone(),
            rest_pose: self.rest_pose.clone(),
            shears: self.shears.clone(),
            morph_starts: self.morph_starts.clone(),
            rest_morph_weights: self.rest_morph_weights.clone(),
            sources: self.sources.clone(),
            joints_by_source: self.joints_by_source.clone(),
            joints_by_name: self.joints_by_name.clone(),
            skins: Vec::new(),
            parts: Vec::new(),
            fingerprint: self.fingerprint,
            from_file: self.from_file,
            proportions: OnceLock::new(),
            bare: OnceLock::new(),
        };
        self.bare.get_or_init(|| Arc::new(copy())).clone()
    }

    /// Turns each joint's local transform into its matrix in model space. Does not allocate.
    ///
    /// # Errors
    /// A buffer has the wrong length.
    pub fn local_to_model(
        &self,
        local: &[Transform],
        model: &mut [Affine],
    ) -> Result<(), LengthError> {
        let _floats = StandardFloats::enter();
        LengthError::exactly("local", self.joint_count(), local.len())?;
        LengthError::exactly("model", self.joint_count(), model.len())?;
        self.fill_model_pose(local, model);
        Ok(())
    }

    pub(crate) fn local_matrix(&self, joint: usize, transform: &Transform) -> Affine {
        let mut rows = *transform.to_affine().rows();
        if let Some(shear) = self.shear(joint) {
            formula::shear_columns(&mut rows, shear.rows());
        }
        Affine::from_rows(rows)
    }

    /// Both slices have one element a joint.
    pub(crate) fn fill_model_pose(&self, local: &[Transform], model: &mut [Affine]) {
        for (joint, transform) in local.iter().enumerate() {
            let matrix = self.local_matrix(joint, transform);
            model[joint] = self.parent(joint).map_or(matrix, |parent| model[parent] * matrix);
        }
    }
}

impl Skin {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The skeleton's joint behind each matrix of the palette.
    pub fn joints(&self) -> &[usize] {
        &self.joints
    }

    /// One matrix for each of [`Skin::joints`].
    pub fn inverse_binds(&self) -> &[Affine] {
        &self.inverse_binds
    }

    /// Writes `model * inverse bind` for each of its joints, given the matrices of all the
    /// skeleton's joints. Does not allocate.
    ///
    /// # Errors
    /// A buffer has the wrong length.
    pub fn write_palette(
        &self,
        model: &[Affine],
        palette: &mut [Affine],
    ) -> Result<(), LengthError> {
        let _floats = StandardFloats::enter();
        LengthError::exactly("model", self.skeleton_joints, model.len())?;
        LengthError::exactly("palette", self.joints.len(), palette.len())?;
        for ((slot, &joint), inverse_bind) in
            palette.iter_mut().zip(&self.joints).zip(&self.inverse_binds)
        {
            *slot = model[joint] * *inverse_bind;
        }
        Ok(())
    }
}

fn check_sizes(def: &SkeletonDef) -> Result<(), SkeletonError> {
    let limit = Skeleton::MAX_JOINTS;
    let counts = [
        ("joints", def.joints.len()),
        ("joints in skins", def.skins.iter().map(|skin| skin.joints.len()).sum()),
        ("morph weights", def.joints.iter().map(|joint| joint.morph_weights.len()).sum()),
    ];
    match counts.into_iter().find(|&(_, count)| count > limit) {
        Some((what, count)) => Err(SkeletonError::TooLarge { what, count, limit }),
        None => Ok(()),
    }
}

fn check_rest_pose(joint: usize, def: &JointDef) -> Result<(), SkeletonError> {
    let rest: &[f32; 10] = bytemuck::cast_ref(&def.rest);
    let shear = def.shear.iter().flat_map(|shear| shear.rows().as_flattened());
    if rest.iter().chain(shear).chain(&def.morph_weights).all(|value| value.abs() <= MAX_VALUE) {
        return Ok(());
    }
    Err(SkeletonError::BadRestPose { joint, name: def.name.clone() })
}

fn clean_rest_pose(rest: Transform) -> Transform {
    const SCALE_NOISE: f32 = 2e-6;
    let unscaled = (rest.scale - Vec3::one()).abs().component_max() <= SCALE_NOISE;
    let scale = if unscaled { Vec3::one() } else { rest.scale };
    let rest = Transform { rotation: rest.rotation.normalized(), ..rest };
    let rest = bytemuck::cast(bytemuck::cast::<_, [f32; 10]>(rest).map(tiny::flush_tiny));
    // Adding zero turns -0 into 0, which `lerp` needs to be exact.
    Transform { scale: scale + Vec3::zero(), ..rest }
}

/// Source indices in their own order, except that a joint's ancestors are moved before it.
fn topological_order(joints: &[JointDef]) -> Result<Vec<usize>, SkeletonError> {
    const UNSEEN: usize = usize::MAX;
    let count = joints.len();
    let mut order = Vec::with_capacity(count);
    // The joint from which the climb started that reached each one.
    let mut reached_from = vec![UNSEEN; count];
    for start in 0..count {
        let placed = order.len();
        let mut next = Some(start);
        while let Some(joint) = next {
            let name = || joints[joint].name.clone();
            match reached_from[joint] {
                UNSEEN => reached_from[joint] = start,
                from if from == start => return Err(SkeletonError::Cycle { joint, name: name() }),
                _ => break,
            }
            order.push(joint);
            next = joints[joint].parent;
            if let Some(parent) = next.filter(|&parent| parent >= count) {
                return Err(SkeletonError::UnknownParent { joint, name: name(), parent, count });
            }
        }
        order[placed..].reverse();
    }
    Ok(order)
}
