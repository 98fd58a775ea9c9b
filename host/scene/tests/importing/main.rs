//! The importers, from other programs' files to scenes and warnings, and the way back.

mod export;
mod fuzz;
mod limits;
mod properties;
mod rube;
mod terrain;
mod tiled;

use std::fs;

use enginebay_api::Vec2;
use enginebay_scene::import::Options;
use enginebay_scene::{Scene, SceneError, SceneText};
use enginebay_world::Body;
use serde_json::Value;

struct Imported {
    /// The scene as it is written.
    json: Value,
    scene: Scene,
}

/// Writes files to a folder, and imports the first. Whatever is imported must be a valid scene, but for a
/// mass that no `f32` holds, which only the world can tell.
fn try_files(files: &[(&str, &str)], options: &Options) -> Result<Imported, SceneError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let refusal = |error: anyhow::Error| error.downcast::<SceneError>().unwrap();
    let text = SceneText::read(folder.path().join(files[0].0), options).map_err(refusal)?;
    let scene = text.scene().map_err(refusal);
    if let (Some(_), Err(error)) = (text.converted_from, &scene)
        && !error.problem.contains("a mass or an inertia too large")
    {
        panic!("{error}\n{}\nfrom\n{}", text.text, files[0].1);
    }
    Ok(Imported { scene: scene?, json: serde_json::from_str(&text.text).unwrap_or_default() })
}

#[track_caller]
fn import(text: &str) -> Imported {
    try_files(&[("level", text)], &Options::default()).unwrap()
}

#[track_caller]
fn refusal(text: &str) -> String {
    try_files(&[("level", text)], &Options::default()).err().expect("it is refused").to_string()
}

impl Imported {
    #[track_caller]
    fn body(&self, name: &str) -> &Body {
        let found = self.scene.world.bodies().find(|body| body.name() == Some(name));
        found.unwrap_or_else(|| panic!("no body is {name} in {}", self.json))
    }

    /// Of the bodies that are more than a point.
    fn names(&self) -> Vec<&str> {
        self.scene.world.bodies().filter(|body| !body.shapes().is_empty()).filter_map(Body::name).collect()
    }

    /// Asserts that a body reaches from left, top to right, bottom, in the file's units.
    #[track_caller]
    fn assert_spans(&self, name: &str, expected: [f32; 4]) {
        let body = self.body(name);
        let (state, mut low, mut high) = (body.state(), [f32::MAX; 2], [f32::MIN; 2]);
        for shape in body.shapes() {
            for &vertex in shape.core() {
                let point = state.position + enginebay_api::Rotation::new(state.angle).apply(vertex);
                for corner in [point - Vec2::splat(shape.radius), point + Vec2::splat(shape.radius)] {
                    let [x, y] = self.scene.units.vector_from_si(corner);
                    (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]);
                }
            }
        }
        let actual = [low[0], low[1], high[0], high[1]];
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{name} spans {actual:?}");
    }

    /// Asserts that one warning has all these words.
    #[track_caller]
    fn assert_warns(&self, words: &[&str]) {
        let warnings = &self.scene.warnings;
        assert!(warnings.iter().any(|it| words.iter().all(|word| it.contains(word))), "{warnings:#?}");
    }
}

/// An XML map with cells of 16 pixels.
fn map(width: usize, height: usize, inside: &str) -> String {
    format!(r#"<map width="{width}" height="{height}" tilewidth="16" tileheight="16">{inside}</map>"#)
}

/// A tile layer of the map's size.
fn layer(name: &str, ids: &str) -> String {
    format!(r#"<layer name="{name}"><data encoding="csv">{ids}</data></layer>"#)
}

fn property(name: &str, value: &str) -> String {
    format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#)
}

/// The id 1 is marked as solid, 2 has a slope that rises to the right, and nothing is said of 3.
const TILESET: &str = r#"<tileset firstgid="1" tilewidth="16" tileheight="16">
    <tile id="0"><properties><property name="collides" type="bool" value="true"/></properties></tile>
    <tile id="1"><objectgroup><object x="0" y="16"><polygon points="0,0 16,0 16,-8"/></object></objectgroup></tile>
</tileset>"#;
