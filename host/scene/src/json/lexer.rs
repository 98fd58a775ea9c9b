//! One pass over JSON as people type it, which finds its structure and whatever the standard does not allow.

use std::ops::ControlFlow;

/// A `key` is that of the value which starts here, as it is written. It is empty in a list.
#[derive(Clone, Copy)]
pub enum Token<'t> {
    /// A list or an object starts.
    Open {
        key: &'t [u8],
    },
    /// The value of a key is neither a list nor an object. `start` is a whole string, or the first bytes of the rest.
    Scalar {
        key: &'t [u8],
        start: &'t [u8],
    },
    /// A member of the innermost open list or object starts.
    Member,
    Close,
    /// So many bytes mean nothing: a comment, a trailing comma or an invisible character.
    Ignored(usize),
    UnclosedComment,
}

/// Gives `visit` each token with its offset. The text need not be well formed.
#[inline]
pub fn scan<'t, B>(
    text: &'t str,
    mut visit: impl FnMut(usize, Token<'t>) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let bytes = text.as_bytes();
    // The last byte that counts, and its offset if it is a comma after a value.
    let (mut last, mut comma) = (b'[', None);
    let (mut at, mut string) = (0, &bytes[..0]);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let ignored = match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {
                at += 1;
                continue;
            }
            b'/' if rest.starts_with(b"//") => text[at..].find(['\n', '\r']).unwrap_or(rest.len()),
            b'/' if rest.starts_with(b"/*") => match text[at + 2..].find("*/") {
                Some(length) => length + 4,
                None => return visit(at, Token::UnclosedComment),
            },
            0x0b | 0x0c | 0x1a | 0x80.. => text.get(at..).map_or(0, invisible_length),
            _ => 0,
        };
        if ignored > 0 {
            visit(at, Token::Ignored(ignored))?;
            at += ignored;
            continue;
        }
        let length = match byte {
            b'"' => string_length(rest),
            b'0'..=b'9' => rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count(),
            _ => 1,
        };
        if matches!(byte, b']' | b'}') {
            comma.map_or(ControlFlow::Continue(()), |comma| visit(comma, Token::Ignored(1)))?;
            visit(at, Token::Close)?;
        } else if matches!(last, b'[' | b'{' | b',') {
            visit(at, Token::Member)?;
        }
        if matches!(byte, b'[' | b'{') {
            visit(at, Token::Open { key: if last == b':' { string } else { &[] } })?;
        } else if last == b':' {
            visit(at, Token::Scalar { key: string, start: rest.get(..length).unwrap_or(rest) })?;
        }
        if byte == b'"' {
            string = rest.get(1..length - 1).unwrap_or_default();
        }
        comma = (byte == b',' && !matches!(last, b'[' | b'{' | b',' | b':')).then_some(at);
        (last, at) = (byte, at + length);
    }
    ControlFlow::Continue(())
}

/// Whether a character shows as nothing, as those pasted from web pages often do.
pub fn is_invisible(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// The length of the first character if it is invisible.
fn invisible_length(text: &str) -> usize {
    text.chars().next().filter(|&c| is_invisible(c)).map_or(0, char::len_utf8)
}

/// The length of the string that `bytes` starts with, with its quotes.
fn string_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        length += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    length
}
