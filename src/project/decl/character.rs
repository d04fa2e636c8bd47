//! The keys of a character file.

use serde::Deserialize;

use super::{At, Literal, MachineDecl, Named, Names, Numbers, Short, Turn, Vector};

/// A kind of character. Paths start from this file's folder.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct CharacterDecl {
    /// The version of this format, which is 1.
    pub version: Option<At<u32>>,
    /// The kind's name. The default is the file's, without its suffix.
    pub name: Option<String>,
    /// The glTF, VRM, FBX or BVH file with the skeleton. It is the only key that must be there.
    pub model: Option<At<String>>,
    /// Multiplies every length of the model: 0.01 turns centimetres into metres.
    pub scale: Option<f32>,
    /// Turns the model, which should then face +Z with Y up.
    pub turn: Turn,
    /// How far a clip may put a joint from its place. More gives smaller clips.
    pub tolerance: Option<f32>,
    /// The file of its behaviour tree.
    pub tree: Option<At<String>>,
    /// Its clips, by the names that they get. Without this table it has all the model's.
    pub clips: Option<Named<Short<String, ClipDecl>>>,
    /// Whether it has all the model's clips besides those that are listed.
    pub all_clips: bool,
    /// Loops such as an idle, a walk and a run, for a blend by speed whose feet grip the ground.
    pub locomotion: Option<At<Short<Vec<String>, LocomotionDecl>>>,
    /// Blend spaces, which play as clips do.
    pub blends: Named<BlendDecl>,
    /// For each event, its clips, and the seconds into each.
    pub events: Named<Named<Numbers>>,
    /// The layers above `base`, from the lowest up.
    pub layers: Named<LayerDecl>,
    /// A state machine for each layer that has one.
    pub machines: Named<MachineDecl>,
    /// Parameters of blend spaces, each with an expression that sets it in every step.
    pub parameters: Named<String>,
    /// Places on the skeleton.
    pub sockets: Named<Short<String, SocketDecl>>,
    /// Whether it starts with each of the model's rigid parts. The default is true.
    pub parts: Named<bool>,
    /// The solids that rays hit.
    pub hit_boxes: Vec<At<HitBoxDecl>>,
    /// IK chains, in the order in which they are solved.
    pub ik: Named<IkDecl>,
    /// Variables, each with its first value.
    pub variables: Named<Short<Literal, VariableDecl>>,
    /// How it looks for enemies, or just how far.
    pub perception: Option<At<Short<f32, PerceptionDecl>>>,
    /// Whether others perceive it. The default is true.
    pub noticed: Option<bool>,
    /// Its body, or false if it does not move by orders.
    pub movement: Option<At<Short<bool, MovementDecl>>>,
    /// Levels of detail, from the nearest out.
    pub detail: Vec<At<DetailDecl>>,
}

/// A clip. Its keys apply in this order.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ClipDecl {
    /// The file that has it. The default is the model.
    pub file: Option<String>,
    /// The scale of that file. The default is the model's.
    pub scale: Option<f32>,
    /// The turn of that file. The default is the model's.
    pub turn: Option<Turn>,
    /// Its name there. The default is its own, or else that of another file's only clip.
    pub from: Option<String>,
    /// The second at which it starts.
    pub start: Option<f32>,
    /// The second at which it ends.
    pub end: Option<f32>,
    /// Converts it from another rig: true to match joints by name, or each of its joints with one of the model's.
    pub retarget: Option<Short<bool, Named<String>>>,
    /// The joint whose travel moves the character.
    pub root_motion: Option<Short<String, RootMotionDecl>>,
    /// Makes it a difference from its own pose at this second, for an additive layer.
    pub additive: Option<f32>,
}

/// The travel that is taken out of a clip.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct RootMotionDecl {
    /// The hips, or a root above them.
    pub joint: String,
    /// Along X and Z. The default is true.
    pub ground: Option<bool>,
    /// Along Y. The default is false.
    pub height: Option<bool>,
    /// About Y. The default is true if the clip ends turned by 10 degrees or more.
    pub turn: Option<bool>,
}

/// A blend by speed.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct LocomotionDecl {
    /// The default is `move`.
    pub name: Option<String>,
    /// Loops, in place or travelling, in any order.
    pub clips: Vec<String>,
    /// The default is `speed`, which movement sets.
    pub parameter: Option<String>,
    /// Clips' ground speeds, in place of the measured ones.
    pub speeds: Named<f32>,
    /// The part of each clip at which the left foot is in mid-stance, in place of the measured one.
    pub phases: Named<f32>,
}

