//! One thread's working memory.

use super::output::Window;
use super::rig::ChannelBits;
use super::source::Source;
use super::{Plan, Rig};
use crate::math::formula::{Matrix, splat_matrix};
use crate::simd::{AlignedVec, Kernel, Lanes};
use crate::{Backend, Executor};

/// It lasts from group to group and from frame to frame, so that values which stay the same are
/// not written again.
#[derive(Clone, Debug, Default)]
pub(in crate::animation) struct Scratch {
    /// The back end that the vectors below are laid out for.
    backend: Option<Backend>,
    /// The first and the second player of each lane.
    pub(super) sources: [Source; 2],
    /// The group's local [`Matrix`] for each joint.
    pub(super) locals: AlignedVec,
    /// The channels in which `locals` may differ from rest.
    pub(super) touched: Vec<ChannelBits>,
    /// Whether `locals` come from a blend.
    pub(super) blended: bool,
    /// A [`Matrix`] for each slot of the plan.
    pub(super) models: AlignedVec,
    /// Matrices on their way to the output.
    pub(super) window: AlignedVec,
}

impl Scratch {
    /// Makes all the allocations that posing needs, whichever tasks this thread will get.
    pub fn prepare(&mut self, rig: &Rig, plan: &Plan, executor: &Executor) {
        let fresh = self.backend.replace(executor.backend()) != Some(executor.backend());
        executor.run(Prepare { scratch: self, rig, plan, fresh });
    }
}

struct Prepare<'a> {
    scratch: &'a mut Scratch,
    rig: &'a Rig,
    plan: &'a Plan,
    fresh: bool,
}

impl Kernel for Prepare<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { scratch, rig, plan, fresh } = self;
        scratch.models.view_mut::<Matrix<L>>(plan.slot_count);
        if !fresh {
            return;
        }
        scratch.sources = [Source::at_rest::<L>(rig), Source::at_rest::<L>(rig)];
        Window::<L>::new(&mut scratch.window);
        scratch.touched = rig.no_channels();
        let locals = scratch.locals.view_mut::<Matrix<L>>(rig.skeleton.joint_count());
        for (joint, (local, rest)) in locals.iter_mut().zip(rig.skeleton.rest_pose()).enumerate() {
            *local = splat_matrix(rig.skeleton.local_matrix(joint, rest).rows());
        }
    }
}
