//! Boxes that hold characters, found without posing them.
//!
//! A character that plays one clip and nothing else gets the box that the clip has [`swept`] out.
//! Blended rotations can leave the boxes of all their clips, so any other gets the ball of its
//! [`reach`]. The few for which no such ball holds, such as ragdolls, are posed after all.

mod joint_bounds;
mod ranges;
mod reach;
mod swept;
mod volume;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use self::joint_bounds::JointBounds;
use self::ranges::Range;
use self::reach::Reach;
use self::volume::{Corners, ORIGIN, Volume};
use crate::Executor;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{HitBox, Skeleton, Skin};
use crate::animation::playback::columns::layers::LayerState;
use crate::animation::pose::{Job, Layout, Matrices, Outputs, PoseRequest, Poser, Space};
use crate::animation::skinning::Mesh;
use crate::heap::{flat, nested};
use crate::math::{Aabb, Affine};
use crate::simd::StandardFloats;

/// All that bounds are made from. Each part is measured when it is first needed, on any thread.
#[derive(Clone, Debug)]
pub(crate) struct BoundsTable {
    /// In model space.
    pub margin: f32,
    joints: Vec<JointBounds>,
    clips: Vec<ClipBounds>,
    reach: OnceLock<Reach>,
    /// Set once every clip has been swept.
    is_measured: OnceLock<()>,
    /// What rounding can add to a joint's coordinates, as a part of their size.
    slack: f32,
}

#[derive(Clone, Debug, Default)]
struct ClipBounds {
    ranges: OnceLock<Vec<Range>>,
    /// It holds none for a blend space, or for a clip with too many keys.
    swept: OnceLock<Option<Volume>>,
}

/// Working memory: the places of the characters that must be posed, and the joints of some of those.
#[derive(Debug, Default)]
pub(crate) struct BoundsScratch {
    to_pose: Vec<usize>,
    joints: Vec<Affine>,
}

impl BoundsScratch {
    pub fn heap_bytes(&self) -> usize {
        flat(&self.to_pose) + flat(&self.joints)
    }
}

impl BoundsTable {
    /// It holds the joints, and the skeleton's rigid parts.
    pub fn new(skeleton: &Skeleton) -> Self {
        let mut depths = Vec::with_capacity(skeleton.joint_count());
        for joint in 0..skeleton.joint_count() {
            depths.push(skeleton.parent(joint).map_or(1u32, |parent| depths[parent] + 1));
        }
        let slack = (depths.into_iter().max().unwrap_or(0) + 4) as f32 * f32::EPSILON;
        let mut joints = vec![JointBounds::NONE; skeleton.joint_count()];
        skeleton.parts().iter().for_each(|part| joints[part.joint()].add_box(part.bounds()));
        let (clips, reach, is_measured) = Default::default();
        Self { margin: 0.0, joints, clips, reach, is_measured, slack }
    }

    /// Call it after a clip, a layer or a chain has been added.
    pub fn fit(&mut self, assets: &Assets) {
        self.clips.resize_with(assets.clips.len(), ClipBounds::default);
        (self.reach, self.is_measured) = Default::default();
    }

    /// Call it after a clip has been replaced.
    pub fn forget_clip(&mut self, clip: usize) {
        self.clips[clip] = ClipBounds::default();
    }

    pub fn add_hit_box(&mut self, hit_box: &HitBox) {
        self.joints_mut()[hit_box.joint()].add_hit_box(hit_box);
    }

    /// `skin` has all the mesh's joints, and at least one.
    pub fn add_mesh(&mut self, mesh: &Mesh, skin: &Skin) {
        JointBounds::add_mesh(self.joints_mut(), mesh, skin);
    }

    pub fn hulls(&self) -> impl Iterator<Item = Aabb> {
        self.joints.iter().map(|it| it.hull)
    }

    #[cfg(feature = "project")]
    pub fn add_hulls(&mut self, hulls: &[Aabb]) {
        self.joints_mut().iter_mut().zip(hulls).for_each(|(joint, &hull)| joint.add_box(hull));
    }

    fn joints_mut(&mut self) -> &mut [JointBounds] {
        self.clips.iter_mut().for_each(|clip| clip.swept = OnceLock::new());
        (self.reach, self.is_measured) = Default::default();
        &mut self.joints
    }

    /// Sweeps the clips that have not been. Until then they get the looser ball.
    #[inline]
    pub fn measure(&self, assets: &Assets, executor: &Executor) {
        // Not `get_or_init`: a thread that waits for others may take on a job that asks again.
        if self.is_measured.get().is_none() {
            executor.for_each(self.clips.iter().zip(&assets.clips), |(own, playable)| {
                own.swept.get_or_init(|| {
                    let clip = Some(&playable.clip).filter(|_| playable.space.is_none())?;
                    Some(Volume::new(swept::swept(&assets.skeleton, &self.joints, clip)?, 0.0))
                });
            });
            self.reach(assets);
            self.is_measured.get_or_init(|| ());
        }
    }

