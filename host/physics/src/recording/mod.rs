//! One file with a scene and all that was done to it, tick by tick. `docs/recordings.md` gives the format.
//!
//! A simulation's `recorder` keeps the [`Input`]s that it has taken, and `describe` makes a game's calls into inputs
//! too. `apply` carries an input out.

mod apply;
mod bodies;
mod describe;
mod engine;
mod fields;
mod input;
mod joints;
mod locator;
mod recorder;
mod systems;

use std::env::consts::{ARCH, OS};
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use enginebay_scene::{FILE_BYTES, Included, Json, Scene, SceneError, SceneText};
use serde::{Deserialize, Serialize};

use crate::{Catalogue, EngineSpec};
pub use engine::{EngineChoice, EngineRecord};
pub use input::{Entry, Input};
pub(crate) use locator::Locator;
pub(crate) use recorder::Recorder;

/// The newest version of the format that this program reads, and the one that it writes.
const VERSION: u64 = 1;
/// Three months at 120 Hz, as for a scene.
const MOST_TICKS: u64 = 1_000_000_000;

/// A world's hash, which is written as 16 hexadecimal digits: JSON's numbers cannot hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash(pub u64);

impl From<Hash> for String {
    fn from(Hash(hash): Hash) -> String {
        format!("{hash:016x}")
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Hash, &'static str> {
        u64::from_str_radix(&text, 16).map(Hash).map_err(|_| "a hash is 16 hexadecimal digits")
    }
}

/// A scene, the engines that ran it, and the inputs that it got.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    #[serde(rename = "recording")]
    pub version: u64,
    /// The program's version and the platform.
    pub host: String,
    /// The scene's, which may have come from its file's name.
    pub name: String,
    pub engine: EngineRecord,
    pub ticks: u64,
    /// After the inputs of the last tick.
    pub hash: Hash,
    /// Why the engine failed in the step after the last, if it did.
    pub failure: Option<String>,
    #[serde(default)]
    pub inputs: Vec<Entry>,
    /// The hash just after some of the ticks.
    #[serde(default)]
    pub checks: Vec<(u64, Hash)>,
    /// The lines of its text.
    pub scene: Vec<String>,
    /// The files that it includes, in the order in which they join it.
    #[serde(default)]
    pub included: Vec<IncludedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IncludedFile {
    /// Without its folder, which tells of the machine that it was on.
    file: String,
    /// The lines of its text.
    scene: Vec<String>,
}

impl From<&Included> for IncludedFile {
    fn from(Included { origin, text }: &Included) -> IncludedFile {
        let file = origin.rsplit(std::path::is_separator).next().unwrap_or_default().into();
        IncludedFile { file, scene: text.lines().map(str::to_owned).collect() }
    }
}

/// What must be the same, beside the engine, for a replay to be exact.
pub fn host() -> String {
    format!("{} {ARCH}-{OS}", env!("CARGO_PKG_VERSION"))
}

impl Recording {
    /// How the name of a recording's file usually ends.
    pub const EXTENSION: &str = "replay";

    /// Reads a text, which messages call `origin`.
    pub fn parse(text: &str, origin: &str) -> Result<Recording, SceneError> {
        let json = Json::new(text, origin)?;
        // A newer file may have keys that this version does not know, and its version is the better complaint.
        let problem = match json.field("recording").map(str::parse) {
            None | Some(Ok(1..=VERSION)) => None,
            Some(Ok(0) | Err(_)) => Some("must be the format's version, such as 1".into()),
            Some(Ok(newer)) => {
                Some(format!("is {newer}, newer than this program's {VERSION}; update Engine Bay"))
            }
        };
        if let Some(problem) = problem {
            return Err(json.error("recording", &problem));
        }
        let recording: Recording = json.parse()?;
        recording.check().map_err(|error| SceneError::of_file(origin, &format!("{error:#}")))?;
        Ok(recording)
    }

