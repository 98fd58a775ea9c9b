//! Turns JSON as people type it into JSON as the standard has it, leaving every byte at its offset.

use std::borrow::Cow;

/// The structure of a text, as far as it shows without parsing.
#[derive(Clone, Copy)]
pub enum Token<'t> {
    /// A list or an object starts. The key whose value it is, as written; empty if it has none.
    Open {
        key: &'t [u8],
    },
    /// A member of the innermost open one starts.
    Member,
    Close,
}

/// The text with spaces in place of comments, trailing commas and odd kinds of blank. `watch` sees each token, and
/// may refuse the text there. An error comes with its offset.
pub fn standardise(
    text: &str,
    mut watch: impl FnMut(Token) -> Result<(), String>,
) -> Result<Cow<'_, str>, (usize, String)> {
    let bytes = text.as_bytes();
    let mut plain = Cow::Borrowed(bytes);
    // The last byte that counts, and the offset of the comma before the next, if that comma follows a value.
    let (mut last, mut comma) = (b'[', None);
    let (mut at, mut string) = (0, &bytes[..0]);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let blank = match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {
                at += 1;
                continue;
            }
            b'/' if rest.starts_with(b"//") => text[at..].find(['\n', '\r']).unwrap_or(rest.len()),
            b'/' if rest.starts_with(b"/*") => {
                text[at + 2..]
                    .find("*/")
                    .ok_or_else(|| (at, "this comment is never closed with `*/`".into()))?
                    + 4
            }
            0x0b | 0x0c | 0x1a | 0x80.. => text.get(at..).map_or(0, odd_blank),
            _ => 0,
        };
        if blank > 0 {
            plain.to_mut()[at..at + blank].fill(b' ');
            at += blank;
            continue;
        }
        let mut tell = |token| watch(token).map_err(|problem| (at, problem));
        if matches!(byte, b']' | b'}') {
            comma.into_iter().for_each(|comma: usize| plain.to_mut()[comma] = b' ');
            tell(Token::Close)?;
        } else if matches!(last, b'[' | b'{' | b',') {
            tell(Token::Member)?;
        }
        if matches!(byte, b'[' | b'{') {
            tell(Token::Open { key: if last == b':' { string } else { &[] } })?;
        }
        comma = (byte == b',' && !matches!(last, b'[' | b'{' | b',' | b':')).then_some(at);
        last = byte;
        let length = match byte {
            b'"' => string_length(rest),
            b'0'..=b'9' => rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count(),
            _ => 1,
        };
        if byte == b'"' {
            string = rest.get(1..length - 1).unwrap_or_default();
        }
        at += length;
    }
    Ok(match plain {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8(bytes).expect("only whole characters are blanked")),
    })
}

/// The length of the first character if it shows as nothing, as those pasted from web pages often do.
fn odd_blank(text: &str) -> usize {
    let is_blank = |c: &char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}');
    text.chars().next().filter(is_blank).map_or(0, char::len_utf8)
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
