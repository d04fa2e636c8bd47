//! Root motion across loops, in reverse and in blends.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Transform, Vec3};

use crate::playback::stage::{BASE, Stage, assert_alike, assert_near, bake, joints};

/// Goes straight along Z, turning evenly meanwhile.
fn stride(stage: &mut Stage, length: f32, turn: f32, seconds: f32) -> ClipId {
    let (skeleton, times) = (stage.crowd.skeleton(), [0.0, seconds]);
    let tracks = [
        Track::translation(0, &times, &[Vec3::zero(), Vec3::unit_z() * length]),
        Track::rotation(0, &times, &[Quat::IDENTITY, Quat::from_rotation_y(turn)]),
    ];
    let (root, options) = (RootMotionOptions::new(0), BakeOptions::default());
    let clip = bake(skeleton, tracks).extract_root_motion(skeleton, &root, &options);
    stage.crowd.add_clip(clip.unwrap()).unwrap()
}

#[track_caller]
fn assert_moved(stage: &Stage, [x, z]: [f32; 2], turn: f32) {
    let motion = stage.crowd.root_motion(stage.hero).unwrap();
    assert_near(motion.translation, [x, 0.0, z]);
    assert!((motion.turn - turn).abs() < 1e-3, "{motion:?}");
}

/// Each loop is one side of a square of 2 m.
fn square(wrap: Wrap) -> Stage {
    let mut stage = Stage::point();
    let side = stride(&mut stage, 2.0, FRAC_PI_2, 1.0);
    stage.play(Player::new(side, wrap));
    stage
}

#[test]
fn loops_with_a_turn_walk_a_square_in_steps_of_any_size() {
    for steps in [1, 2, 5, 7, 150] {
        let mut stage = square(Wrap::Loop);
        (0..steps).for_each(|_| _ = stage.step(2.5 / steps as f32));
        let want =
            Transform::from_xyz(2.0, 0.0, 1.0).with_rotation(Quat::from_rotation_y(1.25 * PI));
        assert_alike(*stage.hero().root(), want.into());
        assert_alike(stage.joint(0), want.into());
    }
}

#[test]
fn whole_turns_are_kept_and_reverse_retraces_the_way() {
    let mut stage = square(Wrap::Loop);
    assert_moved(stage.step(5.0), [0.0, 2.0], TAU + FRAC_PI_2);
    assert_moved(stage.step(-1.0), [2.0, 0.0], -FRAC_PI_2);
    assert_moved(stage.step(-2.0), [2.0, 2.0], -PI);
    stage.step(-0.3).step(-1.7);
    assert_alike(*stage.hero().root(), Affine::IDENTITY);
    assert_moved(stage.step(0.0), [0.0, 0.0], 0.0);
}

#[test]
fn a_clamp_stops_a_ping_pong_returns_and_a_seek_goes_nowhere() {
    assert_moved(square(Wrap::Clamp).step(3.5), [0.0, 2.0], FRAC_PI_2);
    assert_moved(square(Wrap::PingPong).step(3.5), [0.0, 1.0], PI / 4.0);
    let mut stage = square(Wrap::Loop);
    stage.hero().seek(BASE, 7.5).unwrap();
    assert_moved(stage.step(0.0), [0.0, 0.0], 0.0);
}

#[test]
fn it_is_applied_along_the_roots_own_axes_or_only_reported() {
    let mut stage = square(Wrap::Loop);
    let root = Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_2));
    stage.hero().set_root(root.with_scale(Vec3::broadcast(3.0)));
    assert_near(stage.step(1.0).place(0), [6.0, 0.0, 0.0]);
    stage.crowd.set_root_motion(stage.hero, RootMotion::Report).unwrap();
    assert_near(stage.step(1.0).place(0), [6.0, 0.0, 0.0]);
    assert_moved(&stage, [0.0, 2.0], FRAC_PI_2);
}

#[test]
fn blends_and_blend_spaces_move_by_their_weights_and_upper_layers_not_at_all() {
    let mut stage = Stage::point();
    let (walk, run) = (stride(&mut stage, 2.0, 0.0, 2.0), stride(&mut stage, 5.0, 0.0, 1.0));
    let layer = stage.crowd.add_layer(&LayerDef::overriding("upper")).unwrap();
    stage.hero().play(layer, Player::looping(run)).unwrap();
    stage.play(Playback::blend(Player::looping(walk), Player::looping(run), 0.25));
    assert_moved(stage.step(3.0), [0.0, 6.0], 0.0);
    let gait = BlendSpaceDef::line("gait", "speed", [(-1.0, walk), (1.0, run)]);
    let gait = stage.crowd.add_blend_space(&gait).unwrap();
    stage.play(Player::looping(gait));
    // Half way between 1 and 5 m/s.
    assert_moved(stage.step(3.0), [0.0, 9.0], 0.0);
}

