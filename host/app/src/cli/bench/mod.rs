//! `enginebay bench`: speed beside accuracy.

mod baseline;
mod chart;
mod report;
mod table;

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use enginebay_lab::Document;
use enginebay_lab::bench::{self, Benchmark, Measurement};
use enginebay_physics::{EngineSpec, Incident};
use enginebay_scene::{Summary, Units};

use super::options::Length;
use super::output::{OutputFile, all_written};
use super::{Options, Usage, effort, scenes, status_after, terminal};
use baseline::Baseline;
use report::{Report, SceneReport};

/// What runs when no scene is named. The first ten follow the sizes of Box2D's own benchmarks.
const LARGE: &[&str] = &[
    "large-pyramid",
    "many-pyramids",
    "joint-grid",
    "tumbler",
    "smash",
    "spinner",
    "rain",
    "junkyard",
    "washer",
    "compounds",
    "circles",
    "circles-100k",
    "sparse",
    "mixed",
];

/// How many bodies a scene has that stands for a game.
const GAME_SIZED: RangeInclusive<u64> = 10..=200;

/// Measure the speed, the memory and the errors of engines on the same scenes
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Each engine has one untimed run, for its errors, phases and memory. Then come the timed repeats, in a
shuffled order. SPEED is the mean step time of the fastest other engine divided by this one's.
MEAN is the time inside the engine. WALL is a whole run, and includes a plugin's trip to its process
at every step, which the built-in engine does not make.

Examples:
  enginebay bench --engines builtin,box2d,rapier --chart speed.svg
  enginebay bench large-pyramid --engines box2d,box2d:substeps=8 --repeats 5 --json
  enginebay bench tumbler --engines builtin,box2d,rapier --effort --chart cost.svg
  enginebay bench -o before.json
  enginebay bench --baseline before.json")]
pub struct Args {
    /// Scene files, recordings or bundled scenes [default: the 14 large benchmarks]
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// Run every bundled scene that starts with 10 to 200 bodies
    #[arg(long, conflicts_with = "scenes")]
    game_sized: bool,
    /// The engines, with commas between them
    #[arg(long, alias = "engine", value_name = "A,B", default_value = "builtin")]
    engines: Vec<String>,
    #[command(flatten)]
    length: Length,
    /// How many timed runs each engine has on each scene
    #[arg(long, value_name = "N", default_value = "3")]
    repeats: NonZero<u32>,
    /// Make no repeats, and take rougher times from the run that measures the errors
    #[arg(long, conflicts_with = "repeats")]
    quick: bool,
    /// Also write the JSON document to this file
    #[arg(short, long, value_name = "FILE.json")]
    output: Option<PathBuf>,
    /// Draw the step times as a chart, or with --effort error against cost
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Fail if time, memory or an error is worse than in this earlier JSON document
    #[arg(long, value_name = "FILE.json")]
    baseline: Option<PathBuf>,
    /// How much worse than the baseline a figure may be
    #[arg(long, value_name = "PERCENT", default_value = "25", value_parser = percent, requires = "baseline")]
    margin: f64,
    #[command(flatten)]
    effort: effort::Args,
}

/// A scene that has been found sound. Its world is not kept, since every run reads it again.
struct BenchScene {
    name: String,
    document: Document,
    units: Units,
    steps: u64,
    bodies: usize,
    joints: usize,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let engines = EngineSpec::parse_list(&args.engines.join(","))?;
    let subjects = subjects(args, options)?;
    let (threads, catalogue) = (options.threads_or_one(), options.catalogue_with_fixed_threads());
    catalogue.check_settings(&engines)?;
    let plan = args.effort.plan(&engines, &catalogue, false)?;
    let labels: Vec<_> = engines.iter().map(|engine| catalogue.identify(engine).label.clone()).collect();
    let baseline = args.baseline.as_ref().map(|path| Baseline::read(path, &subjects, &labels, threads.get()));
    let baseline = baseline.transpose()?;
    let [output, chart] = claim_files(args, &subjects)?;
    if cfg!(debug_assertions) {
        terminal::warn("this is a debug build, whose times say little: build with --release");
    }

