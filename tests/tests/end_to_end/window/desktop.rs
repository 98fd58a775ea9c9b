//! The program's window on a private Xvfb: steered with xdotool, and seen in the server's frame buffer.

use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Child, Command, ExitStatus, Stdio};

use enginebay_tests::{Outcome, Sandbox, wait_for};
use x11_dl::xlib::{self, Xlib};

const SCREEN: &str = "1920x800x24";
const NEEDS: &str = "the window's tests need Xvfb and xdotool";

/// Pixels from the window's top left corner.
pub type Point = [usize; 2];

/// Columns and rows of the window.
pub type Area = [Range<usize>; 2];

/// Ends its process when dropped.
struct Process(Child);

impl Process {
    /// Takes a signal's name, such as `TERM`. Returns whether it was sent.
    fn signal(&self, name: &str) -> bool {
        let kill = format!("kill -s {name} {}", self.0.id());
        Command::new("sh").args(["-c", &kill]).status().is_ok_and(|status| status.success())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // SIGTERM lets Xvfb remove its socket. A stopped process takes it only when it goes on.
            self.signal("TERM");
            self.signal("CONT");
            let _ = self.0.wait();
        }
    }
}

pub struct Desktop<'s> {
    program: Process,
    _server: Process,
    sandbox: &'s Sandbox,
    display: String,
    window: String,
}

