//! How each matched joint follows its source, given the two rest poses.

use super::body::Limb;
use super::figure::Figure;
use crate::animation::assets::Skin;
use crate::animation::offline::derive::{descendants, lineage, nearest_above, rotation_of};
use crate::math::{Affine, Quat, Vec3};

/// A figure, and the pose in model space that its clips are measured from.
pub(super) struct Stance<'a> {
    pub figure: &'a Figure<'a>,
    pub model: Vec<Affine>,
}

/// What a joint does in a body.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// The hips, or a joint above them.
    Root,
    /// Rigs place the joints of a trunk, a collar or a toe as they please, in the same posture.
    /// Aligning those bones would bend the target out of shape.
    Trunk,
    Arm,
    Leg,
    Hand,
    Finger,
    Foot,
}

/// A source joint and the target joint that it drives.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub source: usize,
    pub target: usize,
    /// The earlier link that this one hangs from, unless it travels by itself.
    pub carrier: Option<usize>,
    /// Whether the target's hierarchy fails to keep it on its carrier.
    pub detached: bool,
    /// Whether it moves from its place as its source does. The parts of a body keep their lengths.
    pub slides: bool,
    /// Takes the source's rotation in model space to the target's turn from rest: that is
    /// `facing * rotation * offset`.
    pub offset: Quat,
}

impl Stance<'_> {
    pub fn place(&self, joint: usize) -> Vec3 {
        self.model[joint].translation()
    }

    fn roles(&self) -> Vec<Option<Role>> {
        let Figure { skeleton, body, .. } = self.figure;
        let mut roles = vec![None; self.model.len()];
        let singles = [&body.collars[..], &body.toes, &[body.head]].concat();
        for &joint in body.spine.iter().chain(&body.neck).chain(singles.iter().flatten()) {
            roles[joint] = Some(Role::Trunk);
        }
        for finger in body.fingers.iter().flatten() {
            finger
                .bones
                .iter()
                .chain(&finger.metacarpal)
                .for_each(|&it| roles[it] = Some(Role::Finger));
        }
        for (limbs, bone, end) in
            [(body.arms, Role::Arm, Role::Hand), (body.legs, Role::Leg, Role::Foot)]
        {
            for limb in limbs {
                for (joint, role) in [(limb.upper, bone), (limb.lower, bone), (limb.end, end)] {
                    joint.into_iter().for_each(|joint| roles[joint] = Some(role));
                }
            }
        }
        for joint in body.hips.into_iter().flat_map(|hips| lineage(skeleton, hips)) {
            roles[joint] = Some(Role::Root);
        }
        roles
    }

    /// From a limb's joint to the next, or else to its farthest descendant.
    fn bone(&self, joint: usize) -> Option<Vec3> {
        let next = self.figure.body.limbs().find_map(|limb: &Limb| match Some(joint) {
            upper if upper == limb.upper => limb.lower,
            lower if lower == limb.lower => limb.end,
            _ => None,
        });
        let tips = next.map_or_else(|| descendants(self.figure.skeleton, joint), |next| vec![next]);
        let bones = tips.into_iter().map(|tip| self.place(tip) - self.place(joint));
        bones.max_by(|a, b| a.mag_sq().total_cmp(&b.mag_sq()))
    }
}

/// The links of `pairs`, carriers first.
pub(super) fn links(
    source: &Stance<'_>,
    target: &Stance<'_>,
    pairs: &[(usize, usize)],
    facing: Quat,
) -> Vec<Link> {
    let (source_roles, target_roles) = (source.roles(), target.roles());
    let role = |link: &Link| source_roles[link.source].or(target_roles[link.target]);
    let mut links = unaligned(source.figure, pairs, |link| role(link) == Some(Role::Root));
    let span = |from: &Link, to: &Link| {
        let in_source = source.place(to.source) - source.place(from.source);
        (in_source, target.place(to.target) - target.place(from.target))
    };
    let mut carried = vec![Vec::new(); links.len()];
    for link in &links {
        if let Some(carrier) = link.carrier {
            carried[carrier].push(span(&links[carrier], link));
        }
    }

    // Animals all rest standing, so a bone that points another way is of another build.
    let are_animals = [source, target].iter().all(|it| it.figure.body.is_animal());
    // For each link, the turn that brings the target's bone into the source's stance.
    let mut alignments: Vec<Quat> = Vec::with_capacity(links.len());
    for (link, carried) in links.iter().zip(&carried) {
        let mut inherited = link.carrier.map_or(Quat::IDENTITY, |carrier| alignments[carrier]);
        let sum = || carried.iter().copied().reduce(|a, b| (a.0 + b.0, a.1 + b.1));
        let own = || source.bone(link.source).zip(target.bone(link.target));
        // A leg of one piece is taken to stand straight.
        let straight = || Some((source.bone(link.source)?, -Vec3::unit_y()));
        let alike = source_roles[link.source] == target_roles[link.target];
        let bones = match role(link) {
            Some(Role::Root | Role::Trunk) => None,
            Some(Role::Arm) if alike => own(),
            Some(Role::Leg) if alike => own().or_else(straight),
            Some(Role::Arm | Role::Leg) => sum().or_else(own),
            Some(Role::Hand) => sum().filter(|_| carried.len() > 1),
            // A sole leans with the whole leg, and stays level when the knee bends.
            Some(Role::Foot) => {
                inherited = Quat::IDENTITY;
                let thigh = link.carrier.and_then(|shin| links[shin].carrier);
                thigh.map(|thigh| span(&links[thigh], link))
            }
            None if are_animals => None,
            Some(Role::Finger) | None => sum().filter(|_| carried.len() == 1),
        };
        let swing = bones.map_or(Quat::IDENTITY, |(from, to)| {
            Quat::from_rotation_between(inherited * to, facing * from)
        });
        alignments.push((swing * inherited).normalized());
    }
    for (link, alignment) in links.iter_mut().zip(alignments) {
        link.slides &= role(link).is_none();
        link.offset = (facing * rotation_of(source.model[link.source])).inverse() * alignment;
    }
    attach(target.figure, &mut links);
    carry_doubles_of_hips(target, &mut links);
    links
}

