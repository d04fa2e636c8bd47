//! Turns and scales a model's definitions, before they are built.

use crate::animation::assets::clip_def::Property;
use crate::animation::assets::{ClipDef, Skeleton, SkeletonDef, SkeletonError, fingerprint};
use crate::math::{Quat, Vec3};

/// From a file's model space to the game's.
///
/// The turn goes into the roots. The scale goes into every length, so that no joint gains a scale
/// that would reach sockets and hit boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conversion {
    pub turn: Quat,
    pub scale: f32,
}

impl Conversion {
    pub const NONE: Self = Self { turn: Quat::IDENTITY, scale: 1.0 };

    /// Its fingerprint stays that of `def`, so snapshots fit the model however it is loaded.
    pub fn skeleton(self, mut def: SkeletonDef) -> Result<Skeleton, SkeletonError> {
        let fingerprint = fingerprint::of_skeleton(&def);
        for joint in &mut def.joints {
            joint.rest.translation *= self.scale;
            if joint.parent.is_none() && self.turn != Quat::IDENTITY {
                joint.rest.translation = self.turn * joint.rest.translation;
                joint.rest.rotation = self.turn * joint.rest.rotation;
            }
        }
        for bind in def.skins.iter_mut().filter_map(|skin| skin.inverse_binds.as_mut()).flatten() {
            bind.set_translation(bind.translation() * self.scale);
        }
        let mut skeleton = Skeleton::new(def)?;
        (skeleton.fingerprint, skeleton.from_file) = (fingerprint, true);
        Ok(skeleton)
    }

    /// Both changes are linear, so they suit a spline's tangents too.
    pub fn clip(self, skeleton: &Skeleton, def: &mut ClipDef) {
        for track in &mut def.tracks {
            let turns = skeleton.parent(track.joint).is_none() && self.turn != Quat::IDENTITY;
            match track.property {
                Property::Translation => {
                    for value in bytemuck::cast_slice_mut::<_, Vec3>(&mut track.values) {
                        *value = (if turns { self.turn * *value } else { *value }) * self.scale;
                    }
                }
                Property::Rotation if turns => {
                    for value in bytemuck::cast_slice_mut::<_, Quat>(&mut track.values) {
                        *value = self.turn * *value;
                    }
                }
                _ => {}
            }
        }
    }
}
