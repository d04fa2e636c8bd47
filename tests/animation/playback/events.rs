//! Events fire once for each crossing.

use phalanx::animation::*;

use crate::playback::stage::{BASE, Stage};

/// Plays a clip of 2 s that has `s` at its start, `m` at 0.5 s and `e` at its end.
fn marked(wrap: Wrap) -> Stage {
    let mut stage = Stage::point();
    let clip = stage.slide(0.0, 2.0, 2.0);
    for (time, name) in [(2.0, "e"), (0.0, "s"), (0.5, "m")] {
        stage.crowd.add_event(clip, time, name).unwrap();
    }
    stage.play(Player::new(clip, wrap));
    stage
}

/// The names of each step's events, with a bar between steps.
fn fired(stage: &mut Stage, steps: &[f32]) -> String {
    let step = |&dt: &f32| -> String {
        let crowd = &stage.step(dt).crowd;
        crowd.events().iter().map(|event| crowd.event_name(event.event).unwrap()).collect()
    };
    steps.iter().map(step).collect::<Vec<_>>().join("|")
}

#[test]
fn steps_that_end_exactly_on_marks_fire_them_once() {
    let steps = [0.0, 0.5, 0.0, 1.5, 0.5, 1.0, 0.5, 0.25];
    assert_eq!(fired(&mut marked(Wrap::Loop), &steps), "|sm||es|m||es|");
    assert_eq!(fired(&mut marked(Wrap::Clamp), &steps), "|sm||e||||");
    assert_eq!(fired(&mut marked(Wrap::PingPong), &steps), "|sm||e||m|s|");
}

#[test]
fn in_reverse_they_come_in_reverse() {
    let steps = [-0.25, -1.25, -0.5, -0.25];
    assert_eq!(fired(&mut marked(Wrap::Loop), &steps), "se|m|se|");
    assert_eq!(fired(&mut marked(Wrap::PingPong), &steps), "s|m|e|");
    let mut stage = marked(Wrap::Clamp);
    stage.hero().seek(BASE, 2.0).unwrap();
    stage.hero().set_speed(BASE, -1.0).unwrap();
    assert_eq!(fired(&mut stage, &steps.map(f32::abs)), "e|m|s|");
}

#[test]
fn turning_back_on_a_mark_does_not_fire_it_again() {
    let steps = [0.5, -0.25, 0.5, -0.5, 1.75, -0.25, 0.5];
    assert_eq!(fired(&mut marked(Wrap::Loop), &steps), "sm||m|m|mes||es");
    assert_eq!(fired(&mut marked(Wrap::Clamp), &steps), "sm||m|m|me||e");
    assert_eq!(fired(&mut marked(Wrap::PingPong), &steps), "sm||m|m|me||e");
}

#[test]
fn one_long_step_fires_every_lap() {
    assert_eq!(fired(&mut marked(Wrap::Loop), &[6.5, -4.5]), "smesmesmesm|semsemse");
    assert_eq!(fired(&mut marked(Wrap::PingPong), &[8.0]), "smemsmems");
    assert_eq!(fired(&mut marked(Wrap::Clamp), &[1e30]), "sme");
}

#[test]
fn a_huge_step_fires_a_bounded_number() {
    for wrap in [Wrap::Loop, Wrap::PingPong] {
        let count = marked(wrap).step(f32::MAX).crowd.events().len();
        assert!((512..800).contains(&count), "{count}");
    }
}

#[test]
fn steps_that_do_not_divide_the_clip_miss_none_and_double_none() {
    for (wrap, lap, laps) in [(Wrap::Loop, "sme", 50), (Wrap::PingPong, "smem", 25)] {
        // 100.2 s.
        let all = fired(&mut marked(wrap), &[1.0 / 60.0; 6012]).replace('|', "");
        assert_eq!(all, lap.repeat(laps) + "s");
    }
}

#[test]
fn a_seek_fires_nothing_that_it_jumps_over() {
    let mut stage = marked(Wrap::Loop);
    for (time, events) in [(1.0, "|"), (0.125, "|"), (21.0, "|"), (0.5, "|m")] {
        stage.hero().seek(BASE, time).unwrap();
        assert_eq!(fired(&mut stage, &[0.0, 0.25]), events);
    }
}

#[test]
fn a_clip_of_no_length_fires_once() {
    for wrap in [Wrap::Loop, Wrap::Clamp, Wrap::PingPong] {
        let mut stage = Stage::point();
        let clip = stage.slide(0.0, 0.0, 0.0);
        stage.crowd.add_event(clip, 0.0, "x").unwrap();
        stage.play(Player::new(clip, wrap));
        assert_eq!(fired(&mut stage, &[0.1, 0.1, -5.0]), "x||");
    }
}

#[test]
fn each_carries_the_weight_of_its_fade_blend_space_and_layer() {
    let mut stage = Stage::point();
    let [walk, run] = [1.0, 3.0].map(|seconds| stage.slide(0.0, 1.0, seconds));
    let step = stage.crowd.add_event(walk, 0.25, "step").unwrap();
    assert_eq!(stage.crowd.add_event(run, 0.75, "step"), Ok(step));
    let gait = BlendSpaceDef::line("gait", "speed", [(-3.0, walk), (1.0, run)]);
    let gait = stage.crowd.add_blend_space(&gait).unwrap();
    let layer = stage.crowd.add_layer(&LayerDef::overriding("upper")).unwrap();
    stage.hero().play(layer, Player::looping(walk)).unwrap();
    stage.hero().cross_fade(layer, Player::looping(gait), 4.0).unwrap();
    stage.hero().set_layer_weight(layer, 0.5, 0.0).unwrap();

    let (hero, events) = (stage.hero, stage.step(1.0).crowd.events());
    assert!(events.iter().all(|event| (event.character, event.layer) == (hero, layer)));
    let got: Vec<_> = events.iter().map(|it| (it.clip, it.time, it.weight, it.leading)).collect();
    let fading = (walk, 0.25, 3.0 / 8.0, false);
    assert_eq!(got, [fading, (walk, 0.25, 1.0 / 32.0, false), (run, 0.75, 3.0 / 32.0, true)]);
    assert_eq!(stage.hero().event_count(step), Ok(1));
}

#[test]
fn marks_outside_a_clip_are_refused() {
    let mut stage = Stage::point();
    let clip = stage.slide(0.0, 1.0, 1.0);
    for time in [-0.1, 1.1, f32::NAN] {
        let refused = stage.crowd.add_event(clip, time, "late");
        assert!(matches!(refused, Err(CrowdError::EventOutsideClip { .. })));
    }
    assert!(stage.crowd.find_event("late").is_err());
}
