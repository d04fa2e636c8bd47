//! The nodes that move a character.

use phalanx::behavior::{Agents, Block, Outcome, Registry, Status, TreeSet, UserNode};
use phalanx::blackboard::Blackboard;
use phalanx::world::*;

use super::in_world::{crowd, options, seconds, spawn};
use super::*;

fn trees(nodes: &str) -> TreeSet {
    let variables =
        "<Variable name='mark' type='i32' default='0'/><Variable name='other' type='handle'/>";
    let tree = format!("<BehaviorTree ID='Main'>{nodes}</BehaviorTree>");
    format!("<root BTCPP_format='4'><Blackboard>{variables}</Blackboard>{tree}</root>")
        .parse()
        .unwrap()
}

/// One at (15, 10) who runs the nodes once, and then sets `mark` to 1 if they have succeeded or else to -1. Its `other` has no tree.
fn stage(nodes: &str) -> (World, Handle, Handle) {
    let trees = trees(&format!(
        "<Sequence><Fallback><Sequence>{nodes}<Script code='mark = 1'/></Sequence><Script code='mark = -1'/></Fallback>
         <Wait seconds='999'/></Sequence>"
    ));
    let (crowd, mut world) = (crowd(Some(Body::default())), World::new(options(), ()).unwrap());
    let agents = Agents::compile(&trees, &AnimationNode::registry(&crowd), Blackboard::new());
    let kinds = [
        KindDef::new("own", crowd.clone()).with_agents(agents.unwrap()),
        KindDef::new("other", crowd),
    ];
    let kinds = kinds.map(|def| world.add_kind(def).unwrap());
    world.set_level(Some(two_doors()));
    let [own, other] =
        [0, 1].map(|it| spawn(&mut world, kinds[it], [at(15.0, 10.0), at(10.0, 20.0)][it]));
    world.set(world.key("other").unwrap(), own, other).unwrap();
    (world, own, other)
}

fn mark(world: &World, who: Handle) -> i32 {
    *world.get(world.key("mark").unwrap(), who).unwrap()
}

/// The mark and the place after some time.
fn outcome(nodes: &str, time: f32) -> (i32, Vec3) {
    let (mut world, own, _) = stage(nodes);
    seconds(&mut world, time);
    (mark(&world, own), world.position(own).unwrap())
}

#[test]
fn move_to_goes_to_a_place_or_a_character_and_fails_with_no_way() {
    let (mark, place) = outcome("<MoveTo target='25;0;10' speed='1 + 2'/>", 7.0);
    assert_eq!(mark, 1);
    assert_near(place, at(25.0, 10.0), 0.5);
    assert_eq!(outcome("<MoveTo target='25;0;10'/>", 7.0).0, 0);
    assert_eq!(outcome("<MoveTo target='25;0;99'/>", 0.2), (-1, at(15.0, 10.0)));

    let (mark, place) = outcome("<MoveTo character='{other}' within='3'/>", 8.0);
    assert!(mark == 1 && (2.5..3.1).contains(&(place - at(10.0, 20.0)).mag()), "{place:?}");
}

#[test]
fn a_halted_node_stops_its_character_but_leaves_anothers_order() {
    let nodes = "<Timeout msec='1000'><MoveTo target='15;0;30'/></Timeout>";
    let (mark, place) = outcome(nodes, 4.0);
    assert_eq!(mark, -1);
    assert_near(place, at(15.0, 11.4), 0.2);

    let (mut world, own, _) = stage(nodes);
    seconds(&mut world, 0.5);
    world.order(own, Order::velocity(at(-1.0, 0.0))).unwrap();
    world.pause(own).unwrap();
    seconds(&mut world, 2.0);
    assert!(world.position(own).unwrap().x < 13.5);
}

#[test]
fn move_to_loses_patience() {
    let (mut world, own, other) = stage("<MoveTo target='25;0;5' patience='4'/>");
    world.set_body(other, Body::default().with_radius(0.95).with_holding_ground(true)).unwrap();
    world.set_position(other, at(20.5, 5.0)).unwrap();
    assert_eq!(seconds(&mut world, 20.0), [MoveEventKind::Stuck]);
    assert_eq!(mark(&world, own), -1);
}

