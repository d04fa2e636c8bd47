//! Blend spaces in one and two dimensions.

use phalanx::animation::*;
use phalanx::math::{Random, Vec2, Vec3};

use crate::playback::stage::{Stage, assert_near};

fn play(stage: &mut Stage, def: &BlendSpaceDef, wrap: Wrap) {
    let space = stage.crowd.add_blend_space(def).unwrap();
    stage.play(Player::new(space, wrap));
}

fn set(stage: &mut Stage, name: &str, value: f32) {
    let parameter = stage.crowd.find_parameter(name).unwrap();
    stage.hero().set_parameter(parameter, value).unwrap();
}

#[test]
fn a_line_blends_two_neighbours_and_holds_beyond_its_ends() {
    let mut stage = Stage::point();
    let clips = [(6.0, 50.0), (0.0, 1.0), (2.0, 10.0)].map(|(at, x)| (at, stage.hold(x).clip()));
    play(&mut stage, &BlendSpaceDef::line("gait", "speed", clips), Wrap::Loop);
    for (speed, x) in [(-1.0, 1.0), (1.0, 5.5), (2.0, 10.0), (3.0, 20.0), (f32::MAX, 50.0)] {
        set(&mut stage, "speed", speed);
        stage.assert_x(x);
    }
}

#[test]
fn clips_keep_in_phase_and_a_cycle_lasts_their_mean_duration() {
    let mut stage = Stage::point();
    let clips = [(-1.0, stage.slide(0.0, 8.0, 1.0)), (1.0, stage.slide(0.0, 16.0, 3.0))];
    play(&mut stage, &BlendSpaceDef::line("gait", "speed", clips), Wrap::Clamp);
    stage.step(0.5).assert_x(0.25 * 12.0);
    set(&mut stage, "speed", 1.0);
    stage.assert_x(0.25 * 16.0);
    assert_eq!(stage.step(1.5).playback().players()[0].time(), 0.75);
    assert!(stage.step(0.75).playback().is_finished());
}

#[test]
fn a_single_pose_does_not_hurry_the_clips_beside_it() {
    let mut stage = Stage::point();
    let clips = [(0.0, stage.slide(0.0, 0.0, 0.0)), (1.0, stage.slide(0.0, 100.0, 2.0))];
    play(&mut stage, &BlendSpaceDef::line("gait", "speed", clips), Wrap::Clamp);
    set(&mut stage, "speed", 0.01);
    stage.step(0.5).assert_x(0.25);
    set(&mut stage, "speed", 0.0);
    assert!(!stage.step(0.7).playback().is_finished());
    assert!(stage.step(0.1).playback().is_finished(), "poses alone have a cycle of a second");
}

/// Each clip holds the joint at the clip's own place in the plane.
fn plane(points: &[[f32; 2]]) -> impl FnMut(f32, f32) -> Vec3 + use<> {
    let mut stage = Stage::point();
    let hold = |&[x, y]: &[f32; 2]| {
        (Vec2::new(x, y), stage.add([Track::translation(0, &[1.0], &[Vec3::new(x, y, x * y)])]))
    };
    let def = BlendSpaceDef::plane("strafe", ["x", "y"], points.iter().map(hold));
    play(&mut stage, &def, Wrap::Loop);
    move |x, y| {
        set(&mut stage, "x", x);
        set(&mut stage, "y", y);
        stage.place(0)
    }
}

#[test]
fn a_plane_blends_one_triangle_and_the_nearest_edge_outside() {
    let mut at = plane(&[[0.0, 0.0], [2.0, 2.0], [-2.0, 2.0], [-2.0, -2.0], [2.0, -2.0]]);
    // A half of the centre, 3/8 of (2, 2) and 1/8 of (2, -2).
    assert_near(at(1.0, 0.5), [1.0, 0.5, 1.0]);
    assert_near(at(9.0, 1.0), [2.0, 1.0, 2.0]);
    assert_near(at(-1e9, 1e9), [-2.0, 2.0, -4.0]);
}

#[test]
fn a_plane_may_be_a_line_or_a_point() {
    assert_near(plane(&[[0.0, 0.0], [2.0, 2.0], [1.0, 1.0]])(3.0, 0.0), [1.5, 1.5, 2.5]);
    assert_near(plane(&[[1.0, 2.0]])(3.0, 0.0), [1.0, 2.0, 2.0]);
}

#[test]
fn triangles_leave_no_holes_among_points_of_a_grid() {
    let random = &mut Random::new(1);
    for _ in 0..30 {
        let grid = (0..25u8).map(|index| [f32::from(index % 5), f32::from(index / 5)]);
        let is_corner = |point: &[f32; 2]| point.iter().all(|at| at % 4.0 == 0.0);
        let points: Vec<_> = grid.filter(|point| is_corner(point) || random.chance(0.4)).collect();
        let mut at = plane(&points);
        for _ in 0..30 {
            let [x, y] = [(); 2].map(|()| random.below(25) as f32 / 4.0 - 1.0);
            let got = at(x, y);
            assert_near(got, [x.clamp(0.0, 4.0), y.clamp(0.0, 4.0), got.z]);
        }
    }
}

#[test]
fn bad_spaces_and_parameters_are_refused() {
    let mut stage = Stage::point();
    let clip = stage.hold(0.0).clip();
    let mut add = |clips: &[(f32, ClipId)]| {
        stage.crowd.add_blend_space(&BlendSpaceDef::line("gait", "speed", clips.to_vec()))
    };
    for clips in [&[][..], &[(f32::NAN, clip)], &[(1.0, clip), (1.0, clip)]] {
        assert!(matches!(add(clips), Err(CrowdError::BadBlendSpace { .. })));
    }
    let space = add(&[(0.0, clip)]).unwrap();
    assert!(matches!(add(&[(0.0, space)]), Err(CrowdError::NotAClip { .. })));
    let speed = stage.crowd.find_parameter("speed").unwrap();
    assert!(stage.hero().set_parameter(speed, f32::NAN).is_err());
}
