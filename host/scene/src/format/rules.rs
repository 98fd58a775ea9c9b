//! Data, counters and the parties of events, as they are written.

use std::fmt;

use enginebay_text::{grouped, shortened};
use enginebay_world::MAX_COUNTERS;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::value::VisitorOf;
use super::{List, NameOr, Object, Pair, Selection};
use crate::limits;

/// Any JSON.
#[derive(Clone)]
pub struct AnyJson(pub enginebay_world::Data);

impl<'t> Deserialize<'t> for AnyJson {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Box::<RawValue>::deserialize(deserializer)?;
        text.get()
            .parse()
            .map(AnyJson)
            .map_err(|invalid: enginebay_world::Invalid| D::Error::custom(invalid.problem))
    }
}

/// Names with their values, in the order and the letter case in which they are written.
pub struct Counters(pub enginebay_world::Counters);

/// A counter that is not full.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Counter {
    /// What it starts at.
    pub value: f64,
    /// The value at which its body's bar is full. Default: `value`.
    pub full: Option<f64>,
}

/// A number, or a [`Counter`].
struct CounterValue(Counter);

impl<'t> Deserialize<'t> for Counters {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(VisitorOf::<Self>::new())
    }
}

impl<'t> Visitor<'t> for VisitorOf<Counters> {
    type Value = Counters;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"names and numbers, as in { "health": 10 }"#)
    }

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Counters, A::Error> {
        let mut counters = enginebay_world::Counters::default();
        while let Some((key, written)) = map.next_entry::<String, Option<CounterValue>>()? {
            let Some(CounterValue(Counter { value, full })) = written else { continue };
            let refusal = |problem: &str| A::Error::custom(format_args!("`{}` {problem}", shortened(&key)));
            let name = crate::build::names::normalized(&key).parse();
            let name = name.map_err(|invalid: enginebay_world::Invalid| refusal(&invalid.problem))?;
            if counters.get(name).is_some() {
                return Err(refusal("is a duplicate key; keep only one"));
            }
            if counters.iter().len() == MAX_COUNTERS {
                return Err(refusal(&format!(
                    "is one more than the limit of {} counters",
                    grouped(MAX_COUNTERS)
                )));
            }
            let counter = enginebay_world::Counter { name, value, full: full.unwrap_or(value) };
            counters.insert(counter).map_err(|invalid| refusal(&invalid.problem))?;
        }
        Ok(Counters(counters))
    }
}

impl<'t> Deserialize<'t> for CounterValue {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VisitorOf::<Self>::new())
    }
}

impl<'t> Visitor<'t> for VisitorOf<CounterValue> {
    type Value = CounterValue;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<CounterValue, E> {
        Ok(CounterValue(Counter { value, full: None }))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<CounterValue, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<CounterValue, E> {
        self.visit_f64(value as f64)
    }

    fn visit_map<A: MapAccess<'t>>(self, map: A) -> Result<CounterValue, A::Error> {
        Object::deserialize(MapAccessDeserializer::new(map)).map(|Object(it)| CounterValue(it))
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CounterEffect {
    /// The counter's name.
    pub counter: String,
    /// A name, a list of names, "self" or "other". Default: the counter is the scene's.
    pub body: Option<Selection>,
    /// What it is set to, or what is added.
    pub value: Option<f64>,
    /// This times the impulse of the event's blow, in N s, adds to `value`.
    pub per_impulse: Option<f64>,
}

/// Chooses bodies and shapes by their `data`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Choice {
    /// What the data of the shape, or else of its body, must have: { "lethal": true }.
    pub data: Option<AnyJson>,
    /// A name or a list of names. Default: any body.
    pub body: Option<Selection>,
}

/// A name, a list of names, or a [`Choice`].
pub struct Party(pub Choice);

impl<'t> Deserialize<'t> for Party {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VisitorOf::<Self>::new())
    }
}

impl<'t> Visitor<'t> for VisitorOf<Party> {
    type Value = Party;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a name, a list of names, or { "data": ... }"#)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Party, E> {
        Ok(Party(Choice { data: None, body: Some(NameOr::Name(name.into())) }))
    }

    fn visit_seq<A: SeqAccess<'t>>(self, list: A) -> Result<Party, A::Error> {
        let names = List::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(Party(Choice { data: None, body: Some(NameOr::Other(names)) }))
    }

    fn visit_map<A: MapAccess<'t>>(self, map: A) -> Result<Party, A::Error> {
        Object::deserialize(MapAccessDeserializer::new(map)).map(|Object(choice)| Party(choice))
    }
}

/// What an action's conditions remember of the run that was saved.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ActionState {
    /// That of its `when`, `when_each` or `while`.
    pub trigger: Option<String>,
    /// That of its `if`.
    #[serde(rename = "if")]
    pub guard: Option<String>,
}

pub type Loops = List<List<Pair, { limits::SHAPES }>, { limits::SHAPES }>;

/// Outlines, or whether a body's closed chains serve as those.
pub enum Fill {
    Chains(bool),
    Loops(Loops),
}

impl<'t> Deserialize<'t> for Fill {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VisitorOf::<Self>::new())
    }
}

impl<'t> Visitor<'t> for VisitorOf<Fill> {
    type Value = Fill;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("true, or a list of loops of points")
    }

    fn visit_bool<E: Error>(self, is_on: bool) -> Result<Fill, E> {
        Ok(Fill::Chains(is_on))
    }

    fn visit_seq<A: SeqAccess<'t>>(self, list: A) -> Result<Fill, A::Error> {
        List::deserialize(SeqAccessDeserializer::new(list)).map(Fill::Loops)
    }
}
