//! What the user can ask of the window, and the keys that ask for it.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Event, Key, Modifiers};
use enginebay_lab::live::{Change, Keep, Request, RunId, SaveKind, Unsaved};
use enginebay_world::Serial;

use super::viewport::{Overlay, Tool};

/// How much one press of `+` magnifies.
const ZOOM_STEP: f64 = 1.25;
/// The keys of [`Tool::all`], in its order.
pub const TOOL_KEYS: [Key; 9] =
    [Key::F2, Key::F3, Key::F4, Key::F5, Key::F6, Key::F7, Key::F8, Key::F9, Key::F10];

/// Panels and keys only issue commands; `App` carries them out.
#[derive(Clone, Debug)]
pub enum Command {
    /// Goes to the simulation as it is.
    Send(Request),
    TogglePause,
    /// Multiplies the time scale.
    ScaleTime(f64),
    Fit,
    Zoom(f64),
    /// Slides the world across the view, by points.
    Pan(egui::Vec2),
    /// Makes panels and lines larger by that many steps.
    Enlarge(i32),
    /// Moves the run in focus onto an engine, by its row in the list.
    PickEngine(usize),
    /// Runs an engine beside the others, by its row in the list.
    AddEngine(usize),
    /// Runs one text of the scene beside the one that is edited.
    KeepTuning(Keep),
    /// Chooses the run that settings, swaps and saves apply to.
    Focus(RunId),
    /// By its place in the scene list.
    OpenScene(usize),
    /// That many rows down the list of scenes, as it is filtered.
    MoveScene(isize),
    FindScene,
    AskToOpen,
    OpenFile(PathBuf),
    AskToSave(SaveKind),
    /// Opens a scene with nothing but a ground.
    New,
    /// Saves the scene's text in its own file, or asks for a name.
    Save,
    /// Goes to the end of the run, and asks to save it as a recording.
    SaveDrive,
    Restore(Arc<Unsaved>),
    /// Carries out a command that loses the unsaved work, without asking.
    Regardless(Box<Command>),
    /// A slider's change, which is one step with the others of its drag.
    Tune(Change),
    Use(Tool),
    Select(Option<Serial>),
    /// With all that joints link it to, or alone.
    DeleteSelected {
        linked: bool,
    },
    ToggleEditor,
    /// Shows a remark for a while.
    Warn(String),
    ToggleFollowing,
    ToggleOverlay(Overlay),
    ToggleOverlaid,
    TogglePanels,
    ToggleShortcuts,
    /// Closes the first of these that is open: a menu, the shortcuts, a failure, a tool, the selection.
    Dismiss,
    Quit,
}

/// What the window lists, by topic: each key or gesture, and what it does. On macOS, Ctrl stands for Cmd.
pub const SHORTCUTS: [(&str, &[(&str, &str)]); 6] = [
    (
        "Time",
        &[
            ("Space", "Pause or play"),
            ("N or .", "Step one tick"),
            (",", "Step back"),
            ("<  >", "Half or twice the speed"),
            ("Home, End", "Go to the start or the end of the run"),
            ("R", "Start again, without your drive"),
            ("Shift+R", "Run again as tuned, with your drive"),
        ],
    ),
    (
        "Engines and files",
        &[
            ("1 to 9", "Move the scene onto that engine"),
            ("Ctrl+1 to 9", "Run that engine alongside"),
            ("Ctrl+K", "Keep this tuning beside the next"),
            ("Ctrl+L", "Tile the engines, or overlay them"),
            ("PgUp, PgDn", "Previous or next scene; also [ and ]"),
            ("/", "Find a scene; Enter opens it"),
            ("Ctrl+O", "Open a scene or a recording"),
            ("Ctrl+N", "Start a new scene"),
            ("Ctrl+S, F12", "Save the scene; save it under another name"),
            ("Ctrl+M", "Save this moment as a flat scene"),
            ("Ctrl+Shift+S", "Save the run as a recording"),
        ],
    ),
    (
        "Bodies",
        &[
            ("Click", "Inspect a body"),
            ("Drag", "Pull a body, or fling it"),
            ("F2 to F9", "Hand, throw, delete, or things to add"),
            ("F10", "Cast rays and shapes, or test overlaps"),
            ("Delete", "Delete the selection; with Shift, one part"),
            ("Ctrl+Z, Ctrl+Y", "Undo, redo"),
            ("Arrows, letters", "Whatever the scene says"),
        ],
    ),
    (
        "Editor",
        &[
            ("Ctrl+E", "Edit the scene as it is written, or leave"),
            ("Letters", "Choose a tool; point at one to see its key"),
            ("Ctrl+A, D", "Select all; duplicate"),
            ("Ctrl+C, X, V", "Copy, cut, paste"),
            ("Arrows, F2", "Move by a step; rename"),
            ("Ctrl+drag", "Snap to nothing"),
        ],
    ),
    (
        "View",
        &[
            ("Right drag", "Pan; so does a drag beside the bodies"),
            ("Wheel, +  -", "Zoom"),
            ("F", "Fit the scene in the view"),
            ("Shift+F", "Follow the selected body"),
            ("#", "Show the broad phase"),
            ("F11", "Hide or show the side panels"),
            ("Ctrl+Plus, Minus", "Larger or smaller text and lines"),
        ],
    ),
    (
        "Window",
        &[("? or F1", "Show or hide this list"), ("Esc", "Close, cancel or deselect"), ("Ctrl+Q", "Quit")],
    ),
];

