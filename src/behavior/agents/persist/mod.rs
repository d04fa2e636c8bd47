//! A population in a snapshot.

mod nodes;
mod signals;
mod tree;

use std::borrow::Cow;

use self::nodes::Sections;
use self::tree::Patch;
use super::{Agents, AgentsError, Phase, Schedule, Who};
use crate::Handle;
use crate::behavior::group::{GROUP_ROWS, NEWBORN_PLANE};
use crate::behavior::walk::Worker;
use crate::behavior::{Columns, Hook, UserNode};
use crate::blackboard::SavedBoard;
use crate::snapshot::{Fit, Persist, Section, SnapshotError, Writer};

const PHASES: [Phase; 3] = [Phase::Update, Phase::FixedUpdate, Phase::LateUpdate];

/// The blackboard is part of it. Restoring runs no hooks, and empties [`Agents::events`].
impl<N> Persist for Agents<N> {
    /// A population that refuses to tick with its blackboard saves only that.
    fn save(&self, out: &mut Writer<'_>) {
        if self.check_board().is_err() {
            return self.board.save(out);
        }
        let code = &self.tree.code;
        out.unhashed().section("tree", |out| tree::save(code, out));
        self.board.save_with(&code.layout.locals, out);
        out.value("time", self.now);
        out.value("phase", self.phase as u8);
        out.section("schedule", |out| self.schedule.save(self.rows(), out));
        signals::save(&self.signals, self.rows(), out);
        nodes::save(code, &self.state, self.rows(), &self.board, out);
    }

    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.read(from, &mut Fit::exact()).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.apply(self.read(from, &mut Fit::exact())?).map(drop)
    }

    /// It keeps its phase and its blackboard's seed.
    fn restore_blank(&mut self) {
        self.board.restore_blank();
        self.count();
        self.state.clear();
        self.now = 0;
        self.schedule.clear();
        self.forget_messages();
    }
}

pub(crate) struct SavedAgents<'a> {
    from: Section<'a>,
    pub board: SavedBoard<'a>,
    nodes: Vec<Sections<'a>>,
    signals: Vec<signals::Posted>,
    loose_ends: Option<LooseEnds>,
}

/// What is left to do for a tree that has changed since the save.
pub(crate) struct LooseEnds {
    /// Those who were running in a node that is gone.
    displaced: Vec<Handle>,
    /// The user's nodes that continue none.
    new_nodes: Vec<u32>,
}

impl<N> Agents<N> {
    pub(crate) fn read<'a>(
        &self,
        from: Section<'a>,
        fit: &mut Fit,
    ) -> Result<SavedAgents<'a>, SnapshotError> {
        let code = &self.tree.code;
        let patch = Patch::read(code, from.section("tree")?, fit)?;
        if !self.board.has_schema(code.schema) {
            return Err(from.other_assets(AgentsError::ForeignBlackboard));
        }
        let rename = &mut pin_rename(|saved| match &patch {
            Some(patch) => patch.local(code, saved).map(Cow::Owned),
            None => Some(saved.into()),
        });
        let board = self.board.read(from, (&code.layout.locals, rename), fit)?;
        let rows = &board.rows;
        phase(from)?;
        Schedule::check(rows, from.value("time")?, from.section("schedule")?)?;
        let signals = signals::read(from, rows)?;
        let (nodes, loose_ends) = match &patch {
            Some(patch) => {
                patch.sections(code, rows, from, fit).map(|(nodes, ends)| (nodes, Some(ends)))?
            }
            None => (nodes::sections(code, from)?, None),
        };
        nodes::check(code, rows, from, &nodes)?;
        Ok(SavedAgents { from, board, nodes, signals, loose_ends })
    }

    /// It does not fail for what this population has read, if it has not changed since.
    pub(crate) fn apply(
        &mut self,
        saved: SavedAgents<'_>,
    ) -> Result<Option<LooseEnds>, SnapshotError> {
        let SavedAgents { from, board, nodes, signals, loose_ends } = saved;
        self.board.apply_saved(board)?;
        self.count();
        let rows = self.board.rows.clone();
        nodes::restore(&self.tree.code, &mut self.state, &rows, &mut self.board, from, &nodes)?;
        (self.now, self.phase) = (from.value("time")?, phase(from)?);
        self.schedule.restore(&rows, from.section("schedule")?)?;
        self.forget_messages();
        self.signals.extend(signals);
        Ok(loose_ends)
    }

    /// Halts the displaced and greets the new nodes, as a reload does.
    pub(crate) fn tie_up<C: Columns, X>(
        &mut self,
        ends: &LooseEnds,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        self.choose(Who::Some(&ends.displaced), None)?;
        let displaced = self.chosen.clone();
        self.choose(Who::All, None)?;
        let newborn = Vec::from_iter(
            self.state.chunks_exact(self.tree.code.planes).map(|it| it[NEWBORN_PLANE]),
        );
        self.visit_chosen(columns, context, |walk, agents| {
            let group = walk.group.first_row / GROUP_ROWS;
            if let Ok(at) = displaced.binary_search_by_key(&group, |it| it.0) {
                walk.halt(&walk.code.steps[0], displaced[at].1);
            }
            // The newborn have just been greeted by all.
            for &node in &ends.new_nodes {
                walk.tell(Hook::Spawn, node..node + 1, agents & !newborn[group]);
            }
        })
    }

    /// Also those that a tick which panicked has left.
    fn forget_messages(&mut self) {
        self.signals.clear();
        self.events.clear();
        self.published = 0;
        self.workers.iter_mut().for_each(Worker::clear);
    }
}

/// Tells the compiler that a closure's result may borrow its argument.
fn pin_rename<F: FnMut(&str) -> Option<Cow<'_, str>>>(rename: F) -> F {
    rename
}

fn phase(from: Section<'_>) -> Result<Phase, SnapshotError> {
    let phase = from.value::<u8>("phase")?;
    let known = PHASES.get(usize::from(phase)).copied();
    known.ok_or_else(|| from.malformed(format!("there is no phase {phase}")))
}
