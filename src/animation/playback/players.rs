//! What one layer of one character is playing.

use bytemuck::{Pod, Zeroable};

use super::Player;
use crate::animation::assets::blend::unit_weight;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{ClipId, CrowdError, Wrap};

/// Up to four weighted [`Player`]s, and the fade among them.
///
/// Whatever the weights lack of 1 is *empty*: there the layers below show, and below the base
/// layer lies the rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)] // The fade and the first two players lie in the first 68 bytes.
pub struct Playback {
    pub(crate) weights: [f32; Self::MAX_PLAYERS],
    /// Kept apart from the weights, whose sum is rounded, so that it can be exactly 0.
    pub(crate) empty: f32,
    /// Seconds; 0 when nothing fades.
    pub(crate) fade_left: f32,
    pub(crate) count: u8,
    /// Whether the fade leads to emptiness, and not to the last player.
    pub(crate) fading_out: bool,
    pub(crate) revision: Revision,
    /// Oldest first. Those from `count` on are [`Playback::UNUSED`], with no weight.
    pub(crate) players: [Player; Self::MAX_PLAYERS],
    pub(crate) starts: FadeStarts,
}

/// How far through its clip a player is, in 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Phase(u16);

impl Phase {
    pub const START: Self = Self(0);
    pub const NONE: Self = Self(u16::MAX);
    const END: f32 = (u16::MAX - 1) as f32;

    /// `fraction` is in 0..=1.
    pub fn of(fraction: f32) -> Self {
        Self((fraction * Self::END) as u16)
    }

    pub fn fraction(self) -> Option<f32> {
        (self != Self::NONE).then(|| f32::from(self.0) / Self::END)
    }
}

/// For each player of a fade: its phase when it came, and those of the older ones at that moment.
/// They decide which way round the fade turns each joint.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct FadeStarts([Phase; 10]);

impl FadeStarts {
    pub const NONE: Self = Self([Phase::NONE; 10]);

    const fn index(newer: usize, slot: usize) -> usize {
        newer * (newer + 1) / 2 + slot
    }

    /// The phase of the player in `slot` when the one in `newer` came, which is not older.
    pub fn get(&self, newer: usize, slot: usize) -> Phase {
        self.0[Self::index(newer, slot)]
    }

    #[inline(always)]
    pub fn are_noted(&self) -> bool {
        *self != Self::NONE
    }

    fn without(self, gone: usize) -> Self {
        let (mut starts, was) = (Self::NONE, |slot: usize| slot + usize::from(slot >= gone));
        for newer in 0..Playback::MAX_PLAYERS - 1 {
            (0..=newer).for_each(|slot| {
                starts.0[Self::index(newer, slot)] = self.get(was(newer), was(slot))
            });
        }
        starts
    }
}

/// How often a layer has been told what to play. Playbacks that differ only in it are equal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Revision(pub u16);

impl PartialEq for Revision {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Playback {
    /// How many players can fade at once.
    pub const MAX_PLAYERS: usize = 4;

    /// Nothing: on the base layer, the skeleton's rest pose.
    pub const REST: Self = Self {
        players: [Self::UNUSED; Self::MAX_PLAYERS],
        weights: [0.0; Self::MAX_PLAYERS],
        empty: 1.0,
        fade_left: 0.0,
        count: 0,
        fading_out: false,
        revision: Revision(0),
        starts: FadeStarts::NONE,
    };

    const UNUSED: Player = Player::looping(ClipId::from_index(0));

    /// One player.
    #[inline]
    pub const fn single(player: Player) -> Self {
        let mut playback = Self { count: 1, empty: 0.0, ..Self::REST };
        (playback.players[0], playback.weights[0]) = (player, 1.0);
        playback
    }

    /// Two players, each on its own clock. `weight` is the share of the second, clamped to 0..=1.
    #[inline]
    pub fn blend(first: Player, second: Player, weight: f32) -> Self {
        let mut playback = Self::single(first);
        playback.push(second);
        playback.weights[..2].copy_from_slice(&[1.0 - unit_weight(weight), unit_weight(weight)]);
        playback
    }

    /// The players, oldest first.
    #[inline]
    pub fn players(&self) -> &[Player] {
        &self.players[..usize::from(self.count)]
    }

    /// The weight of each of the players.
    #[inline]
    pub fn weights(&self) -> &[f32] {
        &self.weights[..usize::from(self.count)]
    }

    /// The newest player, unless all are fading out.
    #[inline]
    pub fn current(&self) -> Option<&Player> {
        self.players().last().filter(|_| !self.fading_out)
    }

    /// The seconds until the fade is over; 0 if there is none.
    #[inline]
    pub fn fade_left(&self) -> f32 {
        self.fade_left
    }

    /// Whether there is no current player, or it [has finished](Player::is_finished).
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.current().is_none_or(Player::is_finished)
    }

    #[inline]
    pub(crate) fn current_mut(&mut self) -> Option<&mut Player> {
        self.players[..usize::from(self.count)].last_mut().filter(|_| !self.fading_out)
    }

