//! Spawning, stages, events, timers and perception.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use phalanx::animation::{Playback, Pose};
use phalanx::behavior::EventKind;
use phalanx::demo::{Humanoid, Skirmish};
use phalanx::math::{Aabb, Affine, Transform, Vec3};
use phalanx::spatial::{Bvh, Ray};
use phalanx::world::*;
use phalanx::{Executor, Handle};

use crate::common::{assert_close, same_everywhere};
use crate::stages::arena::{self, Assets, HORSE, KNIGHT, place, spawn, steps};

fn enemy_of(world: &World, knight: Handle) -> Handle {
    let board = world.kind(knight).unwrap().blackboard();
    *board.get(board.key("enemy").unwrap(), knight).unwrap()
}

#[test]
fn a_handle_names_its_kind_and_no_other_kinds_character() {
    let mut world = arena::world(Assets::default());
    let (knight, horse) = (spawn(&mut world, KNIGHT, 0), spawn(&mut world, HORSE, 0));
    assert_eq!((knight.row(), horse.row()), (0, 0));
    assert_eq!([knight, horse].map(|one| world.kind(one).unwrap().name()), ["knight", "horse"]);
    assert!(world.kind(KNIGHT).unwrap().crowd().root(horse).is_err());
    world.despawn(horse).unwrap();
    assert!(world.contains(knight) && !world.contains(horse));
    for stale in [horse, Handle::NONE, Handle::from_bits(u64::MAX)] {
        assert!(matches!(world.despawn(stale), Err(WorldError::Stale(_))));
    }
}

#[test]
fn a_character_sees_decides_and_starts_its_clip_in_one_step() {
    let mut world = arena::world(Assets::default());
    let [_, red, blue] = [0, 0, 1].map(|team| spawn(&mut world, KNIGHT, team));
    spawn(&mut world, HORSE, 1);
    world.character(blue).unwrap().set_root(Transform::from_xyz(2.0, 0.0, 0.0));
    // Step 1 is the turn of odd rows, and the horse, though nearer, goes unnoticed.
    steps(&mut world, 1);
    assert_eq!([enemy_of(&world, red), enemy_of(&world, blue)], [blue, Handle::NONE]);
    // The claim is granted after step 1; the swing's mark at 0.25 s is crossed in its third step.
    steps(&mut world, 3);
    let hits: Vec<_> = world.events().clips().iter().map(|hit| hit.character).collect();
    assert_eq!(hits, [red]);
    steps(&mut world, 3);
    let first = &world.events().trees()[0];
    assert!(first.agent == red && matches!(first.kind, EventKind::Emit { .. }));
}

#[test]
fn enemies_of_another_kind_are_seen_unless_a_wall_or_the_cone_hides_them() {
    let mut world: World = World::new(WorldOptions::default(), ()).unwrap();
    let kind = |name| KindDef::new(name, arena::crowd(Assets::default()));
    let sight = Perception::within(10.0).with_field_of_view(2.0);
    let prey = world.add_kind(kind("prey")).unwrap();
    let hunters = world.add_kind(kind("hunter").with_perception(sight)).unwrap();
    let hunter = world.spawn(hunters, 0, Affine::IDENTITY, Playback::REST).unwrap();
    let [_behind, ahead] = [-1.0, 5.0]
        .map(|z| world.spawn(prey, 1, Transform::from_xyz(0.0, 0.0, z), Playback::REST).unwrap());
    steps(&mut world, 1);
    assert_eq!(enemy_of(&world, hunter), ahead);

    let (mut walls, wall) = (Bvh::new(), Aabb::around(Vec3::unit_z() * 3.0, Vec3::one()));
    walls.rebuild(&[wall], None, &Executor::serial()).unwrap();
    world.set_obstacles(Some(walls));
    steps(&mut world, 1);
    assert_eq!(enemy_of(&world, hunter), Handle::NONE);
}

#[test]
fn a_position_that_is_no_number_and_a_fault_are_errors_of_one_character() {
    let tree = r#"<root BTCPP_format="4"><Blackboard><Variable name="n" type="u8" default="255"/>
        </Blackboard><BehaviorTree ID="A"><Script code="n += 1"/></BehaviorTree></root>"#;
    let mut world = arena::world(Assets { tree, ..Assets::default() });
    let knight = spawn(&mut world, KNIGHT, 0);
    world.character(knight).unwrap().set_root(Transform::from_xyz(f32::NAN, 0.0, 0.0));
    steps(&mut world, 1);
    let [StepError::Nowhere(lost), StepError::Fault(fault)] = world.events().errors() else {
        panic!("{:?}", world.events());
    };
    assert_eq!([*lost, fault.agent], [knight; 2]);
}

#[test]
fn despawning_frees_timers_claims_and_attachments() {
    let mut world = arena::world(Assets::default());
    let [first, second, _enemy] = [0, 0, 1].map(|team| spawn(&mut world, KNIGHT, team));
    let hand = arena::socket(&world, "hand");
    let nodes =
        [Pose::Current, Pose::Drawn].map(|pose| (pose, world.attach(second, hand, pose).unwrap()));
    let once = world.schedule(TimerDef::after(1, 1).with_owner(second)).unwrap();
    let again = world.schedule(TimerDef::after(9, 2).repeating(1).with_owner(second)).unwrap();
    steps(&mut world, 1);
    assert_eq!(world.events().timers().iter().map(|it| it.timer).collect::<Vec<_>>(), [once]);
    // It takes the index that `once` had, and must not go with that one's owner.
    let other = world.schedule(TimerDef::after(50, 3).with_owner(first)).unwrap();
    steps(&mut world, 2);

    let swings = |world: &mut World, knight| {
        let arm = phalanx::animation::LayerId::from_index(1);
        world.character(knight).unwrap().playback(arm).unwrap().current().is_some()
    };
    assert!(swings(&mut world, second) && !swings(&mut world, first));
    world.despawn(second).unwrap();
    assert_eq!((world.remaining(again), world.remaining(other)), (None, Some(48)));
    assert!(nodes.iter().all(|&(pose, node)| !world.scene(pose).contains(node)));
    steps(&mut world, 3);
    assert!(swings(&mut world, first));
    assert!(world.cancel(other) && !world.cancel(other) && world.timer_count() == 0);
}

