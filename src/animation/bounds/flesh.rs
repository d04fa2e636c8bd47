//! What moves with each joint, and must be inside the bounds along with it.

use super::volume::{ORIGIN, Volume, farthest, point, sum};
use crate::animation::skinning::Mesh;
use crate::animation::{HitBox, Skin};
use crate::math::{Aabb, Affine, Vec3};

/// In one joint's space. The box, and the ball about the joint, each hold all of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flesh {
    hull: Aabb,
    pub radius: f32,
}

impl Flesh {
    /// The joint alone.
    pub const NONE: Self = Self { hull: ORIGIN, radius: 0.0 };

    pub fn add_hit_box(&mut self, hit_box: &HitBox) {
        for end in hit_box.ends() {
            self.hull = self.hull.union(Aabb::around(end, Vec3::broadcast(hit_box.radius())));
            self.radius = self.radius.max(end.mag() + hit_box.radius());
        }
    }

    /// A skinned vertex is a weighted mean of points that each move with one joint, so a box that
    /// holds those holds it. `skin` has all the mesh's joints, and at least one.
    pub fn add_mesh(joints: &mut [Self], mesh: &Mesh, skin: &Skin) {
        let count = mesh.influences_per_vertex();
        for (vertex, &position) in mesh.positions().iter().enumerate() {
            let deltas = mesh.morph_targets().iter().filter_map(|t| t.positions().get(vertex));
            let morphed =
                deltas.fold(point(position), |all, &delta| sum(all, ORIGIN.union(point(delta))));
            let influences = (vertex * count..(vertex + 1) * count)
                .filter(|&at| mesh.weights()[at] > 0.0)
                .map(|at| mesh.joints()[at] as usize);
            for slot in influences.chain((count == 0).then_some(0)) {
                let local = morphed.transformed(&skin.inverse_binds()[slot]);
                let flesh = &mut joints[skin.joints()[slot]];
                flesh.hull = flesh.hull.union(local);
                flesh.radius = flesh.radius.max(farthest(local).mag());
            }
        }
    }

    /// A box that holds it when its joint has this transform.
    #[inline]
    pub fn placed(&self, joint: &Affine) -> Aabb {
        Volume::new(self.hull, 0.0).placed(joint, 0.0).into()
    }
}
