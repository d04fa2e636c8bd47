//! What makes assets: baking, retargeting, additive clips and root motion.

mod bake;
#[cfg(models)]
mod conversion;
mod derive;

#[cfg(models)]
pub(crate) use conversion::Conversion;
pub(crate) use derive::cycles;
pub use derive::{Gait, Retarget, RootMotionOptions};
