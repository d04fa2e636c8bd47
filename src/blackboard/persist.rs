//! A blackboard in a snapshot.

use std::collections::{BTreeMap, BTreeSet};

use super::board::{RANDOM_COLUMN, TEAM_COLUMN};
use super::stored::Owners;
use super::{Blackboard, Scope, Variable};
use crate::Rows;
use crate::math::Random;
use crate::snapshot::{Persist, Section, SnapshotError, Writer};

const SCOPES: [Scope; 3] = [Scope::Agent, Scope::Team, Scope::Global];
const VARIABLES: &str = "variables";
const LOCALS: &str = "locals";

/// The variables of a tree's nodes and subtrees, whose names on the blackboard would not last.
#[derive(Clone, Debug, Default)]
pub(crate) struct Locals {
    pub all: BTreeSet<Variable>,
    /// Those that are saved as variables, by their names in a snapshot.
    pub named: BTreeMap<String, Variable>,
    /// Those that a snapshot may have as another number or as text: ports, whose type the first
    /// release guessed.
    pub converted: BTreeSet<Variable>,
}

impl Locals {
    fn listed(&self) -> impl Iterator<Item = (&str, Variable)> {
        self.named.iter().map(|(name, &variable)| (name.as_str(), variable))
    }
}

/// Who has variables in a snapshot that has been checked.
pub(crate) struct Census {
    pub rows: Rows,
    team_count: usize,
}

fn owners(rows: &Rows, team_count: usize, scope: Scope) -> Owners<'_> {
    match scope {
        Scope::Agent => Owners { alive: Some(rows.alive_mask()), count: rows.alive_count() },
        Scope::Team => Owners { alive: None, count: team_count },
        Scope::Global => Owners { alive: None, count: 1 },
    }
}

