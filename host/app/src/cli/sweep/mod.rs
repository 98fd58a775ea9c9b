//! `enginebay sweep`: a scene with every combination of some values, and what each run measures.

mod chart;
mod grid;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{bail, ensure};
use enginebay_lab::Document;
use enginebay_lab::ask::{self, Ending, PROGRESS_PER_RUN};
use enginebay_world::quantity::{Probe, Quantity, Unit};

use super::measured::{self, Runs};
use super::options::{Inputs, Length};
use super::output::{OutputFile, all_written};
use super::{Options, Usage, scenes, status_after, terminal};
use grid::{Axis, Grid, Shard};
use report::Results;

/// Run a scene with every combination of some values, and rank what is measured
#[derive(clap::Args, Debug)]
#[command(after_help = "\
A sweep has at most 100,000 runs. No engine falls back. After a run that fails the others go on, and the exit status is 1.

Examples:
  enginebay sweep hammer --vary ball.restitution=0..1:11 --measure 'max y ball after 1' --chart bounce.svg
  enginebay sweep car --vary car.car.torque=2,4,8 --vary car.friction=0.4..1.6:7 \\
      --measure 'first (x car.chassis > 4)' --measure 'max tilt car.chassis until 4' --csv car.csv

Quantities:
  x BODY, also y, angle, tilt, vx, vy, speed, spin, moved; distance BODY BODY; travel JOINT
  begins BODY BODY and entries SENSOR BODY count events; first (CONDITION) is a time
  max, min or mean before one covers the whole run; at T, until T or after T may follow it")]
pub struct Args {
    /// A scene file, a recording, or a bundled scene's name
    scene: PathBuf,
    /// A path as for --with, and its values: 1,2,5 or LOW..HIGH:COUNT; may repeat
    #[arg(long, required = true, value_name = "PATH=VALUES")]
    vary: Vec<Axis>,
    /// What to measure in each run, such as 'x cart'; may repeat, and the first ranks the runs
    #[arg(long, required = true, value_name = "QUANTITY")]
    measure: Vec<String>,
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    inputs: Inputs,
    /// Take only the Kth of N shares of the runs, with K from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,

    /// Which end of the first measure is best [default: lowest for a time, and otherwise highest]
    #[arg(long, value_name = "END", help_heading = "Results")]
    best: Option<Best>,
    /// How many of the best runs the table shows
    #[arg(long, value_name = "N", default_value = "100", help_heading = "Results")]
    top: usize,
    /// Write every run as a row
    #[arg(long, value_name = "FILE.csv", help_heading = "Results")]
    csv: Option<PathBuf>,
    /// Draw curves for one --vary, or a heat map for two
    #[arg(long, value_name = "FILE.svg", help_heading = "Results")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Best {
    Highest,
    Lowest,
}

/// What came of one run.
struct Outcome {
    /// Its place in the whole grid.
    run: usize,
    /// An error if its values make no valid scene.
    ending: anyhow::Result<Ending>,
    /// NaN after a failure.
    measures: Vec<f32>,
}

impl Outcome {
    fn has_failed(&self) -> bool {
        !self.ending.as_ref().is_ok_and(|ending| ending.failure.is_none())
    }
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let (engines, catalogue) = args.runs.engines(options)?;
    let grid = Grid::new(&args.vary, engines.len()).map_err(Usage)?;
    let document = args.inputs.play_on(scenes::load(&args.scene, options)?, &args.length, options)?;
    args.check_paths(&document)?;
    let quantities = args.quantities(&document, &grid)?;
    let [csv, chart] = args.claim_files(&document)?;

    let (share, done) = (grid.share(args.shard), AtomicUsize::new(0));
    let progress = terminal::progress(share.len() as u64 * PROGRESS_PER_RUN);
    let mut outcomes = ask::run_all(
        share.len(),
        args.runs.jobs.count(options),
        &catalogue,
        |gain| progress.inc(gain),
        |runner, number| {
            let run = share[number];
            let measured = document.with_values(&grid.values(run)).map(|varied| {
                let steps = args.length.steps(&varied);
                runner.measure(varied, &engines[grid.engine(run)], steps, &quantities)
            });
            let (done, left) = (done.fetch_add(1, Ordering::Relaxed) + 1, progress.eta().as_secs());
            progress.set_message(format!("{done} of {} runs, about {left} s left", share.len()));
            match measured {
                Ok((ending, measures)) => Outcome { run, ending: Ok(ending), measures },
                Err(error) => Outcome { run, ending: Err(error), measures: vec![f32::NAN; quantities.len()] },
            }
        },
    );
    drop(progress);
    if outcomes.len() == grid.runs && outcomes.iter().all(|outcome| outcome.ending.is_err()) {
        return outcomes.swap_remove(0).ending.map(|_| ExitCode::FAILURE);
    }

    let by_unit = if quantities[0].unit() == Unit::Time { Best::Lowest } else { Best::Highest };
    let units = quantities.iter().map(|quantity| Probe::new(quantity, &document.scene().world, 1.0).unit());
    let results = Results {
        scene: args.scene.display().to_string(),
        units: document.scene().units,
        engines: engines.iter().map(|engine| catalogue.identify(engine).label.clone()).collect(),
        measures: args.measure.iter().map(String::as_str).zip(units).collect(),
        best: args.best.unwrap_or(by_unit),
        shard: args.shard,
        grid,
        outcomes,
    };
    measured::announce_notices(results.outcomes.iter().filter_map(|it| it.ending.as_ref().ok()));
    results.announce_failures();
    let printed = if options.json { terminal::print_json(&results.json()) } else { results.print(args.top) };
    all_written([
        csv.map_or(Ok(()), |file| file.write(results.csv()?)),
        chart.map_or(Ok(()), |file| file.write(chart::draw(&results)?)),
    ])?;
    status_after(printed, results.outcomes.iter().any(Outcome::has_failed))
}

impl Args {
    fn check_paths(&self, document: &Document) -> anyhow::Result<()> {
        let mut paths = Vec::new();
        for axis in &self.vary {
            let path = document.locate(&axis.path)?;
            ensure!(!paths.contains(&path), Usage(format!("--vary has `{}` twice", axis.path)));
            paths.push(path);
        }
        Ok(())
    }

    fn quantities(&self, document: &Document, grid: &Grid) -> anyhow::Result<Vec<Quantity>> {
        let mut quantities = Vec::new();
        for (index, typed) in self.measure.iter().enumerate() {
            ensure!(!self.measure[..index].contains(typed), Usage(format!("--measure has `{typed}` twice")));
            // A varied count makes bodies that the scene itself does not have.
            let in_last =
                || document.with_values(&grid.values(grid.runs - 1)).ok()?.scene().quantity(typed).ok();
            match document.scene().quantity(typed).or_else(|mistake| in_last().ok_or(mistake)) {
                Ok(quantity) => quantities.push(quantity),
                Err(mistake) => bail!(Usage(format!("--measure \"{typed}\": {mistake}"))),
            }
        }
        quantities.iter().filter_map(|it| it.warning(&document.scene().world)).for_each(terminal::warn);
        Ok(quantities)
    }

    fn claim_files(&self, document: &Document) -> anyhow::Result<[Option<OutputFile>; 2]> {
        if self.chart.is_some() {
            let count = self.vary.len();
            ensure!(
                count <= 2,
                Usage(format!("a chart shows one or two values of --vary, not {count}: use --csv"))
            );
        }
        let read = document.paths();
        Ok([
            OutputFile::claim_any(self.csv.as_ref(), &read)?,
            OutputFile::claim_chart(self.chart.as_ref(), &read)?,
        ])
    }
}
