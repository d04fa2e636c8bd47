//! A small game that uses all that a snapshot holds.
//!
//! FROZEN: `tests/fixtures/arena-1.snapshot` was saved with these assets, so what they mean must
//! never change.

use phalanx::animation::*;
use phalanx::behavior::{Agents, TreeSet};
use phalanx::blackboard::Blackboard;
use phalanx::math::{Affine, Quat, Random, Transform, Vec3};
use phalanx::world::*;
use phalanx::{Executor, Handle};

pub const KNIGHT: KindId = KindId::from_index(0);
pub const HORSE: KindId = KindId::from_index(1);

pub const TREE: &str = r#"<root BTCPP_format="4">
  <Blackboard>
    <Variable name="rage" type="f32" default="0"/>
    <Variable name="mood" type="string" default="calm"/>
    <Variable name="fights" type="i32" scope="team" default="0"/>
  </Blackboard>
  <BehaviorTree ID="Knight">
    <ReactiveFallback>
      <ReactiveSequence>
        <ScriptCondition code="sees_enemy"/>
        <Claim limit="1" per="{enemy}">
          <Cooldown seconds="0.2">
            <Sequence>
              <Script code="rage += random(); fights += 1; mood = 'angry'"/>
              <PlayClip clip="swing" layer="arm" fade="0.1" wait="true"/>
              <Emit event="swung"/>
            </Sequence>
          </Cooldown>
        </Claim>
      </ReactiveSequence>
      <Repeat num_cycles="3">
        <Sequence>
          <CrossFade clip="gait" fade="0.3"/>
          <SetBlendParameter parameter="speed" value="random()"/>
          <Wait seconds="0.1" max_seconds="0.4"/>
        </Sequence>
      </Repeat>
    </ReactiveFallback>
  </BehaviorTree>
</root>"#;

/// Ways to depart from the frozen assets.
#[derive(Clone, Copy)]
pub struct Assets<'a> {
    pub tree: &'a str,
    /// Radians.
    pub swing: f32,
    /// Puts another clip, socket and variable before the others, and another kind after them.
    pub extras: bool,
    pub history: usize,
}

impl Default for Assets<'_> {
    fn default() -> Self {
        Self { tree: TREE, swing: 1.5, extras: false, history: 2 }
    }
}

/// A body 1 m up, with an arm of two bones along X. It walks along Z at 2 m/s.
pub fn crowd(assets: Assets<'_>) -> Crowd {
    let mut def = SkeletonDef::new();
    let body = def.add_joint(JointDef::new("body", None, Transform::from_xyz(0.0, 1.0, 0.0)));
    let elbow =
        def.add_joint(JointDef::new("elbow", Some(body), Transform::from_xyz(0.5, 0.0, 0.0)));
    let hand =
        def.add_joint(JointDef::new("hand", Some(elbow), Transform::from_xyz(0.5, 0.0, 0.0)));
    def.skin_all_joints();
    let skeleton = std::sync::Arc::new(Skeleton::new(def).unwrap());
    let bake = |name: &str, track| {
        let mut def = ClipDef::new(name);
        def.add_track(track);
        Clip::bake(&skeleton, &def, &BakeOptions::default()).unwrap()
    };
    let slide = |name, z| {
        bake(name, Track::translation(body, &[0.0, 1.0], &[Vec3::unit_y(), Vec3::new(0.0, 1.0, z)]))
    };

    let mut crowd = Crowd::new(skeleton.clone());
    if assets.extras {
        crowd.add_clip(slide("moonwalk", -1.0)).unwrap();
        crowd.add_socket("belt", body, Affine::IDENTITY).unwrap();
    }
    let stand = crowd.add_clip(slide("stand", 0.0)).unwrap();
    let (root, options) = (RootMotionOptions::new(body), BakeOptions::default());
    let walk = slide("walk", 2.0).extract_root_motion(&skeleton, &root, &options).unwrap();
    let walk = crowd.add_clip(walk).unwrap();
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(assets.swing)];
    let swing = crowd.add_clip(bake("swing", Track::rotation(elbow, &[0.0, 0.5], &turns))).unwrap();
    crowd.add_event(swing, 0.25, "hit").unwrap();
    crowd
        .add_blend_space(&BlendSpaceDef::line("gait", "speed", [(0.0, stand), (1.0, walk)]))
        .unwrap();
    let arm = JointMask::NONE.with_branch(elbow, 1.0);
    crowd.add_layer(&LayerDef::overriding("arm").with_mask(arm)).unwrap();
    crowd.add_ik(&IkDef::two_bone("reach", [body, elbow, hand], Vec3::unit_z())).unwrap();
    crowd.add_socket("hand", hand, Affine::IDENTITY).unwrap();
    crowd.add_socket("back", body, Transform::from_xyz(0.0, 0.5, 0.0)).unwrap();
    crowd.add_hit_box(HitBox::sphere(body, Vec3::zero(), 0.25)).unwrap();
    crowd
}

