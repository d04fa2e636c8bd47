//! Writing a changed outline into a document's text, and keeping every other byte.

mod tag;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::ptr;

use super::escape::is_space;
use super::seats::{Seat, Seats};
use super::{Document, Kind, Outline, check_size, encoding, error_at, parse};
use crate::behavior::TreeError;
use crate::formats::error::quoted;

impl Document {
    /// The bytes of this file with other elements, for [`replace_file`](crate::formats::replace_file).
    ///
    /// What is unchanged keeps its bytes, even where they are not well-formed. An element that
    /// moves takes its comments along, and is indented like its new siblings. The comments of one
    /// that is deleted stay in its place. It fails for what the file cannot hold.
    ///
    /// # Errors
    /// No file can hold the elements, or the result would be past a limit.
    pub fn edit(&self, root: &Outline) -> Result<Vec<u8>, TreeError> {
        self.edit_after_moves(root, &BTreeSet::new())
    }

    /// The same, where the elements of some keys have taken their comments to another document.
    pub(crate) fn edit_after_moves(
        &self,
        root: &Outline,
        moved: &BTreeSet<usize>,
    ) -> Result<Vec<u8>, TreeError> {
        let refuse = |cause: String| TreeError::from(error_at(&self.name, 0, cause));
        if let Some((_, fault)) = root.faults().next() {
            return Err(refuse(fault));
        }
        let mut names = root.descendants().flat_map(|(_, element)| {
            element.attributes.iter().map(|(name, _)| name).chain([&element.name])
        });
        if let Some(name) = names.find(|name| !name.chars().all(|c| self.saved.holds(c))) {
            return Err(refuse(format!(
                "the file's encoding cannot hold the name {}",
                quoted(name)
            )));
        }
        let text = Splicer::run(self, root, moved).map_err(refuse)?;
        let mut bytes = self.saved.encode(&text);
        check_size(bytes.len() as u64).map_err(|cause| refuse(cause.to_string()))?;
        if encoding::decode(&self.name, &bytes).ok().is_none_or(|(read, ..)| read != text) {
            // Its encoding reads characters that it cannot write. This gives UTF-8 instead.
            bytes = parse::parse(self.name.clone(), text, self.saved)?.to_bytes();
        }
        Ok(bytes)
    }
}

/// The indent that an element had, and the one that it gets.
#[derive(Clone, Copy)]
struct Shift<'a> {
    from: &'a str,
    to: &'a str,
}

struct Splicer<'a> {
    document: &'a Document,
    seats: &'a [Seat<'a>],
    /// For each key, the element that it has become. Others of that key are copies.
    heirs: Vec<Option<&'a Outline>>,
    moved: &'a BTreeSet<usize>,
    line_end: &'static str,
    /// One level of indent.
    step: &'a str,
    /// Whether characters beyond ASCII may be written as they are, where the encoding has them.
    beyond_ascii: bool,
    out: String,
}

impl<'a> Splicer<'a> {
    /// `root` has no faults, so its depth bounds the recursion.
    fn run(document: &Document, root: &Outline, moved: &BTreeSet<usize>) -> Result<String, String> {
        let Seats(seats) = Seats::of(document);
        if let Some(key) =
            root.descendants().filter_map(|found| found.1.key).find(|&key| key >= seats.len())
        {
            return Err(format!("the file has no element with the key {key}"));
        }
        let step = seats.iter().find_map(|seat| {
            seat.indent?.strip_prefix(seats[seat.parent?].indent?).filter(|step| !step.is_empty())
        });
        let mut splicer = Splicer {
            document,
            seats: &seats,
            heirs: vec![None; seats.len()],
            moved,
            line_end: document.line_end(),
            step: step.unwrap_or("  "),
            // An 8-bit encoding with only ASCII in it may be declared as ASCII.
            beyond_ascii: document.saved.holds(char::MAX) || !document.text.is_ascii(),
            out: String::with_capacity(document.text.len()),
        };
        splicer.find_heirs(root, 0);
        for (_, element) in root.descendants().skip(1) {
            if let Some(key) = element.key.filter(|&key| splicer.heirs[key].is_none()) {
                splicer.find_heirs(element, key);
            }
        }
        let (indent, end) = (seats[0].indent.unwrap_or_default(), seats[0].element.tag.end);
        let unmoved = Shift { from: indent, to: indent };
        splicer.copy(0..document.root, unmoved)?;
        splicer.heir(root, 0, unmoved)?;
        splicer.copy(end..document.pieces.len(), unmoved)?;
        Ok(splicer.out)
    }

