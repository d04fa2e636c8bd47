//! Measuring gaits, and blending them so that feet grip the ground.

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::demo::Humanoid;
use phalanx::math::{Affine, Transform, Vec3};

use crate::feet::drift;

const FEET: [&str; 2] = ["left_foot", "right_foot"];

/// A body with a foot at each place, and the part of a stride by which each lags.
struct Beast(std::sync::Arc<Skeleton>, Vec<(Vec3, f32)>);

impl Beast {
    fn new(feet: &[(f32, f32, f32)]) -> Self {
        let mut def = SkeletonDef::new();
        def.add_joint(JointDef::new("body", None, Transform::from_xyz(0.0, 1.0, 0.0)));
        let feet = Vec::from_iter(feet.iter().map(|&(x, z, lag)| (Vec3::new(x, -1.0, z), lag)));
        for (index, &(place, _)) in feet.iter().enumerate() {
            def.add_joint(JointDef::new(
                index.to_string(),
                Some(0),
                Transform::from_translation(place),
            ));
        }
        Self(Skeleton::new(def).unwrap().into(), feet)
    }

    /// Its first foot is in the middle of its stance at `phase`, which is a part of one stride.
    fn clip(&self, name: &str, speed: f32, [stride, phase]: [f32; 2], strides: u8) -> Clip {
        let (mut def, count) = (ClipDef::new(name), 40 * u16::from(strides));
        let times = Vec::from_iter((0..=count).map(|key| f32::from(key) / 40.0 * stride));
        for (index, &(place, lag)) in self.1.iter().enumerate() {
            let key = |time: &f32| {
                let part = (time / stride - phase - lag + 0.25).rem_euclid(1.0);
                let lift = (0.25 - (part - 0.75).abs()).clamp(0.0, 0.05) * 4.0;
                place + Vec3::new(0.0, lift, ((part - 0.5).abs() - 0.25) * speed * stride)
            };
            def.add_track(Track::translation(
                index + 1,
                &times,
                &Vec::from_iter(times.iter().map(key)),
            ));
        }
        Clip::bake(&self.0, &def, &BakeOptions::default()).unwrap()
    }
}

fn biped() -> Beast {
    Beast::new(&[(0.2, 0.0, 0.0), (-0.2, 0.0, 0.5)])
}

#[test]
fn speed_phase_and_strides_are_measured_on_two_legs_and_four() {
    let horse =
        Beast::new(&[(0.2, -0.6, 0.0), (-0.2, -0.6, 0.5), (0.2, 0.6, 0.25), (-0.2, 0.6, 0.75)]);
    for beast in [biped(), horse] {
        for (speed, phase, strides) in [(1.2, 0.1, 1), (3.0, 0.7, 1), (2.0, 0.4, 3)] {
            let gait = beast.clip("go", speed, [0.8, phase], strides).gait(&beast.0).unwrap();
            assert!((gait.speed / speed - 1.0).abs() < 0.04, "{gait:?}");
            assert!((gait.phase * f32::from(strides) - phase).abs() < 0.02, "{gait:?}");
            assert_eq!(gait.strides, u32::from(strides));
        }
    }
}

#[test]
fn the_humanoids_clips_have_their_speeds_in_place_and_travelling() {
    let humanoid = Humanoid::new();
    let speed = |clip: &Clip| clip.gait(humanoid.skeleton()).unwrap().speed;
    assert_eq!(speed(&humanoid.clips()[0]), 0.0);
    let wanted = [Humanoid::WALK_SPEED, Humanoid::RUN_SPEED];
    for ((in_place, travelling), want) in
        humanoid.clips()[1..].iter().zip(humanoid.travelling_clips()).zip(wanted)
    {
        for got in [speed(in_place), speed(&travelling)] {
            assert!((got / want - 1.0).abs() < 0.08, "{got} is not {want}");
        }
    }
    assert!(humanoid.clips()[1].gait(&biped().0).is_err());
}

