//! Keeps the target out of the floor wherever its source stays out of it.
//!
//! Heights are carried over from the standing ankles, in leg lengths. That is right for a figure on its feet. But one that lies or sits
//! has parts below its ankles' level, and under longer legs those would come out below the floor. So would a longer foot or arm.

use super::body::Limb;
use super::piece::{Goal, Hinge, Linkage, Piece, Probe};
use super::travel::{Ground, Legs, Travel};
use crate::math::{Affine, Quat, Vec3};

/// How far a joint lies within the flesh, in leg lengths.
const FLESH: f32 = 0.06;
/// The sines of a limb's angle from the vertical, between which its swing fades in. A steep limb would swing far to gain little height.
const LEANING: [f32; 2] = [0.5, 0.75];
/// How many times as deep as its source a part may be before it changes the posture. So the floor soon lets go of a swimmer, yet not at a stroke.
const SLACK: f32 = 3.0;

pub(super) struct Floor {
    /// The source's way up, and its floor's height.
    source: (Vec3, f32),
    /// The same for the target.
    up: Vec3,
    level: f32,
    flesh: f32,
    scale: f32,
    trunk: Piece,
    arms: Vec<(Piece, Option<Hinge>)>,
    legs: Vec<(Piece, Option<Hinge>)>,
}

impl Floor {
    /// `hips` is a link.
    pub fn new(
        linkage: &Linkage<'_>,
        legs: [&Legs; 2],
        hips: usize,
        travel: &Travel,
        ground: Ground,
    ) -> Self {
        let Linkage { source, target, link_of_target, .. } = linkage;
        let (up, body) = (legs[1].up(), &target.figure.body);
        let (chains, sockets) =
            (body.chains(), Vec::from_iter(body.limbs().filter_map(|limb| limb.upper)));
        let mut trunk = [&chains[0][..], &sockets].concat();
        let mut is_seen = vec![false; link_of_target.len()];
        trunk.iter().for_each(|&joint| is_seen[joint] = true);
        let mut extremities = chains.concat();
        extremities.retain(|&joint| !std::mem::replace(&mut is_seen[joint], true));
        trunk.retain(|&joint| link_of_target[joint].is_some());
        let from =
            |joint: Option<usize>| Some(linkage.piece(link_of_target[joint?]?, &extremities));
        let limb = |limb: &Limb, side: Vec3| {
            let upper = from(limb.upper)?;
            let hinge =
                from(limb.lower).and_then(|it| Hinge::new(&upper, it, from(limb.end), side));
            Some((upper, hinge))
        };
        let forward = legs[1].forward(target);
        Self {
            source: (ground.up, ground.ankles - legs[0].sole(source, ground.up)),
            up,
            level: legs[1].ankle_height(up) - legs[1].sole(target, up),
            flesh: FLESH * legs[1].length,
            scale: travel.scale,
            trunk: linkage.piece(hips, &trunk),
            arms: body.arms.iter().filter_map(|it| limb(it, -forward)).collect(),
            legs: body.legs.iter().filter_map(|it| limb(it, forward)).collect(),
        }
    }

    /// Lifts the body until its trunk is clear, and then raises each limb. `goals` has one for each link.
    pub fn clear(&self, source: &[Affine], goals: &mut [Goal]) {
        let depths =
            self.trunk.probes.iter().map(|it| self.depth(it, self.height(it, source), goals));
        self.trunk.shift(self.up * depths.fold(0.0, f32::max), goals);

        self.legs.iter().for_each(|leg| self.raise(leg, source, goals));
        // The body rests on what could not give way, such as a knee. Not on an arm, or a long one would lift it off its feet.
        let depths = self.legs.iter().map(|(leg, _)| self.sunk(leg, source, goals));
        self.trunk.shift(self.up * depths.fold(0.0, f32::max), goals);
        self.arms.iter().for_each(|arm| self.raise(arm, source, goals));
    }

    /// Swings a limb up from its socket, and bends it if that is not enough.
    fn raise(&self, (limb, hinge): &(Piece, Option<Hinge>), source: &[Affine], goals: &mut [Goal]) {
        let reach = |probe: &Probe, goals: &[Goal]| probe.place(goals) - limb.place(goals);
        // All are aimed before the first swing. That makes the limb lean more, so each finger would swing it farther.
        let aims = Vec::from_iter(limb.probes.iter().map(|probe| {
            let depth = self.depth(probe, self.height(probe, source), goals);
            self.aim(reach(probe, goals), depth)
        }));
        for (probe, height) in limb.probes.iter().zip(aims) {
            if let Some(swing) = height.and_then(|it| self.swing(reach(probe, goals), it)) {
                limb.turn(swing, goals);
            }
        }
        if let Some(hinge) = hinge {
            hinge.bend(limb, self.up, self.sunk(hinge.extremity(), source, goals), goals);
        }
    }

    /// How high a part's source is above its floor, at the target's size.
    fn height(&self, probe: &Probe, source: &[Affine]) -> f32 {
        let (up, level) = self.source;
        let heights = probe.sources.iter().map(|&joint| source[joint].translation().dot(up));
        (heights.fold(f32::INFINITY, f32::min) - level) * self.scale
    }

    /// How far a part is too low, if it may go down to `height` above the floor. It is always high enough as at rest, or within its flesh.
    fn depth(&self, probe: &Probe, height: f32, goals: &[Goal]) -> f32 {
        let least = (self.level + height.min(self.flesh)).min(probe.rest.dot(self.up));
        least - probe.place(goals).dot(self.up)
    }

    /// How far a piece is in the floor itself. What changes the posture goes no farther than that.
    fn sunk(&self, piece: &Piece, source: &[Affine], goals: &[Goal]) -> f32 {
        let sunk = |it| self.depth(it, self.height(it, source).min(0.0) * SLACK, goals);
        piece.probes.iter().map(sunk).fold(0.0, f32::max)
    }

    /// The height from its start to which the end of `reach` is to swing: up by `depth`, though not above its start.
    fn aim(&self, reach: Vec3, depth: f32) -> Option<f32> {
        let height = reach.dot(self.up);
        let leaning = (reach - self.up * height).mag() / reach.mag();
        let weight = (leaning - LEANING[0]) / (LEANING[1] - LEANING[0]);
        (depth > 0.0 && height < 0.0 && weight > 0.0)
            .then(|| height + depth.min(-height) * weight.min(1.0))
    }

    /// The turn that raises the end of `reach` to `height`, if it is lower.
    fn swing(&self, reach: Vec3, height: f32) -> Option<Quat> {
        let outwards = reach - self.up * reach.dot(self.up);
        (reach.dot(self.up) < height && outwards.mag_sq() > 0.0).then(|| {
            let width = (reach.mag_sq() - height * height).max(0.0).sqrt();
            Quat::from_rotation_between(reach, outwards.normalized() * width + self.up * height)
        })
    }
}
