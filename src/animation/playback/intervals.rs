//! Events and root motion, from the intervals that clips have covered in a step.
//!
//! One character's work is a long chain in which each result waits for the last. So a block's
//! intervals are noted first, and then gone through in short loops whose turns overlap.

use super::states::StatesMut;
use super::sweep::Sweep;
use super::{ClipEvent, RootMotion};
use crate::Rows;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{ClipId, LayerId, Motion};
use crate::rows::Bits;

/// How much one clip counts in a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Share {
    pub layer: LayerId,
    /// Its weight after the step, for events.
    pub weight: f32,
    /// What its root motion is multiplied by.
    pub motion: f32,
    pub leading: bool,
}

/// The time interval that one clip of one character covered in this step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    /// The character's place among the 64 rows of its block.
    pub agent: u8,
    pub clip: ClipId,
    pub sweep: Sweep,
    pub share: Share,
}

/// Where a thread collects the intervals of a block.
#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
pub(super) struct Intervals(pub Vec<Interval>);

/// 64 rows of a task, and their intervals in order.
pub(super) struct IntervalBlock<'a> {
    pub assets: &'a Assets,
    pub intervals: &'a [Interval],
    pub alive: u64,
    /// Its first row, among the task's.
    pub first: usize,
}

impl IntervalBlock<'_> {
    /// `first_row` is the task's.
    pub fn fire_events(
        &self,
        (handles, first_row): (&Rows, usize),
        states: &mut StatesMut<'_>,
        events: &mut Vec<ClipEvent>,
    ) {
        for interval in self.intervals {
            let marks = &self.assets.clips[interval.clip.index()].events;
            if !interval.sweep.may_cross(marks) {
                continue;
            }
            let (Share { layer, weight, leading, .. }, clip) = (interval.share, interval.clip);
            let row = self.first + usize::from(interval.agent);
            let character = handles.handle(first_row + row).unwrap_or_default();
            let counts = states.event_counts.row_mut(row);
            interval.sweep.cross(marks, |time, event| {
                events.push(ClipEvent { character, event, clip, layer, time, weight, leading });
                counts[event.index()] = counts[event.index()].wrapping_add(leading.into());
            });
        }
    }

    pub fn move_roots(&self, states: &mut StatesMut<'_>) {
        let mut motions = [Motion::NONE; 64];
        for interval in self.intervals.iter().filter(|it| it.share.layer.index() == 0) {
            if let Some(path) = &self.assets.clips[interval.clip.index()].clip.root_path {
                let motion = &mut motions[usize::from(interval.agent) % 64];
                motion.add_share(interval.sweep.motion(path), interval.share.motion);
            }
        }
        for agent in Bits(self.alive) {
            let (row, motion) = (self.first + agent, motions[agent % 64]);
            let travel = &mut states.travels.cells[row];
            travel.motion = if motion.is_finite() { motion } else { Motion::NONE };
            if travel.mode == RootMotion::Apply && travel.motion != Motion::NONE {
                travel.move_root(&mut states.roots.cells[row]);
            }
        }
    }
}
