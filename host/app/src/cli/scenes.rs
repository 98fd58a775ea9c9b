//! `enginebay scenes`, and finding the scene that a command names.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};
use enginebay_lab::Document;
use enginebay_scene::{SceneText, Summary};
use serde::Serialize;

use super::terminal::{self, Table};
use super::{Options, Usage};

/// [Reads](read) a scene, gives it the values of `--with`, and shows its warnings.
pub fn load(asked: &Path, options: &Options) -> anyhow::Result<Document> {
    let document = read(asked, options)?.with_values(&options.with)?;
    document.scene().warnings.iter().for_each(terminal::warn);
    Ok(document)
}

/// A file, or else the bundled scene of that name.
pub fn read(asked: &Path, options: &Options) -> anyhow::Result<Document> {
    let is_bare_word = asked.extension().is_none() && asked.components().count() == 1;
    Ok(match asked.to_str().and_then(enginebay_scenes::find) {
        Some(bundled) if !asked.is_file() => Document::new(SceneText::new(bundled.text, bundled.name))?,
        None if is_bare_word && !asked.exists() => bail!(Usage(format!(
            "`{}` is neither a file nor a bundled scene. `enginebay scenes` lists the scenes, and \
             `enginebay --help` the commands.",
            asked.display()
        ))),
        _ => Document::read(asked, &options.import())?,
    })
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    folder: &'static str,
    title: String,
    description: String,
    bodies: u64,
    joints: u64,
    /// The features that an engine is refused without.
    needs: Vec<&'static str>,
}

pub fn list(options: &Options) -> anyhow::Result<ExitCode> {
    let mut entries = Vec::new();
    for bundled in enginebay_scenes::all() {
        let Summary { name: title, description, bodies, joints, needs, .. } =
            Summary::parse(bundled.text, bundled.name).context("a bundled scene is broken")?;
        let needs = needs.into_iter().filter(|feature| feature.is_structure());
        entries.push(Entry {
            name: bundled.name,
            folder: bundled.folder,
            title,
            description,
            bodies,
            joints,
            needs: needs.map(|feature| feature.name()).collect(),
        });
    }
    if options.json {
        terminal::print_json(&serde_json::json!({ "scenes": entries }))?;
    } else {
        let mut table = Table::new(&["SCENE", "GROUP", "BODIES>", "JOINTS>", "SHOWS"]);
        for Entry { name, folder, bodies, joints, description, .. } in &entries {
            table.row([name, folder, bodies.to_string().as_str(), &joints.to_string(), description]);
        }
        table.print()?;
    }
    Ok(ExitCode::SUCCESS)
}
