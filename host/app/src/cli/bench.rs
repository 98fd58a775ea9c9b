//! `enginebay bench`: speed beside accuracy.

use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use enginebay_lab::bench::{self, Measurement, Plan};
use enginebay_lab::measure::{Errors, Timing};
use enginebay_lab::{EngineSpec, Incident, Tuning};
use serde::Serialize;

use super::options::Length;
use super::run::FailureReport;
use super::terminal::{self, Table, figure};
use super::{Options, Usage, scenes, status_after};

/// Enough to tell two states apart by eye. JSON has all 16.
const HASH_DIGITS_SHOWN: usize = 8;

/// Measure the speed and the errors of engines on the same scenes
#[derive(clap::Args, Debug)]
#[command(after_help = "\
The engines take turns in a shuffled order. The host measures the errors from the states, outside the
timed part. SPEED is the first engine's mean step time divided by this one's.

Examples:
  enginebay bench --engines box2d,builtin,rapier
  enginebay bench large-pyramid --engines box2d,box2d:substeps=8 --repeats 5 --json")]
pub struct Args {
    /// Scene files or bundled scenes [default: the bundled benchmarks]
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// The engines, with commas between them; the first is the baseline
    #[arg(long, alias = "engine", value_name = "A,B", default_value = "builtin")]
    engines: Vec<String>,
    #[command(flatten)]
    length: Length,
    /// How many times each engine runs each scene
    #[arg(long, value_name = "N", default_value = "3")]
    repeats: NonZero<u32>,
}

#[derive(Serialize)]
struct Report {
    repeats: u32,
    scenes: Vec<SceneReport>,
    /// For each engine, over the scenes that both it and the first engine finished.
    summary: Vec<Summary>,
}

#[derive(Serialize)]
struct SceneReport {
    scene: String,
    steps: u64,
    bodies: usize,
    joints: usize,
    results: Vec<EngineReport>,
}

#[derive(Serialize)]
struct EngineReport {
    engine: String,
    #[serde(flatten)]
    figures: Option<Figures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<FailureReport>,
}

