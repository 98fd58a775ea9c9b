//! The structs of `enginebay.h`, read from its text, so that a new field gets its mutants unasked.

use std::collections::BTreeMap;

/// The name and the type of each field, by struct. Names lose their `Eb`.
pub struct Header(pub BTreeMap<String, Vec<(String, String)>>);

/// One of the 32-bit words of which the plain structs are made.
#[derive(Clone)]
pub struct Word {
    /// `frame_a.anchor.x`.
    pub path: String,
    /// `float`, `uint32_t`, `Flag` or the name of another tag.
    pub kind: String,
    /// The fields that the path leads through: `JointDef.frame_a`, `JointFrame.anchor`, `Vec2.x`.
    pub fields: Vec<String>,
}

impl Header {
    pub fn read() -> Header {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../engine-api/include/enginebay.h");
        let text = std::fs::read_to_string(path).unwrap();
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let of_struct = |rest: &str| {
            let (body, after) = rest.split_once("} Eb").unwrap();
            (
                after[..after.find(';').unwrap()].to_owned(),
                body.split_terminator(';').flat_map(fields).collect(),
            )
        };
        Header(code.split("typedef struct {").skip(1).map(of_struct).collect())
    }

    /// In the order in which they lie in memory.
    pub fn words(&self, name: &str) -> Vec<Word> {
        let of_field = |(field, kind): &(String, String)| {
            let leaf = || vec![Word { path: String::new(), kind: kind.clone(), fields: Vec::new() }];
            let mut words = if self.0.contains_key(kind) { self.words(kind) } else { leaf() };
            for word in &mut words {
                word.path = format!("{field}.{}", word.path).trim_end_matches('.').into();
                word.fields.push(format!("{name}.{field}"));
            }
            words
        };
        self.0[name].iter().flat_map(of_field).collect()
    }
}

/// Those of one declaration: an array has one for each item.
fn fields(declaration: &str) -> Vec<(String, String)> {
    if let Some((_, pointer)) = declaration.split_once("(*") {
        return vec![(pointer[..pointer.find(')').unwrap()].into(), "function".into())];
    }
    let (kind, name) = declaration.trim().rsplit_once([' ', '*']).unwrap();
    let kind = kind.strip_prefix("Eb").unwrap_or(kind);
    match name.strip_suffix("[EB_MAX_VERTICES]") {
        Some(name) => {
            (0..enginebay_api::MAX_VERTICES).map(|place| (format!("{name}{place}"), kind.into())).collect()
        }
        None => vec![(name.into(), kind.into())],
    }
}
