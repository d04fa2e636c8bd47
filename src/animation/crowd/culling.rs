//! Cameras, levels of detail and instances.

use std::sync::Arc;

use super::Crowd;
use crate::animation::assets::{CrowdError, JointSetId};
use crate::animation::pose::{Matrices, PaletteOptions, Placement, Space};
use crate::animation::view::culling::{Rank, Survey};
use crate::animation::view::{
    Camera, Detail, DetailPolicy, Instance, Instances, SharedPoses, SharingOptions,
};
use crate::heap::flat;
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes, StandardFloats, prefetch_ahead};
use crate::{Executor, Handle, LengthError};

const INSTANCES_WORTH_A_THREAD: usize = 2048;

/// Shares a budget of palettes among crowds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Budget {
    ranks: Vec<Rank>,
    /// About as far as it reached the last time.
    horizon: f32,
}

impl Budget {
    /// The rank below which characters get a palette. The crowds have been measured, and are numbered.
    pub fn bar<'a>(
        &mut self,
        crowds: impl Iterator<Item = (u8, &'a Crowd)> + Clone,
        palettes: usize,
    ) -> Rank {
        if crowds.clone().map(|(_, crowd)| crowd.view.culling.wanting()).sum::<usize>() <= palettes
        {
            return (f32::INFINITY.to_bits(), 0, 0);
        }
        for horizon in [self.horizon * 1.25, f32::INFINITY] {
            self.ranks.clear();
            crowds.clone().for_each(|(number, crowd)| {
                crowd.view.culling.rank(number, horizon, &mut self.ranks)
            });
            if self.ranks.len() > palettes {
                break;
            }
        }
        let bar = *self.ranks.select_nth_unstable(palettes).1;
        self.horizon = f32::from_bits(bar.0);
        bar
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.ranks)
    }
}

/// Culling and shared poses.
impl Crowd {
    /// Hides those whom no camera sees, gives the others their [`Detail`] by a policy, and lists them as
    /// [instances](Crowd::instances). Call it in every frame, after [`Crowd::interpolate`] and before
    /// writing palettes with the same options.
    ///
    /// A character counts as a ball that holds all that its [bounds](Crowd::bounds) ever do. A joint set that
    /// the crowd lacks stands for all joints. If a level is shared, the [table](Crowd::shared_poses) is
    /// baked unless it is up to date.
    ///
    /// # Errors
    /// A camera or the policy is not valid, the options are [not possible](Crowd::palette_stride), or the
    /// table [cannot be baked](Crowd::bake_shared_poses). No level has then changed.
    pub fn cull(
        &mut self,
        cameras: &[Camera],
        policy: &DetailPolicy,
        options: &PaletteOptions,
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        self.measure(cameras, policy, options, executor)?;
        let mut budget = std::mem::take(&mut self.budget);
        let bar = budget.bar([(0, &*self)].into_iter(), policy.budget);
        self.budget = budget;
        self.list(policy, options, (0, bar), executor);
        Ok(())
    }

    /// For each level of the policy, those whom the latest cull put there.
    pub fn instances(&self) -> &[Instances] {
        &self.view.instances
    }

    /// How shared poses are baked.
    pub fn sharing(&self) -> SharingOptions {
        self.view.sharing.options
    }

    /// Chooses how shared poses are baked from now on.
    pub fn set_sharing(&mut self, options: SharingOptions) {
        self.view.sharing.options = options;
    }

    /// For a crowd that replaces another under the same renderer.
    pub(crate) fn take_over_sharing(&mut self, old: &Self) {
        self.view.sharing.take_over(&old.view.sharing);
    }

    /// Bakes the table of shared poses, unless it has these matrices and all the crowd's clips and sockets
    /// already. Call it while a level loads, so that the first cull need not.
    ///
    /// # Errors
    /// There is no such skin, the rate is negative or not finite, or two frames for each clip would pass
    /// the [limits](SharingOptions).
    pub fn bake_shared_poses(
        &mut self,
        matrices: Matrices,
        executor: &Executor,
    ) -> Result<&Arc<SharedPoses>, CrowdError> {
        let len = self.palette_stride(&PaletteOptions::default().with_matrices(matrices))? / 12;
        self.view.sharing.refresh(&self.assets, (matrices, len), executor)
    }

    /// The table that was baked last, if any.
    pub fn shared_poses(&self) -> Option<&Arc<SharedPoses>> {
        self.view.sharing.table.as_ref()
    }

    /// Writes the instances that draw some characters from shared poses, for a host that chooses levels
    /// itself. It bakes the table if need be.
    ///
    /// # Errors
    /// One is not alive, the two lengths differ, or the table [cannot be baked](Crowd::bake_shared_poses).
    pub fn write_shared_instances(
        &mut self,
        matrices: Matrices,
        characters: &[Handle],
        instances: &mut [Instance],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        LengthError::exactly("instances", characters.len(), instances.len())?;
        characters.iter().try_for_each(|&character| self.rows.row(character).map(drop))?;
        self.bake_shared_poses(matrices, executor)?;
        self.write_instances(None, characters, instances, executor);
        Ok(())
    }

