//! From a group's local pose to its matrices.

use super::output::{Palettes, Window};
use super::plan::Step;
use super::{Channel, Plan, Rig, Scratch};
use crate::animation::Layout;
use crate::animation::clip::channel;
use crate::math::Affine;
use crate::math::formula::{Matrix, multiply, rigid_matrix, scale_columns, splat_matrix};
use crate::simd::{Kernel, Lanes, Quad};

/// Follows a plan for the characters in `rows`, whose pose is in `scratch`.
pub(super) struct Walk<'a, 'out> {
    pub rig: &'a Rig,
    pub plan: &'a Plan,
    pub layout: Layout,
    /// The column of root transforms, for world space.
    pub roots: Option<&'a [Affine]>,
    pub rows: &'a [usize],
    pub scratch: &'a mut Scratch,
    pub palettes: &'a mut Palettes<'out>,
}

impl Kernel for Walk<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        match self.layout {
            Layout::RowMajor3x4 => self.walk::<L, 3>(
                #[inline(always)]
                |rows| rows,
            ),
            Layout::ColumnMajor3x4 => self.walk::<L, 3>(
                #[inline(always)]
                |[x, y, z]| {
                    [[x[0], y[0], z[0], x[1]], [y[1], z[1], x[2], y[2]], [z[2], x[3], y[3], z[3]]]
                },
            ),
            Layout::ColumnMajor4x4 => self.walk::<L, 4>(
                #[inline(always)]
                |[x, y, z]| {
                    let (zero, one) = (L::splat(0.0), L::splat(1.0));
                    [
                        [x[0], y[0], z[0], zero],
                        [x[1], y[1], z[1], zero],
                        [x[2], y[2], z[2], zero],
                        [x[3], y[3], z[3], one],
                    ]
                },
            ),
        }
    }
}

impl Walk<'_, '_> {
    /// `arrange` puts a matrix's elements in the order of memory, as `QUADS` quads.
    #[inline(always)]
    fn walk<L: Lanes, const QUADS: usize>(
        self,
        arrange: impl Fn(Matrix<L>) -> [Channel<L>; QUADS],
    ) {
        let Self { rig, plan, roots, rows, scratch, palettes, .. } = self;
        let pose =
            scratch.pose.view_mut::<[Channel<L>; channel::PER_JOINT]>(rig.skeleton.joint_count());
        let models = scratch.models.view_mut::<Matrix<L>>(plan.slot_count);
        if let Some(roots) = roots {
            models[Plan::ROOT_SLOT as usize] = gather(roots, rows);
        }
        let mut window = Window::<L>::new();
        let mut done = 0;
        for outputs in plan.outputs.chunks(Window::<L>::MATRICES) {
            for (at, output) in outputs.iter().enumerate() {
                for step in &plan.steps[done..output.steps_before as usize] {
                    let local = local_matrix(rig, step, pose, &scratch.touched);
                    if step.parent == Plan::ROOT_SLOT && roots.is_none() {
                        models[step.slot as usize] = local;
                    } else {
                        models[step.slot as usize] =
                            multiply(&models[step.parent as usize], &local);
                    }
                }
                done = output.steps_before as usize;
                let model = &models[output.slot as usize];
                match &output.inverse_bind {
                    Some(bind) => {
                        window.put(at, arrange(multiply(model, &splat_matrix(bind.rows()))))
                    }
                    None => window.put(at, arrange(*model)),
                }
            }
            palettes.write::<L, QUADS>(&mut window, outputs.len());
        }
        palettes.finish(&window);
    }
}

#[inline(always)]
fn local_matrix<L: Lanes>(
    rig: &Rig,
    step: &Step,
    pose: &[[Channel<L>; channel::PER_JOINT]],
    touched: &[u64],
) -> Matrix<L> {
    let joint = step.joint as usize;
    let channels = &pose[joint];
    let mut local = rigid_matrix(&channels[channel::ROTATION], &channels[channel::TRANSLATION]);
    let scale = joint * channel::PER_JOINT + channel::SCALE;
    if step.scaled_at_rest || touched[scale / 64] >> (scale % 64) & 1 == 1 {
        scale_columns(&mut local, &channels[channel::SCALE]);
    }
    if step.sheared
        && let Some(shear) = rig.skeleton.shear(joint)
    {
        local = multiply(&local, &splat_matrix(shear.rows()));
    }
    local
}

/// The matrices of some rows, one in each lane. Spare lanes are zero.
#[inline(always)]
fn gather<L: Lanes>(column: &[Affine], rows: &[usize]) -> Matrix<L> {
    let mut matrix = [[L::splat(0.0); 4]; 3];
    for (index, quads) in matrix.iter_mut().enumerate() {
        for (lane, &row) in rows.iter().enumerate() {
            bytemuck::cast_slice_mut::<L, Quad>(quads)[L::quad_index(lane)] =
                column[row].rows()[index];
        }
        *quads = L::transpose_quads(*quads);
    }
    matrix
}
