//! Nothing that hangs on a socket is a step late.

use phalanx::animation::{Detail, Pose, SocketId};
use phalanx::math::{Affine, Transform, Vec3};
use phalanx::world::{World, WorldError};
use phalanx::{Executor, Handle};

use crate::common::assert_close;
use crate::stages::arena::{self, Assets, HORSE, KNIGHT, place, socket, spawn, steps};

/// Where a character's palette puts its hand, which rests at (1, 1, 0).
fn drawn_hand(world: &World, character: Handle) -> Vec3 {
    let kind = world.kind(character).unwrap();
    let palette: &[Affine] =
        bytemuck::cast_slice(&kind.palettes()[kind.palette_range(character).unwrap()]);
    palette[2].transform_point(Vec3::new(1.0, 1.0, 0.0))
}

#[test]
fn a_sword_on_a_rider_on_a_horse_on_a_horse_is_there_in_the_same_step() {
    let mut world = arena::world(Assets::default());
    let (hand, back) = (socket(&world, "hand"), socket(&world, "back"));
    let [knight, upper, lower] = [KNIGHT, HORSE, HORSE].map(|kind| spawn(&mut world, kind, 0));
    world.mount(knight, upper, back).unwrap();
    world.mount(upper, lower, back).unwrap();
    let grip = world.attach(knight, hand, Pose::Current).unwrap();
    let tip = world.scene_mut(Pose::Current).add(grip, Transform::from_xyz(0.0, 1.0, 0.0)).unwrap();
    for step in 1..4 {
        steps(&mut world, 1);
        let z = 0.2 * step as f32;
        assert_close(place(&world, knight).as_slice(), &[0.0, 3.0, z], 1e-5);
        assert_close(drawn_hand(&world, knight).as_slice(), &[1.0, 4.0, z], 1e-5);
        assert!(world.scene(Pose::Current).changed().contains(&tip));
        let tip = world.scene(Pose::Current).world(tip).unwrap().translation();
        assert_close(tip.as_slice(), &[1.0, 5.0, z], 1e-5);
    }
}

#[test]
fn a_drawn_attachment_follows_the_palette_and_a_current_one_the_playback() {
    let mut world = arena::world(Assets::default());
    let (horse, hand) = (spawn(&mut world, HORSE, 0), socket(&world, "hand"));
    let [current, drawn] =
        [Pose::Current, Pose::Drawn].map(|pose| world.attach(horse, hand, pose).unwrap());
    assert!(world.scene(Pose::Current).world(drawn).is_err());
    world.kind_mut(horse).unwrap().crowd_mut().set_detail(horse, Detail::every(3)).unwrap();
    for (step, last_posed) in [(1, 1), (2, 1), (3, 3), (4, 3), (5, 3), (6, 6)] {
        steps(&mut world, 1);
        let z = |pose, node| world.scene(pose).world(node).unwrap().translation().z;
        let found = [z(Pose::Current, current), z(Pose::Drawn, drawn), drawn_hand(&world, horse).z];
        assert_close(&found, &[step, last_posed, last_posed].map(|step| 0.2 * step as f32), 1e-5);
    }
    world.kind_mut(horse).unwrap().crowd_mut().set_detail(horse, Detail::HIDDEN).unwrap();
    steps(&mut world, 1);
    assert_eq!(world.scene(Pose::Drawn).visible().count(), 0);
    assert_eq!(world.scene(Pose::Current).changed(), [current]);
}

#[test]
fn a_removed_attachment_leaves_the_node_that_takes_its_index_alone() {
    let mut world = arena::world(Assets::default());
    let (horse, hand) = (spawn(&mut world, HORSE, 0), socket(&world, "hand"));
    let anchor = world.attach(horse, hand, Pose::Current).unwrap();
    world.scene_mut(Pose::Current).remove(anchor).unwrap();
    let rock = world.scene_mut(Pose::Current).add(None, Transform::IDENTITY).unwrap();
    assert_eq!(rock.index(), anchor.index());
    steps(&mut world, 1);
    world.despawn(horse).unwrap();
    assert_eq!(world.scene(Pose::Current).world(rock), Ok(Affine::IDENTITY));
}

