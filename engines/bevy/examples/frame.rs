//! The main thread's frame for 10,000 characters, without the renderer: `cargo run --example frame -- MODEL.glb CLIP`.
//!
//! The sides take turns. Each figure is the best of their rounds.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::animation::{AnimatedBy, AnimationTargetId};
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy::prelude::*;
use bevy::render::storage::ShaderBuffer;
use bevy::time::TimeUpdateStrategy;
use phalanx::animation::{Camera, Playback};
use phalanx::{Executor, math};
use phalanx_bevy::{Cast, CrowdSettings, PhalanxPlugin, Simulation};

const COUNT: usize = 10_000;

fn place(index: usize) -> Vec3 {
    vec3((index % 100) as f32 * 2.0 - 99.0, 0.0, (index / 100) as f32 * -2.0)
}

/// It sees them all, and the nearest have poses of their own.
fn eye() -> (Transform, Projection) {
    let lens = PerspectiveProjection { fov: 2.9, aspect_ratio: 16.0 / 9.0, ..default() };
    (Transform::from_xyz(0.0, 4.0, 6.0).looking_to(Vec3::NEG_Z, Vec3::Y), lens.into())
}

fn app(files: &Dir) -> App {
    let (mut app, root) = (App::new(), files.clone());
    app.register_asset_source(
        AssetSourceId::Default,
        AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() })),
    );
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin { watch_for_changes_override: Some(false), ..default() },
        TransformPlugin,
        bevy::mesh::MeshPlugin,
    ));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app
}

fn wait<T>(app: &mut App, find: impl Fn(&World) -> Option<T>) -> Result<T> {
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(60) {
        app.update();
        if let Some(found) = find(app.world()) {
            return Ok(found);
        }
    }
    Err("the model does not load, or lacks the clip".into())
}

fn with_plugin(files: &Dir) -> Result<App> {
    let mut app = app(files);
    app.init_asset::<StandardMaterial>().init_asset::<ShaderBuffer>().add_plugins(PhalanxPlugin);
    let cast = Cast(app.world().resource::<AssetServer>().load("it.toml"));
    app.world_mut().spawn(cast);
    app.world_mut().spawn((Camera3d::default(), eye()));
    let kind = wait(&mut app, |it| it.get_resource::<Simulation>()?.world.find_kind("it"))?;
    let world = &mut app.world_mut().resource_mut::<Simulation>().into_inner().world;
    for index in 0..COUNT {
        world.spawn(
            kind,
            0,
            math::Affine::from_translation(place(index).to_array().into()),
            Playback::REST,
        )?;
    }
    Ok(app)
}

/// Only the nodes that clips move, and no meshes.
fn with_players(files: &Dir, clip: &str) -> Result<App> {
    let mut app = app(files);
    app.add_plugins((
        ImagePlugin::default(),
        bevy::world_serialization::WorldSerializationPlugin,
        bevy::gltf::GltfPlugin::default(),
        AnimationPlugin,
    ))
    .finish();
    let file: Handle<Gltf> = app.world().resource::<AssetServer>().load("it.glb");
    let (scene, clip) = wait(&mut app, |it| {
        it.resource::<Assets<Gltf>>()
            .get(&file)
            .and_then(|it| Some((it.scenes[0].clone(), it.named_animations.get(clip)?.clone())))
    })?;
    let source = app
        .world_mut()
        .resource_mut::<Assets<WorldAsset>>()
        .remove(&scene)
        .ok_or("it has no scene")?
        .world;
    let mut animated = source
        .try_query_filtered::<Entity, With<AnimationPlayer>>()
        .ok_or("nothing is animated")?;
    let top = animated.iter(&source).next().ok_or("nothing is animated")?;
    let (graph, node) = AnimationGraph::from_clip(clip);
    let graph = app.world_mut().resource_mut::<Assets<AnimationGraph>>().add(graph);
    for index in 0..COUNT {
        let mut player = AnimationPlayer::default();
        player.play(node).repeat().seek_to(index as f32 * 1e-4);
        let root = app
            .world_mut()
            .spawn((
                player,
                AnimationGraphHandle(graph.clone()),
                Transform::from_translation(place(index)),
            ))
            .id();
        let mut rest = vec![(top, root)];
        while let Some((from, parent)) = rest.pop() {
            for &child in source.get::<Children>(from).into_iter().flatten() {
                let has_mesh = source
                    .get::<Children>(child)
                    .into_iter()
                    .flatten()
                    .any(|&it| source.get::<Mesh3d>(it).is_some());
                if let Some((&id, &local)) = source
                    .get::<AnimationTargetId>(child)
                    .zip(source.get::<Transform>(child))
                    .filter(|_| !has_mesh)
                {
                    rest.push((
                        child,
                        app.world_mut().spawn((id, local, AnimatedBy(root), ChildOf(parent))).id(),
                    ));
                }
            }
        }
    }
    Ok(app)
}

fn main() -> Result {
    let [_, model, clip] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a .glb file and one of its clips".into());
    };
    let files = Dir::default();
    files.insert_asset(Path::new("it.glb"), std::fs::read(model)?);
    files.insert_asset_text(
        Path::new("it.toml"),
        &format!("model = 'it.glb'\nclips.idle = {clip:?}"),
    );
    let (mut ours, mut theirs, mut empty) =
        (with_plugin(&files)?, with_players(&files, clip)?, app(&files));

    let (mut world, executor) =
        (ours.world().resource::<Simulation>().world.clone(), Executor::default());
    let (frame, lens) = eye();
    let frustum = math::Frustum::from_view_projection(
        (lens.get_clip_from_view() * frame.to_matrix().inverse()).to_cols_array(),
    );
    let (cameras, policy) =
        ([Camera::new(frame.translation.to_array(), &frustum)], CrowdSettings::default().detail);
    let mut library = || {
        world
            .simulate(&executor)
            .and(world.interpolate(&executor))
            .and(world.cull(&cameras, &policy, &executor))
            .and(world.draw(&executor))
            .expect("it steps");
    };
    let mut sides: [(&mut dyn FnMut(), u32, f64); 4] = [
        (&mut || ours.update(), 30, f64::MAX),
        (&mut library, 30, f64::MAX),
        (&mut || theirs.update(), 2, f64::MAX),
        (&mut || empty.update(), 30, f64::MAX),
    ];
    for _ in 0..12 {
        for (run, frames, best) in &mut sides {
            let start = Instant::now();
            (0..*frames).for_each(|_| run());
            *best = best.min(start.elapsed().as_secs_f64() * 1e3 / f64::from(*frames));
        }
    }
    let [plugin, library, players, empty] = sides.map(|it| it.2);
    let drawn = Vec::from_iter(
        ours.world().resource::<Simulation>().world.kinds()[0]
            .instances()
            .iter()
            .map(|it| it.records().len()),
    );
    println!(
        "{COUNT} characters, drawn with own and shared poses: {drawn:?}; Bevy's have {} entities",
        theirs.world_mut().query::<&Transform>().iter(theirs.world()).count()
    );
    println!(
        "ms a frame: plugin {plugin:.2}, library {library:.2}, Bevy's animation {players:.1}, an empty app {empty:.2}"
    );
    println!("Bevy's animation takes {:.0} times as long; the target is 20", players / plugin);
    println!(
        "The plugin adds {:.0}% to the library's frame; the target is 33%",
        100.0 * ((plugin - empty) / library - 1.0)
    );
    Ok(())
}