/// Ten steps a second, and nobody in it.
pub fn world(assets: Assets<'_>) -> World {
    let mut board = Blackboard::new();
    if assets.extras {
        board.add("luck", 7u8).unwrap();
    }
    Perception::add_variables(&mut board).unwrap();
    let (knights, trees): (_, TreeSet) = (crowd(assets), assets.tree.parse().unwrap());
    let agents = Agents::compile(&trees, &AnimationNode::registry(&knights), board).unwrap();
    let knight = KindDef::new("knight", knights).with_agents(agents);

    let options = WorldOptions::default().with_steps_per_second(10).with_history(assets.history);
    let mut world = World::new(options, ()).unwrap();
    world.add_kind(knight.with_perception(Perception::within(3.0).with_interval(2))).unwrap();
    world.add_kind(KindDef::new("horse", crowd(assets)).unnoticed()).unwrap();
    if assets.extras {
        world.add_kind(KindDef::new("dog", crowd(assets))).unwrap();
    }
    world
}

pub fn socket(world: &World, name: &str) -> SocketId {
    world.kinds()[0].crowd().find_socket(name).unwrap()
}

pub fn player(world: &World, name: &str) -> Player {
    Player::looping(world.kinds()[0].crowd().find_clip(name).unwrap())
}

/// A knight that stands at the origin, or a horse that walks from there.
pub fn spawn(world: &mut World, kind: KindId, team: u16) -> Handle {
    let playing = player(world, if kind == HORSE { "walk" } else { "stand" });
    world.spawn(kind, team, Affine::IDENTITY, playing).unwrap()
}

pub fn place(world: &World, character: Handle) -> Vec3 {
    world.kind(character).unwrap().crowd().root(character).unwrap().translation()
}

pub fn steps(world: &mut World, count: usize) {
    (0..count).for_each(|_| world.step(&Executor::serial()).unwrap());
}

/// One random thing that a game might do, which keeps each kind under `most` characters.
pub fn meddle(world: &mut World, random: &mut Random, most: usize) {
    let kind = [KNIGHT, KNIGHT, HORSE][random.below(3)];
    let (hand, back) = (socket(world, "hand"), socket(world, "back"));
    let spot = Vec3::new(random.real(-4.0, 4.0), 0.0, random.real(-4.0, 4.0));
    let rows = world.kind(kind).unwrap().rows();
    let Some(one) = rows.handle(random.below(most)) else {
        let new = spawn(world, kind, random.below(2) as u16);
        world.character(new).unwrap().set_root(Transform::from_translation(spot));
        world.attach(new, hand, Pose::Drawn).unwrap();
        return;
    };
    match random.below(10) {
        0 => world.despawn(one).unwrap(),
        1 => _ = world.schedule(TimerDef::after(3, 1).repeating(7).with_owner(one)).unwrap(),
        2 => _ = world.schedule(TimerDef::after(random.below(300) as u64, 2).with_data(9)).unwrap(),
        3 => {
            let anchor = world.attach(one, hand, Pose::Current).unwrap();
            let blade = Transform::from_xyz(0.0, 0.3, 0.0);
            world.scene_mut(Pose::Current).add_named(anchor, "blade", blade).unwrap();
        }
        4 => {
            let horse = world.kinds()[1].rows().handles().find(|&horse| horse != one);
            horse.into_iter().for_each(|horse| _ = world.mount(one, horse, back));
        }
        5 => world
            .character(one)
            .unwrap()
            .set_goal(IkId::from_index(0), Goal::at(spot).with_fade(1.0))
            .unwrap(),
        6 => {
            let detail = Detail::every(random.below(4) as u8);
            world.kind_mut(one).unwrap().crowd_mut().set_detail(one, detail).unwrap();
        }
        7 => {
            let crowd = world.kind_mut(one).unwrap().crowd_mut();
            crowd.override_joint(one, 2, Affine::from_translation(spot), 0.5).unwrap();
        }
        8 => world
            .kind_mut(one)
            .unwrap()
            .agents_mut()
            .set_interval(one, 1 + random.below(3))
            .unwrap(),
        _ => {
            let (agents, characters, context) = world.tree_mut(one).unwrap();
            if agents.is_paused(one).unwrap() {
                agents.resume(one, characters, context).unwrap();
            } else {
                agents.pause(one, characters, context).unwrap();
            }
        }
    }
}

pub fn play(world: &mut World, seed: u64, steps: usize, executor: &Executor) {
    let mut random = Random::new(seed);
    for _ in 0..steps {
        (0..3).for_each(|_| meddle(world, &mut random, 10));
        world.step(executor).unwrap();
    }
}
