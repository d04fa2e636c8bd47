//! Crowds that must get past each other.

use super::*;
use crate::allocations::{bytes_owned, steady_allocations};
use crate::common::WILD;

/// The most by which any two overlap, as a part of the sum of their radii.
fn overlap(movers: &Movers) -> f32 {
    let radius = |it| movers.mover(it).unwrap().body().radius();
    let mut discs =
        Vec::from_iter(places(movers).into_iter().zip(movers.rows().handles().map(radius)));
    discs.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let worst = |(index, &(place, radius)): (usize, &(Vec3, f32))| {
        let near = discs[index + 1..].iter().take_while(|other| other.0.x < place.x + 3.0);
        near.map(|other| 1.0 - (other.0 - place).mag() / (radius + other.1)).fold(0.0, f32::max)
    };
    discs.iter().enumerate().map(worst).fold(0.0, f32::max)
}

/// All arrive in time, keep apart on the way, and then stand still.
#[track_caller]
fn assert_settles(mut movers: Movers, seconds: f32, most_overlap: f32) -> Movers {
    let (mut worst, mut step) = (0.0f32, 0);
    watch(&mut movers, seconds, |movers| {
        step += 1;
        worst = if step % 4 == 0 { worst.max(overlap(movers)) } else { worst };
    });
    assert!(worst <= most_overlap, "they overlap by {worst}");
    let settled = count(&movers, MoveStatus::Arrived) + count(&movers, MoveStatus::Idle);
    assert_eq!(settled, movers.rows().alive_count());
    let before = places(&movers);
    run(&mut movers, 1.0);
    before.into_iter().zip(places(&movers)).for_each(|(was, now)| assert_near(now, was, 0.01));
    movers
}

fn block(corner: Vec3, columns: u8, rows: u8) -> impl Iterator<Item = Vec3> {
    (0..rows).flat_map(move |z| (0..columns).map(move |x| corner + at(x.into(), z.into())))
}

#[test]
fn two_on_one_line_pass_without_touching() {
    let mut movers = Movers::new(None);
    [5.0, -5.0].into_iter().for_each(|x| _ = walk(&mut movers, at(x, 0.0), at(-x, 0.0)));
    assert_settles(movers, 9.0, 0.0);
}

#[test]
fn two_groups_get_through_one_door_against_each_other() {
    let mut movers = Movers::new(Some(two_doors()));
    block(at(12.0, 3.0), 4, 4).for_each(|from| _ = walk(&mut movers, from, at(30.0, 6.0)));
    block(at(25.0, 3.0), 4, 4).for_each(|from| _ = walk(&mut movers, from, at(9.0, 6.0)));
    assert_settles(movers, 50.0, 0.13);
}

#[test]
fn a_group_of_several_sizes_packs_round_its_goal() {
    let (mut movers, goal) = (Movers::new(None), at(20.0, 0.0));
    for (index, from) in block(at(0.0, 0.0), 8, 6).enumerate() {
        let body = Body::default().with_radius([0.3, 0.4, 0.7][index % 3]);
        send(&mut movers, from * 1.5, body, Order::go_to(goal));
    }
    places(&assert_settles(movers, 30.0, 0.13))
        .into_iter()
        .for_each(|it| assert_near(it, goal, 5.5));
}

#[test]
fn those_who_stand_make_way_unless_they_hold_their_ground() {
    for holds in [false, true] {
        let mut movers = Movers::new(None);
        let line = Vec::from_iter(block(at(0.0, -2.0), 1, 5));
        let body = Body::default().with_holding_ground(holds);
        line.iter().for_each(|&place| _ = movers.spawn(place, body).unwrap());
        let body = Body::default().with_speed(2.0);
        let hero = send(&mut movers, at(-3.0, 0.3), body, Order::velocity(at(2.0, 0.0)));
        run(&mut movers, 5.0);
        let moved = line.iter().zip(places(&movers)).any(|(&was, now)| (now - was).mag() > 0.01);
        assert_eq!([moved, movers.position(hero).unwrap().x > 2.0], [!holds; 2]);
    }
}

