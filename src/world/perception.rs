//! Each character's nearest enemy, among all kinds, written to its variables.

use std::f32::consts::TAU;

use super::teams::Relations;
use super::{Kind, StepError, WorldError};
use crate::animation::CrowdError;
use crate::blackboard::{Blackboard, BlackboardError, Data, Key, Scope, Variable};
use crate::heap::flat;
use crate::math::{Affine, Vec3};
use crate::rows::set_bits;
use crate::spatial::{Bvh, PointIndex, Points, Sight, Sightings};
use crate::{Executor, Handle};

/// How the characters of a kind look for the nearest noticeable one of a [hostile](super::Relation) team.
///
/// What they find goes in these variables, which are added if the tree has not declared them:
///
/// | Variable | Type | With no enemy in sight |
/// |---|---|---|
/// | `sees_enemy` | `bool` | `false` |
/// | `enemy` | `handle` | [`Handle::NONE`] |
/// | `enemy_distance` | `f32`, between their eyes | Infinity |
/// | `enemy_position` | `vec3`, of its root | Where one was last seen |
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perception {
    pub(super) range: f32,
    pub(super) field_of_view: f32,
    pub(super) eye_height: f32,
    pub(super) interval: u32,
}

impl Perception {
    /// All around, up to a range, from the root, in every step.
    pub const fn within(range: f32) -> Self {
        Self { range, field_of_view: TAU, eye_height: 0.0, interval: 1 }
    }

    /// Only in a cone about the root's +Z, this many radians from edge to edge.
    #[must_use]
    pub const fn with_field_of_view(self, field_of_view: f32) -> Self {
        Self { field_of_view, ..self }
    }

    /// Looks from, and is seen at, this far up the root's +Y. That matters with obstacles.
    #[must_use]
    pub const fn with_eye_height(self, eye_height: f32) -> Self {
        Self { eye_height, ..self }
    }

    /// Only in every `steps`th step; 0 counts as 1. Characters take turns by row.
    #[must_use]
    pub const fn with_interval(self, steps: u32) -> Self {
        Self { interval: if steps == 0 { 1 } else { steps }, ..self }
    }

    /// Adds its variables to a blackboard, so that a tree can be compiled against them.
    ///
    /// # Errors
    /// It has a variable of one of those names, with another type or scope.
    pub fn add_variables(board: &mut Blackboard) -> Result<(), BlackboardError> {
        Variables::new(board).map(drop)
    }
}

#[derive(Clone, Copy, Debug)]
struct Variables {
    seen: Key<bool>,
    enemy: Key<Handle>,
    distance: Key<f32>,
    position: Key<Vec3>,
}

impl Variables {
    fn new(board: &mut Blackboard) -> Result<Self, BlackboardError> {
        fn own<T: Data>(
            board: &mut Blackboard,
            name: &str,
            default: T,
        ) -> Result<Key<T>, BlackboardError> {
            match board.find(name) {
                Ok(found) if board.scope(found) == Scope::Agent => board.key(name),
                _ => board.add(name, default),
            }
        }
        Ok(Self {
            seen: own(board, "sees_enemy", false)?,
            enemy: own(board, "enemy", Handle::NONE)?,
            distance: own(board, "enemy_distance", f32::INFINITY)?,
            position: own(board, "enemy_position", Vec3::zero())?,
        })
    }
}

/// A kind's [`Perception`], with its variables found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Senses {
    pub def: Perception,
    variables: Variables,
}

impl Senses {
    pub fn new(def: Perception, board: &mut Blackboard) -> Result<Self, WorldError> {
        if !def.eye_height.is_finite() {
            return Err(CrowdError::NotFinite { what: "eye height" }.into());
        }
        // An empty index checks the range and the angle as a full one will.
        let sight = Sight::within(def.range).with_cone::<Vec3>(&[], def.field_of_view);
        PointIndex::new().nearest_enemies(sight, Sightings::default(), &Executor::serial())?;
        let variables @ Variables { seen, enemy, distance, position } = Variables::new(board)?;
        // The tree may have added them, but these keys must outlast it.
        let keys: [Variable; 4] = [seen.into(), enemy.into(), distance.into(), position.into()];
        keys.into_iter().for_each(|variable| board.attribute_to_host(variable));
        Ok(Self { def, variables })
    }
}

/// Its columns have all who can be seen or are looking in this step, by kind and row.
#[derive(Clone, Debug, Default)]
pub(super) struct PerceptionStage {
    pub obstacles: Option<Bvh>,
    index: PointIndex,
    /// Where each kind starts, and then where the last one ends.
    starts: Vec<usize>,
    handles: Vec<Handle>,
    eyes: Vec<Vec3>,
    facings: Vec<Vec3>,
    teams: Vec<u16>,
    noticeable: Vec<u64>,
    askers: Vec<u64>,
    distances: Vec<f32>,
    found: Vec<Option<u32>>,
}

