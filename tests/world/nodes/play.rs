//! Playing, fading and halting.

use super::*;

#[test]
fn a_clip_that_is_waited_for_runs_to_its_end_and_then_again() {
    let mut actor = Actor::new("<PlayClip clip='punch' wait='true'/>");
    assert_eq!(actor.frames(5), "RRRRS");
    assert_eq!(actor.base(), "punch@1*1");
    assert_eq!(actor.frames(1), "R");
    assert_eq!(actor.base(), "punch@0.25*1");
}

#[test]
fn speed_is_read_on_every_tick_and_a_negative_one_starts_at_the_end() {
    let mut actor = Actor::new("<PlayClip clip='punch' wait='true' speed='speed - 4'/>");
    actor.frame();
    assert_eq!(actor.base(), "punch@0.75*1");
    actor.set("speed", 2.0f32);
    actor.frame();
    assert_eq!(actor.base(), "punch@0.25*1");
    assert_eq!(actor.frames(2), "RS");
}

#[test]
fn a_cross_fade_moves_the_weights_evenly_and_can_be_waited_for() {
    let mut actor = Actor::new(
        "<Sequence><PlayClip clip='walk'/><CrossFade clip='punch' fade='1' wait='true'/></Sequence>",
    );
    actor.frame();
    assert_eq!(actor.base(), "walk@0.25*0.75 punch@0.25*0.25");
    assert_eq!(actor.frames(4), "RRRS");
    assert_eq!(actor.base(), "punch@0.25*1");
}

#[test]
fn a_node_that_is_entered_on_every_thought_starts_its_clip_once() {
    let nodes = [
        ("<PlayClip clip='walk'/>", "walk@0.5*1"),
        ("<PlayClip clip='walk' wrap='clamp'/>", "walk@1*1"),
        ("<CrossFade clip='walk' fade='3' wrap='clamp'/>", "walk@1*0.5"),
        ("<FadeOut fade='3'/>", "idle@0.5*0.5"),
    ];
    for (node, want) in nodes {
        for interval in [1, 2] {
            let tree = format!("<ReactiveSequence>{node}<Wait seconds='99'/></ReactiveSequence>");
            let mut actor = Actor::new(&tree);
            actor.agents.set_interval(actor.who, interval).unwrap();
            actor.frames(6);
            let base = actor.base();
            let (player, weight) = base.split_once('*').unwrap();
            let (want_player, want_weight) = want.split_once('*').unwrap();
            assert_eq!(player, want_player, "{node} x{interval}");
            common::assert_close(&[weight.parse().unwrap()], &[want_weight.parse().unwrap()], 1e-6);
        }
    }
}

#[test]
fn a_pause_does_not_restart_a_clip() {
    let mut actor = Actor::new("<PlayClip clip='punch' wrap='clamp'/>");
    actor.frame();
    actor.agents.pause(actor.who, actor.crowd.characters(), &()).unwrap();
    actor.frame();
    actor.agents.resume(actor.who, actor.crowd.characters(), &()).unwrap();
    actor.frame();
    assert_eq!(actor.base(), "punch@0.75*1");
}

#[test]
fn coming_back_later_restarts_a_clamped_clip_but_not_a_loop() {
    for (wrap, want) in [("clamp", "punch@0.25*1"), ("loop", "punch@0.75*1")] {
        let play = format!("<PlayClip clip='punch' wrap='{wrap}'/>");
        let mut actor = Actor::new(&format!("<Sequence>{play}<Wait seconds='0.25'/></Sequence>"));
        assert_eq!(actor.frames(3), "RSR");
        assert_eq!(actor.base(), want);
    }
}

#[test]
fn a_halt_fades_the_base_to_idle_and_an_upper_layer_to_nothing() {
    let layers = [
        ("base", LayerId::BASE, "punch@0.5*0.5 idle@0.25*0.5", "idle@0.5*1"),
        ("upper", UPPER, "punch@0.5*0.5", ""),
    ];
    for (name, layer, halfway, after) in layers {
        let play = format!("<PlayClip clip='punch' layer='{name}' wait='true' fade_out='0.5'/>");
        let mut actor = Actor::new(&on_alarm("<AlwaysSuccess/>", &play));
        actor.frame();
        actor.set("alarm", true);
        actor.frame();
        assert_eq!(actor.playing(layer), halfway);
        actor.frame();
        assert_eq!(actor.playing(layer), after);
    }
}

