//! Changing the kinds, clips and trees of a running world.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use phalanx::behavior::{Block, Outcome, Registry, UserNode};
use phalanx::math::Quat;

use super::*;

#[test]
fn a_removed_kind_leaves_nothing_behind() {
    let (mut world, [wolves, knights]) = world_of([WOLF, KNIGHT]);
    let knight = spawn(&mut world, knights, 0, 0.0);
    steps(&mut world, 5);
    let before = world.memory().total();
    let pack = Vec::from_iter((0..2000).map(|at| spawn(&mut world, wolves, 1, 1.0 + at as f32)));
    let back = world.kind(wolves).unwrap().crowd().find_socket("back").unwrap();
    world.mount(knight, pack[0], back).unwrap();
    world.attach(pack[1], back, Pose::Current).unwrap();
    world.schedule(TimerDef::after(99, 0).with_owner(pack[1999])).unwrap();
    steps(&mut world, 5);
    assert_eq!(get::<Handle>(&world, knight, "enemy"), pack[0]);

    world.remove_kind(wolves).unwrap();
    assert_eq!(
        (get::<Handle>(&world, knight, "enemy"), world.mount_of(knight)),
        (Handle::NONE, None)
    );
    assert_eq!(
        (world.timer_count(), world.scene(Pose::Current).len(), world.find_kind("wolf")),
        (0, 0, None)
    );
    assert!(matches!(
        world.spawn(wolves, 0, Affine::IDENTITY, Playback::REST),
        Err(WorldError::RemovedKind { .. })
    ));
    steps(&mut world, 5);
    assert!(world.memory().total() < before + 20_000, "{before} to {}", world.memory().total());

    let again = world.add_kind(WOLF.def()).unwrap();
    let newcomer = spawn(&mut world, again, 1, 1.0);
    assert!(again != wolves && newcomer != pack[0] && !world.contains(pack[0]));
    let mut twin = world.clone();
    twin.restore(&saved(&world)).unwrap();
    assert_eq!(twin.state_hash(), world.state_hash());
}

#[test]
fn kinds_can_come_and_go_without_end() {
    let (mut world, [knights]) = world_of([KNIGHT]);
    let def = KindDef::new("guest", Breed { clips: &[], ..WOLF }.crowd());
    for _ in 0..300 {
        let guests = world.add_kind(def.clone()).unwrap();
        assert_ne!(guests, knights);
        world.remove_kind(guests).unwrap();
    }
}

#[test]
fn a_clip_is_added_or_replaced_under_those_who_play() {
    let (mut world, [knights]) = world_of([KNIGHT]);
    let [walker, dancer] = [0.0, 20.0].map(|x| spawn(&mut world, knights, 0, x));
    play(&mut world, walker, "walk");
    steps(&mut world, 1);
    let (walk, crowd) =
        (world.find_clip("walk").unwrap(), world.kind_mut(knights).unwrap().crowd_mut());
    crowd.replace_clip(walk, slide(crowd, "any", 16.0, 2.0)).unwrap();
    crowd.add_clip(slide(crowd, "dance", 4.0, 1.0)).unwrap();
    assert_slid(&world, walker, 2.0);

    let dancing = Breed { nodes: "<PlayClip clip='dance' _skipIf='position.x &lt; 9'/>", ..KNIGHT };
    let nodes = AnimationNode::registry(world.kind(knights).unwrap().crowd());
    world.reload(knights, &dancing.trees(), &nodes).unwrap();
    steps(&mut world, 3);
    assert_slid(&world, dancer, 3.0);
    assert!(
        world.events().clips().iter().map(|it| it.character).eq([walker]),
        "its mark is still half way"
    );
    let far = phalanx::spatial::Ray::new(Vec3::new(8.0, 0.0, 5.0), -Vec3::unit_z());
    assert_eq!(world.cast_ray(&far, 0, Handle::NONE).unwrap().unwrap().character, walker);
}

