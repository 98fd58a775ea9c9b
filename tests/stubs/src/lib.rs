//! Real plugins, broken in every way, compiled when a test asks for one.
//!
//! ```text
//! let sound = Stub::c().install(folder, "sound");
//! let crash = Stub::c().fault(Fault::Segfault, Place::Step(3)).install(folder, "crash");
//! ```
//!
//! Left alone, a stub claims every feature but snapshots, and lets its bodies fall through each other, by semi-implicit
//! Euler. The sources are in `sources/`. Each variant is compiled once, and kept in `stubs/` in Cargo's
//! output folder. This crate knows nothing of the host.

mod compile;
mod damage;
mod toolchain;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

pub use damage::Damage;

/// Something that a stub does wrong, at a [`Place`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// Never returns.
    Hang,
    /// Prints "last words of the stub", as all fatal faults do, and writes through a null pointer.
    Segfault,
    /// Calls `abort`.
    Abort,
    /// Calls `exit(0)`.
    Exit,
    /// Recurses for ever.
    StackOverflow,
    /// Allocates until that fails, and then uses the null pointer.
    RunawayMemory,
    /// Returns ERROR with the message "the stub gave up".
    Error,
    /// Returns UNAVAILABLE with the message "install libimaginary".
    Unavailable,
    /// Returns ERROR with escape codes and invalid UTF-8 in the message and in its output.
    GarbledError,
    /// Panics with "the stub lost its nerve". Rust stubs only.
    Panic,
    /// Prints 20 MB on each of stdout and stderr, and carries on.
    Flood,
    /// Prints for ever.
    EndlessFlood,
    /// Its process is sent SIGKILL. Unix only, as Windows has no signals.
    Killed,
    /// Its process is sent SIGSTOP. Unix only, likewise.
    Stopped,
    /// Writes to a pipe whose reader has gone, and carries on. Unix only, likewise.
    BrokenPipe,
    /// Writes rubbish to every open descriptor or pipe but the standard three.
    Scribble,
    /// Reports a position that is not a number. In a step only.
    Nan,
    /// Reports a body that the host never sent. In a step only.
    UnknownId,
    /// Claims far more bodies than it has in a step, or an absurd size in `save`.
    AbsurdCount,
    /// Gives a count with a null pointer. In a step only.
    NullList,
}

/// Where a [`Fault`] happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// In a constructor, while the library is opened. C stubs only.
    Loading,
    /// In the entry point. C stubs only.
    Entry,
    /// In `describe`.
    Describe,
    /// In `set_up`, which the stub announces as "fetching nothing".
    Setup,
    /// In `create`.
    Create,
    /// In the `apply` before that step of an engine, counting from 1.
    Apply(u32),
    /// In that step of an engine, counting from 1.
    Step(u32),
    /// In `grab`.
    Grab,
    /// In `statistics`.
    Statistics,
    /// In `cells`. C stubs only.
    Cells,
    /// In `save`. This and the next two give a C stub [`Quirk::Snapshots`].
    Save,
    /// In `restore`.
    Restore,
    /// In `release`.
    Release,
    /// In `destroy`.
    Destroy,
}

/// Something odd about a C stub as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quirk {
    /// It has no entry point: a support library.
    NoEntry,
    /// The entry point is data.
    DataEntry,
    /// The entry point returns null.
    NullTable,
    /// The entry point returns an address where nothing is.
    WildTable,
    /// The table has ABI version 7.
    OtherVersion,
    /// The table gives its size as 16 bytes.
    ShortTable,
    /// The table is longer than the host's, and it claims a feature that the host does not know.
    Newer,
    /// It has no `extension` function, and claims no feature that needs one.
    NoExtensions,
    /// It claims every feature, and has no `supplement/1` table.
    NoSupplement,
    /// `step` is null.
    NullFunction,
    /// `step` points at data.
    WildFunction,
    /// The function in the `grab/1` table is null.
    NullInExtension,
    /// It calls `stub_undefined_function`, which no library has. On Windows it expects that of kernel32.dll.
    UnresolvedSymbol,
    /// Its setting's default is outside its range.
    BadSetting,
    /// Its description claims an absurd number of features.
    AbsurdDescription,
    /// Its name, notice and statistics hold escape codes and invalid UTF-8.
    GarbledTexts,
    /// It prints on stdout and stderr in every call, and reads stdin.
    Chatty,
    /// Each step takes 200 ms.
    Slow,
    /// It announces "fetching nothing" until a `set_up` of 400 ms has run.
    NeedsSetup,
    /// It takes over dragging, and puts the held body at the target.
    Grabs,
    /// `create` starts a child that lives for ever; the statistic "child" is its id.
    Forks,
    /// It appends "create" and "destroy" lines to the file `journal` in its folder.
    Journal,
    /// It looks for its dependency in `deps` beside itself. Linux only.
    RunPath,
    /// It records its own file name, as a properly built dependency does. Linux only.
    Soname,
    /// Its `DllMain` returns false. Windows only.
    RefusesToAttach,
    /// Its broad phase has two cells: the view, and one that is not finite.
    Cells,
    /// It has snapshots, each of which says that it takes 1 MiB. The statistic "snapshots" counts those that it
    /// holds, and a journal gets a "release" line for each.
    Snapshots,
    /// It claims neither gears nor any other feature that needs a supplement.
    NoGears,
    /// It has no `snapshot/1` table.
    NoSnapshotTable,
    /// `release` in the `snapshot/1` table is null.
    NullRelease,
    /// No body ever moves.
    Frozen,
    /// `destroy` frees no body.
    Leaky,
    /// `step` advances the newest engine, whichever it is given.
    OneWorld,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Language {
    C,
    Rust,
}

