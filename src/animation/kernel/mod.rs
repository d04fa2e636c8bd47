//! Posing a crowd, one group of 4, 8 or 16 characters at a time.
//!
//! 1. [`source`]: each character samples the channels that its clips move, since each reads its
//!    own keys, into its place in a table of quads.
//! 2. [`mix`]: the channels that may have changed since the last group are transposed, so that
//!    lanes are characters, then blended and made into local matrices.
//! 3. [`walk`]: the joints are multiplied down the hierarchy, where a parent is a plain index,
//!    and by their inverse binds.
//! 4. [`output`]: every few joints, the matrices are transposed back and written as whole cache
//!    lines, so that memory is busy while the next are computed.
//!
//! Work is skipped only where doing it would give the same bits, so a character's matrices never
//! depend on who shares its group.

mod mix;
mod output;
mod plan;
mod rig;
mod scratch;
mod source;
mod walk;

use super::{PaletteOptions, Playback, Space};
use crate::math::Affine;
use crate::simd::{Kernel, Lanes, MAX_WIDTH};
pub(super) use plan::Plan;
pub(super) use rig::Rig;
pub(super) use scratch::Scratch;

/// One channel of a group, in either orientation: see [`Lanes::transpose_quads`].
type Channel<L> = [L; 4];

/// Poses the living characters among some rows. All columns start at the same row.
pub(super) struct PoseRows<'a> {
    pub rig: &'a Rig,
    pub plan: &'a Plan,
    pub options: PaletteOptions,
    /// Seconds to advance by first.
    pub dt: Option<f32>,
    /// Whether to write past the caches.
    pub stream: bool,
    pub alive: &'a [u64],
    pub roots: &'a [Affine],
    pub playbacks: &'a mut [Playback],
    pub out: &'a mut [f32],
    pub scratch: &'a mut Scratch,
}

impl Kernel for PoseRows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { rig, plan, options, dt, stream, alive, roots, playbacks, out, scratch } = self;
        let stride = out.len() / roots.len();
        let mut living = out
            .chunks_exact_mut(stride)
            .enumerate()
            .filter(|(row, _)| alive[row / 64] >> (row % 64) & 1 == 1)
            .peekable();
        crate::simd::streaming(
            #[inline(always)]
            |streamer| {
                while living.peek().is_some() {
                    let mut rows = [0; MAX_WIDTH];
                    let mut palettes = output::Palettes::new(stream.then_some(streamer));
                    for (lane, (row, palette)) in living.by_ref().take(L::WIDTH).enumerate() {
                        rows[lane] = row;
                        palettes.push(palette);
                        if let Some(dt) = dt {
                            rig.advance(&mut playbacks[row], dt);
                        }
                    }
                    let rows = &rows[..palettes.len()];
                    L::outline(mix::Mix { rig, playbacks, rows, scratch });
                    let roots = (options.space == Space::World).then_some(roots);
                    let layout = options.layout;
                    let palettes = &mut palettes;
                    L::outline(walk::Walk { rig, plan, layout, roots, rows, scratch, palettes });
                }
            },
        );
    }
}
