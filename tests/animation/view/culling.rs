//! Who is seen, and at which level.

use phalanx::math::{Frustum, Vec4};

use super::*;
use crate::allocations::steady_allocations;
use crate::common::{WILD, same_everywhere};

/// It holds all between two planes across X.
fn slab(from: f32, to: f32) -> Frustum {
    let mut planes = [Vec4::new(0.0, 0.0, 0.0, 1.0); 6];
    (planes[0], planes[1]) = (Vec4::new(3.0, 0.0, 0.0, -3.0 * from), Vec4::new(-1.0, 0.0, 0.0, to));
    Frustum::from_planes(planes)
}

fn scattered(count: usize) -> Crowd {
    let (mut crowd, random) = (humanoids(), &mut Random::new(3));
    let all = Vec::from_iter((0..count).map(|at| {
        spawn(&mut crowd, random.real(-100.0, 100.0), ["walk", "move", "strafe"][at % 3])
    }));
    all.into_iter().step_by(11).for_each(|who| crowd.despawn(who).unwrap());
    crowd
}

#[test]
fn levels_follow_distance_and_the_budget_goes_to_the_nearest() {
    let mut crowd = scattered(500);
    let levels = [(10.0, Detail::FULL), (30.0, Detail::every(2)), (80.0, Detail::SHARED)];
    let policy = levels.iter().fold(DetailPolicy::new(), |all, it| all.with_level(it.0, it.1));
    for (eye, budget) in [(0.0, 1000), (40.0, 70), (-90.0, 5), (3.0, 0)] {
        let got = cull(&mut crowd, eye, &policy.clone().with_budget(budget).with_hysteresis(0.0));
        let distance = |who: Handle| (crowd.root(who).unwrap().translation().x - eye).abs();
        let mut all = Vec::from_iter(crowd.rows().handles());
        all.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let mut want = vec![Vec::new(); 4];
        for (rank, who) in all.into_iter().enumerate() {
            let level = levels.partition_point(|level| level.0 < distance(who));
            let level = if rank < budget { level } else { level.max(2) };
            assert_eq!(crowd.detail(who), Ok(levels.get(level).map_or(Detail::HIDDEN, |it| it.1)));
            want[level].push(who);
        }
        want.iter_mut().for_each(|level| level.sort_by_key(|who| who.row()));
        assert_eq!(got, want[..3]);
    }
}

#[test]
fn a_character_keeps_its_level_and_its_palette_a_little_further() {
    let mut crowd = humanoids();
    let first = spawn(&mut crowd, 0.0, "walk");
    let near =
        [9.0, 10.5, 11.5, 10.5, 9.9].map(|eye| cull(&mut crowd, eye, &near_and_far(10.0))[0].len());
    assert_eq!(near, [1, 1, 0, 0, 1]);

    let (second, policy) = (spawn(&mut crowd, 20.0, "walk"), near_and_far(99.0).with_budget(1));
    let owners = [9.0, 10.2, 11.0, 9.8, 9.0].map(|eye| cull(&mut crowd, eye, &policy)[0][0]);
    assert_eq!(owners, [first, first, second, second, first]);
}

#[test]
fn nobody_whose_bounds_reach_into_a_view_is_hidden() {
    let (mut crowd, options) = (scattered(600), PaletteOptions::default());
    let giant = crowd.spawn(
        Transform::from_xyz(40.0, 0.0, 0.0).with_scale(Vec3::broadcast(100.0)),
        Playback::REST,
    );
    let cameras =
        [Camera::new(Vec3::zero(), &slab(0.0, 20.0)), Camera::without_eye(&slab(-60.0, -50.0))];
    crowd.cull(&cameras, &near_and_far(25.0), &options, &Executor::serial()).unwrap();
    for who in crowd.rows().handles() {
        let (bounds, x) =
            (crowd.bounds(who, Pose::Current).unwrap(), crowd.root(who).unwrap().translation().x);
        let views = [(0.0, 20.0), (-60.0, -50.0)];
        let detail = crowd.detail(who).unwrap();
        if views.iter().any(|view| bounds.max.x >= view.0 && bounds.min.x <= view.1) {
            assert_eq!(detail, if x.abs() <= 25.0 { Detail::FULL } else { Detail::SHARED });
        } else if views.iter().all(|view| x < view.0 - 5.0 || x > view.1 + 5.0) {
            assert!(detail == Detail::HIDDEN || Ok(&who) == giant.as_ref());
        }
    }
}