impl Desktop<'_> {
    /// Starts the program, and waits until an engine runs the scene. The window is in the screen's corner.
    pub fn open<'s>(sandbox: &'s Sandbox, arguments: &[&str]) -> Desktop<'s> {
        Desktop::start(sandbox, sandbox.command().args(arguments), ".on.*Engine.Bay")
    }

    /// Starts any program, and waits for a window whose title matches a pattern with no spaces.
    pub fn start<'s>(sandbox: &'s Sandbox, command: &mut Command, title: &str) -> Desktop<'s> {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-nocursor", "-nolisten", "tcp", "-screen", "0", SCREEN]);
        server.arg("-fbdir").arg(sandbox.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut server, mut number) = (Process(server.spawn().expect(NEEDS)), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");

        let display = format!(":{}", number.trim());
        command.env("DISPLAY", &display).stderr(File::create(sandbox.path().join("log")).unwrap());
        let program = Process(command.spawn().unwrap());
        let mut desktop = Desktop { program, _server: server, sandbox, display, window: String::new() };
        desktop.window = wait_for("the window", || {
            assert!(desktop.program.0.try_wait().unwrap().is_none(), "it ended: {}", desktop.log());
            desktop.xdotool(&format!("search --name {title}")).stdout.lines().next().map(str::to_owned)
        });
        desktop.act(&format!("windowmove {} 0 0", desktop.window));
        desktop.rest_pointer();
        desktop
    }

    fn xdotool(&self, script: &str) -> Outcome {
        Outcome::of(Command::new("xdotool").args(script.split_whitespace()).env("DISPLAY", &self.display))
    }

    fn log(&self) -> String {
        fs::read_to_string(self.sandbox.path().join("log")).unwrap()
    }

    /// Runs xdotool's commands, such as `key space`.
    pub fn act(&self, script: &str) {
        self.xdotool(script).exits(0);
    }

    /// Takes setxkbmap's arguments, such as `fr`.
    pub fn set_layout(&self, layout: &str) {
        // The server gives xdotool's keyboard its layout at the first key.
        self.act("key Shift_L");
        Outcome::of(Command::new("setxkbmap").args(layout.split(' ')).env("DISPLAY", &self.display)).exits(0);
    }

    /// Presses and releases with no time between, as a touchpad does, and leaves before a tooltip opens.
    pub fn click(&self, [x, y]: Point) {
        self.act(&format!("mousemove {x} {y} mousedown 1 mouseup 1"));
        self.rest_pointer();
    }

    /// Types a text with no spaces over what a field holds, and presses Enter.
    pub fn enter(&self, text: &str) {
        self.act("key ctrl+a");
        self.act(&format!("type --delay 0 -- {text}"));
        self.act("key Return");
    }

    /// Does something, and waits until it has changed a part of the window.
    #[track_caller]
    pub fn change(&self, area: &Area, action: impl FnOnce()) {
        let before = self.look(area);
        action();
        self.wait_to_see("a change", area, |shot| *shot != before);
    }

    /// Does something while the program stands still, as on a busy machine, so that it all arrives in one frame.
    pub fn in_one_frame(&self, actions: impl FnOnce()) {
        assert!(self.program.signal("STOP"));
        actions();
        assert!(self.program.signal("CONT"));
    }

    /// With no window manager, keys go to the window under the pointer.
    pub fn rest_pointer(&self) {
        self.act("mousemove 0 0");
    }

    pub fn resize(&self, [width, height]: Point) {
        self.act(&format!("windowsize {} {width} {height}", self.window));
    }

    /// The title changes only after the picture that goes with it is on the screen.
    #[track_caller]
    pub fn wait_for_title(&self, end: &str) {
        let end = format!("{end} - Engine Bay");
        wait_for(&format!("the title `{end}`"), || {
            let title = self.xdotool(&format!("getwindowname {}", self.window));
            assert_eq!(title.status, Some(0), "the window has gone: {}", self.log());
            title.stdout.trim_end().ends_with(&end).then_some(())
        });
    }

    /// Reads the XWD file in which Xvfb keeps its screen.
    pub fn look(&self, area: &Area) -> Shot {
        let file = fs::read(self.sandbox.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let (header, is_big_endian, row_length, colors) = (field(0), field(7) == 1, field(12), field(19));
        let rows = area[1].clone().map(|y| file[header + 12 * colors + y * row_length..].as_chunks().0);
        let rgb = |&[a, b, c, d]: &[u8; 4]| if is_big_endian { [b, c, d] } else { [c, b, a] };
        Shot {
            pixels: rows.flat_map(|row| row[area[0].clone()].iter().map(rgb)).collect(),
            area: area.clone(),
        }
    }

    /// Looks until what is seen passes a test.
    #[track_caller]
    pub fn wait_to_see(&self, what: &str, area: &Area, test: impl Fn(&Shot) -> bool) -> Shot {
        wait_for(what, || Some(self.look(area)).filter(&test))
    }

    /// The processes that the program has started and that are still there.
    pub fn children(&self) -> Vec<String> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.program.0.id())).unwrap().flatten();
        let lists = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
        lists.collect::<String>().split_whitespace().map(str::to_owned).collect()
    }

    pub fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.window)).stdout
    }

    /// Sends what a window manager does for a click on the close button.
    pub fn close(&self) {
        let (library, name) = (Xlib::open().unwrap(), CString::new(&*self.display).unwrap());
        let window = self.window.parse().unwrap();
        // SAFETY: the display is checked and open until the last call, the names are C strings, and a client message
        // of zeros is valid.
        unsafe {
            let display = (library.XOpenDisplay)(name.as_ptr());
            assert!(!display.is_null());
            let atom = |name: &CStr| (library.XInternAtom)(display, name.as_ptr(), xlib::False);
            let (type_, message_type) = (xlib::ClientMessage, atom(c"WM_PROTOCOLS"));
            let mut message =
                xlib::XClientMessageEvent { type_, window, message_type, format: 32, ..std::mem::zeroed() };
            message.data.set_long(0, atom(c"WM_DELETE_WINDOW") as _);
            (library.XSendEvent)(display, window, xlib::False, 0, &mut message.into());
            (library.XCloseDisplay)(display);
        }
    }

    /// Ends the program with no warning, as a crash does.
    pub fn kill(mut self) {
        self.program.0.kill().unwrap();
        self.wait_for_end();
    }

    pub fn quit(&mut self) -> ExitStatus {
        self.act("key ctrl+q");
        self.wait_for_end()
    }

    pub fn wait_for_end(&mut self) -> ExitStatus {
        wait_for("the program to end", || self.program.0.try_wait().unwrap())
    }
}

/// A part of the screen at one moment.
#[derive(PartialEq)]
pub struct Shot {
    pixels: Vec<[u8; 3]>,
    area: Area,
}

impl Shot {
    pub fn count(&self, is_wanted: impl Fn([u8; 3]) -> bool) -> usize {
        self.pixels.iter().filter(|&&pixel| is_wanted(pixel)).count()
    }

    /// The middle of the pixels of some colour, if there are any.
    pub fn find(&self, is_wanted: impl Fn([u8; 3]) -> bool) -> Option<Point> {
        let width = self.area[0].len();
        let found = self.pixels.iter().enumerate().filter(|&(_, &pixel)| is_wanted(pixel));
        let [x, y, count] =
            found.fold([0; 3], |[x, y, count], (i, _)| [x + i % width, y + i / width, count + 1]);
        (count > 0).then(|| [self.area[0].start + x / count, self.area[1].start + y / count])
    }
}
