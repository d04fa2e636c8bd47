//! Which joints of a skeleton are the parts of a humanoid.

use super::fingers::Finger;
use super::names::{Name, Side};
use super::{fingers, shape};
use crate::animation::assets::Skeleton;
use crate::animation::offline::derive::{common_ancestor, descendants, lineage};

/// Spellings of each part. Where a rig has several, an earlier group wins, and within a group the
/// joint that is nearest to the root.
type Spellings = &'static [&'static [&'static str]];
const HIPS: Spellings = &[&["hips", "hip", "pelvis"]];
const HEAD: Spellings = &[&["head"]];
const COLLAR: Spellings = &[&["clavicle", "collar", "shoulder"]];
const UPPER_ARM: Spellings = &[&["upperarm", "uparm", "shldr", "humerus"], &["arm"], &["shoulder"]];
const LOWER_ARM: Spellings = &[&["lowerarm", "lowarm", "forearm", "radius"], &["elbow"]];
const HAND: Spellings = &[&["hand", "wrist"]];
const UPPER_LEG: Spellings = &[&["upperleg", "upleg", "thigh", "femur"], &["hip"], &["leg"]];
const LOWER_LEG: Spellings = &[&["lowerleg", "lowleg", "calf", "shin", "tibia"], &["knee", "leg"]];
const FOOT: Spellings = &[&["foot", "ankle"]];
const TOE: Spellings = &[&["toe", "toes", "toebase", "ball"]];
const TOE_OF_ANKLE: Spellings = &[TOE[0], &["foot"]];

/// An arm or a leg.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limb {
    pub upper: Option<usize>,
    pub lower: Option<usize>,
    /// The hand or the foot.
    pub end: Option<usize>,
}

/// The parts that a skeleton has; often none. Chains start nearest to the root.
#[derive(Clone, Debug, Default)]
pub(super) struct Body {
    /// Where the legs and the upper body meet.
    pub hips: Option<usize>,
    pub spine: Vec<usize>,
    pub neck: Vec<usize>,
    pub head: Option<usize>,
    pub collars: [Option<usize>; 2],
    pub arms: [Limb; 2],
    pub fingers: [[Finger; 5]; 2],
    pub legs: [Limb; 2],
    pub toes: [Option<usize>; 2],
}

impl Body {
    /// By the joints' names, or by the skeleton's shape if they name no limb.
    pub fn of(skeleton: &Skeleton, names: &[Name]) -> Self {
        let finder = Finder { skeleton, names };
        let mut body = Self { head: finder.any(None, HEAD), ..Self::default() };
        (0..2).for_each(|side| body.name_limbs(&finder, side));
        if body.limbs().all(|limb| limb.upper.is_none()) {
            let named = |shaped: Self| Self { head: body.head.or(shaped.head), ..shaped };
            body = shape::limbs_and_head(skeleton).map(named).unwrap_or(body);
        }
        if !body.name_trunk(&finder) {
            body.trace_trunk(&finder);
        }
        body
    }

    pub fn limbs(&self) -> impl Iterator<Item = &Limb> {
        self.arms.iter().chain(&self.legs)
    }

    /// Whether it has hips and a head, but no limb of a humanoid.
    pub fn is_animal(&self) -> bool {
        self.hips.and(self.head).is_some() && self.limbs().all(|limb| limb.upper.is_none())
    }

    /// Each chain of parts from the root outwards. All but the trunk start with the part that they
    /// hang from in a body, whatever they hang from in the skeleton.
    pub fn chains(&self) -> Vec<Vec<usize>> {
        let chain =
            |parts: &[&[Option<usize>]]| Vec::from_iter(parts.concat().into_iter().flatten());
        let some = |joints: &[usize]| Vec::from_iter(joints.iter().copied().map(Some));
        let mut chains =
            vec![chain(&[&[self.hips], &some(&self.spine), &some(&self.neck), &[self.head]])];
        for side in 0..2 {
            let (arm, leg) = (self.arms[side], self.legs[side]);
            chains.push(chain(&[&[
                self.chest(),
                self.collars[side],
                arm.upper,
                arm.lower,
                arm.end,
            ]]));
            chains.push(chain(&[&[self.hips, leg.upper, leg.lower, leg.end, self.toes[side]]]));
            for Finger { metacarpal, bones } in &self.fingers[side] {
                chains.push(chain(&[&[arm.end.or(arm.lower), *metacarpal], &some(bones)]));
            }
        }
        chains
    }

    /// What the neck and the arms hang from.
    pub fn chest(&self) -> Option<usize> {
        self.spine.last().copied().or(self.hips)
    }

