//! Movement as a stage of the world.

use phalanx::animation::*;
use phalanx::math::{Affine, Transform};
use phalanx::world::*;

use super::*;

/// One joint, whose clip `lunge` has root motion of 4 along Z in a second.
pub fn crowd(body: Option<Body>) -> Crowd {
    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new("body", None, Transform::IDENTITY));
    let (mut crowd, bake) = (Crowd::new(Skeleton::new(def).unwrap()), BakeOptions::default());
    let mut def = ClipDef::new("lunge");
    def.add_track(Track::translation(0, &[0.0, 1.0], &[Vec3::zero(), at(0.0, 4.0)]));
    let clip = Clip::bake(crowd.skeleton(), &def, &bake).unwrap();
    let clip = clip.extract_root_motion(crowd.skeleton(), &RootMotionOptions::new(0), &bake);
    let lunge = crowd.add_clip(clip.unwrap()).unwrap();
    let space = BlendSpaceDef::line("move", "speed", [(0.0, lunge), (4.0, lunge)]);
    crowd.add_blend_space(&space).unwrap();
    crowd.add_socket("back", 0, Transform::from_xyz(0.0, 1.0, 0.0)).unwrap();
    body.into_iter().for_each(|body| crowd.set_movement(Movement::new(body)).unwrap());
    crowd
}

pub fn options() -> WorldOptions {
    WorldOptions::default().with_steps_per_second(30)
}

pub fn world_of<const N: usize>(bodies: [Option<Body>; N]) -> (World, [KindId; N]) {
    let (mut world, mut names) = (World::new(options(), ()).unwrap(), 0..);
    let def = |body| KindDef::new(names.next().unwrap().to_string(), crowd(body));
    let kinds = bodies.map(def).map(|def| world.add_kind(def).unwrap());
    world.set_level(Some(two_doors()));
    (world, kinds)
}

pub fn spawn<N: WorldNode<()>>(world: &mut World<N>, kind: KindId, place: Vec3) -> Handle {
    world.spawn(kind, 0, Affine::from_translation(place), Playback::REST).unwrap()
}

#[track_caller]
pub fn seconds<N: WorldNode<()>>(world: &mut World<N>, seconds: f32) -> Vec<MoveEventKind> {
    let mut events = Vec::new();
    for _ in 0..(seconds / STEP).round() as u32 {
        world.simulate(&Executor::serial()).unwrap();
        assert_eq!(world.events().errors(), []);
        events.extend(world.events().moves().iter().map(|event| event.kind));
    }
    events
}

fn play(world: &mut World, who: Handle, clip: &str) {
    let player = Player::looping(world.find_clip(clip).unwrap());
    world.character(who).unwrap().play(LayerId::BASE, player).unwrap();
}

#[test]
fn kinds_avoid_each_other_and_walk_as_movers_do_alone() {
    let bodies = [Body::default(), Body::default().with_radius(0.9).with_speed(2.0)];
    let (mut world, [men, statues, ogres]) = world_of([Some(bodies[0]), None, Some(bodies[1])]);
    let (mut alone, ends) = (Movers::new(Some(two_doors())), [at(3.0, 9.0), at(15.0, 9.0)]);
    let pair = [0, 1].map(|it| {
        let (who, order) =
            (spawn(&mut world, [men, ogres][it], ends[it]), Order::go_to(ends[1 - it]));
        send(&mut alone, ends[it], bodies[it], order);
        world.order(who, order).map(|()| who).unwrap()
    });
    let statue = spawn(&mut world, statues, at(9.0, 9.0));
    let refusal = world.order(statue, Order::STOP);
    assert!(matches!(refusal, Err(WorldError::Navigation(NavError::NoMovement))));
    for _ in 0..330 {
        assert_eq!(seconds(&mut world, STEP), run(&mut alone, STEP));
        let [man, ogre] = pair.map(|it| world.position(it).unwrap());
        assert!((man - ogre).mag() > 1.25 && places(&alone) == [man, ogre]);
    }
    assert_eq!(count(&alone, MoveStatus::Arrived), 2);
}

