//! How teams stand to each other.

use super::{World, WorldError};
use crate::heap::flat;
use crate::snapshot::{Section, SnapshotError, Writer};

const RELATIONS: &str = "relations";

/// How two teams stand to each other. A team is allied to itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// Each perceives the other as enemies.
    #[default]
    Hostile,
    /// They are neither enemies nor allies.
    Neutral,
    /// They are no enemies, and a [query for allies](super::Query::allies_of) finds both.
    Allied,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Relations {
    /// The pairs of teams that are not hostile, sorted, each both ways round.
    pub peace: Vec<[u16; 2]>,
    /// For each of those.
    is_allied: Vec<bool>,
}

impl Relations {
    #[inline]
    pub fn get(&self, teams: [u16; 2]) -> Relation {
        match self.peace.binary_search(&teams) {
            _ if teams[0] == teams[1] => Relation::Allied,
            Ok(at) if self.is_allied[at] => Relation::Allied,
            Ok(_) => Relation::Neutral,
            Err(_) => Relation::Hostile,
        }
    }

    fn set(&mut self, [a, b]: [u16; 2], relation: Relation) {
        for pair in [[a, b], [b, a]] {
            let found = self.peace.binary_search(&pair);
            let old = found.map_or_else(|at| at..at, |at| at..at + 1);
            let new = Some(relation).filter(|&it| it != Relation::Hostile);
            self.peace.splice(old.clone(), new.map(|_| pair));
            self.is_allied.splice(old, new.map(|it| it == Relation::Allied));
        }
    }

    pub fn save(&self, out: &mut Writer<'_>) {
        if !self.peace.is_empty() {
            let pairs = self.peace.iter().zip(&self.is_allied).filter(|([a, b], _)| a < b);
            out.column(RELATIONS, pairs.map(|(&[a, b], &allied)| [a, b, allied.into()]));
        }
    }

    pub fn read(from: Section<'_>) -> Result<Self, SnapshotError> {
        let Some(field) = from.find_field(RELATIONS) else { return Ok(Self::default()) };
        let records = field.column::<u16, 3>()?.iter();
        let is_valid = |[a, b, allied]: [u16; 3]| a < b && allied <= 1;
        if !(records.clone().all(is_valid) && records.clone().is_sorted_by(|a, b| a[..2] < b[..2]))
        {
            return Err(field.malformed("its pairs are out of order, or have an unknown relation"));
        }
        let mut pairs =
            Vec::from_iter(records.flat_map(|[a, b, it]| [([a, b], it == 1), ([b, a], it == 1)]));
        pairs.sort_unstable();
        let (peace, is_allied) = pairs.into_iter().unzip();
        Ok(Self { peace, is_allied })
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.peace) + flat(&self.is_allied)
    }
}

/// Teams. Their relations are part of a snapshot.
impl<N, X> World<N, X> {
    /// How two teams stand to each other.
    pub fn relation(&self, team: u16, other: u16) -> Relation {
        self.relations.get([team, other])
    }

    /// Sets how two teams stand to each other, both ways.
    ///
    /// # Errors
    /// They are one team, which can only be allied.
    pub fn set_relation(
        &mut self,
        team: u16,
        other: u16,
        relation: Relation,
    ) -> Result<(), WorldError> {
        match team == other {
            true if relation == Relation::Allied => {}
            true => return Err(WorldError::OwnTeam { team }),
            false => self.relations.set([team, other], relation),
        }
        self.whereabouts.forget();
        Ok(())
    }
}
