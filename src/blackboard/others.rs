//! Reading other agents' variables through their handles.

use super::board::TEAM_COLUMN;
use super::{Blackboard, Refusal, Scope, Slot, Value, View};
use crate::hash::name_hash;
use crate::heap::flat;
use crate::math::{Affine, Vec3};
use crate::rows::{SharedRows, set_bits};
use crate::simd::{Reader, Table};
use crate::{Handle, Rows};

/// What is asked about the owner of a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Field {
    Alive,
    Position,
    Facing,
    /// By the hash of its name.
    Variable(u32),
}

impl Field {
    pub fn named(name: &str) -> Self {
        match name {
            "position" => Self::Position,
            "facing" => Self::Facing,
            _ => Self::Variable(name_hash(name, 0)),
        }
    }

    /// With no roots, a position or a facing is the variable of that name.
    fn name_hash(self) -> Option<u32> {
        match self {
            Self::Alive => None,
            Self::Position => Some(name_hash("position", 0)),
            Self::Facing => Some(name_hash("facing", 0)),
            Self::Variable(hash) => Some(hash),
        }
    }

    /// Its value for a root, if it is a position or a facing.
    #[inline]
    pub fn of_root(self, root: &Affine) -> Option<Vec3> {
        let Vec3 { x, y, z } = root.columns()[2];
        let length = || (x * x + y * y + z * z).sqrt().max(f32::MIN_POSITIVE);
        match self {
            Self::Position => Some(root.translation()),
            Self::Facing => Some(Vec3::new(x, y, z) / length()),
            Self::Alive | Self::Variable(_) => None,
        }
    }
}

/// Where a view finds other agents.
#[derive(Clone, Copy)]
pub(crate) enum Others<'a> {
    /// In itself, as they are. It has all the rows.
    Own(&'a Rows),
    /// Those of one blackboard, or of each family.
    Frozen(&'a [Frozen]),
}

/// A copy of some fields of all of a blackboard's agents, to read while those change.
#[derive(Clone, Default)]
pub(crate) struct Frozen {
    rows: SharedRows,
    /// One for each scope.
    tables: [Table; 3],
    fields: Vec<(Field, Slot)>,
    /// By row, where they are wanted and there are roots.
    positions: Vec<Vec3>,
    facings: Vec<Vec3>,
    /// For each scope, the columns that are copied.
    columns: [Vec<usize>; 3],
}

impl Frozen {
    pub fn update(&mut self, board: &Blackboard, wanted: &[Field], roots: Option<&[Affine]>) {
        let Self { rows, tables, fields, positions, facings, columns } = self;
        rows.clone_from(&board.rows);
        fields.clear();
        columns.iter_mut().for_each(Vec::clear);
        columns[Scope::Agent as usize].push(TEAM_COLUMN);
        for &field in wanted {
            if let (Field::Position | Field::Facing, Some(roots)) = (field, roots) {
                let vectors =
                    if field == Field::Position { &mut *positions } else { &mut *facings };
                vectors.resize(roots.len(), Vec3::zero());
                for row in set_bits(rows.alive_mask()) {
                    vectors[row] = field.of_root(&roots[row]).unwrap_or_default();
                }
            } else if let Some(variable) = field.name_hash().and_then(|hash| board.find_hash(hash))
            {
                let slot = board.slots[variable.index()];
                let mut copy = |column: usize| {
                    columns[slot.scope as usize].push(column);
                    columns[slot.scope as usize].len() - 1
                };
                let (values, present) = (copy(slot.values), slot.present.map(copy));
                fields.push((field, Slot { values, present, stamps: None, ..slot }));
            }
        }
        for ((table, source), columns) in tables.iter_mut().zip(&board.tables).zip(&*columns) {
            table.copy_from(source, columns);
        }
    }

    /// Lets go of the rows, so that spawning need not copy them.
    pub fn release(&mut self) {
        self.rows.release();
    }

    fn get(&self, row: usize, field: Field) -> Result<Value, Refusal> {
        match field {
            Field::Position if row < self.positions.len() => Ok(self.positions[row].into()),
            Field::Facing if row < self.facings.len() => Ok(self.facings[row].into()),
            _ => {
                let (_, slot) =
                    self.fields.iter().find(|it| it.0 == field).ok_or(Refusal::Unset)?;
                read(slot, self.tables.each_ref().map(Table::reader), row)
            }
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let tables = self.tables.iter().map(Table::heap_bytes).chain(self.columns.iter().map(flat));
        tables.sum::<usize>() + flat(&self.fields) + flat(&self.positions) + flat(&self.facings)
    }
}

impl std::fmt::Debug for Frozen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.fields.iter().map(|(field, _)| field)).finish()
    }
}

/// The first column of the agents' table has their teams.
fn read(
    slot: &Slot,
    [agents, teams, global]: [Reader<'_>; 3],
    row: usize,
) -> Result<Value, Refusal> {
    match slot.scope {
        Scope::Agent => slot.read_value(agents, row),
        Scope::Team => slot.read_value(teams, (*agents.cell::<u16>(TEAM_COLUMN, row)).into()),
        Scope::Global => slot.read_value(global, 0),
    }
}

impl View<'_> {
    /// A field of another agent. It is `None` if that is not alive, unless that is the question.
    pub fn field_of(&self, other: Handle, field: Field) -> Option<Result<Value, Refusal>> {
        let (rows, frozen) = match self.others {
            Others::Own(rows) => (Some(rows), None),
            Others::Frozen(all) => {
                let frozen = if let [only] = all {
                    Some(only)
                } else {
                    all.get(usize::from(other.family()))
                };
                (frozen.map(|frozen| &*frozen.rows), frozen)
            }
        };
        let row = rows.and_then(|rows| rows.row(other).ok());
        if field == Field::Alive {
            return Some(Ok(row.is_some().into()));
        }
        let row = row?;
        Some(frozen.map_or_else(
            || {
                let slot = self.slots.iter().rfind(|it| Some(it.name_hash) == field.name_hash());
                read(slot.ok_or(Refusal::Unset)?, [self.own.reader(), self.teams, self.global], row)
            },
            |frozen| frozen.get(row, field),
        ))
    }
}
