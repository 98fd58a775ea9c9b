//! What a worker does to its own process before it opens a plugin.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, mem, ptr};

use super::WorkerEnd;
use crate::fault::{OUT_OF_MEMORY, STACK_OVERFLOW};

/// The least descriptor for the link, clear of those that a stray write is likely to use.
const LINK_DESCRIPTOR: c_int = 100;
/// Bytes. The memory limit does not cover the stack, so one without a limit of its own gets this.
const MAX_STACK: libc::rlim_t = 256 << 20;
/// Bytes either side of the stack's end in which a fault counts as an overflow: room for the environment above
/// the first frame, and for a large frame below the last.
const STACK_MARGIN: usize = 1 << 20;
/// Bytes of stack for [`report_crash`]: what macOS advises, which is more than Linux needs.
const HANDLER_STACK: usize = 128 << 10;

/// Roughly the lowest address of the main thread's stack.
static STACK_END: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

/// Moves the link off stdin, where a plugin or its children would read it, and sets the limits.
pub fn become_worker(_plugin: &Path, memory_limit: Option<u64>) -> io::Result<WorkerEnd> {
    let nothing = File::open("/dev/null")?;
    // SAFETY: the calls take descriptors and constants, and the new descriptor has no other owner. No thread
    // is running, and nothing has been printed.
    let link = unsafe {
        let link = WorkerEnd::from_raw_fd(checked(libc::fcntl(0, libc::F_DUPFD_CLOEXEC, LINK_DESCRIPTOR))?);
        checked(libc::dup2(nothing.as_raw_fd(), 0))?;
        // Into a pipe, C would hold back the very lines that explain a crash.
        libc::setvbuf(stdout, ptr::null_mut(), libc::_IONBF, 0);
        // Otherwise process lists would show "exe".
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_NAME, c"enginebay-work".as_ptr());
        link
    };

    // Rust's runtime does both of these as `main` begins, which a worker that serves before `main` never reaches.
    let handler_stack = Vec::leak(vec![0u8; HANDLER_STACK]);
    // SAFETY: all zeroes are a valid `stack_t`, and the memory that it is given is never freed or used otherwise.
    unsafe {
        let mut stack: libc::stack_t = mem::zeroed();
        (stack.ss_sp, stack.ss_size) = (handler_stack.as_mut_ptr().cast(), HANDLER_STACK);
        checked(libc::sigaltstack(&stack, ptr::null_mut()))?;
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    }

    // Writing a core file would hold up the fallback, and leave the file behind.
    lower(libc::RLIMIT_CORE as _, 0)?;
    memory_limit.map_or(Ok(()), limit_memory)?;
    let stack = lower(libc::RLIMIT_STACK as _, MAX_STACK)?;
    STACK_END.store(ptr::from_ref(&stack).addr().saturating_sub(stack as usize), Ordering::Relaxed);
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT] {
        // SAFETY: all zeroes are a valid `sigaction`, and the handler has the type that `SA_SIGINFO` asks for.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = report_crash as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            checked(libc::sigaction(signal, &action, ptr::null_mut()))?;
        }
    }
    Ok(link)
}

/// `RLIMIT_AS` would break Node, which reserves far more than it uses.
#[cfg(not(target_os = "macos"))]
fn limit_memory(bytes: u64) -> io::Result<()> {
    lower(libc::RLIMIT_DATA as _, bytes.min(libc::RLIM_INFINITY as _) as libc::rlim_t).map(drop)
}

/// macOS counts almost nothing towards `RLIMIT_DATA`.
#[cfg(target_os = "macos")]
fn limit_memory(bytes: u64) -> io::Result<()> {
    // SAFETY: all zeroes are a valid `rusage_info_v0`, which is what the call writes when asked for that version.
    crate::sys::memory_limit::watch(bytes, || unsafe {
        let mut usage: libc::rusage_info_v0 = mem::zeroed();
        libc::proc_pid_rusage(libc::getpid(), libc::RUSAGE_INFO_V0, ptr::from_mut(&mut usage).cast());
        usage.ri_phys_footprint
    })
}

/// Lowers a limit to at most that value, and returns what it now is.
fn lower(resource: c_int, most: libc::rlim_t) -> io::Result<libc::rlim_t> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a valid `rlimit`.
    unsafe {
        checked(libc::getrlimit(resource as _, &mut limit))?;
        if limit.rlim_cur > most {
            limit.rlim_cur = most;
            checked(libc::setrlimit(resource as _, &limit))?;
        }
    }
    Ok(limit.rlim_cur)
}

/// From outside, a refused allocation and a full stack both look like any other crash. This tells the host
/// which it was, and then lets the signal take its course.
extern "C" fn report_crash(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let was_refused = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    // SAFETY: the system passes a valid `siginfo_t`, and a handler may call `write`, `signal` and `raise`.
    unsafe {
        let from_stack_end = (*info).si_addr().addr().abs_diff(STACK_END.load(Ordering::Relaxed));
        let line = match signal != libc::SIGABRT && from_stack_end < STACK_MARGIN {
            true => STACK_OVERFLOW,
            false if was_refused => OUT_OF_MEMORY,
            false => "",
        };
        libc::write(libc::STDERR_FILENO, line.as_ptr().cast(), line.len());
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
