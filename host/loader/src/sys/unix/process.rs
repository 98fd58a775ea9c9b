//! A worker process, in a process group that cannot outlive the host.

use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{env, io, thread};

use super::{WorkerEnd, cleanup};
use crate::sys::{DYING_TIME, poll};

/// The guardian leads the group and waits on a pipe that only the host holds. If the host dies, however it
/// dies, the guardian removes the private folder and kills the group, with all that the plugin has started.
/// The hangup that it ignores comes when the host dies while the worker is stopped.
///
/// It is the host's child and not the worker's, so that the host can reap it. `PR_SET_PDEATHSIG` would not
/// do: it misses grandchildren, and fires when the spawning thread ends.
const GUARDIAN: &str = r#"trap '' HUP INT TERM; read -r line; command -p rm -rf -- "$1"; kill -9 0"#;

/// Where the system's loader looks first for a dependency.
const LIBRARY_PATH: &str = if cfg!(target_os = "macos") { "DYLD_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };

/// Dropping it kills the worker and all that it has started.
pub struct Process {
    /// `None` only before it has been started and after it has been reaped.
    worker: Option<Child>,
    /// Until it is reaped, its id cannot come to name another group.
    guardian: Child,
}

impl Process {
    /// Starts the command with the link as its stdin. Here the worker sets its memory limit itself.
    pub fn spawn(
        mut command: Command,
        link: WorkerEnd,
        folder: &Path,
        _limit: Option<u64>,
    ) -> io::Result<Process> {
        let mut held = cleanup::lock();
        let guardian = Command::new("/bin/sh")
            .args(["-c", GUARDIAN, "enginebay-guardian"])
            .arg(folder)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(|error| io::Error::other(format!("/bin/sh, its guardian: {error}")))?;
        let mut process = Process { worker: None, guardian };

        let mut library_path = folder.as_os_str().to_owned();
        if let Some(inherited) = env::var_os(LIBRARY_PATH).filter(|path| !path.is_empty()) {
            library_path.push(":");
            library_path.push(inherited);
        }
        command.arg0("enginebay").env(LIBRARY_PATH, library_path).stdin(OwnedFd::from(link));
        held.groups.push(process.group());
        let worker = command.process_group(process.group()).spawn();
        drop(held);
        process.worker = Some(worker?);
        Ok(process)
    }

    /// How the worker ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.worker.as_mut()?.try_wait().ok()?
    }

    pub fn is_stopped(&self) -> bool {
        let Some(worker) = &self.worker else { return false };
        // SAFETY: all zeroes are a valid `siginfo_t`, which `waitid` only writes to. It reaps nothing.
        unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            libc::waitid(libc::P_PID, worker.id(), &mut info, libc::WSTOPPED | libc::WNOHANG | libc::WNOWAIT);
            info.si_code == libc::CLD_STOPPED
        }
    }

    /// The system keeps no such record here. The worker says so itself as it dies.
    pub fn has_used_its_memory(&self) -> bool {
        false
    }

    /// The peak resident bytes of each process in the group but the guardian, added up.
    #[cfg(not(target_os = "macos"))]
    pub fn peak_memory(&self) -> Option<u64> {
        let ids = std::fs::read_dir("/proc")
            .ok()?
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        // SAFETY: the call takes no pointer.
        let members = ids.filter(|&id| id != self.group() && unsafe { libc::getpgid(id) } == self.group());
        let kilobytes = members.filter_map(|id| {
            let status = std::fs::read(format!("/proc/{id}/status")).ok()?;
            String::from_utf8_lossy(&status)
                .split_once("\nVmHWM:")?
                .1
                .split_whitespace()
                .next()?
                .parse::<u64>()
                .ok()
        });
        kilobytes.reduce(|a, b| a + b).map(|kilobytes| kilobytes << 10)
    }

    /// The peak footprint of the worker alone, in bytes.
    #[cfg(target_os = "macos")]
    pub fn peak_memory(&self) -> Option<u64> {
        let id = self.worker.as_ref()?.id() as libc::pid_t;
        // SAFETY: all zeroes are a valid `rusage_info_v4`, which is what the call writes when asked for that version.
        unsafe {
            let mut usage: libc::rusage_info_v4 = std::mem::zeroed();
            let result =
                libc::proc_pid_rusage(id, libc::RUSAGE_INFO_V4, std::ptr::from_mut(&mut usage).cast());
            (result == 0).then_some(usage.ri_lifetime_max_phys_footprint)
        }
    }

    fn group(&self) -> libc::pid_t {
        self.guardian.id() as libc::pid_t
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut held = cleanup::lock();
        held.groups.retain(|&group| group != self.group());
        // SAFETY: the group is the guardian's, which is this process's child and has not been reaped.
        unsafe { libc::killpg(self.group(), libc::SIGKILL) };
        drop(held);
        self.guardian.wait().ok();
        let Some(mut worker) = self.worker.take() else { return };
        // A plugin may have moved the worker to another group.
        worker.kill().ok();
        if poll(DYING_TIME, || worker.try_wait().transpose()).is_none() {
            // It is stuck in the kernel, or held by a debugger.
            thread::Builder::new().spawn(move || worker.wait()).ok();
        }
    }
}

/// This program, even if its file has since been rebuilt or removed.
pub fn own_program() -> io::Result<PathBuf> {
    let running = Path::new("/proc/self/exe");
    if running.exists() { Ok(running.to_owned()) } else { env::current_exe() }
}

/// Whether a signal ended it that programs send and faults do not.
pub fn was_killed(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP))
}

/// The crash that a status stands for, unless it is an ordinary exit.
pub fn crash_name(status: ExitStatus) -> Option<String> {
    Some(match status.signal()? {
        libc::SIGSEGV => "a segmentation fault (SIGSEGV)".into(),
        libc::SIGABRT => "an abort (SIGABRT)".into(),
        libc::SIGBUS => "a bus error (SIGBUS)".into(),
        libc::SIGILL => "an illegal instruction (SIGILL), perhaps one that this CPU lacks,".into(),
        libc::SIGFPE => "an arithmetic fault (SIGFPE)".into(),
        _ => status.to_string(),
    })
}
