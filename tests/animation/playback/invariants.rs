//! What must hold bit for bit, with every feature mixed.

use std::ops::Range;

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Random};
use proptest::prelude::*;

use crate::allocations::steady_allocations;
use crate::common::{bits, same_everywhere, seeded};
use crate::playback::cast::{self, Cast, JOINTS};
use crate::playback::stage::{all_joints, assert_alike, joints};

/// Some parts of an endless play. What each part does depends only on the seed and its number.
#[derive(Clone)]
struct Play {
    crowd: Crowd,
    seed: u64,
    parts: Range<u64>,
    frame: u64,
}

impl Play {
    fn new(seed: u64, parts: Range<u64>) -> Self {
        let crowd = Cast::new(&mut Random::new(seed)).crowd;
        Self { crowd, seed, parts: 0..0, frame: 0 }.with_parts(parts)
    }

    fn with_parts(mut self, parts: Range<u64>) -> Self {
        for part in parts.clone() {
            let random = &mut Random::at(self.seed, part, 0);
            self.crowd.spawn(cast::root(random), cast::player(random)).unwrap();
        }
        Self { parts, ..self }
    }

    fn step(&mut self, executor: &Executor) {
        self.frame += 1;
        let characters: Vec<_> = self.crowd.rows().handles().collect();
        for (part, character) in self.parts.clone().zip(characters) {
            let random = &mut Random::at(self.seed, part, self.frame << 16);
            cast::direct(random, &mut self.crowd, character);
        }
        let dt = cast::dt(&mut Random::at(self.seed, u64::MAX, self.frame));
        self.crowd.advance(dt, executor).unwrap();
    }

    fn change_some_details(&mut self, random: &mut Random) {
        for character in self.crowd.rows().handles().collect::<Vec<_>>() {
            if random.chance(0.3) {
                self.crowd.set_detail(character, cast::detail(random)).unwrap();
            }
        }
    }

    fn sockets(&mut self, joint: usize, pose: Pose, executor: &Executor) -> Vec<Affine> {
        let mut worlds = vec![Affine::IDENTITY; self.crowd.rows().row_count()];
        self.crowd.write_sockets(SocketId::from_index(joint), pose, &mut worlds, executor).unwrap();
        worlds
    }
}

fn bits_of(matrices: &[Affine]) -> Vec<u32> {
    bits(bytemuck::cast_slice(matrices))
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn a_character_has_the_same_bits_alone_as_in_any_company(seed: u64) {
        let (empty, executor) = (Play::new(seed, 0..0), Executor::serial());
        let mut company = empty.clone().with_parts(0..40);
        let mut loners = [0, 7, 15, 16, 23, 39].map(|part| empty.clone().with_parts(part..part + 1));
        for _ in 0..10 {
            company.step(&executor);
            let together = joints(&mut company.crowd, &executor);
            prop_assert!(together.iter().all(Affine::is_finite));
            for alone in &mut loners {
                alone.step(&executor);
                let got = &together[alone.parts.start as usize * JOINTS..][..JOINTS];
                prop_assert_eq!(bits_of(got), bits_of(&joints(&mut alone.crowd, &executor)));
            }
        }
    }

    #[test]
    fn no_level_of_detail_changes_time_events_motion_or_sockets(seed: u64) {
        let (random, executor) = (&mut Random::new(seed), Executor::serial());
        let mut full = Play::new(seed, 0..20);
        let mut mixed = full.clone();
        for _ in 0..10 {
            mixed.change_some_details(random);
            let [want, _] = [&mut full, &mut mixed].map(|play| {
                play.step(&executor);
                joints(&mut play.crowd, &executor)
            });
            prop_assert_eq!(mixed.crowd.playbacks(), full.crowd.playbacks());
            prop_assert_eq!(mixed.crowd.events(), full.crowd.events());
            prop_assert_eq!(mixed.crowd.roots(), full.crowd.roots());
            for joint in 0..JOINTS {
                let want: Vec<_> = want.iter().copied().skip(joint).step_by(JOINTS).collect();
                prop_assert_eq!(mixed.sockets(joint, Pose::Current, &executor), want);
            }
        }
    }

    #[test]
    fn what_was_drawn_can_be_made_again(seed: u64) {
        let (random, executor) = (&mut Random::new(seed), Executor::serial());
        let mut play = Play::new(seed, 0..30);
        let mut kept = vec![Affine::IDENTITY; 30 * JOINTS];
        let packed = all_joints().with_placement(Placement::Packed);
        for frame in 0..JOINTS {
            play.change_some_details(random);
            play.step(&executor);
            let floats = bytemuck::cast_slice_mut(&mut kept);
            play.crowd.write_palettes(&all_joints(), floats, &executor).unwrap();
            let drawn = play.sockets(frame, Pose::Drawn, &executor);
            let mut again = vec![Affine::IDENTITY; play.crowd.palette_len(&packed).unwrap() / 12];
            let floats = bytemuck::cast_slice_mut(&mut again);
            play.crowd.rewrite_palettes(&packed, floats, &executor).unwrap();
            for character in play.crowd.rows().handles() {
                let place = play.crowd.packed_place(character).unwrap();
                prop_assert_eq!(place.is_none(), play.crowd.detail(character)?.interval() == 0);
                let Some(place) = place else { continue };
                let want = &kept[character.row() * JOINTS..][..JOINTS];
                prop_assert_eq!(bits_of(&again[place * JOINTS..][..JOINTS]), bits_of(want));
                assert_alike(drawn[character.row()], want[frame]);
            }
        }
    }
}

