//! What baking needs to know about a skeleton at rest. None of it depends on a clip.

use std::ops::Range;

#[derive(Debug)]
pub(crate) struct Proportions {
    /// One for each joint, and then one for what is above a root.
    pub joints: Vec<Joint>,
    /// The longest side of the box around the joints at rest, unless it is a point.
    pub size: Option<f64>,
}

/// Upper bounds for a joint, which hold however the joints are turned.
#[derive(Clone, Debug)]
pub(crate) struct Joint {
    /// The places of the joint and its descendants in depth-first order.
    pub subtree: Range<u32>,
    /// The stretch of its model matrix.
    pub stretch: Stretch,
    /// The length of the bones from its root to it, in model space.
    pub depth: f64,
    /// The length of the bones from it to its furthest descendant, in model space.
    pub reach: f64,
}

/// What a matrix can do to lengths.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    /// The most that it multiplies one by. Never zero, so that a clip's can be divided by it.
    pub gain: f64,
    /// The most that it multiplies the ratio of two by, up to a limit.
    pub skew: f64,
}