#[test]
fn riders_cannot_form_a_circle_and_stay_behind_when_their_mount_goes() {
    let mut world = arena::world(Assets::default());
    let back = socket(&world, "back");
    let [a, b, c] = [(); 3].map(|()| spawn(&mut world, HORSE, 0));
    world.mount(a, b, back).unwrap();
    world.mount(b, c, back).unwrap();
    for (rider, mount) in [(c, a), (c, c)] {
        let error = world.mount(rider, mount, back).unwrap_err();
        let WorldError::RidesItself { rider: above, mount: below, .. } = error else {
            panic!("{error}")
        };
        assert_eq!((above, below), (rider, mount));
    }
    assert!(matches!(world.mount(a, c, SocketId::from_index(9)), Err(WorldError::Crowd(_))));
    steps(&mut world, 1);
    world.despawn(b).unwrap();
    steps(&mut world, 1);
    assert!(world.mount_of(a).is_none() && !world.dismount(a));
    assert_close(place(&world, a).as_slice(), &[0.0, 3.0, 0.4], 1e-5);
}

#[test]
fn between_steps_a_drawn_attachment_stays_in_the_drawn_hand_and_the_game_is_unchanged() {
    let (mut world, executor) = (arena::world(Assets::default()), phalanx::Executor::serial());
    let (horse, hand) = (spawn(&mut world, HORSE, 0), socket(&world, "hand"));
    let sword = world.attach(horse, hand, Pose::Drawn).unwrap();
    world.interpolate(&executor).unwrap();
    // The horse goes two metres a second, and is drawn a step late.
    for (milliseconds, z) in [(125, 0.05), (50, 0.15), (40, 0.23), (260, 0.75)] {
        let due = world.steps_due(std::time::Duration::from_millis(milliseconds));
        (0..due).for_each(|_| world.simulate(&executor).unwrap());
        let hash = world.state_hash();
        world.interpolate(&executor).unwrap();
        world.draw(&executor).unwrap();
        let sword = world.scene(Pose::Drawn).world(sword).unwrap().translation();
        assert_close(&[drawn_hand(&world, horse).z, sword.z], &[z; 2], 1e-5);
        assert_eq!(world.state_hash(), hash);
    }
}

#[test]
fn the_riders_of_a_teleported_mount_are_not_seen_on_their_way() {
    let (mut world, executor) = (arena::world(Assets::default()), Executor::serial());
    let back = socket(&world, "back");
    let [knight, upper, lower] = [KNIGHT, HORSE, HORSE].map(|kind| spawn(&mut world, kind, 0));
    world.mount(knight, upper, back).unwrap();
    world.mount(upper, lower, back).unwrap();
    steps(&mut world, 1);
    let far = Transform::from_xyz(100.0, 0.0, 0.0);
    world.kind_mut(lower).unwrap().crowd_mut().character(lower).unwrap().set_root(far);
    world.snap(lower).unwrap();
    world.interpolate(&executor).unwrap();
    steps(&mut world, 1);
    world.interpolate(&executor).unwrap();
    world.draw(&executor).unwrap();
    assert!((drawn_hand(&world, knight).x - 101.0).abs() < 1e-3);
}

#[test]
fn an_attachment_of_a_hidden_character_is_hidden_again_after_the_host_shows_it() {
    let mut world = arena::world(Assets::default());
    let knight = spawn(&mut world, KNIGHT, 0);
    let grip = world.attach(knight, socket(&world, "hand"), Pose::Drawn).unwrap();
    world.set_detail(knight, Detail::HIDDEN).unwrap();
    for _ in 0..3 {
        steps(&mut world, 1);
        assert_eq!(world.scene(Pose::Drawn).is_hidden(grip), Ok(true));
        world.scene_mut(Pose::Drawn).set_hidden(grip, false).unwrap();
    }
}
