//! The options that every command shares, and how to read the values of options.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use enginebay_lab::{Clock, Document, PathValue};
use enginebay_loader::{LoadOptions, SearchPath};
use enginebay_physics::{Assignment, Catalogue, EngineOptions, Fallback, MOST_THREADS};
use enginebay_scene::import;

use super::measured::number;
use super::{Usage, terminal};

/// Eleven days: as good as never for a timeout, and far from overflowing any clock.
const MOST_SECONDS: f64 = 1e6;

/// The heading of the options for importing.
const MAPS: &str = "Tiled maps";

#[derive(Args, Debug)]
pub struct Options {
    /// Print one JSON document on standard output, and nothing else there
    #[arg(long, global = true)]
    pub json: bool,

    /// Change one value of the scene, such as ball.restitution=0.5 or scene.hz=60; may repeat
    #[arg(long, global = true, value_name = "PATH=VALUE")]
    pub with: Vec<PathValue>,

    /// A setting for each named engine that knows it, such as substeps=8
    #[arg(long, global = true, value_name = "KEY=VALUE", help_heading = "Engines")]
    set: Vec<Assignment>,
    /// Threads for a step
    #[arg(long, global = true, value_name = "N", value_parser = threads, help_heading = "Engines")]
    threads: Option<NonZero<u32>>,
    /// Run although the engine lacks a shape or joint that the scene needs, leaving it out
    #[arg(long, global = true, help_heading = "Engines")]
    allow_missing: bool,
    /// End the run when an engine fails, instead of going on with the built-in one
    #[arg(long, global = true, help_heading = "Engines")]
    pub no_fallback: bool,

    /// Look for plugins here first; may repeat
    #[arg(long, global = true, value_name = "DIR", help_heading = "Plugins")]
    engine_dir: Vec<PathBuf>,
    /// Seconds that a plugin may take to load [default: 10]
    #[arg(long, global = true, value_name = "S", value_parser = timeout, help_heading = "Plugins")]
    load_timeout: Option<Duration>,
    /// Seconds that a plugin may take for a step [default: 5]
    #[arg(long, global = true, value_name = "S", value_parser = timeout, help_heading = "Plugins")]
    step_timeout: Option<Duration>,
    /// Seconds that a plugin may take to set itself up, as by a download [default: 120]
    #[arg(long, global = true, value_name = "S", value_parser = timeout, help_heading = "Plugins")]
    setup_timeout: Option<Duration>,
    /// Megabytes that a plugin may allocate, or 0 for no limit [default: 4096]
    #[arg(long, global = true, value_name = "MB", help_heading = "Plugins")]
    memory_limit: Option<u32>,
    /// Refuse every plugin that has no .integrity file
    #[arg(long, global = true, help_heading = "Plugins")]
    require_pins: bool,
    /// Run plugins inside this process, for debuggers: their crash is then its crash
    #[arg(long, global = true, help_heading = "Plugins")]
    pub in_process: bool,

    /// A Tiled map's scale [default: its `pixelsPerMetre` property, or one tile a metre]
    #[arg(long, global = true, value_name = "N", help_heading = MAPS)]
    #[arg(alias = "pixels-per-meter")]
    pixels_per_metre: Option<f64>,
    /// Make only these solid, beside moving bodies: layers, objects, classes or true properties
    #[arg(long, global = true, value_name = "NAMES", value_delimiter = ',', help_heading = MAPS)]
    solid: Vec<String>,
    /// Make these dynamic bodies
    #[arg(long, global = true, value_name = "NAMES", value_delimiter = ',', help_heading = MAPS)]
    dynamic: Vec<String>,
    /// Leave these out
    #[arg(long, global = true, value_name = "NAMES", value_delimiter = ',', help_heading = MAPS)]
    ignore: Vec<String>,
}

impl Options {
    pub fn import(&self) -> import::Options {
        let mut options = import::Options::default();
        options.pixels_per_metre = self.pixels_per_metre;
        (options.solid, options.dynamic) = (self.solid.clone(), self.dynamic.clone());
        options.ignore = self.ignore.clone();
        options
    }

    pub fn engines(&self) -> EngineOptions {
        let (threads, allow_missing) = (self.threads, self.allow_missing);
        EngineOptions { settings: self.set.clone(), threads, spare_cores: 0, allow_missing }
    }

