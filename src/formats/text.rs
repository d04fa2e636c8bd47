//! Text files.

use std::borrow::Cow;

use encoding_rs::Encoding;

/// Bytes that do not decode.
#[derive(Debug)]
pub(crate) struct NotText {
    pub line: usize,
    pub cause: String,
}

/// A file's text, and its encoding: that of its byte order mark, or else `unmarked`.
///
/// The mark is left out, and so is the padding that some writers leave at the end.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    unmarked: &'static Encoding,
) -> Result<(Cow<'a, str>, &'static Encoding), NotText> {
    const PADDING: [char; 2] = ['\0', '\x1A'];
    let (mut text, encoding, damaged) = unmarked.decode(bytes);
    let length = text.trim_end_matches(PADDING).len();
    let fault = |at: usize, cause| Err(NotText { line: line_ends(&text[..at]) + 1, cause });
    if let Some(at) = text[..length].find('\0') {
        let cause = "the text has NUL characters, as UTF-32 and unmarked UTF-16 do";
        return fault(at, format!("{cause}; save the file as UTF-8"));
    }
    if damaged {
        let (at, name) = (text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0), encoding.name());
        return fault(at, format!("the text is not valid {name}; save the file as UTF-8"));
    }
    match &mut text {
        Cow::Borrowed(text) => *text = &text[..length],
        Cow::Owned(text) => text.truncate(length),
    }
    Ok((text, encoding))
}

/// Lines end with LF, CRLF or CR.
pub(super) fn line_ends(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}
