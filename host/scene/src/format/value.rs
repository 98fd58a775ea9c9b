//! The format's small values, each refusing what does not fit in words that say what would.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use enginebay_text::{advice, grouped, shortened};
use enginebay_world::Color;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};

use crate::limits;

/// The visitor that reads a `T`.
pub(super) struct VisitorOf<T>(PhantomData<T>);

impl<T> VisitorOf<T> {
    pub fn new() -> Self {
        VisitorOf(PhantomData)
    }
}

/// A list of exactly two.
#[derive(Clone, Copy, Default)]
pub struct Two<T>(pub [T; 2]);

impl<'t, T: Deserialize<'t>> Deserialize<'t> for Two<T> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(VisitorOf::<Self>::new())
    }
}

impl<'t, T: Deserialize<'t>> Visitor<'t> for VisitorOf<Two<T>> {
    type Value = Two<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of two, as in [x, y]")
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut list: A) -> Result<Two<T>, A::Error> {
        let wrong = |count| A::Error::custom(format_args!("must be a list of two, but has {count}"));
        let first = list.next_element()?.ok_or_else(|| wrong("none"))?;
        let second = list.next_element()?.ok_or_else(|| wrong("one"))?;
        list.next_element::<IgnoredAny>()?.map_or(Ok(Two([first, second])), |_| Err(wrong("more")))
    }
}

/// A list that is refused as soon as it passes its limit.
pub struct List<T, const MOST: usize>(pub Vec<T>);

impl<'t, T: Deserialize<'t>, const MOST: usize> Deserialize<'t> for List<T, MOST> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(VisitorOf::<Self>::new())
    }
}

impl<'t, T: Deserialize<'t>, const MOST: usize> Visitor<'t> for VisitorOf<List<T, MOST>> {
    type Value = List<T, MOST>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list in [ ]")
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == MOST {
                return Err(A::Error::custom(format_args!("is longer than the limit of {}", grouped(MOST))));
            }
            items.push(item);
        }
        Ok(List(items))
    }
}

/// An object whose keys name what a generator makes. They are the format's own words, so their case is dropped.
pub struct Named<T>(pub BTreeMap<String, T>);

impl<'t, T: Deserialize<'t>> Deserialize<'t> for Named<T> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(VisitorOf::<Self>::new())
    }
}

impl<'t, T: Deserialize<'t>> Visitor<'t> for VisitorOf<Named<T>> {
    type Value = Named<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object in { }, with names for keys")
    }

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Named<T>, A::Error> {
        let mut named = BTreeMap::new();
        while let Some((name, value)) = map.next_entry::<String, T>()? {
            let name = name.to_ascii_lowercase();
            if named.contains_key(&name) {
                let name = shortened(&name);
                return Err(A::Error::custom(format_args!("has the duplicate key `{name}`; keep only one")));
            }
            if named.len() == limits::OVERRIDES {
                let limit = grouped(limits::OVERRIDES);
                return Err(A::Error::custom(format_args!("has more keys than the limit of {limit}")));
            }
            named.insert(name, value);
        }
        Ok(Named(named))
    }
}

/// A name, or something written as a list.
pub enum NameOr<T> {
    Name(String),
    Other(T),
}

impl<'t, T: Deserialize<'t>> Deserialize<'t> for NameOr<T> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VisitorOf::<Self>::new())
    }
}

impl<'t, T: Deserialize<'t>> Visitor<'t> for VisitorOf<NameOr<T>> {
    type Value = NameOr<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name, or a list in [ ]")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<NameOr<T>, E> {
        Ok(NameOr::Name(name.into()))
    }

    fn visit_seq<A: SeqAccess<'t>>(self, list: A) -> Result<NameOr<T>, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(list)).map(NameOr::Other)
    }
}

/// An object, or `false` for none.
pub struct OrOff<T>(pub Option<T>);

impl<'t, T: Deserialize<'t>> Deserialize<'t> for OrOff<T> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VisitorOf::<Self>::new())
    }
}

