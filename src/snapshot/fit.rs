//! How closely a snapshot must fit, and what was adjusted where it did not.

use std::fmt;

use super::SnapshotError;
use crate::Handle;

/// What became of something in a saved game that the world does not have in the same form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Its saved state is gone.
    Dropped,
    /// Those who were running it start their tree again.
    Restarted,
    /// Its saved state goes on under the new definition.
    Kept,
    /// Its values were converted to the new type. Those that do not fit have the default.
    Converted,
}

/// One difference between a saved game and the world that loaded it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adjustment {
    /// The name of the kind that it belongs to, or nothing if it is the world's.
    pub kind: String,
    /// What it is, such as `kind`, `clip`, `variable` or `node`.
    pub what: &'static str,
    /// Its name in the saved game.
    pub name: String,
    /// What became of it.
    pub outcome: Outcome,
    /// More about it in words, such as a value that was dropped, or nothing.
    pub detail: String,
    /// The characters that restart, or that are gone with their kind. The latter have their saved
    /// handles.
    pub characters: Vec<Handle>,
}

impl fmt::Display for Adjustment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, what, name, outcome, detail, characters } = self;
        let outcome = match outcome {
            Outcome::Dropped => "was dropped",
            Outcome::Restarted => "has changed, so trees restart",
            Outcome::Kept => "has changed, and keeps its state",
            Outcome::Converted => "has another type, and was converted",
        };
        let colon = |text: &str| if text.is_empty() { "" } else { ": " };
        write!(f, "{kind}{}{what} `{name}` {outcome}{}{detail}", colon(kind), colon(detail))?;
        match characters.len() {
            0 => Ok(()),
            1 => write!(f, " (1 character)"),
            count => write!(f, " ({count} characters)"),
        }
    }
}

/// Whether a snapshot must fit exactly. If not, it collects what was adjusted.
#[derive(Debug)]
pub(crate) struct Fit {
    pub exact: bool,
    /// The kind that is being read.
    pub kind: String,
    /// The number that it was saved under, if that is not its own.
    pub saved_family: Option<u8>,
    pub adjustments: Vec<Adjustment>,
}

impl Fit {
    pub const fn exact() -> Self {
        Self { exact: true, kind: String::new(), saved_family: None, adjustments: Vec::new() }
    }

    pub fn by_name() -> Self {
        Self { exact: false, ..Self::exact() }
    }

    /// Notes a difference, or gives its `refusal` if the fit must be exact.
    pub fn allow(
        &mut self,
        (what, name): (&'static str, &str),
        outcome: Outcome,
        refusal: impl FnOnce() -> SnapshotError,
    ) -> Result<(), SnapshotError> {
        if self.exact {
            return Err(refusal());
        }
        self.note((what, name), outcome, Vec::new());
        Ok(())
    }

    pub fn note(
        &mut self,
        (what, name): (&'static str, &str),
        outcome: Outcome,
        characters: Vec<Handle>,
    ) -> &mut Adjustment {
        let (kind, name) = (self.kind.clone(), name.to_owned());
        self.adjustments.push(Adjustment {
            kind,
            what,
            name,
            outcome,
            detail: String::new(),
            characters,
        });
        self.adjustments.last_mut().expect("it was just added")
    }
}
