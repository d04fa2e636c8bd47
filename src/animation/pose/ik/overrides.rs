//! Joints that the host has put somewhere. Each character has its own, so this is scalar code.

use crate::animation::assets::{Skeleton, blend};
use crate::animation::playback::columns::overrides::Override;
use crate::math::Affine;
use crate::math::formula::Matrix;
use crate::simd::Lanes;

/// Gives one lane's joint the local matrix that puts it there. Under a flat parent there is none.
pub(super) fn apply<L: Lanes>(
    skeleton: &Skeleton,
    root: &Affine,
    &Override { joint, world, weight }: &Override,
    locals: &mut [Matrix<L>],
    lane: usize,
) {
    let local = |joint: usize| {
        Affine::from_rows(locals[joint].map(|row| row.map(|element| element.lanes()[lane])))
    };
    let ancestors = skeleton.lineage(joint).skip(1);
    let parent = *root * ancestors.fold(Affine::IDENTITY, |below, above| local(above) * below);
    let Some(mut wanted) = parent.inverse().map(|inverse| inverse * world) else { return };
    if weight < 1.0 {
        let [mut pose, other] = [local(joint), wanted].map(|m| [m.to_transform_and_shear().0]);
        blend(&mut pose, &other, weight).expect("both have one joint");
        wanted = pose[0].to_affine();
    }
    if wanted.is_finite() {
        let elements = locals[joint].as_flattened_mut().iter_mut();
        for (element, &value) in elements.zip(wanted.rows().as_flattened()) {
            bytemuck::cast_slice_mut::<L, f32>(std::slice::from_mut(element))[lane] = value;
        }
    }
}
