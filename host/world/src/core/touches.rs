//! Which bodies touch, and the events that follow from it.
//!
//! Engines report pairs of shapes; users hear of pairs of bodies, with exactly one end for each begin. As the
//! host keeps the set, a new engine's first report repeats no begin, and a removal always yields its end.
//!
//! Shapes of one body that have different data count apart, so that stepping from its ground onto its lava is an event.

use std::hint::black_box;
use std::sync::Arc;

use enginebay_api::copy_on_write::CopyOnWrite;
use enginebay_api::{BodyId, ShapeId, Touch};
use rustc_hash::FxHashMap;

use crate::core::ShapeOwner;
use crate::core::annotations::Annotations;
use crate::core::blows::Beginning;
use crate::core::footprint::table;
use crate::core::slots::{BodySlots, Slots};
use crate::in_place::clone_in_place;
use crate::{Blow, Body, Convex, Data, Serial, ShellSort};

/// Metres: no bundled engine counts shapes that are farther apart than this as touching.
pub(super) const WIDEST_TOUCH: f32 = 0.025;

/// Lists of a tick's events start with room for this many, so that a rare busy tick in a small world allocates nothing.
pub const EVENT_ROOM: usize = 64;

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
    /// Every [`ContactBegin`](EventKind::ContactBegin) has one in a world [with events](crate::World::with_events), and
    /// in one whose actions or quantities use blows.
    pub blow: Option<Blow>,
    /// Of `a` and `b`, likewise.
    pub data: [Option<Data>; 2],
    /// Of their shapes that met or parted.
    pub shape_data: [Option<Data>; 2],
    /// Its answers to [`concerns`](Self::concerns), for each of [`COARSER`].
    is_outermost: [bool; 3],
    /// It only tells of a touch that had begun in the run from which the scene was saved.
    is_inherited: bool,
}

/// The ways to look at a pair with the shapes of only one body told apart, or of neither.
const COARSER: [[bool; 2]; 3] = [[false, false], [true, false], [false, true]];

impl Event {
    /// Of its blow, or zero.
    pub fn impulse(&self) -> f32 {
        self.blow.map_or(0.0, |blow| blow.impulse)
    }

    /// Whether the two bodies did not touch at all before it, or do not after it. Other events come from data on shapes,
    /// and from the start of a saved scene.
    pub fn is_of_bodies(&self) -> bool {
        self.concerns([false; 2])
    }

    /// Whether it is an event to one who tells only the shapes of these of its two sides apart.
    pub(crate) fn concerns(&self, by_shape: [bool; 2]) -> bool {
        !self.is_inherited
            && COARSER.iter().position(|&it| it == by_shape).is_none_or(|place| self.is_outermost[place])
    }

    /// The place of the first contact that two bodies began, among a tick's events.
    pub(super) fn beginning(events: &[Event], [a, b]: [Serial; 2]) -> Option<usize> {
        let pair = (a.min(b), a.max(b));
        let first = events.partition_point(|it| (it.a, it.b) < pair);
        let mut own = events[first..].iter().take_while(|it| (it.a, it.b) == pair);
        Some(first + own.position(|it| it.kind == EventKind::ContactBegin)?)
    }
}

/// Two bodies, in the order that events give them, and how they meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct BodyPair {
    a: Serial,
    b: Serial,
    sensor: bool,
    /// Of the data of the shapes that meet.
    labels: [Option<u32>; 2],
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
    /// An earlier engine reported it and this one has not yet, or this one has ended it under a character's feet.
    unconfirmed: bool,
    /// Neither body has another shape, so the pair needs no count in `body_pairs`.
    is_alone: bool,
    /// The low bits of the number of the update that added it.
    since: u32,
}

/// A pair of shapes that an update has added or removed.
#[derive(Clone, Copy, Debug)]
struct Change {
    pair: ShapePair,
    begins: bool,
}

impl ShapePair {
    fn of(first: &ShapeOwner, second: &ShapeOwner, since: u32) -> ShapePair {
        let in_order = (!first.sensor, first.serial) < (!second.sensor, second.serial);
        let (a, b) = if in_order { (first, second) } else { (second, first) };
        let body_pair = BodyPair { a: a.serial, b: b.serial, sensor: a.sensor, labels: [a.label, b.label] };
        ShapePair {
            body_pair,
            bodies: [a.body, b.body],
            unconfirmed: false,
            is_alone: a.is_alone && b.is_alone,
            since,
        }
    }

