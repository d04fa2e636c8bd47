//! One cull, and one pass of the threads, for all kinds.

use super::*;
use crate::common::{bits, same_everywhere};

fn policy(budget: usize) -> DetailPolicy {
    let levels = DetailPolicy::new().with_level(50.0, Detail::FULL);
    levels.with_level(f32::INFINITY, Detail::SHARED).with_budget(budget)
}

#[test]
fn kinds_share_a_budget_and_levels_are_saved_but_not_simulated() {
    let (mut world, kinds) = world_of([KNIGHT, WOLF]);
    let all = [1, 0, 1, 0]
        .into_iter()
        .zip(1u8..)
        .map(|(kind, x)| spawn(&mut world, kinds[kind], 0, x.into()));
    let all = Vec::from_iter(all);
    let (hash, details) = (world.state_hash(), |world: &World| {
        Vec::from_iter(all.iter().map(|&who| world.detail(who).unwrap()))
    });
    let sword = world.attach(all[3], world.find_socket("back").unwrap(), Pose::Drawn).unwrap();
    world.cull(&[Camera::all_around(Vec3::zero())], &policy(3), &Executor::serial()).unwrap();
    world.draw(&Executor::serial()).unwrap();
    let want = [Detail::FULL, Detail::FULL, Detail::FULL, Detail::SHARED];
    assert_eq!((details(&world), world.state_hash()), (want.into(), hash));
    assert_eq!(world.kinds()[0].instances()[1].characters(), [all[3]]);
    assert_eq!(world.scene(Pose::Drawn).is_hidden(sword), Ok(true));

    let bytes = saved(&world);
    world
        .cull(&[Camera::all_around(Vec3::unit_x() * 9.0)], &policy(1), &Executor::serial())
        .unwrap();
    world.draw(&Executor::serial()).unwrap();
    assert_eq!(
        world.scene(Pose::Drawn).world(sword).unwrap().translation(),
        Vec3::new(4.0, 1.0, 0.0)
    );
    assert_eq!(world.scene(Pose::Drawn).is_hidden(sword), Ok(false));
    world.restore(&bytes).unwrap();
    assert_eq!(details(&world), want);
}

#[test]
fn many_small_kinds_give_the_same_on_threads() {
    let names: [String; 24] = std::array::from_fn(|at| format!("kind {at}"));
    let nodes = "<CrossFade clip='blow' _skipIf='!sees_enemy'/>";
    let (mut world, kinds) = world_of(names.each_ref().map(|name| Breed { name, nodes, ..KNIGHT }));
    for at in 0..7000 {
        spawn(&mut world, kinds[at * at % 97 % 24], (at % 5 / 4) as u16, (at * 5) as f32);
    }
    let (_, _, events) = same_everywhere(|executor| {
        let (mut world, mut events) = (world.clone(), Vec::new());
        for _ in 0..3 {
            world.simulate(executor).unwrap();
            world
                .cull(&[Camera::all_around(Vec3::unit_x() * 500.0)], &policy(15), executor)
                .unwrap();
            world.draw(executor).unwrap();
            events.extend_from_slice(world.events().clips());
        }
        let drawn = world
            .kinds()
            .iter()
            .map(|kind| (bits(kind.palettes()), kind.instances()[1].records().to_vec()));
        (world.state_hash(), Vec::from_iter(drawn), events)
    });
    assert!(events.len() > 3000);
}

#[test]
fn a_kind_of_similarities_refuses_an_uneven_clip_and_goes_on() {
    let (mut world, []) = world_of([]);
    let options = PaletteOptions::default().with_layout(Layout::Similarity);
    let kind = world.add_kind(KNIGHT.def().with_palettes(options)).unwrap();
    spawn(&mut world, kind, 0, 0.0);
    let (crowd, mut squash) = (world.kind_mut(kind).unwrap().crowd_mut(), ClipDef::new("squash"));
    squash.add_track(Track::scale(0, &[0.0, 1.0], &[Vec3::one(), Vec3::new(1.0, 2.0, 1.0)]));
    let squash = Clip::bake(crowd.skeleton(), &squash, &BakeOptions::default()).unwrap();
    assert!(matches!(crowd.add_clip(squash.clone()), Err(CrowdError::UnevenScale { .. })));
    assert!(crowd.replace_clip(ClipId::from_index(0), squash).is_err());
    steps(&mut world, 1);
    assert_eq!(world.kinds()[0].palettes().len(), 8);
}
