//! Writing a draft: all of its edited files, or none.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::wire::{Download, Saved};
use super::{Draft, Edited, History, Refusal, Revision, Workspace, version_of};
use crate::formats::{Outline, Replacement, read_document};

/// What the keys of a draft refer to, by version.
type Bases = BTreeMap<String, Arc<Revision>>;

impl Workspace {
    pub fn save(&self, draft: Draft) -> Result<Saved, Refusal> {
        let mut edited = self.edited(draft.files)?;
        let problems = self.checked(&edited).problems;
        // The lock is held until the reload is queued, so that the world gets the last save.
        let mut files = self.lock();
        let mut revisions = self.revise(&files, &mut edited, &draft.bases)?;
        let is_readable = self.read_changes(&mut files).is_ok();
        let mut untouched = Vec::new();
        for (id, revision) in revisions.iter_mut().enumerate() {
            if revision.as_ref().is_none_or(|it| it.version == edited[id].version) {
                untouched.push(id);
                let is_gone = self.paths.get(id).is_some_and(|path| !path.exists());
                let last = || self.revision(id, files[id].newest().bytes.clone());
                *revision = is_gone.then(last).transpose()?;
            }
        }
        let written =
            || revisions.iter().enumerate().filter_map(|(id, it)| Some((id, it.as_ref()?)));
        let holds_already = |id: usize, revision: &Revision| {
            let present = self.present_version(id, &files[id])?;
            let is_done = present.as_ref() == Some(&revision.version);
            let is_expected = present.is_none_or(|present| present == edited[id].version);
            if is_done || is_expected || draft.overwrite {
                Ok(is_done)
            } else {
                Err(self.changed(id))
            }
        };
        let mut replacements = Vec::new();
        for (id, revision) in written() {
            if let (false, Some(path)) = (holds_already(id, revision)?, self.paths.get(id)) {
                let prepared = Replacement::prepare(path, &revision.bytes);
                replacements.push((id, prepared.map_err(|cause| self.unwritable(id, cause))?));
            }
        }
        // Preparing waits for the disk, and a file may have changed meanwhile.
        written().try_for_each(|(id, revision)| holds_already(id, revision).map(drop))?;
        for (id, replacement) in replacements {
            replacement.commit().map_err(|cause| self.unwritable(id, cause))?;
        }
        for (file, revision) in files.iter_mut().zip(revisions) {
            revision.into_iter().for_each(|revision| file.push(revision));
        }
        let reloaded =
            (is_readable || self.read_changes(&mut files).is_ok()) && self.reload(&files);
        Ok(Saved { files: self.tree_files(&files), problems, reloaded, untouched })
    }

    pub fn text(&self, draft: Draft) -> Result<Download, Refusal> {
        let (id, mut edited) = (draft.file, self.edited(draft.files)?);
        edited.get_mut(id).ok_or_else(|| Refusal::not_found("there is no such file"))?.pristine =
            false;
        let mut revisions = self.revise(&self.lock(), &mut edited, &draft.bases)?;
        let revision = revisions.swap_remove(id).expect("it is not pristine");
        // A download is UTF-8, so any other encoding has to be declared anew.
        let text = String::from_utf8(revision.bytes).ok().filter(|text| !text.contains('\0'));
        Ok(Download {
            name: self.name(id),
            text: text.unwrap_or_else(|| revision.document.to_string()),
        })
    }

