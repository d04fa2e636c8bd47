//! A crowd: the front that joins assets, playback, posing, queries and the view.

mod culling;
mod define;
mod drawing;
mod movement;
mod names;
mod palette_sockets;
mod persist;
mod queries;
mod rays;

use std::sync::Arc;

pub(crate) use self::culling::Budget;
pub use self::names::CrowdNames;
use self::palette_sockets::PaletteSockets;
pub(crate) use self::persist::SavedCrowd;
pub use self::queries::Pose;
use crate::animation::assets::blend::unit_weight;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{CrowdError, LayerId, Motion, ParameterId, PartId, Skeleton};
use crate::animation::playback::advance::Advancer;
use crate::animation::playback::columns::overrides::Override;
use crate::animation::playback::columns::parts::bit_of;
use crate::animation::playback::states::States;
use crate::animation::playback::{Character, Characters, ClipEvent, Playback, RootMotion};
use crate::animation::pose::Poser;
use crate::animation::query::bounds::{BoundsScratch, BoundsTable};
use crate::animation::query::history::History;
use crate::animation::query::history::persist::Rewound;
use crate::animation::query::rays::Caster;
use crate::animation::view::View;
use crate::heap::flat;
use crate::math::Affine;
use crate::navigation::Mover;
use crate::pool::Pool;
use crate::rows::SharedRows;
use crate::{Executor, Handle, Rows, StaleHandle};

/// Any number of characters with one skeleton, and the clips, layers, IK chains and sockets that
/// they share.
///
/// A character keeps its [row](Handle::row) for life. Its matrices start at
/// `row * `[`Crowd::palette_stride`] in the output, and those of free rows are left as they were.
/// Queries take `&self`, so any number of threads may ask at once.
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
/// assert!((palettes[7] - 0.25).abs() < 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Crowd {
    assets: Arc<Assets>,
    bounds: BoundsTable,
    pub(crate) rows: SharedRows,
    states: States,
    advancer: Advancer,
    history: History,
    view: View,
    budget: Budget,
    /// Whether its kind has [`Layout::Similarity`](super::Layout::Similarity), which every clip must then fit.
    pub(crate) stays_even: bool,
    palette_sockets: PaletteSockets,
    scratch: Pool<Scratch>,
}

/// The memory that one call works in.
#[derive(Debug, Default)]
struct Scratch {
    poser: Poser,
    bounds: BoundsScratch,
    caster: Caster,
    rewound: Rewound,
    morph_weights: Vec<f32>,
}

impl Scratch {
    fn heap_bytes(&self) -> usize {
        let Self { poser, bounds, caster, rewound, morph_weights } = self;
        (poser.heap_bytes() + bounds.heap_bytes() + caster.heap_bytes())
            + (rewound.heap_bytes() + flat(morph_weights))
    }
}

impl Crowd {
    /// The bytes that a character keeps in a crowd that only plays and fades clips, besides one bit
    /// that says it is alive.
    pub const BYTES_PER_CHARACTER: usize =
        size_of::<Affine>() + size_of::<Playback>() + size_of::<u32>() + size_of::<bool>();

    /// No clips and no characters.
    pub fn new(skeleton: impl Into<Arc<Skeleton>>) -> Self {
        let assets = Assets::new(skeleton.into());
        let mut crowd = Self {
            bounds: BoundsTable::new(&assets.skeleton),
            assets: Arc::new(assets),
            rows: SharedRows::default(),
            states: States::default(),
            advancer: Advancer::default(),
            history: History::default(),
            view: View::default(),
            budget: Budget::default(),
            stays_even: false,
            palette_sockets: PaletteSockets::default(),
            scratch: Pool::default(),
        };
        crowd.fit_columns();
        crowd
    }

    /// The same definitions, with no characters.
    pub(crate) fn emptied(&self) -> Self {
        let mut crowd = Self {
            assets: self.assets.clone(),
            bounds: self.bounds.clone(),
            ..Self::new(self.skeleton().clone())
        };
        crowd.fit_columns();
        crowd
    }

