//! A crowd looks as its meshes do when the CPU skins them and Bevy draws them, shadows and all. It needs a GPU or a software driver.

use std::sync::{Arc, Mutex};

use bevy::camera::RenderTarget;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use phalanx::Executor;
use phalanx::animation::skinning::VertexBuffers;
use phalanx::animation::{Detail, DetailPolicy, Matrices, PaletteOptions, Playback, Player};
use phalanx::formats::Model;
use phalanx::math::Affine;
use phalanx_bevy::{Cast, CrowdSettings, OwnMeshes, PhalanxPlugin, Simulation, convert};

const SIEGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/siege");

fn picture(app: &mut App, target: &Handle<Image>, name: &str) -> Vec<u8> {
    (0..12).for_each(|_| app.update());
    let taken = Arc::new(Mutex::new(None));
    let keep = taken.clone();
    app.world_mut()
        .spawn(Screenshot::image(target.clone()))
        .observe(move |it: On<ScreenshotCaptured>| *keep.lock().unwrap() = Some(it.image.clone()));
    let image = std::iter::repeat_with(|| app.update())
        .take(200)
        .find_map(|()| taken.lock().unwrap().take())
        .unwrap();
    image
        .clone()
        .try_into_dynamic()
        .unwrap()
        .save(format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR")))
        .unwrap();
    image.data.unwrap()
}

fn differing_pixels(one: &[u8], other: &[u8]) -> usize {
    one.chunks(4)
        .zip(other.chunks(4))
        .filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 24))
        .count()
}

/// Spawns plain meshes for all that the world's characters wear.
fn skin_on_the_cpu(app: &mut App) {
    let (model, server) = (
        Model::load(format!("{SIEGE}/models/soldier.glb")).unwrap(),
        app.world().resource::<AssetServer>().clone(),
    );
    let (mut crowd, options) = (
        app.world().resource::<Simulation>().world.kinds()[0].crowd().clone(),
        PaletteOptions::default().with_matrices(Matrices::SkinsAndParts),
    );
    let all = Vec::from_iter(crowd.rows().handles());
    all.iter().for_each(|&it| crowd.set_detail(it, Detail::FULL).unwrap());
    let mut floats = vec![0.0; crowd.palette_len(&options).unwrap()];
    crowd.rewrite_palettes(&options, &mut floats, &Executor::serial()).unwrap();
    for palette in floats
        .chunks(crowd.palette_stride(&options).unwrap())
        .map(bytemuck::cast_slice::<_, Affine>)
    {
        for primitive in model.primitives() {
            let (source, first) = (
                primitive.mesh().unwrap(),
                primitive.part().map_or(0, |part| palette.len() - crowd.parts().len() + part),
            );
            let [mut positions, mut normals] =
                [source.positions().to_vec(), source.normals().to_vec()];
            source
                .skin(
                    &palette[first..],
                    &[],
                    VertexBuffers::new(&mut positions).with_normals(&mut normals),
                    &Executor::serial(),
                )
                .unwrap();
            let mesh = Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
                .with_inserted_indices(bevy::mesh::Indices::U32(
                    primitive.triangles().as_flattened().to_vec(),
                ))
                .with_inserted_attribute(
                    Mesh::ATTRIBUTE_POSITION,
                    bytemuck::cast_slice::<_, [f32; 3]>(&positions).to_vec(),
                )
                .with_inserted_attribute(
                    Mesh::ATTRIBUTE_NORMAL,
                    bytemuck::cast_slice::<_, [f32; 3]>(&normals).to_vec(),
                );
            let material = server.load::<StandardMaterial>(format!(
                "models/soldier.glb#Material{}/std",
                primitive.material().unwrap()
            ));
            app.world_mut().spawn((Mesh3d(server.add(mesh)), MeshMaterial3d(material)));
        }
    }
}