#[test]
fn the_heavier_of_two_pushes_the_other_back() {
    let mut movers = Movers::new(None);
    let heavy = Body::default().with_mass(800.0);
    send(&mut movers, at(-1.0, 0.0), heavy, Order::velocity(at(1.0, 0.0)));
    send(&mut movers, at(1.0, 0.0), Body::default(), Order::velocity(at(-1.0, 0.0)));
    run(&mut movers, 4.0);
    assert!(places(&movers)[0].x > 1.0 && places(&movers)[1].x > places(&movers)[0].x + 0.7);
}

#[test]
fn those_on_one_spot_spread_out_no_faster_than_they_walk() {
    let mut movers = Movers::new(Some(two_doors()));
    (0..60).for_each(|_| _ = movers.spawn(at(19.0, 20.0), Body::default()).unwrap());
    let mut before = places(&movers);
    watch(&mut movers, 10.0, |movers| {
        for (before, now) in before.iter_mut().zip(places(movers)) {
            assert!((now - *before).mag() <= 1.45 * STEP && now.x < 19.61, "{now:?}");
            *before = now;
        }
    });
    assert!(overlap(&movers) < 0.1, "{}", overlap(&movers));
}

#[test]
fn a_wild_place_touches_nobody_else() {
    for level in [None, Some(two_doors())] {
        let mut sound = Movers::new(level);
        block(at(5.0, 5.0), 5, 4).for_each(|from| _ = walk(&mut sound, from, at(7.0, 7.0)));
        let mut spoilt = sound.clone();
        for wild in WILD.into_iter().filter(|it| it.is_nan() || it.abs() > 1.0) {
            walk(&mut spoilt, at(wild, 7.0), at(7.0, 7.0));
            walk(&mut spoilt, Vec3::new(7.0, wild, 7.0), at(7.0, 7.0));
        }
        [&mut sound, &mut spoilt].into_iter().for_each(|movers| _ = run(movers, 2.0));
        assert_eq!(places(&sound), places(&spoilt)[..20]);
    }
}

#[test]
fn a_steady_step_allocates_nothing_and_the_heap_is_counted() {
    let mut movers = Movers::new(Some(square(120, |x, z| x != 110 || z > 100)));
    for from in block(at(1.0, 1.0), 8, 40) {
        walk(&mut movers, from * 2.0, from * 2.0 + at(60.0, 0.0));
    }
    assert_eq!(steady_allocations(1, || movers.step(STEP, &Executor::rayon()).unwrap()), 0);
    let movers = movers.clone();
    let (counted, owned) = (movers.heap_bytes() as f32, bytes_owned(movers) as f32);
    assert!((0.9..1.1).contains(&(counted / owned)), "{counted} {owned}");
}

#[test]
fn those_on_the_floor_above_hold_nobody_back() {
    let walk = |above: bool, executor: &phalanx::Executor| {
        let mut movers = Movers::new(None);
        let body = Body::default();
        // The pair below touch each other, and so do the pair above.
        let places = [[0.0, 0.0, 0.0], [0.0, 0.0, 0.8], [0.02, 5.0, 0.0], [0.02, 5.0, 0.8]];
        let all = Vec::from_iter(
            places[..if above { 4 } else { 2 }]
                .iter()
                .map(|&it| movers.spawn(Vec3::from(it), body).unwrap()),
        );
        all[..2].iter().for_each(|&it| movers.order(it, Order::velocity(Vec3::unit_x())).unwrap());
        (0..10).for_each(|_| movers.step(0.05, executor).unwrap());
        movers.roots()[0]
    };
    assert_eq!(
        crate::common::same_everywhere(|executor| walk(true, executor)),
        walk(false, &phalanx::Executor::serial())
    );
}
