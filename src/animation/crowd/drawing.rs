//! What is drawn: palettes, morph weights, levels of detail and interpolation.

use super::Crowd;
use crate::animation::assets::CrowdError;
use crate::animation::assets::blend::unit_weight;
use crate::animation::assets::evenness::INVISIBLE;
use crate::animation::assets::set::Assets;
use crate::animation::pose::{
    Job, Layout, Matrices, Outputs, PaletteOptions, Placement, SocketBits, collapse_parts, morphs,
};
use crate::animation::view::Detail;
use crate::rows::{Bits, set_bits};
use crate::simd::StandardFloats;
use crate::{Executor, Handle, LengthError, StaleHandle};

/// Whose matrices are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Whom {
    /// Those whose turn it is, and those whose matrices have changed in so many earlier writes.
    Due { earlier: usize },
    /// All that are not hidden.
    Shown,
}

/// Matrices and morph weights.
impl Crowd {
    /// The floats of one character's matrices.
    ///
    /// # Errors
    /// The options name a skin that the skeleton lacks, or a layout that cannot hold its scales.
    pub fn palette_stride(&self, options: &PaletteOptions) -> Result<usize, CrowdError> {
        let skins = self.skeleton().skins();
        let of_skins = || skins.iter().map(|skin| skin.joints().len()).sum();
        let matrices = match options.matrices {
            Matrices::Joints => self.skeleton().joint_count(),
            Matrices::AllSkins => of_skins(),
            Matrices::SkinsAndParts => self.skeleton().parts().len() + of_skins(),
            Matrices::Skin(skin) => {
                skins[CrowdError::check_index("skin", skin, skins.len())?].joints().len()
            }
        };
        if options.layout == Layout::Similarity {
            self.check_evenness(options.matrices)?;
        }
        Ok(matrices * options.layout.floats())
    }

    fn check_evenness(&self, matrices: Matrices) -> Result<(), CrowdError> {
        let Assets { evenness, clips, most_uneven_clip, skeleton, .. } = &*self.assets;
        let at_rest = match matrices {
            Matrices::Skin(_) | Matrices::AllSkins => evenness.in_skins,
            Matrices::SkinsAndParts => evenness.in_skins.or(evenness.in_parts),
            Matrices::Joints => evenness.in_joints,
        };
        let clip =
            most_uneven_clip.map(|clip| &clips[clip]).filter(|it| it.unevenness.0 > INVISIBLE);
        let (culprit, joint) = match (at_rest, clip) {
            (Some((what, joint)), _) => (what.to_owned(), joint),
            (_, Some(it)) => (format!("clip `{}`", it.clip.name()), it.unevenness.1),
            _ => return Ok(()),
        };
        Err(CrowdError::UnevenScale { culprit, joint: skeleton.names()[joint].clone() })
    }

    /// The floats that an output buffer needs at least: a stride for each place, free or not.
    ///
    /// # Errors
    /// The options name a skin that the skeleton lacks, or a layout that cannot hold its scales.
    pub fn palette_len(&self, options: &PaletteOptions) -> Result<usize, CrowdError> {
        let places = match options.placement {
            Placement::ByRow => self.rows.row_count(),
            Placement::Packed => self.view.packing.rows.len().max(self.shown_count()),
        };
        Ok(self.palette_stride(options)?.saturating_mul(places))
    }

    pub(super) fn shown_count(&self) -> usize {
        self.rows.alive_count() - self.view.details.hidden
    }

    /// A bit for each row that has a palette.
    pub(crate) fn shown(&self) -> impl Iterator<Item = u64> {
        self.view.details.shown(self.rows.alive_mask())
    }

    /// How many strides into the output a character's matrices were put by the latest write with
    /// [`Placement::Packed`], unless it was hidden.
    ///
    /// # Errors
    /// It is not alive.
    pub fn packed_place(&self, character: Handle) -> Result<Option<usize>, StaleHandle> {
        Ok(self.view.packing.place(self.rows.row(character)?))
    }

