//! The message of a failure: the file, the cause, what to try, and the plugin's last output.

use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use enginebay_api::{Failure, Reason};
use enginebay_text::shown;

use crate::protocol::{Malformed, Request};
use crate::{LoadOptions, sys};

/// Lines of output that come with a failure: room for a panic or an assertion, and what led to it.
const SHOWN_LINES: usize = 12;
/// Characters of each line.
const SHOWN_WIDTH: usize = 240;

/// The line that a worker prints when it fails right after an allocation was refused.
pub const OUT_OF_MEMORY: &str = "enginebay worker: out of memory\n";
/// The line that a worker prints when it crashes at the end of its stack.
pub const STACK_OVERFLOW: &str = "enginebay worker: stack overflow\n";

pub const ENTRY_IS_DATA: &str = "exports `enginebay_plugin_entry` as data, not as a function. Make it a \
                                 function that returns the table, as enginebay.h declares it.";

const DEBUG_IT: &str = "Tell the plugin's author, or run it under a debugger with --in-process.";

/// A failure that begins with the file.
pub fn about(file: &Path, reason: Reason, cause_and_advice: &str) -> Failure {
    Failure::new(reason, format!("{}: {cause_and_advice}", shown(file)))
}

/// Why a call failed.
#[derive(Debug)]
pub enum Fault {
    /// The worker found something wrong, and has given the cause and the advice.
    Refused(Failure),
    /// The plugin returned a status other than OK, with this message.
    Reported(Failure),
    /// The plugin returned something that cannot be right.
    BadOutput(String),
    /// The worker ended, or closed the link.
    Ended,
    TimedOut(Duration),
    Cancelled,
}

impl From<Malformed> for Fault {
    fn from(malformed: Malformed) -> Fault {
        Fault::BadOutput(malformed.0.into())
    }
}

/// What is known of a worker once it has ended.
#[derive(Debug, Default)]
pub struct Exit {
    /// How it ended, unless the host had to end it.
    pub status: Option<ExitStatus>,
    /// Whether it had been suspended.
    pub was_stopped: bool,
    /// Whether the system says that it used up its memory.
    pub was_out_of_memory: bool,
    /// The end of its output, safe to show.
    pub output: String,
}

impl Fault {
    /// The whole message.
    pub fn explain(self, file: &Path, request: &Request, exit: &Exit, options: &LoadOptions) -> Failure {
        let when = request.when();
        let printed = |words: &str| exit.output.contains(words);
        let out_of_memory =
            exit.was_out_of_memory || printed(OUT_OF_MEMORY) || printed("memory allocation of");
        let (reason, cause) = match self {
            Fault::Refused(failure) => (failure.reason, failure.message),
            Fault::Reported(failure) => {
                let advice = match failure.reason {
                    _ if out_of_memory => {
                        format!(" It ran out of memory. {}", more_memory(options.memory_limit))
                    }
                    Reason::Crashed | Reason::EngineError => format!(" {DEBUG_IT}"),
                    // The plugin has said what it lacks.
                    _ => String::new(),
                };
                (failure.reason, format!("failed {when}: {}{advice}", sentence(&failure.message)))
            }
            Fault::BadOutput(what) => {
                (Reason::BadOutput, format!("gave a bad answer {when}: {what}. {DEBUG_IT}"))
            }
            Fault::Ended if out_of_memory => {
                (Reason::Crashed, format!("ran out of memory {when}. {}", more_memory(options.memory_limit)))
            }
            Fault::Ended if printed(STACK_OVERFLOW) => {
                (Reason::Crashed, format!("crashed with a stack overflow {when}. {DEBUG_IT}"))
            }
            Fault::Ended => (Reason::Crashed, ending(exit.status, when)),
            Fault::TimedOut(limit) => {
                let advice = match exit.was_stopped {
                    true => "Something had stopped its process. Load it again.",
                    false => request.timeout(options).1,
                };
                (
                    Reason::Timeout,
                    format!("timed out {when}: no answer in {} s. {advice}", limit.as_secs_f64()),
                )
            }
            Fault::Cancelled => (Reason::Timeout, format!("was cancelled {when}.")),
        };
        about(file, reason, &(cause + &last_lines(&exit.output)))
    }
}

fn ending(status: Option<ExitStatus>, when: &str) -> String {
    match status {
        None => format!("closed its link to the host {when}. {DEBUG_IT}"),
        Some(status) if sys::was_killed(status) => format!(
            "was killed from outside {when} ({status}). The system may be short of memory. Load it again."
        ),
        Some(status) => match sys::crash_name(status) {
            Some(crash) => format!("crashed with {crash} {when}. {DEBUG_IT}"),
            None => format!("exited with status {} {when}. {DEBUG_IT}", status.code().unwrap_or_default()),
        },
    }
}

fn more_memory(limit: Option<u64>) -> String {
    match limit {
        Some(bytes) => format!("The limit is {} MB: if it needs more, raise --memory-limit.", bytes >> 20),
        None => "Close other programs, or try a smaller scene.".into(),
    }
}

fn sentence(message: &str) -> String {
    match message.trim() {
        "" => "it gave no reason.".into(),
        ended if ended.ends_with(['.', '!', '?']) => ended.into(),
        open => format!("{open}."),
    }
}

fn last_lines(output: &str) -> String {
    let output = output.replace(OUT_OF_MEMORY, "").replace(STACK_OVERFLOW, "");
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let mut shown = String::from(if lines.is_empty() { "" } else { "\nIts last output:" });
    let (earlier, last) = lines.split_at(lines.len().saturating_sub(SHOWN_LINES));
    // A backtrace would push out the line that says where the panic was.
    let panic = earlier.iter().rfind(|line| line.contains("panicked at")).map(|&line| [line, "..."]);
    for line in panic.iter().flatten().chain(last) {
        shown.push_str("\n  | ");
        shown.extend(line.chars().take(SHOWN_WIDTH));
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backtrace_does_not_hide_where_the_panic_was() {
        let output = format!("hello\nthread panicked at lib.rs:7\n{}end\n", "  frame\n".repeat(40));
        let shown = last_lines(&output);
        assert!(
            shown.starts_with("\nIts last output:\n  | thread panicked at lib.rs:7\n  | ...\n"),
            "{shown}"
        );
        assert!(shown.ends_with("| end") && shown.matches('|').count() == SHOWN_LINES + 2, "{shown}");
    }
}
