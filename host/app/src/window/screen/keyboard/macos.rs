//! On macOS minifb names a key by its place, and then gives its character, even with Cmd. At each change of a
//! modifier it reports all eight, the left one before the right.

use std::collections::BTreeSet;

use egui::Modifiers;
use minifb::Key::{
    self, LeftAlt, LeftCtrl, LeftShift, LeftSuper, RightAlt, RightCtrl, RightShift, RightSuper,
};

use super::{Keyboard, Place, Reports};

#[derive(Default)]
pub struct MacOs {
    modifiers: BTreeSet<Key>,
    /// A key that has just gone down, with its US label. Its character will tell what it means.
    waiting: Option<(Key, char)>,
}

impl MacOs {
    fn settle(&mut self, keyboard: &mut Keyboard, character: Option<char>) {
        if let Some((key, label)) = self.waiting.take() {
            keyboard.press(key as u32, keyboard.meaning(Some(label), character));
        }
    }

    fn set_modifier(&mut self, keyboard: &mut Keyboard, key: Key, pressed: bool) {
        match pressed {
            true => self.modifiers.insert(key),
            false => self.modifiers.remove(&key),
        };
        // Until the last report, the others are as they were, perhaps before a loss of focus.
        if key == RightSuper {
            let is_down = |sides: [Key; 2]| sides.iter().any(|side| self.modifiers.contains(side));
            let [shift, ctrl, alt, command] = [
                [LeftShift, RightShift],
                [LeftCtrl, RightCtrl],
                [LeftAlt, RightAlt],
                [LeftSuper, RightSuper],
            ]
            .map(is_down);
            // Option types characters, as AltGr does.
            keyboard.set_modifiers(Modifiers { shift, ctrl, alt, command, mac_cmd: command }, false);
        }
    }
}

impl Reports for MacOs {
    fn key(&mut self, keyboard: &mut Keyboard, key: Key, pressed: bool) {
        self.settle(keyboard, None);
        match (key, Place::of(key)) {
            (
                LeftShift | RightShift | LeftCtrl | RightCtrl | LeftAlt | RightAlt | LeftSuper | RightSuper,
                _,
            ) => self.set_modifier(keyboard, key, pressed),
            _ if !pressed => keyboard.release(key as u32),
            (_, Place::Fixed(meaning)) => keyboard.press(key as u32, meaning),
            (_, Place::Typing(label)) => self.waiting = Some((key, label)),
        }
    }

    fn character(&mut self, keyboard: &mut Keyboard, code: u32) {
        self.settle(keyboard, char::from_u32(code));
        keyboard.type_code(code);
    }

    fn end_frame(&mut self, keyboard: &mut Keyboard) {
        self.settle(keyboard, None);
    }
}

#[cfg(target_os = "macos")]
pub mod native {
    use objc2::runtime::AnyObject;
    use objc2::{class, msg_send, sel};

    use super::MacOs;

    /// Also takes Quit out of minifb's menu. It would end the process at Cmd+Q, before the window could ask about
    /// unsaved work; without it, the keys reach the window.
    pub fn listen(_: &minifb::Window) -> anyhow::Result<MacOs> {
        // SAFETY: this is the main thread, on which minifb has opened the window and made a menu bar whose first
        // item is the application's menu. Each message has the types that AppKit declares.
        unsafe {
            let application: *mut AnyObject = msg_send![class!(NSApplication), sharedApplication];
            let bar: *mut AnyObject = msg_send![application, mainMenu];
            let item: *mut AnyObject = msg_send![bar, itemAtIndex: 0_isize];
            let menu: *mut AnyObject = msg_send![item, submenu];
            let nobody = std::ptr::null_mut::<AnyObject>();
            let quit: isize = msg_send![menu, indexOfItemWithTarget: nobody, andAction: sel!(terminate:)];
            if quit >= 0 {
                let () = msg_send![menu, removeItemAtIndex: quit];
            }
        }
        Ok(MacOs::default())
    }

    /// minifb's `is_active` stays false once the window has had the focus.
    pub fn has_focus(window: &minifb::Window) -> bool {
        // SAFETY: the handle is an `NSWindow`, which lives as long as `window`.
        unsafe { msg_send![window.get_window_handle().cast::<AnyObject>(), isKeyWindow] }
    }
}
