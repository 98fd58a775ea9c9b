//! Turns minifb's keyboard and mouse into egui's events, without losing one that is over within a frame.

use std::cell::RefCell;
use std::rc::Rc;

use egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, TouchPhase, pos2, vec2};
use minifb::{InputCallback, Key, MouseButton, MouseMode, Window};

#[cfg(target_os = "macos")]
use super::keyboard::macos::native;
#[cfg(windows)]
use super::keyboard::windows::native;
use super::keyboard::{Keyboard, Reports};
#[cfg(all(unix, not(target_os = "macos")))]
use super::x11 as native;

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

/// Whether the system's reports have every click among them. Elsewhere the buttons are looked at once a frame.
const REPORTS_CLICKS: bool = cfg!(all(unix, not(target_os = "macos")));

/// Shared with minifb, which calls back with what is typed.
#[derive(Clone)]
struct Listener(Rc<RefCell<(Box<dyn Reports>, Keyboard)>>);

impl InputCallback for Listener {
    fn add_char(&mut self, code: u32) {
        let (reports, keyboard) = &mut *self.0.borrow_mut();
        reports.character(keyboard, code);
    }

    fn set_key_state(&mut self, key: Key, pressed: bool) {
        let (reports, keyboard) = &mut *self.0.borrow_mut();
        reports.key(keyboard, key, pressed);
    }
}

/// The pointer as egui knows it.
#[derive(Default)]
struct Pointer {
    at: Option<Pos2>,
    /// By `PointerButton`.
    held: [bool; egui::NUM_POINTER_BUTTONS],
}

impl Pointer {
    /// Adds the pointer's moves to a frame's events. minifb has seen it `anywhere`, which may be `inside` the window.
    ///
    /// It looks before it reads the clicks, so what it saw may be older than they are, and would turn a click into a
    /// drag. After a click only the next frame's look counts.
    fn add_moves(
        &mut self,
        reported: Vec<Event>,
        inside: Option<Pos2>,
        anywhere: Option<Pos2>,
    ) -> Vec<Event> {
        let (mut events, mut has_clicked) = (Vec::new(), false);
        for event in reported {
            if let Event::PointerButton { pos, button, pressed, .. } = event {
                events.extend(self.move_to(Some(pos)));
                (self.held[button as usize], has_clicked) = (pressed, true);
            }
            events.push(event);
        }
        if !has_clicked {
            events.extend(self.move_to(if self.held.contains(&true) { anywhere } else { inside }));
        }
        events
    }

    fn move_to(&mut self, to: Option<Pos2>) -> Option<Event> {
        (std::mem::replace(&mut self.at, to) != to)
            .then(|| to.map_or(Event::PointerGone, Event::PointerMoved))
    }
}

pub struct InputReader {
    listener: Listener,
    pointer: Pointer,
    focused: bool,
}

impl InputReader {
    pub fn attach(window: &mut Window) -> anyhow::Result<InputReader> {
        let reports: Box<dyn Reports> = Box::new(native::listen(window)?);
        let listener = Listener(Rc::new(RefCell::new((reports, Keyboard::default()))));
        window.set_input_callback(Box::new(listener.clone()));
        Ok(InputReader { listener, pointer: Pointer::default(), focused: false })
    }

    /// `scale` is the pixels in one of egui's points.
    pub fn take(&mut self, window: &Window, scale: f32) -> Vec<Event> {
        let position = |mode| window.get_mouse_pos(mode).map(|(x, y)| pos2(x, y));
        let (inside, anywhere) = (position(MouseMode::Discard), position(MouseMode::Pass));
        let (mut reported, modifiers) = self.take_reports(window);
        if !REPORTS_CLICKS {
            reported.extend(self.changed_buttons(window, anywhere, modifiers));
        }

        let mut events = self.pointer.add_moves(reported, inside, anywhere);
        if let Some((x, y)) = window.get_scroll_wheel() {
            let (unit, phase, source) = (MouseWheelUnit::Line, TouchPhase::Move, MouseWheelSource::Unknown);
            events.push(Event::MouseWheel { unit, delta: vec2(x, y) / NOTCH, phase, source, modifiers });
        }

        for event in &mut events {
            if let Event::PointerMoved(pos) | Event::PointerButton { pos, .. } = event {
                *pos = *pos / scale;
            }
        }
        events
    }

    fn take_reports(&mut self, window: &Window) -> (Vec<Event>, Modifiers) {
        let (reports, keyboard) = &mut *self.listener.0.borrow_mut();
        reports.end_frame(keyboard);
        match (std::mem::replace(&mut self.focused, native::has_focus(window)), self.focused) {
            (true, false) => keyboard.lose_focus(),
            (false, true) => keyboard.events.push(Event::WindowFocused(true)),
            _ => {}
        }
        (std::mem::take(&mut keyboard.events), keyboard.modifiers())
    }

    fn changed_buttons(&self, window: &Window, pos: Option<Pos2>, modifiers: Modifiers) -> Vec<Event> {
        let change = |(theirs, button): (MouseButton, PointerButton)| {
            let pressed = window.get_mouse_down(theirs);
            let click = Event::PointerButton { pos: pos?, button, pressed, modifiers };
            (pressed != self.pointer.held[button as usize]).then_some(click)
        };
        BUTTONS.into_iter().filter_map(change).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_that_was_seen_before_a_press_does_not_make_it_a_drag() {
        let (before, pos, after) = (Some(pos2(0.0, 0.0)), pos2(40.0, 50.0), pos2(90.0, -5.0));
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        let mut pointer = Pointer::default();
        assert_eq!(
            pointer.add_moves(vec![click(pos, true)], before, before),
            [Event::PointerMoved(pos), click(pos, true)]
        );
        // A drag goes on outside the window, and the pointer is gone once it is let go there.
        assert_eq!(pointer.add_moves(vec![], None, Some(after)), [Event::PointerMoved(after)]);
        assert_eq!(pointer.add_moves(vec![click(after, false)], None, Some(after)), [click(after, false)]);
        assert_eq!(pointer.add_moves(vec![], None, Some(after)), [Event::PointerGone]);
    }
}
