//! Writing a document back, changed only where it was not well-formed.

use std::fmt;

use super::escape::{is_space, push_comment, push_repaired};
use super::{Document, Kind, Piece, Saved, Tag, encoding};

impl Document {
    /// The file, in its own encoding. If it was well-formed, these are the bytes that were read.
    ///
    /// It is UTF-8 instead if that encoding would not give the text back.
    pub fn to_bytes(&self) -> Vec<u8> {
        let text = self.well_formed(self.saved);
        let bytes = self.saved.well_formed().encode(&text);
        // Big5 and EUC-JP read characters that they cannot write.
        match encoding::decode(&self.name, &bytes) {
            Ok((read, ..)) if read == text => bytes,
            _ => self.to_string().into_bytes(),
        }
    }

    pub(super) fn well_formed(&self, saved: Saved) -> String {
        // It may only stand at the very start, but files have it after their licence.
        let own = self.pieces.iter().position(|piece| matches!(piece.kind, Kind::Declaration));
        let declaration = saved.declaration(own.map(|own| self.slice(&self.pieces[own].span)));
        let mut out = declaration.unwrap_or_default();
        if !out.is_empty() && own != Some(0) && !self.text.starts_with(['\r', '\n']) {
            out.push_str(self.line_end());
        }
        for (index, piece) in self.pieces.iter().enumerate() {
            let raw = self.slice(&piece.span);
            match &piece.kind {
                Kind::Open(tag) => self.push_tag(&mut out, piece, tag),
                Kind::Close => out.extend(["<", raw[1..].trim_start_matches(is_space)]),
                Kind::Space | Kind::Cdata | Kind::Instruction => out.push_str(raw),
                Kind::Text => {
                    for (i, part) in raw.split("]]>").enumerate() {
                        out.push_str(if i == 0 { "" } else { "]]&gt;" });
                        push_repaired(&mut out, part);
                    }
                }
                Kind::Comment => {
                    push_comment(&mut out, &raw["<!--".len()..raw.len() - "-->".len()])
                }
                Kind::Declaration if own == Some(index) => {}
                Kind::Declaration | Kind::Stray => push_comment(&mut out, &format!(" {raw} ")),
            }
        }
        out
    }

    fn push_tag(&self, out: &mut String, piece: &Piece, tag: &Tag) {
        out.extend(["<", self.slice(&tag.name)]);
        let mut at = tag.name.end;
        for attribute in &tag.attributes {
            out.push_str(if at == attribute.name.start { " " } else { "" });
            out.push_str(&self.text[at..attribute.value.start]);
            push_repaired(out, self.slice(&attribute.value));
            at = attribute.value.end + 1;
            out.push_str(&self.text[attribute.value.end..at]);
        }
        out.push_str(&self.text[at..piece.span.end]);
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.well_formed(Saved::PLAIN))
    }
}
