//! What the host runs beside the engine, as it is written.

use enginebay_world::{EventKind, MAX_POOLED};
use serde::Deserialize;

use super::value::Vocabulary;
use super::{Bits, Body, Hex, Keyword, List, NameOr, Object, Pair, Region, Seed, Whole};
use crate::limits;

#[derive(Deserialize)]
pub struct Chunks {
    pub size: Option<f64>,
    pub radius: Option<f64>,
    pub margin: Option<f64>,
    pub focus: Option<NameOr<Pair>>,
}

#[derive(Deserialize)]
pub struct Fluid {
    pub region: Option<Object<Region>>,
    pub density: Option<f64>,
    pub current: Option<Pair>,
    pub color: Option<Hex>,
}

#[derive(Deserialize)]
pub struct Drag {
    pub cd: Option<f64>,
    pub k: Option<f64>,
    pub forward: Option<f64>,
    pub lateral: Option<f64>,
    pub angular: Option<f64>,
    pub point: Option<Pair>,
}

/// A number of a pool's bodies.
pub type Pooled<const LEAST: i64> = Whole<LEAST, { MAX_POOLED as i64 }>;

#[derive(Deserialize)]
pub struct Emitter {
    pub name: Option<String>,
    pub body: Object<Body>,
    pub on: Option<String>,
    pub rate: Option<f64>,
    pub start: Option<f64>,
    pub stop: Option<f64>,
    pub spread: Option<Object<Spread>>,
    pub seed: Option<Seed>,
    pub overrides: Option<List<Object<Overrides>, { limits::OVERRIDES }>>,
    pub lifetime: Option<f64>,
    pub release_on_contact: Option<bool>,
    pub region: Option<Object<Region>>,
    pub prewarm: Option<Pooled<0>>,
    pub cap: Option<Pooled<1>>,
}

#[derive(Default, Deserialize)]
pub struct Spread {
    pub position: Option<Pair>,
    pub direction: Option<f64>,
    pub speed: Option<f64>,
    pub angle: Option<f64>,
    pub spin: Option<f64>,
}

/// How one spawn differs from its emitter's body.
#[derive(Deserialize)]
pub struct Overrides {
    pub position: Option<Pair>,
    pub angle: Option<f64>,
    pub velocity: Option<Pair>,
    pub spin: Option<f64>,
    pub color: Option<Hex>,
    pub mass: Option<f64>,
    pub gravity_scale: Option<f64>,
    pub friction: Option<f64>,
    pub restitution: Option<f64>,
    pub group: Option<Bits>,
    pub category: Option<Bits>,
    pub mask: Option<Bits>,
}

/// One name, or a list of them.
pub type Selection = NameOr<List<String, { limits::EFFECTS }>>;

inlining! {
    /// Things to do, in the order of these fields.
    Effects, taken by take_effects {
        push: Object<Push>,
        relocate as "move": Object<Move>,
        spawn: Object<Spawn>,
        remove: Selection,
        gravity: Pair,
        motor: Object<Drive>,
        release: Selection,
    }
    Action {
        pub at: Option<f64>,
        pub every: Option<f64>,
        pub until: Option<f64>,
        pub key: Option<String>,
        pub key_held: Option<String>,
        pub key_released: Option<String>,
        pub event: Option<Keyword<EventKind>>,
        pub a: Option<String>,
        pub b: Option<String>,
        pub once: Option<bool>,
        pub cooldown: Option<f64>,
        pub label: Option<String>,
        #[serde(rename = "do")]
        pub more: Option<List<Object<Effects>, { limits::LISTED_EFFECTS }>>,
    }
}

#[derive(Deserialize)]
pub struct Push {
    pub body: Selection,
    pub force: Option<Pair>,
    pub torque: Option<f64>,
    pub impulse: Option<Pair>,
    pub angular_impulse: Option<f64>,
    pub point: Option<Pair>,
    pub local: Option<bool>,
}

#[derive(Deserialize)]
pub struct Move {
    pub body: Selection,
    pub position: Option<Pair>,
    pub angle: Option<f64>,
    pub velocity: Option<Pair>,
    pub spin: Option<f64>,
}

#[derive(Deserialize)]
pub struct Spawn {
    pub emitter: String,
    pub count: Option<Pooled<1>>,
    pub overrides: Option<Object<Overrides>>,
}

#[derive(Deserialize)]
pub struct Drive {
    pub joint: Selection,
    pub speed: Option<f64>,
    pub max_force: Option<f64>,
}

impl Vocabulary for EventKind {
    const WORDS: &[(&str, Self)] = &[
        ("contact_begin", EventKind::ContactBegin),
        ("contact_end", EventKind::ContactEnd),
        ("sensor_begin", EventKind::SensorBegin),
        ("sensor_end", EventKind::SensorEnd),
    ];
}
