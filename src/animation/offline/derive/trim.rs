//! Cutting a part out of a clip.

use super::{check_fit, moments, tracks};
use crate::animation::assets::clip::channel;
use crate::animation::assets::fingerprint::Fingerprint;
use crate::animation::assets::motion::RootPath;
use crate::animation::assets::{BakeOptions, Clip, ClipDef, DeriveError, Skeleton, Track};
use crate::simd::StandardFloats;

impl Clip {
    /// The part between two times, which are clamped to the clip. It starts at 0, and has its share of the root motion.
    ///
    /// # Errors
    /// The clip is of another skeleton, or the bake fails.
    pub fn trimmed(
        &self,
        skeleton: &Skeleton,
        [from, to]: [f32; 2],
        options: &BakeOptions,
    ) -> Result<Self, DeriveError> {
        let _floats = StandardFloats::enter();
        check_fit(self, skeleton)?;
        let (from, to) = (self.clamp(from), self.clamp(to).max(self.clamp(from)));
        let groups = self.joints.groups.iter().chain(&self.morphs.groups);
        let timelines = groups
            .map(|it| it.timeline.times())
            .chain(self.root_path.as_ref().map(RootPath::times));
        let inner = moments::of_timelines(self, timelines)
            .into_iter()
            .filter(|it| it.time > from && it.sample_at < to);
        let moments = Vec::from_iter(
            [moments::Moment::at(from)].into_iter().chain(inner).chain([moments::Moment::at(to)]),
        );
        let times = Vec::from_iter(moments.iter().map(|it| it.time - from));

        let (mut pose, mut weights) =
            (skeleton.rest_pose().to_vec(), skeleton.rest_morph_weights().to_vec());
        let mut keys = vec![(Vec::new(), Vec::new()); pose.len()];
        for moment in &moments {
            self.sample(moment.sample_at, &mut pose)?;
            self.sample_morph_weights(moment.sample_at, &mut weights)?;
            for (joint, (transforms, morphs)) in keys.iter_mut().enumerate() {
                transforms.push(pose[joint]);
                morphs.extend_from_slice(&weights[skeleton.morph_range(joint)]);
            }
        }
        let mut def = ClipDef::new(self.name());
        for (joint, (transforms, morphs)) in keys.iter().enumerate() {
            (0..channel::PER_JOINT)
                .for_each(|it| def.add_track(tracks::track(joint, it, &times, transforms)));
            if !morphs.is_empty() {
                def.add_track(Track::morph_weights(joint, &times, morphs));
            }
        }
        let mut clip = Self::bake(skeleton, &def, options)?;
        let motions = || moments.iter().map(|it| self.root_motion(from, it.sample_at)).collect();
        clip.root_path = self.root_path.as_ref().map(|_| RootPath::new(times, motions()));
        clip.additive = self.additive;
        Ok(clip.derived(
            self,
            Fingerprint::of("trimmed").integer(self.fingerprint).floats(&[from, to]).finish(),
        ))
    }
}
