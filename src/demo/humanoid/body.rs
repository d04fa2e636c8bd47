//! The humanoid's mesh: a mannequin of closed tubes, each following a chain of joints.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::clips::ease;
use super::rig::{BALL, FINGERS, LOWER_ARM, Side, THIGH, UPPER_ARM, joint};
use crate::animation::Skeleton;
use crate::animation::skinning::{Mesh, MeshDef};
use crate::math::{Affine, Quat, Transform, Vec3, Vec4};

const INFLUENCES: usize = 4;

/// An ellipse around a tube's Y axis, in millimetres: its y, its radii along X and Z, and its z.
/// A tube's rings go down, and its first and last are the points that close it.
type Ring = [i16; 4];

/// A joint that takes over from the one before it below a y, blending this far to either side.
type Link = (usize, f32, f32);

#[rustfmt::skip]
const TRUNK: &[Ring] = &[
    [1525, 0, 0, -15], [1515, 62, 55, -16], [1485, 150, 72, -15], [1452, 205, 92, -8],
    [1400, 184, 112, 2], [1340, 172, 122, 8], [1270, 160, 117, 8], [1200, 147, 105, 6],
    [1130, 137, 96, 6], [1070, 140, 97, 4], [1010, 155, 104, -2], [950, 170, 113, -10],
    [895, 165, 106, -10], [855, 90, 70, -5], [840, 0, 0, 0],
];
#[rustfmt::skip]
const HEAD: &[Ring] = &[
    [1800, 0, 0, 0], [1792, 36, 44, 0], [1768, 64, 78, 0], [1730, 78, 96, 2], [1685, 79, 98, 4],
    [1640, 73, 92, 10], [1600, 62, 80, 18], [1574, 53, 67, 16], [1560, 49, 52, -4],
    [1520, 53, 54, -12], [1480, 64, 60, -15], [1470, 0, 0, -15],
];
const NOSE: &[Ring] = &[[1700, 0, 0, 98], [1655, 16, 22, 100], [1642, 0, 0, 100]];
const EYE: &[Ring] = &[[10, 0, 0, 4], [4, 15, 12, 2], [-4, 15, 12, 2], [-10, 0, 0, 4]];
#[rustfmt::skip]
const ARM: &[Ring] = &[
    [42, 0, 0, 0], [28, 38, 44, 0], [-5, 55, 61, 0], [-55, 57, 59, 0], [-120, 49, 54, 0],
    [-190, 46, 52, 2], [-255, 41, 43, 0], [-290, 40, 41, 0], [-325, 42, 44, 0], [-370, 42, 46, 0],
    [-450, 32, 37, 0], [-525, 22, 29, 0], [-555, 21, 30, 0], [-590, 20, 43, 0], [-638, 15, 46, 0],
    [-652, 0, 0, 0],
];
#[rustfmt::skip]
const LEG: &[Ring] = &[
    [70, 0, 0, -5], [40, 62, 75, -5], [-20, 84, 97, -6], [-100, 86, 94, 0], [-220, 77, 84, 5],
    [-330, 63, 68, 5], [-390, 55, 59, 4], [-430, 53, 57, 3], [-470, 52, 56, -2],
    [-560, 56, 63, -12], [-680, 43, 47, -8], [-800, 32, 36, -2], [-860, 34, 41, 0], [-880, 0, 0, 0],
];
/// Its tube is turned to run from heel to toe, with Z up.
#[rustfmt::skip]
const FOOT: &[Ring] = &[
    [70, 0, 0, -50], [56, 32, 33, -47], [10, 41, 48, -32], [-45, 45, 42, -38], [-105, 50, 28, -52],
    [-130, 51, 24, -56], [-155, 49, 21, -59], [-190, 36, 16, -64], [-205, 0, 0, -66],
];

pub(super) fn mesh(skeleton: &Skeleton) -> (Mesh, Vec<[u32; 3]>) {
    let find = |name: &str| joint(skeleton, name);
    let rest = |joint: usize| {
        skeleton.skins()[0].inverse_binds()[joint].inverse().expect("the rest pose is rigid")
    };
    let mut body = Body::default();
    let [hips, upper_chest, head] = ["hips", "upper_chest", "head"].map(find);

    let back = [(find("chest"), 1.32, 0.1), (find("spine"), 1.19, 0.1), (hips, 1.07, 0.09)];
    body.add_tube(Affine::IDENTITY, TRUNK, 20, upper_chest, &back);
    let trunk = 0..body.positions.len();
    let neck = [(find("neck"), 1.565, 0.03), (upper_chest, 1.5, 0.04)];
    body.add_tube(Affine::IDENTITY, HEAD, 16, head, &neck);
    body.add_tube(Affine::IDENTITY, NOSE, 4, head, &[]);

    for side in Side::BOTH {
        let find = |part: &str| find(&side.name(part));
        let [eye, shoulder, upper_arm, hand, upper_leg, foot] =
            ["eye", "shoulder", "upper_arm", "hand", "upper_leg", "foot"].map(find);
        for vertex in trunk.clone() {
            let Vec3 { x, y, .. } = side.vector(body.positions[vertex]);
            let weights = &mut body.weights[vertex];
            hand_over(weights, shoulder, ease((x - 0.04) / 0.14) * ease((y - 1.33) / 0.12));
            hand_over(weights, upper_leg, 0.6 * ease(x / 0.1) * ease((1.0 - y) / 0.14));
        }
        body.add_tube(rest(eye), EYE, 6, eye, &[]);

        let arm = [
            (upper_arm, 0.045, 0.07),
            (find("lower_arm"), -UPPER_ARM, 0.055),
            (find("lower_arm_twist"), -UPPER_ARM - LOWER_ARM / 2.0, 0.1),
            (hand, -UPPER_ARM - LOWER_ARM, 0.04),
        ];
        body.add_tube(rest(upper_arm), ARM, 10, shoulder, &arm);
        for finger in FINGERS {
            let bones = finger.bones.map(|bone| find(&format!("{}_{bone}", finger.name)));
            let links = [0, 1, 2].map(|i| (bones[i], -(i as f32) * finger.bone_length, 0.012));
            body.add_tube(rest(bones[0]), &finger_rings(finger.bone_length), 6, hand, &links);
        }

        let leg = [(upper_leg, 0.0, 0.11), (find("lower_leg"), -THIGH, 0.07), (foot, -0.84, 0.05)];
        body.add_tube(rest(upper_leg), LEG, 12, hips, &leg);
        let forwards = Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2)).to_affine();
        body.add_tube(rest(foot) * forwards, FOOT, 10, foot, &[(find("toes"), -BALL.z, 0.03)]);
    }
    body.finish()
}

