//! What character files and scenarios say, key by key. The comments on fields are the JSON Schema's descriptions.

mod character;
mod machine;
mod scenario;
mod shapes;

pub(super) use self::character::*;
pub(super) use self::machine::*;
pub(super) use self::scenario::*;
pub(super) use self::shapes::*;
