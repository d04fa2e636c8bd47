//! The skinning kernel. A lane is a vertex.

use std::ops::Range;

use super::VertexBuffers;
use super::blocks::{Attribute, BLOCK, Blend, Blocks, Column};
use crate::Executor;
use crate::math::formula::Matrix;
use crate::math::{Affine, Vec3, Vec4};
use crate::simd::{Kernel, Lanes, Quad, Real};

type Vector<R> = [R; 3];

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
        executor.run(WholeBlocks { deform: self, first_block, out: out.take_front(whole * BLOCK) });
        if out.positions.is_empty() {
            return;
        }
        let (mut positions, mut normals) = ([Vec3::zero(); BLOCK], [Vec3::zero(); BLOCK]);
        let mut tangents = [Vec4::zero(); BLOCK];
        let padded = VertexBuffers::new(&mut positions)
            .with_normals(&mut normals[..out.normals.len().next_multiple_of(BLOCK)])
            .with_tangents(&mut tangents[..out.tangents.len().next_multiple_of(BLOCK)]);
        executor.run(WholeBlocks { deform: self, first_block: first_block + whole, out: padded });
        out.positions.copy_from_slice(&positions[..out.positions.len()]);
        out.normals.copy_from_slice(&normals[..out.normals.len()]);
        out.tangents.copy_from_slice(&tangents[..out.tangents.len()]);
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

    #[inline(always)]
    fn morphed<L: Lanes>(&self, attribute: &Attribute, block: usize, part: usize) -> Vector<L> {
        let mut sum = load(&attribute.bind_pose[block], part);
        if self.morph_weights.is_empty() {
            return sum;
        }
        let span = attribute.delta_starts[block]..attribute.delta_starts[block + 1];
        for (&target, delta) in attribute.targets[span.clone()].iter().zip(&attribute.deltas[span])
        {
            let weight = self.morph_weights[target];
            if weight != 0.0 {
                sum = plus(sum, times(load(delta, part), L::splat(weight)));
            }
        }
        sum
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
        let Self { deform, first_block, out } = self;
        let blocks = deform.blocks;
        let mut normals = out.normals.chunks_exact_mut(L::WIDTH);
        let mut tangents = out.tangents.chunks_exact_mut(L::WIDTH);
        let parts = BLOCK / L::WIDTH;
        for (index, positions) in out.positions.chunks_exact_mut(L::WIDTH).enumerate() {
            let (block, part) = (first_block + index / parts, index % parts);
            let [top, middle, bottom]: Matrix<L> = match blocks.blends[block].clone() {
                Blend::Shared(terms) => deform.blend_shared(terms, part),
                Blend::Gathered(terms) => deform.blend_gathered(terms, part),
            };
            let [x, y, z, translation] = [
                [top[0], middle[0], bottom[0]],
                [top[1], middle[1], bottom[1]],
                [top[2], middle[2], bottom[2]],
                [top[3], middle[3], bottom[3]],
            ];
            let position = deform.morphed(&blocks.positions, block, part);
            store_vec3(plus(combine([x, y, z], position), translation), positions);

            let (normals, tangents) = (normals.next(), tangents.next());
            if normals.is_none() && tangents.is_none() {
                continue;
            }
            let xy = cross(x, y);
            // Adding zero turns -0 into 0: a flattening is no mirror.
            let determinant = dot(xy, z) + L::splat(0.0);
            if let Some(normals) = normals {
                // The cofactor matrix, whose columns are y × z, z × x and x × y, is the inverse
                // transpose times the determinant, and exists for a flat matrix too.
                let [a, b, c] = deform.morphed(&blocks.normals, block, part);
                let normal = plus(cross(z, minus(times(x, b), times(y, a))), times(xy, c));
                store_vec3(times(normal, inverse_length(normal).flip_sign(determinant)), normals);
            }
            if let Some(tangents) = tangents {
                let tangent = combine([x, y, z], deform.morphed(&blocks.tangents, block, part));
                let [a, b, c] = times(tangent, inverse_length(tangent));
                let handedness = blocks.handedness[block].load::<L>(part).flip_sign(determinant);
                store_vec4([a, b, c, handedness], tangents);
            }
        }
    }
}

#[inline(always)]
fn load<L: Lanes>([x, y, z]: &[Column; 3], part: usize) -> Vector<L> {
    [x.load(part), y.load(part), z.load(part)]
}

#[inline(always)]
fn store_vec3<L: Lanes>([x, y, z]: Vector<L>, out: &mut [Vec3]) {
    let vectors = L::transpose_quads([x, y, z, z]);
    let out: &mut [f32] = bytemuck::cast_slice_mut(&mut out[..L::WIDTH]);
    for lane in 0..L::WIDTH {
        // A whole quad is one store, and the next vertex overwrites its spare float.
        let floats = if lane + 1 < L::WIDTH { 4 } else { 3 };
        out[lane * 3..][..floats].copy_from_slice(&vectors[lane % 4].quads()[lane / 4][..floats]);
    }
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
fn plus<R: Real>(a: Vector<R>, b: Vector<R>) -> Vector<R> {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
fn minus<R: Real>(a: Vector<R>, b: Vector<R>) -> Vector<R> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn times<R: Real>(vector: Vector<R>, factor: R) -> Vector<R> {
    [vector[0] * factor, vector[1] * factor, vector[2] * factor]
}

#[inline(always)]
fn dot<R: Real>(a: Vector<R>, b: Vector<R>) -> R {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross<R: Real>(a: Vector<R>, b: Vector<R>) -> Vector<R> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The matrix with these columns, times `vector`.
#[inline(always)]
fn combine<R: Real>([x, y, z]: [Vector<R>; 3], vector: Vector<R>) -> Vector<R> {
    plus(plus(times(x, vector[0]), times(y, vector[1])), times(z, vector[2]))
}

/// Zero for a vector too short to have a direction.
#[inline(always)]
fn inverse_length<R: Real>(vector: Vector<R>) -> R {
    let square = dot(vector, vector);
    R::splat(f32::MIN_POSITIVE).select_less(square, R::splat(1.0) / square.sqrt(), R::splat(0.0))
}
