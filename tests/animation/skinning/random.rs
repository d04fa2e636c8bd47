//! Generated meshes against a plain loop over their vertices.

use phalanx::Executor;
use phalanx::animation::skinning::{Mesh, MeshDef, MorphTarget};
use phalanx::math::{Affine, Quat, Transform, Vec3, Vec4};
use proptest::prelude::*;

use crate::allocations::steady_allocations;
use crate::common::{assert_close, seeded};
use crate::skinning::{Skinned, skin};

struct Random(u32);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 12) % limit
    }

    /// From -1 to 1.
    fn float(&mut self) -> f32 {
        self.below(2001) as f32 / 1000.0 - 1.0
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.float(), self.float(), self.float())
    }

    /// Zero but for one run of vertices, as real targets are, or absent.
    fn deltas(&mut self, count: usize) -> Vec<Vec3> {
        let start = self.below(count as u32 + 1) as usize;
        let count = if self.below(4) == 0 { 0 } else { count };
        let moved = start..start + 20;
        (0..count)
            .map(|at| if moved.contains(&at) { self.vector() } else { Vec3::zero() })
            .collect()
    }
}

/// A mesh as a file would give it, and a pose.
struct Case {
    bind_pose: Skinned,
    per_vertex: usize,
    joints: Vec<u32>,
    weights: Vec<f32>,
    targets: Vec<MorphTarget>,
    morph_weights: Vec<f32>,
    palette: Vec<Affine>,
}

impl Case {
    fn new(seed: u32, count: usize, per_vertex: usize, joint_count: u32, targets: usize) -> Self {
        let r = &mut Random(seed);
        let tangent = |r: &mut Random| {
            Vec4::new(r.float(), r.float(), r.float(), if r.below(2) == 0 { 1.0 } else { -1.0 })
        };
        let bind_pose = Skinned {
            positions: (0..count).map(|_| r.vector()).collect(),
            normals: (0..count).map(|_| r.vector()).collect(),
            tangents: (0..count).map(|_| tangent(r)).collect(),
        };
        // Runs of vertices with few joints alternate with runs that have many.
        let influence = |at: usize| match (at % per_vertex, at / per_vertex / 40 % 2) {
            (1.., _) if r.below(3) == 0 => (u32::MAX, 0.0),
            (_, 0) => (r.below(joint_count), 1.1 + r.float()),
            _ => (r.below(joint_count.min(3)), 1.1 + r.float()),
        };
        let (joints, weights) = (0..count * per_vertex).map(influence).unzip();
        let target = |_| {
            let target = MorphTarget::new().with_positions(r.deltas(count));
            target.with_normals(r.deltas(count)).with_tangents(r.deltas(count))
        };
        let targets: Vec<_> = (0..targets).map(target).collect();
        let morph_weights = targets.iter().map(|_| r.float() * r.below(3) as f32).collect();
        // Joints differ only so much that no blend is nearly flat.
        let shared = Vec3::new(if r.below(2) == 0 { 2.0 } else { -2.0 }, 1.0, 0.7);
        let matrix = |_| {
            let rotation = Quat::from_axis_angle(r.vector(), 0.7 * r.float());
            let scale = shared + r.vector() * 0.3;
            Transform { translation: r.vector(), rotation, scale }.to_affine()
        };
        let palette = (0..joint_count).map(matrix).collect();
        Self { bind_pose, per_vertex, joints, weights, targets, morph_weights, palette }
    }

    fn mesh(&self) -> Mesh {
        let def = MeshDef::new(&*self.bind_pose.positions)
            .with_normals(&*self.bind_pose.normals)
            .with_tangents(&*self.bind_pose.tangents)
            .with_influences(self.per_vertex, &*self.joints, &*self.weights);
        Mesh::new(self.targets.iter().cloned().fold(def, MeshDef::with_morph_target)).unwrap()
    }

    fn blended_matrix(&self, vertex: usize) -> Affine {
        if self.per_vertex == 0 {
            return self.palette[0];
        }
        let span = vertex * self.per_vertex..(vertex + 1) * self.per_vertex;
        let sum: f32 = self.weights[span.clone()].iter().sum();
        let [x, y, z, translation] = [0, 1, 2, 3].map(|column| {
            let used = span.clone().filter(|&at| self.weights[at] > 0.0);
            let term = |at: usize| self.palette[self.joints[at] as usize].columns()[column];
            used.map(|at| term(at) * (self.weights[at] / sum)).sum()
        });
        Affine::from_columns(x, y, z, translation)
    }

