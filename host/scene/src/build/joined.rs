//! The lists of a scene and of the files that it includes, as if each were one list.

use enginebay_text::printable;
use serde_json::value::RawValue;

use crate::edit::List;
use crate::error::{Fault, Step};
use crate::{Json, SceneError, Units, json};

/// The entries of one file's lists, as text that is still to be parsed.
pub struct File<'e> {
    pub json: &'e Json<'e>,
    pub units: Units,
    /// In the order of [`List::ALL`].
    pub lists: [&'e [&'e RawValue]; 5],
}

/// The included files in their order, and last the scene's own.
pub struct Joined<'e> {
    files: Vec<File<'e>>,
    /// For each list, how many entries it has by the end of each file.
    ends: [Vec<usize>; 5],
}

impl<'e> Joined<'e> {
    pub fn new(files: Vec<File<'e>>) -> Joined<'e> {
        let ends = std::array::from_fn(|list| {
            let sum = |sum: &mut usize, file: &File| {
                *sum += file.lists[list].len();
                Some(*sum)
            };
            files.iter().scan(0, sum).collect()
        });
        Joined { files, ends }
    }

    pub fn own(&self) -> &File<'e> {
        self.files.last().expect("the scene's own file is among them")
    }

    pub fn len(&self, list: List) -> usize {
        self.ends[list as usize].last().copied().unwrap_or(0)
    }

    /// The places of the scene's own entries in a list.
    pub fn own_range(&self, list: List) -> std::ops::Range<usize> {
        self.len(list) - self.own().lists[list as usize].len()..self.len(list)
    }

    /// Each with the units of its file.
    pub fn entries(&self, list: List) -> impl Iterator<Item = (&'e RawValue, Units)> {
        (0..self.len(list)).map(move |index| {
            let (file, index) = self.locate(list, index);
            (file.lists[list as usize][index], file.units)
        })
    }

    /// Places a fault in the file that has its entry.
    pub fn report(&self, mut fault: Fault) -> SceneError {
        let [Step::Key(key), Step::Index(index), ..] = &mut fault.path[..] else {
            return self.own().json.report(fault);
        };
        let list = List::of(key).expect("it is one of a scene's lists");
        let (file, own_index) = self.locate(list, *index);
        *index = own_index;
        let mut error = file.json.report(fault);
        if let Some(name) = error.owner.as_ref().filter(|_| error.problem.starts_with("duplicate name"))
            && let Some(other) = self.file_with(list, name).filter(|&other| !std::ptr::eq(other, file))
        {
            error.problem += &format!(", in {}", printable(other.json.origin()));
        }
        error
    }

    /// The first that has an entry of this name.
    fn file_with(&self, list: List, name: &str) -> Option<&File<'e>> {
        let key = Step::Key("name".into());
        let has_it = |entry: &&RawValue| {
            json::member(entry.get(), &key).and_then(json::string).is_some_and(|it| it == name)
        };
        self.files.iter().find(|file| file.lists[list as usize].iter().any(has_it))
    }

    fn locate(&self, list: List, index: usize) -> (&File<'e>, usize) {
        let place = self.ends[list as usize].partition_point(|&end| end <= index);
        let file = &self.files[place];
        (file, index + file.lists[list as usize].len() - self.ends[list as usize][place])
    }
}
