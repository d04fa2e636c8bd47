//! Blending any number of clips into one pose.

use super::blend_list::BlendList;
use super::mix::{Channels, Pair, Sample};
use super::rig::{ChannelBits, union};
use super::source::SampleTable;
use super::{Channel, Rig};
use crate::animation::assets::blend::{blend_rotations_at, blend_vectors};
use crate::animation::assets::clip::channel::{PER_JOINT, ROTATION, SCALE, TRANSLATION};
use crate::heap::flat;
use crate::math::formula::{dot, splat_quad};
use crate::rows::Bits;
use crate::simd::{AlignedVec, Kernel, Lanes};

/// One joint of a group, with a character in each lane.
pub(super) type Joint<L> = [Channel<L>; PER_JOINT];

/// The working memory of one layer.
#[derive(Clone, Debug, Default)]
pub(super) struct Stack {
    /// For the first pass, the second, and all others.
    pub sources: [SampleTable; 3],
    /// A [`Joint`] for each. It is at rest but for the channels in `touched`.
    pose: AlignedVec,
    pub touched: Vec<ChannelBits>,
    /// For each joint, the square of the length of the first pass's rotation.
    squares: AlignedVec,
}

impl Stack {
    pub fn at_rest<L: Lanes>(rig: &Rig) -> Self {
        let sources = std::array::from_fn(|_| SampleTable::at_rest::<L>(rig));
        let mut stack = Self { sources, touched: rig.no_channels(), ..Self::default() };
        let squares = stack.squares.view_mut::<L>(rig.skeleton.joint_count());
        let pose = stack.pose.view_mut::<Joint<L>>(squares.len());
        let rest = rig.rest.as_chunks::<PER_JOINT>().0;
        for ((joint, square), rest) in pose.iter_mut().zip(squares).zip(rest) {
            *joint = rest.map(|quad| splat_quad(&quad));
            *square = dot(&joint[ROTATION], &joint[ROTATION]);
        }
        stack
    }

    #[inline(always)]
    pub fn pose<L: Lanes>(&mut self, rig: &Rig) -> (&mut [Joint<L>], &mut [ChannelBits]) {
        (self.pose.view_mut(rig.skeleton.joint_count()), &mut self.touched)
    }

    pub fn heap_bytes(&self) -> usize {
        let sources: usize = self.sources.iter().map(SampleTable::heap_bytes).sum();
        sources + self.pose.heap_bytes() + flat(&self.touched) + self.squares.heap_bytes()
    }
}

/// Leaves a blend list's pose in a stack. Up to two passes have the same bits as a [`Pair`].
pub(super) struct BlendJob<'a> {
    pub stack: &'a mut Stack,
    pub rig: &'a Rig,
    pub list: &'a BlendList,
}

impl Kernel for BlendJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { stack: Stack { sources, pose, touched, squares }, rig, list } = self;
        let squares = squares.view_mut::<L>(rig.skeleton.joint_count());
        let pose = pose.view_mut::<Joint<L>>(squares.len());
        for (pass, source) in sources.iter_mut().enumerate().take(list.len.min(2)) {
            L::outline(Sample { source, rig, list, pass });
        }
        let [first, second, other] = sources;
        let pair = Pair::<L>::new(rig, [first, second], list);
        for (word, touched) in touched.iter_mut().enumerate() {
            let before = std::mem::replace(touched, first.touched[word]);
            if list.len > 1 {
                *touched = union(*touched, second.touched[word]);
                load(pose, squares, &pair, pair.from, word, union(*touched, before));
            } else {
                load(pose, squares, &pair.from, pair.from, word, union(*touched, before));
            }
        }
        for pass in 2..list.len {
            L::outline(Sample { source: other, rig, list, pass });
            let next = other.pose::<L>(rig);
            let share = L::load(&list.passes[pass].shares);
            for (word, touched) in touched.iter_mut().enumerate() {
                *touched = union(*touched, other.touched[word]);
                for joint in joints(word, touched[ROTATION]) {
                    let (from, to) = (&mut pose[joint][ROTATION], next.rotation(joint));
                    *from = blend_rotations_at(squares[joint], from, &to, share);
                }
                for property in [TRANSLATION, SCALE] {
                    for joint in joints(word, touched[property]) {
                        let from = &mut pose[joint][property];
                        *from = blend_vectors(from, &next.vector(joint, property), share);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn load<L: Lanes>(
    pose: &mut [Joint<L>],
    squares: &mut [L],
    from: &impl Channels<L>,
    first: &[Joint<L>],
    word: usize,
    channels: ChannelBits,
) {
    for joint in joints(word, channels[ROTATION]) {
        let (first, rotation) = (first.rotation(joint), from.rotation(joint));
        (squares[joint], pose[joint][ROTATION]) = (dot(&first, &first), rotation);
    }
    for property in [TRANSLATION, SCALE] {
        for joint in joints(word, channels[property]) {
            pose[joint][property] = from.vector(joint, property);
        }
    }
}

/// The joints that one word of a bit set names.
#[inline(always)]
pub(super) fn joints(word: usize, bits: u64) -> impl Iterator<Item = usize> {
    Bits(bits).map(move |bit| word * 64 + bit)
}
