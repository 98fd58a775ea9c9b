//! Keeps text from files, file names and plugins from driving a terminal or reordering what follows it.

use std::path::Path;

/// Whether it is a control character, ends a line, or changes the direction of writing.
pub fn drives_terminals(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text as one line. Tabs and line ends become spaces, and other control characters become U+FFFD.
pub fn printable(text: &str) -> String {
    let safe = |c: char| match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        _ if drives_terminals(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(safe).collect()
}

/// Each line of the text made [`printable`], with line feeds between them.
pub fn printable_lines(text: &str) -> String {
    text.replace("\r\n", "\n").split(['\n', '\r']).map(printable).collect::<Vec<_>>().join("\n")
}

/// What another program printed, as [`printable_lines`] without its colour and cursor sequences.
pub fn printable_output(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c| (' '..='?').contains(&c));
        plain += rest.strip_prefix(|c| ('@'..='~').contains(&c)).unwrap_or(rest);
    }
    printable_lines(&plain)
}

/// The same as one line.
pub fn printable_output_line(bytes: &[u8]) -> String {
    printable_output(bytes).replace('\n', " ")
}

/// A path made [`printable`].
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_vanish_and_other_controls_are_replaced() {
        assert_eq!(printable_output(b"\x1b[1;31mred\x1b[0m\r\nnext\tword"), "red\nnext word");
        assert_eq!(printable_output(b"\x1b]0;title\x07\xff"), "\u{fffd}]0;title\u{fffd}\u{fffd}");
        assert_eq!(printable("a\nb\u{202e}c\u{9b}é"), "a b\u{fffd}c\u{fffd}é");
    }
}
