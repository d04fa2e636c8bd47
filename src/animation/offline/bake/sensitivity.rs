//! How an error in a curve shows in model space.
//!
//! A joint's error is at most the sum of what its own and its ancestors' curves add. A turn or a
//! change of scale moves a descendant by the error times its distance, and its basis by the error
//! times the skew of the matrices above. Only joints that have curves are visited: the stretches
//! between them are at rest, and [`Proportions`] knows those.

use std::ops::{Add, Range};

use super::curve::Curve;
use super::proportions::MAX_FACTOR;
use super::value::Value;
use crate::animation::assets::clip_def::Property;
use crate::animation::assets::proportions::{Proportions, Stretch};
use crate::animation::assets::{BakeOptions, Skeleton};

/// The default position tolerance is 0.1 mm on a character of 2 m.
const CHARACTER_SIZE: f64 = 2.0;
const TOLERANCE_PER_SIZE: f64 = 1e-4 / CHARACTER_SIZE;

/// Parts of the two tolerances that are used up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    position: f64,
    /// Of the basis or of the morph weights.
    other: f64,
}

impl Cost {
    pub fn worst(self) -> f64 {
        self.position.max(self.other)
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, cost: Self) -> Self {
        Self { position: self.position + cost.position, other: self.other + cost.other }
    }
}

/// A curve, and what its errors do.
pub(super) struct Levered<'a> {
    pub curve: Curve<'a>,
    /// The joints that it moves, by their places in depth-first order. Morph weights move none.
    pub subtree: Range<u32>,
    per_error: Cost,
}

impl Levered<'_> {
    pub fn cost(&self, error: f64) -> Cost {
        Cost { position: self.per_error.position * error, other: self.per_error.other * error }
    }

    /// The error that would take a chain's cost from `spent` to `budget`.
    pub fn affordable(&self, spent: Cost, budget: f64) -> f64 {
        let error = |spent: f64, per_error: f64| match per_error > 0.0 {
            true => (budget - spent).max(0.0) / per_error,
            false => f64::INFINITY,
        };
        error(spent.position, self.per_error.position).min(error(spent.other, self.per_error.other))
    }
}

/// For each of some subtrees in depth-first order, the last one before it that contains it.
pub(super) fn enclosing<'a>(subtrees: impl Iterator<Item = &'a Range<u32>>) -> Vec<Option<usize>> {
    let mut open: Vec<(usize, u32)> = Vec::new();
    let enclose = |(index, subtree): (usize, &Range<u32>)| {
        while open.pop_if(|(_, end)| *end <= subtree.start).is_some() {}
        let around = open.last().map(|&(index, _)| index);
        open.push((index, subtree.end));
        around
    };
    subtrees.enumerate().map(enclose).collect()
}

/// The model's size in its own units, or that of a character in metres if it has none.
fn size(skeleton: &Skeleton) -> f64 {
    skeleton.proportions.get_or_init(|| Proportions::of(skeleton)).size.unwrap_or(CHARACTER_SIZE)
}

/// The basis tolerance that is in force.
pub(crate) fn basis_tolerance(skeleton: &Skeleton, options: &BakeOptions) -> f32 {
    let suited = |distance: f32| (4.0 * f64::from(distance) / size(skeleton)) as f32;
    let tolerance = options.basis_tolerance.or_else(|| options.position_tolerance.map(suited));
    tolerance.map_or(BakeOptions::BASIS_TOLERANCE, |it| it.clamp(f32::MIN_POSITIVE, f32::MAX))
}

/// Whether any tolerance is looser than its default.
pub(super) fn is_loose(skeleton: &Skeleton, options: &BakeOptions) -> bool {
    let loose_position = |distance: f32| distance > (size(skeleton) * TOLERANCE_PER_SIZE) as f32;
    basis_tolerance(skeleton, options) > BakeOptions::BASIS_TOLERANCE
        || options.morph_tolerance > BakeOptions::default().morph_tolerance
        || options.position_tolerance.is_some_and(loose_position)
}

/// Keeps the order of the curves.
pub(super) fn of_morphs<'a>(curves: Vec<Curve<'a>>, options: &BakeOptions) -> Vec<Levered<'a>> {
    let per_error = Cost { position: 0.0, other: 1.0 / f64::from(options.morph_tolerance) };
    curves.into_iter().map(|curve| Levered { curve, subtree: 0..0, per_error }).collect()
}

