//! A batch of rays against a crowd.
//!
//! The rays go forward together, in rounds. In each, every ray that is not yet settled names the
//! next few characters on its way; those that no ray has named before are posed, all at once; and
//! the rays are tried on their hit boxes. So nobody far behind a ray's first hit is posed.

use super::CharacterHit;
use super::broad::{Broad, Candidate, Shortlist, can_hit};
use crate::animation::assets::set::Assets;
use crate::animation::playback::states::States;
use crate::animation::pose::{Job, Layout, Outputs, PoseRequest, Poser, Space};
use crate::animation::query::bounds::{BoundsScratch, BoundsTable};
use crate::heap::{flat, nested};
use crate::math::{Aabb, Affine};
use crate::spatial::Ray;
use crate::{Executor, Handle};

/// How many characters a ray names in the first round. It doubles with each.
const FIRST_COUNT: usize = 4;
const RAYS_WORTH_A_THREAD: usize = 16;
const NOT_POSED: u32 = u32::MAX;

/// The characters that rays may hit: a crowd's own, or a copy of them from an earlier step.
#[derive(Clone, Copy)]
pub(crate) struct Targets<'a> {
    pub assets: &'a Assets,
    pub bounds: &'a BoundsTable,
    /// As wide as the assets need.
    pub states: &'a States,
}

/// Working memory. Nothing in it outlasts a batch. Its rows count the living alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Caster {
    living: Vec<Handle>,
    rays: Vec<Ray>,
    broad: Broad,
    posed: Posed,
    tasks: Vec<Task>,
}

impl Caster {
    /// Takes the targets, in the order of their rows, and each ray with whom it passes through.
    pub fn aim(
        &mut self,
        living: impl Iterator<Item = Handle>,
        rays: impl IntoIterator<Item = (Ray, Handle)>,
    ) {
        self.living.clear();
        self.living.extend(living);
        let find = |row: usize| self.living.binary_search_by_key(&row, |handle| handle.row()).ok();
        self.rays.clear();
        self.rays.extend(rays.into_iter().map(|(ray, shooter)| {
            let shooter = find(shooter.row()).filter(|&at| self.living[at] == shooter);
            let ignored = shooter.or_else(|| find(ray.ignored()? as usize));
            ray.ignoring(ignored.map_or(u32::MAX, |at| at as u32))
        }));
    }

    /// `hits` has `None` for each ray that it was [aimed](Caster::aim) with.
    pub fn cast(
        &mut self,
        targets: Targets<'_>,
        (poser, scratch): (&mut Poser, &mut BoundsScratch),
        hits: &mut [Option<CharacterHit>],
        executor: &Executor,
    ) {
        let Self { living, rays, broad, posed, tasks } = self;
        let (Targets { assets, bounds, states }, living) = (targets, &living[..]);
        broad.bounds.clear();
        broad.bounds.resize(living.len(), Aabb::EMPTY);
        let request = |at: usize| Some(PoseRequest::whole(states, living[at].row()));
        bounds.enclose(assets, (poser, scratch), request, &mut broad.bounds, executor);
        broad.arrange(rays, executor);
        posed.reset(living.len());

        let size = executor.task_size(rays.len(), RAYS_WORTH_A_THREAD);
        tasks.resize_with(tasks.len().max(rays.len().div_ceil(size)), Task::default);
        let tasks = &mut tasks[..rays.len().div_ceil(size)];
        tasks.iter_mut().zip(rays.chunks(size)).for_each(|(task, rays)| task.start(rays));
        let mut count = FIRST_COUNT;
        while tasks.iter().any(|task| !task.unsettled.is_empty()) {
            let work = tasks.iter_mut().zip(rays.chunks(size).zip(hits.chunks(size)));
            executor.for_each(work, |(task, (rays, hits))| {
                task.name(broad, rays, hits, count, executor);
            });
            let named = tasks.iter().flat_map(|task| &task.pairs).map(|&(_, row)| row);
            posed.add(named, (targets, living), poser, executor);
            let work = tasks.iter().zip(rays.chunks(size).zip(hits.chunks_mut(size)));
            executor.for_each(work, |(task, (rays, hits))| {
                for &(ray, row) in &task.pairs {
                    posed.try_ray(
                        &rays[ray],
                        (row as usize, living[row as usize]),
                        assets,
                        &mut hits[ray],
                    );
                }
            });
            count = count.saturating_mul(2);
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let Posed { rows, places, joints } = &self.posed;
        let tasks = nested(&self.tasks, |task| {
            flat(&task.unsettled) + flat(&task.pairs) + task.shortlist.heap_bytes()
        });
        flat(&self.living)
            + flat(&self.rays)
            + self.broad.heap_bytes()
            + flat(rows)
            + flat(places)
            + flat(joints)
            + tasks
    }
}

/// The progress of some neighbouring rays, which are counted from the first of them.
#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
struct Task {
    /// A ray, and where it goes on from.
    unsettled: Vec<(usize, Candidate)>,
    /// A ray, and a row that it names in this round.
    pairs: Vec<(usize, u32)>,
    shortlist: Shortlist,
}

impl Task {
    fn start(&mut self, rays: &[Ray]) {
        let live = (0..rays.len()).filter(|&ray| can_hit(&rays[ray]));
        self.unsettled.clear();
        self.unsettled.extend(live.map(|ray| (ray, Candidate::default())));
    }

