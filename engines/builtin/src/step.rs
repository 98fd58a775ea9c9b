//! One step, phase by phase.

use std::time::Duration;

use enginebay_api::{BodyState, Output, Result, Statistic, StepRequest, Stopwatch};

use crate::broad::SearchPool;
use crate::direct::DirectSolver;
use crate::pool::{ChunkOutputs, ThreadPool};
use crate::solver::{Input, IterativeSolver};
use crate::tolerance::Tolerances;
use crate::world::World;
use crate::{collide, continuous, integrate, order, refit, report, sensor, sleep};

/// Seconds between splits of the islands, each of which is followed by a look for those that can sleep.
const SPLIT_PERIOD: f32 = 0.1;

/// The memory that the phases work in. Nothing in it decides how bodies move later.
#[derive(Default)]
pub struct Scratch {
    searches: SearchPool,
    refits: ChunkOutputs<refit::Refit>,
    collide: collide::Scratch,
    order: order::Scratch,
    tolerances: Tolerances,
    pub iterative: IterativeSolver,
    pub direct: DirectSolver,
    continuous: continuous::Scratch,
    sensor: sensor::Scratch,
    sleep: sleep::Scratch,
    report: report::Scratch,
    pub timings: Timings,
}

pub fn step(
    world: &mut World,
    request: &StepRequest,
    pool: &mut ThreadPool,
    scratch: &mut Scratch,
    output: &mut Output,
) -> Result {
    let Scratch { searches, tolerances, iterative, direct, timings, .. } = scratch;
    let (dt, settings) = (request.dt, world.settings);
    timings.start();

    // Find the shapes that have come near each other.
    refit::refit_awake(&world.bodies, &world.shapes, &mut world.broad, dt, pool, &mut scratch.refits);
    collide::find_pairs(world, pool, searches, &mut scratch.collide)?;
    world.order.restore(&mut world.bodies, &mut world.pairs.contacts, &mut scratch.order);
    timings.end("broad phase");

    // Find where they touch or soon will, waking any sleepers among them and merging their islands.
    collide::update_contacts(world, dt, pool, searches, &mut scratch.collide)?;
    timings.end("narrow phase");

    // Lay contacts and joints out in lanes, and set how much error each island may have.
    if std::mem::take(&mut world.bodies.joints_changed) {
        world.mechanisms.find(&world.bodies, &world.joints);
        iterative.arrange_joints(&world.bodies, &world.joints, &mut world.joint_layout);
    }
    iterative.arrange_contacts(&mut scratch.collide.labels, pool);
    tolerances.update(world, pool);
    timings.end("prepare");

    // Advance everything through soft substeps.
    iterative.solve(Input::of(world, tolerances), dt, pool);
    iterative.record_shocks(world);
    timings.end("solve");

    // Solve again, exactly, whatever that has left outside its tolerance.
    direct.solve(world, (tolerances, &scratch.collide.batted), iterative, dt, pool, searches);
    timings.end("direct solve");

    // Keep the forces for the next step.
    let squeezed = &mut scratch.continuous.squeezed;
    iterative.store_forces(world, squeezed, pool);
    direct.store_forces(world, squeezed);
    if iterative.clamp_speeds(pool) {
        output.notify("a body's speed or spin was capped at 100,000 metres or radians a second");
        world.forget_forces();
    }

    // Move the bodies as far as no wall forbids, past any sensors on the way.
    let mut solution = iterative.solution();
    solution.link_waypoints();
    report::report_details(world, &solution, request, output);
    direct.forget_blows(world);
    continuous::stop_at_walls(world, &mut solution, dt, pool, searches, &mut scratch.continuous);
    sensor::update_sensors(world, &solution, dt, &mut scratch.sensor);
    let first = output.bodies.len();
    output.bodies.resize(first + world.bodies.awake.len(), BodyState::default());
    integrate::move_bodies(world, &solution, dt, pool, &mut output.bodies[first..]);

    // Now and then, split the islands that have come apart, and let those at rest sleep.
    world.since_split += dt;
    if world.since_split >= SPLIT_PERIOD {
        world.since_split = 0.0;
        report::report_give(world, tolerances, iterative.any_deep, &mut scratch.report, output);
        world.islands.split(&mut world.bodies, iterative.touching(), &world.joints);
        if settings.sleep.is_on() {
            sleep::put_to_sleep(world, &mut output.bodies[first..], &mut scratch.sleep);
        }
    }
    output.touches.reserve(world.pairs.set.events.capacity());
    output.touches.append(&mut world.pairs.set.events);
    timings.end("finish");
    Ok(())
}

/// How long each phase of the last step took.
#[derive(Default)]
pub struct Timings {
    stopwatch: Stopwatch,
    phases: Vec<(&'static str, Duration)>,
    /// Of all steps together.
    pub total: Duration,
}

impl Timings {
    fn start(&mut self) {
        self.phases.clear();
        self.stopwatch = Stopwatch::start();
    }

    fn end(&mut self, phase: &'static str) {
        let time = self.stopwatch.lap();
        self.phases.push((phase, time));
        self.total += time;
    }

    pub fn statistics(&self) -> impl Iterator<Item = Statistic> {
        self.phases.iter().map(|&(name, time)| Statistic::phase(name, time))
    }
}
