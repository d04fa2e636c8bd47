//! Posing a crowd, one group of 4, 8 or 16 characters at a time.
//!
//! 1. [`order`]: characters that do alike things are put in the same groups.
//! 2. [`source`]: each character samples the channels that its clips move, since each reads its
//!    own keys, into its place in a table of quads.
//! 3. [`mix`]: the channels that may have changed since the last group are transposed, so that
//!    lanes are characters, then blended and made into [`locals`]. More than two clips, or any
//!    [`layers`], go by way of a [`stack`], as do the few fades that must keep to their [`arcs`].
//! 4. [`ik`]: chains and overrides change some of those.
//! 5. [`walk`]: the joints are multiplied down the [`hierarchy`], where a parent is a plain index. Most
//!    characters' are quaternions between bind [`frames`], and the others' matrices.
//! 6. [`output`]: as they come, the matrices are transposed back and written as whole cache
//!    lines, so that memory is busy while the next are computed.
//! 7. [`sockets`]: any that are wanted too are taken from the same matrices.
//!
//! Work is skipped only where doing it would give the same bits, so a character's matrices never
//! depend on who shares its group. Sockets and hit boxes take the same way with a smaller [`plan`].

mod arcs;
mod blend_list;
mod frames;
mod hierarchy;
mod ik;
mod layers;
mod locals;
mod mix;
pub(super) mod model_space;
pub(super) mod morphs;
mod order;
mod output;
mod palette;
mod parts;
mod plan;
mod poser;
mod request;
mod rig;
mod scratch;
mod sockets;
mod source;
mod stack;
mod walk;

use self::locals::Form;
use self::order::SortKey;
pub use self::palette::{Layout, Matrices, PaletteOptions, Placement, Space};
pub(crate) use self::parts::collapse_parts;
use self::plan::Plan;
pub(crate) use self::plan::{Outputs, SocketBits};
pub(crate) use self::poser::{Job, Poser};
pub(crate) use self::request::PoseRequest;
use self::rig::Rig;
use self::scratch::Scratch;
use crate::math::Affine;
use crate::simd::{Kernel, Lanes, MAX_WIDTH, Quad};

/// One channel of a group, in either orientation: see [`Lanes::transpose_quads`].
type Channel<L> = [L; 4];

/// Places mostly follow rows, so this many on is who will be wanted by the time that memory answers.
const ROWS_AHEAD: usize = 12;

/// Poses the requests of some neighbouring places of the output.
struct PosePlaces<'a, 'job> {
    job: Job<'job>,
    /// One for each joint set, as is `scratch`.
    plans: &'a [Plan],
    scratch: &'a mut [[Scratch; Form::ALL.len()]],
    /// Whether to write past the caches.
    stream: bool,
    first_place: usize,
    stride: usize,
    out: &'a mut [f32],
    /// For the same places, if the plans have sockets.
    sockets: &'a mut [Affine],
}

impl Kernel for PosePlaces<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        // A few characters should not pay for clearing a large batch.
        if self.out.len() <= MAX_WIDTH * self.stride {
            self.pose::<L, MAX_WIDTH>();
        } else {
            self.pose::<L, { SortKey::BATCH }>();
        }
    }
}

impl PosePlaces<'_, '_> {
    #[inline(always)]
    fn pose<L: Lanes, const BATCH: usize>(self) {
        let Self { job, plans, scratch, stream, first_place, stride, out, sockets } = self;
        let mut places = out.as_chunks_mut().0.chunks_exact_mut(stride / 4).enumerate();
        let mut batch = [const { None }; BATCH];
        let mut next = 0;
        let mut batch_places = [0; BATCH];
        let mut turns = [SortKey::default(); BATCH];
        crate::simd::streaming(
            #[inline(always)]
            |streamer| loop {
                let mut count = 0;
                while count < BATCH
                    && let Some((place, out)) = places.nth(job.gap(first_place + next))
                {
                    next = place + 1;
                    if let Some(request) = (job.request)(first_place + place) {
                        if job.is_wanted(first_place + place + ROWS_AHEAD) {
                            request.states.prefetch(request.row + ROWS_AHEAD);
                        }
                        turns[count] = SortKey::new(&job, &plans[request.joints], request, count);
                        batch[count] = Some((request, out));
                        batch_places[count] = place;
                        count += 1;
                    }
                }
                turns[..count].sort_unstable();
                let runs = turns[..count].chunk_by(|a, b| a.goes_with(*b));
                for group in runs.flat_map(|run| run.chunks(L::WIDTH)) {
                    let Some((first, _)) = batch[group[0].index()] else { continue };
                    let mut requests = [first; MAX_WIDTH];
                    let mut lanes: [&mut [Quad]; MAX_WIDTH] = Default::default();
                    for (lane, turn) in group.iter().enumerate() {
                        let (request, out) = batch[turn.index()].take().expect("one turn each");
                        requests[lane] = request;
                        lanes[lane] = out;
                    }
                    let (assets, requests) = (job.assets, &requests[..group.len()]);
                    let set = group[0].joint_set();
                    let (plan, scratch) =
                        (&plans[set], &mut scratch[set][group[0].form() as usize]);
                    let layered = group.iter().any(|turn| turn.has_layers());
                    L::outline(mix::Mix { assets, plan, requests, layered, scratch });
                    if group.iter().any(|turn| turn.has_ik()) {
                        L::outline(ik::Solve { assets, plan, requests, scratch });
                    }
                    let (lanes, streamer) = (&mut lanes[..group.len()], stream.then_some(streamer));
                    let palettes = output::Palettes { lanes, streamer };
                    let in_world = job.space == Space::World;
                    walk::Walk { plan, in_world, requests, scratch, palettes }.run::<L>(job.layout);
                    if !plan.sockets.is_empty() {
                        let mut places = [0; MAX_WIDTH];
                        for (place, turn) in places.iter_mut().zip(group) {
                            *place = batch_places[turn.index()];
                        }
                        let places = &places[..group.len()];
                        L::outline(sockets::Sockets { plan, scratch, places, out: sockets });
                    }
                }
                if count < BATCH {
                    break;
                }
            },
        );
    }
}
