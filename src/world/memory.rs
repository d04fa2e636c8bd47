//! How much memory a world holds.

use super::{Events, Volley, World};
use crate::heap::{flat, nested};
use crate::navigation::Route;

/// Bytes on the heap, working buffers included. Skeletons, clips and trees are shared, and left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Playback, bodies and orders, history, riders, instances and shared poses.
    pub animation: usize,
    /// The kinds' own output buffers.
    pub palettes: usize,
    /// The state of trees, and blackboards.
    pub trees: usize,
    /// The indices of positions, obstacles, and the relations of teams.
    pub perception: usize,
    /// The level, routes, searches, and what avoidance works in.
    pub navigation: usize,
    /// Timers.
    pub timers: usize,
    /// Both scenes, and attachments.
    pub scenes: usize,
    /// Events, and the buffers of state hashes and rays.
    pub other: usize,
}

impl Memory {
    /// All of it.
    pub fn total(&self) -> usize {
        let Self { animation, palettes, trees, perception, navigation, timers, scenes, other } =
            self;
        animation + palettes + trees + perception + navigation + timers + scenes + other
    }
}

impl<N, X> World<N, X> {
    /// The memory that it holds.
    pub fn memory(&self) -> Memory {
        let kinds = || self.kinds.iter();
        let crowds: usize = kinds()
            .map(|kind| {
                kind.crowd.heap_bytes() + kind.controller.as_ref().map_or(0, |it| it.heap_bytes())
            })
            .sum();
        Memory {
            animation: crowds + self.riders.heap_bytes() + self.budget.heap_bytes(),
            palettes: kinds().map(|kind| kind.palettes.heap_bytes()).sum(),
            trees: kinds().map(|kind| kind.agents.heap_bytes()).sum::<usize>()
                + self.trees.heap_bytes()
                + self.kinds.settled().links.heap_bytes(),
            perception: self.perception.heap_bytes()
                + self.whereabouts.heap_bytes()
                + self.relations.heap_bytes(),
            navigation: self.navigator.heap_bytes()
                + kinds().map(|kind| nested(&kind.routes, Route::heap_bytes)).sum::<usize>(),
            timers: self.timers.wheel.heap_bytes() + self.timers.owned.heap_bytes(),
            scenes: self.attachments.iter().map(|attachments| attachments.heap_bytes()).sum(),
            other: self.events.heap_bytes()
                + size_of::<([usize; 2], Events)>()
                + self.hashed.heap_bytes(flat)
                + self.volleys.heap_bytes(Volley::heap_bytes)
                + flat(&self.kinds.settled().all),
        }
    }
}
