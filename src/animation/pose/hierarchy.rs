//! Multiplying a group's joints down the hierarchy, in either [form](super::locals::Form).

use super::frames::Offset;
use super::locals::LocalFrame;
use super::plan::{Output, Step};
use super::{Plan, PoseRequest};
use crate::math::Affine;
use crate::math::formula::{Matrix, dot, quat_product, row_times, scaled_matrix, splat_matrix};
use crate::math::similarity::Similarity;
use crate::math::vector::splat;
use crate::simd::{AlignedVec, Lanes, MAX_WIDTH};

/// The memory of a [`Hierarchy`].
#[derive(Clone, Debug, Default)]
pub(super) struct Transforms {
    /// The group's [`Locals`](super::locals::Locals).
    pub locals: AlignedVec,
    turns: AlignedVec,
    models: AlignedVec,
}

impl Transforms {
    pub fn heap_bytes(&self) -> usize {
        self.locals.heap_bytes() + self.turns.heap_bytes() + self.models.heap_bytes()
    }
}

/// A local transform for each joint, and a model one for each slot of a plan.
pub(super) trait Hierarchy<'a, L: Lanes> {
    fn new(plan: &'a Plan, scratch: &'a mut Transforms) -> Self;

    /// Call it before the first output.
    fn set_roots(&mut self, roots: Matrix<L>);

    /// Takes an output's own steps, and gives `put` each row of its matrix with that row's number. Few
    /// values are held at a time that way.
    fn rows(&mut self, output: &Output, steps: &[Step], put: impl FnMut(usize, [L; 4]));

    #[inline(always)]
    fn matrix(&mut self, output: &Output, steps: &[Step]) -> Matrix<L> {
        let mut matrix = [[L::splat(0.0); 4]; 3];
        self.rows(
            output,
            steps,
            #[inline(always)]
            |row, values| matrix[row] = values,
        );
        matrix
    }

    #[inline(always)]
    fn similarity(&mut self, output: &Output, steps: &[Step]) -> Similarity<L> {
        Similarity::of_matrix(self.matrix(output, steps))
    }
}

/// A loop that is sure to be unrolled.
#[inline(always)]
fn each_row(mut visit: impl FnMut(usize)) {
    visit(0);
    visit(1);
    visit(2);
}

/// Gives `put` the rows of `matrix * offset`.
#[inline(always)]
fn put_product<L: Lanes>(matrix: &Matrix<L>, offset: &Affine, mut put: impl FnMut(usize, [L; 4])) {
    let offset = splat_matrix(offset.rows());
    each_row(
        #[inline(always)]
        |row| put(row, row_times(&matrix[row], &offset)),
    );
}

pub(super) struct Matrices<'a, L> {
    locals: &'a [Matrix<L>],
    models: &'a mut [Matrix<L>],
}

impl<'a, L: Lanes> Hierarchy<'a, L> for Matrices<'a, L> {
    #[inline(always)]
    fn new(plan: &'a Plan, scratch: &'a mut Transforms) -> Self {
        let locals = scratch.locals.view_mut(plan.rig.skeleton.joint_count());
        Self { locals, models: scratch.models.view_mut(plan.slot_count) }
    }

    #[inline(always)]
    fn set_roots(&mut self, roots: Matrix<L>) {
        self.models[Plan::ROOT_SLOT as usize] = roots;
    }

    #[inline(always)]
    fn rows(&mut self, output: &Output, steps: &[Step], mut put: impl FnMut(usize, [L; 4])) {
        for step in steps {
            let (parent, slot) = (step.parent as usize, step.slot as usize);
            let local = &self.locals[step.joint as usize];
            // Row by row, which needs few registers and lets a child take its parent's slot.
            for row in 0..3 {
                self.models[slot][row] = row_times(&self.models[parent][row], local);
            }
        }
        let model = &self.models[output.slot as usize];
        match &output.offset {
            Some(offset) => put_product(model, offset, put),
            None => each_row(
                #[inline(always)]
                |row| put(row, model[row]),
            ),
        }
    }
}

/// A bind frame's rotation, of any length; twice its scale over the square of that length; and its scale.
type Turn<L> = [L; 6];

/// Rotations and scales are multiplied first, for all joints. One joint's are a long chain of
/// operations that wait for each other, and in a short loop several joints' overlap.
pub(super) struct Quaternions<'a, L> {
    plan: &'a Plan,
    locals: &'a [LocalFrame<L>],
    /// One for each joint, and then the root's.
    turns: &'a mut [Turn<L>],
    models: &'a mut [Matrix<L>],
}

