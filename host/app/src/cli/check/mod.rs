//! `enginebay check`: the conformance suite.

mod report;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use enginebay_lab::check::{self, Case, Checker, Outcome, Part, Tally, Verdict};
use enginebay_physics::EngineSpec;
use serde_json::json;

use super::measured::Jobs;
use super::output::OutputFile;
use super::{Options, Usage, render, status_after, terminal, window};
use crate::wording::counted;
use report::Report;

/// More names than this would bury a message.
const MOST_NAMES_OFFERED: usize = 8;

/// Test an engine against the contract, and score its accuracy
#[derive(clap::Args, Debug)]
#[command(after_help = "\
The exit status is 1 if the engine breaks the contract, crashes or hangs. Accuracy is only a score.

Examples:
  enginebay check box2d
  enginebay check ./libmine.so --only contract,revolute.limit,sleep
  enginebay check ./libmine.so --only revolute-limit --window
  enginebay check --only revolute-limit --write mine.json
  enginebay check chipmunk:substeps=4 --cases mine.json --json")]
pub struct Args {
    /// The engine to check
    #[arg(required_unless_present = "write")]
    engine: Option<EngineSpec>,
    /// Run the cases of this file, which holds one or a list, in place of the bundled ones. May repeat
    #[arg(long, value_name = "FILE")]
    cases: Vec<PathBuf>,
    /// Run only the cases that need one of these features, or whose names hold one of these words. `contract` or
    /// `accuracy` keeps to that part
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    only: Vec<String>,
    /// Show every reading of every case, and not only what is wrong
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    jobs: Jobs,

    /// Write the chosen cases to a file, and run none
    #[arg(long, value_name = "FILE.json", group = "look", help_heading = "Looking at a case")]
    write: Option<PathBuf>,
    /// Let --write replace a file
    #[arg(long, requires = "write", help_heading = "Looking at a case")]
    force: bool,
    /// Draw the one chosen case beside a good engine: its whole run as a .gif, or its end as a .png
    #[arg(long, value_name = "FILE", group = "look", help_heading = "Looking at a case")]
    render: Option<PathBuf>,
    /// Open the one chosen case in the window, beside a good engine
    #[arg(long, group = "look", help_heading = "Looking at a case")]
    window: bool,
    /// The good engine [default: builtin]
    #[arg(
        long,
        value_name = "ENGINE",
        requires = "look",
        conflicts_with = "write",
        help_heading = "Looking at a case"
    )]
    beside: Option<EngineSpec>,
}

type Finding = (Case, Outcome);

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let is_shown = args.window || args.render.is_some();
    ensure!(!(is_shown && options.json), Usage("--render and --window print no JSON".into()));
    let cases = args.chosen_cases(is_shown)?;
    let Some(engine) = args.engine.as_ref().filter(|_| args.write.is_none()) else {
        return write(args, &cases, options);
    };
    let catalogue = options.catalogue_with_fixed_threads();
    catalogue.check_settings(std::slice::from_ref(engine))?;
    let checker = Checker::new(&catalogue, engine)
        .with_context(|| format!("{} cannot be checked", catalogue.identify(engine)))?;

    let bar = terminal::progress(cases.len() as u64);
    let outcomes = checker.run_all(&cases, args.jobs.count(options), |case| {
        bar.set_message(enginebay_text::printable(&case.name));
        bar.inc(1);
    });
    drop(bar);
    let findings: Vec<Finding> = cases.into_iter().zip(outcomes).collect();
    // The table has the whole message of a case that failed, and only the reason for one that was missed.
    for (case, outcome) in findings.iter().filter(|it| options.json || it.1.verdict != Verdict::Failed) {
        outcome.failure.iter().for_each(|failure| terminal::warn(format_args!("{}: {failure}", case.name)));
    }

    let has_failed = findings.iter().any(|(_, outcome)| outcome.verdict == Verdict::Failed);
    let printed = if options.json {
        terminal::print_json(&Report::new(checker.factory(), &findings, !has_failed))
    } else {
        table::print(checker.factory(), &findings, args.all || is_shown)
    };
    drop((checker, catalogue));
    let shown = if is_shown { show(args, engine, &findings[0], options)? } else { ExitCode::SUCCESS };
    status_after(printed, has_failed || shown != ExitCode::SUCCESS)
}

impl Args {
    fn chosen_cases(&self, is_shown: bool) -> anyhow::Result<Vec<Case>> {
        let mut cases = if self.cases.is_empty() { check::cases() } else { Vec::new() };
        for path in &self.cases {
            let read = Case::read(path)?;
            let repeated = read.iter().find(|case| cases.iter().any(|earlier| earlier.name == case.name));
            if let Some(Case { name, .. }) = repeated {
                anyhow::bail!(Usage(format!(
                    "{}: an earlier file has a case called `{name}` too",
                    path.display()
                )));
            }
            cases.extend(read);
        }
        // To look at a case, its whole name must be enough, even if other names hold it.
        let is_named =
            |case: &Case| matches!(&self.only[..], [word] if word.trim().eq_ignore_ascii_case(&case.name));
        if (is_shown || self.write.is_some()) && cases.iter().any(is_named) {
            cases.retain(is_named);
        }
        let cases = check::select(cases, &self.only).map_err(Usage)?;
        let names: Vec<_> = cases.iter().take(MOST_NAMES_OFFERED).map(|case| case.name.as_str()).collect();
        let problem = format!(
            "one case can be shown at a time, and {} are chosen; give --only a whole name, such as {}",
            cases.len(),
            names.join(", ")
        );
        ensure!(!is_shown || cases.len() == 1, Usage(problem));
        Ok(cases)
    }
}

fn write(args: &Args, cases: &[Case], options: &Options) -> anyhow::Result<ExitCode> {
    let file =
        OutputFile::claim_scene(args.write.as_ref(), &args.cases, args.force)?.context("name an engine")?;
    file.write(Case::text_of(cases))?;
    let (path, count) = (file.path().display(), counted(cases.len(), "case", "cases"));
    let printed = if options.json {
        let names: Vec<_> = cases.iter().map(|case| &case.name).collect();
        terminal::print_json(&json!({ "file": path.to_string(), "names": names }))
    } else {
        terminal::print(format_args!("Wrote {path}: {count}"))
    };
    status_after(printed, false)
}

/// At the rate of its first wrong reading, if it has one.
fn show(
    args: &Args,
    engine: &EngineSpec,
    (case, outcome): &Finding,
    options: &Options,
) -> anyhow::Result<ExitCode> {
    let wrong = outcome.readings.iter().find(|reading| !reading.passed);
    let hz = wrong.map_or(case.first_rate(), |reading| reading.hz);
    let good = args.beside.clone().unwrap_or_else(EngineSpec::builtin);
    let document = case.framed_document(hz, &options.catalogue(), &good)?;
    let mut engines = vec![engine.clone(), good];
    engines.dedup();
    match &args.render {
        Some(output) => render::draw_as_usual(document, output, engines, options),
        None => window::show(document, Path::new("").into(), engines, None, options),
    }
}

fn tally(findings: &[Finding], part: Part) -> Tally {
    Tally::of(findings.iter().filter(|(case, _)| case.part == part).map(|(_, outcome)| outcome))
}
