//! Text files, however they were saved.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::LoadError;

/// The text of a file, without a byte order mark or the padding that some writers leave at the end.
///
/// UTF-8 and UTF-16 are recognised. For anything else, a legacy encoding is guessed.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, LoadError> {
    if let [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] | [_, 0, 0, 0, ..] | [0, 0, 0, ..] =
        bytes
    {
        return Err(LoadError::unsupported("the text is UTF-32; save it as UTF-8"));
    }
    let (encoding, mark) =
        Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked_encoding(bytes), 0));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if damaged {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let error = LoadError::malformed(format!("the text is not valid {}", encoding.name()));
        return Err(error.at(line_at(&text, before.len())));
    }
    const PADDING: [char; 2] = ['\0', '\x1A'];
    let length = text.trim_end_matches(PADDING).len();
    Ok(match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[..length]),
        Cow::Owned(mut text) => {
            text.truncate(length);
            Cow::Owned(text)
        }
    })
}

/// Whether the text opens with an ASCII word, in any case and encoding, without decoding it.
pub(super) fn opens_with(bytes: &[u8], word: &str) -> bool {
    let is_filler = |byte: &u8| {
        byte.is_ascii_whitespace() || matches!(byte, 0 | 0xEF | 0xBB | 0xBF | 0xFE | 0xFF)
    };
    let letters = bytes.iter().copied().skip_while(is_filler).filter(|&byte| byte != 0);
    letters.take(word.len()).collect::<Vec<u8>>().eq_ignore_ascii_case(word.as_bytes())
}

/// `line N` for a byte offset. Lines end with LF, CRLF or CR.
pub(super) fn line_at(text: &str, offset: usize) -> String {
    let before = &text[..offset];
    let ends = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    format!("line {}", ends + 1)
}

/// Relies on the first character being ASCII, as it is in every format that is read.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    /// Guessing is slow, and names come early.
    const SAMPLE: usize = 64 << 10;
    match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => {
            let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE);
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes[..end], false);
            detector.guess(None, Utf8Detection::Deny)
        }
    }
}
