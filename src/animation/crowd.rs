//! Characters that share a skeleton, as columns.

use std::sync::Arc;

use super::kernel::{Plan, PoseRows, Rig, Scratch};
use super::{Clip, ClipId, Matrices, PaletteOptions, Playback, Skeleton};
use crate::math::Affine;
use crate::rows::{put, set_bits};
use crate::simd::lerp;
use crate::{Executor, Handle, LengthError, Rows, StaleHandle};

/// A crowd refused a call, and changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum CrowdError {
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    #[error(transparent)]
    Length(#[from] LengthError),
    #[error("clip `{name}` was baked for a skeleton with other joints or another rest pose")]
    ForeignClip { name: String },
    #[error("there is no clip {clip}; the crowd has {count}")]
    UnknownClip { clip: usize, count: usize },
    #[error("there is no skin {skin}; the skeleton has {count}")]
    UnknownSkin { skin: usize, count: usize },
    #[error("the time step is {dt}, but must be finite")]
    BadTimeStep { dt: f32 },
}

/// Any number of characters with one skeleton, each with a root transform and a [`Playback`].
///
/// A character keeps its [row](Handle::row) for life. Its matrices start at
/// `row * `[`Crowd::palette_stride`] in the output, and those of free rows are left as they were.
///
/// ```
/// use phalanx::animation::*;
/// use phalanx::math::{Affine, Transform, Vec3};
///
/// let mut def = SkeletonDef::new();
/// def.add_joint(JointDef::new("body", None, Transform::IDENTITY));
/// def.skin_all_joints();
/// let mut crowd = Crowd::new(Skeleton::new(def)?);
///
/// let mut rise = ClipDef::new("rise");
/// rise.add_track(Track::translation(0, &[0.0, 1.0], &[Vec3::zero(), Vec3::unit_y()]));
/// let rise = crowd.add_clip(Clip::bake(crowd.skeleton(), &rise, &BakeOptions::default())?)?;
/// crowd.spawn(Affine::IDENTITY, Player::looping(rise))?;
///
/// let options = PaletteOptions::default();
/// let mut palettes = vec![0.0; crowd.palette_len(&options)?];
/// crowd.update(0.25, &options, &mut palettes, &phalanx::Executor::default())?;
/// assert_eq!(palettes[4..8], [0.0, 1.0, 0.0, 0.25]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Crowd {
    rig: Rig,
    rows: Rows,
    roots: Vec<Affine>,
    playbacks: Vec<Playback>,
    /// One for each choice of matrices that has been written.
    plans: Vec<Plan>,
    /// One for each thread.
    scratch: Vec<Scratch>,
    morph_scratch: Vec<f32>,
}

impl Crowd {
    /// The bytes that each character keeps, besides one bit that says it is alive.
    pub const BYTES_PER_CHARACTER: usize =
        size_of::<Affine>() + size_of::<Playback>() + size_of::<u32>();

