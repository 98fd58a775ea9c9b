//! Turns minifb's keyboard and mouse into egui's events, without losing one that is over within a frame.

use std::cell::RefCell;
use std::rc::Rc;

use egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, TouchPhase, pos2, vec2};
use minifb::{InputCallback, Key, MouseButton, MouseMode, Window};

/// What minifb reports for one notch of the wheel. On X11 it counts the press and the release.
const NOTCH: f32 = if cfg!(windows) {
    12.0
} else if cfg!(target_os = "macos") {
    1.0
} else {
    2.0
};

const BUTTONS: [(MouseButton, PointerButton); 3] = [
    (MouseButton::Left, PointerButton::Primary),
    (MouseButton::Middle, PointerButton::Middle),
    (MouseButton::Right, PointerButton::Secondary),
];

/// A mouse button going down or up.
pub struct Click {
    pub button: PointerButton,
    pub pressed: bool,
    pub pos: Pos2,
}

/// The clicks of one frame.
#[derive(Default)]
pub struct Clicks {
    pub all: Vec<Click>,
    /// Whether a key went down before the first.
    pub follow_a_key: bool,
}

/// What has been typed, as minifb calls back with it.
#[derive(Default)]
struct Typed {
    events: Vec<Event>,
    modifiers: Modifiers,
}

struct Keyboard(Rc<RefCell<Typed>>);

impl InputCallback for Keyboard {
    fn add_char(&mut self, code: u32) {
        // macOS sends arrows and function keys as characters of the private use area.
        let printable = |c: &char| !c.is_control() && !('\u{e000}'..='\u{f8ff}').contains(c);
        let mut typed = self.0.borrow_mut();
        // Windows reports AltGr as Ctrl and Alt.
        let is_shortcut = typed.modifiers.command && !typed.modifiers.alt;
        if let Some(character) = char::from_u32(code).filter(|c| printable(c) && !is_shortcut) {
            typed.events.push(Event::Text(character.into()));
        }
    }

    fn set_key_state(&mut self, key: Key, pressed: bool) {
        let Typed { events, modifiers } = &mut *self.0.borrow_mut();
        let is_mac = cfg!(target_os = "macos");
        match key {
            Key::LeftShift | Key::RightShift => modifiers.shift = pressed,
            Key::LeftCtrl | Key::RightCtrl => modifiers.ctrl = pressed,
            Key::LeftAlt | Key::RightAlt => modifiers.alt = pressed,
            Key::LeftSuper | Key::RightSuper => modifiers.mac_cmd = pressed && is_mac,
            _ => {
                let modifiers = *modifiers;
                let event = |key| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
                return events.extend(translate(key).map(event));
            }
        }
        modifiers.command = if is_mac { modifiers.mac_cmd } else { modifiers.ctrl };
        events.push(Event::ModifiersChanged(*modifiers));
    }
}

/// The two libraries give letters, digits, arrows and editing keys the same names.
fn translate(key: Key) -> Option<egui::Key> {
    egui::Key::from_name(format!("{key:?}").trim_start_matches("NumPad").trim_start_matches("Key"))
}

pub struct InputReader {
    typed: Rc<RefCell<Typed>>,
    /// Where egui believes the pointer to be.
    pointer: Option<Pos2>,
    /// By `PointerButton`.
    held: [bool; egui::NUM_POINTER_BUTTONS],
    focused: bool,
    /// Gives every click, where the system lets us see them. Elsewhere the buttons are looked at once a frame.
    clicks: Option<fn() -> Clicks>,
}

impl InputReader {
    pub fn attach(window: &mut Window) -> InputReader {
        let typed = Rc::default();
        window.set_input_callback(Box::new(Keyboard(Rc::clone(&typed))));
        #[cfg(all(unix, not(target_os = "macos")))]
        let clicks = super::x11::observe_clicks(window);
        #[cfg(not(all(unix, not(target_os = "macos"))))]
        let clicks = None;
        InputReader { typed, pointer: None, held: Default::default(), focused: false, clicks }
    }

    /// `scale` is the pixels in one of egui's points.
    pub fn take(&mut self, window: &Window, scale: f32) -> Vec<Event> {
        let mut events = Vec::new();
        let position = |mode| window.get_mouse_pos(mode).map(|(x, y)| pos2(x, y));
        let (inside, anywhere) = (position(MouseMode::Discard), position(MouseMode::Pass));
        let modifiers = self.typed.borrow().modifiers;

        let polled = || Clicks { all: self.changed_buttons(window, anywhere), follow_a_key: true };
        let clicks = self.clicks.map_or_else(polled, |take| take());
        // A key may choose the tool for a click, and a click the field for a key.
        if clicks.follow_a_key {
            events.append(&mut self.typed.borrow_mut().events);
        }
        for Click { button, pressed, pos } in clicks.all {
            self.move_pointer(Some(pos), &mut events);
            self.held[button as usize] = pressed;
            events.push(Event::PointerButton { pos, button, pressed, modifiers });
        }
        self.move_pointer(if self.held.contains(&true) { anywhere } else { inside }, &mut events);
        if let Some((x, y)) = window.get_scroll_wheel() {
            let (unit, phase, source) = (MouseWheelUnit::Line, TouchPhase::Move, MouseWheelSource::Unknown);
            events.push(Event::MouseWheel { unit, delta: vec2(x, y) / NOTCH, phase, source, modifiers });
        }

        for event in &mut events {
            if let Event::PointerMoved(pos) | Event::PointerButton { pos, .. } = event {
                *pos = *pos / scale;
            }
        }

        let mut typed = self.typed.borrow_mut();
        events.append(&mut typed.events);
        // After Alt+Tab, the release of Alt goes to another window.
        if std::mem::replace(&mut self.focused, window.is_active()) && !self.focused {
            typed.modifiers = Modifiers::NONE;
            events.extend([Event::ModifiersChanged(Modifiers::NONE), Event::WindowFocused(false)]);
        }
        events
    }

    fn changed_buttons(&self, window: &Window, pos: Option<Pos2>) -> Vec<Click> {
        let change = |(theirs, button): (MouseButton, PointerButton)| {
            let pressed = window.get_mouse_down(theirs);
            (pressed != self.held[button as usize]).then_some(Click { button, pressed, pos: pos? })
        };
        BUTTONS.into_iter().filter_map(change).collect()
    }

    fn move_pointer(&mut self, to: Option<Pos2>, events: &mut Vec<Event>) {
        if std::mem::replace(&mut self.pointer, to) != to {
            events.push(to.map_or(Event::PointerGone, Event::PointerMoved));
        }
    }
}
