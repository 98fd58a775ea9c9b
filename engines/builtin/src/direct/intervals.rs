//! One step of one group. It is one interval, unless a bounce or a launch falls within it, or a lever or a bat turns too far.

use enginebay_api::Vec2;

use super::ldl::dot;
use super::midpoint::MAX_TURN;
use super::problem::{Problem, times};
use crate::broad::Search;
use crate::math::MinMax;
use crate::narrow::{Leg, new_contact};
use crate::obstacles::{bounds_along, sweep_of, time_of_meeting};
use crate::seams::is_hidden_at;
use crate::simd::Record;
use crate::solution::Waypoint;
use crate::table::ShapeIx;
use crate::world::World;

/// No interval is shorter than this share of the step, unless a bounce is near.
const SHORTEST: f64 = 1.0 / 16.0;
/// Radians: how far the levers that hold the energy may turn in an interval, where nothing else takes that energy. The
/// loss goes with the fourth power of this.
const FINE_TURN: f64 = 0.15;
/// A contact bounces once it is within the first share of a step of striking; after [`TIMED_BOUNCES`], the second.
const BOUNCE_WINDOWS: [f64; 2] = [1.0 / 256.0, 1.0 / 8.0];
/// Rounds of bounces in a step. Each may cost two intervals.
const TIMED_BOUNCES: usize = 24;
/// An interval stops this share short of a bounce, which leaves room for the approach to quicken.
const BOUNCE_MARGIN: f64 = 1.0 / 16.0;
/// Rounds of bounces in a step. What is left of a blow after that is absorbed.
const MAX_BOUNCES: usize = 48;
/// Metres a second: with no threshold, a contact at rest would bounce on its rounding.
const LEAST_THRESHOLD: f64 = 1e-3;
/// Once a step has taken this many factorisations, no interval is halved or solved again, and nothing more bounces.
const MAX_EFFORT: usize = 300;
/// How often in a step an interval is solved again for walls that were not foreseen.
const MAX_RETRIES: usize = 4;
/// A body is swept against walls if it moves by this share of its thickness.
const FAST_SHARE: f32 = 0.25;

impl Problem {
    pub fn step(&mut self, world: &World, dt: f64, search: &mut Search) {
        self.waypoints.clear();
        let threshold = f64::from(world.settings.bounce_threshold).at_least(LEAST_THRESHOLD);
        self.take_jerk(threshold, dt);
        let (mut left, mut longest, mut bounces, mut retries) = (dt, self.find_bats(world, dt), 0, 0);
        let keeps_energy = self.contacts.is_empty()
            && self.joints.iter().all(|rows| !rows.is_motor && rows.joint.keeps_energy());
        let last_effort = self.lcp.factorisations + MAX_EFFORT;
        while left > 0.0 {
            if self.lcp.factorisations > last_effort {
                (longest, bounces, retries) = (dt, MAX_BOUNCES, MAX_RETRIES);
            }
            self.follow_bats(world, longest.at_most(left));
            let mut h = longest.at_most(MAX_TURN / self.fastest_lever(|index| self.nodes[index].velocity));
            if keeps_energy {
                h = h.at_most(FINE_TURN / self.typical_spin());
            }
            let parts = (left / h.at_least(SHORTEST * dt) - 1e-6).ceil().at_least(1.0);
            let mut h = left / parts;
            if world.shapes.may_bounce {
                h = self.bounce_and_shorten(h, dt, threshold, &mut bounces);
            }

            if (!self.find_mean_velocities(h) || self.cuts_launch_short(h))
                && h > 1.5 * SHORTEST * dt
                && self.lcp.factorisations <= last_effort
            {
                longest = 0.5 * h;
                self.stand_still();
                continue;
            }
            if retries < MAX_RETRIES && self.meet_walls(world, h, search) {
                retries += 1;
                self.stand_still();
                continue;
            }
            let energy = self.finish_first_stage(h);
            self.project(h);
            self.find_end_velocities(h, if bounces < MAX_BOUNCES { threshold } else { f64::INFINITY });
            energy.into_iter().for_each(|most| self.limit_energy(most));

            left -= h;
            if left > 0.0 {
                self.waypoints.extend(self.nodes[..self.count].iter().map(|node| Waypoint {
                    slot: node.slot,
                    time: (1.0 - left / dt) as f32,
                    displacement: record(node.displacement),
                }));
            }
        }
    }

