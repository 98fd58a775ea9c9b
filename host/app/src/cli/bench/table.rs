//! A benchmark's results on a terminal. Time and errors have a table each, so that both fit 80 columns.

use std::io;

use super::report::{EngineReport, Figures, Phase, Report, SceneReport, Summary};
use crate::cli::effort;
use crate::cli::figures::{HASH_DIGITS_SHOWN, error_cells, error_headings, or_dash, ratio};
use crate::cli::terminal::{self, Table, figure};
use crate::wording::counted;

/// A phase with a smaller share of the step is left to the JSON.
const LEAST_SHARE_SHOWN: f64 = 0.01;

pub fn print_scene(report: &SceneReport) -> io::Result<()> {
    let SceneReport { scene, steps, length_unit, results, .. } = report;
    let bodies = counted(report.bodies, "body", "bodies");
    let joints = counted(report.joints, "joint", "joints");
    terminal::print(format_args!("{scene}: {bodies}, {joints}, {steps} steps"))?;

    let mut times = Table::new(&[
        "ENGINE",
        "MEAN\nms>",
        "P99\nms>",
        "SPREAD>",
        "SPEED>",
        "HOST\nms>",
        "WALL\ns>",
        "MEMORY\nMB>",
    ]);
    let headings = ["ENGINE".into()].into_iter().chain(error_headings(*length_unit)).chain(["HASH".into()]);
    let mut errors = Table::new(&headings.collect::<Vec<String>>());
    let mut phases = Table::new(&["ENGINE", "PHASES, ms"]);
    for EngineReport { engine, figures, .. } in results {
        let Some(figures) = figures else {
            times.row([engine, "failed"]);
            continue;
        };
        let Figures { step_ms, host_ms, spread, hash, .. } = figures;
        times.row([
            engine.clone(),
            figure(step_ms.mean),
            figure(step_ms.p99),
            or_dash(spread.map(|spread| format!("{:.0}%", spread * 100.0))),
            ratio(figures.speed),
            figure(host_ms.mean),
            figure(figures.wall_s),
            or_dash(figures.peak_memory_mb.map(figure)),
        ]);
        let cells = error_cells(&figures.errors, *length_unit).chain([hash[..HASH_DIGITS_SHOWN].into()]);
        errors.row([engine.clone()].into_iter().chain(cells));
        if !figures.phases.is_empty() {
            phases.row([engine, &list(&figures.phases)]);
        }
    }
    for table in [times, errors, phases].iter().filter(|table| !table.is_empty()) {
        table.print()?;
        terminal::print("")?;
    }
    effort::print(&report.effort, *length_unit)
}

pub fn print_summary(Report { summary, scenes, regressions, .. }: &Report) -> io::Result<()> {
    if scenes.len() > 1 && summary.iter().any(|engine| engine.speed.is_some()) {
        terminal::print("Against the fastest other engine on each scene, as geometric means")?;
        let mut table = Table::new(&["ENGINE", "SCENES>", "SPEED>", "WALL>", "LEAST>", "ON"]);
        for Summary { engine, scenes: count, speed, least_speed, least_speed_scene, wall_speed } in summary {
            let ratios = [*speed, *wall_speed, *least_speed].map(ratio);
            let lead = [engine.clone(), format!("{count} of {}", scenes.len())];
            table.row(lead.into_iter().chain(ratios).chain(least_speed_scene.clone()));
        }
        table.print()?;
    }
    terminal::print("MEAN is inside the engine. HOST and WALL include a plugin's trip to its process.")?;
    if regressions.as_ref().is_some_and(Vec::is_empty) {
        terminal::print("No figure is worse than the baseline by more than the margin.")?;
    }
    Ok(())
}

fn list(phases: &[Phase]) -> String {
    let least = LEAST_SHARE_SHOWN * phases.iter().map(|phase| phase.mean_ms).sum::<f64>();
    let shown = phases.iter().filter(|phase| phase.mean_ms >= least);
    shown.map(|phase| format!("{} {}", phase.name, figure(phase.mean_ms))).collect::<Vec<_>>().join(", ")
}
