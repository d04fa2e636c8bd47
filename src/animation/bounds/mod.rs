//! Boxes that hold characters, found without posing them.
//!
//! A character that plays one clip and nothing else gets the box that the clip has [`swept`] out.
//! Blended rotations can leave the boxes of all their clips, so any other gets the ball of its
//! [`reach`]. The few for which no such ball holds, such as ragdolls, are posed after all.

mod flesh;
mod ranges;
mod reach;
mod swept;
mod volume;

use std::sync::atomic::{AtomicBool, Ordering};

use self::flesh::Flesh;
use self::ranges::Range;
use self::reach::Reach;
use self::volume::{Corners, ORIGIN, Volume};
use super::kernel::{Job, Outputs, Poser, Subject};
use super::layer::LayerState;
use super::library::Library;
use super::skinning::Mesh;
use super::{HitBox, JointSetId, Layout, Matrices, Skeleton, Skin, Space};
use crate::Executor;
use crate::animation::heap::{flat, nested};
use crate::math::{Aabb, Affine};

/// All that bounds are made from. It is empty until they are first asked for.
#[derive(Clone, Debug, Default)]
pub(super) struct Bounder {
    /// In model space.
    pub margin: f32,
    /// For each joint.
    flesh: Vec<Flesh>,
    /// For each clip.
    ranges: Vec<Vec<Range>>,
    /// For each clip; none for a blend space, or for one with too many keys.
    swept: Vec<Option<Volume>>,
    reach: Reach,
    /// The numbers of clips, layers and chains that `reach` allows for.
    prepared_for: Option<[usize; 3]>,
    /// What rounding can add to a joint's coordinates, as a part of their size.
    slack: f32,
    /// The places of the characters that must be posed, and the joints of some of those.
    to_pose: Vec<usize>,
    joints: Vec<Affine>,
}

impl Bounder {
    pub fn add_hit_box(&mut self, skeleton: &Skeleton, hit_box: &HitBox) {
        self.flesh_mut(skeleton)[hit_box.joint()].add_hit_box(hit_box);
    }

    /// `skin` has all the mesh's joints, and at least one.
    pub fn add_mesh(&mut self, skeleton: &Skeleton, mesh: &Mesh, skin: &Skin) {
        Flesh::add_mesh(self.flesh_mut(skeleton), mesh, skin);
    }

    fn flesh_mut(&mut self, skeleton: &Skeleton) -> &mut [Flesh] {
        self.swept.clear();
        self.prepared_for = None;
        self.flesh.resize(skeleton.joint_count(), Flesh::NONE);
        &mut self.flesh
    }

