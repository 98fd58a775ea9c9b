//! Reads a struct from a JSON object, and checks its keys.

use std::fmt;

use enginebay_text::advice;
use serde::de::value::StrDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, Visitor};
use serde::forward_to_deserialize_any;

/// Words that other engines' users reach for, and ours for the same thing. They are suggested, not accepted.
const SYNONYMS: &[(&str, &str)] = &[
    ("type", "kind"),
    ("static", "kind"),
    ("radius", "circle"),
    ("rectangle", "box"),
    ("rect", "box"),
    ("size", "box"),
    ("width", "box"),
    ("height", "box"),
    ("vertices", "polygon"),
    ("points", "polygon"),
    ("x", "position"),
    ("y", "position"),
    ("bounce", "restitution"),
    ("elasticity", "restitution"),
    ("angular_velocity", "spin"),
    ("constraints", "joints"),
    ("max_torque", "max_force"),
    ("frequency", "hz"),
    ("cols", "columns"),
    ("planks", "links"),
    ("count", "links"),
    ("area", "size"),
    ("time", "at"),
    ("force", "push"),
    ("impulse", "push"),
    ("destroy", "remove"),
    ("flow", "current"),
    ("tangent_speed", "surface_speed"),
    ("surface_velocity", "surface_speed"),
    ("rolling_friction", "rolling_resistance"),
    ("ground_anchor_a", "ground_a"),
    ("ground_anchor_b", "ground_b"),
    ("joint1", "joints"),
    ("joint_a", "joints"),
    ("linear_offset", "target"),
    ("angular_offset", "target"),
    ("user_data", "data"),
    ("userdata", "data"),
    ("properties", "data"),
    ("tags", "data"),
    ("health", "counters"),
    ("hp", "counters"),
    ("variables", "counters"),
    ("condition", "if"),
    ("amount", "value"),
    ("by", "value"),
    ("to", "value"),
    ("name", "counter"),
];

/// Keys that people add to a JSON file for want of comments.
const REMARKS: &[&str] = &["//", "#", "comment", "comments", "note", "notes", "remark", "remarks"];

/// What to write in place of an unknown key.
pub fn key_advice(key: &str, known: &[&str]) -> String {
    let fits = |(theirs, ours): &&(&str, &str)| theirs.eq_ignore_ascii_case(key) && known.contains(ours);
    advice(SYNONYMS.iter().find(fits).map_or(key, |(_, ours)| ours), known)
}

/// A struct whose keys may have any letter case. An unknown key is refused with a suggestion, and so is one that
/// is given twice.
pub struct Object<T>(pub T);

impl<'t, T: Deserialize<'t>> Deserialize<'t> for Object<T> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(KeyChecker(deserializer)).map(Object)
    }
}

/// Learns a struct's keys from its derived `Deserialize`.
struct KeyChecker<D>(D);

impl<'t, D: Deserializer<'t>> Deserializer<'t> for KeyChecker<D> {
    type Error = D::Error;

    fn deserialize_struct<V: Visitor<'t>>(
        self,
        _: &'static str,
        known: &'static [&'static str],
        inner: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_map(Checked { inner, keys: Keys { known, seen: 0 } })
    }

    fn deserialize_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        <W: Visitor<'t>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// A struct's visitor, and then the map that it reads.
struct Checked<T> {
    inner: T,
    keys: Keys,
}

impl<'t, V: Visitor<'t>> Visitor<'t> for Checked<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object in { }")
    }

    fn visit_map<A: MapAccess<'t>>(self, map: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Checked { inner: map, keys: self.keys })
    }
}

impl<'t, A: MapAccess<'t>> MapAccess<'t> for Checked<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'t>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let key = self.inner.next_key_seed(&mut self.keys)?;
        key.map(|key| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'t>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.inner.next_value_seed(seed)
    }
}

/// Turns a key as it is written into the struct's own spelling.
struct Keys {
    known: &'static [&'static str],
    /// A bit for each known key.
    seen: u128,
}

impl<'t> DeserializeSeed<'t> for &mut Keys {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'t>>(self, deserializer: D) -> Result<&'static str, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for &mut Keys {
    type Value = &'static str;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<&'static str, E> {
        let Some(index) = self.known.iter().position(|known| known.eq_ignore_ascii_case(key)) else {
            if REMARKS.iter().any(|word| word.eq_ignore_ascii_case(key.trim_start_matches(['_', '$']))) {
                return Err(E::custom("unknown key; write a remark as a `//` comment"));
            }
            return Err(E::custom(format_args!("unknown key; {}", key_advice(key, self.known))));
        };
        if self.seen & (1 << index) != 0 {
            return Err(E::custom("duplicate key; keep only one"));
        }
        self.seen |= 1 << index;
        Ok(self.known[index])
    }
}
