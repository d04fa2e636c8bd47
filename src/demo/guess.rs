//! Guessing which clips and joints of an unknown model are which.

use std::sync::Arc;

use crate::animation::{Clip, Skeleton};

/// The index of the clip whose name has the first of some lower-case words that any has, or else
/// `position`, counted round and round. `None` if there are no clips.
pub fn guess_clip(clips: &[Arc<Clip>], words: &[&str], position: usize) -> Option<usize> {
    // The shortest name is the plainest variant: `Walk` rather than `Walk_Backwards`.
    let named = words.iter().find_map(|word| {
        let matching = (0..clips.len()).filter(|&i| clips[i].name().to_lowercase().contains(word));
        matching.min_by_key(|&i| clips[i].name().len())
    });
    named.or(position.checked_rem(clips.len()))
}

/// The joints from the hips to the head, as far as names tell; otherwise from a root to the last joint.
pub fn guess_spine(skeleton: &Skeleton) -> Vec<usize> {
    let is = |joint: usize, word: &str| skeleton.names()[joint].to_lowercase().contains(word);
    let head = (0..skeleton.joint_count()).find(|&joint| is(joint, "head"));
    let head = head.or(skeleton.joint_count().checked_sub(1));
    let mut spine: Vec<_> = std::iter::successors(head, |&joint| skeleton.parent(joint)).collect();
    spine.reverse();
    let hips = spine.iter().position(|&joint| is(joint, "hip") || is(joint, "pelvis"));
    spine.split_off(hips.unwrap_or(0))
}
