//! Finding the system's Chipmunk, and making sure that it is the build that `ffi` describes.

use std::error::Error;
use std::ffi::{CStr, OsStr, c_char};
use std::path::Path;
use std::sync::LazyLock;

use enginebay_api::{Failure, Reason, Result};

use super::ffi::{Api, HastyApi, Vect};

/// Names another build of the library, such as one without assertions.
const OVERRIDE: &str = "ENGINEBAY_CHIPMUNK";

/// The names to try in turn, and how to get the library.
const SYSTEM: (&[&str], &str) = if cfg!(windows) {
    (&["chipmunk.dll", "libchipmunk.dll"], "Install Chipmunk2D 7 and put chipmunk.dll on the PATH")
} else if cfg!(target_os = "macos") {
    (
        &[
            "libchipmunk.7.dylib",
            "/opt/homebrew/lib/libchipmunk.7.dylib",
            "/usr/local/lib/libchipmunk.7.dylib",
        ],
        "Install it with `brew install chipmunk-physics`",
    )
} else {
    (&["libchipmunk.so.7"], "Install Chipmunk2D 7 (on Debian and Ubuntu: `apt install libchipmunk7`)")
};

/// It stays open for as long as the process lives.
pub struct Library {
    pub version: String,
    pub(super) api: Api,
    pub(super) hasty: Option<HastyApi>,
    _handle: libloading::Library,
}

static LIBRARY: LazyLock<Result<Library>> = LazyLock::new(|| match std::env::var_os(OVERRIDE) {
    Some(path) if !path.is_empty() => Library::open(&[path]),
    _ => Library::open(SYSTEM.0),
});

pub fn library() -> Result<&'static Library> {
    LIBRARY.as_ref().map_err(Failure::clone)
}

/// The library's functions, for code that holds one of its objects.
pub(super) fn api() -> &'static Api {
    &LIBRARY.as_ref().expect("a space was made, so the library is open").api
}

impl Library {
    /// Opens the first of `names` that is a usable Chipmunk.
    pub fn open(names: &[impl AsRef<OsStr>]) -> Result<Library> {
        let mut causes = Vec::new();
        for name in names {
            match Library::open_one(Path::new(name)) {
                Ok(library) => return Ok(library),
                Err(cause) => causes.push(cause),
            }
        }
        let (causes, advice) = (causes.join("; "), SYSTEM.1);
        let message = format!(
            "the Chipmunk2D library cannot be used: {causes}. {advice}, or set {OVERRIDE} to its file."
        );
        Err(Failure::new(Reason::LoadFailed, message))
    }

    fn open_one(path: &Path) -> std::result::Result<Library, String> {
        let name = path.display();
        // SAFETY: the system or the user vouches that a file of this name is Chipmunk 7, which runs no code
        // as it loads. The handle is kept beside the functions. `cpVersionString` points at a C string.
        let library = unsafe {
            let handle = libloading::Library::new(path).map_err(|error| {
                let cause = error.source().unwrap_or(&error).to_string();
                if cause.contains(&name.to_string()) { cause } else { format!("{name}: {cause}") }
            })?;
            let version = handle.get::<*const *const c_char>("cpVersionString");
            Library {
                version: version.map_or("7".into(), |text| CStr::from_ptr(**text).to_string_lossy().into()),
                api: Api::find(&handle).map_err(|function| format!("{name} lacks {function}"))?,
                hasty: HastyApi::find(&handle).ok(),
                _handle: handle,
            }
        };
        match library.has_expected_layout() {
            true => Ok(library),
            false => Err(format!("{name} is not a build of version 7 with doubles")),
        }
    }

    pub fn has_threads(&self) -> bool {
        self.hasty.is_some()
    }

    fn has_expected_layout(&self) -> bool {
        let api = &self.api;
        // SAFETY: the first call is plain arithmetic, harmless in a build with floats. With doubles, a body
        // of any version is larger than `RawBody`, which holds only numbers.
        unsafe {
            if (api.cpMomentForBox)(12.0, 3.0, 4.0) != 25.0 {
                return false;
            }
            let (body, velocity) = ((api.cpBodyNew)(2.0, 4.0), Vect { x: 5.0, y: 6.0 });
            (api.cpBodySetVelocity)(body, velocity);
            (api.cpBodySetTorque)(body, 7.0);
            let seen = *body;
            (api.cpBodyFree)(body);
            (seen.mass, seen.moment, seen.velocity, seen.torque) == (2.0, 4.0, velocity, 7.0)
        }
    }
}
