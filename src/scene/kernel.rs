//! World matrices for a list of slots.

use super::slots::{Locals, NO_PARENT};
use crate::math::Affine;
use crate::math::formula::{rigid_matrix, scale_columns};
use crate::simd::{Kernel, Lanes, MAX_WIDTH, Portable, Quad};

/// Computes the world matrices of `slots`, each of which comes after its parent if that is among
/// them. The results have the bits of `parent * local.to_affine()`.
///
/// Local matrices are made with a node in each lane. A parent may be in the lane next to its child,
/// so the products are then taken one node at a time, with a row in a quad.
pub(super) struct Propagate<'a, F> {
    pub slots: &'a [u32],
    pub locals: &'a Locals,
    pub parents: &'a [u32],
    /// From slot `first` on; it has all of `slots`.
    pub worlds: &'a mut [Affine],
    pub first: usize,
    /// The matrix of a slot before `first`.
    pub earlier: F,
}

impl<F: Fn(usize) -> Affine> Kernel for Propagate<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { slots, locals, parents, worlds, first, earlier } = self;
        for group in slots.chunks(L::WIDTH) {
            let mut lanes = [group[0] as usize; MAX_WIDTH];
            lanes.iter_mut().zip(group).for_each(|(lane, &slot)| *lane = slot as usize);
            let mut local = rigid_matrix(
                &gather::<L>(&locals.rotations, &lanes),
                &gather(&locals.translations, &lanes),
            );
            scale_columns(&mut local, &gather(&locals.scales, &lanes));
            let rows = [
                L::transpose_quads(local[0]),
                L::transpose_quads(local[1]),
                L::transpose_quads(local[2]),
            ];

            for (lane, &slot) in lanes[..group.len()].iter().enumerate() {
                let row = |row: usize| {
                    bytemuck::cast_slice::<L, Quad>(&rows[row])[L::quad_index(lane) % L::WIDTH]
                };
                let local = if locals.is_matrix[slot] {
                    locals.rows(slot)
                } else {
                    [row(0), row(1), row(2)]
                };
                let parent = parents[slot];
                worlds[slot - first] =
                    Affine::from_rows(match worlds.get((parent as usize).wrapping_sub(first)) {
                        _ if parent == NO_PARENT => local,
                        Some(parent) => multiply(parent, local),
                        None => multiply(&earlier(parent as usize), local),
                    });
            }
        }
    }
}

/// The components of each lane's quad.
#[inline(always)]
fn gather<L: Lanes>(column: &[Quad], lanes: &[usize; MAX_WIDTH]) -> [L; 4] {
    let mut vectors = [L::splat(0.0); 4];
    for vector in 0..4 {
        vectors[vector] = L::from_quads(
            #[inline(always)]
            |quad| column[lanes[quad * 4 + vector]],
        );
    }
    L::transpose_quads(vectors)
}

#[inline(always)]
fn multiply(parent: &Affine, local: [Quad; 3]) -> [Quad; 3] {
    let (a, b, c) = (Portable::new(local[0]), Portable::new(local[1]), Portable::new(local[2]));
    let mut product = local;
    for (row, &[x, y, z, w]) in product.iter_mut().zip(parent.rows()) {
        // Adding -0 changes no value, so the first three columns round as they do without it.
        *row = ((a * x + b * y) + (c * z + Portable::new([-0.0, -0.0, -0.0, w]))).to_array();
    }
    product
}
