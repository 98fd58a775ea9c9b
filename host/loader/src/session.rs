//! The host's side of one worker: start it, exchange frames under a deadline, and end it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use enginebay_api::{Failure, Reason};
use enginebay_text::shown;

use crate::capture::Capture;
use crate::fault::{Exit, Fault, about};
use crate::private::PrivateCopy;
use crate::protocol::{FrameError, FrameReader, MAX_PAYLOAD, Malformed, Reader, Request, Writer, reply};
use crate::wait::{TimedLink, Wait};
use crate::worker::{self, Arguments};
use crate::{Cancel, LoadOptions, sys};

/// How often a waiting call looks at its deadline, its `Cancel` and the process. A reply wakes it at once.
const HEARTBEAT: Duration = Duration::from_millis(10);
/// How long a `destroy` may take when nobody has asked for its result, and how long a dying worker has to
/// leave its status. Too short to be felt, and ending the process frees everything in any case.
const GRACE: Duration = Duration::from_millis(200);
/// Bytes of stack for a plugin in this process: what a worker's main thread has on Linux.
const IN_PROCESS_STACK: usize = 8 << 20;

/// One worker. Any failure ends it, and is then the result of every later call.
pub struct Session {
    file: PathBuf,
    options: LoadOptions,
    cancel: Cancel,
    /// When the worker was started.
    start: Instant,
    state: Result<Worker, Failure>,
}

struct Worker {
    link: sys::Link,
    outbox: Writer,
    frames: FrameReader,
    /// The number of the latest request.
    exchange: u32,
    /// Whether that request is a `Destroy` whose reply has not been read.
    destroying: bool,
    /// `None` if the worker is a thread.
    process: Option<(sys::Process, Capture)>,
    copy: PrivateCopy,
}

impl Session {
    /// Starts a worker for the copy of a file. None of the plugin's code has run yet.
    pub fn start(
        file: &Path,
        copy: PrivateCopy,
        options: &LoadOptions,
        cancel: &Cancel,
    ) -> Result<Session, Failure> {
        let worker = Worker::start(copy, options).map_err(|error| {
            let cause = format!("has no worker to run in: {error:#}. Try again, or use --in-process.");
            about(file, Reason::LoadFailed, &cause)
        })?;
        Ok(Session {
            file: file.to_owned(),
            options: options.clone(),
            cancel: cancel.clone(),
            start: Instant::now(),
            state: Ok(worker),
        })
    }

    /// One round trip, in which `body` reads the reply.
    pub fn call<T>(
        &mut self,
        request: &Request,
        body: impl FnOnce(&mut Reader) -> Result<T, Malformed>,
    ) -> Result<T, Failure> {
        self.finish_destroy()?;
        let worker = self.state.as_mut().map_err(|failure| failure.clone())?;
        // The calls that make up a load share one deadline.
        let is_loading = matches!(request, Request::Open | Request::Validate | Request::Describe);
        let (limit, _) = request.timeout(&self.options);
        let wait = Wait::new(limit, Some(&self.cancel)).since(is_loading.then_some(self.start));
        let is_cancelled = self.cancel.is_cancelled();
        let result = match is_cancelled {
            true => Err(Fault::Cancelled),
            false => worker.send(request, wait).and_then(|()| worker.receive(wait, body)),
        };
        // In these two cases the worker is idle, and can still tear its engine down.
        if is_cancelled || matches!(result, Err(Fault::Reported(_))) {
            worker.begin_destroy();
        }
        result.map_err(|fault| self.fail(request, fault))
    }

    /// Asks the worker to destroy its engine, and does not wait.
    pub fn begin_destroy(&mut self) {
        if let Ok(worker) = &mut self.state {
            worker.begin_destroy();
        }
    }

    /// Waits for a `destroy` that has been begun.
    pub fn finish_destroy(&mut self) -> Result<(), Failure> {
        let worker = self.state.as_mut().map_err(|failure| failure.clone())?;
        worker
            .finish_destroy(self.options.step_timeout, Some(&self.cancel))
            .map_err(|fault| self.fail(&Request::Destroy, fault))
    }

    pub fn is_alive(&mut self) -> bool {
        let has_ended =
            |worker: &mut Worker| worker.process.as_mut().is_some_and(|(p, _)| p.status().is_some());
        self.state.as_mut().is_ok_and(|worker| !has_ended(worker))
    }

    /// The bytes that the worker may allocate.
    pub fn memory_limit(&self) -> Option<u64> {
        self.options.memory_limit
    }

    pub fn peak_memory(&self) -> Option<u64> {
        self.state.as_ref().ok()?.process.as_ref()?.0.peak_memory()
    }

