//! One step, phase by phase.

use std::time::{Duration, Instant};

use enginebay_api::{BodyState, Output, Statistic, StepRequest, Vec2};

use crate::Builtin;

use crate::joint::Joint;
use crate::sleep::CALM_SPEED;

impl Builtin {
    pub(crate) fn advance(&mut self, request: &StepRequest, output: &mut Output) {
        let dt = request.dt;
        // Without continuous collision nothing looks ahead, and what is fast enough passes through.
        let horizon = if self.settings.continuous.is_on() { dt } else { 0.0 };
        self.timings.start();

        // Find the shapes that have come near each other.
        self.cover_awake_bodies(dt);
        self.add_new_pairs();
        self.timings.end("broad phase");

        // Find where they touch or soon will, waking any sleepers among them.
        self.update_contacts(horizon);
        self.timings.end("narrow phase");

        // Choose each island's substeps, and lay bodies, contacts and joints out in lanes.
        let tiers = self.share_effort();
        self.solver.load_bodies(dt, &self.settings, &mut self.bodies, tiers);
        self.solver.load_contacts(&self.bodies, &mut self.pairs.contacts);
        self.solver.load_joints(&self.bodies, &self.joints);
        self.timings.end("prepare");

        // Advance them through the substeps.
        let ran_away = self.solver.solve();
        self.timings.end("solve");

        // Keep the forces for the next step, and move the bodies as far as no wall forbids.
        self.solver.unload(&mut self.pairs, &self.bodies, &self.shapes, &mut self.joints);
        if ran_away {
            self.start_cold(output);
        }
        self.report_details(request, output);
        self.stop_at_walls();
        self.move_bodies(dt, &mut output.bodies);
        self.watch_sensors();
        self.lull(dt, &mut output.bodies);
        output.touches.append(&mut self.pairs.ledger.news);
        self.timings.end("finish");
    }

    /// Takes the solver's results, and lists the new states in the order of the awake bodies.
    fn move_bodies(&mut self, dt: f32, states: &mut Vec<BodyState>) {
        for place in 0..self.bodies.awake.len() {
            let index = self.bodies.awake[place];
            let (body, motion) = (&mut self.bodies.table[index], &mut self.bodies.motions[index]);
            let (shift, turn) = self.solver.displacement(motion.slot);
            motion.pose = self.solver.end_pose(motion, body.angle);
            body.angle += f64::from(turn);
            (motion.velocity, motion.spin) = self.solver.velocity(motion.slot);

            // Being pushed out of an overlap moves a body without giving it a velocity.
            let speed = |linear: Vec2, angular: f32| linear.length() + angular.abs() * body.reach;
            let speed = speed(motion.velocity, motion.spin).max(0.5 * speed(shift, turn) / dt);
            let calm =
                if body.is_dynamic() { speed < CALM_SPEED } else { shift == Vec2::ZERO && turn == 0.0 };
            body.calm_time =
                if calm && body.properties.can_sleep.is_on() { body.calm_time + dt } else { 0.0 };
            states.push(self.bodies.state(index));
        }
    }

    /// The forces of a step that ran away would carry that on into the next.
    fn start_cold(&mut self, output: &mut Output) {
        output.notify("a body's speed or spin was capped at 100,000 metres or radians a second");
        for contact in &mut self.pairs.contacts {
            contact.tangent_force = 0.0;
            contact.points.iter_mut().for_each(|point| point.force = 0.0);
        }
        for index in self.solver.joints() {
            self.joints[index] = Joint { def: self.joints[index].def, ..Joint::default() };
        }
    }
}

/// How long each phase of the last step took.
#[derive(Default)]
pub struct Timings {
    mark: Option<Instant>,
    phases: Vec<(&'static str, Duration)>,
}

impl Timings {
    fn start(&mut self) {
        self.phases.clear();
        self.mark = Some(Instant::now());
    }

    fn end(&mut self, phase: &'static str) {
        let now = Instant::now();
        self.phases.extend(self.mark.replace(now).map(|mark| (phase, now - mark)));
    }

    pub fn statistics(&self) -> impl Iterator<Item = Statistic> {
        self.phases.iter().map(|&(name, time)| Statistic::phase(name, time))
    }
}
