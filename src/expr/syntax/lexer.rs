//! From text to tokens.

use unicode_ident::{is_xid_continue, is_xid_start};

use super::number::{self, BadNumber, Number};
use super::{AssignOp, BinaryOp, UnaryOp};
use crate::expr::error::excerpt;
use crate::expr::{CompileError, Span};

/// What a token is. The text of a name or a string is found by its span.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Number(Number),
    Text,
    Bool(bool),
    Name,
    /// `-` is lexed as [`BinaryOp::Subtract`], wherever it stands.
    Binary(BinaryOp),
    Unary(UnaryOp),
    Assign(AssignOp),
    Question,
    Colon,
    Dot,
    Comma,
    Semicolon,
    Open,
    Close,
    End,
}

/// White space, and the invisible marks that editors and web pages leave in text.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '\u{200E}' | '\u{200F}')
}

/// Hands out the tokens of a text that is shorter than 4 GiB.
#[derive(Clone)]
pub(super) struct Lexer<'a> {
    source: &'a str,
    /// Where the last token ended.
    end: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, end: 0 }
    }

    /// The next token. [`Token::End`] stands right after the last one, where a caret helps most.
    pub(super) fn next(&mut self) -> Result<(Token, Span), CompileError> {
        let rest = self.source[self.end..].trim_start_matches(is_space);
        let Some(first) = rest.chars().next() else {
            return Ok((Token::End, Span::of(self.end..self.end)));
        };
        let (length, token) = match rest.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(rest),
            [b'\'' | b'"', ..] => string(rest, first),
            _ if is_xid_start(first) || matches!(first, '_' | '@') => word(rest, first),
            bytes => match punctuation(bytes) {
                Some((length, token)) => (length, Ok(token)),
                None => (first.len_utf8(), Err(stray(first))),
            },
        };
        let start = self.source.len() - rest.len();
        self.end = start + length;
        let span = Span::of(start..self.end);
        Ok((token.map_err(|message| CompileError::new(self.source, span, message))?, span))
    }
}

/// The text of each token, up to the first error.
pub(crate) fn tokens(source: &str) -> impl Iterator<Item = &str> {
    let mut lexer = Lexer::new(source);
    std::iter::from_fn(move || {
        let (token, span) = lexer.next().ok()?;
        (token != Token::End).then(|| &source[span.start as usize..span.end as usize])
    })
}

/// A length in bytes, and the token of that length or what is wrong with it.
type Lexed = (usize, Result<Token, String>);

/// Takes every letter and point that touches the digits, so that `1.2.3` and `3px` are refused whole.
fn number(rest: &str) -> Lexed {
    let decimal = number::hex_digits(rest).is_none();
    let ends_number = |&(at, c): &(usize, char)| match c {
        '.' => rest[at..].starts_with(".."),
        '+' | '-' => !(decimal && rest[..at].ends_with(['e', 'E'])),
        _ => !is_xid_continue(c),
    };
    let length = rest.char_indices().find(ends_number).map_or(rest.len(), |(at, _)| at);
    let text = &rest[..length];
    let token = number::literal(text, false).map(Token::Number).map_err(|fault| match fault {
        BadNumber::Malformed => format!("`{}` is not a number", excerpt(text)),
        BadNumber::TooLarge => format!("`{}` is too large for 64 bits", excerpt(text)),
    });
    (length, token)
}

fn string(rest: &str, quote: char) -> Lexed {
    match rest[1..].find(quote) {
        Some(length) => (length + 2, Ok(Token::Text)),
        None => (1, Err(format!("this string is never closed with a plain {quote}"))),
    }
}

fn word(rest: &str, first: char) -> Lexed {
    let length = rest.len() - rest[first.len_utf8()..].trim_start_matches(is_xid_continue).len();
    let token = match &rest[..length] {
        "true" => Ok(Token::Bool(true)),
        "false" => Ok(Token::Bool(false)),
        "@" => Err("expected a name right after `@`".to_owned()),
        _ => Ok(Token::Name),
    };
    (length, token)
}

