//! From a group's local matrices to its palettes.

use super::output::{Palettes, Window};
use super::{Plan, Scratch, Subject};
use crate::animation::Layout;
use crate::math::Affine;
use crate::math::formula::{Matrix, element, row_times, splat_matrix};
use crate::simd::{Kernel, Lanes, MAX_WIDTH};

/// Follows a plan for some characters, whose local matrices are in `scratch`.
pub(super) struct Walk<'a, 'out> {
    pub plan: &'a Plan,
    pub layout: Layout,
    /// Whether their roots are multiplied in.
    pub in_world: bool,
    pub subjects: &'a [Subject<'a>],
    pub scratch: &'a mut Scratch,
    pub palettes: &'a mut Palettes<'out>,
}

impl Kernel for Walk<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        match self.layout {
            Layout::RowMajor3x4 => self.walk::<L, 3, true>(),
            Layout::ColumnMajor3x4 => self.walk::<L, 3, false>(),
            Layout::ColumnMajor4x4 => self.walk::<L, 4, false>(),
        }
    }
}

impl Walk<'_, '_> {
    /// A matrix takes `QUADS` quads, which is also how many of its rows are written.
    #[inline(always)]
    fn walk<L: Lanes, const QUADS: usize, const ROW_MAJOR: bool>(self) {
        let Self { plan, in_world, subjects, scratch, palettes, .. } = self;
        let locals = &*scratch.locals.view_mut::<Matrix<L>>(plan.rig.skeleton.joint_count());
        let models = scratch.models.view_mut::<Matrix<L>>(plan.slot_count);
        if in_world {
            gather_roots(subjects, &mut models[Plan::ROOT_SLOT as usize]);
        }
        let mut window = Window::<L>::new(&mut scratch.window);
        let mut done = 0;
        let batches = plan.outputs.chunks(Window::<L>::MATRICES);
        let last = batches.len() - 1;
        for (batch, outputs) in batches.enumerate() {
            for (at, output) in outputs.iter().enumerate() {
                for step in &plan.steps[done..output.steps_before as usize] {
                    let (parent, slot) = (step.parent as usize, step.slot as usize);
                    let local = &locals[step.joint as usize];
                    if step.parent == Plan::ROOT_SLOT && !in_world {
                        models[slot] = *local;
                        continue;
                    }
                    // Row by row, which needs few registers and lets a child take its parent's slot.
                    for row in 0..3 {
                        models[slot][row] = row_times(&models[parent][row], local);
                    }
                }
                done = output.steps_before as usize;
                let model = &models[output.slot as usize];
                match &output.offset {
                    Some(bind) => {
                        let bind = splat_matrix(bind.rows());
                        window.put::<QUADS, ROW_MAJOR>(
                            at,
                            #[inline(always)]
                            |row, column| element(&model[row], &bind, column),
                        );
                    }
                    None => window.put::<QUADS, ROW_MAJOR>(
                        at,
                        #[inline(always)]
                        |row, column| model[row][column],
                    ),
                }
            }
            palettes.write::<L, QUADS>(&mut window, batch == 0, batch == last);
        }
    }
}

/// Puts the roots of some characters in `matrix`, one in each lane. Spare lanes repeat the last.
#[inline(always)]
pub(super) fn gather_roots<L: Lanes>(subjects: &[Subject<'_>], matrix: &mut Matrix<L>) {
    let mut lanes = [&Affine::IDENTITY; MAX_WIDTH];
    for lane in 0..L::WIDTH {
        let Subject { states, row, .. } = subjects[lane.min(subjects.len() - 1)];
        lanes[lane] = &states.roots[row];
    }
    for (row, components) in matrix.iter_mut().enumerate() {
        for vector in 0..4 {
            components[vector] = L::from_quads(
                #[inline(always)]
                |quad| lanes[quad * 4 + vector].rows()[row],
            );
        }
        *components = L::transpose_quads(*components);
    }
}
