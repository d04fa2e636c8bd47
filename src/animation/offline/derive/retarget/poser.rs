//! Turns poses of the source into poses of the target.

use super::figure::Figure;
use super::floor::Floor;
use super::links::{Link, Stance};
use super::piece::{Goal, Linkage};
use super::travel::{Hips, Legs, NEAR_GROUND, Travel};
use super::{links, travel};
use crate::animation::offline::derive::rotation_of;
use crate::math::{Affine, Quat, Transform, Vec3};

pub(super) struct Poser<'a> {
    source: Stance<'a>,
    target: Stance<'a>,
    links: Vec<Link>,
    link_of_target: Vec<Option<usize>>,
    pub travel: Travel,
    floor: Option<Floor>,
    goals: Vec<Goal>,
    model: Vec<Affine>,
}

impl<'a> Poser<'a> {
    /// `frames` are some of the clip's poses, in model space.
    pub fn new(
        source: Stance<'a>,
        target: Stance<'a>,
        pairs: &[(usize, usize)],
        facing: Quat,
        on_the_spot: bool,
        frames: &[Vec<Affine>],
    ) -> Self {
        let links = links::links(&source, &target, pairs, facing);
        let mut link_of_target = vec![None; target.model.len()];
        (0..).zip(&links).for_each(|(index, link)| link_of_target[link.target] = Some(index));

        let legs = Legs::of(&source).zip(Legs::of(&target));
        let legs = legs.as_ref().map(|(source, target)| [source, target]);
        let scale = travel::scale(legs, [&source, &target], &links);
        let mut travel = Travel { facing, scale, hips: None };
        let hips = links.iter().position(|link| Some(link.source) == source.figure.body.hips);
        let mut floor = None;
        if let (Some(legs @ [from, to]), Some(hips)) = (legs, hips) {
            let ground = from.ground(&source, facing.inverse() * to.up(), frames);
            let rest = target.place(links[hips].target);
            travel.hips = Some(Hips::new((hips, rest), legs, &travel, ground, on_the_spot));
            let linkage = Linkage {
                source: &source,
                target: &target,
                links: &links,
                link_of_target: &link_of_target,
            };
            floor = Some(Floor::new(&linkage, legs, hips, &travel, ground));
        }
        let model = target.model.clone();
        let mut poser = Self {
            source,
            target,
            links,
            link_of_target,
            travel,
            floor: None,
            goals: Vec::new(),
            model,
        };
        if let Some([_, legs]) = legs.filter(|_| poser.source.figure.is_capture()) {
            poser.settle(legs, frames);
        }
        // The floor comes last, or it would hide from `settle` how deep the feet go.
        Self { floor, ..poser }
    }

    /// The target's joints that it moves.
    pub fn driven(&self) -> Vec<usize> {
        let Figure { skeleton, locals, .. } = self.target.figure;
        let moves = |&joint: &usize| {
            self.link_of_target[joint].is_some() || locals[joint] != skeleton.rest_pose()[joint]
        };
        (0..locals.len()).filter(moves).collect()
    }

    /// Raises or lowers the whole clip until the target's feet come down to the ground. A capture's
    /// floor is seldom exactly at zero, and its ankles lie at another height above the soles.
    fn settle(&mut self, legs: &Legs, frames: &[Vec<Affine>]) {
        /// The part of the frames that may lie lower, as a capture has noise.
        const OUTLIERS: usize = 10;
        /// A clip that starts this near to the ground, in leg lengths, was made for it.
        const EXACT: f32 = 1e-3;
        let (up, figure) = (legs.up(), self.target.figure);
        let soles = Vec::from_iter(
            legs.feet.into_iter().flatten().chain(figure.body.toes.into_iter().flatten()),
        );
        let mut pose = figure.locals.clone();
        let mut clearances = Vec::from_iter(frames.iter().map(|frame| {
            self.pose(frame, &mut pose);
            let lift = |&joint: &usize| {
                (self.model[joint].translation() - self.target.place(joint)).dot(up)
            };
            soles.iter().map(lift).fold(f32::INFINITY, f32::min)
        }));
        if clearances.first().is_none_or(|first| first.abs() < EXACT * legs.length) {
            return;
        }
        clearances.sort_by(f32::total_cmp);
        let clearance = clearances[clearances.len() / OUTLIERS];
        if let Some(hips) =
            self.travel.hips.as_mut().filter(|_| clearance < NEAR_GROUND * legs.length)
        {
            hips.shift -= up * clearance;
        }
    }

    /// Given the source's matrices in model space, writes the target's driven local transforms.
    pub fn pose(&mut self, source: &[Affine], pose: &mut [Transform]) {
        self.set_goals(source);
        let skeleton = self.target.figure.skeleton;
        for (joint, (local, rest)) in pose.iter_mut().zip(&self.target.figure.locals).enumerate() {
            let above =
                |model: &[Affine]| skeleton.parent(joint).map_or(Affine::IDENTITY, |up| model[up]);
            let parent = above(&self.model);
            if let Some(index) = self.link_of_target[joint]
                && let Some(into_parent) = parent.inverse()
            {
                let (link, (turn, place)) = (&self.links[index], self.goals[index]);
                // As matrices, which get a mirror above the joint right.
                let turn =
                    into_parent * Transform::from_rotation(turn).into() * above(&self.target.model);
                local.rotation = rotation_of(turn) * rest.rotation;
                if link.carrier.is_none() || link.detached || link.slides {
                    local.translation = into_parent.transform_point(place);
                }
            }
            self.model[joint] = parent * skeleton.local_matrix(joint, local);
        }
    }

    /// How far a link's source has moved from its place on its parent, in model space.
    fn slide(&self, link: &Link, source: &[Affine]) -> Vec3 {
        let skeleton = self.source.figure.skeleton;
        let rest = skeleton.rest_pose()[link.source].translation;
        match skeleton.parent(link.source).filter(|_| link.slides) {
            Some(parent) => {
                source[link.source].translation() - source[parent].transform_point(rest)
            }
            None => Vec3::zero(),
        }
    }

    fn set_goals(&mut self, source: &[Affine]) {
        self.goals.clear();
        for (index, link) in self.links.iter().enumerate() {
            let turn = self.travel.facing * rotation_of(source[link.source]) * link.offset;
            let rest = self.target.place(link.target);
            let place = match (link.carrier, &self.travel.hips) {
                (Some(carrier), _) => {
                    let (turn, place) = self.goals[carrier];
                    let bone = rest - self.target.place(self.links[carrier].target);
                    place + turn * bone + self.travel.carry(self.slide(link, source))
                }
                (None, Some(hips)) if hips.link == index => hips.place(&self.travel, source, turn),
                (None, _) => {
                    let moved = source[link.source].translation() - self.source.place(link.source);
                    rest + self.travel.carry(moved)
                }
            };
            self.goals.push((turn, place));
        }
        if let Some(floor) = &self.floor {
            floor.clear(source, &mut self.goals);
        }
    }
}