    /// Ends the worker, and puts the fault into words.
    pub fn fail(&mut self, request: &Request, fault: Fault) -> Failure {
        let (exit, private_folder, is_linked) = match std::mem::replace(&mut self.state, Err("".into())) {
            Ok(worker) => {
                let (folder, is_linked) = (shown(worker.copy.folder()), worker.copy.is_linked);
                (worker.end(matches!(fault, Fault::Ended)), folder, is_linked)
            }
            Err(earlier) => {
                self.state = Err(earlier.clone());
                return earlier;
            }
        };
        let mut failure = match fault {
            // It has no file and no author to name, so its error reads as it does outside a worker.
            Fault::Reported(failure) if is_linked && failure.reason == Reason::EngineError => failure,
            fault => fault.explain(&self.file, request, &exit, &self.options),
        };
        // The system's loader names the copies, of which the user knows nothing.
        let folder = shown(self.file.parent().unwrap_or(&self.file));
        failure.message = failure.message.replace(&private_folder, &folder);
        self.state = Err(failure.clone());
        failure
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Ok(worker) = std::mem::replace(&mut self.state, Err("".into())) {
            worker.end(false);
        }
    }
}

impl Worker {
    fn start(copy: PrivateCopy, options: &LoadOptions) -> anyhow::Result<Worker> {
        let (link, mut worker_end) = sys::link(HEARTBEAT).context("cannot make a link")?;
        let plugin = copy.plugin.clone();
        let process = if options.in_process && !copy.is_linked {
            let given = Arguments { plugin, preload: copy.dependencies.clone(), linked: None };
            let thread = thread::Builder::new().name("plugin".into()).stack_size(IN_PROCESS_STACK);
            thread.spawn(move || worker::serve(&mut worker_end, &given)).context("cannot start a thread")?;
            None
        } else {
            let program = options.worker_program.clone().map_or_else(sys::own_program, Ok)?;
            let (capture, output) = Capture::start().context("cannot capture its output")?;
            let mut command = Command::new(&program);
            command.args(worker::arguments(&plugin, copy.is_linked, options));
            command.stdout(output.try_clone()?).stderr(output);
            let process = sys::Process::spawn(command, worker_end, copy.folder(), options.memory_limit)
                .with_context(|| format!("cannot start {}", shown(&program)))?;
            Some((process, capture))
        };
        let (outbox, frames) = Default::default();
        Ok(Worker { link, outbox, frames, exchange: 0, destroying: false, process, copy })
    }

    fn send(&mut self, request: &Request, wait: Wait) -> Result<(), Fault> {
        self.exchange = self.exchange.wrapping_add(1);
        request.write(self.outbox.begin(self.exchange));
        if self.outbox.payload_length() > MAX_PAYLOAD {
            let cause = "cannot be sent more than 1 GB of changes at once. Try a smaller scene.";
            return Err(Fault::Refused(Failure::new(Reason::Unsupported, cause)));
        }
        let mut link =
            TimedLink::new(&mut self.link, self.process.as_mut().map(|(process, _)| process), wait);
        link.write_all(self.outbox.finish()).map_err(|_| link.fault)
    }

    fn receive<T>(
        &mut self,
        wait: Wait,
        body: impl FnOnce(&mut Reader) -> Result<T, Malformed>,
    ) -> Result<T, Fault> {
        let mut link =
            TimedLink::new(&mut self.link, self.process.as_mut().map(|(process, _)| process), wait);
        match self.frames.receive(&mut link, self.exchange) {
            Ok(payload) => reply::read(payload, body),
            Err(FrameError::Closed) => Err(link.fault),
            Err(FrameError::Malformed(malformed)) => Err(malformed.into()),
        }
    }

    fn begin_destroy(&mut self) {
        // If this cannot be sent, waiting for the reply finds out why.
        self.send(&Request::Destroy, Wait::new(GRACE, None)).ok();
        self.destroying = true;
    }

    fn finish_destroy(&mut self, limit: Duration, cancel: Option<&Cancel>) -> Result<(), Fault> {
        if !std::mem::take(&mut self.destroying) {
            return Ok(());
        }
        self.receive(Wait::new(limit, cancel), reply::nothing)
    }

    /// Ends the process and all that it has started, and removes the private copy. A thread ends by itself
    /// when the link closes.
    fn end(mut self, is_dying: bool) -> Exit {
        self.finish_destroy(GRACE, None).ok();
        let Some((mut process, capture)) = self.process.take() else { return Exit::default() };
        // The link closes a moment before the status can be had.
        let status = sys::poll(if is_dying { GRACE } else { Duration::ZERO }, || process.status());
        let (was_stopped, was_out_of_memory) = (process.is_stopped(), process.has_used_its_memory());
        drop(process);
        Exit { status, was_stopped, was_out_of_memory, output: capture.finish() }
    }
}
