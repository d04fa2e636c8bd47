//! Writing an opening tag in the layout that it had.

use std::collections::BTreeMap;

use super::{Outline, Seat, Shift, Splicer};
use crate::formats::xml::escape::{is_space, push_value, resolve};

/// An attribute as the file has it.
#[derive(Clone, Copy)]
struct Written<'a> {
    space_before: &'a str,
    /// From after its name to its opening quote, with that.
    equals: &'a str,
    value: &'a str,
}

impl Splicer<'_> {
    /// `closes` says that a closing tag will follow.
    pub(super) fn open_tag(
        &mut self,
        element: &Outline,
        seat: Option<&Seat<'_>>,
        closes: bool,
        shift: Shift<'_>,
    ) -> Result<(), String> {
        self.check_size()?;
        let text = &self.document.text;
        let mut written = BTreeMap::new();
        let mut usual = Written { space_before: " ", equals: "=\"", value: "" };
        let (mut start, mut last_space) = ("<", "");
        if let Some(seat) = seat {
            let (tag, span) = (seat.element.tag, &self.document.pieces[seat.element.index].span);
            let mut at = tag.name.end;
            for (index, attribute) in tag.attributes.iter().enumerate() {
                let own = Written {
                    space_before: &text[at..attribute.name.start],
                    equals: &text[attribute.name.end..attribute.value.start],
                    value: &text[attribute.value.clone()],
                };
                if own.space_before.contains(['\r', '\n']) && index + 1 == tag.attributes.len() {
                    usual.space_before = own.space_before;
                }
                written.insert(&text[attribute.name.clone()], own);
                at = attribute.value.end + 1;
            }
            start = &text[span.start..tag.name.start];
            if closes == seat.close().is_some() {
                last_space = text[at..span.end].trim_end_matches(|c| !is_space(c));
            }
        }
        self.out.extend([start, &element.name]);
        for (index, (name, value)) in element.attributes.iter().enumerate() {
            let own = written.get(name.as_str());
            let Written { space_before, equals, value: raw } = *own.unwrap_or(&usual);
            let quote = &equals[equals.len() - 1..];
            self.push_space(
                if index == 0 && space_before.is_empty() { " " } else { space_before },
                shift,
            );
            self.out.extend([name, equals]);
            if resolve(raw) == *value {
                self.out.push_str(raw);
            } else {
                self.push_value(value, quote);
            }
            self.out.push_str(quote);
            self.check_size()?;
        }
        self.push_space(last_space, shift);
        self.out.push_str(if closes { ">" } else { "/>" });
        Ok(())
    }

    fn push_value(&mut self, value: &str, quote: &str) {
        for c in value.chars() {
            if c == '\'' && quote == "'" {
                self.out.push_str("&apos;");
            } else if c.is_ascii() || self.beyond_ascii && self.document.saved.holds(c) {
                push_value(&mut self.out, c.encode_utf8(&mut [0; 4]));
            } else {
                self.out.push_str(&format!("&#{};", u32::from(c)));
            }
        }
    }
}
