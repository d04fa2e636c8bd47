//! A thread that flushes tiny numbers to zero, and rounds towards it, gets the same bits.

#![cfg(target_arch = "x86_64")]
#![allow(unsafe_code, reason = "it sets the mode as a physics engine would")]

use std::arch::asm;

use phalanx::animation::*;
use phalanx::demo::{Humanoid, Skirmish};
use phalanx::math::{Transform, Vec3};
use phalanx::world::WorldOptions;
use phalanx::{Executor, JobSystem};

/// Flush to zero, round towards zero, all exceptions masked, and subnormal inputs as zero.
const ODD: u32 = 0x8000 | 0x6000 | 0x1f80 | 0x40;

/// Checks that `work` leaves the mode as it found it.
fn in_odd_mode<T>(work: impl FnOnce() -> T) -> T {
    let swap = |mode: u32| {
        let mut before = 0u32;
        // SAFETY: only the library computes with floats while the mode is odd.
        unsafe {
            asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut before, in(reg) &raw const mode)
        };
        before
    };
    let own = swap(ODD);
    let result = work();
    assert_eq!(swap(own) & !0x3f, ODD);
    result
}

struct OddJobs;

impl JobSystem for OddJobs {
    fn threads(&self) -> usize {
        3
    }

    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(|index| in_odd_mode(|| job(index)));
    }
}

#[test]
fn a_world_steps_alike_on_the_caller_s_thread_and_on_jobs() {
    let mut start = Skirmish::new(&(&Humanoid::new()).into(), WorldOptions::default()).unwrap();
    start.muster(1200, 1).unwrap();
    let run = |executor: Executor| {
        let mut game = start.clone();
        (0..3).for_each(|_| game.world_mut().step(&executor).unwrap());
        (game.world().state_hash(), game.palette_hash())
    };
    let want = run(Executor::serial());
    assert_eq!(in_odd_mode(|| run(Executor::serial())), want);
    assert_eq!(run(Executor::on_jobs(OddJobs)), want);
}

#[test]
fn a_clip_is_baked_and_posed_alike() {
    let (mut def, mut clip) = (SkeletonDef::new(), ClipDef::new("drift"));
    def.add_joint(JointDef::new(
        "body",
        None,
        Transform::IDENTITY.with_scale(Vec3::broadcast(1e-20)),
    ));
    def.add_joint(JointDef::new(
        "tip",
        Some(0),
        Transform::IDENTITY.with_scale(Vec3::broadcast(1e-20)),
    ));
    clip.add_track(Track::translation(0, &[0.0, 0.3, 0.7], &[0.1, 0.7, 0.2].map(Vec3::broadcast)));
    let run = || {
        let mut crowd = Crowd::new(Skeleton::new(def.clone()).unwrap());
        let clip =
            crowd.add_clip(Clip::bake(crowd.skeleton(), &clip, &BakeOptions::default()).unwrap());
        crowd.spawn(phalanx::math::Affine::IDENTITY, Player::looping(clip.unwrap())).unwrap();
        let (mut palette, joints) =
            ([0.0; 24], PaletteOptions::default().with_matrices(Matrices::Joints));
        crowd.update(0.41, &joints, &mut palette, &Executor::serial()).unwrap();
        palette.map(f32::to_bits)
    };
    assert!(f32::from_bits(run()[12]).is_subnormal());
    assert_eq!(in_odd_mode(run), run());
}
