//! What one blow does to the courses of bodies.

use enginebay_api::Vec2;

use super::course::Course;
use super::mobility::{Change, NEAREST};
use super::{HEAP_SHARE, KnockOns};
use crate::body::{Bodies, Body};
use crate::contact::Contact;
use crate::direct::Jacobian;
use crate::math::UNBOUNDED;
use crate::obstacles::FAST_SHARE;
use crate::seams::Plane;
use crate::simd::Real;
use crate::table::BodyIx;
use crate::world::World;

/// A body is followed through no more blows in one step.
const MAX_BLOWS: u8 = 8;
/// The factor by which more bodies are taken in when a blow goes past them.
const GROWTH: usize = 4;
/// Joints that all but lie in a line seem to multiply a blow's speed without bound, but keep that up for no distance. A body
/// that would gain more than this many times that speed is not followed.
const MAX_LEVERAGE: f32 = 32.0;

impl KnockOns {
    /// Gives a new course to each body that the blow at a contact sends far from its last, and lists them as sent. The
    /// shapes overlap by `depth` metres at that time.
    pub(super) fn strike(
        &mut self,
        contact: &Contact,
        time: f32,
        depth: f32,
        world: &mut World,
        horizon: f32,
    ) {
        let KnockOns { courses, mobility, allowance, sent, .. } = self;
        let [a, b] = contact.bodies.map(|body| courses.of(body, &world.bodies, horizon));
        let closing_along = |axis: Vec2, arms: [f32; 2]| {
            let row = Jacobian { normal: axis.into(), arms: arms.map(f64::from) };
            (row, (a.rate.0 - b.rate.0).dot(axis) + arms[0] * a.rate.1 - arms[1] * b.rate.1)
        };
        let (row, closing) = closing_along(contact.normal, hardest_point(contact, [a, b], &world.bodies));
        let inverse_masses = a.inverse_mass + b.inverse_mass;
        if !(contact.is_active() && closing > 0.0 && inverse_masses > 0.0) {
            return;
        }
        let may_bounce = world.shapes.may_bounce && closing > world.settings.bounce_threshold * horizon;
        let restitution = if may_bounce { contact.restitution(&world.shapes) } else { 0.0 };

        // More of a mechanism is taken in for as long as the blow is still hard where the rest begins.
        let mut room = NEAREST;
        loop {
            let inverse_mass = |body: BodyIx| courses.of(body, &world.bodies, horizon).inverse_mass;
            if !mobility.begin(contact.bodies, room, inverse_mass, world) {
                (room, *allowance) = (room / GROWTH, 0);
                continue;
            }
            let impulse = mobility.push(row, (1.0 + restitution) * closing, UNBOUNDED);
            if contact.friction > 0.0 {
                let (row, sliding) = closing_along(contact.normal.perp(), contact.tangent_arms);
                mobility.push(row, sliding, contact.friction * impulse);
            }
            let goes_on = |(body, change): (BodyIx, Change)| {
                let own = &world.bodies.table[body];
                speed_of(own, change) * (1.0 - time) > FAST_SHARE * own.thickness
            };
            if *allowance == 0 || !mobility.changes_at_fringe().any(goes_on) {
                break;
            }
            room *= GROWTH;
            *allowance = allowance.saturating_sub(room);
        }

        // Whether the other body comes at each, and stays with it.
        let is_driven =
            [-b.rate.0, a.rate.0].map(|rate| restitution == 0.0 && rate.dot(contact.normal) > 0.0);
        for (body, (travel, turn)) in mobility.changes() {
            let (old, own) = (courses.of(body, &world.bodies, horizon), &world.bodies.table[body]);
            let change = speed_of(own, (travel, turn));
            if change > MAX_LEVERAGE * closing {
                continue;
            }
            let stray = change * (1.0 - time);
            let thickness = own.thickness;
            let is_far = stray > HEAP_SHARE * thickness
                || (stray > FAST_SHARE * thickness && !world.islands.is_in_heap(body, &world.bodies));
            // One that is already followed must not go on into a wall, however slowly.
            let wall = Plane::met_by(body, contact, world);
            if old.blows > MAX_BLOWS || !(is_far || (old.blows > 0 && wall.is_some())) {
                continue;
            }
            let (mut done, rate) = (old.done_at(time), (old.rate.0 + travel, old.rate.1 + turn));
            done.0 += wall.map_or(Vec2::ZERO, |wall| wall.normal * depth);
            let is_pushed = (0..2).any(|end| contact.bodies[end] == body && is_driven[end])
                && rate.0.length_squared() > old.rate.0.length_squared();
            let inverse_mass =
                if is_pushed { a.inverse_mass * b.inverse_mass / inverse_masses } else { old.inverse_mass };
            courses.0.insert(body, Course { time, done, rate, inverse_mass, blows: old.blows + 1 });
            sent.extend((old.blows < MAX_BLOWS).then_some(body));
        }
    }
}

/// How fast a change of velocity moves a body's outline.
fn speed_of(body: &Body, (travel, turn): Change) -> f32 {
    travel.length().at_least(turn.abs() * (body.reach - body.thickness))
}

/// The arms of the place between a contact's points where one impulse does what two would, which is where it takes most energy.
fn hardest_point(contact: &Contact, [a, b]: [Course; 2], bodies: &Bodies) -> [f32; 2] {
    let [first, second] = contact.arms.map(|[a, b]| Vec2::new(a, b));
    let [inertia_a, inertia_b] = contact.bodies.map(|body| bodies.table[body].inverse_inertia);
    let (span, spins) = (second - first, Vec2::new(a.rate.1, -b.rate.1));
    let closing = |arms: Vec2| (a.rate.0 - b.rate.0).dot(contact.normal) + arms.dot(spins);
    let turning = |p: Vec2, q: Vec2| inertia_a * p.x * q.x + inertia_b * p.y * q.y;
    let compliance = |arms: Vec2| a.inverse_mass + b.inverse_mass + turning(arms, arms);
    let share = (span.dot(spins) * compliance(first) - closing(first) * turning(first, span))
        * (closing(first) * turning(span, span) - span.dot(spins) * turning(first, span)).inverse_or_zero();
    let loss = |&arms: &Vec2| closing(arms) * closing(arms).abs() / compliance(arms);
    let places = [first, second, first + span * share.at_least(0.0).at_most(1.0)];
    let Vec2 { x, y } = places.into_iter().max_by(|p, q| loss(p).total_cmp(&loss(q))).unwrap_or(first);
    [x, y]
}
