//! The sockets that are computed along with a group's palettes.

use super::walk::Hierarchy;
use super::{Plan, Scratch};
use crate::math::Affine;
use crate::math::formula::{multiply, splat_matrix};
use crate::simd::{Kernel, Lanes, Quad};

/// Follows the rest of a plan, after a [`Walk`](super::walk::Walk) in world space.
pub(super) struct Sockets<'a> {
    pub plan: &'a Plan,
    pub scratch: &'a mut Scratch,
    /// Each lane's place in `out`.
    pub places: &'a [usize],
    /// Each place has a matrix for each of the plan's sockets.
    pub out: &'a mut [Affine],
}

impl Kernel for Sockets<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { plan, scratch, places, out } = self;
        let mut hierarchy = Hierarchy::<L>::new(plan, &mut scratch.locals, &mut scratch.models);
        let mut steps = &plan.socket_steps[..];
        for (index, socket) in plan.sockets.iter().enumerate() {
            let own;
            (own, steps) = steps.split_at(socket.steps as usize);
            hierarchy.follow(own, true);
            let model = &hierarchy.models[socket.slot as usize];
            let [x, y, z] = match &socket.offset {
                Some(offset) => multiply(model, &splat_matrix(offset.rows())),
                None => *model,
            };
            let rows = [L::transpose_quads(x), L::transpose_quads(y), L::transpose_quads(z)];
            let quads: &[Quad] = bytemuck::cast_slice(&rows);
            for (lane, place) in places.iter().enumerate() {
                let at = L::quad_index(lane);
                out[place * plan.sockets.len() + index] =
                    Affine::from_rows([quads[at], quads[L::WIDTH + at], quads[2 * L::WIDTH + at]]);
            }
        }
    }
}
