//! Which bodies touch, and the events that follow from it.
//!
//! Engines report pairs of shapes; users hear of pairs of bodies, with exactly one end for each begin. As the
//! host keeps the set, a new engine's first report repeats no begin, and a removal always yields its end.

use std::sync::Arc;

use enginebay_api::{BodyId, ShapeId, Touch, Vec2};
use rustc_hash::FxHashMap;

use crate::core::ShapeOwner;
use crate::core::bounds::distance_to;
use crate::core::footprint::table;
use crate::core::slots::Slots;
use crate::{Body, Serial};

/// Metres: no bundled engine counts shapes that are farther apart than this as touching.
const WIDEST_TOUCH: f32 = 0.025;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    ContactBegin,
    ContactEnd,
    SensorBegin,
    SensorEnd,
}

impl EventKind {
    /// The name in JSON output.
    pub fn name(self) -> &'static str {
        match self {
            EventKind::ContactBegin => "contact_begin",
            EventKind::ContactEnd => "contact_end",
            EventKind::SensorBegin => "sensor_begin",
            EventKind::SensorEnd => "sensor_end",
        }
    }
}

/// How hard two bodies met.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blow {
    pub position: Vec2,
    /// A unit vector from `a` toward `b`.
    pub normal: Vec2,
    /// Metres a second at which they approached along the normal.
    pub speed: f32,
    /// Newton-seconds along the normal, over the whole blow.
    pub impulse: f32,
}

/// Two bodies have begun or ceased to touch.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub kind: EventKind,
    /// The body with the sensor, or else the older body.
    pub a: Serial,
    pub b: Serial,
    /// Those that `a` and `b` had when they met, which may be stale by now.
    pub ids: [BodyId; 2],
    /// Of `a` and `b`, also if they have been removed.
    pub names: [Option<Arc<str>>; 2],
    /// Every [`ContactBegin`](EventKind::ContactBegin) has one.
    pub blow: Option<Blow>,
}

impl Event {
    /// Of its blow, or zero.
    pub fn impulse(&self) -> f32 {
        self.blow.map_or(0.0, |blow| blow.impulse)
    }
}

/// Two bodies, in the order that events give them, and how they meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct BodyPair {
    a: Serial,
    b: Serial,
    sensor: bool,
}

impl BodyPair {
    fn event_kind(self, begins: bool) -> EventKind {
        match (self.sensor, begins) {
            (false, true) => EventKind::ContactBegin,
            (false, false) => EventKind::ContactEnd,
            (true, true) => EventKind::SensorBegin,
            (true, false) => EventKind::SensorEnd,
        }
    }
}

/// Two shapes that touch.
#[derive(Clone, Copy, Debug)]
struct ShapePair {
    body_pair: BodyPair,
    /// In the order of `body_pair`.
    bodies: [BodyId; 2],
    /// An earlier engine reported it, and this one has not yet.
    unconfirmed: bool,
}

impl ShapePair {
    fn of(first: &ShapeOwner, second: &ShapeOwner) -> ShapePair {
        let in_order = (!first.sensor, first.serial) < (!second.sensor, second.serial);
        let (a, b) = if in_order { (first, second) } else { (second, first) };
        let body_pair = BodyPair { a: a.serial, b: b.serial, sensor: a.sensor };
        ShapePair { body_pair, bodies: [a.body, b.body], unconfirmed: false }
    }

    /// Whether a pair that the engine has not reported has really parted. Engines look for contacts only around
    /// bodies that are awake, and they differ on how near is touching.
    fn has_parted(&self, shapes: [ShapeId; 2], bodies: &Slots<BodyId, Body>) -> bool {
        let [Some(a), Some(b)] = self.bodies.map(|id| bodies.get(id)) else { return true };
        let gap = |from: &Body, to: &Body| {
            let [own, other] =
                [from, to].map(|body| body.shapes.iter().find(|shape| shapes.contains(&shape.id)));
            let seen = |&vertex| {
                to.rotation().undo(from.state.position - to.state.position + from.rotation().apply(vertex))
            };
            let gaps = own.zip(other).into_iter().flat_map(|(own, other)| {
                own.core().iter().map(move |vertex| distance_to(other, seen(vertex)) - own.radius)
            });
            gaps.fold(f32::INFINITY, f32::min)
        };
        [a, b].iter().any(|body| !body.is_fixed() && !body.is_asleep())
            && (self.body_pair.sensor || gap(a, b).min(gap(b, a)) > WIDEST_TOUCH)
    }

