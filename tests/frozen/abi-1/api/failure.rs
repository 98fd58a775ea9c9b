//! Why an engine could not do what was asked.

use std::fmt;

use crate::abi::Status;

/// The result of a call on an engine.
pub type Result<T = ()> = std::result::Result<T, Failure>;

/// The kind of a [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// There is no such plugin.
    NotFound,
    /// The library, or something that it needs, could not be loaded.
    LoadFailed,
    /// The library is not a plugin.
    NoEntryPoint,
    /// The plugin was built against another interface.
    Incompatible,
    /// A file does not match its pinned hash.
    Integrity,
    /// The engine lacks something that is needed.
    Unsupported,
    /// The engine did not answer in time.
    Timeout,
    /// The engine panicked, or its process ended.
    Crashed,
    /// The engine reported an error.
    EngineError,
    /// The engine's answer made no sense.
    BadOutput,
}

impl Reason {
    /// The name in JSON output.
    pub fn name(self) -> &'static str {
        match self {
            Reason::NotFound => "not_found",
            Reason::LoadFailed => "load_failed",
            Reason::NoEntryPoint => "no_entry_point",
            Reason::Incompatible => "incompatible",
            Reason::Integrity => "integrity",
            Reason::Unsupported => "unsupported",
            Reason::Timeout => "timeout",
            Reason::Crashed => "crashed",
            Reason::EngineError => "engine_error",
            Reason::BadOutput => "bad_output",
        }
    }

    /// The nearest status that crosses the ABI.
    pub fn status(self) -> Status {
        match self {
            Reason::NotFound | Reason::LoadFailed | Reason::NoEntryPoint | Reason::Incompatible => {
                Status::UNAVAILABLE
            }
            Reason::Integrity => Status::UNTRUSTED,
            Reason::Unsupported => Status::UNSUPPORTED,
            Reason::Crashed => Status::CRASHED,
            Reason::Timeout | Reason::EngineError | Reason::BadOutput => Status::ERROR,
        }
    }

    /// What a plugin means by a status, unless that is OK.
    pub fn of_status(status: Status) -> Option<Reason> {
        Some(match status {
            Status::OK => return None,
            Status::UNAVAILABLE => Reason::LoadFailed,
            Status::UNTRUSTED => Reason::Integrity,
            Status::UNSUPPORTED => Reason::Unsupported,
            Status::CRASHED => Reason::Crashed,
            _ => Reason::EngineError,
        })
    }
}

/// A reason for callers to match on, and a message for people. Any text converts into an engine's error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The kind.
    pub reason: Reason,
    /// What happened, where, and what to try.
    pub message: String,
}

impl Failure {
    /// A failure of that kind.
    pub fn new(reason: Reason, message: impl Into<String>) -> Failure {
        Failure { reason, message: message.into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::new(Reason::EngineError, message)
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Failure {
        Failure::new(Reason::EngineError, message)
    }
}
