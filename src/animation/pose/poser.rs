//! The way into the kernel: it keeps plans and working memory, and shares out the work.

use super::{Form, Layout, Outputs, Plan, PosePlaces, PoseRequest, Scratch, Space};
use crate::Executor;
use crate::animation::assets::set::Assets;
use crate::heap::nested;
use crate::math::Affine;
use crate::rows::has_bit_within;
use crate::simd::{LINE_BYTES, Quad, StandardFloats};

/// What to write.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub assets: &'a Assets,
    pub outputs: Outputs,
    pub space: Space,
    pub layout: Layout,
    /// A bit for each place that may be anybody's. With `None`, any may be.
    pub places: Option<&'a [u64]>,
    /// Whose matrices go in each place of the output. A place with nobody's is left as it was.
    pub request: &'a (dyn Fn(usize) -> Option<PoseRequest<'a>> + Sync),
}

impl Job<'_> {
    #[inline(always)]
    pub(super) fn is_wanted(&self, place: usize) -> bool {
        self.places.is_none_or(|places| has_bit_within(places, place))
    }

    /// How many places from this one on are nobody's.
    #[inline(always)]
    pub(super) fn gap(&self, place: usize) -> usize {
        let Some(places) = self.places else { return 0 };
        let mut next = place;
        while let Some(word) = places.get(next / 64) {
            match word >> (next % 64) {
                0 => next = (next | 63) + 1,
                rest => return next - place + rest.trailing_zeros() as usize,
            }
        }
        usize::MAX
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Poser {
    /// That of the assets which the programs are for.
    revision: u64,
    programs: Vec<Program>,
}

/// All that is kept for one choice of outputs.
#[derive(Clone, Debug)]
struct Program {
    outputs: Outputs,
    /// One for each joint set.
    plans: Vec<Plan>,
    /// For each thread, one for each plan and form.
    scratch: Vec<Vec<[Scratch; Form::ALL.len()]>>,
}

impl Poser {
    /// `out` is a whole number of places, each with room for the job's outputs.
    pub fn run(&mut self, job: Job<'_>, out: &mut [f32], executor: &Executor) {
        self.run_with_sockets(job, (out, &mut []), executor);
    }

    /// For [`Outputs::PaletteAndSockets`]: `sockets` has as many places as `out`.
    pub fn run_with_sockets(
        &mut self,
        job: Job<'_>,
        (out, sockets): (&mut [f32], &mut [Affine]),
        executor: &Executor,
    ) {
        /// About 30 microseconds of work, which is what waking a thread costs.
        const JOINTS_WORTH_A_THREAD: usize = 8192;
        /// Output of this size does not stay in a core's share of the cache.
        const STREAM_FROM_BYTES: usize = 4 << 20;
        /// Shorter places have too few whole lines, and streaming a part of one is slow.
        const STREAM_FROM_STRIDE_BYTES: usize = 4 * LINE_BYTES;

        if out.is_empty() {
            return;
        }
        let _floats = StandardFloats::enter();
        let Program { plans, scratch, .. } = self.program(job.assets, job.outputs);
        let stride = plans[0].outputs.len() * job.layout.floats();
        let worth_a_thread = JOINTS_WORTH_A_THREAD.div_ceil(plans[0].steps.len());
        let places = executor.task_size(out.len() / stride, worth_a_thread.next_multiple_of(64));
        let workers = executor.threads().min((out.len() / stride).div_ceil(places));
        scratch.resize_with(scratch.len().max(workers), Vec::new);
        for scratch in &mut scratch[..workers] {
            scratch.resize_with(plans.len(), Default::default);
            for (own, plan) in scratch.iter_mut().zip(&*plans) {
                own.iter_mut()
                    .zip(Form::ALL)
                    .for_each(|(own, form)| own.prepare(plan, form, executor));
            }
        }

        let stream = size_of_val(out) >= STREAM_FROM_BYTES
            && stride * size_of::<f32>() >= STREAM_FROM_STRIDE_BYTES
            && out.as_ptr().addr().is_multiple_of(size_of::<Quad>());
        let sockets = sockets.chunks_mut(places.saturating_mul(plans[0].sockets.len()).max(1));
        let sockets = sockets.chain(std::iter::repeat_with(Default::default));
        let tasks = out.chunks_mut(places.saturating_mul(stride)).zip(sockets).enumerate();
        executor.for_each_with(
            &mut scratch[..workers],
            tasks,
            |scratch, (task, (out, sockets))| {
                let first_place = task * places;
                executor.run(PosePlaces {
                    job,
                    plans,
                    scratch,
                    stream,
                    first_place,
                    stride,
                    out,
                    sockets,
                });
            },
        );
    }

    fn program(&mut self, assets: &Assets, outputs: Outputs) -> &mut Program {
        if std::mem::replace(&mut self.revision, assets.revision) != assets.revision {
            self.programs.clear();
        }
        let found = self.programs.iter().position(|program| program.outputs == outputs);
        let index = found.unwrap_or_else(|| {
            self.limit_socket_programs();
            self.programs.push(Program { outputs, plans: Vec::new(), scratch: Vec::new() });
            self.programs.len() - 1
        });
        let program = &mut self.programs[index];
        let new_sets = &assets.joint_sets[program.plans.len()..];
        program.plans.extend(new_sets.iter().map(|kept| Plan::new(assets, outputs, kept)));
        program.plans.iter_mut().for_each(|plan| plan.add_new_clips(assets));
        program
    }

    /// Sets of sockets are without number, so the oldest makes way.
    fn limit_socket_programs(&mut self) {
        const MOST: usize = 8;
        let has_sockets = |it: &Program| matches!(it.outputs, Outputs::PaletteAndSockets(..));
        if self.programs.iter().filter(|program| has_sockets(program)).count() > MOST {
            let oldest = self.programs.iter().position(has_sockets).expect("there are some");
            self.programs.remove(oldest);
        }
    }

    pub fn heap_bytes(&self) -> usize {
        nested(&self.programs, |Program { plans, scratch, .. }| {
            nested(plans, Plan::heap_bytes)
                + nested(scratch, |own| nested(own, |it| it.iter().map(Scratch::heap_bytes).sum()))
        })
    }
}
