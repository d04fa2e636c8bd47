//! Bad meshes and buffers.

use phalanx::Executor;
use phalanx::animation::skinning::{Mesh, MeshDef, MorphTarget, VertexBuffers};
use phalanx::math::{Affine, Vec3, Vec4};

fn pair() -> MeshDef {
    MeshDef::new([Vec3::one(); 2])
}

#[test]
fn a_bad_definition_is_refused_with_its_place() {
    let broken = [Vec3::zero(), Vec3::new(0.0, f32::INFINITY, 0.0)];
    let second = |target| pair().with_morph_target(MorphTarget::new()).with_morph_target(target);
    for (def, message) in [
        (pair().with_normals([Vec3::one()]), "has 1 normals, but its positions call for 2"),
        (pair().with_tangents([Vec4::one(); 3]), "has 3 tangents"),
        (pair().with_influences(2, [0; 3], [1.0; 4]), "has 3 joint indices"),
        (pair().with_influences(2, [0; 4], [1.0; 5]), "has 5 weights"),
        (pair().with_influences(0, [0; 2], [1.0; 2]), "has 2 joint indices"),
        (pair().with_influences(usize::MAX, [], []), "has 0 joint indices"),
        (pair().with_influences(1, [0; 2], [1.0, f32::NAN]), "vertex 1 has a weight that is not"),
        (pair().with_influences(1, [0, u32::MAX], [1.0; 2]), "vertex 1 uses joint 4294967295"),
        (MeshDef::new(broken), "vertex 1 has a position that is not finite"),
        (second(MorphTarget::new().with_normals([Vec3::one()])), "target 1 has 1 normal deltas"),
        (second(MorphTarget::new().with_positions(broken)), "1 has a position delta for vertex 1"),
    ] {
        let error = Mesh::new(def).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_buffer_of_the_wrong_length_is_named_and_nothing_is_written() {
    let def = pair().with_normals([Vec3::one(); 2]).with_influences(1, [0, 2], [1.0; 2]);
    let mesh = Mesh::new(def.with_morph_target(MorphTarget::new())).unwrap();
    for (buffer, [joints, targets, positions, normals, tangents]) in [
        ("palette", [2, 1, 2, 2, 0]),
        ("morph_weights", [3, 2, 2, 2, 0]),
        ("positions", [3, 1, 1, 2, 0]),
        ("normals", [3, 1, 2, 3, 0]),
        ("tangents", [3, 1, 2, 2, 2]),
    ] {
        let (palette, morph_weights) = (vec![Affine::IDENTITY; joints], vec![0.0; targets]);
        let mut positions = vec![Vec3::zero(); positions];
        let (mut normals, mut tangents) =
            (vec![Vec3::zero(); normals], vec![Vec4::zero(); tangents]);
        let out = VertexBuffers::new(&mut positions)
            .with_normals(&mut normals)
            .with_tangents(&mut tangents);
        let error = mesh.skin(&palette, &morph_weights, out, &Executor::serial()).unwrap_err();
        assert_eq!(error.buffer, buffer);
        assert!(positions.iter().chain(&normals).all(|&vector| vector == Vec3::zero()));
    }
}
