//! Values that can be worked out on paper.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use phalanx::animation::skinning::{Mesh, MeshDef, MorphTarget};
use phalanx::animation::{JointDef, Skeleton, SkeletonDef};
use phalanx::math::{Affine, Quat, Transform, Vec3, Vec4};

use crate::common::assert_close;
use crate::skinning::skin;

fn scale(x: f32, y: f32, z: f32) -> Affine {
    Transform::IDENTITY.with_scale(Vec3::new(x, y, z)).to_affine()
}

/// Joint `j` moves a vertex by `j` along X.
fn ladder(joints: usize) -> Vec<Affine> {
    (0..joints).map(|joint| Transform::from_xyz(joint as f32, 0.0, 0.0).to_affine()).collect()
}

/// A vertex on the plane `x + y = 1`.
fn slope() -> MeshDef {
    MeshDef::new([Vec3::unit_x()])
        .with_normals([Vec3::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0)])
        .with_tangents([Vec4::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2, 0.0, 1.0)])
}

#[track_caller]
fn assert_slope_becomes(matrix: Affine, normal: [f32; 3], tangent: [f32; 4]) {
    let out = skin(&Mesh::new(slope()).unwrap(), &[matrix], &[]);
    assert_close(out.normals[0].as_slice(), &normal, 1e-6);
    assert_close(out.tangents[0].as_slice(), &tangent, 1e-6);
}

#[test]
fn a_quarter_turn_of_a_joint_bound_at_0_1_0_takes_1_1_0_to_0_2_0() {
    let bound = Transform::from_xyz(0.0, 1.0, 0.0);
    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new("joint", None, bound));
    def.skin_all_joints();
    let inverse_bind = Skeleton::new(def).unwrap().skins()[0].inverse_binds()[0];
    let turned = bound.with_rotation(Quat::from_rotation_z(FRAC_PI_2)).to_affine();

    let def = MeshDef::new([Vec3::new(1.0, 1.0, 0.0)]).with_influences(1, [0], [1.0]);
    let out = skin(&Mesh::new(def).unwrap(), &[turned * inverse_bind], &[]);
    assert_close(out.positions[0].as_slice(), &[0.0, 2.0, 0.0], 1e-6);
}

#[test]
fn weights_are_divided_by_their_sum() {
    for sum in [0.18, 1.76, 1e-40, 3e38] {
        let def = MeshDef::new([Vec3::zero()]).with_influences(2, [0, 4], [0.25 * sum, 0.75 * sum]);
        let out = skin(&Mesh::new(def).unwrap(), &ladder(5), &[]);
        assert_close(out.positions[0].as_slice(), &[3.0, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn a_vertex_without_weight_follows_its_first_joint_unless_that_is_junk() {
    let (joints, weights) = ([3, 9999, 2, 1, u32::MAX, 1], [1.0, 0.0, 0.0, -0.0, 0.0, -1e-8]);
    let mesh = Mesh::new(MeshDef::new([Vec3::zero(); 3]).with_influences(2, joints, weights));
    let out = skin(&mesh.unwrap(), &ladder(4), &[]);
    assert_eq!(out.positions, [3.0, 2.0, 0.0].map(|x| Vec3::unit_x() * x));
}

#[test]
fn a_renderer_reads_distinct_joints_heaviest_first() {
    let def = MeshDef::new([Vec3::zero()]).with_influences(4, [777, 2, 5, 5], [0.0, 1.0, 1.0, 2.0]);
    let mesh = Mesh::new(def).unwrap();
    assert_eq!((mesh.influences_per_vertex(), mesh.joint_count()), (4, 6));
    assert_eq!(mesh.joints(), [5, 2, 0, 0]);
    assert_eq!(mesh.weights(), [0.75, 0.25, 0.0, 0.0]);
}

#[test]
fn a_rigid_mesh_follows_the_first_matrix_or_stays() {
    let mesh = Mesh::new(slope()).unwrap();
    assert_eq!(mesh.joint_count(), 0);
    assert_eq!(skin(&mesh, &[], &[]).positions, [Vec3::unit_x()]);
    assert_eq!(skin(&mesh, &ladder(4)[2..], &[]).positions, [Vec3::unit_x() * 3.0]);
}

#[test]
fn morph_targets_are_added_before_skinning() {
    let target = |delta| MorphTarget::new().with_positions([delta]);
    let def = slope().with_morph_target(target(Vec3::unit_y()));
    let mesh = Mesh::new(def.with_morph_target(target(Vec3::unit_z()))).unwrap();
    let palette = [scale(2.0, 4.0, 1.0)];
    assert_eq!(skin(&mesh, &palette, &[0.5, -3.0]).positions, [Vec3::new(2.0, 2.0, -3.0)]);
    assert_eq!(skin(&mesh, &palette, &[]).positions, [Vec3::new(2.0, 0.0, 0.0)]);
}

#[test]
fn normals_stay_perpendicular_under_non_uniform_scale_of_any_size() {
    for size in [1e-8, 1.0, 1e8] {
        let matrix = scale(3.0 * size, 4.0 * size, size);
        assert_slope_becomes(matrix, [0.8, 0.6, 0.0], [0.6, -0.8, 0.0, 1.0]);
    }
}

#[test]
fn a_mirror_keeps_normals_outside_and_flips_handedness() {
    assert_slope_becomes(scale(-3.0, 4.0, 1.0), [-0.8, 0.6, 0.0], [-0.6, -0.8, 0.0, -1.0]);
    assert_slope_becomes(scale(-3.0, -4.0, 1.0), [-0.8, -0.6, 0.0], [-0.6, 0.8, 0.0, 1.0]);
}

#[test]
fn flattening_gives_no_nan() {
    assert_slope_becomes(scale(1.0, 0.0, 1.0), [0.0, 1.0, 0.0], [1.0, 0.0, 0.0, 1.0]);
    assert_slope_becomes(scale(0.0, 0.0, 0.0), [0.0; 3], [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn directions_that_are_not_finite_become_zero() {
    let nan = [Vec3::broadcast(f32::NAN)];
    let def = slope().with_normals(nan).with_tangents([Vec4::broadcast(f32::INFINITY)]);
    let def = def.with_morph_target(MorphTarget::new().with_normals(nan).with_tangents(nan));
    let out = skin(&Mesh::new(def).unwrap(), &[], &[1.0]);
    assert_eq!((out.normals[0], out.tangents[0]), (Vec3::zero(), Vec4::unit_w()));
}
