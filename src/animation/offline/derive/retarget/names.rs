//! Joint names without their prefixes, case and punctuation.

use std::collections::BTreeMap;

use crate::animation::assets::Skeleton;
use crate::animation::offline::derive::fit::without_namespace;

/// Words that rigging tools add to a name, and that say nothing about the joint.
const FILLER: &[&str] = &[
    "b",
    "base",
    "bend",
    "bip",
    "biped",
    "bn",
    "bone",
    "c",
    "cc",
    "def",
    "f",
    "j",
    "jnt",
    "joint",
    "mixamorig",
    "valve",
];

/// The index of a side, where a pair is `[left, right]`.
pub(super) type Side = usize;

/// `mixamorig:LeftHandIndex1` is the side 0, the word `handindex` and the number 1.
#[derive(Clone, Debug, Default)]
pub(super) struct Name {
    /// All letters and digits after the prefix, in lower case.
    pub plain: String,
    pub side: Option<Side>,
    pub word: String,
    pub numbers: Vec<u32>,
    /// The last number as it is written. Biped tells `Finger01` from `Finger1`.
    pub digits: String,
    /// Whether it has Rigify's mark of a joint that the mesh follows.
    pub deforms: bool,
}

impl Name {
    /// The name of each joint.
    pub fn all_of(skeleton: &Skeleton) -> Vec<Self> {
        let bare: Vec<_> = skeleton.names().iter().map(|name| without_namespace(name)).collect();
        let prefix = shared_prefix(&bare).unwrap_or_default();
        let name = |text: &&str| Self {
            deforms: text.starts_with("DEF-") || text.starts_with("DEF_"),
            ..Self::new(text.strip_prefix(prefix).unwrap_or(text))
        };
        bare.iter().map(name).collect()
    }

    pub fn new(text: &str) -> Self {
        let (mut name, tokens) = (Self::default(), tokens(text));
        for (at, token) in tokens.iter().enumerate() {
            name.plain += token;
            match (token.as_str(), token.parse()) {
                ("l", _) => name.side = Some(0),
                ("r", _) => name.side = Some(1),
                // The 001 of `Bip001` counts characters, not joints.
                (_, Ok(_)) if at > 0 && ["bip", "mixamorig"].contains(&&*tokens[at - 1]) => {}
                (_, Ok(number)) => {
                    name.numbers.push(number);
                    name.digits.clone_from(token);
                }
                (word, _) if FILLER.contains(&word) => {}
                (word, _) => name.word += word,
            }
        }
        for (side, label) in ["left", "right"].into_iter().enumerate() {
            if let Some(word) = name.word.strip_prefix(label).or(name.word.strip_suffix(label)) {
                (name.side, name.word) = (Some(side), word.into());
            }
        }
        name
    }

    /// Whether it is this word on this side. In `LTHIGH`, only the word tells where the side ends.
    pub fn is(&self, side: Option<Side>, word: &str) -> bool {
        match (self.side, side) {
            (None, Some(side)) => self.word.strip_prefix(["l", "r"][side]) == Some(word),
            _ => self.side == side && self.word == word,
        }
    }
}

/// A start such as `Bip01 ` or `Hero_` that most names have, or a whole body's worth, and that the hips have too. That
/// tells it from the `left_` of a lone arm or the `tail_` of a chain.
fn shared_prefix<'a>(names: &[&'a str]) -> Option<&'a str> {
    let split = |name: &&'a str| Some(name.split_at(name.find(['_', ' ', '-', '.'])? + 1));
    let mut counts = BTreeMap::new();
    for (prefix, _) in names.iter().filter_map(split) {
        *counts.entry(prefix).or_insert(0) += 1;
    }
    let is_hips = |rest: &str| {
        let name = Name::new(rest);
        ["hips", "hip", "pelvis"].iter().any(|word| name.is(None, word))
    };
    let mut parts = names.iter().filter_map(split);
    parts
        .find(|(prefix, rest)| {
            (2 * counts[prefix] > names.len() || counts[prefix] >= 15) && is_hips(rest)
        })
        .map(|part| part.0)
}

/// Runs of letters or of digits, in lower case. A capital starts a new one: `LHip2` is three.
fn tokens(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let mut tokens = Vec::new();
    let mut token = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let before = letters[at.saturating_sub(1)];
        let lower_follows = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let starts = !before.is_alphanumeric()
            || before.is_numeric() != letter.is_numeric()
            || letter.is_uppercase() && (before.is_lowercase() || lower_follows);
        if starts && !token.is_empty() {
            tokens.push(std::mem::take(&mut token));
        }
        if letter.is_alphanumeric() {
            token.extend(letter.to_lowercase());
        }
    }
    tokens.extend((!token.is_empty()).then_some(token));
    tokens
}
