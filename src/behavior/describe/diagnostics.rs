//! Collecting diagnostics, of which a small file can cause millions.

use std::collections::BTreeSet;

use super::{Diagnostic, Location, Severity};

/// A port that has no attribute, and is bound to the variable of its own name.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Binding {
    pub location: Location,
    pub port: String,
}

/// The first errors and the first warnings in the order of the files. Each counts once, however
/// often a subtree repeats it.
#[derive(Default)]
pub(crate) struct Diagnostics {
    errors: BTreeSet<Diagnostic>,
    warnings: BTreeSet<Diagnostic>,
    /// Collected only for an editor, which shows them.
    pub bindings: Option<BTreeSet<Binding>>,
}

impl Diagnostics {
    /// Of each severity.
    const MOST_LISTED: usize = 1000;

    pub fn push(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity() == Severity::Error;
        let listed = if is_error { &mut self.errors } else { &mut self.warnings };
        listed.insert(diagnostic);
        // One too many is kept, to show that there are more.
        if listed.len() > Self::MOST_LISTED + 1 {
            listed.pop_last();
        }
    }

    #[cfg(feature = "xml")]
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    #[cfg(feature = "project")]
    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    /// In order. Where a list is cut short, its last entry says so.
    pub fn into_vec(self) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        for (mut listed, noun) in [(self.errors, "errors"), (self.warnings, "warnings")] {
            let limit = Self::MOST_LISTED;
            if listed.len() > limit
                && let Some(next) = listed.pop_last()
            {
                let cause = format_args!("there are more {noun} than the {limit} that are listed");
                all.push(Diagnostic::new(next.severity(), next.location(), cause));
            }
            all.extend(listed);
        }
        all.sort();
        all
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}
