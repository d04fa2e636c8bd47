//! Rays against an oracle that searches along each for every hit box of every character.

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Random, Vec3};
use phalanx::spatial::Ray;

use crate::allocations::steady_allocations;
use crate::common::effort;
use crate::common::same_everywhere;
use crate::pose::fixtures::vector;
use crate::query::crowds::*;

/// Where a ray enters a hit box with `extra` added to its radius. The distance from the segment is
/// convex along the ray, so its least value and then its crossing can be searched for.
fn entry(hit_box: &HitBox, extra: f32, joint: &Affine, ray: &Ray) -> Option<f32> {
    let inverse = joint.inverse()?;
    let (origin, step) =
        (inverse.transform_point(ray.origin()), inverse.transform_vector(ray.direction()));
    let [from, to] = hit_box.ends();
    let outside = |distance: f32| {
        let (point, axis) = (origin + step * distance - from, to - from);
        let part = if from == to { 0.0 } else { (point.dot(axis) / axis.mag_sq()).clamp(0.0, 1.0) };
        (point - axis * part).mag() - hit_box.radius() - extra
    };
    let (mut low, mut high) = (0.0, ray.length().min(40.0));
    for _ in 0..32 {
        let (a, b) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        (low, high) = if outside(a) < outside(b) { (low, b) } else { (a, high) };
    }
    (low, high) = (0.0, Some(high).filter(|&nearest| outside(nearest) <= 0.0)?);
    for _ in 0..24 {
        let middle = (low + high) / 2.0;
        (low, high) = if outside(middle) <= 0.0 { (low, middle) } else { (middle, high) };
    }
    Some(high)
}

/// With the row that each ignores.
fn random_rays(random: &mut Random, count: usize, rows: usize) -> Vec<(Ray, usize)> {
    let ray = |_| {
        let (from, to) = (vector(random, -6.0, 6.0), vector(random, -3.0, 3.0));
        let ray = match random.below(4) {
            0 => Ray::between(from, to),
            1 => Ray::new(to, -Vec3::unit_y()),
            _ => Ray::new(from, to - from),
        };
        let ignored = random.below(rows);
        (ray.ignoring(ignored as u32), ignored)
    };
    (0..count).map(ray).collect()
}

fn cast(crowd: &mut Crowd, rays: &[Ray], executor: &Executor) -> Vec<Option<CharacterHit>> {
    let mut hits = vec![None; rays.len()];
    crowd.cast_rays(rays, &mut hits, executor).unwrap();
    hits
}

#[test]
fn rays_agree_with_the_oracle_alone_and_in_a_batch() {
    /// A hit lies between those on a slightly fatter and a slightly thinner hit box.
    const SKIN: f32 = 1e-3;
    let mut hit_count = 0;
    for seed in 0..effort(10) {
        let mut crowd = crowd(seed, 80);
        crowd.advance(0.3, &Executor::serial()).unwrap();
        let (joints, count) = (current(&crowd), crowd.skeleton().joint_count());
        let (rays, ignored): (Vec<_>, Vec<_>) =
            random_rays(&mut Random::new(seed), 30, 80).into_iter().unzip();
        let hits = cast(&mut crowd, &rays, &Executor::serial());
        for ((ray, ignored), hit) in rays.iter().zip(ignored).zip(hits) {
            assert_eq!(crowd.cast_ray(ray), hit);
            let enters = |row: usize, hit_box: &HitBox, extra| {
                entry(hit_box, extra, &joints[row * count + hit_box.joint()], ray)
            };
            let found = hit.map_or(f32::INFINITY, |hit| hit.distance);
            for row in crowd.rows().handles().map(|h| h.row()).filter(|&row| row != ignored) {
                let mut sure = crowd.hit_boxes().iter().filter_map(|b| enters(row, b, -SKIN));
                assert!(sure.all(|sure| found <= sure + 1e-4), "{seed}: {ray:?} misses {row}");
            }
            let Some(hit) = hit else { continue };
            let (row, hit_box) = (hit.character.row(), &crowd.hit_boxes()[hit.hit_box.index()]);
            assert!(row != ignored && crowd.rows().contains(hit.character));
            assert_eq!(hit.joint, hit_box.joint());
            assert!(enters(row, hit_box, SKIN).unwrap() <= found + 1e-4, "{seed}: {ray:?} {hit:?}");
            hit_count += 1;
        }
    }
    assert!(hit_count > effort(60), "{hit_count}");
}

#[test]
fn hits_are_the_same_everywhere() {
    let crowd = crowd(5, 600);
    let rays: Vec<_> = random_rays(&mut Random::new(1), 100, 600).iter().map(|ray| ray.0).collect();
    let hits = same_everywhere(|executor| cast(&mut crowd.clone(), &rays, executor));
    assert!(hits.iter().flatten().count() > 50);
}

#[test]
fn a_ray_finds_the_one_that_it_hits_behind_many_that_it_grazes() {
    let mut crowd = arm(&[]);
    crowd.add_hit_box(HitBox::sphere(0, Vec3::zero(), 0.25)).unwrap();
    let at = |x, z| Affine::from_translation(Vec3::new(x, 0.0, z));
    for place in 0..500 {
        crowd.spawn(at(0.5, place as f32), Playback::REST).unwrap();
    }
    let last = crowd.spawn(at(0.0, 2000.0), Playback::REST).unwrap();
    for count in [1, 40] {
        let rays = vec![Ray::new(Vec3::unit_y(), Vec3::unit_z()); count];
        for hit in cast(&mut crowd, &rays, &Executor::serial()) {
            assert_eq!(hit.map(|hit| (hit.character, hit.distance)), Some((last, 1999.75)));
        }
    }
}

#[test]
fn steady_queries_allocate_nothing() {
    for threads in [1, 3] {
        let mut crowd = crowd(1, 200);
        let rays = random_rays(&mut Random::new(1), effort(50) as _, 200);
        let rays: Vec<_> = rays.iter().map(|r| r.0).collect();
        let (mut hits, executor) = (vec![None; rays.len()], Executor::rayon());
        let mut bounds = all_bounds(&mut crowd, Pose::Current, &Executor::serial());
        let frame = || {
            crowd.write_bounds(Pose::Drawn, &mut bounds, &executor).unwrap();
            crowd.cast_rays(&rays, &mut hits, &executor).unwrap();
            assert_eq!(crowd.cast_ray(&rays[0]), hits[0]);
        };
        assert_eq!(steady_allocations(threads, frame), 0);
    }
}
