//! Which bodies touch, and the events that follow from it.
//!
//! Engines report pairs of shapes; users hear of pairs of bodies, with exactly one end for each begin. As the
//! host keeps the set, a new engine's first report repeats no begin, and a removal always yields its end.

use enginebay_api::{BodyId, ShapeId, Touch};
use rustc_hash::FxHashMap;

use crate::bounds::distance_to;
use crate::keep::table;
use crate::slots::Slots;
use crate::world::ShapeOwner;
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

    /// Whether a pair that the engine has not reported has really parted. Engines look for contacts only around
    /// bodies that are awake, and they differ on how near is touching.
    fn is_refuted(&self, shapes: [ShapeId; 2], bodies: &Slots<BodyId, Body>) -> bool {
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
            && (self.meeting.sensor || gap(a, b).min(gap(b, a)) > WIDEST_TOUCH)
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
    /// The pairs that may still be doubted.
    doubts: Vec<[ShapeId; 2]>,
    /// Whether any pair may have lost a body, so that the next update must look at all.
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

    /// What a clone takes.
    pub fn bytes(&self) -> usize {
        table::<([ShapeId; 2], Pair)>(self.pairs.capacity())
            + table::<(Meeting, i32)>(self.meetings.capacity())
            + self.events.len() * size_of::<(Event, [BodyId; 2])>()
    }

    /// A body has been removed or disabled.
    pub fn note_departure(&mut self) {
        self.needs_review = true;
    }

    /// The engine has lost its contacts between the chosen bodies, and will report those that remain anew.
    pub fn doubt(&mut self, chosen: impl Fn([BodyId; 2]) -> bool) {
        for (&key, pair) in self.pairs.iter_mut().filter(|(_, pair)| !pair.doubted && chosen(pair.bodies)) {
            pair.doubted = true;
            self.doubts.push(key);
        }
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
            self.pairs.retain(|_, pair| {
                let stays = pair.bodies.into_iter().all(is_present);
                self.tally.extend((!stays).then_some(pair.tally(-1)));
                stays
            });
        }
        self.doubts.retain(|key| {
            let Some(&pair) = self.pairs.get(key).filter(|pair| pair.doubted) else { return false };
            let refuted = pair.is_refuted(*key, bodies);
            if refuted {
                self.pairs.remove(key);
                self.tally.push(pair.tally(-1));
            }
            !refuted
        });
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
