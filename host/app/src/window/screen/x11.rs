//! What minifb does not tell of X11: the desktop's scale, and every click.
//!
//! minifb only tells which buttons are down now, which misses a tap on a touchpad, so
//! this hooks into Xlib as it decodes button events on minifb's own connection.

use std::ffi::{CStr, c_int};
use std::ptr::NonNull;
use std::sync::{Mutex, OnceLock, PoisonError};

use egui::{PointerButton, pos2};
use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use x11_dl::xlib::{self, Display, XEvent, Xlib, xEvent};

use super::input::{Click, Clicks};

type Decoder = unsafe extern "C" fn(*mut Display, *mut XEvent, *mut xEvent) -> c_int;

/// Xlib's own decoder, which is one function for every core event.
static DECODER: OnceLock<Decoder> = OnceLock::new();
static CLICKS: Mutex<Clicks> = Mutex::new(Clicks { all: Vec::new(), follow_a_key: false });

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

/// Starts listening for clicks, and returns the function that takes the clicks so far.
pub fn observe_clicks(window: &minifb::Window) -> Option<fn() -> Clicks> {
    let RawDisplayHandle::Xlib(handle) = window.display_handle().ok()?.as_raw() else { return None };
    let (library, display) = (Xlib::open().ok()?, handle.display?.as_ptr().cast());
    for kind in [xlib::ButtonPress, xlib::ButtonRelease, xlib::KeyPress] {
        // SAFETY: the display is open while `window` lives, and `decode` has a decoder's signature. Only this
        // thread reads the display's events, so `decode` cannot run before `DECODER` is set.
        let previous = unsafe { (library.XESetWireToEvent)(display, kind, Some(decode)) }?;
        DECODER.get_or_init(|| previous);
    }
    Some(|| std::mem::take(&mut CLICKS.lock().unwrap_or_else(PoisonError::into_inner)))
}

unsafe extern "C" fn decode(display: *mut Display, event: *mut XEvent, wire: *mut xEvent) -> c_int {
    // SAFETY: these are the arguments that Xlib would have given its own decoder.
    let decoded = DECODER.get().map_or(0, |decoder| unsafe { decoder(display, event, wire) });
    if decoded != 0 {
        // SAFETY: the decoder has filled the event in, and this function is set only for button and key events,
        // which are laid out alike.
        let event = unsafe { (*event).button };
        let mut clicks = CLICKS.lock().unwrap_or_else(PoisonError::into_inner);
        if event.type_ == xlib::KeyPress {
            clicks.follow_a_key |= clicks.all.is_empty();
            return decoded;
        }
        let button = match event.button {
            xlib::Button1 => PointerButton::Primary,
            xlib::Button2 => PointerButton::Middle,
            xlib::Button3 => PointerButton::Secondary,
            _ => return decoded,
        };
        let (pressed, pos) = (event.type_ == xlib::ButtonPress, pos2(event.x as f32, event.y as f32));
        clicks.all.push(Click { button, pressed, pos });
    }
    decoded
}
