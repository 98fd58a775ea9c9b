//! How a call ends, and the message that goes with it.

use std::cell::RefCell;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use enginebay_physics::{Error, ErrorKind};

use crate::pointer::{Text, terminated};

/// How a call ended: EBP_OK, or one of the EBP_ERROR_ values. Later releases may add more.
pub type EbpStatus = u32;
/// The call has worked.
pub const EBP_OK: EbpStatus = 0;
/// A pointer is null, a tag is unknown, a value cannot be simulated, or the call does not suit what it was given.
pub const EBP_ERROR_INVALID: EbpStatus = 1;
/// An id names something that has been removed, or that this world never had.
pub const EBP_ERROR_STALE: EbpStatus = 2;
/// Nothing has that name.
pub const EBP_ERROR_NOT_FOUND: EbpStatus = 3;
/// An engine could not be loaded, lacks something, or has failed.
pub const EBP_ERROR_ENGINE: EbpStatus = 4;
/// A file could not be read, or has a mistake.
pub const EBP_ERROR_FILE: EbpStatus = 5;
/// The library has met a bug of its own. If the call was changing a world, that can now only be freed.
pub const EBP_ERROR_INTERNAL: EbpStatus = 6;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

pub(crate) struct Failure(pub EbpStatus, pub String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let status = match error.kind() {
            ErrorKind::Stale => EBP_ERROR_STALE,
            ErrorKind::NotFound => EBP_ERROR_NOT_FOUND,
            ErrorKind::Engine => EBP_ERROR_ENGINE,
            ErrorKind::File => EBP_ERROR_FILE,
            _ => EBP_ERROR_INVALID,
        };
        Failure(status, error.to_string())
    }
}

pub(crate) fn invalid(what: &str, problem: impl std::fmt::Display) -> Failure {
    Failure(EBP_ERROR_INVALID, format!("`{what}` {problem}"))
}

/// `values` is what the tag's constants start with.
pub(crate) fn unknown_tag(what: &str, tag: u32, values: &str) -> Failure {
    invalid(what, format_args!("is {tag}, which is none of the {values} values"))
}

/// Refuses a field that has been set, but that another one switches off.
pub(crate) fn refuse_if_unused(is_unused: bool, field: &str, switch: &str) -> Result {
    if is_unused { Err(invalid(field, format_args!("has no effect without `{switch}`"))) } else { Ok(()) }
}

pub(crate) fn required<T>(pointer: Option<T>, what: &str) -> Result<T> {
    pointer.ok_or_else(|| invalid(what, "is null"))
}

/// Does the work of a call, and lets no panic out.
pub(crate) fn guarded(work: impl FnOnce() -> Result) -> EbpStatus {
    let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Failure(
            EBP_ERROR_INTERNAL,
            format!("a bug in Engine Bay: {}", cause.unwrap_or("it has panicked")),
        ))
    });
    let Err(Failure(status, message)) = result else { return EBP_OK };
    // A destructor may call while its thread is ending, when the message's place is gone.
    let _ = MESSAGE.try_with(|kept| kept.replace(terminated(&message)));
    status
}

/// Why the last call that failed on this thread did. It is never null, and lasts until another call fails there. The text
/// is for people, and may change.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_error() -> Text {
    MESSAGE.try_with(|message| Text::of(&message.borrow())).unwrap_or_default()
}

/// The library's version, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn ebp_version() -> Text {
    const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");
    std::ffi::CStr::from_bytes_until_nul(VERSION.as_bytes()).map(Text::of).unwrap_or_default()
}
