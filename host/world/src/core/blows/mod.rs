//! How hard the contacts that began in a tick have struck.
//!
//! An engine's own impulses will not do. A soft solver spreads a blow over several ticks, one with speculative
//! contacts reports a touch before it acts, and all add the weight that the contact bears. So the engine only says
//! *that* two shapes have met. The host follows both from their velocities before the tick to the moment of touching,
//! gathers what is in contact with them or jointed to them, and solves that blow as one among rigid bodies.
//!
//! The blows of one tick are taken in the order of time, each with the velocities that the earlier ones leave.
//! Nothing here changes the motion of any body.

mod cluster;
mod encounter;
mod impact;
mod joints;
mod path;
mod solver;

use enginebay_api::{ShapeId, Vec2};

use crate::core::query::dvec::DVec2;
use crate::{Core, EVENT_ROOM, Event, FlashKind, MinMax, ShellSort};
use cluster::{Cluster, Moment};
use encounter::{Encounter, Side};
use impact::{Contact, Impact};
use path::{Path, Paths};

/// The blows of a tick share this many dynamic bodies among them, ...
const BODIES_A_TICK: usize = 2048;
/// ... within these limits for each.
const BODIES_A_BLOW: [usize; 2] = [12, 512];
/// Metres a second: a slower blow, such as the jostling in a heap, reaches only ...
const GENTLE: f64 = 0.05;
/// ... this many.
const BODIES_A_GENTLE_BLOW: usize = 4;
/// Visits to a row of the solver, for a blow that has all the bodies that it reaches, ...
const WORK: usize = 400_000;
/// ... and for each body of one that has not, and so is an estimate anyway.
const WORK_A_BODY: usize = 400;
/// Of the speed of approach: how far the solver's velocities may be off.
const TOLERANCE: f64 = 1e-6;
/// How often a blow may set off another within the tick.
const MOST_PASSES: usize = 16;

/// How hard two bodies met.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blow {
    /// Where they touched. Of several points, the mean by impulse.
    pub position: Vec2,
    /// A unit vector from `a` toward `b`.
    pub normal: Vec2,
    /// Metres a second at which they approached, where that was fastest.
    pub speed: f32,
    /// Newton-seconds along the normal, over the whole blow, and without the weight that they then bear.
    pub impulse: f32,
}

/// Two shapes whose touch begins an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Beginning {
    pub shapes: [ShapeId; 2],
    /// Its place among the tick's events.
    pub event: usize,
}

/// The contacts of one event, added up.
#[derive(Clone, Copy, Debug, Default)]
struct Sum {
    speed: Option<f64>,
    weight: f64,
    /// These two are weighted.
    position: DVec2,
    normal: DVec2,
    impulse: DVec2,
    /// The normal of its strongest contact, with that one's weight.
    strongest: (f64, DVec2),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Blows {
    /// By actions, quantities or a listener to events, for the rest of the world's life.
    pub is_needed: bool,
    /// By a viewer, which gets them as flashes too.
    pub is_requested: bool,
    /// By a game that measures impacts. It gets no flashes.
    pub is_wanted: bool,
    paths: Paths,
    cluster: Cluster,
    /// Each with its shapes in the order of its event.
    found: Vec<Beginning>,
    /// The same both ways round, in order.
    beginnings: Vec<Beginning>,
    /// Times of meeting, with places in `found`.
    arrivals: Vec<(f64, usize)>,
    sums: Vec<(usize, Sum)>,
}

impl Core {
    /// After a step's touches are in, while the bodies and the pending edits are as they were before it.
    pub(super) fn measure_blows(&mut self) {
        let is_on = self.blows.is_needed || self.blows.is_requested || self.blows.is_wanted;
        let Some(mut touches) = self.touches.take_if(|_| is_on) else { return };
        let mut blows = std::mem::take(&mut self.blows);
        let mut found = std::mem::take(&mut blows.found);
        let events = touches.beginnings(&self.output.touches, &self.shapes, &mut found);
        blows.measure(self, &found, events);
        if blows.is_requested {
            let seen = events.iter().filter_map(|it| it.blow).filter(|it| f64::from(it.speed) >= GENTLE);
            seen.for_each(|blow| self.flashes.add(self.time, FlashKind::Blow(blow)));
        }
        found.clear();
        (self.blows, self.touches) = (Blows { found, ..blows }, Some(touches));
    }
}

impl Blows {
    /// What a clone takes.
    pub fn bytes(&self) -> usize {
        self.paths.bytes()
    }

