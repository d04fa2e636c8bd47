//! A level is refused with a cause, or twins walk in it and agree.

use libfuzzer_sys::Corpus;
use phalanx::Executor;
use phalanx::formats::{LoadOptions, level_from_bytes};
use phalanx::math::{Aabb, Random, Vec3};
use phalanx::navigation::{Body, Level, LevelOptions, Link, Movers, Obstacle, Order};

use crate::{refused, two_executors};

/// A file, which may be a map or a model.
pub fn map(bytes: &[u8]) -> Corpus {
    let (loading, options) = (LoadOptions::default(), LevelOptions::default());
    match level_from_bytes(bytes, &loading, &options, &Executor::serial()) {
        Ok(level) => walk(&level, bytes.len()),
        Err(error) => refused(error),
    }
}

/// Lines such as `v 0 1 2` for a vertex, `f 0 1 2` for a triangle, and `climb 0.5` for an option.
pub fn triangles(bytes: &[u8]) -> Corpus {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    let (mut options, mut cell) = (LevelOptions::default(), 0.25);
    for line in String::from_utf8_lossy(bytes).lines().take(200) {
        let mut words = line.split_whitespace();
        let name = words.next().unwrap_or_default();
        let numbers = [(); 3].map(|()| words.next().and_then(|it| it.parse().ok()).unwrap_or(0f32));
        match name {
            "v" => positions.push(Vec3::from(numbers)),
            "f" => triangles.push(numbers.map(|it| it as u32)),
            "cell" => cell = numbers[0],
            "height" => options = options.with_height(numbers[0]),
            "climb" => options = options.with_climb(numbers[0]),
            "slope" => options = options.with_slope(numbers[0]),
            "snap" => options = options.with_snap(numbers[0]),
            "baked" => options = options.baked_for(numbers[0]),
            _ => {}
        }
    }
    // Levels that are large but allowed would take all the time.
    let is_large = |it: &Vec3| (300.0..70_000.0).contains(&(it.x.abs().max(it.z.abs()) / cell));
    if positions.iter().any(is_large) {
        return Corpus::Reject;
    }
    match Level::from_triangles(
        &positions,
        &triangles,
        &options.with_cell(cell),
        &Executor::serial(),
    ) {
        Ok(level) => walk(&level, bytes.len()),
        Err(error) => refused(error),
    }
}

/// The second twin has another back end, and goes through a snapshot in every step, and into a fresh level in every round.
fn walk(level: &Level, seed: usize) -> Corpus {
    let (mut random, Aabb { min, max }) = (Random::new(seed as u64), level.bounds());
    let mut point = || Vec3::from([0, 1, 2].map(|axis| random.real(min[axis], max[axis])));
    let (cell, mut bytes) = (level.cell(), Vec::new());
    let mut twins = [(); 2].map(|()| Movers::new(Some(level.clone())));
    for round in 0..6u8 {
        let (from, to, radius) = (point(), point(), cell * (0.3 + 0.4 * f32::from(round % 3)));
        let body = Body::default().with_radius(radius).with_speed(9.0 * cell);
        for ((movers, executor), forgets) in
            twins.iter_mut().zip(two_executors()).zip([false, true])
        {
            let own = movers.level_mut().expect("they have one");
            let path = own.path(from, to, radius);
            assert_eq!(path.is_some(), own.is_reachable(from, to, radius));
            assert!(path.is_none_or(|path| path.length().is_finite()));
            own.is_clear_line(from, to, radius);
            own.random_point(from, 9.0 * cell, radius, &mut Random::new(1));
            match round {
                2 => _ = own.add_link(Link::new(from, to)),
                3 | 4 => _ = own.add_obstacle(Obstacle::cylinder(to, radius, 1.0)),
                _ => {}
            }
            for order in [Order::go_to(to), Order::go_to(to), Order::flee(to, 20.0 * cell)] {
                _ = movers.spawn(from, body).and_then(|mover| movers.order(mover, order));
            }
            for _ in 0..8 {
                movers.step(0.05, &executor).unwrap();
                if forgets {
                    movers.save(&mut bytes);
                    movers.restore(&bytes).expect("what was saved can be restored");
                }
            }
            assert!(movers.roots().iter().all(|root| root.translation().mag().is_finite()));
        }
        twins[1].save(&mut bytes);
        twins[1] = Movers::new(Some(level.clone()));
        twins[1].restore(&bytes).expect("what was saved can be restored");
        assert_eq!(twins[0].state_hash(), twins[1].state_hash());
    }
    Corpus::Keep
}
