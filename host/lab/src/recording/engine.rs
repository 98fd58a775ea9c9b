//! How a recording names an engine. A recording may come from a stranger, so it can only choose among the engines
//! that the user's own folders hold.

use std::collections::BTreeMap;

use anyhow::ensure;
use enginebay_api::{Failure, Feature, Reason, Result, Support};
use serde::{Deserialize, Serialize};

use crate::tuning::{assignment, knows};
use crate::{Assignment, Catalogue, EngineSpec, Recipe};

const MOST_THREADS: u32 = 256;

/// An engine, and all that was asked of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EngineNote {
    pub name: String,
    pub version: String,
    /// Those that are not at their defaults.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    settings: BTreeMap<String, String>,
    threads: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    allow_missing: bool,
}

impl EngineNote {
    pub fn of(recipe: &Recipe) -> EngineNote {
        let values = recipe.description().settings.iter().zip(&recipe.config.settings);
        let changed = values.filter(|(setting, (_, value))| *value != setting.default);
        let settings = changed.map(|(setting, &(_, value))| assignment(setting, value));
        EngineNote {
            name: recipe.name().to_owned(),
            version: recipe.description().version.clone(),
            settings: settings.map(|it| (it.key, it.value)).collect(),
            threads: recipe.config.threads,
            allow_missing: recipe.allow_missing,
        }
    }

    pub fn check(&self) -> anyhow::Result<()> {
        let is_name = !self.name.is_empty() && !self.name.contains(['/', '\\']);
        ensure!(is_name, "an engine's `name` must be a name, and no path; give a path with --engine");
        let mut texts =
            [&self.name, &self.version].into_iter().chain(self.settings.iter().flat_map(<[_; 2]>::from));
        ensure!(
            !texts.any(|text| text.contains(char::is_control)),
            "an engine's texts hold control characters"
        );
        ensure!((1..=MOST_THREADS).contains(&self.threads), "`threads` must be from 1 to {MOST_THREADS}");
        Ok(())
    }

    /// Its name with its settings.
    pub fn label(&self) -> String {
        self.spec(self.name.clone()).to_string()
    }

    fn spec(&self, name: String) -> EngineSpec {
        let settings =
            self.settings.iter().map(|(key, value)| Assignment { key: key.into(), value: value.into() });
        EngineSpec { name, settings: settings.collect() }
    }

    /// The listed engine of this name.
    pub fn find(&self, catalogue: &Catalogue) -> Option<EngineSpec> {
        let listing = catalogue.list().into_iter().find(|listing| listing.name == self.name)?;
        // A name that ends like a library would be looked for in the current folder first.
        let is_plain = catalogue.identify(&EngineSpec::named(&self.name)) == listing;
        let path = listing.path.filter(|_| !is_plain).map(|path| path.to_string_lossy().into_owned());
        Some(EngineSpec::named(path.unwrap_or(listing.name)))
    }

    /// The settings and threads that the user asks for win over the recorded ones.
    pub fn prepare(&self, catalogue: &Catalogue) -> Result<Recipe> {
        let missing = "no engine of that name is installed. Name its folder with --engine-dir, or run the \
                       recording on another with --engine.";
        let mut spec =
            self.spec(self.find(catalogue).ok_or_else(|| Failure::new(Reason::NotFound, missing))?.name);
        let (tuning, plain) = (catalogue.tuning(), catalogue.prepare(&EngineSpec::named(&spec.name))?);
        let asked = tuning.settings.iter().filter(|it| knows(plain.description(), &it.key));
        spec.settings.retain(|recorded| asked.clone().all(|it| it.key != recorded.key));
        let mut recipe = catalogue.prepare(&spec)?;
        if tuning.threads.is_none() && recipe.description().support(Feature::Threads) != Support::Absent {
            recipe.config.threads = self.threads;
        }
        recipe.allow_missing |= self.allow_missing;
        Ok(recipe)
    }
}
