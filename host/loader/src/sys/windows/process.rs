//! A worker process, in a job that ends when the host's handle to it closes, however the host ends.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::{env, io, ptr};

use windows_sys::Win32::Foundation::{
    STATUS_ACCESS_VIOLATION, STATUS_ILLEGAL_INSTRUCTION, STATUS_INTEGER_DIVIDE_BY_ZERO,
    STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION as Limits, JobObjectExtendedLimitInformation as LIMITS,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::{WorkerEnd, checked, own};
use crate::sys::{DYING_TIME, poll};

/// Dropping it kills the worker and all that it has started.
pub struct Process {
    worker: Child,
    job: OwnedHandle,
}

impl Process {
    /// Starts the command with the link as its stdin. The worker runs nothing of the plugin's until it is asked
    /// to, and by then it is in the job.
    pub fn spawn(
        mut command: Command,
        link: WorkerEnd,
        _folder: &Path,
        limit: Option<u64>,
    ) -> io::Result<Process> {
        let mut limits = Limits::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        if let Some(bytes) = limit {
            limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_PROCESS_MEMORY;
            limits.ProcessMemoryLimit = bytes.try_into().unwrap_or(usize::MAX);
        }
        // SAFETY: null asks for the defaults, the handle is new, and the limits are of the size given.
        let job = unsafe {
            let job = own(CreateJobObjectW(ptr::null(), ptr::null()))?;
            let (limits, size) = (ptr::from_ref(&limits).cast(), size_of::<Limits>() as u32);
            checked(SetInformationJobObject(job.as_raw_handle(), LIMITS, limits, size))?;
            job
        };
        let process = Process { worker: command.stdin(link).creation_flags(CREATE_NO_WINDOW).spawn()?, job };
        // SAFETY: both handles are open.
        checked(unsafe {
            AssignProcessToJobObject(process.job.as_raw_handle(), process.worker.as_raw_handle())
        })?;
        Ok(process)
    }

    /// How the worker ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.worker.try_wait().ok()?
    }

    /// Windows has no such state for a process.
    pub fn is_stopped(&self) -> bool {
        false
    }

    /// Whether it came within a tenth of its limit.
    pub fn has_used_its_memory(&self) -> bool {
        let limits = self.limits();
        limits.ProcessMemoryLimit > 0 && limits.PeakProcessMemoryUsed > limits.ProcessMemoryLimit / 10 * 9
    }

    /// The most bytes that the job has had committed.
    pub fn peak_memory(&self) -> Option<u64> {
        Some(self.limits().PeakJobMemoryUsed as u64).filter(|&bytes| bytes > 0)
    }

    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        let (into, size) = (ptr::from_mut(&mut limits).cast(), size_of::<Limits>() as u32);
        // SAFETY: the job is open, and `into` has room for `size` bytes.
        unsafe { QueryInformationJobObject(self.job.as_raw_handle(), LIMITS, into, size, ptr::null_mut()) };
        limits
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SAFETY: the job is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        self.worker.kill().ok();
        // The private copy cannot be removed while it is loaded.
        poll(DYING_TIME, || self.status());
    }
}

/// For a program that is about to exit without dropping its plugins. Here their jobs end with it.
pub fn end_all_workers() {}

pub fn own_program() -> io::Result<PathBuf> {
    env::current_exe()
}

/// Being ended from outside looks like any other exit.
pub fn was_killed(_: ExitStatus) -> bool {
    false
}

/// The crash that a status stands for, unless it is an ordinary exit.
pub fn crash_name(status: ExitStatus) -> Option<String> {
    /// What `abort` exits with in the older C library.
    const ABORTED: i32 = 3;
    Some(match status.code()? {
        STATUS_ACCESS_VIOLATION => "a segmentation fault (access violation)".into(),
        STATUS_STACK_OVERFLOW => "a stack overflow".into(),
        STATUS_STACK_BUFFER_OVERRUN | ABORTED => "an abort".into(),
        STATUS_ILLEGAL_INSTRUCTION => "an illegal instruction, perhaps one that this CPU lacks,".into(),
        STATUS_INTEGER_DIVIDE_BY_ZERO => "an arithmetic fault".into(),
        exception if exception < 0 => format!("exception {exception:#010x}"),
        _ => return None,
    })
}
