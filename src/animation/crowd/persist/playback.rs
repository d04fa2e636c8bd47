//! What one layer plays, and weights that move.

use super::columns::{Owners, any, is_duration, is_flag, is_weight};
use super::definitions::Ids;
use crate::animation::playback::Revision;
use crate::animation::player::Progress;
use crate::animation::ramp::Ramp;
use crate::animation::{ClipId, Playback, Player, Wrap};
use crate::snapshot::{Column, Section, SnapshotError, Writer};

const PLAYERS: [&str; Playback::MAX_PLAYERS] = ["player_0", "player_1", "player_2", "player_3"];
/// By their numbers in the format.
const WRAPS: [Wrap; 3] = [Wrap::Loop, Wrap::Clamp, Wrap::PingPong];
const PROGRESSES: [Progress; 4] =
    [Progress::Fresh, Progress::Moving, Progress::Returning, Progress::Finished];

/// The inverse of [`WRAPS`] and [`PROGRESSES`].
#[inline(always)]
fn wrap_and_progress(player: &Player) -> [u8; 2] {
    let wrap = match player.wrap {
        Wrap::Loop => 0,
        Wrap::Clamp => 1,
        Wrap::PingPong => 2,
    };
    let progress = match player.progress {
        Progress::Fresh => 0,
        Progress::Moving => 1,
        Progress::Returning => 2,
        Progress::Finished => 3,
    };
    [wrap, progress]
}

/// Players that are not in use are all alike, so they tell nothing of what was played before.
pub(super) fn save<'a, I: Iterator<Item = &'a Playback>>(
    out: &mut Writer<'_>,
    playbacks: impl Fn() -> I,
) {
    let (mut owned, mut most) = (out.owned(), 0);
    let counts = playbacks().map(|playback| playback.count);
    owned.column("player_count", counts.inspect(|&count| most = count.max(most)).map(|n| [n]));
    owned.column("empty_weight", playbacks().map(|playback| [playback.empty]));
    owned.column("fade_left", playbacks().map(|playback| [playback.fade_left]));
    owned.column("fading_out", playbacks().map(|playback| [u8::from(playback.fading_out)]));
    owned.column("revision", playbacks().map(|playback| [playback.revision.0]));
    for (slot, name) in PLAYERS.into_iter().enumerate().take(most.into()) {
        let players = || playbacks().map(move |playback| &playback.players[slot]);
        out.section(name, |out| {
            let mut out = out.owned();
            out.column("clip", players().map(|player| [player.clip.index() as u16]));
            out.column("time", players().map(|player| [player.time]));
            out.column("speed", players().map(|player| [player.speed]));
            out.column("weight", playbacks().map(|playback| [playback.weights[slot]]));
            out.column("wrap_and_progress", players().map(wrap_and_progress));
        });
    }
}

pub(super) struct SavedPlaybacks<'a> {
    count: Column<'a, u8>,
    empty: Column<'a, f32>,
    fade_left: Column<'a, f32>,
    fading_out: Column<'a, u8>,
    revision: Column<'a, u16>,
    /// As many as the greatest count.
    players: Vec<SavedPlayers<'a>>,
}

struct SavedPlayers<'a> {
    clip: Column<'a, u16>,
    time: Column<'a, f32>,
    speed: Column<'a, f32>,
    weight: Column<'a, f32>,
    wrap_and_progress: Column<'a, u8, 2>,
}

impl<'a> SavedPlaybacks<'a> {
    pub fn read(
        from: Section<'a>,
        owners: Owners<'a>,
        ids: &Ids<'_>,
    ) -> Result<Self, SnapshotError> {
        let count = owners.column(from, "player_count", |n: u8| usize::from(n) <= PLAYERS.len())?;
        let fade_left = owners.column(from, "fade_left", is_duration)?;
        let fades = count.iter().zip(fade_left.iter());
        if fades.fold(false, |any, ([count], [left])| any | (count == 0) & (left != 0.0)) {
            return Err(from.malformed("a character fades with no players"));
        }
        let most = count.iter().fold(0, |most, [count]| count.max(most));
        let players = PLAYERS[..most.into()].iter();
        let players = players.map(|name| SavedPlayers::read(from.section(name)?, owners, ids));
        Ok(Self {
            count,
            empty: owners.column(from, "empty_weight", is_weight)?,
            fade_left,
            fading_out: owners.column(from, "fading_out", is_flag)?,
            revision: owners.column(from, "revision", any)?,
            players: players.collect::<Result<_, _>>()?,
        })
    }

    /// `playback` has no players yet.
    #[inline(always)]
    pub fn apply(&self, record: usize, playback: &mut Playback, ids: &Ids<'_>) {
        [playback.count] = self.count.get(record);
        [playback.empty] = self.empty.get(record);
        [playback.fade_left] = self.fade_left.get(record);
        playback.fading_out = self.fading_out.get(record) == [1];
        playback.revision = Revision(self.revision.get(record)[0]);
        for (slot, saved) in self.players[..playback.count.into()].iter().enumerate() {
            let [wrap, progress] = saved.wrap_and_progress.get(record).map(usize::from);
            [playback.weights[slot]] = saved.weight.get(record);
            playback.players[slot] = Player {
                time: saved.time.get(record)[0],
                speed: saved.speed.get(record)[0],
                clip: ClipId::from_index(ids.clips[usize::from(saved.clip.get(record)[0])].1),
                wrap: WRAPS[wrap],
                progress: PROGRESSES[progress],
            };
        }
    }
}

impl<'a> SavedPlayers<'a> {
    fn read(from: Section<'a>, owners: Owners<'a>, ids: &Ids<'_>) -> Result<Self, SnapshotError> {
        let wrap_and_progress = from.column::<u8, 2>("wrap_and_progress", owners.len())?;
        let most = |[a, b]: [u8; 2], [c, d]: [u8; 2]| [a.max(c), b.max(d)];
        let [wrap, progress] = wrap_and_progress.iter().fold([0; 2], most).map(usize::from);
        if wrap >= WRAPS.len() || progress >= PROGRESSES.len() {
            return Err(from.malformed("a player has an unknown wrap or progress"));
        }
        Ok(Self {
            clip: owners.column(from, "clip", |clip: u16| usize::from(clip) < ids.clips.len())?,
            time: owners.column(from, "time", any)?,
            speed: owners.column(from, "speed", any)?,
            weight: owners.column(from, "weight", is_weight)?,
            wrap_and_progress,
        })
    }
}

pub(super) fn save_ramps<'a, I: Iterator<Item = &'a Ramp>>(
    out: &mut Writer<'_>,
    ramps: impl Fn() -> I,
) {
    let mut out = out.owned();
    out.column("weight", ramps().map(|ramp| [ramp.value]));
    out.column("weight_target", ramps().map(|ramp| [ramp.target]));
    out.column("weight_time_left", ramps().map(|ramp| [ramp.left]));
}

pub(super) struct SavedRamps<'a>([Column<'a, f32>; 3]);

impl<'a> SavedRamps<'a> {
    pub fn read(from: Section<'a>, owners: Owners<'a>) -> Result<Self, SnapshotError> {
        Ok(Self([
            owners.column(from, "weight", is_weight)?,
            owners.column(from, "weight_target", is_weight)?,
            owners.column(from, "weight_time_left", is_duration)?,
        ]))
    }

    #[inline(always)]
    pub fn get(&self, record: usize) -> Ramp {
        let [value, target, left] = &self.0;
        Ramp {
            value: value.get(record)[0],
            target: target.get(record)[0],
            left: left.get(record)[0],
        }
    }
}
