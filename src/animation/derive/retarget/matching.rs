//! Pairs the joints of two skeletons.

use std::collections::BTreeMap;

use super::body::Body;
use super::names::Name;
use crate::animation::Skeleton;

/// A skeleton, and what its names and shape say about it.
#[derive(Clone, Debug)]
pub(super) struct Figure<'a> {
    pub skeleton: &'a Skeleton,
    pub body: Body,
    names: Vec<Name>,
}

impl<'a> Figure<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        let names = Name::all_of(skeleton);
        Self { skeleton, body: Body::of(skeleton, &names), names }
    }
}

/// Source and target joints: the parts of two humanoids first, then the others by name.
pub(super) fn pairs(source: &Figure<'_>, target: &Figure<'_>) -> Vec<(usize, usize)> {
    let figures = [source, target];
    let taken = figures.map(|figure| vec![false; figure.names.len()]);
    let mut matcher = Matcher { figures, taken, pairs: Vec::new() };
    matcher.bodies(&source.body, &target.body);
    matcher.equal(|figure, joint| {
        Some(figure.skeleton.names()[joint].clone()).filter(|name| !name.is_empty())
    });
    matcher.equal(|figure, joint| {
        Some(figure.names[joint].plain.clone()).filter(|name| !name.is_empty())
    });
    matcher.equal(|figure, joint| {
        let Name { side, word, numbers, .. } = figure.names[joint].clone();
        (!word.is_empty()).then_some((side, word, numbers))
    });
    matcher.pairs
}

struct Matcher<'a> {
    figures: [&'a Figure<'a>; 2],
    taken: [Vec<bool>; 2],
    pairs: Vec<(usize, usize)>,
}

impl Matcher<'_> {
    fn pair(&mut self, source: Option<usize>, target: Option<usize>) {
        if let (Some(source), Some(target)) = (source, target)
            && !self.taken[0][source]
            && !self.taken[1][target]
        {
            (self.taken[0][source], self.taken[1][target]) = (true, true);
            self.pairs.push((source, target));
        }
    }

    fn bodies(&mut self, source: &Body, target: &Body) {
        self.pair(source.hips, target.hips);
        self.pair(source.head, target.head);
        self.spread(&source.spine, &target.spine);
        self.spread(&source.neck, &target.neck);
        for side in 0..2 {
            self.pair(source.collars[side], target.collars[side]);
            self.pair(source.toes[side], target.toes[side]);
            for (from, to) in source.fingers[side].iter().zip(&target.fingers[side]) {
                from.iter().zip(to).for_each(|(&from, &to)| self.pair(Some(from), Some(to)));
            }
        }
        for (from, to) in source.limbs().zip(target.limbs()) {
            self.pair(from.upper, to.upper);
            self.pair(from.lower, to.lower);
            self.pair(from.end, to.end);
            // Where an arm has no hand, a joint of that name elsewhere is a mesh or a handle.
            if from.upper.is_some() && to.upper.is_some() {
                self.set_aside([from.end.as_slice(), to.end.as_slice()]);
            }
        }
    }

    /// Pairs all of the shorter chain with joints spread over the longer, the last with the last.
    fn spread(&mut self, source: &[usize], target: &[usize]) {
        let Some(last) = source.len().min(target.len()).checked_sub(1) else { return };
        for step in 0..=last {
            let pick = |chain: &[usize]| {
                chain.iter().nth_back(step * (chain.len() - 1) / last.max(1)).copied()
            };
            self.pair(pick(source), pick(target));
        }
        self.set_aside([source, target]);
    }

    /// Keeps joints from being paired by name.
    fn set_aside(&mut self, joints: [&[usize]; 2]) {
        for (taken, joints) in self.taken.iter_mut().zip(joints) {
            joints.iter().for_each(|&joint| taken[joint] = true);
        }
    }

    /// Pairs the free joints that have the same key, in their order.
    fn equal<K: Ord>(&mut self, key: impl Fn(&Figure<'_>, usize) -> Option<K>) {
        let mut groups: BTreeMap<K, [Vec<usize>; 2]> = BTreeMap::new();
        for (which, figure) in self.figures.iter().enumerate() {
            for joint in (0..figure.names.len()).filter(|&joint| !self.taken[which][joint]) {
                if let Some(key) = key(figure, joint) {
                    groups.entry(key).or_default()[which].push(joint);
                }
            }
        }
        for [sources, targets] in groups.into_values() {
            sources.into_iter().zip(targets).for_each(|(s, t)| self.pair(Some(s), Some(t)));
        }
    }
}
