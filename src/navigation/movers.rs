//! Navigation alone, with no world.

use super::error::check_positive;
use super::mover::Tie;
use super::navigator::Navigator;
use super::route::Route;
use super::troop::Troop;
use super::{Body, Level, MoveEvent, Mover, NavError, Order};
use crate::heap::{flat, nested};
use crate::math::{Affine, Vec3};
use crate::rows::put;
use crate::simd::{BLOCK, StandardFloats};
use crate::{Executor, Handle, Rows, StaleHandle};

/// A crowd that finds its way, for a host that animates in some other way or not at all.
///
/// ```
/// use phalanx::Executor;
/// use phalanx::math::Vec3;
/// use phalanx::navigation::{Body, Level, LevelOptions, MoveStatus, Movers, Order};
///
/// let map = "height 3\nwidth 5\nmap\n..@..\n..@..\n.....";
/// let mut movers = Movers::new(Some(Level::from_map(map, &LevelOptions::default())?));
/// let walker = movers.spawn(Vec3::new(0.5, 0.0, 0.5), Body::default())?;
/// movers.order(walker, Order::go_to(Vec3::new(4.5, 0.0, 0.5)))?;
/// for _ in 0..300 {
///     movers.step(1.0 / 30.0, &Executor::serial())?;
/// }
/// assert_eq!(movers.mover(walker)?.status(), MoveStatus::Arrived);
/// # Ok::<(), phalanx::navigation::NavError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Movers {
    pub(super) navigator: Navigator,
    pub(super) steps: u64,
    pub(super) rows: Rows,
    pub(super) roots: Vec<Affine>,
    pub(super) movers: Vec<Mover>,
    pub(super) ties: Vec<Tie>,
    pub(super) routes: Vec<Route>,
    pub(super) events: Vec<MoveEvent>,
}

impl Movers {
    /// Nobody yet. With no level, the ground is open and has no end, and heights stay as they are.
    pub fn new(level: Option<Level>) -> Self {
        let mut movers = Self::default();
        movers.set_level(level);
        movers
    }

    /// Their level.
    pub fn level(&self) -> Option<&Level> {
        self.navigator.level.as_ref()
    }

    /// Their level, to add obstacles and links.
    pub fn level_mut(&mut self) -> Option<&mut Level> {
        self.navigator.level.as_mut()
    }

    /// Puts them in another level, and returns the old one. They keep their places and orders.
    pub fn set_level(&mut self, level: Option<Level>) -> Option<Level> {
        let old = self.navigator.set_level(level);
        self.navigator.restart(&mut self.movers, &mut self.routes);
        self.rows.handles().for_each(|it| self.navigator.prepare(&self.movers[it.row()]));
        old
    }

    /// Adds one who stands and faces +Z, in the lowest free row. The next step puts it on the nearest floor.
    ///
    /// # Errors
    /// The body is not valid.
    pub fn spawn(&mut self, position: Vec3, body: Body) -> Result<Handle, NavError> {
        body.check()?;
        let handle = self.rows.spawn();
        put(&mut self.roots, handle.row(), Affine::from_translation(position));
        put(&mut self.movers, handle.row(), Mover::new(body));
        put(&mut self.ties, handle.row(), Tie::default());
        self.navigator.fit(&mut self.routes, self.movers.len());
        self.navigator.place(
            &self.movers[handle.row()],
            self.routes.get_mut(handle.row()),
            position,
        );
        if body.is_solid() && handle.row().is_multiple_of(BLOCK) {
            self.navigator.reserve(handle.row() + BLOCK);
        }
        Ok(handle)
    }

    /// Removes one.
    ///
    /// # Errors
    /// It is not alive.
    pub fn despawn(&mut self, mover: Handle) -> Result<(), StaleHandle> {
        self.rows.despawn(mover).map(drop)
    }

    /// Who is alive, and in which rows.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// Every row's place and heading.
    pub fn roots(&self) -> &[Affine] {
        &self.roots
    }

    /// The same, to teleport or turn them.
    pub fn roots_mut(&mut self) -> &mut [Affine] {
        &mut self.roots
    }

    /// Where one is.
    ///
    /// # Errors
    /// It is not alive.
    pub fn position(&self, mover: Handle) -> Result<Vec3, StaleHandle> {
        Ok(self.roots[self.rows.row(mover)?].translation())
    }

    /// One's body, status and velocity.
    ///
    /// # Errors
    /// It is not alive.
    pub fn mover(&self, mover: Handle) -> Result<&Mover, StaleHandle> {
        Ok(&self.movers[self.rows.row(mover)?])
    }

    /// The points of one's way ahead, as far as it knows that. There are none without a level.
    ///
    /// # Errors
    /// It is not alive.
    pub fn route(&self, mover: Handle) -> Result<impl Iterator<Item = Vec3>, StaleHandle> {
        let row = self.rows.row(mover)?;
        Ok(self.movers[row].own_route(self.routes.get(row)).into_iter().flat_map(Route::points))
    }

    /// Replaces one's order.
    ///
    /// # Errors
    /// It is not alive, or one of the order's numbers is not finite or is out of range.
    pub fn order(&mut self, mover: Handle, order: Order) -> Result<(), NavError> {
        let (row, _floats) = (self.rows.row(mover)?, StandardFloats::enter());
        self.movers[row].obey(&mut self.ties[row], (&order, 0), || self.roots[row].translation())
    }

    /// Has one face a place wherever it goes, or with `None` its way again.
    ///
    /// # Errors
    /// It is not alive, or the place is not finite.
    pub fn face(&mut self, mover: Handle, place: Option<Vec3>) -> Result<(), NavError> {
        self.movers[self.rows.row(mover)?].face(place)
    }

    /// Gives one another body.
    ///
    /// # Errors
    /// It is not alive, or the body is not valid.
    pub fn set_body(&mut self, mover: Handle, body: Body) -> Result<(), NavError> {
        let mover = &mut self.movers[self.rows.row(mover)?];
        mover.set_body(body).map(|()| self.navigator.prepare(mover))
    }

    /// Moves everyone on by `dt` seconds. Steps of 1/30 s or less keep a dense crowd apart.
    ///
    /// # Errors
    /// `dt` is not from a microsecond to a second.
    pub fn step(&mut self, dt: f32, executor: &Executor) -> Result<(), NavError> {
        check_positive("time step", dt).and(NavError::check(
            dt <= 1.0,
            "time step",
            "at most a second",
        ))?;
        let Self { navigator, steps, rows, roots, movers, ties, routes, events } = self;
        *steps = steps.wrapping_add(1);
        navigator.fit(routes, movers.len());
        events.clear();
        let troop = Troop { rows: Some(rows), roots, movers, ties, routes, ..Troop::default() };
        navigator.step(&mut [troop], (*steps, dt), events, executor);
        Ok(())
    }

    /// What happened in the latest step, by row.
    pub fn events(&self) -> &[MoveEvent] {
        &self.events
    }

    /// The bytes that they hold on the heap, with their level.
    pub fn heap_bytes(&self) -> usize {
        let Self { navigator, rows, roots, movers, ties, routes, events, .. } = self;
        (navigator.heap_bytes() + rows.heap_bytes() + nested(routes, Route::heap_bytes))
            + (flat(roots) + flat(movers) + flat(ties) + flat(events))
    }
}
