//! The definitions that the worlds are made of.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../tests/animation/persist/cast.rs"]
mod cast;

use std::sync::LazyLock;

use phalanx::animation::*;
use phalanx::behavior::*;
use phalanx::blackboard::Blackboard;
use phalanx::math::Transform;
use phalanx::world::{AnimationNode, KindDef, Perception, World, WorldOptions};

/// One type of node for all targets, since a tick is slow to compile.
pub type AnyNode = Either<Whim, AnimationNode>;
pub type Arena = World<AnyNode>;

static CROWD: LazyLock<Crowd> = LazyLock::new(|| {
    let mut crowd = cast::Cast { extras: true, ..Default::default() }.crowd();
    crowd.set_movement(Movement::default()).unwrap();
    crowd
});

/// The tree of the first kind, and others to reload it with.
pub static TREES: LazyLock<Vec<TreeSet>> = LazyLock::new(|| {
    let xml = include_str!("soldier.xml");
    let edited = xml.replace(r#"num_cycles="3""#, r#"num_cycles="2""#).replace("i32", "f64");
    let bare = TreeSet::from(Node::new("AlwaysSuccess"));
    vec![xml.parse().unwrap(), edited.parse().unwrap(), bare]
});

/// Soldiers that perceive, think and move, and mounts that do not. Nobody is in it.
pub fn arena() -> Arena {
    let mut world = with_tree(&TREES[0]).unwrap();
    let palettes = PaletteOptions::default().with_placement(Placement::Packed);
    let mounts = KindDef::new("mount", cast::Cast::default().crowd()).unnoticed();
    world.add_kind(mounts.with_palettes(palettes.with_layout(Layout::ColumnMajor4x4))).unwrap();
    world.set_level(super::movement::level(1));
    world
}

/// A save from before a patch: its kinds are others, in another order, with another tree.
pub static OTHER_GAME: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut world = World::new(WorldOptions::default().with_history(1), ()).unwrap();
    for index in [2, 1, 0] {
        let kind = world.add_kind(kind(index)).unwrap();
        for at in 0..3u16 {
            let place = Transform::from_xyz(at.into(), 0.0, 0.0);
            world
                .spawn(kind, at % 2, place, Player::looping(ClipId::from_index(at.into())))
                .unwrap();
        }
    }
    (0..20).for_each(|_| world.step(&phalanx::Executor::serial()).unwrap());
    super::saved(&world)
});

/// A kind that thinks. The first two have the names of the arena's, and other definitions.
pub fn kind(index: usize) -> KindDef<AnyNode> {
    let (trees, mut board) = (&TREES[[1, 2, 0][index % 3]], Blackboard::new());
    Perception::add_variables(&mut board).unwrap();
    let agents = Agents::compile(trees, &registry(trees), board).unwrap();
    let palettes = PaletteOptions::default().with_matrices(Matrices::SkinsAndParts);
    KindDef::new(["soldier", "mount", "scout"][index % 3], CROWD.clone())
        .with_agents(agents)
        .with_perception(Perception::within(9.0))
        .with_palettes(palettes)
}

pub fn clip(skeleton: &Skeleton, angle: f32) -> Result<Clip, ClipError> {
    Clip::bake(skeleton, &cast::sway("new", 2.0 * angle), &BakeOptions::default())
}

/// A world of one kind.
pub fn with_tree(trees: &TreeSet) -> Result<Arena, Box<dyn std::error::Error>> {
    let mut board = Blackboard::new();
    Perception::add_variables(&mut board)?;
    let agents = Agents::compile(trees, &registry(trees), board)?;
    let options = WorldOptions::default().with_steps_per_second(10).with_history(2);
    let mut world = World::new(options, ())?;
    let sight =
        Perception::within(3.0).with_field_of_view(5.0).with_eye_height(1.0).with_interval(2);
    world.add_kind(
        KindDef::new("soldier", CROWD.clone()).with_agents(agents).with_perception(sight),
    )?;
    Ok(world)
}

/// The animation nodes, and a [`Whim`] for every other node that is not built in.
pub fn registry(trees: &TreeSet) -> Registry<AnyNode> {
    let mut whims = Registry::new();
    for model in trees.host_nodes() {
        let build = |ports: &mut Ports| {
            let names = ports.node().attributes().map(|(name, _)| name);
            names
                .filter(|name| !["in", "out"].contains(name))
                .for_each(|name| _ = ports.text(name));
            Whim { step: ports.input("in", 1.0), out: ports.output("out"), sum: ports.state(0.0) }
        };
        match model.kind {
            _ if AnimationNode::models().any(|known| known.id == model.id) => continue,
            NodeKind::Condition => whims.condition(&model.id, build),
            NodeKind::Action => whims.action(&model.id, build),
            _ => whims.composite(&model.id, build),
        };
    }
    whims.join(AnimationNode::registry(&CROWD))
}

/// A node of the host's that answers at random, and adds up its port `in` into its port `out`.
#[derive(Clone)]
pub struct Whim {
    step: Input<f32>,
    out: Output<f32>,
    sum: Output<f32>,
}

impl<C> UserNode<C> for Whim {
    fn tick(&self, block: &mut Block<'_>, _: &mut C) -> Outcome {
        use Status::*;
        block.each(|block, agent| {
            let sum = block.get(&self.sum, agent) + block.get(&self.step, agent);
            block.set(&self.sum, agent, sum);
            block.set(&self.out, agent, sum);
            [Success, Success, Failure, Running, Running, Skipped][block.random(agent).below(6)]
        })
    }

    fn steer(&self, branch: &mut impl Branch<C, ()>) -> Outcome {
        let (agents, last) = (branch.mask(), branch.child_count() - 1);
        let failed = branch.tick(last, agents).mask(Status::Failure);
        branch.halt(0, failed);
        branch.tick(0, agents)
    }

    fn on(&self, _: Hook, block: &mut Block<'_>, _: &mut C) {
        block.agents().for_each(|agent| {
            let sum = block.get(&self.sum, agent);
            block.set(&self.sum, agent, sum + 0.5);
        });
    }
}