    /// Takes on another's characters, as far as sockets and rays need them.
    pub(crate) fn mirror(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.assets, &other.assets) {
            *self = other.emptied();
        }
        self.rows.make_mut().clone_from(&other.rows);
        self.states.fit_copy_of(&other.states);
        self.states.view().copy(&other.states, 0, other.rows.alive_mask());
    }

    /// The skeleton of every character.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.assets.skeleton
    }

    /// Adds a character in the lowest free row, with something to play on its base layer.
    ///
    /// # Errors
    /// The crowd has no such clip.
    pub fn spawn(
        &mut self,
        root: impl Into<Affine>,
        playback: impl Into<Playback>,
    ) -> Result<Handle, CrowdError> {
        let (root, playback) = (root.into(), playback.into().with_clips_of(&self.assets)?);
        self.prepare_rays(&Executor::serial());
        let handle = self.rows.make_mut().spawn();
        self.states.reset(handle.row());
        (self.states.roots[handle.row()], self.states.playbacks[handle.row()]) = (root, playback);
        if let Some(movement) = &self.assets.movement {
            self.states.movers[handle.row()] = Mover::new(movement.body);
        }
        self.view.reset(handle.row());
        Ok(handle)
    }

    /// Removes a character.
    ///
    /// # Errors
    /// It is not alive.
    pub fn despawn(&mut self, character: Handle) -> Result<(), StaleHandle> {
        self.rows.row(character)?;
        self.view.reset(self.rows.make_mut().despawn(character)?);
        Ok(())
    }

    /// Makes its handles those of a [family](crate::Rows::join_family).
    ///
    /// # Errors
    /// Something has been spawned in it.
    pub fn join_family(&mut self, family: u8) -> Result<(), crate::HasSpawned> {
        self.rows.make_mut().join_family(family)
    }

    /// Who is alive, and in which rows.
    #[inline]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// One character, to steer or to ask.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn character(&mut self, character: Handle) -> Result<Character<'_>, StaleHandle> {
        let row = self.rows.row(character)?;
        Ok(Character::new(&self.assets, self.states.view(), row))
    }

    /// Every row, to steer many at once or from several threads, as a behaviour tree does.
    pub fn characters(&mut self) -> Characters<'_> {
        Characters::new(&self.assets, self.states.view())
    }

    /// Where a character stands in the world.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn root(&self, character: Handle) -> Result<&Affine, StaleHandle> {
        Ok(&self.states.roots[self.rows.row(character)?])
    }

    /// What a character's base layer is playing.
    ///
    /// # Errors
    /// It is not alive.
    pub fn playback(&self, character: Handle) -> Result<&Playback, StaleHandle> {
        Ok(&self.states.playbacks[self.rows.row(character)?])
    }

    /// What any layer of a character is playing.
    ///
    /// # Errors
    /// It is not alive, or the crowd has no such layer.
    pub fn layer_playback(
        &self,
        character: Handle,
        layer: LayerId,
    ) -> Result<&Playback, CrowdError> {
        let row = self.rows.row(character)?;
        Ok(match self.assets.layer_names.index(layer)?.checked_sub(1) {
            Some(upper) => &self.states.layers.row(row)[upper].playback,
            None => &self.states.playbacks[row],
        })
    }

    /// The weight of a character's layer.
    ///
    /// # Errors
    /// It is not alive, or the crowd has no such layer.
    pub fn layer_weight(&self, character: Handle, layer: LayerId) -> Result<f32, CrowdError> {
        let (row, upper) =
            (self.rows.row(character)?, self.assets.layer_names.index(layer)?.checked_sub(1));
        Ok(upper.map_or(1.0, |upper| self.states.layers.row(row)[upper].weight.value))
    }

    /// A parameter of a character's blend spaces.
    ///
    /// # Errors
    /// It is not alive, or the crowd has no such parameter.
    pub fn parameter(&self, character: Handle, parameter: ParameterId) -> Result<f32, CrowdError> {
        let row = self.rows.row(character)?;
        Ok(self.states.parameters.row(row)[self.assets.parameter_names.index(parameter)?])
    }

    /// The clips that a blend space mixes for a character, with their weights. For a clip there are none.
    #[cfg(feature = "inspector")]
    pub(crate) fn mix(
        &self,
        character: Handle,
        space: crate::animation::assets::ClipId,
    ) -> impl Iterator<Item = (crate::animation::assets::ClipId, f32)> {
        let space = self.assets.clips.get(space.index()).and_then(|it| it.space.as_ref());
        let corners = space
            .zip(self.rows.row(character).ok())
            .map(|(space, row)| space.corners(self.states.parameters.row(row)));
        corners.into_iter().flatten().filter(|it| it.1 > 0.0)
    }

    /// Whether a character [wears](Character::wear) a rigid part.
    ///
    /// # Errors
    /// It is not alive, or the skeleton has no such part.
    pub fn wears(&self, character: Handle, part: PartId) -> Result<bool, CrowdError> {
        let (cell, bit) = bit_of(self.assets.part_names.index(part)?);
        Ok(self.states.removed_parts.row(self.rows.row(character)?)[cell] & bit == 0)
    }

    /// Every row's root transform.
    pub fn roots(&self) -> &[Affine] {
        &self.states.roots
    }

    /// Every row's root transform, to move many at once.
    pub fn roots_mut(&mut self) -> &mut [Affine] {
        &mut self.states.roots
    }

    /// For each row, whether it is not [noticeable](Character::is_noticeable).
    pub(crate) fn unnoticeable(&self) -> &[bool] {
        &self.states.unnoticeable
    }

    /// What every row's base layer is playing.
    pub fn playbacks(&self) -> &[Playback] {
        &self.states.playbacks
    }

    /// Puts a joint somewhere in the world, after all animation and IK, as a ragdoll does. Its
    /// descendants follow. A weight below 1 goes part of the way, and 0 hands the joint back.
    ///
    /// `world` sets the joint's scale too, so it should have the root's scale and mirroring.
    ///
    /// # Errors
    /// The character is not alive, there is no such joint, or `world` is not finite.
    pub fn override_joint(
        &mut self,
        character: Handle,
        joint: usize,
        world: impl Into<Affine>,
        weight: f32,
    ) -> Result<(), CrowdError> {
        let (row, world, weight) = (self.rows.row(character)?, world.into(), unit_weight(weight));
        CrowdError::check_index("joint", joint, self.skeleton().joint_count())?;
        CrowdError::check_finite("joint's transform", world.rows().as_flattened())?;
        if self.states.overrides.width() == 0 {
            self.states.overrides.widen(1, self.rows.row_count());
            self.fit_columns();
        }
        let overrides = &mut self.states.overrides[row];
        let at = overrides.partition_point(|other| other.joint < joint);
        let replaced = usize::from(overrides.get(at).is_some_and(|other| other.joint == joint));
        let new = (weight > 0.0).then_some(Override { joint, world, weight });
        overrides.splice(at..at + replaced, new);
        Ok(())
    }

    /// Hands all of a character's overridden joints back to its animation.
    ///
    /// # Errors
    /// It is not alive.
    pub fn clear_overrides(&mut self, character: Handle) -> Result<(), StaleHandle> {
        self.states.overrides.row_mut(self.rows.row(character)?).iter_mut().for_each(Vec::clear);
        Ok(())
    }

    /// The bytes that it holds on the heap: its characters, definitions, history and working
    /// buffers. The skeleton and the clips, which are shared, are left out, and definitions that it
    /// shares with its clones count in equal parts.
    pub fn heap_bytes(&self) -> usize {
        let Self {
            assets,
            bounds,
            rows,
            states,
            advancer,
            history,
            view,
            budget,
            stays_even: _,
            palette_sockets,
            scratch,
        } = self;
        let definitions = assets.heap_bytes() + size_of::<([usize; 2], Assets)>();
        (definitions / Arc::strong_count(assets) + bounds.heap_bytes())
            + (rows.heap_share() + states.heap_bytes() + history.heap_bytes() + view.heap_bytes())
            + (advancer.heap_bytes() + palette_sockets.heap_bytes() + budget.heap_bytes())
            + scratch.heap_bytes(Scratch::heap_bytes)
    }

    /// Widens the columns, and the view's copies of them, to what the assets need.
    fn fit_columns(&mut self) {
        self.states.fit(&self.assets, self.rows.row_count(), true);
        self.view.fit(&self.states);
    }
}

