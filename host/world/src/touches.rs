//! Which bodies touch, and the events that follow from it.
//!
//! Engines report pairs of shapes; users hear of pairs of bodies, with exactly one end for each begin. As the
//! host keeps the set, a new engine's first report repeats no begin, and a removal always yields its end.

use enginebay_api::{BodyId, ShapeId, Touch};
use rustc_hash::FxHashMap;

use crate::slots::Slots;
use crate::world::ShapeOwner;
use crate::{Body, Serial};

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

/// Two bodies have begun or ceased to touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub kind: EventKind,
    /// The body with the sensor, or else the older body.
    pub a: Serial,
    pub b: Serial,
}

/// Two bodies, in the order that events give them, and how they meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Meeting {
    a: Serial,
    b: Serial,
    sensor: bool,
}

impl Meeting {
    fn event(self, begins: bool) -> Event {
        let kind = match (self.sensor, begins) {
            (false, true) => EventKind::ContactBegin,
            (false, false) => EventKind::ContactEnd,
            (true, true) => EventKind::SensorBegin,
            (true, false) => EventKind::SensorEnd,
        };
        Event { kind, a: self.a, b: self.b }
    }
}

/// Two shapes that touch.
#[derive(Clone, Copy, Debug)]
struct Pair {
    meeting: Meeting,
    /// In the meeting's order.
    bodies: [BodyId; 2],
    /// An earlier engine reported it, and this one has not yet.
    doubted: bool,
}

impl Pair {
    fn of(first: &ShapeOwner, second: &ShapeOwner) -> Pair {
        let in_order = (!first.sensor, first.serial) < (!second.sensor, second.serial);
        let (a, b) = if in_order { (first, second) } else { (second, first) };
        let meeting = Meeting { a: a.serial, b: b.serial, sensor: a.sensor };
        Pair { meeting, bodies: [a.body, b.body], doubted: false }
    }

    fn tally(&self, change: i32) -> (Meeting, i32, [BodyId; 2]) {
        (self.meeting, change, self.bodies)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Touches {
    pairs: FxHashMap<[ShapeId; 2], Pair>,
    /// How many pairs of shapes each meeting has.
    meetings: FxHashMap<Meeting, i32>,
    /// Whether any pair may be doubted, or may have lost a body, so that the next update must look at all.
    needs_review: bool,
    /// This tick's gains and losses of pairs.
    tally: Vec<(Meeting, i32, [BodyId; 2])>,
    events: Vec<Event>,
    /// The `a` and `b` of each event.
    event_bodies: Vec<[BodyId; 2]>,
}

impl Touches {
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn bodies_of_event(&self, place: usize) -> [BodyId; 2] {
        self.event_bodies[place]
    }

    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    /// A body has been removed or disabled.
    pub fn note_departure(&mut self) {
        self.needs_review = true;
    }

    /// The engine has lost its contacts between the chosen bodies, and will report those that remain anew.
    pub fn doubt(&mut self, chosen: impl Fn([BodyId; 2]) -> bool) {
        self.pairs.values_mut().for_each(|pair| pair.doubted |= chosen(pair.bodies));
        self.needs_review = true;
    }

    /// Takes a step's report. `bodies` must still be as they were before that step.
    pub fn update(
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
                let pair = Pair::of(a, b);
                if self.pairs.insert(key, pair).is_none() {
                    self.tally.push(pair.tally(1));
                }
            }
        }
        if std::mem::take(&mut self.needs_review) {
            // Engines look for contacts only around bodies that are awake, so doubt lasts while both sleep.
            let was_awake = |id| bodies.get(id).is_some_and(|body| !body.is_fixed() && !body.is_asleep());
            self.pairs.retain(|_, pair| {
                let refuted = pair.doubted && pair.bodies.into_iter().any(was_awake);
                let stays = !refuted && pair.bodies.into_iter().all(is_present);
                self.needs_review |= stays && pair.doubted;
                self.tally.extend((!stays).then_some(pair.tally(-1)));
                stays
            });
        }
        self.publish();
    }

    fn publish(&mut self) {
        self.events.clear();
        self.event_bodies.clear();
        self.tally.sort_unstable();
        for group in self.tally.chunk_by(|one, other| one.0 == other.0) {
            let (meeting, _, bodies) = group[0];
            let before = self.meetings.remove(&meeting).unwrap_or(0);
            let after = before + group.iter().map(|(_, change, _)| change).sum::<i32>();
            // A touch that began and ended within the tick gives both events.
            if before == 0 {
                self.events.push(meeting.event(true));
            }
            if after == 0 {
                self.events.push(meeting.event(false));
            } else {
                self.meetings.insert(meeting, after);
            }
            self.event_bodies.resize(self.events.len(), bodies);
        }
        self.tally.clear();
    }
}
