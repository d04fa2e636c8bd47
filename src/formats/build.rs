//! From a reader's definitions to a skeleton, clips and meshes, as the options want them.

use std::sync::Arc;

use super::budget::Budget;
use super::{LoadError, LoadOptions};
#[cfg(any(feature = "gltf", feature = "fbx"))]
use crate::animation::skinning::{Mesh, MeshDef};
use crate::animation::{
    BakeOptions, Clip, ClipDef, ClipError, Conversion, Skeleton, SkeletonDef, SkeletonError,
};
use crate::math::Transform;

pub(super) struct Builder<'a> {
    pub budget: &'a Budget,
    pub conversion: Conversion,
    bake: &'a BakeOptions,
}

/// A clip that has been read, and the bytes that were paid for it.
pub(super) struct PaidClip(ClipDef, usize);

impl<'a> Builder<'a> {
    pub fn new(options: &'a LoadOptions, budget: &'a Budget) -> Result<Self, LoadError> {
        let Conversion { turn, scale } = options.conversion;
        if !(scale.is_finite() && scale > 0.0 && turn.is_finite()) {
            let cause = "the options' scale must be finite and above 0, and their turn finite";
            return Err(LoadError::unsupported(cause));
        }
        let conversion = Conversion { turn: turn.normalized(), scale };
        Ok(Self { budget, conversion, bake: &options.bake })
    }

    pub fn skeleton(&self, def: SkeletonDef) -> Result<Arc<Skeleton>, LoadError> {
        self.conversion.skeleton(def).map(Arc::new).map_err(|error| match error {
            SkeletonError::TooLarge { .. } => LoadError::too_large(error),
            _ => LoadError::malformed(error),
        })
    }

    #[cfg(any(feature = "gltf", feature = "fbx"))]
    pub fn mesh(&self, def: MeshDef) -> Result<Arc<Mesh>, LoadError> {
        Mesh::new(def.scaled(self.conversion.scale)).map(Arc::new).map_err(LoadError::malformed)
    }

    /// Reads a clip. All are read before the first is baked, so that a file is refused quickly.
    pub fn read_clip(
        &self,
        skeleton: &Skeleton,
        read: impl FnOnce() -> Result<ClipDef, LoadError>,
    ) -> Result<PaidClip, LoadError> {
        let before = self.budget.left();
        // Baking visits the whole rest pose, however little a clip moves.
        self.budget.spend::<Clip>(1)?;
        self.budget.spend::<Transform>(skeleton.joint_count())?;
        self.budget.spend::<f32>(skeleton.rest_morph_weights().len())?;
        let mut def = read()?;
        self.conversion.clip(skeleton, &mut def);
        Ok(PaidClip(def, before - self.budget.left()))
    }

    /// Bakes all of a model's clips. `place` names the place of each in the file.
    pub fn clips(
        &self,
        skeleton: &Skeleton,
        clips: Vec<PaidClip>,
        place: impl Fn(usize) -> String,
    ) -> Result<Vec<Arc<Clip>>, LoadError> {
        // Half of what is left is shared evenly, and half by size, so that neither short nor long
        // clips go without.
        let (half, count) = (self.budget.left() / 2, clips.len());
        let total: usize = clips.iter().map(|clip| clip.1).sum();
        let bake = |(index, PaidClip(def, size))| {
            let by_size = (half as u128 * size as u128 / total as u128) as usize;
            let options = self.bake.clone().with_max_bytes(half / count + by_size);
            Clip::bake(skeleton, &def, &options).map(Arc::new).map_err(|error| {
                let error = match error {
                    ClipError::TooLarge { clip, limit } => self
                        .budget
                        .refusal(format_args!("clip `{clip}` needs more than its {limit} bytes")),
                    _ => LoadError::malformed(error),
                };
                error.at(place(index))
            })
        };
        clips.into_iter().enumerate().map(bake).collect()
    }
}