    /// The engines, as the options find, limit and tune them.
    pub fn catalogue(&self) -> Catalogue {
        self.catalogue_with(self.engines())
    }

    /// What `--threads` says, or else one. Commands that time runs or take many at once use this.
    pub fn threads_or_one(&self) -> NonZero<u32> {
        self.threads.unwrap_or(NonZero::<u32>::MIN)
    }

    /// The engines, each with [that many](Self::threads_or_one) threads.
    pub fn catalogue_with_fixed_threads(&self) -> Catalogue {
        self.catalogue_with(EngineOptions { threads: Some(self.threads_or_one()), ..self.engines() })
    }

    pub fn catalogue_with(&self, engines: EngineOptions) -> Catalogue {
        for folder in self.engine_dir.iter().filter(|folder| !folder.is_dir()) {
            terminal::warn(format_args!("--engine-dir {} is not a folder", folder.display()));
        }
        let mut options = LoadOptions::default();
        let bytes = |megabytes: u32| (megabytes > 0).then_some(u64::from(megabytes) << 20);
        options.load_timeout = self.load_timeout.unwrap_or(options.load_timeout);
        options.step_timeout = self.step_timeout.unwrap_or(options.step_timeout);
        options.setup_timeout = self.setup_timeout.unwrap_or(options.setup_timeout);
        options.memory_limit = self.memory_limit.map_or(options.memory_limit, bytes);
        (options.require_pins, options.in_process) = (self.require_pins, self.in_process);
        Catalogue::new(SearchPath::new(&self.engine_dir), options, engines).on_setup(|engine, work| {
            terminal::note(format_args!("{} is setting up: {work}", engine.spec.name))
        })
    }

    pub fn fallback(&self) -> Fallback {
        if self.no_fallback { Fallback::None } else { Fallback::Builtin }
    }
}

/// How long a scene is run.
#[derive(Args, Debug)]
#[group(multiple = false)]
pub struct Length {
    /// How many steps to take
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// How many seconds to simulate [default: what the scene or the recording says, or 5]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
}

impl Length {
    pub fn steps(&self, document: &Document) -> u64 {
        let steps_in = |seconds: f64| Clock::of(document).tick_at(seconds).round() as u64;
        self.steps.or(self.seconds.map(steps_in)).unwrap_or_else(|| document.steps())
    }
}

/// The keys and the hand that a scene is run with.
#[derive(Args, Debug)]
pub struct Inputs {
    /// Play that recording's keys and hand on this scene
    #[arg(long, value_name = "FILE.replay")]
    inputs: Option<PathBuf>,
}

impl Inputs {
    /// Shows what of the recording will not be played.
    pub fn play_on(
        &self,
        mut document: Document,
        length: &Length,
        options: &Options,
    ) -> anyhow::Result<Document> {
        let Some(path) = &self.inputs else { return Ok(document) };
        let source = Document::read(path, &options.import())?;
        document.borrow_inputs(&source).with_context(|| Usage(format!("--inputs {}", path.display())))?;
        if let Some(inputs) = document.borrowed_inputs() {
            inputs.warnings.iter().for_each(terminal::warn);
            let steps = length.steps(&document);
            if length.steps.is_none() && length.seconds.is_none() && inputs.has_any_after(steps) {
                let [end, all] =
                    [steps, inputs.ticks].map(|it| number(Clock::of(&document).time_at(it) as f32));
                terminal::note(format_args!(
                    "the scene ends at {end} s, before the last of the inputs; --seconds {all} plays them all"
                ));
            }
        }
        Ok(document)
    }
}

pub fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MOST_SECONDS).contains(seconds));
    seconds.ok_or_else(|| format!("give a number of seconds, up to {MOST_SECONDS}"))
}

fn timeout(text: &str) -> Result<Duration, String> {
    let time = Duration::from_secs_f64(seconds(text)?);
    if time.is_zero() { Err("give a time above zero".into()) } else { Ok(time) }
}

fn threads(text: &str) -> Result<NonZero<u32>, String> {
    let threads = text.parse().ok().filter(|threads: &NonZero<u32>| threads.get() <= MOST_THREADS);
    threads.ok_or_else(|| format!("give a whole number from 1 to {MOST_THREADS}"))
}
