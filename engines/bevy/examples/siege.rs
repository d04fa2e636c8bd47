//! The siege in a window. Click the ground to send the attackers there.

use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use phalanx::navigation::Order;
use phalanx_bevy::{Cast, CrowdSettings, PhalanxPlugin, Simulation};

/// It is there until its meshes have been spawned.
#[derive(Resource)]
struct Castle(Handle<Gltf>);

fn main() -> AppExit {
    let assets = AssetPlugin {
        file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/siege").into(),
        ..default()
    };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), PhalanxPlugin))
        .insert_resource(ClearColor(Color::srgb(0.55, 0.7, 0.9)))
        .add_systems(Startup, set_up)
        .add_systems(Update, (command, raise_castle.run_if(resource_exists::<Castle>)))
        .run()
}

fn set_up(mut commands: Commands, assets: Res<AssetServer>, mut settings: ResMut<CrowdSettings>) {
    settings.team_colors[..2]
        .copy_from_slice(&[Color::srgb(1.0, 0.45, 0.4), Color::srgb(0.45, 0.6, 1.0)]);
    commands.spawn(Cast(assets.load("siege.toml")));
    commands.insert_resource(Castle(assets.load("models/castle.glb")));
    commands.spawn((
        Camera3d::default(),
        bevy::core_pipeline::tonemapping::Tonemapping::AcesFitted,
        Transform::from_xyz(24.0, 15.0, 48.0).looking_at(vec3(0.0, 0.0, 16.0), Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 110.0, ..default() }
            .build(),
        Transform::from_xyz(-2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn raise_castle(
    castle: Res<Castle>,
    (files, meshes): (Res<Assets<Gltf>>, Res<Assets<bevy::gltf::GltfMesh>>),
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let Some(file) = files.get(&castle.0) else { return };
    for primitive in
        file.meshes.iter().filter_map(|it| meshes.get(it)).flat_map(|it| &it.primitives)
    {
        let Some(path) = primitive.material.as_ref().and_then(Handle::path) else { continue };
        let material: Handle<StandardMaterial> = server.load(format!("{path}/std"));
        commands.spawn((Mesh3d(primitive.mesh.clone()), MeshMaterial3d(material)));
    }
    commands.remove_resource::<Castle>();
}

fn command(
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut simulation: If<ResMut<Simulation>>,
) -> Result {
    let (world, cursor) = (
        &mut simulation.world,
        window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left)),
    );
    let Some((cursor, attackers)) = cursor.zip(world.find_kind("attacker")) else { return Ok(()) };
    let ray = camera.0.viewport_to_world(camera.1, cursor)?;
    let Some(distance) = ray.intersect_plane(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y)) else {
        return Ok(());
    };
    for attacker in Vec::from_iter(world.kind(attackers)?.rows().handles()) {
        if world.state(attacker, "base") == Some("alive") {
            // Its tree would give its own order again.
            world.pause(attacker)?;
            world.order(attacker, Order::go_to(ray.get_point(distance).to_array().into()))?;
        }
    }
    Ok(())
}
