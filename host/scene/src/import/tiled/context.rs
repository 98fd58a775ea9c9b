//! The state that is shared while a map and the files that it names are read.

use std::collections::BTreeSet;

use enginebay_text::{nearest, shortened};
use rustc_hash::FxHashMap;

use super::files::Files;
use super::marks::Marks;
use crate::build::names::normalized;
use crate::import::Options;
use crate::import::draft::Budget;
use crate::import::warnings::Warnings;

/// The most names that are kept for suggestions.
const SUGGESTED_NAMES: usize = 1000;

pub struct Context<'o> {
    pub options: &'o Options,
    pub warnings: Warnings,
    pub budget: Budget,
    pub files: Files,
    /// What each class of the map's project says by default.
    pub classes: FxHashMap<String, Marks>,
    /// The names that the options give.
    wanted: Vec<Wanted<'o>>,
    /// Some of the names that the map has.
    present: BTreeSet<String>,
}

struct Wanted<'o> {
    given: &'o str,
    folded: String,
    mark: fn(&mut Marks),
    is_found: bool,
}

impl<'o> Context<'o> {
    pub fn new(options: &'o Options) -> Context<'o> {
        let each = |names: &'o [String], mark| {
            names.iter().map(move |given| Wanted { given, folded: folded(given), mark, is_found: false })
        };
        let wanted = each(&options.solid, (|marks| marks.is_made_solid = true) as fn(&mut Marks))
            .chain(each(&options.dynamic, |marks| marks.is_made_dynamic = true))
            .chain(each(&options.ignore, |marks| marks.is_ignored = true))
            .collect();
        let (warnings, budget, files, classes, present) = Default::default();
        Context { options, warnings, budget, files, classes, wanted, present }
    }

    /// Marks a thing with what the options say of one of its names. Returns whether they say anything.
    pub fn apply_options(&mut self, name: &str, marks: &mut Marks) -> bool {
        if self.wanted.is_empty() || name.is_empty() {
            return false;
        }
        if self.present.len() < SUGGESTED_NAMES {
            self.present.insert(shortened(name));
        }
        let (name, mut is_wanted) = (folded(name), false);
        for wanted in self.wanted.iter_mut().filter(|wanted| wanted.folded == name) {
            (wanted.mark)(marks);
            (wanted.is_found, is_wanted) = (true, true);
        }
        is_wanted
    }

    /// Refuses a name in the options that nothing has had.
    pub fn check_names(&self) -> Result<(), String> {
        let Some(Wanted { given, .. }) = self.wanted.iter().find(|wanted| !wanted.is_found) else {
            return Ok(());
        };
        let meant = nearest(given, self.present.iter().map(String::as_str));
        let advice = meant.map_or(String::new(), |meant| format!("; did you mean \"{meant}\"?"));
        Err(format!("has no layer, object, class or true property called \"{}\"{advice}", shortened(given)))
    }
}

fn folded(name: &str) -> String {
    normalized(name.trim()).to_lowercase()
}
