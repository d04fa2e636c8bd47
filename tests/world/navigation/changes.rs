//! Obstacles and links.

use super::*;
use crate::common::effort;
use MoveEventKind::*;

#[test]
fn a_level_that_was_changed_answers_as_one_that_was_built_so() {
    for seed in 0..effort(20) {
        let (mut random, side) = (Random::new(seed), 80);
        let costs = rubble(side, &mut random);
        let build = || Level::from_tiles(side, &costs, &LevelOptions::default()).unwrap();
        let (mut changed, mut fresh) = (build(), build());
        // Only this one has to keep its regions up to date.
        [0.4, 0.9].into_iter().for_each(|radius| changed.prepare(radius));
        let mut point = || at(random.real(0.0, 80.0), random.real(0.0, 80.0));
        for round in 0..30 {
            let (center, size) = (point(), point() * 0.05 + Vec3::unit_y());
            let obstacle = [
                Obstacle::cuboid(center, size).with_turn(center.x),
                Obstacle::cylinder(center, size.x, 1.0),
            ][round % 2];
            let link = Link::new(center, center + size * 2.0);
            for level in [&mut changed, &mut fresh] {
                level.add_link(link).unwrap();
                let id = level.add_obstacle(obstacle).unwrap();
                if round % 3 != 0 {
                    level.remove_obstacle(id).unwrap();
                }
            }
        }
        for radius in [0.4, 0.9].repeat(20) {
            let (from, to) = (point(), point());
            assert_eq!(changed.path(from, to, radius), fresh.path(from, to, radius), "{seed}");
        }
    }
}

#[test]
fn a_cell_opens_when_its_last_obstacle_goes() {
    let mut level = two_doors();
    let (hash, is_open) =
        (level.content_hash(), |it: &Level| it.is_clear_line(at(18.0, 5.0), at(23.0, 5.0), RADIUS));
    let [first, second] = [(); 2].map(|()| level.add_obstacle(gate(5.0)).unwrap());
    level.remove_obstacle(first).unwrap();
    assert!(!is_open(&level) && level.content_hash() != hash);
    level.remove_obstacle(second).unwrap();
    assert!(is_open(&level) && level.content_hash() == hash);
    assert!(matches!(level.remove_obstacle(first), Err(NavError::Unknown { .. })));
    assert!(level.add_obstacle(gate(f32::NAN)).is_err());

    level.add_obstacle(Obstacle::cylinder(Vec3::new(20.5, 4.0, 5.0), 3.0, 1.0)).unwrap();
    assert!(is_open(&level), "it is overhead");
}

#[test]
fn a_mover_turns_from_a_gate_that_closes_and_waits_for_one_that_opens() {
    let mut movers = Movers::new(Some(two_doors()));
    let walker = walk(&mut movers, at(10.0, 5.0), at(30.0, 5.0));
    run(&mut movers, 2.0);
    let near = movers.level_mut().unwrap().add_obstacle(gate(5.0)).unwrap();
    assert_eq!(run(&mut movers, 6.0), []);
    assert!(movers.position(walker).unwrap().z > 10.0);
    assert!(movers.route(walker).unwrap().any(|point| point.z > 33.0));

    movers.level_mut().unwrap().add_obstacle(gate(35.0)).unwrap();
    assert_eq!(run(&mut movers, 2.0), [Unreachable]);
    assert_eq!(movers.mover(walker).unwrap().velocity(), Vec3::zero());
    movers.level_mut().unwrap().remove_obstacle(near).unwrap();
    assert_eq!(run(&mut movers, 20.0), [Arrived]);
    assert_near(movers.position(walker).unwrap(), at(30.0, 5.0), 0.15);
}

#[test]
fn a_mover_takes_a_shorter_way_that_opens() {
    let mut level = two_doors();
    let closed = level.add_obstacle(gate(5.0)).unwrap();
    let mut movers = Movers::new(Some(level));
    walk(&mut movers, at(15.0, 5.0), at(25.0, 5.0));
    run(&mut movers, 2.0);
    movers.level_mut().unwrap().remove_obstacle(closed).unwrap();
    assert_eq!(run(&mut movers, 13.0), [Arrived]);
}

#[test]
fn a_mover_under_a_new_building_is_put_beside_it() {
    let mut movers = Movers::new(Some(two_doors()));
    let idler = movers.spawn(at(11.0, 10.0), Body::default()).unwrap();
    run(&mut movers, 0.2);
    let house = Obstacle::cuboid(at(10.0, 10.0), Vec3::broadcast(2.0));
    movers.level_mut().unwrap().add_obstacle(house).unwrap();
    run(&mut movers, 1.0);
    assert_near(movers.position(idler).unwrap(), at(12.4, 10.0), 0.1);
}

