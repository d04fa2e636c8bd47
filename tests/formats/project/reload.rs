//! Files that change while their game runs.

use phalanx::project::ProjectWatcher;

use super::*;

#[test]
fn a_reload_of_the_same_files_changes_nothing() {
    let project = Files::yard().load("yard.toml").unwrap();
    let [mut reloaded, mut alone] = [(); 2].map(|()| project.world().unwrap());
    for _ in 0..6 {
        assert_eq!(run(&mut reloaded, 45), run(&mut alone, 45));
        assert_eq!(project.add_to(&mut reloaded, |nodes| nodes).unwrap().adjustments, []);
    }
}

#[test]
fn edits_reach_the_living_and_errors_leave_them_alone() {
    let (folder, mut files) = (crate::saved::folder(), Files::yard());
    files.write(folder.path());
    let mut watcher =
        ProjectWatcher::new(folder.path().join("yard.toml"), &ProjectOptions::default());
    let mut world = watcher.load().unwrap().world().unwrap();
    run(&mut world, 10);
    let red = all(&world, "red")[0];
    let mut edit = |world: &mut World, name, old, new| {
        assert!(watcher.poll().is_none());
        files = files.clone().edit(name, old, new);
        files.write(folder.path());
        let (before, place) = (saved(world), world.position(red));
        let added = watcher.poll().unwrap().and_then(|it| it.add_to(world, |nodes| nodes));
        assert!(world.position(red) == place && (added.is_ok() || saved(world) == before));
        added.is_ok()
    };

    assert!(edit(&mut world, "walker.toml", "start = 0.5, end = 1", "start = 0.25, end = 1"));
    let crowd = world.kind(red).unwrap().crowd();
    assert_eq!(crowd.clip(crowd.find_clip("raise").unwrap()).unwrap().duration(), 0.75);
    assert!(edit(&mut world, "walker.toml", "mass = 70", "mass = 90"));
    assert_eq!(world.mover(red).unwrap().body().mass(), 90.0);
    assert!(edit(&mut world, "walker.toml", "states.going = \"go\"", "states.going = \"Wave\""));
    assert_eq!(
        world.playback(red).unwrap().current().map(|it| it.clip()),
        world.find_clip("Wave").ok()
    );

    assert!(!edit(&mut world, "walker.toml", "mass = 90", "mas = 90"));
    assert!(edit(&mut world, "walker.toml", "mas = 90", "mass = 90"));
    assert!(!edit(&mut world, "fight.xml", "blows += 1", "blows +="));
    assert!(edit(&mut world, "fight.xml", "blows +=", "blows += 2"));
    assert!(edit(
        &mut world,
        "walker.xml",
        "<MoveTo target=\"{goal}\"/>",
        "<Script code='hp = 500'/>"
    ));
    run(&mut world, 2);
    assert_eq!(world.get(world.key::<f32>("hp").unwrap(), red), Ok(&500.0));

    let walls = world.level().unwrap().walls().len();
    assert!(edit(&mut world, "yard.map", ".....@......", "............"));
    assert!(world.level().is_some_and(|it| it.obstacles().count() == 1
        && it.links().count() == 1
        && it.walls().len() <= walls));
    assert!(world.level().unwrap().is_clear_line(
        phalanx::math::Vec3::new(4.5, 0.0, 1.5),
        phalanx::math::Vec3::new(6.5, 0.0, 1.5),
        0.3
    ));
}

#[test]
fn obstacles_links_kinds_and_the_level_follow_the_file_also_through_a_save() {
    let first = Files::yard().load("yard.toml").unwrap();
    let (mut world, mut files) = (first.world().unwrap(), Files::yard());
    run(&mut world, 10);
    let (bytes, obstacle) = (saved(&world), world.level().unwrap().obstacles().next().unwrap().0);
    assert!(world.level_mut().unwrap().remove_obstacle(obstacle).is_err());

    files = files.edit("yard.toml", "obstacles = [", "# ").edit("yard.toml", "tag = 3", "tag = 4");
    let second = files.load("yard.toml").unwrap();
    let changes = |world: &World| {
        world
            .level()
            .map(|it| (it.obstacles().count(), Vec::from_iter(it.links().map(|it| it.1.tag()))))
    };
    second.replace_in(&first, &mut world, |nodes| nodes).unwrap();
    assert_eq!(changes(&world), Some((0, vec![4])));
    assert!(world.restore(&bytes).is_err() && world.load(&bytes).is_ok());
    assert_eq!(changes(&world), Some((0, vec![4])));

    let third = files.with("yard.toml", "kinds.red = 'walker.toml'").load("yard.toml").unwrap();
    let dropped = third.replace_in(&second, &mut world, |nodes| nodes).unwrap().adjustments;
    assert_eq!(
        Vec::from_iter(dropped.iter().map(ToString::to_string)),
        ["kind `blue` was dropped (2 characters)"]
    );
    assert_eq!(
        (world.find_kind("blue"), changes(&world), all(&world, "red").len()),
        (None, None, 4)
    );
}

