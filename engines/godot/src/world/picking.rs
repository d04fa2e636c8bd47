//! Finding a character by a ray.

use phalanx::Handle;
use phalanx::animation::Pose;
use phalanx::math::Aabb;
use phalanx::spatial::{Bvh, Ray};

use crate::Result;
use crate::simulation::Simulation;

impl Simulation {
    /// The nearest and its distance: by hit boxes, or by its bounds if its kind has none.
    pub fn pick(&self, ray: Ray) -> Result<Option<(Handle, f32)>> {
        let mut hits = Vec::from_iter(
            self.world.cast_ray(&ray, 0, Handle::NONE)?.map(|it| (it.character, it.distance)),
        );
        for crowd in self
            .world
            .kinds()
            .iter()
            .map(|it| it.crowd())
            .filter(|it| it.hit_boxes().is_empty() && it.rows().alive_count() > 0)
        {
            let (mut boxes, mut tree, mut hit) =
                (vec![Aabb::EMPTY; crowd.rows().row_count()], Bvh::new(), [None]);
            crowd.write_bounds(Pose::Current, &mut boxes, &self.executor)?;
            tree.rebuild(&boxes, Some(crowd.rows().alive_mask()), &self.executor)?;
            tree.nearest_hits(&[ray], &mut hit, &self.executor)?;
            hits.extend(
                hit[0].and_then(|it| Some((crowd.rows().handle(it.index as usize)?, it.distance))),
            );
        }
        Ok(hits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)))
    }
}
