//! Reads a library's file, once, so that the bytes that are checked are the bytes that are loaded.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use enginebay_api::{Failure, Reason, Result};
use enginebay_text::shown;

use crate::fault::about;

/// Bytes. The file is held in memory for a moment; a debug build of a large engine is a tenth of this.
const MAX_LENGTH: u64 = 2 << 30;

/// The whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let refuse = |cause: &str| Err(about(path, Reason::LoadFailed, cause));
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    if metadata.is_dir() {
        return refuse(
            "is a folder, not a library. Name the library inside it, or search it with --engine-dir.",
        );
    }
    // Opening a named pipe would wait for a writer.
    if !metadata.is_file() {
        return refuse("is a pipe, a socket or a device, not a library. Name an ordinary file.");
    }
    if metadata.len() > MAX_LENGTH {
        return refuse("is larger than 2 GB, the limit for a library. Strip its debug information.");
    }
    fs::read(path).map_err(|error| unreadable(path, &error))
}

fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let (reason, cause) = match (error.kind(), fs::read_link(path)) {
        (ErrorKind::NotFound, Ok(target)) => (
            Reason::NotFound,
            format!("is a link to {}, which does not exist. Mend or remove the link.", shown(&target)),
        ),
        (ErrorKind::NotFound, Err(_)) => {
            (Reason::NotFound, "there is no such file. Check the path, or build the plugin.".to_owned())
        }
        _ => (Reason::LoadFailed, format!("cannot be read: {error}. Check the file and its permissions.")),
    };
    about(path, reason, &cause)
}
