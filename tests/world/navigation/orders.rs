//! What each order and each part of a body does.

use super::*;
use MoveEventKind::*;

#[test]
fn a_mover_keeps_to_its_speed_acceleration_and_turn_rate() {
    let mut movers = Movers::new(None);
    let body = Body::default().with_speed(3.0).with_acceleration(2.0).with_turn_rate(1.5);
    let goal = at(1.0, -15.0);
    let mover = send(&mut movers, Vec3::unit_y(), body, Order::go_to(goal));
    let (mut velocity, mut ahead, mut fastest) = (Vec3::zero(), Vec3::unit_z(), 0.0f32);
    let events = watch(&mut movers, 14.0, |movers| {
        let now = (movers.mover(mover).unwrap().velocity(), movers.roots()[0].columns()[2]);
        assert!((now.0 - velocity).mag() <= 2.02 * STEP && (now.1 - ahead).mag() <= 1.52 * STEP);
        ((velocity, ahead), fastest) = (now, fastest.max(now.0.mag()));
    });
    assert!((fastest - 3.0).abs() < 1e-3 && velocity == Vec3::zero() && ahead.z < -0.99);
    assert_eq!(Vec::from_iter(events.iter().map(|it| (it.mover, it.kind))), [(mover, Arrived)]);
    assert_near(movers.position(mover).unwrap(), goal + Vec3::unit_y(), 0.11);
}

#[test]
fn giving_an_order_again_changes_nothing() {
    let mut once = Movers::new(Some(two_doors()));
    let (order, mover) =
        (Order::go_to(at(24.0, 9.0)), walk(&mut once, at(17.0, 9.0), at(24.0, 9.0)));
    let mut often = once.clone();
    for _ in 0..400 {
        often.order(mover, order).unwrap();
        assert_eq!(run(&mut once, STEP), run(&mut often, STEP));
    }
    assert!(once.state_hash() == often.state_hash() && status(&once, mover) == MoveStatus::Arrived);
}

#[test]
fn a_chaser_follows_through_a_door_until_its_quarry_is_gone() {
    let mut movers = Movers::new(Some(two_doors()));
    let quarry = walk(&mut movers, at(15.0, 10.0), at(26.0, 14.0));
    let chaser = send(&mut movers, at(5.0, 20.0), Body::default(), Order::chase(quarry));
    run(&mut movers, 30.0);
    assert_eq!(status(&movers, chaser), MoveStatus::Arrived);
    assert_near(movers.position(chaser).unwrap(), at(26.0, 14.0), 1.1);
    movers.despawn(quarry).unwrap();
    movers.spawn(at(30.0, 30.0), Body::default()).unwrap();
    assert_eq!(run(&mut movers, 1.0), [Unreachable]);
}

#[test]
fn slots_turn_with_their_leader_and_are_kept_on_the_march() {
    let mut movers = Movers::new(None);
    let leader = walk(&mut movers, at(0.0, 0.0), at(100.0, 0.0));
    let offsets = [at(1.5, -2.0), at(-1.5, -2.0), at(0.0, -4.0)];
    let squad =
        offsets.map(|it| send(&mut movers, it, Body::default(), Order::keep_slot(leader, it)));
    run(&mut movers, 20.0);
    for (member, offset) in squad.into_iter().zip(offsets) {
        let slot = movers.roots()[0].transform_point(offset);
        assert_near(movers.position(member).unwrap(), slot, 0.25);
    }
}

#[test]
fn one_who_flees_into_a_wall_goes_along_it() {
    let mut movers = Movers::new(Some(two_doors()));
    let coward =
        send(&mut movers, at(18.0, 20.0), Body::default(), Order::flee(at(16.0, 20.0), 10.0));
    assert_eq!(run(&mut movers, 12.0), [Arrived]);
    assert!((movers.position(coward).unwrap() - at(16.0, 20.0)).mag() >= 9.9);
}

#[test]
fn a_hero_slides_along_a_wall_and_faces_what_it_is_told() {
    let mut movers = Movers::new(Some(two_doors()));
    let hero = send(&mut movers, at(18.0, 10.0), Body::default(), Order::velocity(at(3.0, 3.0)));
    movers.face(hero, Some(at(-1e5, 0.0))).unwrap();
    run(&mut movers, 3.0);
    assert_near(movers.mover(hero).unwrap().velocity(), at(0.0, 3.0), 0.2);
    assert!((movers.position(hero).unwrap().x - 19.6).abs() < 0.02);
    assert_near(movers.roots()[0].columns()[2], at(-1.0, 0.0), 0.01);
}