    /// Of the elements with one key, one that still has its parent is the heir.
    fn find_heirs(&mut self, element: &'a Outline, key: usize) {
        self.heirs[key] = Some(element);
        for child in &element.children {
            let stays =
                |&own: &usize| self.seats[own].parent == Some(key) && self.heirs[own].is_none();
            if let Some(own) = child.key.filter(stays) {
                self.find_heirs(child, own);
            }
        }
    }

    fn inherited(&self, element: &Outline) -> Option<usize> {
        element.key.filter(|&key| self.heirs[key].is_some_and(|heir| ptr::eq(heir, element)))
    }

    /// Writes an element that the file had.
    fn heir(&mut self, element: &Outline, key: usize, shift: Shift<'_>) -> Result<(), String> {
        let seat = &self.seats[key];
        let stays = |child: &Outline| {
            self.inherited(child).filter(|&own| self.seats[own].parent == Some(key))
        };
        let stayers: Vec<_> = element.children.iter().map(stays).collect();
        let mut orphans = self.orphans(seat, &stayers);
        let has_content = !element.children.is_empty()
            || !orphans.is_empty()
            || seat.head.clone().chain(seat.tail.clone()).any(|piece| !self.is_space(piece));
        let closes = has_content || seat.close().is_some() && seat.children.is_empty();
        self.open_tag(element, Some(seat), closes, shift)?;
        if !closes {
            return Ok(());
        }
        self.copy(seat.head.clone(), shift)?;
        let own_indent = seat.children.iter().find_map(|&child| self.seats[child].indent);
        let on_one_line = own_indent.is_none() && !seat.children.is_empty();
        let inner =
            own_indent.map_or_else(|| [shift.to, self.step].concat(), |own| shift.apply(own));
        let new_line = if on_one_line { String::new() } else { [self.line_end, &inner].concat() };
        self.adopt(orphans.remove(&None), &new_line)?;
        for (child, stayer) in element.children.iter().zip(stayers) {
            let Some(own) = stayer else {
                self.newcomer(child, &new_line, &inner)?;
                continue;
            };
            let seat = &self.seats[own];
            let indent = seat.indent.map_or(inner.clone(), |own| shift.apply(own));
            self.copy(seat.lead.clone(), shift)?;
            self.heir(child, own, Shift { from: seat.indent.unwrap_or(&indent), to: &indent })?;
            self.copy(seat.trailer.clone(), shift)?;
            self.adopt(orphans.remove(&Some(own)), &new_line)?;
        }
        let has_first_children = seat.children.is_empty() && !element.children.is_empty();
        let tail_breaks = seat.tail.clone().any(|piece| self.raw(piece).contains(['\r', '\n']));
        self.copy(seat.tail.clone(), shift)?;
        if has_first_children && !tail_breaks {
            self.out.extend([self.line_end, shift.to]);
        }
        match seat.close().filter(|_| seat.element.name() == element.name) {
            Some(close) => self.out.push_str(self.raw(close)),
            None => self.out.extend(["</", &element.name, ">"]),
        }
        Ok(())
    }

    /// Writes an element that is new, or a copy, or has come from another parent.
    fn newcomer(&mut self, element: &Outline, new_line: &str, indent: &str) -> Result<(), String> {
        let seat = element.key.map(|key| &self.seats[key]);
        let shift = Shift { from: seat.and_then(|seat| seat.indent).unwrap_or(indent), to: indent };
        if let Some(key) = self.inherited(element) {
            let seat = &self.seats[key];
            self.out.push_str(new_line);
            if let Some(first) = seat.lead.clone().find(|&piece| !self.is_space(piece)) {
                self.copy(first..seat.lead.end, shift)?;
            }
            self.heir(element, key, shift)?;
            self.copy(seat.trailer.clone(), shift)?;
            return Ok(());
        }
        // A copy has the text of its original, but not the comments.
        let tail = seat.into_iter().flat_map(|seat| seat.tail.clone());
        let text: String =
            tail.filter(|&piece| self.is_text(piece)).map(|piece| self.raw(piece)).collect();
        let remarks = element.remarks.as_deref().cloned().unwrap_or_default();
        let has_lines = element.children.len() + remarks.head.len() + remarks.inside.len() > 0;
        let closes = has_lines || !text.is_empty();
        self.out.extend(remarks.before.iter().flat_map(|remark| [new_line, remark]));
        self.out.push_str(new_line);
        self.open_tag(element, seat, closes, shift)?;
        self.out.push_str(&text);
        self.out.extend(remarks.head.iter().flat_map(|remark| [" ", remark]));
        if has_lines {
            let inner = [indent, self.step].concat();
            let inner_line =
                if new_line.is_empty() { String::new() } else { [new_line, self.step].concat() };
            for child in &element.children {
                self.newcomer(child, &inner_line, &inner)?;
            }
            self.out.extend(remarks.inside.iter().flat_map(|remark| [&*inner_line, remark]));
            self.out.push_str(new_line);
        }
        if closes {
            self.out.extend(["</", &element.name, ">"]);
        }
        self.out.extend(remarks.after.iter().flat_map(|remark| [" ", remark]));
        Ok(())
    }

