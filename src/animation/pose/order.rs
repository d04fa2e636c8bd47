//! Which characters share a group.
//!
//! A group pays for all that any of its characters does, and a lane pays whenever its clip changes.
//! So each batch is sorted by what its characters do.

use super::locals::Form;
use super::{Job, Plan, PoseRequest, Space};
use crate::animation::assets::evenness::ROUNDING;
use crate::animation::assets::set::Assets;
use crate::animation::playback::Playback;

/// A character's rank in its batch. From the top bit down: its joint set (16 bits), whether it needs
/// matrices and has layers and IK, its number of clips (4), a digest of those (31), and its index in the
/// batch (10).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortKey(u64);

impl SortKey {
    /// Characters that are sorted together.
    pub const BATCH: usize = 1024;

    const INDEX_BITS: u32 = 10;
    const COUNT: u32 = 41;
    const IK: u32 = 45;
    const LAYERS: u32 = 46;
    const MATRICES: u32 = 47;
    const JOINT_SET: u32 = 48;

    /// `plan` is that of the request's joint set.
    #[inline(always)]
    pub fn new(job: &Job<'_>, plan: &Plan, request: PoseRequest<'_>, index: usize) -> Self {
        /// A root that is turned a little in every step strays this far from a rotation in some hours.
        const DRIFT: f32 = 1e-4;

        let (assets, PoseRequest { states, row, joints }) = (job.assets, request);
        let (mut count, mut clips) = (0, 0u32);
        let playback = &states.playbacks[row];
        // The widths say what the crowd lacks, so that it pays nothing for that.
        if states.parameters.width() == 0 {
            let [first, second, ..] = playback.players.map(|player| player.clip.index() as u32);
            (count, clips) = (playback.count.into(), first << 16 | second);
        } else {
            for player in playback.players() {
                let playable = &assets.clips[player.clip.index()];
                let (size, region) = match (&playable.short_line, &playable.space) {
                    (_, None) => (1, 0),
                    (Some(line), _) => (2, line.place(states.parameters.row(row)).1 as u32),
                    (None, Some(space)) => space.region(states.parameters.row(row)),
                };
                clips = clips.rotate_left(11) ^ (player.clip.index() << 4) as u32 ^ region;
                count += size;
            }
        }
        let (mut layers, mut ik) = (false, false);
        if states.layers.width() | states.goals.width() | states.overrides.width() != 0 {
            layers = states.layers.row(row).iter().any(|layer| layer.strength() > 0.0);
            ik = states.goals.row(row).iter().any(|goal| goal.weight.value > 0.0)
                || !states.overrides(row).is_empty();
        }
        let needs_matrices = ik
            | plan.folds.is_empty()
            | (job.space == Space::World && !states.roots[row].is_similarity(DRIFT))
            | (assets.most_uneven_clip.is_some() && plays_uneven_clip(assets, request));
        Self(
            (joints as u64) << Self::JOINT_SET
                | u64::from(needs_matrices) << Self::MATRICES
                | u64::from(layers) << Self::LAYERS
                | u64::from(ik) << Self::IK
                | count << Self::COUNT
                | u64::from(clips % (1 << 31)) << Self::INDEX_BITS
                | index as u64,
        )
    }

    #[inline(always)]
    pub fn joint_set(self) -> usize {
        (self.0 >> Self::JOINT_SET) as usize
    }

    #[inline(always)]
    pub fn form(self) -> Form {
        Form::ALL[(self.0 >> Self::MATRICES & 1) as usize]
    }

    /// Whether two characters can be in one group.
    #[inline(always)]
    pub fn goes_with(self, other: Self) -> bool {
        self.0 >> Self::MATRICES == other.0 >> Self::MATRICES
    }

    #[inline(always)]
    pub fn has_layers(self) -> bool {
        self.0 >> Self::LAYERS & 1 == 1
    }

    #[inline(always)]
    pub fn has_ik(self) -> bool {
        self.0 >> Self::IK & 1 == 1
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 % (1 << Self::INDEX_BITS)) as usize
    }
}

#[inline(always)]
fn plays_uneven_clip(assets: &Assets, PoseRequest { states, row, .. }: PoseRequest<'_>) -> bool {
    let has_one = |playback: &Playback| {
        let mut players = playback.players().iter();
        players.any(|player| assets.clips[player.clip.index()].unevenness.0 > ROUNDING)
    };
    let mut layers = states.layers.row(row).iter();
    has_one(&states.playbacks[row]) || layers.any(|it| it.strength() > 0.0 && has_one(&it.playback))
}
