//! BVH text drives the built-in character.

use phalanx::animation::Retarget;
use phalanx::demo::Humanoid;
use phalanx::formats::Model;

use super::rigs::direction;
use super::*;

/// Legs of 80 cm below hips that rest at `rest` and are keyed at `keyed`. In the second frame they
/// are 160 cm on, and the left thigh is level.
fn capture(rest: f32, keyed: f32) -> Model {
    let leg = |side: &str, x: f32| {
        format!(
            "JOINT {side}UpLeg {{ OFFSET {x} 0 0 CHANNELS 1 Xrotation
             JOINT {side}Leg {{ OFFSET 0 -40 0 CHANNELS 1 Xrotation
             JOINT {side}Foot {{ OFFSET 0 -40 0 CHANNELS 1 Xrotation
             JOINT {side}Toe {{ OFFSET 0 -8 12 CHANNELS 1 Xrotation End Site {{ OFFSET 0 0 5 }} }} }} }} }}"
        )
    };
    let (left, right) = (leg("Left", 10.0), leg("Right", -10.0));
    let text = format!(
        "HIERARCHY ROOT Hips {{ OFFSET 0 {rest} 0 CHANNELS 2 Yposition Zposition {left} {right} }}
         MOTION Frames: 2 Frame Time: 1
         {keyed} 0 0 0 0 0 0 0 0 0
         {keyed} 160 -90 90 0 0 0 0 0 0"
    );
    Model::from_bytes(text.replace('{', "\n{\n").replace('}', "\n}\n").as_bytes()).unwrap()
}

#[test]
fn a_capture_walks_on_the_ground_wherever_its_rest_pose_is() {
    let humanoid = Humanoid::new();
    let target = humanoid.skeleton();
    let [thigh, shin, foot] =
        ["left_upper_leg", "left_lower_leg", "left_foot"].map(|name| target.find(name).unwrap());
    let rest = model(target, &bake(target, []), 0.0);
    let leg = (rest[thigh].translation() - rest[foot].translation()).mag();
    for (rest_height, keyed) in [(88.0, 0.0), (0.0, 88.0), (88.0, 88.0)] {
        let capture = capture(rest_height, keyed);
        let retarget = Retarget::by_name(capture.skeleton(), target).unwrap();
        assert!(retarget.unmatched_source().is_empty());
        let clip = retarget.clip(&capture.clips()[0], &BakeOptions::default()).unwrap();
        let (first, last) = (model(target, &clip, 0.0), model(target, &clip, 1.0));
        assert_near(first[foot].translation(), rest[foot].translation(), 1e-3);
        let travel = last[thigh].translation() - first[thigh].translation();
        assert_near(travel, Vec3::new(0.0, 0.0, 2.0 * leg), 1e-3);
        assert_near(direction(&last, thigh, shin), Vec3::unit_z(), 1e-3);
    }
}
