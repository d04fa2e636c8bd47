//! What the page may ask the host to do.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Handle;

/// A handle, as its bits in decimal: JavaScript's numbers would round them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Agent(pub Handle);

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&self.0.to_bits())
    }
}

impl<'de> Deserialize<'de> for Agent {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let bits = String::deserialize(from)?.parse().map_err(de::Error::custom)?;
        Ok(Self(Handle::from_bits(bits)))
    }
}

#[derive(Deserialize)]
pub(super) struct Command {
    pub kind: usize,
    #[serde(flatten)]
    pub action: Action,
}

/// With no `agent` it is for all.
#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub(super) enum Action {
    Pause {
        agent: Option<Agent>,
    },
    Resume {
        agent: Option<Agent>,
    },
    Step {
        agent: Option<Agent>,
    },
    Reset {
        agent: Option<Agent>,
    },
    Set {
        agent: Agent,
        variable: String,
        value: String,
    },
    Break {
        node: usize,
        revision: u64,
        agent: Option<Agent>,
        on: bool,
    },
    #[serde(rename = "clear counts")]
    ClearCounts,
}
