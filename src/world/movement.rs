//! The stage in which characters follow their orders, and the calls that give those.

use arrayvec::ArrayVec;

use super::{Kind, World, WorldError};
use crate::math::Vec3;
use crate::navigation::{Body, Level, MoveEvent, Mover, Navigator, Order, Route, Troop};
use crate::simd::BLOCK;
use crate::{Executor, Handle};

/// Riders are left to their mounts.
pub(super) fn run<N>(
    navigator: &mut Navigator,
    (kinds, riders): (&mut [Kind<N>], impl Iterator<Item = Handle> + Clone),
    time: (u64, f32),
    events: &mut Vec<MoveEvent>,
    executor: &Executor,
) {
    if kinds.iter().all(|kind| kind.crowd.movement().is_none()) {
        return;
    }
    let carry = |kinds: &mut [Kind<N>], is_carried| {
        for rider in riders.clone() {
            let (movers, _) = kinds[usize::from(rider.family())].crowd.movers_mut();
            movers.get_mut(rider.row()).into_iter().for_each(|mover| mover.set_carried(is_carried));
        }
    };
    carry(kinds, true);
    // On the stack, so that a step allocates nothing.
    let mut troops = ArrayVec::<Troop<'_>, 256>::new();
    for Kind { crowd, routes, .. } in &mut *kinds {
        navigator.fit(routes, crowd.movers().len());
        troops.push(crowd.troop(routes));
    }
    navigator.step(&mut troops, time, events, executor);
    drop(troops);
    carry(kinds, false);
    kinds.iter_mut().for_each(|kind| kind.crowd.forget_shoves());
}

impl<N> Kind<N> {
    /// Has all its movers set out anew.
    pub(super) fn restart_movers(&mut self, navigator: &Navigator) {
        navigator.restart(self.crowd.movers_mut().0, &mut self.routes);
    }
}

/// Navigation, for kinds whose crowd has [movement](crate::animation::Crowd::set_movement).
impl<N, X> World<N, X> {
    /// Where they walk. With none, the ground is open and has no end, and heights stay as they are.
    pub fn level(&self) -> Option<&Level> {
        self.navigator.level.as_ref()
    }

    /// The level, to add obstacles and links.
    pub fn level_mut(&mut self) -> Option<&mut Level> {
        self.navigator.level.as_mut()
    }

    /// Puts everyone in another level, and returns the old one. They keep their places and orders. Its walls do not block sight or
    /// rays; [`World::set_obstacles`] does that.
    pub fn set_level(&mut self, level: Option<Level>) -> Option<Level> {
        let old = self.navigator.set_level(level);
        for kind in &mut self.kinds.settled_mut().all {
            kind.restart_movers(&self.navigator);
            kind.rows()
                .handles()
                .filter_map(|it| kind.crowd.mover(it).ok())
                .for_each(|it| self.navigator.prepare(it));
        }
        old
    }

    /// A character's body, status and velocity.
    ///
    /// # Errors
    /// It is not alive, or its kind has no movement.
    #[inline]
    pub fn mover(&self, character: Handle) -> Result<&Mover, WorldError> {
        Ok(self.check_alive(character)?.crowd.mover(character)?)
    }

    /// Replaces a character's order. A node of its tree that is moving it gives its own again on its next tick.
    ///
    /// # Errors
    /// It is not alive, its kind has no movement, or one of the order's numbers is not finite or is out of range.
    #[inline]
    pub fn order(&mut self, character: Handle, order: Order) -> Result<(), WorldError> {
        Ok(self.own_kind(character)?.crowd.character(character)?.order(order)?)
    }

    /// Has a character face a place wherever it goes, or with `None` its way again.
    ///
    /// # Errors
    /// It is not alive, its kind has no movement, or the place is not finite.
    #[inline]
    pub fn face(&mut self, character: Handle, place: Option<Vec3>) -> Result<(), WorldError> {
        Ok(self.own_kind(character)?.crowd.character(character)?.face(place)?)
    }

    /// Gives a character another body.
    ///
    /// # Errors
    /// It is not alive, its kind has no movement, or the body is not valid.
    pub fn set_body(&mut self, character: Handle, body: Body) -> Result<(), WorldError> {
        self.own_kind(character)?.crowd.character(character)?.set_body(body)?;
        self.navigator.prepare(self.mover(character)?);
        Ok(())
    }

    /// The points of a character's way ahead, as far as it knows that. There are none without a level.
    ///
    /// # Errors
    /// It is not alive, or its kind has no movement.
    pub fn route(&self, character: Handle) -> Result<impl Iterator<Item = Vec3>, WorldError> {
        let kind = self.check_alive(character)?;
        let route = self.mover(character)?.own_route(kind.routes.get(character.row()));
        Ok(route.into_iter().flat_map(Route::points))
    }

    /// Does at a spawn what would otherwise slow the next step.
    pub(super) fn prepare_mover(&mut self, character: Handle) {
        let kinds = &mut self.kinds.settled_mut().all;
        let Kind { crowd, routes, .. } = &mut kinds[usize::from(character.family())];
        let Ok(&mover) = crowd.mover(character) else { return };
        self.navigator.fit(routes, crowd.movers().len());
        self.navigator.place(
            &mover,
            routes.get_mut(character.row()),
            crowd.roots()[character.row()].translation(),
        );
        if mover.body().is_solid() && character.row().is_multiple_of(BLOCK) {
            let is_solid =
                |kind: &&Kind<N>| kind.crowd.movement().is_some_and(|it| it.body().is_solid());
            self.navigator.reserve(
                kinds.iter().filter(is_solid).map(|it| it.crowd.movers().len()).sum::<usize>()
                    + BLOCK,
            );
        }
    }
}
