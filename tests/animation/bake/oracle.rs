//! Tracks as the glTF specification defines them, and their model pose, in plain `f64`.

use phalanx::animation::{Clip, Interpolation, Skeleton, Track};
use phalanx::math::{Affine, Transform};

/// Three basis vectors and a position.
type Matrix = [[f64; 3]; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub joint: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    pub values: Vec<f32>,
}

impl Source {
    pub fn track(&self) -> Track {
        let Self { joint, ref times, ref values, .. } = *self;
        let track = match self.property {
            Property::Translation => Track::translation(joint, times, bytemuck::cast_slice(values)),
            Property::Rotation => Track::rotation(joint, times, bytemuck::cast_slice(values)),
            Property::Scale => Track::scale(joint, times, bytemuck::cast_slice(values)),
            Property::Weights => Track::morph_weights(joint, times, values),
        };
        track.with_interpolation(self.interpolation)
    }

    /// The same motion as an exporter writes it: linear, with evenly spaced keys over two seconds.
    pub fn resampled(&self, keys: usize) -> Self {
        let times: Vec<_> = (0..keys).map(|key| 2.0 * key as f32 / keys as f32).collect();
        let values = times.iter().flat_map(|&time| self.at(time)).map(|v| v as f32).collect();
        Self { interpolation: Interpolation::Linear, times, values, ..*self }
    }

    fn at(&self, time: f32) -> Vec<f64> {
        let parts = if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = self.values.len() / self.times.len() / parts;
        let part = |key, part| wide(&self.values[(key * parts + part) * width..][..width]);
        let value = |key| part(key, parts / 2);
        let Some(key) = self.times.iter().rposition(|&key| key <= time) else { return value(0) };
        if key + 1 == self.times.len() || self.interpolation == Interpolation::Step {
            return value(key);
        }
        let span = f64::from(self.times[key + 1]) - f64::from(self.times[key]);
        let t = (f64::from(time) - f64::from(self.times[key])) / span;
        if parts == 3 {
            let (t2, t3) = (t * t, t * t * t);
            return sum(&[
                (2.0 * t3 - 3.0 * t2 + 1.0, value(key)),
                (span * (t3 - 2.0 * t2 + t), part(key, 2)),
                (3.0 * t2 - 2.0 * t3, value(key + 1)),
                (span * (t3 - t2), part(key + 1, 0)),
            ]);
        }
        if self.property != Property::Rotation {
            return sum(&[(1.0 - t, value(key)), (t, value(key + 1))]);
        }
        let (from, to) = (unit(&value(key)), unit(&value(key + 1)));
        let cos = dot(&from, &to);
        let angle = libm::acos(cos.abs().min(1.0)).max(1e-9);
        sum(&[(libm::sin((1.0 - t) * angle), from), (libm::sin(t * angle) * cos.signum(), to)])
    }
}

/// The greatest differences between a clip and its sources.
#[derive(Debug, Default)]
pub struct Errors {
    pub position: f64,
    /// As a part of the vector's length.
    pub basis: f64,
    pub weight: f64,
}

