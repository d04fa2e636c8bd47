//! Entities are compared, in the same frame, with a twin world that is stepped without Bevy.

#[path = "../examples/duel/knights.rs"]
mod knights;

use std::sync::LazyLock;
use std::time::Duration;

use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{MeshPlugin, VertexAttributeValues};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use phalanx::animation::skinning::VertexBuffers;
use phalanx::animation::{ClipEvent, PaletteOptions, Playback, SocketId};
use phalanx::demo::Humanoid;
use phalanx::math::Affine;
use phalanx::world::{KindId, StepError, TimerDef, TimerEvent};
use phalanx::{Executor, behavior};
use phalanx_bevy::*;

static MODEL: LazyLock<Humanoid> = LazyLock::new(Humanoid::new);

struct Game {
    app: App,
    /// It writes ordinary skinning palettes.
    twin: phalanx::world::World,
    kind: KindId,
    hand: SocketId,
}

/// A character's entity, the child of its socket, and its handle in both worlds.
#[derive(Clone, Copy)]
struct Knight {
    entity: Entity,
    sword: Entity,
    handle: phalanx::Handle,
}

impl Game {
    fn new() -> Self {
        let (world, kind, hand) = knights::world(&MODEL, joint_matrices()).unwrap();
        let (twin, ..) = knights::world(&MODEL, PaletteOptions::default()).unwrap();
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, AssetPlugin::default(), TransformPlugin, MeshPlugin))
            .add_plugins(PhalanxPlugin)
            .insert_resource(Simulation::new(world, Executor::default()));
        app.update();
        Self { app, twin, kind, hand }
    }

    fn inner(&mut self) -> &mut phalanx::world::World {
        &mut self.app.world_mut().resource_mut::<Simulation>().into_inner().world
    }

    fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap()
    }

    fn count<C: Component>(&mut self) -> usize {
        self.app.world_mut().query::<&C>().iter(self.app.world()).count()
    }

    fn spawn(&mut self, team: u16, place: Transform) -> Knight {
        let handle = self.twin.spawn(self.kind, team, convert::to_phalanx(&place), Playback::REST);
        let world = self.app.world_mut();
        let entity = world.spawn((Character::new(self.kind, team), place)).id();
        let socket = world.spawn((Socket(self.hand), ChildOf(entity))).id();
        let sword = world.spawn((Transform::IDENTITY, ChildOf(socket))).id();
        Knight { entity, sword, handle: handle.unwrap() }
    }

    /// One frame of Bevy's, which holds this many steps.
    fn frame(&mut self, steps: u32) {
        self.app.insert_resource(TimeUpdateStrategy::FixedTimesteps(steps)).update();
        (0..steps).for_each(|_| self.twin.simulate(&Executor::serial()).unwrap());
        self.twin.draw(&Executor::serial()).unwrap();
    }

    fn twin_root(&mut self, knight: Knight) -> &mut Affine {
        &mut self.twin.kind_mut(self.kind).unwrap().crowd_mut().roots_mut()[knight.handle.row()]
    }

    /// What Bevy's renderer uploads for a skinned mesh.
    fn skinning_matrices(&self, entity: Entity) -> Vec<Mat4> {
        let skin = self.get::<SkinnedMesh>(entity);
        let assets = self.app.world().resource::<Assets<SkinnedMeshInverseBindposes>>();
        let pairs = skin.joints.iter().zip(assets.get(&skin.inverse_bindposes).unwrap().iter());
        pairs.map(|(&joint, &bind)| self.get::<GlobalTransform>(joint).to_matrix() * bind).collect()
    }

    fn twin_palette(&self, knight: Knight) -> Vec<Affine> {
        let kind = self.twin.kind(self.kind).unwrap();
        let floats = &kind.palettes()[kind.palette_range(knight.handle).unwrap()];
        floats.as_chunks().0.as_chunks().0.iter().copied().map(Affine::from_rows).collect()
    }

    #[track_caller]
    fn assert_follows(&mut self, knight: Knight) {
        let root = *self.twin_root(knight);
        let crowd = self.twin.kind_mut(self.kind).unwrap().crowd_mut();
        let hand = crowd.socket(self.hand, knight.handle).unwrap();
        assert_near(self.get::<GlobalTransform>(knight.entity).to_matrix(), &root, "root");
        assert_near(self.get::<GlobalTransform>(knight.sword).to_matrix(), &hand, "sword");

        let (ours, theirs) = (self.skinning_matrices(knight.entity), self.twin_palette(knight));
        assert_eq!((ours.len(), theirs.len()), (60, 60));
        ours.iter().zip(&theirs).for_each(|(&ours, theirs)| assert_near(ours, theirs, "joint"));
    }

    fn messages<E: Send + Sync + 'static>(&mut self) -> Vec<(Option<Entity>, E)> {
        let mut messages = self.app.world_mut().resource_mut::<Messages<Happened<E>>>();
        messages.drain().map(|message| (message.entity, message.event)).collect()
    }
}

