//! Sampling one clip for each lane.

use super::rig::{ChannelBits, union};
use super::{Channel, Rig, SampleRequest};
use crate::animation::assets::clip::channel;
use crate::animation::assets::track_group::Sink;
use crate::rows::Bits;
use crate::simd::{AlignedVec, Lanes, MAX_WIDTH, Portable, Quad};

/// A whole local pose for each lane, as quads.
///
/// A lane's constant and rest channels are written only when its clip changes. Sampling then
/// costs in proportion to the channels that move, about a quarter of a real clip's.
#[derive(Clone, Debug, Default)]
pub(super) struct SampleTable {
    /// A [`Channel`] of whole quads for each channel.
    pub table: AlignedVec,
    /// The clip whose constants each lane holds.
    clips: [Option<u16>; MAX_WIDTH],
    /// The channels that differ from rest in some lane.
    pub touched: Vec<ChannelBits>,
    /// The channels that move in some lane.
    pub moving: Vec<ChannelBits>,
}

impl SampleTable {
    pub fn at_rest<L: Lanes>(rig: &Rig) -> Self {
        let mut table = AlignedVec::default();
        let channels = table.view_mut::<Quad>(rig.rest.len() * L::WIDTH).chunks_exact_mut(L::WIDTH);
        for (lanes, &rest) in channels.zip(&rig.rest) {
            lanes.fill(rest);
        }
        let mask = rig.no_channels();
        Self { table, clips: [None; MAX_WIDTH], touched: mask.clone(), moving: mask }
    }

    /// Samples each lane's request, where `None` is the rest pose. Lanes that are not in `lanes` keep
    /// what they had. Returns whether any lane's clip changed.
    #[inline(always)]
    pub fn sample<L: Lanes>(
        &mut self,
        rig: &Rig,
        samples: &[Option<SampleRequest>; MAX_WIDTH],
        lanes: u64,
    ) -> bool {
        let table = self.table.view_mut::<Channel<L>>(rig.rest.len());
        let mut changed = false;
        // Looking up every lane's keys first lets the look-ups, which are long chains, overlap.
        let mut first_groups = [None; MAX_WIDTH];
        for lane in Bits(lanes) {
            let mut column = Column::new(table, lane);
            let clip = samples[lane].map(|sample| sample.clip);
            if clip != self.clips[lane] {
                column.change_clip(rig, std::mem::replace(&mut self.clips[lane], clip), clip);
                changed = true;
            }
            let Some(sample) = samples[lane] else { continue };
            let entry = &rig.clips[usize::from(sample.clip)];
            let [first, others @ ..] = &entry.clip.joints.groups[..] else { continue };
            first_groups[lane] = Some((first.span(sample.time), entry.picks.as_ref()));
            for (other, group) in (1..).zip(others) {
                match &entry.picks {
                    Some(picks) => group.span(sample.time).sample_picks(&picks[other], &mut column),
                    None => group.span(sample.time).sample::<Portable>(&mut column),
                }
            }
        }
        for lane in Bits(lanes) {
            let column = &mut Column::new(table, lane);
            match &first_groups[lane] {
                Some((span, Some(picks))) => span.sample_picks(&picks[0], column),
                Some((span, None)) => span.sample::<L>(column),
                None => {}
            }
        }
        if changed {
            for word in 0..self.touched.len() {
                let (mut touched, mut moving) = Default::default();
                for clip in self.clips[..L::WIDTH].iter().flatten() {
                    touched = union(touched, rig.clips[usize::from(*clip)].touched[word]);
                    moving = union(moving, rig.clips[usize::from(*clip)].moving[word]);
                }
                (self.touched[word], self.moving[word]) = (touched, moving);
            }
        }
        changed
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
    fn change_clip(&mut self, rig: &Rig, old: Option<u16>, new: Option<u16>) {
        let new = new.map(|clip| &rig.clips[usize::from(clip)]);
        if let Some(old) = old {
            for (word, touched) in rig.clips[usize::from(old)].touched.iter().enumerate() {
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
