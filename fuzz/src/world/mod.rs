//! Two worlds get the same calls, and must give the same answers.
//!
//! An input is text with one call on each line: a name from [`calls::CALLS`], then numbers.

mod calls;
mod movement;
pub(crate) mod stage;

use std::sync::LazyLock;

use calls::Game;
use libfuzzer_sys::Corpus;
use phalanx::behavior::TreeSet;
use phalanx::math::Random;
use phalanx::snapshot::Snapshot;
use stage::Arena;

use crate::mutate::{self, WILD_FLOATS, pick};

const MOST_CALLS: usize = 120;

/// Makes the calls in an empty world.
pub fn check(calls: &[u8]) -> Corpus {
    static EMPTY: LazyLock<Arena> = LazyLock::new(stage::arena);
    let mut twins = Twins::new([EMPTY.clone(), EMPTY.clone()], &stage::TREES);
    twins.play(&String::from_utf8_lossy(calls));
    Corpus::Keep
}

/// Adds a call, or changes the text.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    mutate::with(data, size, most, seed, |calls, random| {
        if random.chance(0.4) {
            return mutate::change_text(calls, random);
        }
        let (name, arguments) = pick(random, calls::CALLS);
        let words = arguments.chars().map(|kind| format!(" {}", argument(kind, random)));
        let call = format!("{name}{}\n", words.collect::<String>());
        let start = mutate::line(calls, random).start;
        calls.splice(start..start, call.into_bytes());
    })
}

fn argument(kind: char, random: &mut Random) -> String {
    match kind {
        _ if random.chance(0.08) => mutate::number(random),
        'f' if random.chance(0.15) => format!("{:?}", pick(random, &WILD_FLOATS)),
        'f' => format!("{:.1}", random.real(-0.5, 2.0)),
        'i' => random.below(3).to_string(),
        _ => random.below(11).to_string(),
    }
}

/// Two worlds in the same state. The second runs on another back end, is spared the calls that the
/// first refuses, and at each `hop` moves through a snapshot into a world with another past.
pub(crate) struct Twins<'a> {
    first: Game<'a>,
    second: Game<'a>,
    /// It has the second's definitions, and an earlier state.
    spare: Arena,
    /// A snapshot leaves out what interpolation keeps, and what one stage hands to the next, so either ends the hops.
    has_unsaved: bool,
}

impl<'a> Twins<'a> {
    /// `trees` are what the call `reload` chooses from.
    pub fn new([first, second]: [Arena; 2], trees: &'a [TreeSet]) -> Self {
        let [portable, best] = crate::two_executors();
        Self {
            spare: second.clone(),
            has_unsaved: false,
            first: Game::new(first, trees, portable),
            second: Game::new(second, trees, best),
        }
    }

    pub fn play(&mut self, calls: &str) {
        for line in calls.lines().take(MOST_CALLS) {
            if line.starts_with("hop") && !self.has_unsaved {
                self.hop();
            } else if let Ok(answer) = self.first.call(line) {
                assert_eq!(answer, self.second.call(line).expect(line), "the answers to `{line}`");
                self.has_unsaved |= line.contains("interpolate") || line.contains("stage");
                if calls::REDEFINING.iter().any(|call| line.contains(call)) {
                    self.spare = self.second.world.clone();
                }
            }
        }
        let [first, second] = [&self.first, &self.second].map(|game| saved(&game.world));
        assert_same_snapshot(&first, &second);
        self.spare.restore(&second).expect("what was saved can be restored");
    }

    /// The first world's snapshot.
    pub fn saved(&self) -> Vec<u8> {
        saved(&self.first.world)
    }

    fn hop(&mut self) {
        self.spare.restore(&saved(&self.second.world)).expect("what was saved can be restored");
        std::mem::swap(&mut self.spare, &mut self.second.world);
        (self.first.may_lack_tree_events, self.second.may_lack_tree_events) = (true, true);
    }
}

pub(crate) fn saved(world: &Arena) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&mut bytes);
    bytes
}

#[track_caller]
pub(crate) fn assert_same_snapshot(first: &[u8], second: &[u8]) {
    if first != second {
        let found =
            Snapshot::open(first).unwrap().first_difference(&Snapshot::open(second).unwrap());
        let at = first.iter().zip(second).position(|(first, second)| first != second);
        panic!("the snapshots differ at byte {at:?}; in the simulation, at {found:?}");
    }
}