#[test]
fn flee_face_stop_and_set_body() {
    let (mark, place) = outcome("<Flee target='16;0;10' distance='5'/>", 5.0);
    assert!(mark == 1 && place.x < 11.1, "{place:?}");

    let nodes = "<SetBody speed='2 * 2' solid='false'/><Stop wait='true'/><Face target='0;0;10'/>";
    let (mut world, own, _) = stage(nodes);
    world.order(own, Order::velocity(at(0.0, 1.0))).unwrap();
    seconds(&mut world, 1.0);
    let mover = world.mover(own).unwrap();
    assert_eq!(mover.body(), Body::default().with_speed(4.0).with_solid(false));
    assert_eq!((mover.status(), self::mark(&world, own)), (MoveStatus::Idle, 1));
    assert_near(world.root(own).unwrap().columns()[2], at(-1.0, 0.0), 0.11);
}

#[test]
fn wander_roams_near_where_it_began() {
    let (mut world, own, _) = stage("<Wander radius='3' pause='0.2'/>");
    let (mut walked, mut was) = (0.0, at(15.0, 10.0));
    for _ in 0..60 {
        seconds(&mut world, 0.5);
        let now = world.position(own).unwrap();
        assert_near(now, at(15.0, 10.0), 3.3);
        (walked, was) = (walked + (now - was).mag(), now);
    }
    assert!(walked > 18.0 && mark(&world, own) == 0, "{walked}");
}

#[test]
fn keep_slot_runs_until_its_leader_is_gone() {
    let (mut world, own, leader) = stage("<KeepSlot leader='{other}' offset='1;0;-2'/>");
    world.order(leader, Order::go_to(at(10.0, 26.0))).unwrap();
    seconds(&mut world, 12.0);
    assert_near(world.position(own).unwrap(), at(11.0, 24.0), 0.3);
    assert_eq!(mark(&world, own), 0);
    world.despawn(leader).unwrap();
    seconds(&mut world, 0.2);
    assert_eq!(mark(&world, own), -1);
}

#[test]
fn a_tree_knows_the_link_that_it_is_on() {
    let nodes = "<ReactiveSequence><Inverter><IsOnLink tag='2'/></Inverter><MoveTo target='25;0;10'/></ReactiveSequence>";
    for (tag, wanted) in [(1, 1), (2, -1)] {
        let (mut world, own, _) = stage(nodes);
        let link = Link::new(at(19.0, 10.0), at(22.0, 10.0)).with_tag(tag);
        world.level_mut().unwrap().add_link(link).unwrap();
        seconds(&mut world, 9.0);
        assert_eq!(mark(&world, own), wanted);
        assert!(world.position(own).unwrap().x > 21.9, "a crossing is finished");
    }
}

#[test]
fn mistakes_are_errors_of_compilation() {
    for (nodes, body, words) in [
        ("<MoveTo target='1;0;1'/>", None, "set_movement"),
        ("<MoveTo target='1;0;1' character='{other}'/>", Some(Body::default()), "not both"),
        ("<KeepSlot offset='1;0;1'/>", Some(Body::default()), "leader"),
    ] {
        let registry = AnimationNode::registry(&crowd(body));
        let error = Agents::compile(&trees(nodes), &registry, Blackboard::new()).map(drop);
        assert!(error.as_ref().unwrap_err().to_string().contains(words), "{error:?}");
    }
}

#[test]
fn a_hosts_node_of_the_same_name_wins_in_either_order() {
    #[derive(Clone)]
    struct Own;
    impl<C> UserNode<C> for Own {
        fn tick(&self, block: &mut Block<'_>, _: &mut C) -> Outcome {
            Outcome::new(Status::Success, block.mask())
        }
    }
    let own = || {
        let mut nodes = Registry::new();
        nodes.action("MoveTo", |ports| {
            ports.text("room");
            Own
        });
        nodes
    };
    let (ours, trees) = (|| AnimationNode::registry(&crowd(None)), trees("<MoveTo room='hall'/>"));
    assert!(Agents::compile(&trees, &own().join(ours()), Blackboard::new()).is_ok());
    assert!(Agents::compile(&trees, &ours().join(own()), Blackboard::new()).is_ok());
    assert!(Agents::compile(&trees, &ours(), Blackboard::new()).is_err());
}
