//! `enginebay run`: one scene without a window.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::Context;
use enginebay_lab::measure::{StepTimes, Timing};
use enginebay_lab::{EngineSpec, Fallback, Incident, Session};
use enginebay_scene::Units;
use enginebay_world::{PoolCounts, World};
use serde::Serialize;

use super::figures::FailureReport;
use super::options::Length;
use super::terminal::{self, Table, figure};
use super::trace::{self, Trace};
use super::{Options, scenes, status_after};

/// More bodies than this would scroll the summary off the screen. `--json` lists them all.
const MOST_BODIES_SHOWN: usize = 16;

/// Simulate a scene without a window, and print how it ends
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  enginebay run hammer --engine box2d:substeps=8 --seconds 2
  enginebay run my-scene.json --json --events
  enginebay run hammer --trace hammer.csv
  enginebay run hammer --swap 100:box2d --swap 200:rapier")]
pub struct Args {
    /// A scene file, or a bundled scene's name
    scene: PathBuf,
    /// A name or a path, with any settings: box2d:substeps=8
    #[arg(long, default_value_t = EngineSpec::builtin())]
    engine: EngineSpec,
    #[command(flatten)]
    length: Length,
    /// Change engine after that step; may repeat
    #[arg(long, value_name = "STEP:ENGINE")]
    swap: Vec<Swap>,
    /// Also list when contacts and sensor overlaps began and ended
    #[arg(long)]
    events: bool,
    #[command(flatten)]
    trace: trace::Args,
}

#[derive(Clone, Debug)]
struct Swap {
    after: u64,
    engine: EngineSpec,
}

impl FromStr for Swap {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Swap> {
        let parts = text.split_once(':').and_then(|(step, engine)| Some((step.parse().ok()?, engine)));
        let (after, engine) = parts.context("write STEP:ENGINE, as in `100:box2d`")?;
        Ok(Swap { after, engine: engine.parse()? })
    }
}

#[derive(Serialize)]
struct Report<'a> {
    /// `None` if a failure ended the run.
    engine: Option<String>,
    failures: Vec<FailureReport>,
    notices: &'a [String],
    steps: u64,
    hash: String,
    step_ms: Timing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pools: Option<PoolReport>,
    bodies: Vec<BodyReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<EventReport>>,
}

#[derive(Serialize)]
struct PoolReport {
    live: usize,
    idle: usize,
    cap: usize,
    spawned: u64,
    skipped: u64,
}

impl From<PoolCounts> for PoolReport {
    fn from(PoolCounts { live, idle, cap, spawned, skipped }: PoolCounts) -> PoolReport {
        PoolReport { live, idle, cap, spawned, skipped }
    }
}

#[derive(Serialize)]
pub(super) struct BodyReport<'a> {
    id: u64,
    name: Option<&'a str>,
    position: [f32; 2],
    angle: f32,
    velocity: [f32; 2],
    spin: f32,
    asleep: bool,
}

#[derive(Serialize)]
struct EventReport {
    step: u64,
    kind: &'static str,
    a: u64,
    b: u64,
}

/// A session, and what is gathered as it goes.
struct Run {
    session: Session,
    fallback: Fallback,
    times: StepTimes,
    events: Vec<EventReport>,
    trace: Option<Trace>,
    failures_told: usize,
    notices_told: usize,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let (scene, text) = scenes::load(&args.scene, options)?;
    let trace = args.trace.begin(&scene, &text.files)?;
    let steps = args.length.steps(&scene);
    let catalogue = options.catalogue();
    let mut swaps: Vec<_> = args.swap.iter().collect();
    swaps.sort_by_key(|swap| swap.after);
    let named: Vec<_> =
        [&args.engine].into_iter().chain(swaps.iter().map(|it| &it.engine)).cloned().collect();
    catalogue.check_settings(&named)?;
    for Swap { after, engine } in swaps.iter().filter(|swap| swap.after > steps) {
        terminal::warn(format_args!("--swap {after}:{engine} comes after the last of {steps} steps"));
    }

    let world = if args.events { scene.world.with_events() } else { scene.world };
    let fallback = options.fallback();
    let session = Session::new(world, &catalogue, fallback);
    let (times, events) = Default::default();
    let mut run = Run { session, fallback, times, events, trace, failures_told: 0, notices_told: 0 };
    let has_finished = run.simulate(&args.engine, steps, &swaps)?;
    let engine = run.session.engine().filter(|_| has_finished).map(|recipe| recipe.label().to_owned());
    // A fault in the teardown is on the session's record like any other.
    let _ = run.session.finish();
    let has_failed = !has_finished || (fallback == Fallback::None && !run.session.failures().is_empty());
    run.tell_news(has_failed);
    // The steps before a failure are what its reader needs, but a run that never began replaces no file.
    if let Some(trace) = run.trace.take().filter(|_| has_finished || run.session.world().ticks() > 0) {
        trace.finish()?;
    }

    let world = run.session.world();
    let report = Report {
        engine,
        failures: run.session.failures().iter().map(FailureReport::from).collect(),
        notices: run.session.notices(),
        steps: world.ticks(),
        hash: format!("{:016x}", world.hash()),
        step_ms: run.times.timing(),
        pools: world.pool_counts().map(PoolReport::from),
        bodies: bodies(world, scene.units),
        events: args.events.then_some(run.events),
    };
    let printed = if options.json {
        terminal::print_json(&report)
    } else if has_finished || report.steps > 0 {
        print(&scene.name, world.time(), &report)
    } else {
        Ok(())
    };
    status_after(printed, has_failed)
}

