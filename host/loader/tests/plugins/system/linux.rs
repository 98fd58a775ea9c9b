//! Processes as `/proc` shows them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::processes::{entries, eventually};

/// The variable that names the temporary folder.
pub const TEMPORARY: &str = "TMPDIR";

/// The fields of `/proc/ID/stat` after the name: state, parent, group and so on.
fn stat(process: &Path) -> Option<Vec<String>> {
    let stat = fs::read_to_string(process.join("stat")).ok()?;
    Some(stat.rsplit_once(") ")?.1.split(' ').map(str::to_owned).collect())
}

fn state(process: u32) -> Option<String> {
    Some(stat(Path::new(&format!("/proc/{process}")))?.swap_remove(0))
}

/// Zombies count.
pub fn children_of(parent: u32) -> Vec<u32> {
    let is_child = |process: &PathBuf| stat(process).is_some_and(|stat| stat[1] == parent.to_string());
    let children = entries("/proc").into_iter().filter(is_child);
    children.filter_map(|process| process.file_name()?.to_str()?.parse().ok()).collect()
}

/// Reaping an orphan is up to the system.
pub fn is_running(process: u32) -> bool {
    state(process).is_some_and(|state| state != "Z")
}

/// Returns once the process has stopped.
pub fn stop(process: u32) {
    signal(process, libc::SIGSTOP);
    eventually("it is stopped", || state(process).unwrap() == "T");
}

pub fn end(process: u32) {
    signal(process, libc::SIGTERM);
}

fn signal(process: u32, signal: i32) {
    // SAFETY: the call takes two numbers.
    assert_eq!(unsafe { libc::kill(process as i32, signal) }, 0);
}

/// Of this process.
pub fn threads_and_handles() -> [usize; 2] {
    ["/proc/self/task", "/proc/self/fd"].map(|folder| entries(folder).len())
}

/// Of this process.
pub fn resident_pages() -> i64 {
    stat(Path::new("/proc/self")).unwrap()[21].parse().unwrap()
}
