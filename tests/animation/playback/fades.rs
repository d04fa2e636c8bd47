//! Cross-fades, and the ways of wrapping.

use phalanx::animation::*;

use crate::common::assert_close;
use crate::playback::stage::{BASE, Stage};

#[test]
fn a_fade_is_linear_while_both_clips_play_on() {
    let mut stage = Stage::point();
    let (old, new) = (stage.slide(0.0, 4.0, 4.0), stage.slide(10.0, 18.0, 4.0));
    stage.play(Player::looping(old));
    stage.hero().cross_fade(BASE, Player::looping(new), 2.0).unwrap();
    stage.assert_x(0.0);
    stage.step(0.5).assert_x(0.75 * 0.5 + 0.25 * 11.0);
    assert_eq!(stage.playback().fade_left(), 1.5);
    stage.step(1.5).assert_x(14.0);
    assert_eq!((stage.playback().weights(), stage.playback().fade_left()), (&[1.0][..], 0.0));
}

#[test]
fn interruptions_do_not_pop_and_only_a_fifth_source_drops_the_lightest() {
    let mut stage = Stage::point();
    let players = [0.0, 8.0, 16.0, 32.0, 64.0].map(|x| stage.hold(x));
    stage.play(players[0]);
    for (next, seconds, before) in [(1, 0.25, 0.0), (2, 0.5, 2.0), (3, 0.5, 9.0)] {
        stage.assert_x(before);
        stage.hero().cross_fade(BASE, players[next], 1.0).unwrap();
        stage.assert_x(before);
        stage.step(seconds);
    }
    assert_eq!(stage.playback().weights(), [3.0 / 16.0, 1.0 / 16.0, 0.25, 0.5]);
    stage.hero().cross_fade(BASE, players[4], 1.0).unwrap();
    assert_close(stage.playback().weights(), &[3.0 / 15.0, 4.0 / 15.0, 8.0 / 15.0, 0.0], 1e-6);
    stage.assert_x((4.0 * 16.0 + 8.0 * 32.0) / 15.0);
    stage.step(1.0).assert_x(64.0);
}

#[test]
fn sources_that_never_showed_take_no_room() {
    let mut stage = Stage::point();
    let (first, other) = (stage.hold(1.0), stage.hold(5.0));
    stage.play(first);
    (0..9).for_each(|_| stage.hero().cross_fade(BASE, other.at(0.5), 1.0).unwrap());
    assert_eq!(stage.playback().weights(), [1.0, 0.0]);
}

#[test]
fn a_loop_or_the_idle_player_that_is_asked_for_in_every_frame_fades_in_once_and_plays_on() {
    for idles in [false, true] {
        let mut stage = Stage::point();
        let (old, new) = (stage.hold(0.0), Player::looping(stage.slide(8.0, 16.0, 8.0)));
        stage.crowd.set_idle(Player::clamped(new.clip())).unwrap();
        stage.play(old);
        for x in [0.5 * 8.5, 9.0, 9.5, 10.0] {
            let mut hero = stage.hero();
            if idles { hero.fade_out(BASE, 1.0) } else { hero.cross_fade(BASE, new, 1.0) }.unwrap();
            stage.step(0.5).assert_x(x);
        }
        assert_eq!((stage.playback().weights(), stage.playback().fade_left()), (&[1.0][..], 0.0));
    }
}

#[test]
fn a_loop_that_goes_on_takes_the_new_speed_and_all_the_weight() {
    let mut stage = Stage::point();
    let (other, walk) = (stage.hold(0.0), Player::looping(stage.slide(0.0, 8.0, 8.0)));
    stage.play(Playback::blend(other, walk.at(2.0), 0.5));
    stage.hero().cross_fade(BASE, walk.with_speed(2.0), 2.0).unwrap();
    stage.step(1.0).assert_x(0.75 * 4.0);
    stage.hero().cross_fade(BASE, walk, 0.0).unwrap();
    stage.step(1.0).assert_x(5.0);
}

#[test]
fn a_clamped_clip_and_a_loop_at_a_time_start_again() {
    for (wrap, time) in [(Wrap::Clamp, 0.0), (Wrap::Loop, 2.0)] {
        let mut stage = Stage::point();
        let player = Player::new(stage.slide(0.0, 8.0, 8.0), wrap);
        stage.play(player.at(6.0));
        stage.hero().cross_fade(BASE, player.at(time), 1.0).unwrap();
        stage.step(1.0).assert_x(time + 1.0);
    }
}

