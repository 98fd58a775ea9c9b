//! What can be said of two bodies: how they lie, how they touch, and the events between them.

use enginebay_api::ContactPoint;

use super::list::List;
use super::measures::{Unit, angle};
use super::memory::Memory;
use super::names::Name;
use super::node::View;
use super::selection::{Bodies, BodyPlace, Member};
use super::values::{Fold, Key, Ledger, Summary, Values, WHOLE};
use crate::{Blow, Body, Core, EventKind, MinMax, Serial};

#[derive(Clone, Copy, Debug)]
pub enum Relation {
    /// Of the second body, seen from the first.
    Placement(fn(View, &Body, &Body) -> f64),
    Events(EventKind),
    /// The greatest among their blows so far.
    Blows(fn(View, Blow) -> f64),
    /// How many pairs touch now, or with `sensor` overlap.
    Touches {
        sensor: bool,
    },
    /// Over the last tick's contact points, with their normals from the first body to the second.
    Contacts(Fold, fn(View, &ContactPoint) -> f64),
}

impl Relation {
    pub fn is_count(self) -> bool {
        matches!(self, Relation::Events(_) | Relation::Touches { .. })
    }

    /// Of the events that it adds up over time.
    pub fn event_kind(self) -> Option<EventKind> {
        match self {
            Relation::Events(kind) => Some(kind),
            Relation::Blows(_) => Some(EventKind::ContactBegin),
            _ => None,
        }
    }

    pub fn is_between_solids(self) -> bool {
        match self {
            Relation::Events(kind) => matches!(kind, EventKind::ContactBegin | EventKind::ContactEnd),
            Relation::Touches { sensor } => !sensor,
            Relation::Contacts(..) | Relation::Blows(_) => true,
            Relation::Placement(_) => false,
        }
    }
}

pub const RELATIONS: &[(&str, Unit, Relation)] = &[
    ("distance", Unit::Length, Relation::Placement(distance)),
    ("turn", Unit::Angle, Relation::Placement(|view, a, b| view.oriented(angle(b) - angle(a)))),
    ("begins", Unit::Number, Relation::Events(EventKind::ContactBegin)),
    ("ends", Unit::Number, Relation::Events(EventKind::ContactEnd)),
    ("impulse", Unit::Impulse, Relation::Blows(|_, blow| blow.impulse.into())),
    ("impact_speed", Unit::Speed, Relation::Blows(|view, blow| view.length(blow.speed))),
    ("entries", Unit::Number, Relation::Events(EventKind::SensorBegin)),
    ("exits", Unit::Number, Relation::Events(EventKind::SensorEnd)),
    ("touching", Unit::Number, Relation::Touches { sensor: false }),
    ("inside", Unit::Number, Relation::Touches { sensor: true }),
    ("contact_x", Unit::Length, Relation::Contacts(Fold::Average, |view, it| view.length(it.position.x))),
    (
        "contact_y",
        Unit::Length,
        Relation::Contacts(Fold::Average, |view, it| view.oriented(view.length(it.position.y))),
    ),
    ("normal_x", Unit::Number, Relation::Contacts(Fold::Average, |_, it| it.normal.x.into())),
    (
        "normal_y",
        Unit::Number,
        Relation::Contacts(Fold::Average, |view, it| view.oriented(it.normal.y.into())),
    ),
    ("separation", Unit::Length, Relation::Contacts(Fold::Lowest, |view, it| view.length(it.separation))),
    ("contact_force", Unit::Force, Relation::Contacts(Fold::Total, |_, it| it.force.into())),
];

fn distance(view: View, a: &Body, b: &Body) -> f64 {
    view.length((b.motion().position - a.motion().position).length())
}

/// A relation between the bodies of two names.
#[derive(Clone, Debug)]
pub struct Pair {
    pub relation: Relation,
    pub unit: Unit,
    a: Bodies,
    /// `None` stands for any body.
    b: Option<Bodies>,
    /// Of events.
    counts: Ledger<f64>,
    /// Scratch.
    sums: Ledger<Summary>,
}

impl Pair {
    pub fn new(relation: Relation, unit: Unit, a: Name, b: Option<Name>) -> Pair {
        let (counts, sums) = Default::default();
        Pair { relation, unit, a: Bodies::new(a), b: b.map(Bodies::new), counts, sums }
    }

    pub fn note_additions(&mut self, world: &Core) {
        self.find_members(world);
        let keys = self.keys(world);
        self.counts.admit(keys.iter().copied());
    }

    pub fn observe(&mut self, view: View) {
        let (Some(kind), world) = (self.relation.event_kind(), view.world) else { return };
        let is_each = self.separate_side().is_some();
        if is_each {
            self.note_additions(world);
        }
        // Events carry names, since the end of a touch is told after a body's removal.
        for event in world.events().iter().filter(|event| event.kind == kind) {
            let after = |before: f64| match self.relation {
                Relation::Blows(read) => event.blow.map_or(before, |blow| before.at_least(read(view, blow))),
                _ => before + f64::from(event.is_of_bodies()),
            };
            let bodies = [(event.a, event.names[0].as_deref()), (event.b, event.names[1].as_deref())];
            let credited = self.credited(bodies, |side, (serial, name)| side.has(serial, name, world));
            for (key, _) in credited.into_iter().flatten() {
                self.counts.entry(key).into_iter().for_each(|count| *count = after(*count));
            }
        }
        if is_each {
            let keys = self.keys(world);
            self.counts.retire(|key| keys.binary_search(&key).is_ok(), |count| count);
        }
    }