    /// Whether a pair that the engine has not reported has really parted. Engines look for contacts only around
    /// bodies that are awake, and they differ on how near is touching.
    fn has_parted(&self, shapes: [ShapeId; 2], bodies: &BodySlots) -> bool {
        let [Some(a), Some(b)] = self.bodies.map(|id| bodies.get(id)) else { return true };
        let placed =
            |body: &Body| Some(Convex::of(body, body.shapes.iter().find(|it| shapes.contains(&it.id))?));
        let is_apart =
            || placed(a).zip(placed(b)).is_none_or(|(a, b)| a.separation(&b).distance > WIDEST_TOUCH);
        [a, b].iter().any(|body| !body.is_fixed() && !body.is_asleep())
            && (self.body_pair.sensor || is_apart())
    }

    fn is_underfoot(&self, bodies: &BodySlots) -> bool {
        let [a, b] = self.bodies;
        let stands = |(one, other)| bodies.get(one).is_some_and(|it: &Body| it.stands_on(other));
        !self.body_pair.sensor && [(a, b), (b, a)].into_iter().any(stands)
    }

    fn ended(self) -> Change {
        Change { pair: self, begins: false }
    }
}

/// What an event tells of a body.
type Identity = (Option<Arc<str>>, Option<Arc<Annotations>>);

#[derive(Debug, Default)]
pub(crate) struct Touches {
    pairs: CopyOnWrite<FxHashMap<[ShapeId; 2], ShapePair>>,
    /// How many pairs of shapes each pair of bodies has, but for those that are [alone](ShapePair::is_alone).
    body_pairs: CopyOnWrite<FxHashMap<BodyPair, i32>>,
    /// How many of the `body_pairs` with labels there are, in each of the [`COARSER`] ways to look at them.
    labelled_pairs: FxHashMap<(BodyPair, [bool; 2]), u32>,
    /// The bodies that were touching when the scene was saved, and may not have been reported since. In order.
    inherited: Vec<[Serial; 2]>,
    /// The pairs that may still be unconfirmed.
    unconfirmed: Vec<[ShapeId; 2]>,
    /// Whether any pair may have lost a body, so that the next update must look at all.
    has_departures: bool,
    /// This tick's gains and losses of pairs.
    tally: Vec<Change>,
    /// Scratch: the places of those, under the serials of their bodies.
    order: Vec<(u128, u32)>,
    updates: u32,
    events: Vec<Event>,
    /// The places of this tick's events whose pairs have labels.
    labelled_events: Vec<(usize, BodyPair)>,
    /// The pairs that began a contact in this tick, in order, with the places of their events.
    begun: Vec<(BodyPair, usize)>,
    /// Of the bodies that have been removed since the last update, for the ends of their touches.
    removed_names: FxHashMap<Serial, Identity>,
}

clone_in_place! { Touches {
    pairs, body_pairs, labelled_pairs, inherited, unconfirmed, has_departures, tally, order, updates, events, labelled_events,
    begun, removed_names
}}

impl Touches {
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Leaves an event's blow its place and its normal.
    pub fn cancel_blow(&mut self, event: usize) {
        self.events[event].blow.iter_mut().for_each(|blow| (blow.speed, blow.impulse) = (0.0, 0.0));
    }

    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    pub fn body_pairs(&self, sensor: bool) -> impl Iterator<Item = [Serial; 2]> {
        let alone = self.pairs.values().filter(|pair| pair.is_alone).map(|pair| &pair.body_pair);
        let plain = self.body_pairs.keys().chain(alone).filter(|pair| pair.labels == [None; 2]);
        let labelled = self.labelled_pairs.keys().filter(|it| it.1 == [false; 2]).map(|it| &it.0);
        plain.chain(labelled).filter(move |pair| pair.sensor == sensor).map(|pair| [pair.a, pair.b])
    }

    /// What a clone takes.
    pub fn bytes(&self) -> usize {
        table::<([ShapeId; 2], ShapePair)>(self.pairs.capacity())
            + table::<(BodyPair, i32)>(self.body_pairs.capacity())
            + self.events.len() * size_of::<Event>()
    }

    pub fn inherited(&self) -> &[[Serial; 2]] {
        &self.inherited
    }

    pub fn inherit(&mut self, pairs: impl Iterator<Item = [Serial; 2]>) {
        self.inherited = pairs.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        self.inherited.shell_sort();
    }

