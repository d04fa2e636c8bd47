//! A crowd of guards whose tree picks their clips.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use super::activity::{self, Activity, Moves, Perform};
use crate::animation::{
    Clip, ClipId, Crowd, CrowdError, Matrices, PaletteOptions, Playback, Skeleton,
};
use crate::behavior::{Agents, AgentsError, TreeSet};
use crate::blackboard::{Blackboard, BlackboardError, Key};
use crate::math::{Quat, Random, Transform};
use crate::snapshot::{Persist, Snapshot, Writer};
use crate::{Executor, StateHasher};

/// The demo could not be set up or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its source")]
pub enum DemoError {
    #[error(transparent)]
    Crowd(#[from] CrowdError),
    #[error(transparent)]
    Agents(#[from] AgentsError),
    #[error(transparent)]
    Blackboard(#[from] BlackboardError),
}

/// A part of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Enemies come and go, and wounds are taken and healed.
    Sense,
    /// The tree picks each guard's clips and moves it.
    Think,
    /// Clips advance and palettes are written.
    Pose,
}

impl Stage {
    /// The stages of one frame, in order.
    pub const ALL: &[Self] = &[Self::Sense, Self::Think, Self::Pose];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sense => "sense",
            Self::Think => "think",
            Self::Pose => "pose",
        }
    }
}

/// Guards that patrol, attack the enemies that they see, and flee when they are hurt.
#[derive(Clone, Debug)]
pub struct Guards {
    crowd: Crowd,
    agents: Agents<Perform>,
    moves: Option<Moves>,
    seed: u64,
    frame: u64,
    hp: Key<f32>,
    sees_enemy: Key<bool>,
    activity: Key<u8>,
    options: PaletteOptions,
    palettes: Vec<f32>,
}

impl Guards {
    /// The simulated time of a frame.
    pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

    /// `count` guards of any model. Their clips are picked by name, or else by position.
    pub fn new(
        skeleton: Arc<Skeleton>,
        clips: &[Arc<Clip>],
        count: usize,
        seed: u64,
    ) -> Result<Self, DemoError> {
        let skinned = !skeleton.skins().is_empty();
        let matrices = if skinned { Matrices::AllSkins } else { Matrices::Joints };
        let options = PaletteOptions::default().with_matrices(matrices);
        let mut crowd = Crowd::new(skeleton);
        for clip in clips {
            crowd.add_clip(clip.clone())?;
        }
        let trees: TreeSet = include_str!("guard.xml").parse().map_err(AgentsError::from)?;
        let mut agents = Agents::compile(&trees, &activity::registry(), Blackboard::new())?;
        let mut random = Random::new(seed);
        // About four square metres each.
        let reach = (count as f32).sqrt();
        for _ in 0..count {
            let place =
                Transform::from_xyz(random.real(-reach, reach), 0.0, random.real(-reach, reach));
            crowd.spawn(
                place.with_rotation(Quat::from_rotation_y(random.real(0.0, TAU))),
                Playback::REST,
            )?;
            agents.spawn();
        }
        let board = agents.blackboard_mut();
        let (hp, sees_enemy, haste) =
            (board.key("hp")?, board.key("sees_enemy")?, board.key("haste")?);
        board.column_mut(hp).fill_with(|| random.real(10.0, 100.0));
        board.column_mut(sees_enemy).fill_with(|| random.chance(0.25));
        board.column_mut(haste).fill_with(|| random.real(0.0, 1.0));
        Ok(Self {
            moves: pick_moves(clips),
            seed,
            frame: 0,
            hp,
            sees_enemy,
            activity: board.key("activity")?,
            options,
            palettes: vec![0.0; crowd.palette_len(&options)?],
            crowd,
            agents,
        })
    }

    /// Runs one stage. A frame is each of [`Stage::ALL`] in turn.
    pub fn run(&mut self, stage: Stage, executor: &Executor) -> Result<(), DemoError> {
        match stage {
            Stage::Sense => self.sense(),
            Stage::Think => {
                self.agents.tick(Self::FRAME, self.crowd.characters(), &self.moves, executor)?;
            }
            Stage::Pose => {
                self.crowd.update(
                    Self::FRAME.as_secs_f32(),
                    &self.options,
                    &mut self.palettes,
                    executor,
                )?;
            }
        }
        Ok(())
    }

    fn sense(&mut self) {
        let dt = Self::FRAME.as_secs_f32();
        self.frame += 1;
        let mut random = Random::at(self.seed, self.frame, 0);
        let (sees_enemy, hp) = self.agents.blackboard_mut().columns_mut((self.sees_enemy, self.hp));
        for (hp, sees_enemy) in hp.iter_mut().zip(sees_enemy) {
            // An enemy stays for two seconds on average, and the next comes six later.
            *sees_enemy ^= random.chance(dt / if *sees_enemy { 2.0 } else { 6.0 });
            *hp = (*hp + dt * if *sees_enemy { -20.0 } else { 7.0 }).clamp(1.0, 100.0);
        }
    }

    /// The characters.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// Every guard's matrices in world space, row-major: its skins', or its joints' if it has none.
    pub fn palettes(&self) -> &[f32] {
        &self.palettes
    }

    /// How many guards are attacking, fleeing and patrolling.
    pub fn census(&self) -> [(&'static str, usize); 3] {
        let doing = self.agents.blackboard().column(self.activity);
        Activity::ALL.map(|(name, activity)| {
            (name, doing.iter().filter(|&&now| now == activity as u8).count())
        })
    }

    /// A hash of all that changes, but for the palettes.
    pub fn hash(&self) -> u64 {
        let mut hasher = StateHasher::new();
        let save = |out: &mut Writer<'_>| self.agents.save(out);
        hasher.integer(Snapshot::write(&mut Vec::new(), save).state_hash());
        hasher.floats(bytemuck::cast_slice(self.crowd.roots()));
        for playback in self.crowd.playbacks() {
            hasher.floats(playback.weights());
            for player in playback.players() {
                hasher
                    .integer(player.clip().index() as u64)
                    .floats(&[player.time(), player.speed()]);
            }
        }
        hasher.finish()
    }
}

fn pick_moves(clips: &[Arc<Clip>]) -> Option<Moves> {
    // The shortest name is the plainest variant: `Walk` rather than `Walk_Backwards`.
    let pick = |words: &[&str], position: usize| {
        let named = words.iter().find_map(|word| {
            let matching =
                (0..clips.len()).filter(|&i| clips[i].name().to_lowercase().contains(word));
            matching.min_by_key(|&i| clips[i].name().len())
        });
        Some(ClipId::from_index(named.or(position.checked_rem(clips.len()))?))
    };
    Some(Moves {
        walk: pick(&["walk"], 0)?,
        run: pick(&["run", "jog", "sprint"], 1)?,
        attack: pick(&["attack", "punch", "melee", "shoot"], 2)?,
    })
}
