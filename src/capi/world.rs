//! Worlds and stepping

use std::time::Duration;

use super::*;
use crate::world::{Stage, World, WorldOptions};
use crate::{Backend, Executor, JobSystem};

/// The most that may exist at once.
pub const PHX_MAX_WORLDS: usize = 4096;

/// The instruction set. Results have the same bits on all.
pub type PhxBackend = u32;
pub const PHX_BACKEND_AUTO: PhxBackend = 0;
pub const PHX_BACKEND_PORTABLE: PhxBackend = 1;
pub const PHX_BACKEND_AVX2: PhxBackend = 2;
pub const PHX_BACKEND_AVX512: PhxBackend = 3;

/// The parts of a step, in order, but for the last two.
pub type PhxStage = u32;
/// Begins the step, and forgets the events of the one before.
pub const PHX_STAGE_TIMERS: PhxStage = 0;
pub const PHX_STAGE_PERCEPTION: PhxStage = 1;
pub const PHX_STAGE_TREES: PhxStage = 2;
/// Moves clips and roots. Your physics fits best after it, or after movement.
pub const PHX_STAGE_PLAYBACK: PhxStage = 3;
pub const PHX_STAGE_RIDERS: PhxStage = 4;
/// It only draws.
pub const PHX_STAGE_POSES: PhxStage = 5;
pub const PHX_STAGE_SOCKETS: PhxStage = 6;
/// It only draws.
pub const PHX_STAGE_DRAWN_SOCKETS: PhxStage = 7;
/// It comes between playback and riders. Only kinds with movement need it.
pub const PHX_STAGE_MOVEMENT: PhxStage = 8;
/// State machines take their transitions. It comes after `PHX_STAGE_TREES`.
pub const PHX_STAGE_STATES: PhxStage = 9;

pub type PhxJobFn = Option<unsafe extern "C" fn(context: *mut c_void, index: u32)>;

/// A parallel for: calls `job(context, i)` once for each `i` below `count`, on any threads and in any
/// order, and returns on the calling thread when all have returned. `count` is at most `thread_count`.
/// Jobs never wait for one another.
pub type PhxRunJobsFn = Option<
    unsafe extern "C-unwind" fn(user: *mut c_void, count: u32, job: PhxJobFn, context: *mut c_void),
>;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxWorldDef {
    pub size: usize,
    /// By default 60.
    pub steps_per_second: u32,
    /// The most that `phx_world_steps_due` gives. By default 8.
    pub max_steps_per_frame: u32,
    /// How many steps back a ray can look, up to 1,024.
    pub history: u32,
    pub backend: PhxBackend,
    /// Your job system. With none, all work is done on the calling thread.
    pub run_jobs: PhxRunJobsFn,
    /// For `run_jobs` and `zone`. It must last as long as the world.
    pub user: *mut c_void,
    /// How many jobs are worth running at once, from 1 to 1,024.
    pub thread_count: u32,
    /// Without `run_jobs`, whether to use the library's own threads: one for each core, shared by all
    /// worlds. They never end, so the library must then stay loaded.
    pub own_threads: PhxBool,
    /// Your profiler, or null.
    pub zone: PhxZoneFn,
}
def!(PhxWorldDef, steps_per_second: 60, max_steps_per_frame: 8, thread_count: 1);

/// Fills in the defaults of a `PhxWorldDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_world_def(def: *mut PhxWorldDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxWorldInfo {
    /// How many steps have begun.
    pub step_count: u64,
    /// The memory that it holds, without skeletons and clips.
    pub memory_bytes: usize,
    /// With the places of those that were removed.
    pub kind_count: u32,
    /// How far real time has come towards the next step, from 0 to below 1.
    pub step_fraction: f32,
    /// Whether the inspector's page has held back the latest step. Hold back your own game too.
    pub paused: PhxBool,
    /// The most steps that a ray can go back at present.
    pub history_len: usize,
}

/// Makes a world with no kinds yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_create(
    def: *const PhxWorldDef,
    world: *mut PhxWorld,
) -> PhxStatus {
    answer(world, || {
        let def = read_def(def, "def")?;
        let zones = Zones::new(def.zone, def.user);
        let options = WorldOptions::default()
            .with_steps_per_second(def.steps_per_second)
            .with_max_steps_per_frame(def.max_steps_per_frame)
            .with_history(def.history as usize)
            .with_zones(move |stage, begins| zones.mark_stage(stage, begins));
        PhxWorld::insert(Record {
            world: World::new(options, ())?,
            executor: executor_of(&def)?,
            kinds: Vec::new(),
            files: Vec::new(),
            #[cfg(feature = "inspector")]
            inspector: None,
            paused: false,
            zones,
            teams: Vec::new(),
            snapshots: Default::default(),
            lent: Default::default(),
        })
    })
}