#[track_caller]
fn assert_near(bevy: Mat4, phalanx: &Affine, what: &str) {
    let phalanx = Mat4::from_cols_array(&phalanx.to_columns_4x4());
    assert!(bevy.abs_diff_eq(phalanx, 1e-4), "{what}: {bevy} is not {phalanx}");
}

fn facing(x: f32, z: f32, heading: f32) -> Transform {
    Transform::from_xyz(x, 0.0, z).with_rotation(Quat::from_rotation_y(heading))
}

#[test]
fn roots_sockets_and_joints_follow_in_frames_of_any_number_of_steps() {
    let mut game = Game::new();
    let duel = [game.spawn(0, facing(0.0, -1.5, 0.0)), game.spawn(1, facing(0.2, 1.5, 3.0))];
    let giant = game.spawn(0, facing(9.0, 0.0, 1.0).with_scale(Vec3::splat(2.0)));
    for frame in 0..80 {
        game.frame(frame % 4);
        [duel[0], duel[1], giant].into_iter().for_each(|knight| game.assert_follows(knight));
    }
    assert_eq!(game.inner().step_count(), 120);
    let root = *game.twin_root(giant);
    assert_eq!(game.inner().kind(giant.handle).unwrap().crowd().root(giant.handle), Ok(&root));
    assert!(game.get::<Transform>(giant.entity).translation.x > 12.0, "it has walked");
}

#[test]
fn a_second_of_real_time_is_the_worlds_sixty_steps() {
    let mut game = Game::new();
    game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(7)));
    (0..143).for_each(|_| game.app.update());
    assert_eq!(game.inner().step_count(), 60);
}

#[test]
fn a_bevy_mesh_is_skinned_as_the_library_skins_it() {
    let mut game = Game::new();
    let knight = game.spawn(0, facing(1.0, 2.0, 0.7));
    game.frame(14);
    let mut expected = MODEL.mesh().positions().to_vec();
    let (palette, out) = (game.twin_palette(knight), VertexBuffers::new(&mut expected));
    MODEL.mesh().skin(&palette, &[], out, &Executor::serial()).unwrap();

    let mesh = convert::to_mesh(MODEL.mesh(), MODEL.triangles()).unwrap();
    let attributes =
        [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_JOINT_INDEX, Mesh::ATTRIBUTE_JOINT_WEIGHT];
    use VertexAttributeValues::{Float32x3, Float32x4, Uint16x4};
    let [Float32x3(positions), Uint16x4(joints), Float32x4(weights)] =
        attributes.map(|attribute| mesh.attribute(attribute).unwrap())
    else {
        panic!("an attribute has the wrong format");
    };
    let matrices = game.skinning_matrices(knight.entity);
    for (vertex, expected) in expected.into_iter().enumerate() {
        let blend: Mat4 =
            (0..4).map(|i| matrices[usize::from(joints[vertex][i])] * weights[vertex][i]).sum();
        let position = blend.transform_point3(positions[vertex].into());
        assert!(position.abs_diff_eq(Vec3::from_array(expected.into()), 1e-4), "vertex {vertex}");
    }
}

