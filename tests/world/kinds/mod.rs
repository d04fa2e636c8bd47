//! Worlds of several kinds, whose definitions have the same names in different places.

mod ids;
mod live;
mod patches;
mod queries;
mod rays;
mod scripts;
mod shared;
mod sight;
mod view;

use phalanx::animation::*;
use phalanx::behavior::{Agents, TreeSet};
use phalanx::blackboard::{Blackboard, Data};
use phalanx::math::{Affine, Transform, Vec3};
use phalanx::world::*;
use phalanx::{Executor, Handle};

/// A kind's definitions. The first of each list has slot 0.
#[derive(Clone, Copy)]
pub struct Breed<'a> {
    name: &'a str,
    /// Each slides the body this far along X in a second, and has an event of its own name half way.
    clips: &'a [(&'a str, f32)],
    /// The attributes of each `<Variable>`.
    variables: &'a [&'a str],
    nodes: &'a str,
    sight: f32,
}

pub const KNIGHT: Breed = Breed {
    name: "knight",
    clips: &[("walk", 1.0), ("blow", 2.0), ("salute", 3.0)],
    variables: &["name='hp' type='f32' default='100'", "name='speed' type='f32' default='2'"],
    nodes: "<AlwaysSuccess/>",
    sight: 10.0,
};

pub const WOLF: Breed = Breed {
    name: "wolf",
    clips: &[("blow", 4.0), ("howl", 5.0), ("walk", 6.0)],
    variables: &["name='speed' type='f32' default='7'", "name='hp' type='f32' default='30'"],
    ..KNIGHT
};

impl Breed<'_> {
    fn crowd(&self) -> Crowd {
        let mut def = SkeletonDef::new();
        def.add_joint(JointDef::new("body", None, Transform::IDENTITY));
        def.skin_all_joints();
        let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
        for &(name, x) in self.clips {
            let clip = crowd.add_clip(slide(&crowd, name, x, 1.0)).unwrap();
            crowd.add_event(clip, 0.5, name).unwrap();
        }
        crowd.add_socket("back", 0, Transform::from_xyz(0.0, 1.0, 0.0)).unwrap();
        crowd.add_hit_box(HitBox::sphere(0, Vec3::zero(), 0.5)).unwrap();
        crowd
    }

    fn trees(&self) -> TreeSet {
        let variables =
            String::from_iter(self.variables.iter().map(|it| format!("<Variable {it}/>")));
        let tree = format!("<BehaviorTree ID='Main'>{}</BehaviorTree>", self.nodes);
        format!("<root BTCPP_format='4'><Blackboard>{variables}</Blackboard>{tree}</root>")
            .parse()
            .unwrap()
    }

    pub fn def(&self) -> KindDef<AnimationNode> {
        let (crowd, mut board) = (self.crowd(), Blackboard::new());
        Perception::add_variables(&mut board).unwrap();
        let agents =
            Agents::compile(&self.trees(), &AnimationNode::registry(&crowd), board).unwrap();
        KindDef::new(self.name, crowd)
            .with_agents(agents)
            .with_perception(Perception::within(self.sight))
    }
}

fn slide(crowd: &Crowd, name: &str, x: f32, seconds: f32) -> Clip {
    let mut def = ClipDef::new(name);
    def.add_track(Track::translation(0, &[0.0, seconds], &[Vec3::zero(), Vec3::unit_x() * x]));
    Clip::bake(crowd.skeleton(), &def, &BakeOptions::default()).unwrap()
}

/// Four steps a second, with a history of three.
pub fn world_of<const N: usize>(breeds: [Breed; N]) -> (World, [KindId; N]) {
    let options = WorldOptions::default().with_steps_per_second(4).with_history(3);
    let mut world = World::new(options, ()).unwrap();
    let kinds = breeds.map(|breed| world.add_kind(breed.def()).unwrap());
    (world, kinds)
}

fn spawn(world: &mut World, kind: KindId, team: u16, x: f32) -> Handle {
    world.spawn(kind, team, Transform::from_xyz(x, 0.0, 0.0), Playback::REST).unwrap()
}

fn play(world: &mut World, who: Handle, clip: &str) {
    let player = Player::looping(world.find_clip(clip).unwrap());
    world.character(who).unwrap().play(LayerId::BASE, player).unwrap();
}

/// No step may have an error.
#[track_caller]
fn steps(world: &mut World, count: usize) {
    for _ in 0..count {
        world.step(&Executor::serial()).unwrap();
        assert_eq!(world.events().errors(), []);
    }
}

#[track_caller]
fn get<T: Data>(world: &World, who: Handle, name: &str) -> T {
    world.get(world.key(name).unwrap(), who).cloned().unwrap()
}

#[track_caller]
fn set<T: Data>(world: &mut World, who: Handle, name: &str, value: T) {
    world.set(world.key(name).unwrap(), who, value).unwrap();
}

/// How far its clip has moved its body along X.
#[track_caller]
fn assert_slid(world: &World, who: Handle, want: f32) {
    let mut joints = [Affine::IDENTITY];
    world.kind(who).unwrap().crowd().write_joints(who, &mut joints).unwrap();
    let got = joints[0].translation().x - world.position(who).unwrap().x;
    assert!((got - want).abs() < 1e-3, "{got} is not {want}");
}

fn saved<N, X>(world: &World<N, X>) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&mut bytes);
    bytes
}
