//! Sampling one clip for each lane.

use super::blend_list::{Pass, REST};
use super::rig::{ChannelBits, union};
use super::stack::{Joint, joints};
use super::{Channel, Rig};
use crate::animation::assets::clip::channel;
use crate::animation::assets::track_group::Sink;
use crate::heap::flat;
use crate::math::formula::splat_quad;
use crate::rows::Bits;
use crate::simd::{AlignedVec, Lanes, MAX_WIDTH, Portable, Quad};

/// A whole local pose for each lane.
///
/// Constant and rest channels are written only when a lane's clip changes. Sampling then costs in
/// proportion to the channels that move, about a quarter of a real clip's.
#[derive(Clone, Debug, Default)]
pub(super) struct SampleTable {
    /// The components of each channel.
    table: AlignedVec,
    /// The same as whole quads, where lanes with different clips each write their own.
    staged: AlignedVec,
    /// The clip whose constants each lane of `staged` holds.
    staged_clips: [u16; MAX_WIDTH],
    /// The clip whose constants all lanes of `table` hold. With `None` it holds those of `staged`.
    common: Option<u16>,
    /// The channels that differ from rest in some lane.
    pub touched: Vec<ChannelBits>,
    /// The channels that move in some lane.
    pub moving: Vec<ChannelBits>,
}

impl SampleTable {
    pub fn at_rest<L: Lanes>(rig: &Rig) -> Self {
        let (mut table, mut staged) = (AlignedVec::default(), AlignedVec::default());
        let quads = staged.view_mut::<Quad>(rig.rest.len() * L::WIDTH).chunks_exact_mut(L::WIDTH);
        for ((lanes, channel), rest) in quads.zip(table.view_mut(rig.rest.len())).zip(&rig.rest) {
            lanes.fill(*rest);
            *channel = splat_quad::<L>(rest);
        }
        let (mask, staged_clips) = (rig.no_channels(), [REST; MAX_WIDTH]);
        Self {
            table,
            staged,
            staged_clips,
            common: Some(REST),
            touched: mask.clone(),
            moving: mask,
        }
    }

    #[inline(always)]
    pub fn pose<L: Lanes>(&self, rig: &Rig) -> &[Joint<L>] {
        self.table.view(rig.skeleton.joint_count())
    }

    /// Samples a pass. Lanes that take no part get some finite pose. Returns whether anything has
    /// changed besides the channels that move.
    #[inline(always)]
    pub fn sample<L: Lanes>(&mut self, rig: &Rig, pass: &Pass) -> bool {
        let clip = pass.clips[pass.lanes.trailing_zeros() as usize % MAX_WIDTH];
        let mut alike = 0;
        for lane in 0..L::WIDTH {
            alike |= u64::from(pass.clips[lane] == clip) << lane;
        }
        match pass.lanes & !alike {
            0 => self.sample_together::<L>(rig, clip, &pass.times),
            _ => self.sample_apart::<L>(rig, pass),
        }
    }

    /// All lanes have one clip, so their keys go straight into the components of each channel.
    #[inline(always)]
    fn sample_together<L: Lanes>(
        &mut self,
        rig: &Rig,
        clip: u16,
        times: &[f32; MAX_WIDTH],
    ) -> bool {
        let (table, entry) =
            (self.table.view_mut::<Channel<L>>(rig.rest.len()), rig.clips.get(usize::from(clip)));
        let changed = self.common.replace(clip) != Some(clip);
        if changed {
            for (word, (touched, moving)) in
                self.touched.iter_mut().zip(&mut self.moving).enumerate()
            {
                let before = *touched;
                (*touched, *moving) =
                    entry.map_or_else(Default::default, |it| (it.touched[word], it.moving[word]));
                for property in 0..channel::PER_JOINT {
                    for joint in joints(word, before[property] & !touched[property]) {
                        let channel = joint * channel::PER_JOINT + property;
                        table[channel] = splat_quad(&rig.rest[channel]);
                    }
                }
            }
            for (channel, value) in entry.map_or(&[][..], |it| &it.constants) {
                table[*channel as usize] = splat_quad(value);
            }
        }
        let Some(entry) = entry else { return changed };
        for (group, picks) in entry.clip.joints.groups.iter().zip(&entry.picks) {
            if !picks.is_empty() {
                group.sample_lanes(
                    times,
                    picks,
                    #[inline(always)]
                    |channel, values| table[channel] = values,
                );
            }
        }
        changed
    }

