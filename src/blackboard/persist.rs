//! A blackboard in a snapshot.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::board::{RANDOM_COLUMN, TEAM_COLUMN};
use super::shared::Changes;
use super::stored::Owners;
use super::{Blackboard, Scope, Variable};
use crate::Rows;
use crate::math::Random;
use crate::snapshot::{Fit, Outcome, Persist, Section, SnapshotError, Writer};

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

/// A blackboard in a snapshot that has been checked.
pub(crate) struct SavedBoard<'a> {
    from: Section<'a>,
    pub rows: Rows,
    team_count: usize,
    /// Each variable that is saved by name, with its section if it has one.
    variables: Vec<(Variable, Option<Section<'a>>)>,
}

fn owners(rows: &Rows, team_count: usize, scope: Scope) -> Owners<'_> {
    match scope {
        Scope::Agent => Owners { alive: Some(rows.alive_mask()), count: rows.alive_count() },
        Scope::Team => Owners { alive: None, count: team_count },
        Scope::Global => Owners { alive: None, count: 1 },
    }
}

impl Persist for Blackboard {
    fn save(&self, out: &mut Writer<'_>) {
        self.save_with(&Locals::default(), out);
    }

    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.read(from, (&Locals::default(), &mut same_name), &mut Fit::exact()).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.apply_saved(self.read(
            from,
            (&Locals::default(), &mut same_name),
            &mut Fit::exact(),
        )?)
    }

    /// It keeps its seed.
    fn restore_blank(&mut self) {
        self.rows.make_mut().restore_blank();
        self.unlink();
        self.team_count = 1;
        for table in &mut self.tables {
            (0..table.column_count()).for_each(|column| table.reset_column(column));
        }
    }
}

fn same_name(saved: &str) -> Option<Cow<'_, str>> {
    Some(saved.into())
}

/// The name that a saved local has now, unless its node is gone.
type Rename<'r> = &'r mut dyn FnMut(&str) -> Option<Cow<'_, str>>;

impl Blackboard {
    /// The variables that are saved by their own names.
    fn listed<'a>(&'a self, locals: &'a Locals) -> impl Iterator<Item = (&'a str, Variable)> {
        let all = self.by_name.iter().map(|(name, &variable)| (name.as_str(), variable));
        all.filter(|(_, variable)| {
            !locals.all.contains(variable) && !self.retired.contains(variable)
        })
    }

    pub(crate) fn save_with(&self, locals: &Locals, out: &mut Writer<'_>) {
        let rows = self.rows();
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
        out.section(VARIABLES, |out| self.listed(locals).for_each(|variable| save(out, variable)));
        if !locals.named.is_empty() {
            out.section(LOCALS, |out| locals.listed().for_each(|variable| save(out, variable)));
        }
    }

    pub(crate) fn read<'a>(
        &self,
        from: Section<'a>,
        (locals, rename): (&Locals, Rename<'_>),
        fit: &mut Fit,
    ) -> Result<SavedBoard<'a>, SnapshotError> {
        let rows = self.rows.restored(from, fit.saved_family)?;
        let team_count = from.value::<u32>("teams")? as usize;
        from.value::<u64>("seed")?;
        from.column::<u64, 1>("random", rows.alive_count())?;
        let teams = from.column::<u16, 1>("team", rows.alive_count())?;
        let last_team = teams.iter().fold(0, |last, [team]| team.max(last));
        if !(usize::from(last_team) + 1..=1 << u16::BITS).contains(&team_count) {
            return Err(from.malformed(format!("it cannot have {team_count} teams")));
        }
        let mut sections = vec![None; self.slots.len()];
        let mut take = |saved: Section<'a>, variable: Option<Variable>, fit: &mut Fit| {
            let what = ("variable", saved.name());
            let Some(variable) = variable.filter(|it| sections[it.index()].is_none()) else {
                let refusal =
                    || saved.other_assets(format!("there is no variable `{}`", saved.name()));
                return fit.allow(what, Outcome::Dropped, refusal);
            };
            let slot = &self.slots[variable.index()];
            let count = owners(&rows, team_count, slot.scope).count;
            match slot.check(saved, count, locals.converted.contains(&variable)) {
                Err(refusal @ SnapshotError::OtherAssets { .. }) => {
                    if !(slot.ty.is_number() && slot.check(saved, count, true).is_ok()) {
                        return fit.allow(what, Outcome::Dropped, || refusal);
                    }
                    fit.allow(what, Outcome::Converted, || refusal)?;
                }
                checked => checked?,
            }
            sections[variable.index()] = Some(saved);
            Ok(())
        };
        for saved in from.section(VARIABLES)?.sections() {
            take(saved, self.lookup(saved.name()).filter(|it| !locals.all.contains(it)), fit)?;
        }
        for saved in from.find_section(LOCALS).iter().flat_map(Section::sections) {
            if let Some(name) = rename(saved.name()) {
                take(saved, locals.named.get(&*name).copied(), fit)?;
            }
        }
        let named = self.listed(locals).chain(locals.listed()).map(|(_, variable)| variable);
        let all = named.chain(self.retired.iter().copied());
        let variables = all.map(|variable| (variable, sections[variable.index()])).collect();
        Ok(SavedBoard { from, rows, team_count, variables })
    }

    /// Takes on what [`Blackboard::read`] has accepted, so it does not fail. The locals that have
    /// no name are left to the caller.
    pub(crate) fn apply_saved(&mut self, saved: SavedBoard<'_>) -> Result<(), SnapshotError> {
        let SavedBoard { from, rows, team_count, variables } = saved;
        self.changes = Changes::default();
        let before = SCOPES.map(|scope| self.row_count(scope));
        (self.rows, self.team_count, self.seed) = (rows.into(), team_count, from.value("seed")?);
        for (scope, before) in SCOPES.into_iter().zip(before) {
            let end = self.row_count(scope).max(before);
            let table = &mut self.tables[scope as usize];
            table.grow(end);
            for column in 0..table.column_count() {
                let unused = owners(&self.rows, team_count, scope).others(end);
                unused.for_each(|row| table.stripe().reset(column, row));
            }
        }

        let Self { rows, tables, slots, .. } = self;
        let (agents, living) = (&mut tables[Scope::Agent as usize], owners(rows, 0, Scope::Agent));
        let teams = from.column::<u16, 1>("team", living.count)?;
        living.fill(agents.column_mut(TEAM_COLUMN), teams.iter().map(|[team]| team));
        let randoms = from.column("random", living.count)?.iter();
        living.fill(agents.column_mut(RANDOM_COLUMN), randoms.map(|[at]| Random::from_state(at)));

        for (variable, saved) in variables {
            let slot = &mut slots[variable.index()];
            let table = &mut tables[slot.scope as usize];
            slot.is_linked = saved.is_some();
            match saved {
                Some(saved) => slot.restore(table, owners(rows, team_count, slot.scope), saved)?,
                None => slot.restore_blank(table),
            }
        }
        Ok(())
    }
}
