//! The humanoid's motions, each a posture for every phase from 0 to 1.

use std::f32::consts::{PI, TAU};

use super::posture::{Arm, Bend, Foot, Posture};
use super::rig::{HIPS, joint};
use crate::animation::{ClipDef, Skeleton, Track};
use crate::math::{Quat, Vec3};
use crate::simd::lerp;

const KEYS_PER_SECOND: f32 = 30.0;

/// A way of moving on foot. The left foot lands at phase 0, and the right at 0.5.
pub(super) struct Gait {
    /// Metres a second at which the ground passes.
    pub speed: f32,
    frames: usize,
    /// The share of the cycle that a foot spends on the ground.
    stance: f32,
    /// Where the left foot lands.
    landing: Vec3,
    /// The most that a swinging foot rises.
    lift: f32,
    /// A foot's roll over its cycle.
    roll: &'static [(f32, f32)],
    /// How far the hips sink on average, how far they bob, and when they are lowest.
    crouch: f32,
    bob: f32,
    lowest: f32,
    lean: f32,
    /// Of the upper arms, to each side of their mean.
    swing: f32,
    elbow: f32,
    grip: f32,
}

pub(super) const WALK: Gait = Gait {
    speed: 1.25,
    frames: 32,
    stance: 0.6,
    landing: Vec3::new(0.08, 0.0, 0.33),
    lift: 0.05,
    roll: &[(0.0, -0.3), (0.12, 0.0), (0.33, 0.0), (0.68, 1.0), (1.0, -0.3)],
    crouch: 0.026,
    bob: 0.018,
    lowest: 0.02,
    lean: 0.05,
    swing: 0.36,
    elbow: 0.35,
    grip: 0.3,
};

pub(super) const RUN: Gait = Gait {
    speed: 3.4,
    frames: 22,
    stance: 0.32,
    landing: Vec3::new(0.065, 0.0, 0.29),
    lift: 0.2,
    roll: &[(0.0, -0.12), (0.06, 0.0), (0.13, 0.0), (0.46, 1.45), (1.0, -0.12)],
    crouch: 0.06,
    bob: 0.032,
    lowest: 0.14,
    lean: 0.22,
    swing: 0.62,
    elbow: 1.5,
    grip: 0.75,
};

pub(super) fn all(skeleton: &Skeleton) -> [ClipDef; 4] {
    [
        record(skeleton, "idle", 90, idle),
        record(skeleton, "walk", WALK.frames, |phase| WALK.posture(phase)),
        record(skeleton, "run", RUN.frames, |phase| RUN.posture(phase)),
        record(skeleton, "attack", 30, attack),
    ]
}

pub(super) fn aiming(skeleton: &Skeleton) -> ClipDef {
    record(skeleton, "aim", 60, aim)
}

/// Keys every frame, and the first once more at the end.
fn record(
    skeleton: &Skeleton,
    name: &str,
    frames: usize,
    motion: impl Fn(f32) -> Posture,
) -> ClipDef {
    let times: Vec<f32> = (0..=frames).map(|key| key as f32 / KEYS_PER_SECOND).collect();
    let postures: Vec<_> =
        (0..=frames).map(|key| motion((key % frames) as f32 / frames as f32)).collect();
    let mut def = ClipDef::new(name);
    let hips: Vec<Vec3> = postures.iter().map(|posture| HIPS + posture.shift).collect();
    def.add_track(Track::translation(joint(skeleton, "hips"), &times, &hips));
    let keys: Vec<_> = postures.iter().map(Posture::rotations).collect();
    for (track, (name, _)) in keys[0].iter().enumerate() {
        let rotations: Vec<Quat> = keys.iter().map(|key| key[track].1).collect();
        def.add_track(Track::rotation(joint(skeleton, name), &times, &rotations));
    }
    def
}

/// Breathes twice, shifts its weight, and looks about.
fn idle(phase: f32) -> Posture {
    let (sway, breath) = (wave(phase), wave(2.0 * phase));
    let arm = |lag: f32| Arm {
        swing: -0.03 + 0.03 * wave(phase - lag),
        spread: 0.15 + 0.012 * breath,
        inward: 0.2,
        elbow: 0.28 + 0.04 * wave(phase - lag - 0.1),
        wrist: 0.15 + 0.05 * wave(phase - lag),
    };
    let foot = |z| Foot { place: Vec3::new(0.125, 0.0, z), roll: 0.0, splay: 0.18 };
    Posture {
        shift: Vec3::new(0.022 * sway, -0.01 + 0.002 * breath, 0.005),
        hips: Bend { lean: 0.0, turn: 0.04 * wave(phase - 0.2), tilt: 0.025 * sway },
        back: Bend {
            lean: 0.02 - 0.02 * breath,
            turn: 0.05 * wave(phase - 0.3),
            tilt: -0.04 * sway,
        },
        head: Bend { lean: 0.02 * breath, turn: 0.3 * wave(phase - 0.25), tilt: 0.0 },
        arms: [arm(0.1), arm(0.5)],
        feet: [foot(0.03), foot(-0.03)],
        grip: 0.3,
    }
}

/// Holds a pistol straight ahead in its right hand, and breathes.
fn aim(phase: f32) -> Posture {
    let (breath, standing) = (wave(phase), idle(0.25));
    let raised = Arm { swing: 1.5, spread: 0.25, inward: 0.1, elbow: 0.16, wrist: 0.0 };
    Posture {
        shift: Vec3::new(0.0, -0.01, 0.0),
        hips: Bend { lean: 0.0, turn: 0.0, tilt: 0.0 },
        back: Bend { lean: 0.03 - 0.01 * breath, turn: 0.25, tilt: 0.0 },
        head: Bend { lean: 0.05, turn: 0.0, tilt: 0.06 },
        arms: [standing.arms[0], raised],
        grip: 0.8,
        ..standing
    }
}