#[test]
fn a_world_built_from_a_tree_joins_one_that_reloaded_to_it() {
    let edits = [
        ("mood := 1", "temper := 1"),
        ("a := 1; b := 2", "b := 2"),
        ("n := 2.5", "n := 2"),
        ("n := 2", "n := vec2(1, 2)"),
    ];
    for (old, new) in edits {
        let [old, new] = [old, new]
            .map(|code| format!("<Sequence><Script code='{code}'/><Wait seconds='9'/></Sequence>"));
        let [old, new] = [&old, &new].map(|nodes| Breed { nodes, ..KNIGHT });
        let ((mut server, [knights]), mut joiner) = (world_of([old]), world_of([new]).0);
        spawn(&mut server, knights, 0, 0.0);
        steps(&mut server, 1);
        server.reload(knights, &new.trees(), &AnimationNode::registry(&new.crowd())).unwrap();
        joiner.restore(&saved(&server)).unwrap();
        [&mut server, &mut joiner].into_iter().for_each(|world| steps(world, 2));
        assert!(saved(&server) == saved(&joiner), "{}", new.nodes);
    }
}

struct Bomb;

impl UserNode<Characters<'_>, AtomicBool> for Bomb {
    fn tick(&self, block: &mut Block<'_, AtomicBool>, _: &mut Characters) -> Outcome {
        assert!(!block.context().load(Ordering::Relaxed), "on purpose");
        Outcome::SUCCESS
    }
}

#[test]
fn a_restore_after_a_panic_keeps_nothing_of_the_broken_step() {
    let mut nodes = Registry::new();
    nodes.action("Bomb", |_| Bomb);
    let mut world = World::new(WorldOptions::default(), AtomicBool::new(false)).unwrap();
    for (name, last) in [("first", "<AlwaysSuccess/>"), ("second", "<Bomb/>")] {
        let tree =
            format!("<Sequence><Script code='gold += 1'/><Emit event='paid'/>{last}</Sequence>");
        let breed = Breed {
            variables: &["name='gold' type='i32' scope='global' default='0'"],
            nodes: &tree,
            ..KNIGHT
        };
        let agents = Agents::compile(&breed.trees(), &nodes, Blackboard::new()).unwrap();
        let kind = world.add_kind(KindDef::new(name, breed.crowd()).with_agents(agents)).unwrap();
        world.spawn(kind, 0, Affine::IDENTITY, Playback::REST).unwrap();
    }
    let start = saved(&world);
    world.step(&Executor::serial()).unwrap();
    let unbroken = (saved(&world), world.events().clone());
    *world.context_mut().get_mut() = true;
    assert!(catch_unwind(AssertUnwindSafe(|| world.step(&Executor::serial()))).is_err());
    *world.context_mut().get_mut() = false;
    world.restore(&start).unwrap();
    world.step(&Executor::serial()).unwrap();
    assert!((saved(&world), world.events().clone()) == unbroken);
}

#[test]
fn a_freed_rider_stands_upright_and_keeps_its_heading_and_size() {
    for despawns in [false, true] {
        let (mut world, [knights, wolves]) = world_of([KNIGHT, WOLF]);
        let (heading, knight) = (Quat::from_rotation_y(1.0), spawn(&mut world, knights, 0, 0.0));
        let rearing = Transform::from_rotation(heading * Quat::from_rotation_x(-0.8));
        let wolf = world.spawn(wolves, 0, rearing, Playback::REST).unwrap();
        world
            .mount(knight, wolf, world.kind(wolf).unwrap().crowd().find_socket("back").unwrap())
            .unwrap();
        steps(&mut world, 1);
        let want = Transform::from_translation(world.position(knight).unwrap())
            .with_rotation(heading)
            .to_affine();
        if despawns {
            world.despawn(wolf).unwrap()
        } else {
            _ = world.dismount(knight)
        }
        crate::common::assert_close(
            world.root(knight).unwrap().rows().as_flattened(),
            want.rows().as_flattened(),
            1e-5,
        );
    }
}

#[test]
fn a_step_in_parts_is_a_step() {
    let (mut whole, [knights]) = world_of([Breed { nodes: "<PlayClip clip='walk'/>", ..KNIGHT }]);
    spawn(&mut whole, knights, 0, 0.0);
    let (mut parts, executor) = (whole.clone(), &Executor::serial());
    whole.simulate(executor).unwrap();
    parts.simulate_through(Stage::Perception, executor).unwrap();
    parts.simulate_between(Stage::Perception, Stage::Playback, executor).unwrap();
    assert!(saved(&parts) != saved(&whole));
    parts.simulate_after(Stage::Playback, executor).unwrap();
    assert!(saved(&parts) == saved(&whole));
}