/// The recipe for a library. Its engine is named "Stub". A C stub has the integer setting `knob`, and reports
/// the statistics "process" (its id), "steps", "engines" (alive in that process), "knob", "threads" and
/// "grabs" (the calls so far). On Windows it adds "console windows" and "error dialogs" (1 if they are allowed).
#[derive(Clone, Debug, Hash)]
pub struct Stub {
    language: Language,
    fault: Option<(Fault, Place)>,
    quirks: Vec<Quirk>,
    version: u32,
    dependency: Option<(Box<Stub>, String)>,
    drift: Option<(&'static str, &'static str)>,
}

impl Stub {
    /// A sound plugin in C.
    pub fn c() -> Stub {
        Stub {
            language: Language::C,
            fault: None,
            quirks: Vec::new(),
            version: 1,
            dependency: None,
            drift: None,
        }
    }

    /// A sound plugin in Rust. Of the faults, it has `Panic`, `Error`, `StackOverflow` and `RunawayMemory`.
    pub fn rust() -> Stub {
        Stub { language: Language::Rust, ..Stub::c() }
    }

    /// With that fault.
    pub fn fault(self, fault: Fault, place: Place) -> Stub {
        let stub = Stub { fault: Some((fault, place)), ..self };
        if matches!(place, Place::Save | Place::Restore | Place::Release) {
            stub.quirk(Quirk::Snapshots)
        } else {
            stub
        }
    }

    /// With that quirk as well.
    pub fn quirk(mut self, quirk: Quirk) -> Stub {
        self.quirks.push(quirk);
        self
    }

    /// With another version in its description than "1", to tell builds apart.
    pub fn version(self, version: u32) -> Stub {
        Stub { version, ..self }
    }

    /// A C stub linked against another, with no run path. The test installs that one as `name`, or does not.
    pub fn needing(self, dependency: &Stub, name: &str) -> Stub {
        Stub { dependency: Some((Box::new(dependency.clone()), name.to_owned())), ..self }
    }

    /// A Rust stub built against a copy of the API crate in which one text has been replaced by another.
    pub fn drifted(self, from: &'static str, to: &'static str) -> Stub {
        Stub { drift: Some((from, to)), ..self }
    }

    /// The library's contents.
    ///
    /// # Panics
    /// If it does not compile.
    pub fn bytes(&self) -> Vec<u8> {
        fs::read(compile::library(self, "stub")).expect("the stub was just built")
    }

    /// Writes the library into `folder` so that its engine is found as `name`, and returns its path. An
    /// existing file is overwritten in place, as `cp` would.
    pub fn install(&self, folder: &Path, name: &str) -> PathBuf {
        let path = library_path(folder, name);
        let bytes = fs::read(compile::library(self, name)).expect("the stub was just built");
        fs::write(&path, bytes).expect("the test's folder is writable");
        path
    }
}

/// A plugin as its author wrote it for an earlier release, from `tests/frozen/abi-1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frozen {
    /// In C, built against the first header.
    C,
    /// In Rust, built against the first API crate.
    Rust,
    /// The same source, built against today's API crate.
    RustRebuilt,
    /// In C, built against the second header, with `snapshot/1`.
    Snapshots,
    /// Likewise, with `supplement/1`. It moves nothing, and gives a notice for each supplement.
    Supplements,
    /// In C++, built against the first `enginebay.hpp`. Unix only.
    Cpp,
}

impl Frozen {
    /// As [`Stub::install`].
    pub fn install(self, folder: &Path, name: &str) -> PathBuf {
        let path = library_path(folder, name);
        fs::copy(compile::frozen_library(self), &path).expect("the test's folder is writable");
        path
    }
}

/// Where a library of that name lies in a folder: `libNAME.so`, `libNAME.dylib` or `NAME.dll`.
pub fn library_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}
