//! The order in which joints are computed and matrices written.

use crate::animation::{Matrices, Skeleton};
use crate::math::Affine;

/// Computes one joint's model matrix.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub joint: u32,
    /// The slot of the parent's matrix; [`Plan::ROOT_SLOT`] for a root joint.
    pub parent: u32,
    /// The slot to keep the result in.
    pub slot: u32,
}

/// Writes one matrix.
#[derive(Clone, Debug)]
pub(super) struct Output {
    /// How many of the plan's steps come before it.
    pub steps_before: u32,
    pub slot: u32,
    pub inverse_bind: Option<Affine>,
}

/// Outputs in the order of memory, each preceded by the joints that it is the first to need.
/// Joints that no output needs are left out. A matrix keeps its slot only until its last use, so
/// a usual rig needs about five, and they stay in the nearest cache.
#[derive(Clone, Debug)]
pub(in crate::animation) struct Plan {
    matrices: Matrices,
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<Output>,
    pub(super) slot_count: usize,
}

impl Plan {
    /// Holds the character's root transform.
    pub(super) const ROOT_SLOT: u32 = 0;

    /// A skin that `matrices` names must exist.
    pub fn find_or_add<'a>(
        plans: &'a mut Vec<Self>,
        skeleton: &Skeleton,
        matrices: Matrices,
    ) -> &'a Self {
        let index = plans.iter().position(|plan| plan.matrices == matrices).unwrap_or_else(|| {
            plans.push(Self::new(skeleton, matrices));
            plans.len() - 1
        });
        &plans[index]
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    fn new(skeleton: &Skeleton, matrices: Matrices) -> Self {
        let wanted = wanted_joints(skeleton, matrices);
        let mut slots = Slots::new(skeleton, wanted.iter().map(|&(joint, _)| joint));
        let (mut steps, mut outputs, mut missing) = (Vec::new(), Vec::new(), Vec::new());
        for (joint, inverse_bind) in wanted {
            let lineage = std::iter::successors(Some(joint), |&joint| skeleton.parent(joint));
            missing.extend(lineage.take_while(|&joint| slots.of_joint[joint].is_none()));
            while let Some(joint) = missing.pop() {
                steps.push(Step {
                    joint: joint as u32,
                    parent: skeleton.parent(joint).map_or(Self::ROOT_SLOT, |up| slots.read(up)),
                    slot: slots.take(joint),
                });
            }
            let steps_before = steps.len() as u32;
            outputs.push(Output { steps_before, slot: slots.read(joint), inverse_bind });
        }
        Self { matrices, steps, outputs, slot_count: slots.count as usize }
    }
}

fn wanted_joints(skeleton: &Skeleton, matrices: Matrices) -> Vec<(usize, Option<Affine>)> {
    let skins = match matrices {
        Matrices::Joints => {
            return (0..skeleton.joint_count()).map(|joint| (joint, None)).collect();
        }
        Matrices::AllSkins => skeleton.skins(),
        Matrices::Skin(skin) => &skeleton.skins()[skin..=skin],
    };
    let pairs = skins.iter().flat_map(|skin| skin.joints().iter().zip(skin.inverse_binds()));
    pairs.map(|(&joint, &inverse_bind)| (joint, Some(inverse_bind))).collect()
}

/// Lends slots to joints, as a compiler lends registers.
struct Slots {
    of_joint: Vec<Option<u32>>,
    reads_left: Vec<u32>,
    free: Vec<u32>,
    count: u32,
}

impl Slots {
    fn new(skeleton: &Skeleton, outputs: impl Iterator<Item = usize>) -> Self {
        let mut reads_left = vec![0; skeleton.joint_count()];
        outputs.for_each(|joint| reads_left[joint] += 1);
        for joint in (0..skeleton.joint_count()).rev() {
            if let Some(parent) = skeleton.parent(joint) {
                reads_left[parent] += u32::from(reads_left[joint] > 0);
            }
        }
        let of_joint = vec![None; skeleton.joint_count()];
        Self { of_joint, reads_left, free: Vec::new(), count: Plan::ROOT_SLOT + 1 }
    }

    fn take(&mut self, joint: usize) -> u32 {
        let slot = self.free.pop().unwrap_or(self.count);
        self.count = self.count.max(slot + 1);
        self.of_joint[joint] = Some(slot);
        slot
    }

    fn read(&mut self, joint: usize) -> u32 {
        let slot = self.of_joint[joint].expect("a joint is computed before it is read");
        self.reads_left[joint] -= 1;
        if self.reads_left[joint] == 0 {
            self.free.push(slot);
        }
        slot
    }
}
