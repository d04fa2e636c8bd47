//! A scene in a snapshot.

use super::slots::NO_PARENT;
use super::{Local, Scene, SceneNode};
use crate::Rows;
use crate::math::{Affine, Transform};
use crate::rows::{Bits, has_bit, set_bits};
use crate::snapshot::{Column, Field, Persist, Section, SnapshotError, Staged, Writer};

impl Persist for Scene {
    fn save(&self, out: &mut Writer<'_>) {
        let alive = self.rows.alive_mask();
        let parent = |index| self.links.parent(index).map_or(NO_PARENT, |parent| parent as u32);
        let locals = &self.slots.locals;
        self.rows.save(out);
        let mut owned = out.owned();
        owned.column("parent", set_bits(alive).map(|index| [parent(index)]));
        owned.column("local", set_bits(alive).map(|at| flatten(locals.get(self.slots.of(at)))));
        owned.texts("name", set_bits(alive).map(|index| self.name_at(index)));
        out.bits("matrix", subset(alive, |index| locals.is_matrix(self.slots.of(index))));
        out.bits("hidden", subset(alive, |index| self.hidden[index]));
        out.column("order", self.links.subtree(None).map(|index| [index as u32]));
    }

    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.read(from).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.apply(self.read(from)?)
    }

    fn restore_blank(&mut self) {
        self.forget_updates();
        self.rows.restore_blank();
        self.links.reset(0);
        self.slots.reset(0, 0);
        self.hidden.clear();
        self.names.clear();
    }
}

impl Staged for Scene {
    type Saved<'a> = Saved<'a>;

    fn read<'a>(&self, from: Section<'a>) -> Result<Self::Saved<'a>, SnapshotError> {
        Saved::read(from, &self.rows)
    }

    fn apply(&mut self, saved: Self::Saved<'_>) -> Result<(), SnapshotError> {
        let (alive, index_count) = (saved.rows.alive_mask(), saved.rows.row_count());
        let mut names = saved.names.texts()?;
        self.forget_updates();
        self.rows.clone_from(&saved.rows);

        self.links.reset(index_count);
        self.slots.reset(index_count, saved.order.len());
        for (slot, [index]) in saved.order.iter().enumerate() {
            let node = SceneNode(saved.rows.handle(index as usize).expect("it has been checked"));
            let parent = Some(saved.parents[node.index()]).filter(|&parent| parent != NO_PARENT);
            let parent = parent.map(|parent| parent as usize);
            self.links.attach(node.index(), parent);
            self.slots.seat(slot, node, parent);
        }
        for (index, numbers) in set_bits(alive).zip(saved.locals.iter()) {
            let local = unflatten(numbers, has_bit(&saved.matrices, index));
            self.slots.locals.set(self.slots.of(index), local);
        }

        self.hidden.clear();
        self.hidden.resize(index_count, false);
        set_bits(&saved.hidden).for_each(|index| self.hidden[index] = true);
        self.names.resize(index_count, None);
        for (index, own) in self.names.iter_mut().enumerate() {
            let name = saved.rows.handle(index).and_then(|_| names.next()).unwrap_or_default();
            let name = Some(name).filter(|name| !name.is_empty());
            if own.as_deref() != name {
                *own = name.map(Into::into);
            }
        }
        Ok(())
    }
}

/// The fields of a section that holds a possible state.
pub(crate) struct Saved<'a> {
    rows: Rows,
    /// By index.
    parents: Vec<u32>,
    locals: Column<'a, f32, 12>,
    names: Field<'a>,
    matrices: Vec<u64>,
    hidden: Vec<u64>,
    order: Column<'a, u32>,
}

impl<'a> Saved<'a> {
    fn read(from: Section<'a>, like: &Rows) -> Result<Self, SnapshotError> {
        let rows = like.restored(from, None)?;
        let (alive, count) = (rows.alive_mask(), rows.alive_count());
        let mut parents = vec![NO_PARENT; rows.row_count()];
        for (index, [parent]) in set_bits(alive).zip(from.column("parent", count)?.iter()) {
            parents[index] = parent;
        }
        let names = from.field("name")?;
        names.texts().map(drop)?;
        let saved = Self {
            parents,
            locals: from.column("local", count)?,
            names: names.counting(count)?,
            matrices: from.field("matrix")?.bits(alive)?.collect(),
            hidden: from.field("hidden")?.bits(alive)?.collect(),
            order: from.column("order", count)?,
            rows,
        };
        saved.check_order(from.field("order")?).map(|()| saved)
    }

    /// Each node comes once, after its parent. That leaves no room for a cycle.
    fn check_order(&self, field: Field<'_>) -> Result<(), SnapshotError> {
        let mut seen = vec![false; self.parents.len()];
        for index in self.order.iter().map(|[index]| index as usize) {
            if self.rows.handle(index).is_none() || seen[index] {
                return Err(field.malformed(format!("row {index} is free, or is there twice")));
            }
            let parent = self.parents[index];
            if parent != NO_PARENT && seen.get(parent as usize) != Some(&true) {
                let cause = format!("row {index} does not come after its parent, row {parent}");
                return Err(field.malformed(cause));
            }
            seen[index] = true;
        }
        Ok(())
    }
}

/// Those of a set of rows for which something holds.
fn subset(rows: &[u64], holds: impl Fn(usize) -> bool) -> impl Iterator<Item = u64> {
    rows.iter().enumerate().map(move |(word, &bits)| {
        Bits(bits).fold(0, |kept, bit| kept | u64::from(holds(word * 64 + bit)) << bit)
    })
}

#[inline]
fn flatten(local: Local) -> [f32; 12] {
    match local {
        Local::Matrix(matrix) => bytemuck::cast(*matrix.rows()),
        Local::Transform(Transform { translation: t, rotation, scale: s }) => {
            let [x, y, z, w] = rotation.to_array();
            [t.x, t.y, t.z, x, y, z, w, s.x, s.y, s.z, 0.0, 0.0]
        }
    }
}

#[inline]
fn unflatten(numbers: [f32; 12], is_matrix: bool) -> Local {
    if is_matrix {
        return Affine::from_rows(bytemuck::cast(numbers)).into();
    }
    let [tx, ty, tz, x, y, z, w, sx, sy, sz, _, _] = numbers;
    let (translation, scale) = ([tx, ty, tz].into(), [sx, sy, sz].into());
    Transform { translation, rotation: [x, y, z, w].into(), scale }.into()
}
