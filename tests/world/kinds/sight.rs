//! Perception and queries against a look at everyone, however the crowd lies.

use phalanx::math::{Aabb, Random};
use phalanx::spatial::Bvh;

use super::*;
use crate::common::same_everywhere;

type Place = fn(&mut Random) -> Vec3;

fn square(random: &mut Random, half: f32) -> Vec3 {
    Vec3::new(random.real(-half, half), random.real(0.0, 1.0), random.real(-half, half))
}

const LAYOUTS: [(&str, Place); 6] = [
    ("even", |random| square(random, 80.0)),
    ("clustered", |random| square(random, 0.5) + Vec3::unit_x() * (random.below(5) * 7) as f32),
    ("in one place", |random| Vec3::unit_z() * random.below(2) as f32),
    ("with outliers", |random| {
        square(random, 30.0) * [1.0, 1.0, 1.0, 1e3, 1e8, 1e15][random.below(6)]
    }),
    ("in a tower", |random| square(random, 2.0) + Vec3::unit_y() * random.real(0.0, 900.0)),
    ("far from the origin", |random| square(random, 40.0) + Vec3::new(3e5, 0.0, -3e5)),
];

/// Two kinds, which see as far as `sight` and a third of that. A wall stands at an X of 3.
fn field(
    place: Place,
    count: usize,
    (sight, teams): (f32, usize),
    walled: bool,
) -> (World, Vec<Handle>) {
    let (mut world, kinds) =
        world_of([Breed { sight, ..KNIGHT }, Breed { sight: sight / 3.0, ..WOLF }]);
    let random = &mut Random::new(count as u64);
    for pair in [[0, 2], [20, 30]] {
        world.set_relation(pair[0], pair[1], Relation::Neutral).unwrap();
    }
    let mut all = Vec::from_iter((0..count).map(|_| {
        let (kind, team) = (kinds[random.below(2)], random.below(teams) as u16);
        let who = world
            .spawn(kind, team, Affine::from_translation(place(random)), Playback::REST)
            .unwrap();
        world.set_noticeable(who, random.chance(0.9)).unwrap();
        who
    }));
    all.sort_by_key(|&who| (KindId::from(who).index(), who.row()));
    if walled {
        let (mut walls, wall) =
            (Bvh::new(), Aabb::new(Vec3::new(3.0, -1e9, -1e9), Vec3::new(3.0, 1e9, 1e9)));
        walls.rebuild(&[wall], None, &Executor::serial()).unwrap();
        world.set_obstacles(Some(walls));
    }
    (world, all)
}

fn check(world: &World, all: &[Handle], sight: f32, walled: bool, name: &str) -> usize {
    let places = Vec::from_iter(
        all.iter().map(|&who| (who, world.position(who).unwrap(), world.team(who).unwrap())),
    );
    let (mut seeing, mut found) = (0, Vec::new());
    for &(who, eye, team) in places.iter().step_by(all.len() / 100) {
        let range = if KindId::from(who).index() == 0 { sight } else { sight / 3.0 };
        let mut near = Vec::new();
        for &(other, place, own) in &places {
            let Vec3 { x, y, z } = place - eye;
            let square = x * x + y * y + z * z;
            if square <= range * range
                && world.relation(team, own) == Relation::Hostile
                && world.is_noticeable(other) == Ok(true)
            {
                near.push((square, other, walled && (place.x < 3.0) != (eye.x < 3.0)));
            }
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let want = near
            .iter()
            .find(|it| !it.2)
            .map_or((Handle::NONE, f32::INFINITY), |it| (it.1, it.0.sqrt()));
        assert_eq!((get(world, who, "enemy"), get(world, who, "enemy_distance")), want, "{name}");
        seeing += usize::from(get::<bool>(world, who, "sees_enemy"));

        world.within(&Query::within(eye, range).enemies_of(team), &mut found);
        assert!(found.iter().map(|it| it.character).eq(near.iter().map(|it| it.1)), "{name}");
    }
    seeing
}

#[test]
fn the_nearest_enemy_is_found_in_any_crowd_at_any_range() {
    for (name, place) in LAYOUTS {
        for (sight, teams, walled) in
            [(6.0, 2, false), (12.0, 40, true), (1e6, 3, false), (300.0, 2, true)]
        {
            let (mut world, all) = field(place, 600, (sight, teams), walled);
            // The cells change their size from step to step.
            for count in [1, 5] {
                steps(&mut world, count);
                assert!(check(&world, &all, sight, walled, name) > 5, "{name}");
            }
        }
    }
}

#[test]
fn threads_that_share_the_index_find_the_same() {
    for (name, place) in [LAYOUTS[0], LAYOUTS[3]] {
        let (world, all) = field(place, 17_000, (3.0, 4), false);
        same_everywhere(|executor| {
            let mut world = world.clone();
            (0..2).for_each(|_| world.simulate(executor).unwrap());
            if executor.threads() == 7 {
                assert!(check(&world, &all, 3.0, false, name) > 20);
            }
            world.state_hash()
        });
    }
}
