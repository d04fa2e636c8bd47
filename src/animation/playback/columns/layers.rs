//! What each character plays on the base layer, and on those above it.

use super::playbacks::{self, SavedPlaybacks};
use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::set::Assets;
use crate::animation::playback::delta::{Cell, diff_words, patch_words};
use crate::animation::playback::owners::{any, each_section};
use crate::animation::playback::players::{Phase, Playback};
use crate::animation::playback::ramp::{Ramp, SavedRamps};
use crate::animation::playback::strided::Strided;
use crate::snapshot::{self, Section, SnapshotError, Writer};

pub(crate) struct BaseLayer;

impl Column for BaseLayer {
    type Cell = Playback;
    type Saved<'a> = SavedPlaybacks<'a>;

    const SHAPES_POSE: bool = true;

    fn width(_: &Assets) -> usize {
        1
    }

    #[inline]
    fn interpolate(now: &mut Playback, past: &Playback, back: f32, assets: &Assets) {
        playbacks::interpolate(now, past, back, assets);
    }

    fn save(cells: &Strided<Playback>, out: &mut Writer<'_>, saving: Saving<'_>) {
        out.section("base", |out| playbacks::save(out, || saving.cells(cells, 0)));
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        let within = if from.version() == 1 { from.section("layers")? } else { from };
        SavedPlaybacks::read(within.section("base")?, reading)
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        assets: &Assets,
    ) {
        for (record, row) in reading.owners.rows().enumerate() {
            if saved.apply(record, &mut cells[row], reading, assets) {
                cells[row].revise(|playback| playback.fade_to_idle(assets, 0.0));
            }
        }
    }
}

/// One character's part of a layer above the base.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct LayerState {
    pub weight: Ramp,
    /// While the layer fades in or out: what led the base layer and this one when that began.
    pub fade_start: [Moment; 2],
    pub playback: Playback,
}

/// A clip, by its index, at a phase.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Moment {
    pub clip: u16,
    pub phase: Phase,
}

impl Moment {
    /// No moment has been noted.
    pub const NONE: Self = Self { clip: u16::MAX, phase: Phase::NONE };
    /// The rest pose.
    pub const REST: Self = Self { clip: u16::MAX, phase: Phase::START };

    /// The clip that weighs most in a playback, or the newest if none has weight yet.
    fn leading(playback: &Playback, parameters: &[f32], assets: &Assets) -> Self {
        let players = playback.players().iter().zip(playback.weights());
        let Some((player, _)) = players.max_by(|a, b| a.1.total_cmp(b.1)) else {
            return Self::REST;
        };
        let corners =
            assets.clips[player.clip.index()].space.iter().flat_map(|it| it.corners(parameters));
        let clip = corners.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(player.clip, |(clip, _)| clip);
        Self { clip: clip.index() as u16, phase: player.phase(assets) }
    }
}

impl LayerState {
    /// How much of the layer shows.
    #[inline(always)]
    pub fn strength(&self) -> f32 {
        self.weight.value * (1.0 - self.playback.empty)
    }

    /// Whether its strength is changing.
    #[inline(always)]
    pub fn is_fading(&self) -> bool {
        let Playback { count, fade_left, empty, fading_out, .. } = self.playback;
        count > 0 && (self.weight.left != 0.0 || fade_left != 0.0 && (empty > 0.0 || fading_out))
    }

    /// Notes the poses between which a fade starts, so that it can keep to its arcs.
    #[cold]
    pub fn note_fade_start(&mut self, base: &Playback, parameters: &[f32], assets: &Assets) {
        let below =
            if base.empty > 0.5 { Moment::REST } else { Moment::leading(base, parameters, assets) };
        self.fade_start = [below, Moment::leading(&self.playback, parameters, assets)];
    }