/// Keys as this system names them.
pub fn key_names(keys: &str) -> String {
    if cfg!(target_os = "macos") { keys.replace("Ctrl", "Cmd") } else { keys.into() }
}

/// The commands typed in this pass. Letters and digits go by the text that they give, so every layout works.
/// The arrows, and every letter but F, N and R, are left to scenes.
pub fn typed(context: &Context) -> Vec<Command> {
    let is_typing = context.egui_wants_keyboard_input();
    context.input(|input| {
        let command = |event: &Event| match *event {
            // A field undoes its own typing.
            Event::Key { key: key @ (Key::Z | Key::Y), pressed: true, modifiers, .. }
                if is_chord(modifiers) =>
            {
                let is_redo = key == Key::Y || modifiers.shift;
                (!is_typing).then_some(Command::Send(if is_redo { Request::Redo } else { Request::Undo }))
            }
            Event::Key { key, pressed: true, repeat: false, modifiers, .. } if is_chord(modifiers) => {
                of_chord(key, modifiers.shift)
            }
            Event::Key { key, pressed: true, repeat, modifiers, .. } => match key {
                Key::PageUp => Some(Command::MoveScene(-1)),
                Key::PageDown => Some(Command::MoveScene(1)),
                Key::F1 if !repeat => Some(Command::ToggleShortcuts),
                _ if is_typing || repeat => None,
                _ => of_key(key, modifiers.shift),
            },
            Event::Text(ref text) if !is_typing => of_character(text.chars().next()?, input.modifiers.shift),
            _ => None,
        };
        input.events.iter().filter_map(command).collect()
    })
}

/// Windows reports AltGr as Ctrl and Alt.
pub fn is_chord(modifiers: Modifiers) -> bool {
    modifiers.command && !modifiers.alt
}

fn of_chord(key: Key, shift: bool) -> Option<Command> {
    Some(match key {
        Key::Q => Command::Quit,
        Key::O => Command::AskToOpen,
        Key::N => Command::New,
        Key::S if shift => Command::AskToSave(SaveKind::Recording),
        Key::S => Command::Save,
        Key::M => Command::AskToSave(SaveKind::Scene),
        Key::E => Command::ToggleEditor,
        Key::K => Command::KeepTuning(Keep::Present),
        Key::L => Command::ToggleOverlaid,
        Key::Plus | Key::Equals => Command::Enlarge(1),
        Key::Minus => Command::Enlarge(-1),
        digit => Command::AddEngine(digit.name().parse::<usize>().ok()?.checked_sub(1)?),
    })
}

fn of_key(key: Key, shift: bool) -> Option<Command> {
    Some(match key {
        Key::Space => Command::TogglePause,
        Key::Escape => Command::Dismiss,
        Key::Home => Command::Send(Request::Seek(0)),
        Key::End => Command::Send(Request::Seek(u64::MAX)),
        Key::Delete | Key::Backspace => Command::DeleteSelected { linked: !shift },
        Key::F12 => Command::AskToSave(SaveKind::Document),
        Key::F11 => Command::TogglePanels,
        _ => Command::Use(Tool::all().nth(TOOL_KEYS.iter().position(|&tool| tool == key)?)?),
    })
}

fn of_character(character: char, shift: bool) -> Option<Command> {
    Some(match character.to_ascii_lowercase() {
        'n' | '.' => Command::Send(Request::Step),
        ',' => Command::Send(Request::StepBack),
        '<' => Command::ScaleTime(0.5),
        '>' => Command::ScaleTime(2.0),
        'r' => Command::Send(if shift { Request::Rerun } else { Request::Reset }),
        'f' if shift => Command::ToggleFollowing,
        'f' => Command::Fit,
        '+' | '=' => Command::Zoom(ZOOM_STEP),
        '-' => Command::Zoom(ZOOM_STEP.recip()),
        '/' => Command::FindScene,
        '[' => Command::MoveScene(-1),
        ']' => Command::MoveScene(1),
        '#' => Command::ToggleOverlay(Overlay::Cells),
        '?' => Command::ToggleShortcuts,
        digit => Command::PickEngine(digit.to_digit(10)?.checked_sub(1)? as usize),
    })
}
