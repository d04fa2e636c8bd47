//! A population's agents, and the tables of their variables.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::schema::UserType;
use super::shared::Changes;
use super::{Others, Queue, Refusal, Scope, Slot, Text, Type, Variable, View};
use crate::heap::flat;
use crate::math::Random;
use crate::rows::SharedRows;
use crate::simd::Table;
use crate::{Handle, Rows, StaleHandle};

/// The first columns of the agents' table are no variables.
pub(super) const TEAM_COLUMN: usize = 0;
pub(super) const RANDOM_COLUMN: usize = 1;

/// Agents, and named variables for each of them, for their teams and for all.
///
/// A [`Key`](super::Key) or [`Variable`] serves every blackboard that has a variable of its name, and
/// for a key of its type. On any other it is an error, or a panic in the calls that return no `Result`.
///
/// ```
/// use phalanx::blackboard::Blackboard;
///
/// let mut board = Blackboard::new();
/// let hp = board.add("hp", 100.0_f32)?;
/// let (_whole, hurt) = (board.spawn(), board.spawn());
/// board.set(hp, hurt, 40.0)?;
/// assert_eq!(board.column(hp), [100.0, 40.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Blackboard {
    pub(crate) rows: SharedRows,
    pub(super) seed: u64,
    pub(super) team_count: usize,
    /// One for each [`Scope`].
    pub(super) tables: [Table; 3],
    pub(super) slots: Vec<Slot>,
    pub(super) names: Vec<String>,
    pub(super) by_name: BTreeMap<String, Variable>,
    /// For each variable, a hash of its name, type and scope, and of those before it.
    pub(super) fingerprints: Vec<u64>,
    /// By name.
    pub(super) user_types: BTreeMap<&'static str, UserType>,
    /// Empty except while a changed tree is compiled.
    pub(super) released: BTreeMap<String, Variable>,
    /// Those that reloads have left behind, which snapshots leave out.
    pub(super) retired: BTreeSet<Variable>,
    pub(super) changes: Changes,
}

impl Default for Blackboard {
    fn default() -> Self {
        Self::new()
    }
}

impl Blackboard {
    /// No agents and no variables, with seed 0.
    pub fn new() -> Self {
        let [mut agents, mut teams, mut global] = <[Table; 3]>::default();
        assert_eq!([agents.add(0u16), agents.add(Random::new(0))], [TEAM_COLUMN, RANDOM_COLUMN]);
        teams.grow(1);
        global.grow(1);
        Self {
            rows: SharedRows::default(),
            seed: 0,
            team_count: 1,
            tables: [agents, teams, global],
            slots: Vec::new(),
            names: Vec::new(),
            by_name: BTreeMap::new(),
            fingerprints: Vec::new(),
            user_types: BTreeMap::new(),
            released: BTreeMap::new(),
            retired: BTreeSet::new(),
            changes: Changes::default(),
        }
    }

    /// Adds an agent of team 0 in the lowest free row, with every variable at its default.
    pub fn spawn(&mut self) -> Handle {
        let agent = self.rows.make_mut().spawn();
        self.admit(agent);
        agent
    }

    /// Fills in the row of one who has just been spawned in its rows.
    pub(crate) fn admit(&mut self, agent: Handle) {
        self.table_mut(Scope::Agent).grow(agent.row() + 1);
        self.clear_row(Scope::Agent, agent.row());
        self.restart_random(agent);
    }

    /// Removes an agent, and lets go of its strings.
    ///
    /// # Errors
    /// It is not alive.
    pub fn despawn(&mut self, agent: Handle) -> Result<(), StaleHandle> {
        let row = self.rows.make_mut().despawn(agent)?;
        self.clear_row(Scope::Agent, row);
        Ok(())
    }

    /// Returns an agent's own variables to their defaults. It keeps its team.
    ///
    /// # Errors
    /// It is not alive.
    pub fn reset(&mut self, agent: Handle) -> Result<(), StaleHandle> {
        let row = self.rows.row(agent)?;
        self.view().1.reset_all(row);
        Ok(())
    }

    pub(crate) fn clear_row(&mut self, scope: Scope, row: usize) {
        let mut table = self.table_mut(scope).stripe();
        (0..table.column_count()).for_each(|column| table.reset(column, row));
    }

    /// The bytes that it holds on the heap. A string that is shared counts in equal parts for each
    /// of its holders, and the maps of names count without their spare room.
    pub fn heap_bytes(&self) -> usize {
        let texts = self.slots.iter().filter(|slot| slot.ty == Type::Text);
        let texts = texts.flat_map(|slot| self.table(slot.scope).column::<Text>(slot.values));
        let names = self.names.iter().chain(self.by_name.keys());
        self.rows.heap_share()
            + self.tables.iter().map(Table::heap_bytes).sum::<usize>()
            + texts.map(Text::heap_share).sum::<f64>().round() as usize
            + names.map(String::capacity).sum::<usize>()
            + (flat(&self.slots) + flat(&self.names) + flat(&self.fingerprints))
            + self.by_name.len() * size_of::<(String, Variable)>()
            + self.retired.len() * size_of::<Variable>()
            + self.user_types.values().map(UserType::bytes).sum::<usize>()
    }

