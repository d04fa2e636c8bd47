//! Questions about characters that change nothing: bounds, rays, and rays against the past.

pub(super) mod bounds;
pub(super) mod history;
pub(super) mod rays;

pub use rays::CharacterHit;