    /// Engines report what touches in the first step in which one of the two is awake, and later begins are new.
    #[inline]
    fn forget_inherited(&mut self, bodies: &BodySlots) {
        if self.inherited.is_empty() {
            return;
        }
        let awake = bodies.values().filter(|body| !body.is_fixed() && !body.is_asleep());
        let awake = rustc_hash::FxHashSet::from_iter(awake.map(Body::serial));
        self.inherited.retain(|pair| !pair.iter().any(|serial| awake.contains(serial)));
    }

    /// A body has been removed or disabled.
    pub fn note_departure(&mut self) {
        self.has_departures = true;
    }

    pub fn keep_name(&mut self, removed: &Body) {
        if !self.pairs.is_empty() && (removed.name.is_some() || removed.annotations.is_some()) {
            self.removed_names.insert(removed.serial, (removed.name.clone(), removed.annotations.clone()));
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
    #[inline]
    pub(super) fn update(
        &mut self,
        report: &[Touch],
        bodies: &BodySlots,
        shapes: &Slots<ShapeId, ShapeOwner>,
    ) {
        self.events.clear();
        self.begun.clear();
        let has_departures = std::mem::take(&mut self.has_departures) && !self.pairs.is_empty();
        if has_departures || !report.is_empty() || !self.unconfirmed.is_empty() {
            self.take_report(report, has_departures, bodies, shapes);
            self.publish(bodies);
        }
        self.forget_inherited(bodies);
    }

    fn take_report(
        &mut self,
        report: &[Touch],
        has_departures: bool,
        bodies: &BodySlots,
        shapes: &Slots<ShapeId, ShapeOwner>,
    ) {
        let is_present = |id| bodies.get(id).is_some_and(|body: &Body| body.properties.enabled.is_on());
        self.make_room();
        self.updates = self.updates.wrapping_add(1);
        if !report.is_empty() {
            let pairs = &mut *self.pairs;
            // These loops are short, so that they wait for many shapes' and bodies' memory at once.
            let owners = || report.iter().flat_map(|it| [it.a, it.b]).filter_map(|id| shapes.get(id));
            black_box(owners().count());
            black_box(
                owners()
                    .filter_map(|it| bodies.get(it.body))
                    .fold(0, |all, it| all | it.stamp | it.properties.enabled.0),
            );
            for touch in report {
                let key = [touch.a.min(touch.b), touch.a.max(touch.b)];
                if !touch.begins.is_on() {
                    let Some(pair) = pairs.remove(&key) else { continue };
                    // The engine lets a character leave the ground at a crest, but the host keeps it there.
                    if pair.is_underfoot(bodies) {
                        pairs.insert(key, ShapePair { unconfirmed: true, ..pair });
                        self.unconfirmed.extend((!pair.unconfirmed).then_some(key));
                    } else {
                        self.tally.push(pair.ended());
                    }
                } else if let (Some(a), Some(b)) = (shapes.get(touch.a), shapes.get(touch.b))
                    && a.body != b.body
                    && is_present(a.body)
                    && is_present(b.body)
                {
                    let pair = ShapePair::of(a, b, self.updates);
                    let known = pairs.entry(key).and_modify(|it| *it = ShapePair { since: it.since, ..pair });
                    known.or_insert_with(|| self.tally.push_mut(Change { pair, begins: true }).pair);
                }
            }
        }
        if has_departures {
            self.pairs.retain(|_, pair| {
                let stays = pair.bodies.into_iter().all(is_present);
                self.tally.extend((!stays).then_some(pair.ended()));
                stays
            });
        }
        self.unconfirmed.retain(|key| {
            let Some(&pair) = self.pairs.get(key).filter(|pair| pair.unconfirmed) else { return false };
            let has_parted = pair.has_parted(*key, bodies);
            if has_parted {
                self.pairs.remove(key);
                self.tally.push(pair.ended());
            }
            !has_parted
        });
    }

    /// After [`update`](Self::update): lists the touches of that report which began contacts, and returns the events.
    pub(super) fn beginnings(
        &mut self,
        report: &[Touch],
        shapes: &Slots<ShapeId, ShapeOwner>,
        beginnings: &mut Vec<Beginning>,
    ) -> &mut [Event] {
        beginnings.reserve(EVENT_ROOM);
        beginnings.extend(report.iter().filter(|touch| touch.begins.is_on()).filter_map(|touch| {
            let (a, b) = (shapes.get(touch.a)?, shapes.get(touch.b)?);
            let place = self.begun.binary_search_by_key(&ShapePair::of(a, b, 0).body_pair, |it| it.0).ok()?;
            let shapes = if a.serial < b.serial { [touch.a, touch.b] } else { [touch.b, touch.a] };
            Some(Beginning { event: self.begun[place].1, shapes })
        }));
        beginnings.shell_sort_by_key(|it| (it.event, it.shapes));
        &mut self.events
    }

    fn make_room(&mut self) {
        self.tally.reserve(EVENT_ROOM);
        self.order.reserve(EVENT_ROOM);
        self.events.reserve(EVENT_ROOM.saturating_sub(self.events.len()));
        self.begun.reserve(EVENT_ROOM.saturating_sub(self.begun.len()));
    }

    fn publish(&mut self, bodies: &BodySlots) {
        let (tally, order) = (&self.tally, &mut self.order);
        let serials = |BodyPair { a, b, .. }| u128::from(a.0) << 64 | u128::from(b.0);
        order.extend((0..).zip(tally).map(|(place, change)| (serials(change.pair.body_pair), place)));
        order.sort_unstable_by_key(|it| it.0);
        let change = |it: &(u128, u32)| &tally[it.1 as usize];
        for same in order.chunk_by_mut(|one, other| one.0 == other.0) {
            same.shell_sort_by_key(|it| {
                (change(it).pair.body_pair, change(it).begins, change(it).pair.bodies)
            });
        }
        for group in order.chunk_by(|one, other| change(one).pair.body_pair == change(other).pair.body_pair) {
            let ShapePair { body_pair: body_pair @ BodyPair { a, b, .. }, bodies: ids, is_alone, .. } =
                change(&group[0]).pair;
            let sides = [(ids[0], a), (ids[1], b)].map(|(id, serial)| match bodies.get(id) {
                Some(body) => (body.name.as_ref(), body.annotations.as_ref()),
                None => {
                    self.removed_names.get(&serial).map_or((None, None), |it| (it.0.as_ref(), it.1.as_ref()))
                }
            });
            let event = |begins| Event {
                kind: body_pair.event_kind(begins),
                a,
                b,
                ids,
                names: sides.map(|(name, _)| name.cloned()),
                data: sides.map(|(_, annotations)| annotations?.data.clone()),
                shape_data: [0, 1].map(|side| sides[side].1?.labelled(body_pair.labels[side]?).cloned()),
                is_outermost: [true; 3],
                is_inherited: begins && self.inherited.binary_search(&[a.min(b), a.max(b)]).is_ok(),
                blow: None,
            };
            let before = match is_alone {
                true => group.iter().any(|it| change(it).pair.since != self.updates).into(),
                false => self.body_pairs.remove(&body_pair).unwrap_or(0),
            };
            let after = before + group.iter().map(|it| if change(it).begins { 1 } else { -1 }).sum::<i32>();
            let first = self.events.len();
            // A touch that began and ended within the tick gives both events.
            if before == 0 {
                self.begun.extend((!body_pair.sensor).then_some((body_pair, self.events.len())));
                self.events.push(event(true));
            }
            if after == 0 {
                self.events.push(event(false));
            } else if !is_alone {
                self.body_pairs.insert(body_pair, after);
            }
            if body_pair.labels != [None; 2] {
                self.labelled_events.extend((first..self.events.len()).map(|place| (place, body_pair)));
            }
        }
        self.find_outermost();
        self.tally.clear();
        self.order.clear();
        self.removed_names.clear();
    }

    /// Counts the begins first, so that a body which passes from one shape to the next within a tick never lets go.
    fn find_outermost(&mut self) {
        for begins in [true, false] {
            for &(place, pair) in &self.labelled_events {
                let event = &mut self.events[place];
                if event.kind != pair.event_kind(begins) {
                    continue;
                }
                for (by_shape, is_outermost) in COARSER.into_iter().zip(&mut event.is_outermost) {
                    let labels = [0, 1].map(|side| pair.labels[side].filter(|_| by_shape[side]));
                    let key = (BodyPair { labels, ..pair }, by_shape);
                    let count = self.labelled_pairs.entry(key).or_default();
                    *count = if begins { *count + 1 } else { *count - 1 };
                    *is_outermost = *count == u32::from(begins);
                    if *count == 0 {
                        self.labelled_pairs.remove(&key);
                    }
                }
            }
        }
        self.labelled_events.clear();
    }
}
