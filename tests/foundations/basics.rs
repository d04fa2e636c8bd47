//! Maths, rows, back ends and the layout of the sources.

use std::collections::BTreeSet;
use std::f32::consts::{FRAC_PI_2, PI};

use crate::common::assert_close;
use phalanx::math::{Affine, Mat4, Quat, Random, Rotor3, Transform, Vec3};
use phalanx::{Backend, BackendError, Executor, Rows};

#[track_caller]
fn assert_same_turn(got: Quat, want: Quat) {
    assert!((got.dot(want).abs() - 1.0).abs() < 1e-6, "{got:?} is not {want:?}");
}

#[test]
fn rotations_are_right_handed_and_agree_with_rotors() {
    let (x, y, z) = (Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z());
    let turns = [Quat::from_rotation_x, Quat::from_rotation_y, Quat::from_rotation_z];
    for (turn, (from, to)) in
        turns.map(|turn| turn(FRAC_PI_2)).into_iter().zip([(y, z), (z, x), (x, y)])
    {
        let by_matrix = Transform::from_rotation(turn).to_affine().transform_vector(from);
        for got in [turn * from, Rotor3::from(turn) * from, by_matrix] {
            assert_close(got.as_slice(), to.as_slice(), 1e-6);
        }
        assert_eq!(Quat::from(Rotor3::from(turn)), turn);
        assert_eq!(Quat::from(mint::Quaternion::from(turn)), turn);
    }
}

#[test]
fn half_turns_survive_a_matrix() {
    for axis in
        [[1.0, 1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, -1.0], [0.0, 0.0, 1.0], [1.0, 2.0, -3.0]]
    {
        let turn = Quat::from_axis_angle(axis.into(), PI);
        let back = Transform::from_rotation(turn).to_affine().to_transform().unwrap();
        assert_same_turn(back.rotation, turn);
    }
}

#[test]
fn a_turn_between_directions_exists_also_when_they_are_opposite_or_zero() {
    let slanted = Vec3::new(1.0, 2.0, 3.0).normalized();
    for from in [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z(), slanted] {
        for to in [-from, from, slanted] {
            let turned = Quat::from_rotation_between(from * 3.0, to) * from;
            assert_close(turned.as_slice(), to.as_slice(), 1e-6);
        }
        assert_eq!(Quat::from_rotation_between(from, Vec3::zero()), Quat::IDENTITY);
    }
}

#[test]
fn slerp_is_even_and_handles_equal_and_negated_ends() {
    let turn = Quat::from_rotation_y(2.0);
    assert_same_turn(Quat::IDENTITY.slerp(-turn, 0.25), Quat::from_rotation_y(0.5));
    assert_same_turn(turn.slerp(turn, 0.3), turn);
    assert_same_turn(turn * turn.inverse(), Quat::IDENTITY);
}

#[test]
fn an_inverse_undoes_a_matrix_unless_it_flattens() {
    let turn = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_x(1.0));
    let sheared =
        Transform::IDENTITY.with_scale(Vec3::new(-2.0, 1.0, 0.5)).to_affine() * turn.into();
    let identity = sheared * sheared.inverse().unwrap();
    assert_close(identity.rows().as_flattened(), Affine::IDENTITY.rows().as_flattened(), 1e-6);
    assert_eq!(sheared.to_transform(), None);
    assert_eq!(Affine::from(Mat4::from(sheared)), sheared);
    assert_eq!(turn.with_scale(Vec3::new(1.0, 0.0, 1.0)).to_affine().inverse(), None);
}

#[test]
fn the_lowest_free_row_is_reused_first() {
    let (mut rows, mut random) = (Rows::new(), Random::new(1));
    let (mut alive, mut free) = (Vec::new(), BTreeSet::new());
    for step in 0..60_000 {
        let growing = step / 10_000 % 2 == 0;
        if alive.is_empty() || random.below(10) < if growing { 8 } else { 3 } {
            let want = free.pop_first().unwrap_or(rows.row_count());
            alive.push(rows.spawn());
            assert_eq!(alive.last().unwrap().row(), want);
        } else {
            let handle = alive.swap_remove(random.below(alive.len()));
            free.insert(rows.despawn(handle).unwrap());
            assert!(!rows.contains(handle));
        }
    }
    alive.sort();
    assert_eq!(rows.handles().collect::<Vec<_>>(), alive);
    assert_eq!(rows.alive_count(), alive.len());
}

#[test]
fn the_best_backend_is_the_default_and_a_missing_one_is_refused() {
    assert_eq!(Some(Executor::default().backend()), Backend::available().last());
    for name in ["portable", "AVX2", "avx512"] {
        let backend: Backend = name.parse().unwrap();
        let present = Backend::available().any(|available| available == backend);
        let want = if present { Ok(backend) } else { Err(BackendError::Unsupported(backend)) };
        assert_eq!(Executor::serial().with_backend(backend).map(|forced| forced.backend()), want);
    }
    assert_eq!("neon".parse::<Backend>(), Err(BackendError::Unknown("neon".into())));
}

#[test]
fn random_numbers_are_splitmix64_and_can_be_reached_by_their_counter() {
    let mut random = Random::new(0);
    assert_eq!([random.bits(), random.bits()], [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
    assert_eq!(random, Random::at(0, 0, 2));
    assert_ne!(Random::at(0, 1, 0).bits(), Random::at(1, 0, 0).bits());
}