#[test]
fn a_ragdoll_keeps_its_palette() {
    let mut crowd = humanoids();
    let [near, fallen] = [1.0, 50.0].map(|x| spawn(&mut crowd, x, "walk"));
    crowd.override_joint(fallen, 0, Transform::from_xyz(51.0, 0.0, 0.0), 1.0).unwrap();
    assert_eq!(cull(&mut crowd, 0.0, &near_and_far(10.0).with_budget(1)), [[fallen], [near]]);
}

#[test]
fn a_bad_camera_or_policy_changes_nothing_and_a_wild_root_only_hides_its_own() {
    let (mut crowd, options, executor) =
        (humanoids(), PaletteOptions::default(), Executor::serial());
    let [sound, wild] = [1.0, 2.0].map(|x| spawn(&mut crowd, x, "walk"));
    let (good, camera) = (near_and_far(0.0), Camera::all_around(Vec3::zero()));
    let endless = (0..33).fold(DetailPolicy::new(), |all, _| all.with_level(1.0, Detail::HIDDEN));
    for policy in [
        near_and_far(f32::NAN),
        good.clone().with_level(5.0, Detail::FULL),
        good.clone().with_hysteresis(-1.0),
        endless,
    ] {
        assert!(crowd.cull(&[camera], &policy, &options, &executor).is_err());
    }
    let refused = crowd.cull(&[camera, camera.with_zoom(f32::NAN)], &good, &options, &executor);
    assert!(matches!(refused, Err(CrowdError::BadCamera { camera: 1, .. })));
    assert_eq!(crowd.detail(sound), Ok(Detail::FULL));
    for x in WILD {
        crowd.character(wild).unwrap().set_root(Transform::from_xyz(x, 0.0, 0.0));
        let levels = cull(&mut crowd, 0.5, &near_and_far(0.75).with_budget(1));
        assert_eq!(levels[0], [sound]);
        assert!(x.is_finite() || levels[1].is_empty());
    }
}

#[test]
fn instances_are_the_same_everywhere_and_name_their_palettes() {
    let crowd = scattered(9000);
    same_everywhere(|executor| {
        let (mut crowd, options) =
            (crowd.clone(), PaletteOptions::default().with_placement(Placement::Packed));
        let mut records = Vec::new();
        for eye in [0.0, 3.0] {
            crowd.advance(0.3, executor).unwrap();
            let cameras = [Camera::new(Vec3::unit_x() * eye, &slab(-80.0, 90.0))];
            crowd.cull(&cameras, &near_and_far(9.0).with_budget(50), &options, executor).unwrap();
            let mut palettes = vec![0.0; crowd.palette_len(&options).unwrap()];
            assert_eq!(palettes.len(), 50 * 60 * 12);
            crowd.write_palettes(&options, &mut palettes, executor).unwrap();
            let near = &crowd.instances()[0];
            for (&who, record) in near.characters().iter().zip(near.records()) {
                assert_eq!(crowd.packed_place(who), Ok(Some(record.words[0] as usize)));
            }
            records.extend(crowd.instances().iter().flat_map(Instances::records).copied());
        }
        records
    });
}

#[test]
fn a_steady_cull_allocates_nothing_and_counts_its_bytes() {
    let (mut crowd, policy, executor) =
        (scattered(5000), near_and_far(50.0).with_budget(99), Executor::rayon());
    let (cameras, options) = ([Camera::all_around(Vec3::zero())], PaletteOptions::default());
    let before = crowd.heap_bytes();
    let frame = || {
        crowd.advance(STEP, &executor).unwrap();
        crowd.cull(&cameras, &policy, &options, &executor).unwrap();
    };
    assert_eq!(steady_allocations(3, frame), 0);
    assert!(
        crowd.heap_bytes() - before
            > 4500 * 64 + size_of_val(crowd.shared_poses().unwrap().matrices())
    );
}
