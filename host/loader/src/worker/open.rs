//! Opens a library that is never closed, and finds the functions that it exports itself.

use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};

use enginebay_api::abi::{ENTRY_SYMBOL, EntryFn, LAYOUT_SYMBOL, LayoutFn};
use enginebay_api::{Failure, Reason};
use enginebay_text::shown;

use super::Arguments;
use crate::fault::ENTRY_IS_DATA;
use crate::protocol::reply::Refusal;
use crate::sys;

/// A library that is never closed: unloading runs destructors under threads that may still be alive, and does
/// not reliably forget the old code.
pub struct Library {
    handle: &'static libloading::Library,
    path: PathBuf,
}

impl Library {
    pub fn open(given: &Arguments) -> Result<Library, Refusal> {
        for dependency in &given.preload {
            open(dependency)?;
        }
        Ok(Library { handle: open(&given.plugin)?, path: given.plugin.clone() })
    }

    pub fn entry(&self) -> Result<EntryFn, Refusal> {
        let refuse = |cause: &str| Refusal::Found(Failure::new(Reason::NoEntryPoint, cause));
        let address = self.address(ENTRY_SYMBOL).ok_or_else(|| {
            refuse(
                "is not an engine: it does not export `enginebay_plugin_entry`. That is fine for a support \
                 library. A plugin needs `export_plugin!` in Rust, or the function from enginebay.h in C.",
            )
        })?;
        if let Some(owner) = self.other_owner(address) {
            return Err(refuse(&format!(
                "is not an engine: `enginebay_plugin_entry` is only in its dependency {}. Load that library \
                 instead, or give this one an entry point of its own.",
                shown(&owner)
            )));
        }
        if !sys::is_code(address) {
            return Err(refuse(ENTRY_IS_DATA));
        }
        // SAFETY: the address is code, and the ABI gives the symbol this type.
        Ok(unsafe { std::mem::transmute::<*const c_void, EntryFn>(address) })
    }

    /// The function that only Rust plugins have.
    pub fn layouts(&self) -> Option<LayoutFn> {
        let address = self.address(LAYOUT_SYMBOL)?;
        let is_own_function = self.other_owner(address).is_none() && sys::is_code(address);
        // SAFETY: the address is code, and the ABI gives the symbol this type.
        is_own_function.then(|| unsafe { std::mem::transmute::<*const c_void, LayoutFn>(address) })
    }

    fn address(&self, symbol: &CStr) -> Option<*const c_void> {
        // SAFETY: any symbol may be taken as an address, and this one is not followed.
        unsafe { self.handle.get::<*const c_void>(symbol) }.ok().map(|address| *address)
    }

    /// A search for a symbol goes on into a library's dependencies.
    fn other_owner(&self, address: *const c_void) -> Option<PathBuf> {
        sys::library_at(address).filter(|owner| owner.file_name() != self.path.file_name())
    }
}

fn open(path: &Path) -> Result<&'static libloading::Library, Refusal> {
    // SAFETY: this runs the library's constructors, which is the risk that a worker exists to take.
    match unsafe { sys::open_library(path) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => {
            // libloading's own words are only "dlopen failed".
            let cause = error.root_cause().to_string();
            let cause = cause.strip_prefix(&format!("{}: ", path.display())).unwrap_or(&cause);
            let message = format!("cannot be loaded: {}. {}", cause.trim_end_matches('.'), advice(cause));
            Err(Refusal::Found(Failure::new(Reason::LoadFailed, message)))
        }
    }
}

/// By the words of glibc, musl, dyld and Windows.
fn advice(cause: &str) -> &'static str {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| cause.contains(phrase));
    if says(&["cannot open shared object", "Error loading shared", "Library not loaded", "was not found"]) {
        "Install that library, or put it beside the plugin."
    } else if says(&["undefined symbol", "ymbol not found"]) {
        "Link the plugin against the library that has that symbol, in the version that is installed here."
    } else if says(&["failed to map segment"]) {
        "If the temporary folder is mounted noexec, point TMPDIR at another; otherwise raise --memory-limit."
    } else {
        "Build the plugin again on this machine."
    }
}
