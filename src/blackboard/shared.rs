//! Team and global variables that span several blackboards.
//!
//! Each blackboard keeps a copy, so reading costs what it always does. Only one is written at a
//! time, and [`Links::settle`] then brings the others up to date.

use std::collections::BTreeMap;

use super::{Blackboard, Scope, Stamp, Variable};
use crate::heap::{flat, nested};

/// What has happened to a blackboard since its links were last settled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Changes {
    pub schema: bool,
    /// Of team and global variables.
    pub values: bool,
}

impl Default for Changes {
    fn default() -> Self {
        Self { schema: true, values: false }
    }
}

/// How to reach the blackboard of each of some owners.
type Reach<T> = fn(&mut T) -> &mut Blackboard;

/// The variables of one name, type and scope, each with the index of its blackboard.
#[derive(Clone, Debug)]
struct Group {
    members: Vec<(usize, Variable)>,
    /// The member with the latest values, unless all have them.
    latest: Option<(usize, Variable)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    groups: Vec<Group>,
    /// For each blackboard, its variables that are in a group, each with that group.
    by_board: Vec<Vec<(usize, Variable)>>,
}

/// A value that a blackboard had to give up for another's.
pub(crate) struct Conflict {
    pub board: usize,
    pub variable: String,
    /// In words.
    pub value: String,
}

impl Links {
    /// Gives every blackboard what the one at `changed` has been given.
    pub fn settle<T>(&mut self, owners: &mut [T], reach: Reach<T>, changed: usize) {
        let Changes { schema, values } = reach(&mut owners[changed]).changes;
        if values {
            self.note(changed, reach(&mut owners[changed]));
            self.spread(owners, reach);
        }
        if schema {
            self.relink(owners, reach, drop);
        }
    }

    /// Notes that a blackboard has the latest values, if it has been written.
    pub fn note(&mut self, index: usize, board: &mut Blackboard) {
        if std::mem::take(&mut board.changes.values) {
            for &(group, variable) in self.by_board.get(index).into_iter().flatten() {
                if board.is_linked(variable) {
                    self.groups[group].latest = Some((index, variable));
                }
            }
        }
    }

    /// Brings one blackboard up to date.
    pub fn refresh<T>(&self, owners: &mut [T], reach: Reach<T>, index: usize) {
        for &(group, variable) in &self.by_board[index] {
            if let Some(latest) = self.groups[group].latest {
                copy(owners, reach, latest, (index, variable));
            }
        }
    }

    /// Brings all up to date.
    pub fn spread<T>(&mut self, owners: &mut [T], reach: Reach<T>) {
        for Group { members, latest } in &mut self.groups {
            if let Some(latest) = latest.take() {
                members.iter().for_each(|&member| copy(owners, reach, latest, member));
            }
        }
    }

    /// Finds the groups anew. All in one take the default of the first, and the values of the first
    /// that has been linked or restored. `conflict` gets the other values that such ones had.
    pub fn relink<T>(
        &mut self,
        owners: &mut [T],
        reach: Reach<T>,
        mut conflict: impl FnMut(Conflict),
    ) {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (index, owner) in owners.iter_mut().enumerate() {
            let board = reach(owner);
            board.changes = Changes { schema: false, values: false };
            for variable in board.current_variables().filter(|&it| board.scope(it) != Scope::Agent)
            {
                let slot = &board.slots[variable.index()];
                let key = (board.name(variable).to_owned(), slot.ty.name(), slot.scope as u8);
                by_name.entry(key).or_default().push((index, variable));
            }
        }
        self.groups.clear();
        self.by_board.clear();
        self.by_board.resize(owners.len(), Vec::new());
        for members in by_name.into_values() {
            if members.len() > 1 {
                unite(owners, reach, &members, &mut conflict);
                members
                    .iter()
                    .for_each(|&(at, own)| self.by_board[at].push((self.groups.len(), own)));
                self.groups.push(Group { members: members.clone(), latest: None });
            }
            members
                .iter()
                .for_each(|&(at, own)| reach(&mut owners[at]).slots[own.index()].is_linked = true);
        }
        owners.iter_mut().for_each(|owner| reach(owner).changes.values = false);
    }

    pub fn heap_bytes(&self) -> usize {
        nested(&self.groups, |group| flat(&group.members)) + nested(&self.by_board, flat)
    }
}

/// Two blackboards, unless they are one.
fn pair<T>(owners: &mut [T], reach: Reach<T>, indices: [usize; 2]) -> Option<[&mut Blackboard; 2]> {
    Some(owners.get_disjoint_mut(indices).ok()?.map(reach))
}

