//! Paint, armour and a sword for the built-in humanoid.

use std::f32::consts::{FRAC_PI_2, TAU};

use anyhow::{Context, Result};
use phalanx::animation::skinning::Mesh;
use phalanx::demo::Humanoid;
use phalanx::math::{Affine, Quat, Transform, Vec3};

use crate::figure::{Figure, rigid_mesh};
use crate::shape::{Material, Part};

const SKIN: Material = Material { color: [0.46, 0.24, 0.14], team: 0.0, metal: 0.0 };
const LEATHER: Material = Material { color: [0.07, 0.04, 0.025], team: 0.0, metal: 0.0 };
const CLOTH: Material = Material { color: [1.0; 3], team: 1.0, metal: 0.0 };
const PAINT: Material = Material { color: [1.0; 3], team: 1.0, metal: 0.15 };
const WOOD: Material = Material { color: [0.2, 0.11, 0.05], team: 0.0, metal: 0.0 };
const BRONZE: Material = Material { color: [0.72, 0.46, 0.18], team: 0.0, metal: 1.0 };
const STEEL: Material = Material { color: [0.8, 0.82, 0.86], team: 0.0, metal: 0.8 };

/// A ring about the Y axis: its y and its radius, in metres. Outlines go downwards, and a ring
/// that is repeated makes a seam, which the coarser levels keep.
type Ring = (f32, f32, Material);

#[rustfmt::skip]
const HELMET: &[Ring] = &[
    (0.125, 0.0, BRONZE), (0.112, 0.048, BRONZE), (0.075, 0.085, BRONZE), (0.02, 0.098, BRONZE),
    (-0.025, 0.097, BRONZE), (-0.045, 0.112, BRONZE),
];
const CREST: &[Ring] =
    &[(0.008, 0.0, CLOTH), (0.02, 0.135, CLOTH), (-0.02, 0.135, CLOTH), (-0.008, 0.0, CLOTH)];
#[rustfmt::skip]
const SKIRT: &[Ring] = &[
    (0.1, 0.15, LEATHER), (0.04, 0.17, LEATHER), (0.04, 0.17, CLOTH), (-0.1, 0.215, CLOTH),
    (-0.27, 0.25, CLOTH),
];
#[rustfmt::skip]
const SHIELD: &[Ring] = &[
    (0.095, 0.0, BRONZE), (0.082, 0.045, BRONZE), (0.06, 0.07, BRONZE), (0.06, 0.07, PAINT),
    (0.048, 0.17, PAINT), (0.012, 0.265, PAINT), (0.012, 0.265, BRONZE), (0.0, 0.31, BRONZE),
    (0.0, 0.31, WOOD), (0.01, 0.0, WOOD),
];
#[rustfmt::skip]
const SWORD: &[Ring] = &[
    (0.78, 0.0, STEEL), (0.6, 0.036, STEEL), (0.085, 0.024, STEEL), (0.07, 0.08, BRONZE),
    (0.055, 0.025, LEATHER), (-0.09, 0.025, BRONZE),
];

pub fn figure() -> Result<Figure> {
    let humanoid = Humanoid::new();
    let skeleton = humanoid.skeleton();
    let mesh = Mesh::clone(humanoid.mesh());
    let joints = mesh.joints().iter().step_by(mesh.influences_per_vertex());
    let materials = (joints.zip(mesh.positions()))
        .map(|(&joint, position)| paint(&skeleton.names()[joint as usize], position.y))
        .collect();
    let triangles = humanoid.triangles().to_vec();
    let mut body =
        vec![Part { mesh, triangles, skin: Some(0), rigid: None, first_matrix: 0, materials }];

    let (at, sideways) = (Transform::from_xyz, Quat::from_rotation_z(-FRAC_PI_2));
    let back = Quat::from_rotation_x(-0.55);
    let oval = |depth| Vec3::new(1.0, 1.0, depth);
    for (name, rings, sides, frame) in [
        ("head", HELMET, 12, at(0.0, 0.095, -0.008).with_rotation(back).with_scale(oval(1.16))),
        ("head", CREST, 12, at(0.0, 0.2, -0.06).with_rotation(sideways).with_scale(oval(1.25))),
        ("hips", SKIRT, 14, at(0.0, 0.0, 0.0).with_scale(oval(0.8))),
        ("left_lower_arm", SHIELD, 20, at(0.05, -0.17, 0.0).with_rotation(sideways)),
    ] {
        let joint = skeleton.find(name).context(name)?;
        let bind = skeleton.skins()[0].inverse_binds()[joint].inverse().context(name)?;
        body.push(lathe(rings, sides, bind * frame.to_affine(), joint)?);
    }

    let grip = at(0.02, 0.0, 0.0).with_rotation(Quat::from_rotation_x(2.0));
    let sword = lathe(SWORD, 4, grip.with_scale(Vec3::new(0.4, 1.0, 1.0)).to_affine(), 0)?;
    Ok(Figure {
        soldier: (&humanoid).into(),
        body,
        weapon: vec![sword],
        size: crate::figure::HEIGHT,
    })
}

/// By a vertex's heaviest joint, and its height in the bind pose.
fn paint(joint: &str, y: f32) -> Material {
    let is = |word| joint.contains(word);
    match y {
        ..0.1 => LEATHER,
        ..0.48 => BRONZE,
        _ if is("eye") || is("twist") => LEATHER,
        1.3.. if is("upper_arm") => CLOTH,
        _ if is("chest") || is("spine") || is("shoulder") || is("hips") => PAINT,
        0.8.. if is("leg") => CLOTH,
        _ => SKIN,
    }
}

/// Turns an outline about the Y axis, and binds it to one matrix.
fn lathe(rings: &[Ring], sides: u32, frame: Affine, matrix: usize) -> Result<Part> {
    let (mut points, mut normals, mut materials, mut triangles) = (vec![], vec![], vec![], vec![]);
    let (mut above, mut count_above) = (0, 0);
    for (index, &(y, radius, material)) in rings.iter().enumerate() {
        let [before, after] =
            [index.saturating_sub(1), (index + 1).min(rings.len() - 1)].map(|index| rings[index]);
        let (first, count) = (points.len() as u32, if radius == 0.0 { 1 } else { sides });
        let outwards = if radius == 0.0 { 0.0 } else { before.0 - after.0 };
        for step in 0..count {
            let (sin, cos) = (TAU * step as f32 / sides as f32).sin_cos();
            points.push(Vec3::new(radius * sin, y, radius * cos));
            normals.push(Vec3::new(outwards * sin, after.1 - before.1, outwards * cos));
            materials.push(material);
        }
        for step in (0..sides).filter(|_| (before.0, before.1) != (y, radius)) {
            let [a, b] = [step, step + 1].map(|step| above + step % count_above);
            let [c, d] = [step, step + 1].map(|step| first + step % count);
            triangles.extend((c != d).then_some([a, c, d]));
            triangles.extend((a != b).then_some([a, d, b]));
        }
        (above, count_above) = (first, count);
    }
    let mesh = rigid_mesh(&points, &normals, frame, matrix)?;
    Ok(Part { mesh, triangles, skin: Some(0), rigid: None, first_matrix: 0, materials })
}