impl Gait {
    /// Its clip, with the root going forwards at its speed.
    pub fn travelling(&self, skeleton: &Skeleton, name: &str) -> ClipDef {
        let mut def = record(skeleton, name, self.frames, |phase| self.posture(phase));
        let seconds = self.frames as f32 / KEYS_PER_SECOND;
        let way = [Vec3::zero(), Vec3::unit_z() * self.speed * seconds];
        def.add_track(Track::translation(joint(skeleton, "root"), &[0.0, seconds], &way));
        def
    }

    fn posture(&self, phase: f32) -> Posture {
        let (stride, bounce) = (wave(phase), wave(2.0 * (phase - self.lowest)));
        let on_left = wave(phase - self.stance / 2.0);
        let twist = self.swing * stride;
        let other = (phase + 0.5) % 1.0;
        Posture {
            shift: Vec3::new(0.018 * on_left, -self.crouch - self.bob * bounce, 0.0),
            hips: Bend { lean: self.lean / 2.0, turn: -0.25 * twist, tilt: 0.035 * on_left },
            back: Bend {
                lean: self.lean / 2.0 + 0.015 * bounce,
                turn: 0.6 * twist,
                tilt: -0.05 * on_left,
            },
            head: Bend { lean: 0.3 * self.lean, turn: 0.05 * twist, tilt: 0.0 },
            arms: [self.arm(phase), self.arm(other)],
            feet: [self.foot(phase), self.foot(other)],
            grip: self.grip,
        }
    }

    /// Swings against the leg of its side, and the forearm trails.
    fn arm(&self, phase: f32) -> Arm {
        let lead = (0.6 - self.stance) / 3.0;
        let (forward, trailing) = (-wave(phase + lead), -wave(phase + lead - 0.07));
        Arm {
            swing: self.swing * forward - 0.15 * self.elbow,
            spread: 0.13 + 0.05 * self.elbow,
            inward: 0.25 + 0.12 * forward,
            elbow: self.elbow + 0.2 * trailing,
            wrist: 0.1 + 0.08 * trailing,
        }
    }

    /// Moves back with the ground, then swings forward, leaving and meeting it at its speed.
    fn foot(&self, phase: f32) -> Foot {
        let cycle_length = self.speed * self.frames as f32 / KEYS_PER_SECOND;
        let swing = ((phase - self.stance) / (1.0 - self.stance)).max(0.0);
        let advance = cycle_length * (lerp(ease(swing), swing, 0.25) - phase);
        // The heel kicks up early, and the foot comes down gently.
        let rise = libm::sinf(PI * swing * (1.5 - 0.5 * swing));
        let place = self.landing + Vec3::new(0.0, self.lift * rise * rise.sqrt(), advance);
        Foot { place, roll: curve(self.roll, phase), splay: 0.08 }
    }
}

/// From a boxer's guard: winds up, throws a right cross off the back foot, and recovers.
fn attack(phase: f32) -> Posture {
    let strike =
        |phase| curve(&[(0.0, 0.0), (0.24, -0.3), (0.43, 1.0), (0.53, 1.0), (0.95, 0.0)], phase);
    // The hips lead the arm.
    let (drive, punch) = (strike(phase + 0.03), strike(phase));
    let guard = Arm {
        swing: 0.75 - 0.55 * punch,
        spread: 0.2,
        inward: 0.3,
        elbow: 1.85 + 0.4 * punch,
        wrist: 0.4 - 0.2 * punch,
    };
    let fist = Arm {
        swing: lerp(0.4, 1.75, punch),
        spread: lerp(0.2, 0.4, punch),
        inward: lerp(0.3, 0.8, punch),
        elbow: lerp(2.15, 0.12, punch.max(0.0)),
        wrist: lerp(0.3, 0.7, punch),
    };
    Posture {
        shift: Vec3::new(0.02 * drive, -0.065 + 0.008 * wave(2.0 * phase), 0.09 * drive),
        hips: Bend { lean: 0.06, turn: lerp(-0.45, 0.1, drive), tilt: 0.0 },
        back: Bend { lean: lerp(0.1, 0.2, punch), turn: lerp(0.05, 0.45, punch), tilt: 0.0 },
        head: Bend { lean: 0.12, turn: 0.1 * punch, tilt: 0.0 },
        arms: [guard, fist],
        feet: [
            Foot { place: Vec3::new(0.14, 0.0, 0.22), roll: 0.0, splay: -0.1 },
            Foot { place: Vec3::new(0.15, 0.0, -0.26), roll: 0.2 + 0.5 * drive, splay: 0.45 },
        ],
        grip: 1.0,
    }
}

/// 1 at whole phases, and -1 halfway between.
fn wave(phase: f32) -> f32 {
    libm::cosf(TAU * phase)
}

/// Rises from 0 to 1 as `t` does, starting and ending at rest.
pub(super) fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Eases from each `(phase, value)` to the next.
fn curve(keys: &[(f32, f32)], phase: f32) -> f32 {
    keys.windows(2).fold(keys[0].1, |value, pair| {
        let ((start, _), (end, target)) = (pair[0], pair[1]);
        lerp(value, target, ease((phase - start) / (end - start)))
    })
}