    /// The same with a crowd's own ids for its clips.
    #[inline]
    pub(crate) fn with_clips_of(mut self, assets: &Assets) -> Result<Self, CrowdError> {
        for player in &mut self.players[..usize::from(self.count)] {
            player.clip = assets.clip_names.own(player.clip)?;
        }
        Ok(self)
    }

    /// Notes the phases for the players that have come since the last step of a fade.
    #[inline(always)]
    pub(crate) fn note_fade_starts(&mut self, assets: &Assets) {
        for newer in (0..self.players().len()).rev() {
            if self.starts.get(newer, newer) != Phase::NONE {
                break;
            }
            for slot in 0..=newer {
                self.starts.0[FadeStarts::index(newer, slot)] = self.players[slot].phase(assets);
            }
        }
    }

    /// Removes the players of a mask, whose weights are 0 already, and says whether that was all.
    #[cold]
    pub(crate) fn drop_players(&mut self, slots: u8) -> bool {
        (0..self.players().len())
            .rev()
            .filter(|slot| slots >> slot & 1 == 1)
            .for_each(|slot| self.remove(slot));
        if self.count == 0 {
            *self = Self { revision: self.revision, ..Self::REST };
            return true;
        }
        self.end_fade();
        false
    }

    /// Makes a change that counts as a revision.
    #[inline(always)]
    pub(crate) fn revise(&mut self, change: impl FnOnce(&mut Self)) {
        let next = Revision(self.revision.0.wrapping_add(1));
        change(self);
        self.revision = next;
    }

    /// Starts a player, unless it is a loop with no time of its own that is playing already.
    pub(crate) fn cross_fade(&mut self, player: Player, seconds: f32) {
        if player.wrap == Wrap::Clamp || player.time != 0.0 {
            self.start(player, seconds);
        } else {
            self.start_or_go_on(player, seconds);
        }
    }

    /// If the current player has this one's clip and wrap, it takes its speed and goes on, and
    /// asking again does not put off the end of its fade.
    pub(crate) fn start_or_go_on(&mut self, player: Player, seconds: f32) {
        let is_same = |it: &&mut Player| (it.clip, it.wrap) == (player.clip, player.wrap);
        let Some(current) = self.current_mut().filter(is_same) else {
            return self.start(player, seconds);
        };
        *current = current.with_speed(player.speed);
        match fade_time(seconds) {
            Some(seconds) if self.fade_left > 0.0 => self.fade_left = self.fade_left.min(seconds),
            Some(seconds) if self.count > 1 => self.fade_left = seconds,
            _ => self.end_fade(),
        }
    }

    /// Starts from the weights as they are, so nothing pops unless a player has to make room.
    pub(super) fn start(&mut self, player: Player, seconds: f32) {
        let Some(seconds) = fade_time(seconds) else { return *self = Self::single(player) };
        while let Some(unseen) = self.weights().iter().position(|&weight| weight == 0.0) {
            self.remove(unseen);
        }
        if self.players().len() == Self::MAX_PLAYERS {
            let by_weight = |&a: &usize, &b: &usize| self.weights[a].total_cmp(&self.weights[b]);
            self.remove((0..Self::MAX_PLAYERS).min_by(by_weight).unwrap_or(0));
            let total = self.weights.iter().sum::<f32>() + self.empty;
            self.weights = self.weights.map(|weight| weight / total);
            self.empty /= total;
        }
        self.push(player);
        (self.fade_left, self.fading_out) = (seconds, false);
    }

    pub(crate) fn fade_out(&mut self, seconds: f32) {
        match fade_time(seconds) {
            Some(seconds) if self.fading_out => self.fade_left = self.fade_left.min(seconds),
            Some(seconds) if self.count > 0 => (self.fade_left, self.fading_out) = (seconds, true),
            _ => *self = Self::REST,
        }
    }

    /// Fades out a base layer.
    pub(crate) fn fade_to_idle(&mut self, assets: &Assets, seconds: f32) {
        match assets.idle {
            Some(idle) => {
                let player = Player::new(idle.clip, idle.wrap).at(idle.time).with_speed(idle.speed);
                self.start_or_go_on(player, seconds);
            }
            None => self.fade_out(seconds),
        }
    }

    fn push(&mut self, player: Player) {
        self.players[usize::from(self.count)] = player;
        self.count += 1;
    }

    fn remove(&mut self, index: usize) {
        self.players.copy_within(index + 1.., index);
        self.weights.copy_within(index + 1.., index);
        self.starts = self.starts.without(index);
        self.count -= 1;
        self.players[usize::from(self.count)..].fill(Self::UNUSED);
        self.weights[usize::from(self.count)..].fill(0.0);
    }

    pub(crate) fn end_fade(&mut self) {
        let left = self.current().map_or(Self::REST, |&player| Self::single(player));
        *self = Self { revision: self.revision, ..left };
    }
}

/// `None` for a change that is made at once.
pub(crate) fn fade_time(seconds: f32) -> Option<f32> {
    (seconds > 0.0).then_some(seconds.min(f32::MAX))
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