    /// Grows each of `boxes` to hold the subject of its place, if it has one, in world space.
    pub fn enclose<'a>(
        &mut self,
        library: &'a Library,
        poser: &mut Poser,
        subject: impl Fn(usize) -> Option<Subject<'a>> + Sync,
        boxes: &mut [Aabb],
        executor: &Executor,
    ) {
        const PLACES_WORTH_A_THREAD: usize = 4096;

        self.prepare(library, executor);
        let any_left = AtomicBool::new(false);
        let size = executor.task_size(boxes.len(), PLACES_WORTH_A_THREAD);
        executor.for_each(boxes.chunks_mut(size).enumerate(), |(task, boxes)| {
            for (bounds, place) in boxes.iter_mut().zip(task * size..) {
                match subject(place) {
                    Some(subject) if self.must_pose(subject) => {
                        any_left.store(true, Ordering::Relaxed);
                    }
                    Some(subject) => grow(bounds, self.unposed(subject)),
                    None => {}
                }
            }
        });
        if any_left.into_inner() {
            let mut places = std::mem::take(&mut self.to_pose);
            places.clear();
            let is_left = |&place: &usize| subject(place).is_some_and(|s| self.must_pose(s));
            places.extend((0..boxes.len()).filter(is_left));
            self.enclose_posed(library, poser, &subject, &places, boxes, executor);
            self.to_pose = places;
        }
    }

    /// Catches up with what was added to the library.
    fn prepare(&mut self, library: &Library, executor: &Executor) {
        let counts = Some([library.clips.len(), library.layers.len(), library.chains.len()]);
        if std::mem::replace(&mut self.prepared_for, counts) == counts {
            return;
        }
        let (skeleton, clips) = (&library.skeleton, &library.clips);
        self.flesh.resize(skeleton.joint_count(), Flesh::NONE);
        let new = &clips[self.ranges.len()..];
        self.ranges.extend(new.iter().map(|playable| Range::of_clip(skeleton, &playable.clip)));
        self.reach = Reach::new(library, &self.flesh, &self.ranges);

        let known = self.swept.len();
        self.swept.resize(clips.len(), None);
        executor.for_each(self.swept.iter_mut().zip(clips).skip(known), |(volume, playable)| {
            if playable.space.is_none() {
                let swept = swept::swept(skeleton, &self.flesh, &playable.clip);
                *volume = swept.map(|swept| Volume::new(swept, 0.0));
            }
        });

        let mut depths = Vec::with_capacity(skeleton.joint_count());
        for joint in 0..skeleton.joint_count() {
            depths.push(skeleton.parent(joint).map_or(1u32, |parent| depths[parent] + 1));
        }
        self.slack = (depths.into_iter().max().unwrap_or(0) + 4) as f32 * f32::EPSILON;
    }

    #[inline(always)]
    fn must_pose(&self, subject: Subject<'_>) -> bool {
        !subject.states.overrides(subject.row).is_empty()
            || self.reach.limbs_stretch && has_goal(subject)
    }

    #[inline(always)]
    fn unposed(&self, subject: Subject<'_>) -> Corners {
        /// The part of a character's size that covers rounding in blends and IK.
        const ROUNDING: f32 = 1e-3;

        let Subject { states, row, joints } = subject;
        let base = &states.playbacks[row];
        let layers = states.layers.row(row).iter().filter(|layer| layer.strength() > 0.0);
        let alone = base.count == 1
            && base.empty == 0.0
            && joints == JointSetId::ALL
            && layers.clone().next().is_none()
            && !has_goal(subject);
        let clip = base.players[0].clip.index();
        let swept = if alone { self.swept[clip] } else { None };
        let mut volume = match swept {
            Some(swept) => swept,
            None => {
                let shift = self.reach.shift(base);
                let add =
                    |all: Corners, layer: &LayerState| all.sum(self.reach.shift(&layer.playback));
                self.reach.shifted(layers.fold(shift, add))
            }
        };
        volume = volume.loosened(ROUNDING);
        volume.radius += self.margin;
        volume.placed(&states.roots[row], self.slack)
    }

    fn enclose_posed<'a>(
        &mut self,
        library: &'a Library,
        poser: &mut Poser,
        subject: &(impl Fn(usize) -> Option<Subject<'a>> + Sync),
        places: &[usize],
        boxes: &mut [Aabb],
        executor: &Executor,
    ) {
        const JOINTS_AT_ONCE: usize = 1 << 15;

        let count = library.skeleton.joint_count();
        for places in places.chunks(JOINTS_AT_ONCE.div_ceil(count)) {
            self.joints.resize(places.len() * count, Affine::IDENTITY);
            let job = Job {
                library,
                outputs: Outputs::Palette(Matrices::Joints),
                space: Space::World,
                layout: Layout::RowMajor3x4,
                subject: &|at| subject(places[at]),
            };
            poser.run(job, bytemuck::cast_slice_mut(&mut self.joints), executor);
            for (&place, joints) in places.iter().zip(self.joints.chunks_exact(count)) {
                let Some(Subject { states, row, .. }) = subject(place) else { continue };
                let parts = self.flesh.iter().zip(joints).map(|(flesh, joint)| flesh.placed(joint));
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
        flat(&self.flesh)
            + nested(&self.ranges, flat)
            + flat(&self.swept)
            + self.reach.heap_bytes()
            + flat(&self.to_pose)
            + flat(&self.joints)
    }
}

#[inline(always)]
fn grow(bounds: &mut Aabb, more: Corners) {
    *bounds = Corners::from(*bounds).union(more).into();
}

#[inline(always)]
fn has_goal(Subject { states, row, .. }: Subject<'_>) -> bool {
    states.goals.row(row).iter().any(|goal| goal.weight.value > 0.0)
}