/// Some rigs have more joints in the place of the hips, each with only the next as its child, as Biped's `Bip01` is to its pelvis. They go
/// with the hips, so that what a game hangs on them is not left behind.
fn carry_doubles_of_hips(target: &Stance<'_>, links: &mut Vec<Link>) {
    /// As a part of the legs' length.
    const NEAR: f32 = 0.1;
    let Figure { skeleton, body, .. } = target.figure;
    let (Some(hips), Some(legs)) = (body.hips, super::travel::Legs::of(target)) else { return };
    let driven = Vec::from_iter(
        lineage(skeleton, hips).map(|joint| links.iter().position(|it| it.target == joint)),
    );
    let Some(carrier) = driven[0] else { return };
    let mut children = vec![0; skeleton.joint_count()];
    (0..children.len())
        .filter_map(|joint| skeleton.parent(joint))
        .for_each(|parent| children[parent] += 1);
    for (joint, link) in lineage(skeleton, hips).zip(driven).skip(1) {
        let is_near = (target.place(joint) - target.place(hips)).mag() < NEAR * legs.length;
        if link.is_some() || children[joint] > 1 || !is_near {
            break;
        }
        links.push(Link {
            target: joint,
            carrier: Some(carrier),
            detached: true,
            slides: false,
            ..links[carrier]
        });
    }
}

/// Holds the target together where its hierarchy does not. Marks the links that need that, and
/// adds one for each such joint that nothing drives, which follows its carrier.
fn attach(target: &Figure<'_>, links: &mut Vec<Link>) {
    let skeleton = target.skeleton;
    let mut own = vec![None; skeleton.joint_count()];
    (0..).zip(&*links).for_each(|(index, link)| own[link.target] = Some(index));
    // For each joint, its link or the nearest above it.
    let mut nearest = own.clone();
    let bears_hips =
        |skin: &&Skin| target.body.hips.is_some_and(|hips| skin.joints().contains(&hips));
    let skinned = skeleton.skins().iter().filter(bears_hips).flat_map(Skin::joints);
    for (joint, parent) in target.anatomy(&Vec::from_iter(skinned.copied())) {
        let (None, Some(carrier)) = (own[joint], parent.and_then(|it| nearest[it])) else {
            continue;
        };
        nearest[joint] = Some(carrier);
        if parent != skeleton.parent(joint) {
            own[joint] = Some(links.len());
            links.push(Link {
                target: joint,
                carrier: Some(carrier),
                slides: false,
                ..links[carrier]
            });
        }
    }
    let driven_above = nearest_above(skeleton, |joint| own[joint].is_some());
    for link in links {
        link.detached = link.carrier != driven_above[link.target].and_then(|joint| own[joint]);
    }
}

/// Links that have only their joints and carriers.
fn unaligned(
    source: &Figure<'_>,
    pairs: &[(usize, usize)],
    travels: impl Fn(&Link) -> bool,
) -> Vec<Link> {
    let mut target_of = vec![None; source.rest.len()];
    pairs.iter().for_each(|&(source, target)| target_of[source] = Some(target));
    let mut links: Vec<Link> = Vec::with_capacity(pairs.len());
    // For each source joint, its link or the nearest above it.
    let mut nearest = vec![None; target_of.len()];
    let skeleton = source.skeleton;
    for (source, parent) in source.anatomy(&[]) {
        let carrier: Option<usize> = parent.and_then(|parent| nearest[parent]);
        nearest[source] = carrier;
        if let Some(target) = target_of[source] {
            let slides = parent == skeleton.parent(source);
            let link =
                Link { source, target, carrier, detached: false, slides, offset: Quat::IDENTITY };
            nearest[source] = Some(links.len());
            links.push(Link { carrier: carrier.filter(|_| !travels(&link)), ..link });
        }
    }
    links
}
