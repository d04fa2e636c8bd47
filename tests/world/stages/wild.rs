//! NaN, infinity, zero and huge numbers in roots, variables, ports and times.

use std::time::Duration;

use phalanx::animation::{Playback, Pose};
use phalanx::math::{Affine, Transform, Vec3};
use phalanx::world::*;
use phalanx::{Executor, Handle};

use crate::common::{WILD, backends, bits};
use crate::stages::arena::{self, Assets, HORSE, KNIGHT};

/// Every port that takes a real number reads `x`.
const TREE: &str = r#"<root BTCPP_format="4">
  <Blackboard>
    <Variable name="x" type="f32" default="0.25"/>
    <Variable name="sum" type="f32" default="0"/>
    <Variable name="whole" type="i32" default="0"/>
  </Blackboard>
  <BehaviorTree ID="Knight">
    <KeepRunningUntilFailure><ForceSuccess><ParallelAll>
      <Script code="sum += min(x, 1) * random(0, x) + sin(x) + sqrt(abs(x)) + 1 / x"/>
      <Script code="whole = round(x * 4)"/>
      <ScriptCondition code="x > 0.1 &amp;&amp; enemy_distance > x"/>
      <Wait seconds="{x}" max_seconds="x * 2"/>
      <Timeout msec="x * 1000"><Delay delay_msec="x * 400"><AlwaysSuccess/></Delay></Timeout>
      <Cooldown seconds="{x}"><Chance probability="{x}"/></Cooldown>
      <Repeat num_cycles="x * 8"><AlwaysSuccess/></Repeat>
      <Claim limit="x * 8" per="{x}"><AlwaysSuccess/></Claim>
      <RandomSelector><AlwaysFailure _weight="x"/><AlwaysSuccess _weight="1"/></RandomSelector>
      <UtilitySelector><AlwaysFailure _score="x"/><AlwaysSuccess _score="1"/></UtilitySelector>
      <CrossFade clip="gait" fade="{x}" speed="x * 4"/>
      <PlayClip clip="swing" layer="arm" fade="{x}" speed="x * 8" fade_out="{x}" wait="true"/>
      <SetBlendParameter parameter="speed" value="{x}"/>
      <SetLayerWeight layer="arm" value="{x}" fade="{x}"/>
      <LookAtTarget chain="reach" target="vec3(x, 1, x)" weight="{x}" fade="{x}" wait="false"/>
    </ParallelAll></ForceSuccess></KeepRunningUntilFailure>
  </BehaviorTree>
</root>"#;

/// Out of every bystander's sight.
const FAR: f32 = 1000.0;

fn set_root(world: &mut World, who: Handle, root: Transform) {
    world.character(who).unwrap().set_root(root);
}

/// Each of these is done to a knight of its own.
const POISONS: [fn(&mut World, Handle, f32); 5] = [
    |world, who, x| {
        let board = world.kind_mut(who).unwrap().blackboard_mut();
        board.set(board.key::<f32>("x").unwrap(), who, x).unwrap();
    },
    |world, who, x| set_root(world, who, Transform::from_xyz(FAR + x, x, 0.0)),
    |world, who, x| {
        set_root(world, who, Transform::from_xyz(FAR, 0.0, 0.0).with_scale(Vec3::broadcast(x)));
    },
    |world, who, x| {
        let root = Transform::from_xyz(FAR, 0.0, 0.0).with_scale(Vec3::new(x, 1.0, 1.0));
        let horse = world.spawn(HORSE, 0, root, Playback::REST).unwrap();
        world.mount(who, horse, arena::socket(world, "back")).unwrap();
    },
    |world, who, x| {
        let anchor = world.attach(who, arena::socket(world, "hand"), Pose::Current).unwrap();
        world.scene_mut(Pose::Current).add(anchor, Transform::from_xyz(x, x, x)).unwrap();
    },
];

fn enlist(world: &mut World, team: u16, x: f32) -> Handle {
    let playing = arena::player(world, "stand");
    world.spawn(KNIGHT, team, Transform::from_xyz(x, 0.0, 0.0), playing).unwrap()
}

