//! The columns that an update works on, in an order where every parent precedes its children.
//!
//! A new node fills a hole or goes at the end, as does a subtree that has been put under a later parent. Each
//! leaves no more than holes behind. They are sorted again only after edits in proportion to them.

use super::{Local, SceneNode};
use crate::heap::flat;
use crate::math::{Affine, Transform, Vec3};
use crate::rows::put;
use crate::simd::{Quad, prefetch};

/// The parent of a root, or of a hole.
pub(super) const NO_PARENT: u32 = u32::MAX;

/// How much of a local transform has to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Its scale is exactly 1.
    Rigid = 0,
    Scaled = 1,
    Matrix = 2,
}

impl Form {
    #[inline]
    pub fn with_scale(scale: Vec3) -> Self {
        if scale == Vec3::one() { Self::Rigid } else { Self::Scaled }
    }
}

/// The local transforms. A matrix keeps its three rows where the three parts would be.
#[derive(Clone, Debug, Default)]
pub(super) struct Locals {
    pub rotations: Vec<Quad>,
    pub translations: Vec<Quad>,
    pub scales: Vec<Quad>,
    pub forms: Vec<Form>,
}

#[inline]
pub(super) fn padded(vector: Vec3) -> Quad {
    [vector.x, vector.y, vector.z, 0.0]
}

impl Locals {
    #[inline]
    pub fn is_matrix(&self, slot: usize) -> bool {
        self.forms[slot] == Form::Matrix
    }

