//! What minifb does not tell of X11: the desktop's scale, every click, and every key.
//!
//! minifb only tells which buttons are down now, which misses a tap on a touchpad. It names keys by the first layout
//! alone, and drops those whose symbol a US keyboard lacks. So this hooks into Xlib as it decodes those events on
//! minifb's own connection. Only typed text comes from minifb, which composes accents.

use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_int, c_uint};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, bail};
use egui::{Event, Key, Modifiers, PointerButton, pos2};
use enginebay_physics::lock;
use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use x11_dl::xlib::{self, Display, XEvent, Xlib, xEvent};
use xkeysym::Keysym;

use super::keyboard::{Keyboard, Reports, us_labels};

type Decoder = unsafe extern "C" fn(*mut Display, *mut XEvent, *mut xEvent) -> c_int;

const KINDS: [c_int; 4] = [xlib::KeyPress, xlib::KeyRelease, xlib::ButtonPress, xlib::ButtonRelease];
/// What the server adds to a PC scan code to make a key code.
const KEY_CODE_OFFSET: c_uint = 8;
/// The bits of an event's state that tell the layout in use, and Num Lock.
const LAYOUT_BITS: c_uint = 0x6000 | xlib::Mod2Mask;

/// Xlib's own decoder, which is one function for every core event.
static DECODER: OnceLock<Decoder> = OnceLock::new();
static DECODED: Mutex<VecDeque<Decoded>> = Mutex::new(VecDeque::new());

/// The atom `WM_DELETE_WINDOW`, and whether it has come.
static CLOSE: OnceLock<xlib::Atom> = OnceLock::new();
static IS_CLOSE_REQUESTED: AtomicBool = AtomicBool::new(false);

/// A key or a button that has gone down or up.
struct Decoded {
    kind: c_int,
    /// The key code, or the button.
    number: c_uint,
    /// The modifiers and the layout just before.
    state: c_uint,
    at: [c_int; 2],
}

/// The desktop's `Xft.dpi` setting, as a multiple of the usual 96.
pub fn desktop_scale() -> Option<f32> {
    let library = Xlib::open().ok()?;
    // The connection stays open: a bare server restarts when its last client leaves, and would refuse the window.
    // SAFETY: `XInitThreads` comes before any other call, as Xlib asks. A null name means the default display,
    // whose resources are null or a C string that lives as long as it does.
    let resources = unsafe {
        (library.XInitThreads)();
        let display = NonNull::new((library.XOpenDisplay)(std::ptr::null()))?;
        CStr::from_ptr(NonNull::new((library.XResourceManagerString)(display.as_ptr()))?.as_ptr())
            .to_string_lossy()
    };
    let dpi: f32 = resources.lines().find_map(|line| line.strip_prefix("Xft.dpi:"))?.trim().parse().ok()?;
    Some(dpi / 96.0)
}

pub struct X11 {
    library: Xlib,
    /// minifb's connection. The window owns this value, or outlives its use.
    display: *mut Display,
}

pub fn listen(window: &minifb::Window) -> anyhow::Result<X11> {
    let handle = window.display_handle().ok().map(|handle| handle.as_raw());
    let Some(RawDisplayHandle::Xlib(handle)) = handle else { bail!("the window is not one of X11") };
    let display = handle.display.context("the window has no display")?.as_ptr().cast();
    let library = Xlib::open()?;
    for kind in KINDS {
        // SAFETY: the display is open while `window` lives, and `decode` has a decoder's signature. Only this
        // thread reads the display's events, so `decode` cannot run before `DECODER` is set.
        let previous = unsafe { (library.XESetWireToEvent)(display, kind, Some(decode)) };
        let previous = previous.context("Xlib has no decoder of events")?;
        DECODER.get_or_init(|| previous);
    }
    // SAFETY: as above, and the name is a C string.
    unsafe {
        CLOSE.get_or_init(|| (library.XInternAtom)(display, c"WM_DELETE_WINDOW".as_ptr(), xlib::False));
        (library.XESetWireToEvent)(display, xlib::ClientMessage, Some(decode_message));
    }
    // Xlib reads the layout at its first look-up, and only then asks to hear of changes. One in between would be missed.
    // SAFETY: as above, and both results have a place.
    unsafe {
        (library.XkbLookupKeySym)(display, KEY_CODE_OFFSET as u8, 0, &mut 0, &mut 0);
        (library.XSync)(display, xlib::False);
    }
    Ok(X11 { library, display })
}

/// Whether the window manager has asked to close the window since the last call.
pub fn take_close_request() -> bool {
    IS_CLOSE_REQUESTED.swap(false, Ordering::Relaxed)
}

pub fn has_focus(window: &minifb::Window) -> bool {
    window.is_active()
}

impl Reports for X11 {
    fn key(&mut self, _: &mut Keyboard, _: minifb::Key, _: bool) {}

    fn character(&mut self, keyboard: &mut Keyboard, code: u32) {
        self.catch_up(keyboard);
        keyboard.type_code(code);
    }

    fn end_frame(&mut self, keyboard: &mut Keyboard) {
        self.catch_up(keyboard);
    }
}

