//! What an editor asks of the compiler.

use std::collections::BTreeSet;

use super::{Calls, Expansion, Strictness, lower};
use crate::behavior::alignment::Sketch;
use crate::behavior::describe::{Binding, Diagnostics};
use crate::behavior::{Diagnostic, Location, Registry, Severity, TreeSet};
use crate::blackboard::Blackboard;

/// What is wrong with some trees, and which of their ports are bound by name.
pub(crate) struct Review {
    pub diagnostics: Vec<Diagnostic>,
    pub bindings: BTreeSet<Binding>,
}

impl Review {
    pub(crate) fn of(look: impl FnOnce(&mut Diagnostics)) -> Self {
        let mut found = Diagnostics::default();
        found.bindings = Some(BTreeSet::new());
        look(&mut found);
        Self { bindings: found.bindings.take().unwrap_or_default(), diagnostics: found.into_vec() }
    }
}

impl TreeSet {
    /// As [`TreeSet::check`] finds them.
    pub(crate) fn review(&self) -> Review {
        Review::of(|found| self.check_into(found))
    }

    /// As compiling them against a blackboard finds them.
    pub(crate) fn review_with<N>(&self, registry: &Registry<N>, mut board: Blackboard) -> Review {
        Review::of(|found| {
            let calls = Calls::new(self, found);
            if let Some(main) = calls.main(Severity::Error, found) {
                lower(&calls, main, registry, &mut board, Strictness::Compile, found);
            }
        })
    }

    /// The nodes of the main tree with its subtrees in place, whatever errors it has, and where
    /// each is.
    pub(crate) fn sketch(&self) -> (Vec<Sketch>, Vec<Option<Location>>) {
        let ignored = &mut Diagnostics::default();
        let calls = Calls::new(self, ignored);
        let Some(main) = calls.main(Severity::Error, ignored) else { return Default::default() };
        let expansion = Expansion::new(&calls, main, ignored);
        let locations = expansion.sites.iter().map(|site| site.node.location().cloned());
        (expansion.sketch(), locations.collect())
    }
}
