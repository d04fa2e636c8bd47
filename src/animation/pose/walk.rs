//! From a group's local transforms to its palettes.

use super::hierarchy::{Hierarchy, Matrices, Quaternions, gather_roots};
use super::locals::Form;
use super::output::{Ends, Palettes, Writer};
use super::{Layout, Plan, PoseRequest, Scratch};
use crate::math::Affine;
use crate::math::formula::splat_matrix;
use crate::math::similarity::Similarity;
use crate::simd::{Kernel, Lanes};

/// Follows a plan for some characters, whose local transforms are in `scratch`.
pub(super) struct Walk<'a, 'out> {
    pub plan: &'a Plan,
    /// Whether their roots are multiplied in.
    pub in_world: bool,
    pub requests: &'a [PoseRequest<'a>],
    pub scratch: &'a mut Scratch,
    pub palettes: Palettes<'a, 'out>,
}

impl Walk<'_, '_> {
    #[inline(always)]
    pub fn run<L: Lanes>(self, layout: Layout) {
        match layout {
            Layout::RowMajor3x4 => L::outline(In::<{ Layout::RowMajor3x4 as u8 }>(self)),
            Layout::ColumnMajor3x4 => L::outline(In::<{ Layout::ColumnMajor3x4 as u8 }>(self)),
            Layout::ColumnMajor4x4 => L::outline(In::<{ Layout::ColumnMajor4x4 as u8 }>(self)),
            Layout::Similarity => L::outline(In::<{ Layout::Similarity as u8 }>(self)),
        }
    }
}

/// A walk that is compiled for one layout.
struct In<'a, 'out, const LAYOUT: u8>(Walk<'a, 'out>);

impl<const LAYOUT: u8> Kernel for In<'_, '_, LAYOUT> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        match self.0.scratch.form {
            Form::Quaternions => self.walk::<L, Quaternions<L>>(),
            Form::Matrices => self.walk::<L, Matrices<L>>(),
        }
    }
}

impl<'a, const LAYOUT: u8> In<'a, '_, LAYOUT> {
    #[inline(always)]
    fn walk<L: Lanes, H: Hierarchy<'a, L>>(self) {
        let Walk { plan, in_world, requests, scratch, palettes } = self.0;
        let mut hierarchy = H::new(plan, &mut scratch.transforms);
        hierarchy.set_roots(match in_world {
            true => gather_roots(requests),
            false => splat_matrix(Affine::IDENTITY.rows()),
        });
        let (mut writer, mut ends) = (Writer::<L>::new(&mut scratch.window), Ends::new(palettes));
        let mut lines = ends.cut::<L>();
        let mut steps = &plan.steps[..];
        for output in &plan.outputs {
            writer.send(&mut lines);
            let own = output.own(&mut steps);
            if LAYOUT == Layout::RowMajor3x4 as u8 {
                hierarchy.rows(
                    output,
                    own,
                    #[inline(always)]
                    |_, row| writer.put(row),
                );
            } else if LAYOUT == Layout::Similarity as u8 {
                let Similarity { rotation, translation: [x, y, z], scale } =
                    hierarchy.similarity(output, own);
                writer.put(rotation);
                writer.put([x, y, z, scale]);
            } else if LAYOUT == Layout::ColumnMajor3x4 as u8 {
                let [x, y, z] = hierarchy.matrix(output, own);
                writer.put([x[0], y[0], z[0], x[1]]);
                writer.put([y[1], z[1], x[2], y[2]]);
                writer.put([z[2], x[3], y[3], z[3]]);
            } else {
                let [x, y, z] = hierarchy.matrix(output, own);
                for column in 0..4 {
                    writer.put([x[column], y[column], z[column], L::splat(f32::from(column == 3))]);
                }
            }
        }
        writer.send(&mut lines);
        writer.finish(&mut ends);
    }
}
