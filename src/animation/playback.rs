//! What one character is playing.

use super::Clip;
use super::blend::unit_weight;

/// Names a clip within one [`Crowd`](super::Crowd).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClipId(u32);

impl ClipId {
    /// The id of the clip that was added to a crowd after `index` others.
    pub const fn from_index(index: usize) -> Self {
        Self(if index < u32::MAX as usize { index as u32 } else { u32::MAX })
    }

    /// How many clips were added to the crowd before this one.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What happens at either end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// Goes on from the other end.
    #[default]
    Loop,
    /// Stays there.
    Clamp,
}

/// A clip, and a place in it that moves with time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Player {
    /// The clip.
    pub clip: ClipId,
    /// Seconds on the clip's own clock. Any value may be set; NaN stands for the start.
    pub time: f32,
    /// Clip seconds per second; negative plays backwards.
    pub speed: f32,
    /// What happens at the ends.
    pub wrap: Wrap,
}

impl Player {
    /// Plays a clip over and over, from time 0.
    pub const fn looping(clip: ClipId) -> Self {
        Self { clip, time: 0.0, speed: 1.0, wrap: Wrap::Loop }
    }

    /// Plays a clip once from time 0, and holds its end.
    pub const fn clamped(clip: ClipId) -> Self {
        Self { wrap: Wrap::Clamp, ..Self::looping(clip) }
    }

    /// The same at another time.
    pub const fn at(self, time: f32) -> Self {
        Self { time, ..self }
    }

    /// The same at another speed.
    pub const fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, dt: f32, clip: &Clip) {
        self.time += dt * self.speed;
        self.time = self.time_in(clip);
    }

    /// The time, brought within the clip.
    #[inline(always)]
    pub(super) fn time_in(&self, clip: &Clip) -> f32 {
        let (start, end) = (clip.start(), clip.end());
        if start <= self.time && self.time < end {
            return self.time;
        }
        clip.clamp(match self.wrap {
            Wrap::Loop => start + (self.time - start).rem_euclid(end - start),
            Wrap::Clamp => self.time,
        })
    }
}

/// No clip, one clip, or a weighted blend of two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    players: [Player; 2],
    count: u8,
    weight: f32,
}

impl Playback {
    /// The skeleton's rest pose.
    pub const REST: Self = Self { players: [Player::looping(ClipId(0)); 2], count: 0, weight: 0.0 };

    /// One clip.
    #[inline]
    pub const fn single(player: Player) -> Self {
        Self { players: [player, Self::REST.players[1]], count: 1, weight: 0.0 }
    }

    /// Two clips. `weight` is the share of the second, clamped to 0..=1.
    #[inline]
    pub fn blend(first: Player, second: Player, weight: f32) -> Self {
        Self { players: [first, second], count: 2, weight: unit_weight(weight) }
    }

    /// The players: none, one or two.
    #[inline]
    pub fn players(&self) -> &[Player] {
        &self.players[..usize::from(self.count)]
    }

    /// The players, to seek them or change their speeds.
    #[inline]
    pub fn players_mut(&mut self) -> &mut [Player] {
        &mut self.players[..usize::from(self.count)]
    }

    /// The share of the second player; 0 if there is none.
    #[inline]
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Sets the share of the second player, if there is one, clamped to 0..=1.
    #[inline]
    pub fn set_weight(&mut self, weight: f32) {
        if self.count == 2 {
            self.weight = unit_weight(weight);
        }
    }
}

impl Default for Playback {
    fn default() -> Self {
        Self::REST
    }
}

impl From<Player> for Playback {
    #[inline]
    fn from(player: Player) -> Self {
        Self::single(player)
    }
}
