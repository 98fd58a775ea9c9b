//! `enginebay run`: one scene without a window.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::Context;
use enginebay_lab::{Plan, RunId};
use enginebay_physics::EngineSpec;
use enginebay_text::shortened;
use enginebay_world::PoolCounts;

use super::headless::{self, Report};
use super::options::{Inputs, Length};
use super::output::{OutputFile, all_written};
use super::terminal::{self, Table, figure};
use super::{Options, scenes, status_after};
use crate::wording::counted;

/// More bodies than this would scroll the summary off the screen. `--json` lists them all.
const MOST_BODIES_SHOWN: usize = 16;

/// Simulate a scene without a window, and print how it ends
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  enginebay run hammer --engine box2d:substeps=8 --seconds 2
  enginebay run my-scene.json --json --events
  enginebay run hammer --trace hammer.csv
  enginebay run car --inputs drive.replay --with car.car.torque=8
  enginebay run hammer --swap 100:box2d --swap 200:rapier")]
pub struct Args {
    /// A scene file, a recording, or a bundled scene's name
    scene: PathBuf,
    /// A name or a path, with any settings: box2d:substeps=8 [default: builtin, or a recording's own]
    #[arg(long)]
    engine: Option<EngineSpec>,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    inputs: Inputs,
    /// Change engine after that step; may repeat
    #[arg(long, value_name = "STEP:ENGINE")]
    swap: Vec<Swap>,
    /// Write the run as a recording, also if a failure ends it
    #[arg(long, value_name = "FILE.replay")]
    record: Option<PathBuf>,
    #[command(flatten)]
    headless: headless::Args,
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

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let document = args.inputs.play_on(scenes::load(&args.scene, options)?, &args.length, options)?;
    let (steps, record) =
        (args.length.steps(&document), OutputFile::claim_any(args.record.as_ref(), &document.paths())?);
    for Swap { after, engine } in args.swap.iter().filter(|swap| swap.after > steps) {
        terminal::warn(format_args!("--swap {after}:{engine} comes after the last of {steps} steps"));
    }
    let plan = Plan {
        engines: args.engine.iter().cloned().collect(),
        swaps: args.swap.iter().map(|swap| (swap.after, swap.engine.clone())).collect(),
        fallback: options.fallback(),
        records: record.is_some(),
        ..Plan::default()
    };
    let mut finished = args.headless.simulate(document, plan, steps, options)?;
    let recording = record.and_then(|file| Some((file, finished.driver.record(RunId::FIRST)?)));
    all_written([
        recording.map_or(Ok(()), |(file, recording)| file.write(recording.to_text())),
        finished.write_trace(),
    ])?;

    let (report, run) = (finished.report(), finished.run());
    let printed = if options.json {
        terminal::print_json(&report)
    } else if finished.has_result() {
        print(&finished.driver.document().scene().name, run.world().time(), &report)
    } else {
        Ok(())
    };
    let has_failed = run.failure().is_some() || (options.no_fallback && !run.incidents().is_empty());
    status_after(finished.printed.and(printed), has_failed)
}

fn print(scene: &str, seconds: f64, report: &Report) -> io::Result<()> {
    let Report { steps, hash, step_ms, bodies, .. } = report;
    let mut shown: Vec<_> = bodies.iter().collect();
    shown.sort_by_key(|body| body.name.is_none());
    let mut table = Table::new(&["ID>", "NAME", "X>", "Y>", "ANGLE>", "VX>", "VY>", "SPIN>", ""]);
    for body in shown.iter().take(MOST_BODIES_SHOWN) {
        let ([x, y], [vx, vy]) = (body.position, body.velocity);
        let numbers = [x, y, body.angle, vx, vy, body.spin].map(|number| format!("{number:.3}"));
        let words = [body.id.to_string(), body.name.unwrap_or_default().into()];
        let counters = (!body.counters.is_empty()).then(|| body.counters.to_string());
        let remarks =
            [body.asleep.then(|| "asleep".into()), counters, body.data.map(|it| shortened(it.json()))];
        let remarks = Vec::from_iter(remarks.into_iter().flatten()).join(", ");
        table.row(words.into_iter().chain(numbers).chain([remarks]));
    }
    table.print()?;
    if bodies.len() > MOST_BODIES_SHOWN {
        terminal::print(format_args!("and {} more; --json lists all", bodies.len() - MOST_BODIES_SHOWN))?;
    }

    if !report.counters.is_empty() {
        terminal::print(format_args!("\nCounters: {}", report.counters))?;
    }
    if let Some(PoolCounts { live, idle, cap, spawned, skipped }) = report.pools {
        terminal::print(format_args!(
            "\nPools: {live} spawns in use and {idle} idle, of at most {cap}. {spawned} spawned, {skipped} skipped"
        ))?;
    }

    let [mean, median, p99] = [step_ms.mean, step_ms.median, step_ms.p99].map(figure);
    let asleep = bodies.iter().filter(|body| body.asleep).count();
    // The first step is not timed.
    let timing = if *steps > 1 {
        format!("A step took {mean} ms (median {median}, p99 {p99}). ")
    } else {
        String::new()
    };
    let (headline, bodies) = (report.headline(scene), counted(bodies.len(), "body", "bodies"));
    terminal::print(format_args!(
        "\n{headline}, {seconds:.2} s, {bodies} of which {asleep} asleep\n{timing}State hash {hash}"
    ))
}
