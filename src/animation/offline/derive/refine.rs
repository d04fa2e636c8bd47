//! More keys, where what is made of a clip bends between the clip's own.

use super::moments::Moment;
use crate::animation::assets::{BakeOptions, Skeleton};
use crate::animation::offline::bake::basis_tolerance;
use crate::math::{Quat, Transform, Vec3};

/// How often an interval may be halved. Each time leaves a quarter of the error, or less.
const MAX_HALVINGS: u32 = 7;

/// How far a key's interpolation may be from the truth.
#[derive(Clone, Copy)]
pub(super) struct Slack {
    /// In the units of the joint's parent.
    distance: f32,
    angle: f32,
}

impl Slack {
    /// A small part of the tolerances, for a joint whose descendants are within `reach` of it and
    /// whose parent has the scale `unit`, both in model space.
    pub fn new(skeleton: &Skeleton, options: &BakeOptions, reach: f32, unit: f32) -> Self {
        const SHARE: f32 = 0.25;
        const DEFAULT_PER_REACH: f32 = 1e-4;
        const ROUNDING: f32 = 2e-6;
        let distance = options.position_tolerance.unwrap_or(reach * DEFAULT_PER_REACH);
        let angle = basis_tolerance(skeleton, options).min(distance / reach);
        let distance = if distance > 0.0 { distance } else { DEFAULT_PER_REACH };
        Self { distance: SHARE * distance / unit, angle: (SHARE * angle).max(ROUNDING) }
    }

    fn allows(self, from: &Transform, to: &Transform, part: f32, truth: &Transform) -> bool {
        let translation = from.translation + (to.translation - from.translation) * part;
        let Quat { x, y, z, .. } =
            from.rotation.slerp(to.rotation, part).inverse() * truth.rotation;
        let rounding = 4.0 * f32::EPSILON * translation.mag();
        (translation - truth.translation).mag() <= self.distance + rounding
            && 2.0 * Vec3::new(x, y, z).mag() <= self.angle
    }
}

/// Times and keys that follow `truth` within `slack`: those of `moments`, and some between.
pub(super) fn keys<E>(
    moments: &[Moment],
    slack: Slack,
    mut truth: impl FnMut(f32) -> Result<Transform, E>,
) -> Result<(Vec<f32>, Vec<Transform>), E> {
    let (mut times, mut keys) = (Vec::<f32>::new(), Vec::new());
    // The keys still to reach, the nearest last, each with how often its interval was halved.
    let mut ahead = Vec::new();
    for moment in moments {
        ahead.push((moment.time, truth(moment.sample_at)?, 0));
        while let Some((end, to, halvings)) = ahead.pop() {
            if let (Some(&start), Some(from)) = (times.last(), keys.last()) {
                // Not the middle: the two ways to join rotations agree there.
                let probes = [0.3, 0.7].map(|part| start + (end - start) * part);
                let mut fits = true;
                if halvings < MAX_HALVINGS && start < probes[0] && probes[1] < end {
                    for time in probes {
                        let part = (time - start) / (end - start);
                        fits = fits && slack.allows(from, &to, part, &truth(time)?);
                    }
                }
                if !fits {
                    let middle = start + (end - start) * 0.5;
                    ahead.push((end, to, halvings + 1));
                    ahead.push((middle, truth(middle)?, halvings + 1));
                    continue;
                }
            }
            times.push(end);
            keys.push(to);
        }
    }
    Ok((times, keys))
}
