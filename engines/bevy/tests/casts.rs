//! Files through the asset server, without a renderer.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use phalanx::Executor;
use phalanx::animation::Characters;
use phalanx::behavior::{Block, Either, Outcome, Registry, UserNode};
use phalanx::project::Project;
use phalanx::world::AnimationNode;
use phalanx_bevy::{
    Cast, Character, Failed, Joints, PhalanxPlugin, Ready, Rig, Simulation, Socket, convert,
};

const SIEGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/siege");

/// What a cast has been told: nothing for `Ready`, and the cause for `Failed`.
#[derive(Resource, Default)]
struct Heard(Vec<Option<String>>);

/// Runs until the cast is ready or has failed.
fn start(folder: &str, file: &'static str, plugin: impl Plugin) -> (App, Entity) {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin { file_path: folder.into(), ..default() },
        TransformPlugin,
        MeshPlugin,
        plugin,
    ));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0)).init_resource::<Heard>();
    let cast = Cast(app.world().resource::<AssetServer>().load(file));
    let cast = app
        .world_mut()
        .spawn(cast)
        .observe(|_: On<Ready>, mut heard: ResMut<Heard>| heard.0.push(None))
        .observe(|it: On<Failed>, mut heard: ResMut<Heard>| heard.0.push(Some(it.cause.clone())))
        .id();
    wait(&mut app, |it| !it.resource::<Heard>().0.is_empty());
    (app, cast)
}

/// A folder of assets, which starts with the siege's two characters.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(folder.join("kinds")).unwrap();
        for model in ["beast.glb", "soldier.glb"] {
            std::fs::copy(format!("{SIEGE}/models/{model}"), folder.join(model)).unwrap();
        }
        Self(folder)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.join(name), text).unwrap();
    }

    fn tree(&self, node: &str) {
        let text =
            format!("<root BTCPP_format='4'><BehaviorTree ID='A'><{node}/></BehaviorTree></root>");
        self.write("kinds/a.xml", &text);
    }

    fn start(&self, plugin: impl Plugin) -> App {
        start(self.0.to_str().unwrap(), "kinds/a.toml", plugin).0
    }
}

fn wait(app: &mut App, is_done: impl Fn(&World) -> bool) {
    let start = Instant::now();
    while !is_done(app.world()) {
        assert!(start.elapsed() < Duration::from_secs(60));
        app.update();
    }
}

#[test]
fn the_siege_has_the_librarys_hash_and_entities_only_for_heroes() {
    let (mut app, cast) = start(SIEGE, "siege.toml", PhalanxPlugin);
    let mut twin = Project::load(format!("{SIEGE}/siege.toml")).unwrap().world().unwrap();
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(3));
    (0..40).for_each(|_| app.update());
    (0..120).for_each(|_| twin.simulate(&Executor::serial()).unwrap());
    assert_eq!(app.world().resource::<Simulation>().world.state_hash(), twin.state_hash());

    let hero = twin.kinds()[1].rows().handles().next().unwrap();
    let link = app.world().resource::<Simulation>().link(hero).unwrap();
    let entity = app.world_mut().spawn((link, Joints)).id();
    app.update();
    let (world, crowd) =
        (app.world(), app.world().resource::<Simulation>().world.kinds()[1].crowd());
    let head = world.get::<Rig>(entity).unwrap().joints()[crowd.skeleton().find("head").unwrap()];
    let above = world.get::<GlobalTransform>(head).unwrap().translation()
        - world.get::<Transform>(entity).unwrap().translation;
    assert!(above.distance(Vec3::Y * 1.5) < 0.4, "{above}");
    assert_eq!(app.world_mut().query::<&Character>().iter(app.world()).count(), 1);

    app.world_mut().despawn(cast);
    app.update();
    let world = &app.world().resource::<Simulation>().world;
    assert!(world.find_kind("attacker").is_none() && world.level().is_none());
    assert!(app.world().get_entity(entity).is_err());
}

#[test]
fn a_games_own_node_runs_and_an_edit_reaches_the_living() {
    struct Rise;
    impl UserNode<Characters<'_>> for Rise {
        fn tick(&self, block: &mut Block, characters: &mut Characters) -> Outcome {
            block.agents().for_each(|agent| {
                characters.roots_mut()[agent].set_translation([0.0, 7.0, 0.0].into())
            });
            Outcome::SUCCESS
        }
    }
    type Own = Simulation<Either<Rise, AnimationNode>>;
    let folder = Folder::new("reload");
    folder.write("kinds/a.toml", "model = '../beast.glb'\ntree = 'a.xml'");
    folder.tree("AlwaysSuccess");

    let mut nodes = Registry::new();
    nodes.action("Rise", |_| Rise);
    let mut app =
        folder.start(PhalanxPlugin::with_nodes::<_, ()>(move |own| nodes.clone().join(own)));
    let kind = app.world().resource::<Own>().world.find_kind("a").unwrap();
    let beast = app.world_mut().spawn(Character::new(kind, 0)).id();
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).update();
    assert_eq!(app.world().get::<Transform>(beast).unwrap().translation.y, 0.0);
    folder.tree("Rise");
    wait(&mut app, |it| it.get::<Transform>(beast).unwrap().translation.y == 7.0);
}

