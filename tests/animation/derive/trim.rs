//! Parts of clips.

use phalanx::animation::BakeOptions;
use phalanx::demo::Humanoid;

#[test]
fn a_part_has_the_poses_and_the_travel_of_its_times() {
    let model = Humanoid::new();
    let ([walk, _], skeleton) = (model.travelling_clips(), model.skeleton());
    let part = walk.trimmed(skeleton, [0.21, 0.8], &BakeOptions::default()).unwrap();
    assert!(part.start() == 0.0 && (part.duration() - 0.59).abs() < 1e-6);
    let [mut whole_pose, mut part_pose] = [(); 2].map(|()| skeleton.rest_pose().to_vec());
    for time in (0..60).map(|it| it as f32 / 100.0) {
        walk.sample(0.21 + time, &mut whole_pose).and(part.sample(time, &mut part_pose)).unwrap();
        for (a, b) in whole_pose.iter().zip(&part_pose) {
            assert!(
                (a.translation - b.translation).mag() < 1e-3
                    && a.rotation.dot(b.rotation).abs() > 1.0 - 1e-5
            );
        }
        assert!(
            (walk.root_motion(0.21, 0.21 + time).translation
                - part.root_motion(0.0, time).translation)
                .mag()
                < 1e-4
        );
    }
    assert_eq!(
        walk.trimmed(skeleton, [9.0, f32::NAN], &BakeOptions::default()).unwrap().duration(),
        0.0
    );
}
