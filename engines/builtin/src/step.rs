//! One step, phase by phase.

use std::time::{Duration, Instant};

use enginebay_api::{Output, Statistic, StepRequest};

use crate::Builtin;
use crate::effort::TIERS;
use crate::solver::World;

impl Builtin {
    pub(crate) fn advance(&mut self, request: &StepRequest, output: &mut Output) {
        let dt = request.dt;
        // Without continuous collision nothing looks ahead, and what is fast enough passes through.
        let horizon = if self.settings.continuous.is_on() { dt } else { 0.0 };
        self.timings.start();

        // Find the shapes that have come near each other.
        self.cover_awake_bodies(dt);
        self.add_new_pairs();
        self.restore_order();
        self.timings.end("broad phase");

        // Find where they touch or soon will, waking any sleepers among them.
        self.update_contacts(horizon);
        self.timings.end("narrow phase");

        // Choose each island's substeps, and lay bodies, contacts and joints out in lanes.
        let tiers = self.share_effort();
        self.shelve(dt, tiers);
        self.timings.end("prepare");

        // Advance them through the substeps.
        let ran_away = self.solve();
        self.timings.end("solve");

        // Keep the forces for the next step, and move the bodies as far as no wall forbids.
        self.unload_contacts();
        self.solver.unload_joints(&mut self.crew, self.joints.rigs.all_mut());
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

    fn shelve(&mut self, dt: f32, tiers: [usize; TIERS]) {
        self.solver.begin(dt, tiers);
        self.solver.shelve_contacts(
            &mut self.crew,
            &self.bodies,
            &self.pairs.contacts,
            &mut self.pairs.labels,
        );
        if std::mem::take(&mut self.bodies.joints_changed) {
            self.solver.shelve_joints(&self.bodies, &self.joints);
        }
    }

    fn solve(&mut self) -> bool {
        let (contacts, rigs) = (&self.pairs.contacts, self.joints.rigs.all());
        let world = World { bodies: &self.bodies, shapes: &self.shapes, contacts, rigs };
        self.solver.solve(&mut self.crew, &self.settings, world)
    }

    /// The forces of a step that ran away would carry that on into the next.
    fn start_cold(&mut self, output: &mut Output) {
        output.notify("a body's speed or spin was capped at 100,000 metres or radians a second");
        for contact in &mut self.pairs.contacts {
            (contact.forces, contact.tangent_force) = ([0.0; 2], 0.0);
        }
        for index in self.solver.joints() {
            self.joints.rigs[index].forget_loads();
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
