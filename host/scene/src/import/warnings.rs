//! What an import or an export changed or left out, with one warning for each kind of thing.

use enginebay_text::{grouped, shortened};

use crate::SceneError;

/// How many different cases a warning names.
const EXAMPLES: usize = 12;

#[derive(Default)]
pub struct Warnings(Vec<Warning>);

struct Warning {
    what: &'static str,
    count: u64,
    examples: Vec<String>,
    has_more: bool,
}

impl Warnings {
    /// `case` is the thing's name or, if `what` ends in ", in", that of its place. It may be empty.
    pub fn add(&mut self, what: &'static str, case: &str) {
        self.add_many(what, 1, case);
    }

    pub fn add_many(&mut self, what: &'static str, count: u64, case: &str) {
        if count == 0 {
            return;
        }
        let index = self.0.iter().position(|entry| entry.what == what).unwrap_or_else(|| {
            self.0.push(Warning { what, count: 0, examples: Vec::new(), has_more: false });
            self.0.len() - 1
        });
        let entry = &mut self.0[index];
        entry.count += count;
        if entry.has_more || case.is_empty() {
            return;
        }
        let case = shortened(case);
        if !entry.examples.contains(&case) {
            entry.has_more = entry.examples.len() == EXAMPLES;
            entry.examples.extend((!entry.has_more).then_some(case));
        }
    }

    pub fn into_lines(self, origin: &str) -> Vec<String> {
        let warning = |Warning { what, count, examples, has_more }| {
            let (phrase, lead) = what.strip_suffix(", in").map_or((what, ":"), |phrase| (phrase, ", in"));
            let mut text = phrase.to_owned();
            if count > examples.len().max(1) as u64 || lead != ":" {
                text += &format!(" ({})", grouped(count));
            }
            if !examples.is_empty() {
                let more = if has_more { " and more" } else { "" };
                text += &format!("{lead} \"{}\"{more}", examples.join("\", \""));
            }
            SceneError::of_file(origin, &text).to_string()
        };
        self.0.into_iter().map(warning).collect()
    }
}