#[test]
fn a_move_in_update_is_drawn_in_that_frame_and_walked_on_from() {
    #[derive(Component)]
    struct Teleport(Transform);

    let mut game = Game::new();
    game.app.add_systems(
        Update,
        |mut all: Query<(Entity, &Teleport, &mut Transform)>, mut commands: Commands| {
            for (entity, to, mut transform) in &mut all {
                *transform = to.0;
                commands.entity(entity).remove::<Teleport>();
            }
        },
    );
    let knight = game.spawn(0, Transform::IDENTITY);
    for (steps, to) in [(0, facing(20.0, 5.0, 2.0)), (2, facing(-3.0, 1.0, -1.0))] {
        game.app.world_mut().entity_mut(knight.entity).insert(Teleport(to));
        game.frame(steps);
        *game.twin_root(knight) = convert::to_phalanx(&to);
        game.twin.draw(&Executor::serial()).unwrap();
        assert_eq!(*game.get::<Transform>(knight.entity), to);
        game.assert_follows(knight);
        game.frame(10);
        game.assert_follows(knight);
    }
}

#[test]
fn a_push_in_fixed_update_adds_to_root_motion() {
    let mut game = Game::new();
    game.app.add_systems(FixedUpdate, |mut all: Query<&mut Transform, With<Character>>| {
        all.iter_mut().for_each(|mut transform| transform.translation.x += 0.25);
    });
    let knight = game.spawn(0, facing(0.0, 0.0, 0.5));
    (0..10).for_each(|_| game.frame(3));
    let walked = game.twin_root(knight).translation();
    game.twin_root(knight).set_translation(walked + phalanx::math::Vec3::new(7.5, 0.0, 0.0));
    game.twin.draw(&Executor::serial()).unwrap();
    game.assert_follows(knight);
}

#[test]
fn a_character_spawned_in_phalanx_gets_an_entity_and_takes_it_along() {
    let mut game = Game::new();
    let (kind, place) = (game.kind, phalanx::math::Transform::from_xyz(4.0, 0.0, 1.0));
    let first = game.inner().spawn(kind, 3, place, Playback::REST).unwrap();
    game.frame(0);
    let entity = game.app.world().resource::<Simulation>().entity(first).unwrap();
    assert_eq!(game.get::<GlobalTransform>(entity).translation(), Vec3::new(4.0, 0.0, 1.0));
    assert_eq!((game.get::<Character>(entity).team, game.get::<Link>(entity).handle()), (3, first));
    assert!(game.skinning_matrices(entity)[0].w_axis.abs_diff_eq(vec4(4.0, 0.0, 1.0, 1.0), 1e-4));

    // The second takes the first's row in the same frame.
    game.inner().despawn(first).unwrap();
    let second = game.inner().spawn(kind, 0, place, Playback::REST).unwrap();
    game.frame(1);
    assert!(game.app.world().get_entity(entity).is_err());
    assert_eq!((game.count::<Character>(), game.count::<GlobalTransform>()), (1, 61));

    game.inner().despawn(second).unwrap();
    game.frame(0);
    assert_eq!(game.count::<GlobalTransform>(), 0);
}

#[test]
fn despawning_removing_or_replacing_in_bevy_ends_the_character() {
    let mut game = Game::new();
    let knights = [0.0, 5.0, 10.0].map(|x| game.spawn(0, facing(x, 0.0, 0.0)));
    let [despawned, removed, replaced] = knights.map(|knight| knight.entity);
    game.frame(1);
    let world = game.app.world_mut();
    world.despawn(despawned);
    world.entity_mut(removed).remove::<Character>();
    world.entity_mut(replaced).insert(Character::new(game.kind, 1));
    game.frame(1);

    assert!(knights.iter().all(|knight| !game.inner().contains(knight.handle)));
    let successor = game.get::<Link>(replaced).handle();
    assert_eq!(game.inner().kind(successor).unwrap().rows().alive_count(), 1);
    assert_eq!(game.skinning_matrices(replaced).len(), 60);
    // Two entities with a socket and a sword each, and one set of joints.
    assert_eq!((game.count::<SkinnedMesh>(), game.count::<GlobalTransform>()), (1, 66));
}