#[test]
fn a_fade_without_a_positive_duration_is_a_cut_and_an_endless_one_stands_still() {
    for (seconds, x) in [(0.0, 5.0), (-1.0, 5.0), (f32::NAN, 5.0), (f32::INFINITY, 1.0)] {
        let mut stage = Stage::point();
        let (first, other) = (stage.hold(1.0), stage.hold(5.0));
        stage.play(first);
        stage.hero().cross_fade(BASE, other, seconds).unwrap();
        stage.assert_x(x);
        stage.step(1.0).assert_x(x);
    }
}

#[test]
fn the_base_fades_out_to_rest_or_to_the_idle_player() {
    let mut stage = Stage::point();
    let (wave, idle) = (stage.hold(8.0), stage.hold(-8.0));
    stage.play(wave);
    stage.hero().fade_out(BASE, 1.0).unwrap();
    stage.step(-0.25).assert_x(6.0);
    assert!(stage.playback().current().is_none());
    stage.hero().cross_fade(BASE, wave, 1.0).unwrap();
    stage.step(0.5).assert_x(7.0);
    stage.crowd.set_idle(idle).unwrap();
    stage.hero().fade_out(BASE, 1.0).unwrap();
    stage.step(0.5).assert_x(-0.5);
}

#[test]
fn a_ping_pong_turns_round_at_both_ends() {
    let mut stage = Stage::point();
    let clip = stage.slide(0.0, 2.0, 2.0);
    stage.play(Player::ping_pong(clip));
    for (dt, x) in [(1.5, 1.5), (1.0, 1.5), (1.5, 0.0), (2.0, 2.0), (8.5, 1.5), (-1.0, 1.5)] {
        stage.step(dt).assert_x(x);
        assert!(!stage.playback().is_finished());
    }
}

#[test]
fn a_clamped_clip_finishes_at_the_end_that_it_moves_towards() {
    let mut stage = Stage::point();
    let clip = stage.slide(0.0, 2.0, 2.0);
    stage.play(Player::clamped(clip));
    assert!(!stage.step(1.5).playback().is_finished());
    assert!(stage.step(0.5).playback().is_finished());
    stage.hero().set_speed(BASE, 2.0).unwrap();
    assert!(stage.step(0.0).playback().is_finished());
    stage.hero().set_speed(BASE, -1.0).unwrap();
    assert!(!stage.playback().is_finished(), "it has the whole way back before it");
    assert!(stage.step(9.0).playback().is_finished());
    stage.assert_x(0.0);
    stage.hero().seek(BASE, 1.0).unwrap();
    assert!(!stage.playback().is_finished());
}

#[test]
fn a_clip_of_no_length_holds_its_pose_and_finishes_at_once() {
    for wrap in [Wrap::Loop, Wrap::Clamp, Wrap::PingPong] {
        let mut stage = Stage::point();
        let clip = stage.slide(3.0, 3.0, 0.0);
        stage.play(Player::new(clip, wrap).at(7.0));
        stage.step(0.1).assert_x(3.0);
        assert_eq!(stage.playback().is_finished(), wrap == Wrap::Clamp);
    }
}

/// The clips start 160 degrees apart about Y, and are 220 apart by the end.
#[test]
fn a_fade_keeps_to_the_arc_that_it_started_on() {
    use phalanx::math::{Quat, Vec3};
    for is_layer in [false, true] {
        let mut stage = Stage::point();
        let [still, turning] = [[-70f32, -70.0], [90.0, 150.0]].map(|degrees| {
            stage.add([Track::rotation(
                0,
                &[0.0, 1.0],
                &degrees.map(|it| Quat::from_rotation_y(it.to_radians())),
            )])
        });
        let upper = stage.crowd.add_layer(&LayerDef::overriding("upper")).unwrap();
        stage.play(Player::looping(still));
        stage
            .hero()
            .cross_fade(if is_layer { upper } else { BASE }, Player::clamped(turning), 1.0)
            .unwrap();
        let mut last = -70.0;
        for _ in 0..50 {
            let Vec3 { x, z, .. } = stage.step(0.02).joint(0).columns()[2];
            let heading = libm::atan2f(x, z).to_degrees();
            assert!((0.0..12.0).contains(&(heading - last)), "{last} to {heading}");
            last = heading;
        }
        assert!((last - 150.0).abs() < 0.1);
    }
}
