//! From a group's local matrices to its palettes.

use super::output::{Palettes, Writer};
use super::plan::Step;
use super::{Layout, Plan, PoseRequest, Scratch};
use crate::math::Affine;
use crate::math::formula::{Matrix, element, multiply, row_times, splat_matrix};
use crate::simd::{AlignedVec, Kernel, Lanes, MAX_WIDTH};

/// Follows a plan for some characters, whose local matrices are in `scratch`.
pub(super) struct Walk<'a, 'out> {
    pub plan: &'a Plan,
    pub layout: Layout,
    /// Whether their roots are multiplied in.
    pub in_world: bool,
    pub requests: &'a [PoseRequest<'a>],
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
        let Self { plan, in_world, requests, scratch, palettes, .. } = self;
        let mut hierarchy = Hierarchy::<L>::new(plan, &mut scratch.locals, &mut scratch.models);
        if in_world {
            gather_roots(requests, &mut hierarchy.models[Plan::ROOT_SLOT as usize]);
        }
        let mut writer = Writer::<L>::new(&mut scratch.window, palettes);
        let mut steps = &plan.steps[..];
        for output in &plan.outputs {
            let own;
            (own, steps) = steps.split_at(output.steps as usize);
            if let ([step], Some(bind)) = (own, &output.offset)
                && L::WIDTH == MAX_WIDTH
                && ROW_MAJOR
                && (in_world || step.parent != Plan::ROOT_SLOT)
            {
                // Sixteen lanes come with the registers to go from one product to the other in.
                let Hierarchy { locals, models } = &mut hierarchy;
                let model = multiply(&models[step.parent as usize], &locals[step.joint as usize]);
                if output.is_read_again {
                    models[step.slot as usize] = model;
                }
                let bind = splat_matrix(bind.rows());
                writer.put(row_times(&model[0], &bind));
                writer.put(row_times(&model[1], &bind));
                writer.put(row_times(&model[2], &bind));
                continue;
            }
            hierarchy.follow(own, in_world);
            let model = &hierarchy.models[output.slot as usize];
            match &output.offset {
                Some(bind) => {
                    let bind = splat_matrix(bind.rows());
                    put_matrix::<L, QUADS, ROW_MAJOR>(
                        &mut writer,
                        #[inline(always)]
                        |row, column| element(&model[row], &bind, column),
                    );
                }
                None => put_matrix::<L, QUADS, ROW_MAJOR>(
                    &mut writer,
                    #[inline(always)]
                    |row, column| model[row][column],
                ),
            }
        }
        writer.finish();
    }
}

/// A group's matrices: a local one for each joint, and a model one for each slot.
pub(super) struct Hierarchy<'a, L> {
    pub locals: &'a [Matrix<L>],
    pub models: &'a mut [Matrix<L>],
}

impl<'a, L: Lanes> Hierarchy<'a, L> {
    #[inline(always)]
    pub fn new(plan: &Plan, locals: &'a mut AlignedVec, models: &'a mut AlignedVec) -> Self {
        let locals = locals.view_mut(plan.rig.skeleton.joint_count());
        Self { locals, models: models.view_mut(plan.slot_count) }
    }

    /// Leaves each step's model matrix in its slot.
    #[inline(always)]
    pub fn follow(&mut self, steps: &[Step], in_world: bool) {
        for step in steps {
            let (parent, slot) = (step.parent as usize, step.slot as usize);
            let local = &self.locals[step.joint as usize];
            if step.parent == Plan::ROOT_SLOT && !in_world {
                self.models[slot] = *local;
                continue;
            }
            // Row by row, which needs few registers and lets a child take its parent's slot.
            for row in 0..3 {
                self.models[slot][row] = row_times(&self.models[parent][row], local);
            }
        }
    }
}

/// Elements are asked for by row and column in the order of memory, so that only four are held at
/// a time.
#[inline(always)]
fn put_matrix<L: Lanes, const QUADS: usize, const ROW_MAJOR: bool>(
    writer: &mut Writer<L>,
    element: impl Fn(usize, usize) -> L,
) {
    for quad in 0..QUADS {
        let mut components = [L::splat(0.0); 4];
        for component in 0..4 {
            let index = quad * 4 + component;
            let place = if ROW_MAJOR { (quad, component) } else { (index % QUADS, index / QUADS) };
            components[component] = match place {
                (3, column) => L::splat(if column == 3 { 1.0 } else { 0.0 }),
                (row, column) => element(row, column),
            };
        }
        writer.put(components);
    }
}

/// Puts the roots of some characters in `matrix`, one in each lane. Spare lanes repeat the last.
#[inline(always)]
pub(super) fn gather_roots<L: Lanes>(requests: &[PoseRequest<'_>], matrix: &mut Matrix<L>) {
    let mut lanes = [&Affine::IDENTITY; MAX_WIDTH];
    for lane in 0..L::WIDTH {
        let PoseRequest { states, row, .. } = requests[lane.min(requests.len() - 1)];
        lanes[lane] = &states.roots[row];
    }
    for (row, components) in matrix.iter_mut().enumerate() {
        *components = L::gather(
            #[inline(always)]
            |at| lanes[at % L::QUADS * 4 + at / L::QUADS].rows()[row],
        );
    }
}