impl<L: Lanes> Quaternions<'_, L> {
    #[inline(always)]
    fn normalize(&mut self, joint: usize) {
        let [x, y, z, w, n, scale] = &mut self.turns[joint];
        *n = (*scale + *scale) / dot(&[*x, *y, *z, *w], &[*x, *y, *z, *w]);
    }

    /// Leaves a joint's bind frame in its slot, and gives `put` its rows as they come.
    #[inline(always)]
    fn step(&mut self, step: &Step, mut put: impl FnMut(usize, [L; 4])) {
        let (parent, slot, joint) = (step.parent as usize, step.slot as usize, step.joint as usize);
        assert!(parent < self.models.len() && slot < self.models.len());
        let ([_, shift], [x, y, z, w, n, scale]) = (self.locals[joint], self.turns[joint]);
        let axes = scaled_matrix(&[x, y, z, w], [n, scale], &[n; 3]);
        each_row(
            #[inline(always)]
            |row| {
                let place = moved(&self.models[parent][row], [shift[0], shift[1], shift[2]]);
                self.models[slot][row] = [axes[row][0], axes[row][1], axes[row][2], place];
                put(row, self.models[slot][row]);
            },
        );
    }
}

impl<'a, L: Lanes> Hierarchy<'a, L> for Quaternions<'a, L> {
    #[inline(always)]
    fn new(plan: &'a Plan, scratch: &'a mut Transforms) -> Self {
        let joints = plan.rig.skeleton.joint_count();
        Self {
            plan,
            locals: scratch.locals.view_mut(joints),
            turns: scratch.turns.view_mut(joints + 1),
            models: scratch.models.view_mut(plan.slot_count),
        }
    }

    #[inline(always)]
    fn set_roots(&mut self, roots: Matrix<L>) {
        self.models[Plan::ROOT_SLOT as usize] = roots;
        let Similarity { rotation: [x, y, z, w], scale, .. } = Similarity::of_matrix(roots);
        self.turns[self.locals.len()] = [x, y, z, w, scale + scale, scale];
        // Each division comes a turn late, when its operands are ready.
        let mut previous = self.locals.len();
        for &[joint, parent] in &self.plan.by_depth {
            self.normalize(std::mem::replace(&mut previous, joint as usize));
            let [x, y, z, w, _, scale] = self.turns[parent as usize];
            let [turn, [.., growth]] = &self.locals[joint as usize];
            let own = &mut self.turns[joint as usize];
            [own[0], own[1], own[2], own[3]] = quat_product(&[x, y, z, w], turn);
            own[5] = scale * *growth;
        }
        self.normalize(previous);
    }

    #[inline(always)]
    fn rows(&mut self, output: &Output, steps: &[Step], mut put: impl FnMut(usize, [L; 4])) {
        if let ([step], Offset::Shift(by)) = (steps, &output.from_frame) {
            let by = &splat(*by);
            return self.step(
                step,
                #[inline(always)]
                |row, values| put(row, shifted(values, by)),
            );
        }
        for step in steps {
            self.step(step, |_, _| ());
        }
        let model = &self.models[output.slot as usize];
        match &output.from_frame {
            Offset::Shift(by) => each_row(
                #[inline(always)]
                |row| put(row, shifted(model[row], &splat(*by))),
            ),
            Offset::Matrix(offset) => put_product(model, offset, put),
        }
    }

    #[inline(always)]
    fn similarity(&mut self, output: &Output, steps: &[Step]) -> Similarity<L> {
        if let Offset::Matrix(_) = output.from_frame {
            return Similarity::of_matrix(self.matrix(output, steps));
        }
        let [x, y, z, w, _, scale] = self.turns[output.joint as usize];
        let unit = L::splat(1.0) / dot(&[x, y, z, w], &[x, y, z, w]).sqrt();
        let [[.., a], [.., b], [.., c]] = self.matrix(output, steps);
        Similarity {
            rotation: [x * unit, y * unit, z * unit, w * unit],
            translation: [a, b, c],
            scale,
        }
    }
}

/// One row of a matrix times a translation.
#[inline(always)]
fn shifted<L: Lanes>(row @ [x, y, z, _]: [L; 4], by: &[L; 3]) -> [L; 4] {
    [x, y, z, moved(&row, *by)]
}

/// One row of a matrix times a point.
#[inline(always)]
fn moved<L: Lanes>(row: &[L; 4], [x, y, z]: [L; 3]) -> L {
    (row[0] * x + row[1] * y) + (row[2] * z + row[3])
}

/// The roots of some characters, one in each lane.
#[inline(always)]
pub(super) fn gather_roots<L: Lanes>(requests: &[PoseRequest<'_>]) -> Matrix<L> {
    let mut lanes = [&Affine::IDENTITY; MAX_WIDTH];
    for (lane, &PoseRequest { states, row, .. }) in lanes.iter_mut().zip(requests) {
        *lane = &states.roots[row];
    }
    Affine::gather(
        #[inline(always)]
        |lane| lanes[lane],
    )
}
