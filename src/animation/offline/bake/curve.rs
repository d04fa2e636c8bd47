//! The exact value of a track at any time, and bounds on how far an approximation is from it.
//!
//! An *error* is a distance for a translation, radians for a rotation, a part of the value for a
//! scale, and the largest difference for morph weights.

use super::check::width;
use super::value::Value;
use crate::animation::assets::clip::channel;
use crate::animation::assets::clip_def::Property;
use crate::animation::assets::{Interpolation, Skeleton, Track};

/// A length that scale shrinks by more than this counts as shrunk by this. A scale may reach zero,
/// where no error is a small part of it.
pub(super) const MAX_SHRINK: f64 = 100.0;

/// As a part of a value, an error that vanishes when the value is rounded to `f32`.
const ROUNDING: f64 = f32::EPSILON as f64 / 4.0;

/// The error of a rotation about which nothing is known: no unit vector moves further.
const ANY_TURN: f64 = 2.0;

/// Neighbouring keys of a rotation are no further apart than this, at any tolerance.
pub(super) const MAX_CHORD: f64 = 0.36;
/// So no quaternion between them is shorter than this, even when they are quantised.
pub(super) const MIN_LENGTH: f64 = 0.98;

/// Bounds for a straight line that stands for a piece of a curve.
#[derive(Default)]
pub(super) struct Line {
    pub error: f64,
    /// For a rotation, the distance between its ends.
    pub chord: f64,
}

/// The part of a track that falls in one channel: all of it, or up to four morph weights.
pub(super) struct Curve<'a> {
    pub joint: usize,
    pub property: Property,
    pub channel: u32,
    /// Those of the channel that it moves.
    pub lanes: std::ops::Range<usize>,
    /// The curve's lanes of the channel at rest. Its other lanes are zero, in every value.
    pub rest: Value,
    /// All lanes of the channel at rest.
    pub channel_rest: Value,
    interpolation: Interpolation,
    /// Not empty.
    times: &'a [f32],
    /// The keys, and for a spline two Bézier control points between each pair. The curve stays
    /// within their hull. Rotations that are no spline have unit length and face the one before.
    points: Vec<Value>,
    /// The greatest size of each lane of `points`.
    peak: Value,
    /// For a linear rotation, the angle from each key's quaternion to the next.
    arcs: Vec<f64>,
}

impl<'a> Curve<'a> {
    /// The curves of a checked track that has keys, by ascending channel.
    pub fn all_of(skeleton: &Skeleton, track: &'a Track) -> Vec<Self> {
        let width = width(skeleton, track);
        let whole = |property: usize, rest: &[f32]| {
            let channel = track.joint * channel::PER_JOINT + property;
            vec![Self::new(track, channel, rest, width, 0, 0..width)]
        };
        let rest = &skeleton.rest_pose()[track.joint];
        match track.property {
            Property::Rotation => whole(channel::ROTATION, &rest.rotation.to_array()),
            Property::Translation => whole(channel::TRANSLATION, rest.translation.as_slice()),
            Property::Scale => whole(channel::SCALE, rest.scale.as_slice()),
            Property::MorphWeights => {
                let first = skeleton.morph_range(track.joint).start + track.target.unwrap_or(0);
                let own = first..first + width;
                let starts = own.clone().filter(|&weight| weight == own.start || weight % 4 == 0);
                let curve_from = |weight: usize| {
                    let first = weight - weight % 4;
                    let lanes = weight % 4..(own.end - first).min(4);
                    let rest = &skeleton.rest_morph_weights()[first..];
                    Self::new(track, first / 4, rest, width, weight - own.start, lanes)
                };
                starts.map(curve_from).collect()
            }
        }
    }

    /// Of each `width` floats of the track, those from `offset` on go into `lanes`.
    fn new(
        track: &'a Track,
        channel: usize,
        channel_rest: &[f32],
        width: usize,
        offset: usize,
        lanes: std::ops::Range<usize>,
    ) -> Self {
        let Track { joint, property, interpolation, ref times, .. } = *track;
        let value = |floats: &[f32]| Value::in_lanes(lanes.start, &floats[offset..][..lanes.len()]);
        let mut points: Vec<_> = track.values.chunks_exact(width).map(value).collect();
        let mut arcs = Vec::new();
        if interpolation == Interpolation::CubicSpline {
            points = bezier_points(times, &points);
        } else if property == Property::Rotation {
            let mut previous = points[0];
            for point in &mut points {
                *point = point.normalized().facing(previous);
                previous = *point;
            }
            let arc = |pair: &[Value]| 2.0 * libm::asin((pair[1] - pair[0]).length() / 2.0);
            arcs = points.windows(2).map(arc).collect();
        }
        Self {
            joint,
            property,
            channel: channel as u32,
            rest: Value::in_lanes(lanes.start, &channel_rest[lanes.clone()]),
            lanes,
            channel_rest: Value::in_lanes(0, channel_rest),
            interpolation,
            times,
            peak: points.iter().fold(Value::default(), |peak, p| peak.zip(p.abs(), f64::max)),
            points,
            arcs,
        }
    }

