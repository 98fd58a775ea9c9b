//! The reports that minifb 0.29 gives on Windows and macOS, as its source has them. X11 is tested in a real window.

use std::cell::Cell;
use std::rc::Rc;

use egui::{Event, Modifiers};
use minifb::Key::{self, *};

use super::macos::MacOs;
use super::windows::{Held, System, Windows};
use super::{Keyboard, Reports, us_labels};

/// What three layouts put on the keys that type, in the order of `us_labels`.
const FRENCH: &str = "&é\"'(-è_çà)=azertyuiop^$qsdfghjklmù²*wxcvbn,;:!";
const GERMAN: &str = "1234567890ß´qwertzuiopü+asdfghjklöä^#yxcvbnm,.-";
const RUSSIAN: &str = "1234567890-=йцукенгшщзхъфывапролджэё\\ячсмитьбю.";

struct Desk<R> {
    reports: R,
    keyboard: Keyboard,
}

impl<R: Reports> Desk<R> {
    /// A key goes down, types, and comes up.
    fn tap(&mut self, key: Key, text: &str) {
        self.hold(key, text);
        self.reports.key(&mut self.keyboard, key, false);
    }

    fn hold(&mut self, key: Key, text: &str) {
        self.reports.key(&mut self.keyboard, key, true);
        text.encode_utf16().for_each(|unit| self.reports.character(&mut self.keyboard, unit.into()));
    }

    fn events(&mut self) -> Vec<Event> {
        self.reports.end_frame(&mut self.keyboard);
        std::mem::take(&mut self.keyboard.events)
    }

    /// The presses, as `Command+Shift+S`, and the texts in quotes.
    fn heard(&mut self) -> String {
        let word = |event| match event {
            Event::Key { key, pressed: true, modifiers: Modifiers { command, alt, shift, .. }, .. } => {
                let held = [(command, "Command+"), (alt, "Alt+"), (shift, "Shift+")];
                Some(held.iter().filter(|it| it.0).map(|it| it.1).chain([key.name()]).collect())
            }
            Event::Text(text) => Some(format!("'{text}'")),
            _ => None,
        };
        self.events().into_iter().filter_map(word).collect::<Vec<String>>().join(" ")
    }

    fn released(&mut self) -> Vec<egui::Key> {
        let key = |event| if let Event::Key { key, pressed: false, .. } = event { Some(key) } else { None };
        self.events().into_iter().filter_map(key).collect()
    }
}

