//! Waiting for a worker, on the calling thread: each read or write on the link gives up after a heartbeat.

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::fault::Fault;
use crate::{Cancel, sys};

/// How long to wait, and who may cut it short.
#[derive(Clone, Copy)]
pub struct Wait<'a> {
    start: Instant,
    limit: Duration,
    cancel: Option<&'a Cancel>,
}

impl<'a> Wait<'a> {
    /// From now.
    pub fn new(limit: Duration, cancel: Option<&'a Cancel>) -> Self {
        Wait { start: Instant::now(), limit, cancel }
    }

    /// From that moment instead, if there is one.
    pub fn since(self, start: Option<Instant>) -> Self {
        Wait { start: start.unwrap_or(self.start), ..self }
    }
}

/// The link, with each read and write retried until the deadline, a cancellation or the end of the worker.
pub struct TimedLink<'a> {
    link: &'a mut sys::Link,
    process: Option<&'a mut sys::Process>,
    wait: Wait<'a>,
    /// Why the last read or write failed.
    pub fault: Fault,
}

impl<'a> TimedLink<'a> {
    pub fn new(link: &'a mut sys::Link, process: Option<&'a mut sys::Process>, wait: Wait<'a>) -> Self {
        TimedLink { link, process, wait, fault: Fault::Ended }
    }

    /// The deadline counts only after a heartbeat in which nothing came, so a host that was suspended does not
    /// blame the plugin for it.
    fn retry(&mut self, mut attempt: impl FnMut(&mut sys::Link) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            match attempt(self.link) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    if let Some(fault) = self.reason_to_give_up() {
                        self.fault = fault;
                        return Err(error);
                    }
                }
                result => return result,
            }
        }
    }

    fn reason_to_give_up(&mut self) -> Option<Fault> {
        let Wait { start, limit, cancel } = self.wait;
        if cancel.is_some_and(Cancel::is_cancelled) {
            return Some(Fault::Cancelled);
        }
        // A child that the plugin forked keeps the link open after the worker has died.
        if self.process.as_mut().is_some_and(|process| process.status().is_some()) {
            return Some(Fault::Ended);
        }
        // A plugin in this process may be sitting at a breakpoint, so it gets no deadline where it can be
        // cancelled instead.
        let has_deadline = self.process.is_some() || cancel.is_none();
        (has_deadline && start.elapsed() >= limit).then_some(Fault::TimedOut(limit))
    }
}

impl Read for TimedLink<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(|link| link.read(buffer))
    }
}

impl Write for TimedLink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|link| link.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
