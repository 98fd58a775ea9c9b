//! Ctrl-C: the program ends at once, whatever it is waiting for, and leaves no worker and no part of a file.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, TryLockError};
use std::time::{Duration, Instant};
use std::{process, thread};

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;
/// For work that must not be cut short. Only a write to a pipe that nobody reads takes longer.
const PATIENCE: Duration = Duration::from_secs(10);

/// Held during such work, and for good once the program is ending.
static BUSY: Mutex<()> = Mutex::new(());

/// Takes charge of Ctrl-C, unless the program was started to ignore it.
pub fn end_cleanly() {
    let _ = ctrlc::try_set_handler(|| {
        let start = Instant::now();
        let _held = loop {
            match BUSY.try_lock() {
                Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => thread::sleep(PATIENCE / 1000),
                held => break held,
            }
        };
        enginebay_loader::end_all_workers();
        if io::stderr().is_terminal() {
            // The prompt gets a line of its own, below the progress bar.
            let _ = writeln!(io::stderr());
        }
        // A shell's loop stops only for a program that the signal itself has ended.
        #[cfg(unix)]
        // SAFETY: both calls take constants.
        unsafe {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            libc::raise(libc::SIGINT);
        }
        process::exit(INTERRUPTED);
    });
}

/// Does brief work that Ctrl-C waits for. After a Ctrl-C, it is never begun.
pub fn whole<T>(work: impl FnOnce() -> T) -> T {
    let _held = enginebay_physics::lock(&BUSY);
    work()
}