/// A blend space.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct BlendDecl {
    /// One for a line, or two for a plane.
    pub parameters: Names,
    /// Each clip's place.
    pub clips: Named<Numbers>,
}

/// A layer.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct LayerDecl {
    /// The joints that it moves, with all below them; or a weight for each such branch. The default is all.
    pub mask: Option<Short<Names, Named<f32>>>,
    /// How it joins the pose below.
    pub mode: LayerMode,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LayerMode {
    /// It replaces each joint's local transform.
    #[default]
    Override,
    /// It replaces each joint's orientation in model space, so that an aim stays true over a walk.
    ModelSpace,
    /// It adds its difference from the rest pose.
    Additive,
}

/// A socket.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct SocketDecl {
    /// The joint that it moves with.
    pub joint: String,
    /// In the joint's space.
    #[serde(default)]
    pub offset: Vector,
    /// In the joint's space.
    #[serde(default)]
    pub turn: Turn,
}

/// A sphere, or with a second end a capsule.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct HitBoxDecl {
    /// The joint that it moves with.
    pub joint: At<String>,
    /// In the joint's space.
    pub radius: f32,
    /// Its centre or its first end, in the joint's space.
    #[serde(default)]
    pub from: Vector,
    /// Its second end, in the joint's space.
    pub to: Option<Vector>,
    /// A joint whose place at rest is its second end.
    pub to_joint: Option<At<String>>,
}

/// A chain, which has one of `limb`, `leg` and `look`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct IkDecl {
    /// Three joints, of which the last goes to the target and turns with the limb.
    pub limb: Option<Vec<At<String>>>,
    /// Three joints, of which the last goes to the target and keeps its orientation.
    pub leg: Option<Vec<At<String>>>,
    /// Joints, each with its limit in degrees, of which the last points at the target.
    pub look: Option<Named<f32>>,
    /// The way that the middle joint bends, or that the last looks, in model space. The default is -Z for a limb, and else +Z.
    pub direction: Option<Vector>,
}

/// A variable.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct VariableDecl {
    /// Such as `i32`, `vec3` or `handle`. The default goes by the value, and is `f32` for any number.
    #[serde(rename = "type")]
    pub ty: Option<At<String>>,
    /// The default is zero, or for a handle nobody.
    pub value: Option<Literal>,
    /// Whose it is.
    pub scope: ScopeDecl,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ScopeDecl {
    /// Each character has its own.
    #[default]
    Agent,
    /// A team shares one.
    Team,
    /// All share one.
    Global,
}

/// How it finds the nearest enemy.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct PerceptionDecl {
    /// How far it sees.
    pub range: f32,
    /// Degrees from edge to edge. The default is 360.
    pub field_of_view: Option<f32>,
    /// It looks from, and is seen at, this far above its root.
    pub eye_height: Option<f32>,
    /// The steps from one look to the next. The default is 1.
    pub interval: Option<u32>,
}

/// Its body. The default is a person in metres.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct MovementDecl {
    /// That of its disc. The default is 0.4.
    pub radius: Option<f32>,
    /// The lighter gives more way. The default is 80.
    pub mass: Option<f32>,
    /// How fast it goes unless an order says otherwise. The default is 1.4.
    pub speed: Option<f32>,
    /// The default is 10.
    pub acceleration: Option<f32>,
    /// Radians a second. The default is 10, and with 0 it never turns.
    pub turn_rate: Option<f32>,
    /// Whether it avoids and pushes others. The default is true.
    pub solid: Option<bool>,
    /// Whether it is never pushed, and never steps aside.
    pub hold_ground: Option<bool>,
    /// The two parameters that get its velocity to its left and ahead, for a plane of strafes.
    pub velocity_parameters: Option<Vec<String>>,
}

/// A level of detail.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct DetailDecl {
    /// How far it reaches. The default is without end.
    pub distance: Option<f32>,
    /// The frames from one pose to the next. The default is 1.
    pub every: Option<u8>,
    /// Joints that stay at rest, with all below them.
    pub without: Names,
    /// Whether it is drawn from shared poses.
    pub shared: bool,
}