    fn check(&self) {
        let out = skin(&self.mesh(), &self.palette, &self.morph_weights);
        let Skinned { positions, normals, tangents } = &self.bind_pose;
        for vertex in 0..positions.len() {
            let morphed = |base: Vec3, deltas: fn(&MorphTarget) -> &[Vec3]| {
                let delta = |target| deltas(target).get(vertex).copied().unwrap_or_default();
                let weighted = self.targets.iter().zip(&self.morph_weights);
                weighted.fold(base, |sum, (target, &weight)| sum + delta(target) * weight)
            };
            let matrix = self.blended_matrix(vertex);
            let position = morphed(positions[vertex], MorphTarget::positions);
            let position = matrix.transform_point(position);
            assert_close(out.positions[vertex].as_slice(), position.as_slice(), 1e-5);

            let normal = morphed(normals[vertex], MorphTarget::normals);
            let [x, y, z, _] = matrix.inverse().unwrap().columns().map(|axis| axis.dot(normal));
            let normal = Vec3::new(x, y, z).normalized();
            assert_close(out.normals[vertex].as_slice(), normal.as_slice(), 1e-4);

            let tangent = morphed(tangents[vertex].xyz(), MorphTarget::tangents);
            let Vec3 { x, y, z } = matrix.transform_vector(tangent).normalized();
            let handedness = tangents[vertex].w * matrix.determinant().signum();
            assert_close(out.tangents[vertex].as_slice(), &[x, y, z, handedness], 1e-4);
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_mesh_matches_the_plain_loop(
        seed: u32,
        count in 0..150usize,
        per_vertex in 0..10usize,
        joint_count in 1..200u32,
        targets in 0..5usize,
    ) {
        Case::new(seed, count, per_vertex, joint_count, targets).check();
    }
}

#[test]
fn every_small_vertex_count_matches_the_plain_loop() {
    (0..=33).for_each(|count| Case::new(1, count, 4, 60, 2).check());
}

#[test]
fn a_mesh_that_threads_share_matches_the_plain_loop() {
    Case::new(2, 8_300, 2, 60, 3).check();
}

#[test]
fn leaving_out_an_attribute_changes_no_other() {
    let case = Case::new(3, 50, 4, 60, 2);
    let mesh = case.mesh();
    let all = skin(&mesh, &case.palette, &case.morph_weights);
    for (normals, tangents) in [(0, 0), (50, 0), (0, 50)] {
        let mut out = Skinned::blank(&mesh);
        out.normals.truncate(normals);
        out.tangents.truncate(tangents);
        mesh.skin(&case.palette, &case.morph_weights, out.buffers(), &Executor::serial()).unwrap();
        assert_eq!(out.positions, all.positions);
        assert_eq!(out.normals, all.normals[..normals]);
        assert_eq!(out.tangents, all.tangents[..tangents]);
    }
}

#[test]
fn positions_alone_have_the_same_bits() {
    // With few joints, neighbours share them; with many, each vertex fetches its own.
    for (count, joint_count) in [(7, 3), (8_300, 3), (50, 60), (8_300, 60)] {
        let case = Case::new(5, count, 4, joint_count, 0);
        let mesh = case.mesh();
        let alone = crate::common::same_everywhere(|executor| {
            let mut out = Skinned { normals: vec![], tangents: vec![], ..Skinned::blank(&mesh) };
            mesh.skin(&case.palette, &[], out.buffers(), executor).unwrap();
            crate::common::bits(out.floats()[0])
        });
        assert_eq!(alone, crate::common::bits(skin(&mesh, &case.palette, &[]).floats()[0]));
    }
}

#[test]
fn skinning_allocates_nothing() {
    let case = Case::new(4, 4_200, 1, 3, 1);
    let mesh = case.mesh();
    let mut out = Skinned::blank(&mesh);
    let allocations = steady_allocations(2, || {
        mesh.skin(&case.palette, &case.morph_weights, out.buffers(), &Executor::rayon()).unwrap();
    });
    assert_eq!(allocations, 0);
}
