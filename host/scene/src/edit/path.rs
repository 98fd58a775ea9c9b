//! Where a value is in a scene's text.

use std::fmt;

use crate::error::{Fault, Step};
use crate::verbatim;

/// One of a scene's lists of entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum List {
    /// `bodies`.
    Bodies,
    /// `joints`.
    Joints,
    /// `fluids`.
    Fluids,
    /// `emitters`.
    Emitters,
    /// `actions`.
    Actions,
}

impl List {
    /// In the order of their discriminants.
    pub const ALL: [List; 5] = [List::Bodies, List::Joints, List::Fluids, List::Emitters, List::Actions];

    /// Its key in a scene.
    pub fn key(self) -> &'static str {
        ["bodies", "joints", "fluids", "emitters", "actions"][self as usize]
    }

    /// What one of its entries is called.
    pub fn noun(self) -> &'static str {
        ["body", "joint", "fluid", "emitter", "action"][self as usize]
    }

    /// The path of the whole list.
    pub fn path(self) -> Path {
        Path::scene().key(self.key())
    }

    pub(crate) fn of(key: &str) -> Option<List> {
        List::ALL.into_iter().find(|list| list.key() == key)
    }
}

/// An entry, by its place in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    /// The list that holds it.
    pub list: List,
    /// From 0.
    pub index: usize,
}

impl EntryId {
    /// An entry of `bodies`.
    pub fn body(index: usize) -> EntryId {
        EntryId { list: List::Bodies, index }
    }

    /// An entry of `joints`.
    pub fn joint(index: usize) -> EntryId {
        EntryId { list: List::Joints, index }
    }

    /// The path of the whole entry.
    pub fn path(self) -> Path {
        self.list.path().index(self.index)
    }

    /// The path of one of its values. `keys` are joined by dots.
    pub fn at(self, keys: &str) -> Path {
        keys.split_terminator('.').fold(self.path(), Path::key)
    }
}

/// The keys and indices that lead from the whole scene to a value, which the text need not have.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub(super) Vec<Step>);

impl Path {
    /// The whole scene.
    pub fn scene() -> Path {
        Path::default()
    }

    /// One key further. The key may hold dots. Inside `data` and `counters`, it keeps its letter case.
    #[must_use]
    pub fn key(mut self, key: &str) -> Path {
        let is_own = self.split_at_verbatim().is_some();
        self.0.push(Step::Key(if is_own { key.into() } else { key.to_ascii_lowercase() }));
        self
    }

    /// One item of a list further.
    #[must_use]
    pub fn index(mut self, index: usize) -> Path {
        self.0.push(Step::Index(index));
        self
    }

    /// The entry that it leads to or into.
    pub fn entry(&self) -> Option<EntryId> {
        match &self.0[..] {
            [Step::Key(key), Step::Index(index), ..] => Some(EntryId { list: List::of(key)?, index: *index }),
            _ => None,
        }
    }

    /// Its keys, without those of the entry's list.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.inner().iter().filter_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None })
    }

    /// Whether it leads to the same value as `other`, or into it.
    pub fn starts_with(&self, other: &Path) -> bool {
        self.0.starts_with(&other.0)
    }

    /// The path of what holds its value.
    pub fn parent(&self) -> Option<Path> {
        self.0.split_last().map(|(_, steps)| Path(steps.to_vec()))
    }

    /// If it leads to `data` or `counters` or into them: their path, the steps inside, and whether keys there match
    /// in any letter case.
    pub(super) fn split_at_verbatim(&self) -> Option<(Path, &[Step], bool)> {
        let place = self.0.iter().position(|step| matches!(step, Step::Key(key) if verbatim::is_key(key)))?;
        let (outer, inner) = self.0.split_at(place + 1);
        Some((Path(outer.to_vec()), inner, outer[place] != Step::Key("data".into())))
    }

    /// The steps inside the entry, or else all.
    pub(super) fn inner(&self) -> &[Step] {
        &self.0[if self.entry().is_some() { 2 } else { 0 }..]
    }

    /// The same value of another entry.
    pub(super) fn moved_to(&self, entry: EntryId) -> Path {
        Path([&entry.path().0, self.inner()].concat())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Fault { path: self.0.clone(), problem: String::new() }.field())
    }
}
