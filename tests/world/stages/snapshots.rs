//! Saving and restoring a whole world.

use phalanx::Executor;
use phalanx::animation::{Detail, Pose};
use phalanx::math::{Random, Transform};
use phalanx::snapshot::{Snapshot, SnapshotError};
use phalanx::world::World;
use proptest::prelude::*;

use crate::common::effort;
use crate::common::{bits, seeded};
use crate::stages::arena::{self, Assets, KNIGHT, TREE, play};

/// `played(1, 60)` in each format.
const FORMAT_1: &[u8] = include_bytes!("../../fixtures/arena-1.snapshot");
const FIXTURE: &[u8] = include_bytes!("../../fixtures/arena-2.snapshot");
/// A later one, with lines for claims, fades under way, relations and a corpse.
const LATER: &[u8] = include_bytes!("../../fixtures/arena-later-2.snapshot");

fn played(seed: u64, steps: usize) -> World {
    let mut world = arena::world(Assets::default());
    play(&mut world, seed, steps, &Executor::serial());
    world
}

fn saved(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&mut bytes);
    bytes
}

/// The bits of all that is shown.
fn picture(world: &World) -> Vec<u32> {
    let mut floats = Vec::new();
    for kind in world.kinds() {
        let ranges = kind.rows().handles().filter_map(|one| kind.palette_range(one));
        ranges.for_each(|range| floats.extend_from_slice(&kind.palettes()[range]));
    }
    for scene in [Pose::Current, Pose::Drawn].map(|pose| world.scene(pose)) {
        floats.extend(scene.visible().flat_map(|node| scene.world(node).unwrap().rows().concat()));
    }
    bits(&floats)
}

fn summed_again(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 8);
    bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
    bytes
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_restored_world_looks_and_continues_as_the_first(seed: u64, steps in 0..70usize, dirt in 0..70usize) {
        let (mut first, mut second, executor) = (played(seed, steps), played(!seed, dirt), Executor::serial());
        second.restore(&saved(&first)).unwrap();
        second.draw(&executor).unwrap();
        prop_assert_eq!(picture(&first), picture(&second));
        for step in 0..20 {
            [&mut first, &mut second].into_iter().for_each(|world| play(world, seed ^ step, 1, &executor));
            prop_assert_eq!(first.events(), second.events());
            prop_assert_eq!(picture(&first), picture(&second));
        }
        prop_assert!(saved(&first) == saved(&second));
    }
}

#[test]
fn the_fixtures_open_whole() {
    [FORMAT_1, FIXTURE].into_iter().for_each(assert_opens_whole);
}

#[test]
fn what_format_2_adds_opens_whole() {
    let mut world = arena::world(Assets::default());
    world.restore(LATER).unwrap();
    assert!(saved(&world) == LATER);
    assert_eq!(world.relation(4, 0), phalanx::world::Relation::Allied);
    assert_eq!(world.is_noticeable(world.kinds()[0].rows().handle(0).unwrap()), Ok(false));
    for field in ["fade_phases", "fade_start", "queued"] {
        assert!(LATER.windows(field.len()).any(|bytes| bytes == field.as_bytes()), "{field}");
    }
}

fn assert_opens_whole(fixture: &[u8]) {
    let mut world = arena::world(Assets::default());
    world.restore(fixture).unwrap();
    assert!(saved(&world) == FIXTURE);
    let counts = [0, 1].map(|kind| world.kinds()[kind].rows().alive_count());
    let scenes = [Pose::Current, Pose::Drawn].map(|pose| world.scene(pose).len());
    assert_eq!(
        (world.step_count(), counts, scenes, world.timer_count()),
        (60, [10, 9], [20, 19], 23)
    );
    let board = world.kinds()[0].blackboard();
    assert_eq!(board.column(board.key::<i32>("fights").unwrap()), [13, 8]);
    play(&mut world, 2, 10, &Executor::serial());
    assert!(world.events().errors().is_empty());
}

