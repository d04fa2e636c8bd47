//! Rays against characters.

use super::{Crowd, CrowdError};
use crate::animation::hit_box::Targets;
use crate::animation::ids::MAX_IDS;
use crate::animation::{CharacterHit, HitBox, HitBoxId, fingerprint};
use crate::spatial::Ray;
use crate::{Executor, LengthError};

/// Hit boxes. Rays meet what each character is playing now, on the whole skeleton, at every level
/// of detail. [`Ray::ignoring`] takes a character's row.
impl Crowd {
    /// Gives every character a hit box.
    pub fn add_hit_box(&mut self, hit_box: HitBox) -> Result<HitBoxId, CrowdError> {
        CrowdError::check_index("joint", hit_box.joint(), self.skeleton().joint_count())?;
        CrowdError::check_finite("hit box's place", bytemuck::cast_slice(&hit_box.ends()))?;
        CrowdError::check_size("hit box's radius", hit_box.radius())?;
        let count = self.library.hit_boxes.len();
        if count == MAX_IDS {
            return Err(CrowdError::TooMany { what: "hit box", limit: MAX_IDS });
        }
        let print = fingerprint::of_hit_box(self.skeleton(), &hit_box);
        self.library.fingerprints.hit_boxes.push(print);
        self.library.hit_boxes.push(hit_box);
        self.bounder.add_hit_box(&self.library.skeleton, &hit_box);
        self.poser.forget_plans();
        Ok(HitBoxId::from_index(count))
    }

    /// The hit boxes, in the order of their ids.
    pub fn hit_boxes(&self) -> &[HitBox] {
        &self.library.hit_boxes
    }

    /// The first hit box that a ray meets. Of equally near ones it is that of the lowest row, and
    /// then the one with the lowest id.
    ///
    /// Each call finds every character's bounds, so give many rays to [`Crowd::cast_rays`].
    pub fn cast_ray(&mut self, ray: &Ray) -> Option<CharacterHit> {
        let mut hit = [None];
        self.cast(std::slice::from_ref(ray), &mut hit, &Executor::serial());
        hit[0]
    }

    /// Writes what [`Crowd::cast_ray`] gives for each ray. Only characters near the rays are posed,
    /// and none twice.
    pub fn cast_rays(
        &mut self,
        rays: &[Ray],
        hits: &mut [Option<CharacterHit>],
        executor: &Executor,
    ) -> Result<(), LengthError> {
        LengthError::exactly("hits", rays.len(), hits.len())?;
        self.cast(rays, hits, executor);
        Ok(())
    }

    fn cast(&mut self, rays: &[Ray], hits: &mut [Option<CharacterHit>], executor: &Executor) {
        let targets = Targets { library: &self.library, states: &self.states, rows: &self.rows };
        self.caster.cast(targets, &mut self.bounder, &mut self.poser, rays, hits, executor);
    }
}
