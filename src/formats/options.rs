//! Choices for loading a model.

use std::path::PathBuf;

use crate::animation::{BakeOptions, Conversion};
use crate::math::Quat;

/// How a [`Model`](super::Model) is loaded.
///
/// ```
/// use phalanx::formats::LoadOptions;
/// use phalanx::math::Quat;
///
/// // For a model in centimetres that faces -Z.
/// let options = LoadOptions::default()
///     .with_scale(0.01)
///     .with_turn(Quat::from_rotation_y(std::f32::consts::PI));
/// ```
#[derive(Clone, Debug)]
pub struct LoadOptions {
    pub(super) bake: BakeOptions,
    pub(super) max_bytes: Option<usize>,
    #[cfg_attr(not(feature = "gltf"), allow(dead_code, reason = "only glTF names other files"))]
    pub(super) allowed_folder: Option<PathBuf>,
    pub(super) conversion: Conversion,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            bake: BakeOptions::default(),
            max_bytes: None,
            allowed_folder: None,
            conversion: Conversion::NONE,
        }
    }
}

impl LoadOptions {
    /// Bakes every clip with these options, except that [`LoadOptions::with_max_bytes`] is what
    /// limits its size.
    #[must_use]
    pub fn with_bake(self, bake: BakeOptions) -> Self {
        Self { bake, ..self }
    }

    /// Limits the size of the file, its buffers and all that is decoded and baked from them.
    ///
    /// For files of `n` bytes the default is the least of 64 MiB + 64`n`, 512 MiB + 16`n` and 4 GiB.
    #[must_use]
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes: Some(max_bytes), ..self }
    }

    /// Lets the model read buffers anywhere below this folder, as well as below its own.
    #[must_use]
    pub fn with_allowed_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { allowed_folder: Some(folder.into()), ..self }
    }

    /// Turns the skeleton and its clips about the origin. A character should face +Z, with Y up.
    #[must_use]
    pub fn with_turn(self, turn: Quat) -> Self {
        Self { conversion: Conversion { turn, ..self.conversion }, ..self }
    }

    /// Multiplies every length of the skeleton, its clips and its meshes: 0.01 turns centimetres into
    /// metres. No joint's scale changes, and tolerances are in the new units.
    #[must_use]
    pub fn with_scale(self, scale: f32) -> Self {
        Self { conversion: Conversion { scale, ..self.conversion }, ..self }
    }
}
