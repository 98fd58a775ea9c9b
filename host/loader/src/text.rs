//! Makes bytes from plugins and file names safe to show in a terminal.

use std::path::Path;

/// The bytes as one line.
pub fn line(bytes: &[u8]) -> String {
    lines(bytes).replace('\n', " ")
}

/// A path as one line.
pub fn shown(path: &Path) -> String {
    line(path.as_os_str().as_encoded_bytes())
}

/// The bytes as text with no control character but the line feed. Colour and cursor sequences are dropped;
/// invalid UTF-8 and whatever else could drive a terminal become the replacement character.
pub fn lines(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut safe = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' if chars.next_if_eq(&'[').is_some() => {
                while chars.next_if(|c| (' '..='?').contains(c)).is_some() {}
                chars.next_if(|c| ('@'..='~').contains(c));
            }
            '\r' if chars.peek() == Some(&'\n') => {}
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => safe.push('\n'),
            '\t' => safe.push(' '),
            _ if c.is_control() || reorders_text(c) => safe.push(char::REPLACEMENT_CHARACTER),
            _ => safe.push(c),
        }
    }
    safe
}

fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_vanish_and_other_controls_are_replaced() {
        assert_eq!(lines(b"\x1b[1;31mred\x1b[0m\r\nnext\tword"), "red\nnext word");
        assert_eq!(lines(b"\x1b]0;title\x07\xff"), "\u{fffd}]0;title\u{fffd}\u{fffd}");
        assert_eq!(line("a\nb\u{202e}c\u{9b}é".as_bytes()), "a b\u{fffd}c\u{fffd}é");
    }
}
