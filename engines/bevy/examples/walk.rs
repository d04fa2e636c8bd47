use bevy::prelude::*;
use phalanx_bevy::phalanx::{animation::Playback, math, navigation::Order};
use phalanx_bevy::{Cast, PhalanxPlugin, Ready, Simulation};

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, PhalanxPlugin)).add_systems(Startup, set_up).run()
}

fn set_up(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Cast(assets.load("knight.toml"))).observe(march);
    let above = Transform::from_xyz(0.0, 8.0, 18.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), above));
    commands.spawn((DirectionalLight { shadow_maps_enabled: true, ..default() }, above));
}

fn march(ready: On<Ready>, mut simulation: ResMut<Simulation>) -> Result {
    for i in 0..400 {
        let (x, z) = ((i % 20 * 2 - 19) as f32, (i / 20 * -2) as f32);
        let place = math::Transform::from_xyz(x, 0.0, z);
        let knight = simulation.world.spawn(ready.kinds[0], 0, place, Playback::REST)?;
        simulation.world.order(knight, Order::go_to([x, 0.0, z + 60.0].into()))?;
    }
    Ok(())
}
