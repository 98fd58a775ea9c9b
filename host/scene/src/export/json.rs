//! JSON that is written as it is made, an entry a line, so that a huge scene is never held as values.

use std::io::{self, Write};

use enginebay_api::Vec2;
use serde::Serialize;

/// A part of a vector that is a smaller share of its length than this is what rounding has left of a zero.
const NOISE: f32 = 2.0 * f32::EPSILON;

/// The text of an object, so far.
pub struct Object(Vec<u8>);

impl Object {
    pub fn new() -> Object {
        Object(vec![b'{'])
    }

    pub fn with(self, key: &str, value: impl Serialize) -> Object {
        let mut object = self.key(key);
        serde_json::to_writer(&mut object.0, &value).expect("memory takes any number, flag or text");
        object
    }

    /// A key that loaders take for false, or for the like, when it is missing.
    pub fn with_any(self, key: &str, value: Option<impl Serialize>) -> Object {
        value.into_iter().fold(self, |object, value| object.with(key, value))
    }

    pub fn flag(self, key: &str, is_on: bool) -> Object {
        self.with_any(key, is_on.then_some(true))
    }

    pub fn number(self, key: &str, number: f32) -> Object {
        self.with(key, unsigned_zero(number))
    }

    /// R.U.B.E writes a zero vector as `0`, but not every loader reads that.
    pub fn vector(self, key: &str, vector: Vec2) -> Object {
        let noise = NOISE * vector.length();
        let [x, y] = [vector.x, vector.y].map(|it| if it.abs() < noise { 0.0 } else { it });
        self.child(key, Object::new().number("x", x).number("y", y))
    }

    pub fn vertices(self, points: &[Vec2]) -> Object {
        let all = |part: fn(&Vec2) -> f32| Vec::from_iter(points.iter().map(part).map(unsigned_zero));
        self.child("vertices", Object::new().with("x", all(|it| it.x)).with("y", all(|it| it.y)))
    }

    pub fn child(self, key: &str, child: Object) -> Object {
        let mut object = self.key(key);
        object.0.extend(child.closed());
        object
    }

    /// Writes nothing if there are no items.
    pub fn list(self, key: &str, items: Vec<Object>) -> Object {
        if items.is_empty() {
            return self;
        }
        let mut object = self.key(key);
        for (index, item) in items.into_iter().enumerate() {
            object.0.extend(if index == 0 { "[" } else { ", " }.bytes());
            object.0.extend(item.closed());
        }
        object.0.push(b']');
        object
    }

    /// For the outermost object, whose lists follow through [`write_list`].
    pub fn write_unclosed(self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(b"{\n  ")?;
        out.write_all(&self.0[1..])
    }

    /// The key must need no escapes.
    fn key(mut self, key: &str) -> Object {
        let before = if self.0.len() == 1 { "\"" } else { ", \"" };
        [before, key, "\": "].iter().for_each(|part| self.0.extend(part.bytes()));
        self
    }

    fn closed(mut self) -> Vec<u8> {
        self.0.push(b'}');
        self.0
    }
}

/// Returns how many entries there were.
pub fn write_list(
    out: &mut impl Write,
    key: &str,
    entries: impl IntoIterator<Item = Object>,
) -> io::Result<usize> {
    write!(out, ",\n  \"{key}\": [")?;
    let mut count = 0;
    for entry in entries {
        out.write_all(if count == 0 { b"\n    " } else { b",\n    " })?;
        out.write_all(&entry.closed())?;
        count += 1;
    }
    out.write_all(if count == 0 { b"]" } else { b"\n  ]" }).map(|()| count)
}

fn unsigned_zero(number: f32) -> f32 {
    number + 0.0
}
