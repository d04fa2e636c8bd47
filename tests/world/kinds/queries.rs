//! Who notices whom, and who is near.

use phalanx::behavior::{Block, Outcome, Output, Registry, UserNode};
use phalanx::math::Random;

use super::*;

#[test]
fn a_corpse_is_passed_over_and_still_sees() {
    let dies = Breed { nodes: "<SetNoticeable value='hp > 0'/>", ..WOLF };
    let (mut world, [knights, wolves]) = world_of([KNIGHT, dies]);
    let knight = spawn(&mut world, knights, 0, 0.0);
    let [near, far] = [1.0, 2.0].map(|x| spawn(&mut world, wolves, 1, x));
    for (hp, enemy) in [(0.0f32, far), (5.0, near)] {
        set(&mut world, near, "hp", hp);
        steps(&mut world, 2);
        assert_eq!([knight, near].map(|who| get::<Handle>(&world, who, "enemy")), [enemy, knight]);
    }
    let before = (saved(&world), world.state_hash());
    world.set_noticeable(near, false).unwrap();
    assert_ne!(world.state_hash(), before.1);
    let hidden = saved(&world);
    world.despawn(near).unwrap();
    let heir = spawn(&mut world, wolves, 1, 1.0);
    assert_eq!((heir.row(), world.is_noticeable(heir)), (near.row(), Ok(true)));
    for (bytes, is_noticeable) in [(hidden, false), (before.0, true)] {
        world.restore(&bytes).unwrap();
        assert_eq!(world.is_noticeable(near), Ok(is_noticeable));
    }
}

#[test]
fn only_hostile_teams_are_enemies_and_relations_are_saved() {
    let (mut world, [knights, wolves]) = world_of([KNIGHT, WOLF]);
    let knight = spawn(&mut world, knights, 0, 0.0);
    let [ally, neutral, foe] = [1, 2, 3].map(|team| spawn(&mut world, wolves, team, team.into()));
    let hostile = saved(&world);
    world.set_relation(1, 0, Relation::Allied).unwrap();
    world.set_relation(0, 2, Relation::Neutral).unwrap();
    assert!(world.set_relation(3, 3, Relation::Hostile).is_err());
    let peaceful = saved(&world);
    for (bytes, enemy) in [(&hostile, ally), (&peaceful, foe)] {
        world.restore(bytes).unwrap();
        steps(&mut world, 1);
        assert_eq!([knight, ally].map(|who| get::<Handle>(&world, who, "enemy"))[0], enemy);
    }
    assert_eq!(get::<Handle>(&world, ally, "enemy"), neutral);
    assert_eq!(
        [0, 1, 2, 3].map(|team| world.relation(team, 0)),
        [Relation::Allied, Relation::Allied, Relation::Neutral, Relation::Hostile]
    );
}

fn everyone<N>(world: &World<N>) -> Vec<Handle> {
    world.kinds().iter().flat_map(|kind| kind.rows().handles()).collect()
}

/// Compares a random query with a look at everyone, and returns how many it found.
fn check_a_query(world: &World, random: &mut Random) -> usize {
    let (all, center) =
        (everyone(world), Vec3::new(random.below(20) as f32, 0.0, random.real(-2.0, 2.0)));
    let (radius, team) = ([0.0, 2.0, 6.5, f32::INFINITY][random.below(4)], random.below(4) as u16);
    let (except, choice) = (all[random.below(all.len())], random.below(6));
    let base = Query::within(center, radius).except(except);
    let (query, accepts): (_, &dyn Fn(Handle, u16) -> bool) = match choice {
        0 => (base.of_team(team), &|_, own| own == team),
        1 => (base.enemies_of(team), &|_, own| world.relation(own, team) == Relation::Hostile),
        2 => (base.allies_of(team), &|_, own| world.relation(own, team) == Relation::Allied),
        3 => (base.of_kind(except.into()), &|who, _| KindId::from(who) == except.into()),
        4 => (base.with_unnoticeable(), &|_, _| true),
        _ => (base, &|_, _| true),
    };
    let squared = |who| {
        let Vec3 { x, y, z } = world.position(who).unwrap() - center;
        x * x + y * y + z * z
    };
    let mut want = all.clone();
    want.retain(|&who| {
        let shows = choice == 4 || world.is_noticeable(who).unwrap();
        shows
            && who != except
            && squared(who) <= radius * radius
            && accepts(who, world.team(who).unwrap())
    });
    want.sort_by(|&a, &b| squared(a).total_cmp(&squared(b)));
    let mut found = Vec::new();
    world.within(&query, &mut found);
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.character)), want, "{query:?}");
    assert!(found.iter().all(|it| it.distance == squared(it.character).sqrt()));
    assert_eq!(world.nearest(&query), found.first().copied());
    found.len()
}