#[test]
fn starts_and_goals_off_the_level_are_snapped_or_reported() {
    let mut movers = Movers::new(Some(two_doors()));
    let near = walk(&mut movers, Vec3::new(-2.0, 1.0, 5.0), at(3.0, -2.0));
    let lost = walk(&mut movers, at(-20.0, 5.0), at(3.0, 3.0));
    let hopeless = walk(&mut movers, at(9.0, 9.0), at(9.0, -20.0));
    assert_eq!(run(&mut movers, 8.0), [OffLevel, Unreachable, Arrived]);
    assert_near(movers.position(near).unwrap(), at(3.0, 0.4), 0.15);
    assert_eq!(
        [lost, hopeless].map(|it| movers.position(it).unwrap()),
        [at(-20.0, 5.0), at(9.0, 9.0)]
    );

    movers.roots_mut()[lost.row()].set_translation(at(6.0, 6.0));
    assert_eq!(run(&mut movers, 6.0), [Arrived]);
}

#[test]
fn one_who_is_kept_from_a_door_is_reported_stuck_and_goes_on_later() {
    let mut movers = Movers::new(Some(drawn(&["....#....", ".........", "....#...."])));
    let guard = movers.spawn(at(4.5, 1.5), Body::default().with_holding_ground(true)).unwrap();
    walk(&mut movers, at(1.5, 1.5), at(7.5, 1.5));
    assert_eq!(run(&mut movers, 7.0), [Stuck]);
    assert_near(movers.position(guard).unwrap(), at(4.5, 1.5), 1e-3);
    movers.set_body(guard, Body::default().with_solid(false)).unwrap();
    assert_eq!(run(&mut movers, 5.0), [Arrived]);
}

#[test]
fn bad_calls_are_refused_and_change_nothing() {
    let mut movers = Movers::new(None);
    let [mover, gone] = [0.0, 5.0].map(|x| walk(&mut movers, at(x, 0.0), at(9.0, 9.0)));
    movers.despawn(gone).unwrap();
    let hash = movers.state_hash();
    assert!(matches!(movers.order(gone, Order::STOP), Err(NavError::Stale(_))));
    for bad in [f32::NAN, f32::INFINITY, -2e9] {
        assert!(movers.order(mover, Order::go_to(at(bad, 0.0))).is_err());
        assert!(movers.order(mover, Order::STOP.with_speed(bad)).is_err());
        assert!(movers.face(mover, Some(at(0.0, bad))).is_err());
        assert!(movers.set_body(mover, Body::default().with_mass(bad)).is_err());
        assert!(movers.spawn(at(0.0, 0.0), Body::default().with_radius(bad)).is_err());
        assert!(movers.step(bad, &Executor::serial()).is_err());
    }
    assert_eq!(movers.state_hash(), hash);
}

#[test]
fn one_who_shrinks_finds_the_way_that_it_now_fits() {
    let (mut movers, ogre) = (Movers::new(Some(two_doors())), Body::default().with_radius(1.2));
    let mover = send(&mut movers, at(17.0, 5.0), ogre, Order::go_to(at(24.0, 5.0)));
    assert_eq!(run(&mut movers, 1.0), [Unreachable]);
    movers.set_body(mover, Body::default()).unwrap();
    assert_eq!(run(&mut movers, 7.0), [Arrived]);
    movers.order(mover, Order::keep_slot(mover, at(0.0, 1.0))).unwrap();
    assert_eq!(run(&mut movers, 1.0), [Unreachable]);
}

#[test]
fn one_who_flees_gets_out_of_a_corner() {
    let mut movers = Movers::new(Some(two_doors()));
    send(&mut movers, at(1.0, 1.0), Body::default(), Order::flee(at(3.0, 3.0), 10.0));
    assert_eq!(run(&mut movers, 15.0), [Arrived]);
}

#[test]
fn one_who_leans_on_a_wall_is_still() {
    let mut movers = Movers::new(Some(two_doors()));
    let body = Body::default().with_acceleration(2.0);
    let hero = send(&mut movers, at(19.0, 20.0), body, Order::velocity(at(3.0, 0.0)));
    run(&mut movers, 2.0);
    watch(&mut movers, 1.0, |movers| assert!(movers.mover(hero).unwrap().velocity().mag() < 1e-3));
}
