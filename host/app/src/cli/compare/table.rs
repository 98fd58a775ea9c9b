//! A comparison's tables, as the terminal and the page both have them.

use std::io;

use super::report::{EngineReport, PairReport, Report};
use crate::cli::effort;
use crate::cli::figures::{HASH_DIGITS_SHOWN, error_cells, error_headings, or_dash, ratio};
use crate::cli::terminal::{self, TableText, figure};
use crate::wording::counted;

pub fn print(report: &Report) -> io::Result<()> {
    terminal::print(format_args!("{}: {}", report.scene, extent(report)))?;
    // With two engines, the verdict and one line more say all that the third table would.
    let grids = [Some(times(report)), Some(errors(report)), (report.pairs.len() > 1).then(|| pairs(report))];
    grids.into_iter().flatten().try_for_each(TableText::print)?;
    effort::print(&report.effort, report.length_unit)?;
    terminal::print(report.verdict())?;
    if let [PairReport { divergence: Some(_), greatest_distance, final_distance, .. }] = report.pairs[..] {
        let [greatest, last] = [greatest_distance, final_distance].map(|it| report.length_unit.length(it));
        terminal::print(format_args!("They are {greatest} apart at most, and {last} at the end."))?;
    }
    Ok(())
}

/// The size of the scene and the length of the run.
pub fn extent(Report { bodies, joints, steps, .. }: &Report) -> String {
    let [bodies, joints] = [counted(bodies, "body", "bodies"), counted(joints, "joint", "joints")];
    format!("{bodies}, {joints}, {}", counted(steps, "step", "steps"))
}

/// A row for each engine, in order.
pub fn times(report: &Report) -> TableText {
    let row = |EngineReport { engine, figures, .. }: &EngineReport| {
        let Some(figures) = figures else { return vec![engine.clone(), "failed".into()] };
        let times = [figures.step_ms.mean, figures.step_ms.median, figures.step_ms.p99];
        // The first step is not timed.
        let times = times.map(|time| or_dash((report.steps > 1).then(|| figure(time))));
        let rest = [
            ratio(figures.speed),
            figures.setup.threads.to_string(),
            figures.hash[..HASH_DIGITS_SHOWN].into(),
        ];
        [engine.clone()].into_iter().chain(times).chain(rest).collect()
    };
    let headings = ["ENGINE", "MEAN\nms>", "MEDIAN\nms>", "P99\nms>", "SPEED>", "THREADS>", "HASH"];
    TableText { headings: headings.map(String::from).into(), rows: report.results.iter().map(row).collect() }
}

/// A row for each engine that finished.
pub fn errors(Report { results, length_unit, .. }: &Report) -> TableText {
    let rows = results.iter().filter_map(|EngineReport { engine, figures, .. }| {
        Some(
            [engine.clone()]
                .into_iter()
                .chain(error_cells(&figures.as_ref()?.errors, *length_unit))
                .collect(),
        )
    });
    let headings = ["ENGINE".into()].into_iter().chain(error_headings(*length_unit));
    TableText { headings: headings.collect(), rows: rows.collect() }
}

pub fn pairs(report: &Report) -> TableText {
    let row = |PairReport { engines: [a, b], divergence, greatest_distance, final_distance }: &PairReport| {
        let step = or_dash(divergence.as_ref().map(|parting| parting.step.to_string()));
        let body = or_dash(divergence.as_ref().map(|it| it.name.clone().unwrap_or(it.body.to_string())));
        let [greatest, last] = [greatest_distance, final_distance].map(|it| report.length_unit.length(*it));
        vec![a.clone(), b.clone(), step, body, greatest, last]
    };
    let headings = ["ENGINE", "AGAINST", "PART AT\nstep>", "BODY", "GREATEST>", "AT THE END>"];
    TableText { headings: headings.map(String::from).into(), rows: report.pairs.iter().map(row).collect() }
}
