//! What `check` prints for people: what failed, what was missed, and then the sums.

use std::collections::BTreeSet;
use std::io;

use enginebay_lab::check::{Outcome, Part, Reading, Verdict};
use enginebay_physics::Factory;
use enginebay_text::grouped;

use super::{Finding, tally};
use crate::cli::terminal::{self, Table};

const READING_HEADINGS: [&str; 4] = ["QUANTITY", "AT", "EXPECTED", "MEASURED"];

/// With `all`, every reading of every case is shown.
pub fn print(factory: &Factory, findings: &[Finding], all: bool) -> io::Result<()> {
    let description = factory.description();
    terminal::print(format_args!("{}: {} {}", factory.label(), description.name, description.version))?;
    let with = |verdict| findings.iter().filter(move |(_, outcome)| outcome.verdict == verdict);
    for (case, outcome) in with(Verdict::Failed) {
        let about = if case.about.is_empty() { String::new() } else { format!(": {}", case.about) };
        terminal::print(format_args!("\nFAILED {}{about}", case.name))?;
        let mut table = Table::new(&[&[""], &READING_HEADINGS[..]].concat());
        for reading in outcome.readings.iter().filter(|reading| all || !reading.passed) {
            table.row([String::new()].into_iter().chain(cells(reading, outcome)));
        }
        print_if_any(&table)?;
        outcome
            .failure
            .iter()
            .try_for_each(|it| terminal::print(format_args!("  {}", it.to_string().replace('\n', "\n  "))))?;
    }
    let others = with(Verdict::Passed).chain(with(Verdict::NotApplicable)).filter(|_| all);
    let listed: Vec<_> = with(Verdict::Missed).chain(others).collect();
    for part in [Part::Accuracy, Part::Contract] {
        let title = part.name().to_uppercase();
        let mut table =
            Table::new(&[&[title.as_str(), "RESULT", "TIME ms>"], &READING_HEADINGS[..]].concat());
        listed.iter().filter(|(case, _)| case.part == part).for_each(|it| add_rows(&mut table, it, all));
        if !table.is_empty() {
            terminal::print("")?;
            table.print()?;
        }
    }
    terminal::print("")?;
    Part::ALL.into_iter().try_for_each(|part| print_sum(findings, part))?;
    match with(Verdict::Failed).next() {
        Some((case, _)) if findings.len() > 1 => terminal::print(format_args!(
            "To watch a case beside a good engine, add: --only {} --window",
            case.name
        )),
        _ => Ok(()),
    }
}

fn print_if_any(table: &Table) -> io::Result<()> {
    if table.is_empty() { Ok(()) } else { table.print() }
}

fn print_sum(findings: &[Finding], part: Part) -> io::Result<()> {
    let tally = tally(findings, part);
    let (passed, applicable, exempt) = (tally.passed, tally.applicable(), tally.not_applicable);
    if applicable + exempt == 0 {
        return Ok(());
    }
    let title = if part == Part::Contract { "Contract" } else { "Accuracy" };
    let mut line = format!("{title}: {passed} of {applicable} passed");
    if part == Part::Accuracy && tally.steps > 0 {
        let (ms, each) = (tally.engine_seconds * 1e3, tally.engine_seconds * 1e6 / tally.steps as f64);
        let [ms, each] = [ms, each].map(terminal::figure);
        line += &format!(", in {ms} ms of the engine's time ({} steps at {each} µs)", grouped(tally.steps));
    }
    if exempt > 0 {
        line += &format!("; {exempt} more not applicable");
    }
    // With nothing run, the reasons are all there is to tell.
    let reasons = findings.iter().filter(|(case, _)| case.part == part && applicable == 0);
    let reasons: BTreeSet<_> = reasons.filter_map(|(_, outcome)| outcome.exemption.as_deref()).collect();
    terminal::print(line + &String::from_iter(reasons.into_iter().map(|reason| format!("\n  {reason}"))))
}

/// Without `all`, only the first reading that is wrong.
fn add_rows(table: &mut Table, (case, outcome): &Finding, all: bool) {
    let readings = outcome.readings.iter().filter(|it| all || !it.passed).map(|it| cells(it, outcome));
    let failure = outcome.failure.as_ref().map(|failure| failure.reason.name().replace('_', " "));
    let remarks = failure.into_iter().chain(outcome.exemption.clone());
    let remarks = remarks.map(|remark| [remark, String::new(), String::new(), String::new()]);
    let time = if outcome.steps > 0 {
        terminal::figure(outcome.engine_time.as_secs_f64() * 1e3)
    } else {
        String::new()
    };
    for (index, cells) in readings.chain(remarks).take(if all { usize::MAX } else { 1 }).enumerate() {
        let lead = if index == 0 { [case.name.as_str(), word(outcome.verdict), &time] } else { [""; 3] };
        table.row(lead.into_iter().chain(cells.iter().map(String::as_str)));
    }
}

fn cells(reading: &Reading, outcome: &Outcome) -> [String; 4] {
    let has_rates = outcome.readings.iter().any(|other| other.hz != reading.hz);
    let rate = if has_rates { format!(", {} Hz", reading.hz) } else { String::new() };
    let value = format!("{}{}", figure(reading.measured), if reading.passed { "" } else { "  <- wrong" });
    [reading.quantity.clone(), format!("{} s{rate}", reading.seconds), reading.expected.clone(), value]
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
