//! From the files as the page has them to outlines that mean the same.

use std::collections::BTreeMap;

use super::wire::{DraftFile, Element};
use super::{Refusal, Workspace, newest_bytes};
use crate::formats::Outline;

const FORMAT: &str = "BTCPP_format";

/// A file as the page has it.
pub struct Edited {
    /// Of the bytes that the page takes to be on disk.
    pub version: String,
    /// The version that its keys refer to.
    pub base: String,
    /// Whether it is that, unedited.
    pub pristine: bool,
    pub root: Outline,
    /// The elements that are from other bases, by their places: each one's base, and its key there.
    pub arrivals: BTreeMap<usize, (String, usize)>,
}

impl Workspace {
    /// The draft's files, by id.
    pub(super) fn edited(&self, mut files: Vec<DraftFile>) -> Result<Vec<Edited>, Refusal> {
        files.sort_by_key(|file| file.id);
        if !files.iter().map(|file| file.id).eq(0..self.pinned.names().len()) {
            return Err(Refusal::bad_request("a draft has each opened file once, and no other"));
        }
        let formats = Vec::from_iter(files.iter().map(|file| file.format));
        let edited = |DraftFile { version, base, pristine, root, .. }| {
            let mut arrivals = BTreeMap::new();
            let root = outline(root, &mut 0, &mut arrivals);
            Edited { base: base.unwrap_or(version.clone()), version, pristine, root, arrivals }
        };
        let mut files = Vec::from_iter(files.into_iter().map(edited));
        self.keep_formats(&mut files, formats);
        Ok(files)
    }

    /// A file that declares no version is read as its contents suggest. Where an edit would change
    /// that, and so what its other nodes mean, the file declares the one that it had.
    fn keep_formats(&self, files: &mut [Edited], mut formats: Vec<Option<u8>>) {
        let is_open = |file: &Edited| file.root.attributes.iter().all(|(name, _)| name != FORMAT);
        if !files.iter().any(is_open) || files.iter().any(|it| it.root.faults().next().is_some()) {
            return;
        }
        if formats.contains(&None) {
            let present = self.pinned.versions(&newest_bytes(&self.lock()));
            formats.iter_mut().zip(present).for_each(|(own, present)| *own = own.or(present));
        }
        // One at a time and includers first, since a file may take its version from its includer.
        loop {
            let contents = Vec::from_iter(files.iter().map(|file| file.root.to_numbered_lines()));
            let read_as = formats.iter().zip(self.pinned.versions(&contents));
            let changed = files.iter_mut().zip(read_as).find_map(|(file, (&had, has))| {
                (is_open(file) && had? != has?).then_some((file, had?))
            });
            let Some((file, format)) = changed else { return };
            file.root.attributes.push((FORMAT.to_owned(), format.to_string()));
        }
    }
}

/// `place` counts the elements, depth first.
fn outline(
    Element { mut key, from, tag, attributes, children, .. }: Element,
    place: &mut usize,
    arrivals: &mut BTreeMap<usize, (String, usize)>,
) -> Outline {
    if let Some(base) = from {
        arrivals.extend(key.take().map(|key| (*place, (base, key))));
    }
    *place += 1;
    let children = children.into_iter().map(|child| outline(child, place, arrivals)).collect();
    Outline { key, attributes, children, ..Outline::new(tag) }
}