    /// The ball that holds any pose. Finding it reads every clip's keys, once for each clip.
    pub fn reach(&self, assets: &Assets) -> &Reach {
        self.reach.get_or_init(|| {
            let _floats = StandardFloats::enter();
            let clips = self.clips.iter().zip(&assets.clips).map(|(own, playable)| {
                &own.ranges.get_or_init(|| Range::of_clip(&assets.skeleton, &playable.clip))[..]
            });
            Reach::new(assets, &self.joints, &Vec::from_iter(clips))
        })
    }

    /// Grows each of `boxes` to hold the pose that is requested for its place, if any, in world space.
    pub fn enclose<'a>(
        &self,
        assets: &'a Assets,
        (poser, scratch): (&mut Poser, &mut BoundsScratch),
        request: impl Fn(usize) -> Option<PoseRequest<'a>> + Sync,
        boxes: &mut [Aabb],
        executor: &Executor,
    ) {
        const PLACES_WORTH_A_THREAD: usize = 4096;

        let _floats = StandardFloats::enter();
        let (reach, any_left) = (self.reach(assets), AtomicBool::new(false));
        let size = executor.task_size(boxes.len(), PLACES_WORTH_A_THREAD);
        executor.for_each(boxes.chunks_mut(size).enumerate(), |(task, boxes)| {
            for (bounds, place) in boxes.iter_mut().zip(task * size..) {
                match request(place) {
                    Some(request) if must_pose(reach, request) => {
                        any_left.store(true, Ordering::Relaxed);
                    }
                    Some(request) => grow(bounds, self.unposed(reach, request)),
                    None => {}
                }
            }
        });
        if any_left.into_inner() {
            let is_left = |&place: &usize| request(place).is_some_and(|it| must_pose(reach, it));
            scratch.to_pose.clear();
            scratch.to_pose.extend((0..boxes.len()).filter(is_left));
            self.enclose_posed(assets, (poser, scratch), &request, boxes, executor);
        }
    }

    #[inline(always)]
    fn unposed(&self, reach: &Reach, request: PoseRequest<'_>) -> Corners {
        /// The part of a character's size that covers rounding in blends and IK.
        const ROUNDING: f32 = 1e-3;

        let PoseRequest { states, row, joints } = request;
        let base = &states.playbacks[row];
        let layers = states.layers.row(row).iter().filter(|layer| layer.strength() > 0.0);
        let alone = base.count == 1
            && base.empty == 0.0
            && joints == 0
            && layers.clone().next().is_none()
            && !has_goal(request);
        let swept = if alone { self.clips[base.players[0].clip.index()].swept.get() } else { None };
        let mut volume = match swept {
            Some(&Some(swept)) => swept,
            _ => {
                let add = |all: Corners, layer: &LayerState| all.sum(reach.shift(&layer.playback));
                reach.shifted(layers.fold(reach.shift(base), add))
            }
        };
        volume = volume.loosened(ROUNDING);
        volume.radius += self.margin;
        volume.placed(&states.roots[row], self.slack)
    }

    fn enclose_posed<'a>(
        &self,
        assets: &'a Assets,
        (poser, BoundsScratch { to_pose, joints }): (&mut Poser, &mut BoundsScratch),
        request: &(impl Fn(usize) -> Option<PoseRequest<'a>> + Sync),
        boxes: &mut [Aabb],
        executor: &Executor,
    ) {
        const JOINTS_AT_ONCE: usize = 1 << 15;

        let count = assets.skeleton.joint_count();
        for places in to_pose.chunks(JOINTS_AT_ONCE.div_ceil(count)) {
            joints.resize(places.len() * count, Affine::IDENTITY);
            let request_at = |at: usize| request(places[at]);
            let job = Job {
                assets,
                outputs: Outputs::Palette(Matrices::Joints),
                space: Space::World,
                layout: Layout::RowMajor3x4,
                places: None,
                request: &request_at,
            };
            poser.run(job, bytemuck::cast_slice_mut(joints), executor);
            for (&place, joints) in places.iter().zip(joints.chunks_exact(count)) {
                let Some(PoseRequest { states, row, .. }) = request(place) else { continue };
                let parts = self.joints.iter().zip(joints).map(|(own, joint)| own.placed(joint));
                let body = Volume::new(parts.fold(Aabb::EMPTY, Aabb::union), 0.0);
                let mut axes = states.roots[row];
                axes.set_translation(Default::default());
                let margin = Volume::new(ORIGIN, self.margin).placed(&axes, self.slack);
                let body = body.placed(&Affine::IDENTITY, self.slack);
                grow(&mut boxes[place], body.sum(margin));
            }
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let clips = nested(&self.clips, |clip| clip.ranges.get().map_or(0, flat));
        flat(&self.joints) + clips + self.reach.get().map_or(0, Reach::heap_bytes)
    }
}

#[inline(always)]
fn must_pose(reach: &Reach, request: PoseRequest<'_>) -> bool {
    !request.states.overrides(request.row).is_empty() || reach.limbs_stretch && has_goal(request)
}

#[inline(always)]
fn grow(bounds: &mut Aabb, more: Corners) {
    *bounds = Corners::from(*bounds).union(more).into();
}

#[inline(always)]
fn has_goal(PoseRequest { states, row, .. }: PoseRequest<'_>) -> bool {
    states.goals.row(row).iter().any(|goal| goal.weight.value > 0.0)
}
