//! Seeded crowds, ordinary and awkward.

use phalanx::math::{Random, Vec3};

pub fn within(random: &mut Random, half: f32) -> Vec3 {
    [(); 3].map(|()| random.real(-half, half)).into()
}

/// A point with whole coordinates, among which ties and touching faces are common.
pub fn on_lattice(random: &mut Random, half: f32) -> Vec3 {
    within(random, half).map(f32::round)
}

/// Each kind of crowd, with its name.
pub fn crowds(count: usize) -> Vec<(&'static str, Vec<Vec3>)> {
    type Place = fn(&mut Random, usize) -> Vec3;
    let kinds: [(_, Place); 8] = [
        ("even", |random, _| within(random, 8.0)),
        ("flat", |random, _| within(random, 15.0) * Vec3::new(1.0, 0.0, 1.0)),
        ("lattice", |random, _| on_lattice(random, 3.0)),
        ("clustered", |random, at| Vec3::broadcast((at % 3) as f32 * 1e4) + within(random, 3.0)),
        ("two points", |_, at| Vec3::unit_x() * (at % 2) as f32),
        ("outliers", |random, at| match at % 50 {
            0 => within(random, 1.0) * f32::MAX,
            1 => within(random, 1e12),
            _ => within(random, 5.0),
        }),
        ("every magnitude", |_, at| {
            let mut point = Vec3::zero();
            point[at % 3] = f32::from_bits(((at / 3 % 255) as u32) << 23 | 1);
            point
        }),
        ("not finite", |random, at| match at % 9 {
            0 => Vec3::new(0.0, f32::NAN, 0.0),
            1 => Vec3::new(0.0, 0.0, f32::NEG_INFINITY),
            _ => within(random, 5.0),
        }),
    ];
    let mut random = Random::new(count as u64);
    kinds.map(|(name, place)| (name, (0..count).map(|at| place(&mut random, at)).collect())).into()
}

pub fn mask(random: &mut Random, count: usize, share: f32) -> Vec<u64> {
    let word = |_| (0..64).map(|bit| u64::from(random.chance(share)) << bit).sum();
    (0..count.div_ceil(64)).map(word).collect()
}

pub fn has(mask: &[u64], index: usize) -> bool {
    mask[index / 64] >> (index % 64) & 1 == 1
}

pub fn is_finite(point: Vec3) -> bool {
    point.as_slice().iter().all(|value| value.is_finite())
}

pub fn dot(a: Vec3, b: Vec3) -> f32 {
    a.x * b.x + a.y * b.y + a.z * b.z
}
