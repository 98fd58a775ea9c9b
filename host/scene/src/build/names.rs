//! The names of bodies and joints.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Built, Fault, require};
use crate::limits;
use crate::wording::{grouped, nearest, printable, shortened};

/// The most names that a misspelt one is compared with, which keeps the refusal of a huge scene quick.
const COMPARED_NAMES: usize = 200_000;

/// The things of one sort that have names.
pub struct Names<Id> {
    /// What messages call one of them.
    noun: &'static str,
    ids: FxHashMap<String, Id>,
    claimed: usize,
    /// In the order of the alphabet, made when a family is first asked for.
    sorted: OnceCell<Vec<(String, Id)>>,
}

impl<Id: Copy> Names<Id> {
    pub fn of<'n>(noun: &'static str, present: impl IntoIterator<Item = (&'n str, Id)>) -> Self {
        Names {
            noun,
            ids: present.into_iter().map(|(name, id)| (name.to_owned(), id)).collect(),
            claimed: 0,
            sorted: OnceCell::new(),
        }
    }

    pub fn claim(&mut self, name: Option<String>, id: Id) -> Built {
        self.claimed += 1;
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

    /// How many things have been given to [`claim`](Self::claim), with a name or without.
    pub fn claimed(&self) -> usize {
        self.claimed
    }

    pub fn get(&self, name: &str) -> Option<Id> {
        self.ids.get(&*kept(name)).copied()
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
        let stem = format!("{}.", kept(name));
        let from_stem = sorted[sorted.partition_point(|(name, _)| *name < stem)..].iter();
        let family: Vec<_> =
            from_stem.map_while(|(name, id)| name.starts_with(&stem).then_some(*id)).collect();
        if family.is_empty() {
            let names = sorted
                .iter()
                .flat_map(|(name, _)| name.rsplit_once('.').map(|it| it.0).into_iter().chain([&**name]));
            return Err(Fault::new(field, unknown(self.noun, &kept(name), names, "")));
        }
        Ok(family)
    }

    /// `advice` ends the message if no name is close.
    pub fn find(&self, name: &str, field: &str, advice: &str) -> Built<Id> {
        let name = kept(name);
        let known = self.ids.keys().map(String::as_str);
        self.ids
            .get(&*name)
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

/// The name that a scene gives to something, as the world keeps it.
pub fn checked_name(name: &str) -> Built<String> {
    require(!name.is_empty(), "name", "is empty; leave it out instead")?;
    if name.chars().nth(limits::NAME_LENGTH).is_some() {
        let problem = format!("is longer than the limit of {} characters", grouped(limits::NAME_LENGTH));
        return Err(Fault::new("name", problem));
    }
    Ok(kept(name).into_owned())
}

/// A name as it is compared: an accented letter is the same whether it was typed as one character or as two.
pub fn kept(name: &str) -> Cow<'_, str> {
    let is_plain = name.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_plain { name.into() } else { printable(name).nfc().collect::<String>().into() }
}
