//! The keys of a state machine.

use serde::Deserialize;

use super::{At, Named, Names, Short};

/// The state machine of one layer.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct MachineDecl {
    /// The state that a character starts in. The default is the first.
    pub start: Option<At<String>>,
    /// Each is a table, or just what it loops.
    pub states: Named<Short<Names, StateDecl>>,
    /// Of those with one priority, the earlier wins.
    pub transitions: Vec<At<TransitionDecl>>,
}

/// A state.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct StateDecl {
    /// A clip or a blend space, or several to pick from at random. With none, the layer fades out.
    pub clip: Names,
    /// What happens at the clip's end.
    pub wrap: WrapDecl,
    /// The default is 1. With a negative one it starts at its end.
    pub speed: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum WrapDecl {
    /// It starts again.
    #[default]
    Loop,
    /// It stays there.
    Once,
    /// It turns round.
    PingPong,
}

/// A way into a state, which is taken once all that it asks for holds.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TransitionDecl {
    /// The states that it leaves. The default is any.
    #[serde(default)]
    pub from: Names,
    /// The state that it enters.
    pub to: String,
    /// An expression over the variables and the parameters of blend spaces.
    pub when: Option<String>,
    /// A trigger: a variable that must be true, and is made false when this is taken.
    pub on: Option<String>,
    /// The exit time: the part of its clip, from 0 to 1, that the state must have played.
    pub after: Option<f32>,
    /// In seconds. The default is 0.2.
    pub fade: Option<f32>,
    /// The higher wins.
    #[serde(default)]
    pub priority: i32,
    /// Whether it may be taken while the layer is still fading.
    #[serde(default)]
    pub interrupts: bool,
    /// Whether the new clip starts as far through as the old one is.
    #[serde(default)]
    pub keeps_phase: bool,
}
