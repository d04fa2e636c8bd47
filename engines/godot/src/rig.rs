//! What the view needs to fit an imported scene's meshes to a kind's palettes.

use godot::prelude::*;
use phalanx::math::Affine;
use phalanx::project::DeclaredKind;

use crate::{Result, convert};

/// `names` and `to_bind` have an entry for each matrix of a palette. The second takes a point of the file at rest to where that matrix
/// expects it. `skins` has the first matrix of each skin, and then that of the rigid parts.
pub fn describe(kind: &DeclaredKind) -> Result<VarDictionary> {
    let skeleton = kind.skeleton();
    let rest = skeleton.rest_model_pose();
    let (mut matrices, mut skins) = (Vec::new(), PackedInt32Array::from([0]));
    for skin in skeleton.skins() {
        matrices.extend(
            skin.joints()
                .iter()
                .zip(skin.inverse_binds())
                .map(|(&joint, &bind)| (joint, rest[joint] * bind)),
        );
        skins.push(matrices.len() as i32);
    }
    matrices.extend(skeleton.parts().iter().map(|part| (part.joint(), rest[part.joint()])));

    let conversion = Affine::from(kind.model_transform());
    let to_bind = matrices
        .iter()
        .map(|it| convert::transform(&(it.1.inverse().unwrap_or(Affine::IDENTITY) * conversion)));
    let mut rig = VarDictionary::new();
    rig.set(
        "names",
        &PackedStringArray::from_iter(
            matrices.iter().map(|it| GString::from(&skeleton.names()[it.0])),
        ),
    );
    rig.set("to_bind", &Array::from_iter(to_bind));
    rig.set("skins", &skins);
    Ok(rig)
}