    /// Gives each event that has `beginnings` its blow.
    fn measure(&mut self, core: &Core, beginnings: &[Beginning], events: &mut [Event]) {
        if !beginnings.is_empty() {
            self.paths.start(core);
            self.beginnings.reserve(2 * EVENT_ROOM);
            self.arrivals.reserve(EVENT_ROOM);
            let reversed =
                beginnings.iter().map(|it| Beginning { shapes: [it.shapes[1], it.shapes[0]], ..*it });
            self.beginnings.extend(beginnings.iter().copied().chain(reversed));
            self.beginnings.shell_sort();
            for _ in 0..MOST_PASSES {
                if !self.take_pass(core, beginnings, events) {
                    break;
                }
            }
            for it in beginnings {
                if events[it.event].blow.is_none() {
                    events[it.event].blow = self.encounter(core, it).map(|it| self.unforeseen(core, &it));
                }
            }
            self.beginnings.clear();
        }
        self.paths.remember(core);
    }

    fn encounter<'a>(&self, core: &'a Core, beginning: &Beginning) -> Option<Encounter<'a>> {
        let [a, b] = beginning.shapes.map(|id| {
            core.shape(id).map(|(body, it)| Side {
                body,
                shape: &body.shapes[it],
                path: self.paths.get(core, body),
            })
        });
        Some(Encounter([a?, b?]))
    }

    /// Solves the blows that the present paths lead to, and returns whether there were any.
    fn take_pass(&mut self, core: &Core, beginnings: &[Beginning], events: &mut [Event]) -> bool {
        let (dt, mut arrivals, mut any) =
            (core.settings.hz.recip(), std::mem::take(&mut self.arrivals), false);
        let open = beginnings.iter().enumerate().filter(|(_, it)| events[it.event].blow.is_none());
        arrivals.extend(open.filter_map(|(place, it)| Some((self.encounter(core, it)?.arrival(dt)?, place))));
        arrivals.shell_sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let share = (BODIES_A_TICK / beginnings.len()).clamp(BODIES_A_BLOW[0], BODIES_A_BLOW[1]);
        for (time, place) in arrivals.drain(..) {
            let beginning = &beginnings[place];
            if events[beginning.event].blow.is_none()
                && let Some(encounter) = self.encounter(core, beginning)
            {
                let is_deflected = encounter.0.iter().any(|side| self.paths.is_deflected(side.body.id()));
                let time = if is_deflected { encounter.arrival(dt) } else { Some(time) };
                any |= time.is_some_and(|time| self.strike(core, &encounter.at(time), share, events));
            }
        }
        self.arrivals = arrivals;
        any
    }

    /// Solves one blow, with all others that it takes in, unless it is a graze.
    fn strike(&mut self, core: &Core, lead: &Encounter, share: usize, events: &mut [Event]) -> bool {
        let (manifold, time) = (lead.manifold(), lead.0[0].path.time);
        if lead.is_graze(&manifold, lead.slop(), core, &self.paths) {
            return false;
        }
        let speeds = manifold.points().iter().map(|&(point, _)| lead.velocity_at(point).dot(manifold.normal));
        let speed = speeds.fold(0.0, f64::at_least);
        let most_bodies = if speed < GENTLE { BODIES_A_GENTLE_BLOW } else { share };
        let moment = Moment { core, paths: &self.paths, time, beginnings: &self.beginnings, most_bodies };
        self.cluster.gather(moment, lead);

        let Cluster { solver, contacts, members, is_whole, .. } = &mut self.cluster;
        let work = if *is_whole { WORK } else { WORK_A_BODY * most_bodies };
        let (bounce_threshold, tolerance) =
            (core.settings.bounce_threshold.into(), TOLERANCE * speed.at_least(GENTLE));
        Impact { solver, contacts, bounce_threshold, tolerance, work }.resolve();
        for (&(id, path), mover) in members.iter().zip(&solver.movers).filter(|_| *is_whole) {
            if (mover.velocity - path.velocity).length() > tolerance
                || (mover.spin - path.spin).abs() > tolerance
            {
                let (velocity, spin, acceleration) = (mover.velocity, mover.spin, DVec2::ZERO);
                self.paths.deflect(id, Path { since: time, velocity, spin, acceleration, ..path });
            }
        }
        // A harder blow near the edge of an incomplete cluster deserves one of its own.
        let fastest = if *is_whole { f64::INFINITY } else { 1.01 * speed + tolerance };
        self.credit(core, fastest, events)
    }

    /// Gives the events whose contacts closed in the cluster, no faster than `fastest`, their blows.
    fn credit(&mut self, core: &Core, fastest: f64, events: &mut [Event]) -> bool {
        for contact in &self.cluster.contacts {
            let [Some(a), Some(b)] = contact.shapes.map(|id| core.shapes.get(id).map(|it| it.serial)) else {
                continue;
            };
            let exact = self.beginnings.binary_search_by_key(&contact.shapes, |it| it.shapes);
            let event =
                exact.ok().map(|it| self.beginnings[it].event).or_else(|| Event::beginning(events, [a, b]));
            if let Some(event) = event.filter(|&it| events[it].blow.is_none()) {
                let place = self.sums.iter().rposition(|it| it.0 == event).unwrap_or_else(|| {
                    self.sums.push((event, Sum::default()));
                    self.sums.len() - 1
                });
                self.sums[place].1.add(contact, if events[event].a == a { 1.0 } else { -1.0 });
            }
        }
        let mut any = false;
        for (event, sum) in self.sums.drain(..) {
            events[event].blow = sum.blow().filter(|blow| f64::from(blow.speed) <= fastest);
            any |= events[event].blow.is_some();
        }
        any
    }

    /// For shapes that their paths do not bring together. They have passed near each other, or something else, such as
    /// a motor, has driven one into the other within the tick. Only their change of momentum tells which.
    fn unforeseen(&self, core: &Core, encounter: &Encounter) -> Blow {
        let (expected, found) =
            (encounter.at(core.settings.hz.recip()), encounter.outcome(core, &self.paths));
        let manifold = found.manifold();
        let (normal, position) = (manifold.normal, manifold.center(found.slop()));
        let changes = expected.0.iter().zip(&found.0).zip([-1.0, 1.0]).filter_map(|((side, found), sign)| {
            let change = sign * (found.path.velocity - side.path.velocity).dot(normal);
            let is_free = side.body.is_movable() && side.body.joints.is_empty();
            is_free.then(|| (change.at_least(0.0), f64::from(side.body.as_sent().1.mass)))
        });
        let (change, mass) = changes.min_by(|a, b| (a.0 * a.1).total_cmp(&(b.0 * b.1))).unwrap_or_default();
        let restitution =
            encounter.0[0].shape.surface.restitution.at_least(encounter.0[1].shape.surface.restitution);
        let (speed, impulse) = (change as f32 / (1.0 + restitution), (change * mass) as f32);
        Blow { position: position.single(), normal: normal.single(), speed, impulse }
    }
}