    /// [`Crowd::advance`], then [`Crowd::write_palettes`].
    ///
    /// # Errors
    /// As for those two. Time has then not moved.
    pub fn update(
        &mut self,
        dt: f32,
        options: &PaletteOptions,
        palettes: &mut [f32],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        LengthError::at_least("palettes", self.palette_len(options)?, palettes.len())?;
        self.advance(dt, executor)?;
        self.write_palettes(options, palettes, executor)
    }

    /// Writes the matrices of every character whose [turn](Detail) it is: as it is now, or as
    /// [interpolated](Crowd::interpolate).
    ///
    /// It allocates only the first time that it meets a choice of matrices, a back end, a number of
    /// threads or a new definition.
    ///
    /// # Errors
    /// As for [`Crowd::palette_stride`], or the buffer is [too short](Crowd::palette_len).
    pub fn write_palettes(
        &mut self,
        options: &PaletteOptions,
        palettes: &mut [f32],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        self.write_aged_palettes(1, options, palettes, executor)
    }

    /// [`Crowd::write_palettes`] into a buffer that was last written `age` writes ago: 2 for each of two
    /// that take turns. Those who skip frames are written only if the buffer lacks their latest matrices.
    /// An `age` of 0 stands for a new buffer, in which everyone is written.
    ///
    /// # Errors
    /// As for [`Crowd::write_palettes`].
    pub fn write_aged_palettes(
        &mut self,
        age: usize,
        options: &PaletteOptions,
        palettes: &mut [f32],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        self.pose(Whom::Due { earlier: age.wrapping_sub(1) }, options, palettes, 0, executor)
    }

    /// Writes the matrices of every character that is not hidden, such as into a new buffer. One
    /// that skips frames gets exactly those that it was last posed with.
    ///
    /// # Errors
    /// As for [`Crowd::palette_stride`], or the buffer is [too short](Crowd::palette_len).
    pub fn rewrite_palettes(
        &mut self,
        options: &PaletteOptions,
        palettes: &mut [f32],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        self.pose(Whom::Shown, options, palettes, 0, executor)
    }

    /// It also finds `sockets`, for which the options must ask for matrices in world space.
    pub(super) fn pose(
        &mut self,
        whom: Whom,
        options: &PaletteOptions,
        palettes: &mut [f32],
        sockets: SocketBits,
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        let (len, stride) = (self.palette_len(options)?, self.palette_stride(options)?);
        LengthError::at_least("palettes", len, palettes.len())?;
        let Self { assets, rows, states, view, palette_sockets, scratch, .. } = self;
        if whom != Whom::Shown {
            view.remember_due(states);
        }
        let packed = options.placement == Placement::Packed;
        if packed {
            view.packing.settle(rows.alive_mask(), &view.details);
        }
        let (assets, states, view) = (&**assets, &*states, &*view);
        let places = if packed { &view.packing.taken } else { rows.alive_mask() };
        let request = |place: usize| {
            let row = if packed { view.packing.rows[place]? as usize } else { place };
            let level = view.details.level(row);
            let is_posed = match whom {
                Whom::Due { earlier: 0 } => level.has_turn(),
                Whom::Due { earlier } => {
                    level.has_turn()
                        || level.detail.interval() > 1 && usize::from(level.age) <= earlier
                }
                Whom::Shown => level.detail.interval() > 0,
            };
            is_posed.then(|| view.drawn(assets, states, row))
        };
        let job = Job {
            assets,
            outputs: match sockets {
                0 => Outputs::Palette(options.matrices),
                _ => Outputs::PaletteAndSockets(options.matrices, sockets),
            },
            space: options.space,
            layout: options.layout,
            places: Some(places),
            request: &request,
        };
        let worlds = palette_sockets.room(len / stride.max(1) * sockets.count_ones() as usize);
        scratch.with(|it| it.poser.run_with_sockets(job, (&mut palettes[..len], worlds), executor));
        if options.matrices == Matrices::SkinsAndParts && states.removed_parts.width() > 0 {
            for (place, request) in set_bits(places).filter_map(|at| Some((at, request(at)?))) {
                collapse_parts(
                    assets,
                    request,
                    options.layout,
                    &mut palettes[place * stride..][..stride],
                );
            }
        }
        if whom != Whom::Shown {
            self.view.details.age();
        }
        Ok(())
    }