/// Compares at every key, just before it, between the keys and outside them. `shears` are the
/// rest matrices of the joints that have no `T * R * S`.
pub fn compare(
    skeleton: &Skeleton,
    shears: &[(usize, Affine)],
    sources: &[Source],
    clip: &Clip,
    samples: usize,
) -> Errors {
    let keys = sources.iter().flat_map(|source| &source.times).flat_map(|&t| [t, t.next_down()]);
    let spread = |i| clip.start() - 0.1 + (clip.duration() + 0.2) * i as f32 / samples as f32;
    let mut errors = Errors::default();
    // Unlike `max`, this keeps a NaN.
    let raise = |worst: &mut f64, error: f64| {
        if error > *worst || error.is_nan() {
            *worst = error;
        }
    };
    for time in keys.take(samples).chain((0..=samples).map(spread)) {
        let held = time.clamp(clip.start(), clip.end());
        let mut locals: Vec<_> = skeleton.rest_pose().iter().map(parts).collect();
        let mut weights = wide(skeleton.rest_morph_weights());
        for source in sources {
            match source.property {
                Property::Weights => {
                    weights[skeleton.morph_range(source.joint)].copy_from_slice(&source.at(held));
                }
                property => locals[source.joint][property as usize] = source.at(held),
            }
        }
        let played: Vec<_> = crate::bake::pose(skeleton, clip, time).iter().map(parts).collect();
        let [want, got] = [locals, played].map(|pose| model_pose(skeleton, shears, &pose));
        for (want, got) in want.iter().zip(got) {
            let off = |column: usize| length(&[0, 1, 2].map(|i| got[column][i] - want[column][i]));
            raise(&mut errors.position, off(3));
            (0..3).for_each(|axis| raise(&mut errors.basis, off(axis) / length(&want[axis])));
        }
        for (want, got) in weights.iter().zip(crate::bake::weights(skeleton, clip, time)) {
            raise(&mut errors.weight, (want - f64::from(got)).abs());
        }
    }
    errors
}

/// The longest side of the box around the joints at rest.
pub fn size(skeleton: &Skeleton, shears: &[(usize, Affine)]) -> f64 {
    let rest: Vec<_> = skeleton.rest_pose().iter().map(parts).collect();
    let model = model_pose(skeleton, shears, &rest);
    let side = |axis: usize| {
        let places = || model.iter().map(|matrix| matrix[3][axis]);
        places().fold(f64::MIN, f64::max) - places().fold(f64::MAX, f64::min)
    };
    side(0).max(side(1)).max(side(2))
}

/// In the order of [`Property`].
fn parts(local: &Transform) -> [Vec<f64>; 3] {
    [local.translation.as_slice(), &local.rotation.to_array(), local.scale.as_slice()].map(wide)
}

fn model_pose(
    skeleton: &Skeleton,
    shears: &[(usize, Affine)],
    pose: &[[Vec<f64>; 3]],
) -> Vec<Matrix> {
    let mut model: Vec<Matrix> = Vec::new();
    for (joint, [t, r, s]) in pose.iter().enumerate() {
        let [x, y, z, w] = unit(r).try_into().unwrap();
        let mut local = [
            [0.5 - y * y - z * z, x * y + z * w, x * z - y * w].map(|v| 2.0 * v * s[0]),
            [x * y - z * w, 0.5 - x * x - z * z, y * z + x * w].map(|v| 2.0 * v * s[1]),
            [x * z + y * w, y * z - x * w, 0.5 - x * x - y * y].map(|v| 2.0 * v * s[2]),
            [t[0], t[1], t[2]],
        ];
        if let Some(&(_, rest)) = shears.iter().find(|(sheared, _)| *sheared == joint) {
            let shear = skeleton.rest_pose()[joint].to_affine().inverse().unwrap() * rest;
            local = product(&local, &shear.columns().map(|v| v.as_array().map(f64::from)));
        }
        model.push(skeleton.parent(joint).map_or(local, |parent| product(&model[parent], &local)));
    }
    model
}

fn product(a: &Matrix, b: &Matrix) -> Matrix {
    [0, 1, 2, 3].map(|column| {
        let [x, y, z] = b[column];
        let w = if column == 3 { 1.0 } else { 0.0 };
        [0, 1, 2].map(|row| a[0][row] * x + a[1][row] * y + a[2][row] * z + a[3][row] * w)
    })
}

fn wide(floats: &[f32]) -> Vec<f64> {
    floats.iter().map(|&float| float.into()).collect()
}

fn sum(terms: &[(f64, Vec<f64>)]) -> Vec<f64> {
    (0..terms[0].1.len()).map(|i| terms.iter().map(|(weight, v)| weight * v[i]).sum()).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

fn unit(vector: &[f64]) -> Vec<f64> {
    let length = length(vector);
    vector.iter().map(|component| component / length).collect()
}
