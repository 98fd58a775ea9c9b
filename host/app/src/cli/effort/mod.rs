//! `--effort`, which `bench` and `compare` share: error against cost, as each engine's effort rises.

pub mod chart;

use std::collections::BTreeMap;
use std::io;

use anyhow::ensure;
use enginebay_lab::Document;
use enginebay_lab::bench::{self, Benchmark};
use enginebay_lab::effort::{self, Level};
use enginebay_lab::measure::{Errors, Timing};
use enginebay_physics::{Catalogue, EngineSpec};
use indicatif::ProgressBar;
use serde::Serialize;

use super::Usage;
use super::figures::{FailureReport, LengthUnit, error_cells, error_headings};
use super::markup::{axis_number, to_digits};
use super::terminal::{self, TableText, figure};

const HEADING: &str = "Error against cost";
const USUAL_LEVELS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
/// Each is a run of every scene on every engine, and more would not fit a chart.
const MOST_LEVELS: usize = 32;

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Args {
    /// Also run each engine at several levels of effort, and show its errors against its time
    #[arg(long, help_heading = HEADING)]
    effort: bool,
    /// The factors that multiply the effort settings [default: 0.5,1,2,4,8]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = factor, help_heading = HEADING)]
    effort_levels: Vec<f64>,
    /// Raise this setting in place of those that the engine names; may repeat
    #[arg(long, value_name = "[ENGINE:]KEY", value_delimiter = ',', help_heading = HEADING)]
    effort_setting: Vec<String>,
}

/// The engines that load, each with its place among those that were named, its label and its levels.
pub struct Plan(Vec<(usize, String, Vec<Level>)>);

/// One engine on one scene.
#[derive(Serialize)]
pub struct Curve {
    pub engine: String,
    /// Its place among the engines that were named.
    #[serde(skip)]
    pub place: usize,
    pub levels: Vec<Point>,
}

#[derive(Serialize)]
pub struct Point {
    pub factor: f64,
    /// What to name to run this level again.
    engine: String,
    settings: BTreeMap<String, f64>,
    pub failure: Option<FailureReport>,
    #[serde(flatten)]
    pub figures: Option<Figures>,
}

#[derive(Serialize)]
pub struct Figures {
    pub step_ms: Timing,
    pub errors: Errors,
    notices: Vec<String>,
}

impl Args {
    /// `None` unless one of the options was given, or `is_implied`.
    pub fn plan(
        &self,
        engines: &[EngineSpec],
        catalogue: &Catalogue,
        is_implied: bool,
    ) -> anyhow::Result<Option<Plan>> {
        if !(self.effort || is_implied) && self.effort_levels.is_empty() && self.effort_setting.is_empty() {
            return Ok(None);
        }
        let factors = if self.effort_levels.is_empty() { &USUAL_LEVELS[..] } else { &self.effort_levels };
        ensure!(
            factors.len() <= MOST_LEVELS,
            Usage(format!("give --effort-levels at most {MOST_LEVELS} factors"))
        );
        let (mut unused, mut plan, catalogue) =
            (self.effort_setting.clone(), Vec::new(), catalogue.isolated());
        for (place, spec) in engines.iter().enumerate() {
            // The ordinary run reports an engine that does not load. Any setting may have been meant for it.
            let Ok(engine) = catalogue.prepare(spec) else {
                unused.clear();
                continue;
            };
            let (description, names) = (engine.description(), [&spec.name, &engine.identity.listing.name]);
            let chosen = self.effort_setting.iter().filter_map(|text| match text.rsplit_once(':') {
                Some((name, key)) => names.iter().any(|own| *own == name).then_some((text, key)),
                None => description.settings.iter().any(|it| it.name == *text).then_some((text, text)),
            });
            let (texts, mut keys): (Vec<_>, Vec<_>) =
                chosen.map(|(text, key)| (text, key.to_owned())).unzip();
            unused.retain(|text| !texts.contains(&text));
            if keys.is_empty() {
                keys = effort::named_by(description);
            }
            let label = engine.label().to_owned();
            if keys.is_empty() {
                terminal::note(format_args!("{label} names no effort setting; --effort-setting chooses one"));
            }
            let levels = effort::levels(&engine, &keys, factors).map_err(|error| Usage(error.to_string()))?;
            plan.push((place, label, levels));
        }
        let problem = |text| {
            format!("--effort-setting {text} fits no engine here; `enginebay engines NAME` lists settings")
        };
        unused.first().map_or(Ok(Some(Plan(plan))), |text| Err(Usage(problem(text)).into()))
    }
}