#[test]
fn a_replaced_kind_gives_nodes_the_hooks_of_a_reload() {
    use std::sync::{Arc, Mutex};

    use phalanx::behavior::Hook;
    use phalanx::snapshot::Outcome::Restarted;

    struct Listen(&'static str, Arc<Mutex<Vec<String>>>);
    impl UserNode<Characters<'_>> for Listen {
        fn tick(&self, _: &mut Block, _: &mut Characters) -> Outcome {
            Outcome::RUNNING
        }
        fn on(&self, hook: Hook, block: &mut Block, _: &mut Characters) {
            let heard = format!("{} {hook:?} {}", self.0, block.mask().count_ones());
            self.1.lock().unwrap().push(heard);
        }
    }
    let (heard, mut registry) = (Arc::new(Mutex::new(Vec::new())), Registry::new());
    for name in ["Hold", "Wait", "Flee"] {
        let heard = heard.clone();
        registry.action(name, move |_| Listen(name, heard.clone()));
    }
    let trees = |nodes| Breed { nodes, ..KNIGHT }.trees();
    let def = |nodes| {
        let agents = Agents::compile(&trees(nodes), &registry, Blackboard::new()).unwrap();
        KindDef::new("knight", KNIGHT.crowd()).with_agents(agents)
    };
    let old = "<Sequence><Hold/><Wait/></Sequence>";
    for (new, hooks) in [
        (old, &[][..]),
        ("<Sequence><Hold/><Flee/></Sequence>", &["Wait Despawn 3", "Flee Spawn 3"]),
        (
            "<Sequence><Flee/><Wait/></Sequence>",
            &["Hold Halt 3", "Hold End(None) 3", "Hold Despawn 3", "Flee Spawn 3"],
        ),
    ] {
        let mut world = World::new(WorldOptions::default(), ()).unwrap();
        let kind = world.add_kind(def(old)).unwrap();
        let knights =
            [0; 3].map(|_| world.spawn(kind, 0, Transform::IDENTITY, Playback::REST).unwrap());
        world.step(&Executor::serial()).unwrap();
        heard.lock().unwrap().clear();
        let mut before = Vec::new();
        world.save(&mut before);

        let report = world.replace_kind(def(new)).unwrap();
        assert_eq!(std::mem::take(&mut *heard.lock().unwrap()), hooks, "{new}");
        let restarts = report.adjustments().iter().filter(|it| it.outcome == Restarted);
        let restarted = Vec::from_iter(restarts.flat_map(|it| it.characters.clone()));
        assert_eq!(restarted, if hooks.contains(&"Hold Halt 3") { &knights[..] } else { &[] });
        assert_eq!(world.load_report().adjustments(), report.adjustments());

        // A saved game that is loaded across the same patch reports the same.
        let mut patched = World::new(WorldOptions::default(), ()).unwrap();
        patched.add_kind(def(new)).unwrap();
        assert_eq!(patched.load(&before).unwrap().adjustments(), report.adjustments());
    }

    let mut world = World::new(WorldOptions::default(), ()).unwrap();
    let kind = world.add_kind(def(old)).unwrap();
    let wolves = world.add_kind(KindDef::new("wolf", WOLF.crowd())).unwrap();
    world.spawn(kind, 0, Transform::IDENTITY, Playback::REST).unwrap();
    world.step(&Executor::serial()).unwrap();
    world.kind_mut(wolves).unwrap().crowd_mut().spawn(Transform::IDENTITY, Playback::REST).unwrap();
    let mut before = Vec::new();
    world.save(&mut before);
    heard.lock().unwrap().clear();
    let refused = world.replace_kind(def("<Flee/>"));
    assert!(matches!(refused, Err(WorldError::Bypassed { name, .. }) if name == "wolf"));
    assert!(heard.lock().unwrap().is_empty());
    let mut after = Vec::new();
    world.save(&mut after);
    assert!(after == before);
}