    fn tally(&self, change: i32) -> (BodyPair, i32, [BodyId; 2]) {
        (self.body_pair, change, self.bodies)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Touches {
    pairs: FxHashMap<[ShapeId; 2], ShapePair>,
    /// How many pairs of shapes each pair of bodies has.
    body_pairs: FxHashMap<BodyPair, i32>,
    /// The pairs that may still be unconfirmed.
    unconfirmed: Vec<[ShapeId; 2]>,
    /// Whether any pair may have lost a body, so that the next update must look at all.
    has_departures: bool,
    /// This tick's gains and losses of pairs.
    tally: Vec<(BodyPair, i32, [BodyId; 2])>,
    events: Vec<Event>,
    /// Of the bodies that have been removed since the last update, for the ends of their touches.
    removed_names: FxHashMap<Serial, Arc<str>>,
}

impl Touches {
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    pub fn body_pairs(&self, sensor: bool) -> impl Iterator<Item = [Serial; 2]> {
        self.body_pairs.keys().filter(move |pair| pair.sensor == sensor).map(|pair| [pair.a, pair.b])
    }

    /// What a clone takes.
    pub fn bytes(&self) -> usize {
        table::<([ShapeId; 2], ShapePair)>(self.pairs.capacity())
            + table::<(BodyPair, i32)>(self.body_pairs.capacity())
            + self.events.len() * size_of::<Event>()
    }

    /// A body has been removed or disabled.
    pub fn note_departure(&mut self) {
        self.has_departures = true;
    }

    pub fn keep_name(&mut self, removed: Serial, name: &Arc<str>) {
        if !self.pairs.is_empty() {
            self.removed_names.insert(removed, Arc::clone(name));
        }
    }

    /// The engine has lost its contacts between the chosen bodies, and will report those that remain anew.
    pub fn await_confirmation(&mut self, chosen: impl Fn([BodyId; 2]) -> bool) {
        for (&key, pair) in self.pairs.iter_mut().filter(|(_, pair)| !pair.unconfirmed && chosen(pair.bodies))
        {
            pair.unconfirmed = true;
            self.unconfirmed.push(key);
        }
    }

    /// Takes a step's report. `bodies` must still be as they were before that step.
    pub(super) fn update(
        &mut self,
        report: &[Touch],
        bodies: &Slots<BodyId, Body>,
        shapes: &Slots<ShapeId, ShapeOwner>,
    ) {
        let is_present = |id| bodies.get(id).is_some_and(|body: &Body| body.properties.enabled.is_on());
        for touch in report {
            let key = [touch.a.min(touch.b), touch.a.max(touch.b)];
            if !touch.begins.is_on() {
                self.tally.extend(self.pairs.remove(&key).map(|pair| pair.tally(-1)));
            } else if let (Some(a), Some(b)) = (shapes.get(touch.a), shapes.get(touch.b))
                && a.body != b.body
                && is_present(a.body)
                && is_present(b.body)
            {
                let pair = ShapePair::of(a, b);
                if self.pairs.insert(key, pair).is_none() {
                    self.tally.push(pair.tally(1));
                }
            }
        }
        if std::mem::take(&mut self.has_departures) {
            self.pairs.retain(|_, pair| {
                let stays = pair.bodies.into_iter().all(is_present);
                self.tally.extend((!stays).then_some(pair.tally(-1)));
                stays
            });
        }
        self.unconfirmed.retain(|key| {
            let Some(&pair) = self.pairs.get(key).filter(|pair| pair.unconfirmed) else { return false };
            let has_parted = pair.has_parted(*key, bodies);
            if has_parted {
                self.pairs.remove(key);
                self.tally.push(pair.tally(-1));
            }
            !has_parted
        });
        self.publish(bodies);
    }

    fn publish(&mut self, bodies: &Slots<BodyId, Body>) {
        self.events.clear();
        self.tally.sort_unstable();
        for group in self.tally.chunk_by(|one, other| one.0 == other.0) {
            let (body_pair @ BodyPair { a, b, .. }, _, ids) = group[0];
            let name = |id, serial| match bodies.get(id) {
                Some(body) => body.name.clone(),
                None => self.removed_names.get(&serial).cloned(),
            };
            let event = |begins| Event {
                kind: body_pair.event_kind(begins),
                a,
                b,
                ids,
                names: [name(ids[0], a), name(ids[1], b)],
                blow: None,
            };
            let before = self.body_pairs.remove(&body_pair).unwrap_or(0);
            let after = before + group.iter().map(|(_, change, _)| change).sum::<i32>();
            // A touch that began and ended within the tick gives both events.
            if before == 0 {
                self.events.push(event(true));
            }
            if after == 0 {
                self.events.push(event(false));
            } else {
                self.body_pairs.insert(body_pair, after);
            }
        }
        self.tally.clear();
        self.removed_names.clear();
    }
}
