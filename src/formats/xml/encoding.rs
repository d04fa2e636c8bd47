//! A document's encoding, and the declaration that names it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::error_at;
use super::escape::is_space;
use crate::behavior::{Diagnostic, Location, Severity};
use crate::formats::error::quoted;
use crate::formats::text::{self, NotText};

/// How text is stored.
#[derive(Clone, Copy, Debug)]
pub struct Saved {
    encoding: &'static Encoding,
    /// With a byte order mark.
    marked: bool,
}

/// The text, how it was stored, and a warning if it declares an encoding that is not known.
pub fn decode(name: &str, bytes: &[u8]) -> Result<(String, Saved, Option<Diagnostic>), Diagnostic> {
    let declared = declared(bytes);
    let (text, encoding) = text::decode(bytes, declared.as_ref().unwrap_or(&UTF_8)).map_err(
        |NotText { line, cause }| {
            let example = r#"<?xml version="1.0" encoding="windows-1252"?>"#;
            error_at(name, line, format!("{cause}, or declare its encoding first, as in {example}"))
        },
    )?;
    let warning = declared.err().map(|label| {
        let message = format!("the encoding {label} is not known, so the file is read as UTF-8");
        Diagnostic::new(Severity::Warning, Some(&Location::new(name, 0)), message)
    });
    Ok((text.into_owned(), Saved { encoding, marked: Encoding::for_bom(bytes).is_some() }, warning))
}

/// The bytes of a document that is text already, whatever encoding it declares.
pub fn bytes_of_text(text: &str) -> Vec<u8> {
    let marked = declared(text.as_bytes()).is_ok_and(is_legacy);
    Saved { encoding: UTF_8, marked }.encode(text)
}

/// The encoding of a file's declaration, or UTF-8 without one. An error is its quoted label.
fn declared(bytes: &[u8]) -> Result<&'static Encoding, String> {
    const LONGEST_DECLARATION: usize = 256;
    let start = match bytes {
        [b'<', 0, b'?', 0, ..] => return Ok(UTF_16LE),
        [0, b'<', 0, b'?', ..] => return Ok(UTF_16BE),
        _ => String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_DECLARATION)]),
    };
    let declaration = start.trim_start().split("?>").next().and_then(Declaration::parse);
    let Some(label) = declaration.and_then(|it| it.encoding) else { return Ok(UTF_8) };
    let encoding = Encoding::for_label_no_replacement(label.as_bytes());
    // A declaration that can be read a byte at a time is not in UTF-16, whatever it says.
    encoding.map(Encoding::output_encoding).ok_or_else(|| quoted(label))
}

fn is_legacy(encoding: &'static Encoding) -> bool {
    ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding)
}

impl Saved {
    pub const PLAIN: Self = Self { encoding: UTF_8, marked: false };

    /// The same with the byte order mark that XML demands of UTF-16.
    pub fn well_formed(self) -> Self {
        Self { marked: self.marked || [UTF_16LE, UTF_16BE].contains(&self.encoding), ..self }
    }

    /// Whether every reader gets this character back.
    pub fn holds(self, c: char) -> bool {
        if c.is_ascii() || !is_legacy(self.encoding) {
            return true;
        }
        let text = c.to_string();
        let bytes = self.encoding.encode(&text).0;
        // The ISO encodings are read as their Windows twins, which have letters for these controls.
        !matches!(*bytes, [0x80..=0x9F])
            && self.encoding.decode_without_bom_handling(&bytes).0 == text
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = if self.marked { "\u{FEFF}" } else { "" };
        let units = || mark.encode_utf16().chain(text.encode_utf16());
        if self.encoding == UTF_16LE {
            units().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            units().flat_map(u16::to_be_bytes).collect()
        } else {
            [mark.as_bytes(), &self.encoding.encode(text).0].concat()
        }
    }

    /// The declaration for text stored this way: the file's own, if that is well-formed and true.
    pub fn declaration(self, own: Option<&str>) -> Option<String> {
        let name = self.encoding.name().trim_end_matches("LE").trim_end_matches("BE");
        let is_true = |declaration: Declaration| match declaration.encoding {
            Some(label) if is_legacy(self.encoding) => {
                Encoding::for_label(label.as_bytes()) == Some(self.encoding)
            }
            Some(label) => {
                [name, self.encoding.name()].iter().any(|n| n.eq_ignore_ascii_case(label))
            }
            None => !is_legacy(self.encoding),
        };
        match own {
            None if !is_legacy(self.encoding) => None,
            Some(own)
                if own.strip_suffix("?>").and_then(Declaration::parse).is_some_and(is_true) =>
            {
                Some(own.to_owned())
            }
            _ => Some(format!(r#"<?xml version="1.0" encoding="{name}"?>"#)),
        }
    }
}

/// A well-formed `<?xml ... ?>`.
struct Declaration<'a> {
    encoding: Option<&'a str>,
}

impl<'a> Declaration<'a> {
    /// The text lacks the closing `?>`.
    fn parse(text: &'a str) -> Option<Self> {
        let mut rest = text.strip_prefix("<?xml")?;
        let mut field = |name: &str| {
            let named = rest.strip_prefix(is_space)?.trim_start_matches(is_space);
            let assigned = named.strip_prefix(name)?.trim_start_matches(is_space);
            let quoted = assigned.strip_prefix('=')?.trim_start_matches(is_space);
            let quote = quoted.chars().next().filter(|c| matches!(c, '"' | '\''))?;
            let (value, after) = quoted[1..].split_once(quote)?;
            rest = after;
            Some(value)
        };
        let [version, encoding, standalone] = ["version", "encoding", "standalone"].map(&mut field);
        let sound = matches!(version, Some("1.0" | "1.1"))
            && matches!(standalone, None | Some("yes" | "no"))
            && rest.chars().all(is_space);
        sound.then_some(Self { encoding })
    }
}
