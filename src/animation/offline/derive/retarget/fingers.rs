//! Which joints of a hand are its fingers.

use super::names::{Name, Side};
use crate::animation::assets::Skeleton;
use crate::animation::offline::derive::descendants;

/// Spellings, from the thumb on.
const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "little"]];
/// Words that say where in a finger a joint is, and not which finger it is.
const PADDING: [&str; 8] =
    ["inhand", "hand", "finger", "metacarpal", "carpal", "proximal", "intermediate", "distal"];

#[derive(Clone, Debug, Default)]
pub(super) struct Finger {
    /// In the palm. A thumb's is its first bone instead.
    pub metacarpal: Option<usize>,
    pub bones: Vec<usize>,
}

/// The five below a hand, from the thumb on.
pub(super) fn of_hand(
    skeleton: &Skeleton,
    names: &[Name],
    hand: Option<usize>,
    side: Side,
) -> [Finger; 5] {
    let joints = hand.map_or(Vec::new(), |hand| descendants(skeleton, hand));
    let mut fingers: [Finger; 5] = Default::default();
    for joint in joints {
        let name = &names[joint];
        let Some(index) = numbered(name, side).or_else(|| named(name, side)) else { continue };
        let in_palm = ["inhand", "carpal", "palm"].iter().any(|word| name.word.contains(word));
        match in_palm && index > 0 {
            true => fingers[index].metacarpal = Some(joint),
            false => fingers[index].bones.push(joint),
        }
    }
    // Before three knuckles that count from 1, a joint with no number or with 0 lies in the palm.
    for Finger { metacarpal, bones } in &mut fingers[1..] {
        let number = |joint: usize| names[joint].numbers.last().copied().unwrap_or(0);
        if let [first, second, _, _, ..] = bones[..]
            && (number(first), number(second)) == (0, 1)
        {
            *metacarpal = Some(bones.remove(0));
        }
    }
    fingers
}

/// For rigs that count their fingers instead of naming them.
fn numbered(name: &Name, side: Side) -> Option<usize> {
    let is = |word| name.is(Some(side), word);
    match name.numbers[..] {
        // MakeHuman's `finger1-2` is of the thumb, and so is Biped's `Finger02`.
        [finger @ 1..=5, _] if is("finger") => Some(finger as usize - 1),
        [_] if is("finger") => name.digits.get(..1)?.parse().ok().filter(|&finger| finger < 5),
        [finger @ 1..=4] if is("palm") || is("metacarpal") || is("carpal") => Some(finger as usize),
        _ => None,
    }
}

fn named(name: &Name, side: Side) -> Option<usize> {
    let word = PADDING.iter().fold(name.word.clone(), |word, padding| word.replace(padding, ""));
    let bare = Name { word, side: name.side, ..Name::default() };
    FINGERS.iter().position(|words| words.iter().any(|word| bare.is(Some(side), word)))
}
