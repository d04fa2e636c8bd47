//! Keeps the target out of the floor wherever its source stays out of it.
//!
//! Heights are carried over from the standing ankles, in leg lengths. That is right for a figure on its feet. But one that lies or sits
//! has parts below its ankles' level, and under longer legs those would come out below the floor. So would a longer foot or arm.

use super::body::Limb;
use super::links::{Link, Stance};
use super::travel::{Ground, Legs, Travel};
use crate::math::{Affine, Quat, Vec3};

/// How far a joint lies within the flesh, in leg lengths.
const FLESH: f32 = 0.06;
/// The sines of a limb's angle from the vertical, between which its swing fades in. A steep limb would swing far to gain little height.
const LEANING: [f32; 2] = [0.5, 0.75];
/// A knee or an elbow that is farther from its limb's line than this part of the limb's length shows which way it bends.
const BENT: f32 = 0.05;
/// How many times as deep as its source a part may be before it changes the posture. So the floor soon lets go of a swimmer, yet not at a stroke.
const SLACK: f32 = 8.0;

/// A link's turn from rest and its place, in model space.
pub(super) type Goal = (Quat, Vec3);

pub(super) struct Floor {
    /// The source's way up, and its floor's height.
    source: (Vec3, f32),
    /// The same for the target.
    up: Vec3,
    level: f32,
    scale: f32,
    trunk: Piece,
    limbs: Vec<(Piece, Option<Hinge>)>,
}

/// Links that move as one.
struct Piece {
    /// The first carries the others.
    links: Vec<usize>,
    probes: Vec<Probe>,
}

/// A part of the body, whose height is watched.
struct Probe {
    link: usize,
    source: usize,
    /// The height above the floor that is enough for it.
    clearance: f32,
}

/// A knee or an elbow.
struct Hinge {
    lower: Piece,
    end: Piece,
    /// The way that it points at rest, if it is bent.
    side: Vec3,
}

impl Floor {
    /// `hips` is a link.
    pub fn new(
        [source, target]: [&Stance<'_>; 2],
        legs: [&Legs; 2],
        (links, link_of_target, hips): (&[Link], &[Option<usize>], usize),
        travel: &Travel,
        ground: Ground,
    ) -> Self {
        let up = legs[1].up();
        let level = legs[1].ankle_height(up) - legs[1].sole(target, up);
        let piece = |first: usize, parts: &[usize]| {
            let mut is_carried = vec![false; links.len()];
            for (index, link) in links.iter().enumerate().skip(first) {
                is_carried[index] = index == first || link.carrier.is_some_and(|it| is_carried[it]);
            }
            let carried = Vec::from_iter((0..links.len()).filter(|&link| is_carried[link]));
            let probe = |&link: &usize| {
                let at_rest = target.place(links[link].target).dot(up) - level;
                let clearance = at_rest.min(FLESH * legs[1].length);
                let source = links[link].source;
                parts.contains(&links[link].target).then_some(Probe { link, source, clearance })
            };
            Piece { probes: carried.iter().filter_map(probe).collect(), links: carried }
        };
        let body = &target.figure.body;
        let (chains, sockets) =
            (body.chains(), Vec::from_iter(body.limbs().filter_map(|limb| limb.upper)));
        let trunk = [&chains[0][..], &sockets].concat();
        let extremities =
            Vec::from_iter(chains.concat().into_iter().filter(|it| !trunk.contains(it)));
        let from = |joint: Option<usize>| Some(piece(link_of_target[joint?]?, &extremities));
        let limb = |limb: Limb, side: Vec3| {
            let upper = from(limb.upper)?;
            let hinge = from(limb.lower).zip(from(limb.end)).filter(|(lower, end)| {
                upper.links.contains(&lower.links[0]) && lower.links.contains(&end.links[0])
            });
            Some((upper, hinge.map(|(lower, end)| Hinge { lower, end, side })))
        };
        let forward = legs[1].forward(target);
        let limbs = [body.arms.map(|it| limb(it, -forward)), body.legs.map(|it| limb(it, forward))];
        Self {
            source: (ground.up, ground.ankles - legs[0].sole(source, ground.up)),
            up,
            level,
            scale: travel.scale,
            trunk: piece(hips, &trunk),
            limbs: limbs.into_iter().flatten().flatten().collect(),
        }
    }

    /// Lifts the body until its trunk is clear, and then raises each limb. `goals` has one for each link.
    pub fn clear(&self, source: &[Affine], goals: &mut [Goal]) {
        let depth =
            |probe: &Probe, goals: &[Goal]| self.depth(probe, self.height(probe, source), goals);
        // Bending a limb or lifting the body by it changes the posture, so those go no farther than to the floor itself.
        let sunk = |piece: &Piece, goals: &[Goal]| {
            let sunk = |it| self.depth(it, self.height(it, source).min(0.0) * SLACK, goals);
            piece.probes.iter().map(sunk).fold(0.0, f32::max)
        };
        let depths = self.trunk.probes.iter().map(|it| depth(it, goals));
        self.trunk.shift(self.up * depths.fold(0.0, f32::max), goals);

        let mut left = 0.0f32;
        for (limb, hinge) in &self.limbs {
            for probe in &limb.probes {
                let reach = goals[probe.link].1 - limb.place(goals);
                if let Some(swing) = self.swing(reach, depth(probe, goals)) {
                    limb.turn(swing, goals);
                }
            }
            if let Some(hinge) = hinge {
                hinge.bend(limb, self.up, sunk(&hinge.end, goals), goals);
            }
            left = left.max(sunk(limb, goals));
        }
        // The body rests on what could not give way, such as a knee.
        self.trunk.shift(self.up * left, goals);
    }

    /// How high a part's source is above its floor, at the target's size.
    fn height(&self, probe: &Probe, source: &[Affine]) -> f32 {
        let (up, level) = self.source;
        (source[probe.source].translation().dot(up) - level) * self.scale
    }

    /// How far a part is too low, if it may go down to `height` above the floor.
    fn depth(&self, probe: &Probe, height: f32, goals: &[Goal]) -> f32 {
        self.level + height.min(probe.clearance) - goals[probe.link].1.dot(self.up)
    }

    /// The turn that raises the end of `reach` by `depth`, though not above its start.
    fn swing(&self, reach: Vec3, depth: f32) -> Option<Quat> {
        let height = reach.dot(self.up);
        let outwards = reach - self.up * height;
        let weight = (outwards.mag() / reach.mag() - LEANING[0]) / (LEANING[1] - LEANING[0]);
        (depth > 0.0 && height < 0.0 && weight > 0.0).then(|| {
            let height = height + depth.min(-height) * weight.min(1.0);
            let width = (reach.mag_sq() - height * height).sqrt();
            Quat::from_rotation_between(reach, outwards.normalized() * width + self.up * height)
        })
    }
}

impl Piece {
    fn place(&self, goals: &[Goal]) -> Vec3 {
        goals[self.links[0]].1
    }

