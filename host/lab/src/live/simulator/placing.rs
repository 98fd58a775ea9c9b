//! Adding and deleting bodies with the tools. What is placed or deleted whole changes the text, and what is thrown
//! into a running scene is part of the drive.

use anyhow::{Context, Result};
use enginebay_api::{BodyKind, Vec2};
use enginebay_scene::Scene;
use enginebay_scene::edit::{EntryId, List};
use enginebay_world::{Bounds, JointSerial, Serial};
use serde_json::Value;

use super::Simulator;
use super::editing::Following;
use crate::Input;
use crate::live::Prefab;
use crate::live::request::{aimed, scene_of_entry};
use crate::recording::Entry;

/// Metres between a placed body and the one that it is written above.
const GAP: f32 = 0.01;

impl Simulator {
    pub(super) fn spawn(&mut self, prefab: Prefab, position: Vec2, velocity: Vec2, size: f32) {
        self.resume();
        let ((body, joint), units) = (self.driver.next_serials(), self.driver.document().scene().units);
        let mut entry = prefab.entry(position, velocity, size, units);
        if velocity != Vec2::ZERO && self.driver.tick() > 0 {
            entry["name"] = format!("{} #{body}", prefab.name()).into();
            return self.take_input(Input::Spawn { body, joint, entry });
        }
        if let Err(error) = self.place(prefab.name(), entry, position, (body, joint)) {
            self.refuse_change(&error);
        }
        self.show_draft();
    }

    fn place(
        &mut self,
        stem: &str,
        mut entry: Value,
        position: Vec2,
        (body, joint): (Serial, JointSerial),
    ) -> Result<()> {
        let scene = self.draft.now.document.scene();
        let names = self.draft.now.document.editor()?;
        entry["name"] = names.free_name(List::Bodies, stem).into();
        let mut written = entry.clone();
        if self.driver.tick() > 0 {
            let bounds = scene_of_entry(&entry, scene.units)?.world.bounds().context("it has no shape")?;
            written["position"] = aimed(position + Vec2::new(0.0, lift(scene, bounds)), scene.units);
        }
        // A spawn that lies ahead on the tape has the same serials.
        let is_spawn_ahead = self.driver.future().iter().any(|it| matches!(it.input, Input::Spawn { .. }));
        let is_live = self.can_take_edits() && !is_spawn_ahead;
        let following = if is_live {
            Following::With(vec![Input::Spawn { body, joint, entry }])
        } else {
            Following::InPlace
        };
        let added =
            self.edit(&format!("Place {stem}"), |editor| Ok(editor.add(List::Bodies, &written)?), following)?;
        if is_live {
            self.add_to_roster(added, (body, joint));
        }
        Ok(())
    }

    /// Makes a body that was thrown into the run an entry of the scene.
    pub(super) fn keep_in_scene(&mut self, body: Serial) {
        let spawn = |(place, it): (usize, &Entry)| match &it.input {
            Input::Spawn { body: first, joint, entry } if !it.is_edit && *first <= body => {
                let count =
                    scene_of_entry(entry, self.draft.now.document.scene().units).ok()?.world.body_count();
                (body.0 < first.0 + count as u64).then(|| (place, (*first, *joint), entry.clone()))
            }
            _ => None,
        };
        let Some((place, serials, mut entry)) = self.driver.tape().iter().enumerate().rev().find_map(spawn)
        else {
            return;
        };
        self.note_drive("Take out of the drive");
        let add = |editor: &mut enginebay_scene::edit::Editor| {
            let stem = entry["name"].as_str().and_then(|it| it.split(" #").next()).unwrap_or("body");
            entry["name"] = editor.free_name(List::Bodies, stem).into();
            Ok(editor.add(List::Bodies, &entry)?)
        };
        match self.edit("Keep in the scene", add, Following::With(Vec::new())) {
            Ok(added) => {
                self.driver.mark_as_edit(place);
                self.add_to_roster(added, serials);
            }
            Err(error) => self.refuse_change(&error),
        }
        self.show_draft();
    }

    /// Removes the entries of these bodies from the text, if they are all that those make. Returns whether they are.
    pub(super) fn delete_entries(&mut self, body: Serial, linked: bool) -> bool {
        let Some(world) = self.shown_world(self.driver.leader().id) else { return false };
        let ids =
            world.locate(body).map_or(Vec::new(), |id| if linked { world.linked(id) } else { vec![id] });
        let (origins, roster) = (&self.draft.now.document.scene().origins, &self.draft.now.roster);
        let origin = |&id| origins.body(roster.body(world.common_serial(world.body(id)?.serial()))?);
        let Some(mut entries) = ids.iter().map(|id| Some(origin(id)?.entry)).collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        entries.sort();
        entries.dedup();
        if ids.is_empty()
            || entries.iter().map(|&it| origins.bodies_of(it).count()).sum::<usize>() != ids.len()
        {
            return false;
        }
        let following = if self.can_take_edits() {
            Following::With(vec![Input::Delete { body, linked }])
        } else {
            Following::InPlace
        };
        if let Err(error) = self.edit("Delete", |editor| Ok(editor.remove_entries(&entries)?), following) {
            self.refuse_change(&error);
        }
        self.show_draft();
        true
    }

    fn add_to_roster(&mut self, entry: EntryId, serials: (Serial, JointSerial)) {
        let now = &mut self.draft.now;
        std::sync::Arc::make_mut(&mut now.roster).add(now.document.scene(), entry, serials);
    }
}

/// How far along y something must move up to be clear of the dynamic bodies at a scene's start. A place that is free
/// in the running world may be taken there, as it is when several are dropped from one point.
fn lift(scene: &Scene, Bounds { min, max }: Bounds) -> f32 {
    let up = if scene.units.y_down { -1.0 } else { 1.0 };
    let heights = |it: Bounds| if up > 0.0 { [it.min.y, it.max.y] } else { [-it.max.y, -it.min.y] };
    let dynamic =
        scene.world.all_bodies().filter(|it| it.properties().kind == BodyKind::DYNAMIC).map(|it| it.bounds());
    let mut column: Vec<_> = dynamic.filter(|it| it.min.x < max.x && it.max.x > min.x).map(heights).collect();
    column.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let [low, high] = heights(Bounds { min, max });
    let lifted = |by: f32, &[bottom, top]: &[f32; 2]| {
        if bottom < high + by && top > low + by { top + GAP - low } else { by }
    };
    up * column.iter().fold(0.0, lifted)
}
