//! Random crowds and calls, against the oracle.

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Random, Vec3};
use proptest::prelude::*;

use crate::common::seeded;
use crate::playback::cast::{self, Call, Cast, JOINTS, LAYERS, LIMBS, LOOK};
use crate::playback::oracle::math::{self, Matrix, assert_agree, matrix, wide};
use crate::playback::oracle::{Actor, Fired, ik};
use crate::playback::stage::joints;

const ROWS: usize = 9;

#[track_caller]
fn assert_poses_agree(got: &[Affine], want: &[Matrix]) {
    assert_eq!(got.len(), want.len());
    for (&got, want) in got.iter().zip(want) {
        assert_agree(matrix(got).as_flattened(), want.as_flattened(), 3e-3);
    }
}

/// The order among the clips of a blend space is not promised.
fn assert_events_agree(mut got: Vec<&ClipEvent>, mut want: Vec<Fired>) {
    got.sort_by_key(|it| (it.layer.index(), it.clip.index()));
    want.sort_by_key(|it| (it.layer, it.clip));
    let got_kinds = got.iter().map(|it| (it.layer.index(), it.clip.index(), it.event, it.leading));
    let want_kinds = want.iter().map(|it| (it.layer, it.clip, it.event, it.leading));
    assert_eq!(got_kinds.collect::<Vec<_>>(), want_kinds.collect::<Vec<_>>());
    for (got, want) in got.iter().zip(want) {
        assert_agree(&[got.weight.into()], &[want.weight], 1e-4);
    }
}

/// Characters in random poses, and those poses.
fn posed(random: &mut Random) -> (Crowd, Vec<Affine>) {
    let mut crowd = Cast::new(random).crowd;
    for _ in 0..40 {
        crowd.spawn(cast::root(random), cast::player(random)).unwrap();
    }
    let worlds = joints(&mut crowd, &Executor::serial());
    (crowd, worlds)
}

/// Model space's Z at rest, in a joint's own space.
fn forward_of(skeleton: &Skeleton, joint: usize) -> math::Vector {
    let mut rest = [Affine::IDENTITY; JOINTS];
    skeleton.local_to_model(skeleton.rest_pose(), &mut rest).unwrap();
    wide(rest[joint].inverse().unwrap().transform_vector(Vec3::unit_z()))
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn playback_events_root_motion_and_poses_agree(seed: u64) {
        let random = &mut Random::new(seed);
        let cast = Cast::new(random);
        let mut crowd = cast.crowd.clone();
        let mut actors = [(); ROWS].map(|()| {
            let root = cast::root(random).to_affine();
            (crowd.spawn(root, Playback::REST).unwrap(), Actor::new(&cast, matrix(root)))
        });
        let stride = crowd.skeleton().rest_morph_weights().len();
        let mut morphs = vec![0.0; stride * ROWS];
        for _ in 0..30 {
            for (handle, actor) in &mut actors {
                for _ in 0..random.below(4) {
                    actor.call(cast::call(random, crowd.character(*handle).unwrap()));
                }
                // With the same cycle, a step back and forth could end within rounding of a mark.
                for index in 0..2 {
                    let value = random.real(-1.2, 1.2);
                    let mut character = crowd.character(*handle).unwrap();
                    character.set_parameter(ParameterId::from_index(index), value).unwrap();
                    actor.call((0, Call::Parameter(index, value)));
                }
            }
            let dt = cast::dt(random);
            crowd.advance(dt, &Executor::serial()).unwrap();
            crowd.write_morph_weights(&mut morphs).unwrap();
            let worlds = joints(&mut crowd, &Executor::serial());
            for (row, (handle, actor)) in actors.iter_mut().enumerate() {
                let (fired, travel) = actor.advance(dt.into());
                let events = crowd.events().iter().filter(|event| event.character == *handle);
                assert_events_agree(events.collect(), fired);
                let Motion { translation: by, turn } = crowd.root_motion(*handle).unwrap();
                assert_agree(&wide([by.x, by.y, by.z, turn]), &travel, 1e-4);
                let (want, want_morphs) = actor.pose();
                assert_poses_agree(&worlds[row * JOINTS..][..JOINTS], &want);
                let got: Vec<_> = morphs[row * stride..][..stride].iter().map(|&it| it.into()).collect();
                assert_agree(&got, &want_morphs, 1e-4);
                let character = crowd.character(*handle).unwrap();
                for layer in 0..LAYERS {
                    let playback = character.playback(LayerId::from_index(layer)).unwrap();
                    let moved = playback.current().is_none_or(|player| player.speed() * dt != 0.0);
                    prop_assert!(!moved || playback.is_finished() == actor.has_reached_an_end(layer));
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn limbs_agree(seed: u64) {
        let random = &mut Random::new(seed);
        let (mut crowd, animated) = posed(random);
        let skeleton = crowd.skeleton().clone();
        let mut wanted = Vec::new();
        for (row, animated) in animated.chunks(JOINTS).enumerate() {
            let mut want: Vec<_> = animated.iter().copied().map(matrix).collect();
            for (chain, limb) in LIMBS.into_iter().enumerate() {
                let [start, middle, end] = limb.map(|joint| want[joint][3]);
                let [upper, lower] = [(middle, start), (end, middle)].map(|(a, b)| math::unit(math::minus(a, b)));
                let bend = math::direction(want[limb[0]], forward_of(&skeleton, limb[0]));
                let sides = [lower, bend].map(|way| math::cross(upper, way));
                if math::length(sides[0]) < 0.3 || math::dot(sides[0], sides[1]) > 0.0 {
                    continue;
                }
                let near = |random: &mut Random| animated[limb[0]].translation() + cast::vector(random, 0.6);
                let (target, pole) = (near(random), random.chance(0.6).then(|| near(random)));
                let goal = Goal::at(target).with_weight(random.real(0.0, 2.0));
                let whole = pole.map_or(goal, |pole| goal.with_pole(pole));
                crowd.characters().at(row).set_goal(IkId::from_index(chain), whole).unwrap();
                let goal = (wide(target), pole.map(wide), goal.weight().into());
                ik::two_bone(&skeleton, &mut want, (limb, chain == 1), goal);
            }
            wanted.extend(want);
        }
        let got = joints(&mut crowd, &Executor::serial());
        prop_assert!(got != animated, "no limb was bent enough");
        assert_poses_agree(&got, &wanted);
    }

    #[test]
    fn looks_agree(seed: u64) {
        let random = &mut Random::new(seed);
        let (mut crowd, animated) = posed(random);
        let forward = forward_of(crowd.skeleton(), LOOK[2].0);
        let mut wanted: Vec<_> = animated.into_iter().map(matrix).collect();
        for (row, want) in wanted.chunks_mut(JOINTS).enumerate() {
            let target = cast::vector(random, 4.0);
            crowd.characters().at(row).set_goal(IkId::from_index(2), Goal::at(target)).unwrap();
            let up = wide(crowd.roots()[row].columns()[1]);
            ik::look_at(crowd.skeleton(), want, (&LOOK, forward), (wide(target), up));
        }
        assert_poses_agree(&joints(&mut crowd, &Executor::serial()), &wanted);
    }
}
