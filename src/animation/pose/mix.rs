//! A group's local matrices, from its playbacks.

use super::blend_list::BlendList;
use super::layers::Layered;
use super::rig::{ChannelBits, union};
use super::source::SampleTable;
use super::{Channel, Plan, PoseRequest, Rig, Scratch};
use crate::animation::assets::blend::{blend_rotations, blend_vectors};
use crate::animation::assets::clip::channel::{PER_JOINT, ROTATION, SCALE, TRANSLATION};
use crate::animation::assets::set::Assets;
use crate::math::formula::{
    Matrix, normalized_matrix, normalizer, rigid_matrix, scale_columns, shear_columns, splat_matrix,
};
use crate::rows::Bits;
use crate::simd::{AlignedVec, Kernel, Lanes};

/// Brings [`Scratch::locals`] and [`Scratch::touched`] up to date for some characters.
pub(super) struct Mix<'a> {
    pub assets: &'a Assets,
    pub plan: &'a Plan,
    pub requests: &'a [PoseRequest<'a>],
    /// Whether any of them shows a layer.
    pub layered: bool,
    pub scratch: &'a mut Scratch,
}

impl Kernel for Mix<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { assets, plan, requests, layered, scratch } = self;
        let (rig, list) = (&plan.rig, &mut scratch.list);
        list.clear();
        let mut long_way = 0;
        for (lane, &PoseRequest { states, row, .. }) in requests.iter().enumerate() {
            let playback = &states.playbacks[row];
            list.add(lane, assets, (playback, states.parameters.row(row)), playback.empty);
            long_way |=
                u64::from(scratch.opposed.in_playback(assets, playback, playback.empty)) << lane;
        }
        if layered || list.len > 2 || long_way != 0 {
            return L::outline(Layered { assets, plan, requests, long_way, scratch });
        }

        let [first, second, _] = &mut scratch.base.sources;
        let changed = L::outline(Sample { source: first, rig, list, pass: 0 });
        let blending = list.len == 2;
        if blending {
            L::outline(Sample { source: second, rig, list, pass: 1 });
        }
        let pair = Pair::<L>::new(rig, [&mut first.table, &mut second.table], list);
        let locals = scratch.locals.view_mut::<Matrix<L>>(rig.skeleton.joint_count());
        let constants_stand = !changed && !scratch.mixed;
        scratch.mixed = blending;
        for (word, touched) in scratch.touched.iter_mut().enumerate() {
            // A channel that only the last group touched is computed once more, back to rest.
            let before = std::mem::replace(touched, first.touched[word]);
            if blending {
                *touched = union(*touched, second.touched[word]);
                update(locals, &pair, rig, word, union(*touched, before), touched[SCALE]);
            } else {
                let stale =
                    if constants_stand { first.moving[word] } else { union(*touched, before) };
                update(locals, &pair.from, rig, word, stale, touched[SCALE]);
            }
        }
    }
}

/// Samples one pass. The source's other lanes are then stale, but finite, and their share is 0.
pub(super) struct Sample<'a> {
    pub source: &'a mut SampleTable,
    pub rig: &'a Rig,
    pub list: &'a BlendList,
    pub pass: usize,
}

impl Kernel for Sample<'_> {
    /// Whether any lane's clip changed.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let pass = &self.list.passes[self.pass];
        self.source.sample::<L>(self.rig, &pass.samples, pass.lanes)
    }
}

/// A group's local pose, with a character in each lane.
pub(super) trait Channels<L> {
    /// Its length is near 1, but not exactly that.
    fn rotation(&self, joint: usize) -> Channel<L>;

    fn vector(&self, joint: usize, property: usize) -> Channel<L>;
}

/// The table of a [`SampleTable`].
pub(super) struct Sampled<'a, L>(&'a [[Channel<L>; PER_JOINT]]);

impl<'a, L: Lanes> Sampled<'a, L> {
    #[inline(always)]
    pub fn new(rig: &Rig, table: &'a mut AlignedVec) -> Self {
        Self(table.view_mut(rig.skeleton.joint_count()))
    }
}

impl<L: Lanes> Channels<L> for Sampled<'_, L> {
    #[inline(always)]
    fn rotation(&self, joint: usize) -> Channel<L> {
        self.vector(joint, ROTATION)
    }

    #[inline(always)]
    fn vector(&self, joint: usize, property: usize) -> Channel<L> {
        L::transpose_quads(self.0[joint][property])
    }
}

/// The blend of a blend list's first two passes.
pub(super) struct Pair<'a, L> {
    pub from: Sampled<'a, L>,
    to: Sampled<'a, L>,
    share: L,
}

impl<'a, L: Lanes> Pair<'a, L> {
    #[inline(always)]
    pub fn new(rig: &Rig, [from, to]: [&'a mut AlignedVec; 2], list: &BlendList) -> Self {
        let share = L::load(&list.passes[1].shares);
        Self { from: Sampled::new(rig, from), to: Sampled::new(rig, to), share }
    }
}

impl<L: Lanes> Channels<L> for Pair<'_, L> {
    #[inline(always)]
    fn rotation(&self, joint: usize) -> Channel<L> {
        blend_rotations(&self.from.rotation(joint), &self.to.rotation(joint), self.share)
    }

    #[inline(always)]
    fn vector(&self, joint: usize, property: usize) -> Channel<L> {
        let (from, to) = (self.from.vector(joint, property), self.to.vector(joint, property));
        blend_vectors(&from, &to, self.share)
    }
}

/// Recomputes the stale parts of the matrices of joints `word * 64..`, of which the clips scale
/// those in `scaled`.
#[inline(always)]
pub(super) fn update<L: Lanes>(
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
