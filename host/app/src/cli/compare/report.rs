//! The results of a comparison as its JSON document has them.

use std::collections::BTreeMap;
use std::path::Path;

use enginebay_lab::compare::{Findings, Measured, Outcome, Pair};
use enginebay_lab::measure::{Errors, Timing};
use enginebay_scene::Scene;
use serde::Serialize;

use super::features::{self, Difference};
use crate::cli::effort::{Curve, chart};
use crate::cli::figures::{FailureReport, Host, LengthUnit, Setup, against_fastest_other};

#[derive(Serialize)]
pub struct Report {
    pub host: Host,
    pub scene: String,
    pub steps: u64,
    pub bodies: usize,
    pub joints: usize,
    pub length_unit: LengthUnit,
    pub tolerance: f64,
    /// The earliest among `pairs`.
    pub divergence: Option<Parting>,
    pub pairs: Vec<PairReport>,
    pub results: Vec<EngineReport>,
    /// By the feature's name.
    pub features: BTreeMap<&'static str, Difference>,
    /// `None` unless it was asked for.
    pub effort: Option<Vec<Curve>>,
}

#[derive(Serialize)]
pub struct PairReport {
    pub engines: [String; 2],
    pub divergence: Option<Parting>,
    pub greatest_distance: f64,
    pub final_distance: f64,
}

#[derive(Serialize)]
pub struct Parting {
    pub engines: [String; 2],
    pub step: u64,
    pub time: f64,
    pub body: u64,
    pub name: Option<String>,
    pub distance: f64,
}

#[derive(Serialize)]
pub struct EngineReport {
    pub engine: String,
    pub failure: Option<FailureReport>,
    pub notices: Vec<String>,
    /// `None` after a failure: the figures of part of a run are not to be set beside those of the whole.
    #[serde(flatten)]
    pub figures: Option<Figures>,
}

#[derive(Serialize)]
pub struct Figures {
    #[serde(flatten)]
    pub setup: Setup,
    pub step_ms: Timing,
    fastest_other: Option<String>,
    pub speed: Option<f64>,
    pub hash: String,
    pub errors: Errors,
}

impl Report {
    pub fn new(asked: &Path, scene: &Scene, steps: u64, tolerance: f64, findings: &Findings) -> Report {
        let per_metre = scene.units.pixels_per_metre;
        let pair = |pair: &Pair| {
            let engines = pair.engines.map(|index| findings.results[index].label.clone());
            let divergence = pair.parting.as_ref().map(|parting| Parting {
                engines: engines.clone(),
                step: parting.step,
                time: parting.time,
                body: parting.divergence.body.0,
                name: parting.name.clone(),
                distance: parting.divergence.distance * per_metre,
            });
            let [greatest_distance, final_distance] =
                [pair.greatest_distance, pair.final_distance].map(|metres| metres * per_metre);
            PairReport { engines, divergence, greatest_distance, final_distance }
        };
        let times: Vec<_> =
            findings.results.iter().map(|it| Some(finished(it)?.times.timing().mean)).collect();
        let results = findings.results.iter().enumerate().map(|(index, outcome)| {
            let (other, speed) = against_fastest_other(&times, index).unzip();
            EngineReport {
                engine: outcome.label.clone(),
                failure: outcome.failure.as_ref().map(FailureReport::from),
                notices: outcome.notices.clone(),
                figures: finished(outcome).map(|run| Figures {
                    setup: Setup::new(&run.description, &run.config),
                    step_ms: run.times.timing(),
                    fastest_other: other.map(|other| findings.results[other].label.clone()),
                    speed,
                    hash: format!("{:016x}", run.hash),
                    errors: run.errors.in_units(per_metre),
                }),
            }
        });
        Report {
            host: Host::this(),
            scene: asked.display().to_string(),
            steps,
            bodies: scene.world.body_count(),
            joints: scene.world.joints().count(),
            length_unit: LengthUnit::of(scene.units),
            tolerance,
            divergence: findings.first_to_part().and_then(|first| pair(first).divergence),
            pairs: findings.pairs.iter().map(pair).collect(),
            results: results.collect(),
            features: features::differences(findings, &scene.world),
            effort: None,
        }
    }

    /// Error against cost, if that was measured.
    pub fn effort_chart(&self) -> anyhow::Result<Option<String>> {
        let Some(curves) = &self.effort else { return Ok(None) };
        let scene = chart::Scene { name: &self.scene, unit: self.length_unit, curves };
        chart::draw(&[scene], &format!("One run at each level. {}", self.host)).map(Some)
    }

    /// One sentence on where the engines part.
    pub fn verdict(&self) -> String {
        let tolerance = self.length_unit.length(self.tolerance);
        let finishers = self.results.iter().filter(|result| result.failure.is_none()).count();
        match &self.divergence {
            Some(parting @ Parting { engines: [a, b], step, time, distance, .. }) => format!(
                "{a} and {b} part at step {step} ({time:.2} s): {} is {} apart, and the tolerance is {tolerance}.",
                parting.body_label(),
                self.length_unit.length(*distance),
            ),
            None if finishers == self.results.len() => {
                format!("The engines agree to within {tolerance} throughout.")
            }
            None if finishers > 1 => {
                format!("The engines that finished agree to within {tolerance} throughout.")
            }
            None => "Fewer than two engines finished, so there is nothing to compare.".into(),
        }
    }
}

impl Parting {
    pub fn body_label(&self) -> String {
        let id = self.body;
        self.name.as_ref().map_or_else(|| format!("body {id}"), |name| format!("{name} (body {id})"))
    }
}

fn finished(outcome: &Outcome) -> Option<&Measured> {
    outcome.measured.as_ref().filter(|_| outcome.failure.is_none())
}
