//! Making the table, with the kernel that poses characters.

use super::{Ladder, RUNGS, SharedPoses, SharingOptions, Span, Strip};
use crate::Executor;
use crate::animation::assets::blend_space::BlendSpace;
use crate::animation::assets::extent::Extent;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{ClipId, CrowdError};
use crate::animation::playback::states::States;
use crate::animation::playback::{Playback, Player};
use crate::animation::pose::{Job, Layout, Matrices, Outputs, PoseRequest, Poser, Space};
use crate::math::Affine;
use crate::simd::StandardFloats;

/// With more in one strip, a float could not count their 256ths.
const MOST_INTERVALS: usize = 1 << 15;

/// What a strip shows: two clips in phase with the share of the second, or else the rest pose.
type Source = Option<([usize; 2], f32)>;

pub(super) fn bake(
    assets: &Assets,
    (matrices, palette_len): (Matrices, usize),
    options: SharingOptions,
    executor: &Executor,
) -> Result<SharedPoses, CrowdError> {
    let _floats = StandardFloats::enter();
    CrowdError::check_size("rate of shared poses", options.rate)?;
    // The strips are laid out twice: to learn what they want, and then within the limits.
    let wanted = |source: Source| {
        let ends = source.iter().flat_map(|(clips, _)| clips);
        let seconds = ends.fold(0.0, |most, &clip| assets.clips[clip].extent.duration().max(most));
        ((seconds * options.rate).ceil() as usize).clamp(1, MOST_INTERVALS) + 1
    };
    let mut counts = Vec::new();
    lay_out(assets, |source| {
        counts.push(wanted(source));
        Strip { first: 0, length: 0.0 }
    });
    let stride = palette_len + assets.sockets.len();
    let most = longest_strip(&counts, stride * size_of::<Affine>(), options)?;

    let mut playbacks = Vec::new();
    let table = lay_out(assets, |source| {
        let (first, last) = (playbacks.len(), wanted(source).min(most) - 1);
        playbacks
            .extend((0..=last).map(|frame| playback(assets, source, frame as f32 / last as f32)));
        Strip { first: first as u32 * 256, length: (last * 256 - 1) as f32 }
    });
    let sockets = (0..assets.sockets.len()).map(|socket| assets.socket_names.id(socket)).collect();
    let matrices = pose(assets, &playbacks, (matrices, palette_len), executor);
    Ok(SharedPoses { matrices, palette_len, sockets, ..table })
}

/// Has `add` make the rest pose's strip, and those of each clip and blend space. The table has no frames.
fn lay_out(assets: &Assets, mut add: impl FnMut(Source) -> Strip) -> SharedPoses {
    let (matrices, sockets, ladders, spans, rungs, middles) = Default::default();
    let mut table = SharedPoses {
        matrices,
        palette_len: 0,
        sockets,
        revision: 0,
        rest: add(None),
        ladders,
        spans,
        rungs,
        middles,
    };
    let mut edges = Vec::new();
    for (index, playable) in assets.clips.iter().enumerate() {
        let (Extent { start, end }, first_span) = (playable.extent, table.spans.len());
        let pace = if end > start { (1.0 / (end - start)).min(f32::MAX) } else { 0.0 };
        table.ladders.push(Ladder { line: playable.short_line, first_span, start, pace });
        let level = |table: &SharedPoses| Span { low: 0.0, scale: 0.0, rung: table.rungs.len() };
        table.spans.push(level(&table));
        match &playable.space {
            None => table.rungs.extend([add(Some(([index; 2], 0.0))); 2]),
            // A blend space comes after its clips.
            Some(BlendSpace::Line(_, points)) => {
                for &[(low, from), (high, to)] in points.windows(2).filter_map(<[_]>::first_chunk) {
                    let (scale, clips) =
                        ((RUNGS as f32 / (high - low)).min(f32::MAX), [from.index(), to.index()]);
                    table.spans.push(Span { low, scale, ..level(&table) });
                    table.rungs.push(table.strip_of(from.index()));
                    table.rungs.extend(
                        (1..RUNGS).map(|rung| add(Some((clips, rung as f32 / RUNGS as f32)))),
                    );
                }
                table.spans.push(level(&table));
                table.rungs.extend([table.strip_of(points[points.len() - 1].1.index()); 2]);
            }
            Some(BlendSpace::Plane(_, plane)) => {
                let ordered =
                    |[a, b]: [ClipId; 2]| [a.index().min(b.index()), a.index().max(b.index())];
                edges.extend(plane.edges().map(ordered).filter(|[a, b]| a != b));
            }
        }
    }
    edges.sort_unstable();
    edges.dedup();
    table.middles = edges.into_iter().map(|clips| (clips, add(Some((clips, 0.5))))).collect();
    table
}

/// The most frames that any one strip may have, of those that they want.
fn longest_strip(
    wanted: &[usize],
    frame_bytes: usize,
    options: SharingOptions,
) -> Result<usize, CrowdError> {
    let room = usize::from(options.max_frames).min(options.max_bytes / frame_bytes.max(1));
    let fits = |most: usize| wanted.iter().map(|&count| count.min(most)).sum::<usize>() <= room;
    if !fits(2) {
        let frames = 2 * wanted.len();
        return Err(CrowdError::SharedPosesTooLarge {
            frames,
            bytes: frames.saturating_mul(frame_bytes),
        });
    }
    let bits = (0..u16::BITS).rev();
    Ok(bits.fold(0, |most, bit| if fits(most | 1 << bit) { most | 1 << bit } else { most }))
}

fn playback(assets: &Assets, source: Source, phase: f32) -> Playback {
    let Some((clips, share)) = source else { return Playback::REST };
    let [first, second] = clips.map(|clip| {
        Player::clamped(assets.clip_names.id(clip)).at(assets.clips[clip].extent.at_phase(phase))
    });
    Playback::blend(first, second, share)
}

/// A frame for each playback.
fn pose(
    assets: &Assets,
    playbacks: &[Playback],
    (matrices, palette_len): (Matrices, usize),
    executor: &Executor,
) -> Vec<Affine> {
    let mut states = States::default();
    states.fit(assets, playbacks.len(), false);
    states.playbacks.copy_from_slice(playbacks);
    let request = |row| Some(PoseRequest::whole(&states, row));

    let (stride, mut poser) = (palette_len + assets.sockets.len(), Poser::default());
    let mut table = vec![Affine::IDENTITY; playbacks.len() * stride];
    let sockets =
        (0..assets.sockets.len()).map(|socket| (Outputs::Socket(socket), palette_len + socket, 1));
    for (outputs, first, len) in [(Outputs::Palette(matrices), 0, palette_len)]
        .into_iter()
        .chain(sockets)
        .filter(|it| it.2 > 0)
    {
        let mut found = vec![Affine::IDENTITY; playbacks.len() * len];
        let job = Job {
            assets,
            outputs,
            space: Space::Model,
            layout: Layout::RowMajor3x4,
            places: None,
            request: &request,
        };
        poser.run(job, bytemuck::cast_slice_mut(&mut found), executor);
        for (frame, found) in table.chunks_exact_mut(stride).zip(found.chunks_exact(len)) {
            frame[first..][..len].copy_from_slice(found);
        }
    }
    table
}
