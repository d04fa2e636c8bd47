//! Queries among boxes give what testing every box does.

use phalanx::Executor;
use phalanx::math::{Aabb, Frustum, Random, Vec3, Vec4};
use phalanx::spatial::{Bvh, Ray};

use crate::common::same_everywhere;
use crate::spatial::crowds::{crowds, dot, has, mask, on_lattice, within};

/// How far along a ray it enters a box.
pub fn entry(ray: &Ray, bounds: &Aabb) -> Option<f32> {
    let (mut from, mut to) = (0.0f32, ray.length().min(f32::MAX));
    for axis in 0..3 {
        let (origin, direction) = (ray.origin()[axis], ray.direction()[axis]);
        if direction != 0.0 {
            let [a, b] =
                [bounds.min, bounds.max].map(|end| (end[axis] - origin) * (1.0 / direction));
            (from, to) = (from.max(a.min(b)), to.min(a.max(b)));
        } else if !(bounds.min[axis]..=bounds.max[axis]).contains(&origin) {
            return None;
        }
    }
    (from <= to).then_some(from)
}

/// Checks every query, and returns how many rays hit.
fn check(name: &str, bvh: &Bvh, boxes: &[Aabb], alive: &[u64], random: &mut Random) -> usize {
    let select = |test: &dyn Fn(&Aabb) -> bool| -> Vec<u32> {
        let present = |at: usize| has(alive, at) && boxes[at].is_finite() && !boxes[at].is_empty();
        (0..boxes.len()).filter(|&at| present(at) && test(&boxes[at])).map(|at| at as u32).collect()
    };
    let ray = |at| match at % 3 {
        0 => Ray::new(on_lattice(random, 4.0), on_lattice(random, 1.0)),
        1 => Ray::between(within(random, 9.0), within(random, 9.0)),
        _ => Ray::new(within(random, 3.0), within(random, 1.0)).with_length(3.0),
    };
    let rays: Vec<_> = (0..24).map(ray).collect();
    let (center, area) = (on_lattice(random, 2.0), Aabb::around(Vec3::unit_y(), Vec3::one()));
    let planes = [(); 6].map(|()| Vec4::from(within(random, 1.0)) + Vec4::unit_w() * 2.0);

    let (hits, blocked, along, found) = same_everywhere(|executor| {
        let (mut hits, mut blocked) = (vec![None; rays.len()], vec![true; rays.len()]);
        bvh.nearest_hits(&rays, &mut hits, executor).unwrap();
        bvh.any_hits(&rays, &mut blocked, executor).unwrap();
        let (mut along, mut found) = (vec![9], [vec![9], vec![9], vec![9]]);
        bvh.along_ray(&rays[0], &mut along, executor);
        bvh.in_box(area, &mut found[0], executor);
        bvh.in_sphere(center, 2.0, &mut found[1], executor);
        bvh.in_frustum(&Frustum::from_planes(planes), &mut found[2], executor);
        (hits, blocked, along, found)
    });

    for (at, ray) in rays.iter().enumerate() {
        let met = select(&|bounds| entry(ray, bounds).is_some());
        let ranked = met.iter().map(|&index| (entry(ray, &boxes[index as usize]).unwrap(), index));
        let first = ranked.min_by(|a, b| a.partial_cmp(b).unwrap());
        assert_eq!(hits[at].map(|hit| (hit.distance, hit.index)), first, "{name}: {ray:?}");
        assert_eq!(blocked[at], first.is_some(), "{name}: {ray:?}");
        assert!(at > 0 || along == met, "{name}");
    }
    let in_box = |b: &Aabb| (0..3).all(|i| b.min[i] <= area.max[i] && area.min[i] <= b.max[i]);
    let in_sphere = |b: &Aabb| {
        let offset = center.clamped(b.min, b.max) - center;
        dot(offset, offset) <= 4.0
    };
    let in_frustum = |b: &Aabb| {
        let ends = [b.min, b.max];
        let corner = |at: usize| Vec3::new(ends[at & 1].x, ends[at >> 1 & 1].y, ends[at >> 2].z);
        !planes.iter().any(|plane| (0..8).all(|at| dot(plane.xyz(), corner(at)) + plane.w < 0.0))
    };
    assert_eq!(found, [select(&in_box), select(&in_sphere), select(&in_frustum)], "{name}");
    blocked.iter().filter(|&&blocked| blocked).count()
}

#[test]
fn every_query_matches_brute_force_after_a_build_and_after_refits() {
    let (mut random, mut bvh, mut hits) = (Random::new(5), Bvh::new(), 0);
    let executor = Executor::rayon();
    for (name, centers) in [500, 0, 1, 40].into_iter().flat_map(crowds) {
        let around = |&center| Aabb::around(center, on_lattice(&mut random, 1.0).abs() * 0.5);
        let mut boxes: Vec<_> = centers.iter().map(around).collect();
        let mut alive = mask(&mut random, boxes.len(), 0.9);
        let reported = bvh.rebuild(&boxes, Some(&alive), &executor).unwrap();
        let bad = (0..boxes.len()).filter(|&at| has(&alive, at) && !boxes[at].is_finite());
        assert!(bad.eq(reported.iter().map(|&at| at as usize)), "{name}");
        hits += check(name, &bvh, &boxes, &alive, &mut random);

        // Boxes move and some die, and then others come to life.
        for births in [false, true] {
            for bounds in &mut boxes {
                let step = on_lattice(&mut random, 1.0);
                *bounds = Aabb::new(bounds.min + step, bounds.max + step);
            }
            for (word, fresh) in alive.iter_mut().zip(mask(&mut random, boxes.len(), 0.7)) {
                *word = if births { fresh } else { *word & fresh };
            }
            bvh.refit(&boxes, Some(&alive), &executor).unwrap();
            hits += check(name, &bvh, &boxes, &alive, &mut random);
        }
    }
    assert!(hits > 200, "{hits}");
}