    /// Each file with the page's edits, unless it is pristine.
    fn revise(
        &self,
        files: &[History],
        edited: &mut [Edited],
        brought: &BTreeMap<String, String>,
    ) -> Result<Vec<Option<Revision>>, Refusal> {
        let mut bases = Bases::new();
        for (id, file) in edited.iter().enumerate().filter(|(_, file)| !file.pristine) {
            for version in [&file.base].into_iter().chain(file.arrivals.values().map(|it| &it.0)) {
                let known = || files.iter().find_map(|file| file.find(version));
                let base = match (bases.get(version).or_else(known), brought.get(version)) {
                    (Some(known), _) => known.clone(),
                    (None, Some(bytes)) => {
                        let bytes = STANDARD.decode(bytes).map_err(Refusal::bad_request)?;
                        Arc::new(self.revision(id, bytes)?)
                    }
                    (None, None) => return Err(self.changed(id)),
                };
                bases.insert(version.clone(), base);
            }
        }
        let moved = move_remarks(edited, &bases);
        let revise = |(id, (file, moved)): (usize, (&Edited, _))| {
            let Some(base) = bases.get(&file.base).filter(|_| !file.pristine) else {
                return Ok(None);
            };
            let bytes = match file.root == base.document.outline() {
                true => base.bytes.clone(),
                false => (base.document.edit_after_moves(&file.root, &moved))
                    .map_err(|error| self.unsavable(id, error.diagnostics()[0].message()))?,
            };
            self.revision(id, bytes).map(Some)
        };
        edited.iter().zip(moved).enumerate().map(revise).collect()
    }

    fn revision(&self, id: usize, bytes: Vec<u8>) -> Result<Revision, Refusal> {
        Revision::new(&self.pinned.names()[id], bytes)
            .map_err(|error| self.unsavable(id, error.diagnostics()[0].message()))
    }

    /// That of the bytes that a file has at this moment; `None` if it is gone.
    fn present_version(&self, id: usize, file: &History) -> Result<Option<String>, Refusal> {
        match self.paths.get(id).map(|path| read_document(path)) {
            None => Ok(Some(file.newest().version.clone())),
            Some(Ok(bytes)) => Ok(Some(version_of(&bytes))),
            Some(Err(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
            Some(Err(error)) => Err(self.unwritable(id, error)),
        }
    }

    fn changed(&self, id: usize) -> Refusal {
        let place = if self.paths.is_empty() { "in another page" } else { "on disk" };
        Refusal::conflict(format_args!(
            "{} has changed {place}, so nothing was saved",
            self.name(id)
        ))
    }

    fn unsavable(&self, id: usize, cause: &str) -> Refusal {
        Refusal::bad_request(format_args!("cannot save {}: {cause}", self.name(id)))
    }

    fn unwritable(&self, id: usize, cause: io::Error) -> Refusal {
        Refusal::new(422, format_args!("cannot save {}: {cause}", self.name(id)))
    }
}

/// Gives the elements that have left one file for another their comments. Returns the keys that
/// have left each file.
fn move_remarks(files: &mut [Edited], bases: &Bases) -> Vec<BTreeSet<usize>> {
    let mut moved = vec![BTreeSet::new(); files.len()];
    // For each base that elements are from: its file, if it still is one's, and the remarks that nothing has yet.
    let mut sources = BTreeMap::new();
    for id in 0..files.len() {
        let mut brought = BTreeMap::new();
        for (&place, (base, key)) in &files[id].arrivals {
            let (source, free) = sources.entry(base.clone()).or_insert_with(|| {
                let source = files.iter().position(|file| file.base == *base);
                let mut free = Vec::from_iter(bases[base].document.remarks().into_iter().map(Some));
                let stayers = source.into_iter().flat_map(|it| files[it].root.descendants());
                stayers
                    .filter_map(|it| it.1.key)
                    .for_each(|key| _ = free.get_mut(key).map(Option::take));
                (source, free)
            });
            if let Some(remarks) = free.get_mut(*key).and_then(Option::take) {
                source.iter().for_each(|&source| _ = moved[source].insert(*key));
                brought.insert(place, Box::new(remarks));
            }
        }
        let (mut pending, mut places) = (vec![&mut files[id].root], 0..);
        while let Some(Outline { remarks, children, .. }) = pending.pop() {
            *remarks = places.next().and_then(|place| brought.remove(&place));
            pending.extend(children.iter_mut().rev());
        }
    }
    moved
}