#[test]
fn more_assets_and_another_layout_keep_a_snapshot_valid() {
    let restyled = (TREE.replace("\n", "\r\n<!-- note -->\t"))
        .replace("rage += random()", "rage+=random( )")
        .replace(r#"clip="gait" fade="0.3""#, r#"fade="0.3" name="set off" clip="gait""#)
        .replace("</root>", r#"<BehaviorTree ID="Spare"><AlwaysSuccess/></BehaviorTree></root>"#)
        .replace("<root ", "<root main_tree_to_execute='Knight' ");
    let mut richer = arena::world(Assets { tree: &restyled, extras: true, ..Assets::default() });
    let dogs = richer.find_kind("dog").unwrap();
    arena::spawn(&mut richer, dogs, 0);

    let mut plain = played(3, 50);
    richer.restore(&saved(&plain)).unwrap();
    assert_eq!(richer.kind(dogs).unwrap().rows().row_count(), 0);
    [&mut plain, &mut richer].into_iter().for_each(|world| play(world, 4, 20, &Executor::serial()));
    assert_eq!(picture(&plain), picture(&richer));
}

#[test]
fn a_snapshot_for_other_assets_is_refused_with_the_place_and_changes_nothing() {
    let other_tree = TREE.replace(r#"seconds="0.2""#, r#"seconds="0.3""#);
    let richer = saved(&arena::world(Assets { extras: true, ..Assets::default() }));
    let cases = [
        (Assets { swing: 1.4, ..Assets::default() }, FIXTURE, "swing"),
        (Assets { swing: 1.4, ..Assets::default() }, FORMAT_1, "swing"),
        (Assets { tree: &other_tree, ..Assets::default() }, FIXTURE, "Cooldown"),
        (Assets::default(), &richer, "/kinds/knight"),
    ];
    for (assets, bytes, word) in cases {
        let mut world = arena::world(assets);
        play(&mut world, 9, 10, &Executor::serial());
        let before = saved(&world);
        let error = world.restore(bytes).unwrap_err();
        assert!(
            matches!(error, SnapshotError::OtherAssets { .. }) && error.to_string().contains(word),
            "{error}"
        );
        assert!(saved(&world) == before);
    }
}

#[test]
fn a_snapshot_that_is_cut_damaged_or_too_new_is_refused() {
    let mut world = arena::world(Assets::default());
    for length in 0..FIXTURE.len() {
        assert!(matches!(world.restore(&FIXTURE[..length]), Err(SnapshotError::Truncated { .. })));
    }
    let [mut damaged, mut newer] = [FIXTURE.to_vec(), FIXTURE.to_vec()];
    damaged[999] ^= 4;
    newer[8] = 200;
    assert_eq!(world.restore(&damaged), Err(SnapshotError::Damaged));
    let refused = world.restore(&summed_again(newer));
    assert!(matches!(refused, Err(SnapshotError::TooNew { version: 200, .. })));
    assert_eq!(world.step_count(), 0);
}

#[test]
fn any_content_behind_the_checksum_is_refused_whole_or_runs() {
    let (mut world, mut random) = (arena::world(Assets::default()), Random::new(1));
    let mut accepted = 0;
    for _ in 0..effort(400) {
        let (before, mut bytes) = (saved(&world), FIXTURE.to_vec());
        bytes[20 + random.below(FIXTURE.len() - 28)] ^= [1, 2, 0x80, 0xFF][random.below(4)];
        match world.restore(&summed_again(bytes)) {
            Ok(()) => {
                accepted += 1;
                play(&mut world, 1, 2, &Executor::serial());
            }
            Err(_) => assert!(saved(&world) == before),
        }
    }
    assert!((effort(40)..effort(360)).contains(&accepted), "{accepted}");
}

#[test]
fn the_hash_ignores_the_camera_and_a_comparison_names_the_first_character_and_field() {
    let [mut first, mut second] = [played(5, 40), played(5, 40)];
    let knights: Vec<_> = first.kinds()[0].rows().handles().collect();
    let hand = arena::socket(&first, "hand");
    for &knight in &knights {
        second.kind_mut(KNIGHT).unwrap().crowd_mut().set_detail(knight, Detail::every(5)).unwrap();
        second.attach(knight, hand, Pose::Drawn).unwrap();
    }
    for _ in 0..7 {
        first.simulate(&Executor::serial()).unwrap();
        second.step(&Executor::serial()).unwrap();
    }
    let difference = |first: &World, second: &World| {
        Snapshot::open(&saved(first))
            .unwrap()
            .first_difference(&Snapshot::open(&saved(second)).unwrap())
    };
    assert_eq!((first.state_hash(), difference(&first, &second)), (second.state_hash(), None));

    let board = second.kind_mut(KNIGHT).unwrap().blackboard_mut();
    board.set(board.key("rage").unwrap(), knights[4], 99.0f32).unwrap();
    let found = difference(&first, &second).unwrap();
    assert!(found.handle == Some(knights[4]) && found.field.contains("rage"), "{found}");
    assert_eq!(found.values[1], "[99.0]");

    second.character(knights[2]).unwrap().set_root(Transform::IDENTITY);
    let found = difference(&first, &second).unwrap();
    assert!(found.handle == Some(knights[2]) && found.field.contains("root"), "{found}");
    assert_ne!(first.state_hash(), second.state_hash());
}
