//! Edits to a scene's text that keep its comments, its layout and the spelling of all that they do not change.
//!
//! ```
//! use enginebay_scene::edit::Editor;
//! let mut editor = Editor::new(r#"{ "bodies": [ { "name": "ball", "circle": 0.50 } /* mine */ ] }"#, "example")?;
//! editor.assign("ball.restitution", "0.8")?;
//! assert_eq!(editor.finish(), r#"{ "bodies": [ { "name": "ball", "circle": 0.50, "restitution": 0.8 } /* mine */ ] }"#);
//! # anyhow::Ok(())
//! ```
//!
//! Values are in the scene's own units. An [`Editor`] keeps its text well formed, but does not build it: parse the
//! result to learn whether it is a valid scene.

mod address;
mod difference;
mod matching;
mod merge;
mod path;
mod references;
mod splice;
mod value;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::OnceLock;

use serde_json::Value;

use crate::build::names::normalized;
use crate::error::Step;
use crate::json::{self, Json};
pub use crate::verbatim::{members as verbatim_members, verbatim, verbatim_text};
use crate::{SceneError, format, verbatim as kept};
pub use address::{motor_value, spring_value};
pub use difference::{Comparison, Difference};
pub use matching::Matching;
pub use merge::{Conflict, Side, merge};
pub use path::{EntryId, List, Path};
use splice::{Addition, Content, Splices, Style, indent_at};
pub use value::{TidyUnits, tidy};

/// What an edit gives.
pub type Edited<T = ()> = Result<T, SceneError>;

/// A scene's text while it is being changed. Reading or setting a value of an entry takes time in proportion to that
/// entry. Any other change takes it in proportion to the whole text.
#[derive(Clone, Debug)]
pub struct Editor {
    origin: String,
    style: Style,
    text: String,
    /// Where each entry is in `text`, by list.
    spans: [Vec<Range<usize>>; List::ALL.len()],
    /// The scene without its lists of entries.
    settings: Value,
    /// The entries that have changed since, each after the indent of its line.
    changed: BTreeMap<EntryId, String>,
    /// The index of each name, by list.
    names: [OnceLock<HashMap<String, usize>>; List::ALL.len()],
}

