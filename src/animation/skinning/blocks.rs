//! A mesh in the layout that the kernel reads: blocks of vertices, one component at a time.
//!
//! A block is as wide as the widest back end, so every back end does the same sums.

use std::ops::Range;

use super::{MeshDef, MorphTarget};
use crate::math::Vec3;
use crate::simd::{Lanes, MAX_WIDTH};

/// Vertices in a block. The last block is padded with zeros.
pub(super) const BLOCK: usize = MAX_WIDTH;

/// One float for each vertex of a block: a cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Column([f32; BLOCK]);

impl Column {
    /// The block's `part`th vector.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, part: usize) -> L {
        L::load(&self.0[part * L::WIDTH..])
    }
}

/// How a block gets its blended matrices. Both name a range of terms to add up, never empty.
#[derive(Clone, Debug)]
pub(super) enum Blend {
    /// One term for each joint that any of its vertices uses, at weight 0 in the others. Since
    /// neighbours share their joints this is the usual form, and it needs no shuffle.
    Shared(Range<usize>),
    /// One term for each influence, in which each vertex fetches a matrix of its own.
    Gathered(Range<usize>),
}

/// Terms of blends: joints `J`, and the weight that each vertex gives to its own.
#[derive(Clone, Debug, Default)]
pub(super) struct Terms<J> {
    pub joints: Vec<J>,
    pub weights: Vec<Column>,
}

/// Positions, normals or tangents, with the morph deltas of each block that a target changes.
#[derive(Clone, Debug)]
pub(super) struct Attribute {
    pub bind_pose: Vec<[Column; 3]>,
    /// Block `b` owns `delta_starts[b]..delta_starts[b + 1]` of `targets` and `deltas`.
    pub delta_starts: Vec<usize>,
    pub targets: Vec<usize>,
    pub deltas: Vec<[Column; 3]>,
}

#[derive(Clone, Debug)]
pub(super) struct Blocks {
    pub blends: Vec<Blend>,
    pub shared: Terms<u32>,
    pub gathered: Terms<[u32; BLOCK]>,
    pub positions: Attribute,
    pub normals: Attribute,
    pub tangents: Attribute,
    pub handedness: Vec<Column>,
}

impl Blocks {
    /// `def` is checked, and its influences are normalised.
    pub fn new(def: &MeshDef) -> Self {
        let attribute = |bind_pose: &[Vec3], deltas: fn(&MorphTarget) -> &[Vec3]| {
            Attribute::new(bind_pose, def.morph_targets.iter().map(deltas))
        };
        let tangents: Vec<Vec3> = def.tangents.iter().map(|tangent| tangent.xyz()).collect();
        let mut blocks = Self {
            blends: Vec::new(),
            shared: Terms::default(),
            gathered: Terms::default(),
            positions: attribute(&def.positions, MorphTarget::positions),
            normals: attribute(&def.normals, MorphTarget::normals),
            tangents: attribute(&tangents, MorphTarget::tangents),
            handedness: def.tangents.chunks(BLOCK).map(|block| column(block, |t| t.w)).collect(),
        };
        let per_vertex = def.influences_per_vertex;
        for first in (0..def.positions.len()).step_by(BLOCK) {
            let span = first * per_vertex..def.positions.len().min(first + BLOCK) * per_vertex;
            match per_vertex {
                0 => blocks.push_blend(1, &[0; BLOCK], &[1.0; BLOCK]),
                _ => blocks.push_blend(per_vertex, &def.joints[span.clone()], &def.weights[span]),
            }
        }
        blocks
    }

    /// Adds a block's blend in the form that costs less.
    fn push_blend(&mut self, per_vertex: usize, joints: &[u32], weights: &[f32]) {
        /// A gathered term takes as long as this many shared ones, and the transposes as one.
        const GATHER_COST: usize = 2;
        let used = || (0..weights.len()).filter(|&at| weights[at] > 0.0);
        let mut distinct: Vec<u32> = used().map(|at| joints[at]).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let depth = used().map(|at| at % per_vertex + 1).max().unwrap_or(1);

        if distinct.len() <= GATHER_COST * depth + 1 {
            let start = self.shared.joints.len();
            self.shared.joints.extend(&distinct);
            self.shared.weights.resize(start + distinct.len(), Column::default());
            for at in used() {
                let term = start + distinct.partition_point(|&joint| joint < joints[at]);
                self.shared.weights[term].0[at / per_vertex] = weights[at];
            }
            self.blends.push(Blend::Shared(start..start + distinct.len()));
        } else {
            let start = self.gathered.joints.len();
            self.gathered.joints.resize(start + depth, [0; BLOCK]);
            self.gathered.weights.resize(start + depth, Column::default());
            for at in used() {
                let (term, vertex) = (start + at % per_vertex, at / per_vertex);
                self.gathered.joints[term][vertex] = joints[at];
                self.gathered.weights[term].0[vertex] = weights[at];
            }
            self.blends.push(Blend::Gathered(start..start + depth));
        }
    }
}

impl Attribute {
    fn new<'a>(bind_pose: &[Vec3], targets: impl Iterator<Item = &'a [Vec3]>) -> Self {
        let targets: Vec<_> = targets.enumerate().filter(|(_, all)| !all.is_empty()).collect();
        let mut attribute = Self {
            bind_pose: bind_pose.chunks(BLOCK).map(columns).collect(),
            delta_starts: vec![0],
            targets: Vec::new(),
            deltas: Vec::new(),
        };
        for first in (0..bind_pose.len()).step_by(BLOCK) {
            for &(target, all) in &targets {
                let deltas = &all[first..all.len().min(first + BLOCK)];
                if deltas.iter().any(|&delta| delta != Vec3::zero()) {
                    attribute.targets.push(target);
                    attribute.deltas.push(columns(deltas));
                }
            }
            attribute.delta_starts.push(attribute.targets.len());
        }
        attribute
    }
}

fn column<T>(block: &[T], component: impl Fn(&T) -> f32) -> Column {
    Column(std::array::from_fn(|vertex| block.get(vertex).map_or(0.0, &component)))
}

fn columns(block: &[Vec3]) -> [Column; 3] {
    [0, 1, 2].map(|axis| column(block, |vector| vector[axis]))
}
