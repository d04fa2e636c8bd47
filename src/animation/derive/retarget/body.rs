//! Which joints of a skeleton are the parts of a humanoid.

use super::names::{Name, Side};
use super::shape;
use crate::animation::Skeleton;
use crate::animation::derive::{descendants, lineage};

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
const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "little"]];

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
    pub fingers: [[Vec<usize>; 5]; 2],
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
            body = shape::limbs_and_head(skeleton).unwrap_or(body);
        }
        body.trace_trunk(&finder);
        body
    }

    pub fn limbs(&self) -> impl Iterator<Item = &Limb> {
        self.arms.iter().chain(&self.legs)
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
        self.collars[side] = finder.above(arm.upper, side, COLLAR);
        self.fingers[side] = finder.fingers(arm.end.or(arm.lower), side);
        let has_ankle = leg.end.is_some_and(|end| finder.names[end].is(Some(side), "ankle"));
        self.toes[side] = finder.below(leg.end, side, if has_ankle { TOE_OF_ANKLE } else { TOE });
        (self.arms[side], self.legs[side]) = (arm, leg);
    }

    /// Rigs disagree about the names of the trunk's joints, so those are found between the limbs.
    fn trace_trunk(&mut self, finder: &Finder<'_>) {
        let skeleton = finder.skeleton;
        let fork = |a: Option<usize>, b: Option<usize>| common_ancestor(skeleton, a?, b?);
        let is_neck = |joint: usize| finder.names[joint].is(None, "neck");
        let shoulders = fork(self.arms[0].upper, self.arms[1].upper);
        let top = shoulders.or_else(|| skeleton.parent(self.head?));
        let chest = top.and_then(|top| lineage(skeleton, top).find(|&joint| !is_neck(joint)));
        let pelvis = fork(self.legs[0].upper, self.legs[1].upper);
        self.hips = fork(pelvis, chest).or(pelvis).or_else(|| finder.any(None, HIPS));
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

fn common_ancestor(skeleton: &Skeleton, mut a: usize, mut b: usize) -> Option<usize> {
    while a != b {
        (a, b) = (a.min(b), skeleton.parent(a.max(b))?);
    }
    Some(a)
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

    fn fingers(&self, hand: Option<usize>, side: Side) -> [Vec<usize>; 5] {
        let mut fingers: [Vec<usize>; 5] = Default::default();
        for joint in hand.map_or(Vec::new(), |hand| descendants(self.skeleton, hand)) {
            if let Some(finger) = finger(&self.names[joint], side) {
                fingers[finger].push(joint);
            }
        }
        fingers
    }
}

/// Which finger a joint bends, from the thumb on. Only a thumb's metacarpal counts.
fn finger(name: &Name, side: Side) -> Option<usize> {
    if let (true, &[finger @ 1..=5, _]) = (name.is(Some(side), "finger"), &name.numbers[..]) {
        return Some(finger as usize - 1);
    }
    let padding = ["hand", "finger", "proximal", "intermediate", "distal"];
    let word =
        padding.iter().fold(name.word.replace("thumbmetacarpal", "thumb"), |word, padding| {
            word.replace(padding, "")
        });
    let bare = Name { word, side: name.side, ..Name::default() };
    FINGERS.iter().position(|words| words.iter().any(|word| bare.is(Some(side), word)))
}
