//! Opens libraries, and finds out what Windows does not say: which library or function is missing.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
use object::Object;
use windows_sys::Win32::Foundation::{ERROR_DLL_INIT_FAILED, ERROR_NOACCESS, STATUS_ACCESS_VIOLATION};

use super::crash;
use crate::format;

/// Looks for dependencies in the library's own folder first.
///
/// # Safety
/// This runs the constructors of the library and of its dependencies.
pub unsafe fn open_library(path: &Path) -> Result<libloading::Library> {
    // SAFETY: the caller accepts the constructors.
    unsafe {
        let library = load(path);
        // Also after a success, since Wine loads a library that lacks an import, and crashes when it is called.
        check_imports(path, &mut HashSet::new())?;
        Ok(library?.into())
    }
}

/// # Safety
/// As for [`open_library`].
unsafe fn load(path: &Path) -> Result<Library> {
    let flags = if path.is_absolute() { LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
    // SAFETY: the caller accepts the constructors.
    unsafe { Library::load_with_flags(path, flags) }.or_else(|error| {
        // libloading gives the code only as text.
        let error = anyhow::Error::from(error);
        let is = |code| error.root_cause().to_string().ends_with(&format!("(os error {code})"));
        // Windows catches a crash in a constructor and carries on. It is a crash all the same.
        if is(ERROR_NOACCESS) {
            crash(STATUS_ACCESS_VIOLATION);
        } else if is(ERROR_DLL_INIT_FAILED) {
            bail!("a constructor or DllMain failed, in it or in a library that it needs");
        }
        Err(error)
    })
}

/// Fails with the first import that cannot be had, of this library or of those beside it.
///
/// # Safety
/// As for [`open_library`].
unsafe fn check_imports(library: &Path, seen: &mut HashSet<String>) -> Result<()> {
    let bytes = fs::read(library)?;
    let imports = object::File::parse(&*bytes)?.imports()?;
    for name in format::inspect(&bytes)?.needed {
        let beside = Some(library.with_file_name(&name)).filter(|path| path.is_file());
        // SAFETY: the caller accepts the constructors, and no symbol is followed.
        unsafe {
            if let Some(beside) = &beside
                && seen.insert(name.to_lowercase())
            {
                check_imports(beside, seen)?;
            }
            let dependency = match &beside {
                Some(beside) => load(beside)?,
                None => load(name.as_ref())
                    .ok()
                    .with_context(|| format!("{name}, which it needs, was not found or did not load"))?,
            };
            let mut wanted = imports.iter().filter(|import| import.library() == name.as_bytes());
            if let Some(import) = wanted.find(|import| dependency.get::<*const ()>(import.name()).is_err()) {
                bail!("undefined symbol: {} is not in {name}", String::from_utf8_lossy(import.name()));
            }
        }
    }
    Ok(())
}
