//! What the user can ask of the window, and the keys that ask for it.

use egui::{Context, Event, Key};

/// How much one press of `+` magnifies.
const ZOOM_STEP: f64 = 1.25;

/// Panels and keys only issue commands; `App` carries them out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    TogglePause,
    Step,
    Reset,
    Fit,
    Zoom(f64),
    /// By its row in the list of engines.
    PickEngine(usize),
    /// By its place in the library.
    OpenScene(usize),
    /// That many rows down the list of scenes, as it is filtered.
    MoveScene(isize),
    FindScene,
    ToggleCells,
    ToggleShortcuts,
    /// Closes the list of shortcuts, or else the failure on show.
    Dismiss,
    Quit,
}

/// What the window lists: each key or gesture, and what it does.
pub const SHORTCUTS: &[(&str, &str)] = &[
    ("Space", "Pause or play"),
    ("N", "Step one tick"),
    ("R", "Reset the scene"),
    ("1 to 9", "Move the scene onto that engine"),
    ("PgUp, PgDn or [ ]", "Previous or next scene"),
    ("/", "Find a scene; Enter opens it"),
    ("Drag a body", "Pull it, or throw it"),
    ("Drag elsewhere", "Pan; so does a right or middle drag"),
    ("Wheel, + or -", "Zoom"),
    ("F", "Fit the scene in the view"),
    ("#", "Show or hide the broad phase's cells"),
    ("Arrows, other letters", "Whatever the scene says"),
    ("? or F1", "Show or hide this list"),
    ("Esc", "Close a message, or clear the filter"),
    (if cfg!(target_os = "macos") { "Cmd+Q" } else { "Ctrl+Q" }, "Quit"),
];

/// The commands typed in this pass. Letters and digits go by the text that they give, so every layout works.
/// The arrows, and every letter but F, N and R, are left to scenes.
pub fn typed(context: &Context) -> Vec<Command> {
    let is_typing = context.egui_wants_keyboard_input();
    let command = |event: &Event| {
        Some(match *event {
            Event::Key { key, pressed: true, repeat, modifiers, .. } => match key {
                Key::Q if modifiers.command => Command::Quit,
                Key::PageUp => Command::MoveScene(-1),
                Key::PageDown => Command::MoveScene(1),
                Key::ArrowUp if is_typing => Command::MoveScene(-1),
                Key::ArrowDown if is_typing => Command::MoveScene(1),
                Key::F1 if !repeat => Command::ToggleShortcuts,
                _ if is_typing => return None,
                Key::Space if !repeat => Command::TogglePause,
                Key::Escape => Command::Dismiss,
                _ => return None,
            },
            Event::Text(ref text) if !is_typing => match text.chars().next()?.to_ascii_lowercase() {
                'n' => Command::Step,
                'r' => Command::Reset,
                'f' => Command::Fit,
                '+' | '=' => Command::Zoom(ZOOM_STEP),
                '-' => Command::Zoom(ZOOM_STEP.recip()),
                '/' => Command::FindScene,
                '[' => Command::MoveScene(-1),
                ']' => Command::MoveScene(1),
                '#' => Command::ToggleCells,
                '?' => Command::ToggleShortcuts,
                digit => Command::PickEngine(digit.to_digit(10)?.checked_sub(1)? as usize),
            },
            _ => return None,
        })
    };
    context.input(|input| input.events.iter().filter_map(command).collect())
}
