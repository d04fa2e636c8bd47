//! A [`Playback`] as a cell, on whichever layer: its words, its interpolation and its fields.

use super::Reading;
use crate::animation::assets::blend::unit_weight;
use crate::animation::assets::ids::Id;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{ClipId, Wrap};
use crate::animation::playback::delta::cell;
use crate::animation::playback::owners::{any, is_duration, is_flag, is_weight};
use crate::animation::playback::player::{Player, Progress};
use crate::animation::playback::players::{FadeStarts, Playback, Revision};
use crate::simd::lerp;
use crate::snapshot::{Column, Section, SnapshotError, Writer};

const PLAYERS: [&str; Playback::MAX_PLAYERS] = ["player_0", "player_1", "player_2", "player_3"];
/// By their numbers in the format, which are their discriminants.
const WRAPS: [Wrap; 3] = [Wrap::Loop, Wrap::Clamp, Wrap::PingPong];
const PROGRESSES: [Progress; 4] =
    [Progress::Fresh, Progress::Moving, Progress::Returning, Progress::Finished];

cell!(Playback = Playback::REST, 32, to_words, from_words);

#[inline(always)]
fn to_words(playback: Playback) -> [u32; 32] {
    let Playback { weights, empty, fade_left, count, fading_out, revision, players, starts } =
        playback;
    let mut words = [0; 32];
    words[..4].copy_from_slice(&weights.map(f32::to_bits));
    let flags = u32::from(count) | u32::from(fading_out) << 8 | u32::from(revision.0) << 16;
    words[4..7].copy_from_slice(&[empty.to_bits(), fade_left.to_bits(), flags]);
    for (words, player) in words[7..27].as_chunks_mut().0.iter_mut().zip(players) {
        let Player { time, remainder, speed, wrap, progress, clip } = player;
        let flags = wrap as u32 | (progress as u32) << 8 | (clip.index() as u32) << 16;
        *words = [time.to_bits(), remainder.to_bits(), speed.to_bits(), flags, clip.name_hash()];
    }
    words[27..].copy_from_slice(&bytemuck::cast::<_, [u32; 5]>(starts));
    words
}

#[inline(always)]
fn from_words(words: [u32; 32]) -> Playback {
    let float = |at: usize| f32::from_bits(words[at]);
    let player = |slot: usize| {
        let (at, flags) = (7 + 5 * slot, words[10 + 5 * slot] as usize);
        Player {
            time: float(at),
            remainder: float(at + 1),
            speed: float(at + 2),
            wrap: WRAPS[flags & 0xff],
            progress: PROGRESSES[flags >> 8 & 0xff],
            clip: ClipId::new(flags >> 16, words[at + 4]),
        }
    };
    Playback {
        weights: std::array::from_fn(float),
        empty: float(4),
        fade_left: float(5),
        count: words[6] as u8,
        fading_out: words[6] >> 8 & 1 == 1,
        revision: Revision((words[6] >> 16) as u16),
        players: std::array::from_fn(player),
        starts: bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[27..])),
    }
}

/// A past player that is still there goes back in time. One that has gone is blended in, so the
/// result is only fit to be posed.
#[inline]
pub(super) fn interpolate(now: &mut Playback, past: &Playback, back: f32, assets: &Assets) {
    let weight = |now: f32, past: f32| unit_weight(lerp(now, past, back));
    let mut between = *now;
    between.empty = weight(now.empty, past.empty);
    between.weights = now.weights.map(|share| weight(share, 0.0));
    let mut taken = [false; Playback::MAX_PLAYERS];
    for (old, &share) in past.players().iter().zip(past.weights()) {
        let free = now.players().iter().enumerate().filter(|&(slot, _)| !taken[slot]);
        let runs = free.filter_map(|(slot, new)| Some((slot, run(assets, old, new)?)));
        let count = usize::from(between.count);
        match runs.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) {
            Some((slot, run)) => {
                let player = &mut between.players[slot];
                player.time = player.time_in(assets.extent(player.clip)) - run * back;
                between.weights[slot] = weight(now.weights[slot], share);
                taken[slot] = true;
            }
            None if share == 0.0 => {}
            None if count == Playback::MAX_PLAYERS => return,
            None => {
                (between.players[count], between.weights[count]) = (*old, share * back);
                between.count += 1;
            }
        }
    }
    *now = between;
}

/// How far one player has run on to become another, the short way round a loop, if it has.
#[inline]
fn run(assets: &Assets, old: &Player, new: &Player) -> Option<f32> {
    /// A player that has gone more than this part of its clip has jumped, and is blended instead.
    const LONGEST_RUN: f32 = 0.25;

    if (old.clip.index(), old.wrap) != (new.clip.index(), new.wrap) {
        return None;
    }
    let extent = assets.extent(new.clip);
    let (length, direct) = (extent.duration(), new.time_in(extent) - old.time_in(extent));
    let wraps = new.wrap == Wrap::Loop && direct.abs() > 0.5 * length;
    let run = if wraps { direct - length.copysign(direct) } else { direct };
    (run.abs() <= LONGEST_RUN * length).then_some(run)
}

