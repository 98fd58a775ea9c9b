//! Renaming and removing entries, together with all that names them.

use std::collections::BTreeSet;

use enginebay_world::quantity::{Expectation, renamed};
use serde_json::{Map, Value};

use super::{Edited, Editor, EntryId, List, Path};
use crate::build::names::{checked_name, normalized};

/// What a name in some field may be that of.
#[derive(Clone, Copy, PartialEq)]
enum Named {
    Body,
    Joint,
    Emitter,
    BodyOrEmitter,
    /// A counter of bodies.
    Counter,
    /// In an expectation or a condition.
    Any,
}

/// The names that take the place of one, or `None` if it stays. It is told whether the field takes a list, in which a
/// name also stands for all that go on from it after a dot.
type Rewrite<'r> = &'r dyn Fn(Named, &str, bool) -> Option<Vec<String>>;

/// Each effect that names something: its key, the key of the names inside it, and what they name.
const EFFECTS: [(&str, Option<&str>, Named); 14] = [
    ("explode", Some("body"), Named::Body),
    ("set", Some("body"), Named::Body),
    ("add", Some("body"), Named::Body),
    ("push", Some("body"), Named::Body),
    ("move", Some("body"), Named::Body),
    ("spawn", Some("emitter"), Named::Emitter),
    ("walk", Some("body"), Named::Body),
    ("jump", None, Named::Body),
    ("drop", None, Named::Body),
    ("remove", None, Named::Body),
    ("motor", Some("joint"), Named::Joint),
    ("target", Some("joint"), Named::Joint),
    ("belt", Some("body"), Named::Body),
    ("release", None, Named::Joint),
];

impl Editor {
    /// A name that no entry of the list has: the stem, or else that with a number in place of any at its end.
    pub fn free_name(&self, list: List, stem: &str) -> String {
        let bare = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{bare}{number}")));
        names.find(|name| self.holder(list, name).is_none()).unwrap_or_default()
    }

    /// Gives an entry a name, here and wherever the scene refers to it or to its parts.
    pub fn rename(&mut self, entry: EntryId, name: &str) -> Edited {
        let field = entry.at("name");
        let new = checked_name(name).map_err(|fault| self.error(&field, &fault.problem))?;
        if self.holder(entry.list, &new).is_some_and(|holder| holder != entry) {
            return Err(self.error(&field, &format!("another entry is called \"{new}\" already")));
        }
        if let Some(old) = self.name(entry).filter(|old| *old != new) {
            let before = self.clone();
            self.rewrite(&|named, name, is_list| match before.owner(named, name) {
                Some(owner) => (owner == entry).then(|| vec![[&new, &name[old.len()..]].concat()]),
                None if is_list
                    && !is_under(&new, name)
                    && !name
                        .strip_suffix('*')
                        .is_some_and(|it| named != Named::Any && new.starts_with(it)) =>
                {
                    let members = before.members(named, name);
                    let others = (members.len() > 1).then(|| name.to_owned());
                    members.contains(&entry).then(|| others.into_iter().chain([new.clone()]).collect())
                }
                None => None,
            })?;
        }
        self.set(&field, &new.into())
    }

    /// Removes entries, and whatever cannot be without them: a body's joints and their gears, the emitters that it carries, and the
    /// effects, actions and expectations that name any of those. Later entries move down in their lists.
    pub fn remove_entries(&mut self, entries: &[EntryId]) -> Edited {
        let mut gone: BTreeSet<_> =
            entries.iter().copied().filter(|it| it.index < self.count(it.list)).collect();
        let before = self.clone();
        loop {
            let is_gone = |named, name: &str, is_list: bool| match before.owner(named, name) {
                Some(owner) => gone.contains(&owner),
                None if named == Named::Counter => !before.may_keep_counter(name, &gone),
                None if is_list => {
                    let members = before.members(named, name);
                    !members.is_empty() && members.iter().all(|it| gone.contains(it))
                }
                None => false,
            };
            let broken =
                self.rewrite(&|named, name, is_list| is_gone(named, name, is_list).then(Vec::new))?;
            let count = gone.len();
            gone.extend(broken);
            if gone.len() == count {
                break;
            }
        }
        List::ALL.into_iter().try_for_each(|list| {
            let removed: Vec<_> = gone.iter().filter(|it| it.list == list).map(|it| it.index).collect();
            self.rearrange(list, &removed, &[])
        })
    }

