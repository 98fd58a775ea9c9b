//! The keyboard as egui wants it, from what each system reports.
//!
//! minifb's reports mean something else on every system, so each has a module that reads them. They agree on this:
//! a letter is the one that the layout puts on the key, and a key of the top row is its digit.

#[cfg(any(test, target_os = "macos"))]
pub mod macos;
#[cfg(test)]
mod tests;
#[cfg(any(test, windows))]
pub mod windows;

use std::collections::BTreeMap;

use egui::{Event, Key, Modifiers};

/// The keys that type, as a US keyboard labels them: each run with the PC scan code of its first.
#[cfg(any(test, not(target_os = "macos")))]
const US_ROWS: [(u32, &str); 4] =
    [(0x02, "1234567890-="), (0x10, "qwertyuiop[]"), (0x1e, "asdfghjkl;'`"), (0x2b, "\\zxcvbnm,./")];

/// The scan code and the US label of each key that types.
#[cfg(any(test, not(target_os = "macos")))]
pub fn us_labels() -> impl Iterator<Item = (u32, char)> {
    US_ROWS.into_iter().flat_map(|(first, row)| (first..).zip(row.chars()))
}

/// One system's reading of what minifb calls back with.
pub trait Reports {
    fn key(&mut self, keyboard: &mut Keyboard, key: minifb::Key, pressed: bool);

    /// A code point, or half of a UTF-16 pair.
    fn character(&mut self, keyboard: &mut Keyboard, code: u32);

    /// minifb has given all of this frame's reports.
    fn end_frame(&mut self, keyboard: &mut Keyboard);
}

/// What is down, and the events that have not been taken yet.
#[derive(Default)]
pub struct Keyboard {
    pub events: Vec<Event>,
    modifiers: Modifiers,
    /// Whether a modifier is down with which keys are meant for the desktop, as in Alt+Tab.
    is_for_desktop: bool,
    /// By the system's number for the key: what it meant when it went down.
    down: BTreeMap<u32, Key>,
    /// The first half of a UTF-16 pair.
    half: Option<u16>,
}

impl Keyboard {
    pub fn modifiers(&self) -> Modifiers {
        self.modifiers
    }

    pub fn set_modifiers(&mut self, modifiers: Modifiers, is_for_desktop: bool) {
        self.is_for_desktop = is_for_desktop;
        if std::mem::replace(&mut self.modifiers, modifiers) != modifiers {
            self.events.push(Event::ModifiersChanged(modifiers));
        }
    }

    /// A key that repeats keeps its first meaning.
    pub fn press(&mut self, number: u32, key: Option<Key>) {
        if let Some(key) = key.filter(|_| !self.is_for_desktop) {
            let key = *self.down.entry(number).or_insert(key);
            self.push_key(key, true, self.modifiers);
        }
    }

    pub fn release(&mut self, number: u32) {
        if let Some(key) = self.down.remove(&number) {
            self.push_key(key, false, self.modifiers);
        }
    }

    pub fn type_code(&mut self, code: u32) {
        let character = match (self.half.take(), code) {
            (_, 0xd800..0xdc00) => return self.half = Some(code as u16),
            (Some(first), 0xdc00..0xe000) => char::decode_utf16([first, code as u16]).flatten().next(),
            _ => char::from_u32(code),
        };
        let is_shortcut = self.modifiers.command || self.is_for_desktop;
        if let Some(character) = character.filter(|&it| is_printable(it) && !is_shortcut) {
            self.events.push(Event::Text(character.into()));
        }
    }

    /// The releases of all that is down will go to another window.
    pub fn lose_focus(&mut self) {
        self.set_modifiers(Modifiers::NONE, false);
        for key in std::mem::take(&mut self.down).into_values() {
            self.push_key(key, false, Modifiers::NONE);
        }
        self.events.push(Event::WindowFocused(false));
    }

    fn push_key(&mut self, key: Key, pressed: bool, modifiers: Modifiers) {
        self.events.push(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
    }

    /// What a key means, by its label on a US keyboard and the character that the layout puts on it.
    pub fn meaning(&self, us_label: Option<char>, character: Option<char>) -> Option<Key> {
        // French has `-` under the 6, and Czech `+` under the 1. Shift gives the digit there, as it does in text.
        let is_sign = |it: char| "+-=".contains(it) && !self.modifiers.shift;
        // Latin letters end here. A Russian or Greek keyboard carries the US letters beside its own.
        let is_other_script = |it: char| it > '\u{24f}' && it.is_alphabetic();
        let meant = match (us_label, character) {
            (Some(digit @ '0'..='9'), _) if !character.is_some_and(is_sign) => digit,
            (Some(label), Some(character)) if is_other_script(character) => label,
            _ => character?,
        };
        Key::from_name(meant.encode_utf8(&mut [0; 4]))
    }
}

/// macOS sends arrows and function keys as characters of the private use area.
fn is_printable(character: char) -> bool {
    !character.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&character)
}

/// A key as minifb names it on Windows and macOS, which is by its place on a US keyboard.
#[cfg(any(test, windows, target_os = "macos"))]
enum Place {
    /// What it types depends on the layout. This is its US label.
    Typing(char),
    Fixed(Option<Key>),
}

#[cfg(any(test, windows, target_os = "macos"))]
impl Place {
    fn of(key: minifb::Key) -> Place {
        use minifb::Key::*;
        // The two libraries give letters, digits, arrows and editing keys the same names.
        let name = format!("{key:?}");
        Place::Typing(match key {
            _ if key <= Z => name.chars().next_back().unwrap_or_default().to_ascii_lowercase(),
            Apostrophe => '\'',
            Backquote => '`',
            Backslash => '\\',
            Comma => ',',
            Equal => '=',
            LeftBracket => '[',
            Minus => '-',
            Period => '.',
            RightBracket => ']',
            Semicolon => ';',
            Slash => '/',
            _ => return Place::Fixed(Key::from_name(name.trim_start_matches("NumPad"))),
        })
    }
}
