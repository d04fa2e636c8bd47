//! Loading a saved game into a world whose definitions have changed.

use std::time::Duration;

use phalanx::snapshot::Outcome;

use super::*;

const GUARD: Breed = Breed {
    nodes: "<Fallback>
        <Sequence _skipIf='hp > 50'><Script code='speed += 1'/><Wait seconds='5' name='rest'/></Sequence>
        <Sequence><Script code='speed += 10'/><Wait seconds='1' name='watch'/><Emit event='done'/></Sequence>
    </Fallback>",
    ..KNIGHT
};

/// Half a second in: a hurt knight rests, and a sound one watches and walks. A wolf is their enemy.
fn game() -> (Vec<u8>, [Handle; 3]) {
    let (mut world, [knights, wolves]) = world_of([GUARD, WOLF]);
    let all @ [hurt, sound, wolf] = [(knights, 0, 0.0), (knights, 0, 1.0), (wolves, 1, 2.0)]
        .map(|(kind, team, x)| spawn(&mut world, kind, team, x));
    set(&mut world, hurt, "hp", 20.5f32);
    play(&mut world, sound, "walk");
    let back = world.kind(wolves).unwrap().crowd().find_socket("back").unwrap();
    world.mount(hurt, wolf, back).unwrap();
    world.attach(wolf, back, Pose::Current).unwrap();
    world.schedule(TimerDef::after(3, 7).with_owner(wolf)).unwrap();
    steps(&mut world, 2);
    (saved(&world), all)
}

#[track_caller]
fn patched<const N: usize>(breeds: [Breed; N], lines: &str) -> (World, LoadReport, [Handle; 3]) {
    let ((bytes, all), mut world) = (game(), world_of(breeds).0);
    assert_eq!(world.restore(&bytes).is_ok(), lines.is_empty() && breeds[0].name == "knight");
    let report = world.load(&bytes).unwrap();
    assert_eq!(report.to_string().trim_end(), lines);
    let mut twin = world_of(breeds).0;
    twin.restore(&saved(&world)).unwrap();
    assert_eq!(twin.state_hash(), world.state_hash());
    let all = all.map(|who| report.handle(who));
    (world, report, all)
}

#[test]
fn with_nothing_changed_a_load_is_a_restore() {
    assert!(saved(&patched([GUARD, WOLF], "").0) == game().0);
}

#[test]
fn only_those_in_a_changed_branch_restart() {
    let nodes = &GUARD.nodes.replace("'5'", "'4'");
    let line =
        "knight: node `rest` has changed, so trees restart: it was node 3, a `Wait` (1 character)";
    let (mut world, report, [hurt, sound, _]) = patched([Breed { nodes, ..GUARD }, WOLF], line);
    assert_eq!(
        (report.adjustments()[0].outcome, &*report.adjustments()[0].characters),
        (Outcome::Restarted, &[hurt][..])
    );
    steps(&mut world, 3);
    assert_eq!([hurt, sound].map(|who| get::<f32>(&world, who, "speed")), [4.0, 12.0]);
    assert!(
        world.events().trees().iter().map(|event| event.agent).eq([sound]),
        "its wait ends on time"
    );
}

#[test]
fn clips_match_by_name() {
    let lines = "knight: clip `walk` has changed, and keeps its state\nknight: clip `salute` was dropped\nknight: event `salute` was dropped";
    let (world, _, [_, sound, _]) =
        patched([Breed { clips: &[("blow", 2.0), ("walk", 8.0)], ..GUARD }, WOLF], lines);
    assert_slid(&world, sound, 4.0);
    let lines = "knight: clip `walk` was dropped\nknight: event `walk` was dropped";
    let (world, _, [_, sound, _]) =
        patched([Breed { clips: &GUARD.clips[1..], ..GUARD }, WOLF], lines);
    assert!(world.playback(sound).unwrap().current().is_none());
}