#[test]
fn clips_that_start_on_other_feet_and_have_other_strides_grip_at_every_speed() {
    let beast = biped();
    let mut crowd = Crowd::new(beast.0.clone());
    let clips = [
        beast.clip("run", 3.5, [0.6, 0.6], 2),
        Clip::bake(&beast.0, &ClipDef::new("idle"), &BakeOptions::default()).unwrap(),
        beast.clip("walk", 1.0, [1.0, 0.1], 1),
    ];
    let clips = clips.map(|clip| crowd.add_clip(clip).unwrap());
    let moving = crowd.add_locomotion(&LocomotionDef::new("move", clips)).unwrap();
    for speed in [0.25, 0.6, 1.0, 1.5, 2.2, 3.0, 3.5, 4.6] {
        let drift = drift(&crowd, moving, &["0", "1"], speed);
        assert!(drift.iter().all(|&it| it < 0.08), "{drift:?} at {speed}");
    }
}

#[test]
fn the_humanoid_grips_and_its_root_is_left_alone() {
    let humanoid = Humanoid::new();
    let mut crowd = Crowd::new(humanoid.skeleton().clone());
    let [walk, run] = humanoid.travelling_clips();
    let clips = [(*humanoid.clips()[0]).clone(), walk, run].map(|it| crowd.add_clip(it).unwrap());
    let moving = crowd.add_locomotion(&LocomotionDef::new("move", clips)).unwrap();
    for speed in [0.32, 1.25, 2.3, 4.4] {
        let drift = drift(&crowd, moving, &FEET, speed);
        assert!(drift.iter().all(|&it| it < 0.1), "{drift:?} at {speed}");
    }
}

#[test]
fn given_speeds_set_the_rate_and_events_follow_their_sources() {
    let beast = biped();
    let mut crowd = Crowd::new(beast.0.clone());
    let walk = crowd.add_clip(beast.clip("walk", 1.0, [1.0, 0.1], 1)).unwrap();
    let def = LocomotionDef::new("move", [walk]).with_parameter("pace");
    let moving = crowd.add_locomotion(&def.with_speed(walk, 2.0).with_phase(walk, 0.5)).unwrap();
    crowd.add_event(walk, 0.75, "step").unwrap();
    let (pace, who) = (
        crowd.find_parameter("pace").unwrap(),
        crowd.spawn(Affine::IDENTITY, Player::looping(moving)).unwrap(),
    );
    crowd.character(who).unwrap().set_parameter(pace, 4.0).unwrap();
    let steps = |crowd: &mut Crowd| {
        let has_event = |_: &u32| {
            crowd.advance(0.01, &Executor::serial()).unwrap();
            crowd.events().iter().any(|event| event.leading)
        };
        Vec::from_iter((0..100).filter(has_event))
    };
    assert_eq!(steps(&mut crowd), [12, 62]);
    crowd.replace_clip(walk, beast.clip("walk", 1.0, [2.0, 0.1], 1)).unwrap();
    assert_eq!(steps(&mut crowd).len(), 1);
}

#[test]
fn a_bad_definition_is_refused_and_adds_nothing() {
    let beast = biped();
    let mut crowd = Crowd::new(beast.0.clone());
    let [a, b] =
        ["a", "b"].map(|name| crowd.add_clip(beast.clip(name, 1.0, [1.0, 0.0], 1)).unwrap());
    let def = |clips: &[ClipId]| LocomotionDef::new("move", clips.iter().copied());
    let error = crowd.add_locomotion(&def(&[a, b])).unwrap_err().to_string();
    assert!(error.contains("`a` and `b`") && error.contains("with_speed"), "{error}");
    for bad in [def(&[]), def(&[a]).with_speed(a, f32::NAN), def(&[a]).with_phase(a, 2.0)] {
        assert!(crowd.add_locomotion(&bad).is_err());
    }
    assert!(crowd.find_clip("move/a").is_err() && crowd.find_parameter("speed").is_err());
}