fn finger_rings(bone_length: f32) -> [Ring; 7] {
    let bone = (bone_length * 1000.0) as i16;
    let ys = [20, 12, 0, -bone, -2 * bone, 5 - 3 * bone, -3 * bone];
    let radii = [0, 11, 12, 11, 10, 8, 0];
    std::array::from_fn(|ring| [ys[ring], radii[ring], radii[ring], 0])
}

/// Moves a share of a vertex's weight to `joint`.
fn hand_over(weights: &mut Vec<(usize, f32)>, joint: usize, share: f32) {
    weights.iter_mut().for_each(|(_, weight)| *weight *= 1.0 - share);
    weights.push((joint, share));
}

#[derive(Default)]
struct Body {
    positions: Vec<Vec3>,
    /// The direction in which each vertex's ring runs.
    arounds: Vec<Vec3>,
    weights: Vec<Vec<(usize, f32)>>,
    triangles: Vec<[u32; 3]>,
}

impl Body {
    /// Its top follows the joint `top`, and the rest `links`.
    fn add_tube(&mut self, frame: Affine, rings: &[Ring], sides: u32, top: usize, links: &[Link]) {
        // The first vertex and the vertex count of the ring above.
        let mut above = None;
        for ring in rings {
            let [y, radius_x, radius_z, z] = ring.map(|length| f32::from(length) / 1000.0);
            let mut weights = vec![(top, 1.0)];
            for &(joint, at, blend) in links {
                hand_over(&mut weights, joint, ease(0.5 + (at - y) / (2.0 * blend)));
            }
            let (first, count) =
                (self.positions.len() as u32, if ring[1] == 0 { 1 } else { sides });
            for step in 0..count {
                let (sin, cos) = libm::sincosf(TAU * step as f32 / sides as f32);
                let point = Vec3::new(radius_x * sin, y, z + radius_z * cos);
                self.positions.push(frame.transform_point(point));
                self.arounds.push(frame.transform_vector(Vec3::new(cos, 0.0, -sin)));
                self.weights.push(weights.clone());
            }
            if let Some((first_above, count_above)) = above.replace((first, count)) {
                for step in 0..sides {
                    let [a, b] = [step, step + 1].map(|step| first_above + step % count_above);
                    let [c, d] = [step, step + 1].map(|step| first + step % count);
                    self.triangles.extend((c != d).then_some([a, c, d]));
                    self.triangles.extend((a != b).then_some([a, d, b]));
                }
            }
        }
    }

    fn finish(self) -> (Mesh, Vec<[u32; 3]>) {
        let unit = |vector: Vec3| vector / vector.mag();
        let mut normals = vec![Vec3::zero(); self.positions.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize]);
            for &vertex in triangle {
                normals[vertex as usize] += (b - a).cross(c - a);
            }
        }
        let normals: Vec<Vec3> = normals.into_iter().map(unit).collect();
        let tangents = normals.iter().zip(self.arounds).map(|(&normal, around)| {
            let tangent = unit(around - normal * normal.dot(around));
            Vec4::new(tangent.x, tangent.y, tangent.z, 1.0)
        });
        let heaviest = self.weights.into_iter().flat_map(|mut weights| {
            weights.sort_by(|(_, a), (_, b)| b.total_cmp(a));
            weights.resize(INFLUENCES, (0, 0.0));
            weights.into_iter().map(|(joint, weight)| (joint as u32, weight))
        });
        let (joints, weights): (Vec<u32>, Vec<f32>) = heaviest.unzip();
        let def = MeshDef::new(self.positions)
            .with_tangents(tangents.collect::<Vec<_>>())
            .with_normals(normals)
            .with_influences(INFLUENCES, joints, weights);
        (Mesh::new(def).expect("every list has one entry a vertex"), self.triangles)
    }
}
