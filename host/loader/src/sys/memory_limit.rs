//! A memory limit for where the system keeps none: macOS has no such limit, and Wine ignores that of a job.

use std::io::{self, Write};
use std::sync::mpsc;
use std::time::Duration;
use std::{process, thread};

use crate::fault::OUT_OF_MEMORY;

/// In this time a runaway plugin can fill about a hundred megabytes.
const INTERVAL: Duration = Duration::from_millis(20);

/// Starts a thread that ends this process once it uses more bytes than the limit.
pub fn watch(limit: u64, in_use: fn() -> u64) -> io::Result<()> {
    let (started, start) = mpsc::channel::<()>();
    thread::Builder::new().name("memory limit".into()).spawn(move || {
        drop(started);
        while in_use() <= limit {
            thread::sleep(INTERVAL);
        }
        io::stderr().write_all(OUT_OF_MEMORY.as_bytes()).ok();
        process::abort();
    })?;
    // While Windows opens a library, no thread can begin to run.
    start.recv().ok();
    Ok(())
}