impl Sum {
    /// `sign` turns the contact's normal into the event's.
    fn add(&mut self, contact: &Contact, sign: f64) {
        let (Some(speed), normal) = (contact.result.speed, contact.normal * sign) else { return };
        // Contacts without an impulse count alike, and only if there is no other.
        let weight = contact.result.normal_impulse + 1e-30;
        self.speed = Some(speed.at_least(self.speed.unwrap_or(0.0)));
        self.weight += weight;
        self.position = self.position + contact.position * weight;
        self.normal = self.normal + normal * weight;
        self.impulse = self.impulse
            + normal * contact.result.normal_impulse
            + normal.perp() * contact.result.friction_impulse;
        if weight > self.strongest.0 {
            self.strongest = (weight, normal);
        }
    }

    fn blow(&self) -> Option<Blow> {
        // The normals cancel on something that is struck from both sides at once.
        let mean = self.normal.direction().filter(|_| self.normal.length() > 1e-3 * self.weight);
        let normal = mean.unwrap_or(self.strongest.1);
        Some(Blow {
            speed: self.speed? as f32 + 0.0,
            position: (self.position * self.weight.recip()).single(),
            normal: normal.single(),
            impulse: self.impulse.dot(normal).at_least(0.0) as f32 + 0.0,
        })
    }
}
