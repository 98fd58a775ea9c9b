//! The keys that belong to the scene.

use std::collections::BTreeSet;

use egui::{Context, Event};
use enginebay_lab::Input;
use enginebay_lab::live::Live;
use enginebay_world::Key;

/// Those that are down.
#[derive(Default)]
pub struct SceneKeys(BTreeSet<Key>);

impl SceneKeys {
    pub fn is_down(&self, key: Key) -> bool {
        self.0.contains(&key)
    }

    /// Passes on what has happened to them in this pass. A release always counts, so that no key sticks.
    pub fn forward(&mut self, context: &Context, is_in_dialog: bool, live: &Live) {
        let is_typing = is_in_dialog || context.egui_wants_keyboard_input();
        let send = |key, down| live.send(Input::Key { key, down }.into());
        context.input(|input| {
            for event in &input.events {
                let Event::Key { key, pressed, modifiers, .. } = *event else { continue };
                match Key::named(key.name()) {
                    Ok(key) if !pressed && self.0.remove(&key) => send(key, false),
                    Ok(key) if pressed && !is_typing && !modifiers.command && self.0.insert(key) => {
                        send(key, true)
                    }
                    _ => {}
                }
            }
        });
    }
}
