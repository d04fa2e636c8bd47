//! IK and overrides, on a group's local matrices.
//!
//! The solvers have no branches and no trigonometry. They work in the space of a joint's parent, so
//! a root or an armature may be scaled or mirrored. A lane with no weight, or whose answer is not
//! finite, keeps its matrices as they were.

mod geometry;
mod limb;
mod look;
mod overrides;

use super::hierarchy::gather_roots;
use super::{Plan, PoseRequest, Scratch};
use crate::animation::assets::clip::channel::{ROTATION, TRANSLATION};
use crate::animation::assets::ik::Method;
use crate::animation::assets::set::Assets;
use crate::math::formula::Matrix;
use crate::math::vector::Vector;
use crate::rows::has_bit;
use crate::simd::{Kernel, Lanes, MAX_WIDTH};

pub(super) struct Solve<'a> {
    pub assets: &'a Assets,
    pub plan: &'a Plan,
    pub requests: &'a [PoseRequest<'a>],
    pub scratch: &'a mut Scratch,
}

impl Kernel for Solve<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { assets, plan, requests, scratch } = self;
        let locals = scratch.transforms.locals.view_mut::<Matrix<L>>(assets.skeleton.joint_count());
        // The next group must compute again whatever is changed here.
        scratch.passes = 0;
        let mut touch = |joint: usize, property: usize| {
            scratch.touched[joint / 64][property] |= 1 << (joint % 64);
        };
        let roots = gather_roots(requests);
        for &index in &plan.chains {
            let (chain, Some(goals)) = (&assets.chains[index], Goals::gather(requests, index))
            else {
                continue;
            };
            chain.joints().for_each(|joint| touch(joint, ROTATION));
            match &chain.method {
                &Method::TwoBone { holds_end } => {
                    limb::reach(chain, holds_end, &goals, &roots, locals)
                }
                Method::LookAt { limits, up } => {
                    look::turn(chain, limits, *up, &goals, &roots, locals)
                }
            }
        }
        for (lane, &PoseRequest { states, row, .. }) in requests.iter().enumerate() {
            for joint in states.overrides(row) {
                if has_bit(&plan.rig.needed, joint.joint) {
                    touch(joint.joint, ROTATION);
                    touch(joint.joint, TRANSLATION);
                    overrides::apply(&assets.skeleton, &states.roots[row], joint, locals, lane);
                }
            }
        }
    }
}

/// Each lane's goal for one chain, in world space.
struct Goals<L> {
    weight: L,
    target: Vector<L>,
    pole: Vector<L>,
    /// 0 where there is no pole.
    pole_weight: L,
}

impl<L: Lanes> Goals<L> {
    /// `None` if no lane's has any weight.
    #[inline(always)]
    fn gather(requests: &[PoseRequest<'_>], chain: usize) -> Option<Self> {
        let mut floats = [[0.0; MAX_WIDTH]; 8];
        for (lane, &PoseRequest { states, row, .. }) in requests.iter().enumerate() {
            let goal = &states.goals.row(row)[chain];
            let (weight, target, pole) =
                (goal.weight.value, goal.target, goal.pole.unwrap_or_default());
            let pole_weight = if goal.pole.is_some() { weight } else { 0.0 };
            let values =
                [weight, target.x, target.y, target.z, pole.x, pole.y, pole.z, pole_weight];
            for (column, value) in floats.iter_mut().zip(values) {
                column[lane] = value;
            }
        }
        let [weight, x, y, z, pole_x, pole_y, pole_z, pole_weight] = &floats;
        let goals = Self {
            weight: L::load(weight),
            target: [L::load(x), L::load(y), L::load(z)],
            pole: [L::load(pole_x), L::load(pole_y), L::load(pole_z)],
            pole_weight: L::load(pole_weight),
        };
        (L::splat(0.0).less_bits(goals.weight) != 0).then_some(goals)
    }
}