#[test]
fn variables_match_by_name_and_another_sight_range_is_taken() {
    let wolf = Breed {
        variables: &["name='hp' type='i32' default='1'", "name='fur' type='u8' default='9'"],
        sight: 0.5,
        ..WOLF
    };
    let lines = "wolf: option `perception` has changed, and keeps its state\n\
        wolf: variable `hp` has another type, and was converted\nwolf: variable `speed` was dropped";
    let (mut world, _, [hurt, _, wolf]) = patched([GUARD, wolf], lines);
    assert_eq!(
        (
            get::<i32>(&world, wolf, "hp"),
            get::<u8>(&world, wolf, "fur"),
            get::<f32>(&world, hurt, "hp")
        ),
        (30, 9, 20.5)
    );
    steps(&mut world, 1);
    assert!(!get::<bool>(&world, wolf, "sees_enemy"));
}

#[test]
fn kinds_may_change_places() {
    let (mut world, _, [hurt, sound, wolf]) =
        patched([Breed { name: "new", ..WOLF }, WOLF, GUARD], "");
    assert_eq!([hurt, wolf].map(|who| world.kind(who).unwrap().name()), ["knight", "wolf"]);
    assert_eq!((get::<Handle>(&world, wolf, "enemy"), world.mount_of(hurt)), (hurt, Some(wolf)));
    let old =
        world.cast_ray(&phalanx::spatial::Ray::new(Vec3::zero(), Vec3::unit_x()), 1, Handle::NONE);
    assert_eq!(old.unwrap().unwrap().character, sound);
    steps(&mut world, 1);
    assert_eq!(world.events().timers()[0].owner, wolf);
    world.despawn(wolf).unwrap();
    assert_eq!(world.scene(Pose::Current).len(), 0);
}

#[test]
fn a_kind_that_is_gone_takes_all_of_its_own_along() {
    let (mut world, _, [hurt, sound, wolf]) =
        patched([GUARD], "wolf: kind `wolf` was dropped (1 character)");
    assert_eq!(
        (wolf, get::<Handle>(&world, sound, "enemy"), world.mount_of(hurt)),
        (Handle::NONE, Handle::NONE, None)
    );
    assert_eq!((world.timer_count(), world.scene(Pose::Current).len()), (0, 0));
    steps(&mut world, 2);
}

#[test]
fn a_save_of_format_1_survives_a_patch_too() {
    use crate::stages::arena::{self, Assets, TREE};
    let tree = &TREE.replace(r#"seconds="0.1""#, r#"seconds="0.15""#);
    let (mut world, mut exact) = (
        arena::world(Assets { tree, swing: 1.0, ..Assets::default() }),
        arena::world(Assets::default()),
    );
    let bytes = include_bytes!("../../fixtures/arena-1.snapshot");
    exact.restore(bytes).unwrap();
    let report = world.load(bytes).unwrap();
    assert_eq!(
        Vec::from_iter(report.adjustments().iter().map(|it| &*it.name)),
        ["swing", "Wait", "swing"]
    );
    let restarted = &report.adjustments()[1].characters;
    assert!((1..10).contains(&restarted.len()));
    for knight in exact.kinds()[0].rows().handles() {
        let [now, then] = [&world, &exact].map(|it| it.kinds()[0].agents().status(knight).unwrap());
        assert_eq!(now, then.filter(|_| !restarted.contains(&knight)));
    }
    arena::play(&mut world, 1, 10, &Executor::serial());
}

#[test]
fn no_frame_is_drawn_on_the_way_to_a_much_later_save() {
    let (mut later, [knights]) = world_of([KNIGHT]);
    let knight = spawn(&mut later, knights, 0, 0.0);
    let (early, executor) = (later.clone(), &Executor::serial());
    later.set_position(knight, Vec3::unit_x() * 500.0).unwrap();
    steps(&mut later, 40);
    for loads in [false, true] {
        let mut world = early.clone();
        for _ in 0..2 {
            steps(&mut world, 1);
            world.interpolate(executor).unwrap();
        }
        if loads {
            _ = world.load(&saved(&later)).unwrap()
        } else {
            world.restore(&saved(&later)).unwrap()
        }
        world.steps_due(Duration::from_millis(100));
        world.interpolate(executor).unwrap();
        world.draw(executor).unwrap();
        assert_eq!(world.kinds()[0].palettes()[3], 500.0);
    }
}