impl<'t, T: Deserialize<'t>> Visitor<'t> for VisitorOf<OrOff<T>> {
    type Value = OrOff<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object in { }")
    }

    fn visit_bool<E: Error>(self, is_on: bool) -> Result<OrOff<T>, E> {
        if is_on { Err(E::invalid_type(Unexpected::Bool(true), &self)) } else { Ok(OrOff(None)) }
    }

    fn visit_map<A: MapAccess<'t>>(self, map: A) -> Result<OrOff<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(|it| OrOff(Some(it)))
    }
}

/// A direction, or `true` for up in the view, or `false` for none.
#[derive(Clone, Copy)]
pub enum Facing {
    Up(bool),
    Toward(Two<f64>),
}

impl<'t> Deserialize<'t> for Facing {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VisitorOf::<Self>::new())
    }
}

impl<'t> Visitor<'t> for VisitorOf<Facing> {
    type Value = Facing;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a direction as [x, y], or true for up")
    }

    fn visit_bool<E: Error>(self, is_on: bool) -> Result<Facing, E> {
        Ok(Facing::Up(is_on))
    }

    fn visit_seq<A: SeqAccess<'t>>(self, list: A) -> Result<Facing, A::Error> {
        Two::deserialize(SeqAccessDeserializer::new(list)).map(Facing::Toward)
    }
}

/// A whole number in a range. Programs often write 3 as `3.0`, so that is one too.
#[derive(Clone, Copy)]
pub struct Whole<const LEAST: i64, const MOST: i64>(pub i64);

/// 32 bits, signed or not: -1 is all of them.
pub type Bits = Whole<{ i32::MIN as i64 }, { u32::MAX as i64 }>;

/// Chooses among a generator's or an emitter's random sequences.
pub type Seed = Whole<0, { u32::MAX as i64 }>;

impl<'t, const LEAST: i64, const MOST: i64> Deserialize<'t> for Whole<LEAST, MOST> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        let problem = if number.fract() != 0.0 {
            "must be a whole number".into()
        } else if number < LEAST as f64 {
            format!("must be at least {LEAST}")
        } else if number > MOST as f64 {
            format!("is above the limit of {}", grouped(MOST))
        } else {
            return Ok(Whole(number as i64));
        };
        Err(D::Error::custom(problem))
    }
}

/// A type whose every value has a word.
pub trait Vocabulary: Copy + 'static {
    const WORDS: &[(&str, Self)];
}

/// One of a type's words, in any letter case.
#[derive(Clone, Copy)]
pub struct Keyword<T>(pub T);

impl<'t, T: Vocabulary> Deserialize<'t> for Keyword<T> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        let given = String::deserialize(deserializer)?;
        let found = T::WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(given.trim()));
        found.map(|&(_, value)| Keyword(value)).ok_or_else(|| {
            let words: Vec<_> = T::WORDS.iter().map(|&(word, _)| word).collect();
            D::Error::custom(format_args!(
                "unknown word \"{}\"; {}",
                shortened(&given),
                advice(&given, &words)
            ))
        })
    }
}

/// A colour as `#rrggbb` or `#rgb`.
#[derive(Clone, Copy)]
pub struct Hex(pub Color);

impl<'t> Deserialize<'t> for Hex {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let digits = text.trim().trim_start_matches('#').chars().take(7);
        match digits.map(|c| Some(c.to_digit(16)? as u8)).collect::<Option<Vec<u8>>>().as_deref() {
            Some(&[r, g, b]) => Ok(Hex(Color([r, g, b].map(|digit| digit * 17)))),
            Some(&[r1, r0, g1, g0, b1, b0]) => Ok(Hex(Color([r1 * 16 + r0, g1 * 16 + g0, b1 * 16 + b0]))),
            _ => Err(D::Error::invalid_value(Unexpected::Str(&text), &"a colour such as \"#e8833a\"")),
        }
    }
}
