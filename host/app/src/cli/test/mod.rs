//! `enginebay test`: whether scenes do what their `expect` says.

mod junit;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;
use enginebay_lab::Document;
use enginebay_lab::ask::{self, Ending, PROGRESS_PER_RUN};
use enginebay_world::quantity::{Closest, Expectation, Judgement, Unit};
use serde::Serialize;

use super::figures::{FailureReport, LengthUnit};
use super::measured::{self, Runs};
use super::options::{Inputs, Length};
use super::output::OutputFile;
use super::terminal::{self, Table};
use super::{Options, Usage, scenes, status_after};
use crate::wording::counted;

/// Check what scenes expect, and show what was measured
#[derive(clap::Args, Debug)]
#[command(after_help = "\
A scene lists its expectations under `expect`:
  \"expect\": [\"x cart > 30 within 5\", \"max tilt cart < 60\"]

No engine falls back. Exit status: 0 all are met; 1 one is not, or an engine failed; 2 a scene is bad or expects nothing.

Examples:
  enginebay test car
  enginebay test levels/*.json --engines builtin,box2d --junit results.xml
  enginebay test hill.json --inputs drive.replay --with buggy.car.torque=40")]
pub struct Args {
    /// Scene files, recordings, or bundled scenes' names
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    inputs: Inputs,
    /// Also write the results as JUnit XML, for a CI service
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    passed: bool,
    results: Vec<SceneResult>,
}

/// One scene on one engine.
#[derive(Serialize)]
struct SceneResult {
    scene: String,
    engine: String,
    passed: bool,
    steps: u64,
    length_unit: LengthUnit,
    failure: Option<FailureReport>,
    notices: Vec<String>,
    expectations: Vec<Checked>,
    #[serde(skip)]
    ending: Ending,
    #[serde(skip)]
    wall_time: Duration,
}

/// All but its text is `None` if the engine failed before it could be judged.
#[derive(Serialize)]
struct Checked {
    expectation: String,
    passed: bool,
    quantity: Option<String>,
    expected: Option<String>,
    measured: Option<f32>,
    worst_of: Option<String>,
    /// `measured` with its unit, and whatever else explains it.
    #[serde(skip)]
    shown: String,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let (engines, catalogue) = args.runs.engines(options)?;
    let mut subjects = Vec::new();
    for path in &args.scenes {
        let mut document = args.inputs.play_on(scenes::load(path, options)?, &args.length, options)?;
        let advice = r#"give it a list such as "expect": ["x cart > 30"]"#;
        let expects = !document.scene().expect.is_empty();
        ensure!(expects, Usage(format!("{} expects nothing: {advice}", path.display())));
        // Each run builds its own world, so that those of many scenes are not held at once.
        let steps = args.length.steps(&document);
        document.take_world();
        subjects.push((path.display().to_string(), document, steps));
    }
    let read: Vec<_> = subjects.iter().flat_map(|(_, document, _)| document.paths()).collect();
    let junit = OutputFile::claim_any(args.junit.as_ref(), &read)?;

    let count = subjects.len() * engines.len();
    let progress = terminal::progress(count as u64 * PROGRESS_PER_RUN);
    let results = ask::run_all(
        count,
        args.runs.jobs.count(options),
        &catalogue,
        |gain| progress.inc(gain),
        |runner, number| {
            let ((scene, document, steps), engine) =
                (&subjects[number / engines.len()], &engines[number % engines.len()]);
            let began = Instant::now();
            let (ending, judged) = runner.test(document.parse_again()?, engine, *steps);
            let both = document.scene().expect.iter().zip(judged);
            let expectations: Vec<_> =
                both.map(|(it, judged)| Checked::new(it, judged, document, &ending)).collect();
            anyhow::Ok(SceneResult {
                scene: scene.clone(),
                engine: catalogue.identify(engine).label.clone(),
                passed: ending.failure.is_none() && expectations.iter().all(|it| it.passed),
                steps: ending.steps,
                length_unit: LengthUnit::of(document.scene().units),
                failure: ending.failure.as_ref().map(FailureReport::from),
                notices: ending.notices.clone(),
                expectations,
                ending,
                wall_time: began.elapsed(),
            })
        },
    );
    drop(progress);
    let results = results.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    let report = Report { passed: results.iter().all(|it| it.passed), results };

    measured::announce_notices(report.results.iter().map(|it| &it.ending));
    for SceneResult { scene, ending, .. } in &report.results {
        ending.failure.iter().for_each(|incident| terminal::error(format_args!("{scene}: {incident}")));
    }
    let printed = if options.json { terminal::print_json(&report) } else { print(&report.results) };
    junit.map_or(Ok(()), |file| file.write(junit::document(&report.results)))?;
    status_after(printed, !report.passed)
}

impl Checked {
    fn new(
        expectation: &Expectation,
        judged: Option<Judgement>,
        document: &Document,
        ending: &Ending,
    ) -> Checked {
        let text = expectation.to_string();
        let Some(Judgement { quantity, expected, measured, unit, worst_of, closest, passed, .. }) = judged
        else {
            let (quantity, expected, measured, worst_of) = Default::default();
            let shown = "not judged, as the engine failed".into();
            return Checked {
                expectation: text,
                passed: false,
                quantity,
                expected,
                measured,
                worst_of,
                shown,
            };
        };
        let mut shown = measured::with_unit(measured, unit, document.scene().units);
        if expectation.is_compound() {
            shown += &format!(" for `{quantity}`");
        }
        shown.extend(worst_of.iter().map(|name| format!(" ({name})")));
        let end = measured::number(ending.seconds as f32);
        if measured == f32::INFINITY && unit == Unit::Time {
            shown += &format!(" in {end} s");
        } else if measured.is_nan() && expectation.awaited_time() >= ending.seconds {
            shown += &format!(": the run ends at {end} s");
        }
        if let Some(Closest { quantity, value, unit }) = closest.filter(|it| it.unit != Unit::Number) {
            shown += &format!(
                "; `{quantity}` came closest with {}",
                measured::with_unit(value, unit, document.scene().units)
            );
        }
        let (quantity, expected, measured) = (Some(quantity), Some(expected), Some(measured));
        Checked { expectation: text, passed, quantity, expected, measured, worst_of, shown }
    }
}

fn print(results: &[SceneResult]) -> io::Result<()> {
    for SceneResult { scene, engine, expectations, ending, .. } in results {
        let seconds = measured::number(ending.seconds as f32);
        let how = if ending.failure.is_some() { "the engine failed after " } else { "" };
        if ending.failure.is_some() && ending.steps == 0 {
            terminal::print(format_args!("{scene} on {engine}: FAILED, as the engine did not run it\n"))?;
            continue;
        }
        terminal::print(format_args!("{scene} on {engine}, {how}{seconds} s"))?;
        let mut table = Table::new(&["RESULT", "EXPECTATION", "EXPECTED", "MEASURED"]);
        for Checked { expectation, passed, expected, shown, .. } in expectations {
            let result = if *passed { "pass" } else { "FAILED" };
            table.row([result, expectation, expected.as_deref().unwrap_or("-"), shown]);
        }
        table.print()?;
        terminal::print("")?;
    }
    let all = results.iter().flat_map(|result| &result.expectations);
    let (met, total) = (all.clone().filter(|it| it.passed).count(), all.count());
    let failed: Vec<_> =
        results.iter().filter(|it| !it.passed).map(|it| format!("{} on {}", it.scene, it.engine)).collect();
    let failed = if failed.is_empty() { String::new() } else { format!(". Failed: {}", failed.join(", ")) };
    terminal::print(format_args!("Met {met} of {}{failed}", counted(total, "expectation", "expectations")))
}
