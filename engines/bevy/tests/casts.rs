//! Files through the asset server, without a renderer.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use phalanx::Executor;
use phalanx::animation::Characters;
use phalanx::behavior::{Block, Either, Outcome, Registry, UserNode};
use phalanx::project::Project;
use phalanx::world::AnimationNode;
use phalanx_bevy::{Cast, Character, Joints, PhalanxPlugin, Ready, Rig, Simulation};

const SIEGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/siege");

fn start(folder: &str, file: &'static str, plugin: impl Plugin) -> (App, Entity) {
    #[derive(Resource)]
    struct IsReady;
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin { file_path: folder.into(), ..default() },
        TransformPlugin,
        MeshPlugin,
        plugin,
    ));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
    let cast = Cast(app.world().resource::<AssetServer>().load(file));
    let cast = app
        .world_mut()
        .spawn(cast)
        .observe(|_: On<Ready>, mut commands: Commands| commands.insert_resource(IsReady))
        .id();
    wait(&mut app, |it| it.contains_resource::<IsReady>());
    (app, cast)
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
    assert!(
        app.world().resource::<Simulation>().world.find_kind("attacker").is_none()
            && app.world().get_entity(entity).is_err()
    );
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
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reload");
    let write = |name: &str, text: &str| std::fs::write(folder.join(name), text).unwrap();
    let tree = |node| {
        write(
            "kinds/a.xml",
            &format!("<root BTCPP_format='4'><BehaviorTree ID='A'><{node}/></BehaviorTree></root>"),
        )
    };
    std::fs::create_dir_all(folder.join("kinds")).unwrap();
    std::fs::copy(format!("{SIEGE}/models/beast.glb"), folder.join("beast.glb")).unwrap();
    write("kinds/a.toml", "model = '../beast.glb'\ntree = 'a.xml'");
    tree("AlwaysSuccess");

    let mut nodes = Registry::new();
    nodes.action("Rise", |_| Rise);
    let (mut app, _) = start(
        folder.to_str().unwrap(),
        "kinds/a.toml",
        PhalanxPlugin::with_nodes::<_, ()>(move |own| nodes.clone().join(own)),
    );
    let kind = app.world().resource::<Own>().world.find_kind("a").unwrap();
    let beast = app.world_mut().spawn(Character::new(kind, 0)).id();
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).update();
    assert_eq!(app.world().get::<Transform>(beast).unwrap().translation.y, 0.0);
    tree("Rise");
    wait(&mut app, |it| it.get::<Transform>(beast).unwrap().translation.y == 7.0);
}