impl PerceptionStage {
    pub fn run<N>(
        &mut self,
        (kinds, relations): (&mut [Kind<N>], &Relations),
        step: u64,
        errors: &mut Vec<StepError>,
        executor: &Executor,
    ) -> Result<(), WorldError> {
        if kinds.iter().all(|kind| kind.senses.is_none()) {
            return Ok(());
        }
        self.gather(kinds);
        let points =
            Points::new(&self.eyes).with_teams(&self.teams).with_noticeable(&self.noticeable);
        let nowhere = self.index.rebuild(points, executor)?;
        errors.extend(nowhere.iter().map(|&at| StepError::Nowhere(self.handles[at as usize])));

        for kind in 0..kinds.len() {
            let Some(Senses { def, variables }) = kinds[kind].senses else { continue };
            self.choose_askers(kind, kinds[kind].crowd.roots(), def.interval, step);
            let mut sight =
                Sight::within(def.range).with_askers(&self.askers).with_peace(&relations.peace);
            if def.field_of_view < TAU {
                sight = sight.with_cone(&self.facings, def.field_of_view);
            }
            let sight = self.obstacles.iter().fold(sight, Sight::with_obstacles);
            let out = Sightings::default().with_distances(&mut self.distances);
            self.index.nearest_enemies(sight, out.with_indices(&mut self.found), executor)?;

            for at in set_bits(&self.askers) {
                let (asker, enemy) =
                    (self.handles[at], self.found[at].map(|at| self.handles[at as usize]));
                let root = |who: Handle| &kinds[usize::from(who.family())].crowd.roots()[who.row()];
                let place = enemy.map(|enemy| root(enemy).translation());
                let board = kinds[kind].agents.blackboard_mut();
                board.set(variables.seen, asker, enemy.is_some())?;
                board.set(variables.enemy, asker, enemy.unwrap_or(Handle::NONE))?;
                board.set(variables.distance, asker, self.distances[at])?;
                place.map_or(Ok(()), |place| board.set(variables.position, asker, place))?;
            }
        }
        Ok(())
    }

    fn gather<N>(&mut self, kinds: &[Kind<N>]) {
        let Self { starts, handles, eyes, teams, noticeable, .. } = self;
        starts.clear();
        handles.clear();
        eyes.clear();
        teams.clear();
        noticeable.clear();
        for kind in kinds {
            let (start, hidden) = (handles.len(), kind.crowd.unnoticeable());
            starts.push(start);
            match (kind.senses, kind.noticed) {
                (Some(_), _) => kind.rows().handles().for_each(|who| handles.push(who)),
                (None, true) => {
                    handles.extend(kind.rows().handles().filter(|who| !hidden[who.row()]))
                }
                (None, false) => {}
            }
            let (own, roots, own_teams) =
                (&handles[start..], kind.crowd.roots(), kind.blackboard().teams());
            let eye = Vec3::unit_y() * kind.senses.map_or(0.0, |senses| senses.def.eye_height);
            eyes.extend(own.iter().map(|who| roots[who.row()].transform_point(eye)));
            teams.extend(own.iter().map(|who| own_teams[who.row()]));
            noticeable.resize(handles.len().div_ceil(64), !0);
            for (at, _) in (start..).zip(own).filter(|(_, who)| !kind.noticed || hidden[who.row()])
            {
                noticeable[at / 64] &= !(1 << (at % 64));
            }
        }
        starts.push(handles.len());
        self.askers.resize(noticeable.len(), 0);
        self.facings.resize(eyes.len(), Vec3::zero());
        self.distances.resize(eyes.len(), 0.0);
        self.found.resize(eyes.len(), None);
    }

    /// They take turns by row.
    fn choose_askers(&mut self, kind: usize, roots: &[Affine], interval: u32, step: u64) {
        self.askers.fill(0);
        let (interval, mut turn) = (u64::from(interval), step % u64::from(interval));
        for at in self.starts[kind]..self.starts[kind + 1] {
            let row = self.handles[at].row() as u64;
            if turn < row {
                turn += if row - turn <= interval {
                    interval
                } else {
                    (row - turn).next_multiple_of(interval)
                };
            }
            if turn == row {
                self.askers[at / 64] |= 1 << (at % 64);
                self.facings[at] = roots[row as usize].columns()[2];
            }
        }
    }

    /// Returns its working memory.
    pub fn free(&mut self) {
        *self = Self { obstacles: self.obstacles.take(), ..Self::default() };
    }

    pub fn heap_bytes(&self) -> usize {
        let Self {
            obstacles,
            index,
            starts,
            handles,
            eyes,
            facings,
            teams,
            noticeable,
            askers,
            distances,
            found,
        } = self;
        let columns = flat(handles) + flat(eyes) + flat(facings) + flat(teams) + flat(found);
        let others = flat(starts) + flat(noticeable) + flat(askers) + flat(distances);
        index.heap_bytes() + obstacles.as_ref().map_or(0, Bvh::heap_bytes) + columns + others
    }
}
