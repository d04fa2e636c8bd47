//! The sockets that are computed along with a group's palettes.

use super::hierarchy::{Hierarchy, Matrices, Quaternions};
use super::locals::Form;
use super::{Plan, Scratch};
use crate::math::Affine;
use crate::simd::{Kernel, Lanes};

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
        match self.scratch.form {
            Form::Quaternions => self.find::<L, Quaternions<L>>(),
            Form::Matrices => self.find::<L, Matrices<L>>(),
        }
    }
}

impl<'a> Sockets<'a> {
    #[inline(always)]
    fn find<L: Lanes, H: Hierarchy<'a, L>>(self) {
        let Self { plan, scratch, places, out } = self;
        let mut hierarchy = H::new(plan, &mut scratch.transforms);
        let mut steps = &plan.socket_steps[..];
        for (index, socket) in plan.sockets.iter().enumerate() {
            Affine::scatter(
                hierarchy.matrix(socket, socket.own(&mut steps)),
                (1 << places.len()) - 1,
                #[inline(always)]
                |lane, world| out[places[lane] * plan.sockets.len() + index] = world,
            );
        }
    }
}