impl Editor {
    /// Fails unless the text is a JSON object. Messages call it `origin`.
    pub fn new(text: impl Into<String>, origin: &str) -> Edited<Editor> {
        let text = text.into();
        let (json, mut settings) = (format::read(&text, origin)?, serde_json::Map::new());
        let note = |key: Option<&str>, value: &str| {
            let key = key.and_then(json::string).unwrap_or_default().to_ascii_lowercase();
            settings.extend(List::of(&key).is_none().then(|| (key.clone(), kept::read_member(&key, value))));
            true
        };
        if !json.root().starts_with('{') || !json::members(json.root(), note) {
            let wrong =
                || SceneError::of_file(origin, r#"is no scene, which looks like { "bodies": [ ... ] }"#);
            return Err(json.syntax_error().unwrap_or_else(wrong));
        }
        let (style, spans, (changed, names)) = (Style::of(&text), spans(&json), Default::default());
        Ok(Editor {
            origin: origin.into(),
            style,
            text,
            spans,
            settings: value::normal(settings.into()),
            changed,
            names,
        })
    }

    /// The text with every change.
    pub fn finish(mut self) -> String {
        self.join();
        self.text
    }

    /// How many entries a list has.
    pub fn count(&self, list: List) -> usize {
        self.spans[list as usize].len()
    }

    /// Those of a list, in order.
    pub fn entries(&self, list: List) -> impl Iterator<Item = EntryId> + use<> {
        (0..self.count(list)).map(move |index| EntryId { list, index })
    }

    /// The entry with exactly this name.
    pub fn find(&self, list: List, name: &str) -> Option<EntryId> {
        self.names(list).get(&*normalized(name)).map(|&index| EntryId { list, index })
    }

    /// As the world has it.
    pub fn name(&self, entry: EntryId) -> Option<String> {
        Some(normalized(self.get(&entry.at("name"))?.as_str()?).into_owned())
    }

    /// A value as it is written, with its keys in lower case. `None` if the text omits it. `data`, `counters`
    /// and what lies inside them are [`verbatim`].
    pub fn get(&self, path: &Path) -> Option<Value> {
        if let Some((outer, inner, ignores_case)) = path.split_at_verbatim() {
            let found = |splices: &Splices, span| {
                kept::get(splices.standard(span), inner, ignores_case).map(verbatim)
            };
            return self.look(&outer, found)?.filter(|it| !it.is_null());
        }
        if matches!(path.0.first(), Some(Step::Key(key)) if List::of(key).is_none()) {
            let inner = path.0.iter().try_fold(&self.settings, |value, step| match step {
                Step::Key(key) => value.get(key),
                Step::Index(index) => value.get(index),
            });
            return inner.filter(|it| !it.is_null()).cloned();
        }
        self.look(path, |splices, span| value::read(splices.standard(span))).filter(|it| !it.is_null())
    }

    /// Gives a path a value, and makes the objects that lead to it. All that stays equal keeps its text, so the
    /// comments inside a list or an object stay. `null` removes the value.
    pub fn set(&mut self, path: &Path, value: &Value) -> Edited {
        let (path, value) = match path.split_at_verbatim() {
            Some((outer, inner, ignores_case)) => {
                let before = kept::text(&self.get(&outer).unwrap_or_default());
                let after = kept::with(&before, inner, &kept::text(value), ignores_case);
                (&outer.clone(), verbatim(&after.map_err(|problem| self.error(path, &problem))?))
            }
            None => (path, value::normal(value.clone())),
        };
        if value.is_null() {
            return self.remove(path);
        }
        self.change(path, |splices, steps| {
            let (depth, span) = splices.deepest(steps);
            let Some((step, deeper)) = steps[depth..].split_first() else {
                splices.update(span, &value);
                return Ok(());
            };
            let wrap = |value, step: &Step| match step {
                Step::Key(key) => Ok(Value::Object([(key.clone(), value)].into_iter().collect())),
                Step::Index(0) => Ok(Value::Array(vec![value])),
                Step::Index(_) => {
                    Err("is an item of a list that the scene omits; give the whole list".to_owned())
                }
            };
            let value = deeper.iter().rev().try_fold(value, wrap)?;
            let content = Content::Value(&value);
            let addition = match (splices.standard(span.clone()).as_bytes()[0], step) {
                (b'{', Step::Key(key)) => {
                    Addition { place: splices.place_for(span.clone(), key), key: Some(key), content }
                }
                (b'[', Step::Index(index)) => match splices.count(span.clone()) {
                    place if place == *index => Addition { place, key: None, content },
                    count => return Err(format!("is past the end of its list, which has {count}")),
                },
                (b'n', _) => {
                    splices.replace(span, Content::Value(&wrap(value.clone(), step)?));
                    return Ok(());
                }
                _ => return Err("lies inside a value that has no such part".into()),
            };
            splices.rearrange(span, &[], &[addition]);
            Ok(())
        })
    }

    /// Removes a key, or an item of a list, if the text has it. See also [`remove_entries`](Self::remove_entries).
    pub fn remove(&mut self, path: &Path) -> Edited {
        if path.split_at_verbatim().is_some_and(|(_, inner, _)| !inner.is_empty()) {
            return self.set(path, &Value::Null);
        }
        if let Some(entry) = path.entry().filter(|_| path.inner().is_empty()) {
            return self.rearrange(
                entry.list,
                &Vec::from_iter(self.entry_text(entry).map(|_| entry.index)),
                &[],
            );
        }
        self.change(path, |splices, steps| {
            let (last, above) = steps.split_last().ok_or("cannot be removed")?;
            if splices.deepest(steps).0 == steps.len() {
                let container = splices.deepest(above).1;
                let place = splices.place(container.clone(), last);
                splices.rearrange(container, place.as_slice(), &[]);
            }
            Ok(())
        })
    }

    /// Adds an entry at the end of a list.
    pub fn add(&mut self, list: List, entry: &Value) -> Edited<EntryId> {
        self.add_all(list, std::slice::from_ref(entry)).map(|added| added[0])
    }

    /// Adds entries at the end of a list.
    pub fn add_all(&mut self, list: List, entries: &[Value]) -> Edited<Vec<EntryId>> {
        let place = self.count(list);
        let added = entries.iter().map(|entry| Addition { place, key: None, content: Content::Value(entry) });
        self.rearrange(list, &[], &Vec::from_iter(added))?;
        Ok(self.entries(list).skip(place).collect())
    }

    fn rearrange(&mut self, list: List, removed: &[usize], added: &[Addition]) -> Edited {
        if removed.is_empty() && added.is_empty() {
            return Ok(());
        }
        if self.count(list) == 0 {
            self.set(&list.path(), &Value::Array(Vec::new()))?;
        }
        self.change(&list.path(), |splices, steps| {
            splices.rearrange(splices.deepest(steps).1, removed, added);
            Ok(())
        })
    }

    /// An entry as it is written now.
    fn entry_text(&self, entry: EntryId) -> Option<&str> {
        let span = self.spans[entry.list as usize].get(entry.index)?;
        Some(self.changed.get(&entry).map_or(&self.text[span.clone()], |text| text.trim_start()))
    }

    /// Looks at the value at a path, in the least text that holds it.
    fn look<T>(&self, path: &Path, look: impl FnOnce(&Splices, Range<usize>) -> T) -> Option<T> {
        let joined;
        let text = match path.entry() {
            Some(entry) => self.entry_text(entry)?,
            None if self.changed.is_empty()
                || path.keys().next().is_some_and(|key| List::of(key).is_none()) =>
            {
                &self.text
            }
            None => {
                joined = self.clone().finish();
                &joined
            }
        };
        let splices = Splices::new(text, &self.style);
        let (depth, span) = splices.deepest(path.inner());
        (depth == path.inner().len()).then(|| look(&splices, span))
    }

    /// Lets `plan` change the least text that holds a path. It gets the steps from there.
    fn change(
        &mut self,
        path: &Path,
        plan: impl FnOnce(&mut Splices, &[Step]) -> Result<(), String>,
    ) -> Edited {
        let entry = path.entry().filter(|entry| entry.index < self.count(entry.list));
        let Some(entry) = entry else {
            self.join();
            let mut splices = Splices::new(&self.text, &self.style);
            plan(&mut splices, &path.0).map_err(|problem| self.error(path, &problem))?;
            let text = splices.finish();
            *self = Editor { style: self.style.clone(), ..Editor::new(text, &self.origin)? };
            return Ok(());
        };
        let indent = indent_at(&self.text, self.spans[entry.list as usize][entry.index].start);
        let text = [indent, self.entry_text(entry).unwrap_or_default()].concat();
        let mut splices = Splices::new(&text, &self.style);
        plan(&mut splices, path.inner()).map_err(|problem| self.error(path, &problem))?;
        let text = splices.finish();
        Json::new(&text, &self.origin)?;

        let may_rename = path.keys().next().is_none_or(|key| key == "name");
        let before = may_rename.then(|| self.name(entry)).flatten();
        self.changed.insert(entry, text);
        let after = may_rename.then(|| self.name(entry)).flatten();
        if let Some(names) = self.names[entry.list as usize].get_mut() {
            before.into_iter().for_each(|name| _ = names.remove(&name));
            names.extend(after.map(|name| (name, entry.index)));
        }
        Ok(())
    }

    /// Puts the changed entries into the text, which outdates the spans.
    fn join(&mut self) {
        let span = |entry: &EntryId| self.spans[entry.list as usize][entry.index].clone();
        let mut changed: Vec<_> = self.changed.iter().map(|(entry, text)| (span(entry), text)).collect();
        if changed.is_empty() {
            return;
        }
        changed.sort_by_key(|(span, _)| span.start);
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for (span, new) in changed {
            text += &self.text[done..span.start];
            text += new.trim_start();
            done = span.end;
        }
        self.text = text + &self.text[done..];
        self.changed.clear();
        self.spans = Json::new(&self.text, "").map(|json| spans(&json)).unwrap_or_default();
    }

    fn names(&self, list: List) -> &HashMap<String, usize> {
        self.names[list as usize]
            .get_or_init(|| self.entries(list).filter_map(|it| Some((self.name(it)?, it.index))).collect())
    }

    fn error(&self, path: &Path, problem: &str) -> SceneError {
        let owner = path.entry().and_then(|entry| self.name(entry));
        SceneError { field: path.to_string(), owner, ..SceneError::of_file(&self.origin, problem) }
    }
}

fn spans(json: &Json) -> [Vec<Range<usize>>; List::ALL.len()] {
    List::ALL.map(|list| {
        let mut spans = Vec::new();
        if let Some(entries) = json.field(list.key()).filter(|it| it.starts_with('[')) {
            json::members(entries, |_, entry| {
                spans.push(json.span(entry));
                true
            });
        }
        spans
    })
}
