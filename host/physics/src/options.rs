//! From what the user typed to an engine's [`Config`].

use std::fmt;
use std::num::NonZero;
use std::str::FromStr;
use std::thread;

use enginebay_api::{Config, Description, Feature, Setting, SettingRange, Support};

/// The most threads that may be asked for. No engine takes more, and a slip of the finger should not start a million.
pub const MOST_THREADS: u32 = 256;
/// Beyond this many threads, 2D engines spend more on waiting for each other than they gain.
const MOST_THREADS_UNASKED: u32 = 8;

/// A setting that is malformed, unknown or out of range. It is the user's mistake, and not an engine's failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadSetting(pub(crate) String);

impl fmt::Display for BadSetting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadSetting {}

/// `KEY=VALUE`, not yet checked against any engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub key: String,
    pub value: String,
}

impl Assignment {
    /// A setting's value as a user would type it.
    pub fn of(setting: &Setting, value: f64) -> Assignment {
        let word = match &setting.range {
            SettingRange::Choice(words) => words.get(value as usize).cloned(),
            SettingRange::Integer(_) => Some(value.round().to_string()),
            SettingRange::Real(_) => None,
        };
        Assignment { key: setting.name.clone(), value: word.unwrap_or_else(|| value.to_string()) }
    }
}

impl FromStr for Assignment {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Assignment, BadSetting> {
        match text.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            Some((key, value)) if !key.is_empty() && !value.is_empty() => {
                Ok(Assignment { key: key.into(), value: value.into() })
            }
            _ => Err(BadSetting(format!("`{text}` is not a setting: write KEY=VALUE, as in `substeps=8`"))),
        }
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

/// What the user asks of every engine.
#[derive(Clone, Debug, Default)]
pub struct EngineOptions {
    /// Each applies to the engines that know its key.
    pub settings: Vec<Assignment>,
    /// `None` is what suits the machine.
    pub threads: Option<NonZero<u32>>,
    /// The cores that `None` leaves free, such as one for a window.
    pub spare_cores: u32,
    /// Runs an engine that lacks a structure, and leaves that structure out.
    pub allow_missing: bool,
}

impl EngineOptions {
    /// The configuration of the engine `name`, whose `own` settings come last and must all be known to it.
    pub(crate) fn config(
        &self,
        name: &str,
        description: &Description,
        own: &[Assignment],
    ) -> Result<Config, BadSetting> {
        let mut config = self.plain_config(description);
        let shared =
            self.settings.iter().filter(|it| description.settings.iter().any(|known| known.name == it.key));
        for Assignment { key, value } in shared.chain(own) {
            let Some(setting) = description.settings.iter().find(|setting| setting.name == *key) else {
                return Err(BadSetting(format!(
                    "{name} has no setting `{key}`; {}",
                    offer(name, description)
                )));
            };
            let number = parse(&setting.range, value).ok_or_else(|| {
                BadSetting(format!("`{key}` of {name} must be {}, not `{value}`", accepted_values(setting)))
            })?;
            config.set(key, number);
        }
        Ok(config)
    }

    /// The threads, and every setting at its default.
    fn plain_config(&self, description: &Description) -> Config {
        let mut config = Config::new(description);
        if description.support(Feature::Threads) != Support::Absent {
            let cores = || thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
            let suited = || cores().saturating_sub(self.spare_cores).clamp(1, MOST_THREADS_UNASKED);
            config.threads = self.threads.map_or_else(suited, NonZero::get);
        }
        config
    }
}

/// The settings that an engine does have, for a message.
pub(crate) fn offer(name: &str, description: &Description) -> String {
    let keys: Vec<_> = description.settings.iter().map(|setting| setting.name.as_str()).collect();
    if keys.is_empty() { format!("{name} has none") } else { format!("{name} has {}", keys.join(", ")) }
}

/// The values that a setting takes, in words.
pub fn accepted_values(setting: &Setting) -> String {
    match &setting.range {
        SettingRange::Integer(range) => format!("a whole number from {} to {}", range.start(), range.end()),
        SettingRange::Real(range) => format!("a number from {} to {}", range.start(), range.end()),
        SettingRange::Choice(words) => format!("one of {}", words.join(", ")),
    }
}

fn parse(range: &SettingRange, text: &str) -> Option<f64> {
    let number = text.parse::<f64>().ok();
    match range {
        SettingRange::Integer(range) => number.filter(|n| range.contains(n) && n.fract() == 0.0),
        SettingRange::Real(range) => number.filter(|n| range.contains(n)),
        SettingRange::Choice(words) => {
            words.iter().position(|word| word.eq_ignore_ascii_case(text)).map(|index| index as f64)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn configure(shared: &[&str], own: &[&str]) -> Result<Config, BadSetting> {
        let description = Description::new("", "", "")
            .integer("substeps", 4, 1..=64, "")
            .real("slop", 0.005, 0.0..=1.0, "")
            .choice("broadphase", &["grid", "tree"], "");
        let read = |texts: &[&str]| texts.iter().map(|text| text.parse().unwrap()).collect::<Vec<_>>();
        let options =
            EngineOptions { settings: read(shared), threads: NonZero::new(4), ..EngineOptions::default() };
        options.config("fake", &description, &read(own))
    }

    #[test]
    fn an_engines_own_settings_win_and_foreign_shared_ones_pass_it_by() {
        let config = configure(&["substeps=2", "other=1", "broadphase=Tree"], &["substeps=8"]).unwrap();
        assert_eq!(["substeps", "slop", "broadphase"].map(|key| config.get(key)), [8.0, 0.005, 1.0]);
        assert_eq!(config.threads, 1, "it claims no threads");
    }

    #[test]
    fn a_bad_setting_is_told_what_would_do() {
        for (own, expected) in [
            ("substeps=2.5", "a whole number from 1 to 64, not `2.5`"),
            ("substeps=65", "from 1 to 64"),
            ("slop=NaN", "a number from 0 to 1"),
            ("broadphase=0", "one of grid, tree"),
            ("other=1", "fake has substeps, slop, broadphase"),
        ] {
            let message = configure(&[], &[own]).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
