//! What the host runs beside the engine, as it is written.

use enginebay_world::{EventKind, MAX_POOLED};
use serde::Deserialize;

#[cfg(test)]
use super::schema::KeyName;
use super::value::Vocabulary;
use super::{
    ActionState, Bits, Body, CounterEffect, Counters, Hex, Keyword, List, NameOr, Object, Pair, Party,
    Region, Seed, Units, Walk, Whole,
};
use crate::limits;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Chunks {
    /// The side of a square chunk. Default: 16 m.
    pub size: Option<f64>,
    /// A chunk becomes active when any of it is this near to the focus. Default: twice the size.
    pub radius: Option<f64>,
    /// It stays active until it is this much farther. Default: half the size.
    pub margin: Option<f64>,
    /// "camera", which is the default, a body's name, or a point.
    pub focus: Option<NameOr<Pair>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fluid {
    /// By which a game finds it. No two fluids may share one.
    pub name: Option<String>,
    /// Default: everywhere.
    pub region: Option<Object<Region>>,
    /// kg/m². Default: 2.
    pub density: Option<f64>,
    /// Its velocity.
    pub current: Option<Pair>,
    /// "#rrggbb" or "#rgb". Default: that of water.
    pub color: Option<Hex>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Drag {
    /// The drag coefficient. Default: 1, or 0 beside `k`, `forward` or `lateral`.
    pub cd: Option<f64>,
    /// kg/m: a force of k v² against the velocity.
    pub k: Option<f64>,
    /// kg/m: like `k`, along the body's x axis.
    pub forward: Option<f64>,
    /// kg/m: like `k`, along the body's y axis.
    pub lateral: Option<f64>,
    /// kg m²: a torque of this times the square of the spin in radians a second. Default: from `cd`.
    pub angular: Option<f64>,
    /// Where the drag acts, in the body's frame. Default: the centre of mass.
    pub point: Option<Pair>,
}

/// A number of a pool's bodies.
pub type Pooled<const LEAST: i64> = Whole<LEAST, { MAX_POOLED as i64 }>;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Emitter {
    /// For actions; every spawn has it.
    pub name: Option<String>,
    /// What it spawns: a body with no name, which may have any generator but `scatter`.
    pub body: Object<Body>,
    /// A body that carries the emitter. `body` is then in its frame.
    pub on: Option<String>,
    /// Emissions a second. At 0, the default, only actions spawn.
    pub rate: Option<f64>,
    /// The time from which the rate applies.
    pub start: Option<f64>,
    /// The time at which it ceases to.
    pub stop: Option<f64>,
    /// How far each spawn may differ, either way and at random.
    pub spread: Option<Object<Spread>>,
    /// The same seed gives the same spread.
    pub seed: Option<Seed>,
    /// Emissions take these in turn.
    pub overrides: Option<List<Object<Overrides>, { limits::OVERRIDES }>>,
    /// Seconds until a spawn is released. Default: for ever.
    pub lifetime: Option<f64>,
    /// Releases a spawn when it touches anything solid but itself or its carrier.
    pub release_on_contact: Option<bool>,
    /// Releases a spawn whose centre is outside.
    pub region: Option<Object<Region>>,
    /// How many spawns the pool has room for at the start.
    pub prewarm: Option<Pooled<0>>,
    /// How many it may grow to. Default: 1,000, or `prewarm` if that is more.
    pub cap: Option<Pooled<1>>,
    /// Those of this entry but for its `state`, as saving writes them for an included emitter. Default: the scene's.
    pub units: Option<Object<Units>>,
    /// How far it has got, as saving a running scene writes it.
    pub state: Option<Object<EmitterState>>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Spread {
    /// Along x and along y.
    pub position: Option<Pair>,
    /// Degrees: turns the velocity, and the body with it.
    pub direction: Option<f64>,
    /// Adds to the speed.
    pub speed: Option<f64>,
    /// Degrees: turns the body alone.
    pub angle: Option<f64>,
    /// Degrees a second.
    pub spin: Option<f64>,
}

inlining! {
    /// How one spawn differs from its emitter's body.
    Overrides, taken by take_overrides {
        /// In place of the body's.
        position: Pair,
        /// Degrees.
        angle: f64,
        /// In place of the body's.
        velocity: Pair,
        /// Degrees a second.
        spin: f64,
        /// "#rrggbb" or "#rgb".
        color: Hex,
        /// kg. In `overrides`, that of the whole spawn.
        mass: f64,
        /// Multiplies gravity for this spawn.
        gravity_scale: f64,
        /// Of each of its shapes.
        friction: f64,
        /// Of each of its shapes.
        restitution: f64,
        /// Of each of its shapes.
        group: Bits,
        /// Of each of its shapes.
        category: Bits,
        /// Of each of its shapes.
        mask: Bits,
    }
    LiveBody {
        /// Whether it is asleep.
        pub asleep: Option<bool>,
        /// The values of its counters.
        pub counters: Option<Counters>,
    }
}

/// How many times something has happened. JSON's numbers are exact up to here.
pub type Times = Whole<0, { 1 << 53 }>;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EmitterState {
    /// The seconds that have passed for the emitter. Its `start` and `stop` count from that long ago.
    pub time: Option<f64>,
    /// How many it has made, which decides whose turn it is in `overrides`.
    pub emissions: Option<Times>,
    /// How many spawns it has made, which decides the next one's spread.
    pub spawned: Option<Times>,
    /// Its carrier is gone, so it spawns no more.
    pub ended: Option<bool>,
    /// The spawns that are there at the start, oldest first.
    pub live: Option<List<Object<LiveSpawn>, { MAX_POOLED as usize }>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LiveSpawn {
    /// The seconds that it has left. Default: the emitter's `lifetime`.
    pub lifetime: Option<f64>,
    /// Where in the world it was spawned.
    pub position: Option<Pair>,
    /// The degrees at which it was spawned.
    pub angle: Option<f64>,
    /// How each of its bodies is now, in the world's frame. Default: at rest, as it was spawned.
    pub bodies: Option<List<Object<LiveBody>, { MAX_POOLED as usize }>>,
    /// The joints that it has lost, counted from 0.
    pub broken: Option<List<Whole<0, { limits::JOINTS as i64 }>, { limits::JOINTS }>>,
}

/// One name, or a list of them.
pub type Selection = NameOr<List<String, { limits::EFFECTS }>>;

inlining! {
    /// Things to do, in the order of these fields.
    Effects, taken by take_effects {
        /// Applies a force for one tick, or an impulse.
        push: Object<Push>,
        /// Sets a body's place or velocity.
        relocate as "move": Object<Move>,
        /// Has characters walk for one tick.
        walk: Object<Walk>,
        /// Has characters jump, if they are on the ground.
        jump: Selection,
        /// Has characters drop through the one-way shapes that they stand on.
        drop: Selection,
        /// Makes an emitter emit.
        spawn: Object<Spawn>,
        /// Sets a counter.
        set: Object<CounterEffect>,
        /// Adds to a counter.
        add: Object<CounterEffect>,
        /// Pushes what lies around a point away from it.
        explode: Object<Explode>,
        /// Removes bodies, with their joints.
        remove: Selection,
        /// Sets the gravity.
        gravity: Pair,
        /// Sets the motors of joints.
        motor: Object<Drive>,
        /// Moves the targets of motor joints.
        target: Object<TargetEffect>,
        /// Sets the speed of belts.
        belt: Object<BeltEffect>,
        /// Removes joints.
        release: Selection,
    }
    Action {
        /// The time at which it happens.
        pub at: Option<f64>,
        /// Seconds after which it happens again.
        pub every: Option<f64>,
        /// The time from which it no longer does. Without `every`, it happens each tick until then.
        pub until: Option<f64>,
        /// When this key goes down: left, right, up, down, or a letter but f, n and r.
        #[cfg_attr(test, schemars(with = "Option<KeyName>"))]
        pub key: Option<String>,
        /// Each tick while this key is down.
        #[cfg_attr(test, schemars(with = "Option<KeyName>"))]
        pub key_held: Option<String>,
        /// When this key goes up.
        #[cfg_attr(test, schemars(with = "Option<KeyName>"))]
        pub key_released: Option<String>,
        /// For each such event between `a` and `b`.
        pub event: Option<Keyword<EventKind>>,
        /// A body, a generator's entry, an emitter, a list of those, or a choice by `data`. Effects call it "self".
        pub a: Option<Party>,
        /// The same for the other side, which effects call "other". Default: anything.
        pub b: Option<Party>,
        /// N s: a `contact_begin` with a weaker blow does not count.
        pub min_impulse: Option<f64>,
        /// Each time that this condition begins to hold: "y hero < -10".
        pub when: Option<String>,
        /// The same for each body of its first comparison, which effects call "self": "counter health crate <= 0".
        pub when_each: Option<String>,
        /// Each tick while this condition holds.
        #[serde(rename = "while")]
        pub during: Option<String>,
        /// It happens only if this condition holds at that moment.
        #[serde(rename = "if")]
        pub guard: Option<String>,
        /// What its conditions remember, as saving a running scene writes it.
        pub state: Option<Object<ActionState>>,
        /// It happens only the first time.
        pub once: Option<bool>,
        /// Seconds for which it does not happen again.
        pub cooldown: Option<f64>,
        /// A word or two that the window shows beside a key.
        pub label: Option<String>,
        /// More effects, in this order.
        #[serde(rename = "do")]
        pub more: Option<List<Object<Effects>, { limits::LISTED_EFFECTS }>>,
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Push {
    /// A name, a list of names, "self" or "other".
    pub body: Selection,
    /// N.
    pub force: Option<Pair>,
    /// N m.
    pub torque: Option<f64>,
    /// N s.
    pub impulse: Option<Pair>,
    /// N m s.
    pub angular_impulse: Option<f64>,
    /// Where it acts, in the body's frame. Default: the centre of mass.
    pub point: Option<Pair>,
    /// Whether the push turns with the body.
    pub local: Option<bool>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Move {
    /// A name, a list of names, "self" or "other".
    pub body: Selection,
    /// Of its origin.
    pub position: Option<Pair>,
    /// Degrees.
    pub angle: Option<f64>,
    /// A body's name, "self" or "other": it goes to that body's origin, plus any `position`.
    pub at: Option<String>,
    /// Of its centre of mass.
    pub velocity: Option<Pair>,
    /// Sets its velocity along x alone.
    pub vx: Option<f64>,
    /// Sets its velocity along y alone.
    pub vy: Option<f64>,
    /// Degrees a second.
    pub spin: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Spawn {
    /// An emitter's name.
    pub emitter: String,
    /// How many emissions. Default: 1.
    pub count: Option<Pooled<1>>,
    /// A body's name, "self" or "other": the spawns' position counts from that body's origin.
    pub at: Option<String>,
    /// Wins over the emitter's own.
    pub overrides: Option<Object<Overrides>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TargetEffect {
    /// A joint of the kind `motor`, or a list of them.
    pub joint: Selection,
    /// Where it drives `b`, in the frame of `a`.
    pub position: Option<Pair>,
    /// Degrees, relative to `a`.
    pub angle: Option<f64>,
    /// Moves the target at this velocity for one tick.
    pub velocity: Option<Pair>,
    /// Turns the target at so many degrees a second for one tick.
    pub spin: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct BeltEffect {
    /// A body, or a list of them. Of one that has belts, only those shapes change.
    pub body: Selection,
    /// Its `surface_speed` from now on.
    pub speed: f64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Explode {
    /// Its middle. With `at`, from that body's origin, and by default there.
    pub position: Option<Pair>,
    /// A body's name, "self" or "other".
    pub at: Option<String>,
    /// It reaches the bodies that have any part this near.
    pub radius: f64,
    /// N s for a body at its middle, falling evenly to 0 at the radius. A negative one pulls.
    pub impulse: f64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Drive {
    /// A name, or a list of names.
    pub joint: Selection,
    /// In the joint's units. Default: 0.
    pub speed: Option<f64>,
    /// At 0 the joint runs free. Default: the joint's own.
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