/// Time.
impl Crowd {
    /// The first half of [`Crowd::update`]: moves every character's fades and players on by `dt`
    /// seconds, collects their events and applies their root motion. It poses nobody.
    ///
    /// A negative `dt` plays backwards, though fades still go on.
    ///
    /// # Errors
    /// `dt` is not finite.
    pub fn advance(&mut self, dt: f32, executor: &Executor) -> Result<(), CrowdError> {
        self.advance_with(dt, false, executor)
    }

    fn advance_with(
        &mut self,
        dt: f32,
        are_steered: bool,
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        if !dt.is_finite() {
            return Err(CrowdError::BadTimeStep { dt });
        }
        self.prepare_rays(executor);
        self.advancer.advance(
            (&self.assets, &self.rows, &mut self.states),
            (dt, are_steered),
            executor,
        );
        self.view.next_frame();
        Ok(())
    }

    /// The events of the latest advance: by row, layer, player and clip, then as they were crossed.
    ///
    /// A mark fires when a player arrives at it, or first sets out from it after being started or
    /// sought there. A loop's two ends are reached together. One step reports at most 256 whole
    /// laps. Clips with no weight fire too, unless they are part of a blend space.
    pub fn events(&self) -> &[ClipEvent] {
        &self.advancer.events
    }

    /// How a character's base layer moved it in the latest advance.
    ///
    /// # Errors
    /// It is not alive.
    pub fn root_motion(&self, character: Handle) -> Result<Motion, StaleHandle> {
        let travel = self.states.travels.get(self.rows.row(character)?);
        Ok(travel.map_or(Motion::NONE, |travel| travel.motion))
    }

    /// Chooses whether a character's root motion moves its root.
    ///
    /// # Errors
    /// It is not alive.
    pub fn set_root_motion(
        &mut self,
        character: Handle,
        mode: RootMotion,
    ) -> Result<(), StaleHandle> {
        let row = self.rows.row(character)?;
        self.states.travels.widen(1, self.rows.row_count());
        self.states.travels[row].mode = mode;
        Ok(())
    }
}