/// Calls `visit` with each variable, and its section if it has one. Both are in the order of their
/// names.
fn pair_off<'a, 'n>(
    list: Option<Section<'a>>,
    variables: impl Iterator<Item = (&'n str, Variable)>,
    mut visit: impl FnMut(Variable, Option<Section<'a>>) -> Result<(), SnapshotError>,
) -> Result<(), SnapshotError> {
    let mut saved = list.iter().flat_map(Section::sections).peekable();
    for (name, variable) in variables {
        visit(variable, saved.next_if(|section| section.name() == name))?;
    }
    saved.next().map_or(Ok(()), |section| {
        Err(section.other_assets(format!("there is no variable `{}`", section.name())))
    })
}

impl Persist for Blackboard {
    fn save(&self, out: &mut Writer<'_>) {
        self.save_with(&self.rows, &Locals::default(), out);
    }

    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.check_with(&Locals::default(), from).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError> {
        let census = self.check_with(&Locals::default(), from)?;
        self.restore_with(census, &Locals::default(), from)
    }

    /// It keeps its seed.
    fn restore_blank(&mut self) {
        self.rows.restore_blank();
        self.team_count = 1;
        for table in &mut self.tables {
            (0..table.column_count()).for_each(|column| table.reset_column(column));
        }
    }
}

impl Blackboard {
    /// The variables that are saved by their own names.
    fn listed<'a>(
        by_name: &'a BTreeMap<String, Variable>,
        retired: &'a BTreeSet<Variable>,
        locals: &'a Locals,
    ) -> impl Iterator<Item = (&'a str, Variable)> {
        let all = by_name.iter().map(|(name, &variable)| (name.as_str(), variable));
        all.filter(|(_, variable)| !locals.all.contains(variable) && !retired.contains(variable))
    }

    /// `rows` are no more than its own.
    pub(crate) fn save_with(&self, rows: &Rows, locals: &Locals, out: &mut Writer<'_>) {
        rows.save(out);
        out.value("seed", self.seed);
        out.value("teams", self.team_count as u32);
        let (agents, living) = (self.table(Scope::Agent), owners(rows, 0, Scope::Agent));
        let (teams, randoms) = (self.teams(), agents.column::<Random>(RANDOM_COLUMN));
        out.owned().column("team", living.rows().map(|row| [teams[row]]));
        out.owned().column("random", living.rows().map(|row| [randoms[row].state()]));

        let save = |out: &mut Writer<'_>, (name, variable): (&str, Variable)| {
            let slot = &self.slots[variable.index()];
            let owners = owners(rows, self.team_count, slot.scope);
            out.section(name, |out| slot.save(self.table(slot.scope), owners, out));
        };
        let listed = Self::listed(&self.by_name, &self.retired, locals);
        out.section(VARIABLES, |out| listed.for_each(|variable| save(out, variable)));
        if !locals.named.is_empty() {
            out.section(LOCALS, |out| locals.listed().for_each(|variable| save(out, variable)));
        }
    }

    pub(crate) fn check_with(
        &self,
        locals: &Locals,
        from: Section<'_>,
    ) -> Result<Census, SnapshotError> {
        let (rows, team_count) = (self.rows.restored(from)?, from.value::<u32>("teams")? as usize);
        from.value::<u64>("seed")?;
        from.column::<u64, 1>("random", rows.alive_count())?;
        let teams = from.column::<u16, 1>("team", rows.alive_count())?;
        let last_team = teams.iter().fold(0, |last, [team]| team.max(last));
        if !(usize::from(last_team) + 1..=1 << u16::BITS).contains(&team_count) {
            return Err(from.malformed(format!("it cannot have {team_count} teams")));
        }
        let check = |variable: Variable, saved: Option<Section<'_>>| {
            let slot = &self.slots[variable.index()];
            let count = owners(&rows, team_count, slot.scope).count;
            saved.map_or(Ok(()), |saved| {
                slot.check(saved, count, locals.converted.contains(&variable))
            })
        };
        let listed = Self::listed(&self.by_name, &self.retired, locals);
        pair_off(Some(from.section(VARIABLES)?), listed, check)?;
        pair_off(from.find_section(LOCALS), locals.listed(), check)?;
        Ok(Census { rows, team_count })
    }

    /// Takes on what [`Blackboard::check_with`] has accepted, so it does not fail. The locals that
    /// have no name are left to the caller.
    pub(crate) fn restore_with(
        &mut self,
        Census { rows, team_count }: Census,
        locals: &Locals,
        from: Section<'_>,
    ) -> Result<(), SnapshotError> {
        let before = SCOPES.map(|scope| self.row_count(scope));
        (self.rows, self.team_count, self.seed) = (rows, team_count, from.value("seed")?);
        for (scope, before) in SCOPES.into_iter().zip(before) {
            let end = self.row_count(scope).max(before);
            let table = &mut self.tables[scope as usize];
            table.grow(end);
            for column in 0..table.column_count() {
                let unused = owners(&self.rows, team_count, scope).others(end);
                unused.for_each(|row| table.stripe().reset(column, row));
            }
        }

        let Self { rows, tables, slots, by_name, retired, .. } = self;
        let (agents, living) = (&mut tables[Scope::Agent as usize], owners(rows, 0, Scope::Agent));
        let teams = from.column::<u16, 1>("team", living.count)?;
        living.fill(agents.column_mut(TEAM_COLUMN), teams.iter().map(|[team]| team));
        let randoms = from.column("random", living.count)?.iter();
        living.fill(agents.column_mut(RANDOM_COLUMN), randoms.map(|[at]| Random::from_state(at)));

        let mut restore = |variable: Variable, saved: Option<Section<'_>>| {
            let slot = &mut slots[variable.index()];
            let table = &mut tables[slot.scope as usize];
            match saved {
                Some(saved) => slot.restore(table, owners(rows, team_count, slot.scope), saved)?,
                None => slot.restore_blank(table),
            }
            Ok(())
        };
        let listed = Self::listed(by_name, retired, locals);
        pair_off(from.find_section(VARIABLES), listed, &mut restore)?;
        pair_off(from.find_section(LOCALS), locals.listed(), &mut restore)?;
        retired.iter().try_for_each(|&variable| restore(variable, None))
    }
}
