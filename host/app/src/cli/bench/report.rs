//! The results of a benchmark as its JSON document has them, with each engine set against the others.

use enginebay_lab::bench::Measurement;
use enginebay_lab::measure::{Errors, Timing};
use enginebay_physics::Incident;
use serde::Serialize;

use super::BenchScene;
use super::baseline::Regression;
use crate::cli::effort::{self, Curve};
use crate::cli::figures::{FailureReport, Host, LengthUnit, Setup, against_fastest_other};

/// Bytes, as for `--memory-limit`.
const MEGABYTE: f64 = (1 << 20) as f64;

#[derive(Serialize)]
pub struct Report {
    pub host: Host,
    pub threads: u32,
    pub repeats: u32,
    pub scenes: Vec<SceneReport>,
    pub summary: Vec<Summary>,
    /// `None` without a baseline.
    pub regressions: Option<Vec<Regression>>,
}

#[derive(Serialize)]
pub struct SceneReport {
    pub scene: String,
    pub steps: u64,
    pub bodies: usize,
    pub joints: usize,
    pub length_unit: LengthUnit,
    pub results: Vec<EngineReport>,
    /// `None` unless it was asked for.
    pub effort: Option<Vec<Curve>>,
}

#[derive(Serialize)]
pub struct EngineReport {
    pub engine: String,
    pub failure: Option<FailureReport>,
    #[serde(flatten)]
    pub figures: Option<Figures>,
}

#[derive(Serialize)]
pub struct Figures {
    #[serde(flatten)]
    setup: Setup,
    pub step_ms: Timing,
    pub host_ms: Timing,
    pub repeat_means_ms: Vec<f64>,
    /// From the least of those to the greatest, as a share of the mean. `None` with only one.
    pub spread: Option<f64>,
    /// The mean of the repeats.
    pub wall_s: f64,
    /// The other engine with the least mean step time.
    fastest_other: Option<String>,
    /// That time divided by this engine's.
    pub speed: Option<f64>,
    /// The least `wall_s` of the others, divided by this engine's.
    wall_speed: Option<f64>,
    pub peak_memory_mb: Option<f64>,
    pub phases: Vec<Phase>,
    counts: Vec<Count>,
    pub hash: String,
    repeatable: bool,
    pub errors: Errors,
    notices: Vec<String>,
}

#[derive(Serialize)]
pub struct Phase {
    pub name: String,
    pub mean_ms: f64,
}

#[derive(Serialize)]
struct Count {
    name: String,
    value: f64,
}

/// An engine's speeds over the scenes that both it and another finished.
#[derive(Serialize)]
pub struct Summary {
    pub engine: String,
    pub scenes: usize,
    /// The geometric mean.
    pub speed: Option<f64>,
    pub least_speed: Option<f64>,
    pub least_speed_scene: Option<String>,
    /// The geometric mean.
    pub wall_speed: Option<f64>,
}

impl Report {
    pub fn new(repeats: u32, threads: u32, labels: &[String], scenes: Vec<SceneReport>) -> Report {
        let summary = labels.iter().enumerate().map(|(index, label)| Summary::new(label, index, &scenes));
        Report { host: Host::this(), threads, repeats, summary: summary.collect(), scenes, regressions: None }
    }

    pub fn has_failed(&self) -> bool {
        let mut results = self.scenes.iter().flat_map(|scene| &scene.results);
        results.any(|result| result.failure.is_some())
            || self.scenes.iter().any(|scene| effort::has_failed(&scene.effort))
            || self.regressions.iter().flatten().next().is_some()
    }
}

impl SceneReport {
    pub(super) fn new(
        subject: &BenchScene,
        labels: &[String],
        results: Vec<Result<Measurement, Incident>>,
        effort: Option<Vec<Curve>>,
    ) -> Self {
        let results = labels.iter().zip(results).map(|(label, result)| EngineReport {
            engine: label.clone(),
            failure: result.as_ref().err().map(FailureReport::from),
            figures: result.ok().map(|measured| Figures::new(measured, subject.units.pixels_per_metre)),
        });
        let mut results: Vec<_> = results.collect();
        let times =
            |time: fn(&Figures) -> f64| results.iter().map(|it| it.figures.as_ref().map(time)).collect();
        let [by_step, by_wall]: [Vec<_>; 2] = [times(|it| it.step_ms.mean), times(|it| it.wall_s)];
        for (index, result) in results.iter_mut().enumerate() {
            if let Some(figures) = &mut result.figures {
                let (other, speed) = against_fastest_other(&by_step, index).unzip();
                (figures.fastest_other, figures.speed) = (other.map(|other| labels[other].clone()), speed);
                figures.wall_speed = against_fastest_other(&by_wall, index).map(|(_, speed)| speed);
            }
        }
        let &BenchScene { steps, bodies, joints, units, .. } = subject;
        let (scene, length_unit) = (subject.name.clone(), LengthUnit::of(units));
        SceneReport { scene, steps, bodies, joints, length_unit, results, effort }
    }
}

impl Figures {
    fn new(measured: Measurement, units_per_metre: f64) -> Figures {
        let Measurement { description, config, repeats, phases, counts, .. } = measured;
        let timing = measured.times.timing();
        let walls = repeats.iter().map(|repeat| repeat.wall.as_secs_f64());
        let mut figures = Figures {
            setup: Setup::new(&description, &config),
            step_ms: timing,
            host_ms: measured.host_times.timing(),
            repeat_means_ms: repeats.iter().map(|repeat| repeat.mean).collect(),
            spread: None,
            wall_s: walls.sum::<f64>() / repeats.len() as f64,
            fastest_other: None,
            speed: None,
            wall_speed: None,
            peak_memory_mb: measured.peak_memory.map(|bytes| bytes as f64 / MEGABYTE),
            phases: phases.into_iter().map(|(name, mean_ms)| Phase { name, mean_ms }).collect(),
            counts: counts.into_iter().map(|(name, value)| Count { name, value }).collect(),
            hash: format!("{:016x}", measured.hash),
            repeatable: measured.repeatable,
            errors: measured.errors.in_units(units_per_metre),
            notices: measured.notices,
        };
        let [least, most] = figures.range_ms();
        figures.spread = (repeats.len() > 1 && timing.mean > 0.0).then(|| (most - least) / timing.mean);
        figures
    }

    /// The least and the greatest of the repeats' means.
    pub fn range_ms(&self) -> [f64; 2] {
        [f64::min, f64::max].map(|pick| self.repeat_means_ms.iter().copied().reduce(pick).unwrap_or(0.0))
    }
}

impl Summary {
    fn new(label: &str, index: usize, scenes: &[SceneReport]) -> Summary {
        let finished = scenes.iter().filter_map(|it| Some((&it.scene, it.results[index].figures.as_ref()?)));
        let speeds = finished.clone().filter_map(|(scene, figures)| Some((scene, figures.speed?)));
        let least = speeds.clone().min_by(|a, b| a.1.total_cmp(&b.1));
        Summary {
            engine: label.into(),
            scenes: speeds.clone().count(),
            speed: geometric_mean(speeds.map(|(_, speed)| speed)),
            least_speed: least.map(|(_, speed)| speed),
            least_speed_scene: least.map(|(scene, _)| scene.clone()),
            wall_speed: geometric_mean(finished.filter_map(|(_, figures)| figures.wall_speed)),
        }
    }
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logs: Vec<_> = ratios.map(f64::ln).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}
