//! Turns poses of the source into poses of the target.

use super::links::{self, Link, Stance};
use super::travel::{self, Hips, Legs, Travel};
use crate::animation::derive::rotation_of;
use crate::math::{Affine, Quat, Transform, Vec3};

pub(super) struct Poser<'a> {
    source: Stance<'a>,
    target: Stance<'a>,
    links: Vec<Link>,
    link_of_target: Vec<Option<usize>>,
    pub travel: Travel,
    /// For each link, its target's turn from rest and its place, in model space.
    goals: Vec<(Quat, Vec3)>,
    model: Vec<Affine>,
}

impl<'a> Poser<'a> {
    /// `lowest` measures the least that a function of the source's pose gives in the clip.
    pub fn new<E>(
        source: Stance<'a>,
        target: Stance<'a>,
        pairs: &[(usize, usize)],
        facing: Quat,
        on_the_spot: bool,
        lowest: impl FnOnce(&dyn Fn(&[Affine]) -> f32) -> Result<f32, E>,
    ) -> Result<Self, E> {
        let links = links::links(&source, &target, pairs, facing);
        let mut link_of_target = vec![None; target.model.len()];
        (0..).zip(&links).for_each(|(index, link)| link_of_target[link.target] = Some(index));

        let legs = Legs::of(&source).zip(Legs::of(&target));
        let legs = legs.as_ref().map(|(source, target)| [source, target]);
        let scale = travel::scale(legs, [&source, &target], &links);
        let mut travel = Travel { facing, scale, hips: None };
        let hips = links.iter().position(|link| Some(link.source) == source.figure.body.hips);
        if let (Some(legs @ [from, to]), Some(hips)) = (legs, hips) {
            let up = facing.inverse() * to.up();
            let lowest = lowest(&|model| from.lowest_ankle(model, up).unwrap_or(0.0))?;
            let (ground, rest) =
                (from.ground(&source, up, lowest), target.place(links[hips].target));
            travel.hips = Some(Hips::new((hips, rest), legs, &travel, ground, on_the_spot));
        }
        let model = target.model.clone();
        Ok(Self { source, target, links, link_of_target, travel, goals: Vec::new(), model })
    }

    /// Given the source's matrices in model space, writes the target's driven local transforms.
    pub fn pose(&mut self, source: &[Affine], pose: &mut [Transform]) {
        self.set_goals(source);
        let skeleton = self.target.figure.skeleton;
        for (joint, (local, rest)) in pose.iter_mut().zip(skeleton.rest_pose()).enumerate() {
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
                if link.carrier.is_none() || link.detached {
                    local.translation = into_parent.transform_point(place);
                }
            }
            self.model[joint] = parent * skeleton.local_matrix(joint, local);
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
                    place + turn * (rest - self.target.place(self.links[carrier].target))
                }
                (None, Some(hips)) if hips.link == index => hips.place(&self.travel, source, turn),
                (None, _) => {
                    let moved = source[link.source].translation() - self.source.place(link.source);
                    rest + self.travel.carry(moved)
                }
            };
            self.goals.push((turn, place));
        }
    }
}
