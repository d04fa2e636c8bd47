//! The index that queries use, which is built only once enough of them have come.
//!
//! With it or without, a query gives the same answer.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::queries::Whereabout;
use super::teams::Relations;
use super::{Kind, Nearby, Query};
use crate::heap::flat;
use crate::math::Vec3;
use crate::spatial::{PointIndex, Points};
use crate::{Executor, Handle};

/// Building the index costs about as much as looking at everyone this often.
const SCANS_BEFORE_AN_INDEX: usize = 12;
/// With more changes than this, an index is given up.
const MOST_MOVED: usize = 128;

/// Everyone at one moment, by kind and row.
#[derive(Debug, Default)]
pub(super) struct Index {
    all: Vec<Whereabout>,
    positions: Vec<Vec3>,
    teams: Vec<u16>,
    points: PointIndex,
    relations: Relations,
}

impl Index {
    fn rebuild<N>(&mut self, kinds: &[Kind<N>], relations: &Relations, executor: &Executor) {
        let Self { all, positions, teams, points, relations: own } = self;
        own.clone_from(relations);
        all.clear();
        visit_everyone(kinds, |who| all.push(who));
        positions.clear();
        positions.extend(all.iter().map(|who| who.position));
        teams.clear();
        teams.extend(all.iter().map(|who| who.team));
        points
            .rebuild(Points::new(positions).with_teams(teams), executor)
            .expect("they fit in memory");
    }

    /// Those in `moved`, which is sorted, are left out. Distances are squares.
    pub fn each(&self, query: &Query, reach: f32, moved: &[Handle], mut visit: impl FnMut(Nearby)) {
        self.points.each_around(query.center, reach, |at| {
            let found = query.find(&self.all[at as usize], reach, &self.relations);
            found
                .into_iter()
                .filter(|it| moved.binary_search(&it.character).is_err())
                .for_each(&mut visit);
        });
    }

    /// Those in `moved`, which is sorted, are left out. The distance is a square.
    pub fn nearest(&self, query: &Query, reach: f32, moved: &[Handle]) -> Option<Nearby> {
        let accepts = |at: u32| {
            let who = &self.all[at as usize];
            query.accepts(who, &self.relations) && moved.binary_search(&who.character).is_err()
        };
        let accepts_team = |team| query.accepts_team(team, &self.relations);
        let at = self.points.nearest_to((query.center, reach), accepts_team, accepts)?;
        query.find(&self.all[at as usize], reach, &self.relations)
    }

    fn heap_bytes(&self) -> usize {
        let Self { all, positions, teams, points, relations } = self;
        flat(all) + flat(positions) + flat(teams) + points.heap_bytes() + relations.heap_bytes()
    }
}

#[derive(Debug, Default)]
pub(super) struct Whereabouts {
    index: OnceLock<Box<Index>>,
    /// An index that is out of date, kept for its memory.
    spare: Mutex<Option<Box<Index>>>,
    /// The queries that have done without one.
    scans: AtomicUsize,
    /// Those who may have come, gone or changed since it was built. It is sorted.
    moved: Vec<Handle>,
}

impl Clone for Whereabouts {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Whereabouts {
    /// Call it when anyone may have changed.
    #[inline]
    pub fn forget(&mut self) {
        *self.scans.get_mut() = 0;
        if let Some(index) = self.index.take() {
            *self.spare.get_mut().unwrap_or_else(PoisonError::into_inner) = Some(index);
            self.moved.clear();
        }
    }

    /// Call it when one character may have come, gone or changed.
    #[inline]
    pub fn touch(&mut self, character: Handle) {
        match self.moved.binary_search(&character) {
            _ if self.index.get().is_none() => {}
            Err(_) if self.moved.len() == MOST_MOVED => self.forget(),
            Err(at) => self.moved.insert(at, character),
            Ok(_) => {}
        }
    }

    /// An index of everyone as they are.
    pub fn fresh<N>(
        &mut self,
        kinds: &[Kind<N>],
        relations: &Relations,
        executor: &Executor,
    ) -> &Index {
        if !self.moved.is_empty() {
            self.forget();
        }
        self.build(kinds, relations, executor)
    }

    fn build<N>(&self, kinds: &[Kind<N>], relations: &Relations, executor: &Executor) -> &Index {
        self.index.get_or_init(|| {
            let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
            let mut index = spare.unwrap_or_default();
            index.rebuild(kinds, relations, executor);
            index
        })
    }

    /// Visits those whom no index has as they are. Returns the index, if any, and whom to leave out of it.
    pub fn visit_unindexed<N>(
        &self,
        kinds: &[Kind<N>],
        relations: &Relations,
        visit: impl FnMut(Whereabout),
    ) -> Option<(&Index, &[Handle])> {
        if self.index.get().is_none()
            && self.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_AN_INDEX
        {
            visit_everyone(kinds, visit);
            return None;
        }
        let kind_of =
            |who: Handle| kinds.get(usize::from(who.family())).filter(|it| it.rows().contains(who));
        self.moved.iter().filter_map(|&who| Some(kind_of(who)?.whereabouts()(who))).for_each(visit);
        Some((self.build(kinds, relations, &Executor::serial()), &self.moved))
    }

    pub fn heap_bytes(&self) -> usize {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let index = self.index.get().or(spare.as_ref());
        index.map_or(0, |index| size_of::<Index>() + index.heap_bytes()) + flat(&self.moved)
    }
}

#[inline]
fn visit_everyone<N>(kinds: &[Kind<N>], mut visit: impl FnMut(Whereabout)) {
    kinds
        .iter()
        .for_each(|kind| kind.rows().handles().map(kind.whereabouts()).for_each(&mut visit));
}

impl<N> Kind<N> {
    /// Describes any of its living.
    #[inline]
    pub(super) fn whereabouts(&self) -> impl Fn(Handle) -> Whereabout {
        let (roots, teams) = (self.crowd.roots(), self.blackboard().teams());
        let (unnoticeable, noticed) = (self.crowd.unnoticeable(), self.noticed);
        move |character| Whereabout {
            character,
            position: roots[character.row()].translation(),
            team: teams.get(character.row()).copied().unwrap_or(0),
            is_noticeable: noticed && !unnoticeable[character.row()],
        }
    }
}
