//! The state of the nodes in a snapshot.

use crate::Rows;
use crate::behavior::Status;
use crate::behavior::group::{CELL_PLANES, GROUP, GROUP_ROWS, Masks, NEWBORN_PLANE, State};
use crate::behavior::layout::{ALTERNATIVES, CURRENT, Form, Item, RUNNING};
use crate::behavior::op::Op;
use crate::behavior::op::sequence_planes::{MARKS, PLACED};
use crate::behavior::tree::Code;
use crate::blackboard::{Blackboard, Key, Text};
use crate::rows::{Bits, set_bits};
use crate::simd::BLOCK;
use crate::snapshot::{Field, Section, SnapshotError, Writer};

pub(super) const NODES: &str = "nodes";
const NEWBORN: Item = Item {
    name: "newborn",
    plane: NEWBORN_PLANE,
    form: Form::Flag,
    live: Vec::new(),
    is_parents: false,
};

/// Finds a block of rows in the state of all groups.
#[derive(Clone, Copy)]
struct Blocks<'a> {
    planes: usize,
    alive: &'a [u64],
}

impl Blocks<'_> {
    /// Where a plane's mask is, among the words of the state.
    #[inline]
    fn mask(self, plane: usize, block: usize) -> usize {
        (block / GROUP * self.planes + plane) * GROUP + block % GROUP
    }

    /// Where the first of a block's cells is.
    #[inline]
    fn cells(self, plane: usize, block: usize) -> usize {
        const { assert!(CELL_PLANES * GROUP == GROUP_ROWS) };
        (block / GROUP * self.planes + plane) * GROUP + block % GROUP * BLOCK
    }

    /// The living for whom an item means something.
    #[inline]
    fn live(self, words: &[u64], item: &Item, block: usize) -> u64 {
        let masks = item.live.iter().map(|&plane| words[self.mask(plane, block)]);
        self.alive[block] & masks.reduce(|a, b| a | b).unwrap_or(!0)
    }

    /// The living who have a flag or a status.
    #[inline]
    fn flagged(self, words: &[u64], item: &Item, block: usize) -> u64 {
        let plane = |plane: usize| words[self.mask(item.plane + plane, block)];
        let flagged = match item.form {
            Form::Status(Status::Success) => plane(1) & !plane(2),
            Form::Status(Status::Failure) => plane(2) & !plane(1),
            Form::Status(Status::Skipped) => plane(1) & plane(2),
            _ => plane(0),
        };
        flagged & self.live(words, item, block)
    }

    /// An item's number for each of the living.
    #[inline]
    fn numbers(self, words: &[u64], item: &Item) -> impl Iterator<Item = u64> {
        let (shift, mask) = item.form.bits();
        (0..self.alive.len()).flat_map(move |block| {
            let cells = &words[self.cells(item.plane, block)..][..BLOCK];
            let live = self.live(words, item, block);
            Bits(self.alive[block])
                .map(move |row| cells[row] >> shift & mask & (live >> row & 1).wrapping_neg())
        })
    }

    fn is_blank(self, words: &[u64], item: &Item) -> bool {
        let (shift, mask) = item.form.bits();
        (0..self.alive.len()).all(|block| match item.form {
            Form::Status(_) | Form::Flag => self.flagged(words, item, block) == 0,
            _ => Bits(self.live(words, item, block))
                .all(|row| words[self.cells(item.plane, block) + row] >> shift & mask == 0),
        })
    }

    fn save(self, words: &[u64], board: &Blackboard, item: &Item, out: &mut Writer<'_>) {
        let numbers = || self.numbers(words, item);
        match item.form {
            _ if self.is_blank(words, item) => {}
            Form::Status(_) | Form::Flag => {
                out.bits(item.name, (0..self.alive.len()).map(|at| self.flagged(words, item, at)));
            }
            Form::Whole { .. } => out.owned().column(item.name, numbers().map(|whole| [whole])),
            Form::Real => out.owned().column(item.name, numbers().map(|at| [f64::from_bits(at)])),
            Form::Text(variable) => {
                let texts = board.column(Key::<Text>::new(variable));
                let cells = set_bits(self.alive).zip(numbers());
                let texts = cells.map(|(row, cell)| if cell == 0 { "" } else { &*texts[row] });
                out.owned().texts(item.name, texts);
            }
        }
    }

    /// Adds to a state in which the item is blank.
    fn restore(
        self,
        words: &mut [u64],
        board: &mut Blackboard,
        item: &Item,
        from: Option<Field<'_>>,
    ) -> Result<(), SnapshotError> {
        match (item.form, from) {
            (Form::Text(variable), None) => board.reset_column(variable),
            (_, None) => {}
            (Form::Status(_) | Form::Flag, Some(field)) => {
                let planes = match item.form {
                    Form::Status(Status::Success) => 1..2,
                    Form::Status(Status::Failure) => 2..3,
                    Form::Status(Status::Skipped) => 1..3,
                    _ => 0..1,
                };
                for (block, flagged) in field.bits(self.alive)?.enumerate() {
                    let flagged = flagged & self.live(words, item, block);
                    planes
                        .clone()
                        .for_each(|at| words[self.mask(item.plane + at, block)] |= flagged);
                }
            }
            (Form::Whole { shift, .. }, Some(field)) => {
                self.fill(words, item, field.column::<u64, 1>()?.iter().map(|[n]| n << shift));
            }
            (Form::Real, Some(field)) => {
                self.fill(words, item, field.column::<f64, 1>()?.iter().map(|[n]| n.to_bits()));
            }
            (Form::Text(variable), Some(field)) => {
                let texts = board.column_mut(Key::<Text>::new(variable));
                Text::restore_field(field, texts, set_bits(self.alive))?;
            }
        }
        Ok(())
    }

    fn fill(self, words: &mut [u64], item: &Item, mut numbers: impl Iterator<Item = u64>) {
        for (block, &alive) in self.alive.iter().enumerate() {
            let live = self.live(words, item, block);
            let cells = &mut words[self.cells(item.plane, block)..][..BLOCK];
            for (row, number) in Bits(alive).zip(&mut numbers) {
                cells[row] |= number & (live >> row & 1).wrapping_neg();
            }
        }
    }
}

