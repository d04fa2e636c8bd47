//! Moving time on: fades, players, events and root motion. No level of detail changes any of it.

use super::columns::layers::Moment;
use super::intervals::{Interval, IntervalBlock, Intervals, Share};
use super::states::{States, StatesMut};
use super::{Playback, Player};
use crate::animation::assets::blend_space::Corners;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{ClipId, EventId, LayerId};
use crate::heap::{flat, nested};
use crate::rows::Bits;
use crate::simd::lerp;
use crate::{Executor, Handle, Rows};

/// Three clips for each player.
const INTERVALS_A_LAYER: usize = 3 * Playback::MAX_PLAYERS;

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

/// The events of the latest advance, and the memory that advances work in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Advancer {
    pub events: Vec<ClipEvent>,
    /// For each task.
    task_events: Vec<Vec<ClipEvent>>,
    /// For each thread.
    intervals: Vec<Intervals>,
}

impl Advancer {
    /// `dt` is finite.
    pub fn advance(
        &mut self,
        (assets, handles, states): (&Assets, &Rows, &mut States),
        dt: f32,
        executor: &Executor,
    ) {
        let travels = states.travels.width() > 0;
        let plain = !travels && states.event_counts.width() == 0;
        let worth_a_thread = if plain { 2048 } else { 1024 };
        let rows = handles.task_size(executor, worth_a_thread);
        let task_count = handles.row_count().div_ceil(rows);
        self.task_events.resize_with(self.task_events.len().max(task_count), Vec::new);

        let bare = plain && assets.layers.is_empty() && assets.chains.is_empty();
        let mut states = states.view();
        let alive = handles.alive_mask().chunks(rows / 64).zip(&mut self.task_events);
        let tasks = alive.enumerate().map(|(task, (alive, events))| {
            (task * rows, alive, events, states.take(rows.min(handles.row_count() - task * rows)))
        });
        let workers = executor.threads().min(task_count).max(1);
        self.intervals.resize_with(self.intervals.len().max(workers), Intervals::default);
        // Room for the busiest block of up to eight layers, whichever thread gets it.
        let room =
            handles.row_count().min(64) * INTERVALS_A_LAYER * (assets.layers.len() + 1).min(8);
        self.intervals.iter_mut().for_each(|Intervals(intervals)| intervals.reserve(room));
        executor.for_each_with(
            &mut self.intervals[..workers],
            tasks,
            |Intervals(intervals), task| {
                let (first_row, alive, events, mut states) = task;
                for (first, &alive) in
                    (0..).step_by(64).zip(alive).filter(|(_, alive)| **alive != 0)
                {
                    for agent in Bits(alive) {
                        let playback = &mut states.playbacks.cells[first + agent];
                        if !(bare && advance_if_plain(assets, playback, dt)) {
                            let mut step = Step { assets, agent: agent as u8, dt, intervals };
                            step.advance(&mut states, first + agent);
                        }
                    }
                    let block = IntervalBlock { assets, intervals, alive, first };
                    block.fire_events((handles, first_row), &mut states, events);
                    if travels {
                        block.move_roots(&mut states);
                    }
                    intervals.clear();
                }
            },
        );

        self.events.clear();
        self.task_events.iter_mut().for_each(|events| self.events.append(events));
    }

    /// Forgets its events, and all that an advance which panicked has left.
    pub fn clear(&mut self) {
        self.events.clear();
        self.task_events.iter_mut().for_each(Vec::clear);
        self.intervals.iter_mut().for_each(|Intervals(intervals)| intervals.clear());
    }

    pub fn heap_bytes(&self) -> usize {
        let Self { events, task_events, intervals } = self;
        flat(events) + nested(task_events, flat) + nested(intervals, |own| flat(&own.0))
    }
}

/// Advances a playback that has no fade, blend space, event or root motion, and says if it was one.
#[inline(always)]
fn advance_if_plain(assets: &Assets, playback: &mut Playback, dt: f32) -> bool {
    let is_plain = |player: &Player| assets.clips[player.clip.index()].is_plain();
    let plain = playback.fade_left == 0.0 && playback.players().iter().all(is_plain);
    if plain {
        for player in &mut playback.players[..usize::from(playback.count)] {
            player.advance(dt, assets.extent(player.clip));
        }
    }
    plain
}

