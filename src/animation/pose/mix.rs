//! A group's local transforms, from its playbacks.

use super::blend_list::BlendList;
use super::layers::Layered;
use super::locals::Locals;
use super::rig::{ChannelBits, union};
use super::source::SampleTable;
use super::stack::{Joint, joints};
use super::{Channel, Plan, PoseRequest, Rig, Scratch};
use crate::animation::assets::blend::{blend_rotations, blend_vectors};
use crate::animation::assets::clip::channel::{PER_JOINT, ROTATION, SCALE};
use crate::animation::assets::set::Assets;
use crate::simd::{Kernel, Lanes};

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
            let suspects = scratch.opposed.in_playback(assets, playback, playback.empty);
            long_way |= u64::from(suspects != 0) << lane;
        }
        if layered || list.len > 2 || long_way != 0 {
            return L::outline(Layered { assets, plan, requests, long_way, scratch });
        }

        let [first, second, _] = &mut scratch.base.sources;
        let mut changed = L::outline(Sample { source: first, rig, list, pass: 0 });
        if list.len == 2 {
            changed |= L::outline(Sample { source: second, rig, list, pass: 1 });
        }
        changed |= std::mem::replace(&mut scratch.passes, list.len) != list.len;
        let pair = Pair::<L>::new(rig, [first, second], list);
        let mut locals = Locals::<L>::new(plan, scratch.form, &mut scratch.transforms.locals);
        for (word, (touched, varying)) in
            scratch.touched.iter_mut().zip(&mut scratch.varying).enumerate()
        {
            let mut stale = *varying;
            if changed {
                // A channel that only the last group touched is computed once more, back to rest.
                stale = *touched;
                (*touched, *varying) = (first.touched[word], first.moving[word]);
                if list.len == 2 {
                    *touched = union(*touched, second.touched[word]);
                    *varying = pair.differing(word, *touched, union(*varying, second.moving[word]));
                }
                stale = union(stale, *touched);
            }
            match list.len {
                2 => locals.update(&pair, word, stale, touched[SCALE]),
                _ => locals.update(&pair.from, word, stale, touched[SCALE]),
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
    /// Whether anything has changed besides the channels that move.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        self.source.sample::<L>(self.rig, &self.list.passes[self.pass])
    }
}

/// A group's local pose, with a character in each lane.
pub(super) trait Channels<L> {
    /// Its length is near 1, but not exactly that.
    fn rotation(&self, joint: usize) -> Channel<L>;

    fn vector(&self, joint: usize, property: usize) -> Channel<L>;
}

impl<L: Lanes> Channels<L> for &[Joint<L>] {
    #[inline(always)]
    fn rotation(&self, joint: usize) -> Channel<L> {
        self[joint][ROTATION]
    }

    #[inline(always)]
    fn vector(&self, joint: usize, property: usize) -> Channel<L> {
        self[joint][property]
    }
}

/// The blend of a blend list's first two passes.
pub(super) struct Pair<'a, L> {
    pub from: &'a [Joint<L>],
    to: &'a [Joint<L>],
    share: L,
}

impl<'a, L: Lanes> Pair<'a, L> {
    #[inline(always)]
    pub fn new(rig: &Rig, [from, to]: [&'a SampleTable; 2], list: &BlendList) -> Self {
        Self { from: from.pose(rig), to: to.pose(rig), share: L::load(&list.passes[1].shares) }
    }

    /// The channels that move, and those others that are not the same in both poses.
    #[inline(always)]
    fn differing(&self, word: usize, touched: ChannelBits, mut moving: ChannelBits) -> ChannelBits {
        for property in 0..PER_JOINT {
            for joint in joints(word, touched[property] & !moving[property]) {
                let ([a, b, c, d], [e, f, g, h]) =
                    (self.from[joint][property], self.to[joint][property]);
                let gaps = ((a - e).magnitude() + (b - f).magnitude())
                    + ((c - g).magnitude() + (d - h).magnitude());
                moving[property] |= u64::from(L::splat(0.0).less_bits(gaps) != 0) << (joint % 64);
            }
        }
        moving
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