    let repeats = if args.quick { 0 } else { args.repeats.get() };
    let benchmarks = subjects.iter().map(|it| Benchmark {
        document: &it.document,
        steps: it.steps,
        engines: &engines,
        repeats,
    });
    let effort_ticks = plan.iter().flat_map(|plan| subjects.iter().map(|it| plan.ticks(it.steps, repeats)));
    let ticks = benchmarks.clone().map(|benchmark| benchmark.ticks()).chain(effort_ticks);
    let progress = terminal::progress(ticks.fold(0, u64::saturating_add));
    let (mut scenes, mut printed) = (Vec::new(), Ok(()));
    for (subject, benchmark) in subjects.iter().zip(benchmarks) {
        let mut on_turn = None;
        let results = bench::measure(benchmark, &catalogue, |engine, ticks| {
            if on_turn.replace(engine) != Some(engine) {
                progress.set_message(enginebay_text::printable_lines(&format!(
                    "{} on {}",
                    subject.name, labels[engine]
                )));
            }
            progress.inc(ticks);
        })?;
        announce(&subject.name, &labels, &results);
        let measure = |plan: &effort::Plan| {
            plan.measure(&subject.document, (subject.steps, repeats), &catalogue, &progress)
        };
        let scene = SceneReport::new(subject, &labels, results, plan.as_ref().map(measure).transpose()?);
        if !options.json {
            printed = printed.and_then(|()| table::print_scene(&scene));
        }
        scenes.push(scene);
        if printed.is_err() && output.is_none() && chart.is_none() && baseline.is_none() {
            break;
        }
    }
    drop(progress);

    let mut report = Report::new(repeats, threads.get(), &labels, scenes);
    report.regressions = baseline.map(|baseline| baseline.regressions(&report.scenes, args.margin));
    let printed = printed.and_then(|()| {
        if options.json { terminal::print_json(&report) } else { table::print_summary(&report) }
    });
    report.regressions.iter().flatten().for_each(terminal::error);
    let draw = || if plan.is_some() { chart::draw_effort(&report) } else { Ok(chart::draw(&report)) };
    all_written([
        output.map_or(Ok(()), |file| file.write(serde_json::to_string_pretty(&report)? + "\n")),
        chart.map_or(Ok(()), |file| file.write(draw()?)),
    ])?;
    status_after(printed, report.has_failed())
}

fn subjects(args: &Args, options: &Options) -> anyhow::Result<Vec<BenchScene>> {
    let mut names = args.scenes.clone();
    if args.game_sized {
        for scene in enginebay_scenes::all() {
            let bodies = Summary::parse(scene.text, scene.name)?.bodies;
            names.extend(GAME_SIZED.contains(&bodies).then(|| scene.name.into()));
        }
    } else if names.is_empty() {
        names.extend(LARGE.iter().map(PathBuf::from));
    }
    let subjects = names.iter().map(|name| {
        let mut document = scenes::load(name, options)?;
        let (name, steps) = (name.display().to_string(), args.length.steps(&document));
        ensure!(steps > 1, Usage(format!("{name} needs at least 2 steps, as the first is not timed")));
        let world = document.take_world();
        let (bodies, joints) = (world.body_count(), world.joints().count());
        Ok(BenchScene { name, units: document.scene().units, document, steps, bodies, joints })
    });
    subjects.collect()
}

/// The files for the JSON document and for the chart.
fn claim_files(args: &Args, subjects: &[BenchScene]) -> anyhow::Result<[Option<OutputFile>; 2]> {
    let read = subjects.iter().flat_map(|subject| subject.document.paths());
    let read: Vec<_> = read.chain(args.baseline.clone()).collect();
    Ok([
        OutputFile::claim_any(args.output.as_ref(), &read)?,
        OutputFile::claim_chart(args.chart.as_ref(), &read)?,
    ])
}

fn announce(scene: &str, labels: &[String], results: &[Result<Measurement, Incident>]) {
    for (label, result) in labels.iter().zip(results) {
        match result {
            Ok(measured) => {
                measured.notices.iter().for_each(|notice| terminal::note(format_args!("{scene}: {notice}")));
                if !measured.repeatable {
                    terminal::warn(format_args!("{scene}: the runs on {label} ended in different states"));
                }
            }
            Err(incident) => terminal::error(format_args!("{scene}: {incident}")),
        }
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    percent.ok_or("give a percentage, such as 10")
}
