//! Poses on top of poses.

use super::JointMask;

/// A layer for [`Crowd::add_layer`](crate::animation::Crowd::add_layer). It moves all joints unless
/// [`LayerDef::with_mask`] says otherwise.
#[derive(Clone, Debug)]
pub struct LayerDef {
    pub(crate) name: String,
    pub(crate) additive: bool,
    pub(crate) in_model_space: bool,
    pub(crate) mask: JointMask,
}

impl LayerDef {
    /// A layer whose pose replaces the one below it.
    pub fn overriding(name: impl Into<String>) -> Self {
        Self { name: name.into(), additive: false, in_model_space: false, mask: JointMask::ALL }
    }

    /// A layer that adds its pose's difference from the rest pose to the one below it.
    /// [`Clip::additive`](crate::animation::Clip::additive) makes clips for it.
    pub fn additive(name: impl Into<String>) -> Self {
        Self { additive: true, ..Self::overriding(name) }
    }

    /// A layer whose joints take the orientations that its clips give them in model space, however the pose below has turned their
    /// parents. An aim or a blow then points the same way over a walk as it does alone.
    pub fn model_space(name: impl Into<String>) -> Self {
        Self { in_model_space: true, ..Self::overriding(name) }
    }

    /// The same with a weight for each joint.
    #[must_use]
    pub fn with_mask(self, mask: JointMask) -> Self {
        Self { mask, ..self }
    }
}

/// A layer above the base, as a crowd knows it.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub additive: bool,
    pub in_model_space: bool,
    /// For each joint.
    pub mask: Vec<f32>,
}
