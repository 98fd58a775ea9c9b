//! How a tape names an engine. A recording may come from a stranger, so it can only choose among the engines
//! that the user's own folders hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::ensure;
use enginebay_api::{Failure, Feature, Reason, Result, Support};
use serde::{Deserialize, Serialize};

use crate::options::MOST_THREADS;
use crate::{Assignment, Catalogue, EngineSpec, Factory, Identity, Listing};

/// How to come by an engine. Files hold only the recorded kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, from = "EngineRecord")]
pub enum EngineChoice {
    Recorded(EngineRecord),
    /// As the user has named it.
    #[serde(skip)]
    Named(EngineSpec),
    #[serde(skip)]
    Fallback,
}

impl From<EngineRecord> for EngineChoice {
    fn from(record: EngineRecord) -> EngineChoice {
        EngineChoice::Recorded(record)
    }
}

impl EngineChoice {
    pub fn prepare(&self, catalogue: &Catalogue) -> Result<Factory> {
        match self {
            EngineChoice::Recorded(record) => record.prepare(catalogue),
            EngineChoice::Named(spec) => catalogue.prepare(spec),
            EngineChoice::Fallback => catalogue.prepare_fallback(),
        }
    }

    /// Without loading it.
    pub fn identify(&self, catalogue: &Catalogue) -> Arc<Identity> {
        match self {
            EngineChoice::Recorded(record) => match record.find(catalogue) {
                Some(found) => catalogue.identify(&record.spec(found.name)),
                // Its name must not become a spec, which could be taken for a path.
                None => {
                    let listing = Listing { name: record.name.clone(), path: None };
                    Arc::new(Identity { label: record.label(), listing, spec: EngineSpec::builtin() })
                }
            },
            EngineChoice::Named(spec) => catalogue.identify(spec),
            EngineChoice::Fallback => catalogue.identify(&EngineSpec::builtin()),
        }
    }
}

/// An engine, and all that was asked of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EngineRecord {
    pub name: String,
    pub version: String,
    /// Those that are not at their defaults.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    settings: BTreeMap<String, String>,
    threads: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    allow_missing: bool,
}

impl EngineRecord {
    pub fn of(factory: &Factory) -> EngineRecord {
        let values = factory.description().settings.iter().zip(&factory.config.settings);
        let changed = values.filter(|(setting, (_, value))| *value != setting.default);
        let settings = changed.map(|(setting, &(_, value))| Assignment::of(setting, value));
        EngineRecord {
            name: factory.identity.listing.name.clone(),
            version: factory.description().version.clone(),
            settings: settings.map(|it| (it.key, it.value)).collect(),
            threads: factory.config.threads,
            allow_missing: factory.allow_missing,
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
        let is_plain = catalogue.find(&self.name).is_ok_and(|found| found == listing);
        let path = listing.path.filter(|_| !is_plain).map(|path| path.to_string_lossy().into_owned());
        Some(EngineSpec::named(path.unwrap_or(listing.name)))
    }

    /// The settings and threads that the user asks for win over the recorded ones.
    fn prepare(&self, catalogue: &Catalogue) -> Result<Factory> {
        let missing = "no engine of that name is installed. Name its folder with --engine-dir, or run the \
                       recording on another with --engine.";
        let mut spec =
            self.spec(self.find(catalogue).ok_or_else(|| Failure::new(Reason::NotFound, missing))?.name);
        let (options, plain) = (catalogue.options(), catalogue.prepare(&EngineSpec::named(&spec.name))?);
        let asked = options
            .settings
            .iter()
            .filter(|it| plain.description().settings.iter().any(|known| known.name == it.key));
        spec.settings.retain(|recorded| asked.clone().all(|it| it.key != recorded.key));
        let mut factory = catalogue.prepare(&spec)?;
        if options.threads.is_none() && factory.description().support(Feature::Threads) != Support::Absent {
            factory.config.threads = self.threads;
        }
        factory.allow_missing |= self.allow_missing;
        Ok(factory)
    }
}
