//! Finding a character by a ray.

use phalanx::Handle;
use phalanx::animation::{Crowd, Pose};
use phalanx::math::{Aabb, Affine, Vec3};
use phalanx::spatial::Ray;

use crate::Result;
use crate::simulation::Simulation;

impl Simulation {
    /// The nearest and its distance: by hit boxes, or if its kind has none, by the boxes around its joints' vertices.
    pub fn pick(&self, ray: Ray) -> Result<Option<(Handle, f32)>> {
        let mut best =
            self.world.cast_ray(&ray, 0, Handle::NONE)?.map(|it| (it.character, it.distance));
        let crowds = self.world.kinds().iter().map(|it| it.crowd());
        for crowd in crowds.filter(|it| it.hit_boxes().is_empty() && it.rows().alive_count() > 0) {
            let mut boxes = vec![Aabb::EMPTY; crowd.rows().row_count()];
            crowd.write_bounds(Pose::Current, &mut boxes, &self.executor)?;
            let mut near = Vec::from_iter(crowd.rows().handles().filter_map(|it| {
                Some((it, entry(ray.origin(), ray.direction(), boxes[it.row()])?))
            }));
            near.sort_by(|a, b| a.1.total_cmp(&b.1));
            for (character, least) in near {
                if best.is_some_and(|it| it.1 <= least) {
                    break;
                }
                let hit = meet(crowd, character, &ray)?.map(|distance| (character, distance));
                best = best.into_iter().chain(hit).min_by(|a, b| a.1.total_cmp(&b.1));
            }
        }
        Ok(best)
    }
}

fn meet(crowd: &Crowd, character: Handle, ray: &Ray) -> Result<Option<f32>> {
    let mut joints = vec![Affine::IDENTITY; crowd.skeleton().joint_count()];
    crowd.write_joints(character, &mut joints)?;
    let distances = joints.iter().zip(crowd.joint_bounds()).filter_map(|(joint, bounds)| {
        let into = joint.inverse()?;
        entry(into.transform_point(ray.origin()), into.transform_vector(ray.direction()), bounds)
    });
    Ok(distances.min_by(f32::total_cmp))
}

/// How many times `direction` a ray goes before it is in a box.
fn entry(origin: Vec3, direction: Vec3, bounds: Aabb) -> Option<f32> {
    let [low, high] = [bounds.min, bounds.max].map(|it| (it - origin) / direction);
    let enters = low.min_by_component(high).component_max().max(0.0);
    (!bounds.is_empty() && enters <= low.max_by_component(high).component_min()).then_some(enters)
}
