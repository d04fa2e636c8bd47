//! Machines in a world, with trees and snapshots.

use phalanx::Handle;
use phalanx::behavior::{Agents, TreeSet};
use phalanx::navigation::{Level, LevelOptions};
use phalanx::world::{AnimationNode, KindDef, StepError, World, WorldOptions};

use super::*;
use crate::allocations::steady_allocations;
use crate::common::same_everywhere;

fn striker() -> ControllerDef {
    let machine =
        MachineDef::new("upper", [StateDef::empty("rest"), StateDef::once("strike", "a").or("b")]);
    let machine = machine.with(TransitionDef::new("rest", "strike").on("go").with_fade(0.0));
    ControllerDef::default()
        .with_machine(machine.with(TransitionDef::new("strike", "rest").after(1.0).with_fade(0.0)))
}

/// At eight steps a second.
fn world(def: ControllerDef, nodes: &str, count: usize) -> (World, Vec<Handle>) {
    let (crowd, mut board) = (crowd(), board());
    def.add_variables(&mut board).and(board.add("other", Handle::NONE)).unwrap();
    let trees: TreeSet =
        format!("<root BTCPP_format='4'><BehaviorTree ID='A'>{nodes}</BehaviorTree></root>")
            .parse()
            .unwrap();
    let agents =
        Agents::compile(&trees, &AnimationNode::registry_with(&crowd, &def), board).unwrap();
    let mut world = World::new(WorldOptions::default().with_steps_per_second(8), ()).unwrap();
    let kind =
        world.add_kind(KindDef::new("a", crowd).with_agents(agents).with_controller(def)).unwrap();
    let all = (0..count)
        .map(|_| world.spawn(kind, 0, Affine::IDENTITY, Playback::REST).unwrap())
        .collect();
    (world, all)
}

fn run(world: &mut World, steps: u32) {
    (0..steps).for_each(|_| world.simulate(&Executor::serial()).unwrap());
}

fn number(world: &World, name: &str, character: Handle) -> f32 {
    *world.get(world.key(name).unwrap(), character).unwrap()
}

const STRIKE: &str = "<Sequence><Script code='go = true'/><WaitForState layer='upper' state='strike'/><Script code='x += 1'/>
    <WaitForState layer='upper' state='strike' leave='true'/><IsInState layer='upper' state='rest'/><Script code='y += 1'/></Sequence>";

#[test]
fn a_tree_sets_a_trigger_and_waits_for_its_state() {
    let (mut world, all) = world(striker(), STRIKE, 40);
    run(&mut world, 9);
    assert_eq!(
        (number(&world, "x", all[0]), number(&world, "y", all[0]), world.state(all[0], "upper")),
        (1.0, 0.0, Some("rest"))
    );
    assert_eq!(
        Vec::from_iter(world.events().states()[..2].iter().map(|it| (it.state, it.entered))),
        [(StateId::named("strike"), false), (StateId::named("rest"), true)]
    );
    run(&mut world, 2);
    assert_eq!(number(&world, "y", all[0]), 1.0);
    let upper = world.kinds()[0].crowd().find_layer("upper").unwrap();
    let picks = std::collections::BTreeSet::from_iter(all.iter().map(|&it| {
        world.character(it).unwrap().playback(upper).unwrap().current().unwrap().clip()
    }));
    assert_eq!(picks.len(), 2);
    assert_eq!(steady_allocations(1, || run(&mut world, 1)), 0);
}

#[test]
fn states_are_saved_and_hashed_and_are_the_same_on_any_threads() {
    let (mut first, _) = world(striker(), STRIKE, 17_000);
    run(&mut first, 8);
    let mut bytes = Vec::new();
    first.save(&mut bytes);
    let (empty, _) = world(striker(), STRIKE, 0);
    run(&mut first, 1);
    let restored = same_everywhere(|executor| {
        let mut world = empty.clone();
        world.restore(&bytes).unwrap();
        world.simulate(executor).unwrap();
        (world.state_hash(), world.events().states().to_vec())
    });
    assert!(
        restored == (first.state_hash(), first.events().states().to_vec())
            && restored.1.len() == 34_000
    );
}

