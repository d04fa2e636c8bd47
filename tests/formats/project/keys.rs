//! What each key does. The files are those of version 1.

use phalanx::animation::{Camera, Detail, DetailPolicy, Playback};
use phalanx::behavior::{Block, Outcome, Registry, UserNode};
use phalanx::math::{Transform, Vec3};
use phalanx::navigation::Body;
use phalanx::world::{Relation, WorldOptions};

use super::*;

#[track_caller]
fn assert_near(found: Vec3, wanted: [f32; 3]) {
    assert!((found - Vec3::from(wanted)).mag() < 3e-3, "{found:?} is not {wanted:?}");
}

#[test]
fn a_character_has_what_its_file_declares() {
    let project = Files::yard().load("walker.toml").unwrap();
    assert_eq!((project.check(), project.is_scenario()), (vec![], false));
    let mut world: World = World::new(WorldOptions::default(), ()).unwrap();
    let kind = project.add_to(&mut world, |nodes| nodes).unwrap().kinds[0];
    let walker = world.spawn(kind, 0, Transform::IDENTITY, Playback::REST).unwrap();
    let crowd = world.kind(kind).unwrap().crowd();

    let names = "idle walk lunge raise nod Idle Walk Lunge Wave go/idle go/walk go stance strafe";
    assert_eq!(
        (crowd.clip_names().join(" "), crowd.layer_names().join(" ")),
        (names.into(), "base upper extra".into())
    );
    let clip = |name| crowd.clip(crowd.find_clip(name).unwrap()).unwrap();
    assert_eq!((clip("raise").duration(), clip("Wave").duration()), (0.5, 2.0));
    assert_near(clip("lunge").root_motion(0.0, 1.0).translation, [0.0, 0.0, 1.0]);
    assert_near(
        world
            .socket(crowd.find_socket("crown").unwrap(), walker)
            .unwrap()
            .transform_point(Vec3::unit_z()),
        [1.0, 1.79, 0.0],
    );
    assert_near(crowd.hit_boxes()[0].ends()[1], [0.0, 0.46, 0.0]);
    assert_eq!(crowd.hit_boxes()[1].ends(), [0.1, 0.2].map(|y| Vec3::new(0.0, y, 0.0)));
    assert!(["gaze", "arm", "leg"].iter().all(|it| crowd.find_ik(it).is_ok()));
    assert!(!crowd.wears(walker, crowd.find_part("hat").unwrap()).unwrap());
    let body = Body::default()
        .with_radius(0.3)
        .with_mass(70.0)
        .with_speed(2.0)
        .with_acceleration(8.0)
        .with_turn_rate(6.0);
    assert_eq!(world.mover(walker).unwrap().body(), body);
    assert_eq!(world.get(world.key::<f32>("hp").unwrap(), walker), Ok(&100.0));
    assert_eq!(world.get(world.key::<i32>("blows").unwrap(), walker), Ok(&0));

    run(&mut world, 1);
    assert_eq!(["base", "upper"].map(|it| world.state(walker, it)), [Some("going"), Some("rest")]);
    assert_eq!(world.parameter(walker, world.find_parameter("mood").unwrap()), Ok(1.0));
    for (distance, interval, is_shared) in [(3.0, 1, false), (10.0, 2, false), (90.0, 0, true)] {
        let (camera, ignored) = (
            Camera::all_around(Vec3::unit_x() * distance),
            DetailPolicy::new().with_level(1e3, Detail::FULL),
        );
        world.cull(&[camera], &ignored, &Executor::serial()).unwrap();
        assert_eq!(
            world.detail(walker).map(|it| (it.interval(), it.is_shared())),
            Ok((interval, is_shared))
        );
    }
}

#[test]
fn a_model_alone_is_a_character_that_idles_with_all_its_clips() {
    let mut world = Files::yard()
        .with("Bare.toml", "model = 'walker.glb'\nscale = 2\nturn = 90\nsockets.hand = 'left_hand'")
        .world("Bare.toml");
    let (crowd, first) = (world.kinds()[0].crowd(), all(&world, "Bare")[0]);
    assert_eq!((crowd.clip_names().len(), crowd.rows().alive_count()), (4, 100));
    assert_near(
        world.socket(world.find_socket("hand").unwrap(), first).unwrap().translation()
            - world.position(first).unwrap(),
        [0.0, 1.74, -0.5],
    );
    run(&mut world, 1);
    let times = Vec::from_iter(
        all(&world, "Bare").iter().map(|&it| world.playback(it).unwrap().current().unwrap().time()),
    );
    assert!(
        world.state(first, "base") == Some("Idle")
            && times.iter().any(|&it| it < 0.2)
            && times.iter().any(|&it| it > 0.8)
    );
}