#[test]
fn a_socket_changes_hands_with_its_parent() {
    let mut game = Game::new();
    let [giver, taker] = [0.0, 5.0].map(|x| game.spawn(0, facing(x, 0.0, x)));
    game.frame(5);
    let socket = game.get::<ChildOf>(giver.sword).parent();
    game.app.world_mut().entity_mut(socket).insert(ChildOf(taker.entity));
    game.frame(1);
    game.assert_follows(Knight { sword: giver.sword, ..taker });
}

#[test]
fn a_load_keeps_a_sword_that_was_taken_since_and_wins_over_a_push() {
    let mut game = Game::new();
    let [giver, taker] = [0.0, 5.0].map(|x| game.spawn(0, facing(x, 0.0, x)));
    game.frame(5);
    let (mut ours, mut twins) = (Vec::new(), Vec::new());
    game.inner().save(&mut ours);
    game.twin.save(&mut twins);
    let socket = game.get::<ChildOf>(giver.sword).parent();
    game.app.world_mut().entity_mut(socket).insert(ChildOf(taker.entity));
    game.frame(30);

    game.app.world_mut().get_mut::<Transform>(taker.entity).unwrap().translation.x += 0.5;
    game.inner().load(&ours).unwrap();
    game.twin.load(&twins).unwrap();
    game.frame(1);
    game.assert_follows(Knight { sword: giver.sword, ..taker });
    assert_eq!(game.inner().state_hash(), game.twin.state_hash());
}

#[test]
fn mistakes_are_refused_and_the_game_goes_on() {
    let mut game = Game::new();
    let knight = game.spawn(0, Transform::IDENTITY);
    assert!(game.app.world().resource::<Simulation>().link(knight.handle).is_err());

    let mut other = game.twin.kind(game.kind).unwrap().crowd().clone();
    let tail = other.add_socket("tail", 0, Affine::IDENTITY).unwrap();
    let ribbon = game.app.world_mut().spawn((Socket(tail), ChildOf(knight.entity))).id();
    game.frame(2);
    assert_eq!(*game.get::<Transform>(ribbon), Transform::IDENTITY);
    game.assert_follows(knight);

    let kind = game.kind;
    game.inner().remove_kind(kind).unwrap();
    game.app.world_mut().spawn(Character::new(kind, 0));
    game.app.update();
    assert_eq!(game.count::<Character>(), 0);
}

#[test]
fn events_arrive_as_messages_in_the_frame_of_their_step() {
    let mut game = Game::new();
    let duel = [game.spawn(0, facing(0.0, 0.0, 0.0)), game.spawn(1, facing(0.0, 1.0, 3.0))];
    let whose = |handle| duel.iter().find(|knight| knight.handle == handle).map(|it| it.entity);
    let mut heard = (0, 0);
    for _ in 0..40 {
        game.frame(1);
        let events = game.twin.events().clone();
        let clips = Vec::from_iter(events.clips().iter().map(|e| (whose(e.character), *e)));
        let trees = Vec::from_iter(events.trees().iter().map(|e| (whose(e.agent), e.clone())));
        assert_eq!(game.messages::<ClipEvent>(), clips);
        assert_eq!(game.messages::<behavior::Event>(), trees);
        heard = (heard.0 + clips.len(), heard.1 + trees.len());
    }
    assert_eq!(heard, (2, 2));

    game.inner().schedule(TimerDef::after(1, 7)).unwrap();
    game.frame(3);
    assert!(matches!(game.messages()[..], [(None, TimerEvent { id: 7, .. })]));

    game.app.world_mut().entity_mut(duel[0].entity).insert(facing(f32::NAN, 0.0, 0.0));
    game.frame(1);
    assert_eq!(game.messages(), [(Some(duel[0].entity), StepError::Nowhere(duel[0].handle))]);
}