/// Frees it with all that is in it. No node is told.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_destroy(world: PhxWorld) -> PhxStatus {
    call(|| world.remove())
}

/// A world's counts and clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_info(
    world: PhxWorld,
    info: *mut PhxWorldInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let Record { world, paused, .. } = &*world.read()?;
        Ok(PhxWorldInfo {
            step_count: world.step_count(),
            memory_bytes: world.memory().total(),
            kind_count: world.kinds().len() as u32,
            step_fraction: world.step_fraction(),
            paused: (*paused).into(),
            history_len: world.history_len(),
        })
    })
}

/// Runs every stage, with the palettes in the kinds' own buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_step(world: PhxWorld) -> PhxStatus {
    call(|| {
        world.with(|record| {
            let run = if record.begin_step() { World::step } else { World::draw };
            Ok(run(&mut record.world, &record.executor)?)
        })
    })
}

/// A step without the stages that only draw. Follow it with `phx_world_draw`, or on a server with nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_simulate(world: PhxWorld) -> PhxStatus {
    call(|| {
        world.with(|record| {
            if record.begin_step() {
                record.world.simulate(&record.executor)?;
            }
            Ok(())
        })
    })
}

/// Runs one stage, so that your own work can come between two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_run_stage(world: PhxWorld, stage: PhxStage) -> PhxStatus {
    use Stage::*;
    let stages = [
        Timers,
        Perception,
        Trees,
        Playback,
        Riders,
        Poses,
        Sockets,
        DrawnSockets,
        Movement,
        States,
    ];
    call(|| {
        world.with(|record| {
            let stage = choose(stage, "PhxStage", &stages)?;
            let is_due = if stage == Timers { record.begin_step() } else { !record.paused };
            if is_due || stage.only_draws() {
                record.world.run_stage(stage, &record.executor)?;
            }
            Ok(())
        })
    })
}

/// Adds a frame's real time, and says how many steps to simulate for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_steps_due(
    world: PhxWorld,
    seconds: f64,
    steps: *mut u32,
) -> PhxStatus {
    answer(steps, || {
        let elapsed = Duration::try_from_secs_f64(seconds).map_err(Error::argument)?;
        Ok(world.lock()?.world.steps_due(elapsed))
    })
}

/// Until the next step, draws everyone at the time between the latest two that `phx_world_steps_due`
/// has come to. Call it in every frame, before culling and drawing. It changes nothing of the simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_interpolate(world: PhxWorld) -> PhxStatus {
    call(|| {
        world.with(|record| {
            record
                .zones
                .around(c"interpolate", || Ok(record.world.interpolate(&record.executor)?))
        })
    })
}

/// The name of the jobs that `run_jobs` has been given this `context` for, such as "trees". It lasts as long as the library. With null it is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_job_name(context: *const c_void) -> *const c_char {
    context.cast::<Batch>().as_ref().map_or(c"", |batch| batch.name).as_ptr()
}

/// The jobs of one parallel for.
#[derive(Clone, Copy)]
struct Batch<'a> {
    name: &'static std::ffi::CStr,
    zones: Zones,
    job: &'a (dyn Fn(usize) + Sync),
}

fn executor_of(def: &PhxWorldDef) -> Result<Executor> {
    let executor = match (def.run_jobs, def.thread_count) {
        (Some(run), threads @ 1..=1024) => Executor::on_jobs(Jobs {
            run,
            user: User(def.user),
            threads,
            zones: Zones::new(def.zone, def.user),
        }),
        (Some(_), threads) => {
            return Err(Error::argument(format_args!("thread_count is {threads}")));
        }
        (None, _) if def.own_threads != 0 => Executor::rayon(),
        (None, _) => Executor::serial(),
    };
    let backends = [executor.backend(), Backend::Portable, Backend::Avx2, Backend::Avx512];
    Ok(executor.with_backend(choose(def.backend, "PhxBackend", &backends)?)?)
}

struct Jobs {
    run: unsafe extern "C-unwind" fn(*mut c_void, u32, PhxJobFn, *mut c_void),
    user: User,
    threads: u32,
    zones: Zones,
}

impl JobSystem for Jobs {
    fn threads(&self) -> usize {
        self.threads as usize
    }

    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        unsafe extern "C" fn run_one(context: *mut c_void, index: u32) {
            let Batch { name, zones, job } = *context.cast();
            zones.around(name, || job(index as usize));
        }
        let batch = Batch { name: Zones::current(), zones: self.zones, job };
        let context = (&raw const batch).cast_mut().cast();
        // SAFETY: the engine returns only when every job has, so `context` outlives them. None unwinds.
        unsafe { (self.run)(self.user.0, count as u32, Some(run_one), context) }
    }
}
