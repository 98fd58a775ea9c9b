//! Loading a world from a scene or a map, and writing one out as a scene or a recording.

use std::path::Path;
use std::sync::Arc;

use enginebay_api::Vec2;
use enginebay_scene::{Format, Scene, SceneText, Units, detect, import};
use serde_json::json;

use super::{Error, ErrorKind, Result, Scale, World};

/// What a text that comes with no name is called.
const UNNAMED: &str = "level";

/// What a world has started from.
pub(crate) struct Level {
    text: SceneText,
    /// With an empty world.
    scene: Scene,
}

impl Level {
    /// That of a world which was made in code.
    fn empty(Units { pixels_per_metre, y_down, .. }: Units) -> Result<Level> {
        let units = json!({ "pixels_per_metre": pixels_per_metre, "y": if y_down { "down" } else { "up" } });
        let text = SceneText::new(json!({ "name": "Game", "units": units }).to_string(), UNNAMED);
        Ok(Level { scene: text.scene().map_err(file_error)?, text })
    }
}

fn file_error(error: anyhow::Error) -> Error {
    Error::new(ErrorKind::File, format!("{error:#}"))
}

/// The view that a level asks for, in the world's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The middle of the view.
    pub center: Vec2,
    /// The width and the height that the view must take in.
    pub size: Vec2,
}