/// Puts the curves in depth-first order.
pub(super) fn of_joints<'a>(
    skeleton: &Skeleton,
    mut curves: Vec<Curve<'a>>,
    options: &BakeOptions,
) -> Vec<Levered<'a>> {
    if curves.is_empty() {
        return Vec::new();
    }
    let rest = skeleton.proportions.get_or_init(|| Proportions::of(skeleton));
    curves.sort_by_key(|curve| rest.joint(curve.joint).subtree.start);
    let joints = animated_joints(skeleton, rest, &curves);

    let size = rest.size.unwrap_or_else(|| {
        let travel = joints.iter().map(|joint| joint.travel * joint.above.gain).fold(0.0, f64::max);
        if travel > 0.0 { travel.min(CHARACTER_SIZE) } else { CHARACTER_SIZE }
    });
    let position_tolerance =
        options.position_tolerance.map_or(size * TOLERANCE_PER_SIZE, f64::from);
    let joint_of_each_curve = joints.iter().flat_map(|j| std::iter::repeat_n(j, j.curves));
    let lever = |(curve, joint): (Curve<'a>, &AnimatedJoint)| {
        let (position, basis) = match curve.property {
            Property::Translation => (joint.above.gain, 0.0),
            _ => (joint.reach * joint.boost_above.gain, joint.above.skew),
        };
        let per_error = Cost {
            position: (position / position_tolerance).min(MAX_FACTOR),
            other: basis / f64::from(basis_tolerance(skeleton, options)),
        };
        Levered { subtree: rest.joint(curve.joint).subtree.clone(), curve, per_error }
    };
    curves.into_iter().zip(joint_of_each_curve).map(lever).collect()
}

/// Upper bounds, over a whole clip, for a joint that it has curves for.
struct AnimatedJoint {
    joint: usize,
    curves: usize,
    /// The length of its translation.
    bone: f64,
    /// How far its translation gets from rest.
    travel: f64,
    /// What the clip multiplies the stretch of its own scale by.
    boost: Stretch,
    /// The product of its ancestors' boosts.
    boost_above: Stretch,
    /// The stretch of its parent's model matrix.
    above: Stretch,
    /// The distance to its furthest descendant in model space, without `boost_above`.
    reach: f64,
}

impl AnimatedJoint {
    /// As if its curves were the clip's only ones.
    fn alone(skeleton: &Skeleton, rest: &Proportions, curves: &[Curve<'_>]) -> Self {
        let joint = curves[0].joint;
        let find = |property| curves.iter().find(|curve| curve.property == property);
        let at_rest = Value::in_lanes(0, skeleton.rest_pose()[joint].translation.as_slice());
        let places =
            find(Property::Translation).map_or(std::slice::from_ref(&at_rest), Curve::hull);
        let furthest =
            |from: Value| places.iter().map(|&p| (p - from).length()).fold(0.0, f64::max);
        let boost = find(Property::Scale).map_or(Stretch::NONE, |scale| {
            Stretch::of_scales(scale.hull()).beyond(Stretch::of_scales(&[scale.rest]))
        });
        Self {
            joint,
            curves: curves.len(),
            bone: furthest(Value::default()),
            travel: furthest(at_rest),
            boost,
            boost_above: Stretch::NONE,
            above: rest.joint(skeleton.parent(joint)).stretch,
            reach: rest.joint(joint).reach * boost.gain,
        }
    }
}

/// `curves` are in depth-first order, and so is the result.
fn animated_joints(
    skeleton: &Skeleton,
    rest: &Proportions,
    curves: &[Curve<'_>],
) -> Vec<AnimatedJoint> {
    let mut joints: Vec<_> = (curves.chunk_by(|a, b| a.joint == b.joint))
        .map(|curves| AnimatedJoint::alone(skeleton, rest, curves))
        .collect();
    let ancestors = enclosing(joints.iter().map(|joint| &rest.joint(joint.joint).subtree));
    let links = ancestors.iter().enumerate().filter_map(|(low, &high)| Some((low, high?)));
    for (low, high) in links.clone() {
        let boost = joints[high].boost_above.then(joints[high].boost);
        joints[low].boost_above = boost;
        joints[low].above = joints[low].above.then(boost);
    }
    for (low, high) in links.rev() {
        let parent = rest.joint(skeleton.parent(joints[low].joint));
        let between = parent.depth - rest.joint(joints[high].joint).depth;
        let distance = between + parent.stretch.gain * joints[low].bone + joints[low].reach;
        let reach = (distance * joints[high].boost.gain).min(MAX_FACTOR);
        joints[high].reach = joints[high].reach.max(reach);
    }
    joints
}
