//! How a user names an engine: `box2d`, `box2d:substeps=8`, or a path.

use std::fmt;
use std::path::{self, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use crate::loader::PluginFile;

use crate::{Assignment, BadSetting};

/// The name of the engine that is linked into the program.
pub(crate) const BUILTIN: &str = "builtin";

/// An engine's name or path, with settings that apply to it alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineSpec {
    pub name: String,
    pub settings: Vec<Assignment>,
}

impl EngineSpec {
    /// The engine of that name or path, with no settings.
    pub fn named(name: impl Into<String>) -> EngineSpec {
        EngineSpec { name: name.into(), settings: Vec::new() }
    }

    /// The default engine, which is also the fallback.
    pub fn builtin() -> EngineSpec {
        EngineSpec::named(BUILTIN)
    }

    /// Reads `a,b:key=value`. A setting after a comma belongs to the engine before it.
    pub fn parse_list(text: &str) -> Result<Vec<EngineSpec>, BadSetting> {
        let mut specs: Vec<String> = Vec::new();
        for piece in text.split(',').map(str::trim) {
            match specs.last_mut().filter(|_| piece.split(':').all(is_assignment)) {
                Some(spec) => *spec = format!("{spec}:{piece}"),
                None => specs.push(piece.to_owned()),
            }
        }
        specs.iter().map(|spec| spec.parse()).collect()
    }
}

fn is_assignment(text: &str) -> bool {
    text.contains('=') && !text.contains(path::is_separator)
}

impl FromStr for EngineSpec {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<EngineSpec, BadSetting> {
        // Settings are peeled off from the right, because a path may hold colons of its own.
        let (mut name, mut settings) = (text, Vec::new());
        while let Some((before, last)) =
            name.rsplit_once(':').filter(|(_, last)| !last.contains(path::is_separator))
        {
            for assignment in last.rsplit(',') {
                settings.insert(0, assignment.parse()?);
            }
            name = before;
        }
        if name.is_empty() {
            return Err(BadSetting("an engine's name or path is missing, as in `box2d:substeps=8`".into()));
        }
        Ok(EngineSpec { name: name.to_owned(), settings })
    }
}

impl fmt::Display for EngineSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.settings.iter().try_for_each(|setting| write!(f, ":{setting}"))
    }
}

/// An engine that can be asked for. Nothing of it has to have run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub name: String,
    /// `None` for an engine that is part of the program, or that was not found.
    pub path: Option<PathBuf>,
}

impl From<PluginFile> for Listing {
    fn from(file: PluginFile) -> Listing {
        Listing { name: file.name, path: Some(file.path) }
    }
}

/// A spec, with the engine that it has been found to mean. It prints as its label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The listed name with the spec's settings, as output shows it: `box2d:substeps=8`.
    pub label: String,
    pub listing: Listing,
    /// What to ask for to get this engine again.
    pub spec: EngineSpec,
}

impl Identity {
    pub(crate) fn new(listing: Listing, spec: &EngineSpec) -> Arc<Identity> {
        let label = EngineSpec { name: listing.name.clone(), settings: spec.settings.clone() }.to_string();
        Arc::new(Identity { label, listing, spec: spec.clone() })
    }

    /// Whether it is the built-in engine with no settings of its own.
    pub fn is_default(&self) -> bool {
        self.label == BUILTIN
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.label)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> (String, usize) {
        let spec: EngineSpec = text.parse().unwrap();
        (spec.name, spec.settings.len())
    }

    #[test]
    fn settings_follow_a_name_or_a_path_with_colons() {
        assert_eq!(parts("box2d"), ("box2d".into(), 0));
        assert_eq!(parts("box2d:a=1:b=2,c=3"), ("box2d".into(), 3));
        assert_eq!(parts("C:/my=dir/lib.dll:a=1"), ("C:/my=dir/lib.dll".into(), 1));
        for wrong in ["", ":a=1", "box2d:", "box2d:substeps", "box2d:=8", "box2d:a="] {
            assert!(wrong.parse::<EngineSpec>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_setting_after_a_comma_stays_with_its_engine() {
        let specs = EngineSpec::parse_list("box2d, box2d:a=1,b=2,tiny:c=3").unwrap();
        let shown: Vec<_> = specs.iter().map(EngineSpec::to_string).collect();
        assert_eq!(shown, ["box2d", "box2d:a=1:b=2", "tiny:c=3"]);
    }
}
