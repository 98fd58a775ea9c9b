//! Reading, matching and writing [`Data`].

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use enginebay_text::drives_terminals;

use super::{Data, MAX_DATA_NESTING, push_escape};
use crate::invalid::require;
use crate::{Body, Invalid};

/// A value taken apart. Unlike serde_json's, it holds a number of any size.
#[derive(Debug)]
pub(super) enum Tree {
    Object(BTreeMap<String, Tree>),
    List(Vec<Tree>),
    String(String),
    /// A number, `true`, `false` or `null`, as it is written.
    Literal(String),
}

impl Data {
    /// Whether it has all that the pattern has. An object may have more keys, and a list more items. A list also
    /// matches a value that it holds, so `["lava", "hot"]` matches `"lava"`.
    pub fn matches(&self, pattern: &Data) -> bool {
        self.tree().has(pattern.tree())
    }

    /// The same, where the keys that it lacks are looked for in `under`.
    pub fn matches_over(&self, under: Option<&Data>, pattern: &Data) -> bool {
        match (self.tree(), under.map(Data::tree), pattern.tree()) {
            (own, Some(Tree::Object(under)), Tree::Object(wanted)) => wanted.iter().all(|(key, wanted)| {
                let own = if let Tree::Object(own) = own { own.get(key) } else { None };
                own.or(under.get(key)).is_some_and(|it| it.has(wanted))
            }),
            _ => self.matches(pattern),
        }
    }

    fn tree(&self) -> &Tree {
        self.0.tree.get_or_init(|| Tree::of(self.json()))
    }
}

impl FromStr for Data {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Data, Invalid> {
        let refusal = |error: serde_json::Error| Invalid::new("data", format!("is not valid JSON: {error}"));
        let (text, depth) = respaced(serde_json::from_str::<&RawValue>(text).map_err(refusal)?.get());
        require(depth <= MAX_DATA_NESTING, "data", "is nested deeper than the limit of 64 brackets")?;
        let string = text.starts_with('"').then(|| serde_json::from_str::<String>(&text).ok()).flatten();
        Ok(Data::new(text, string.as_deref()))
    }
}

/// Valid JSON, spaced as in `{ "a": [1, 2] }`, and how deeply it is nested. Characters that could drive a terminal
/// become escapes.
fn respaced(json: &str) -> (String, usize) {
    let mut text = String::with_capacity(json.len());
    let (mut is_quoted, mut is_escaped, mut depth, mut deepest) = (false, false, 0, 0);
    for letter in json.chars() {
        match letter {
            _ if is_quoted && drives_terminals(letter) => push_escape(&mut text, letter),
            _ if is_quoted => {
                (is_quoted, is_escaped) = (is_escaped || letter != '"', !is_escaped && letter == '\\');
                text.push(letter);
            }
            ' ' | '\t' | '\r' | '\n' => {}
            '{' | ',' | ':' => text.extend([letter, ' ']),
            '}' if text.ends_with("{ ") => text.replace_range(text.len() - 1.., "}"),
            '}' => text.push_str(" }"),
            _ => {
                is_quoted = letter == '"';
                text.push(letter);
            }
        }
        match letter {
            '{' | '[' if !is_quoted => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            '}' | ']' if !is_quoted => depth -= 1,
            _ => {}
        }
    }
    (text, deepest)
}

impl Tree {
    fn of(json: &str) -> Tree {
        let parsed = match json.as_bytes()[0] {
            b'{' => serde_json::from_str::<BTreeMap<String, &RawValue>>(json)
                .map(|fields| {
                    Tree::Object(fields.into_iter().map(|(key, it)| (key, Tree::of(it.get()))).collect())
                })
                .ok(),
            b'[' => serde_json::from_str::<Vec<&RawValue>>(json)
                .map(|items| Tree::List(items.into_iter().map(|it| Tree::of(it.get())).collect()))
                .ok(),
            b'"' => serde_json::from_str(json).map(Tree::String).ok(),
            _ => None,
        };
        parsed.unwrap_or_else(|| Tree::Literal(json.into()))
    }

