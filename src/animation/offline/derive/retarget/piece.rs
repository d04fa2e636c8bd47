//! Parts of the target's body that move as one, and the bending of a limb.

use super::links::{Link, Stance};
use crate::animation::offline::derive::{descendants, lineage};
use crate::math::{Quat, Vec3};

/// A knee or an elbow that is farther from its limb's line than this part of the limb's length shows which way it bends.
const BENT: f32 = 0.05;
/// The most that a bend raises a limb's end, as a part of the way to its socket's height. Near the socket the limb would whirl.
const FOLD: f32 = 0.75;

/// A link's turn from rest and its place, in model space.
pub(super) type Goal = (Quat, Vec3);

/// The two figures, and what joins them.
pub(super) struct Linkage<'a> {
    pub source: &'a Stance<'a>,
    pub target: &'a Stance<'a>,
    pub links: &'a [Link],
    pub link_of_target: &'a [Option<usize>],
}

/// A link and all that it carries.
pub(super) struct Piece {
    /// The first carries the others.
    links: Vec<usize>,
    pub probes: Vec<Probe>,
}

/// A joint of the target, whose place is watched.
#[derive(Clone)]
pub(super) struct Probe {
    /// Its own link or the nearest above it, and the way from there at rest.
    link: usize,
    lever: Vec3,
    pub rest: Vec3,
    /// Its source. For an unmatched joint, all that might stand for it.
    pub sources: Vec<usize>,
}

/// A knee or an elbow.
pub(super) struct Hinge {
    lower: Piece,
    /// The hand or the foot, if that is matched.
    end: Option<Piece>,
    /// Where the limb ends: at that, or else at its farthest joint.
    tip: Probe,
    /// The way that it points at rest, if it is bent.
    side: Vec3,
}

impl Linkage<'_> {
    /// `first` is a link, and `watched` are joints of the target.
    pub fn piece(&self, first: usize, watched: &[usize]) -> Piece {
        let mut is_carried = vec![false; self.links.len()];
        for (index, link) in self.links.iter().enumerate().skip(first) {
            is_carried[index] = index == first || link.carrier.is_some_and(|it| is_carried[it]);
        }
        let probes = watched.iter().filter_map(|&joint| self.probe(joint));
        Piece {
            probes: probes.filter(|probe| is_carried[probe.link]).collect(),
            links: (0..is_carried.len()).filter(|&link| is_carried[link]).collect(),
        }
    }

    fn probe(&self, joint: usize) -> Option<Probe> {
        let mut above = lineage(self.target.figure.skeleton, joint);
        let link = above.find_map(|it| self.link_of_target[it])?;
        let Link { source, target, .. } = self.links[link];
        let mut sources = vec![source];
        if target != joint {
            sources.extend(descendants(self.source.figure.skeleton, source));
        }
        let rest = self.target.place(joint);
        Some(Probe { link, lever: rest - self.target.place(target), rest, sources })
    }
}

impl Probe {
    pub fn place(&self, goals: &[Goal]) -> Vec3 {
        let (turn, place) = goals[self.link];
        place + turn * self.lever
    }
}

impl Piece {
    pub fn place(&self, goals: &[Goal]) -> Vec3 {
        goals[self.links[0]].1
    }

    pub fn shift(&self, by: Vec3, goals: &mut [Goal]) {
        self.links.iter().for_each(|&link| goals[link].1 += by);
    }

    /// About its first link.
    pub fn turn(&self, by: Quat, goals: &mut [Goal]) {
        let pivot = self.place(goals);
        for &link in &self.links {
            let (turn, place) = goals[link];
            goals[link] = (by * turn, pivot + by * (place - pivot));
        }
    }

    fn carries(&self, other: &Self) -> bool {
        self.links[1..].contains(&other.links[0])
    }
}

impl Hinge {
    pub fn new(limb: &Piece, lower: Piece, end: Option<Piece>, side: Vec3) -> Option<Self> {
        let end = end.filter(|end| lower.carries(end));
        let middle = lower.probes.first()?.rest;
        let far = |probe: &&Probe| (probe.rest - middle).mag_sq();
        let tip = match &end {
            Some(end) => end.probes.iter().find(|it| it.link == end.links[0]),
            None => lower.probes[1..].iter().max_by(|a, b| far(a).total_cmp(&far(b))),
        };
        let tip = tip?.clone();
        limb.carries(&lower).then_some(Self { lower, end, tip, side })
    }

    /// What a bend raises.
    pub fn extremity(&self) -> &Piece {
        self.end.as_ref().unwrap_or(&self.lower)
    }

    /// Raises the limb's end by `rise`. A hand or a foot keeps its turn.
    pub fn bend(&self, limb: &Piece, up: Vec3, rise: f32, goals: &mut [Goal]) {
        let (socket, middle, end) =
            (limb.place(goals), self.lower.place(goals), self.tip.place(goals));
        let (upper, lower) = (middle - socket, end - middle);
        let rise = rise.min((socket - end).dot(up) * FOLD);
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
            self.end.iter().for_each(|end| end.turn((second * first).inverse(), goals));
        }
    }
}
