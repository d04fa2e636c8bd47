//! The example, with fewer soldiers and a weaker gate. `.ci/run` plays the whole.

use super::*;
use crate::common::same_everywhere;

fn small() -> Files {
    let edits = [
        ("cell = 0.25", "cell = 0.5"),
        ("count = 8\n", "count = 1\n"),
        ("at = [0, 0, 19]", "at = [0, 0, 5]"),
        ("count = 960", "count = 16"),
        ("at = [0, 0, 44]", "at = [0, 0, 9]"),
        ("count = 240", "count = 3"),
        ("at = [0, 0, -19]", "at = [0, 0, -5]"),
        ("count = 30", "count = 2"),
        ("count = 30", "count = 2"),
    ];
    let files =
        edits.iter().fold(Files::of("examples/siege", &["", "models"]), |files, (old, new)| {
            files.edit("siege.toml", old, new)
        });
    let files =
        files.edit("gate.toml", "hp = 900", "hp = 30").edit("defender.toml", "hp = 140", "hp = 20");
    files.edit("combat.xml", r#"seconds="25" max_seconds="35""#, r#"seconds="1""#)
}

#[test]
fn the_gate_falls_and_the_yard_is_stormed_alike_everywhere_and_through_a_save() {
    let project = small().load("siege.toml").unwrap();
    assert_eq!(project.check(), []);
    let mut world = project.world().unwrap();
    let (gate, is_inside) = (all(&world, "gate")[0], |world: &World| {
        all(world, "attacker").iter().any(|&it| world.position(it).unwrap().z < 0.0)
    });
    while world.state(gate, "base") != Some("fallen") {
        run(&mut world, 10);
        assert!(world.step_count() < 600 && !is_inside(&world));
    }
    assert_eq!(world.level().unwrap().obstacles().count(), 1);
    let (before, hash) = (saved(&world), run(&mut world, 100));
    let baked = open_baked(&project.bake()).unwrap().world().unwrap();
    let everywhere = same_everywhere(|executor| {
        let mut world = baked.clone();
        world.restore(&before).unwrap();
        (0..100).for_each(|_| world.simulate(executor).unwrap());
        world.state_hash()
    });
    assert_eq!((everywhere, world.level().unwrap().obstacles().count()), (hash, 0));

    while !all(&world, "defender").is_empty() {
        run(&mut world, 10);
        assert!(world.step_count() < 1500);
    }
    assert!(is_inside(&world));
}
