//! The window. It only sends inputs to the live simulation and draws the newest snapshot, so nothing that an
//! engine does can hold it up.
//!
//! `screen` talks to the operating system. `panels` and `stage` show a snapshot; keys and panels issue
//! `command`s, which `app` carries out.

mod app;
mod command;
mod keys;
mod library;
mod panels;
mod screen;
mod stage;
mod theme;
mod widgets;

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Event, FullOutput, Pos2, RawInput, Rect, ViewportId, vec2};
use enginebay_lab::live::Live;
use enginebay_lab::{Catalogue, Document, EngineSpec, Fallback};

use app::App;
use library::Library;
use screen::{Picture, Screen, Triangles};

const NAME: &str = "Engine Bay";

/// Shows a scene until the user closes the window. `origin` is the scene's path, or its bundled name.
pub fn open(
    catalogue: Catalogue,
    document: Document,
    origin: &Path,
    engine: &EngineSpec,
    fallback: Fallback,
) -> anyhow::Result<()> {
    let screen = Screen::open(NAME)?;
    let library = Library::new(document.scene(), origin);
    let mut app = App::new(Live::start(catalogue, document, std::slice::from_ref(engine), fallback), library);
    // The screen goes first, so that the window vanishes even while a hung plugin is being ended.
    run(screen, &mut app)
}

/// Draws only when something has changed, so a paused window that nobody touches does next to nothing.
fn run(mut screen: Screen, app: &mut App) -> anyhow::Result<()> {
    let context = egui::Context::default();
    theme::apply(&context);
    let (mut picture, mut triangles) = (Picture::default(), Triangles::default());
    let (began, mut due) = (Instant::now(), Duration::ZERO);

    while screen.is_open() && !app.wants_to_quit {
        let (events, size, now) = (screen.events(), screen.size(), began.elapsed());
        let changed = app.refresh() || !events.is_empty() || size != picture.size || now >= due;
        if changed {
            let output = lay_out(&context, app, &events, size, now);
            due = now.saturating_add(output.viewport_output[&ViewportId::ROOT].repaint_delay);
            picture.resize(size);
            app.paint_stage(&mut picture);
            triangles.update_textures(output.textures_delta);
            triangles.paint(&context.tessellate(output.shapes, output.pixels_per_point), &mut picture);
            screen.set_cursor(output.platform_output.cursor_icon);
        }
        screen.show(&picture, changed)?;
        screen.set_title(app.title());
    }
    Ok(())
}

/// egui takes all of a pass's events as simultaneous, so each click and key gets a pass of its own.
fn lay_out(
    context: &egui::Context,
    app: &mut App,
    events: &[Event],
    size: [usize; 2],
    now: Duration,
) -> FullOutput {
    let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32)));
    let ends_pass = |event: &Event| {
        matches!(event, Event::PointerButton { .. } | Event::Text(_) | Event::Key { pressed: true, .. })
    };
    let mut output = FullOutput::default();
    for events in events.split_inclusive(ends_pass).chain(events.is_empty().then_some(events)) {
        let (time, events) = (Some(now.as_secs_f64()), events.to_vec());
        let input = RawInput { screen_rect, time, events, ..RawInput::default() };
        output.append(context.run_ui(input, |ui| app.pass(ui)));
    }
    output
}