impl Form {
    /// Where its number starts in a cell, and the mask of its bits.
    fn bits(self) -> (usize, u64) {
        match self {
            Self::Whole { shift, most } => (shift, !0 >> (most | 1).leading_zeros()),
            _ => (0, !0),
        }
    }
}

impl Item {
    fn check(&self, field: Field<'_>, rows: &Rows) -> Result<(), SnapshotError> {
        match self.form {
            Form::Status(_) | Form::Flag => field.bits(rows.alive_mask()).map(drop),
            Form::Whole { most, .. } => {
                let numbers = field.counting(rows.alive_count())?.column::<u64, 1>()?;
                if most < u64::MAX && numbers.iter().any(|[number]| number > most) {
                    return Err(field.malformed(format!("it holds a number above {most}")));
                }
                Ok(())
            }
            Form::Real => field.counting(rows.alive_count())?.column::<f64, 1>().map(drop),
            Form::Text(_) => Text::check_field(field, rows.alive_count()),
        }
    }
}

pub(super) fn save(
    code: &Code,
    state: &[Masks],
    rows: &Rows,
    board: &Blackboard,
    out: &mut Writer<'_>,
) {
    let blocks = Blocks { planes: code.planes, alive: rows.alive_mask() };
    let words = bytemuck::cast_slice(state);
    blocks.save(words, board, &NEWBORN, out);
    out.section(NODES, |out| {
        for node in &code.layout.nodes {
            if let Some(first) = node.items.iter().position(|item| !blocks.is_blank(words, item)) {
                out.section(&node.label, |out| {
                    node.items[first..].iter().for_each(|item| blocks.save(words, board, item, out))
                });
            }
        }
    });
}

/// Where a node's state is, if it has any.
#[derive(Clone, Copy)]
pub(super) struct Sections<'a> {
    own: Option<Section<'a>>,
    /// That with what its parent keeps about it. After a patch, it may be of the node that it replaced.
    pub parents: Option<Section<'a>>,
}

impl<'a> Sections<'a> {
    pub fn both(section: Option<Section<'a>>) -> Self {
        Self { own: section, parents: section }
    }

