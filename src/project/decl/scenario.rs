//! The keys of a scenario.

use serde::Deserialize;

use super::{At, Literal, Named, Names, Short, Turn, Vector};

/// A level, kinds, teams, and where they spawn. Paths start from this file's folder.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ScenarioDecl {
    /// The version of this format, which is 1.
    pub version: Option<At<u32>>,
    /// Another seed gives other random numbers.
    pub seed: u64,
    /// Where they walk. With none, the ground is open.
    pub level: Option<At<Short<String, LevelDecl>>>,
    /// Each kind's name, and its character file.
    pub kinds: Named<String>,
    /// The teams, which are numbered from 0 in this order. They are hostile unless it says otherwise.
    pub teams: Named<TeamDecl>,
    /// Blocks of characters.
    pub spawn: Vec<At<SpawnDecl>>,
    /// Boxes that nobody walks through.
    pub obstacles: Vec<At<ObstacleDecl>>,
    /// Boxes that block sight and rays.
    pub occluders: Vec<OccluderDecl>,
    /// Ways that are not walked, such as ladders.
    pub links: Vec<At<LinkDecl>>,
}

impl ScenarioDecl {
    /// A file with any of these keys, and no `model`, is a scenario.
    pub const MARKS: [&str; 4] = ["kinds", "spawn", "level", "teams"];
}

/// Walkable space.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct LevelDecl {
    /// A glTF or FBX file, or a Moving AI map.
    pub file: String,
    /// Multiplies every length of a model.
    pub scale: Option<f32>,
    /// Turns a model.
    pub turn: Turn,
    /// The side of a cell.
    pub cell: Option<f32>,
    /// The corner of a map's first tile.
    pub origin: Vector,
    /// The headroom that a floor needs. The default is 2.
    pub height: Option<f32>,
    /// The highest step. The default is 0.9.
    pub climb: Option<f32>,
    /// The steepest floor, in degrees. The default is 45.
    pub slope: Option<f32>,
    /// How far off the level a start or a goal may be. The default is 4.
    pub snap: Option<f32>,
    /// Takes the triangles as a navigation mesh that was baked for this radius.
    pub baked_for: Option<f32>,
}

/// A team.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct TeamDecl {
    /// Teams that are its allies.
    pub allied: Names,
    /// Teams that are neither allies nor enemies.
    pub neutral: Names,
}

/// A block of characters, in rows from the front.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct SpawnDecl {
    /// One of the kinds.
    pub kind: At<String>,
    /// One of the teams. The default is the first.
    pub team: Option<At<String>>,
    /// What others' `set` calls its first character.
    pub name: Option<String>,
    /// The default is 1.
    pub count: Option<u32>,
    /// The middle of the block.
    #[serde(default)]
    pub at: Vector,
    /// Degrees from Z towards X.
    #[serde(default)]
    pub facing: f32,
    /// How many stand side by side, or how many squads. The default makes a square.
    pub columns: Option<u32>,
    /// From one to the next. The default is three times the radius.
    pub spacing: Option<f32>,
    /// Forms squads of so many. All but each one's leader get the variables `leader` and `slot`.
    pub squad: Option<u32>,
    /// First values of their variables. That of a handle is the name of a block.
    #[serde(default)]
    pub set: Named<Literal>,
}

/// An upright box.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct ObstacleDecl {
    /// Its centre.
    pub at: Vector,
    /// Its whole size.
    pub size: Vector,
    /// Degrees from Z towards X.
    #[serde(default)]
    pub facing: f32,
}

/// A box along the axes.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct OccluderDecl {
    /// Its centre.
    pub at: Vector,
    /// Its whole size.
    pub size: Vector,
}

/// A link between two places.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct LinkDecl {
    /// Where it starts.
    pub from: Vector,
    /// Where it ends.
    pub to: Vector,
    /// Whether it is crossed only from its start.
    #[serde(default)]
    pub one_way: bool,
    /// Routes take it to be so many times as long.
    pub cost: Option<f32>,
    /// The default is each character's own.
    pub speed: Option<f32>,
    /// The largest radius that may cross.
    pub max_radius: Option<f32>,
    /// A number for `IsOnLink`.
    #[serde(default)]
    pub tag: u8,
}
