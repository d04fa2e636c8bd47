//! What joins a crowd to navigation: movement by orders, and a blend that follows it.

use std::sync::Arc;

use super::Crowd;
use crate::animation::assets::locomotion::Cycle;
use crate::animation::assets::{BlendSpaceDef, Clip, ClipId, CrowdError, LocomotionDef, Movement};
use crate::animation::offline::cycles;
use crate::animation::playback::states::States;
use crate::navigation::{Gauges, Mover, NavError, Route, Tie, Troop};
use crate::simd::StandardFloats;
use crate::{Executor, Handle};

/// Moving.
impl Crowd {
    /// Lets a world move its characters by orders. Those that it has already take the new body, and keep their orders. Call it
    /// before you make the [registry](crate::world::AnimationNode::registry) of its tree.
    ///
    /// # Errors
    /// The body is not valid, or the crowd has no parameter that is named.
    pub fn set_movement(&mut self, movement: Movement) -> Result<(), CrowdError> {
        let body = movement.body();
        self.define(|assets| assets.set_movement(movement))?;
        Ok(self.states.movers.iter_mut().try_for_each(|mover| mover.set_body(body))?)
    }

    /// How its characters move by orders, if they do.
    pub fn movement(&self) -> Option<&Movement> {
        self.assets.movement.as_ref()
    }

    /// A character's body, status and velocity.
    ///
    /// # Errors
    /// It is not alive, or the crowd has no [movement](Crowd::set_movement).
    #[inline]
    pub fn mover(&self, character: Handle) -> Result<&Mover, NavError> {
        self.states.movers.get(self.rows.row(character)?).ok_or(NavError::NoMovement)
    }

    /// Makes a blend by speed whose feet grip the ground, and which is played like any blend space.
    ///
    /// It [measures](crate::animation::Clip::gait) each clip, and adds a copy that stays in place and is in step with the others.
    /// Beyond the fastest clip, and below the slowest, the rate follows the speed. It never moves the root: navigation or you do
    /// that, and set its parameter. The copies have the events of their sources, and follow [`Crowd::replace_clip`].
    ///
    /// # Errors
    /// It has no clips, too many, one that is no clip of this crowd's, or two of one speed, or a given number is out of range.
    pub fn add_locomotion(&mut self, def: &LocomotionDef) -> Result<ClipId, CrowdError> {
        self.add_cycles(def, None).map(|it| it.0)
    }

    /// The same, with the cycles that it has made or that were made before.
    pub(crate) fn add_cycles(
        &mut self,
        def: &LocomotionDef,
        known: Option<&[Cycle]>,
    ) -> Result<(ClipId, Vec<Cycle>), CrowdError> {
        let (_floats, mut def) = (StandardFloats::enter(), def.clone());
        // One clip may be there twice.
        BlendSpaceDef::line(
            &def.name,
            "",
            (0..)
                .map(|at: u16| f32::from(at))
                .zip(def.clips.iter().chain(def.clips.first()).copied().take(1000)),
        )
        .check()?;
        let given = def.speeds.iter_mut().chain(&mut def.phases).map(|it| &mut it.0);
        for clip in def.clips.iter_mut().chain(given) {
            *clip = self.assets.clip_names.id(self.assets.plain_clip(*clip)?);
        }
        let cycles = match known.filter(|known| known.len() == def.clips.len()) {
            Some(known) => known
                .iter()
                .zip(&def.clips)
                .map(|(it, &source)| Cycle { source, ..it.clone() })
                .collect(),
            None => self.cycles(&def, None)?,
        };
        Ok((self.define(|assets| assets.add_locomotion(def, cycles.clone()))?, cycles))
    }

    /// One clip may stand in for the crowd's own.
    pub(super) fn cycles(
        &self,
        def: &LocomotionDef,
        new: Option<(usize, &Arc<Clip>)>,
    ) -> Result<Vec<Cycle>, CrowdError> {
        let source = |id: &ClipId| {
            new.filter(|it| it.0 == id.index())
                .map_or(&self.assets.clips[id.index()].clip, |it| it.1)
                .clone()
        };
        let sources = Vec::from_iter(def.clips.iter().map(source));
        cycles(def, &sources, self.skeleton())
            .map_err(|cause| CrowdError::BadBlendSpace { name: def.name.clone(), cause })
    }

    /// As [`Crowd::advance`]. With movement, root motion over the ground is left for the next [troop](Crowd::troop).
    pub(crate) fn advance_in_world(
        &mut self,
        dt: f32,
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        self.advance_with(dt, self.assets.movement.is_some(), executor)
    }

    /// Its columns for a step of navigation.
    pub(crate) fn troop<'a>(&'a mut self, routes: &'a mut [Route]) -> Troop<'a> {
        let States { roots, movers, ties, parameters, .. } = &mut self.states;
        let gauges =
            Gauges { width: parameters.width(), cells: parameters, columns: self.assets.gauges };
        Troop {
            rows: Some(&self.rows),
            first: 0,
            roots,
            movers,
            ties,
            routes,
            gauges,
            shoves: &self.advancer.shoves,
        }
    }

    /// Call it once a troop has taken its step.
    pub(crate) fn forget_shoves(&mut self) {
        self.advancer.shoves.clear();
    }

    /// It is empty without movement.
    pub(crate) fn movers(&self) -> &[Mover] {
        &self.states.movers
    }

    pub(crate) fn movers_mut(&mut self) -> (&mut [Mover], &mut [Tie]) {
        (&mut self.states.movers, &mut self.states.ties)
    }
}
