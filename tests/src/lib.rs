//! What the end-to-end tests stand on: the freshly built program, and a private place to run it in.
//!
//! The tests are the modules of `tests/end_to_end`. They know the program only as its users do.

mod program;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub use program::{cargo, example, plugin, program, workspace};

/// The examples in the guide for games run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/in-your-game.md")]
struct InYourGame;

/// So long that only what will never happen fails to happen within it, even on a crowded machine.
const DEADLINE: Duration = Duration::from_secs(60);

/// A temporary folder to run the program in, apart from the plugins that its user has installed. The bundled
/// plugins are found, because they lie beside the program.
pub struct Sandbox {
    folder: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        let sandbox = Sandbox { folder: TempDir::with_prefix("enginebay-test-").unwrap() };
        for folder in [sandbox.engines(), sandbox.temporary()] {
            fs::create_dir(folder).unwrap();
        }
        sandbox
    }
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox::default()
    }

    /// The program's current folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A folder on the program's search path.
    pub fn engines(&self) -> PathBuf {
        self.path().join("engines")
    }

    /// Where the program keeps its temporary files.
    pub fn temporary(&self) -> PathBuf {
        self.path().join("tmp")
    }

    /// Writes a file in the program's current folder.
    pub fn write(&self, name: &str, contents: impl ToString) -> PathBuf {
        let path = self.path().join(name);
        fs::write(&path, contents.to_string()).unwrap();
        path
    }

    /// The program, with no arguments and no display.
    pub fn command(&self) -> Command {
        self.command_for(program())
    }

    /// Any program, in the same surroundings.
    pub fn command_for(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).stdin(Stdio::null());
        command.env("ENGINEBAY_PATH", self.engines()).env("XDG_DATA_HOME", self.path().join("data"));
        command.envs(["TMPDIR", "TMP", "XDG_RUNTIME_DIR"].map(|name| (name, self.temporary())));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs the program to its end. The arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(self.command().args(arguments.split_whitespace()))
    }

    /// The document from a run with `--json`, which must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).exits(0).json()
    }
}

/// How a program ended. Each assertion shows all of it when it fails.
#[derive(Debug)]
pub struct Outcome {
    pub command: String,
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Runs a command to its end. Its output must be UTF-8.
    pub fn of(command: &mut Command) -> Outcome {
        let shown = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
        let Output { status, stdout, stderr } =
            command.output().unwrap_or_else(|error| panic!("{shown}: {error}"));
        let [stdout, stderr] =
            [stdout, stderr].map(|bytes| String::from_utf8(bytes).expect("output is UTF-8"));
        Outcome { command: shown, status: status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    /// Asserts that standard output holds a text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Outcome {
        assert!(self.stdout.contains(text), "no `{text}` on standard output of {self}");
        self
    }

    /// Asserts that standard error holds a text.
    #[track_caller]
    pub fn tells(self, text: &str) -> Outcome {
        assert!(self.stderr.contains(text), "no `{text}` on standard error of {self}");
        self
    }

    /// Standard output, which must be one JSON document and nothing else.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in the output of {self}"))
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Outcome { command, status, stdout, stderr } = self;
        write!(f, "{command}, with status {status:?}\n--- stdout\n{stdout:.4000}\n--- stderr\n{stderr:.4000}")
    }
}

/// The items of a JSON array.
#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// Asks again and again until there is an answer.
///
/// # Panics
/// If there is none within a minute.
#[track_caller]
pub fn wait_for<T>(what: &str, mut answer: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = answer() {
            return answer;
        }
        assert!(start.elapsed() < DEADLINE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