    /// Each lane samples its own clip, and then the channels are transposed.
    #[inline(always)]
    fn sample_apart<L: Lanes>(&mut self, rig: &Rig, pass: &Pass) -> bool {
        let staged = self.staged.view_mut::<Channel<L>>(rig.rest.len());
        let mut changed = self.common.take().is_some();
        // Looking up every lane's keys first lets the look-ups, which are long chains, overlap.
        let mut first_groups = [None; MAX_WIDTH];
        for lane in Bits(pass.lanes) {
            let (mut column, clip, time) =
                (Column::new(staged, lane), pass.clips[lane], pass.times[lane]);
            if clip != self.staged_clips[lane] {
                column.change_clip(
                    rig,
                    std::mem::replace(&mut self.staged_clips[lane], clip),
                    clip,
                );
                changed = true;
            }
            let Some(entry) = rig.clips.get(usize::from(clip)) else { continue };
            let [first, others @ ..] = &entry.clip.joints.groups[..] else { continue };
            first_groups[lane] =
                Some((first.span(time), entry.is_worth_picking.then(|| &entry.picks[0])));
            for (group, picks) in others.iter().zip(&entry.picks[1..]) {
                match entry.is_worth_picking {
                    true => group.span(time).sample_picks(picks, &mut column),
                    false => group.span(time).sample::<Portable>(&mut column),
                }
            }
        }
        for lane in Bits(pass.lanes) {
            let column = &mut Column::new(staged, lane);
            match &first_groups[lane] {
                Some((span, Some(picks))) => span.sample_picks(picks, column),
                Some((span, None)) => span.sample::<L>(column),
                None => {}
            }
        }

        let table = self.table.view_mut::<Channel<L>>(rig.rest.len());
        for (word, (touched, moving)) in self.touched.iter_mut().zip(&mut self.moving).enumerate() {
            let mut stale = *moving;
            if changed {
                stale = std::mem::take(touched);
                *moving = Default::default();
                for clip in self.staged_clips[..L::WIDTH]
                    .iter()
                    .filter_map(|&it| rig.clips.get(usize::from(it)))
                {
                    (*touched, *moving) =
                        (union(*touched, clip.touched[word]), union(*moving, clip.moving[word]));
                }
                stale = union(stale, *touched);
            }
            for property in 0..channel::PER_JOINT {
                for joint in joints(word, stale[property]) {
                    let channel = joint * channel::PER_JOINT + property;
                    table[channel] = L::transpose_quads(staged[channel]);
                }
            }
        }
        changed
    }

    pub fn heap_bytes(&self) -> usize {
        self.table.heap_bytes()
            + self.staged.heap_bytes()
            + flat(&self.touched)
            + flat(&self.moving)
    }
}

/// One lane's quads in a table.
struct Column<'a, L> {
    table: &'a mut [Channel<L>],
    at: usize,
}

impl<'a, L: Lanes> Column<'a, L> {
    #[inline(always)]
    fn new(table: &'a mut [Channel<L>], lane: usize) -> Self {
        Self { table, at: L::quad_index(lane) % L::WIDTH }
    }

    #[inline(always)]
    fn change_clip(&mut self, rig: &Rig, old: u16, new: u16) {
        let new = rig.clips.get(usize::from(new));
        if let Some(old) = rig.clips.get(usize::from(old)) {
            for (word, touched) in old.touched.iter().enumerate() {
                let kept = new.map_or([0; 3], |new| new.touched[word]);
                for property in 0..channel::PER_JOINT {
                    for bit in Bits(touched[property] & !kept[property]) {
                        let channel = (word * 64 + bit) * channel::PER_JOINT + property;
                        self.put(channel, rig.rest[channel]);
                    }
                }
            }
        }
        if let Some(new) = new {
            for &(channel, value) in &new.constants {
                self.put(channel as usize, value);
            }
        }
    }
}

impl<L: Lanes> Sink for Column<'_, L> {
    #[inline(always)]
    fn put(&mut self, channel: usize, value: Quad) {
        bytemuck::cast_slice_mut::<L, Quad>(&mut self.table[channel])[self.at] = value;
    }
}