#[test]
fn a_halt_spares_what_another_node_has_started_even_the_same_clip() {
    let cases = [
        ("clip='walk'", "clip='punch'", "walk@0.5*1"),
        ("clip='punch'", "clip='punch'", "punch@0.5*1"),
        ("clip='walk' wrap='loop'", "clip='walk' wrap='loop'", "walk@0.75*1"),
    ];
    for (urgent, calm, want) in cases {
        let [urgent, calm] = [urgent, calm].map(|ports| format!("<PlayClip {ports} wait='true'/>"));
        let mut actor = Actor::new(&on_alarm(&urgent, &calm));
        actor.frame();
        actor.set("alarm", true);
        assert_eq!(actor.frames(2), "RR");
        assert_eq!(actor.base(), want);
    }
}

#[test]
fn a_node_whose_layer_the_host_takes_fails_and_leaves_it() {
    let mut actor = Actor::new("<PlayClip clip='punch' wait='true'/>");
    actor.frame();
    let punch = Player::clamped(actor.crowd.find_clip("punch").unwrap());
    actor.character().play(LayerId::BASE, punch).unwrap();
    assert_eq!(actor.frames(1), "F");
    assert_eq!(actor.base(), "punch@0.25*1");
}

#[test]
fn a_node_still_owns_its_clip_after_its_fade_is_over() {
    let play = "<PlayClip clip='walk' wrap='loop' wait='true' fade='0.25' fade_out='0'/>";
    let mut actor = Actor::new(&on_alarm("<AlwaysSuccess/>", play));
    assert_eq!(actor.frames(3), "RRR");
    actor.set("alarm", true);
    actor.frame();
    assert_eq!(actor.base(), "idle@0.25*1");
}

#[test]
fn a_slow_thinker_sees_the_end_of_its_clip_at_its_next_thought() {
    let mut actor = Actor::new("<PlayClip clip='punch' wait='true'/>");
    actor.agents.set_interval(actor.who, 3).unwrap();
    assert_eq!(actor.frames(7), "RRRRRRS");
}

#[test]
fn an_interrupted_branch_fades_what_it_left_on_an_upper_layer_only() {
    let left =
        "<PlayClip clip='walk'/><PlayClip clip='punch' layer='upper' wrap='clamp' fade_out='0'/>
        <Wait seconds='9'/>";
    let calm = "<ScriptCondition code='!alarm'/>";
    for root in [
        on_alarm("<Wait seconds='9'/>", &format!("<Sequence>{left}</Sequence>")),
        format!("<ReactiveSequence>{calm}{left}</ReactiveSequence>"),
        format!("<Sequence _abort='self'>{calm}{left}</Sequence>"),
    ] {
        let mut actor = Actor::new(&root);
        actor.frames(6);
        assert_eq!(actor.playing(UPPER), "punch@1*1");
        actor.set("alarm", true);
        actor.frames(2);
        assert_eq!((&*actor.playing(UPPER), &actor.base()[..4]), ("", "walk"), "{root}");
    }
    let taken =
        on_alarm("<PlayClip clip='walk' layer='upper'/>", &format!("<Sequence>{left}</Sequence>"));
    let mut actor = Actor::new(&taken);
    actor.frame();
    actor.set("alarm", true);
    actor.frames(2);
    assert_eq!(actor.playing(UPPER), "walk@0.5*1");
}

#[test]
fn a_held_clip_plays_once_however_often_its_node_is_entered_or_halted() {
    for root in [
        "<PlayClip clip='punch' wrap='hold' wait='true'/>",
        "<Sequence><PlayClip clip='punch' wrap='hold'/><Wait seconds='1'/></Sequence>",
        "<Timeout msec='400'><PlayClip clip='punch' wrap='hold' wait='true'/></Timeout>",
    ] {
        let mut actor = Actor::new(root);
        actor.frames(4);
        for _ in 0..12 {
            actor.frame();
            assert_eq!(actor.base(), "punch@1*1", "{root}");
        }
    }
}
