//! Capsules and spheres on joints.

use crate::math::Vec3;

/// A solid for [`Crowd::add_hit_box`](crate::animation::Crowd::add_hit_box). It is in its joint's space, so it
/// is scaled, stretched and mirrored with the joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HitBox {
    joint: usize,
    ends: [Vec3; 2],
    radius: f32,
}

impl HitBox {
    /// All points within `radius` of `center`.
    pub const fn sphere(joint: usize, center: Vec3, radius: f32) -> Self {
        Self::capsule(joint, center, center, radius)
    }

    /// All points within `radius` of the segment between two points.
    pub const fn capsule(joint: usize, from: Vec3, to: Vec3, radius: f32) -> Self {
        Self { joint, ends: [from, to], radius }
    }

    /// The joint that it moves with.
    pub const fn joint(&self) -> usize {
        self.joint
    }

    /// The ends of its segment. For a sphere both are the centre.
    pub const fn ends(&self) -> [Vec3; 2] {
        self.ends
    }

    /// How far it reaches from its segment.
    pub const fn radius(&self) -> f32 {
        self.radius
    }
}
