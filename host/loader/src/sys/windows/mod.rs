//! Windows.

mod library;
mod link;
mod process;

use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, IntoRawHandle};

use tempfile::TempDir;
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};

pub use library::{is_code, is_readable, library_at, open_library};
pub use link::{FarEnd, Link, link};
pub use process::{Process, crash_name, own_program, was_killed};

/// A new temporary folder. It inherits the rights of its parent, which is the user's own.
pub fn private_folder(builder: &mut tempfile::Builder) -> io::Result<TempDir> {
    builder.tempdir()
}

/// Moves the link off stdin, where a plugin or its children would read it. The host has set the memory limit.
pub fn become_worker(_memory_limit: Option<u64>) -> io::Result<FarEnd> {
    let link = File::from(io::stdin().as_handle().try_clone_to_owned()?);
    let nothing = File::open("NUL")?.into_raw_handle();
    // SAFETY: the calls take constants, a text that ends in a zero byte, and a handle that is never closed.
    unsafe {
        // The C library has a stdin of its own. Replacing that closes the handle that children would inherit.
        libc::dup2(libc::open(c"NUL".as_ptr(), libc::O_RDONLY), 0);
        SetStdHandle(STD_INPUT_HANDLE, nothing);
        // A crash must end the process, and not wait behind a dialog.
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    }
    Ok(link)
}

/// The outcome of a call that returns zero when it fails.
fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
