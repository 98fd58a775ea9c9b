//! What a worker does to its own process before it opens a plugin.

use std::ffi::c_uint;
use std::fs::File;
use std::os::windows::io::{AsHandle, IntoRawHandle};
use std::path::Path;
use std::{io, ptr};

use windows_sys::Win32::Foundation::STATUS_STACK_OVERFLOW;
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS,
    SEM_NOGPFAULTERRORBOX, SetErrorMode, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::{WorkerEnd, checked, crash, wide};
use crate::sys::memory_limit;

unsafe extern "C" {
    /// The C library's stream of that number.
    fn __acrt_iob_func(number: c_uint) -> *mut libc::FILE;
}

/// Moves the link off stdin, where a plugin or its children would read it, and sets the limits.
pub fn become_worker(plugin: &Path, memory_limit: Option<u64>) -> io::Result<WorkerEnd> {
    let link = File::from(io::stdin().as_handle().try_clone_to_owned()?);
    let nothing = File::open("NUL")?.into_raw_handle();
    let folder = wide(plugin.parent().unwrap_or(plugin));
    // SAFETY: the calls take constants, texts that end in a zero, and a handle that is never closed. No thread
    // is running, and nothing has been printed.
    unsafe {
        // The C library has a stdin of its own. Replacing that closes the handle that children would inherit.
        libc::dup2(libc::open(c"NUL".as_ptr(), libc::O_RDONLY), 0);
        SetStdHandle(STD_INPUT_HANDLE, nothing);
        // Into a pipe, C would hold back the very lines that explain a crash.
        for stdout_or_stderr in [1, 2] {
            libc::setvbuf(__acrt_iob_func(stdout_or_stderr), ptr::null_mut(), libc::_IONBF, 0);
        }
        // A crash must end the process, and not wait behind a dialog.
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetUnhandledExceptionFilter(Some(end_at_once));
        AddVectoredExceptionHandler(0, Some(end_if_overflowed));
        // This takes the place of the current folder in the search for libraries.
        checked(SetDllDirectoryW(folder.as_ptr()))?;
    }
    memory_limit.map_or(Ok(()), |limit| memory_limit::watch(limit, memory_in_use))?;
    Ok(link)
}

/// Wine would start its debugger whatever the error mode.
unsafe extern "system" fn end_at_once(exception: *const EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a valid record.
    crash(unsafe { (*(*exception).ExceptionRecord).ExceptionCode })
}

/// This runs before any search for a handler, for which too little stack may be left.
unsafe extern "system" fn end_if_overflowed(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a valid record.
    match unsafe { (*(*exception).ExceptionRecord).ExceptionCode } {
        STATUS_STACK_OVERFLOW => crash(STATUS_STACK_OVERFLOW),
        _ => EXCEPTION_CONTINUE_SEARCH,
    }
}

fn memory_in_use() -> u64 {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: `counters` has the size given.
    unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size_of_val(&counters) as u32) };
    counters.PagefileUsage as u64
}
