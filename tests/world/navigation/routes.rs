//! Many who ask for routes at once, and what is cached for them.

use phalanx::snapshot::SnapshotError;

use super::*;
use crate::common::same_everywhere;

const SIDE: usize = 96;

fn ruins(options: &LevelOptions) -> (Vec<u8>, Level) {
    let costs = rubble(SIDE, &mut Random::new(3));
    let level = Level::from_tiles(SIDE, &costs, options).unwrap();
    (costs, level)
}

/// They have `goals` among them, all of which they can reach.
fn scattered(level: Level, count: usize, goals: usize, body: Body) -> Movers {
    let mut random = Random::new(1);
    let mut point =
        |_| level.random_point(at(48.0, 48.0), f32::INFINITY, RADIUS, &mut random).unwrap();
    let points = Vec::from_iter((0..count + goals).map(&mut point));
    let mut movers = Movers::new(Some(level));
    for (&from, &to) in points[goals..].iter().zip(points[..goals].iter().cycle()) {
        send(&mut movers, from, body, Order::go_to(to));
    }
    movers
}

#[test]
fn all_arrive_by_short_ways_and_touch_no_wall_whether_or_not_they_share_a_goal() {
    for goals in [1, 150] {
        let (costs, level) = ruins(&LevelOptions::default());
        let body = Body::default().with_solid(false).with_speed(4.0).with_acceleration(40.0);
        let mut movers = scattered(level, 150, goals, body.with_turn_rate(0.0));
        let shortest = |mover| {
            let (from, to) = (movers.position(mover).ok()?, movers.mover(mover).ok()?.goal()?);
            Some(movers.level()?.path(from, to, RADIUS)?.length())
        };
        let shortest: f32 = movers.rows().handles().map(|it| shortest(it).unwrap()).sum();
        let (mut walked, mut before) = (0.0, places(&movers));
        watch(&mut movers, 55.0, |movers| {
            for (before, now) in before.iter_mut().zip(places(movers)) {
                assert!(clearance(&costs, now) > RADIUS - 0.03, "{now:?}");
                (walked, *before) = (walked + f64::from((now - *before).mag()), now);
            }
        });
        assert_eq!(count(&movers, MoveStatus::Arrived), 150);
        assert!((0.95..1.05).contains(&(walked as f32 / shortest)), "{walked} {shortest}");
    }
}

#[test]
fn searches_keep_to_their_budget_and_one_goal_costs_less_than_many() {
    let steps_until_under_way = |budget, goals| {
        let (_, level) = ruins(&LevelOptions::default().with_search_budget(budget));
        let mut movers = scattered(level, 300, goals, Body::default().with_solid(false));
        let is_done = |_: &u32| {
            run(&mut movers, STEP);
            count(&movers, MoveStatus::Planning) == 0
        };
        (1..2000).find(is_done).unwrap()
    };
    let [ample, shared, own] =
        [(1 << 24, 300), (3000, 1), (3000, 300)].map(|it| steps_until_under_way(it.0, it.1));
    assert!(ample == 1 && shared > 1 && own > 2 * shared, "{ample} {shared} {own}");
}

#[test]
fn movers_that_are_restored_with_no_caches_walk_the_same() {
    let options = LevelOptions::default().with_search_budget(400);
    let (_, level) = ruins(&options);
    for goals in [2, 60] {
        let mut unbroken = scattered(level.clone(), 60, goals, Body::default());
        let (mut hopping, mut bytes) = (unbroken.clone(), Vec::new());
        for round in 0..40u8 {
            for movers in [&mut unbroken, &mut hopping] {
                if round % 8 == 7 {
                    let rock = Obstacle::cylinder(at(f32::from(round) * 2.0, 40.0), 2.0, 1.0);
                    movers.level_mut().unwrap().add_obstacle(rock).unwrap();
                }
                run(movers, 0.1);
            }
            hopping.save(&mut bytes);
            hopping = Movers::new(Some(level.clone()));
            hopping.restore(&bytes).unwrap();
            assert_eq!(hopping.state_hash(), unbroken.state_hash(), "round {round}");
        }
        assert!(count(&unbroken, MoveStatus::Moving) > 20);
    }
}

#[test]
fn a_large_crowd_in_a_level_has_the_same_bits_everywhere() {
    let movers = scattered(ruins(&LevelOptions::default()).1, 2100, 3, Body::default());
    same_everywhere(|executor| {
        let mut movers = movers.clone();
        (0..8).for_each(|step| movers.step([STEP, 0.5 * STEP][step / 4], executor).unwrap());
        movers.state_hash()
    });
}

#[test]
fn a_snapshot_of_another_level_is_refused_and_changes_nothing() {
    let (mut saved, mut bytes) = (Movers::new(Some(two_doors())), Vec::new());
    walk(&mut saved, at(3.0, 3.0), at(30.0, 9.0));
    saved.save(&mut bytes);
    for level in [None, Some(square(40, |_, _| true))] {
        let mut other = Movers::new(level);
        let hash = other.state_hash();
        assert!(matches!(other.restore(&bytes), Err(SnapshotError::OtherAssets { .. })));
        assert_eq!(other.state_hash(), hash);
    }
}

#[test]
fn the_fixture_opens_whole_and_walks_on() {
    let fixture = include_bytes!("../../fixtures/movers-2.snapshot");
    let (mut movers, mut bytes) = (Movers::new(Some(two_doors())), Vec::new());
    movers.restore(fixture).unwrap();
    movers.save(&mut bytes);
    assert_eq!(bytes, fixture);
    let level = movers.level().unwrap();
    assert_eq!([level.obstacles().count(), level.links().count()], [1, 1]);
    assert_eq!(count(&movers, MoveStatus::OnLink), 1);
    run(&mut movers, 25.0);
    assert_eq!(count(&movers, MoveStatus::Arrived), 3);
}
