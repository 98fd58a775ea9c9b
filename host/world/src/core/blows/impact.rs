//! A blow among rigid bodies, from its first touch until nothing approaches any more.
//!
//! Each round stops all approach at the closed contacts, and then gives back the restitution's share of that impulse
//! (Poisson's law). Between rounds, the gaps close or open at the new velocities: a box that lands on a corner then
//! slaps down.

use enginebay_api::ShapeId;

use super::solver::{LENIENCE, Solver};
use crate::MinMax;
use crate::core::query::dvec::DVec2;

/// Seconds: what closes this soon after the first touch belongs to the same blow.
const DURATION: f64 = 0.05;
const MOST_ROUNDS: usize = 48;
/// After this many, nothing bounces, which ends the rattling of something light between two heavy things.
const BOUNCING_ROUNDS: usize = 32;
/// An approach of this many times the solver's tolerance needs another round.
const NOTICEABLE: f64 = 5.0 * LENIENCE;

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub shapes: [ShapeId; 2],
    /// Its row along the normal. That of its friction is the next.
    pub row: usize,
    pub position: DVec2,
    pub normal: DVec2,
    pub gap: f64,
    /// It is closed while the gap is at most this.
    pub slop: f64,
    pub restitution: f64,
    pub is_between_dynamic_bodies: bool,
    pub result: Outcome,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcome {
    /// Of approach, once it has closed.
    pub speed: Option<f64>,
    pub normal_impulse: f64,
    /// Along the normal's `perp`.
    pub friction_impulse: f64,
    /// In the present round.
    approach: f64,
    bounces: bool,
}

impl Contact {
    fn is_closed(&self) -> bool {
        self.gap <= self.slop
    }
}

pub(super) struct Impact<'a> {
    pub solver: &'a mut Solver,
    pub contacts: &'a mut [Contact],
    pub bounce_threshold: f64,
    /// As for [`Solver::solve`].
    pub tolerance: f64,
    pub work: usize,
}

impl Impact<'_> {
    pub fn resolve(mut self) {
        let (mut left, noticeable) = (DURATION, NOTICEABLE * self.tolerance);
        for round in 0..MOST_ROUNDS {
            let least_bounce =
                if round < BOUNCING_ROUNDS { self.bounce_threshold.at_least(noticeable) } else { f64::MAX };
            for contact in self.contacts.iter_mut() {
                let (approach, is_closed) = (-self.solver.velocity(contact.row), contact.is_closed());
                let result = &mut contact.result;
                result.approach = approach;
                result.bounces = is_closed && contact.restitution > 0.0 && approach > least_bounce;
                if is_closed && result.normal_impulse == 0.0 {
                    result.speed = Some(approach.at_least(result.speed.unwrap_or(0.0)));
                }
            }
            let approaching = || self.contacts.iter().filter(|it| it.result.approach > noticeable);
            if approaching().any(Contact::is_closed) {
                self.collide();
            } else {
                let wait =
                    approaching().map(|it| it.gap / it.result.approach).fold(f64::INFINITY, f64::at_most);
                left -= wait;
                self.contacts.iter_mut().for_each(|it| it.gap -= it.result.approach * wait);
            }
            if left < 0.0 || self.work == 0 {
                return;
            }
        }
    }

    fn collide(&mut self) {
        let any_bounces = self.contacts.iter().any(|it| it.result.bounces);
        for contact in self.contacts.iter() {
            // A blow travels down a row of bouncy balls one at a time.
            let waits = any_bounces
                && !contact.result.bounces
                && contact.restitution > 0.0
                && contact.is_between_dynamic_bodies;
            for row in &mut self.solver.rows[contact.row..][..2] {
                (row.is_active, row.preload) = (contact.is_closed() && !waits, 0.0);
            }
        }
        self.stop_approach();
        if any_bounces {
            for contact in self.contacts.iter_mut().filter(|it| it.result.bounces) {
                let rebound = contact.restitution * self.solver.rows[contact.row].impulse;
                self.solver.push(contact.row, rebound);
                self.solver.rows[contact.row].preload = rebound;
                contact.result.normal_impulse += rebound;
            }
            self.stop_approach();
        }
    }

    fn stop_approach(&mut self) {
        self.solver.solve(self.tolerance, &mut self.work);
        for contact in self.contacts.iter_mut() {
            contact.result.normal_impulse += self.solver.rows[contact.row].impulse;
            contact.result.friction_impulse += self.solver.rows[contact.row + 1].impulse;
        }
    }
}