    /// Who is alive, and in which rows.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// Makes its handles those of a [family](crate::Rows::join_family).
    ///
    /// # Errors
    /// Something has been spawned in it.
    pub fn join_family(&mut self, family: u8) -> Result<(), crate::HasSpawned> {
        self.rows.make_mut().join_family(family)
    }

    /// Every row's team.
    pub fn teams(&self) -> &[u16] {
        &self.table(Scope::Agent).column(TEAM_COLUMN)[..self.rows.row_count()]
    }

    /// An agent's team.
    ///
    /// # Errors
    /// It is not alive.
    pub fn team(&self, agent: Handle) -> Result<u16, StaleHandle> {
        Ok(self.table(Scope::Agent).column(TEAM_COLUMN)[self.rows.row(agent)?])
    }

    /// Moves an agent to a team. A new team's variables are at their defaults.
    ///
    /// # Errors
    /// It is not alive.
    pub fn set_team(&mut self, agent: Handle, team: u16) -> Result<(), StaleHandle> {
        let row = self.rows.row(agent)?;
        self.table_mut(Scope::Agent).column_mut(TEAM_COLUMN)[row] = team;
        self.add_teams(usize::from(team) + 1);
        Ok(())
    }

    /// Makes it have at least `count`.
    pub(super) fn add_teams(&mut self, count: usize) {
        let new_teams = self.team_count..count;
        self.team_count = self.team_count.max(count);
        self.tables[Scope::Team as usize].grow(self.team_count);
        new_teams.for_each(|team| self.clear_row(Scope::Team, team));
    }

    /// Replaces each handle that a variable holds.
    pub(crate) fn map_handles(&mut self, map: impl Fn(Handle) -> Handle) {
        for slot in self.slots.iter().filter(|slot| slot.ty == Type::Handle) {
            let handles = self.tables[slot.scope as usize].column_mut::<Handle>(slot.values);
            handles.iter_mut().for_each(|handle| *handle = map(*handle));
        }
    }

    /// Starts every agent's random numbers again, as a function of `seed` and its handle.
    pub fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
        for row in 0..self.rows.row_count() {
            if let Some(agent) = self.rows.handle(row) {
                self.restart_random(agent);
            }
        }
    }

    fn restart_random(&mut self, agent: Handle) {
        let random = Random::at(self.seed, agent.to_bits(), 0);
        self.table_mut(Scope::Agent).column_mut(RANDOM_COLUMN)[agent.row()] = random;
    }

    pub(super) fn table(&self, scope: Scope) -> &Table {
        &self.tables[scope as usize]
    }

    pub(super) fn table_mut(&mut self, scope: Scope) -> &mut Table {
        self.changes.values |= scope != Scope::Agent;
        &mut self.tables[scope as usize]
    }

    pub(super) fn row_count(&self, scope: Scope) -> usize {
        match scope {
            Scope::Agent => self.rows.row_count(),
            Scope::Team => self.team_count,
            Scope::Global => 1,
        }
    }

    /// The row of a scope's table that belongs to an agent's row.
    pub(super) fn row_in(&self, scope: Scope, row: usize) -> usize {
        match scope {
            Scope::Agent => row,
            Scope::Team => self.table(Scope::Agent).column::<u16>(TEAM_COLUMN)[row].into(),
            Scope::Global => 0,
        }
    }
    /// Who is alive, and all of the variables, to be cut into a view for each thread.
    #[inline]
    pub(crate) fn view(&mut self) -> (&Rows, View<'_>) {
        let [agents, teams, global] = &mut self.tables;
        let (teams, global) = (teams.reader(), global.reader());
        (
            &self.rows,
            View {
                own: agents.stripe(),
                slots: &self.slots,
                by_name: &self.by_name,
                teams,
                global,
                others: Others::Own(&self.rows),
            },
        )
    }

    /// Makes a queue's writes in agent order, and empties it. `refused` gets the row and origin of
    /// each that fails.
    pub(crate) fn apply(
        &mut self,
        queue: &mut Queue,
        mut refused: impl FnMut(&Rows, usize, u64, Refusal),
    ) {
        self.changes.values |= !queue.writes.is_empty();
        queue.writes.sort_unstable_by_key(|write| (write.row, write.sequence));
        for write in queue.writes.drain(..) {
            let slot = &self.slots[write.variable.index()];
            let row = self.row_in(slot.scope, write.row);
            let table = &mut self.tables[slot.scope as usize].stripe();
            if let Err(refusal) = write.change.apply(&queue.bytes, slot, table, row) {
                refused(&self.rows, write.row, write.origin, refusal);
            }
        }
        queue.bytes.clear();
    }
}

impl fmt::Debug for Blackboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut board = f.debug_struct("Blackboard");
        board.field("agents", &self.rows.alive_count()).field("variables", &self.names).finish()
    }
}