    fn name(
        &mut self,
        broad: &Broad,
        rays: &[Ray],
        hits: &[Option<CharacterHit>],
        count: usize,
        executor: &Executor,
    ) {
        let Self { unsettled, pairs, shortlist } = self;
        pairs.clear();
        unsettled.retain_mut(|(ray, from)| {
            let limit = hits[*ray].map_or(rays[*ray].length(), |hit| hit.distance);
            let next = broad.next(&rays[*ray], (*from, limit), count, shortlist, executor);
            pairs.extend(shortlist.candidates.iter().map(|candidate| (*ray, candidate.row)));
            next.map(|next| *from = next).is_some()
        });
    }
}

/// The characters that have been posed for this batch.
#[derive(Clone, Debug, Default)]
struct Posed {
    rows: Vec<u32>,
    /// For each row, its place in `rows`.
    places: Vec<u32>,
    /// For each of `rows`, the world transform of each hit box's joint. It never shrinks.
    joints: Vec<Affine>,
}

impl Posed {
    fn reset(&mut self, row_count: usize) {
        self.rows.drain(..).for_each(|row| self.places[row as usize] = NOT_POSED);
        self.places.resize(row_count, NOT_POSED);
    }

    fn add(
        &mut self,
        rows: impl Iterator<Item = u32>,
        (Targets { assets, states, .. }, living): (Targets<'_>, &[Handle]),
        poser: &mut Poser,
        executor: &Executor,
    ) {
        let known = self.rows.len();
        for row in rows {
            if self.places[row as usize] == NOT_POSED {
                self.places[row as usize] = self.rows.len() as u32;
                self.rows.push(row);
            }
        }
        let [start, end] = [known, self.rows.len()].map(|count| count * assets.hit_boxes.len());
        self.joints.resize(self.joints.len().max(end), Affine::IDENTITY);
        let job = Job {
            assets,
            outputs: Outputs::HitBoxes,
            space: Space::World,
            layout: Layout::RowMajor3x4,
            places: None,
            request: &|place| {
                Some(PoseRequest::whole(states, living[self.rows[known + place] as usize].row()))
            },
        };
        poser.run(job, bytemuck::cast_slice_mut(&mut self.joints[start..end]), executor);
    }

    /// Replaces `best` if one of a row's hit boxes comes before it.
    fn try_ray(
        &self,
        ray: &Ray,
        (row, character): (usize, Handle),
        assets: &Assets,
        best: &mut Option<CharacterHit>,
    ) {
        let hit_boxes = &assets.hit_boxes;
        let joints = &self.joints[self.places[row] as usize * hit_boxes.len()..];
        for (index, (hit_box, joint)) in hit_boxes.iter().zip(joints).enumerate() {
            if let Some(distance) = hit_box.entry(joint, ray)
                && distance <= ray.length().min(f32::MAX)
                && best.is_none_or(|best| {
                    (distance, character.row()) < (best.distance, best.character.row())
                })
            {
                let (hit_box, joint) = (assets.hit_box_names.id(index), hit_box.joint());
                *best = Some(CharacterHit { character, hit_box, joint, distance });
            }
        }
    }
}
