//! One thread's working memory for one plan and one [`Form`].

use super::Plan;
use super::arcs::OpposedPairs;
use super::blend_list::BlendList;
use super::hierarchy::{Hierarchy, Matrices, Quaternions, Transforms};
use super::locals::{Form, Locals};
use super::output::Writer;
use super::rig::ChannelBits;
use super::stack::Stack;
use crate::heap::{flat, nested};
use crate::simd::{AlignedVec, Kernel, Lanes};
use crate::{Backend, Executor};

/// It lasts from group to group and from frame to frame, so that values which stay the same are
/// not written again.
#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
pub(super) struct Scratch {
    /// The back end that the vectors below are laid out for.
    backend: Option<Backend>,
    pub form: Form,
    pub list: BlendList,
    pub opposed: OpposedPairs,
    pub base: Stack,
    /// One for each of the plan's layers.
    pub layers: Vec<Stack>,
    /// Two rotations for each joint, for layers in model space.
    pub gaps: AlignedVec,
    pub transforms: Transforms,
    /// The channels in which the local transforms may differ from rest.
    pub touched: Vec<ChannelBits>,
    /// How many passes they are the plain blend of; 0 if they come from anything else.
    pub passes: usize,
    /// The channels in which the next group's would differ, with the same clips.
    pub varying: Vec<ChannelBits>,
    /// Matrices on their way to the output.
    pub window: AlignedVec,
}

impl Scratch {
    /// Makes all the allocations that posing needs, whichever tasks this thread will get.
    pub fn prepare(&mut self, plan: &Plan, form: Form, executor: &Executor) {
        let is_used = form == Form::Matrices || !plan.folds.is_empty();
        if is_used && self.backend != Some(executor.backend()) {
            *self = Self { backend: Some(executor.backend()), ..executor.run(AtRest(plan, form)) };
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.base.heap_bytes()
            + nested(&self.layers, Stack::heap_bytes)
            + self.transforms.heap_bytes()
            + self.gaps.heap_bytes()
            + flat(&self.touched)
            + flat(&self.varying)
            + self.window.heap_bytes()
    }
}

struct AtRest<'a>(&'a Plan, Form);

impl Kernel for AtRest<'_> {
    type Output = Scratch;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Scratch {
        let Self(plan @ Plan { rig, layers, .. }, form) = self;
        let mut scratch = Scratch {
            base: Stack::at_rest::<L>(rig),
            layers: layers.iter().map(|(_, rig)| Stack::at_rest::<L>(rig)).collect(),
            form,
            touched: rig.no_channels(),
            varying: rig.no_channels(),
            ..Scratch::default()
        };
        match form {
            Form::Quaternions => _ = Quaternions::<L>::new(plan, &mut scratch.transforms),
            Form::Matrices => _ = Matrices::<L>::new(plan, &mut scratch.transforms),
        }
        Writer::<L>::window(&mut scratch.window);
        let (mut locals, (rest, _)) =
            (Locals::<L>::new(plan, form, &mut scratch.transforms.locals), scratch.base.pose(rig));
        for word in 0..rest.len().div_ceil(64) {
            let all = !0 >> (64 - (rest.len() - word * 64).min(64));
            locals.update(&&*rest, word, [all; 3], 0);
        }
        scratch
    }
}