fn factor(text: &str) -> Result<f64, &'static str> {
    let factor =
        text.trim().trim_end_matches('x').parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0);
    factor.ok_or("give factors above zero, such as 1,4,16")
}

impl Plan {
    /// Of all the runs on a scene of that many steps.
    pub fn ticks(&self, steps: u64, repeats: u32) -> u64 {
        steps.saturating_mul(self.specs().len() as u64 * (u64::from(repeats) + 1))
    }

    fn specs(&self) -> Vec<EngineSpec> {
        self.0.iter().flat_map(|(.., levels)| levels).map(|level| level.spec.clone()).collect()
    }

    /// By the method of `bench`, with each level as an engine of its own. Failures are shown as they come.
    pub fn measure(
        &self,
        document: &Document,
        (steps, repeats): (u64, u32),
        catalogue: &Catalogue,
        progress: &ProgressBar,
    ) -> anyhow::Result<Vec<Curve>> {
        progress.set_message("levels of effort");
        let benchmark = Benchmark { document, steps, engines: &self.specs(), repeats };
        let mut results = bench::measure(benchmark, catalogue, |_, ticks| progress.inc(ticks))?.into_iter();
        let per_metre = document.scene().units.pixels_per_metre;
        let curves = self.0.iter().map(|(place, label, levels)| {
            let points = levels.iter().zip(&mut results).map(|(level, result)| Point {
                factor: level.factor,
                engine: catalogue.identify(&level.spec).label.clone(),
                settings: level.values.iter().cloned().collect(),
                failure: result.as_ref().inspect_err(|it| terminal::error(it)).err().map(FailureReport::from),
                figures: result.ok().map(|it| Figures {
                    step_ms: it.times.timing(),
                    errors: it.errors.in_units(per_metre),
                    notices: it.notices,
                }),
            });
            Curve { engine: label.clone(), place: *place, levels: points.collect() }
        });
        Ok(curves.collect())
    }
}

impl Point {
    /// Such as `4x`.
    pub fn label(&self) -> String {
        format!("{}x", to_digits(self.factor, 3))
    }
}

pub fn has_failed(curves: &Option<Vec<Curve>>) -> bool {
    curves.iter().flatten().flat_map(|curve| &curve.levels).any(|point| point.failure.is_some())
}

/// The time and the errors of each level, and then what each engine's levels stand for.
pub fn tables(curves: &[Curve], unit: LengthUnit) -> [TableText; 2] {
    let points = curves.iter().flat_map(|curve| curve.levels.iter().map(move |point| (curve, point)));
    let rows = points.map(|(curve, point)| {
        let cells: Vec<_> = match &point.figures {
            Some(it) => [figure(it.step_ms.mean)].into_iter().chain(error_cells(&it.errors, unit)).collect(),
            None => vec!["failed".into()],
        };
        [vec![curve.engine.clone(), point.label()], cells].concat()
    });
    let headings =
        ["ENGINE", "EFFORT>", "MEAN\nms>"].map(String::from).into_iter().chain(error_headings(unit));
    let meanings = curves.iter().map(|Curve { engine, levels, .. }| {
        let (least, most) = (&levels[0].settings, &levels[levels.len() - 1].settings);
        let spans = least
            .iter()
            .map(|(key, &from)| format!("{key} {} to {}", axis_number(from), axis_number(most[key])));
        vec![
            engine.clone(),
            if least.is_empty() { "nothing".into() } else { Vec::from_iter(spans).join(", ") },
        ]
    });
    [
        TableText { headings: headings.collect(), rows: rows.collect() },
        TableText {
            headings: ["ENGINE", "EFFORT RAISES"].map(String::from).into(),
            rows: meanings.collect(),
        },
    ]
}

pub fn print(curves: &Option<Vec<Curve>>, unit: LengthUnit) -> io::Result<()> {
    curves.iter().flat_map(|curves| tables(curves, unit)).try_for_each(TableText::print)
}
