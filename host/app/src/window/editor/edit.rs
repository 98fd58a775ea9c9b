//! One change to the scene's text, which is one step to undo.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use enginebay_scene::Origin;
use enginebay_scene::edit::{Editor as Text, EntryId, List, Path};
use enginebay_world::{Body, Joint};
use serde_json::Value;

use super::entry;
use super::model::Model;

#[derive(Clone, Debug, PartialEq)]
enum Step {
    /// Null removes the value.
    Set(Path, Value),
    /// The same with a value as it was typed.
    Assign(Path, String),
    Add(List, Vec<Value>),
    /// With all that needs them.
    Remove(Vec<EntryId>),
    Rename(EntryId, String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// What Undo calls it.
    pub name: String,
    steps: Vec<Step>,
    /// What is selected afterwards, if that changes.
    pub selection: Option<Vec<EntryId>>,
}

impl Edit {
    pub fn new(name: impl Into<String>) -> Edit {
        Edit { name: name.into(), steps: Vec::new(), selection: None }
    }

    /// Null removes the value. Of an object or a list, only the members that differ are written.
    pub fn set(&mut self, path: Path, value: Value) {
        self.steps.push(Step::Set(path, value));
    }

    pub fn assign(&mut self, path: Path, typed: &str) {
        self.steps.push(Step::Assign(path, typed.into()));
    }

    /// Returns the ids that the entries get, unless this edit also removes some or adds to the list again.
    pub fn add(&mut self, model: &Model, list: List, entries: Vec<Value>) -> Vec<EntryId> {
        let first = model.entries(list).len();
        let ids = (first..first + entries.len()).map(|index| EntryId { list, index }).collect();
        self.steps.push(Step::Add(list, entries));
        ids
    }

    pub fn remove(&mut self, entries: Vec<EntryId>) {
        self.steps.push(Step::Remove(entries));
    }

    pub fn removes_entries(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Remove(_)))
    }

    pub fn rename(&mut self, entry: EntryId, name: &str) {
        self.steps.push(Step::Rename(entry, name.into()));
    }

    pub fn apply(&self, text: &mut Text) -> Result<()> {
        for step in &self.steps {
            match step {
                Step::Set(path, value) => text.set(path, value)?,
                Step::Assign(path, typed) => text.assign_at(path, typed)?,
                Step::Add(list, entries) => _ = text.add_all(*list, entries)?,
                Step::Remove(entries) => text.remove_entries(entries)?,
                Step::Rename(entry, name) => text.rename(*entry, name)?,
            }
        }
        Ok(())
    }
}

/// Finds names that nothing in the scene has, nor in the files that it includes.
pub struct Namer<'m> {
    model: &'m Model,
    /// Whole names, and what they have before each dot.
    taken: HashSet<String>,
    /// The last number that was tried after each stem.
    counts: HashMap<String, usize>,
    given: HashMap<EntryId, String>,
}

impl<'m> Namer<'m> {
    pub fn new(model: &'m Model) -> Namer<'m> {
        let world = &model.scene.world;
        let emitters = model.entries(List::Emitters).iter().filter_map(|it| it["name"].as_str());
        let names = world.bodies().filter_map(Body::name).chain(world.joints().filter_map(|it| it.name()));
        let mut taken = HashSet::new();
        for name in names.chain(emitters) {
            for end in name.match_indices('.').map(|(end, _)| end).chain([name.len()]) {
                if !taken.contains(&name[..end]) {
                    taken.insert(name[..end].to_owned());
                }
            }
        }
        Namer { model, taken, counts: HashMap::new(), given: HashMap::new() }
    }

    /// `box`, then `box2` and so on.
    pub fn fresh(&mut self, like: &str) -> String {
        let stem = like.trim_end_matches(|c: char| c.is_ascii_digit());
        if self.taken.insert(like.into()) {
            return like.into();
        }
        let count = self.counts.entry(stem.into()).or_insert(1);
        loop {
            *count += 1;
            let name = format!("{stem}{count}");
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    /// An entry's name. If it has none, the edit gives it one.
    pub fn of_entry(&mut self, id: EntryId, edit: &mut Edit) -> String {
        let written = self.model.entry(id);
        if let Some(name) = written["name"].as_str().or(self.given.get(&id).map(String::as_str)) {
            return name.into();
        }
        let name = self.fresh(&entry::noun(written));
        edit.set(id.at("name"), name.clone().into());
        self.given.insert(id, name.clone());
        name
    }

    /// The same for one body, which may be a generator's part.
    pub fn of_body(&mut self, body: &Body, edit: &mut Edit) -> Result<String> {
        self.of("body", body.name(), self.model.scene.origins.body(body.serial()), edit)
    }

    /// The same for one joint.
    pub fn of_joint(&mut self, joint: &Joint, edit: &mut Edit) -> Result<String> {
        self.of("joint", joint.name(), self.model.scene.origins.joint(joint.serial()), edit)
    }

    fn of(
        &mut self,
        noun: &str,
        name: Option<&str>,
        origin: Option<Origin>,
        edit: &mut Edit,
    ) -> Result<String> {
        Ok(match (name, origin) {
            (Some(name), _) => name.into(),
            (None, Some(origin)) => {
                self.of_entry(origin.entry, edit)
                    + &origin.part.map(|part| format!(".{part}")).unwrap_or_default()
            }
            (None, None) => bail!("That {noun} is in an included file and has no name. Name it there first."),
        })
    }
}
