//! `enginebay check`: the conformance suite.

use std::io;
use std::num::NonZero;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use enginebay_api::Failure;
use enginebay_lab::check::{self, Case, Checker, Outcome, Part, Reading, Tally, Verdict};
use enginebay_physics::{EngineOptions, EngineSpec, Factory};
use serde::Serialize;
use serde_json::{Value, json};

use super::terminal::{self, Table};
use super::{Options, Usage, status_after};

/// Test an engine against the contract, and score its accuracy
#[derive(clap::Args, Debug)]
#[command(after_help = "\
The exit status is 1 if the engine breaks the contract, crashes or hangs. Accuracy is only a score.

Examples:
  enginebay check box2d
  enginebay check ./libmine.so --only revolute,sleep
  enginebay check chipmunk:substeps=4 --json")]
pub struct Args {
    /// The engine to check
    engine: EngineSpec,
    /// Run only the cases whose names hold one of these words
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    only: Vec<String>,
}

type Finding = (Case, Outcome);

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let cases = chosen_cases(&args.only)?;
    let asked = options.engines();
    let catalogue =
        options.catalogue_with(EngineOptions { threads: asked.threads.or(NonZero::new(1)), ..asked });
    catalogue.check_settings(std::slice::from_ref(&args.engine))?;
    let checker = Checker::new(&catalogue, &args.engine)
        .with_context(|| format!("{} cannot be checked", catalogue.identify(&args.engine)))?;

    let bar = terminal::progress(cases.len() as u64);
    let run_one = |case: Case| {
        bar.set_message(case.name.clone());
        let outcome = checker.run(&case);
        if let Some(failure) = &outcome.failure {
            terminal::warn(format_args!("{}: {failure}", case.name));
        }
        bar.inc(1);
        (case, outcome)
    };
    let findings: Vec<Finding> = cases.into_iter().map(run_one).collect();
    drop(bar);

    let has_failed = findings.iter().any(|(_, outcome)| outcome.verdict == Verdict::Failed);
    let printed = if options.json {
        terminal::print_json(&Report::new(checker.factory(), &findings, !has_failed))
    } else {
        print(checker.factory(), &findings)
    };
    status_after(printed, has_failed)
}

fn chosen_cases(words: &[String]) -> anyhow::Result<Vec<Case>> {
    let mut cases = check::cases();
    let holds = |case: &Case, word: &String| case.name.contains(&word.trim().to_lowercase());
    for word in words {
        let problem = format!("no case has `{word}` in its name; leave --only out to see them all");
        ensure!(cases.iter().any(|case| holds(case, word)), Usage(problem));
    }
    cases.retain(|case| words.is_empty() || words.iter().any(|word| holds(case, word)));
    Ok(cases)
}

fn of_part(findings: &[Finding], part: Part) -> impl Iterator<Item = &Finding> {
    findings.iter().filter(move |(case, _)| case.part == part)
}

fn tally(findings: &[Finding], part: Part) -> Tally {
    Tally::of(of_part(findings, part).map(|(_, outcome)| outcome.verdict))
}

fn print(factory: &Factory, findings: &[Finding]) -> io::Result<()> {
    let description = factory.description();
    terminal::print(format_args!("{}: {} {}", factory.label(), description.name, description.version))?;
    let parts = [(Part::Contract, "Contract"), (Part::Accuracy, "Accuracy")];
    let parts: Vec<_> = parts.into_iter().filter(|it| of_part(findings, it.0).next().is_some()).collect();
    for &(part, title) in &parts {
        let mut table =
            Table::new(&[&title.to_uppercase(), "RESULT", "QUANTITY", "AT", "EXPECTED", "MEASURED"]);
        of_part(findings, part).for_each(|finding| add_rows(&mut table, finding));
        terminal::print("")?;
        table.print()?;
    }
    for &(part, title) in &parts {
        let tally = tally(findings, part);
        let (passed, applicable, exempt) = (tally.passed, tally.applicable(), tally.not_applicable);
        let exempt = if exempt > 0 { format!("; {exempt} more not applicable") } else { String::new() };
        terminal::print(format_args!("\n{title}: {passed} of {applicable} passed{exempt}"))?;
        for (case, outcome) in of_part(findings, part) {
            if matches!(outcome.verdict, Verdict::Failed | Verdict::Missed) {
                terminal::print(format_args!("  {} {}: {}", word(outcome.verdict), case.name, case.about))?;
            }
        }
    }
    Ok(())
}

fn add_rows(table: &mut Table, (case, outcome): &Finding) {
    let has_rates = outcome.readings.iter().any(|reading| reading.hz != outcome.readings[0].hz);
    let measured = outcome.readings.iter().map(|reading| {
        let rate = if has_rates { format!(", {} Hz", reading.hz) } else { String::new() };
        let mark = if reading.passed { "" } else { "  <- wrong" };
        let value = format!("{}{mark}", figure(reading.measured));
        [reading.quantity.clone(), format!("{} s{rate}", reading.seconds), reading.expected.clone(), value]
    });
    let failure = outcome.failure.as_ref().map(|failure| failure.reason.name().replace('_', " "));
    let remarks = failure.into_iter().chain(outcome.exemption.clone());
    let remarks = remarks.map(|remark| [remark, String::new(), String::new(), String::new()]);
    for (index, cells) in measured.chain(remarks).enumerate() {
        let lead = if index == 0 { [case.name.as_str(), word(outcome.verdict)] } else { ["", ""] };
        table.row(lead.into_iter().chain(cells.iter().map(String::as_str)));
    }
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "pass",
        Verdict::Failed => "FAILED",
        Verdict::Missed => "missed",
        Verdict::NotApplicable => "n/a",
    }
}

/// To a tenth of a millimetre, which is finer than any tolerance.
fn figure(value: f32) -> String {
    let rounded = (f64::from(value) * 1e4).round() / 1e4 + 0.0;
    if value.is_nan() { "nothing".into() } else { rounded.to_string() }
}

#[derive(Serialize)]
struct Report<'r> {
    engine: &'r str,
    version: &'r str,
    passed: bool,
    contract: Tally,
    accuracy: Tally,
    cases: Vec<CaseReport<'r>>,
}

#[derive(Serialize)]
struct CaseReport<'r> {
    name: &'r str,
    part: Part,
    about: &'r str,
    needs: Vec<&'static str>,
    result: Verdict,
    exemption: Option<&'r str>,
    failure: Option<Value>,
    readings: &'r [Reading],
}

impl<'r> Report<'r> {
    fn new(factory: &'r Factory, findings: &'r [Finding], passed: bool) -> Report<'r> {
        let failure = |it: &Failure| json!({ "reason": it.reason.name(), "message": it.message });
        let cases = findings.iter().map(|(case, outcome)| CaseReport {
            name: &case.name,
            part: case.part,
            about: &case.about,
            needs: case.needs().into_iter().map(|feature| feature.name()).collect(),
            result: outcome.verdict,
            exemption: outcome.exemption.as_deref(),
            failure: outcome.failure.as_ref().map(failure),
            readings: &outcome.readings,
        });
        Report {
            engine: factory.label(),
            version: &factory.description().version,
            passed,
            contract: tally(findings, Part::Contract),
            accuracy: tally(findings, Part::Accuracy),
            cases: cases.collect(),
        }
    }
}