#[test]
fn queries_give_what_a_look_at_everyone_gives_whatever_has_just_changed() {
    let ((mut world, kinds), random) = (world_of([KNIGHT, WOLF]), &mut Random::new(1));
    world.set_relation(0, 1, Relation::Allied).unwrap();
    world.set_relation(0, 2, Relation::Neutral).unwrap();
    let mut found = 0;
    for round in 0..1200 {
        let (all, x) = (everyone(&world), random.below(20) as f32);
        let one = all.get(random.below(all.len().max(120))).copied();
        match (one, random.below(5)) {
            (None, _) => _ = spawn(&mut world, kinds[random.below(2)], random.below(4) as u16, x),
            (Some(one), 0) if all.len() > 1 => world.despawn(one).unwrap(),
            (Some(one), 1) => world.set_team(one, random.below(4) as u16).unwrap(),
            (Some(one), 2) => world.set_noticeable(one, random.chance(0.5)).unwrap(),
            (Some(one), _) if round % 97 == 0 => {
                world.kind_mut(one).unwrap().crowd_mut().roots_mut()[one.row()] = Affine::IDENTITY
            }
            (Some(one), _) => world.set_position(one, Vec3::new(x, 0.0, 1.0)).unwrap(),
        }
        found += check_a_query(&world, random);
    }
    assert!(found > 10_000, "{found}");
    steps(&mut world, 1);
    let world = &world;
    std::thread::scope(|scope| {
        for seed in 0..3 {
            scope.spawn(move || {
                (0..30).for_each(|at| _ = check_a_query(world, &mut Random::at(seed, at, 0)))
            });
        }
    });
}

/// Counts the allies within 3 m, and then jumps away.
struct CountAndJump(Proximity, Output<i32>);

impl UserNode<Characters<'_>> for CountAndJump {
    fn tick(&self, block: &mut Block, characters: &mut Characters) -> Outcome {
        let mut found = Vec::new();
        block.each(|block, agent| {
            let query = Query::within(characters.roots()[agent].translation(), 3.0)
                .allies_of(block.team(agent));
            self.0.within(block, &query, &mut found);
            block.set(&self.1, agent, found.len() as i32);
            characters.at(agent).set_root(Transform::from_xyz(0.0, 99.0, 0.0));
            self.0.nearest(block, &query) == found.first().copied()
        })
    }
}

#[test]
fn nodes_find_everyone_as_they_were_when_the_trees_began() {
    let mut nodes = Registry::new();
    nodes.action("Count", |ports| CountAndJump(Proximity::new(ports), ports.output("count")));
    let mut world = World::new(WorldOptions::default(), ()).unwrap();
    for (name, x) in [("first", 0.0), ("second", 0.5)] {
        let agents = Agents::compile(
            &phalanx::behavior::Node::new("Count").into(),
            &nodes,
            Blackboard::new(),
        );
        let kind = world
            .add_kind(KindDef::new(name, KNIGHT.crowd()).with_agents(agents.unwrap()))
            .unwrap();
        for at in 0..100u16 {
            world
                .spawn(
                    kind,
                    at % 2,
                    Transform::from_xyz(x + f32::from(at), 0.0, 0.0),
                    Playback::REST,
                )
                .unwrap();
        }
    }
    world.simulate(&Executor::default()).unwrap();
    let count = world.key::<i32>("count").unwrap();
    for who in everyone(&world).into_iter().filter(|who| (2..98).contains(&who.row())) {
        assert_eq!(world.get(count, who), Ok(&6));
        assert_eq!(
            world.kind(who).unwrap().agents().status(who),
            Ok(Some(phalanx::behavior::Status::Success))
        );
    }
}
