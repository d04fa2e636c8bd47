//! Levels of detail: who is posed, how often, and with which joints.

use crate::animation::assets::JointSetId;
use crate::animation::playback::states::States;
use crate::heap::{flat, make_room};
use crate::rows::{set_bit, set_bits};

/// How much work goes into a character's matrices. It changes nothing else: time, events, root
/// motion, sockets and hit boxes are the same at every level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail {
    interval: u8,
    is_shared: bool,
    joints: JointSetId,
}

impl Detail {
    /// All joints, every frame.
    pub const FULL: Self = Self::every(1);
    /// Not posed. Its matrices are left as they were.
    pub const HIDDEN: Self = Self::every(0);

    /// Not posed, but drawn from the crowd's [shared poses](super::SharedPoses), without layers or IK.
    pub const SHARED: Self = Self { is_shared: true, ..Self::HIDDEN };

    /// Posed on every `frames`th advance, or never if that is 0. Characters take turns by row.
    pub const fn every(frames: u8) -> Self {
        Self { interval: frames, is_shared: false, joints: JointSetId::ALL }
    }

    /// The same with only some joints animated. The others follow their parents, at rest. While one
    /// of those is [overridden](crate::animation::Crowd::override_joint), all are animated.
    #[must_use]
    pub const fn with_joints(self, joints: JointSetId) -> Self {
        Self { joints, ..self }
    }

    /// The frames from one pose to the next; 0 if it is hidden or shared.
    pub const fn interval(self) -> u8 {
        self.interval
    }

    /// Whether it is drawn from shared poses.
    pub const fn is_shared(self) -> bool {
        self.is_shared
    }

    /// The joints that are animated.
    pub const fn joints(self) -> JointSetId {
        self.joints
    }
}

impl Default for Detail {
    fn default() -> Self {
        Self::FULL
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Level {
    pub detail: Detail,
    /// For a character that skips frames: whether this frame is one of its own.
    pub due: bool,
    /// Whether it has been posed since it fell due.
    pub posed: bool,
    /// How many writes there have been since its matrices last changed, up to 255.
    pub age: u8,
}

impl Level {
    /// Whether its matrices are written in this frame.
    #[inline(always)]
    pub fn has_turn(self) -> bool {
        self.detail.interval == 1 || self.detail.interval > 1 && self.due
    }
}

/// Its vectors end after the last row that has had less than full detail.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub levels: Vec<Level>,
    /// What each character that skips frames was last posed with.
    pub remembered: States,
    /// A bit for each row that skips frames.
    pub skips: Vec<u64>,
    pub skipping: usize,
    /// A bit for each row that has no palette, and for each of those that is shared.
    hides: Vec<u64>,
    shares: Vec<u64>,
    pub hidden: usize,
    /// Advances so far.
    pub frame: u64,
}

impl Details {
    #[inline(always)]
    pub fn level(&self, row: usize) -> Level {
        self.levels.get(row).copied().unwrap_or_default()
    }

    /// Those of the living that have a palette, as a mask.
    pub fn shown<'a>(&'a self, alive: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
        let hides = self.hides.iter().chain(std::iter::repeat(&0));
        alive.iter().zip(hides).map(|(alive, hides)| alive & !hides)
    }

    /// The same with those that are shared.
    pub fn seen<'a>(&'a self, alive: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
        let shares = self.shares.iter().chain(std::iter::repeat(&0));
        self.shown(alive).zip(shares).map(|(shown, shares)| shown | shares)
    }

    /// Gives everyone full detail, and starts the frames afresh.
    pub fn clear(&mut self) {
        self.levels.clear();
        self.skips.clear();
        self.hides.clear();
        self.shares.clear();
        (self.skipping, self.hidden, self.frame) = (0, 0, 0);
    }

    pub fn set(&mut self, row: usize, detail: Detail) {
        if row >= self.levels.len() && detail == Detail::FULL {
            return;
        }
        make_room(&mut self.levels, row + 1);
        self.levels.resize(self.levels.len().max(row + 1), Level::default());
        let (old, new) = (self.levels[row].detail.interval, detail.interval);
        self.skipping = self.skipping + usize::from(new > 1) - usize::from(old > 1);
        self.hidden = self.hidden + usize::from(new == 0) - usize::from(old == 0);
        self.levels[row] = Level { detail, due: true, posed: false, age: 0 };
        set_bit(&mut self.skips, row, new > 1);
        set_bit(&mut self.hides, row, new == 0);
        set_bit(&mut self.shares, row, detail.is_shared);
    }

    /// A turn that no palette was written in is not lost.
    pub fn next_frame(&mut self) {
        self.frame += 1;
        for row in set_bits(&self.skips) {
            let (level, turn) = (&mut self.levels[row], self.frame + row as u64);
            let posed = std::mem::take(&mut level.posed);
            level.due = level.due && !posed || turn % u64::from(level.detail.interval) == 0;
        }
    }

    /// Call it after each write of those who are due.
    pub fn age(&mut self) {
        set_bits(&self.skips)
            .for_each(|row| self.levels[row].age = self.levels[row].age.saturating_add(1));
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.levels)
            + flat(&self.skips)
            + flat(&self.hides)
            + flat(&self.shares)
            + self.remembered.heap_bytes()
    }
}