#[test]
fn any_finite_step_leaves_a_finite_pose_and_others_are_refused() {
    let (mut play, executor) = (Play::new(3, 0..20), Executor::serial());
    let characters: Vec<_> = play.crowd.rows().handles().collect();
    for character in characters {
        play.crowd.set_root_motion(character, RootMotion::Report).unwrap();
    }
    for dt in [1e-42, 1e9, -1e20, 1e30, f32::MAX, f32::MIN] {
        play.step(&executor);
        play.crowd.advance(dt, &executor).unwrap();
        assert!(joints(&mut play.crowd, &executor).iter().all(Affine::is_finite), "{dt}");
    }
    for dt in [f32::NAN, f32::INFINITY] {
        assert!(matches!(play.crowd.advance(dt, &executor), Err(CrowdError::BadTimeStep { .. })));
    }
}

#[test]
fn every_backend_and_thread_count_gives_the_same_bits() {
    let (mut play, random) = (Play::new(1, 0..200), &mut Random::new(1));
    for _ in 0..6 {
        play.step(&Executor::serial());
        play.change_some_details(random);
    }
    same_everywhere(|executor| {
        let mut play = play.clone();
        [(); 2].map(|()| {
            play.step(executor);
            let sockets = play.sockets(8, Pose::Current, executor);
            [joints(&mut play.crowd, executor), sockets].map(|matrices| bits_of(&matrices))
        })
    });
}

#[test]
fn a_crowd_that_threads_advance_has_the_same_events_and_roots() {
    let play = Play::new(2, 0..2200);
    same_everywhere(|executor| {
        let mut crowd = play.crowd.clone();
        crowd.advance(0.75, executor).unwrap();
        (crowd.events().to_vec(), bits_of(crowd.roots()))
    });
}

#[test]
fn a_steady_frame_allocates_nothing() {
    for (threads, executor) in [(1, Executor::serial()), (3, Executor::rayon())] {
        let (mut play, random) = (Play::new(4, 0..70), &mut Random::new(4));
        (0..6).for_each(|_| play.step(&executor));
        play.change_some_details(random);
        // The list of events grows to the busiest frame so far.
        play.crowd.advance(40.0, &executor).unwrap();
        let (crowd, options) = (&mut play.crowd, all_joints().with_placement(Placement::Packed));
        let characters: Vec<_> = crowd.rows().handles().collect();
        let (mut floats, mut worlds) = (vec![0.0; 70 * JOINTS * 12], [Affine::IDENTITY; 70]);
        let (socket, mut frame) = (SocketId::from_index(8), 0);
        let allocations = steady_allocations(threads, || {
            for &character in &characters {
                cast::call(random, crowd.character(character).unwrap());
            }
            frame += 1;
            crowd.set_detail(characters[0], Detail::every(frame % 3)).unwrap();
            crowd
                .override_joint(characters[1], 3, cast::root(random), f32::from(frame % 2))
                .unwrap();
            crowd.update(0.05, &options, &mut floats, &executor).unwrap();
            crowd.rewrite_palettes(&options, &mut floats, &executor).unwrap();
            crowd.write_morph_weights(&mut floats).unwrap();
            crowd.write_sockets(socket, Pose::Drawn, &mut worlds, &executor).unwrap();
            crowd.socket(socket, characters[2]).unwrap();
        });
        assert_eq!(allocations, 0);
    }
}
