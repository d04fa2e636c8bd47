//! A group's local transforms, which last from one group to the next.

use super::Plan;
use super::frames::Fold;
use super::mix::Channels;
use super::rig::{ChannelBits, Rig};
use super::stack::joints;
use crate::animation::assets::clip::channel::{ROTATION, SCALE, TRANSLATION};
use crate::math::formula::{
    Matrix, normalized_matrix, normalizer, rigid_matrix, scale_columns, shear_columns, splat_matrix,
};
use crate::rows::Bits;
use crate::simd::{AlignedVec, Lanes};

/// How a character's joints are multiplied. It follows from that character alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    /// As quaternions between [bind frames](super::frames), which is quicker.
    #[default]
    Quaternions,
    /// As matrices, for uneven scale, shear, IK and overrides.
    Matrices,
}

impl Form {
    pub const ALL: [Self; 2] = [Self::Quaternions, Self::Matrices];
}

/// A rotation whose length is near 1, and then a translation and a scale.
pub(super) type LocalFrame<L> = [[L; 4]; 2];

/// One for each joint.
pub(super) enum Locals<'a, L> {
    Quaternions(&'a mut [LocalFrame<L>], &'a [Fold]),
    Matrices(&'a mut [Matrix<L>], &'a Rig),
}

impl<'a, L: Lanes> Locals<'a, L> {
    #[inline(always)]
    pub fn new(plan: &'a Plan, form: Form, memory: &'a mut AlignedVec) -> Self {
        let joints = plan.rig.skeleton.joint_count();
        match form {
            Form::Quaternions => Self::Quaternions(memory.view_mut(joints), &plan.folds),
            Form::Matrices => Self::Matrices(memory.view_mut(joints), &plan.rig),
        }
    }

    /// Recomputes the stale parts of joints `word * 64..`, of which the clips scale those in `scaled`.
    #[inline(always)]
    pub fn update(
        &mut self,
        pose: &impl Channels<L>,
        word: usize,
        stale: ChannelBits,
        scaled: u64,
    ) {
        match self {
            Self::Quaternions(locals, folds) => update_frames(locals, pose, folds, word, stale),
            Self::Matrices(locals, rig) => update_matrices(locals, pose, rig, word, stale, scaled),
        }
    }
}

#[inline(always)]
fn update_frames<L: Lanes>(
    locals: &mut [LocalFrame<L>],
    pose: &impl Channels<L>,
    folds: &[Fold],
    word: usize,
    stale: ChannelBits,
) {
    for joint in joints(word, stale[ROTATION]) {
        locals[joint][0] = folds[joint].rotation(pose.rotation(joint));
    }
    for joint in joints(word, stale[TRANSLATION]) {
        let [x, y, z] = folds[joint].translation(pose.vector(joint, TRANSLATION));
        locals[joint][1] = [x, y, z, locals[joint][1][3]];
    }
    for joint in joints(word, stale[SCALE]) {
        locals[joint][1][3] = folds[joint].scale(pose.vector(joint, SCALE));
    }
}

#[inline(always)]
fn update_matrices<L: Lanes>(
    locals: &mut [Matrix<L>],
    pose: &impl Channels<L>,
    rig: &Rig,
    word: usize,
    stale: ChannelBits,
    scaled: u64,
) {
    let (turned, stretched) = (stale[ROTATION] | stale[SCALE], scaled | rig.stretched[word]);
    let nowhere = [L::splat(0.0); 4];
    // A joint's matrix is finished while the next one's division is under way.
    let mut rigid = Bits(turned & !stretched).map(|bit| word * 64 + bit);
    let mut begun = None;
    loop {
        let next = match rigid.next() {
            Some(joint) => {
                let rotation = pose.rotation(joint);
                Some((joint, rotation, normalizer(&rotation)))
            }
            None => None,
        };
        if let Some((joint, rotation, n)) = begun {
            set_basis(&mut locals[joint], &normalized_matrix(&rotation, n, &nowhere));
        }
        begun = next;
        if begun.is_none() {
            break;
        }
    }
    for joint in Bits(turned & stretched) {
        let joint = word * 64 + joint;
        let mut basis = rigid_matrix(&pose.rotation(joint), &nowhere);
        scale_columns(&mut basis, &pose.vector(joint, SCALE));
        if let Some(shear) = rig.skeleton.shear(joint) {
            shear_columns(&mut basis, &splat_matrix(shear.rows()));
        }
        set_basis(&mut locals[joint], &basis);
    }
    for joint in Bits(stale[TRANSLATION]) {
        let joint = word * 64 + joint;
        let translation = pose.vector(joint, TRANSLATION);
        for row in 0..3 {
            locals[joint][row][3] = translation[row];
        }
    }
}

#[inline(always)]
fn set_basis<L: Lanes>(matrix: &mut Matrix<L>, basis: &Matrix<L>) {
    for row in 0..3 {
        matrix[row][..3].copy_from_slice(&basis[row][..3]);
    }
}
