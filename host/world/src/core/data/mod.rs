//! The JSON that a game attaches to bodies and shapes. The world carries it and compares it, and never changes it.

#[cfg(feature = "scenes")]
mod json;

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use enginebay_text::drives_terminals;

/// The most lists and objects that may lie inside each other in one [`Data`].
pub const MAX_DATA_NESTING: usize = 64;

/// Any JSON value, kept as text: every digit, every escape and the order of the keys stay as they were written. Only
/// the white space is made uniform. Clones share the text.
#[derive(Clone, Debug)]
pub struct Data(Arc<Text>);

#[derive(Debug, Default)]
struct Text {
    json: Box<str>,
    /// What it says, if it is a string.
    string: Option<Box<str>>,
    /// Made when it is first compared with a pattern.
    #[cfg(feature = "scenes")]
    tree: std::sync::OnceLock<json::Tree>,
}

impl Data {
    fn new(json: String, string: Option<&str>) -> Data {
        let mut text = Text::default();
        (text.json, text.string) = (json.into(), string.map(Into::into));
        Data(Arc::new(text))
    }

    /// The text, on one line.
    pub fn json(&self) -> &str {
        &self.0.json
    }

    /// A JSON string.
    pub fn of_text(text: &str) -> Data {
        let mut json = String::from('"');
        for letter in text.chars() {
            match letter {
                '"' | '\\' => json.extend(['\\', letter]),
                '\n' | '\r' | '\t' => json.extend(letter.escape_default()),
                _ if drives_terminals(letter) => push_escape(&mut json, letter),
                _ => json.push(letter),
            }
        }
        Data::new(json + "\"", Some(text))
    }

    /// Its text, if it is a JSON string.
    pub fn as_text(&self) -> Option<&str> {
        self.0.string.as_deref()
    }
}

fn push_escape(json: &mut String, letter: char) {
    _ = write!(json, "\\u{:04x}", u32::from(letter));
}

impl PartialEq for Data {
    fn eq(&self, other: &Data) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.json() == other.json()
    }
}

impl Eq for Data {}

impl Hash for Data {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.json().hash(state);
    }
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.json())
    }
}