    fn header(&self) -> [u32; 5] {
        let ([a, b, c], [d, e]): ([u32; 3], [u32; 2]) =
            (bytemuck::cast(self.weight.to_floats()), bytemuck::cast(self.fade_start));
        [a, b, c, d, e]
    }
}

impl Cell for LayerState {
    fn blank() -> Self {
        Self { weight: Ramp::at(1.0), fade_start: [Moment::NONE; 2], playback: Playback::REST }
    }

    #[inline(always)]
    fn diff(&self, base: &Self, out: &mut Vec<u32>) -> bool {
        diff_words(self.header(), base.header(), out) | self.playback.diff(&base.playback, out)
    }

    #[inline(always)]
    fn patch(&mut self, words: &mut &[u32]) {
        let [a, b, c, d, e] = patch_words(self.header(), words);
        (self.weight, self.fade_start) =
            (Ramp::from_floats(bytemuck::cast([a, b, c])), bytemuck::cast([d, e]));
        self.playback.patch(words);
    }
}

pub(crate) struct UpperLayers;

pub(crate) struct SavedLayer<'a> {
    weights: SavedRamps<'a>,
    fade_starts: Option<snapshot::Column<'a, u16, 4>>,
    playbacks: SavedPlaybacks<'a>,
}

impl Column for UpperLayers {
    type Cell = LayerState;
    type Saved<'a> = Vec<(usize, SavedLayer<'a>)>;

    const SHAPES_POSE: bool = true;

    fn width(assets: &Assets) -> usize {
        assets.layers.len()
    }

    #[inline]
    fn interpolate(now: &mut LayerState, past: &LayerState, back: f32, assets: &Assets) {
        now.weight.interpolate(&past.weight, back);
        if now.fade_start[0] == Moment::NONE {
            now.fade_start = past.fade_start;
        }
        playbacks::interpolate(&mut now.playback, &past.playback, back, assets);
    }

    fn save(cells: &Strided<LayerState>, out: &mut Writer<'_>, saving: Saving<'_>) {
        out.section("layers", |out| {
            for (upper, name) in saving.assets.layer_names.all()[1..].iter().enumerate() {
                let layers = || saving.cells(cells, upper);
                out.section(name, |out| {
                    Ramp::save(out, || layers().map(|layer| &layer.weight));
                    if layers().any(|layer| layer.fade_start != [Moment::NONE; 2]) {
                        let starts = layers().map(|layer| bytemuck::cast(layer.fade_start));
                        out.owned().column::<u16, 4>("fade_start", starts);
                    }
                    playbacks::save(out, || layers().map(|layer| &layer.playback));
                });
            }
        });
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        // Format 1 lists the base layer first.
        let list = from.section("layers")?;
        let sections = list.sections().skip((from.version() == 1).into());
        each_section(sections, (list, &reading.ids.layers[1..]), |from| {
            Ok(SavedLayer {
                weights: SavedRamps::read(from, reading.owners)?,
                fade_starts: reading.owners.optional(from, "fade_start", any)?,
                playbacks: SavedPlaybacks::read(from, reading)?,
            })
        })
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        assets: &Assets,
    ) {
        let own = |moment: Moment| match reading.ids.clips.get(usize::from(moment.clip)) {
            _ if moment == Moment::REST => Some(moment),
            Some(&(_, Some(clip))) if moment.phase != Phase::NONE => {
                Some(Moment { clip: clip as u16, ..moment })
            }
            _ => None,
        };
        for (layer, saved) in saved {
            for (record, row) in reading.owners.rows().enumerate() {
                let state = &mut cells.row_mut(row)[layer - 1];
                state.weight = saved.weights.get(record);
                if let Some(starts) = saved.fade_starts
                    && let [Some(below), Some(upper)] =
                        bytemuck::cast::<_, [Moment; 2]>(starts.get(record)).map(own)
                {
                    state.fade_start = [below, upper];
                }
                saved.playbacks.apply(record, &mut state.playback, reading, assets);
            }
        }
    }
}
