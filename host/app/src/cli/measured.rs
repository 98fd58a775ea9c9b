//! What `test` and `sweep` share: their options for many runs, and how they show a quantity's value.

use std::collections::HashSet;
use std::num::NonZero;
use std::thread;

use enginebay_lab::ask::Ending;
use enginebay_physics::{Catalogue, EngineSpec};
use enginebay_scene::Units;
use enginebay_world::quantity::Unit;

use super::figures::LengthUnit;
use super::markup::axis_number;
use super::names::engine_list;
use super::{Options, terminal};
use crate::wording::followed_by;

/// Each job may have a process for every engine, and a slip of the finger should not start a million.
const MOST_JOBS: usize = 1024;

#[derive(clap::Args, Debug)]
pub struct Runs {
    /// One engine, or several with commas between them
    #[arg(long, alias = "engine", value_name = "A,B", default_value = "builtin")]
    engines: Vec<String>,
    #[command(flatten)]
    pub jobs: Jobs,
}

#[derive(clap::Args, Debug)]
pub struct Jobs {
    /// How many runs to take at once [default: the cores, divided by --threads]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    jobs: Option<NonZero<usize>>,
}

impl Runs {
    /// The engines, with their settings checked. Each has one thread unless an option says otherwise.
    pub fn engines(&self, options: &Options) -> anyhow::Result<(Vec<EngineSpec>, Catalogue)> {
        let (engines, catalogue) = (engine_list(&self.engines)?, options.catalogue_with_fixed_threads());
        // Every job loads its own plugins, so those that are loaded for this need not be kept.
        catalogue.isolated().check_settings(&engines)?;
        Ok((engines, catalogue))
    }
}

impl Jobs {
    pub fn count(&self, options: &Options) -> NonZero<usize> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = options.threads_or_one().get() as usize;
        self.jobs.or(NonZero::new(cores / threads)).unwrap_or(NonZero::<usize>::MIN)
    }
}

fn jobs(text: &str) -> Result<NonZero<usize>, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZero<usize>| jobs.get() <= MOST_JOBS);
    jobs.ok_or_else(|| format!("give a whole number from 1 to {MOST_JOBS}"))
}

/// Shows each notice of any of the runs once.
pub fn announce_notices<'e>(endings: impl Iterator<Item = &'e Ending>) {
    const MOST_SHOWN: usize = 20;
    let mut seen = HashSet::new();
    let notices = endings.flat_map(|ending| &ending.notices).filter(|notice| seen.insert(notice.as_str()));
    notices.take(MOST_SHOWN).for_each(terminal::note);
}

/// Six digits, or a word for a value that is no number.
pub fn number(value: f32) -> String {
    match value {
        f32::INFINITY => "never".into(),
        _ if value.is_finite() => axis_number(value.into()),
        _ => "nothing".into(),
    }
}

pub fn symbol(unit: Unit, units: Units) -> &'static str {
    unit.symbol(LengthUnit::of(units) == LengthUnit::Pixel)
}

/// Such as `31.25 m`, `60°` or `never`. It has every digit, so that a value which just misses a bound does not look
/// as if it met it.
pub fn with_unit(value: f32, unit: Unit, units: Units) -> String {
    let (value, symbol) = (value + 0.0, symbol(unit, units));
    match value.abs() {
        0.0 | 1e-4..1e9 => followed_by(&value.to_string(), symbol),
        ..=f32::MAX => followed_by(&format!("{value:e}"), symbol),
        f32::INFINITY if unit != Unit::Time => "infinite".into(),
        _ => number(value),
    }
}
