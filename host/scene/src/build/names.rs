//! The names of bodies and joints.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::ops::Range;

use enginebay_text::{grouped, nearest, printable, shortened};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Built, Fault, require};
use crate::limits;

/// The most pairs of letters that are compared in search of a suggestion, which keeps the refusal of a huge scene
/// quick. It is enough for about 100,000 ordinary names.
const COMPARED_LETTERS: usize = 10_000_000;

/// The names of the bodies, of the joints or of the emitters. The names share one text: a million strings of their own would take
/// longer to make and to free than their bodies do.
pub struct Names<Id> {
    /// What messages call one of them.
    noun: &'static str,
    text: String,
    /// In the order in which they were claimed, each with its part of `text`.
    entries: Vec<(Range<u32>, Id)>,
    /// Indices of `entries`, each with its name's hash, so that growing reads no name.
    indices: HashTable<(u32, u32)>,
    claimed: usize,
    /// Indices in the order of the alphabet, made when a name is first used as a prefix.
    sorted: OnceCell<Vec<u32>>,
}

impl<Id: Copy> Names<Id> {
    /// Of those `present` that share a name, as an emitter's spawns do, the first has it.
    pub fn of<'n>(noun: &'static str, present: impl IntoIterator<Item = (&'n str, Id)>) -> Self {
        let (text, entries, indices, claimed, sorted) = Default::default();
        let mut names = Names { noun, text, entries, indices, claimed, sorted };
        present.into_iter().for_each(|(name, id)| _ = names.insert(name, id));
        names
    }

    /// `name` is one that has been [checked](checked_name).
    pub fn claim(&mut self, name: Option<&str>, id: Id) -> Built {
        self.claimed += 1;
        match name {
            Some(name) if !self.insert(name, id) => {
                Err(Fault::new("name", format!("duplicate name: an earlier entry is called \"{name}\"")))
            }
            _ => Ok(()),
        }
    }

    /// How many things have been given to [`claim`](Self::claim), with a name or without.
    pub fn claimed(&self) -> usize {
        self.claimed
    }

    pub fn get(&self, name: &str) -> Option<Id> {
        let name = normalized(name);
        self.index(&name, hash(&name)).map(|index| self.id(index))
    }

    /// The one with this name, or else all whose names go on from it after a dot.
    pub fn matching(&self, name: &str, field: &str) -> Built<Vec<Id>> {
        if let Some(id) = self.get(name) {
            return Ok(vec![id]);
        }
        let matching: Vec<_> = self.members(name).collect();
        if matching.is_empty() { Err(self.unknown_group(name, field, "")) } else { Ok(matching) }
    }

    /// Whether any name goes on from this one after a dot.
    pub fn has_members(&self, name: &str) -> bool {
        self.members(name).next().is_some()
    }

    /// The fault of a name that stands neither for one thing nor for several.
    pub fn unknown_group(&self, name: &str, field: &str, advice: &str) -> Fault {
        let names =
            self.all().flat_map(|name| name.rsplit_once('.').map(|it| it.0).into_iter().chain([name]));
        Fault::new(field, unknown(self.noun, &normalized(name), names, advice))
    }

    /// Those whose names go on from this one after a dot, or with a star at its end, start with the rest.
    fn members(&self, name: &str) -> impl Iterator<Item = Id> {
        let sorted = self.sorted.get_or_init(|| {
            let mut all: Vec<_> = (0..self.entries.len() as u32).collect();
            all.sort_by_key(|&index| self.name(index));
            all
        });
        let name = normalized(name);
        let stem = name.strip_suffix('*').map_or_else(|| format!("{name}."), str::to_owned);
        let from_stem = &sorted[sorted.partition_point(|&index| self.name(index) < &*stem)..];
        let members = from_stem.iter().take_while(move |&&index| self.name(index).starts_with(&stem));
        members.map(|&index| self.id(index))
    }

    /// `advice` ends the message if no name is close.
    pub fn find(&self, name: &str, field: &str, advice: &str) -> Built<Id> {
        self.get(name)
            .ok_or_else(|| Fault::new(field, unknown(self.noun, &normalized(name), self.all(), advice)))
    }

    /// Returns whether the name was free.
    fn insert(&mut self, name: &str, id: Id) -> bool {
        let hash = hash(name);
        let is_free = self.index(name, hash).is_none();
        if is_free {
            let (start, index) = (self.text.len() as u32, self.entries.len() as u32);
            self.text.push_str(name);
            self.entries.push((start..self.text.len() as u32, id));
            self.indices.insert_unique(widened(hash), (index, hash), |&(_, hash)| widened(hash));
            self.sorted.take();
        }
        is_free
    }

    fn index(&self, name: &str, hash: u32) -> Option<u32> {
        let found = self.indices.find(widened(hash), |&(index, its)| its == hash && self.name(index) == name);
        found.map(|&(index, _)| index)
    }

    fn name(&self, index: u32) -> &str {
        let Range { start, end } = self.entries[index as usize].0;
        &self.text[start as usize..end as usize]
    }

    fn id(&self, index: u32) -> Id {
        self.entries[index as usize].1
    }

    fn all(&self) -> impl Iterator<Item = &str> {
        (0..self.entries.len() as u32).map(|index| self.name(index))
    }
}

fn hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// The table takes a hash's lowest bits and its highest.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Says that nothing has this name, and which of the known ones it may be a typo of.
pub fn unknown<'k>(noun: &str, name: &str, known: impl Iterator<Item = &'k str>, advice: &str) -> String {
    let (name, mut compared) = (shortened(name), 0);
    let affordable = known.take_while(|known| {
        compared += (known.len() + 1) * (name.len() + 1);
        compared <= COMPARED_LETTERS
    });
    let meant = nearest(&name, affordable);
    let advice = meant.map_or(advice.into(), |meant| format!("; did you mean \"{meant}\"?"));
    format!("no {noun} is called \"{name}\"{advice}")
}

/// The name that a scene gives to something, as the world keeps it.
pub fn checked_name(name: &str) -> Built<String> {
    require(!name.is_empty(), "name", "is empty; leave it out instead")?;
    if name.chars().nth(limits::NAME_LENGTH).is_some() {
        let problem = format!("is longer than the limit of {} characters", grouped(limits::NAME_LENGTH));
        return Err(Fault::new("name", problem));
    }
    Ok(normalized(name).into_owned())
}

/// A name as it is compared: an accented letter is the same whether it was typed as one character or as two.
pub fn normalized(name: &str) -> Cow<'_, str> {
    let is_plain = name.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_plain { name.into() } else { printable(name).nfc().collect::<String>().into() }
}