/// Players that are not in use are all alike, so they tell nothing of what was played before.
pub(super) fn save<'a, I: Iterator<Item = &'a Playback>>(
    out: &mut Writer<'_>,
    playbacks: impl Fn() -> I,
) {
    let (mut owned, mut most, mut fades) = (out.owned(), 0, false);
    let note = |playback: &&Playback| {
        (most, fades) = (playback.count.max(most), fades | playback.starts.are_noted());
    };
    owned.column("player_count", playbacks().inspect(note).map(|playback| [playback.count]));
    owned.column("empty_weight", playbacks().map(|playback| [playback.empty]));
    owned.column("fade_left", playbacks().map(|playback| [playback.fade_left]));
    owned.column("fading_out", playbacks().map(|playback| [u8::from(playback.fading_out)]));
    owned.column("revision", playbacks().map(|playback| [playback.revision.0]));
    if fades {
        owned.column::<u16, 10>("fade_phases", playbacks().map(|it| bytemuck::cast(it.starts)));
    }
    for (slot, name) in PLAYERS.into_iter().enumerate().take(most.into()) {
        let players = || playbacks().map(move |playback| &playback.players[slot]);
        out.section(name, |out| {
            let (mut out, mut is_fine) = (out.owned(), false);
            out.column("clip", players().map(|player| [player.clip.index() as u16]));
            let times = players().inspect(|player| is_fine |= player.remainder != 0.0);
            out.column("time", times.map(|player| [player.time]));
            if is_fine {
                out.column("time_remainder", players().map(|player| [player.remainder]));
            }
            out.column("speed", players().map(|player| [player.speed]));
            out.column("weight", playbacks().map(|playback| [playback.weights[slot]]));
            out.column("wrap_and_progress", players().map(|it| [it.wrap as u8, it.progress as u8]));
        });
    }
}

pub(crate) struct SavedPlaybacks<'a> {
    count: Column<'a, u8>,
    empty: Column<'a, f32>,
    fade_left: Column<'a, f32>,
    fading_out: Column<'a, u8>,
    revision: Column<'a, u16>,
    starts: Option<Column<'a, u16, 10>>,
    /// As many as the greatest count.
    players: Vec<SavedPlayers<'a>>,
}

struct SavedPlayers<'a> {
    clip: Column<'a, u16>,
    time: Column<'a, f32>,
    remainder: Option<Column<'a, f32>>,
    speed: Column<'a, f32>,
    weight: Column<'a, f32>,
    wrap_and_progress: Column<'a, u8, 2>,
}

impl<'a> SavedPlaybacks<'a> {
    pub(super) fn read(from: Section<'a>, reading: &Reading<'a>) -> Result<Self, SnapshotError> {
        let owners = reading.owners;
        let count = owners.column(from, "player_count", |n: u8| usize::from(n) <= PLAYERS.len())?;
        let fade_left = owners.column(from, "fade_left", is_duration)?;
        let fades = count.iter().zip(fade_left.iter());
        if fades.fold(false, |any, ([count], [left])| any | (count == 0) & (left != 0.0)) {
            return Err(from.malformed("a character fades with no players"));
        }
        let most = count.iter().fold(0, |most, [count]| count.max(most));
        let players = PLAYERS[..most.into()].iter();
        let players = players.map(|name| SavedPlayers::read(from.section(name)?, reading));
        Ok(Self {
            count,
            empty: owners.column(from, "empty_weight", is_weight)?,
            fade_left,
            fading_out: owners.column(from, "fading_out", is_flag)?,
            revision: owners.column(from, "revision", any)?,
            starts: owners.optional(from, "fade_phases", any)?,
            players: players.collect::<Result<_, _>>()?,
        })
    }

    /// `playback` has no players yet. Says whether it has lost all of its own, whose clips are gone.
    #[inline(always)]
    pub(super) fn apply(
        &self,
        record: usize,
        playback: &mut Playback,
        reading: &Reading<'_>,
        assets: &Assets,
    ) -> bool {
        [playback.count] = self.count.get(record);
        [playback.empty] = self.empty.get(record);
        [playback.fade_left] = self.fade_left.get(record);
        playback.fading_out = self.fading_out.get(record) == [1];
        playback.revision = Revision(self.revision.get(record)[0]);
        playback.starts = self.starts.map_or(FadeStarts::NONE, |it| bytemuck::cast(it.get(record)));
        let mut gone = 0;
        for (slot, saved) in self.players[..playback.count.into()].iter().enumerate() {
            let Some(clip) = reading.ids.clips[usize::from(saved.clip.get(record)[0])].1 else {
                gone |= 1 << slot;
                continue;
            };
            let [wrap, progress] = saved.wrap_and_progress.get(record).map(usize::from);
            [playback.weights[slot]] = saved.weight.get(record);
            playback.players[slot] = Player {
                time: saved.time.get(record)[0],
                remainder: saved.remainder.map_or(0.0, |saved| saved.get(record)[0]),
                speed: saved.speed.get(record)[0],
                clip: assets.clip_names.id(clip),
                wrap: WRAPS[wrap],
                progress: PROGRESSES[progress],
            };
        }
        gone != 0 && playback.drop_players(gone)
    }
}

impl<'a> SavedPlayers<'a> {
    fn read(
        from: Section<'a>,
        Reading { owners, ids }: &Reading<'a>,
    ) -> Result<Self, SnapshotError> {
        let wrap_and_progress = from.column::<u8, 2>("wrap_and_progress", owners.len())?;
        let most = |[a, b]: [u8; 2], [c, d]: [u8; 2]| [a.max(c), b.max(d)];
        let [wrap, progress] = wrap_and_progress.iter().fold([0; 2], most).map(usize::from);
        if wrap >= WRAPS.len() || progress >= PROGRESSES.len() {
            return Err(from.malformed("a player has an unknown wrap or progress"));
        }
        Ok(Self {
            clip: owners.column(from, "clip", |clip: u16| usize::from(clip) < ids.clips.len())?,
            time: owners.column(from, "time", any)?,
            remainder: owners.optional(from, "time_remainder", f32::is_finite)?,
            speed: owners.column(from, "speed", any)?,
            weight: owners.column(from, "weight", is_weight)?,
            wrap_and_progress,
        })
    }
}
