//! XML as BehaviorTree.CPP reads it, with every byte kept.
//!
//! A document is its text and a flat list of the pieces that cover it. So writing copies the text,
//! an edit is a splice, and nothing recurses.

mod edit;
mod encoding;
pub(super) mod escape;
mod indent;
mod outline;
mod parse;
mod seats;
#[cfg(feature = "inspector")]
mod surroundings;
mod write;

use std::borrow::Cow;
use std::fmt::Display;
use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::behavior::{Diagnostic, Location, Severity, TreeError};
use encoding::Saved;

pub(crate) use encoding::bytes_of_text;
pub use outline::Outline;

/// One XML file, with its comments, layout and encoding, and whatever is unknown in it.
///
/// Reading is lenient. Writing gives well-formed XML that differs only where the file was not:
/// `to_string` gives it as UTF-8, and [`Document::to_bytes`] in the file's own encoding.
#[derive(Clone, Debug)]
pub struct Document {
    name: Arc<str>,
    text: String,
    saved: Saved,
    /// In order, and together all of the text.
    pieces: Vec<Piece>,
    /// The piece that opens the root element.
    root: usize,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
struct Piece {
    span: Range<usize>,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Open(Tag),
    Close,
    Space,
    Text,
    Cdata,
    Comment,
    /// `<?xml ... ?>`, wherever it is.
    Declaration,
    /// A processing instruction or a document type. Neither is acted on.
    Instruction,
    /// What is ignored, and XML does not allow where it stands.
    Stray,
}

#[derive(Clone, Debug)]
struct Tag {
    name: Range<usize>,
    attributes: Box<[Attribute]>,
    line: usize,
    /// The index of the piece after the whole element.
    end: usize,
}

#[derive(Clone, Debug)]
struct Attribute {
    name: Range<usize>,
    /// Without its quotes.
    value: Range<usize>,
}

impl Document {
    /// The size of the largest file that is read.
    pub const MAX_BYTES: usize = 8 << 20;

    /// The most elements that may be inside each other.
    pub const MAX_DEPTH: usize = 256;

    /// The most attributes of one element.
    pub const MAX_ATTRIBUTES: usize = 1024;

    /// Reads one file, without its includes.
    ///
    /// # Errors
    /// It cannot be read, is no XML, or is past a limit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, TreeError> {
        let name = path.as_ref().to_string_lossy();
        let bytes = read(path.as_ref()).map_err(|cause| error_at(&name, 0, cause))?;
        Self::from_bytes(&name, bytes)
    }

    /// Reads a file's bytes, which are UTF-8 unless a byte order mark or a declaration says
    /// otherwise. Messages call it `name`.
    ///
    /// # Errors
    /// They are no XML in their encoding, or are past a limit.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Self, TreeError> {
        let bytes = bytes.as_ref();
        check_size(bytes.len() as u64).map_err(|cause| error_at(name, 0, cause))?;
        let (text, saved, warning) = encoding::decode(name, bytes)?;
        let mut document = parse::parse(name.into(), text, saved)?;
        document.warnings.extend(warning);
        Ok(document)
    }

    /// Writes [`Document::to_bytes`] with [`replace_file`](super::replace_file).
    ///
    /// # Errors
    /// The file cannot be replaced. It is then as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let bytes = self.to_bytes();
        check_size(bytes.len() as u64)?;
        super::replace_file(path, bytes)
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The element that holds all others.
    pub fn root(&self) -> Element<'_> {
        self.element(self.root).expect("the parser found it")
    }

    /// What was ignored in reading it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn element(&self, index: usize) -> Option<Element<'_>> {
        let Kind::Open(tag) = &self.pieces[index].kind else { return None };
        Some(Element { document: self, index, tag })
    }

    fn slice(&self, span: &Range<usize>) -> &str {
        &self.text[span.clone()]
    }

    /// The file's first line end, past any blank lines that it opens with.
    fn line_end(&self) -> &'static str {
        let text = self.text.trim_start();
        match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        }
    }
}

/// An element of a [`Document`], as the file has it.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    document: &'a Document,
    index: usize,
    tag: &'a Tag,
}

impl<'a> Element<'a> {
    /// The name in its tag.
    pub fn name(self) -> &'a str {
        self.document.slice(&self.tag.name)
    }

    /// Where its tag starts.
    pub fn location(self) -> Location {
        Location::new(self.document.name.clone(), self.tag.line)
    }

    /// Its attributes' names and values, in order. References such as `&lt;` are resolved, and
    /// lines end with `\n`.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        self.raw_attributes().map(|(name, value)| (name, escape::resolve(value)))
    }

    /// One attribute's value.
    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        self.raw_attributes().find(|found| found.0 == name).map(|found| escape::resolve(found.1))
    }

    /// The elements directly in it.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let first_from =
            move |index| (index..self.tag.end).find_map(|index| self.document.element(index));
        std::iter::successors(first_from(self.index + 1), move |child| first_from(child.tag.end))
    }

    /// Itself and all the elements in it, depth first.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.tag.end).filter_map(|index| self.document.element(index))
    }

    /// The text in it, with references resolved.
    #[cfg(feature = "inspector")]
    pub(crate) fn text(self) -> String {
        let pieces = self.document.pieces[self.index..self.tag.end].iter();
        let texts = pieces.filter(|piece| matches!(piece.kind, Kind::Text));
        texts.map(|piece| escape::resolve(self.document.slice(&piece.span))).collect()
    }

    pub(super) fn attribute_count(self) -> usize {
        self.tag.attributes.len()
    }

    fn raw_attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let slice = |span| self.document.slice(span);
        self.tag.attributes.iter().map(move |found| (slice(&found.name), slice(&found.value)))
    }
}

impl std::fmt::Debug for Element<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "<{}> at {}", self.name(), self.location())
    }
}

/// The bytes of a regular file that is within the limit.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for its writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    check_size(metadata.len())?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    fs::File::open(path)?.take(Document::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes <= Document::MAX_BYTES as u64 {
        return Ok(());
    }
    let cause = format!("the file is larger than the limit of {} MiB", Document::MAX_BYTES >> 20);
    Err(io::Error::new(io::ErrorKind::FileTooLarge, cause))
}

fn too_many_attributes() -> String {
    format!("the element has more attributes than the limit of {}", Document::MAX_ATTRIBUTES)
}

pub(super) fn error_at(file: &str, line: usize, cause: impl Display) -> Diagnostic {
    Diagnostic::new(Severity::Error, Some(&Location::new(file, line)), cause)
}