#[test]
fn root_motion_is_stopped_by_walls_and_by_others() {
    let (mut world, [kind]) = world_of([Some(Body::default())]);
    let [free, walled, blocked, guard] = [at(3.0, 3.0), at(6.0, 38.0), at(9.0, 3.0), at(9.0, 5.0)]
        .map(|it| spawn(&mut world, kind, it));
    world.set_body(guard, Body::default().with_holding_ground(true)).unwrap();
    [free, walled, blocked].into_iter().for_each(|who| play(&mut world, who, "lunge"));
    seconds(&mut world, 1.0);
    for (who, z) in [(free, 7.0), (walled, 39.6), (blocked, 4.2), (guard, 5.0)] {
        let place = world.position(who).unwrap();
        assert!((place.z - z).abs() < 0.05, "{place:?} is not at {z}");
    }
}

#[test]
fn the_real_speed_in_the_models_units_drives_a_blend_space_whose_root_motion_is_left_out() {
    let (mut world, [kind]) = world_of([Some(Body::default())]);
    let root = Transform::from_xyz(3.0, 0.0, 30.0).with_scale(Vec3::broadcast(2.0));
    let giant = world.spawn(kind, 0, root, Playback::REST).unwrap();
    play(&mut world, giant, "move");
    world.order(giant, Order::velocity(at(0.0, 3.0))).unwrap();
    let speed = world.kind(kind).unwrap().crowd().find_parameter("speed").unwrap();
    seconds(&mut world, 2.0);
    assert!((world.parameter(giant, speed).unwrap() - 1.5).abs() < 1e-3);
    assert_near(world.position(giant).unwrap(), at(3.0, 35.6), 0.1);
    seconds(&mut world, 2.0);
    assert!(world.parameter(giant, speed).unwrap() < 0.01, "it has met the wall");
}

#[test]
fn a_rider_is_carried_and_pushes_nobody_until_it_is_down() {
    let (mut world, [kind]) = world_of([Some(Body::default())]);
    let [horse, rider] = [3.0, 6.0].map(|x| spawn(&mut world, kind, at(x, 9.0)));
    let back = world.kind(kind).unwrap().crowd().find_socket("back").unwrap();
    world.mount(rider, horse, back).unwrap();
    world.order(horse, Order::go_to(at(3.0, 14.0))).unwrap();
    seconds(&mut world, 5.0);
    assert_near(world.position(rider).unwrap(), Vec3::new(3.0, 1.0, 14.0), 0.11);
    world.dismount(rider);
    seconds(&mut world, 2.0);
    let [horse, rider] = [horse, rider].map(|it| world.position(it).unwrap());
    assert!(rider.y == 0.0 && (rider - horse).mag() > 0.75, "{rider:?} {horse:?}");
}

#[test]
fn a_save_loads_after_a_patch_of_its_level_and_kinds() {
    let (mut world, [_, kind]) = world_of([Some(Body::default()); 2]);
    let [leader, chaser] = [18.0, 15.0].map(|x| spawn(&mut world, kind, at(x, 20.0)));
    world.order(leader, Order::go_to(at(24.0, 20.0))).unwrap();
    world.order(chaser, Order::chase(leader)).unwrap();
    world.level_mut().unwrap().add_obstacle(gate(5.0)).unwrap();
    seconds(&mut world, 0.5);
    let mut bytes = Vec::new();
    world.save(&mut bytes);

    let mut patched: World = World::new(options(), ()).unwrap();
    patched.add_kind(KindDef::new("1", crowd(Some(Body::default())))).unwrap();
    patched.set_level(Some(square(40, |_, _| true)));
    assert!(patched.restore(&bytes).is_err());
    let report = patched.load(&bytes).unwrap();
    assert!(report.to_string().contains("level"), "{report}");
    assert_eq!(patched.level().unwrap().obstacles().count(), 1);
    seconds(&mut patched, 9.0);
    assert_near(patched.position(report.handle(chaser)).unwrap(), at(24.0, 20.0), 1.1);
}

#[test]
fn a_new_character_does_not_take_over_the_order_of_its_row() {
    let (mut world, [kind]) = world_of([Some(Body::default())]);
    let first = spawn(&mut world, kind, at(15.0, 20.0));
    world.order(first, Order::go_to(at(30.0, 20.0))).unwrap();
    seconds(&mut world, 0.5);
    assert!(world.route(first).unwrap().count() > 1);
    world.despawn(first).unwrap();
    let second = spawn(&mut world, kind, at(3.0, 3.0));
    assert_eq!(world.route(second).unwrap().count(), 0);
    seconds(&mut world, 0.5);
    assert_eq!(world.mover(second).unwrap().status(), MoveStatus::Idle);
    assert_eq!(world.position(second).unwrap(), at(3.0, 3.0));
}
