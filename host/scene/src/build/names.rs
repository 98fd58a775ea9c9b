//! The names of bodies and joints.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::error::{Built, Fault, require};
use crate::limits;
use crate::wording::{grouped, nearest, printable, shortened};

/// The most names that a misspelt one is compared with, which keeps the refusal of a huge scene quick.
const COMPARED_NAMES: usize = 200_000;

/// The things of one sort that have names.
pub struct Names<Id> {
    /// What messages call one of them.
    noun: &'static str,
    ids: HashMap<String, Id>,
}

impl<Id: Copy> Names<Id> {
    pub fn of<'n>(noun: &'static str, present: impl IntoIterator<Item = (&'n str, Id)>) -> Self {
        Names { noun, ids: present.into_iter().map(|(name, id)| (name.to_owned(), id)).collect() }
    }

    pub fn claim(&mut self, name: Option<String>, id: Id) -> Built {
        match name.map(|name| self.ids.entry(name)) {
            Some(Entry::Occupied(taken)) => {
                let problem = format!("duplicate name: an earlier entry is called \"{}\"", taken.key());
                return Err(Fault::new("name", problem));
            }
            Some(Entry::Vacant(free)) => _ = free.insert(id),
            None => {}
        }
        Ok(())
    }

    /// `advice` ends the message if no name is close.
    pub fn find(&self, name: &str, field: &str, advice: &str) -> Built<Id> {
        let name = printable(name);
        let known = self.ids.keys().map(String::as_str);
        self.ids
            .get(&name)
            .copied()
            .ok_or_else(|| Fault::new(field, unknown(self.noun, &name, known, advice)))
    }
}

/// Says that nothing has this name, and which of the known ones it may be a slip for.
pub fn unknown<'k>(noun: &str, name: &str, known: impl Iterator<Item = &'k str>, advice: &str) -> String {
    let meant = nearest(name, known.take(COMPARED_NAMES));
    let advice = meant.map_or(advice.into(), |meant| format!("; did you mean \"{meant}\"?"));
    format!("no {noun} is called \"{}\"{advice}", shortened(name))
}

/// A name as the world keeps it.
pub fn checked_name(name: &str) -> Built<String> {
    require(!name.is_empty(), "name", "is empty; leave it out instead")?;
    if name.chars().nth(limits::NAME_LENGTH).is_some() {
        let problem = format!("is longer than the limit of {} characters", grouped(limits::NAME_LENGTH));
        return Err(Fault::new("name", problem));
    }
    Ok(printable(name))
}
