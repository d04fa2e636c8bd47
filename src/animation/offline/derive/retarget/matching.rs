//! Pairs the joints of two skeletons.

use std::collections::{BTreeMap, BTreeSet};

use super::figure::Figure;
use super::names::Name;

/// Source and target joints: the parts of two humanoids first, then the others by name.
pub(super) fn pairs(source: &Figure<'_>, target: &Figure<'_>) -> Vec<(usize, usize)> {
    let figures = [source, target];
    let taken = figures.map(|figure| vec![false; figure.names.len()]);
    let mut matcher = Matcher { figures, taken, pairs: Vec::new() };
    matcher.bodies();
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

    fn bodies(&mut self) {
        let [source, target] = self.figures.map(|figure| &figure.body);
        self.pair(source.hips, target.hips);
        self.pair(source.head, target.head);
        let tops = [source, target].map(|body| body.neck.first().copied().or(body.head));
        self.spread([&source.spine, &target.spine], tops);
        self.spread([&source.neck, &target.neck], [source.head, target.head]);
        for side in 0..2 {
            self.pair(source.collars[side], target.collars[side]);
            self.pair(source.toes[side], target.toes[side]);
            for (from, to) in source.fingers[side].iter().zip(&target.fingers[side]) {
                self.pair(from.metacarpal, to.metacarpal);
                from.bones
                    .iter()
                    .zip(&to.bones)
                    .for_each(|(&from, &to)| self.pair(Some(from), Some(to)));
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

    /// Pairs all of the shorter chain with joints of the longer. `tops` are the joints after them.
    ///
    /// A source's last joint has the turns of all before it, so the target's last one takes that.
    /// But a joint's turn bends only what lies above it, so each of a shorter source drives the
    /// target's joint that lies about as high in its chain.
    fn spread(&mut self, chains @ [source, target]: [&[usize]; 2], tops: [Option<usize>; 2]) {
        const TIE: f32 = 1e-3;
        let Some(last) = source.len().min(target.len()).checked_sub(1) else { return };
        if source.len() >= target.len() {
            for (step, &to) in target.iter().rev().enumerate() {
                let from = source.iter().nth_back(step * (source.len() - 1) / last.max(1));
                self.pair(from.copied(), Some(to));
            }
        } else {
            let [from, to] =
                [0, 1].map(|side| heights(self.figures[side], chains[side], tops[side]));
            let mut next = 0;
            for (step, &joint) in source.iter().enumerate() {
                let off = |at: usize| (to[at] - from[step]).abs();
                while next + (last - step) + 1 < target.len() && off(next + 1) < off(next) + TIE {
                    next += 1;
                }
                self.pair(Some(joint), Some(target[next]));
                next += 1;
            }
        }
        self.set_aside(chains);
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

/// How far along a chain each of its joints is, from 0 at the first to 1 at `top`.
fn heights(figure: &Figure<'_>, chain: &[usize], top: Option<usize>) -> Vec<f32> {
    let places = chain.iter().chain(&top).map(|&joint| figure.rest[joint].translation());
    let mut lengths = vec![0.0];
    for (from, to) in places.clone().zip(places.skip(1)) {
        lengths.push(lengths[lengths.len() - 1] + (to - from).mag());
    }
    let whole = lengths[lengths.len() - 1].max(f32::MIN_POSITIVE);
    lengths.into_iter().map(|length| length / whole).collect()
}

/// Whether pairs would leave the target all but still: under a third of either skeleton's bones,
/// and fewer than two limbs.
pub(super) fn is_poor(source: &Figure<'_>, target: &Figure<'_>, pairs: &[(usize, usize)]) -> bool {
    let bones = |figure: &Figure<'_>| {
        let skinned = figure.skeleton.skins().iter().flat_map(|skin| skin.joints());
        Some(BTreeSet::from_iter(skinned).len()).filter(|&it| it > 0).unwrap_or(figure.rest.len())
    };
    let limbs = source.body.limbs().zip(target.body.limbs());
    let limbs = limbs.filter(|(from, to)| from.upper.is_some() && to.upper.is_some()).count();
    limbs < 2 && 3 * pairs.len() < bones(source).min(bones(target))
}