    fn field(&self, item: &Item) -> Option<Field<'a>> {
        if item.is_parents { self.parents } else { self.own }?.find_field(item.name)
    }
}

/// Each node's, for a tree that has not changed.
pub(super) fn sections<'a>(
    code: &Code,
    from: Section<'a>,
) -> Result<Vec<Sections<'a>>, SnapshotError> {
    let mut sections = from.section(NODES)?.sections().peekable();
    let nodes = code.layout.nodes.iter();
    let saved = Vec::from_iter(
        nodes.map(|node| Sections::both(sections.next_if(|s| s.name() == node.label))),
    );
    match sections.next() {
        Some(stray) => Err(stray.malformed("it is out of order, or no node of the tree")),
        None => Ok(saved),
    }
}

/// A tick relies on each node giving each agent exactly one answer, so this refuses the flags with
/// which one would give two, or none.
pub(super) fn check(
    code: &Code,
    rows: &Rows,
    from: Section<'_>,
    saved: &[Sections<'_>],
) -> Result<(), SnapshotError> {
    from.find_field(NEWBORN.name).map_or(Ok(()), |field| NEWBORN.check(field, rows))?;
    let mut union = Vec::new();
    for ((step, node), sections) in code.steps.iter().zip(&code.layout.nodes).zip(saved) {
        let field = |name: &str| sections.own?.find_field(name);
        for item in &node.items {
            sections.field(item).map_or(Ok(()), |field| item.check(field, rows))?;
        }
        for names in ALTERNATIVES {
            join(names.iter().filter_map(|name| field(name)), rows, &mut union)?;
        }
        let children = code.children(step).filter_map(|child| saved[child.index as usize].parents);
        join(children.filter_map(|child| child.find_field(CURRENT)), rows, &mut union)?;
        let needs_place = match &step.op {
            Op::Ranked(ranking) => !ranking.reactive,
            op => matches!(op, Op::RoundRobin),
        };
        if let Some(running) = field(RUNNING).filter(|_| needs_place)
            && running.bits(&union).is_err()
        {
            return Err(running.malformed("an agent is at none of its children"));
        }
    }
    Ok(())
}

/// Replaces `union` with that of some sets of rows, which must not overlap.
fn join<'a>(
    fields: impl Iterator<Item = Field<'a>>,
    rows: &Rows,
    union: &mut Vec<u64>,
) -> Result<(), SnapshotError> {
    union.clear();
    for field in fields {
        union.resize(rows.alive_mask().len(), 0);
        for (union, word) in union.iter_mut().zip(field.bits(rows.alive_mask())?) {
            if *union & word != 0 {
                return Err(field.malformed("an agent has a flag that rules this one out"));
            }
            *union |= word;
        }
    }
    Ok(())
}

/// `saved` has been checked, and `board` has been restored.
pub(super) fn restore(
    code: &Code,
    state: &mut Vec<Masks>,
    rows: &Rows,
    board: &mut Blackboard,
    from: Section<'_>,
    saved: &[Sections<'_>],
) -> Result<(), SnapshotError> {
    state.clear();
    state.resize(rows.row_count().div_ceil(GROUP_ROWS) * code.planes, Masks::NONE);
    let blocks = Blocks { planes: code.planes, alive: rows.alive_mask() };
    let words = bytemuck::cast_slice_mut(state);
    blocks.restore(words, board, &NEWBORN, from.find_field(NEWBORN.name))?;
    for (node, section) in code.layout.nodes.iter().zip(saved) {
        for item in &node.items {
            blocks.restore(words, board, item, section.field(item))?;
        }
    }
    // The planes that only sum up others.
    for planes in state.chunks_exact_mut(code.planes) {
        planes[code.ran_index..].fill(Masks::ALL);
        let mut state = State(planes);
        for step in &code.steps {
            if let Op::Sequence(_) | Op::TryCatch { .. } = step.op {
                let marks = (0..step.children.len()).map(|child| *state.plane(step, MARKS + child));
                *state.plane(step, PLACED) = marks.fold(Masks::NONE, |placed, mark| placed | mark);
            }
        }
    }
    Ok(())
}