    /// Values whose hull contains the curve.
    pub fn hull(&self) -> &[Value] {
        &self.points
    }

    /// The times at which the curve jumps or may change course.
    pub fn knots(&self) -> impl Iterator<Item = f32> {
        let holds = |key: usize| {
            self.interpolation == Interpolation::Step && self.key(key) == self.key(key - 1)
        };
        (0..self.times.len()).filter(move |&k| k == 0 || !holds(k)).map(|k| self.times[k] + 0.0)
    }

    /// The times at which the value is not the one just before.
    pub fn jumps(&self) -> impl Iterator<Item = f32> {
        let sudden = |key: usize| {
            self.interpolation == Interpolation::Step || self.times[key] == self.times[key - 1]
        };
        (1..self.times.len())
            .filter(move |&key| sudden(key) && self.key(key) != self.key(key - 1))
            .map(|key| self.times[key] + 0.0)
    }

    /// The value at a time.
    pub fn at(&self, time: f32) -> Value {
        self.value(self.times.partition_point(|&key| key <= time), time)
    }

    /// The value that the curve approaches before a time.
    pub fn before(&self, time: f32) -> Value {
        self.value(self.times.partition_point(|&key| key < time), time)
    }

    /// Whether a straight line between two of its knots can differ from the curve.
    pub fn bends(&self) -> bool {
        match self.interpolation {
            Interpolation::Step => false,
            Interpolation::Linear => self.property == Property::Rotation,
            Interpolation::CubicSpline => true,
        }
    }

    /// The value that is nearest to all of the curve, or close to that.
    pub fn middle(&self) -> Value {
        let (low, high) = Value::bounds(&self.points);
        self.finished(low.lerp(high, 0.5))
    }

    /// A bound on the error of holding `value` throughout.
    pub fn error_of_holding(&self, value: Value) -> f64 {
        if self.property == Property::Rotation {
            let value = value.normalized().facing(self.points[0]);
            let chords = self.points.iter().map(|point| (point.normalized() - value).length());
            return 2.0 * chords.fold(0.0, f64::max);
        }
        let (low, high) = Value::bounds(&self.points);
        self.error_of((low - value).abs().zip((high - value).abs(), f64::max), &[low, high])
    }

    /// For a curve that [bends](Self::bends), the line between two times that have no knot
    /// between them.
    pub fn line(&self, from: f32, to: f32) -> Line {
        let next = self.times.partition_point(|&key| key <= from);
        if next == 0 || next == self.times.len() {
            return Line::default();
        }
        let (from, to) = (self.progress(next, from), self.progress(next, to));
        let (turn, chord) = if self.interpolation == Interpolation::Linear {
            let arc = self.arcs[next - 1] * (to - from);
            (nlerp_error(arc), arc)
        } else {
            let piece = [[from, from, from], [from, from, to], [from, to, to], [to, to, to]];
            let piece = piece.map(|parts| self.blossom(next, parts));
            if self.property != Property::Rotation {
                return Line { error: self.error_of_chord(&piece), chord: 0.0 };
            }
            // This close to zero, a quaternion's direction is rounding noise.
            if piece.iter().all(|p| p.largest() <= ROUNDING * self.peak.largest()) {
                return Line::default();
            }
            (spline_nlerp_error(&piece), (piece[3].normalized() - piece[0].normalized()).length())
        };
        Line { error: if turn > ROUNDING { turn } else { 0.0 }, chord }
    }

    /// A bound on the error of the line between the ends of a Bézier curve that is no rotation.
    fn error_of_chord(&self, piece: &[Value; 4]) -> f64 {
        let off = |at: usize| (piece[at] - piece[0].lerp(piece[3], at as f64 / 3.0)).abs();
        // The inner points of a cubic never have more than three quarters of the weight.
        let off = off(1).zip(off(2), f64::max) * 0.75;
        let off = off.zip(self.peak, |off, peak| if off > ROUNDING * peak { off } else { 0.0 });
        self.error_of(off, piece)
    }