    fn shift(&self, by: Vec3, goals: &mut [Goal]) {
        self.links.iter().for_each(|&link| goals[link].1 += by);
    }

    /// About its first link.
    fn turn(&self, by: Quat, goals: &mut [Goal]) {
        let pivot = self.place(goals);
        for &link in &self.links {
            let (turn, place) = goals[link];
            goals[link] = (by * turn, pivot + by * (place - pivot));
        }
    }
}

impl Hinge {
    /// Raises the hand or foot by `rise` without turning it, though no more than halfway to its socket's height.
    fn bend(&self, limb: &Piece, up: Vec3, rise: f32, goals: &mut [Goal]) {
        let [socket, middle, end] = [limb, &self.lower, &self.end].map(|it| it.place(goals));
        let (upper, lower) = (middle - socket, end - middle);
        let rise = rise.min((socket - end).dot(up) / 2.0);
        if rise <= 0.0 {
            return;
        }
        let reach = end + up * rise - socket;
        let across = |vector: Vec3, line: Vec3| vector - line * (vector.dot(line) / line.mag_sq());
        let along = (upper.mag_sq() - lower.mag_sq() + reach.mag_sq()) / (2.0 * reach.mag());
        let out = (upper.mag_sq() - along * along).max(0.0).sqrt();
        // The side from rest counts only as far as the bend is new, so a slight rise moves nothing far.
        let own = across(upper, end - socket);
        let bias = (out - own.mag()).max(0.0).min(BENT * (upper.mag() + lower.mag()));
        let side = across(own + goals[limb.links[0]].0 * self.side * bias, reach);
        if side.mag_sq() > 0.0 {
            let to_middle = reach.normalized() * along + side.normalized() * out;
            let first = Quat::from_rotation_between(upper, to_middle);
            let second = Quat::from_rotation_between(first * lower, reach - first * upper);
            limb.turn(first, goals);
            self.lower.turn(second, goals);
            self.end.turn((second * first).inverse(), goals);
        }
    }
}