    /// Takes the bounces that are due and counts their rounds. Returns an interval of `h` seconds, or of less if another
    /// falls within it.
    fn bounce_and_shorten(&mut self, h: f64, dt: f64, threshold: f64, bounces: &mut usize) -> f64 {
        let window = |bounces: usize| BOUNCE_WINDOWS[usize::from(bounces >= TIMED_BOUNCES)] * dt;
        while *bounces < MAX_BOUNCES && self.bounce(threshold, [window(*bounces), BOUNCE_WINDOWS[1] * dt]) {
            *bounces += 1;
        }
        let (next, window) =
            (self.next_bounce(threshold).filter(|_| *bounces < MAX_BOUNCES), window(*bounces));
        let stop = next.map(|time| time - (BOUNCE_MARGIN * time).at_least(0.5 * window));
        // No sliver of the step is left over, as the forces of its last interval are kept.
        stop.filter(|&stop| stop < h - 0.25 * window).unwrap_or(h)
    }

    /// Radians a second: the root mean square of the levers' spins, each weighted by its kinetic energy.
    fn typical_spin(&self) -> f64 {
        let (mut sum, mut total) = (0.0, f64::MIN_POSITIVE);
        for node in &self.nodes[..self.count] {
            let energy = dot(&times(node.mass, node.velocity), &node.velocity);
            sum += if node.has_lever { energy * node.velocity[2] * node.velocity[2] } else { 0.0 };
            total += energy;
        }
        (sum / total).sqrt()
    }

    /// Forgets an interval that was only tried.
    fn stand_still(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.arc.aim(Default::default(), 0.0));
        self.measure_joints();
    }

    /// Adds a contact wherever the mean velocities take a body into a wall, and returns whether they do. The narrow
    /// phase knew only where each body was heading before it was struck or swung.
    fn meet_walls(&mut self, world: &World, h: f64, search: &mut Search) -> bool {
        let World { bodies, shapes, broad, settings, .. } = world;
        if !(settings.continuous.is_on() && broad.has_static()) {
            return false;
        }
        let mut casts = std::mem::take(&mut self.casts);
        casts.clear();
        search.clear();
        for ((node, &velocity), index) in self.nodes[..self.count].iter().zip(&self.lcp.velocities).zip(0..) {
            let (body, leg) = (&bodies.table[node.body], node.leg(velocity, h));
            if leg.travel.length() + leg.turn.abs() * body.reach > FAST_SHARE * body.thickness {
                for shape in shapes.of(node.body).filter(|&shape| !shapes.details[shape].sensor) {
                    search.add(casts.len() as u32, bounds_along(shapes, shape, &leg));
                    casts.push((index, shape, leg));
                }
            }
        }
        broad.search_static(search);
        let before = self.contacts.len();
        let mut hits = std::mem::take(&mut self.hits);
        hits.extend(search.hits());
        for ((node, shape, leg), wall) in hits.drain(..).map(|(query, wall)| (casts[query as usize], wall)) {
            self.meet_wall(world, node, (shape, leg), wall, before, search);
        }
        (self.casts, self.hits) = (casts, hits);
        self.contacts.len() > before
    }

    /// The contacts from `first_new` on were added for this interval.
    fn meet_wall(
        &mut self,
        world: &World,
        node: u32,
        moving: (ShapeIx, Leg),
        wall: ShapeIx,
        first_new: usize,
        search: &mut Search,
    ) {
        let World { bodies, shapes, .. } = world;
        if shapes.details[wall].sensor || !world.filter().can_meet([moving.0, wall]) {
            return;
        }
        let still = (wall, Leg::of(bodies, shapes.table[wall].body, Vec2::ZERO, 0.0));
        let Some(time) = time_of_meeting(world, moving, still) else { return };
        let sweep = sweep_of(shapes, [still, moving]);
        let mut contact = new_contact(sweep.pair, shapes, bodies);
        sweep.fill(time, contact.margins, &mut contact);
        if contact.is_active()
            && self.contacts[first_new..].iter().all(|known| known.shapes != sweep.pair)
            && !is_hidden_at(&contact, sweep.legs.map(|leg| leg.held_at(time)), world, search)
        {
            let ends = sweep.pair.map(|shape| if shape == wall { self.count as u32 } else { node });
            self.add_contact(None, &contact, ends, world);
        }
    }
}

pub fn record([x, y, angle]: [f64; 3]) -> Record {
    Record([x as f32, y as f32, angle as f32, 0.0])
}
