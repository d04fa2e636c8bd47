//! A ball that holds a character however its joints are turned.
//!
//! The *trunk* is the joints whose ancestors nothing turns or scales: on a person, the hips and what
//! is above them in the hierarchy. Their places are linear in the clips' translations, so a blend
//! moves them no further than its clips do. Any other joint is within the sum of its bones' lengths
//! of one of them.

use super::joint_bounds::JointBounds;
use super::ranges::Range;
use super::volume::{Corners, ORIGIN, Volume, farthest, point, stretch, sum};
use crate::animation::assets::Skeleton;
use crate::animation::assets::ik::Method;
use crate::animation::assets::set::Assets;
use crate::animation::playback::Playback;
use crate::heap::flat;
use crate::math::{Aabb, Affine, Vec3};

#[derive(Clone, Debug, Default)]
pub(crate) struct Reach {
    /// Of the ball, while the trunk is at rest.
    center: Corners,
    radius: f32,
    /// For each clip or blend space, how far it moves any joint of the trunk from rest.
    shifts: Vec<Corners>,
    /// Whether a limb has uneven scale, under which IK can leave a bone longer than it was.
    pub limbs_stretch: bool,
}

impl Reach {
    /// `clips` has the ranges of each of the assets'.
    pub(super) fn new(assets: &Assets, joint_bounds: &[JointBounds], clips: &[&[Range]]) -> Self {
        let skeleton = &assets.skeleton;
        let bones = Bone::all(assets, clips);
        let trunk = trunk(skeleton, &bones);

        // How far each joint's branch reaches, in that joint's space.
        let mut branches: Vec<_> = joint_bounds.iter().map(|own| own.radius).collect();
        let mut balls = Vec::new();
        for (joint, bone) in bones.iter().enumerate().rev() {
            let radius = bone.stretch * branches[joint];
            if let Some(above) = &trunk[joint] {
                let center = above.transform_point(skeleton.rest_pose()[joint].translation);
                balls.push((center, stretch(above) * radius));
            } else if let Some(parent) = skeleton.parent(joint) {
                branches[parent] = branches[parent].max(bone.length + radius);
            }
        }
        let center = balls.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Vec3::zero(), |b| b.0);
        let radius = balls.iter().map(|&(at, own)| (at - center).mag() + own).fold(0.0, f32::max);

        let limbs = assets.chains.iter().filter(|c| matches!(c.method, Method::TwoBone { .. }));
        let mut in_limbs = limbs.flat_map(|limb| &limb.lineage[limb.links[0]..]);
        let limbs_stretch = in_limbs.any(|&joint| bones[joint].distorts);

        // A blend space comes after its clips.
        let mut shifts: Vec<Corners> = Vec::with_capacity(clips.len());
        for (playable, ranges) in assets.clips.iter().zip(clips) {
            let members = playable.members().map(|clip| shifts[clip.index()]);
            shifts.push(members.fold(shift(skeleton, &trunk, ranges).into(), Corners::union));
        }
        Self { center: point(center).into(), radius, shifts, limbs_stretch }
    }

    /// A blend is within the union of its clips' shifts, and layers within the sum of theirs.
    #[inline(always)]
    pub(super) fn shift(&self, playback: &Playback) -> Corners {
        let shifts = playback.players().iter().map(|player| self.shifts[player.clip.index()]);
        shifts.fold(ORIGIN.into(), Corners::union)
    }

    #[inline(always)]
    pub(super) fn shifted(&self, shift: Corners) -> Volume {
        Volume::new(self.center.sum(shift), self.radius)
    }

    /// Of a ball about the root's origin that holds any pose with so many layers in all.
    pub fn radius_at_root(&self, layers: usize) -> f32 {
        let shift = self.shifts.iter().copied().fold(ORIGIN.into(), Corners::union);
        farthest(self.center.into()).mag()
            + farthest(shift.into()).mag() * layers as f32
            + self.radius
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.shifts)
    }
}

/// The most that any blend of the assets' clips, on all its layers, does to a joint.
struct Bone {
    /// Of its translation.
    length: f32,
    stretch: f32,
    turns: bool,
    distorts: bool,
}

impl Bone {
    fn all(assets: &Assets, clips: &[&[Range]]) -> Vec<Self> {
        let skeleton = &assets.skeleton;
        let mut ranges: Vec<_> =
            (0..skeleton.joint_count()).map(|joint| Range::at_rest(skeleton, joint)).collect();
        for range in clips.iter().copied().flatten() {
            let all = &mut ranges[range.joint];
            all.translations = all.translations.union(range.translations);
            all.scales = all.scales.union(range.scales);
            all.turns |= range.turns;
            all.distorts |= range.distorts;
        }
        for joint in assets.chains.iter().flat_map(|chain| chain.joints()) {
            ranges[joint].turns = true;
        }
        ranges.iter().map(|range| Self::new(assets, range)).collect()
    }

    fn new(assets: &Assets, range: &Range) -> Self {
        let &Range { joint, translations, scales, turns, distorts } = range;
        let rest = &assets.skeleton.rest_pose()[joint];
        let (mut length, mut scale) = (farthest(translations).mag(), farthest(scales));
        let offset = farthest(sum(translations, point(-rest.translation))).mag();
        let growth = (scale / rest.scale.abs()).map(|r| if r.is_finite() { r - 1.0 } else { 0.0 });
        for layer in assets.layers.iter().filter(|layer| layer.additive) {
            length += offset * layer.mask[joint];
            scale *= Vec3::one() + growth * layer.mask[joint];
        }
        let shear = assets.skeleton.shear(joint).map_or(1.0, stretch);
        Self { length, stretch: scale.component_max() * shear, turns, distorts }
    }
}

/// For each joint of the trunk, its parent's model matrix at rest.
fn trunk(skeleton: &Skeleton, bones: &[Bone]) -> Vec<Option<Affine>> {
    let mut trunk: Vec<Option<Affine>> = Vec::with_capacity(bones.len());
    for joint in 0..bones.len() {
        trunk.push(match skeleton.parent(joint) {
            None => Some(Affine::IDENTITY),
            Some(parent) if bones[parent].turns => None,
            Some(parent) => trunk[parent].map(|above| above * skeleton.rest_product([parent])),
        });
    }
    trunk
}

fn shift(skeleton: &Skeleton, trunk: &[Option<Affine>], ranges: &[Range]) -> Aabb {
    // Each term holds the origin, so their sum holds the sum along any one lineage.
    let terms = ranges.iter().filter_map(|range| {
        let mut axes = trunk[range.joint]?;
        axes.set_translation(Vec3::zero());
        let rest = skeleton.rest_pose()[range.joint].translation;
        Some(sum(range.translations, point(-rest)).transformed(&axes))
    });
    terms.fold(ORIGIN, sum)
}
