//! Finding `node` and `npm`, and quoting their errors.

use std::env;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// Bytes: how much of a program's standard error is read.
const MOST_READ: u64 = 16 << 10;
/// How many of their lines go into a message.
const MOST_LINES: usize = 3;

/// The first of these programs on the `PATH`. The current folder is never searched.
pub fn find(names: &[&str]) -> Option<PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).filter(|dir| dir.is_absolute()).collect();
    names.iter().flat_map(|name| folders.iter().map(move |dir| dir.join(name))).find(|path| can_run(path))
}

fn can_run(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}

/// A summary of what a program wrote to `log`, after a colon: its first lines that speak of an error, or else its
/// first lines. Empty if it wrote nothing.
pub fn error_summary(mut log: &File) -> String {
    let mut bytes = Vec::new();
    // What cannot be read is only left out of the message.
    let _ = log.seek(SeekFrom::Start(0)).and_then(|_| log.take(MOST_READ).read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    let mut lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_error = |line: &&str| line.to_lowercase().contains("err");
    if lines.iter().any(is_error) {
        lines.retain(is_error);
    }
    lines.truncate(MOST_LINES);
    if lines.is_empty() { String::new() } else { format!(": {}", lines.join("; ").trim_end_matches('.')) }
}
