//! What moves with each joint, and must be inside the bounds along with it.

use super::volume::{ORIGIN, Volume, farthest};
use crate::animation::assets::{HitBox, Skin};
use crate::animation::skinning::Mesh;
use crate::math::{Aabb, Affine, Vec3};

/// In one joint's space. The box, and the ball about the joint, each hold all of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct JointBounds {
    pub hull: Aabb,
    pub radius: f32,
}

impl JointBounds {
    /// The joint alone.
    pub const NONE: Self = Self { hull: ORIGIN, radius: 0.0 };

    pub fn add_hit_box(&mut self, hit_box: &HitBox) {
        for end in hit_box.ends() {
            self.hull = self.hull.union(Aabb::around(end, Vec3::broadcast(hit_box.radius())));
            self.radius = self.radius.max(end.mag() + hit_box.radius());
        }
    }

    pub fn add_box(&mut self, local: Aabb) {
        self.hull = self.hull.union(local);
        self.radius = self.radius.max(farthest(local).mag());
    }

    /// A skinned vertex is a weighted mean of points that each move with one joint, so a box that
    /// holds those holds it. `skin` has all the mesh's joints, and at least one.
    pub fn add_mesh(joints: &mut [Self], mesh: &Mesh, skin: &Skin) {
        let count = mesh.influences_per_vertex();
        for (vertex, morphed) in mesh.vertex_bounds().enumerate() {
            let influences = (vertex * count..(vertex + 1) * count)
                .filter(|&at| mesh.weights()[at] > 0.0)
                .map(|at| mesh.joints()[at] as usize);
            for slot in influences.chain((count == 0).then_some(0)) {
                joints[skin.joints()[slot]]
                    .add_box(morphed.transformed(&skin.inverse_binds()[slot]));
            }
        }
    }

    /// A box that holds it when its joint has this transform.
    #[inline]
    pub fn placed(&self, joint: &Affine) -> Aabb {
        Volume::new(self.hull, 0.0).placed(joint, 0.0).into()
    }
}
