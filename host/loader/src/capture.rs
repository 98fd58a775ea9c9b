//! Keeps the end of what a worker prints, and throws the rest away as fast as it comes.

use std::io::{self, ErrorKind, PipeWriter, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use enginebay_text::printable_output;

/// Bytes kept: enough for a panic and its backtrace.
const KEPT: usize = 32 << 10;
/// Bytes read at a time: all that a pipe holds on Linux.
const CHUNK: usize = 64 << 10;
/// How long to wait for the pipe to close. Only a process that has left the worker's group can hold it open.
const DRAIN_TIME: Duration = Duration::from_millis(200);

/// A thread that reads the worker's stdout and stderr.
pub struct Capture {
    tail: Arc<Mutex<Vec<u8>>>,
    /// Nothing is sent: the thread drops the sender as it ends.
    ended: Receiver<()>,
    thread: JoinHandle<()>,
}

impl Capture {
    /// Also returns the end of the pipe to give to the worker.
    pub fn start() -> io::Result<(Capture, PipeWriter)> {
        let (mut reader, writer) = io::pipe()?;
        let tail = Arc::new(Mutex::new(Vec::new()));
        let (running, ended) = mpsc::channel();
        let shared = Arc::clone(&tail);
        let thread = thread::Builder::new().name("plugin output".into()).spawn(move || {
            let _running = running;
            let mut chunk = vec![0; CHUNK];
            // Once the `Capture` is gone, nobody will ask for the tail.
            while Arc::strong_count(&shared) > 1 {
                match reader.read(&mut chunk) {
                    Ok(0) => break,
                    Ok(count) => {
                        keep(&mut shared.lock().unwrap_or_else(PoisonError::into_inner), &chunk[..count])
                    }
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Err(_) => break,
                }
            }
        })?;
        Ok((Capture { tail, ended, thread }, writer))
    }

    /// The end of the output, safe to show. The worker must have ended.
    pub fn finish(self) -> String {
        if self.ended.recv_timeout(DRAIN_TIME) == Err(RecvTimeoutError::Disconnected) {
            self.thread.join().ok();
        }
        printable_output(&self.tail.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn keep(tail: &mut Vec<u8>, new: &[u8]) {
    tail.extend_from_slice(&new[new.len().saturating_sub(KEPT)..]);
    tail.drain(..tail.len().saturating_sub(KEPT));
}
