//! Two ranks of knights meet, without a window. Whoever is struck is despawned.

mod knights;

use std::f32::consts::PI;
use std::time::Duration;

use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use phalanx::Executor;
use phalanx::animation::ClipEvent;
use phalanx::demo::Humanoid;
use phalanx_bevy::{Character, Happened, PhalanxPlugin, Simulation, Socket, convert};

const REACH: f32 = 1.6;

#[derive(Component)]
struct Sword;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, AssetPlugin::default(), TransformPlugin, MeshPlugin))
        // Every frame counts as 20 ms, so the run is quick and always the same.
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
        .add_plugins(PhalanxPlugin)
        .add_systems(Startup, muster)
        .add_systems(Update, strike)
        .add_systems(Last, report)
        .run()
}

fn muster(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) -> Result {
    let model = Humanoid::new();
    let (world, knight, hand) = knights::world(&model, phalanx_bevy::joint_matrices())?;
    commands.insert_resource(Simulation::new(world, Executor::default()));

    let body = meshes.add(convert::to_mesh(model.mesh(), model.triangles()).ok_or("no skin")?);
    for (team, colour, side, heading) in [(0, "red", -1.0, 0.0), (1, "blue", 1.0, PI)] {
        for file in (0..3).map(|file| file as f32) {
            commands.spawn((
                Name::new(format!("{colour} {file}")),
                Character::new(knight, team),
                Transform::from_xyz(3.0 * file, 0.0, side * (2.0 + file))
                    .with_rotation(Quat::from_rotation_y(heading)),
                Mesh3d(body.clone()),
                children![(Socket(hand), children![(Sword, Transform::from_xyz(0.0, 0.0, 0.4))])],
            ));
        }
    }
    Ok(())
}

fn strike(
    mut blows: MessageReader<Happened<ClipEvent>>,
    knights: Query<(Entity, &Name, &Character, &Transform)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let mut fallen = Vec::new();
    for (striker, name, own, from) in knights.iter_many(blows.read().filter_map(|blow| blow.entity))
    {
        let victim = knights.iter().find(|(_, _, other, at)| {
            other.team != own.team && at.translation.distance(from.translation) < REACH
        });
        if let Some((victim, victims_name, ..)) = victim.filter(|_| !fallen.contains(&striker)) {
            println!("{:.2} s  {name} strikes {victims_name}", time.elapsed_secs());
            commands.entity(victim).try_despawn();
            fallen.push(victim);
        }
    }
}

fn report(
    knights: Query<(&Name, &GlobalTransform)>,
    swords: Query<(Entity, &GlobalTransform), With<Sword>>,
    parents: Query<&ChildOf>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    if time.elapsed() < Duration::from_secs(5) {
        return Ok(());
    }
    for (sword, held) in &swords {
        let (name, root) = knights.get(parents.root_ancestor(sword))?;
        println!("{name} is at {:.2}, its sword at {:.2}", root.translation(), held.translation());
    }
    exit.write(AppExit::Success);
    Ok(())
}
