//! How the commands give what they have measured of an engine, so that all do it alike.

use std::collections::BTreeMap;
use std::{env, fmt, fs, thread};

use enginebay_api::{Config, Description, Setting, SettingRange};
use enginebay_lab::measure::Errors;
use enginebay_physics::Incident;
use enginebay_scene::Units;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::terminal::figure;
use crate::wording::{counted, with_decimals};

/// Enough to tell two states apart by eye. JSON has all 16.
pub const HASH_DIGITS_SHOWN: usize = 8;

/// The unit of a scene's lengths, and so of those in JSON about it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LengthUnit {
    #[serde(rename = "m")]
    Metre,
    #[serde(rename = "px")]
    Pixel,
}

impl LengthUnit {
    pub fn of(units: Units) -> LengthUnit {
        if units.pixels_per_metre == 1.0 { LengthUnit::Metre } else { LengthUnit::Pixel }
    }

    /// The unit in which errors are shown, and how many of it make one of these.
    pub fn fine(self) -> (&'static str, f64) {
        match self {
            LengthUnit::Metre => ("mm", 1e3),
            LengthUnit::Pixel => ("px", 1.0),
        }
    }

    /// A length with its unit, which is millimetres below a metre.
    pub fn length(self, length: f64) -> String {
        let (unit, per_unit) =
            if self == LengthUnit::Metre && length >= 1.0 { ("m", 1.0) } else { self.fine() };
        match length * per_unit {
            value if value > 0.0 && value < 1e-3 => format!("{value:.1e} {unit}"),
            value => format!("{} {unit}", figure(value)),
        }
    }

    /// An error's length, in the [`fine`](Self::fine) unit but without its name.
    pub fn number(self, length: f64) -> String {
        with_decimals(length * self.fine().1, if self == LengthUnit::Metre { 1 } else { 2 })
    }
}

/// The errors that are lengths and that tables show, each with its key in JSON.
pub fn lengths(errors: &Errors) -> [(&'static str, Option<f64>); 4] {
    [
        ("mean_overlap", errors.mean_overlap),
        ("worst_overlap", errors.worst_overlap),
        ("joint_gap", errors.joint_gap),
        ("sinking", errors.sinking),
    ]
}

/// For a [`Table`](super::terminal::Table) of [`error_cells`].
pub fn error_headings(unit: LengthUnit) -> impl Iterator<Item = String> {
    let lengths = ["OVERLAP", "WORST", "GAP", "SINKING"].map(|name| format!("{name}\n{}>", unit.fine().0));
    lengths.into_iter().chain(["ESCAPED>".into()])
}

/// The [`lengths`], and then the count of escaped bodies.
pub fn error_cells(errors: &Errors, unit: LengthUnit) -> impl Iterator<Item = String> {
    let lengths = lengths(errors).map(|(_, length)| length.map(|length| unit.number(length)));
    lengths.into_iter().chain([errors.escaped.map(|count| count.to_string())]).map(or_dash)
}

pub fn ratio(speed: Option<f64>) -> String {
    or_dash(speed.map(|speed| if speed < 0.1 { figure(speed) + "x" } else { format!("{speed:.2}x") }))
}

/// Of the engines but the one at `index`, that with the least time, and how many times as long it takes. An engine
/// that failed has no time.
pub fn against_fastest_other(times: &[Option<f64>], index: usize) -> Option<(usize, f64)> {
    let others =
        (0..times.len()).filter(|&other| other != index).filter_map(|other| Some((other, times[other]?)));
    let (other, least) = others.min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((other, least / times[index]?)).filter(|(_, speed)| speed.is_normal())
}

/// A dash stands for a figure that does not apply.
pub fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".into())
}

/// All that tells which engine ran, and how.
#[derive(Serialize)]
pub struct Setup {
    pub title: String,
    pub version: String,
    pub threads: u32,
    pub settings: BTreeMap<String, Value>,
}

impl Setup {
    pub fn new(description: &Description, config: &Config) -> Setup {
        let settings =
            description.settings.iter().map(|it| (it.name.clone(), setting_value(it, config.get(&it.name))));
        let (title, version) = (description.name.clone(), description.version.clone());
        Setup { title, version, threads: config.threads, settings: settings.collect() }
    }
}

/// As JSON gives it.
pub fn setting_value(setting: &Setting, value: f64) -> Value {
    match &setting.range {
        SettingRange::Choice(words) => json!(words.get(value as usize)),
        SettingRange::Integer(_) => json!(value as i64),
        SettingRange::Real(_) => json!(value),
    }
}

/// A failure as JSON gives it.
#[derive(Serialize)]
pub struct FailureReport {
    pub engine: String,
    pub reason: &'static str,
    pub step: u64,
    pub message: String,
}

impl From<&Incident> for FailureReport {
    fn from(Incident { engine, step, failure, .. }: &Incident) -> FailureReport {
        let (reason, message) = (failure.reason.name(), failure.message.clone());
        FailureReport { engine: engine.label.clone(), reason, step: *step, message }
    }
}

/// The program and the machine.
#[derive(Serialize)]
pub struct Host {
    pub version: &'static str,
    debug: bool,
    os: &'static str,
    arch: &'static str,
    cpu: Option<String>,
    cores: usize,
}

impl Host {
    pub fn this() -> Host {
        let on_linux = fs::read_to_string("/proc/cpuinfo").ok().and_then(|text| {
            let (_, model) = text.lines().find(|line| line.starts_with("model name"))?.split_once(':')?;
            Some(model.trim().to_owned())
        });
        Host {
            version: env!("CARGO_PKG_VERSION"),
            debug: cfg!(debug_assertions),
            os: env::consts::OS,
            arch: env::consts::ARCH,
            cpu: on_linux.or_else(|| env::var("PROCESSOR_IDENTIFIER").ok()),
            cores: thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Host { os, arch, cpu, cores, debug, .. } = self;
        write!(f, "{}, {}, {os}", cpu.as_deref().unwrap_or(arch), counted(cores, "core", "cores"))?;
        f.write_str(if *debug { ", a debug build" } else { "" })
    }
}
