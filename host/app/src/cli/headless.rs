//! One run without a window, and its report: what `run` and `replay` share.

use std::io;

use enginebay_lab::measure::{StepTimes, Timing};
use enginebay_lab::{Document, Driver, Plan, Run};
use enginebay_scene::Units;
use enginebay_world::{Body, Counters, Data, PoolCounts, World};
use indicatif::ProgressBar;
use serde::Serialize;

use super::events::EventLog;
use super::figures::FailureReport;
use super::trace::{self, Trace};
use super::{Options, terminal};
use crate::wording::counted;

#[derive(clap::Args, Debug)]
#[group(id = "headless")]
pub struct Args {
    /// Also list when contacts and sensor overlaps began and ended
    #[arg(long)]
    events: bool,
    #[command(flatten)]
    trace: trace::Args,
}

/// A run that is over.
pub struct Finished {
    pub driver: Driver,
    /// The one that ran to the end; `None` if a failure ended the run.
    pub engine: Option<String>,
    /// How the events were printed.
    pub printed: io::Result<()>,
    trace: Option<Trace>,
    times: StepTimes,
}

#[derive(Serialize)]
pub struct Report<'a> {
    pub engine: Option<&'a str>,
    failures: Vec<FailureReport>,
    notices: &'a [String],
    pub steps: u64,
    pub hash: String,
    pub step_ms: Timing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pools: Option<PoolCounts>,
    #[serde(skip_serializing_if = "Counters::is_empty")]
    pub counters: &'a Counters,
    pub bodies: Vec<BodyReport<'a>>,
}

#[derive(Serialize)]
pub struct BodyReport<'a> {
    pub id: u64,
    pub name: Option<&'a str>,
    pub position: [f32; 2],
    pub angle: f32,
    pub velocity: [f32; 2],
    pub spin: f32,
    pub asleep: bool,
    #[serde(skip_serializing_if = "Counters::is_empty")]
    pub counters: &'a Counters,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<&'a Data>,
    #[serde(skip_serializing_if = "<[Data]>::is_empty")]
    pub shape_data: &'a [Data],
}

impl Args {
    /// Takes a plan with one engine, or none, through that many steps.
    pub fn simulate(
        &self,
        document: Document,
        plan: Plan,
        steps: u64,
        options: &Options,
    ) -> anyhow::Result<Finished> {
        let (catalogue, mut trace) =
            (options.catalogue(), self.trace.begin(document.scene(), &document.paths())?);
        plan.check_settings(&document, &catalogue)?;
        let ends_in_swap = plan.swaps.iter().any(|&(after, _)| after == steps);
        let units = document.scene().units;
        let mut driver = Driver::start(document, &catalogue, Plan { blows: self.events, ..plan });
        let (mut times, mut announced) = (StepTimes::default(), Announced::default());
        let has_output = options.json || driver.runs()[0].failure().is_none();
        let mut events = (self.events && has_output)
            .then(|| EventLog::begin(driver.runs()[0].world(), units, steps, options.json));
        let shares_terminal = events.as_ref().is_some_and(|events| events.is_on_terminal);
        let progress = if shares_terminal { ProgressBar::hidden() } else { terminal::progress(steps) };
        loop {
            announced.catch_up(&driver.runs()[0]);
            trace.iter_mut().try_for_each(|trace| trace.record(driver.runs()[0].world()))?;
            if driver.tick() == steps || !driver.advance() {
                break;
            }
            let run = &driver.runs()[0];
            times.record(driver.tick(), run.last_step());
            events.iter_mut().for_each(|events| events.record(run.world()));
            progress.inc(1);
        }
        if ends_in_swap {
            driver.catch_up();
        }
        let engine = driver.runs()[0].engine().map(|factory| factory.label().to_owned());
        driver.finish();
        announced.catch_up(&driver.runs()[0]);
        Ok(Finished { driver, engine, printed: events.map_or(Ok(()), EventLog::finish), trace, times })
    }
}

impl Finished {
    pub fn run(&self) -> &Run {
        &self.driver.runs()[0]
    }

    /// The steps before a failure are what its reader needs, but a run that never began has no result.
    pub fn has_result(&self) -> bool {
        self.engine.is_some() || self.driver.tick() > 0
    }

    pub fn write_trace(&mut self) -> anyhow::Result<()> {
        self.trace.take().filter(|_| self.has_result()).map_or(Ok(()), Trace::finish)
    }

    pub fn report(&self) -> Report<'_> {
        let (run, world) = (self.run(), self.run().world());
        Report {
            engine: self.engine.as_deref(),
            failures: run.incidents().iter().map(FailureReport::from).collect(),
            notices: run.notices(),
            steps: world.ticks(),
            hash: format!("{:016x}", world.hash()),
            step_ms: self.times.timing(),
            pools: world.pool_counts(),
            counters: world.counters(),
            bodies: bodies(world, self.driver.document().scene().units, |_| true),
        }
    }
}

impl Report<'_> {
    /// Such as "Hammer on box2d: 600 steps".
    pub fn headline(&self, scene: &str) -> String {
        let how = self.engine.map_or("stopped after".into(), |engine| format!("on {engine}:"));
        format!("{scene} {how} {}", counted(self.steps, "step", "steps"))
    }
}

/// How many of a run's failures and notices have been shown on standard error.
#[derive(Default)]
pub struct Announced {
    failures: usize,
    notices: usize,
}

impl Announced {
    pub fn catch_up(&mut self, run: &Run) {
        for incident in &run.incidents()[self.failures..] {
            match &incident.successor {
                Some(engine) => terminal::warn(format_args!("{incident}\nThe run goes on with {engine}.")),
                None if run.failure().is_some() => terminal::error(incident),
                None => terminal::warn(incident),
            }
        }
        run.notices()[self.notices..].iter().for_each(terminal::note);
        (self.failures, self.notices) = (run.incidents().len(), run.notices().len());
    }
}

/// The enabled bodies among the chosen, by id.
pub fn bodies(world: &World, units: Units, is_chosen: impl Fn(&Body) -> bool) -> Vec<BodyReport<'_>> {
    let chosen = world.all_bodies().filter(|body| body.properties().enabled.is_on() && is_chosen(body));
    let reports = chosen.map(|body| (body, body.motion())).map(|(body, motion)| BodyReport {
        id: body.serial().0,
        name: body.name(),
        position: units.vector_from_si(motion.position),
        angle: units.angle_from_si(motion.angle),
        velocity: units.vector_from_si(motion.velocity),
        spin: units.angle_from_si(motion.spin),
        asleep: body.is_asleep(),
        counters: body.counters(),
        data: body.data(),
        shape_data: body.all_shape_data(),
    });
    let mut reports: Vec<_> = reports.collect();
    reports.sort_by_key(|body| body.id);
    reports
}