#[derive(Serialize)]
struct Figures {
    threads: u32,
    step_ms: Timing,
    host_ms: Timing,
    repeat_means_ms: Vec<f64>,
    speed: Option<f64>,
    hash: String,
    repeatable: bool,
    errors: Errors,
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Summary {
    engine: String,
    scenes: usize,
    /// The geometric mean.
    speed: Option<f64>,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let engines = EngineSpec::parse_list(&args.engines.join(","))?;
    let benchmarks = enginebay_scenes::all().into_iter().filter(|scene| scene.is_benchmark());
    let names = if args.scenes.is_empty() {
        benchmarks.map(|it| it.name.into()).collect()
    } else {
        args.scenes.clone()
    };
    let mut scenes = Vec::new();
    for name in names {
        let scene = scenes::open(&name)?;
        let (name, steps) = (name.display().to_string(), args.length.steps(&scene));
        ensure!(steps > 1, Usage(format!("{name} needs at least 2 steps, as the first is not timed")));
        scenes.push((name, steps, scene.world));
    }
    let tuning = options.tuning();
    let catalogue = options.catalogue_with(Tuning { threads: tuning.threads.or(NonZero::new(1)), ..tuning });
    catalogue.check_settings(&engines)?;
    let labels: Vec<_> = engines.iter().map(|engine| catalogue.label(engine)).collect();
    if cfg!(debug_assertions) {
        terminal::warn("this is a debug build, whose times say little: build with --release");
    }

    let turns = u64::from(args.repeats.get()) * engines.len() as u64;
    let progress =
        terminal::progress(scenes.iter().fold(0, |sum, it| it.1.saturating_mul(turns).saturating_add(sum)));
    let (mut reports, mut has_failed) = (Vec::new(), false);
    for (name, steps, world) in scenes {
        let mut on_turn = None;
        let plan = Plan { world: &world, steps, engines: &engines, rounds: args.repeats };
        let results = bench::measure(plan, &catalogue, |engine, ticks| {
            if on_turn.replace(engine) != Some(engine) {
                progress.set_message(terminal::safe(&format!("{name} on {}", labels[engine])));
            }
            progress.inc(ticks);
        });
        tell_news(&name, &labels, &results);
        let (bodies, joints) = (world.body_count(), world.joints().count());
        let report = SceneReport { scene: name, steps, bodies, joints, results: compare(&labels, results) };
        has_failed |= report.results.iter().any(|result| result.failure.is_some());
        if !options.json
            && let Err(error) = print(&report)
        {
            return status_after(Err(error), has_failed);
        }
        reports.push(report);
    }
    drop(progress);

    let report =
        Report { repeats: args.repeats.get(), summary: summarise(&labels, &reports), scenes: reports };
    status_after(
        if options.json { terminal::print_json(&report) } else { print_summary(&report) },
        has_failed,
    )
}

fn tell_news(scene: &str, labels: &[String], results: &[Result<Measurement, Incident>]) {
    for (label, result) in labels.iter().zip(results) {
        match result {
            Ok(measured) => {
                measured.notices.iter().for_each(|notice| terminal::note(format_args!("{scene}: {notice}")));
                if !measured.repeatable {
                    terminal::warn(format_args!("{scene}: the repeats on {label} ended in different states"));
                }
            }
            Err(incident) => terminal::error(format_args!("{scene}: {incident}")),
        }
    }
}

fn compare(labels: &[String], results: Vec<Result<Measurement, Incident>>) -> Vec<EngineReport> {
    let baseline = results[0].as_ref().ok().map(|first| first.timing.mean);
    let reports = labels.iter().zip(results).map(|(label, result)| EngineReport {
        engine: label.clone(),
        failure: result.as_ref().err().map(FailureReport::from),
        figures: result.ok().map(|measured| Figures {
            threads: measured.threads,
            step_ms: measured.timing,
            host_ms: measured.host_timing,
            repeat_means_ms: measured.round_means,
            speed: baseline.map(|baseline| baseline / measured.timing.mean).filter(|speed| speed.is_normal()),
            hash: format!("{:016x}", measured.hash),
            repeatable: measured.repeatable,
            errors: measured.errors,
            notices: measured.notices,
        }),
    });
    reports.collect()
}

fn summarise(labels: &[String], scenes: &[SceneReport]) -> Vec<Summary> {
    let summaries = labels.iter().enumerate().map(|(index, label)| {
        let speeds = scenes.iter().filter_map(|scene| scene.results[index].figures.as_ref()?.speed);
        let logs: Vec<_> = speeds.map(f64::ln).collect();
        let speed = (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp());
        Summary { engine: label.clone(), scenes: logs.len(), speed }
    });
    summaries.collect()
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".into())
}

fn print(SceneReport { scene, steps, bodies, joints, results }: &SceneReport) -> io::Result<()> {
    let bodies = terminal::counted(*bodies as u64, "body", "bodies");
    let joints = terminal::counted(*joints as u64, "joint", "joints");
    terminal::print(format_args!("{scene}: {bodies}, {joints}, {steps} steps"))?;
    let mut table = Table::new(&[
        "ENGINE",
        "MEAN\nms>",
        "MEDIAN\nms>",
        "P99\nms>",
        "HOST\nms>",
        "SPEED>",
        "OVERLAP\nmm>",
        "WORST\nmm>",
        "GAP\nmm>",
        "SINKING\nmm>",
        "ESCAPED>",
        "HASH",
    ]);
    for EngineReport { engine, figures, .. } in results {
        let Some(Figures { step_ms, host_ms, speed, hash, errors, .. }) = figures else {
            table.row([engine, "failed"]);
            continue;
        };
        let lengths = [errors.mean_overlap, errors.worst_overlap, errors.joint_gap, errors.sinking];
        let cells = [engine.clone()]
            .into_iter()
            .chain([step_ms.mean, step_ms.median, step_ms.p99, host_ms.mean].map(figure))
            .chain([or_dash(speed.map(|speed| format!("{speed:.2}x")))])
            .chain(lengths.map(|metres| or_dash(metres.map(|metres| format!("{:.1}", metres * 1e3)))))
            .chain([
                or_dash(errors.escaped.map(|count| count.to_string())),
                hash[..HASH_DIGITS_SHOWN].to_owned(),
            ]);
        table.row(cells);
    }
    table.print()?;
    terminal::print("")
}

fn print_summary(Report { summary, scenes, .. }: &Report) -> io::Result<()> {
    let [baseline, others @ ..] = summary.as_slice() else { return Ok(()) };
    for Summary { engine, scenes: count, speed } in others.iter().filter(|_| scenes.len() > 1) {
        if let Some(speed) = speed {
            terminal::print(format_args!(
                "{engine} is {speed:.2} times as fast as {}, as the geometric mean of {count} of {} scenes.",
                baseline.engine,
                scenes.len()
            ))?;
        }
    }
    Ok(())
}
