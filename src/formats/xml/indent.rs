//! Laying a document out afresh.

use super::{Document, Kind, Piece, Tag, check_size, error_at, parse};
use crate::behavior::TreeError;
use crate::formats::text::line_ends;

impl Document {
    /// The same with one element on each line, indented by its depth.
    ///
    /// It keeps the file's step of indentation and line ends, single blank lines, comments at the
    /// ends of lines, and all that is inside a comment, a value or an element with text. It fails
    /// only if the result would be larger than [`Document::MAX_BYTES`].
    ///
    /// # Errors
    /// The result would be past a limit.
    pub fn indented(&self) -> Result<Self, TreeError> {
        // Repairs come first, since they may move a declaration.
        parse::parse(self.name.clone(), self.well_formed(self.saved), self.saved)?.lay_out()
    }

    fn lay_out(&self) -> Result<Self, TreeError> {
        let (line_end, step) = (self.line_end(), self.indent_step());
        let mut out = String::new();
        let (mut index, mut depth, mut gap, mut just_opened) = (0, 0, "", false);
        while let Some(piece) = self.pieces.get(index) {
            index += 1;
            let raw = self.slice(&piece.span);
            let stays_on_line = match piece.kind {
                Kind::Space => {
                    gap = raw;
                    continue;
                }
                Kind::Close => {
                    depth -= 1;
                    just_opened
                }
                _ => matches!(piece.kind, Kind::Comment),
            };
            let (indent, breaks) = (step.repeat(depth), line_ends(gap));
            if stays_on_line && breaks == 0 && !out.is_empty() {
                out.push_str(gap);
            } else if !out.is_empty() {
                out.extend([&line_end.repeat(breaks.clamp(1, 2)), indent.as_str()]);
            }
            just_opened = false;
            if let Kind::Open(tag) = &piece.kind {
                let old_indent = last_line(gap).unwrap_or_default();
                self.push_shifted(&mut out, piece, tag, old_indent, &indent)?;
                if self.has_text(index, tag.end) {
                    out.push_str(&self.text[piece.span.end..self.pieces[tag.end - 1].span.end]);
                    index = tag.end;
                } else if index < tag.end {
                    (depth, just_opened) = (depth + 1, true);
                }
            } else {
                out.push_str(raw);
            }
            gap = "";
            self.check_growth(&out)?;
        }
        out.push_str(line_end);
        Ok(parse::parse(self.name.clone(), out, self.saved)?)
    }

    /// What the root's first child is indented by, or else two spaces.
    fn indent_step(&self) -> &str {
        const WIDEST: usize = 8;
        let child = self.root().children().next();
        let before = child.map(|child| &self.pieces[child.index - 1]);
        let space = before.filter(|piece| matches!(piece.kind, Kind::Space));
        let step = space.and_then(|piece| last_line(self.slice(&piece.span)));
        step.filter(|step| (1..=WIDEST).contains(&step.len())).unwrap_or("  ")
    }

    /// Whether an element's content has text outside its children.
    fn has_text(&self, mut index: usize, end: usize) -> bool {
        while index < end {
            index = match &self.pieces[index].kind {
                Kind::Text | Kind::Cdata => return true,
                Kind::Open(child) => child.end,
                _ => index + 1,
            };
        }
        false
    }

    /// Copies a tag, and moves those of its attributes that start a line along with it.
    fn push_shifted(
        &self,
        out: &mut String,
        piece: &Piece,
        tag: &Tag,
        old_indent: &str,
        indent: &str,
    ) -> Result<(), TreeError> {
        out.extend(["<", self.slice(&tag.name)]);
        let push_gap = |out: &mut String, gap: &str| match last_line(gap) {
            Some(line) => {
                let further = line.strip_prefix(old_indent).unwrap_or(line.trim_start());
                out.extend([&gap[..gap.len() - line.len()], indent, further]);
            }
            None => out.push_str(gap),
        };
        let mut at = tag.name.end;
        for attribute in &tag.attributes {
            push_gap(out, &self.text[at..attribute.name.start]);
            at = attribute.value.end + 1;
            out.push_str(&self.text[attribute.name.start..at]);
            self.check_growth(out)?;
        }
        push_gap(out, &self.text[at..piece.span.end]);
        Ok(())
    }

    fn check_growth(&self, out: &str) -> Result<(), TreeError> {
        check_size(out.len() as u64)
            .map_err(|cause| error_at(&self.name, 0, format!("once indented, {cause}")).into())
    }
}

/// What follows the last line end, if there is one.
fn last_line(text: &str) -> Option<&str> {
    text.rsplit_once(['\r', '\n']).map(|(_, line)| line)
}
