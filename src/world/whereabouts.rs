//! The index as queries use it. Outside a step it is built only once enough of them have come.
//!
//! With it or without, a query gives the same answer.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::index::Index;
use super::queries::Whereabout;
use super::teams::Relations;
use super::{Kind, Nearby, Query};
use crate::heap::flat;
use crate::math::Vec3;
use crate::simd::BLOCK;
use crate::spatial::{PointIndex, Points, distance_squared};
use crate::{Executor, Handle};

/// Building the index costs about as much as looking at everyone this often.
const SCANS_BEFORE_AN_INDEX: usize = 4;
/// With more changes than this, an index is given up.
const MOST_MOVED: usize = 128;
/// A search that would look at more of the grid's points asks the tree.
const BUDGET: usize = 2048;

/// A value that is built when it is first needed, on any thread, in the memory of the last.
#[derive(Debug, Default)]
struct Lazy<T> {
    built: OnceLock<Box<T>>,
    spare: Mutex<Option<Box<T>>>,
}

impl<T: Default> Lazy<T> {
    fn get_or_build(&self, build: impl FnOnce(&mut T)) -> &T {
        self.built.get_or_init(|| {
            let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
            let mut value = spare.unwrap_or_default();
            build(&mut value);
            value
        })
    }

    /// Marks it as out of date, and returns what was last built.
    #[inline]
    fn forget(&mut self) -> &mut Option<Box<T>> {
        let spare = self.spare.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some(built) = self.built.take() {
            *spare = Some(built);
        }
        spare
    }

    fn heap_bytes(&self, of: impl Fn(&T) -> usize) -> usize {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        self.built.get().or(spare.as_ref()).map_or(0, |value| size_of::<T>() + of(value))
    }
}

/// The roots by place, for the searches that the grid declines.
#[derive(Debug, Default)]
struct Tree {
    points: PointIndex,
    positions: Vec<Vec3>,
    teams: Vec<u16>,
    alive: Vec<u64>,
}

/// Everyone at one moment.
#[derive(Debug, Default)]
pub(super) struct Directory {
    index: Index,
    relations: Relations,
    tree: Lazy<Tree>,
    pub poses: super::probe::Poses,
}

impl Directory {
    fn rebuild<N>(&mut self, kinds: &[Kind<N>], relations: &Relations, executor: &Executor) {
        self.relations.clone_from(relations);
        self.index.rebuild(kinds, true, executor);
        self.tree.forget();
    }

    fn at(&self, place: u32) -> &Whereabout {
        &self.index.whereabouts[place as usize / BLOCK][place as usize % BLOCK]
    }

    fn tree(&self) -> &PointIndex {
        let build = |Tree { points, positions, teams, alive }: &mut Tree| {
            let all = self.index.whereabouts.as_flattened();
            positions.clear();
            positions.extend(all.iter().map(|who| who.position));
            teams.clear();
            teams.extend(all.iter().map(|who| who.team));
            alive.clear();
            alive.extend(self.index.blocks.iter().map(|block| block.alive));
            let all = Points::new(positions).with_teams(teams).with_alive(alive);
            points.rebuild(all, &Executor::serial()).expect("they fit in memory");
        };
        &self.tree.get_or_build(build).points
    }

    /// Visits at least all of a query's teams within a radius, unless the grid declines.
    fn visit_grid(
        &self,
        query: &Query,
        radius: f32,
        mut budget: usize,
        mut visit: impl FnMut(u32),
    ) -> bool {
        let teams = query.team_bits(&self.relations);
        self.index.grid.visit_around((query.center, radius), teams, &mut budget, |run| {
            run.indices[..run.len].iter().for_each(|&place| visit(place));
        })
    }

    /// Adds to `found`, but leaves out those in `moved`, which is sorted. Distances are squares.
    pub fn each(&self, query: &Query, reach: f32, moved: &[Handle], found: &mut Vec<Nearby>) {
        let before = found.len();
        let find = |place: u32| {
            query
                .find(self.at(place), reach, &self.relations)
                .filter(|it| moved.binary_search(&it.character).is_err())
        };
        if !self.visit_grid(query, reach.sqrt(), BUDGET, |place| found.extend(find(place))) {
            found.truncate(before);
            self.tree().each_around(query.center, reach, |place| found.extend(find(place)));
        }
    }

