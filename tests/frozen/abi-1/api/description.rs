//! What an engine says about itself, and how the host configures it in return.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::Feature;

/// How well an engine has a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// Not at all.
    Absent,
    /// With differences, which the claim's note explains.
    Approximated,
    /// As the ABI defines it.
    Native,
}

impl Support {
    /// The word that users see.
    pub fn name(self) -> &'static str {
        match self {
            Support::Absent => "absent",
            Support::Approximated => "approximated",
            Support::Native => "native",
        }
    }
}

/// What an engine claims about one feature: a row of its mapping table.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// Which feature.
    pub feature: Feature,
    /// How well the engine has it.
    pub support: Support,
    /// What the engine calls it.
    pub term: String,
    /// How it differs; may be empty.
    pub note: String,
}

/// A row of the mapping table that is not a feature.
#[derive(Clone, Debug, PartialEq)]
pub struct Concept {
    /// The host's word: "world", "body", "step", "teardown".
    pub name: String,
    /// The engine's word.
    pub term: String,
}

/// The values that a setting takes.
#[derive(Clone, Debug, PartialEq)]
pub enum SettingRange {
    /// Whole numbers.
    Integer(RangeInclusive<f64>),
    /// Any numbers.
    Real(RangeInclusive<f64>),
    /// One of these words; the value is its index.
    Choice(Vec<String>),
}

/// Something that the user may tune. The host parses and checks the values.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The key, in lower case with underscores.
    pub name: String,
    /// One line on what it does.
    pub help: String,
    /// The values that it takes.
    pub range: SettingRange,
    /// Its value when the user gives none.
    pub default: f64,
}

/// Who an engine is and what it can do. A feature that it does not claim is absent.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// The name to show.
    pub name: String,
    /// The engine's own version.
    pub version: String,
    /// One line about it.
    pub summary: String,
    /// Its features.
    pub claims: Vec<Claim>,
    /// The rest of its mapping table.
    pub concepts: Vec<Concept>,
    /// What the user may tune.
    pub settings: Vec<Setting>,
}

impl Description {
    /// An engine that claims nothing yet.
    pub fn new(name: &str, version: &str, summary: &str) -> Self {
        Description { name: name.into(), version: version.into(), summary: summary.into(), ..Self::default() }
    }

    /// Says what the engine calls something that is not a feature.
    pub fn concept(mut self, name: &str, term: &str) -> Self {
        self.concepts.push(Concept { name: name.into(), term: term.into() });
        self
    }

    /// Claims a feature as the ABI defines it, and says what the engine calls it.
    pub fn native(self, feature: Feature, term: &str) -> Self {
        self.with_claim(feature, Support::Native, term, "")
    }

    /// Claims a feature with the differences that `note` explains.
    pub fn approximated(self, feature: Feature, term: &str, note: &str) -> Self {
        self.with_claim(feature, Support::Approximated, term, note)
    }

    /// Says why the engine lacks a feature.
    pub fn absent(self, feature: Feature, note: &str) -> Self {
        self.with_claim(feature, Support::Absent, "", note)
    }

    fn with_claim(mut self, feature: Feature, support: Support, term: &str, note: &str) -> Self {
        self.claims.push(Claim { feature, support, term: term.into(), note: note.into() });
        self
    }

    /// Offers a whole number to tune.
    pub fn integer(self, name: &str, default: i32, range: RangeInclusive<i32>, help: &str) -> Self {
        let range = f64::from(*range.start())..=f64::from(*range.end());
        self.with_setting(name, default.into(), SettingRange::Integer(range), help)
    }

    /// Offers any number to tune.
    pub fn real(self, name: &str, default: f64, range: RangeInclusive<f64>, help: &str) -> Self {
        self.with_setting(name, default, SettingRange::Real(range), help)
    }

    /// Offers a choice of words. The first is the default.
    pub fn choice(self, name: &str, choices: &[&str], help: &str) -> Self {
        self.with_setting(name, 0.0, SettingRange::Choice(choices.iter().map(|&c| c.into()).collect()), help)
    }

    fn with_setting(mut self, name: &str, default: f64, range: SettingRange, help: &str) -> Self {
        self.settings.push(Setting { name: name.into(), help: help.into(), range, default });
        self
    }

    /// The claim that covers a feature: its own, or else that of the wider feature that implies it.
    pub fn claim(&self, feature: Feature) -> Option<&Claim> {
        let own = self.claims.iter().find(|claim| claim.feature == feature);
        own.or_else(|| self.claim(feature.implied_by()?))
    }

    /// How well the engine has a feature.
    pub fn support(&self, feature: Feature) -> Support {
        self.claim(feature).map_or(Support::Absent, |claim| claim.support)
    }
}

/// How to set an engine up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// The folder of the plugin's file. The code itself may be running from a private copy elsewhere.
    pub folder: PathBuf,
    /// How many threads a step may use, the calling one included; at least 1.
    pub threads: u32,
    /// Each of the description's settings with its value, in the description's order.
    pub settings: Vec<(String, f64)>,
}

impl Config {
    /// One thread, and each setting at its default.
    pub fn new(description: &Description) -> Config {
        let settings = description.settings.iter().map(|s| (s.name.clone(), s.default)).collect();
        Config { folder: PathBuf::new(), threads: 1, settings }
    }

    /// The value of a setting; for a choice, its index.
    ///
    /// # Panics
    /// If the engine's description has no such setting.
    pub fn get(&self, name: &str) -> f64 {
        self.settings[self.position(name)].1
    }

    /// Gives a setting another value, unchecked.
    ///
    /// # Panics
    /// If the engine's description has no such setting.
    pub fn set(&mut self, name: &str, value: f64) {
        let position = self.position(name);
        self.settings[position].1 = value;
    }

    fn position(&self, name: &str) -> usize {
        let position = self.settings.iter().position(|(key, _)| key == name);
        position.unwrap_or_else(|| panic!("the engine's description declares no setting `{name}`"))
    }
}
