//! A restored crowd is the one that was saved.

use phalanx::animation::*;
use phalanx::math::{Aabb, Affine, Vec3};
use phalanx::snapshot::{Persist, Snapshot};
use phalanx::spatial::Ray;
use phalanx::{Backend, Executor};

use crate::allocations::bytes_owned;
use crate::cast::*;

#[test]
fn a_restored_crowd_continues_as_the_first_did() {
    let executor = Executor::serial();
    for seed in 0..4 {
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