    /// The first half of a cull, which alone can fail.
    pub(crate) fn measure(
        &mut self,
        cameras: &[Camera],
        policy: &DetailPolicy,
        options: &PaletteOptions,
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        let _floats = StandardFloats::enter();
        policy.check()?;
        if let Some(camera) = cameras.iter().position(|camera| !camera.is_valid()) {
            return Err(CrowdError::BadCamera { camera });
        }
        self.palette_stride(options)?;
        if policy.levels.iter().any(|level| level.1.is_shared()) {
            self.bake_shared_poses(options.matrices, executor)?;
        }
        let Self { assets, bounds, rows, states, view, .. } = self;
        let radius =
            (bounds.reach(assets).radius_at_root(assets.layers.len() + 1) + bounds.margin) * 1.001;
        let survey = Survey {
            cameras,
            policy,
            rows,
            present: states,
            interpolation: &view.interpolation,
            radius,
        };
        view.culling.measure(survey, executor);
        Ok(())
    }

    /// The second half. `bar` is this crowd's number, and the rank below which characters get a palette.
    pub(crate) fn list(
        &mut self,
        policy: &DetailPolicy,
        options: &PaletteOptions,
        bar: (u8, Rank),
        executor: &Executor,
    ) {
        let Self { assets, rows, states, view, .. } = self;
        let (mut culling, mut lists) =
            (std::mem::take(&mut view.culling), std::mem::take(&mut view.instances));
        let mut details = [Detail::HIDDEN; DetailPolicy::MAX_LEVELS + 1];
        lists.resize_with(policy.levels.len(), Instances::default);
        for ((list, own), &(_, detail)) in lists.iter_mut().zip(&mut details).zip(&policy.levels) {
            *own = detail.with_joints(
                assets.joint_set_names.own(detail.joints()).unwrap_or(JointSetId::ALL),
            );
            list.detail = *own;
            list.characters.clear();
        }
        culling.choose(
            rows.alive_mask(),
            &details[..=lists.len()],
            bar,
            |first, level, members, changed| {
                let detail = details[level];
                Bits(changed).for_each(|at| view.set_detail(states, first + at, detail));
                if let Some(list) =
                    lists.get_mut(level).filter(|_| detail.interval() > 0 || detail.is_shared())
                {
                    rows.extend_handles(first, members, &mut list.characters);
                }
            },
        );
        (view.culling, view.roots_follow) = (culling, options.space == Space::Model);
        if options.placement == Placement::Packed {
            view.packing.settle(rows.alive_mask(), &view.details);
        }

        for Instances { detail, characters, records, removed_parts } in &mut lists {
            if records.len() < characters.len() {
                records.reserve_exact(characters.len() + characters.len() / 16 - records.len());
                records.resize(records.capacity(), Instance::default());
            }
            let placement = (!detail.is_shared()).then_some(options.placement);
            self.write_instances(placement, characters, &mut records[..characters.len()], executor);
            removed_parts.clear();
            if detail.is_shared() && self.states.removed_parts.width() > 0 {
                removed_parts.extend(
                    characters.iter().flat_map(|it| self.states.removed_parts.row(it.row())),
                );
            }
        }
        self.view.instances = lists;
    }

    /// With no `placement` they are of shared poses, whose table is up to date.
    fn write_instances(
        &self,
        placement: Option<Placement>,
        characters: &[Handle],
        instances: &mut [Instance],
        executor: &Executor,
    ) {
        let size = executor.task_size(characters.len(), INSTANCES_WORTH_A_THREAD);
        executor.for_each(
            characters.chunks(size).zip(instances.chunks_mut(size)),
            |(characters, instances)| {
                let (view, present) = (&self.view, &self.states);
                if let (None, Some(table)) = (placement, &view.sharing.table) {
                    return executor.run_nested(WriteShared {
                        crowd: self,
                        table,
                        characters,
                        instances,
                    });
                }
                for (row, instance) in characters.iter().map(|it| it.row()).zip(instances) {
                    let place = if placement == Some(Placement::Packed) {
                        view.packing.place(row)
                    } else {
                        Some(row)
                    };
                    let words = [place.unwrap_or(0) as u32, 0, 0, 0];
                    *instance =
                        Instance { root: view.interpolation.drawn(present, row).roots[row], words };
                }
            },
        );
    }
}

struct WriteShared<'a> {
    crowd: &'a Crowd,
    table: &'a SharedPoses,
    characters: &'a [Handle],
    instances: &'a mut [Instance],
}

impl Kernel for WriteShared<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        /// Most are shared, so this many rows on is who will be wanted by the time that memory answers.
        const AHEAD: usize = 32;

        let Self {
            crowd: Crowd { assets, states: present, view, .. },
            table,
            characters,
            instances,
        } = self;
        let is_interpolated = view.interpolation.is_on();
        for (row, instance) in characters.iter().map(|it| it.row()).zip(instances) {
            let states =
                if is_interpolated { view.interpolation.drawn(present, row) } else { present };
            let (root, playback) = (&states.roots[row], &states.playbacks[row]);
            prefetch_ahead(&playback.weights, AHEAD * size_of_val(playback) / size_of::<f32>());
            prefetch_ahead(std::slice::from_ref(root), AHEAD);
            prefetch_ahead(std::slice::from_ref(instance), AHEAD);
            let parameters = &states.parameters[row * states.parameters.width()..];
            *instance = Instance { root: *root, words: table.words(assets, playback, parameters) };
        }
    }
}