impl Run {
    /// Returns whether the run came to its end. The session knows what kept it from that.
    fn simulate(&mut self, engine: &EngineSpec, steps: u64, swaps: &[&Swap]) -> anyhow::Result<bool> {
        if self.session.start(engine).is_err() {
            return Ok(false);
        }
        let progress = terminal::progress(steps);
        let mut swaps = swaps.iter().peekable();
        for done in 0..=steps {
            if let Some(trace) = &mut self.trace {
                trace.record(self.session.world())?;
            }
            while let Some(swap) = swaps.next_if(|swap| swap.after == done) {
                let _ = self.session.swap(&swap.engine);
                if self.fallback == Fallback::None && !self.session.failures().is_empty() {
                    return Ok(false);
                }
                self.tell_news(false);
            }
            self.tell_news(false);
            progress.set_position(done);
            if done < steps && self.tick(done + 1).is_err() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn tick(&mut self, step: u64) -> Result<(), Incident> {
        self.times.record(step, self.session.tick()?);
        let events = self.session.world().events().iter();
        self.events.extend(events.map(|it| EventReport { step, kind: it.kind.name(), a: it.a.0, b: it.b.0 }));
        Ok(())
    }

    /// Shows the failures and notices that have come up since the last call.
    fn tell_news(&mut self, is_fatal: bool) {
        let (failures, notices) = (self.session.failures(), self.session.notices());
        for incident in &failures[self.failures_told..] {
            match self.session.engine() {
                _ if is_fatal => terminal::error(incident),
                Some(engine) => {
                    terminal::warn(format_args!("{incident}\nThe run goes on with {}.", engine.label()))
                }
                None => terminal::warn(incident),
            }
        }
        notices[self.notices_told..].iter().for_each(terminal::note);
        (self.failures_told, self.notices_told) = (failures.len(), notices.len());
    }
}

pub(super) fn bodies(world: &World, units: Units) -> Vec<BodyReport<'_>> {
    let live = world.all_bodies().filter(|body| body.properties().enabled.is_on());
    let mut bodies: Vec<_> = live
        .map(|body| {
            let motion = body.motion();
            BodyReport {
                id: body.serial().0,
                name: body.name(),
                position: units.vector_from_si(motion.position),
                angle: units.angle_from_si(motion.angle),
                velocity: units.vector_from_si(motion.velocity),
                spin: units.angle_from_si(motion.spin),
                asleep: body.is_asleep(),
            }
        })
        .collect();
    bodies.sort_by_key(|body| body.id);
    bodies
}

fn print(scene: &str, seconds: f64, report: &Report) -> io::Result<()> {
    let Report { engine, steps, hash, step_ms, bodies, events, .. } = report;
    if let Some(events) = events {
        let label = |id: u64| {
            let body = bodies.binary_search_by_key(&id, |body| body.id).ok();
            body.and_then(|index| bodies[index].name).map_or_else(|| id.to_string(), str::to_owned)
        };
        let mut table = Table::new(&["STEP>", "EVENT", "A", "B"]);
        events
            .iter()
            .for_each(|it| table.row([it.step.to_string(), it.kind.into(), label(it.a), label(it.b)]));
        table.print()?;
        terminal::print("")?;
    }

    let mut shown: Vec<_> = bodies.iter().collect();
    shown.sort_by_key(|body| body.name.is_none());
    let mut table = Table::new(&["ID>", "NAME", "X>", "Y>", "ANGLE>", "VX>", "VY>", "SPIN>", ""]);
    for body in shown.iter().take(MOST_BODIES_SHOWN) {
        let ([x, y], [vx, vy]) = (body.position, body.velocity);
        let numbers = [x, y, body.angle, vx, vy, body.spin].map(|number| format!("{number:.3}"));
        let words = [body.id.to_string(), body.name.unwrap_or_default().into()];
        table.row(words.into_iter().chain(numbers).chain(body.asleep.then(|| "asleep".into())));
    }
    table.print()?;
    if bodies.len() > MOST_BODIES_SHOWN {
        terminal::print(format_args!("and {} more; --json lists all", bodies.len() - MOST_BODIES_SHOWN))?;
    }

    if let Some(PoolReport { live, idle, cap, spawned, skipped }) = report.pools {
        terminal::print(format_args!(
            "\nPools: {live} spawns in use and {idle} idle, of at most {cap}. {spawned} spawned, {skipped} skipped"
        ))?;
    }

    let outcome = engine.as_ref().map_or("stopped after".into(), |engine| format!("on {engine}:"));
    let [mean, median, p99] = [step_ms.mean, step_ms.median, step_ms.p99].map(figure);
    let asleep = bodies.iter().filter(|body| body.asleep).count();
    // The first step is not timed.
    let timing = if *steps > 1 {
        format!("A step took {mean} ms (median {median}, p99 {p99}). ")
    } else {
        String::new()
    };
    let (steps, bodies) = (
        terminal::counted(*steps, "step", "steps"),
        terminal::counted(bodies.len() as u64, "body", "bodies"),
    );
    terminal::print(format_args!(
        "\n{scene} {outcome} {steps}, {seconds:.2} s, {bodies} of which {asleep} asleep\n{timing}State hash {hash}"
    ))
}