#[test]
fn a_link_is_crossed_by_those_that_it_suits_and_reported() {
    let mut level = square(20, |x, _| !(8..12).contains(&x));
    let (west, east) = (at(3.0, 3.0), at(17.0, 3.0));
    let jump = Link::new(at(7.0, 10.0), at(13.0, 10.0)).one_way().with_max_radius(0.5);
    let id = level.add_link(jump.with_tag(7).with_speed(6.0)).unwrap();
    let path = level.path(west, east, RADIUS).unwrap();
    assert_eq!(path.links().iter().map(|it| it.1).collect::<Vec<_>>(), [id]);
    assert_near(path.points()[path.links()[0].0], at(7.0, 10.0), 0.01);
    assert!(!level.is_reachable(east, west, RADIUS) && !level.is_reachable(west, east, 0.9));

    let (mut movers, mut steps_on_link) = (Movers::new(Some(level)), 0);
    let jumper = walk(&mut movers, west, east);
    let events = watch(&mut movers, 16.0, |movers| {
        steps_on_link += u32::from(movers.mover(jumper).unwrap().link_tag() == Some(7));
    });
    let kinds = Vec::from_iter(events.iter().map(|event| event.kind));
    assert_eq!(kinds, [EnteredLink(id, 7), LeftLink(id, 7), Arrived]);
    assert!((28..38).contains(&steps_on_link), "{steps_on_link}");

    movers.level_mut().unwrap().remove_link(id).unwrap();
    assert!(!movers.level().unwrap().is_reachable(west, east, RADIUS));
}

#[test]
fn one_who_is_on_a_link_when_the_level_is_swapped_gets_across() {
    let chasm = |side| square(side, |x, _| !(8..12).contains(&x));
    let (mut level, west, east) = (chasm(20), at(6.0, 10.0), at(17.0, 3.0));
    let id = level.add_link(Link::new(at(7.0, 10.0), at(13.0, 10.0)).with_tag(7)).unwrap();
    let mut movers = Movers::new(Some(level.clone()));
    let jumper = walk(&mut movers, west, east);
    assert_eq!(run(&mut movers, 2.5), [EnteredLink(id, 7)]);
    assert!((8.0..12.0).contains(&movers.position(jumper).unwrap().x));
    movers.set_level(Some(chasm(24)));
    assert_eq!(run(&mut movers, 16.0), [LeftLink(id, 7), Arrived]);
    assert_near(movers.position(jumper).unwrap(), east, 0.5);

    let (mut world, [kind]) = in_world::world_of([Some(Body::default())]);
    world.set_level(Some(level));
    let jumper = in_world::spawn(&mut world, kind, west);
    world.order(jumper, Order::go_to(east)).unwrap();
    assert_eq!(in_world::seconds(&mut world, 2.5), [EnteredLink(id, 7)]);
    world.replace_level(chasm(24)).unwrap();
    assert_eq!(in_world::seconds(&mut world, 16.0), [LeftLink(id, 7), Arrived]);
}

#[test]
fn one_who_lands_in_an_obstacle_is_put_beside_it() {
    let mut level = square(24, |x, _| !(8..12).contains(&x));
    level.add_link(Link::new(at(7.0, 10.0), at(16.0, 10.0))).unwrap();
    let mut movers = Movers::new(Some(level));
    let jumper = walk(&mut movers, at(6.0, 10.0), at(22.0, 20.0));
    run(&mut movers, 2.5);
    assert_eq!(status(&movers, jumper), MoveStatus::OnLink);
    let house = Obstacle::cuboid(at(16.0, 10.0), Vec3::broadcast(2.0));
    movers.level_mut().unwrap().add_obstacle(house).unwrap();
    let mut steps_inside = 0;
    watch(&mut movers, 20.0, |movers| {
        let way = movers.position(jumper).unwrap() - at(16.0, 10.0);
        let is_inside = way.x.abs().max(way.z.abs()) < 2.0;
        steps_inside += u32::from(is_inside && status(movers, jumper) != MoveStatus::OnLink);
    });
    assert_eq!((steps_inside, status(&movers, jumper)), (1, MoveStatus::Arrived));
}

#[test]
fn a_squad_gets_over_one_ladder() {
    let shapes = Shapes::default().floor([0.0, 12.0], [0.0, 12.0], 0.0);
    let mut level = shapes.block([12.0, 24.0], [0.0, 12.0], 4.0).level();
    level.add_link(Link::new(at(11.4, 6.0), Vec3::new(12.6, 4.0, 6.0))).unwrap();
    let mut movers = Movers::new(Some(level));
    for it in 0..12u8 {
        let start = at(2.0 + f32::from(it / 4), 4.0 + f32::from(it % 4));
        walk(&mut movers, start, Vec3::new(20.0, 4.0, 6.0));
    }
    run(&mut movers, 35.0);
    assert_eq!(count(&movers, MoveStatus::Arrived), 12);
    assert!(places(&movers).iter().all(|place| (place.y - 4.0).abs() < 0.1));
}

#[test]
fn an_obstacle_puts_nobody_through_a_wall() {
    let mut movers = Movers::new(Some(two_doors()));
    let idler = movers.spawn(at(19.5, 20.0), Body::default()).unwrap();
    let chest = Obstacle::cuboid(at(19.0, 20.0), Vec3::new(1.0, 1.0, 2.0));
    movers.level_mut().unwrap().add_obstacle(chest).unwrap();
    run(&mut movers, 0.2);
    assert_near(movers.position(idler).unwrap(), at(17.6, 20.0), 0.1);
}
