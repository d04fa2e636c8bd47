//! Levels from triangles.

use super::*;
use crate::common::same_everywhere;

fn yard() -> Shapes {
    Shapes::default().floor([0.0, 24.0], [0.0, 12.0], 0.0)
}

/// A ramp from x = 4 up to a deck that is 3 above the yard.
fn deck() -> Shapes {
    yard().ramp([4.0, 12.0], [4.0, 8.0], [0.0, 3.0]).floor([12.0, 20.0], [4.0, 8.0], 3.0)
}

#[test]
fn a_mover_follows_a_ramp_to_the_floor_above_its_start() {
    let mut movers = Movers::new(Some(deck().level()));
    let (goal, mut was) = (Vec3::new(17.0, 3.0, 6.0), at(17.0, 6.0));
    let climber = walk(&mut movers, was, goal);
    watch(&mut movers, 25.0, |movers| {
        let now = movers.position(climber).unwrap();
        let ramp = ((now.x - 4.0) * 3.0 / 8.0).clamp(0.0, 3.0);
        assert!((now - was).mag() < 1.0, "{was:?} {now:?}");
        assert!(now.y < 0.9 || (now.y - ramp).abs() < 0.15, "{now:?}");
        was = now;
    });
    assert_near(was, goal, 0.15);
}

#[test]
fn movers_on_floors_over_each_other_do_not_meet() {
    let mut movers = Movers::new(Some(deck().level()));
    let above = movers.spawn(Vec3::new(16.0, 3.0, 6.0), Body::default()).unwrap();
    let below = walk(&mut movers, at(22.0, 6.0), at(13.0, 6.0));
    watch(&mut movers, 9.0, |movers| assert_eq!(movers.position(below).unwrap().z, 6.0));
    assert_near(movers.position(above).unwrap(), Vec3::new(16.0, 3.0, 6.0), 0.05);
    assert_eq!(status(&movers, below), MoveStatus::Arrived);
}

#[test]
fn steps_slopes_and_ceilings_are_walkable_up_to_their_limits() {
    let crosses = |shapes: Shapes, y: f32| {
        shapes.level().is_reachable(at(2.0, 6.0), Vec3::new(22.0, y, 6.0), RADIUS)
    };
    let across = [0.0, 12.0];
    let near = || Shapes::default().floor([0.0, 10.0], across, 0.0);
    let step = |top| crosses(near().block([10.0, 24.0], across, top), top);
    assert!(step(0.8) && !step(1.1));
    let slope = |top| {
        crosses(near().ramp([10.0, 14.0], across, [0.0, top]).floor([14.0, 24.0], across, top), top)
    };
    assert!(slope(3.8) && !slope(4.6));
    let ceiling = |y| crosses(yard().floor([10.0, 14.0], across, y), 0.0);
    assert!(ceiling(2.3) && !ceiling(1.7));

    let stair = |shapes: Shapes, it: u8| {
        let x = 10.0 + 0.3 * f32::from(it);
        shapes.block([x, if it == 19 { 24.0 } else { x + 0.3 }], across, 0.2 * f32::from(it + 1))
    };
    assert!(crosses((0..20).fold(near(), stair), 4.0));
}

#[test]
fn a_wall_of_no_thickness_stops_a_fast_mover() {
    let mut movers = Movers::new(Some(yard().block([12.1, 12.1], [0.0, 12.0], 3.0).level()));
    let body = Body::default().with_acceleration(1e4);
    let hero = send(&mut movers, at(3.0, 6.0), body, Order::velocity(at(90.0, 0.0)));
    run(&mut movers, 1.0);
    assert_near(movers.position(hero).unwrap(), at(11.6, 6.0), 0.2);
}

#[test]
fn a_baked_mesh_has_its_radius_allowed_for() {
    let strip = Shapes::default().floor([0.0, 20.0], [0.0, 0.5], 0.0);
    let options = LevelOptions::default().baked_for(0.5);
    let baked = strip.try_level(&options, &Executor::serial()).unwrap();
    let fits = |level: &Level, radius| level.is_reachable(at(1.0, 0.25), at(19.0, 0.25), radius);
    assert!(fits(&baked, 0.5) && !fits(&baked, 1.0) && !fits(&strip.level(), 0.5));
}

#[test]
fn degenerate_triangles_winding_and_threads_change_nothing() {
    let mut spoilt = deck();
    spoilt.0.reverse();
    spoilt.0.extend([at(1.0, 1.0), at(1.0, 1.0), at(900.0, 2.0)]);
    spoilt.0.extend([at(f32::NAN, 1.0), at(3.0, 1.0), at(2.0, f32::INFINITY)]);
    let options = LevelOptions::default().with_cell(0.25);
    let hash = same_everywhere(|it| spoilt.try_level(&options, it).unwrap().content_hash());
    assert_eq!(hash, deck().level().content_hash());
}

#[test]
fn bad_geometry_is_refused() {
    let (options, executor) = (LevelOptions::default(), Executor::serial());
    let refusal = |shapes: Shapes| shapes.try_level(&options, &executor).unwrap_err().to_string();
    assert!(refusal(Shapes::default()).contains("nothing"));
    assert!(
        refusal(Shapes::default().ramp([0.0, 1.0], [0.0, 9.0], [0.0, 9.0])).contains("Y is up")
    );
    for huge in [1e4, 1e8, 1e18] {
        let plain = Shapes::default().floor([-huge, huge], [-huge, huge], 0.0);
        assert!(refusal(plain).contains("too large"));
    }
    let storey = |all: Shapes, it: u8| all.floor([0.0, 2.0], [0.0, 2.0], 3.0 * f32::from(it));
    assert!(refusal((0..33).fold(Shapes::default(), storey)).contains("33 floors"));
    let error = Level::from_triangles(&[at(0.0, 0.0)], &[[0, 0, 7]], &options, &executor);
    assert!(matches!(error, Err(NavError::UnknownVertex { vertex: 7, .. })));
}

#[test]
fn the_floor_under_a_goal_is_not_the_goal() {
    let (mut movers, goal) = (Movers::new(Some(deck().level())), Vec3::new(16.0, 3.0, 6.0));
    let keeper = walk(&mut movers, goal, goal);
    for x in [16.0, 18.0] {
        run(&mut movers, 1.0);
        movers.roots_mut()[0].set_translation(at(x, 6.0));
        assert_eq!(run(&mut movers, 25.0), [MoveEventKind::Arrived]);
        assert_near(movers.position(keeper).unwrap(), goal, 0.15);
    }
}
