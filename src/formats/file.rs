//! The bytes and the text of a model's files.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use encoding_rs::UTF_8;

use super::LoadError;
use super::budget::Budget;
use super::text::{self, NotText};

/// A byte order mark. A tool that adds one may not see that there is one, which leaves it in the text.
pub(super) const MARK: char = '\u{FEFF}';

/// The first `most` bytes of a regular file, or all if it is shorter.
pub(super) fn read(path: &Path, most: usize, budget: &Budget) -> Result<Vec<u8>, LoadError> {
    // Before opening, which waits for ever on a pipe that has no writer.
    let metadata = fs::metadata(path).map_err(LoadError::io)?;
    if !metadata.is_file() {
        return Err(LoadError::io("it is not a regular file"));
    }
    let length = metadata.len().min(most as u64);
    budget.admit(length as usize)?;
    let mut bytes = Vec::with_capacity(length as usize);
    let file = File::open(path).map_err(LoadError::io)?;
    file.take(length).read_to_end(&mut bytes).map_err(LoadError::io)?;
    Ok(bytes)
}

/// A model's text, which is UTF-8 unless a byte order mark says otherwise.
pub(super) fn text<'a>(bytes: &'a [u8], budget: &Budget) -> Result<Cow<'a, str>, LoadError> {
    // Only UTF-8 is read in place. In a copy, a byte may become three.
    if str::from_utf8(bytes).is_err() {
        budget.spend::<[u8; 3]>(bytes.len())?;
    }
    match text::decode(bytes, UTF_8) {
        Ok((text, _)) => Ok(text),
        Err(NotText { line, cause }) => Err(LoadError::malformed(cause).at(format!("line {line}"))),
    }
}
