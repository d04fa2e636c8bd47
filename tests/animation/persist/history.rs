//! Rays against characters as they were.

use phalanx::animation::*;
use phalanx::math::{Transform, Vec3};
use phalanx::spatial::Ray;
use phalanx::{Executor, Handle};

use crate::allocations::steady_allocations;
use crate::persist::cast::*;

fn answers(crowd: &mut Crowd, steps_ago: usize) -> Vec<Option<CharacterHit>> {
    let ray = |ray: u8| Ray::new(Vec3::new(f32::from(ray) * 0.4, 1.6, -9.0), Vec3::unit_z());
    (0..10).map(|at| crowd.cast_ray_back(&ray(at), steps_ago, Handle::NONE).unwrap()).collect()
}

#[test]
fn a_rewound_ray_meets_what_a_ray_met_then() {
    let (mut crowd, mut dice, mut seen) = (busy(20, 1), Dice(5), Vec::new());
    for _ in 0..8 {
        dice.play(&mut crowd, 1, &Executor::serial());
        seen.insert(0, answers(&mut crowd, 0));
        for (steps_ago, then) in seen.iter().enumerate().take(HISTORY + 1) {
            assert_eq!(&answers(&mut crowd, steps_ago), then);
        }
    }
    assert!(seen.windows(2).all(|pair| pair[0] != pair[1]));

    add_extras(&mut crowd);
    let mut restored = Cast::default().crowd();
    add_extras(&mut restored);
    restore(&mut restored, &save(&crowd)).unwrap();
    for steps_ago in 0..=HISTORY {
        assert_eq!(answers(&mut crowd, steps_ago), seen[steps_ago]);
        assert_eq!(answers(&mut restored, steps_ago), seen[steps_ago]);
    }

    restored.set_history(1).unwrap();
    restore(&mut restored, &save(&crowd)).unwrap();
    assert_eq!((restored.history_len(), &answers(&mut restored, 1)), (1, &seen[1]));
}

#[test]
fn hits_and_ignoring_go_by_the_handles_of_that_time() {
    let mut crowd = Cast::default().crowd();
    let spawn = |crowd: &mut Crowd, x| {
        crowd.spawn(Transform::from_xyz(x, 0.0, 0.0), Playback::REST).unwrap()
    };
    let (near, far) = (spawn(&mut crowd, 2.0), spawn(&mut crowd, 4.0));
    crowd.record();
    crowd.despawn(near).unwrap();
    let heir = spawn(&mut crowd, 3.0);
    crowd.record();

    let ray = Ray::new(Vec3::new(0.0, 0.8, 0.0), Vec3::unit_x());
    for (steps_ago, ignoring, character, distance) in [
        (1, Handle::NONE, near, 1.7),
        (1, heir, near, 1.7),
        (1, near, far, 3.7),
        (0, near, heir, 2.7),
        (0, heir, far, 3.7),
    ] {
        let hit = crowd.cast_ray_back(&ray, steps_ago, ignoring).unwrap().unwrap();
        assert_eq!(hit.character, character);
        assert!((hit.distance - distance).abs() < 1e-5);
    }
}

#[test]
fn the_history_reaches_as_far_as_it_was_set_and_recorded() {
    let (mut crowd, ray) = (Crowd::new(skeleton_of(0.4)), Ray::new(Vec3::zero(), Vec3::unit_x()));
    for (steps, lengths) in [(0, [0, 0, 0, 0]), (2, [0, 1, 2, 2]), (4, [3, 4, 4, 4]), (1, [1; 4])] {
        crowd.set_history(steps).unwrap();
        for kept in lengths {
            crowd.record();
            assert_eq!(crowd.history_len(), kept);
            assert_eq!(crowd.cast_ray_back(&ray, kept, Handle::NONE), Ok(None));
            let error = crowd.cast_ray_back(&ray, kept + 1, Handle::NONE).unwrap_err();
            let CrowdError::TooFarBack { steps_ago, kept: most, .. } = error else {
                panic!("{error}")
            };
            assert_eq!((steps_ago, most), (kept + 1, kept));
        }
    }
    let refused = crowd.set_history(1025);
    assert!(matches!(refused, Err(CrowdError::HistoryTooLong { steps: 1025, limit: 1024, .. })));
    assert_eq!(crowd.history_len(), 1);
}

#[test]
fn recording_allocates_nothing_once_the_history_is_full() {
    let mut crowd = busy(20, 2);
    assert_eq!(steady_allocations(1, || crowd.record()), 0);
}