/// Steps, and gives each knight's matrices, variables and answer.
fn play(world: &mut World, knights: &[Handle], executor: &Executor) -> Vec<(Vec<u32>, String)> {
    (0..6).for_each(|_| world.step(executor).unwrap());
    let kind = world.kind(KNIGHT).unwrap();
    let of_knight = |&knight: &Handle| {
        let (board, floats) =
            (kind.blackboard(), &kind.palettes()[kind.palette_range(knight).unwrap()]);
        assert!(floats.iter().all(|float| float.is_finite()));
        let values: Vec<_> =
            board.variables().map(|variable| board.value(variable, knight)).collect();
        (bits(floats), format!("{values:?} {:?}", kind.agents().status(knight)))
    };
    knights.iter().map(of_knight).collect()
}

fn world() -> World {
    arena::world(Assets { tree: TREE, ..Assets::default() })
}

#[test]
fn a_wild_knight_touches_no_neighbour_and_no_successor() {
    let (mut start, mut victims, mut bystanders) = (world(), Vec::new(), Vec::new());
    for group in 0..POISONS.len() {
        victims.push(enlist(&mut start, group as u16 % 2, FAR));
        bystanders
            .extend((0..3).map(|i| enlist(&mut start, i % 2, group as f32 + f32::from(i) * 0.3)));
    }
    let run = |x: f32, executor: &Executor| {
        let mut world = start.clone();
        victims.iter().zip(POISONS).for_each(|(&victim, poison)| poison(&mut world, victim, x));
        let meanwhile = play(&mut world, &bystanders, executor);

        let mut bytes = Vec::new();
        world.save(&mut bytes);
        let mut restored = start.clone();
        restored.restore(&bytes).unwrap();
        assert_eq!(restored.state_hash(), world.state_hash(), "{x}");

        victims.iter().for_each(|&victim| world.despawn(victim).unwrap());
        let successors: Vec<_> = victims.iter().map(|_| enlist(&mut world, 0, -1.0)).collect();
        assert!(successors.iter().zip(&victims).all(|(new, old)| new.row() == old.row()));
        (meanwhile, play(&mut world, &[successors, bystanders.clone()].concat(), executor))
    };
    let want = run(0.5, &Executor::serial());
    for executor in backends() {
        for x in WILD {
            assert_eq!(run(x, &executor), want, "{x:e} on {}", executor.backend());
        }
    }
}

#[test]
fn the_longest_frame_is_a_few_steps_and_the_longest_tick_is_one() {
    let mut world = world();
    let knight = enlist(&mut world, 0, 0.0);
    assert_eq!([(); 2].map(|()| world.steps_due(Duration::MAX)), [8, 8]);
    assert!((0.0..1.0).contains(&world.step_fraction()));
    let timer = world.schedule(TimerDef::after(world.steps_in(Duration::MAX), 0)).unwrap();
    for _ in 0..3 {
        let (agents, characters, context) = world.tree_mut(knight).unwrap();
        agents.tick(Duration::MAX, characters, context, &Executor::serial()).unwrap();
    }
    play(&mut world, &[knight], &Executor::serial());
    assert!(world.remaining(timer).is_some());
}

#[test]
fn a_wild_perception_is_refused_or_moves_nobody() {
    for x in WILD {
        let sane = Perception::within(3.0);
        for perception in
            [Perception::within(x), sane.with_field_of_view(x), sane.with_eye_height(x)]
        {
            let mut world: World = World::new(WorldOptions::default(), ()).unwrap();
            let def = KindDef::new("knight", arena::crowd(Assets::default()));
            if world.add_kind(def.with_perception(perception)).is_err() {
                continue;
            }
            let knights = [0, 1].map(|team| enlist(&mut world, team, team.into()));
            play(&mut world, &knights, &Executor::serial());
            assert_eq!(world.kinds()[0].crowd().roots()[0], Affine::IDENTITY);
            assert_eq!(world.events().errors(), [], "{perception:?}");
        }
    }
}
