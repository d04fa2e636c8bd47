//! Clips laid out along one or two parameters.

mod plane;

use self::plane::Plane;
use super::{ClipId, CrowdError, ParameterId};
use crate::heap::{flat, nested};
use crate::math::Vec2;
use crate::simd::{Lanes, Portable, Quad};

/// Clips that are blended by each character's parameters, and kept in phase: all are the same
/// part of the way through.
///
/// Clips with root motion move a character at the weighted mean of their speeds, and their cycle lasts
/// as long as their blended stride takes at that speed. Where none has any, a cycle lasts the weighted
/// mean of the durations. Single poses do not count in that mean; where only they play, it is a second.
///
/// Parameters are known by name, and start at 0. Beyond the outermost clips the nearest blend holds.
#[derive(Clone, Debug)]
pub struct BlendSpaceDef {
    pub(crate) name: String,
    pub(crate) parameters: Vec<String>,
    pub(crate) clips: Vec<(Vec2, ClipId)>,
}

impl BlendSpaceDef {
    /// The most clips in one space.
    pub const MAX_CLIPS: usize = 128;

    /// Clips at values of one parameter, such as idle, walk and run by speed.
    pub fn line(
        name: impl Into<String>,
        parameter: &str,
        clips: impl IntoIterator<Item = (f32, ClipId)>,
    ) -> Self {
        let clips = clips.into_iter().map(|(at, clip)| (Vec2::new(at, 0.0), clip)).collect();
        Self { name: name.into(), parameters: vec![parameter.to_owned()], clips }
    }

    /// Clips at points of two parameters, such as strafes by velocity. The points are joined into
    /// triangles, shortest edges first, and the corners of one triangle are blended.
    pub fn plane(
        name: impl Into<String>,
        parameters: [&str; 2],
        clips: impl IntoIterator<Item = (Vec2, ClipId)>,
    ) -> Self {
        let parameters = parameters.map(str::to_owned).into();
        Self { name: name.into(), parameters, clips: clips.into_iter().collect() }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.name.capacity() + nested(&self.parameters, String::capacity) + flat(&self.clips)
    }

    pub(crate) fn check(&self) -> Result<(), CrowdError> {
        let refuse = |cause| Err(CrowdError::BadBlendSpace { name: self.name.clone(), cause });
        if !(1..=Self::MAX_CLIPS).contains(&self.clips.len()) {
            let (count, limit) = (self.clips.len(), Self::MAX_CLIPS);
            return refuse(format!("it has {count} clips, but needs 1 to {limit}"));
        }
        for (index, &(at, _)) in self.clips.iter().enumerate() {
            if !at.as_array().iter().all(|value| value.abs() <= MAX_PARAMETER) {
                return refuse(format!("the place of clip {index} is NaN or beyond 1e9 in size"));
            }
            if let Some(first) = self.clips[..index].iter().position(|&(other, _)| other == at) {
                return refuse(format!("clips {first} and {index} are in the same place"));
            }
        }
        Ok(())
    }
}

/// Parameters are clamped to this size, so that their squares and products stay finite.
pub(crate) const MAX_PARAMETER: f32 = 1e9;

/// Some clips with weights that sum to 1. Those that are not needed have none.
pub(crate) type Corners = [(ClipId, f32); 3];

#[derive(Clone, Debug)]
pub(crate) enum BlendSpace {
    /// The places ascend.
    Line(ParameterId, Vec<(f32, ClipId)>),
    Plane([ParameterId; 2], Plane),
}

/// The players of a line with up to so many clips are advanced together, wherever on it they are.
pub(crate) const WHOLE_LINE: usize = 4;

/// A line of up to eight clips, along which a value is placed with no loop and no branch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShortLine {
    pub parameter: usize,
    /// They ascend, and are NaN after the last.
    pub places: [Quad; 2],
}

impl ShortLine {
    /// It serves for a clip that is no blend space.
    pub const EMPTY: Self = Self { parameter: 0, places: [[f32::NAN; 4]; 2] };

    pub fn of(space: &BlendSpace) -> Option<Self> {
        let BlendSpace::Line(parameter, points) = space else { return None };
        let mut line = Self { parameter: parameter.index(), ..Self::EMPTY };
        let places = line.places.as_flattened_mut().get_mut(..points.len())?;
        places.iter_mut().zip(points).for_each(|(place, point)| *place = point.0);
        Some(line)
    }

    /// The parameter's value, and how many clips lie at or below that.
    #[inline(always)]
    pub fn place(&self, parameters: &[f32]) -> (f32, usize) {
        let value = parameters.get(self.parameter).copied().unwrap_or(0.0);
        let below = |places: Quad| Portable::new(places).less_equal_bits(Portable::splat(value));
        (value, (below(self.places[0]) | below(self.places[1]) << 4).trailing_ones() as usize)
    }
}

impl BlendSpace {
    /// `def` has been checked, and `parameters` are the ids of its own.
    pub fn new(def: &BlendSpaceDef, parameters: &[ParameterId]) -> Self {
        if let &[x, y] = parameters {
            return Self::Plane([x, y], Plane::new(&def.clips));
        }
        let mut clips: Vec<_> = def.clips.iter().map(|&(at, clip)| (at.x, clip)).collect();
        clips.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self::Line(parameters[0], clips)
    }

    /// The most clips that these parameters can give, and a number that is the same wherever they give
    /// the same ones.
    #[inline(always)]
    pub fn region(&self, parameters: &[f32]) -> (u64, u32) {
        match self {
            Self::Line(parameter, clips) => {
                (2, count_up_to(clips, parameters[parameter.index()]) as u32)
            }
            Self::Plane(..) => {
                let [a, b, c] = self.corners(parameters).map(|(clip, _)| clip.index() as u32);
                (3, a << 14 ^ b << 7 ^ c)
            }
        }
    }

    /// What a character with these parameters plays.
    #[inline(always)]
    pub fn corners(&self, parameters: &[f32]) -> Corners {
        match self {
            Self::Line(parameter, clips) => {
                let value = parameters[parameter.index()];
                let [low, high] = ends(clips, count_up_to(clips, value));
                let t = if low.0 == high.0 { 0.0 } else { (value - low.0) / (high.0 - low.0) };
                [(low.1, 1.0 - t), (high.1, t), (high.1, 0.0)]
            }
            Self::Plane([x, y], plane) => {
                plane.corners(Vec2::new(parameters[x.index()], parameters[y.index()]))
            }
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Line(_, clips) => flat(clips),
            Self::Plane(_, plane) => plane.heap_bytes(),
        }
    }
}

/// The points of a line on either side of a value that has `below` of them at or below it.
#[inline(always)]
fn ends(clips: &[(f32, ClipId)], below: usize) -> [(f32, ClipId); 2] {
    [clips[below.max(1) - 1], clips[below.min(clips.len() - 1)]]
}

/// Lines are short, and these comparisons do not wait for each other as a search's do.
#[inline(always)]
pub(crate) fn count_up_to(clips: &[(f32, ClipId)], value: f32) -> usize {
    clips.iter().filter(|&&(at, _)| at <= value).count()
}
