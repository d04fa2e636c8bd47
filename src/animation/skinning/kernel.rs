//! The skinning kernel. A lane is a vertex.
//!
//! From a blend to a unit normal is one long chain of dependent operations, too long for a CPU to
//! overlap with the next. So a batch of vertices goes through several short loops.

use std::ops::Range;

use super::VertexBuffers;
use super::blocks::{Attribute, BLOCK, Blend, Blocks, Column};
use crate::Executor;
use crate::math::formula::Matrix;
use crate::math::vector::{Vector, combine, cross, dot, inverse_length, minus, plus, times};
use crate::math::{Affine, Vec3, Vec4};
use crate::simd::{Kernel, Lanes, Quad, Real};

/// SIMD vectors in a batch: whole blocks at any width.
const BATCH: usize = 16;

/// A mesh and its pose. `palette` is not empty and has every joint of the mesh; `morph_weights`
/// has every target, or none.
#[derive(Clone, Copy)]
pub(super) struct Deform<'a> {
    pub blocks: &'a Blocks,
    pub palette: &'a [Affine],
    pub morph_weights: &'a [f32],
}

impl Deform<'_> {
    /// Fills `out` with the vertices from `first_block` on.
    pub fn write(self, first_block: usize, mut out: VertexBuffers<'_>, executor: &Executor) {
        let whole = out.positions.len() / BLOCK;
        self.write_blocks(first_block, out.take_front(whole * BLOCK), executor);
        if out.positions.is_empty() {
            return;
        }
        let (mut positions, mut normals) = ([Vec3::zero(); BLOCK], [Vec3::zero(); BLOCK]);
        let mut tangents = [Vec4::zero(); BLOCK];
        let padded = VertexBuffers::new(&mut positions)
            .with_normals(&mut normals[..out.normals.len().next_multiple_of(BLOCK)])
            .with_tangents(&mut tangents[..out.tangents.len().next_multiple_of(BLOCK)]);
        self.write_blocks(first_block + whole, padded, executor);
        out.positions.copy_from_slice(&positions[..out.positions.len()]);
        out.normals.copy_from_slice(&normals[..out.normals.len()]);
        out.tangents.copy_from_slice(&tangents[..out.tangents.len()]);
    }

    fn write_blocks(self, first_block: usize, out: VertexBuffers<'_>, executor: &Executor) {
        if out.normals.is_empty() && out.tangents.is_empty() && self.morph_weights.is_empty() {
            executor.run(PositionsAlone { deform: self, first_block, out: out.positions });
        } else {
            executor.run(WholeBlocks { deform: self, first_block, out });
        }
    }

    #[inline(always)]
    fn blend_shared<L: Lanes>(&self, terms: Range<usize>, part: usize) -> Matrix<L> {
        let shared = &self.blocks.shared;
        let (joints, weights) = (&shared.joints[terms.clone()], &shared.weights[terms]);
        let mut sum = self.shared_term(joints[0], weights[0].load(part));
        for term in 1..joints.len() {
            add(&mut sum, &self.shared_term(joints[term], weights[term].load(part)));
        }
        sum
    }

    #[inline(always)]
    fn shared_term<L: Lanes>(&self, joint: u32, weight: L) -> Matrix<L> {
        let rows = self.palette[joint as usize].rows();
        let mut term = [[weight; 4]; 3];
        for row in 0..3 {
            for column in 0..4 {
                term[row][column] = L::splat(rows[row][column]) * weight;
            }
        }
        term
    }

    /// Sums whole rows, as they lie in the palette, and transposes only the result.
    #[inline(always)]
    fn blend_gathered<L: Lanes>(&self, terms: Range<usize>, part: usize) -> Matrix<L> {
        let gathered = &self.blocks.gathered;
        let (joints, weights) = (&gathered.joints[terms.clone()], &gathered.weights[terms]);
        let mut sum = [[L::splat(0.0); 4]; 3];
        for (joints, weights) in joints.iter().zip(weights) {
            let joints = &joints[part * L::WIDTH..][..L::WIDTH];
            // Fills each quad with the weight of the vertex whose row it will hold.
            let weights = L::transpose_quads([weights.load(part); 4]);
            for vector in 0..4 {
                for row in 0..3 {
                    let rows = L::from_quads(
                        #[inline(always)]
                        |quad| self.palette[joints[quad * 4 + vector] as usize].rows()[row],
                    );
                    sum[row][vector] = sum[row][vector] + rows * weights[vector];
                }
            }
        }
        [L::transpose_quads(sum[0]), L::transpose_quads(sum[1]), L::transpose_quads(sum[2])]
    }

    /// The bind pose of the vertices that `out` has room for, plus their morph deltas.
    #[inline(always)]
    fn morph<L: Lanes>(&self, attribute: &Attribute, first_block: usize, out: &mut [Vector<L>]) {
        let parts = BLOCK / L::WIDTH;
        let blocks = out.chunks_exact_mut(parts).zip(&attribute.bind_pose[first_block..]);
        for (out, bind_pose) in blocks {
            for part in 0..parts {
                out[part] = load(bind_pose, part);
            }
        }
        if self.morph_weights.is_empty() {
            return;
        }
        let spans = attribute.delta_starts[first_block..].windows(2);
        for (out, span) in out.chunks_exact_mut(parts).zip(spans) {
            for at in span[0]..span[1] {
                let weight = self.morph_weights[attribute.targets[at]];
                if weight != 0.0 {
                    for part in 0..parts {
                        let delta = times(load(&attribute.deltas[at], part), L::splat(weight));
                        out[part] = plus(out[part], delta);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn blend<L: Lanes>(&self, first_block: usize, out: &mut [Matrix<L>]) {
        let parts = BLOCK / L::WIDTH;
        for (out, blend) in out.chunks_exact_mut(parts).zip(&self.blocks.blends[first_block..]) {
            match blend {
                Blend::Shared(terms) => {
                    for part in 0..parts {
                        out[part] = self.blend_shared(terms.clone(), part);
                    }
                }
                Blend::Gathered(terms) => {
                    for part in 0..parts {
                        out[part] = self.blend_gathered(terms.clone(), part);
                    }
                }
            }
        }
    }
}

/// `out` holds whole blocks.
struct WholeBlocks<'a> {
    deform: Deform<'a>,
    first_block: usize,
    out: VertexBuffers<'a>,
}

impl Kernel for WholeBlocks<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { deform, mut first_block, out: mut rest } = self;
        let (blocks, zero) = (deform.blocks, L::splat(0.0));
        let (mut matrices, mut vectors) = ([[[zero; 4]; 3]; BATCH], [[zero; 3]; BATCH]);
        while !rest.positions.is_empty() {
            let out = rest.take_front(BATCH * L::WIDTH);
            let count = out.positions.len() / L::WIDTH;
            let (matrices, vectors) = (&mut matrices[..count], &mut vectors[..count]);
            deform.blend(first_block, matrices);
            deform.morph(&blocks.positions, first_block, vectors);
            write_positions(matrices, vectors, out.positions);
            if !out.normals.is_empty() {
                deform.morph(&blocks.normals, first_block, vectors);
                write_normals(matrices, vectors, out.normals);
            }
            if !out.tangents.is_empty() {
                deform.morph(&blocks.tangents, first_block, vectors);
                write_tangents(matrices, vectors, &blocks.handedness[first_block..], out.tangents);
            }
            first_block += out.positions.len() / BLOCK;
        }
    }
}

/// Without directions or morph targets the chain is short, and each matrix is used as it is made.
/// The sums are those of [`WholeBlocks`].
struct PositionsAlone<'a> {
    deform: Deform<'a>,
    first_block: usize,
    out: &'a mut [Vec3],
}

