//! The times at which a baked clip has keys.

use crate::animation::assets::Clip;
use crate::animation::assets::clip::{TrackGroup, channel};

/// The time of a key. A jump has two, with the same `time`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Moment {
    pub time: f32,
    /// Where a clip has the key's value: just earlier than `time`, for the first key of a jump.
    pub sample_at: f32,
}

impl Moment {
    pub fn at(time: f32) -> Self {
        Self { time, sample_at: time }
    }
}

/// The clip's start and end, and all the keys of `timelines` between them, in order.
pub(super) fn of_timelines<'a>(
    clip: &Clip,
    timelines: impl IntoIterator<Item = &'a [f32]>,
) -> Vec<Moment> {
    let mut moments = vec![Moment::at(clip.start()), Moment::at(clip.end())];
    for times in timelines {
        let jumps = times.windows(2).filter(|pair| pair[0] == pair[1]);
        moments.extend(jumps.map(|pair| Moment { time: pair[0], sample_at: pair[0].next_down() }));
        moments.extend(times.iter().copied().map(Moment::at));
    }
    moments.retain(|moment| clip.start() <= moment.sample_at && moment.time <= clip.end());
    moments.sort_by(|a, b| a.time.total_cmp(&b.time).then(a.sample_at.total_cmp(&b.sample_at)));
    moments.dedup();
    moments
}

/// The key times of the groups that move any of the joints marked in `wanted`.
pub(super) fn timelines_moving<'a>(
    clip: &'a Clip,
    wanted: &[bool],
) -> impl Iterator<Item = &'a [f32]> {
    let moves = |group: &&TrackGroup| {
        group.channels.iter().any(|&index| wanted[index as usize / channel::PER_JOINT])
    };
    clip.joints.groups.iter().filter(moves).map(|group| group.timeline.times())
}

pub(super) fn times(moments: &[Moment]) -> Vec<f32> {
    moments.iter().map(|moment| moment.time).collect()
}
