//! Playback, handles and errors, on cases worked out by hand.

use std::f32::consts::FRAC_PI_2;

use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Random, Transform, Vec3};
use phalanx::{Executor, Handle};

use crate::common::assert_close;
use crate::pose::fixtures::{self, matrices, slider};

fn slid_after(dt: f32, playback: impl Fn(ClipId) -> Playback) -> f32 {
    let (mut crowd, clip) = slider();
    crowd.spawn(Affine::IDENTITY, playback(clip)).unwrap();
    crowd.advance(dt, &Executor::serial()).unwrap();
    matrices(&mut crowd, Matrices::Joints)[0].translation().x
}

#[test]
fn players_loop_and_clamp_in_both_directions() {
    assert_eq!(slid_after(0.5, |clip| Player::looping(clip).with_speed(2.0).into()), 1.0);
    assert_eq!(slid_after(6.5, |clip| Player::looping(clip).into()), 0.5);
    assert_eq!(slid_after(0.5, |clip| Player::looping(clip).with_speed(-1.0).into()), 1.5);
    assert_eq!(slid_after(6.5, |clip| Player::clamped(clip).into()), 2.0);
    assert_eq!(slid_after(3.0, |clip| Player::clamped(clip).at(2.0).with_speed(-1.0).into()), 0.0);
}

#[test]
fn each_player_of_a_blend_has_its_own_time_speed_and_wrap() {
    let both = |clip| {
        Playback::blend(Player::looping(clip).at(1.5), Player::clamped(clip).with_speed(4.0), 0.25)
    };
    assert_eq!(slid_after(1.0, both), 0.5 * 0.75 + 2.0 * 0.25);
}

#[test]
fn a_blend_of_rotations_takes_the_shorter_way() {
    let turned =
        |degrees: f32| Transform::from_rotation(Quat::from_rotation_z(degrees.to_radians()));
    let mut pose = [turned(350.0)];
    blend(&mut pose, &[turned(30.0)], 0.5).unwrap();
    let want = turned(10.0).to_affine();
    assert_close(pose[0].to_affine().rows().as_flattened(), want.rows().as_flattened(), 1e-6);
}

#[test]
fn times_that_are_no_numbers_give_a_pose_of_the_clip() {
    for time in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e38] {
        for play in [Player::looping, Player::clamped] {
            let blend =
                |clip| Playback::blend(play(clip).at(time), play(clip).with_speed(time), time);
            assert!((0.0..=2.0).contains(&slid_after(1.0, blend)));
        }
    }
}

#[test]
fn a_parent_turned_about_z_carries_its_child() {
    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new("child", Some(1), Transform::from_xyz(1.0, 0.0, 0.0)));
    def.add_joint(JointDef::new(
        "parent",
        None,
        Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2)),
    ));
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    crowd.spawn(Transform::from_xyz(0.0, 0.0, 5.0), Playback::REST).unwrap();
    let child = crowd.skeleton().find("child").unwrap();
    let joints = matrices(&mut crowd, Matrices::Joints);
    assert_close(joints[child].translation().as_slice(), &[0.0, 1.0, 0.0], 1e-6);
    assert_close(joints[2 + child].translation().as_slice(), &[0.0, 1.0, 5.0], 1e-6);
}

#[test]
fn the_bind_pose_gives_identity_palettes() {
    let mut crowd = Crowd::new(fixtures::skeleton(&mut Random::new(2), 40));
    crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    let palettes = matrices(&mut crowd, Matrices::AllSkins);
    assert!(palettes.len() > 10);
    for matrix in palettes {
        assert_close(matrix.rows().as_flattened(), Affine::IDENTITY.rows().as_flattened(), 1e-5);
    }
}

#[test]
fn a_despawned_handle_stays_stale_when_its_row_is_reused() {
    let (mut crowd, _) = slider();
    let old = crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    crowd.despawn(old).unwrap();
    let new = crowd.spawn(Affine::from_translation(Vec3::one()), Playback::REST).unwrap();
    assert_eq!(new.row(), old.row());
    for stale in [old, Handle::NONE, Handle::from_bits(u64::MAX)] {
        assert_eq!(crowd.despawn(stale).unwrap_err().handle, stale);
        assert!(crowd.character(stale).is_err());
        assert!(matches!(crowd.set_detail(stale, Detail::HIDDEN), Err(CrowdError::Stale(_))));
    }
    assert_eq!(crowd.root(new).unwrap().translation(), Vec3::one());
}

#[test]
fn a_refused_call_says_why_and_changes_nothing() {
    let (mut crowd, clip) = slider();
    let character = crowd.spawn(Affine::IDENTITY, Player::looping(clip)).unwrap();
    let (options, executor) = (PaletteOptions::default(), Executor::serial());
    let mut palettes = [7.0; 12];
    let unknown = Player::looping(ClipId::from_index(4));
    let other = fixtures::skeleton(&mut Random::new(1), 1);
    let foreign = Clip::bake(&other, &ClipDef::new("trot"), &BakeOptions::default()).unwrap();
    let errors = [
        crowd.update(1.0, &options, &mut palettes[..11], &executor).unwrap_err(),
        crowd.update(f32::NAN, &options, &mut palettes, &executor).unwrap_err(),
        crowd
            .update(1.0, &options.with_matrices(Matrices::Skin(1)), &mut palettes, &executor)
            .unwrap_err(),
        crowd.spawn(Affine::IDENTITY, unknown).unwrap_err(),
        crowd.character(character).unwrap().play(LayerId::BASE, unknown).unwrap_err(),
        crowd.add_clip(foreign).unwrap_err(),
    ];
    let messages = [
        "`palettes` has 11 elements, but 12 are needed",
        "the time step is NaN, but must be finite",
        "there is no skin 1; the count is 1",
        "there is no clip 4; the count is 1",
        "there is no clip 4; the count is 1",
        "clip `trot` is of another rig; convert it with `Retarget`. The skeleton lacks: `plain`.",
    ];
    assert_eq!(errors.map(|error| error.to_string()), messages);
    assert_eq!(crowd.playbacks(), [Player::looping(clip).into()]);
    assert_eq!(palettes, [7.0; 12]);
}

#[test]
fn a_character_keeps_at_most_three_cache_lines() {
    const { assert!(Crowd::BYTES_PER_CHARACTER <= 192) };
}
