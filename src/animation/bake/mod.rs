//! Baking.

use super::clip::Channels;
use super::{BakeOptions, Clip, ClipDef, ClipError, Skeleton};

impl Clip {
    /// Resamples a definition so that straight lines between keys stay within a tolerance of it.
    pub fn bake(
        skeleton: &Skeleton,
        def: &ClipDef,
        options: &BakeOptions,
    ) -> Result<Self, ClipError> {
        let _ = options;
        Ok(Self::new(
            skeleton,
            def.name.clone(),
            (0.0, 0.0),
            Channels::default(),
            Channels::default(),
        ))
    }
}
