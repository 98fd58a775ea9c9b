//! The window. It only sends requests to the live simulation and draws the newest status, so nothing that an
//! engine does can hold it up.
//!
//! `screen` talks to the operating system. `panels`, `viewport`, `editor` and `dialog` show a status; they and the keys issue
//! `command`s, which `app` carries out. The `composer` makes one picture of it all.
//!
//! Sizes are in points, of which each is `--ui-scale` pixels.

mod app;
mod background;
mod command;
mod composer;
mod dialog;
mod editor;
mod keys;
mod known_scenes;
mod panels;
mod saving;
mod screen;
mod theme;
mod viewport;
mod widgets;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use enginebay_lab::Document;
use enginebay_lab::live::Live;
use enginebay_physics::{Catalogue, EngineSpec, Fallback};
use enginebay_scene::import;

pub use app::App;
pub use composer::Composer;
use known_scenes::KnownScenes;
use screen::Screen;

const NAME: &str = "Engine Bay";
/// Pixels a point.
pub const UI_SCALES: RangeInclusive<f32> = 0.5..=4.0;

/// What the window starts with.
pub struct Startup {
    pub catalogue: Catalogue,
    pub document: Document,
    /// The document's path, or its bundled name.
    pub origin: PathBuf,
    pub engines: Vec<EngineSpec>,
    pub fallback: Fallback,
    /// For the maps that are opened later.
    pub import: import::Options,
}

impl Startup {
    /// Starts the simulation, for a window with that many pixels in a point.
    pub fn start(self, ui_scale: f32) -> App {
        let known_scenes = KnownScenes::new(&self.document, &self.origin, self.import);
        App::new(
            Live::start(self.catalogue, self.document, &self.engines, self.fallback),
            known_scenes,
            ui_scale,
        )
    }
}

/// Shows a scene until the user closes the window. With no scale, it takes the desktop's.
pub fn open(startup: Startup, ui_scale: Option<f32>) -> anyhow::Result<()> {
    let ui_scale =
        ui_scale.or_else(|| screen::desktop_scale().filter(|scale| UI_SCALES.contains(scale))).unwrap_or(1.0);
    let screen = Screen::open(NAME, ui_scale)?;
    let mut app = startup.start(ui_scale);
    dirs::data_local_dir()
        .into_iter()
        .for_each(|data| app.keep_unsaved_in(data.join("enginebay").join("unsaved")));
    // The screen goes first, so that the window vanishes even while a hung plugin is being ended.
    run(screen, &mut app)
}

/// Draws only when something has changed, so a paused window that nobody touches does next to nothing.
fn run(mut screen: Screen, app: &mut App) -> anyhow::Result<()> {
    let mut composer = Composer::new();
    while !app.wants_to_quit {
        let is_closing = screen.take_close_request();
        if is_closing {
            app.ask_to_quit();
            if app.wants_to_quit {
                break;
            }
            screen = screen.reopened()?;
        }
        let (events, size) = (screen.events(app.ui_scale), screen.size());
        let changed = app.refresh() || is_closing || !events.is_empty() || composer.is_due(size);
        if changed {
            screen.set_cursor(composer.draw(app, &events, size));
        }
        screen.show(composer.picture(), changed)?;
        screen.set_title(app.title());
    }
    Ok(())
}
