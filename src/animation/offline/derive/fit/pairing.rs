//! Finds the same joints in two files of one rig.

use std::collections::BTreeMap;

use crate::animation::assets::Skeleton;

/// For each source joint, the target joint of the same name.
///
/// Exact names come first. Then letter case, punctuation and a namespace do not count, and then
/// neither does the prefix that keeps the most joints apart.
pub(super) fn receivers(source: &Skeleton, target: &Skeleton) -> Vec<Option<usize>> {
    let skeletons = [source, target];
    if source.names() == target.names() && source.fingerprint == target.fingerprint {
        return (0..source.joint_count()).map(Some).collect();
    }
    let free = skeletons.map(|skeleton| vec![true; skeleton.joint_count()]);
    let mut exact = Pairing { skeletons, free, receivers: vec![None; source.joint_count()] };
    exact.pair(&skeletons.map(|skeleton| skeleton.names().to_vec()));

    let names = skeletons.map(|skeleton| skeleton.names().iter().map(|it| without_namespace(it)));
    let [sources, targets] = names.map(|names| {
        let without = |prefix: &str| {
            Vec::from_iter(
                names.clone().map(|name| plain(name.strip_prefix(prefix).unwrap_or(name))),
            )
        };
        Vec::from_iter(prefixes(names.clone()).into_iter().map(without))
    });
    let tries =
        sources.iter().flat_map(|from| targets.iter().map(move |to| [from, to])).map(|keys| {
            let mut pairing = exact.clone();
            pairing.pair(&keys);
            pairing.receivers
        });
    let unpaired =
        |receivers: &Vec<Option<usize>>| receivers.iter().filter(|it| it.is_none()).count();
    tries.min_by_key(unpaired).unwrap_or_default()
}

#[derive(Clone)]
struct Pairing<'a> {
    skeletons: [&'a Skeleton; 2],
    free: [Vec<bool>; 2],
    receivers: Vec<Option<usize>>,
}

impl Pairing<'_> {
    /// Pairs free joints whose keys are equal and not empty: first those whose parents' are too.
    fn pair(&mut self, keys: &[impl AsRef<[String]>; 2]) {
        for with_parent in [true, false] {
            let mut groups: BTreeMap<_, [Vec<usize>; 2]> = BTreeMap::new();
            for (side, keys) in keys.iter().map(AsRef::as_ref).enumerate() {
                for joint in
                    (0..keys.len()).filter(|&it| self.free[side][it] && !keys[it].is_empty())
                {
                    let parent = self.skeletons[side].parent(joint).filter(|_| with_parent);
                    groups.entry((&keys[joint], parent.map(|it| &keys[it]))).or_default()[side]
                        .push(joint);
                }
            }
            for (from, to) in groups.into_values().flat_map(|[from, to]| from.into_iter().zip(to)) {
                (self.free[0][from], self.free[1][to], self.receivers[from]) =
                    (false, false, Some(to));
            }
        }
    }
}

pub(in crate::animation::offline::derive) fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// No prefix, and then those that the most names have. One ends before a capital or after
/// punctuation.
fn prefixes<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    const TRIED: usize = 3;
    const LONGEST: usize = 64;
    let mut counts = BTreeMap::new();
    for name in names {
        for (before, (at, letter)) in name.chars().zip(name.char_indices().skip(1)).take(LONGEST) {
            if !before.is_alphanumeric() || letter.is_uppercase() && !before.is_uppercase() {
                *counts.entry(&name[..at]).or_insert(0_usize) += 1;
            }
        }
    }
    let mut shared = Vec::from_iter(counts.into_iter().filter(|&(_, count)| count > 1));
    shared.sort_by_key(|&(prefix, count)| std::cmp::Reverse((count, prefix.len())));
    [""].into_iter().chain(shared.into_iter().take(TRIED).map(|it| it.0)).collect()
}