    fn check(&self) -> Result<()> {
        ensure!(self.ticks <= MOST_TICKS, "`ticks` is above the limit of 1,000,000,000");
        ensure!(!self.host.contains(char::is_control), "`host` holds control characters");
        self.engine.check().context("engine")?;
        let mut last = 0;
        for (index, Entry { tick, input, .. }) in self.inputs.iter().enumerate() {
            let in_order = || {
                ensure!(*tick >= last, "comes before the input above it");
                ensure!(*tick <= self.ticks, "comes after the last of the {} `ticks`", self.ticks);
                Ok(())
            };
            in_order()
                .and_then(|()| input.check())
                .with_context(|| format!("inputs[{index}], at tick {tick}"))?;
            last = *tick;
        }
        ensure!(
            self.checks.is_sorted_by_key(|&(tick, _)| tick),
            "`checks` are not in the order of their ticks"
        );
        Ok(())
    }

    /// How many steps a replay takes: its ticks, and then the one that failed, if any.
    pub fn steps(&self) -> u64 {
        self.ticks + u64::from(self.failure.is_some())
    }

    /// The names of the engines that ran it, each with its settings, in their order.
    pub fn engines(&self) -> Vec<String> {
        let mut labels: Vec<_> = self.engine_records().map(EngineRecord::label).collect();
        labels.dedup();
        labels
    }

    /// The engines and the program that made it, with their versions, in words.
    pub fn made_with(&self) -> String {
        let mut engines: Vec<_> =
            self.engine_records().map(|record| format!("{} {}", record.label(), record.version)).collect();
        engines.dedup();
        format!("{}, in Engine Bay {}", engines.join(", then "), self.host)
    }

    /// Those of its engines that a catalogue lists, without their settings.
    pub fn installed(&self, catalogue: &Catalogue) -> Vec<EngineSpec> {
        let mut specs: Vec<_> = self.engine_records().filter_map(|record| record.find(catalogue)).collect();
        specs.dedup();
        specs
    }

    pub fn engine_records(&self) -> impl Iterator<Item = &EngineRecord> {
        let swaps = self.inputs.iter().filter_map(|entry| match &entry.input {
            Input::Swap { engine: Some(EngineChoice::Recorded(engine)), .. } => Some(engine),
            _ => None,
        });
        [&self.engine].into_iter().chain(swaps)
    }

    pub fn scene_text(&self, origin: &str) -> SceneText {
        let mut text = SceneText::new(self.scene.join("\n"), format!("the scene in {origin}"));
        let included = |IncludedFile { file, scene }: &IncludedFile| Included {
            origin: format!("{file} in {origin}"),
            text: scene.join("\n"),
        };
        text.included = self.included.iter().map(included).collect();
        text
    }

    pub fn name_scene(&self, scene: &mut Scene) {
        scene.name = enginebay_text::printable(&self.name).chars().take(100).collect();
    }

    /// The file, unless it is too large to be opened.
    pub(crate) fn to_readable_text(&self) -> Result<String> {
        let text = self.to_text();
        let (size, limit) = (text.len().div_ceil(1 << 20), FILE_BYTES >> 20);
        ensure!(
            size <= limit,
            "the recording has grown to {size} MiB, and none over {limit} MiB can be opened"
        );
        Ok(text)
    }

    /// The file: JSON with an input a line.
    pub fn to_text(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("every key is a text")
        }
        fn list(text: &mut String, key: &str, entries: &[impl Serialize]) {
            let _ = write!(text, ",\n  \"{key}\": [");
            for (index, entry) in entries.iter().enumerate() {
                let _ = write!(text, "{}\n    {}", if index == 0 { "" } else { "," }, json(entry));
            }
            *text += if entries.is_empty() { "]" } else { "\n  ]" };
        }
        let Recording { version, host, name, engine, ticks, hash, failure, inputs, checks, scene, included } =
            self;
        let head = [("host", json(host)), ("name", json(name)), ("engine", json(engine))];
        let end = [("ticks", json(ticks)), ("hash", json(hash))];
        let mut text = format!("{{\n  \"recording\": {version}");
        for (key, value) in head.into_iter().chain(end).chain(failure.iter().map(|it| ("failure", json(it))))
        {
            let _ = write!(text, ",\n  \"{key}\": {value}");
        }
        list(&mut text, "scene", scene);
        if !included.is_empty() {
            list(&mut text, "included", included);
        }
        list(&mut text, "inputs", inputs);
        list(&mut text, "checks", checks);
        text + "\n}\n"
    }
}
