//! Clips made from clips. Each samples a baked clip at its key times, and bakes what it makes of
//! the samples.

mod additive;
mod cycles;
mod fit;
mod gait;
mod heading;
mod moments;
mod refine;
mod retarget;
mod root_motion;
mod tracks;
mod trim;

pub(crate) use cycles::cycles;
pub use gait::Gait;
pub use retarget::Retarget;
pub use root_motion::RootMotionOptions;

use crate::LengthError;
use crate::animation::assets::{Clip, DeriveError, Skeleton};
use crate::math::{Affine, Quat, Transform};

fn check_fit(clip: &Clip, skeleton: &Skeleton) -> Result<(), DeriveError> {
    match clip.fits(skeleton) {
        true => Ok(()),
        false => Err(DeriveError::WrongSkeleton { clip: clip.name().into() }),
    }
}

fn check_pose(
    skeleton: &Skeleton,
    what: &'static str,
    pose: &[Transform],
) -> Result<(), DeriveError> {
    LengthError::exactly(what, skeleton.joint_count(), pose.len())?;
    match pose.iter().position(|transform| !transform.is_finite()) {
        Some(joint) => {
            Err(DeriveError::BadReference { joint, name: skeleton.names()[joint].clone() })
        }
        None => Ok(()),
    }
}

/// What is left of a matrix without its translation, scale, mirror and shear.
fn rotation_of(matrix: Affine) -> Quat {
    matrix.to_transform_and_shear().0.rotation
}

/// The lowest joint that both are, or lie below.
fn common_ancestor(skeleton: &Skeleton, mut a: usize, mut b: usize) -> Option<usize> {
    while a != b {
        (a, b) = (a.min(b), skeleton.parent(a.max(b))?);
    }
    Some(a)
}

/// For each joint, the nearest one above it that is `wanted`.
fn nearest_above(skeleton: &Skeleton, wanted: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
    let mut above: Vec<Option<usize>> = Vec::with_capacity(skeleton.joint_count());
    for joint in 0..skeleton.joint_count() {
        above.push(
            skeleton.parent(joint).and_then(|up| if wanted(up) { Some(up) } else { above[up] }),
        );
    }
    above
}

fn names_of(skeleton: &Skeleton, joints: impl IntoIterator<Item = usize>) -> Vec<String> {
    joints.into_iter().map(|joint| skeleton.names()[joint].clone()).collect()
}

/// A joint, its parent, and so on up to a root.
fn lineage(skeleton: &Skeleton, joint: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(joint), |&joint| skeleton.parent(joint))
}

/// The joints below one, in order.
fn descendants(skeleton: &Skeleton, top: usize) -> Vec<usize> {
    let mut inside = vec![false; skeleton.joint_count()];
    inside[top] = true;
    let is_below = |&joint: &usize| {
        inside[joint] = skeleton.parent(joint).is_some_and(|parent| inside[parent]);
        inside[joint]
    };
    (top + 1..skeleton.joint_count()).filter(is_below).collect()
}
