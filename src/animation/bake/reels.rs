//! Groups the moving channels into reels, and samples their keys.

use super::constants::Moving;
use super::leverage::enclosing;
use super::timeline::key_times;
use super::value::Value;
use crate::animation::clip::{Reel, Timeline};
use crate::animation::clip_def::Property;
use crate::simd::Quad;

/// How many times more keys channels may have, for sharing their times, than they have alone.
const MAX_GROWTH: usize = 8;
/// Up to this many quads, all channels share one reel whatever the growth.
const SMALL_REEL: usize = 1 << 14;

/// Channels that will share a reel.
#[derive(Default)]
struct Group {
    /// Indices of the moving channels.
    members: Vec<usize>,
    /// The ascending union of their knots.
    knots: Vec<f32>,
    /// The sum of their own numbers of knots.
    source_keys: usize,
}

/// Reels that stay within `budget`, a part of the tolerance, of channels in depth-first order.
/// Takes their bytes from `room`, and gives `None`, before it makes any key, if there are too few.
pub(super) fn bake(moving: &[Moving<'_>], budget: f64, room: &mut usize) -> Option<Vec<Reel>> {
    let groups = group(moving);
    // Each reel is measured alone, so those that one chain can meet share the budget.
    let budget = budget / groups.len().min(longest_chain(moving)).max(1) as f64;
    let mut timelines = Vec::with_capacity(groups.len());
    for Group { members, knots, .. } in &groups {
        let curves: Vec<_> = members.iter().flat_map(|&m| &moving[m].curves).copied().collect();
        let key_bytes = members.len() * size_of::<Quad>() + size_of::<f32>();
        let times = key_times(&curves, knots, budget, *room / key_bytes)?;
        *room -= times.len() * key_bytes;
        timelines.push(times);
    }
    let reel = |(group, times): (&Group, _)| {
        sample(group.members.iter().map(|&member| &moving[member]).collect(), times)
    };
    Some(groups.iter().zip(timelines).map(reel).collect())
}

/// The most channels that bend between a root and a leaf.
fn longest_chain(moving: &[Moving<'_>]) -> usize {
    let bending = moving.iter().map(|channel| channel.curves[0]).filter(|c| c.curve.bends());
    let mut lengths: Vec<usize> = Vec::new();
    for ancestor in enclosing(bending.map(|curve| &curve.subtree)) {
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

fn sample(mut channels: Vec<&Moving<'_>>, times: Vec<f32>) -> Reel {
    channels.sort_by_key(|moving| moving.channel);
    let mut keys: Vec<Quad> = Vec::with_capacity(times.len() * channels.len());
    for (key, &time) in times.iter().enumerate() {
        let before_jump = times.get(key + 1) == Some(&time);
        for moving in &channels {
            let mut value = moving.curves.iter().fold(moving.base, |sum, levered| {
                sum + if before_jump { levered.curve.before(time) } else { levered.curve.at(time) }
            });
            if key > 0 && moving.curves[0].curve.property == Property::Rotation {
                value = value.facing(Value::in_lanes(0, &keys[keys.len() - channels.len()]));
            }
            keys.push(value.to_quad());
        }
    }
    let channels = channels.iter().map(|moving| moving.channel).collect();
    Reel { timeline: Timeline::new(times), channels, keys }
}
