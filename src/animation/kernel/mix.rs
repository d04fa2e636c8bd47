//! A group's local matrices, from its playbacks.

use super::rig::{ChannelBits, union};
use super::{Channel, Rig, Scratch};
use crate::animation::Playback;
use crate::animation::blend::{blend_rotations, blend_vectors};
use crate::animation::clip::channel::{PER_JOINT, ROTATION, SCALE, TRANSLATION};
use crate::math::formula::{Matrix, rigid_matrix, scale_columns, shear_columns, splat_matrix};
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes, MAX_WIDTH};

/// Brings [`Scratch::locals`] and [`Scratch::touched`] up to date for the characters in `rows`.
pub(super) struct Mix<'a> {
    pub rig: &'a Rig,
    pub playbacks: &'a [Playback],
    pub rows: &'a [usize],
    pub scratch: &'a mut Scratch,
}

impl Kernel for Mix<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { rig, playbacks, rows, scratch } = self;
        let mut cues = [[None; MAX_WIDTH]; 2];
        let mut weights = [0.0; MAX_WIDTH];
        let mut blending = 0;
        for (lane, &row) in rows.iter().enumerate() {
            let playback = &playbacks[row];
            cues[0][lane] = rig.cue(playback, 0);
            if playback.weight() > 0.0 {
                cues[1][lane] = rig.cue(playback, 1);
                weights[lane] = playback.weight();
                blending |= 1 << lane;
            }
        }
        let [first, second] = &mut scratch.sources;
        let changed = first.sample::<L>(rig, &cues[0], (1 << rows.len()) - 1);
        // The other lanes of `second` are stale, but finite, and their weight is 0.
        second.sample::<L>(rig, &cues[1], blending);

        let joints = rig.skeleton.joint_count();
        let (from, to) = (first.table.view_mut(joints), second.table.view_mut(joints));
        let mixer = Mixer { rig, from, to, weight: L::load(&weights) };
        let locals = scratch.locals.view_mut::<Matrix<L>>(joints);
        let constants_stand = !changed && !scratch.blended;
        scratch.blended = blending != 0;
        for (word, touched) in scratch.touched.iter_mut().enumerate() {
            // A channel that only the last group touched is computed once more, back to rest.
            let before = std::mem::replace(touched, first.touched[word]);
            if blending != 0 {
                *touched = union(*touched, second.touched[word]);
                mixer.update::<true>(locals, word, union(*touched, before), touched[SCALE]);
            } else {
                let stale =
                    if constants_stand { first.moving[word] } else { union(*touched, before) };
                mixer.update::<false>(locals, word, stale, touched[SCALE]);
            }
        }
    }
}

struct Mixer<'a, L> {
    rig: &'a Rig,
    from: &'a [[Channel<L>; PER_JOINT]],
    to: &'a [[Channel<L>; PER_JOINT]],
    weight: L,
}

impl<L: Lanes> Mixer<'_, L> {
    /// Recomputes the stale parts of the matrices of joints `word * 64..`, of which the clips
    /// scale those in `scaled`.
    #[inline(always)]
    fn update<const BLEND: bool>(
        &self,
        locals: &mut [Matrix<L>],
        word: usize,
        stale: ChannelBits,
        scaled: u64,
    ) {
        let (turned, stretched) =
            (stale[ROTATION] | stale[SCALE], scaled | self.rig.stretched[word]);
        for joint in Bits(turned & !stretched) {
            let joint = word * 64 + joint;
            set_basis(&mut locals[joint], &self.rotation::<BLEND>(joint));
        }
        for joint in Bits(turned & stretched) {
            let joint = word * 64 + joint;
            let mut basis = self.rotation::<BLEND>(joint);
            scale_columns(&mut basis, &self.vector::<BLEND>(joint, SCALE));
            if let Some(shear) = self.rig.skeleton.shear(joint) {
                shear_columns(&mut basis, &splat_matrix(shear.rows()));
            }
            set_basis(&mut locals[joint], &basis);
        }
        for joint in Bits(stale[TRANSLATION]) {
            let joint = word * 64 + joint;
            let translation = self.vector::<BLEND>(joint, TRANSLATION);
            for row in 0..3 {
                locals[joint][row][3] = translation[row];
            }
        }
    }

    #[inline(always)]
    fn rotation<const BLEND: bool>(&self, joint: usize) -> Matrix<L> {
        let mut rotation = L::transpose_quads(self.from[joint][ROTATION]);
        if BLEND {
            let to = L::transpose_quads(self.to[joint][ROTATION]);
            rotation = blend_rotations(&rotation, &to, self.weight);
        }
        rigid_matrix(&rotation, &[L::splat(0.0); 4])
    }

    #[inline(always)]
    fn vector<const BLEND: bool>(&self, joint: usize, property: usize) -> Channel<L> {
        let from = L::transpose_quads(self.from[joint][property]);
        if !BLEND {
            return from;
        }
        blend_vectors(&from, &L::transpose_quads(self.to[joint][property]), self.weight)
    }
}

#[inline(always)]
fn set_basis<L: Lanes>(matrix: &mut Matrix<L>, basis: &Matrix<L>) {
    for row in 0..3 {
        matrix[row][..3].copy_from_slice(&basis[row][..3]);
    }
}