    /// What outlives an element's deleted children, by the child that stays before it.
    fn orphans(
        &self,
        seat: &Seat<'_>,
        stayers: &[Option<usize>],
    ) -> BTreeMap<Option<usize>, Vec<usize>> {
        let mut stayers: Vec<_> = stayers.iter().flatten().collect();
        stayers.sort();
        let (mut orphans, mut before) = (BTreeMap::<_, Vec<_>>::new(), None);
        for &child in &seat.children {
            if stayers.binary_search(&&child).is_ok() {
                before = Some(child);
            } else if self.heirs[child].is_none() {
                // The text before it is its parent's.
                let text = self.seats[child].lead.clone().filter(|&piece| self.is_text(piece));
                let mut pieces: Vec<_> = text.collect();
                self.collect_remarks(child, &mut pieces);
                pieces.sort();
                orphans.entry(before).or_default().extend(pieces);
            }
        }
        orphans.retain(|_, pieces| !pieces.is_empty());
        orphans
    }

    /// The comments and instructions of a deleted element, and of the deleted ones in it.
    fn collect_remarks(&self, key: usize, pieces: &mut Vec<usize>) {
        let Seat { lead, head, tail, trailer, children, .. } = &self.seats[key];
        let own = [lead, head, tail, trailer].into_iter().flat_map(Range::clone);
        let own = own.filter(|_| !self.moved.contains(&key));
        pieces.extend(own.filter(|&piece| !self.is_space(piece) && !self.is_text(piece)));
        for &child in children.iter().filter(|&&child| self.heirs[child].is_none()) {
            self.collect_remarks(child, pieces);
        }
    }

    fn adopt(&mut self, orphans: Option<Vec<usize>>, new_line: &str) -> Result<(), String> {
        for piece in orphans.into_iter().flatten() {
            self.out.extend([new_line, self.raw(piece).trim_matches(is_space)]);
            self.check_size()?;
        }
        Ok(())
    }

    fn copy(&mut self, pieces: Range<usize>, shift: Shift<'_>) -> Result<(), String> {
        for piece in pieces {
            if self.is_space(piece) {
                self.push_space(self.raw(piece), shift);
            } else {
                self.out.push_str(self.raw(piece));
            }
            self.check_size()?;
        }
        Ok(())
    }

    /// Copies white space, and shifts the line that it ends on.
    fn push_space(&mut self, space: &str, shift: Shift<'_>) {
        match space.rfind(['\r', '\n']).map(|at| space.split_at(at + 1)) {
            Some((lines, indent)) => self.out.extend([lines, &shift.apply(indent)]),
            None => self.out.push_str(space),
        }
    }

    fn raw(&self, piece: usize) -> &'a str {
        self.document.slice(&self.document.pieces[piece].span)
    }

    fn is_space(&self, piece: usize) -> bool {
        matches!(self.document.pieces[piece].kind, Kind::Space)
    }

    fn is_text(&self, piece: usize) -> bool {
        matches!(self.document.pieces[piece].kind, Kind::Text | Kind::Cdata)
    }

    /// Copies and indents could otherwise grow without bound. No character takes more than three
    /// times as many bytes here as in its file.
    fn check_size(&self) -> Result<(), String> {
        check_size(self.out.len() as u64 / 3).map_err(|cause| cause.to_string())
    }
}

impl Shift<'_> {
    fn apply(self, indent: &str) -> String {
        match indent.strip_prefix(self.from) {
            Some(deeper) => [self.to, deeper].concat(),
            None if self.from == self.to => indent.to_owned(),
            None => self.to.to_owned(),
        }
    }
}