/// # Levels and recordings
///
/// These need the Cargo feature `scenes`.
impl World {
    /// Reads a scene, a Tiled map or a R.U.B.E export, with the files that it includes and the tilesets that it names.
    /// Maps and exports need the Cargo feature `import`.
    ///
    /// The world has the file's units. Its actions, emitters, fluids and counters all work, and the same number of
    /// steps gives the [`hash`](World::hash) that `enginebay run` prints. An error names the file, the line and the field.
    ///
    /// ```
    /// # let path = std::env::temp_dir().join(format!("enginebay-load-{}.json", std::process::id()));
    /// # std::fs::write(&path, r#"{ "bodies": [ { "name": "car", "car": {} } ] }"#)?;
    /// let mut world = enginebay_physics::World::load(&path)?;
    /// for warning in world.warnings() {
    ///     eprintln!("{warning}");
    /// }
    /// let chassis = world.find_body("car.chassis")?;
    /// world.apply_impulse(chassis, [5.0, 0.0])?;
    /// # std::fs::remove_file(path)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<World> {
        World::of_text(SceneText::read(path, &import::Options::default()))
    }

    /// Like [`load`](World::load), for the text of a file that names no other, as from `include_str!`.
    ///
    /// ```
    /// let world = enginebay_physics::World::from_text(r#"{ "bodies": [ { "name": "ball", "circle": 0.5 } ] }"#)?;
    /// assert!(world.find_body("ball").is_ok());
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn from_text(text: &str) -> Result<World> {
        World::from_files(&[(UNNAMED, text)])
    }

    /// Like [`load`](World::load), for files in memory, each as its path and its text. The first is the level, and the
    /// rest are the includes, tilesets and templates that it leads to. Nothing is read from the disk.
    ///
    /// ```
    /// let world = enginebay_physics::World::from_files(&[
    ///     ("levels/one.json", r#"{ "include": ["../player.json"] }"#),
    ///     ("player.json", r#"{ "bodies": [ { "name": "player", "circle": 0.5, "character": {} } ] }"#),
    /// ])?;
    /// assert!(world.find_body("player").is_ok());
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn from_files(files: &[(&str, &str)]) -> Result<World> {
        World::of_text(SceneText::from_texts(files, &import::Options::default()))
    }

    /// What the level has that is allowed but probably not meant, and what an importer guessed or left out. Each names
    /// its file. The library prints nothing.
    pub fn warnings(&self) -> &[String] {
        self.state.level.as_ref().map_or(&[], |level| &level.scene.warnings)
    }

    /// The level's `camera`, if it has one. If that follows a body, it is where that body is [drawn](World::poses) now;
    /// once the body is gone, it is the level's first view again.
    pub fn camera(&self) -> Option<Camera> {
        let (Scene { camera, follow, .. }, units) = (&self.state.level.as_ref()?.scene, self.state.units);
        let (view, world) = ((*camera)?, self.inner());
        let followed = follow.and_then(|follow| {
            let (body, _) = world.body_numbered(follow.body)?;
            Some(world.center_between(body, self.state.share).0 + follow.offset)
        });
        let center = followed.unwrap_or((view.min + view.max) / 2.0);
        Some(Camera { center: units.to_game(center), size: units.to_game(view.max - view.min) })
    }

    /// The text of a scene that starts as the world is now, in the world's units. [`from_text`](World::from_text) and
    /// every later release read it, and the window can edit it.
    ///
    /// It has the bodies, joints, fluids, emitters, counters and actions, with their names. It has no handles and no user
    /// data, and none of the engine's caches, so it goes on as after [`set_engine`](World::set_engine). A comment on its
    /// first line names anything else that a scene cannot hold: a body beyond ten million metres, or a joint on a spawn.
    ///
    /// ```
    /// use enginebay_physics::{Body, Shape, World};
    ///
    /// let mut world = World::new();
    /// world.add_body(Body::dynamic(Shape::circle(0.5)).at([3.0, 4.0]).name("ball"))?;
    /// let loaded = World::from_text(&world.to_scene()?)?;
    /// assert_eq!(loaded.body(loaded.find_body("ball")?)?.position().x, 3.0);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    #[doc(alias = "save", alias = "serialize")]
    pub fn to_scene(&self) -> Result<String> {
        let level = self.level()?;
        let saved = level.scene.saved_state(&level.text, self.inner()).map_err(file_error)?;
        Ok(saved.warning.map_or(String::new(), |warning| format!("// {warning}\n")) + &saved.text)
    }

    /// Notes every change and step from here on, for [`recording`](World::recording). Call it as soon as the world has
    /// been made or loaded: after a change or a step it is an error.
    ///
    /// Each change then takes about 150 bytes, for as long as the world lives. A held force counts once in each tick.
    pub fn start_recording(&mut self) -> Result {
        let late = "it is too late to record: call `start_recording` as soon as the world is made or loaded, before any \
                    change or step";
        self.simulation.start_recording().then_some(()).ok_or_else(|| Error::new(ErrorKind::Invalid, late))
    }

    /// The text of a recording of all that has happened so far. `enginebay FILE` shows it, and `enginebay replay FILE`
    /// checks that it ends on this world's [`hash`](World::hash). It holds the level too, and refers to no other file.
    ///
    /// Recording goes on afterwards. What has been rolled back is not in it. It is an error if the text would be over
    /// 256 MiB, which the program would not open.
    ///
    /// ```
    /// use enginebay_physics::{Body, Shape, World};
    ///
    /// let mut world = World::new();
    /// world.start_recording()?;
    /// let ball = world.add_body(Body::dynamic(Shape::circle(0.5)))?;
    /// world.apply_impulse(ball, [1.0, 4.0])?;
    /// world.step()?;
    /// # let path = std::env::temp_dir().join(format!("enginebay-{}.replay", std::process::id()));
    /// std::fs::write(&path, world.recording()?)?;
    /// # std::fs::remove_file(path)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "replay")]
    pub fn recording(&self) -> Result<String> {
        let level = self.level()?;
        let off = "the world is not being recorded: `start_recording` was not called on it, or on the world whose \
                   snapshot it has restored";
        let recording = self.simulation.recording(None, &level.text, &level.scene.name);
        recording.ok_or_else(|| Error::new(ErrorKind::Invalid, off))?.to_readable_text().map_err(file_error)
    }

    fn of_text(read: anyhow::Result<SceneText>) -> Result<World> {
        let text = read.map_err(file_error)?;
        if detect(&text.text) == Format::Recording {
            let problem = "is a recording, and no level. `enginebay replay FILE --save level.json` writes its last state \
                           as a scene";
            return Err(file_error(enginebay_scene::SceneError::of_file(&text.origin, problem).into()));
        }
        let mut scene = text.scene().map_err(file_error)?;
        let mut world = World::from_parts(std::mem::take(&mut scene.world), scene.units)?;
        world.state.level = Some(Arc::new(Level { text, scene }));
        Ok(world)
    }

    fn level(&self) -> Result<Arc<Level>> {
        self.state.level.clone().map_or_else(|| Level::empty(self.state.units).map(Arc::new), Ok)
    }
}