    /// Those in `moved`, which is sorted, are left out. The distance is a square.
    pub fn nearest(&self, query: &Query, reach: f32, moved: &[Handle]) -> Option<Nearby> {
        let accepts = |place: u32| {
            let who = self.at(place);
            query.accepts(who, &self.relations) && moved.binary_search(&who.character).is_err()
        };
        let (mut radius, mut best) = (reach.sqrt().min(self.index.grid.side()), (reach, u32::MAX));
        while self.visit_grid(query, radius, BUDGET / 8, |place| {
            let own = (distance_squared(self.at(place).position, query.center), place);
            best = if own < best && accepts(place) { own } else { best };
        }) {
            if best.0.sqrt() <= radius {
                return query.find(
                    self.at(Some(best.1).filter(|&it| it != u32::MAX)?),
                    reach,
                    &self.relations,
                );
            }
            radius = best.0.sqrt().min(2.5 * radius);
        }
        let accepts_team = |team| query.accepts_team(team, &self.relations);
        let place = self.tree().nearest_to((query.center, reach), accepts_team, accepts)?;
        query.find(self.at(place), reach, &self.relations)
    }

    fn heap_bytes(&self) -> usize {
        let tree = |it: &Tree| {
            it.points.heap_bytes() + flat(&it.positions) + flat(&it.teams) + flat(&it.alive)
        };
        self.index.heap_bytes()
            + self.relations.heap_bytes()
            + self.tree.heap_bytes(tree)
            + self.poses.heap_bytes()
    }
}

#[derive(Debug, Default)]
pub(super) struct Whereabouts {
    directory: Lazy<Directory>,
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
        self.directory.forget();
        self.moved.clear();
    }

    /// Call it when one character may have come, gone or changed.
    #[inline]
    pub fn touch(&mut self, character: Handle) {
        match self.moved.binary_search(&character) {
            _ if self.directory.built.get().is_none() => {}
            Err(_) if self.moved.len() == MOST_MOVED => self.forget(),
            Err(at) => self.moved.insert(at, character),
            Ok(_) => {}
        }
    }

    /// Everyone as they are.
    pub fn fresh<N>(
        &mut self,
        kinds: &[Kind<N>],
        relations: &Relations,
        executor: &Executor,
    ) -> &Directory {
        if !self.moved.is_empty() {
            self.forget();
        }
        self.build(kinds, relations, executor)
    }

    /// The poses in the latest directory.
    pub fn poses_mut(&mut self) -> Option<&mut super::probe::Poses> {
        self.directory.built.get_mut().map(|it| &mut it.poses)
    }

    /// The index of everyone as they are. Unless it is `for_queries` too, it may lack what those need.
    pub fn for_perception<N>(
        &mut self,
        (kinds, relations): (&[Kind<N>], &Relations),
        for_queries: bool,
        executor: &Executor,
    ) -> &Index {
        if for_queries {
            return &self.fresh(kinds, relations, executor).index;
        }
        self.forget();
        let index = &mut self.directory.forget().get_or_insert_default().index;
        index.rebuild(kinds, false, executor);
        index
    }

    fn build<N>(
        &self,
        kinds: &[Kind<N>],
        relations: &Relations,
        executor: &Executor,
    ) -> &Directory {
        self.directory.get_or_build(|directory| directory.rebuild(kinds, relations, executor))
    }

    /// Visits those whom no index has as they are. Returns the index, if any, and whom to leave out of it.
    pub fn visit_unindexed<N>(
        &self,
        kinds: &[Kind<N>],
        relations: &Relations,
        visit: impl FnMut(Whereabout),
    ) -> Option<(&Directory, &[Handle])> {
        if self.directory.built.get().is_none()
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
        self.directory.heap_bytes(Directory::heap_bytes) + flat(&self.moved)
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
