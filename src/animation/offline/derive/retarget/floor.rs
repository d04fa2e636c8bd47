//! Keeps the target out of the floor wherever its source stays out of it.
//!
//! Heights are carried over from the standing ankles, in leg lengths. That is right for a figure on its feet. But one that lies or sits
//! has parts below its ankles' level, and under longer legs those would come out below the floor.

use super::links::{Link, Stance};
use super::travel::{Legs, Travel};
use crate::math::{Affine, Quat, Vec3};

/// How far a joint lies within the flesh, in leg lengths.
const FLESH: f32 = 0.06;
/// The sines of a limb's angle from the vertical, between which its swing fades in. A steep limb would swing far to gain little height.
const LEANING: [f32; 2] = [0.5, 0.75];

pub(super) struct Floor {
    /// The source's way up, and its floor's height.
    source: (Vec3, f32),
    /// The same for the target.
    up: Vec3,
    level: f32,
    scale: f32,
    trunk: Piece,
    limbs: Vec<Piece>,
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

impl Floor {
    /// `ground` is the height of the source's standing ankles, and `hips` is a link.
    pub fn new(
        [source, target]: [&Stance<'_>; 2],
        legs: [&Legs; 2],
        (links, hips): (&[Link], usize),
        travel: &Travel,
        ground: f32,
    ) -> Self {
        let up = legs[1].up();
        let source_up = travel.facing.inverse() * up;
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
        let sockets =
            sockets.iter().filter_map(|&joint| links.iter().position(|it| it.target == joint));
        Self {
            source: (source_up, ground - legs[0].sole(source, source_up)),
            up,
            level,
            scale: travel.scale,
            trunk: piece(hips, &trunk),
            limbs: sockets.map(|socket| piece(socket, &extremities)).collect(),
        }
    }

    /// Lifts the body until its trunk is clear, and then swings each limb up from its socket. `goals` are each link's turn and place.
    pub fn clear(&self, source: &[Affine], goals: &mut [(Quat, Vec3)]) {
        let depths = self.trunk.probes.iter().map(|probe| self.depth(probe, source, goals));
        let lift = depths.fold(0.0, f32::max);
        self.trunk.links.iter().for_each(|&link| goals[link].1 += self.up * lift);

        for limb in &self.limbs {
            let socket = goals[limb.links[0]].1;
            for probe in &limb.probes {
                let reach = goals[probe.link].1 - socket;
                let Some(swing) = self.swing(reach, self.depth(probe, source, goals)) else {
                    continue;
                };
                for &link in &limb.links {
                    let (turn, place) = goals[link];
                    goals[link] = (swing * turn, socket + swing * (place - socket));
                }
            }
        }
    }

    /// How far a part is too low. It may go as near to the floor as its source does, or as far below, as a swimmer's does.
    fn depth(&self, probe: &Probe, source: &[Affine], goals: &[(Quat, Vec3)]) -> f32 {
        let (up, level) = self.source;
        let in_source = (source[probe.source].translation().dot(up) - level) * self.scale;
        self.level + in_source.min(probe.clearance) - goals[probe.link].1.dot(self.up)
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
