//! What a case can ask of a plugin beyond the results of its steps.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use enginebay_api::{Description, Result, Setting, SettingRange, Support};
use enginebay_physics::{Catalogue, EngineSpec, Factory};
use serde::Deserialize;

use super::outcome::Log;
use super::{Case, Reading, trial};

/// The runs before a worker's memory is first read, in which its allocator finds its size.
const SETTLING_RUNS: usize = 3;
/// The runs between the two readings.
const MEASURED_RUNS: usize = 12;
/// Megabytes. A library that keeps the bundled case's worlds grows by several times this.
const MOST_GROWTH: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Probe {
    /// The description has every text that the header asks for.
    Description,
    /// Once an engine has been made, `setup/1` has no work left.
    Setup,
    /// With more effort, the case ends in another state and still meets its expectations.
    Effort,
    /// Running the case again and again does not make the worker grow.
    Memory,
}

impl Probe {
    /// Why it cannot be asked of an engine, if it cannot.
    pub fn exemption(self, factory: &Factory) -> Option<&'static str> {
        match self {
            Probe::Effort if efforts(factory.description()).next().is_none() => {
                Some("names no effort setting")
            }
            Probe::Memory if factory.peak_memory().is_none() => Some("has no process of its own to measure"),
            _ => None,
        }
    }

    pub fn run(self, case: &Case, catalogue: &Catalogue, spec: &EngineSpec, log: &mut Log) -> Result {
        let hz = case.first_rate();
        let run = |factory: &Factory| trial::run_once(case, hz, &[], factory, &mut Log::default());
        let count = |found, count| Reading::of_count(found, count, hz, 0.0);
        match self {
            Probe::Description => {
                let flaws = flaws(catalogue.prepare(spec)?.description());
                log.readings.extend(flaws.map(|(found, number)| count(found, number as u32)));
            }
            Probe::Setup => {
                let asked = Arc::new(AtomicU32::new(0));
                let heard = Arc::clone(&asked);
                run(&catalogue
                    .clone()
                    .on_setup(move |_, _| _ = heard.fetch_add(1, Ordering::Relaxed))
                    .prepare(spec)?)?;
                log.readings.push(count("set-ups that were asked for again", asked.load(Ordering::Relaxed)));
            }
            Probe::Effort => {
                let usual = catalogue.prepare(spec)?;
                let mut other = usual.clone();
                for (name, least, most) in efforts(usual.description()) {
                    let value = usual.config.get(name);
                    other.config.set(
                        name,
                        if value < most {
                            (2.0 * value).clamp(value + 1.0, most.max(value + 1.0))
                        } else {
                            least
                        },
                    );
                }
                let first = log.readings.len();
                let is_same = run(&usual)?.hash() == trial::run_once(case, hz, &[], &other, log)?.hash();
                log.readings[first..].iter_mut().for_each(|it| it.quantity += ", at another effort");
                log.readings.push(count("another effort changes nothing", is_same.into()));
            }
            Probe::Memory => {
                // Earlier cases may have left the usual worker room to hide a leak in.
                let factory = catalogue.isolated().prepare(spec)?;
                let after = |runs| {
                    (0..runs).try_for_each(|_| run(&factory).map(drop)).map(|()| factory.peak_memory())
                };
                let [before, after] =
                    [after(SETTLING_RUNS)?, after(MEASURED_RUNS)?].map(Option::unwrap_or_default);
                let measured = after.saturating_sub(before) as f32 / 1e6;
                let (quantity, expected) =
                    (format!("MB kept by {MEASURED_RUNS} engines"), format!("< {MOST_GROWTH}"));
                log.readings.push(Reading {
                    quantity,
                    hz,
                    seconds: 0.0,
                    expected,
                    measured,
                    passed: measured < MOST_GROWTH,
                });
            }
        }
        Ok(())
    }
}

/// The name and the range of each whole number that the concept `effort` names.
fn efforts(description: &Description) -> impl Iterator<Item = (&str, f64, f64)> {
    let named = crate::effort::named_by(description).into_iter();
    named.filter_map(|key| match description.settings.iter().find(|it| it.name == key)? {
        Setting { name, range: SettingRange::Integer(range), .. } => {
            Some((name.as_str(), *range.start(), *range.end()))
        }
        _ => None,
    })
}

fn flaws(description: &Description) -> impl Iterator<Item = (&'static str, usize)> + use<> {
    let Description { version, claims, concepts, settings, .. } = description;
    let is_blank = |text: &str| text.trim().is_empty();
    let is_key = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    let claimed = || claims.iter().filter(|claim| claim.support != Support::Absent);
    let has_blank_choice = |it: &&Setting| matches!(&it.range, SettingRange::Choice(words) if words.iter().any(|it| is_blank(it)));
    [
        ("versions that are empty", usize::from(is_blank(version))),
        ("claims with no term", claimed().filter(|it| is_blank(&it.term)).count()),
        (
            "approximations with no note",
            claimed().filter(|it| it.support != Support::Native && is_blank(&it.note)).count(),
        ),
        (
            "concepts with no name or term",
            concepts.iter().filter(|it| is_blank(&it.name) || is_blank(&it.term)).count(),
        ),
        (
            "settings not in lower case with underscores",
            settings.iter().filter(|it| !is_key(&it.name)).count(),
        ),
        ("settings with no help", settings.iter().filter(|it| is_blank(&it.help)).count()),
        ("settings with an empty choice", settings.iter().filter(has_blank_choice).count()),
    ]
    .into_iter()
}
