//! Holds a library to the pin in `LIBRARY.integrity`.

use std::fs;
use std::path::{Path, PathBuf};

use enginebay_api::files::Pin;
use enginebay_api::{Failure, Reason, Result};
use enginebay_text::shown;

use crate::library;

/// Pins a library as it is now, replacing any earlier pin. Returns the pin's file and its SHA-384 string.
pub fn write_pin(library: &Path) -> Result<(PathBuf, String)> {
    let (path, pin) = (Pin::path_for(library), Pin::of(&library::read(library)?).to_string());
    match fs::write(&path, format!("{pin}\n")) {
        Ok(()) => Ok((path, pin)),
        Err(error) => {
            let message =
                format!("{}: cannot be written: {error}. Check the folder's permissions.", shown(&path));
            Err(Failure::new(Reason::Integrity, message))
        }
    }
}

/// Checks the bytes that were read from `library` against its pin. If it is a link, a pin beside the link and
/// a pin beside its target both count.
pub fn check(library: &Path, bytes: &[u8], required: bool) -> Result {
    let mut paths = vec![Pin::path_for(library)];
    if library.is_symlink() {
        paths.extend(fs::canonicalize(library).map(|target| Pin::path_for(&target)));
    }
    let refusal = |cause: String| {
        let advice = "Nothing in it was run. If you trust the file as it is, pin it with `enginebay pin`.";
        Failure::new(Reason::Integrity, format!("{}: {cause}. {advice}", shown(library)))
    };
    let mut is_pinned = false;
    for path in &paths {
        let malformed = |cause| refusal(format!("its pin {} is malformed: {cause}", shown(path)));
        let Some(pin) = Pin::read(path).map_err(malformed)? else { continue };
        pin.check(bytes)
            .map_err(|cause| refusal(format!("does not match its pin {}: {cause}", shown(path))))?;
        is_pinned = true;
    }
    if required && !is_pinned {
        return Err(refusal(format!("has no pin ({}), and pins are required", shown(&paths[0]))));
    }
    Ok(())
}
