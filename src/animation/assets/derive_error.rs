//! Why a clip cannot be made from another.

use super::ClipError;
use crate::LengthError;

/// A clip cannot be made additive, have its root motion taken out, or be moved to another skeleton.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum DeriveError {
    #[error("clip `{clip}` was baked for another skeleton")]
    #[non_exhaustive]
    WrongSkeleton { clip: String },
    #[error("the reference pose of joint {joint} `{name}` is not finite")]
    #[non_exhaustive]
    BadReference { joint: usize, name: String },
    #[error("joint {joint} was asked for, but there are only {count} joints")]
    #[non_exhaustive]
    UnknownJoint { joint: usize, count: usize },
    #[error("clip `{clip}` has had its root motion taken out already")]
    #[non_exhaustive]
    HasRootMotion { clip: String },
    #[error(
        "clip `{clip}`: at {time} s the ancestors of joint {joint} `{name}` scale it to nothing, \
         or so unevenly that it cannot be turned; take root motion from a joint above them"
    )]
    #[non_exhaustive]
    Distorted { clip: String, joint: usize, name: String, time: f32 },
    #[error(
        "no joint of the source matches one of the target; pair them with `Retarget::with_map`"
    )]
    NoMatch,
    /// The lists have the joints' names.
    #[error(
        "too few joints match to move the target; pair them with `Retarget::with_map`.{}{}",
        listed("These of the source match", matched),
        listed("These of the target do not", unmatched)
    )]
    #[non_exhaustive]
    PoorMatch { matched: Vec<String>, unmatched: Vec<String> },
    /// The lists have the names of the clip's own joints.
    #[error(
        "clip `{clip}` is of another rig; convert it with `Retarget`.{}{}",
        listed("The skeleton lacks", missing),
        listed("Its bones differ at", different)
    )]
    #[non_exhaustive]
    PoorFit { clip: String, missing: Vec<String>, different: Vec<String> },
    #[error("joint {joint} `{name}` is in the map twice")]
    #[non_exhaustive]
    MappedTwice { joint: usize, name: String },
    #[error(
        "clip `{clip}` has root motion, but the two skeletons differ in which way is up; take it \
         out after retargeting"
    )]
    #[non_exhaustive]
    TiltedRootMotion { clip: String },
    #[error(transparent)]
    Length(#[from] LengthError),
    #[error(transparent)]
    Bake(#[from] ClipError),
}

/// A sentence that names some joints, or nothing if there are none.
fn listed(opening: &str, names: &[String]) -> String {
    const MOST: usize = 24;
    let shown = Vec::from_iter(names.iter().take(MOST).map(|name| format!("`{name}`"))).join(", ");
    match names.len() {
        0 => String::new(),
        1..=MOST => format!(" {opening}: {shown}."),
        count => format!(" {opening}: {shown} and {} more.", count - MOST),
    }
}
