//! Groups the moving channels into groups, and shares the tolerance among the steps that make one.

use super::constants::Moving;
use super::draft::{Column, Draft};
use super::pack::pack;
use super::quantize::grids;
use super::sensitivity::enclosing;
use super::thin::thin;
use super::timeline::key_times;
use crate::animation::assets::timeline::Timeline;
use crate::animation::assets::track_group::{Keys, TrackGroup};
use crate::simd::Quad;

/// How many times more keys channels may have, for sharing their times, than they have alone.
const MAX_GROWTH: usize = 8;
/// Up to this many quads, all channels share one group whatever the growth.
const SMALL_REEL: usize = 1 << 14;

/// The part of a packed group's budget that is for quantising. The remainder is for its lines.
const QUANTIZING: f64 = 0.5;

/// Channels that will share a group.
#[derive(Default)]
struct Group {
    /// Indices of the moving channels.
    members: Vec<usize>,
    /// The ascending union of their knots.
    knots: Vec<f32>,
    /// The sum of their own numbers of knots.
    source_keys: usize,
}

/// Groups of tracks that stay within `budget`, a part of the tolerance, of channels in depth-first order.
/// Takes the bytes of their drafts from `room`, and gives `None`, before it makes any key, if
/// there are too few.
pub(super) fn bake(
    moving: &[Moving<'_>],
    budget: f64,
    packs: bool,
    room: &mut usize,
) -> Option<Vec<TrackGroup>> {
    let groups = group(moving);
    // Each group is measured alone, so those that one chain can meet share the budget.
    let budget = budget / groups.len().min(longest_chain(moving)).max(1) as f64;
    let for_lines = if packs { budget * (1.0 - QUANTIZING) } else { budget };
    let mut timelines = Vec::with_capacity(groups.len());
    for Group { members, knots, .. } in &groups {
        let curves: Vec<_> = members.iter().flat_map(|&m| &moving[m].curves).copied().collect();
        let key_bytes = members.len() * size_of::<Quad>() + size_of::<f32>();
        let times = key_times(&curves, knots, for_lines, *room / key_bytes)?;
        *room -= times.len() * key_bytes;
        timelines.push(times);
    }
    let mut baked = Vec::with_capacity(groups.len());
    for (group, times) in groups.iter().zip(timelines) {
        let channels: Vec<_> = group.members.iter().map(|&member| &moving[member]).collect();
        let mut draft = Draft::sample(&channels, times);
        thin(&mut draft, for_lines);
        match packs.then(|| packed(&draft, budget - for_lines)).flatten() {
            Some(packed) => baked.extend(packed),
            None => baked.push(floats(&draft, draft.columns.iter().collect())),
        }
    }
    baked.shrink_to_fit();
    Some(baked)
}

/// A packed group, and one of floats for any channels that need too many bits, such as a long
/// journey's. `None` if that would save nothing.
fn packed(draft: &Draft<'_>, budget: f64) -> Option<Vec<TrackGroup>> {
    let (mut narrow, mut wide) = (Vec::new(), Vec::new());
    for (column, grids) in draft.columns.iter().zip(grids(draft, budget)) {
        match grids {
            Some(grids) => narrow.push((column, grids)),
            None => wide.push(column),
        }
    }
    narrow.sort_by_key(|(column, _)| column.place);
    let group = TrackGroup {
        timeline: Timeline::new(draft.times.clone()),
        channels: narrow.iter().map(|(column, _)| column.moving.channel).collect(),
        keys: Keys::Packed(pack(draft, &narrow)),
    };
    let as_floats = narrow.len() * draft.times.len() * size_of::<Quad>();
    let cost = if wide.is_empty() { group.keys.heap_bytes() } else { group.heap_bytes() };
    let others = (!wide.is_empty()).then(|| floats(draft, wide));
    (cost < as_floats).then(|| [group].into_iter().chain(others).collect())
}

fn floats(draft: &Draft<'_>, mut columns: Vec<&Column<'_>>) -> TrackGroup {
    columns.sort_by_key(|column| column.place);
    let mut keys = Vec::with_capacity(draft.times.len() * columns.len());
    for key in draft.keys.chunks_exact(draft.columns.len()) {
        keys.extend(columns.iter().map(|column| key[column.place]));
    }
    TrackGroup {
        timeline: Timeline::new(draft.times.clone()),
        channels: columns.iter().map(|column| column.moving.channel).collect(),
        keys: Keys::Floats(keys.into()),
    }
}

/// The most channels between a root and a leaf.
fn longest_chain(moving: &[Moving<'_>]) -> usize {
    let mut lengths: Vec<usize> = Vec::new();
    for ancestor in enclosing(moving.iter().map(|channel| &channel.lever().subtree)) {
        lengths.push(1 + ancestor.map_or(0, |above| lengths[above]));
    }
    lengths.into_iter().max().unwrap_or(0)
}

/// One group if that is not too large. Each group's members ascend.
fn group(moving: &[Moving<'_>]) -> Vec<Group> {
    let knots_of = |channel: &Moving<'_>| {
        union(channel.curves.iter().flat_map(|levered| levered.curve.knots()))
    };
    let knots: Vec<_> = moving.iter().map(knots_of).collect();
    let mut all = Group {
        members: (0..moving.len()).collect(),
        knots: union(knots.iter().flatten().copied()),
        source_keys: knots.iter().map(Vec::len).sum(),
    };
    let quads = all.knots.len().saturating_mul(moving.len());
    if quads <= (MAX_GROWTH * all.source_keys).max(SMALL_REEL) {
        return if moving.is_empty() { Vec::new() } else { vec![all] };
    }

    // Equal timelines become neighbours. Short ones go first, so a group never has many more knots
    // than the channel that is offered to it, and all the unions take linear time.
    let order =
        |&member: &usize| (knots[member].len(), bytemuck::cast_slice::<f32, u32>(&knots[member]));
    all.members.sort_by_key(order);
    let mut groups = vec![Group::default()];
    for member in all.members {
        let own = &knots[member];
        if !groups.last_mut().is_some_and(|group| group.admit(member, own)) {
            groups.push(Group {
                members: vec![member],
                knots: own.clone(),
                source_keys: own.len(),
            });
        }
    }
    groups.iter_mut().for_each(|group| group.members.sort_unstable());
    groups
}

impl Group {
    /// Adds a channel unless the group would grow too much.
    fn admit(&mut self, member: usize, own: &[f32]) -> bool {
        let knots = union(self.knots.iter().chain(own).copied());
        let source_keys = self.source_keys + own.len();
        let fits = knots.len().saturating_mul(self.members.len() + 1) <= MAX_GROWTH * source_keys;
        if fits {
            self.members.push(member);
            (self.knots, self.source_keys) = (knots, source_keys);
        }
        fits
    }
}

fn union(times: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}