#[test]
fn own_and_shared_poses_look_as_plain_meshes_do() {
    let plugins = DefaultPlugins
        .set(AssetPlugin { file_path: SIEGE.into(), ..default() })
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: bevy::window::ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<bevy::winit::WinitPlugin>()
        .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, PhalanxPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(0))
        .finish();
    app.cleanup();
    let (server, all) = (app.world().resource::<AssetServer>().clone(), app.world_mut());
    let target = all.resource_mut::<Assets<Image>>().add(Image::new_target_texture(
        640,
        360,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let eye = Transform::from_xyz(0.0, 2.5, 5.5).looking_at(vec3(0.0, 0.8, 0.0), Vec3::Y);
    let camera = all
        .spawn((
            Camera3d::default(),
            RenderTarget::from(target.clone()),
            Tonemapping::None,
            Msaa::Off,
            eye,
        ))
        .id();
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() };
    all.spawn((sun, Transform::from_xyz(-2.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    all.spawn((
        Mesh3d(server.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)).into())),
        MeshMaterial3d(server.add(StandardMaterial::from(Color::srgb(0.5, 0.6, 0.4)))),
    ));
    let cast = all.spawn(Cast(server.load("attacker.toml"))).id();
    let find = |app: &App| app.world().get_resource::<Simulation>()?.world.find_kind("attacker");
    let kind = (0..100_000)
        .find_map(|_| {
            find(&app).or_else(|| {
                app.update();
                None
            })
        })
        .unwrap();
    let empty = picture(&mut app, &target, "empty");

    // The first is out of view, and its shadow is not.
    let world = &mut app.world_mut().resource_mut::<Simulation>().into_inner().world;
    for (x, clip) in [(-6.0, "idle"), (-2.0, "run"), (0.0, "slash"), (2.0, "walk")] {
        let place = convert::to_phalanx(
            &Transform::from_xyz(x, 0.0, 0.0).with_rotation(Quat::from_rotation_y(0.4 * x)),
        );
        world
            .spawn(
                kind,
                0,
                place,
                Playback::from(Player::looping(world.find_clip(clip).unwrap()).at(0.3)),
            )
            .unwrap();
    }
    let near = picture(&mut app, &target, "near");
    app.world_mut().resource_mut::<CrowdSettings>().detail =
        DetailPolicy::new().with_level(100.0, Detail::SHARED);
    app.world_mut().entity_mut(camera).insert((DepthPrepass, NormalPrepass, MotionVectorPrepass));
    let far = picture(&mut app, &target, "far");

    app.world_mut().entity_mut(cast).insert(RenderLayers::layer(1));
    assert_eq!(differing_pixels(&picture(&mut app, &target, "layer"), &empty), 0);
    app.world_mut().entity_mut(cast).remove::<RenderLayers>();
    let simulation = app.world().resource::<Simulation>();
    let links = simulation.world.kinds()[0].rows().handles().map(|it| simulation.link(it).unwrap());
    let heroes = Vec::from_iter(links).into_iter().map(|link| app.world_mut().spawn(link).id());
    let heroes = Vec::from_iter(heroes);
    app.world_mut().entity_mut(heroes[0]).insert(OwnMeshes);
    for &hero in &heroes[1..3] {
        app.world_mut().entity_mut(hero).insert(Visibility::Hidden);
    }
    let last = picture(&mut app, &target, "last");
    let [gone, left] = [&far, &empty].map(|it| differing_pixels(it, &last));
    assert!(gone > 2 * left && left > 2000, "{gone} {left}");

    skin_on_the_cpu(&mut app);
    app.world_mut().entity_mut(cast).insert(Visibility::Hidden);
    let plain = picture(&mut app, &target, "plain");

    let [covered, near, far] = [empty, near, far].map(|it| differing_pixels(&it, &plain));
    assert!(
        covered > 10_000 && near < covered / 100 && far < covered / 20,
        "{covered} {near} {far}"
    );
}
