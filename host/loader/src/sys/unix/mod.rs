//! Linux and macOS.

mod cleanup;
mod memory;
mod process;
mod worker;

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;
use std::{env, io};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

pub use cleanup::{PrivateFolder, end_all_workers};
pub use memory::{is_code, is_readable, library_at};
pub use process::{Process, crash_name, own_program, was_killed};
pub use worker::become_worker;

use crate::sys::FOLDER_PREFIX;
use enginebay_text::shown;

/// The host's end of the stream to a worker.
pub type Link = UnixStream;
/// The worker's end.
pub type WorkerEnd = UnixStream;

/// A stream whose host end gives up each read and write after a heartbeat. A socket can do that within the one
/// system call, where a pipe would need a `poll` as well.
pub fn link(heartbeat: Duration) -> io::Result<(Link, WorkerEnd)> {
    let (near, far) = UnixStream::pair()?;
    near.set_read_timeout(Some(heartbeat))?;
    near.set_write_timeout(Some(heartbeat))?;
    Ok((near, far))
}

/// A new temporary folder that other users can neither enter nor swap for one of their own.
pub fn private_folder() -> io::Result<PrivateFolder> {
    const ANYONE_WRITES: u32 = 0o002;
    const STICKY: u32 = 0o1000;
    let parent = env::temp_dir().canonicalize()?;
    for folder in parent.ancestors() {
        if folder.metadata()?.mode() & (ANYONE_WRITES | STICKY) == ANYONE_WRITES {
            return Err(io::Error::other(format!("any user could replace what is in {}", shown(folder))));
        }
    }
    PrivateFolder::make(
        tempfile::Builder::new().prefix(FOLDER_PREFIX).permissions(Permissions::from_mode(0o700)),
        &parent,
    )
}

/// Binds every symbol now: a lazy load would succeed, and then exit at the first call of one that is missing.
///
/// # Safety
/// This runs the library's constructors.
pub unsafe fn open_library(path: &Path) -> anyhow::Result<libloading::Library> {
    // SAFETY: the caller accepts the constructors.
    Ok(unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }?.into())
}
