//! NaN, infinity, zero and huge numbers in points, facings, boxes and queries.

use phalanx::Executor;
use phalanx::math::{Aabb, Vec3};
use phalanx::spatial::{Bvh, Neighbors, PointIndex, Points, Ray, Search, Sight, Sightings};

use crate::common::{WILD, backends, bits};

const VICTIM: usize = 0;

/// The others are far from the origin, so that no wild value is among them.
fn places(victim: Vec3) -> Vec<Vec3> {
    let others = (1..70).map(|i| Vec3::new(100.0 + (i % 8) as f32, 0.0, 100.0 + (i / 8) as f32));
    [victim].into_iter().chain(others).collect()
}

fn wild_vectors() -> impl Iterator<Item = Vec3> {
    WILD.into_iter().flat_map(|x| [Vec3::broadcast(x), Vec3::new(x, 0.0, 0.0)])
}

#[test]
fn a_wild_point_changes_what_no_other_finds() {
    let (mut index, mut near) = (PointIndex::new(), Neighbors::new());
    let teams: Vec<u16> = (0..70).map(|i| i % 2).collect();
    let mut run = |place: Vec3, facing: Vec3, executor: &Executor| {
        index.rebuild(Points::new(&places(place)).with_teams(&teams), executor).unwrap();
        index.neighbors(Search::within(1.5), &mut near, executor).unwrap();
        let mut found: Vec<_> = (1..70).map(|asker| near.of(asker).to_vec()).collect();
        index.nearest(3, Search::default(), &mut near, executor).unwrap();
        found.extend((1..70).map(|asker| near.of(asker).to_vec()));
        let (mut facings, mut distances) = ([Vec3::unit_x(); 70], [0.0; 70]);
        facings[VICTIM] = facing;
        let (sight, out) = (Sight::within(5.0).with_cone(&facings, 2.0), Sightings::default());
        index.nearest_enemies(sight, out.with_distances(&mut distances), executor).unwrap();
        found.push(bits(&distances[1..]));
        found
    };
    let want = run(Vec3::one(), Vec3::unit_x(), &Executor::serial());
    assert!(want.iter().all(|found| !found.is_empty()));
    for executor in backends() {
        for wild in wild_vectors() {
            assert!(run(wild, Vec3::unit_x(), &executor) == want, "at {wild:?}");
            assert!(run(Vec3::one(), wild, &executor) == want, "facing {wild:?}");
        }
    }
}

#[test]
fn a_wild_radius_is_refused_or_finds_all_or_none() {
    let (mut index, mut near) = (PointIndex::new(), Neighbors::new());
    for executor in backends() {
        index.rebuild(Points::new(&places(Vec3::one())), &executor).unwrap();
        for x in WILD {
            let found =
                index.neighbors(Search::within(x), &mut near, &executor).map(|_| near.of(1).len());
            assert_eq!(found.ok(), (x >= 0.0).then_some(if x > 1.0 { 69 } else { 0 }), "{x}");
        }
    }
}

#[test]
fn a_wild_box_or_query_hides_no_other_box() {
    let boxes = |victim| -> Vec<_> {
        let mut boxes: Vec<_> = places(Vec3::one())
            .into_iter()
            .map(|at| Aabb::around(at, Vec3::broadcast(0.25)))
            .collect();
        boxes[VICTIM] = victim;
        boxes
    };
    let sane = Aabb::around(Vec3::one(), Vec3::one());
    let down: Vec<_> = places(Vec3::one())
        .iter()
        .map(|&at| Ray::new(at + Vec3::unit_y(), -Vec3::unit_y()).ignoring(0))
        .collect();
    let (mut bvh, mut hits, mut found) = (Bvh::new(), [None; 70], Vec::new());
    for executor in backends() {
        for wild in wild_vectors() {
            for victim in [Aabb::around(wild, Vec3::one()), Aabb::around(Vec3::one(), wild)] {
                for refits in [false, true] {
                    bvh.rebuild(&boxes(if refits { sane } else { victim }), None, &executor)
                        .unwrap();
                    if refits {
                        bvh.refit(&boxes(victim), None, &executor).unwrap();
                    }
                    let mut rays = down.clone();
                    rays[VICTIM] = if refits {
                        Ray::new(wild, Vec3::one())
                    } else {
                        Ray::new(Vec3::one(), wild)
                    };
                    bvh.nearest_hits(&rays, &mut hits, &executor).unwrap();
                    for (own, hit) in (0..).zip(hits).skip(1) {
                        assert_eq!(
                            hit.map(|hit| (hit.index, hit.distance)),
                            Some((own, 0.75)),
                            "{victim:?}"
                        );
                    }
                    bvh.along_ray(&rays[VICTIM], &mut found, &executor);
                    assert!(found.iter().all(|&index| index < 70));
                    bvh.in_sphere(wild, wild.x, &mut found, &executor);
                    assert!(found.iter().all(|&index| index < 70), "{wild:?}");
                    bvh.in_box(victim, &mut found, &executor);
                    assert!(found.iter().all(|&index| index < 70), "{victim:?}");
                    bvh.in_box(
                        Aabb::around(Vec3::new(100.0, 0.0, 100.0), Vec3::broadcast(9.0)),
                        &mut found,
                        &executor,
                    );
                    assert!(
                        found.iter().filter(|&&index| index != 0).copied().eq(1..70),
                        "{victim:?}"
                    );
                }
            }
        }
    }
}
