//! Parameters, weights, events and looks.

use super::*;

#[test]
fn parameters_and_weights_come_from_expressions() {
    let mut actor = Actor::new(
        "<Sequence>
          <SetBlendParameter parameter='pace' value='speed * 0.5'/>
          <SetLayerWeight layer='upper' value='alarm ? 1 : speed / 6' fade='0.5'/>
        </Sequence>",
    );
    let pace = actor.crowd.find_parameter("pace").unwrap();
    assert_eq!(actor.frames(1), "S");
    assert_eq!(actor.character().parameter(pace), Ok(1.5));
    assert_eq!(actor.character().layer_weight(UPPER), Ok(0.75));
    actor.frame();
    assert_eq!(actor.character().layer_weight(UPPER), Ok(0.5));
}

#[test]
fn a_wait_sees_each_event_once_however_seldom_it_thinks() {
    // The steps come in the third frame's advance, and in every fourth after it.
    for (interval, want) in [(1, "RRRSRRRSRRRS"), (3, "RRRSSSRRRSSS")] {
        let mut actor = Actor::new(
            "<Sequence><PlayClip clip='walk'/><WaitForAnimationEvent event='step'/></Sequence>",
        );
        actor.agents.set_interval(actor.who, interval).unwrap();
        assert_eq!(actor.frames(12), want);
    }
}

#[test]
fn a_loop_of_waits_misses_nothing_between_two_thoughts() {
    let mut actor = Actor::new(
        "<Sequence><PlayClip clip='walk'/><WaitForAnimationEvent event='step'/></Sequence>",
    );
    actor.agents.set_interval(actor.who, 4).unwrap();
    assert_eq!(actor.frames(13), "RRRRSSSSSSSSS");
}

#[test]
fn a_wait_ignores_events_from_before_it() {
    let mut actor = Actor::new(
        "<Sequence>
          <PlayClip clip='walk'/><Wait seconds='1'/><WaitForAnimationEvent event='step'/>
        </Sequence>",
    );
    assert_eq!(actor.frames(8), "RRRRRRRS");
}

#[test]
fn a_look_turns_the_head_follows_its_target_and_lets_go_when_halted() {
    let look =
        "<LookAtTarget chain='gaze' target='enemy + vec3(0, 1, 0)' fade='0' fade_out='0.5'/>";
    let mut actor = Actor::new(&on_alarm("<AlwaysSuccess/>", look));
    let head = actor.crowd.add_socket("head", 1, Affine::IDENTITY).unwrap();
    for enemy in [Vec3::unit_x(), -Vec3::unit_x()] {
        actor.set("enemy", enemy * 5.0);
        assert_eq!(actor.frames(1), "R");
        let forward = actor.crowd.socket(head, actor.who).unwrap().columns()[2];
        common::assert_close(forward.as_slice(), enemy.as_slice(), 1e-4);
    }
    actor.set("alarm", true);
    for weight in [0.5, 0.0] {
        actor.frame();
        assert_eq!(actor.character().goal(GAZE).unwrap().weight(), weight);
    }
}

#[test]
fn a_halted_look_spares_another_at_the_same_target() {
    let look = "<LookAtTarget chain='gaze' target='1;2;3' fade='0' fade_out='0'/>";
    let mut actor = Actor::new(&on_alarm(look, look));
    actor.frame();
    actor.set("alarm", true);
    actor.frame();
    assert_eq!(actor.character().goal(GAZE), Ok(Goal::at(Vec3::new(1.0, 2.0, 3.0))));
}

#[test]
fn a_part_is_put_on_and_taken_off() {
    let mut actor = Actor::new("<WearPart part='hat' value='{alarm}'/>");
    for worn in [false, true] {
        actor.set("alarm", worn);
        assert_eq!(actor.frames(1), "S");
        assert_eq!(actor.crowd.characters().at(0).wears(PartId::from_index(0)), Ok(worn));
    }
}