    /// The error of being `off` in each lane, somewhere in `hull`. It is finite.
    pub fn error_of(&self, off: Value, hull: &[Value]) -> f64 {
        match self.property {
            Property::Scale => {
                let (low, high) = Value::bounds(hull);
                let least = low.zip(high, |low, high| low.max(-high));
                let size = least.zip(self.peak, |least, peak| least.max(peak / MAX_SHRINK));
                off.zip(size, |off, size| off / size.max(f32::MIN_POSITIVE.into())).largest()
            }
            Property::MorphWeights => off.largest(),
            Property::Translation | Property::Rotation => off.length(),
        }
    }

    fn key(&self, key: usize) -> Value {
        self.points[if self.interpolation == Interpolation::CubicSpline { 3 * key } else { key }]
    }

    /// How far `time` is on the way to key `next` from the one before, which is earlier.
    fn progress(&self, next: usize, time: f32) -> f64 {
        let [from, to, time] = [self.times[next - 1], self.times[next], time].map(f64::from);
        (time - from) / (to - from)
    }

    /// The value at a time from key `next - 1` to key `next`, either of which may not exist.
    fn value(&self, next: usize, time: f32) -> Value {
        let from = self.key(next.saturating_sub(1));
        let outside = next == 0 || next == self.times.len();
        if outside || self.interpolation == Interpolation::Step || time == self.times[next - 1] {
            return self.finished(from);
        }
        let (to, part) = (self.key(next), self.progress(next, time));
        self.finished(match self.arcs.get(next - 1) {
            _ if self.interpolation == Interpolation::CubicSpline => self.blossom(next, [part; 3]),
            Some(&arc) if arc > 0.0 => {
                from * libm::sin((1.0 - part) * arc) + to * libm::sin(part * arc)
            }
            _ => from.lerp(to, part),
        })
    }

    fn finished(&self, value: Value) -> Value {
        if self.property == Property::Rotation { value.normalized() } else { value }
    }

    /// De Casteljau's steps on the spline before key `next`, each with its own parameter. Equal
    /// ones give a point of the spline; a mix of two gives a control point of the piece between.
    fn blossom(&self, next: usize, [u, v, w]: [f64; 3]) -> Value {
        let p = &self.points[3 * (next - 1)..];
        let (a, b, c) = (p[0].lerp(p[1], u), p[1].lerp(p[2], u), p[2].lerp(p[3], u));
        a.lerp(b, v).lerp(b.lerp(c, v), w)
    }
}

/// From an in-tangent, a value and an out-tangent for each time.
fn bezier_points(times: &[f32], hermite: &[Value]) -> Vec<Value> {
    let mut points = vec![hermite[1]];
    for key in 1..times.len() {
        let third = (f64::from(times[key]) - f64::from(times[key - 1])) / 3.0;
        let (from, to) = (hermite[3 * key - 2], hermite[3 * key + 1]);
        points.extend([from + hermite[3 * key - 1] * third, to - hermite[3 * key] * third, to]);
    }
    points
}

/// A bound on the angle between slerp and normalised lerp, for quaternions up to a right angle
/// apart. It is the series of the greatest angle, with the second term raised to cover the others.
fn nlerp_error(arc: f64) -> f64 {
    0.0321 * arc * arc * arc * (1.0 + 0.06 * arc * arc)
}

/// A bound on the angle between a Bézier curve `P` of quaternions and the line `L` between its
/// normalised ends.
///
/// The tangent of half of that angle is `|P ∧ L| / (P · L)`. Both products are Bézier curves too,
/// so their control points bound them.
fn spline_nlerp_error(piece: &[Value; 4]) -> f64 {
    let (from, to) = (piece[0].normalized(), piece[3].normalized());
    let dot = piece.iter().map(|p| p.dot(from).min(p.dot(to))).fold(f64::INFINITY, f64::min);
    if dot <= 0.0 {
        return ANY_TURN;
    }
    // The length of `a ∧ from + b ∧ to`.
    let wedge = |a: Value, b: Value| {
        let term = |i: usize, j: usize| a.0[i] * from.0[j] + b.0[i] * to.0[j];
        let planes = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
        planes.map(|(i, j)| term(i, j) - term(j, i)).iter().map(|x| x * x).sum::<f64>().sqrt()
    };
    let [p0, p1, p2, p3] = *piece;
    let inner = [(p1 * 0.75, p0 * 0.25), (p2 * 0.5, p1 * 0.5), (p3 * 0.25, p2 * 0.75)];
    // The ends are zero, and the inner points of a quartic have at most 7/8 of the weight.
    let wedge = inner.into_iter().map(|(a, b)| wedge(a, b)).fold(0.0, f64::max) * 0.875;
    (2.0 * wedge / dot).min(ANY_TURN)
}