    fn has(&self, wanted: &Tree) -> bool {
        match (self, wanted) {
            (Tree::Object(own), Tree::Object(wanted)) => {
                wanted.iter().all(|(key, wanted)| own.get(key).is_some_and(|it| it.has(wanted)))
            }
            (Tree::List(own), Tree::List(wanted)) => {
                wanted.iter().all(|it| own.iter().any(|own| own.has(it)))
            }
            (Tree::List(own), _) => own.iter().any(|own| own.has(wanted)),
            (Tree::String(own), Tree::String(wanted)) => own == wanted,
            (Tree::Literal(own), Tree::Literal(wanted)) => {
                // Whole numbers are compared by their digits, of which an `f64` may not hold all.
                let has_fraction = [own, wanted].iter().any(|it| it.contains(['.', 'e', 'E']));
                let numbers = own.parse::<f64>().ok().zip(wanted.parse::<f64>().ok());
                own == wanted || (has_fraction && numbers.is_some_and(|(own, wanted)| own == wanted))
            }
            _ => false,
        }
    }
}

impl Body {
    /// Whether its data, or that of one of its shapes, [matches](Data::matches) a pattern.
    pub fn has_data(&self, pattern: &Data) -> bool {
        self.data().is_some_and(|data| data.matches(pattern))
            || self.all_shape_data().iter().any(|data| data.matches_over(self.data(), pattern))
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(self.json()).map_err(S::Error::custom)?.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data(text: &str) -> Data {
        text.parse().unwrap()
    }

    #[test]
    fn only_the_white_space_changes() {
        let written = "{\"z\":\n123456789012345678901234567890,\"A\" : [1.50,1e999,{ }, null],\"é\":\"{ \\\"\\\\\",\"\":\"\u{9b}\"}";
        let kept = r#"{ "z": 123456789012345678901234567890, "A": [1.50, 1e999, {}, null], "é": "{ \"\\", "": "\u009b" }"#;
        assert_eq!((data(written).json(), data(kept).json()), (kept, kept));
        let nested = |depth: usize| ("[".repeat(depth) + &"]".repeat(depth)).parse::<Data>();
        assert!(nested(MAX_DATA_NESTING).is_ok() && nested(MAX_DATA_NESTING + 1).is_err());
        assert!("{ lava }".parse::<Data>().is_err());
    }

    #[test]
    fn any_text_is_a_string_that_reads_back() {
        let text: String = ('\0'..='\u{ff}').chain(['\u{2028}', '\u{202e}', '😀']).collect();
        let written = Data::of_text(&text);
        assert_eq!((data(written.json()).as_text(), &data(written.json())), (Some(&*text), &written));
    }

    #[test]
    fn a_pattern_matches_what_has_all_of_it() {
        let tile = data(
            r#"{ "hot": true, "heat": 2.0, "id": 18446744073709551617, "tags": ["a", "b"], "x": 1e999 }"#,
        );
        for (pattern, is_match) in [
            (r#"{ "heat": 2, "hot": true }"#, true),
            (r#"{ "id": 18446744073709551617 }"#, true),
            (r#"{ "id": 18446744073709551616 }"#, false),
            (r#"{ "tags": "\u0062" }"#, true),
            (r#"{ "tags": ["b", "c"] }"#, false),
            (r#"{ "Hot": true }"#, false),
            (r#"{ "hot": "true" }"#, false),
            (r#""hot""#, false),
        ] {
            assert_eq!(tile.matches(&data(pattern)), is_match, "{pattern}");
        }
        let shape = data(r#"{ "hot": false, "wet": 1 }"#);
        assert!(shape.matches_over(Some(&tile), &data(r#"{ "heat": 2, "wet": 1 }"#)));
        assert!(!shape.matches_over(Some(&tile), &data(r#"{ "hot": true }"#)));
    }
}