    fn name_limbs(&mut self, finder: &Finder<'_>, side: Side) {
        let limb = |upper, lower, end| {
            let upper = finder.any(Some(side), upper);
            let lower = finder.below(upper, side, lower);
            Limb { upper, lower, end: finder.below(lower.or(upper), side, end) }
        };
        let (arm, mut leg) = (limb(UPPER_ARM, LOWER_ARM, HAND), limb(UPPER_LEG, LOWER_LEG, FOOT));
        if leg.lower.is_some() {
            // Rigs that were animated with IK hang their feet from the root.
            leg.end = leg.end.or_else(|| finder.any(Some(side), FOOT));
        }
        // In Rigify an arm need not hang from its collar.
        let loose = || {
            finder
                .any(Some(side), COLLAR)
                .filter(|&it| finder.names[it].deforms && Some(it) != arm.upper)
        };
        self.collars[side] = finder.above(arm.upper, side, COLLAR).or_else(loose);
        self.fingers[side] =
            fingers::of_hand(finder.skeleton, finder.names, arm.end.or(arm.lower), side);
        let has_ankle = leg.end.is_some_and(|end| finder.names[end].is(Some(side), "ankle"));
        self.toes[side] = finder.below(leg.end, side, if has_ankle { TOE_OF_ANKLE } else { TOE });
        (self.arms[side], self.legs[side]) = (arm, leg);
    }

    /// Rigify numbers the whole trunk as a spine, from the hips to the head. It is told by that, as
    /// its limbs and its neck may hang from the armature. False for any other rig.
    fn name_trunk(&mut self, finder: &Finder<'_>) -> bool {
        let Finder { skeleton, names } = *finder;
        let mut trunk = Vec::from_iter((0..names.len()).filter(|&it| names[it].is(None, "spine")));
        trunk.sort_by_key(|&joint| &names[joint].numbers);
        let (&[hips, _, _, .., _, head], Some(arm)) = (&trunk[..], self.arms[0].upper) else {
            return false;
        };
        if finder.any(None, HEAD).is_some() || !names[hips].numbers.is_empty() {
            return false;
        }
        let rest = skeleton.rest_model_pose();
        let height = |joint: usize| {
            rest[joint].translation().dot(rest[head].translation() - rest[hips].translation())
        };
        let between = &trunk[1..trunk.len() - 1];
        let fork = self.arms[1].upper.and_then(|other| common_ancestor(skeleton, arm, other));
        let chest = between.iter().position(|&joint| Some(joint) == fork);
        let chest =
            chest.or_else(|| between.iter().rposition(|&joint| height(joint) < height(arm)));
        let (spine, neck) = between.split_at(chest.unwrap_or(0) + 1);
        (self.hips, self.spine, self.neck, self.head) =
            (Some(hips), spine.into(), neck.into(), Some(head));
        true
    }

    /// Rigs disagree about the names of the trunk's joints, so those are found between the limbs.
    fn trace_trunk(&mut self, finder: &Finder<'_>) {
        let skeleton = finder.skeleton;
        let fork = |a: Option<usize>, b: Option<usize>| common_ancestor(skeleton, a?, b?);
        let is_neck = |joint: usize| finder.names[joint].is(None, "neck");
        let named_hips = finder.any(None, HIPS);
        // Limbs that hang from the armature, above the hips, tell nothing about the trunk.
        let base = named_hips.or_else(|| finder.any(None, &[&["spine"]]));
        let shoulders = fork(self.arms[0].upper, self.arms[1].upper);
        let loose = !path(skeleton, shoulders, base).is_empty() && fork(base, self.head) == base;
        let top = shoulders.filter(|_| !loose).or_else(|| skeleton.parent(self.head?));
        let chest = top.and_then(|top| lineage(skeleton, top).find(|&joint| !is_neck(joint)));
        let pelvis = fork(self.legs[0].upper, self.legs[1].upper);
        let meeting = fork(pelvis, chest).or(pelvis);
        // Biped hangs the thighs from the spine, above the pelvis.
        let mut above = meeting.into_iter().flat_map(|joint| lineage(skeleton, joint));
        let named = above.find(|&joint| finder.among(&[joint], None, HIPS).is_some());
        self.hips = if loose { base } else { named.or(meeting).or(named_hips) };
        self.spine = path(skeleton, self.hips, chest);
        self.neck = path(skeleton, chest, self.head);
        self.neck.pop();
    }
}

/// The joints from just below `top` down to `bottom`; none unless that is a descendant.
fn path(skeleton: &Skeleton, top: Option<usize>, bottom: Option<usize>) -> Vec<usize> {
    let mut path: Vec<_> = bottom.into_iter().flat_map(|end| lineage(skeleton, end)).collect();
    path.truncate(path.iter().position(|&joint| Some(joint) == top).unwrap_or(0));
    path.reverse();
    path
}

struct Finder<'a> {
    skeleton: &'a Skeleton,
    names: &'a [Name],
}

impl Finder<'_> {
    fn among(&self, joints: &[usize], side: Option<Side>, part: Spellings) -> Option<usize> {
        part.iter().find_map(|words| {
            let spelled =
                |&joint: &usize| words.iter().any(|word| self.names[joint].is(side, word));
            joints.iter().copied().filter(spelled).min()
        })
    }

    fn any(&self, side: Option<Side>, part: Spellings) -> Option<usize> {
        self.among(&Vec::from_iter(0..self.names.len()), side, part)
    }

    fn below(&self, top: Option<usize>, side: Side, part: Spellings) -> Option<usize> {
        self.among(&descendants(self.skeleton, top?), Some(side), part)
    }

    fn above(&self, bottom: Option<usize>, side: Side, part: Spellings) -> Option<usize> {
        self.among(&Vec::from_iter(lineage(self.skeleton, bottom?).skip(1)), Some(side), part)
    }
}