fn punctuation(rest: &[u8]) -> Option<(usize, Token)> {
    Some(match rest {
        [b'|', b'|', ..] => (2, Token::Binary(BinaryOp::Or)),
        [b'&', b'&', ..] => (2, Token::Binary(BinaryOp::And)),
        [b'=', b'=', ..] => (2, Token::Binary(BinaryOp::Equal)),
        [b'!', b'=', ..] => (2, Token::Binary(BinaryOp::NotEqual)),
        [b'<', b'=', ..] => (2, Token::Binary(BinaryOp::LessEqual)),
        [b'>', b'=', ..] => (2, Token::Binary(BinaryOp::GreaterEqual)),
        [b'.', b'.', ..] => (2, Token::Binary(BinaryOp::Concat)),
        [b':', b'=', ..] => (2, Token::Assign(AssignOp::Define)),
        [b'+', b'=', ..] => (2, Token::Assign(AssignOp::Add)),
        [b'-', b'=', ..] => (2, Token::Assign(AssignOp::Subtract)),
        [b'*', b'=', ..] => (2, Token::Assign(AssignOp::Multiply)),
        [b'/', b'=', ..] => (2, Token::Assign(AssignOp::Divide)),
        [b'=', ..] => (1, Token::Assign(AssignOp::Set)),
        [b'<', ..] => (1, Token::Binary(BinaryOp::Less)),
        [b'>', ..] => (1, Token::Binary(BinaryOp::Greater)),
        [b'|', ..] => (1, Token::Binary(BinaryOp::BitOr)),
        [b'^', ..] => (1, Token::Binary(BinaryOp::BitXor)),
        [b'&', ..] => (1, Token::Binary(BinaryOp::BitAnd)),
        [b'+', ..] => (1, Token::Binary(BinaryOp::Add)),
        [b'-', ..] => (1, Token::Binary(BinaryOp::Subtract)),
        [b'*', ..] => (1, Token::Binary(BinaryOp::Multiply)),
        [b'/', ..] => (1, Token::Binary(BinaryOp::Divide)),
        [b'!', ..] => (1, Token::Unary(UnaryOp::Not)),
        [b'~', ..] => (1, Token::Unary(UnaryOp::Complement)),
        [b'?', ..] => (1, Token::Question),
        [b':', ..] => (1, Token::Colon),
        [b'.', ..] => (1, Token::Dot),
        [b',', ..] => (1, Token::Comma),
        [b';', ..] => (1, Token::Semicolon),
        [b'(', ..] => (1, Token::Open),
        [b')', ..] => (1, Token::Close),
        _ => return None,
    })
}

/// Explains a character that starts no token, with what was probably meant.
fn stray(c: char) -> String {
    let code = u32::from(c);
    let name = match c {
        _ if c.is_ascii_graphic() => format!("`{c}`"),
        // Debug output escapes exactly those that do not show.
        _ if c.escape_debug().len() > 1 => format!("U+{code:04X}"),
        _ => format!("`{c}` (U+{code:04X})"),
    };
    let meant = match c {
        '‘' | '’' | '‚' | '′' | '`' | '´' => '\'',
        '“' | '”' | '„' | '″' | '«' | '»' => '"',
        '−' | '\u{2010}'..='\u{2015}' => '-',
        '×' | '·' | '⋅' => '*',
        '÷' => '/',
        '[' => '(',
        ']' => ')',
        // The full-width forms of East Asian keyboards.
        '！'..='～' => char::from((code - 0xFEE0) as u8),
        '≤' => return format!("unexpected {name}; write `<=`"),
        '≥' => return format!("unexpected {name}; write `>=`"),
        '≠' => return format!("unexpected {name}; write `!=`"),
        '{' | '}' => return format!("unexpected {name}; a script names a variable without braces"),
        '%' => return format!("unexpected {name}; a remainder is `a - b * floor(a / b)`"),
        _ => return format!("unexpected {name}"),
    };
    format!("unexpected {name}; write a plain `{meant}`")
}