impl X11 {
    /// Passes on the events that minifb has reached. Xlib decodes ahead of it, and the rest wait for their text.
    fn catch_up(&self, keyboard: &mut Keyboard) {
        let (mut waiting, mut unused) = (0_usize, XEvent { pad: [0; 24] });
        // SAFETY: the display is open. `count` gets the counter that it expects, and picks no event.
        unsafe {
            (self.library.XCheckIfEvent)(self.display, &mut unused, Some(count), (&raw mut waiting).cast())
        };
        let reached = lock(&DECODED).len().saturating_sub(waiting);
        // Looking a key up may read the connection, so the lock is not held over it.
        let events: Vec<_> = lock(&DECODED).drain(..reached).collect();
        for event in events {
            set_modifiers(keyboard, event.state);
            match event.kind {
                xlib::KeyPress | xlib::KeyRelease => self.pass_key(keyboard, &event),
                _ => pass_click(keyboard, &event),
            }
        }
    }

    fn pass_key(&self, keyboard: &mut Keyboard, &Decoded { kind, number, state, .. }: &Decoded) {
        let (mut used, mut symbol) = (0, 0);
        // SAFETY: the display is open, and both results have a place. An unknown code gives no symbol.
        unsafe {
            (self.library.XkbLookupKeySym)(
                self.display,
                number as u8,
                state & LAYOUT_BITS,
                &mut used,
                &mut symbol,
            )
        };
        let symbol = Keysym::new(symbol as u32);
        let own_bit = match symbol {
            Keysym::Shift_L | Keysym::Shift_R => xlib::ShiftMask,
            Keysym::Control_L | Keysym::Control_R => xlib::ControlMask,
            Keysym::Alt_L | Keysym::Alt_R => xlib::Mod1Mask,
            _ => 0,
        };
        if kind == xlib::KeyRelease {
            set_modifiers(keyboard, state & !own_bit);
            return keyboard.release(number);
        }
        set_modifiers(keyboard, state | own_bit);
        let us_label =
            us_labels().find(|&(code, _)| code + KEY_CODE_OFFSET == number).map(|(_, label)| label);
        keyboard.press(number, named(symbol).or_else(|| keyboard.meaning(us_label, symbol.key_char())));
    }
}

fn set_modifiers(keyboard: &mut Keyboard, state: c_uint) {
    let [shift, ctrl, alt, logo] =
        [xlib::ShiftMask, xlib::ControlMask, xlib::Mod1Mask, xlib::Mod4Mask].map(|bit| state & bit != 0);
    keyboard.set_modifiers(Modifiers { shift, ctrl, alt, command: ctrl, mac_cmd: false }, alt || logo);
}

fn pass_click(keyboard: &mut Keyboard, &Decoded { kind, number, at: [x, y], .. }: &Decoded) {
    let button = match number {
        xlib::Button1 => PointerButton::Primary,
        xlib::Button2 => PointerButton::Middle,
        xlib::Button3 => PointerButton::Secondary,
        _ => return,
    };
    let (pos, pressed) = (pos2(x as f32, y as f32), kind == xlib::ButtonPress);
    keyboard.events.push(Event::PointerButton { pos, button, pressed, modifiers: keyboard.modifiers() });
}

/// A key that types nothing.
fn named(symbol: Keysym) -> Option<Key> {
    match symbol {
        Keysym::BackSpace => Some(Key::Backspace),
        Keysym::Page_Up | Keysym::KP_Page_Up => Some(Key::PageUp),
        Keysym::Page_Down | Keysym::KP_Page_Down => Some(Key::PageDown),
        // X11 and egui give the arrows, the function keys and the other editing keys the same names.
        _ if symbol.raw() & !0xff == 0xff00 => {
            Key::from_name(symbol.name()?.trim_start_matches("XK_").trim_start_matches("KP_"))
        }
        _ => None,
    }
}

unsafe extern "C" fn count(_: *mut Display, event: *mut XEvent, counter: *mut c_char) -> c_int {
    // SAFETY: Xlib gives a whole event, and the counter that `catch_up` gave it. Key and button events are laid out
    // alike. A composed character is a key event of number 0, which Xlib makes without decoding.
    unsafe {
        *counter.cast::<usize>() +=
            usize::from(KINDS.contains(&(*event).type_) && (*event).button.button != 0);
    }
    xlib::False
}

unsafe extern "C" fn decode(display: *mut Display, event: *mut XEvent, wire: *mut xEvent) -> c_int {
    // SAFETY: these are the arguments that Xlib would have given its own decoder.
    let is_kept = DECODER.get().map_or(0, |decoder| unsafe { decoder(display, event, wire) });
    if is_kept != 0 {
        // SAFETY: the decoder has filled the event in, and this function is set only for button and key events,
        // which are laid out alike.
        let xlib::XButtonEvent { type_: kind, button: number, state, x, y, .. } = unsafe { (*event).button };
        lock(&DECODED).push_back(Decoded { kind, number, state, at: [x, y] });
    }
    is_kept
}

/// Keeps a request to close from minifb, whose window could not stay open after it.
unsafe extern "C" fn decode_message(display: *mut Display, event: *mut XEvent, wire: *mut xEvent) -> c_int {
    // SAFETY: these are the arguments that Xlib would have given its own decoder, which fills a client message in.
    let (is_kept, message) = unsafe {
        (DECODER.get().map_or(0, |decoder| decoder(display, event, wire)), (*event).client_message)
    };
    if is_kept != 0 && message.format == 32 && CLOSE.get() == Some(&(message.data.get_long(0) as xlib::Atom))
    {
        IS_CLOSE_REQUESTED.store(true, Ordering::Relaxed);
        return xlib::False;
    }
    is_kept
}
