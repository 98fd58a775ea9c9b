//! `enginebay compare`: one scene on several engines, and where they part.

mod features;
mod page;
mod pictures;
mod plot;
mod report;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use anyhow::ensure;
use enginebay_api::{Reason, Support};
use enginebay_lab::compare::Comparison;
use enginebay_lab::{Driver, Plan};
use enginebay_physics::{EngineOptions, EngineSpec};
use enginebay_world::World;

use super::markup::COLORS;
use super::names::engine_list;
use super::options::{Inputs, Length};
use super::output::{OutputFile, all_written};
use super::{Options, Usage, effort, scenes, status_after, terminal};
use page::Page;
use pictures::PageCaptures;
use report::Report;

/// Metres: twice the overlap that engines commonly allow, so that bodies at rest in the same place agree.
const DEFAULT_TOLERANCE: f64 = 0.01;

/// Run one scene on several engines, and show their speed, their errors and where they part
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  enginebay compare arch --engines builtin,box2d,rapier --report arch.html
  enginebay compare stairs --engines box2d,box2d:substeps=8 --tolerance 0.1 --json
  enginebay compare wrecking-ball --effort --chart cost.svg")]
pub struct Args {
    /// A scene file, a recording, or a bundled scene's name
    scene: PathBuf,
    /// Two or more, with commas between them [default: every engine that can run the scene]
    #[arg(long, alias = "engine", value_name = "A,B")]
    engines: Vec<String>,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    inputs: Inputs,
    /// How far apart a body may be before two engines have parted, in the scene's units [default: 1 cm]
    #[arg(long, value_name = "LENGTH", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// Also write one self-contained page, with pictures, plots and the differences in features
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Draw error against cost; implies --effort
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    effort: effort::Args,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let document = args.inputs.play_on(scenes::load(&args.scene, options)?, &args.length, options)?;
    let scene = document.scene();
    let (steps, per_metre) = (args.length.steps(&document), scene.units.pixels_per_metre);
    let tolerance = args.tolerance.unwrap_or(DEFAULT_TOLERANCE * per_metre);
    let page_file = OutputFile::claim_any(args.report.as_ref(), &document.paths())?;
    let chart_file = OutputFile::claim_chart(args.chart.as_ref(), &document.paths())?;
    let engines = if args.engines.is_empty() {
        able_engines(options, &scene.world)
    } else {
        engine_list(&args.engines)?
    };
    ensure!(engines.len() > 1, Usage("name two engines or more, as in --engines builtin,box2d".into()));
    // The engines share the cores: threads that wait for one engine's next step would slow the other's.
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let spare_cores = (cores - (cores / engines.len()).max(1)) as u32;
    let catalogue = options.catalogue_with(EngineOptions { spare_cores, ..options.engines() });
    catalogue.check_settings(&engines)?;
    let plan = args.effort.plan(&engines, &catalogue, chart_file.is_some())?;
    ensure!(
        plan.is_none() || steps > 1,
        Usage("--effort needs at least 2 steps, as the first is not timed".into())
    );

    let mut captures = page_file.as_ref().map(|_| PageCaptures::new(&document, steps, engines.len()));
    let driver = Driver::start(document.clone(), &catalogue, Plan { engines, ..Plan::default() });
    let mut comparison = Comparison::new(driver, steps, tolerance / per_metre);
    let progress =
        terminal::progress(steps.saturating_add(plan.as_ref().map_or(0, |plan| plan.ticks(steps, 0))));
    for tick in 0.. {
        captures.iter_mut().for_each(|captures| captures.look(&mut comparison, tick));
        if !comparison.tick() {
            break;
        }
        progress.inc(1);
    }
    progress.set_message("drawing the report");
    let pictures = captures.map(|captures| captures.draw(&mut comparison)).transpose()?;
    let findings = comparison.finish();
    let effort = plan.map(|plan| plan.measure(&document, (steps, 0), &catalogue, &progress)).transpose()?;
    drop(progress);

    for outcome in &findings.results {
        outcome.notices.iter().for_each(terminal::note);
        outcome.failure.iter().for_each(terminal::error);
    }
    let report = Report { effort, ..Report::new(&args.scene, scene, steps, tolerance, &findings) };
    let mut printed = if options.json { terminal::print_json(&report) } else { table::print(&report) };
    let write_page = |(file, pictures): (OutputFile, _)| {
        file.write(Page { scene, report: &report, findings: &findings, pictures }.html()?)?;
        if !options.json && printed.is_ok() {
            printed = terminal::print(format_args!("\nWrote {}", file.path().display()));
        }
        Ok(())
    };
    all_written([
        page_file.zip(pictures).map_or(Ok(()), write_page),
        chart_file.map_or(Ok(()), |file| file.write(report.effort_chart()?.unwrap_or_default())),
    ])?;
    let has_failed = findings.results.iter().any(|outcome| outcome.failure.is_some());
    status_after(printed, has_failed || effort::has_failed(&report.effort))
}

/// The engines that load and have the structures that a world needs. A note tells of each other one.
fn able_engines(options: &Options, world: &World) -> Vec<EngineSpec> {
    let (catalogue, allow_missing) = (options.catalogue(), options.engines().allow_missing);
    let structures: Vec<_> =
        world.needs().into_keys().filter(|it| it.is_structure() && !allow_missing).collect();
    let mut engines = Vec::new();
    for (listing, probed) in catalogue.probe() {
        let obstacle = match probed {
            Err(failure) if failure.reason == Reason::NoEntryPoint => continue,
            Err(_) => Some("does not load".into()),
            Ok(_) if engines.len() == COLORS => Some(format!("comes after the first {COLORS}")),
            Ok(description) => {
                let lacks = |&&feature: &&_| description.support(feature) == Support::Absent;
                structures.iter().find(lacks).map(|feature| format!("lacks {feature}"))
            }
        };
        match obstacle {
            Some(obstacle) => terminal::note(format_args!("{} is left out: it {obstacle}", listing.name)),
            None => engines.push(EngineSpec::named(listing.name)),
        }
    }
    engines
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let length = text.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    length.ok_or("give a length in the scene's units, such as 0.05; 0 finds the first difference")
}
