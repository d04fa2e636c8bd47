//! Rotations, transforms and matrices whose results are the same on every platform.
//!
//! The conventions are glTF's: right-handed, Y up, metres, radians, column vectors and xyzw
//! quaternions. Vectors are `ultraviolet`'s. Every type converts through [`mint`] and is
//! [`bytemuck::Pod`], so `glam` and `nalgebra` values go in and out with `.into()` or a cast.

mod aabb;
mod affine;
pub(crate) mod formula;
mod frustum;
mod quat;
mod random;
pub(crate) mod similarity;
mod transform;
pub(crate) mod vector;

pub use aabb::Aabb;
pub use affine::Affine;
pub use frustum::Frustum;
pub use quat::Quat;
pub use random::Random;
pub use transform::Transform;
pub use ultraviolet::{Mat4, Rotor3, Vec2, Vec3, Vec4};

#[cfg(doctest)]
#[doc = include_str!("../../docs/integration.md")]
struct IntegrationPage;
