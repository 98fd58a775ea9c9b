//! The process groups and private folders that this host has now, so that an interrupted one can end them all
//! before it exits. The guardians would do so only afterwards.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io, mem, ptr};

use crate::sys::{DYING_TIME, poll};

pub struct Resources {
    /// Each is led by a guardian that has not been reaped.
    pub groups: Vec<libc::pid_t>,
    folders: Vec<PathBuf>,
}

pub fn lock() -> MutexGuard<'static, Resources> {
    static HELD: Mutex<Resources> = Mutex::new(Resources { groups: Vec::new(), folders: Vec::new() });
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Dropping it removes the folder.
pub struct PrivateFolder(PathBuf);

impl PrivateFolder {
    pub(super) fn make(builder: &tempfile::Builder, parent: &Path) -> io::Result<PrivateFolder> {
        let mut held = lock();
        let path = builder.tempdir_in(parent)?.keep();
        held.folders.push(path.clone());
        Ok(PrivateFolder(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
        lock().folders.retain(|folder| *folder != self.0);
    }
}

/// For a program that is about to exit without dropping its plugins: ends every worker, and removes the private
/// copies. A thread that then loads or drops a plugin waits for ever.
pub fn end_all_workers() {
    let held = lock();
    for &group in &held.groups {
        // SAFETY: the group is this process's own, as its leader has not been reaped. No pointer is followed.
        unsafe {
            libc::killpg(group, libc::SIGKILL);
            poll(DYING_TIME, || (libc::waitpid(-group, ptr::null_mut(), libc::WNOHANG) < 0).then_some(()));
        }
    }
    for folder in &held.folders {
        fs::remove_dir_all(folder).ok();
    }
    mem::forget(held);
}