struct Pc(&'static str, Rc<Cell<Held>>);

impl System for Pc {
    fn held(&self) -> Held {
        self.1.get()
    }

    fn character(&self, scan_code: u32) -> Option<char> {
        self.0.chars().nth(us_labels().position(|(code, _)| code == scan_code)?)
    }
}

fn pc(layout: &'static str) -> Desk<Windows<Pc>> {
    assert_eq!(layout.chars().count(), us_labels().count());
    Desk { reports: Windows(Pc(layout, Rc::default())), keyboard: Keyboard::default() }
}

impl Desk<Windows<Pc>> {
    /// Of these minifb reports Ctrl and Shift, and not Alt. AltGr is the left Ctrl and then the right Alt.
    fn modifiers(&mut self, names: &str) {
        let [shift, ctrl, alt] = ["shift", "ctrl", "alt"].map(|name| names.contains(name));
        let before = self.reports.0.1.replace(Held { shift, ctrl, ..Held::default() });
        for (key, was, is) in [(LeftCtrl, before.ctrl, ctrl), (LeftShift, before.shift, shift)] {
            if was != is {
                self.reports.key(&mut self.keyboard, key, is);
            }
        }
        self.reports.0.1.set(Held { shift, ctrl, alt, logo: false });
    }
}

fn mac() -> Desk<MacOs> {
    Desk { reports: MacOs::default(), keyboard: Keyboard::default() }
}

impl Desk<MacOs> {
    fn flags_changed(&mut self, down: &[Key]) {
        for key in [LeftCtrl, RightCtrl, LeftShift, RightShift, LeftAlt, RightAlt, LeftSuper, RightSuper] {
            self.reports.key(&mut self.keyboard, key, down.contains(&key));
        }
    }
}

#[test]
fn on_windows_alt_gr_types_and_is_no_shortcut() {
    let mut desk = pc(GERMAN);
    desk.modifiers("ctrl alt");
    desk.tap(Q, "@");
    desk.tap(Minus, "\\");
    desk.modifiers("ctrl");
    desk.tap(Q, "\u{11}");
    assert_eq!(desk.heard(), "Q '@' '\\' Command+Q");
}

#[test]
fn on_windows_alt_f4_quits_and_other_keys_with_alt_do_nothing() {
    let mut desk = pc(GERMAN);
    desk.modifiers("alt");
    desk.tap(R, "r");
    desk.tap(Space, " ");
    desk.tap(F5, "");
    desk.tap(F4, "");
    desk.modifiers("");
    desk.tap(F4, "");
    assert_eq!(desk.heard(), "Command+Q F4");
}

#[test]
fn on_windows_shortcuts_follow_the_layout() {
    for (layout, keys, heard) in [
        (FRENCH, &[Q, A, W, Semicolon, Key2, Key6][..], "A Q Z M 2 Minus"),
        (GERMAN, &[Y, Z, RightBracket, Slash, NumPadPlus, NumPad3], "Z Y Plus Minus Plus 3"),
        (RUSSIAN, &[S, Z, Key2], "S Z 2"),
    ] {
        let mut desk = pc(layout);
        desk.modifiers("ctrl");
        keys.iter().for_each(|&key| desk.tap(key, ""));
        assert_eq!(desk.heard().replace("Command+", ""), heard);
    }
}

#[test]
fn a_key_comes_up_as_what_it_went_down_as() {
    let mut desk = pc(FRENCH);
    desk.modifiers("ctrl shift");
    desk.hold(Key6, "");
    assert_eq!(desk.heard(), "Command+Shift+6");
    desk.modifiers("alt");
    desk.reports.key(&mut desk.keyboard, Key6, false);
    assert_eq!(desk.released(), [egui::Key::Num6]);
}

#[test]
fn a_character_in_two_halves_is_typed_whole() {
    let mut desk = pc(GERMAN);
    desk.tap(Unknown, "𝛼");
    assert_eq!(desk.heard(), "'𝛼'");
}

#[test]
fn on_macos_a_modifier_works_on_either_side() {
    for (command, shift) in [(LeftSuper, LeftShift), (RightSuper, RightShift), (LeftSuper, RightShift)] {
        let mut desk = mac();
        desk.flags_changed(&[command]);
        desk.tap(S, "s");
        desk.flags_changed(&[command, shift]);
        desk.tap(S, "s");
        desk.flags_changed(&[shift]);
        desk.tap(R, "R");
        desk.flags_changed(&[]);
        desk.tap(Up, "\u{f700}");
        assert_eq!(desk.heard(), "Command+S Command+Shift+S Shift+R 'R' Up");
    }
}

#[test]
fn on_macos_shortcuts_follow_the_layout_and_option_types() {
    let mut desk = mac();
    desk.flags_changed(&[LeftSuper]);
    desk.tap(Q, "a");
    desk.tap(Key2, "é");
    desk.tap(Semicolon, "m");
    assert_eq!(desk.heard(), "Command+A Command+2 Command+M");
    desk.flags_changed(&[LeftAlt, LeftShift]);
    desk.tap(Period, "\\");
    // A dead key gives no character.
    desk.tap(LeftBracket, "");
    assert_eq!(desk.heard(), "Alt+Shift+Backslash '\\'");
}

#[test]
fn nothing_stays_down_after_a_loss_of_focus() {
    let mut desk = mac();
    desk.hold(Right, "\u{f703}");
    desk.hold(W, "z");
    desk.flags_changed(&[LeftSuper]);
    desk.events();
    desk.keyboard.lose_focus();
    assert_eq!(desk.released(), [egui::Key::Z, egui::Key::ArrowRight]);
    desk.tap(Q, "q");
    assert_eq!(desk.heard(), "Q 'q'");
}
