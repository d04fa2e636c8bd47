//! The marks that players cross.

use super::blend::Blend;
use super::clock::{Interval, Sweeps};
use super::layer::{Holder, Layer};
use crate::animation::assets::{ClipId, EventId, LayerId};
use crate::animation::playback::strided::StridedMut;
use crate::rows::Bits;
use crate::simd::Lanes;
use crate::{Handle, Rows};

/// A character has crossed a marked time of a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipEvent {
    /// Who.
    pub character: Handle,
    /// The event. It equals the id that any crowd gives for its name.
    pub event: EventId,
    /// The clip; in a blend space, the one among its clips.
    pub clip: ClipId,
    /// The layer that plays it.
    pub layer: LayerId,
    /// The mark's time in the clip.
    pub time: f32,
    /// The clip's weight after the step, with its fade, its blend space and its layer multiplied in.
    pub weight: f32,
    /// Whether the clip shows, is not fading out, and is the heaviest of its blend. When a walk and
    /// a run both report a footstep, this picks one.
    pub leading: bool,
}

/// An event, after its row and how many came before it. A row's are fired in their order.
pub(super) type Ranked = ((usize, usize), ClipEvent);

/// Where the events of one layer go, for rows that are counted from `first_row`.
pub(super) struct Listener<'a, 'states> {
    pub handles: &'a Rows,
    pub first_row: usize,
    pub layer: LayerId,
    pub counts: &'a mut StridedMut<'states, u16>,
    pub events: &'a mut Vec<Ranked>,
}

impl<T: Holder> Layer<'_, '_, '_, T> {
    #[inline(always)]
    pub fn fire_events<L: Lanes>(
        &mut self,
        (rows, slot): (&[u32], usize),
        interval: &Interval<'_, L>,
        (blend, corner): (&Blend<'_, L>, usize),
    ) {
        /// With more marks, each lane's search is quicker than a look at all.
        const FEW: usize = 64;

        let (marks, Sweeps { from, to, straight, winding }) =
            (&interval.clip.events, interval.sweeps);
        let (low, high) = (to.select_less(from, to, from), from.greater(to));
        let mut near = if marks.len() > FEW { !0 } else { 0 };
        for &(time, _) in marks.iter().take_while(|_| marks.len() <= FEW) {
            near |= low.less_equal_bits(L::splat(time)) & L::splat(time).less_equal_bits(high);
        }
        for lane in Bits(straight & near | winding) {
            let row = rows[lane] as usize;
            let (playback, layer_weight) =
                (self.playback(row), self.cells[T::index(row, self.stride)].weight());
            let leader = match self.is_fading(row) {
                true => playback.current().map(|_| playback.players().len() - 1),
                false => Some(usize::from(playback.weights[1] > playback.weights[0])),
            };
            let weight = playback.weights[slot] * layer_weight * blend.parts[corner].lanes()[lane];
            let leading =
                leader == Some(slot) && layer_weight > 0.0 && blend.heaviest(lane) == corner;
            let Listener { handles, first_row, layer, counts, events } = &mut *self.listener;
            let character = handles.handle(*first_row + row).unwrap_or_default();
            let (clip, layer, counts) =
                (self.assets.clip_names.id(blend.indices[corner]), *layer, counts.row_mut(row));
            interval.way(lane).cross(marks, |time, event| {
                let fired = ClipEvent { character, event, clip, layer, time, weight, leading };
                events.push(((row, events.len()), fired));
                counts[event.index()] = counts[event.index()].wrapping_add(leading.into());
            });
        }
    }
}