    pub fn restart(&mut self) {
        self.counts.restart();
    }

    pub fn exchange(&mut self, memory: &mut Memory) {
        if self.relation.event_kind().is_some() {
            self.counts.exchange(memory, false, |count, memory| memory.number(count));
        }
    }

    pub fn sides(&mut self) -> impl Iterator<Item = &mut Bodies> {
        [&mut self.a].into_iter().chain(&mut self.b)
    }

    pub fn is_of_each_body(&self) -> bool {
        matches!(self.relation, Relation::Placement(_)) || self.separate_side().is_some()
    }

    pub fn values(&mut self, view: View) -> Values {
        let world = view.world;
        match self.relation {
            Relation::Events(_) | Relation::Blows(_) => self.counts.values(|count| count),
            Relation::Placement(read) => self.placements(view, read),
            Relation::Touches { sensor } => self.gather(
                world,
                Fold::Total,
                world.touching_pairs(sensor).map(|pair| (pair, ())),
                |(), _| 1.0,
            ),
            Relation::Contacts(fold, read) => {
                let points = world.output().contacts.iter().filter_map(|point| {
                    Some(([world.body_of(point.a)?.serial(), world.body_of(point.b)?.serial()], point))
                });
                self.gather(world, fold, points, |point, is_reversed| {
                    let normal = if is_reversed { -point.normal } else { point.normal };
                    read(view, &ContactPoint { normal, ..*point })
                })
            }
        }
    }

    pub fn name_of(&self, key: Key) -> Option<String> {
        self.a.name_of(key).or_else(|| self.b.as_ref()?.name_of(key))
    }

    fn find_members(&mut self, world: &Core) {
        self.a.members(world);
        self.b.iter_mut().for_each(|b| _ = b.members(world));
    }

    /// The side whose bodies each have a value of their own, as 0 or 1. Without a star, a side counts as a whole.
    fn separate_side(&self) -> Option<usize> {
        let has_star = |side: Option<&Bodies>| side.is_some_and(|it| matches!(it.name, Name::Prefix(_)));
        [Some(&self.a), self.b.as_ref()].into_iter().rposition(has_star)
    }

    fn keys(&mut self, world: &Core) -> List<Key> {
        let side = match self.separate_side() {
            Some(0) => Some(&mut self.a),
            Some(_) => self.b.as_mut(),
            None => None,
        };
        side.map_or_else(
            || List::from_iter([WHOLE]),
            |side| side.members(world).iter().map(|it| it.key).collect(),
        )
    }

    /// The values that a meeting of two bodies counts toward, each with whether it names them the other way round.
    fn credited<T: Copy>(
        &self,
        [first, second]: [(Serial, T); 2],
        has: impl Fn(&Bodies, (Serial, T)) -> bool,
    ) -> [Option<(Key, bool)>; 2] {
        let side = self.separate_side();
        let credit = |[a, b]: [(Serial, T); 2], is_reversed| {
            let fits = has(&self.a, a) && self.b.as_ref().is_none_or(|side| has(side, b));
            fits.then(|| (side.map_or(WHOLE, |side| [a, b][side].0.0), is_reversed))
        };
        let forward = credit([first, second], false);
        // A meeting within one group counts once for that group.
        [forward, credit([second, first], true).filter(|_| side.is_some() || forward.is_none())]
    }

    fn gather<T: Copy>(
        &mut self,
        world: &Core,
        fold: Fold,
        meetings: impl Iterator<Item = ([Serial; 2], T)>,
        read: impl Fn(T, bool) -> f64,
    ) -> Values {
        self.find_members(world);
        let mut sums = std::mem::take(&mut self.sums);
        sums.clear();
        sums.admit(self.keys(world).iter().copied());
        for (serials, meeting) in meetings {
            let has = |side: &Bodies, (serial, ()): (Serial, ())| side.member(serial.0).is_some();
            for (key, is_reversed) in self.credited(serials.map(|it| (it, ())), has).into_iter().flatten() {
                sums.entry(key).into_iter().for_each(|sum| sum.add(read(meeting, is_reversed)));
            }
        }
        self.sums = sums;
        self.sums.values(|sum| sum.fold(fold))
    }

    /// One side is a single body, and each body of the other has a value.
    fn placements(&mut self, view: View, read: fn(View, &Body, &Body) -> f64) -> Values {
        let between = |a: &Member<BodyPlace>, b: &Member<BodyPlace>| {
            a.body(view.world).zip(b.body(view.world)).map_or(f64::NAN, |(a, b)| read(view, a, b))
        };
        self.find_members(view.world);
        // A group that has shrunk to one body is still the side that has the values.
        let is_of_a = !self.a.is_single() && self.b.as_ref().is_some_and(Bodies::is_single);
        match (self.a.members(view.world), self.b.as_mut().map_or(&[][..], |b| b.members(view.world))) {
            ([a], others) if !is_of_a => others.iter().map(|b| (b.key, between(a, b))).collect(),
            (others, [b]) => others.iter().map(|a| (a.key, between(a, b))).collect(),
            _ => Values::default(),
        }
    }
}