    /// Whether a body may have a counter once some entries are gone.
    fn may_keep_counter(&self, name: &str, gone: &BTreeSet<EntryId>) -> bool {
        let name = name.to_lowercase();
        let mut entries = self.entries(List::Bodies).chain(self.entries(List::Emitters));
        let mentions = |entry| self.entry_text(entry).is_some_and(|text| text.to_lowercase().contains(&name));
        self.get(&Path::scene().key("include")).is_some()
            || entries.any(|entry| !gone.contains(&entry) && mentions(entry))
    }

    /// The entry that has a name, among those that may not share it with an entry of this list.
    fn holder(&self, list: List, name: &str) -> Option<EntryId> {
        match list {
            List::Bodies | List::Emitters => {
                self.find(List::Bodies, name).or(self.find(List::Emitters, name))
            }
            _ => self.find(list, name),
        }
    }

    /// The entry that makes the body with this name.
    pub(super) fn body_entry(&self, name: &str) -> Option<EntryId> {
        self.owner(Named::Body, &normalized(name))
    }

    /// The entry that makes what a name refers to.
    fn owner(&self, named: Named, name: &str) -> Option<EntryId> {
        let own = match named {
            Named::Body => self.find(List::Bodies, name),
            Named::Joint => self.find(List::Joints, name),
            Named::Emitter => return self.find(List::Emitters, name),
            Named::Counter => return None,
            Named::BodyOrEmitter => self.holder(List::Bodies, name),
            Named::Any => self.holder(List::Bodies, name).or(self.find(List::Joints, name)),
        };
        let stems = [name].into_iter().chain(name.rmatch_indices('.').map(|(dot, _)| &name[..dot]));
        let mut entries = stems.filter_map(|stem| self.holder(List::Bodies, stem));
        let takes_spawns = matches!(named, Named::BodyOrEmitter | Named::Any);
        own.or_else(|| {
            entries.find(|&it| if it.list == List::Emitters { takes_spawns } else { self.is_generator(it) })
        })
    }

    /// The entries whose names go on from a stem.
    fn members(&self, named: Named, stem: &str) -> Vec<EntryId> {
        let lists: &[List] = match named {
            Named::Joint => &[List::Joints],
            Named::BodyOrEmitter => &[List::Bodies, List::Emitters],
            Named::Any => &[List::Bodies, List::Joints, List::Emitters],
            _ => &[List::Bodies],
        };
        let prefix = stem.strip_suffix('*');
        let is_member = |name: &str| prefix.map_or(is_under(name, stem), |prefix| name.starts_with(prefix));
        let members = |&list| {
            self.names(list)
                .iter()
                .filter(|(name, _)| is_member(name))
                .map(move |(_, &index)| EntryId { list, index })
        };
        lists.iter().flat_map(members).collect()
    }

    /// Rewrites every reference. Returns the entries that have lost one that they need, which it leaves as they were.
    fn rewrite(&mut self, rewrite: Rewrite) -> Edited<Vec<EntryId>> {
        let mut broken = Vec::new();
        for entry in List::ALL.into_iter().flat_map(|list| self.entries(list)).collect::<Vec<_>>() {
            // Few bodies name another, and a large scene is mostly bodies.
            let text = self.entry_text(entry).unwrap_or_default();
            if entry.list == List::Bodies
                && !["\"a\"", "\"b\"", "\"A\"", "\"B\""].iter().any(|key| text.contains(key))
            {
                continue;
            }
            let Some(Value::Object(before)) = self.get(&entry.path()) else { continue };
            let mut after = before.clone();
            if !rewrite_entry(entry.list, &mut after, rewrite) {
                broken.push(entry);
            } else if after != before {
                self.set(&entry.path(), &after.into())?;
            }
        }
        let chunks = Path::scene().key("chunks");
        if let Some(Value::Object(mut fields)) = self.get(&chunks) {
            rewrite_field(&mut fields, "focus", (Named::Body, false), rewrite);
            self.set(&chunks, &fields.into())?;
        }
        let camera = Path::scene().key("camera");
        if let Some(Value::Object(mut fields)) = self.get(&camera) {
            let is_whole = rewrite_field(&mut fields, "follow", (Named::Body, false), rewrite) || {
                fields.remove("offset");
                fields.contains_key("center") && fields.contains_key("size")
            };
            self.set(&camera, &if is_whole { fields.into() } else { Value::Null })?;
        }
        let expect = Path::scene().key("expect");
        if let Some(Value::Array(lines)) = self.get(&expect) {
            self.set(
                &expect,
                &lines.into_iter().filter_map(|line| rewrite_expectation(line, rewrite)).collect(),
            )?;
        }
        Ok(broken)
    }
}

