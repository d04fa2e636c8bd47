//! Large crowds: threads, memory, and layouts on which a careless search is quadratic.

use std::time::Instant;

use phalanx::Executor;
use phalanx::math::{Aabb, Random, Vec3};
use phalanx::spatial::{Bvh, Neighbors, PointIndex, Points, Ray, Search, Sight, Sightings};

use crate::allocations::steady_allocations;
use crate::common::same_everywhere;
use crate::spatial::crowds::{mask, within};

/// Everything that a frame keeps.
#[derive(Default)]
struct Frame {
    index: PointIndex,
    bvh: Bvh,
    near: Neighbors,
    nearest: Neighbors,
    enemies: Vec<Option<u32>>,
    blocked: Vec<bool>,
}

/// Runs each kind of call on a crowd that is large enough to be shared among threads.
fn stepper(count: usize, asking: f32) -> impl Fn(&mut Frame, &Executor) + Send + Sync {
    let mut random = Random::new(1);
    let positions: Vec<_> = (0..count).map(|_| within(&mut random, 15.0)).collect();
    let boxes: Vec<_> = positions.iter().map(|&at| Aabb::around(at, Vec3::one() * 0.2)).collect();
    let rays: Vec<_> =
        positions[..150].iter().map(|&at| Ray::between(at * 0.9, at * 0.8)).collect();
    let askers = mask(&mut random, count, asking);
    move |Frame { index, bvh, near, nearest, enemies, blocked }, executor| {
        enemies.resize(count, None);
        blocked.resize(rays.len(), false);
        index.rebuild(Points::new(&positions), executor).unwrap();
        bvh.refit(&boxes, None, executor).unwrap();
        let search = Search::within(3.0).with_askers(&askers);
        index.neighbors(search, near, executor).unwrap();
        index.nearest(3, search, nearest, executor).unwrap();
        let out = Sightings::default().with_indices(enemies);
        index.nearest_enemies(Sight::within(3.0).with_askers(&askers), out, executor).unwrap();
        bvh.any_hits(&rays, blocked, executor).unwrap();
    }
}

#[test]
fn threads_agree_on_a_crowd_that_they_all_share() {
    let step = stepper(7000, 0.02);
    let (near, nearest, enemies, _) = same_everywhere(|executor| {
        let mut frame = Frame::default();
        step(&mut frame, executor);
        let lists = |lists: &Neighbors| lists.iter().map(<[u32]>::to_vec).collect::<Vec<_>>();
        (lists(&frame.near), lists(&frame.nearest), frame.enemies, frame.blocked)
    });
    assert!(enemies.iter().flatten().count() > 100);
    for row in 0..enemies.len() {
        assert_eq!(enemies[row], nearest[row].first().copied());
        assert!(nearest[row].iter().all(|other| near[row].contains(other)));
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let step = stepper(600, 0.05);
    for threads in [1, 2] {
        let mut frame = Frame::default();
        assert_eq!(steady_allocations(threads, || step(&mut frame, &Executor::rayon())), 0);
    }
}

#[test]
fn awkward_crowds_cost_about_what_an_even_one_does() {
    const COUNT: usize = 30_000;
    let executor = Executor::serial();
    let mut random = Random::new(2);
    let askers = mask(&mut random, COUNT, 0.003);
    let teams: Vec<_> = (0..COUNT).map(|at| at as u16 % 2).collect();
    let facings = vec![Vec3::unit_x(); COUNT];
    let mut wall = Bvh::new();
    let slab = Aabb::around(Vec3::unit_x() * 500.0, Vec3::one());
    wall.rebuild(&[slab], None, &executor).unwrap();
    let mut cost = |place: fn(Vec3, usize) -> Vec3| {
        let positions: Vec<_> = (0..COUNT).map(|at| place(within(&mut random, 50.0), at)).collect();
        let (mut index, mut out) = (PointIndex::new(), Neighbors::new());
        index.rebuild(Points::new(&positions).with_teams(&teams), &executor).unwrap();
        let sight = Sight::within(f32::INFINITY).with_cone(&facings, 2.0).with_askers(&askers);
        let time = |_| {
            let start = Instant::now();
            index.nearest(4, Search::default().with_askers(&askers), &mut out, &executor).unwrap();
            let sight = sight.with_obstacles(&wall);
            index.nearest_enemies(sight, Sightings::default(), &executor).unwrap();
            start.elapsed()
        };
        (0..3).map(time).min().unwrap()
    };
    let even = cost(|point, _| point);
    let awkward = [
        ("one point", cost(|_, _| Vec3::zero())),
        ("a point each", cost(|_, at| Vec3::unit_x() * (at % 2) as f32)),
        ("a wall between", cost(|_, at| Vec3::unit_x() * (at % 2) as f32 * 1e3)),
        ("far armies", cost(|point, at| point + Vec3::unit_x() * (at % 2) as f32 * 1e4)),
        ("outliers", cost(|point, at| if at % 1000 == 0 { point * 1e15 } else { point })),
    ];
    // Testing every pair would take a hundred times as long, or more.
    for (name, cost) in awkward {
        assert!(cost < even * 15, "{name}: {cost:?} against {even:?}");
    }
}
