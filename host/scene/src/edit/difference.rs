//! What differs between two versions of a scene, and putting one difference back.

use std::collections::BTreeSet;

use enginebay_text::{printable, shortened};
use serde_json::Value;

use super::splice::{Addition, Content};
use super::value::same;
use super::{Edited, Editor, EntryId, List, Matching, Path};
use crate::print;

/// One value, or one whole entry, that a later text has otherwise than an earlier one.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// In the later text; for an entry that was removed, in the earlier one.
    pub path: Path,
    /// The path as `--with` spells it.
    pub label: String,
    /// `None` if the earlier text omits it.
    pub before: Option<Value>,
    /// `None` if the later text omits it.
    pub after: Option<Value>,
}

impl Difference {
    /// Whether a whole entry was added or removed.
    pub fn is_entry(&self) -> bool {
        self.path.entry().is_some() && self.path.inner().is_empty()
    }

    /// In a few words: `1, was 0.6`, or `added`.
    pub fn summary(&self) -> String {
        match (self.is_entry(), &self.after) {
            (true, Some(_)) => "added".into(),
            (true, None) => "removed".into(),
            (false, after) => format!("{}, was {}", brief(after.as_ref()), brief(self.before.as_ref())),
        }
    }
}

pub(super) fn brief(value: Option<&Value>) -> String {
    value.map_or("default".into(), |value| printable(&shortened(&print::value(value, 0))))
}

/// Two versions of a scene side by side. Comments, layout and spelling make no difference.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Which entries are the same one.
    pub matching: Matching,
    /// The scene's own values first, and then by list.
    pub differences: Vec<Difference>,
}

impl Comparison {
    /// Reads only the entries whose text differs.
    pub fn new(earlier: &Editor, later: &Editor) -> Comparison {
        let (matching, mut differences) = (Matching::new(earlier, later), Vec::new());
        let mut note = |text: &Editor, path: Path, before: Option<&Value>, after: Option<&Value>| {
            let (label, before, after) = (printable(&text.spell(&path)), before.cloned(), after.cloned());
            differences.push(Difference { path, label, before, after });
        };
        let settings = [earlier, later].map(|it| &it.settings);
        compare(Path::scene(), Some(settings[0]), Some(settings[1]), &mut |at, a, b| note(later, at, a, b));
        for list in List::ALL {
            for old in earlier.entries(list).filter(|&old| matching.later(old).is_none()) {
                note(earlier, old.path(), earlier.get(&old.path()).as_ref(), None);
            }
            for new in later.entries(list) {
                let old = matching.earlier(new);
                if old.is_none_or(|old| earlier.entry_text(old) != later.entry_text(new)) {
                    let (before, after) =
                        (old.and_then(|old| earlier.get(&old.path())), later.get(&new.path()));
                    compare(new.path(), before.as_ref(), after.as_ref(), &mut |at, a, b| {
                        note(later, at, a, b)
                    });
                }
            }
        }
        Comparison { matching, differences }
    }

    /// The differences in the later text that are at a path, inside it or around it.
    pub fn touching<'c>(&'c self, path: &Path) -> impl Iterator<Item = &'c Difference> {
        let in_later = self.differences.iter().filter(|it| !it.is_entry() || it.after.is_some());
        in_later.filter(|it| it.path.starts_with(path) || path.starts_with(&it.path))
    }

    /// Gives the later text what the earlier one has at some of the differences, as it is spelt there.
    pub fn revert(&self, differences: &[&Difference], earlier: &Editor, later: &mut Editor) -> Edited {
        let (entries, values): (Vec<&Difference>, Vec<_>) = differences.iter().partition(|it| it.is_entry());
        values.into_iter().try_for_each(|it| self.revert_value(it, earlier, later))?;
        let chosen = |is_added| {
            entries.iter().filter(move |it| it.after.is_some() == is_added).filter_map(|it| it.path.entry())
        };
        let mut added: Vec<_> = chosen(true).collect();
        for list in List::ALL {
            let restore = |old: EntryId| {
                let above =
                    (0..old.index).rev().find_map(|index| self.matching.later(EntryId { index, list }));
                let content = Content::Text(earlier.entry_text(old).unwrap_or_default());
                Addition { place: above.map_or(0, |it| it.index + 1), key: None, content }
            };
            let mut restored: Vec<_> = chosen(false).filter(|it| it.list == list).map(restore).collect();
            restored.sort_by_key(|it| it.place);
            later.rearrange(list, &[], &restored)?;
            for entry in added.iter_mut().filter(|it| it.list == list) {
                entry.index += restored.partition_point(|it| it.place <= entry.index);
            }
        }
        if added.is_empty() { Ok(()) } else { later.remove_entries(&added) }
    }

    fn revert_value(
        &self,
        Difference { path, before, .. }: &Difference,
        earlier: &Editor,
        later: &mut Editor,
    ) -> Edited {
        if let (Some(entry), Some(Value::String(name))) = (path.entry(), before)
            && *path == entry.at("name")
        {
            return later.rename(entry, name);
        }
        let in_earlier = |path: &Path| match path.entry().and_then(|entry| self.matching.earlier(entry)) {
            Some(old) => path.moved_to(old),
            None => path.clone(),
        };
        later.set(path, before.as_ref().unwrap_or(&Value::Null))?;
        if let Some(written) =
            earlier.look(&in_earlier(path), |splices, span| splices.written(span).to_owned())
        {
            later.change(path, |splices, steps| {
                let (depth, span) = splices.deepest(steps);
                if depth == steps.len() {
                    splices.replace(span, Content::Text(&written));
                }
                Ok(())
            })?;
        }
        // The objects that were made only to hold it go too.
        let mut above = path.parent();
        while let Some(path) =
            above.filter(|it| !it.inner().is_empty() && earlier.get(&in_earlier(it)).is_none())
        {
            if later.get(&path).is_some_and(|it| it.as_object().is_some_and(|it| it.is_empty())) {
                later.remove(&path)?;
            }
            above = path.parent();
        }
        Ok(())
    }
}

/// Tells `note` of each least value that differs. A list of numbers, such as a point, is one value.
fn compare<'v>(
    path: Path,
    before: Option<&'v Value>,
    after: Option<&'v Value>,
    note: &mut impl FnMut(Path, Option<&Value>, Option<&Value>),
) {
    // Each value of an entry's `parts` and `joints` stands by itself, unlike those of a motor or a generator.
    let is_override = path.entry().is_some()
        && matches!(path.keys().collect::<Vec<_>>()[..], ["parts" | "joints"] | ["parts" | "joints", _]);
    let is_opened = |value: Option<&Value>| value.map_or(is_override, Value::is_object);
    match (before, after) {
        (Some(before), Some(after)) if same(before, after) => {}
        _ if is_opened(before) && is_opened(after) => {
            let keys = before.into_iter().chain(after).filter_map(Value::as_object).flat_map(|it| it.keys());
            for key in BTreeSet::from_iter(keys) {
                let field = |value: Option<&'v Value>| value?.get(key);
                compare(path.clone().key(key), field(before), field(after), note);
            }
        }
        (Some(Value::Array(before)), Some(Value::Array(after)))
            if before.len() == after.len() && before.iter().all(Value::is_object) =>
        {
            for (index, (before, after)) in before.iter().zip(after).enumerate() {
                compare(path.clone().index(index), Some(before), Some(after), note);
            }
        }
        _ => note(path, before, after),
    }
}