/// How far a blend space's phase moves in `dt` seconds, at a speed of 1.
///
/// A cycle of clips that stay in place lasts the weighted mean of their durations. One of clips that
/// travel lasts as long as its blended stride takes at the weighted mean of their speeds, so that
/// feet do not slide.
#[inline(always)]
fn phase_step(assets: &Assets, corners: &Corners, dt: f32) -> f32 {
    /// Below this part of the fastest clip's speed, the cycle eases into that of standing clips.
    const CREEP: f32 = 0.05;

    let (mut cycle, mut timed, mut stride, mut speed, mut fastest) = (0.0, 1.0, 0.0, 0.0, 0f32);
    for &(clip, part) in corners {
        let playable = &assets.clips[clip.index()];
        let duration = playable.extent.duration();
        cycle += duration * part;
        timed -= if duration == 0.0 { part } else { 0.0 };
        if playable.speed > 0.0 && part > 0.0 {
            stride += playable.speed * duration * part;
            speed += playable.speed * part;
            fastest = fastest.max(playable.speed);
        }
    }
    let in_place = if cycle > 0.0 { dt * f32::max(timed, 0.0) / cycle } else { dt };
    match stride > 0.0 {
        true if speed >= fastest * CREEP => dt * speed / stride,
        true => lerp(in_place, dt * speed / stride, speed / (fastest * CREEP)),
        false => in_place,
    }
}

/// One character's advance.
struct Step<'a> {
    assets: &'a Assets,
    agent: u8,
    dt: f32,
    intervals: &'a mut Vec<Interval>,
}

impl Step<'_> {
    #[inline(always)]
    fn advance(&mut self, states: &mut StatesMut<'_>, row: usize) {
        let (assets, seconds) = (self.assets, self.dt.abs());
        let (base, parameters) = (&mut states.playbacks.cells[row], states.parameters.row(row));
        let layers = states.layers.row_mut(row);
        // A layer's fade keeps to its arcs only over the base layer itself.
        let mut is_covered = false;
        for (layer, def) in layers.iter_mut().zip(&assets.layers) {
            if layer.playback.count > 0 && !def.additive {
                if layer.fade_start[0] == Moment::NONE && layer.is_fading() && !is_covered {
                    layer.note_fade_start(base, parameters, assets);
                }
                is_covered = true;
            }
        }
        self.play(base, parameters, LayerId::BASE, 1.0);
        for (upper, layer) in layers.iter_mut().enumerate() {
            layer.weight.advance(seconds);
            if layer.playback.count > 0 {
                let id = assets.layer_names.id(upper + 1);
                self.play(&mut layer.playback, parameters, id, layer.weight.value);
            }
            if layer.fade_start[0] != Moment::NONE && !layer.is_fading() {
                layer.fade_start = [Moment::NONE; 2];
            }
        }
        states.goals.row_mut(row).iter_mut().for_each(|goal| goal.weight.advance(seconds));
    }

    #[inline(always)]
    fn play(
        &mut self,
        playback: &mut Playback,
        parameters: &[f32],
        layer: LayerId,
        layer_weight: f32,
    ) {
        let (assets, agent, dt) = (self.assets, self.agent, self.dt);
        if advance_if_plain(assets, playback, dt) {
            return;
        }
        let (fading, count) = (playback.fade_left != 0.0, playback.players().len());
        if fading {
            playback.note_fade_starts(assets);
        }
        let fade = playback.fade(dt.abs());
        let leader = if fading {
            playback.current().map(|_| count - 1)
        } else {
            Some(usize::from(playback.weights[1] > playback.weights[0]))
        };
        for index in 0..count {
            let share = Share {
                layer,
                weight: playback.weights[index] * layer_weight,
                motion: fade.mean_weights[index],
                leading: leader == Some(index) && layer_weight > 0.0,
            };
            let player = &mut playback.players[index];
            let playable = &assets.clips[player.clip.index()];
            let Some(space) = &playable.space else {
                if let Some(sweep) = player.advance(dt, playable.extent) {
                    self.intervals.push(Interval { agent, clip: player.clip, sweep, share });
                }
                continue;
            };
            let corners = space.corners(parameters);
            let [a, b, c] = [corners[0].1, corners[1].1, corners[2].1];
            let heaviest = if c > a && c > b { 2 } else { usize::from(b > a) };
            let phase_step = phase_step(assets, &corners, dt);
            let Some(phases) = player.advance(phase_step, playable.extent) else { continue };
            let cycle = dt / phase_step;
            for corner in 0..corners.len() {
                let (clip, part) = corners[corner];
                if part > 0.0 {
                    // Each clip adds its share of its own speed, however long the cycle lasts.
                    let extent = assets.extent(clip);
                    let stretch =
                        if extent.duration() > 0.0 { cycle / extent.duration() } else { 0.0 };
                    let share = Share {
                        weight: share.weight * part,
                        motion: share.motion * part * stretch,
                        leading: share.leading & (corner == heaviest),
                        ..share
                    };
                    self.intervals.push(Interval {
                        agent,
                        clip,
                        sweep: phases.within(extent),
                        share,
                    });
                }
            }
        }
        if fade.ends {
            playback.end_fade();
        }
    }
}
