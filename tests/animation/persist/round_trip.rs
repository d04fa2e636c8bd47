//! A restored crowd is the one that was saved.

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Vec3};
use phalanx::snapshot::{Persist, Snapshot};
use phalanx::spatial::Ray;

use crate::allocations::{bytes_owned, steady_allocations};
use crate::common::same_everywhere;
use crate::persist::cast::*;

#[test]
fn a_restored_crowd_continues_as_the_first_did() {
    let executor = Executor::serial();
    for seed in 0..2 {
        let mut first = busy(20, seed);
        let (bytes, seen) = (save(&first), looks(&mut first, &executor));
        let later = Dice(9).play(&mut first, 8, &executor);
        for mut crowd in [Cast::default().crowd(), busy(3, 7), busy(70, 8), first.clone()] {
            restore(&mut crowd, &bytes).unwrap();
            assert!(crowd.events().is_empty());
            assert!(save(&crowd) == bytes);
            assert_eq!(looks(&mut crowd, &executor), seen);
            assert_eq!(Dice(9).play(&mut crowd, 8, &executor), later);
            assert!(save(&crowd) == save(&first));
        }
    }
}

#[test]
fn heap_bytes_are_what_dropping_a_crowd_frees() {
    let (mut crowd, executor) = (busy(70, 1), Executor::serial());
    let options = PaletteOptions::default().with_placement(Placement::Packed);
    let mut palettes = vec![0.0; crowd.palette_len(&options).unwrap()];
    crowd.write_palettes(&options, &mut palettes, &executor).unwrap();
    let rays = [Ray::new(Vec3::unit_y(), Vec3::unit_x()); 20];
    crowd.cast_rays(&rays, &mut [None; 20], &executor).unwrap();
    let clips = (0..6).map(|clip| crowd.clip(ClipId::from_index(clip)).unwrap().clone());
    let _shared = (crowd.skeleton().clone(), clips.collect::<Vec<_>>());
    assert_eq!(crowd.heap_bytes(), bytes_owned(crowd));
}

#[test]
fn bytes_are_the_same_on_every_back_end_and_thread_count() {
    same_everywhere(|executor| {
        let mut crowd = busy(10, 2);
        Dice(3).play(&mut crowd, 3, executor);
        save(&crowd)
    });
}

#[test]
fn equal_states_give_equal_bytes_whatever_led_to_them() {
    let saved = |detours: bool| {
        let mut crowd = Crowd::new(skeleton_of(0.4));
        let clip = Clip::bake(crowd.skeleton(), &sway("walk", 0.3), &BakeOptions::default());
        let walk = Player::looping(crowd.add_clip(clip.unwrap()).unwrap());
        let [gone, kept] = [(); 2].map(|()| crowd.spawn(Affine::IDENTITY, walk).unwrap());
        let mut character = crowd.character(kept).unwrap();
        character.cross_fade(LayerId::BASE, walk.at(0.5), f32::from(detours)).unwrap();
        character.play(LayerId::BASE, walk).unwrap();
        if detours {
            for who in [gone, kept] {
                crowd.override_joint(who, 1, Affine::IDENTITY, 1.0).unwrap();
                crowd.set_root_motion(who, RootMotion::Report).unwrap();
                crowd.set_detail(who, Detail::every(3)).unwrap();
            }
            crowd.character(gone).unwrap().fade_out(LayerId::BASE, 1.0).unwrap();
            crowd.clear_overrides(kept).unwrap();
            crowd.set_root_motion(kept, RootMotion::Apply).unwrap();
            crowd.set_detail(kept, Detail::FULL).unwrap();
        }
        crowd.despawn(gone).unwrap();
        crowd.advance(0.1, &Executor::serial()).unwrap();
        save(&crowd)
    };
    assert!(saved(true) == saved(false));
}

#[test]
fn the_state_hash_leaves_out_detail_and_history() {
    let mut crowds = [(); 2].map(|()| busy(10, 3));
    for who in crowds[0].rows().handles().collect::<Vec<_>>() {
        crowds[0].set_detail(who, Detail::every(5)).unwrap();
    }
    crowds[0].set_history(0).unwrap();
    crowds.iter_mut().for_each(|crowd| crowd.advance(0.1, &Executor::serial()).unwrap());
    assert!(save(&crowds[0]) != save(&crowds[1]));
    assert_eq!(state_hash(&crowds[0]), state_hash(&crowds[1]));
}

#[test]
fn a_comparison_names_the_character_and_the_field() {
    let mut crowd = busy(10, 4);
    let (before, who) = (save(&crowd), crowd.rows().handles().nth(4).unwrap());
    let side = crowd.find_parameter("side").unwrap();
    crowd.character(who).unwrap().set_parameter(side, 7.0).unwrap();
    let after = save(&crowd);
    let [before, after] = [&before, &after].map(|bytes| Snapshot::open(bytes).unwrap());
    let difference = before.first_difference(&after).unwrap();
    assert_eq!((difference.handle, &*difference.field), (Some(who), "/parameters/side/value"));
}

#[test]
fn packed_places_are_given_out_afresh_with_the_same_matrices() {
    let options = PaletteOptions::default().with_placement(Placement::Packed);
    let matrices = |crowd: &mut Crowd| {
        let mut palettes = vec![0.0; crowd.palette_len(&options).unwrap()];
        crowd.rewrite_palettes(&options, &mut palettes, &Executor::serial()).unwrap();
        let places: Vec<_> = palettes.chunks(crowd.palette_stride(&options).unwrap()).collect();
        let own = |who| Some(places[crowd.packed_place(who).unwrap()?].to_vec());
        crowd.rows().handles().map(own).collect::<Vec<_>>()
    };
    let (mut first, mut dirty) = (busy(20, 5), busy(40, 6));
    matrices(&mut first);
    matrices(&mut dirty);
    Dice(1).play(&mut first, 5, &Executor::serial());
    restore(&mut dirty, &save(&first)).unwrap();
    assert_eq!(matrices(&mut dirty), matrices(&mut first));
}

#[test]
fn a_blank_restore_gives_a_new_crowd() {
    let mut crowds = [busy(10, 5), Cast::default().crowd()];
    crowds[0].restore_blank();
    assert!(save(&crowds[0]) == save(&crowds[1]));
    let [blank, new] = crowds.map(|mut crowd| {
        (0..20).for_each(|seed| _ = Dice(seed).spawn(&mut crowd));
        Dice(1).play(&mut crowd, 4, &Executor::serial())
    });
    assert_eq!(blank, new);
}

#[test]
fn saving_and_the_frame_after_a_restore_allocate_nothing() {
    let (mut crowd, executor) = (busy(20, 6), Executor::serial());
    let (bytes, mut again) = (save(&crowd), Vec::new());
    let from = Snapshot::open(&bytes).unwrap().root();
    let options = PaletteOptions::default().with_placement(Placement::Packed);
    let mut palettes = vec![0.0; crowd.palette_len(&PaletteOptions::default()).unwrap()];
    let (ray, nobody) = (Ray::new(Vec3::unit_y(), Vec3::unit_x()), phalanx::Handle::NONE);
    let mut allocations = |with_frame: bool| {
        steady_allocations(1, || {
            crowd.restore(from).unwrap();
            if with_frame {
                crowd.update(0.1, &options, &mut palettes, &executor).unwrap();
                crowd.record();
                crowd.cast_ray_back(&ray, HISTORY, nobody).unwrap();
                Snapshot::write(&mut again, |out| crowd.save(out));
            }
        })
    };
    assert_eq!(allocations(true), allocations(false));
}
