//! Shared poses: a crowd's clips, baked once into a table of palettes.
//!
//! A *strip* is some frames that are spread evenly from a clip's start to its end. Matrices that are
//! blended in a straight line shorten a limb that turns far, so blend spaces also have strips of their own
//! between their clips.

mod bake;
mod record;

use std::sync::Arc;

use super::Instance;
use crate::Executor;
use crate::animation::assets::blend_space::ShortLine;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{CrowdError, SocketId};
use crate::animation::pose::Matrices;
use crate::heap::flat;
use crate::math::Affine;

/// How shared poses are baked. The default is 30 frames a second, in at most 64 MiB and 8,192 frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SharingOptions {
    rate: f32,
    max_bytes: usize,
    max_frames: u16,
}

impl Default for SharingOptions {
    fn default() -> Self {
        Self { rate: 30.0, max_bytes: 64 << 20, max_frames: 8192 }
    }
}

impl SharingOptions {
    /// At least this many frames for each second of a clip, where the limits allow.
    #[must_use]
    pub fn with_rate(self, frames_a_second: f32) -> Self {
        Self { rate: frames_a_second, ..self }
    }

    /// The most bytes of matrices. To keep within it, the longest clips get fewer frames.
    #[must_use]
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// The same for the number of frames, which is a texture's height.
    #[must_use]
    pub fn with_max_frames(self, max_frames: u16) -> Self {
        Self { max_frames, ..self }
    }
}

/// A table of frames, each a palette in model space that is followed by the crowd's sockets.
///
/// Upload [`SharedPoses::matrices`] as a buffer, or as a texture of four floats a texel that is three
/// texels wide for each matrix of a frame and has a row for each frame.
#[derive(Clone, Debug)]
pub struct SharedPoses {
    matrices: Vec<Affine>,
    palette_len: usize,
    sockets: Vec<SocketId>,
    revision: u64,
    rest: Strip,
    /// For each clip and blend space.
    ladders: Vec<Ladder>,
    spans: Vec<Span>,
    /// Those of all ladders, one after another. The last of each comes twice.
    rungs: Vec<Strip>,
    /// One for the middle of each edge of a plane, sorted by the indices of its clips, the lower first.
    middles: Vec<([usize; 2], Strip)>,
}

#[derive(Clone, Copy, Debug)]
struct Strip {
    /// Its first frame, in 256ths.
    first: u32,
    /// From there to its last, in 256ths of a frame, less one.
    length: f32,
}

/// The strips of a line: one for each clip, and [`RUNGS`]` - 1` between each two. A clip's has one, and
/// a plane's none.
#[derive(Clone, Copy, Debug)]
struct Ladder {
    line: Option<ShortLine>,
    /// It has a [`Span`] for each number of its clips that a value can have at or below it.
    first_span: usize,
    /// A time's phase is `(time - start) * pace`.
    start: f32,
    pace: f32,
}

/// A value is `(value - low) * scale` rungs above the one at `rung`.
#[derive(Clone, Copy, Debug)]
struct Span {
    low: f32,
    scale: f32,
    rung: usize,
}

/// The steps from one clip of a line to the next.
const RUNGS: usize = 4;

impl SharedPoses {
    /// All frames, one after another, as row-major 3x4 matrices.
    pub fn matrices(&self) -> &[Affine] {
        &self.matrices
    }

    /// The matrices of one frame.
    pub fn stride(&self) -> usize {
        self.palette_len + self.sockets.len()
    }

    /// How many frames there are.
    pub fn frame_count(&self) -> usize {
        self.matrices.len() / self.stride().max(1)
    }

    /// Which matrix of a frame is a socket's, if the crowd had that when this was baked.
    pub fn socket_matrix(&self, socket: SocketId) -> Option<usize> {
        Some(self.palette_len + self.sockets.iter().position(|&own| own == socket)?)
    }

    /// It rises each time that the crowd bakes a table, which must then be uploaded again.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// One matrix of an instance's palette, in world space, as a shader finds it. `None` if the table has
    /// no such matrix or frames.
    pub fn blend(&self, instance: &Instance, matrix: usize) -> Option<Affine> {
        let mut sum = [[0.0; 4]; 3];
        for (frame, way, weight) in instance.samples() {
            for (frame, share) in [(frame, 1.0 - way), (frame + 1, way)] {
                let own =
                    self.matrices.chunks_exact(self.stride().max(1)).nth(frame)?.get(matrix)?;
                for (sum, value) in sum.as_flattened_mut().iter_mut().zip(own.rows().as_flattened())
                {
                    *sum += value * share * weight;
                }
            }
        }
        Some(instance.root * Affine::from_rows(sum))
    }

    fn heap_bytes(&self) -> usize {
        let strips =
            flat(&self.ladders) + flat(&self.spans) + flat(&self.rungs) + flat(&self.middles);
        size_of::<([usize; 2], Self)>() + flat(&self.matrices) + flat(&self.sockets) + strips
    }
}

/// A crowd's table, once it has been needed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sharing {
    pub options: SharingOptions,
    pub table: Option<Arc<SharedPoses>>,
    /// That of the latest table, which may have been the crowd's that this one has replaced.
    pub revision: u64,
    /// What that was baked from: the options, the matrices, and the assets' revision, clips and sockets.
    source: Option<(SharingOptions, Matrices, u64, usize, usize)>,
}

impl Sharing {
    /// Bakes the table, unless it is up to date. A palette of `matrices` has `palette_len` of them.
    pub fn refresh(
        &mut self,
        assets: &Assets,
        (matrices, palette_len): (Matrices, usize),
        executor: &Executor,
    ) -> Result<&Arc<SharedPoses>, CrowdError> {
        let source = Some((
            self.options,
            matrices,
            assets.revision,
            assets.clips.len(),
            assets.sockets.len(),
        ));
        if self.source != source {
            let revision = self.revision + 1;
            let table = bake::bake(assets, (matrices, palette_len), self.options, executor)?;
            self.revision = revision;
            (self.table, self.source) = (Some(Arc::new(SharedPoses { revision, ..table })), source);
        }
        Ok(self.table.as_ref().expect("it has a source"))
    }

    /// Its next table has a later revision than any of `old`, whose options it takes unless it has some of its own.
    pub fn take_over(&mut self, old: &Self) {
        let options =
            if self.options == SharingOptions::default() { old.options } else { self.options };
        *self = Self { options, revision: self.revision.max(old.revision), ..Self::default() };
    }

    pub fn heap_bytes(&self) -> usize {
        self.table.as_ref().map_or(0, |table| table.heap_bytes() / Arc::strong_count(table))
    }
}
