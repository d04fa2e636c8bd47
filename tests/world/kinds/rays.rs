//! Rays among kinds and obstacles.

use phalanx::math::{Aabb, Random};
use phalanx::spatial::{Bvh, Ray};

use super::*;
use crate::common::same_everywhere;

fn build_wall(world: &mut World, x: f32) {
    let mut walls = Bvh::new();
    walls
        .rebuild(
            &[Aabb::around(Vec3::unit_x() * x, Vec3::new(0.1, 9.0, 9.0))],
            None,
            &Executor::serial(),
        )
        .unwrap();
    world.set_obstacles(Some(walls));
}

#[test]
fn a_ray_meets_the_first_of_any_kind_before_any_obstacle() {
    let (mut world, [knights, wolves]) = world_of([KNIGHT, WOLF]);
    let [shooter, knight, wolf] = [(knights, 0.0), (knights, 8.0), (wolves, 4.0)]
        .map(|(kind, x)| spawn(&mut world, kind, 0, x));
    steps(&mut world, 1);
    world.despawn(wolf).unwrap();
    steps(&mut world, 1);
    for (wall, hits) in
        [(20.0, [Some(knight), Some(wolf)]), (6.0, [None, Some(wolf)]), (2.0, [None, None])]
    {
        build_wall(&mut world, wall);
        let cast =
            |ago| world.cast_ray(&Ray::new(Vec3::zero(), Vec3::unit_x()), ago, shooter).unwrap();
        assert_eq!([0, 1].map(|ago| cast(ago).map(|hit| hit.character)), hits);
    }
}

#[test]
fn a_batch_gives_what_each_ray_gave_at_its_time() {
    let ((mut world, kinds), random) = (world_of([KNIGHT, WOLF]), &mut Random::new(2));
    let all = Vec::from_iter((0..30).map(|at| spawn(&mut world, kinds[at % 2], 0, at as f32)));
    all.iter().step_by(3).for_each(|&who| play(&mut world, who, "walk"));
    build_wall(&mut world, 12.0);
    let (mut shots, mut want) = (Vec::new(), Vec::new());
    for ago in (0..4).rev() {
        steps(&mut world, 1);
        for _ in 0..20 {
            let ray = Ray::between(
                Vec3::new(random.real(0.0, 30.0), 0.0, 4.0),
                Vec3::unit_x() * random.real(0.0, 30.0),
            );
            let (shooter, at) = (all[random.below(30)], random.below(shots.len() + 1));
            shots.insert(at, Shot::new(ray).with_steps_ago(ago).with_shooter(shooter));
            want.insert(at, world.cast_ray(&ray, 0, shooter).unwrap());
        }
    }
    assert!((10..70).contains(&want.iter().flatten().count()));
    let mut restored = world_of([KNIGHT, WOLF]).0;
    restored.restore(&saved(&world)).unwrap();
    build_wall(&mut restored, 12.0);
    for world in [&world, &restored] {
        let got = same_everywhere(|executor| {
            let mut hits = vec![None; shots.len()];
            world.cast_rays(&shots, &mut hits, executor).unwrap();
            hits
        });
        assert_eq!(got, want);
    }
    assert!(
        world.cast_rays(&[shots[0].with_steps_ago(4)], &mut [None], &Executor::serial()).is_err()
    );
}

#[test]
fn a_step_of_history_holds_only_those_who_changed() {
    let (mut world, [knights]) = world_of([KNIGHT]);
    let all = Vec::from_iter((0..400).map(|at| spawn(&mut world, knights, 0, at as f32)));
    play(&mut world, all[7], "walk");
    steps(&mut world, 1);
    let (bytes, memory) = (saved(&world.clone()).len(), world.memory().total());
    steps(&mut world, 3);
    assert!(world.memory().total() - memory < 3 * 400 * Crowd::BYTES_PER_CHARACTER / 4);
    assert!(saved(&world).len() - bytes < 400 * 12);
}
