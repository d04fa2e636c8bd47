//! The pose that a character was bound in, for one whose rest pose is a frame of a clip.

use super::figure::Figure;
use super::travel::nearest_axis;
use crate::animation::offline::derive::rotation_of;
use crate::math::{Affine, Transform};

/// Local transforms: those at rest, but with the parts of the body as they were bound. `None` if
/// no skin has the hips.
pub(super) fn pose(figure: &Figure<'_>) -> Option<Vec<Transform>> {
    let (skeleton, hips) = (figure.skeleton, figure.body.hips?);
    let skins = skeleton.skins().iter().filter(|skin| skin.joints().contains(&hips));
    let skin = skins.max_by_key(|skin| skin.joints().len())?;
    let mut binds = vec![None; skeleton.joint_count()];
    skin.joints()
        .iter()
        .zip(skin.inverse_binds())
        .for_each(|(&joint, it)| binds[joint] = it.inverse());

    // A mesh may have other axes and units than the model. The hips at rest tell which.
    let between = figure.rest[hips] * binds[hips]?.inverse()?;
    let [x, y, _, _] = between.columns();
    let (up, scale) = (nearest_axis(y), y.mag());
    let side = nearest_axis(x - up * x.dot(up));
    let to_model =
        Affine::from_columns(side * scale, up * scale, side.cross(up) * scale, Default::default());

    let mut is_part = vec![false; binds.len()];
    figure.body.chains().concat().into_iter().for_each(|joint| is_part[joint] = true);
    let (mut pose, mut model) = (skeleton.rest_pose().to_vec(), Vec::new());
    for (joint, local) in pose.iter_mut().enumerate() {
        let above = skeleton.parent(joint).map_or(Affine::IDENTITY, |parent| model[parent]);
        if let (true, Some(bind), Some(into_parent)) =
            (is_part[joint], binds[joint], above.inverse())
        {
            let bound = into_parent * to_model * bind;
            (local.translation, local.rotation) = (bound.translation(), rotation_of(bound));
        }
        model.push(above * skeleton.local_matrix(joint, local));
    }
    pose.iter().all(Transform::is_finite).then_some(pose)
}