impl Kernel for PositionsAlone<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { deform, first_block, out } = self;
        let Blocks { blends, positions, .. } = deform.blocks;
        let blocks = blends[first_block..].iter().zip(&positions.bind_pose[first_block..]);
        for ((blend, bind_pose), out) in blocks.zip(out.as_chunks_mut::<BLOCK>().0) {
            let parts = out.chunks_exact_mut(L::WIDTH).enumerate();
            match blend {
                Blend::Shared(terms) => {
                    for (part, out) in parts {
                        let matrix = deform.blend_shared::<L>(terms.clone(), part);
                        write_position(&matrix, load(bind_pose, part), out);
                    }
                }
                Blend::Gathered(terms) => {
                    for (part, out) in parts {
                        let matrix = deform.blend_gathered::<L>(terms.clone(), part);
                        write_position(&matrix, load(bind_pose, part), out);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn write_position<L: Lanes>(matrix: &Matrix<L>, position: Vector<L>, out: &mut [Vec3]) {
    let position = plus(combine(axes(matrix), position), column(matrix, 3));
    L::store_triples(position, bytemuck::cast_slice_mut(out));
}

#[inline(always)]
fn write_positions<L: Lanes>(matrices: &[Matrix<L>], positions: &[Vector<L>], out: &mut [Vec3]) {
    for ((matrix, &position), out) in
        matrices.iter().zip(positions).zip(out.chunks_exact_mut(L::WIDTH))
    {
        write_position(matrix, position, out);
    }
}

/// The cofactor matrix, whose columns are y × z, z × x and x × y, is the inverse transpose times
/// the determinant. It takes no division, and exists for a flat matrix too.
#[inline(always)]
fn write_normals<L: Lanes>(matrices: &[Matrix<L>], normals: &mut [Vector<L>], out: &mut [Vec3]) {
    for (matrix, normal) in matrices.iter().zip(&mut *normals) {
        let ([x, y, z], [a, b, c]) = (axes(matrix), *normal);
        let [a, b, c] = plus(cross(z, minus(times(x, b), times(y, a))), times(cross(x, y), c));
        let sign = determinant(matrix);
        *normal = [a.flip_sign(sign), b.flip_sign(sign), c.flip_sign(sign)];
    }
    for (&normal, out) in normals.iter().zip(out.chunks_exact_mut(L::WIDTH)) {
        L::store_triples(times(normal, inverse_length(normal)), bytemuck::cast_slice_mut(out));
    }
}

#[inline(always)]
fn write_tangents<L: Lanes>(
    matrices: &[Matrix<L>],
    tangents: &mut [Vector<L>],
    handedness: &[Column],
    out: &mut [Vec4],
) {
    for (matrix, tangent) in matrices.iter().zip(&mut *tangents) {
        *tangent = combine(axes(matrix), *tangent);
    }
    let parts = BLOCK / L::WIDTH;
    for (at, out) in out.chunks_exact_mut(L::WIDTH).enumerate() {
        let [x, y, z] = times(tangents[at], inverse_length(tangents[at]));
        let w = handedness[at / parts].load::<L>(at % parts).flip_sign(determinant(&matrices[at]));
        store_vec4([x, y, z, w], out);
    }
}

#[inline(always)]
fn load<L: Lanes>([x, y, z]: &[Column; 3], part: usize) -> Vector<L> {
    [x.load(part), y.load(part), z.load(part)]
}

#[inline(always)]
fn store_vec4<L: Lanes>(components: [L; 4], out: &mut [Vec4]) {
    let vectors = L::transpose_quads(components);
    let out: &mut [Quad] = bytemuck::cast_slice_mut(&mut out[..L::WIDTH]);
    for lane in 0..L::WIDTH {
        out[lane] = vectors[lane % 4].quads()[lane / 4];
    }
}

#[inline(always)]
fn add<R: Real>(sum: &mut Matrix<R>, term: &Matrix<R>) {
    for row in 0..3 {
        for column in 0..4 {
            sum[row][column] = sum[row][column] + term[row][column];
        }
    }
}

#[inline(always)]
fn column<R: Real>(matrix: &Matrix<R>, index: usize) -> Vector<R> {
    [matrix[0][index], matrix[1][index], matrix[2][index]]
}

#[inline(always)]
fn axes<R: Real>(matrix: &Matrix<R>) -> [Vector<R>; 3] {
    [column(matrix, 0), column(matrix, 1), column(matrix, 2)]
}

/// Never -0, so its sign bit is set only for a mirror.
#[inline(always)]
fn determinant<R: Real>(matrix: &Matrix<R>) -> R {
    let [x, y, z] = axes(matrix);
    dot(cross(x, y), z) + R::splat(0.0)
}
