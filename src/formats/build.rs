//! From a reader's definitions to a skeleton and clips.

use std::sync::Arc;

use super::{LoadError, LoadOptions};
use crate::animation::{Clip, ClipDef, ClipError, Skeleton, SkeletonDef, SkeletonError};

pub(super) fn skeleton(def: SkeletonDef) -> Result<Arc<Skeleton>, LoadError> {
    Skeleton::new(def).map(Arc::new).map_err(|error| match error {
        SkeletonError::TooLarge { .. } => LoadError::too_large(error),
        _ => LoadError::malformed(error),
    })
}

/// `max_bytes` is the clip's share of the model's limit.
pub(super) fn clip(
    skeleton: &Skeleton,
    def: &ClipDef,
    options: &LoadOptions,
    max_bytes: usize,
) -> Result<Arc<Clip>, LoadError> {
    let options = options.bake.clone().with_max_bytes(max_bytes);
    Clip::bake(skeleton, def, &options).map(Arc::new).map_err(|error| match error {
        ClipError::TooLarge { .. } => LoadError::too_large(error),
        _ => LoadError::malformed(error),
    })
}