#[test]
fn a_removed_scenario_leaves_only_what_the_others_declare() {
    use phalanx::world::Relation::{Allied, Hostile, Neutral};
    let scenario = |kind: &str, relation: &str, obstacles: &str| {
        let text = format!(
            "level = 'yard.map'\nkinds.{kind} = 'walker.toml'\nteams.a.{relation} = ['b']\nteams.b = {{}}\n{obstacles}"
        );
        Files::yard().with("yard.toml", text).load("yard.toml").unwrap()
    };
    let first = scenario("old", "allied", "obstacles = [{ at = [8, 0, 1], size = [1, 1, 1] }]");
    let second = scenario("new", "neutral", "");
    let state = |world: &World| {
        let kinds = ["old", "new"].map(|name| world.find_kind(name).is_some());
        (kinds, world.level().map(|it| it.obstacles().count()), world.relation(0, 1))
    };
    for (goes, stays, left) in [
        (&first, &second, ([false, true], Some(0), Neutral)),
        (&second, &first, ([true, false], Some(1), Allied)),
    ] {
        let mut world = first.world().unwrap();
        second.add_to(&mut world, |nodes| nodes).unwrap();
        second.populate(&mut world).unwrap();
        goes.remove_from(&mut world, [stays]).unwrap();
        assert_eq!(state(&world), left);
        stays.remove_from(&mut world, []).unwrap();
        assert_eq!(state(&world), ([false; 2], None, Hostile));
    }
}

#[test]
fn a_patched_body_reaches_saved_characters_but_for_their_own_values() {
    let mut world = Files::yard().load("yard.toml").unwrap().world().unwrap();
    run(&mut world, 10);
    let reds = all(&world, "red");
    let body = world.mover(reds[0]).unwrap().body();
    let own = [body, body.with_solid(false), body.with_mass(5.0)];
    reds.iter().zip(own).for_each(|(&red, body)| world.set_body(red, body).unwrap());

    let patch = Files::yard().edit("walker.toml", "mass = 70", "mass = 90");
    let mut patched = patch.load("yard.toml").unwrap().world().unwrap();
    patched.load(&saved(&world)).unwrap();
    let bodies = [0, 1, 2].map(|at| patched.mover(reds[at]).unwrap().body());
    assert_eq!(bodies, [own[0].with_mass(90.0), own[1].with_mass(90.0), own[2]]);
}

#[test]
fn a_reload_keeps_what_the_host_has_set_and_reports_all_kinds() {
    use phalanx::math::{Aabb, Vec3};
    use phalanx::navigation::{Level, LevelOptions};
    let (files, executor) = (Files::yard(), Executor::serial());
    let old = files.load("yard.toml").unwrap();
    let mut world = old.world().unwrap();
    let (red, mut roof) = (all(&world, "red")[0], phalanx::spatial::Bvh::new());
    let above = world.position(red).unwrap() + Vec3::unit_y() * 9.0;
    let shot = phalanx::spatial::Ray::new(above, -Vec3::unit_y());
    assert!(world.cast_ray(&shot, 0, Handle::NONE).unwrap().is_some());
    roof.rebuild(&[Aabb::around(above - Vec3::unit_y() * 3.0, Vec3::one())], None, &executor)
        .unwrap();
    world.set_obstacles(Some(roof));
    world.set_level(Some(Level::from_tiles(20, &[1; 400], &LevelOptions::default()).unwrap()));
    let level = world.level().unwrap().content_hash();
    let revision = |world: &mut World| {
        let crowd = world.kind_mut(red).unwrap().crowd_mut();
        crowd
            .bake_shared_poses(phalanx::animation::Matrices::AllSkins, &executor)
            .unwrap()
            .revision()
    };
    let before = revision(&mut world);

    let new = files.edit("walker.toml", "start = 0.5", "start = 0.25").load("yard.toml").unwrap();
    let added = new.replace_in(&old, &mut world, |nodes| nodes).unwrap();
    assert_eq!(world.level().unwrap().content_hash(), level);
    assert_eq!(world.cast_ray(&shot, 0, Handle::NONE).unwrap(), None);
    assert!(revision(&mut world) > before);
    assert!(["red", "blue"].iter().all(|kind| added.adjustments.iter().any(|it| it.kind == *kind)));
    assert_eq!(world.load_report().adjustments(), added.adjustments);
}

#[test]
fn a_reload_halts_the_hosts_nodes_that_go() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use phalanx::animation::Characters;
    use phalanx::behavior::{Block, Hook, Outcome, Registry, UserNode};

    struct Hold(Arc<AtomicU32>);
    impl UserNode<Characters<'_>> for Hold {
        fn tick(&self, _: &mut Block, _: &mut Characters) -> Outcome {
            Outcome::RUNNING
        }
        fn on(&self, hook: Hook, block: &mut Block, _: &mut Characters) {
            if matches!(hook, Hook::Halt) {
                self.0.fetch_add(block.mask().count_ones(), Relaxed);
            }
        }
    }
    let project = |keys: &str, node: &str| {
        let tree =
            format!("<root BTCPP_format='4'><BehaviorTree ID='A'>{node}</BehaviorTree></root>");
        let files = Files::yard().with("a.toml", format!("model = 'walker.glb'\n{keys}"));
        files.with("a.xml", tree).load("a.toml").unwrap()
    };
    for (keys, node, halted) in [
        ("tree = 'a.xml'\nperception = 3", "<Hold/>", 0),
        ("tree = 'a.xml'", "<AlwaysSuccess/>", 100),
        ("tree = 'a.xml'\nclips.new = 'Wave'", "<PlayClip clip='new'/>", 100),
        ("", "", 100),
    ] {
        let (halts, mut mine) = (Arc::new(AtomicU32::new(0)), Registry::new());
        let own = halts.clone();
        mine.action("Hold", move |_| Hold(own.clone()));
        let (old, nodes) = (project("tree = 'a.xml'", "<Hold/>"), |it| mine.clone().join(it));
        let mut world = World::new(Default::default(), ()).unwrap();
        old.add_to(&mut world, nodes).and_then(|_| old.populate(&mut world)).unwrap();
        world.simulate(&Executor::serial()).unwrap();
        project(keys, node).replace_in(&old, &mut world, nodes).unwrap();
        assert_eq!(halts.load(Relaxed), halted, "{keys}");
    }
}
