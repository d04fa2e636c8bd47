//! Writing a draft: all of its files, or none.

use std::io::{self, ErrorKind};

use super::wire::{Download, Saved};
use super::{Draft, Edited, History, Refusal, Revision, Workspace};
use crate::behavior::Severity;
use crate::formats::{Replacement, read_document};

impl Workspace {
    pub fn save(&self, draft: Draft) -> Result<Saved, Refusal> {
        let edited = self.edited(draft.files)?;
        let problems = self.problems(&edited);
        // The lock is held until the reload is queued, so that the world gets the last save.
        let mut files = self.lock();
        let revisions = (files.iter().zip(&edited).enumerate())
            .map(|(id, (file, edited))| self.revise(id, file, edited))
            .collect::<Result<Vec<_>, _>>()?;
        let mut replacements = Vec::new();
        for (id, (path, revision)) in self.paths.iter().zip(&revisions).enumerate() {
            if !self.holds_already(id, &files[id], &edited[id], revision)? {
                let prepared = Replacement::prepare(path, &revision.bytes);
                replacements.push((id, prepared.map_err(|cause| self.unwritable(id, cause))?));
            }
        }
        // Preparing waits for the disk, and a file may have changed meanwhile.
        for (id, revision) in revisions.iter().enumerate() {
            self.holds_already(id, &files[id], &edited[id], revision)?;
        }
        for (id, replacement) in replacements {
            replacement.commit().map_err(|cause| self.unwritable(id, cause))?;
        }
        files.iter_mut().zip(revisions).for_each(|(file, revision)| file.push(revision));
        let is_sound = problems.iter().all(|problem| problem.severity != Severity::Error);
        let reloaded = is_sound && self.host.reload(self.describe(&files));
        Ok(Saved { files: self.tree_files(&files), problems, reloaded })
    }

    pub fn text(&self, draft: Draft) -> Result<Download, Refusal> {
        let (id, edited) = (draft.file, self.edited(draft.files)?);
        let edited = edited.get(id).ok_or_else(|| Refusal::not_found("there is no such file"))?;
        let revision = self.revise(id, &self.lock()[id], edited)?;
        // A download is UTF-8, so any other encoding has to be declared anew.
        let text = String::from_utf8(revision.bytes).ok().filter(|text| !text.contains('\0'));
        Ok(Download {
            name: self.name(id),
            text: text.unwrap_or_else(|| revision.document.to_string()),
        })
    }

    /// The file with the page's edits.
    fn revise(&self, id: usize, file: &History, edited: &Edited) -> Result<Revision, Refusal> {
        let base = file.find(&edited.version).ok_or_else(|| self.changed(id))?;
        let bytes = if edited.root == base.document.outline() {
            Ok(base.bytes.clone())
        } else {
            base.document.edit(&edited.root)
        };
        bytes.and_then(|bytes| Revision::new(&self.pinned.names()[id], bytes)).map_err(|error| {
            let cause = error.diagnostics()[0].message();
            Refusal::bad_request(format_args!("cannot save {}: {cause}", self.name(id)))
        })
    }

    /// Whether the file has these bytes now. It must have them, or those that the page started
    /// from, or be gone.
    fn holds_already(
        &self,
        id: usize,
        file: &History,
        edited: &Edited,
        revision: &Revision,
    ) -> Result<bool, Refusal> {
        let present = match self.paths.get(id).map(|path| read_document(path)) {
            None => file.newest().bytes.clone(),
            Some(Ok(bytes)) => bytes,
            Some(Err(error)) if error.kind() == ErrorKind::NotFound => return Ok(false),
            Some(Err(error)) => return Err(self.unwritable(id, error)),
        };
        let is_done = present == revision.bytes;
        let is_base = file.find(&edited.version).is_some_and(|base| base.bytes == present);
        if is_done || is_base { Ok(is_done) } else { Err(self.changed(id)) }
    }

    fn changed(&self, id: usize) -> Refusal {
        let place = if self.paths.is_empty() { "in another page" } else { "on disk" };
        Refusal::conflict(format_args!(
            "{} has changed {place}, so nothing was saved",
            self.name(id)
        ))
    }

    fn unwritable(&self, id: usize, cause: io::Error) -> Refusal {
        Refusal::new(422, format_args!("cannot save {}: {cause}", self.name(id)))
    }
}