    /// Writes the morph weights that go with each character's matrices, laid out as
    /// [`Skeleton::rest_morph_weights`](crate::animation::Skeleton::rest_morph_weights), one row
    /// after another. Hidden characters are left out. Only the first call allocates.
    ///
    /// # Errors
    /// The buffer is too short for every row.
    pub fn write_morph_weights(&self, weights: &mut [f32]) -> Result<(), CrowdError> {
        let count = self.skeleton().rest_morph_weights().len();
        LengthError::at_least(
            "weights",
            count.saturating_mul(self.rows.row_count()),
            weights.len(),
        )?;
        let _floats = StandardFloats::enter();
        self.scratch.with(|scratch| {
            for (block, shown) in self.view.details.shown(self.rows.alive_mask()).enumerate() {
                for row in Bits(shown).map(|bit| block * 64 + bit) {
                    let request = self.view.drawn(&self.assets, &self.states, row);
                    let out = &mut weights[row * count..][..count];
                    morphs::write_morph_weights(
                        &self.assets,
                        request,
                        out,
                        &mut scratch.morph_weights,
                    );
                }
            }
        });
        Ok(())
    }
}

/// Levels of detail.
impl Crowd {
    /// A character's level of detail.
    ///
    /// # Errors
    /// It is not alive.
    #[inline]
    pub fn detail(&self, character: Handle) -> Result<Detail, StaleHandle> {
        Ok(self.view.details.level(self.rows.row(character)?).detail)
    }

    /// Whether any character is posed on only some frames, so that its matrices must last.
    pub fn skips_frames(&self) -> bool {
        self.view.details.skipping > 0
    }

    /// Sets a character's level of detail. If that is a change, it is posed by the next write.
    ///
    /// # Errors
    /// It is not alive, or the crowd has no such joint set.
    pub fn set_detail(&mut self, character: Handle, detail: Detail) -> Result<(), CrowdError> {
        let row = self.rows.row(character)?;
        let detail = detail.with_joints(self.assets.joint_set_names.own(detail.joints())?);
        self.view.set_detail(&self.states, row, detail);
        Ok(())
    }
}

/// Drawing between fixed steps.
impl Crowd {
    /// Until the next advance, draws everyone who is shown a `fraction` of the way through the latest
    /// one: 0 is its start, and 1 the present. Call it in every frame, after steering and before
    /// culling.
    ///
    /// It moves palettes, morph weights and all that is asked of [`Pose::Drawn`](super::Pose::Drawn),
    /// and nothing of the simulation. The way starts where the last call before that advance found
    /// each character. One that was hidden or not there is drawn as it is. A fraction below one that
    /// was given since that advance counts as that one, so a paused game stands still.
    ///
    /// # Errors
    /// The fraction is not finite.
    pub fn interpolate(&mut self, fraction: f32, executor: &Executor) -> Result<(), CrowdError> {
        CrowdError::check_finite("fraction", &[fraction])?;
        let Self { assets, rows, states, view, .. } = self;
        view.interpolation.update(
            (assets, rows, states),
            &view.details,
            unit_weight(fraction),
            executor,
        );
        Ok(())
    }

    /// Leaves a character out of [interpolation](Crowd::interpolate) for a step, so that it is not
    /// seen on its way. Call it when you have teleported one.
    ///
    /// # Errors
    /// It is not alive.
    pub fn snap(&mut self, character: Handle) -> Result<(), StaleHandle> {
        self.view.interpolation.snap(self.rows.row(character)?);
        Ok(())
    }

    /// Where a character's root is drawn in this frame.
    ///
    /// # Errors
    /// It is not alive.
    pub fn drawn_root(&self, character: Handle) -> Result<&crate::math::Affine, StaleHandle> {
        let row = self.rows.row(character)?;
        Ok(&self.view.interpolation.drawn(&self.states, row).roots[row])
    }

    /// Snaps every character.
    pub(crate) fn snap_all(&mut self) {
        self.view.interpolation.forget();
    }
}
