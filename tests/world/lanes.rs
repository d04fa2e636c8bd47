//! Nodes that work in lanes, against the same nodes for one agent at a time.

use phalanx::animation::*;
use phalanx::behavior::{
    Agents, Block, Input, LaneWork, Node, Outcome, Output, Registry, UserNode,
};
use phalanx::blackboard::{Blackboard, Scope, VariableOptions};
use phalanx::lanes::{Group, Vectors, Width};
use phalanx::math::{Quat, Random, Transform, Vec3};
use phalanx::world::{KindDef, World, WorldOptions};

use crate::common::{assert_close, bits, same_everywhere};

/// Turns and steps towards a goal, and writes some numbers about that.
struct Approach {
    in_lanes: bool,
    goal: Input<Vec3>,
    angle: Input<f32>,
    reach: Input<f32>,
    wave: Output<f32>,
    side: Output<Vec3>,
}

impl LaneWork<Characters<'_>> for Approach {
    #[inline(always)]
    fn run<W: Width>(
        &self,
        group: Group<W>,
        block: &mut Block,
        characters: &mut Characters,
    ) -> Outcome {
        let (mut roots, angle) = (characters.roots_of(group), block.floats(&self.angle, group));
        let way = block.vectors(&self.goal, group) - roots.position();
        let (sin, cos) = angle.sin_cos();
        block.set_floats(&self.wave, group, sin.max(cos).clamp(-0.5, 0.9).copysign(-angle));
        let far = way.length().greater(block.floats(&self.reach, group));
        let going = group.only(far & (angle.less(0.0) | !angle.less_equal(1.0)));
        block.set_vectors(&self.side, going, way.cross(roots.up()) / 2.0);
        roots.translate(Vectors::splat(Vec3::unit_z()) * block.seconds(group));
        roots.turn(sin);
        characters.set_roots(going, roots);
        Outcome::success_if(going.mask())
    }
}

impl UserNode<Characters<'_>> for Approach {
    fn tick(&self, block: &mut Block, characters: &mut Characters) -> Outcome {
        if self.in_lanes {
            return block.in_lanes(self, characters);
        }
        block.each(|block, agent| {
            let (root, angle) = (characters.roots()[agent], block.get(&self.angle, agent));
            let way = block.get(&self.goal, agent) - root.translation();
            let (sin, cos) = (libm::sinf(angle), libm::cosf(angle));
            block.set(&self.wave, agent, sin.max(cos).clamp(-0.5, 0.9).copysign(-angle));
            let goes = way.mag() > block.get(&self.reach, agent) && !(0.0..=1.0).contains(&angle);
            if goes {
                block.set(&self.side, agent, way.cross(root.columns()[1]) / 2.0);
                let step = Transform::from_xyz(0.0, 0.0, block.dt(agent).as_secs_f32());
                characters
                    .at(agent)
                    .set_root(root * step.with_rotation(Quat::from_rotation_y(sin)).to_affine());
            }
            goes
        })
    }
}

fn run(in_lanes: bool, executor: &phalanx::Executor) -> Vec<f32> {
    let mut nodes = Registry::new();
    nodes.action("Approach", move |ports| Approach {
        in_lanes,
        goal: ports.required("goal"),
        angle: ports.required("angle"),
        reach: ports.input("reach", 4.0),
        wave: ports.output("wave"),
        side: ports.output("side"),
    });
    let (mut board, random) = (Blackboard::new(), &mut Random::new(1));
    let angle = board.add("angle", 0.0f32).unwrap();
    let chosen = board.add("chosen", false).unwrap();
    board
        .add_with(
            "goal",
            Vec3::new(1.0, 2.0, 3.0),
            VariableOptions::default().with_scope(Scope::Team),
        )
        .unwrap();
    let tree = Node::sequence([Node::condition("chosen"), Node::new("Approach")]);
    let agents = Agents::compile(&tree.into(), &nodes, board).unwrap();
    let crowd = Crowd::new(Skeleton::new(SkeletonDef::new()).unwrap());
    let mut world = World::new(WorldOptions::default().with_steps_per_second(4), ()).unwrap();
    let kind = world.add_kind(KindDef::new("walker", crowd).with_agents(agents)).unwrap();
    let (wave, side) = (world.key::<f32>("wave").unwrap(), world.key::<Vec3>("side").unwrap());
    let all = Vec::from_iter((0..300).map(|at| {
        let root = Transform::from_xyz(random.real(-9.0, 9.0), 0.0, random.real(-9.0, 9.0));
        let who = world
            .spawn(
                kind,
                at % 3,
                root.with_rotation(Quat::from_rotation_y(at.into())),
                Playback::REST,
            )
            .unwrap();
        world.set(angle, who, random.real(-1.0, 1.0) * [2.0, 9000.0][usize::from(at % 2)]).unwrap();
        world.set(chosen, who, at < 64 || random.chance(0.4)).unwrap();
        world.tree_mut(who).unwrap().0.set_interval(who, 1 + usize::from(at % 50 == 7)).unwrap();
        who
    }));
    (0..4).for_each(|_| world.simulate(executor).unwrap());
    let mut found = Vec::new();
    for who in all {
        found.extend(world.root(who).unwrap().rows().concat());
        found.push(world.get(wave, who).copied().unwrap_or(7.0));
        found.extend(world.get(side, who).copied().unwrap_or(Vec3::one()).as_array());
        found.push(
            world.kind(who).unwrap().agents().status(who).unwrap().map_or(9, |it| it as u8).into(),
        );
    }
    found
}

#[test]
fn a_node_in_lanes_does_what_a_plain_one_does_with_the_same_bits_everywhere() {
    let in_lanes = same_everywhere(|executor| bits(&run(true, executor)));
    assert_close(bytemuck::cast_slice(&in_lanes), &run(false, &phalanx::Executor::serial()), 5e-6);
}