fn copy<T>(owners: &mut [T], reach: Reach<T>, from: (usize, Variable), to: (usize, Variable)) {
    let Some([source, target]) = pair(owners, reach, [from.0, to.0]) else { return };
    if target.is_linked(to.1) {
        let rows = 0..source.row_count(source.scope(from.1));
        rows.for_each(|row| target.copy_row(to.1, (source, from.1), row));
        target.changes.values = false;
    }
}

fn unite<T>(
    owners: &mut [T],
    reach: Reach<T>,
    members: &[(usize, Variable)],
    conflict: &mut impl FnMut(Conflict),
) {
    let mut describe = |&(at, own): &(usize, Variable)| {
        let board = reach(&mut owners[at]);
        let slot = board.slots[own.index()];
        (
            if slot.is_linked { board.row_count(slot.scope) } else { 0 },
            board.row_count(slot.scope),
            slot,
        )
    };
    // For each member, the rows in which it has a say, all its rows, and its slot.
    let known = Vec::from_iter(members.iter().map(&mut describe));
    let is_tracked = known.iter().any(|(.., slot)| slot.stamps.is_some());
    let rows = known.iter().map(|&(_, rows, _)| rows).max().unwrap_or(0);
    let (first, leader) = members[0];
    for &(at, own) in members {
        if let Some([source, target]) = pair(owners, reach, [first, at]) {
            target.copy_default(own, (source, leader));
        }
        let board = reach(&mut owners[at]);
        if is_tracked {
            board.track(own);
            board.changes.schema = false;
        }
        if board.scope(own) == Scope::Team {
            board.add_teams(rows);
        }
    }
    for row in 0..rows {
        let (from, variable) = members[known.iter().position(|it| row < it.0).unwrap_or(0)];
        for (&(at, own), &(has_say, ..)) in members.iter().zip(&known) {
            let Some([source, target]) = pair(owners, reach, [from, at]) else { continue };
            if row < has_say && target.bytes_at(own, row) != source.bytes_at(variable, row) {
                let (variable, value) = (target.name(own).to_owned(), target.describe(own, row));
                conflict(Conflict { board: at, variable, value });
            }
            target.copy_row(own, (source, variable), row);
        }
    }
}

impl Blackboard {
    /// Makes its variables take the values that others have, when they are next linked.
    pub(crate) fn unlink(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.is_linked = false);
        self.changes = Changes::default();
    }

    fn is_linked(&self, variable: Variable) -> bool {
        self.slots
            .get(variable.index())
            .is_some_and(|slot| slot.is_linked && slot.name_hash == variable.name_hash)
            && !self.retired.contains(&variable)
    }

    fn bytes_at(&self, variable: Variable, row: usize) -> Option<&[u8]> {
        let slot = &self.slots[variable.index()];
        let table = self.table(slot.scope).reader();
        slot.is_set(table, row).then(|| (slot.bytes)(slot, table, row))
    }

    fn describe(&self, variable: Variable, row: usize) -> String {
        let slot = &self.slots[variable.index()];
        let value = match slot.read_value(self.table(slot.scope).reader(), row) {
            Ok(value) => value.to_string(),
            Err(_) => {
                self.bytes_at(variable, row).map_or("unset".to_owned(), |it| format!("{it:?}"))
            }
        };
        if slot.scope == Scope::Team {
            format!("it was {value} for team {row}")
        } else {
            format!("it was {value}")
        }
    }

    /// The two variables have one type and scope.
    fn copy_default(&mut self, variable: Variable, (source, from): (&Self, Variable)) {
        let (slot, table) = (&source.slots[from.index()], source.table(source.scope(from)));
        let is_set = slot.present.is_none_or(|present| *table.default_of(present));
        if !is_set {
            self.allow_unset(variable);
        }
        self.set_default_bytes(variable, (slot.default_bytes)(slot, table));
        if let Some(present) = self.slots[variable.index()].present {
            self.table_mut(slot.scope).set_default(present, is_set);
        }
    }

    /// The two variables have one type and scope.
    fn copy_row(&mut self, variable: Variable, (source, from): (&Self, Variable), row: usize) {
        let original = &source.slots[from.index()];
        if original.scope == Scope::Team {
            self.add_teams(source.team_count);
        }
        let bytes = source.bytes_at(from, row);
        let differs = bytes != self.bytes_at(variable, row);
        if bytes.is_none() {
            self.allow_unset(variable);
        }
        let slot = &self.slots[variable.index()];
        let table = &mut self.tables[slot.scope as usize].stripe();
        match bytes {
            _ if !differs => {}
            Some(bytes) => (slot.write_bytes)(slot, table, row, bytes),
            None => slot.unset(table, row),
        }
        if let Some(stamps) = slot.stamps {
            let stamp = original.stamp(source.table(slot.scope).reader(), row);
            *table.cell_mut::<Stamp>(stamps, row) = stamp.unwrap_or_default();
        }
    }
}