#[test]
fn a_scenario_places_its_blocks_and_plays() {
    let project = Files::yard().load("yard.toml").unwrap();
    assert_eq!(
        (Vec::from_iter(project.teams()), project.population()),
        (vec!["reds", "blues", "friends"], 6)
    );
    let mut world = project.world().unwrap();
    let (reds, blues) = (all(&world, "red"), all(&world, "blue"));
    assert_eq!(
        [(0, 1), (0, 2), (1, 2)].map(|(a, b)| world.relation(a, b)),
        [Relation::Hostile, Relation::Allied, Relation::Neutral]
    );
    let level = world.level().unwrap();
    assert_eq!(
        (level.obstacles().count(), Vec::from_iter(level.links().map(|it| it.1.tag()))),
        (1, vec![3])
    );
    assert_near(world.position(blues[0]).unwrap(), [10.0, 0.0, 4.0]);
    assert_near(world.position(reds[0]).unwrap(), [2.45, 0.0, 2.55]);
    assert_eq!(
        (world.team(blues[1]), world.get(world.key("rival").unwrap(), reds[2])),
        (Ok(1), Ok(&blues[0]))
    );
    for &red in &reds[1..] {
        assert_eq!(world.get(world.key("leader").unwrap(), red), Ok(&reds[0]));
        let slot = *world.get(world.key("slot").unwrap(), red).unwrap();
        assert_near(
            world.root(reds[0]).unwrap().transform_point(slot),
            world.position(red).unwrap().into(),
        );
    }
    run(&mut world, 600);
    assert!(all(&world, "red").len() + all(&world, "blue").len() < 6);
}

#[test]
fn one_call_adds_a_file_with_the_hosts_nodes() {
    struct Cheer;
    impl<C> UserNode<C> for Cheer {
        fn tick(&self, _: &mut Block<'_>, _: &mut C) -> Outcome {
            Outcome::SUCCESS
        }
    }
    let (folder, mut mine) = (crate::saved::folder(), Registry::new());
    mine.action("Cheer", |_| Cheer);
    let files = Files::yard().edit(
        "walker.xml",
        "<MoveTo target=\"{goal}\"/>",
        "<Sequence><Cheer/><Script code='hp = 1'/></Sequence>",
    );
    files.write(folder.path());
    let warnings = files.load("walker.toml").unwrap().check();
    assert!(
        matches!(&warnings[..], [only] if only.to_string().starts_with("walker.xml:8: warning") && only.message().contains("Cheer")),
        "{warnings:?}"
    );

    let mut world = World::new(WorldOptions::default(), ()).unwrap();
    let nodes = |own| mine.clone().join(own);
    assert!(
        world
            .add_character_file(folder.path().join("yard.toml"), nodes)
            .unwrap_err()
            .to_string()
            .contains("is a scenario")
    );
    let kind = world.add_character_file(folder.path().join("walker.toml"), nodes).unwrap();
    let walker = world.spawn(kind, 0, Transform::IDENTITY, Playback::REST).unwrap();
    world.simulate(&Executor::serial()).unwrap();
    assert_eq!(world.get(world.key::<f32>("hp").unwrap(), walker), Ok(&1.0));
}

#[cfg(feature = "schema")]
#[test]
fn the_schemas_are_those_of_the_keys() {
    use phalanx::project::{character_schema, scenario_schema};
    let advice = "write it again with `phalanx schema`";
    assert!(character_schema() == include_str!("../../../docs/schemas/character.json"), "{advice}");
    assert!(
        scenario_schema() == include_str!("../../../docs/schemas/scenario.json"),
        "{advice} scenario"
    );
}

#[test]
fn root_motion_takes_the_turn_only_of_a_clip_that_ends_turned() {
    let motion = |yaws: [i32; 3], keys: &str| {
        let bvh = format!(
            "HIERARCHY ROOT hips {{ OFFSET 0 0 0 CHANNELS 2 Zposition Yrotation JOINT head {{ OFFSET 0 1 0 CHANNELS 0 }} }}
            MOTION Frames: 3 Frame Time: 0.5\n0 {}\n1 {}\n2 {}\n",
            yaws[0], yaws[1], yaws[2]
        );
        let file =
            format!("model = 'a.bvh'\nclips.motion.root_motion = {{ joint = 'hips'{keys} }}");
        let project = Files::yard().with("a.bvh", bvh).with("a.toml", file).load("a.toml").unwrap();
        project.kinds()[0].clips()[0].root_motion(0.0, 1.0)
    };
    let from_a_stance = motion([40, 70, 42], "");
    assert_near(from_a_stance.translation, [0.0, 0.0, 2.0]);
    assert_eq!(from_a_stance.turn, 0.0);
    assert!((motion([0, 45, 90], "").turn - 90f32.to_radians()).abs() < 1e-3);
    assert_near(motion([90, 90, 90], ", turn = true").translation, [-2.0, 0.0, 0.0]);
}

#[test]
fn lengths_are_metres_whatever_the_scale_of_a_joint() {
    let model = r#"{"asset":{"version":"2.0"},"nodes":[{"name":"armature","scale":[100,100,100],"children":[1]},{"name":"head","translation":[0,0.02,0]}]}"#;
    let file = "model = 'a.gltf'
        sockets.hat = { joint = 'head', offset = [0, 0.1, 0] }
        hit_boxes = [{ joint = 'head', from = [0.5, 0, 0], radius = 0.25 }]";
    let project = Files::yard().with("a.gltf", model).with("a.toml", file).load("a.toml").unwrap();
    let mut world: World = World::new(WorldOptions::default(), ()).unwrap();
    let kind = project.add_to(&mut world, |nodes| nodes).unwrap().kinds[0];
    let it = world.spawn(kind, 0, Transform::IDENTITY, Playback::REST).unwrap();
    let hat = world.socket(world.find_socket("hat").unwrap(), it).unwrap();
    assert_near(hat.transform_point(Vec3::unit_x()), [1.0, 2.1, 0.0]);
    let ray = phalanx::spatial::Ray::new(Vec3::new(9.0, 2.0, 0.0), -Vec3::unit_x());
    let hit = world.cast_ray(&ray, 0, Handle::NONE).unwrap().unwrap();
    assert_near(ray.at(hit.distance), [0.75, 2.0, 0.0]);
}