    #[inline]
    pub fn rows(&self, slot: usize) -> [Quad; 3] {
        [self.rotations[slot], self.translations[slot], self.scales[slot]]
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Local {
        let rows @ [rotation, translation, scale] = self.rows(slot);
        if self.is_matrix(slot) {
            return Affine::from_rows(rows).into();
        }
        let vector = |[x, y, z, _]: Quad| Vec3::new(x, y, z);
        Transform {
            translation: vector(translation),
            rotation: rotation.into(),
            scale: vector(scale),
        }
        .into()
    }

    /// `slot` may be one past the last.
    #[inline]
    pub fn set(&mut self, slot: usize, local: Local) {
        let ([first, second, third], form) = match local {
            Local::Transform(Transform { rotation, translation, scale }) => {
                ([rotation.to_array(), padded(translation), padded(scale)], Form::with_scale(scale))
            }
            Local::Matrix(matrix) => (*matrix.rows(), Form::Matrix),
        };
        put(&mut self.rotations, slot, first);
        put(&mut self.translations, slot, second);
        put(&mut self.scales, slot, third);
        put(&mut self.forms, slot, form);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Slots {
    /// By a node's index.
    slot_of: Vec<u32>,
    pub nodes: Vec<SceneNode>,
    pub parents: Vec<u32>,
    pub locals: Locals,
    pub worlds: Vec<Affine>,
    /// A bit for each slot whose local transform or parent has changed since the last update.
    pub dirty: Vec<u64>,
    /// How many bits that is.
    pub dirty_count: usize,
    /// How many slots there were after the last sort.
    pub sorted: usize,
    /// Goes up whenever `parents` changes.
    pub version: u64,
}

impl Slots {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn of(&self, index: usize) -> usize {
        self.slot_of[index] as usize
    }

    /// Gives a new node the hole that the last one with its index left, if that comes after its
    /// parent, so that a scene whose nodes come and go does not grow. `parent` is an index.
    pub fn add(&mut self, node: SceneNode, parent: Option<usize>, local: Local) {
        let hole = self.slot_of.get(node.index()).map(|&slot| slot as usize).filter(|&slot| {
            self.nodes.get(slot).is_some_and(|last| last.index() == node.index())
                && parent.is_none_or(|parent| self.of(parent) < slot)
        });
        let Some(slot) = hole else { return self.push(node, parent, local) };
        self.nodes[slot] = node;
        self.locals.set(slot, local);
        self.set_parent(slot, parent);
    }

    /// Puts a node in a new last slot, as dirty. `parent` is an index.
    fn push(&mut self, node: SceneNode, parent: Option<usize>, local: Local) {
        let slot = self.len();
        put(&mut self.slot_of, node.index(), slot as u32);
        self.nodes.push(node);
        self.parents.push(NO_PARENT);
        self.locals.set(slot, local);
        self.worlds.push(Affine::IDENTITY);
        self.dirty.resize(slot / 64 + 1, 0);
        self.set_parent(slot, parent);
    }

    pub fn set_parent(&mut self, slot: usize, parent: Option<usize>) {
        self.parents[slot] = parent.map_or(NO_PARENT, |parent| self.slot_of[parent]);
        self.version += 1;
        self.set_dirty(slot, true);
    }

    /// Leaves a hole.
    pub fn vacate(&mut self, slot: usize) {
        self.set_parent(slot, None);
        self.set_dirty(slot, false);
    }

    /// Moves a node to a new last slot, as dirty. Its children must follow.
    pub fn move_to_end(&mut self, index: usize, parent: Option<usize>) {
        let slot = self.of(index);
        self.push(self.nodes[slot], parent, self.locals.get(slot));
        self.vacate(slot);
    }

    /// Starts again with `count` dirty slots, each of which awaits [`Slots::seat`] and its local
    /// transform.
    pub fn reset(&mut self, index_count: usize, count: usize) {
        let Locals { rotations, translations, scales, forms } = &mut self.locals;
        for quads in [rotations, translations, scales] {
            quads.resize(count, [0.0; 4]);
        }
        forms.resize(count, Form::Rigid);
        self.slot_of.resize(index_count, 0);
        self.nodes.resize(count, SceneNode::default());
        self.parents.resize(count, NO_PARENT);
        self.worlds.resize(count, Affine::IDENTITY);
        self.dirty.clear();
        self.dirty
            .extend((0..count).step_by(64).map(|first| !0 >> (first + 64).saturating_sub(count)));
        (self.dirty_count, self.sorted, self.version) = (count, 0, self.version + 1);
    }

    /// Gives a slot to a node, after its parent has got one. `parent` is an index.
    #[inline]
    pub fn seat(&mut self, slot: usize, node: SceneNode, parent: Option<usize>) {
        self.slot_of[node.index()] = slot as u32;
        self.nodes[slot] = node;
        self.parents[slot] = parent.map_or(NO_PARENT, |parent| self.slot_of[parent]);
    }

    /// Becomes `old` without its holes. `order` has the slots there of all nodes, parents first.
    pub fn refill(&mut self, old: &Self, order: &[u32]) {
        fn gather<T: Copy>(column: &mut Vec<T>, old: &[T], order: &[u32]) {
            column.clear();
            column.extend(order.iter().map(|&was| old[was as usize]));
        }
        gather(&mut self.nodes, &old.nodes, order);
        gather(&mut self.parents, &old.parents, order);
        gather(&mut self.locals.rotations, &old.locals.rotations, order);
        gather(&mut self.locals.translations, &old.locals.translations, order);
        gather(&mut self.locals.scales, &old.locals.scales, order);
        gather(&mut self.locals.forms, &old.locals.forms, order);
        gather(&mut self.worlds, &old.worlds, order);
        self.slot_of.resize(old.slot_of.len(), 0);
        for ((node, parent), slot) in self.nodes.iter().zip(&mut self.parents).zip(0..) {
            self.slot_of[node.index()] = slot;
            if *parent != NO_PARENT {
                *parent = self.slot_of[old.nodes[*parent as usize].index()];
            }
        }
        let add = |word, &was: &u32| word << 1 | u64::from(old.is_dirty(was as usize));
        self.dirty.clear();
        self.dirty.extend(order.chunks(64).map(|slots| slots.iter().rev().fold(0, add)));
        (self.dirty_count, self.sorted) = (old.dirty_count, order.len());
        self.version = old.version + 1;
    }

    pub fn heap_bytes(&self) -> usize {
        let Locals { rotations, translations, scales, forms } = &self.locals;
        [rotations, translations, scales].map(flat).iter().sum::<usize>()
            + flat(forms)
            + flat(&self.slot_of)
            + flat(&self.nodes)
            + flat(&self.parents)
            + flat(&self.worlds)
            + flat(&self.dirty)
    }

    #[inline]
    pub fn prefetch_slot_of(&self, index: usize) {
        prefetch(&self.slot_of[index]);
    }

    /// Asks for all that computing a slot touches.
    #[inline]
    pub fn prefetch(&self, slot: usize) {
        let Locals { rotations, translations, scales, forms } = &self.locals;
        let [first, _, last] = self.worlds[slot].rows();
        for quad in [&rotations[slot], &translations[slot], &scales[slot], first, last] {
            prefetch(quad);
        }
        prefetch(&forms[slot]);
        prefetch(&self.parents[slot]);
        prefetch(&self.nodes[slot]);
    }

    #[inline]
    pub fn is_dirty(&self, slot: usize) -> bool {
        crate::rows::has_bit(&self.dirty, slot)
    }

    #[inline]
    pub fn set_dirty(&mut self, slot: usize, dirty: bool) {
        self.dirty_count = self.dirty_count + usize::from(dirty) - usize::from(self.is_dirty(slot));
        self.dirty[slot / 64] =
            self.dirty[slot / 64] & !(1 << (slot % 64)) | u64::from(dirty) << (slot % 64);
    }
}
