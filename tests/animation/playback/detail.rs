//! Levels of detail.

use phalanx::animation::*;
use phalanx::math::{Affine, Transform};
use phalanx::{Executor, Handle};

use crate::playback::stage::{Stage, assert_near, slide};

/// Stands where nothing was written.
const OLD: f32 = -1.0;

/// Three characters whose x is the time, plus 100 times their row.
fn three() -> (Crowd, [Handle; 3]) {
    let mut stage = Stage::point();
    let player = Player::clamped(stage.slide(0.0, 64.0, 64.0));
    stage.crowd.despawn(stage.hero).unwrap();
    let spawn = |x| stage.crowd.spawn(Transform::from_xyz(x, 0.0, 0.0), player).unwrap();
    let characters = [0.0, 100.0, 200.0].map(spawn);
    (stage.crowd, characters)
}

/// The x at each place of a new buffer, after a second.
fn frame(crowd: &mut Crowd, placement: Placement) -> Vec<f32> {
    let options = PaletteOptions::default().with_placement(placement);
    let mut floats = vec![OLD; crowd.palette_len(&options).unwrap()];
    crowd.update(1.0, &options, &mut floats, &Executor::serial()).unwrap();
    floats.chunks(12).map(|matrix| matrix[3]).collect()
}

#[test]
fn characters_take_turns_keep_their_places_and_can_be_written_again() {
    let (mut crowd, characters) = three();
    for (character, frames) in characters.into_iter().zip([2, 2, 0]) {
        crowd.set_detail(character, Detail::every(frames)).unwrap();
    }
    assert_eq!(frame(&mut crowd, Placement::ByRow), [1.0, 101.0, OLD]);
    assert_eq!(frame(&mut crowd, Placement::ByRow), [2.0, OLD, OLD]);
    assert_eq!(frame(&mut crowd, Placement::ByRow), [OLD, 103.0, OLD]);

    crowd.character(characters[0]).unwrap().play(LayerId::BASE, Playback::REST).unwrap();
    crowd.add_layer(&LayerDef::additive("late")).unwrap();
    let mut floats = [OLD; 36];
    crowd.rewrite_palettes(&PaletteOptions::default(), &mut floats, &Executor::serial()).unwrap();
    assert_eq!([floats[3], floats[15], floats[27]], [2.0, 103.0, OLD]);

    crowd.set_detail(characters[2], Detail::every(200)).unwrap();
    assert_eq!(frame(&mut crowd, Placement::ByRow), [0.0, OLD, 204.0]);
}

#[test]
fn a_turn_in_which_nothing_was_written_is_not_lost() {
    let (mut crowd, [first, ..]) = three();
    crowd.set_detail(first, Detail::every(2)).unwrap();
    frame(&mut crowd, Placement::ByRow);
    crowd.advance(1.0, &Executor::serial()).unwrap();
    assert_eq!(frame(&mut crowd, Placement::ByRow)[0], 3.0);
}

#[test]
fn packed_places_are_kept_while_shown_and_the_lowest_is_reused() {
    let (mut crowd, characters @ [first, second, third]) = three();
    let places = |crowd: &Crowd| characters.map(|one| crowd.packed_place(one).unwrap());
    crowd.set_detail(first, Detail::HIDDEN).unwrap();
    assert_eq!(frame(&mut crowd, Placement::Packed), [101.0, 201.0]);
    crowd.set_detail(second, Detail::HIDDEN).unwrap();
    assert_eq!(frame(&mut crowd, Placement::Packed), [OLD, 202.0]);
    crowd.set_detail(first, Detail::every(50)).unwrap();
    assert_eq!(frame(&mut crowd, Placement::Packed), [3.0, 203.0]);
    assert_eq!(places(&crowd), [Some(0), None, Some(1)]);

    crowd.despawn(third).unwrap();
    let newcomer = crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    assert_eq!(crowd.packed_place(newcomer), Ok(None), "it has not been written yet");
    assert_eq!(frame(&mut crowd, Placement::Packed), [OLD, 0.0]);
}

#[test]
fn joints_outside_a_set_follow_their_parents_at_rest() {
    let mut stage = Stage::chain(&[[1.0, 0.0, 0.0]; 4]);
    let clip = stage.add((0..4).map(|joint| slide(joint, 10.0, 10.0, 1.0)));
    let few = stage.crowd.add_joint_set(&JointMask::NONE.with_joint(1, 0.1)).unwrap();
    stage.play(Player::looping(clip));
    assert_near(stage.place(3), [40.0, 0.0, 0.0]);
    stage.crowd.set_detail(stage.hero, Detail::FULL.with_joints(few)).unwrap();
    assert_eq!([0, 1, 2, 3].map(|joint| stage.place(joint).x), [10.0, 20.0, 21.0, 22.0]);
}
