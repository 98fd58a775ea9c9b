//! Holds a benchmark's results against those that an earlier one saved.

use std::fmt;
use std::path::Path;

use anyhow::ensure;
use enginebay_lab::measure::{Errors, Timing};
use enginebay_scene::{Json, read_text};
use serde::{Deserialize, Serialize};

use super::BenchScene;
use super::report::{Figures, SceneReport};
use crate::cli::Usage;
use crate::cli::figures::{LengthUnit, lengths};
use crate::cli::terminal::{self, figure};

/// Of the unit that tables show errors in. An error near zero may double from rounding alone.
const LEAST_LENGTH: f64 = 0.1;
/// A process's resident memory varies by about this many megabytes.
const LEAST_MEMORY: f64 = 2.0;

/// What is needed of a saved document.
#[derive(Deserialize)]
pub struct Baseline {
    threads: u32,
    scenes: Vec<SavedScene>,
}

#[derive(Deserialize)]
struct SavedScene {
    scene: String,
    steps: u64,
    length_unit: LengthUnit,
    results: Vec<SavedResult>,
}

/// Only `engine` is there if it failed.
#[derive(Deserialize)]
struct SavedResult {
    engine: String,
    step_ms: Option<Timing>,
    peak_memory_mb: Option<f64>,
    hash: Option<String>,
    #[serde(default)]
    errors: Errors,
}

/// A figure that is worse than the baseline's by more than the margin.
#[derive(Serialize)]
pub struct Regression {
    scene: String,
    engine: String,
    /// Its path within a result.
    figure: String,
    baseline: f64,
    measured: f64,
}

impl fmt::Display for Regression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Regression { scene, engine, figure: name, baseline, measured } = self;
        write!(
            f,
            "{scene} on {engine}: {name} is {}, and the baseline has {}",
            figure(*measured),
            figure(*baseline)
        )
    }
}

impl Baseline {
    /// Reads a document, and makes sure that it can be compared with the benchmark that is about to run.
    pub(super) fn read(
        path: &Path,
        subjects: &[BenchScene],
        labels: &[String],
        threads: u32,
    ) -> anyhow::Result<Self> {
        let refusal = |problem: String| Usage(format!("the baseline {} {problem}", path.display()));
        let (text, origin) = (read_text(path)?, path.to_string_lossy());
        let baseline: Baseline = Json::new(&text, &origin)
            .and_then(|json| json.parse())
            .map_err(|error| refusal(format!("is not what `enginebay bench --output` writes: {error}")))?;
        let saved = baseline.threads;
        ensure!(saved == threads, refusal(format!("was measured with --threads {saved}, not {threads}")));

        let mut missing = Vec::new();
        for BenchScene { name, steps, units, .. } in subjects {
            if let Some(SavedScene { steps: saved, length_unit, .. }) = baseline.scene(name) {
                ensure!(saved == steps, refusal(format!("ran {name} for {saved} steps, not {steps}")));
                ensure!(
                    *length_unit == LengthUnit::of(*units),
                    refusal(format!("has {name} in other units"))
                );
            }
            let absent = labels.iter().filter(|label| baseline.result(name, label).is_none());
            missing.extend(absent.map(|label| format!("{name} on {label}")));
        }
        let shares_any = missing.len() < subjects.len() * labels.len();
        ensure!(shares_any, refusal("has none of these scenes on these engines".into()));
        if !missing.is_empty() {
            terminal::warn(refusal(format!("has no figures for {}", missing.join(", "))));
        }
        Ok(baseline)
    }

    /// `margin` is in percent. A changed hash is worth a note, and is no regression.
    pub fn regressions(&self, scenes: &[SceneReport], margin: f64) -> Vec<Regression> {
        let mut regressions = Vec::new();
        for SceneReport { scene, length_unit, results, .. } in scenes {
            for (engine, figures) in results.iter().filter_map(|it| Some((&it.engine, it.figures.as_ref()?)))
            {
                let Some(saved) = self.result(scene, engine) else { continue };
                if saved.hash.as_ref() != Some(&figures.hash) {
                    terminal::note(format_args!(
                        "{scene} on {engine} ends in another state than in the baseline"
                    ));
                }
                let worse = saved.worse(figures, *length_unit, margin / 100.0);
                regressions.extend(worse.map(|(figure, baseline, measured)| Regression {
                    scene: scene.clone(),
                    engine: engine.clone(),
                    figure,
                    baseline,
                    measured,
                }));
            }
        }
        regressions
    }

    fn scene(&self, name: &str) -> Option<&SavedScene> {
        self.scenes.iter().find(|saved| saved.scene == name)
    }

    fn result(&self, scene: &str, engine: &str) -> Option<&SavedResult> {
        self.scene(scene)?.results.iter().find(|saved| saved.engine == engine && saved.step_ms.is_some())
    }
}

impl SavedResult {
    /// The name, the saved value and the new value of each figure that has grown by more than that share.
    fn worse(&self, now: &Figures, unit: LengthUnit, share: f64) -> impl Iterator<Item = (String, f64, f64)> {
        // Each ends in the least growth that counts.
        let mut figures = vec![
            ("step_ms.mean".into(), self.step_ms.map(|it| it.mean).zip(Some(now.step_ms.mean)), 0.0),
            ("peak_memory_mb".into(), self.peak_memory_mb.zip(now.peak_memory_mb), LEAST_MEMORY),
        ];
        for ((key, old), (_, new)) in lengths(&self.errors).into_iter().zip(lengths(&now.errors)) {
            figures.push((format!("errors.{key}"), old.zip(new), LEAST_LENGTH / unit.fine().1));
        }
        let escaped = self.errors.escaped.zip(now.errors.escaped);
        figures.push(("errors.escaped".into(), escaped.map(|(old, new)| (old as f64, new as f64)), 0.0));
        figures.into_iter().filter_map(move |(name, values, least): (String, _, f64)| {
            let (old, new) = values?;
            // A stack that rises has a negative sinking, which is as wrong.
            (new.abs() - old.abs() > least.max(share * old.abs())).then_some((name, old, new))
        })
    }
}
