//! What stands around each element of a document, for an editor that holds only the elements.

use std::ops::Range;

use super::outline::Remarks;
use super::seats::{Seat, Seats};
use super::{Document, Kind};

impl Document {
    /// For each key, the comments that go with its element, a line apart.
    pub(crate) fn comments(&self) -> Vec<String> {
        let of_seat = |seat: &Seat<'_>| {
            let pieces = seat.lead.clone().chain(seat.head.clone()).chain(seat.trailer.clone());
            let raw = pieces.map(|index| self.slice(&self.pieces[index].span));
            let bodies = raw.filter_map(|raw| raw.strip_prefix("<!--")?.strip_suffix("-->"));
            bodies.map(str::trim).collect::<Vec<_>>().join("\n")
        };
        Seats::of(self).0.iter().map(of_seat).collect()
    }

    /// For each key, what its element takes along to another document.
    pub(crate) fn remarks(&self) -> Vec<Remarks> {
        let written = |pieces: &Range<usize>, with_text: bool| {
            let wanted = self.pieces[pieces.clone()].iter().filter(|piece| match piece.kind {
                Kind::Space => false,
                Kind::Text | Kind::Cdata => with_text,
                _ => true,
            });
            Vec::from_iter(wanted.map(|piece| self.slice(&piece.span).trim().to_owned()))
        };
        let of_seat = |seat: &Seat<'_>| Remarks {
            before: written(&seat.lead, false),
            head: written(&seat.head, false),
            inside: written(&seat.tail, true),
            after: written(&seat.trailer, false),
        };
        Seats::of(self).0.iter().map(of_seat).collect()
    }

    /// For each key, the text before its element, its opening tag, the text before its first child
    /// and after its last, its closing tag, and the text after. Together they are the whole document.
    pub(crate) fn fragments(&self) -> Vec<[String; 6]> {
        let text = |pieces: Range<usize>| {
            self.pieces[pieces].iter().map(|piece| self.slice(&piece.span)).collect()
        };
        let of_seat = |seat: &Seat<'_>| {
            let (open, end) = (seat.element.index, seat.element.tag.end);
            let (lead, trailer) = match seat.parent {
                Some(_) => (seat.lead.clone(), seat.trailer.clone()),
                None => (0..open, end..self.pieces.len()),
            };
            let close = seat.close().unwrap_or(end)..end;
            [lead, open..open + 1, seat.head.clone(), seat.tail.clone(), close, trailer].map(text)
        };
        Seats::of(self).0.iter().map(of_seat).collect()
    }
}
