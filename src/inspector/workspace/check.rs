//! What is wrong with a draft, element by element.

use std::collections::BTreeMap;

use super::wire::{Checked, ExpressionError, Parsed, Problem};
use super::{Draft, Edited, Refusal, Workspace};
use crate::behavior::{Diagnostic, Location, Review, Severity, TreeSet, pointer};
use crate::expr::syntax::Script;

/// A draft as the library reads it. Each element was given a line of its own, so that a location
/// names one.
pub struct Reading {
    pub trees: TreeSet,
    findings: Vec<Diagnostic>,
    ids: BTreeMap<String, usize>,
}

impl Reading {
    /// A file's id, and an element's place in it.
    pub fn place(&self, location: Option<&Location>) -> Option<(usize, usize)> {
        Some((*self.ids.get(location?.file())?, location?.line().checked_sub(1)?))
    }

    fn problem(&self, found: &Diagnostic) -> Problem {
        let file = found.location().and_then(|at| self.ids.get(at.file())).copied();
        Problem {
            file: file.unwrap_or(0),
            element: self.place(found.location()).map(|(_, element)| element),
            severity: found.severity(),
            message: found.message().to_owned(),
        }
    }
}

impl Workspace {
    pub fn check(&self, draft: Draft) -> Result<Checked, Refusal> {
        Ok(self.checked(&self.edited(draft.files)?))
    }

    pub(super) fn checked(&self, files: &[Edited]) -> Checked {
        let reading = match self.read(files) {
            Ok(reading) => reading,
            Err(problems) => return Checked { problems, bindings: Vec::new() },
        };
        let Review { diagnostics, bindings } = self.host.review(&reading.trees);
        let found = reading.findings.iter().chain(&diagnostics);
        let mut problems: Vec<_> = found.map(|found| reading.problem(found)).collect();
        for (file, history) in self.lock().iter().enumerate() {
            problems.extend(history.newest().document.warnings().iter().map(|found| Problem {
                file,
                element: None,
                severity: found.severity(),
                message: found.message().to_owned(),
            }));
        }
        problems.sort();
        problems.dedup();
        let bindings = bindings.into_iter();
        let bindings =
            bindings.filter_map(|it| Some((reading.place(Some(&it.location))?, it.port)));
        Checked { problems, bindings: bindings.collect() }
    }

    /// Fails with all that no file could hold.
    pub(super) fn read(&self, files: &[Edited]) -> Result<Reading, Vec<Problem>> {
        let faults = files.iter().enumerate().flat_map(|(file, edited)| {
            edited.root.faults().map(move |(element, message)| Problem {
                file,
                element: Some(element),
                severity: Severity::Error,
                message,
            })
        });
        let faults: Vec<_> = faults.collect();
        if !faults.is_empty() {
            return Err(faults);
        }
        let contents: Vec<_> = files.iter().map(|file| file.root.to_numbered_lines()).collect();
        let (trees, findings) = self.pinned.describe(&contents);
        let names = self.pinned.names().iter().map(|name| name.to_string_lossy().into_owned());
        Ok(Reading { trees, findings, ids: names.zip(0..).collect() })
    }
}

/// The syntax of a script, or of a `{variable}` in its place.
pub fn check_expression(code: &str) -> Parsed {
    let error = Script::parse(code).err().filter(|_| pointer(code, "").is_none()).map(|error| {
        let units = |bytes| code[..bytes].encode_utf16().count();
        let span = error.span().range();
        ExpressionError {
            message: error.message().to_owned(),
            start: units(span.start),
            end: units(span.end),
        }
    });
    Parsed { error }
}