#[test]
fn a_tree_that_is_missing_and_then_broken_is_taken_up_once_it_is_mended() {
    let folder = Folder::new("mend");
    folder.write("kinds/a.toml", "model = '../beast.glb'\ntree = 'a.xml'");
    let mut app = folder.start(PhalanxPlugin);
    app.insert_resource(TimeUpdateStrategy::Automatic);
    let latest = |all: &World| all.resource::<Heard>().0.last().unwrap().clone();
    let missing = latest(app.world());
    assert!(missing.as_ref().unwrap().contains("a.xml"));
    folder.tree("<");
    wait(&mut app, |all| latest(all) != missing);
    assert!(latest(app.world()).unwrap().contains("a.xml:1"));
    folder.tree("AlwaysSuccess");
    wait(&mut app, |all| latest(all).is_none());
}

#[test]
fn a_rig_follows_its_marker_and_its_skeleton_and_outlasts_other_edits() {
    let folder = Folder::new("rig");
    folder.write("kinds/a.toml", "model = '../beast.glb'");
    let mut app = folder.start(PhalanxPlugin);
    let skeleton =
        |all: &World| all.resource::<Simulation>().world.kinds()[0].crowd().skeleton().clone();
    let kind = app.world().resource::<Simulation>().world.find_kind("a").unwrap();
    let hero = app.world_mut().spawn(Character::new(kind, 0)).id();
    app.update();
    app.world_mut().entity_mut(hero).insert(Joints);
    app.update();
    let joints = |app: &App| app.world().get::<Rig>(hero).map(|it| it.joints().to_vec());
    let first = joints(&app).unwrap();

    for (file, is_same) in
        [("model = '../beast.glb' # Edited", true), ("model = '../soldier.glb'", false)]
    {
        let before = skeleton(app.world());
        folder.write("kinds/a.toml", file);
        wait(&mut app, |all| !std::sync::Arc::ptr_eq(&skeleton(all), &before));
        let now = joints(&app).unwrap();
        assert_eq!((now == first, now.len()), (is_same, skeleton(app.world()).joint_count()));
    }
    assert!(app.world().get_entity(first[0]).is_err());
    app.world_mut().entity_mut(hero).remove::<Joints>();
    app.update();
    assert_eq!(joints(&app), None);
}

#[test]
fn what_a_hero_carries_moves_between_steps_and_follows_out_of_view() {
    let folder = Folder::new("carry");
    folder.write("kinds/a.toml", "model = '../soldier.glb'\nsockets.hat = 'head'");
    let mut app = folder.start(PhalanxPlugin);
    let world = &app.world().resource::<Simulation>().world;
    let (kind, socket) = (world.find_kind("a").unwrap(), world.find_socket("hat").unwrap());
    let hero =
        app.world_mut().spawn((Character::new(kind, 0), Transform::from_xyz(0.0, 0.0, -9.0))).id();
    let hat = app.world_mut().spawn((Socket(socket), ChildOf(hero))).id();
    let place =
        |app: &App, entity| app.world().get::<GlobalTransform>(entity).unwrap().translation();
    app.update();
    let world = &app.world().resource::<Simulation>().world;
    let handle = world.kinds()[0].rows().handles().next().unwrap();
    let head = Vec3::from(convert::to_bevy(&world.socket(socket, handle).unwrap()).translation);
    assert!(head.y > 1.0 && place(&app, hat).abs_diff_eq(head, 1e-4));

    app.world_mut().spawn(Camera3d::default());
    app.add_systems(FixedUpdate, |mut hero: Single<&mut Transform, With<Character>>| {
        hero.translation.x += 1.0 / 64.0;
    });
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 240));
    (0..20).for_each(|_| app.update());
    for _ in 0..12 {
        let before = [hero, hat].map(|it| place(&app, it).x);
        app.update();
        for (entity, before) in [hero, hat].into_iter().zip(before) {
            assert!((place(&app, entity).x - before - 1.0 / 256.0).abs() < 1e-4);
        }
        let steps = app.world().resource::<Simulation>().world.step_count();
        assert_eq!(app.world().get::<Transform>(hero).unwrap().translation.x, steps as f32 / 64.0);
    }
}
