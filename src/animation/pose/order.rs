//! Which characters share a group.
//!
//! A group pays for all that any of its characters does, and a lane pays whenever its clip changes.
//! So each batch is sorted by what its characters do.

use super::PoseRequest;
use crate::animation::assets::set::Assets;

/// A character's rank in its batch. From the top bit down: its joint set (16 bits), whether it has
/// IK and layers, its number of clips (4), a digest of those (32), and its index in the batch (10).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortKey(u64);

impl SortKey {
    /// Characters that are sorted together.
    pub const BATCH: usize = 1024;

    const INDEX_BITS: u32 = 10;
    const COUNT: u32 = 42;
    const IK: u32 = 46;
    const LAYERS: u32 = 47;
    const JOINT_SET: u32 = 48;

    #[inline(always)]
    pub fn new(assets: &Assets, request: PoseRequest<'_>, index: usize) -> Self {
        let PoseRequest { states, row, joints } = request;
        let (mut count, mut clips) = (0, 0u32);
        let playback = &states.playbacks[row];
        // The widths say what the crowd lacks, so that it pays nothing for that.
        if states.parameters.width() == 0 {
            let [first, second, ..] = playback.players.map(|player| player.clip.index() as u32);
            (count, clips) = (playback.count.into(), first << 16 | second);
        } else {
            for player in playback.players() {
                let space = assets.clips[player.clip.index()].space.as_ref();
                let (size, region) =
                    space.map_or((1, 0), |space| space.region(states.parameters.row(row)));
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
        Self(
            (joints.index() as u64) << Self::JOINT_SET
                | u64::from(layers) << Self::LAYERS
                | u64::from(ik) << Self::IK
                | count << Self::COUNT
                | u64::from(clips) << Self::INDEX_BITS
                | index as u64,
        )
    }

    #[inline(always)]
    pub fn joint_set(self) -> usize {
        (self.0 >> Self::JOINT_SET) as usize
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
