//! One thread's working memory for one plan.

use super::Plan;
use super::arcs::OpposedPairs;
use super::blend_list::BlendList;
use super::output::Writer;
use super::rig::ChannelBits;
use super::stack::Stack;
use crate::heap::{flat, nested};
use crate::math::formula::{Matrix, splat_matrix};
use crate::simd::{AlignedVec, Kernel, Lanes};
use crate::{Backend, Executor};

/// It lasts from group to group and from frame to frame, so that values which stay the same are
/// not written again.
#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
pub(super) struct Scratch {
    /// The back end that the vectors below are laid out for.
    backend: Option<Backend>,
    pub list: BlendList,
    pub opposed: OpposedPairs,
    pub base: Stack,
    /// One for each of the plan's layers.
    pub layers: Vec<Stack>,
    /// The group's local [`Matrix`] for each joint.
    pub locals: AlignedVec,
    /// The channels in which `locals` may differ from rest.
    pub touched: Vec<ChannelBits>,
    /// Whether `locals` come from anything but the base's first source alone.
    pub mixed: bool,
    /// A [`Matrix`] for each slot of the plan.
    pub models: AlignedVec,
    /// Matrices on their way to the output.
    pub window: AlignedVec,
}

impl Scratch {
    /// Makes all the allocations that posing needs, whichever tasks this thread will get.
    pub fn prepare(&mut self, plan: &Plan, executor: &Executor) {
        if self.backend != Some(executor.backend()) {
            *self = Self { backend: Some(executor.backend()), ..executor.run(AtRest(plan)) };
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.base.heap_bytes()
            + nested(&self.layers, Stack::heap_bytes)
            + self.locals.heap_bytes()
            + flat(&self.touched)
            + self.models.heap_bytes()
            + self.window.heap_bytes()
    }
}

struct AtRest<'a>(&'a Plan);

impl Kernel for AtRest<'_> {
    type Output = Scratch;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Scratch {
        let Plan { rig, layers, slot_count, .. } = self.0;
        let mut scratch = Scratch {
            base: Stack::at_rest::<L>(rig),
            layers: layers.iter().map(|(_, rig)| Stack::at_rest::<L>(rig)).collect(),
            touched: rig.no_channels(),
            ..Scratch::default()
        };
        scratch.models.view_mut::<Matrix<L>>(*slot_count);
        Writer::<L>::window(&mut scratch.window);
        let locals = scratch.locals.view_mut::<Matrix<L>>(rig.skeleton.joint_count());
        for (joint, (local, rest)) in locals.iter_mut().zip(rig.skeleton.rest_pose()).enumerate() {
            *local = splat_matrix(rig.skeleton.local_matrix(joint, rest).rows());
        }
        scratch
    }
}