    /// No clips and no characters.
    pub fn new(skeleton: impl Into<Arc<Skeleton>>) -> Self {
        let skeleton = skeleton.into();
        let all = vec![!0; skeleton.joint_count().div_ceil(64)];
        let rig = Rig::new(skeleton, all);
        Self {
            morph_scratch: rig.skeleton.rest_morph_weights().to_vec(),
            rig,
            rows: Rows::new(),
            roots: Vec::new(),
            playbacks: Vec::new(),
            plans: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// The skeleton of every character.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.rig.skeleton
    }

    /// Makes a clip playable. Ids count up from 0.
    pub fn add_clip(&mut self, clip: impl Into<Arc<Clip>>) -> Result<ClipId, CrowdError> {
        let clip = clip.into();
        if !clip.fits(self.skeleton()) {
            return Err(CrowdError::ForeignClip { name: clip.name().to_owned() });
        }
        Ok(self.rig.add_clip(clip))
    }

    /// The clip with this id.
    pub fn clip(&self, id: ClipId) -> Option<&Arc<Clip>> {
        self.rig.clip(id)
    }

    /// The first clip with this name.
    pub fn find_clip(&self, name: &str) -> Option<ClipId> {
        self.rig.clips.iter().position(|entry| entry.clip.name() == name).map(ClipId::from_index)
    }

    /// Adds a character in the lowest free row.
    pub fn spawn(
        &mut self,
        root: impl Into<Affine>,
        playback: impl Into<Playback>,
    ) -> Result<Handle, CrowdError> {
        let playback = self.checked(playback.into())?;
        let handle = self.rows.spawn();
        put(&mut self.roots, handle.row(), root.into());
        put(&mut self.playbacks, handle.row(), playback);
        Ok(handle)
    }

    /// Removes a character.
    pub fn despawn(&mut self, character: Handle) -> Result<(), StaleHandle> {
        self.rows.despawn(character).map(drop)
    }

    /// Who is alive, and in which rows.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// Where a character stands in the world.
    pub fn root(&self, character: Handle) -> Result<&Affine, StaleHandle> {
        Ok(&self.roots[self.rows.row(character)?])
    }

    /// Moves a character.
    pub fn set_root(
        &mut self,
        character: Handle,
        root: impl Into<Affine>,
    ) -> Result<(), StaleHandle> {
        self.roots[self.rows.row(character)?] = root.into();
        Ok(())
    }

    /// What a character is playing.
    pub fn playback(&self, character: Handle) -> Result<&Playback, StaleHandle> {
        Ok(&self.playbacks[self.rows.row(character)?])
    }

    /// Replaces what a character is playing.
    pub fn set_playback(
        &mut self,
        character: Handle,
        playback: impl Into<Playback>,
    ) -> Result<(), CrowdError> {
        self.playbacks[self.rows.row(character)?] = self.checked(playback.into())?;
        Ok(())
    }

    fn checked(&self, playback: Playback) -> Result<Playback, CrowdError> {
        let count = self.rig.clips.len();
        match playback.players().iter().find(|player| player.clip.index() >= count) {
            Some(player) => Err(CrowdError::UnknownClip { clip: player.clip.index(), count }),
            None => Ok(playback),
        }
    }

    /// Every row's root transform.
    pub fn roots(&self) -> &[Affine] {
        &self.roots
    }

    /// Every row's playback.
    pub fn playbacks(&self) -> &[Playback] {
        &self.playbacks
    }

    /// Every row's root transform and playback, for changing many at once. What is written here
    /// is not checked: a player of a clip that the crowd lacks gives the rest pose.
    pub fn columns_mut(&mut self) -> (&mut [Affine], &mut [Playback]) {
        (&mut self.roots, &mut self.playbacks)
    }

    /// The floats of one character's matrices.
    pub fn palette_stride(&self, options: &PaletteOptions) -> Result<usize, CrowdError> {
        let skins = self.skeleton().skins();
        let matrices = match options.matrices {
            Matrices::Joints => self.skeleton().joint_count(),
            Matrices::AllSkins => skins.iter().map(|skin| skin.joints().len()).sum(),
            Matrices::Skin(skin) => {
                let unknown = CrowdError::UnknownSkin { skin, count: skins.len() };
                skins.get(skin).ok_or(unknown)?.joints().len()
            }
        };
        Ok(matrices * options.layout.floats())
    }

    /// The floats that an output buffer needs at least: a stride for each row, free or not.
    pub fn palette_len(&self, options: &PaletteOptions) -> Result<usize, CrowdError> {
        Ok(self.palette_stride(options)?.saturating_mul(self.rows.row_count()))
    }

    /// Advances every character by `dt` seconds and writes its matrices, in one pass.
    ///
    /// It allocates only the first time that it meets a choice of matrices, a back end or a
    /// number of threads.
    pub fn update(
        &mut self,
        dt: f32,
        options: &PaletteOptions,
        palettes: &mut [f32],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        self.pose(Some(checked_step(dt)?), options, palettes, executor)
    }

    /// The first half of [`Crowd::update`]: advances every character, and poses none.
    pub fn advance(&mut self, dt: f32) -> Result<(), CrowdError> {
        let dt = checked_step(dt)?;
        for row in set_bits(self.rows.alive_mask()) {
            self.rig.advance(&mut self.playbacks[row], dt);
        }
        Ok(())
    }

    /// The second half of [`Crowd::update`]: writes every character's matrices as it is now.
    pub fn write_palettes(
        &mut self,
        options: &PaletteOptions,
        palettes: &mut [f32],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        self.pose(None, options, palettes, executor)
    }

    fn pose(
        &mut self,
        dt: Option<f32>,
        options: &PaletteOptions,
        palettes: &mut [f32],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        /// About 30 microseconds of work, which is what waking a thread costs.
        const JOINTS_WORTH_A_THREAD: usize = 8192;
        /// Output of this size does not stay in a core's share of the cache.
        const STREAM_FROM_BYTES: usize = 4 << 20;

        let (stride, len) = (self.palette_stride(options)?, self.palette_len(options)?);
        LengthError::at_least("palettes", len, palettes.len())?;
        if len == 0 {
            return dt.map_or(Ok(()), |dt| self.advance(dt));
        }
        let plan = Plan::find_or_add(&mut self.plans, &self.rig.skeleton, options.matrices);
        let worth_a_thread = JOINTS_WORTH_A_THREAD.div_ceil(plan.step_count()).next_multiple_of(64);
        let rows = executor.task_size(self.rows.row_count(), worth_a_thread);
        let workers = executor.threads().min(self.rows.row_count().div_ceil(rows));
        for worker in 0..workers {
            if worker == self.scratch.len() {
                self.scratch.push(Scratch::default());
            }
            self.scratch[worker].prepare(&self.rig, plan, executor);
        }

        let (rig, stream) = (&self.rig, size_of_val(&palettes[..len]) >= STREAM_FROM_BYTES);
        let columns = self.roots.chunks(rows).zip(self.playbacks.chunks_mut(rows));
        let outputs = palettes[..len].chunks_mut(rows.saturating_mul(stride));
        let tasks = self.rows.alive_mask().chunks(rows / 64).zip(columns).zip(outputs);
        executor.for_each_with(&mut self.scratch[..workers], tasks, |scratch, task| {
            let ((alive, (roots, playbacks)), out) = task;
            let options = *options;
            executor.run(PoseRows {
                rig,
                plan,
                options,
                dt,
                stream,
                alive,
                roots,
                playbacks,
                out,
                scratch,
            });
        });
        Ok(())
    }

    /// Writes every character's morph weights, laid out as [`Skeleton::rest_morph_weights`], one
    /// row after another. Does not allocate.
    pub fn write_morph_weights(&mut self, weights: &mut [f32]) -> Result<(), CrowdError> {
        let rest = self.rig.skeleton.rest_morph_weights();
        let len = rest.len().saturating_mul(self.rows.row_count());
        LengthError::at_least("weights", len, weights.len())?;
        for row in set_bits(self.rows.alive_mask()) {
            let playback = &self.playbacks[row];
            let sample = |player: usize, out: &mut [f32]| match self.rig.cue(playback, player) {
                Some(cue) => {
                    self.rig.clips[cue.clip.index()].clip.sample_morph_weights(cue.time, out)
                }
                None => {
                    out.copy_from_slice(rest);
                    Ok(())
                }
            };
            let out = &mut weights[row * rest.len()..][..rest.len()];
            sample(0, out)?;
            if playback.weight() > 0.0 {
                sample(1, &mut self.morph_scratch)?;
                for (weight, &other) in out.iter_mut().zip(&self.morph_scratch) {
                    *weight = lerp(*weight, other, playback.weight());
                }
            }
        }
        Ok(())
    }
}

fn checked_step(dt: f32) -> Result<f32, CrowdError> {
    if dt.is_finite() { Ok(dt) } else { Err(CrowdError::BadTimeStep { dt }) }
}
