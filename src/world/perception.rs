//! Each character's nearest enemy, among all kinds, written to its variables.

use std::f32::consts::TAU;

use super::WorldError;
use crate::animation::CrowdError;
use crate::blackboard::{Blackboard, BlackboardError, Data, Key, Scope, Variable};
use crate::math::Vec3;
use crate::spatial::{PointIndex, Sight, Sightings};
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
pub(super) struct Variables {
    pub seen: Key<bool>,
    pub enemy: Key<Handle>,
    pub distance: Key<f32>,
    pub position: Key<Vec3>,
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
    pub variables: Variables,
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