#[test]
fn a_fade_covers_the_same_ground_at_any_frame_rate() {
    for steps in [1, 3, 64] {
        let mut stage = Stage::point();
        let [walk, run] =
            [1.0, 5.0].map(|speed| Player::looping(stride(&mut stage, speed, 0.0, 1.0)));
        stage.play(walk);
        stage.hero().cross_fade(BASE, run, 1.0).unwrap();
        (0..steps).for_each(|_| _ = stage.step(2.0 / steps as f32));
        assert_near(stage.place(0), [0.0, 0.0, 3.0 + 5.0]);
    }
}

#[test]
fn an_hour_of_turning_keeps_the_roots_scale() {
    for turn in [1e-4, 3e-3, 0.026, 0.2] {
        let mut root = Affine::IDENTITY;
        (0..216_000).for_each(|_| Motion { translation: Vec3::zero(), turn }.apply(&mut root));
        let [x, _, z, _] = root.columns();
        assert_near(Vec3::new(x.mag(), z.mag(), x.dot(z)), [1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_blend_space_moves_at_the_weighted_mean_of_its_speeds_however_long_its_idle() {
    let mut stage = Stage::point();
    let [idle, walk, run] = [(0.0, 6.0), (1.5, 1.0), (3.0, 0.6)]
        .map(|(length, seconds)| stride(&mut stage, length, 0.0, seconds));
    let gait = BlendSpaceDef::line("gait", "speed", [(0.0, idle), (1.5, walk), (5.0, run)]);
    let gait = stage.crowd.add_blend_space(&gait).unwrap();
    stage.play(Player::looping(gait));
    for speed in [0.0, 0.01, 0.3, 1.0, 1.5, 2.7, 5.0] {
        stage.hero().set_parameter(ParameterId::from_index(0), speed).unwrap();
        assert_moved(stage.step(2.0), [0.0, 2.0 * speed], 0.0);
    }
}

#[test]
fn a_slow_walk_far_from_the_origin_goes_straight() {
    let mut stage = Stage::point();
    let (creep, start) = (stride(&mut stage, 0.25, 0.0, 1.0), Vec3::new(-12_000.0, 0.0, 9_000.0));
    let heading = Quat::from_rotation_y(0.07);
    stage.hero().set_root(Transform::from_translation(start).with_rotation(heading));
    stage.play(Player::looping(creep));
    (0..3600).for_each(|_| _ = stage.step(1.0 / 60.0));
    let off = stage.hero().root().translation() - start - heading * Vec3::unit_z() * 15.0;
    assert!(off.mag() < 0.005, "{off:?}");
}

#[test]
fn a_long_clip_keeps_time() {
    let mut stage = Stage::point();
    let long = stage.slide(0.0, 1.0, 2000.0);
    stage.play(Player::clamped(long).at(1500.0));
    (0..18_000).for_each(|_| _ = stage.step(1.0 / 60.0));
    let time = stage.playback().current().unwrap().time();
    assert!((time - 1800.0).abs() < 1e-3, "{time}");
}

#[test]
fn scattered_survivors_move_and_are_drawn_as_in_a_full_crowd() {
    let survives = |row: usize| row.is_multiple_of(23) || (200..300).contains(&row) || row == 1001;
    let [full, thinned] = [false, true].map(|thins| {
        let mut stage = Stage::point();
        let side = Player::looping(stride(&mut stage, 2.0, FRAC_PI_2, 1.0));
        for row in 1..1002 {
            let place = Transform::from_xyz(row as f32, 0.0, 0.0);
            stage.crowd.spawn(place, side.at(row as f32 * 0.01)).unwrap();
        }
        for who in Vec::from_iter(stage.crowd.rows().handles()) {
            if thins && !survives(who.row()) {
                stage.crowd.despawn(who).unwrap();
            }
        }
        for _ in 0..3 {
            stage.step(0.3).crowd.interpolate(0.5, &Executor::serial()).unwrap();
        }
        joints(&mut stage.crowd, &Executor::serial())
    });
    for row in (1..1002).filter(|&row| survives(row)) {
        assert!(full[row].translation().z != 0.0);
        assert_eq!(thinned[row], full[row], "row {row}");
    }
}