/// `None` if it names something that is gone.
fn rewrite_expectation(line: Value, rewrite: Rewrite) -> Option<Value> {
    let Some(expectation) = line.as_str().and_then(|line| line.parse::<Expectation>().ok()) else {
        return Some(line);
    };
    let mut line = line.as_str()?.to_owned();
    for name in BTreeSet::from_iter(expectation.names()) {
        match rewrite(Named::Any, &normalized(&name), true).as_deref() {
            Some([]) => return None,
            Some([new]) => {
                let [old, new] = [&name, new].map(|it| it.trim_end_matches(['*', '.']));
                line = renamed(&line, old, new).unwrap_or(line);
            }
            _ => {}
        }
    }
    Some(line.into())
}

/// Returns whether the entry still has all that it needs.
fn rewrite_entry(list: List, entry: &mut Map<String, Value>, rewrite: Rewrite) -> bool {
    let ends = |fields: &mut Map<String, Value>, named| {
        rewrite_field(fields, "a", (named, false), rewrite)
            & rewrite_field(fields, "b", (named, false), rewrite)
    };
    match list {
        List::Bodies => {
            // A rope stays when the body at its end goes.
            let spans = entry.iter_mut().filter(|(key, _)| matches!(key.as_str(), "rope" | "bridge"));
            spans.filter_map(|(_, span)| span.as_object_mut()).for_each(|span| _ = ends(span, Named::Body));
            true
        }
        List::Joints => {
            let count =
                |entry: &Map<String, Value>| entry.get("joints").and_then(Value::as_array).map(Vec::len);
            let geared = count(entry);
            rewrite_field(entry, "joints", (Named::Joint, false), rewrite);
            ends(entry, Named::Body) && count(entry) == geared
        }
        List::Fluids => true,
        List::Emitters => rewrite_field(entry, "on", (Named::Body, false), rewrite),
        List::Actions => {
            if let Some(Value::Array(listed)) = entry.get_mut("do") {
                listed.retain_mut(|it| it.as_object_mut().is_none_or(|it| rewrite_effects(it, rewrite)));
                if listed.is_empty() {
                    entry.remove("do");
                }
            }
            let mut is_whole = rewrite_effects(entry, rewrite);
            for key in ["a", "b"] {
                let kind = (Named::BodyOrEmitter, true);
                is_whole &= match entry.get_mut(key) {
                    Some(Value::Object(choice)) => rewrite_field(choice, "body", kind, rewrite),
                    _ => rewrite_field(entry, key, kind, rewrite),
                };
            }
            for key in ["when", "when_each", "while", "if"] {
                if let Some(line) = entry.get_mut(key) {
                    is_whole &= rewrite_expectation(line.clone(), rewrite).map(|new| *line = new).is_some();
                }
            }
            is_whole
        }
    }
}

/// Returns whether any effect is left.
fn rewrite_effects(effects: &mut Map<String, Value>, rewrite: Rewrite) -> bool {
    for (key, inner, named) in EFFECTS {
        let kind = (named, named != Named::Emitter);
        let is_left = match (inner, effects.get_mut(key)) {
            (Some(inner), Some(Value::Object(effect))) => {
                let is_of_bodies = effect.contains_key("body");
                rewrite_field(effect, inner, kind, rewrite)
                    & rewrite_field(effect, "at", (Named::Body, false), rewrite)
                    & (!is_of_bodies || rewrite_field(effect, "counter", (Named::Counter, false), rewrite))
            }
            _ => rewrite_field(effects, key, kind, rewrite),
        };
        if !is_left {
            effects.remove(key);
        }
    }
    EFFECTS.map(|(key, ..)| key).iter().chain(&["gravity", "do"]).any(|&key| effects.contains_key(key))
}

/// Rewrites a name or a list of names. If none is left, it removes the key and returns false.
fn rewrite_field(
    fields: &mut Map<String, Value>,
    key: &str,
    (named, is_list): (Named, bool),
    rewrite: Rewrite,
) -> bool {
    let Some(value) = fields.get_mut(key) else { return true };
    let each = |old: &Value| match old.as_str().and_then(|name| rewrite(named, &normalized(name), is_list)) {
        Some(new) => new.into_iter().map(Value::from).collect(),
        None => vec![old.clone()],
    };
    let names: Vec<_> =
        value.as_array().map_or_else(|| each(value), |all| all.iter().flat_map(each).collect());
    match &names[..] {
        [] => return fields.remove(key).is_none(),
        [only] if !value.is_array() => *value = only.clone(),
        _ => *value = names.into(),
    }
    true
}

fn is_under(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| rest.starts_with('.'))
}
