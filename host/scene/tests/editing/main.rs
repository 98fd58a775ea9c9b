//! Edits to a scene's text.

mod layout;
mod names;
mod versions;

use enginebay_scene::Scene;
use enginebay_scene::edit::Editor;

fn editor(text: &str) -> Editor {
    Editor::new(text, "level.json").unwrap()
}

fn edited(text: &str, edit: impl FnOnce(&mut Editor)) -> String {
    let mut editor = editor(text);
    edit(&mut editor);
    editor.finish()
}

fn assigned(text: &str, assignments: &[&str]) -> String {
    edited(text, |editor| {
        for (path, value) in assignments.iter().map(|it| it.split_once('=').unwrap()) {
            editor.assign(path, value).unwrap();
        }
    })
}

fn scene(text: &str) -> Scene {
    Scene::parse(text, "level.json").unwrap_or_else(|error| panic!("{error}\n{text}"))
}
