//! A skeleton as its source describes it, before it is checked and sorted.

use crate::math::{Aabb, Affine, Transform};

/// One node of a hierarchy, whether or not a skin uses it.
#[derive(Clone, Debug)]
pub struct JointDef {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    pub(crate) rest: Transform,
    pub(crate) shear: Option<Affine>,
    pub(crate) morph_weights: Vec<f32>,
    pub(crate) human_bone: Option<String>,
}

impl JointDef {
    /// A joint at `rest` relative to its parent. `parent` is a source index: a position among the
    /// [`SkeletonDef`]'s joints, earlier or later than this one.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self {
            name: name.into(),
            parent,
            rest,
            shear: None,
            morph_weights: Vec::new(),
            human_bone: None,
        }
    }

    /// A joint whose rest pose is a matrix. If that is no `T * R * S`, one close to it becomes the
    /// rest pose, which clips may replace, and the remainder is applied first, in every pose.
    pub fn from_matrix(name: impl Into<String>, parent: Option<usize>, rest: Affine) -> Self {
        if let Some(rest) = rest.to_transform() {
            return Self::new(name, parent, rest);
        }
        let (rest, shear) = rest.to_transform_and_shear();
        Self { shear: Some(shear), ..Self::new(name, parent, rest) }
    }

    /// Gives the joint morph targets, by their weights at rest.
    #[must_use]
    pub fn with_morph_weights(self, rest: impl Into<Vec<f32>>) -> Self {
        Self { morph_weights: rest.into(), ..self }
    }

    /// Says which part of a humanoid it is, in VRM's terms, such as `hips` or `leftUpperArm`.
    ///
    /// If any joint of a skeleton has one, [`Retarget`](crate::animation::Retarget) finds its parts by these
    /// and not by the joints' names.
    #[must_use]
    pub fn with_human_bone(self, bone: impl Into<String>) -> Self {
        Self { human_bone: Some(bone.into()), ..self }
    }
}

/// The joints that one palette has a matrix for.
#[derive(Clone, Debug)]
pub struct SkinDef {
    pub(crate) name: String,
    pub(crate) joints: Vec<usize>,
    pub(crate) inverse_binds: Option<Vec<Affine>>,
}

impl SkinDef {
    /// A skin over these source indices, in palette order, bound in the rest pose.
    pub fn new(name: impl Into<String>, joints: impl IntoIterator<Item = usize>) -> Self {
        Self { name: name.into(), joints: joints.into_iter().collect(), inverse_binds: None }
    }

    /// Binds it in another pose, with one matrix for each of its joints.
    #[must_use]
    pub fn with_inverse_binds(self, inverse_binds: impl Into<Vec<Affine>>) -> Self {
        Self { inverse_binds: Some(inverse_binds.into()), ..self }
    }
}

/// Something rigid that moves with one joint, such as a helmet or a sword.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub(crate) name: String,
    pub(crate) joint: usize,
    pub(crate) bounds: Aabb,
}

impl Part {
    /// A part on the joint with this source index. `bounds` holds it, in that joint's space.
    pub fn new(name: impl Into<String>, joint: usize, bounds: Aabb) -> Self {
        Self { name: name.into(), joint, bounds }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The joint that it moves with.
    pub fn joint(&self) -> usize {
        self.joint
    }

    /// A box that holds it, in its joint's space.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }
}

/// Joints in any order, and skins over them. [`Skeleton::new`](crate::animation::Skeleton::new) builds it.
#[derive(Clone, Debug, Default)]
pub struct SkeletonDef {
    pub(crate) joints: Vec<JointDef>,
    pub(crate) skins: Vec<SkinDef>,
    pub(crate) parts: Vec<Part>,
}

impl SkeletonDef {
    /// No joints and no skins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a joint, and returns its source index.
    pub fn add_joint(&mut self, joint: JointDef) -> usize {
        self.joints.push(joint);
        self.joints.len() - 1
    }

    /// Adds a skin, and returns its index.
    pub fn add_skin(&mut self, skin: SkinDef) -> usize {
        self.skins.push(skin);
        self.skins.len() - 1
    }

    /// Adds a rigid part, and returns its index.
    pub fn add_part(&mut self, part: Part) -> usize {
        self.parts.push(part);
        self.parts.len() - 1
    }

    /// Adds a skin over all the joints so far, bound in the rest pose, and returns its index.
    pub fn skin_all_joints(&mut self) -> usize {
        self.add_skin(SkinDef::new("", 0..self.joints.len()))
    }
}

/// A [`SkeletonDef`] does not describe a skeleton. Joints are given by source index.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum SkeletonError {
    #[error("joint {joint} `{name}` has parent {parent}, but there are only {count} joints")]
    #[non_exhaustive]
    UnknownParent { joint: usize, name: String, parent: usize, count: usize },
    #[error("joint {joint} `{name}` is its own ancestor")]
    #[non_exhaustive]
    Cycle { joint: usize, name: String },
    #[error("joint {joint} `{name}` has a rest value that is NaN or beyond 1e18 in size")]
    #[non_exhaustive]
    BadRestPose { joint: usize, name: String },
    #[error("skin {skin} uses joint {joint}, but there are only {count} joints")]
    #[non_exhaustive]
    UnknownSkinJoint { skin: usize, joint: usize, count: usize },
    #[error("skin {skin} has {joints} joints, but {matrices} inverse binds")]
    #[non_exhaustive]
    InverseBindCount { skin: usize, joints: usize, matrices: usize },
    #[error("skin {skin} has an inverse bind for joint {joint} `{name}` that is not finite")]
    #[non_exhaustive]
    BadInverseBind { skin: usize, joint: usize, name: String },
    #[error(
        "the rest pose of joint {joint} `{name}` has no inverse; give skin {skin} inverse binds"
    )]
    #[non_exhaustive]
    SingularRestPose { skin: usize, joint: usize, name: String },
    #[error("part `{name}` is on a joint that is not there, or its bounds are not finite")]
    #[non_exhaustive]
    BadPart { name: String },
    #[error("there are {count} {what}; the limit is {limit}")]
    #[non_exhaustive]
    TooLarge { what: &'static str, count: usize, limit: usize },
}
