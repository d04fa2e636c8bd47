//! Which element each comment, text and space of a document goes with.

use std::ops::Range;

use super::escape::is_space;
use super::{Document, Element, Kind};

/// An element and what is around its tags, as ranges of pieces:
///
/// ```text
/// LEAD <a> HEAD children TAIL </a> TRAILER
/// ```
pub struct Seat<'a> {
    pub element: Element<'a>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub lead: Range<usize>,
    /// The comments that end the line of its opening tag.
    pub head: Range<usize>,
    pub tail: Range<usize>,
    /// The comments that end its last line.
    pub trailer: Range<usize>,
    /// The white space before it, if it starts a line.
    pub indent: Option<&'a str>,
}

impl Seat<'_> {
    /// The piece of its closing tag, unless it is written as `<a/>`.
    pub fn close(&self) -> Option<usize> {
        Some(self.element.tag.end - 1).filter(|&last| last != self.element.index)
    }
}

/// By key. What is outside the root belongs to none.
pub struct Seats<'a>(pub Vec<Seat<'a>>);

impl<'a> Seats<'a> {
    pub fn of(document: &'a Document) -> Self {
        let mut seats = Self(Vec::new());
        seats.add(document.root(), None, document.root);
        let root = &mut seats.0[0];
        root.trailer.end = root.trailer.start;
        root.indent.get_or_insert("");
        seats
    }

    /// The document's limit of nesting bounds the recursion.
    fn add(&mut self, element: Element<'a>, parent: Option<usize>, from: usize) -> usize {
        let Element { document, index, tag } = element;
        let key = self.0.len();
        let is_empty = tag.end == index + 1;
        let head =
            if is_empty { tag.end..tag.end } else { document.comments_to_line_end(index + 1) };
        let mut at = head.end;
        self.0.push(Seat {
            element,
            parent,
            children: Vec::new(),
            lead: from..index,
            head,
            tail: at..at,
            trailer: document.comments_to_line_end(tag.end),
            indent: document.indent_before(index),
        });
        for child in element.children() {
            let child = self.add(child, Some(key), at);
            at = self.0[child].trailer.end;
            self.0[key].children.push(child);
        }
        self.0[key].tail = at..at.max(tag.end - 1);
        key
    }
}

impl Document {
    /// The pieces from `start` to the last comment of its line, if the line has nothing else.
    fn comments_to_line_end(&self, start: usize) -> Range<usize> {
        let mut end = start;
        for (piece, index) in self.pieces[start..].iter().zip(start..) {
            match piece.kind {
                Kind::Comment => end = index + 1,
                Kind::Space if self.slice(&piece.span).contains(['\r', '\n']) => return start..end,
                Kind::Space => {}
                _ => break,
            }
        }
        start..start
    }

    fn indent_before(&self, piece: usize) -> Option<&str> {
        let before = self.slice(&self.pieces[piece.checked_sub(1)?].span);
        let space = &before[before.trim_end_matches(is_space).len()..];
        space.rsplit_once(['\r', '\n']).map(|(_, indent)| indent)
    }
}
