//! Choosing each character's level of detail from the camera.

use anyhow::Result;
use phalanx::animation::{Crowd, Detail, JointMask, Pose};
use phalanx::math::{Aabb, Frustum, Vec3};
use phalanx::{Executor, Handle};

use crate::camera::{Camera, SUN};
use crate::shape::LEVELS;

/// The metres from the eye at which each level but the first begins.
const DISTANCES: [f32; LEVELS - 1] = [20.0, 50.0, 110.0];

pub struct Seen {
    pub character: Handle,
    pub level: usize,
    distance: f32,
}

pub struct Culler {
    details: [Detail; LEVELS],
    bounds: Vec<Aabb>,
    /// Nearest first, which also saves the GPU from shading what is covered.
    pub seen: Vec<Seen>,
}

impl Culler {
    pub fn new(crowd: &mut Crowd) -> Result<Self> {
        let (skeleton, mut mask) = (crowd.skeleton(), JointMask::ALL);
        for joint in 0..skeleton.joint_count() {
            let name = skeleton.parent(joint).map(|parent| skeleton.names()[parent].to_lowercase());
            if name.is_some_and(|name| name.contains("hand") || name.contains("foot")) {
                mask = mask.with_branch(joint, 0.0);
            }
        }
        let no_digits = crowd.add_joint_set(&mask)?;
        let coarse = |frames| Detail::every(frames).with_joints(no_digits);
        let details = [Detail::FULL, coarse(1), coarse(2), coarse(4)];
        Ok(Self { details, bounds: Vec::new(), seen: Vec::new() })
    }

    /// Shows the `most` nearest of those in view, and hides the rest. Nobody is posed for this.
    pub fn cull(
        &mut self,
        crowd: &mut Crowd,
        camera: &Camera,
        size: [u32; 2],
        most: usize,
        executor: &Executor,
    ) -> Result<()> {
        let (frustum, eye) =
            (Frustum::from_view_projection(camera.view_projection(size)), camera.eye());
        self.bounds.resize(crowd.rows().row_count(), Aabb::EMPTY);
        crowd.write_bounds(Pose::Drawn, &mut self.bounds, executor)?;

        self.seen.clear();
        self.seen.extend(crowd.rows().handles().map(|character| {
            let bounds = self.bounds[character.row()];
            let in_view = bounds.is_finite() && touches(&frustum, with_shadow(bounds));
            let distance = if in_view { (bounds.center() - eye).mag() } else { f32::INFINITY };
            Seen { character, level: DISTANCES.partition_point(|&from| from < distance), distance }
        }));
        self.seen.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
        let shown = self.seen.partition_point(|seen| seen.distance.is_finite()).min(most);

        for hidden in self.seen.drain(shown..) {
            crowd.set_detail(hidden.character, Detail::HIDDEN)?;
        }
        for seen in &self.seen {
            crowd.set_detail(seen.character, self.details[seen.level])?;
        }
        Ok(())
    }
}

/// A character beside the view may throw its shadow into it.
fn with_shadow(bounds: Aabb) -> Aabb {
    let shift = SUN * (-bounds.max.y.max(0.0) / SUN.y) * Vec3::new(1.0, 0.0, 1.0);
    bounds.union(Aabb::new(bounds.min + shift, bounds.max + shift))
}

fn touches(frustum: &Frustum, bounds: Aabb) -> bool {
    let (center, half) = (bounds.center(), (bounds.max - bounds.min) * 0.5);
    let reach = |normal: Vec3| normal.dot(center) + normal.abs().dot(half);
    frustum.planes().iter().all(|plane| reach(plane.xyz()) + plane.w >= 0.0)
}