#[test]
fn stages_one_by_one_and_drawing_apart_equal_a_step() {
    let (mut whole, executor) = (arena::world(Assets::default()), Executor::serial());
    arena::play(&mut whole, 1, 30, &executor);
    let [mut staged, mut apart] = [whole.clone(), whole.clone()];
    let mut buffers: Vec<_> = whole.kinds().iter().map(|kind| kind.palettes().to_vec()).collect();
    whole.step(&executor).unwrap();
    Stage::ALL.iter().for_each(|&stage| staged.run_stage(stage, &executor).unwrap());
    apart.simulate(&executor).unwrap();
    let mut outputs: Vec<_> = buffers.iter_mut().map(Vec::as_mut_slice).collect();
    assert!(matches!(apart.draw_into(&mut outputs[..1], &executor), Err(WorldError::Length(_))));
    apart.draw_into(&mut outputs, &executor).unwrap();

    assert_eq!([staged.state_hash(), apart.state_hash()], [whole.state_hash(); 2]);
    for ((whole, staged), own) in whole.kinds().iter().zip(staged.kinds()).zip(buffers) {
        assert!(whole.palettes() == staged.palettes() && whole.palettes() == own);
    }
}

#[test]
fn uneven_frames_give_even_steps_and_a_stall_only_a_few() {
    let mut world = arena::world(Assets::default());
    let due = [40, 70, 190, 50, 60_000].map(|ms| world.steps_due(Duration::from_millis(ms)));
    assert_eq!((due, world.step_fraction()), ([0, 1, 2, 0, 8], 0.5));
}

#[test]
fn stages_are_timed_by_the_hosts_clock() {
    let readings = AtomicU64::new(0);
    let clock = move || Duration::from_secs(readings.fetch_add(1, Ordering::Relaxed).pow(2));
    let mut world: World = World::new(WorldOptions::default().with_clock(clock), ()).unwrap();
    steps(&mut world, 1);
    assert_eq!(
        [Stage::Timers, Stage::Trees].map(|stage| world.stage_time(stage).as_secs()),
        [1, 9]
    );
}

#[test]
fn a_ray_meets_a_horse_where_it_was() {
    let mut world = arena::world(Assets::default());
    let horse = spawn(&mut world, HORSE, 0);
    steps(&mut world, 5);
    assert_close(place(&world, horse).as_slice(), &[0.0, 0.0, 1.0], 1e-5);
    let ray = Ray::new(Vec3::new(0.0, 1.0, -1.0), Vec3::unit_z());
    let distances =
        [0, 1, 2].map(|ago| world.cast_ray(&ray, ago, Handle::NONE).unwrap().unwrap().distance);
    assert_close(&distances, &[1.75, 1.55, 1.35], 1e-4);
    assert_eq!(world.cast_ray(&ray, 1, horse), Ok(None));
    assert!(world.cast_ray(&ray, 3, Handle::NONE).is_err());

    let knight = spawn(&mut world, KNIGHT, 0);
    let victims =
        [0, 1].map(|ago| world.cast_ray(&ray, ago, Handle::NONE).unwrap().unwrap().character);
    assert_eq!(victims, [knight, horse]);
}

#[test]
fn a_refused_kind_or_a_bypassed_world_says_why() {
    let mut world = arena::world(Assets::default());
    let (fresh, mut used) = (arena::crowd(Assets::default()), arena::crowd(Assets::default()));
    used.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    let blind = KindDef::new("mole", fresh.clone()).with_perception(Perception::within(f32::NAN));
    assert!(matches!(world.add_kind(blind), Err(WorldError::Spatial(_))));
    let taken = world.add_kind(KindDef::new("horse", fresh)).unwrap_err();
    assert_eq!(taken.to_string(), "kind `horse` cannot be added: another has its name");
    assert!(matches!(world.add_kind(KindDef::new("mule", used)), Err(WorldError::BadKind { .. })));

    world.kind_mut(HORSE).unwrap().crowd_mut().spawn(Affine::IDENTITY, Playback::REST).unwrap();
    let refused = world.step(&Executor::serial());
    assert!(matches!(refused, Err(WorldError::Bypassed { name, .. }) if name == "horse"));
    assert_eq!(world.step_count(), 0);
}

#[test]
fn a_crowd_large_enough_for_every_stage_to_use_threads_has_the_same_bits() {
    let mut skirmish = Skirmish::new(&(&Humanoid::new()).into(), WorldOptions::default()).unwrap();
    skirmish.set_visible(1000).unwrap();
    skirmish.muster(17_000, 3).unwrap();
    let traitors: Vec<_> = skirmish.soldiers().rows().handles().step_by(50).collect();
    let board = skirmish.world_mut().kind_mut(traitors[0]).unwrap().blackboard_mut();
    traitors.into_iter().for_each(|traitor| board.set_team(traitor, 2).unwrap());
    (0..9).for_each(|_| skirmish.simulate(&Executor::serial()).unwrap());
    let (.., census) = same_everywhere(|executor| {
        let mut skirmish = skirmish.clone();
        skirmish.step(executor).unwrap();
        (skirmish.palette_hash(), skirmish.world_mut().state_hash(), skirmish.census())
    });
    assert!(census[..3].iter().all(|&(_, count)| count > 0));
}
