//! On Windows minifb names a key by its place, whatever the layout. It never reports Alt or the Windows key, and it
//! keeps Alt+F4 from the system. So the layout and the modifiers are asked for at each report.

use egui::{Key, Modifiers};

use super::{Keyboard, Place, Reports, us_labels};

/// The modifiers that are down, on either side.
#[derive(Clone, Copy, Default)]
pub struct Held {
    pub shift: bool,
    pub ctrl: bool,
    pub alt: bool,
    pub logo: bool,
}

/// What is asked of Windows.
pub trait System {
    /// As of the message that is being handled.
    fn held(&self) -> Held;

    /// What the layout puts on a key, without modifiers.
    fn character(&self, scan_code: u32) -> Option<char>;
}

pub struct Windows<S>(pub S);

impl<S: System> Windows<S> {
    fn read_modifiers(&self, keyboard: &mut Keyboard) -> Modifiers {
        let Held { shift, ctrl, alt, logo } = self.0.held();
        // Ctrl with Alt is AltGr, which only chooses another character.
        let (ctrl, alt) = (ctrl && !alt, alt && !ctrl);
        keyboard.set_modifiers(Modifiers { shift, ctrl, alt, command: ctrl, mac_cmd: false }, alt || logo);
        keyboard.modifiers()
    }
}

impl<S: System> Reports for Windows<S> {
    fn key(&mut self, keyboard: &mut Keyboard, key: minifb::Key, pressed: bool) {
        let modifiers = self.read_modifiers(keyboard);
        match Place::of(key) {
            _ if !pressed => keyboard.release(key as u32),
            Place::Fixed(Some(Key::F4)) if modifiers.alt => {
                let quit = Modifiers::CTRL | Modifiers::COMMAND;
                [true, false].into_iter().for_each(|pressed| keyboard.push_key(Key::Q, pressed, quit));
            }
            Place::Fixed(meaning) => keyboard.press(key as u32, meaning),
            Place::Typing(label) => {
                let scan_code = us_labels().find(|&(_, it)| it == label).map(|(code, _)| code);
                let character = scan_code.and_then(|code| self.0.character(code));
                keyboard.press(key as u32, keyboard.meaning(Some(label), character));
            }
        }
    }

    fn character(&mut self, keyboard: &mut Keyboard, code: u32) {
        self.read_modifiers(keyboard);
        keyboard.type_code(code);
    }

    fn end_frame(&mut self, keyboard: &mut Keyboard) {
        self.read_modifiers(keyboard);
    }
}

#[cfg(windows)]
pub mod native {
    use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;

    use super::{Held, System, Windows};

    pub struct User32;

    impl System for User32 {
        fn held(&self) -> Held {
            // SAFETY: it takes any number, and reads this thread's own state.
            let is_down = |key: VIRTUAL_KEY| unsafe { GetKeyState(key.into()) } < 0;
            Held {
                shift: is_down(VK_SHIFT),
                ctrl: is_down(VK_CONTROL),
                alt: is_down(VK_MENU),
                logo: is_down(VK_LWIN) || is_down(VK_RWIN),
            }
        }

        fn character(&self, scan_code: u32) -> Option<char> {
            // SAFETY: it takes any numbers, and gives 0 where there is no translation.
            let map = |code, kind| unsafe { MapVirtualKeyW(code, kind) };
            // A dead key has the top bit set, which makes it no character.
            char::from_u32(map(map(scan_code, MAPVK_VSC_TO_VK), MAPVK_VK_TO_CHAR)).filter(|&it| it != '\0')
        }
    }

    pub fn listen(_: &minifb::Window) -> anyhow::Result<Windows<User32>> {
        Ok(Windows(User32))
    }

    pub fn has_focus(window: &minifb::Window) -> bool {
        window.is_active()
    }
}
