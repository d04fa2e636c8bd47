//! A skeleton, and what its names and shape say about it.

use super::bind;
use super::body::Body;
use super::links::Stance;
use super::names::Name;
use super::travel::Legs;
use crate::animation::assets::Skeleton;
use crate::animation::offline::derive::nearest_above;
use crate::math::{Affine, Quat, Transform};
use crate::rows::has_bit;

/// A rig with this many joints marked as deforming is one in which the others are only controls.
const LEAST_DEFORMING: usize = 12;
/// A joint within this part of a bone's length from it lies on that bone.
const TOUCHING: f32 = 0.05;

#[derive(Clone, Debug)]
pub(super) struct Figure<'a> {
    pub skeleton: &'a Skeleton,
    pub body: Body,
    /// A human bone stands in for its joint's own name.
    pub names: Vec<Name>,
    /// Its rest pose, or the one that it was bound in if that has it in mid-stride.
    pub locals: Vec<Transform>,
    /// The same in model space.
    pub rest: Vec<Affine>,
}

impl<'a> Figure<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        let mut names = Name::all_of(skeleton);
        // The names of only those joints that may be parts of the body.
        let mut parts = vec![Name::default(); names.len()];
        if skeleton.human_bones().next().is_some() {
            for (joint, bone) in skeleton.human_bones() {
                parts[joint] = Name::new(bone);
                names[joint] = parts[joint].clone();
            }
        } else {
            let has_controls = names.iter().filter(|name| name.deforms).count() >= LEAST_DEFORMING;
            let candidates =
                parts.iter_mut().zip(&names).filter(|it| it.1.deforms || !has_controls);
            candidates.for_each(|(part, name)| part.clone_from(name));
        }
        let (locals, rest) = (skeleton.rest_pose().to_vec(), skeleton.rest_model_pose());
        let mut figure = Self { skeleton, body: Body::of(skeleton, &parts), names, locals, rest };
        let legs = Legs::of(&Stance { figure: &figure, model: figure.rest.clone() });
        if legs.is_some_and(|legs| legs.are_striding(&figure.rest))
            && let Some(bound) = bind::pose(&figure)
        {
            skeleton.fill_model_pose(&bound, &mut figure.rest);
            figure.locals = bound;
        }
        figure
    }

    /// Whether it has no mesh, whose soles would tell where the floor is.
    pub fn is_capture(&self) -> bool {
        self.skeleton.skins().is_empty()
    }

    /// Whether it is a capture of offsets alone, as in BVH, which does not say which way is up.
    pub fn is_bare_capture(&self) -> bool {
        let unturned = self.skeleton.rest_pose().iter().all(|rest| rest.rotation == Quat::IDENTITY);
        self.is_capture() && unturned && self.skeleton.human_bones().next().is_none()
    }

    /// Joints with what they hang from in a body, parents first. That is the skeleton's hierarchy,
    /// except where a rig hangs a foot from the root, an arm from the armature, or the like.
    ///
    /// A joint that the mesh follows, but that hangs from no part, goes with the nearest one. Those
    /// are the deforming joints, and any in `also_followed`. A twist joint goes with the bone that
    /// it lies on, as Biped hangs it beside that.
    pub fn anatomy(&self, also_followed: &[usize]) -> Vec<(usize, Option<usize>)> {
        let (skeleton, count) = (self.skeleton, self.rest.len());
        let mut parents = Vec::from_iter((0..count).map(|joint| skeleton.parent(joint)));
        let (chains, mut is_part) = (self.body.chains(), vec![false; count]);
        chains.iter().flatten().for_each(|&joint| is_part[joint] = true);
        let parts_above = nearest_above(skeleton, |joint| is_part[joint]);
        for pair in chains.iter().flat_map(|chain| chain.windows(2)) {
            if parts_above[pair[1]] != Some(pair[0]) && pair[0] != pair[1] {
                parents[pair[1]] = Some(pair[0]);
            }
        }
        let mut is_followed = Vec::from_iter(self.names.iter().map(|name| name.deforms));
        also_followed.iter().for_each(|&joint| is_followed[joint] = true);
        let mut bears_parts = vec![0; count.div_ceil(64)];
        chains.iter().flatten().for_each(|&part| skeleton.add_lineage(&mut bears_parts, part));
        let is_stray = |joint: usize| is_followed[joint] && !has_bit(&bears_parts, joint);
        let carriers = nearest_above(skeleton, |joint| is_part[joint] || is_stray(joint));
        let mut hosts = vec![None; count];
        for joint in (0..count).filter(|&joint| is_stray(joint)) {
            let host = match parts_above[joint] {
                None if carriers[joint].is_none() => self.nearest_part(&chains, joint),
                None => self.part_at(&chains, joint),
                Some(_) if self.names[joint].word.contains("twist") => self.limb_bone_at(joint),
                Some(_) => None,
            };
            let inherited = skeleton.parent(joint).and_then(|parent| hosts[parent]);
            hosts[joint] = host.or(inherited);
            if host.is_some() && host != inherited.or(parts_above[joint]) {
                parents[joint] = host;
            }
        }

        let mut children = vec![Vec::new(); count + 1];
        (0..count).for_each(|joint| children[parents[joint].unwrap_or(count)].push(joint));
        let mut order = children[count].clone();
        for next in 0.. {
            let Some(&joint) = order.get(next) else { break };
            order.extend(&children[joint]);
        }
        order.into_iter().map(|joint| (joint, parents[joint])).collect()
    }

    /// The part that a joint stands in for, as a control or an IK handle does.
    fn part_at(&self, chains: &[Vec<usize>], joint: usize) -> Option<usize> {
        let place = |joint: usize| self.rest[joint].translation();
        let mut bones = chains.iter().flat_map(|chain| chain.windows(2));
        let is_at = |bone: &&[usize]| {
            let end = place(bone[1]);
            (place(joint) - end).mag() < TOUCHING * (place(bone[0]) - end).mag()
        };
        bones.find(is_at).map(|bone| bone[1])
    }

    /// The upper or lower part of a limb that a joint lies on, from its start to short of its end.
    fn limb_bone_at(&self, joint: usize) -> Option<usize> {
        let place = |joint: usize| self.rest[joint].translation();
        let bones = self.body.limbs().flat_map(|it| [it.lower.zip(it.end), it.upper.zip(it.lower)]);
        let is_on = |&(start, end): &(usize, usize)| {
            let (bone, offset) = (place(end) - place(start), place(joint) - place(start));
            let along = (offset.dot(bone) / bone.mag_sq()).clamp(0.0, 1.0 - 2.0 * TOUCHING);
            (offset - bone * along).mag() < TOUCHING * bone.mag()
        };
        bones.flatten().find(is_on).map(|bone| bone.0)
    }

    /// The trunk counts as twice as near, so that a breast does not go with an arm.
    fn nearest_part(&self, chains: &[Vec<usize>], joint: usize) -> Option<usize> {
        let distance =
            |part: usize| (self.rest[part].translation() - self.rest[joint].translation()).mag();
        let trunk = chains[0].iter().map(|&part| (part, distance(part) / 2.0));
        let limbs = chains[1..].iter().flatten().map(|&part| (part, distance(part)));
        trunk.chain(limbs).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }
}
