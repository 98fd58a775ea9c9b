//! The operating system's window: pixels out, egui's events in. Nothing here knows what is shown.

mod damage;
mod input;
mod keyboard;
mod triangles;
#[cfg(all(unix, not(target_os = "macos")))]
mod x11;

use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use egui::{CursorIcon, Event};
use minifb::{CursorStyle, ScaleMode, Window, WindowOptions};

pub use damage::Damage;
use input::InputReader;
pub use triangles::Triangles;

/// Points.
const FIRST_SIZE: [usize; 2] = [1280, 800];
const FRAMES_A_SECOND: usize = 60;
/// A window in which nothing has changed for this long looks for input half as often.
const IDLE: Duration = Duration::from_secs(1);
/// minifb does not tell when the window is uncovered, so an unchanged picture is sent again this often.
const REFRESH: Duration = Duration::from_millis(500);

/// Pixels as `0x00RRGGBB`, row by row.
#[derive(Default)]
pub struct Picture {
    pub size: [usize; 2],
    pub pixels: Vec<u32>,
}

impl Picture {
    pub fn resize(&mut self, size: [usize; 2]) {
        self.size = size;
        self.pixels.resize(size[0] * size[1], 0);
    }
}

pub struct Screen {
    window: Window,
    input: InputReader,
    title: String,
    last_sent: Instant,
    last_changed: Instant,
}

impl Screen {
    /// `scale` is the pixels in a point.
    pub fn open(title: &str, scale: f32) -> anyhow::Result<Screen> {
        Screen::with_size(title, FIRST_SIZE.map(|points| (points as f32 * scale) as usize))
    }

    fn with_size(title: &str, [width, height]: [usize; 2]) -> anyhow::Result<Screen> {
        let options = WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..Default::default() };
        let mut window = Window::new(title, width, height, options).map_err(|error| {
            anyhow!(
                "cannot open a window: {}\n\
                 To simulate without one, use `enginebay run SCENE`; `enginebay scenes` lists the scenes.",
                cause_of(error)
            )
        })?;
        let (input, now) = (InputReader::attach(&mut window)?, Instant::now());
        Ok(Screen { window, input, title: title.into(), last_sent: now, last_changed: now })
    }

    /// Whether the user has clicked the close button since the last call.
    pub fn take_close_request(&mut self) -> bool {
        #[cfg(all(unix, not(target_os = "macos")))]
        return x11::take_close_request();
        #[cfg(not(all(unix, not(target_os = "macos"))))]
        !self.window.is_open()
    }

    /// On Windows and macOS minifb lets the close button destroy the window, so another takes its place.
    pub fn reopened(self) -> anyhow::Result<Screen> {
        if self.window.is_open() {
            return Ok(self);
        }
        let (title, size) = (self.title.clone(), self.size());
        drop(self);
        Screen::with_size(&title, size)
    }

    /// Width and height; at least one pixel each, even when the window is minimised.
    pub fn size(&self) -> [usize; 2] {
        let (width, height) = self.window.get_size();
        [width.max(1), height.max(1)]
    }

    /// What the user has done since the last call, in order.
    pub fn events(&mut self, scale: f32) -> Vec<Event> {
        self.input.take(&self.window, scale)
    }

    pub fn set_title(&mut self, title: String) {
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    pub fn set_cursor(&mut self, cursor: CursorIcon) {
        self.window.set_cursor_style(match cursor {
            CursorIcon::Text => CursorStyle::Ibeam,
            CursorIcon::Grabbing => CursorStyle::ClosedHand,
            CursorIcon::Move => CursorStyle::ResizeAll,
            CursorIcon::ResizeHorizontal | CursorIcon::ResizeEast | CursorIcon::ResizeWest => {
                CursorStyle::ResizeLeftRight
            }
            CursorIcon::ResizeVertical | CursorIcon::ResizeNorth | CursorIcon::ResizeSouth => {
                CursorStyle::ResizeUpDown
            }
            CursorIcon::Crosshair => CursorStyle::Crosshair,
            _ => CursorStyle::Arrow,
        });
    }

    /// Shows the picture, and waits until the next frame is due.
    pub fn show(&mut self, picture: &Picture, changed: bool) -> anyhow::Result<()> {
        if changed {
            self.last_changed = Instant::now();
        }
        let is_idle = self.last_changed.elapsed() > IDLE;
        self.window.set_target_fps(if is_idle { FRAMES_A_SECOND / 2 } else { FRAMES_A_SECOND });
        if !changed && self.last_sent.elapsed() < REFRESH {
            self.window.update();
            return Ok(());
        }
        self.last_sent = Instant::now();
        let [width, height] = picture.size;
        self.window.update_with_buffer(&picture.pixels, width, height).context("cannot draw in the window")
    }
}

/// The pixels in a point that the desktop asks for. Windows and macOS enlarge a window by themselves.
pub fn desktop_scale() -> Option<f32> {
    #[cfg(all(unix, not(target_os = "macos")))]
    return x11::desktop_scale();
    #[cfg(not(all(unix, not(target_os = "macos"))))]
    None
}

fn cause_of(error: minifb::Error) -> String {
    let minifb::Error::WindowCreate(cause) = error else { return error.to_string() };
    if cfg!(any(windows, target_os = "macos")) {
        return cause;
    }
    match std::env::var("DISPLAY").unwrap_or_default().as_str() {
        "" => "there is no display (DISPLAY is not set).".into(),
        _ if cause.starts_with("failed to load") => format!("it needs libX11 and libXcursor ({cause})."),
        display => format!("the display {display:?} cannot be used ({cause})."),
    }
}
