//! Windows.

mod folder;
mod library;
mod link;
mod memory;
mod process;
mod worker;

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, NTSTATUS};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

pub use folder::{PrivateFolder, private_folder};
pub use library::open_library;
pub use link::{Link, WorkerEnd, link};
pub use memory::{is_code, is_readable, library_at};
pub use process::{Process, crash_name, end_all_workers, own_program, was_killed};
pub use worker::become_worker;

/// The outcome of a call that returns zero when it fails.
fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// The handle must be one that a call has just returned, and that nothing else owns.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller vouches for a handle that is valid.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Ends this process as that exception would. Unlike `exit`, it runs no more of any library's code.
fn crash(status: NTSTATUS) -> ! {
    // SAFETY: the call takes no pointer.
    unsafe { TerminateProcess(GetCurrentProcess(), status as u32) };
    std::process::abort()
}

/// A text as the system takes it, ending in a zero.
fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}
