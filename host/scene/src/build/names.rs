//! The names of bodies and joints.

use std::cell::OnceCell;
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
    /// In the order of the alphabet, made when a family is first asked for.
    sorted: OnceCell<Vec<(String, Id)>>,
}

impl<Id: Copy> Names<Id> {
    pub fn of<'n>(noun: &'static str, present: impl IntoIterator<Item = (&'n str, Id)>) -> Self {
        Names {
            noun,
            ids: present.into_iter().map(|(name, id)| (name.to_owned(), id)).collect(),
            sorted: OnceCell::new(),
        }
    }

    pub fn claim(&mut self, name: Option<String>, id: Id) -> Built {
        self.sorted.take();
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

    pub fn get(&self, name: &str) -> Option<Id> {
        self.ids.get(&printable(name)).copied()
    }

    /// The one with this name, or else all whose names go on from it after a dot.
    pub fn family(&self, name: &str, field: &str) -> Built<Vec<Id>> {
        if let Some(id) = self.get(name) {
            return Ok(vec![id]);
        }
        let sorted = self.sorted.get_or_init(|| {
            let mut all: Vec<_> = self.ids.iter().map(|(name, &id)| (name.clone(), id)).collect();
            all.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            all
        });
        let stem = printable(name) + ".";
        let from_stem = sorted[sorted.partition_point(|(name, _)| *name < stem)..].iter();
        let family: Vec<_> =
            from_stem.map_while(|(name, id)| name.starts_with(&stem).then_some(*id)).collect();
        if family.is_empty() {
            let names = sorted
                .iter()
                .flat_map(|(name, _)| name.rsplit_once('.').map(|it| it.0).into_iter().chain([&**name]));
            return Err(Fault::new(field, unknown(self.noun, &printable(name), names, "")));
        }
        Ok(family)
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