#[test]
fn parameters_follow_expressions_and_conditions_read_them() {
    let machine = MachineDef::new(
        "base",
        [StateDef::looping("slow", "line"), StateDef::looping("fast", "c")],
    );
    let def = ControllerDef::default()
        .with_machine(machine.with(TransitionDef::from_any("fast").when("pace > 0.9")))
        .with_parameter("pace", "x / y");
    let (mut world, all) = world(def, "<AlwaysSuccess/>", 1);
    run(&mut world, 1);
    assert!(
        matches!(world.events().errors(), [only @ StepError::Machine { .. }] if world.explain(only).contains("zero"))
    );
    ["x", "y"]
        .into_iter()
        .for_each(|name| world.set(world.key(name).unwrap(), all[0], 2f32).unwrap());
    run(&mut world, 2);
    assert_eq!(
        (
            world.parameter(all[0], world.find_parameter("pace").unwrap()),
            world.state(all[0], "base")
        ),
        (Ok(1.0), Some("fast"))
    );
}

#[test]
fn all_mistakes_are_listed_and_the_blackboard_is_left_alone() {
    let machine = MachineDef::new("uper", [StateDef::looping("s", "lin"), StateDef::empty("s")]);
    let def = ControllerDef::default()
        .with_machine(machine.with(TransitionDef::new("s", "t").on("x").when("y = 1").after(2.0)));
    let mut board = board();
    let error = Controller::new(def, &crowd(), &mut board).unwrap_err();
    let causes = [
        "`upper`",
        "`line`",
        "another has its name",
        "no state `t`",
        "from 0 to 1",
        "may not assign",
        "bool",
    ];
    assert!(
        error.mistakes().len() == causes.len()
            && error.mistakes().iter().zip(causes).all(|(it, cause)| it.message.contains(cause)),
        "{error}"
    );
    assert_eq!(board.variables().len(), 2);
}

#[test]
fn effects_come_after_all_trees_in_the_order_of_rows() {
    let nodes = "<Sequence _skipIf='!other'><AddTo character='{other}' variable='x' value='1 + other.x'/>
        <SetOn character='{other}' variable='y' value='x'/><SetOn character='{other}' variable='other' handle='{other}' _skipIf='x != 9'/>
        <Despawn character='{other}' _skipIf='other.x &lt; 3'/></Sequence>";
    let (mut world, all) = world(striker(), nodes, 4);
    for (&it, own) in all[1..].iter().zip([5f32, 6.0, 7.0]) {
        world
            .set(world.key("other").unwrap(), it, all[0])
            .and(world.set(world.key("x").unwrap(), it, own))
            .unwrap();
    }
    run(&mut world, 1);
    assert_eq!([number(&world, "x", all[0]), number(&world, "y", all[0])], [3.0, 7.0]);
    run(&mut world, 1);
    assert_eq!(
        (world.events().despawned(), world.events().errors(), world.contains(all[0])),
        (&all[..1], &[][..], false)
    );
}

#[test]
fn an_effect_on_a_variable_that_is_not_there_is_an_error_of_its_doer() {
    let (mut world, all) = world(striker(), "<AddTo variable='z' value='1'/>", 1);
    run(&mut world, 1);
    assert!(
        matches!(world.events().errors(), [only] if only.character() == all[0] && world.explain(only).contains("lacks"))
    );
}

#[test]
fn a_characters_obstacle_is_saved_and_ends_with_it() {
    let (mut world, all) = world(striker(), "<Obstruct size='2;2;2'/>", 1);
    world.set_level(Some(Level::from_tiles(8, &[1; 64], &LevelOptions::default()).unwrap()));
    world.set_position(all[0], Vec3::new(4.0, 0.0, 4.0)).unwrap();
    let is_open = |world: &World| {
        world.level().unwrap().is_clear_line(
            Vec3::new(1.0, 0.0, 4.0),
            Vec3::new(7.0, 0.0, 4.0),
            0.3,
        )
    };
    run(&mut world, 2);
    let mut bytes = Vec::new();
    world.save(&mut bytes);
    assert!(!is_open(&world) && world.despawn(all[0]).is_ok() && is_open(&world));
    assert!(world.restore(&bytes).is_ok() && !is_open(&world));
}
