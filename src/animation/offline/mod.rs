//! What makes assets: baking, retargeting, additive clips and root motion.

mod bake;
#[cfg(models)]
mod conversion;
mod derive;

#[cfg(models)]
pub(crate) use conversion::Conversion;
pub use derive::{Retarget, RootMotionOptions};
