//! The worker: the only code that runs a plugin. It answers one request at a time, all on one thread.

mod answer;
mod calls;
mod layout;
mod open;
mod tables;

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::{env, process};

use enginebay_api::abi::PluginTable;

use crate::protocol::reply::{self, Refusal};
use crate::protocol::{FrameReader, Request, Writer};
use crate::{LoadOptions, sys};
use calls::Plugin;
use open::Library;

/// The first argument of a worker.
const FLAG: &str = "--enginebay-worker";
/// The same, of a worker for the engine that is linked into the program.
const LINKED_FLAG: &str = "--enginebay-linked-worker";
/// The same, of a worker that serves before `main`.
const EARLY_FLAG: &str = "--enginebay-early-worker";
/// The second. The program may have been replaced on disk since the host started.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a worker is to load.
pub struct Arguments {
    pub plugin: PathBuf,
    /// Libraries to open first, where the system's loader could not be told about their folder.
    pub preload: Vec<PathBuf>,
    /// An engine of this program, to serve in place of any library.
    pub linked: Option<&'static PluginTable>,
}

/// The system calls this before `main`, as it does the constructors of C++.
#[used]
// SAFETY: each of these sections is a list of such functions. This one reads the arguments, which the standard library
// has by then, and in any process but a worker it does nothing more.
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(not(any(windows, target_vendor = "apple")), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = serve_if_early;

extern "C" fn serve_if_early() {
    run_if(EARLY_FLAG, None);
}

/// The command line that makes this program a worker.
pub fn arguments(plugin: &Path, is_linked: bool, options: &LoadOptions) -> [OsString; 4] {
    // The use keeps it in a static library's link. The call keeps a worker that has reached `main` from starting another.
    std::hint::black_box(&BEFORE_MAIN)();
    let flag = match (is_linked, options.before_main) {
        (true, _) => LINKED_FLAG,
        (false, true) => EARLY_FLAG,
        (false, false) => FLAG,
    };
    let limit = options.memory_limit.map_or("unlimited".into(), |bytes| bytes.to_string());
    [flag.into(), VERSION.into(), limit.into(), plugin.into()]
}

/// Serves as a worker and exits, if this process was started as one. Call it first in `main`.
pub fn run_worker_if_asked() {
    run_if(FLAG, None);
}

/// The same for [`LoadedPlugin::load_linked`](crate::LoadedPlugin::load_linked), which then gets `P`.
pub fn run_linked_worker_if_asked<P: enginebay_api::Plugin>() {
    run_if(LINKED_FLAG, Some(enginebay_api::export::table::<P>()));
}

fn run_if(expected: &str, linked: Option<&'static PluginTable>) {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [flag, version, limit, plugin] = &arguments[..] else { return };
    if flag != expected {
        return;
    }
    if version != VERSION {
        eprintln!("The host's program has been replaced by version {VERSION}. Start it again.");
        process::exit(2);
    }
    match sys::become_worker(plugin.as_ref(), limit.to_str().and_then(|limit| limit.parse().ok())) {
        Ok(mut link) => serve(&mut link, &Arguments { plugin: plugin.into(), preload: Vec::new(), linked }),
        Err(error) => eprintln!("The worker cannot start: {error}"),
    }
    process::exit(1);
}

/// Answers requests until the link closes.
pub fn serve(link: &mut (impl Read + Write), given: &Arguments) {
    let (mut frames, mut outbox) = (FrameReader::default(), Writer::default());
    let mut state = LoadState::Started;
    let mut exchange = 0u32;
    loop {
        exchange = exchange.wrapping_add(1);
        let Ok(Ok(request)) = frames.receive(link, exchange).map(Request::read) else { return };
        let brings_world = matches!(request, Request::Apply(_));
        if let Err(refusal) = state.answer(given, request, reply::write_done(outbox.begin(exchange))) {
            reply::write_refusal(outbox.begin(exchange), &refusal);
        }
        if link.write_all(outbox.finish()).is_err() {
            return;
        }
        // A whole world takes far more room than any tick's changes will.
        if brings_world {
            frames = FrameReader::default();
        }
    }
}

/// How far the loading has come.
#[expect(clippy::large_enum_variant, reason = "a worker has only one")]
enum LoadState {
    Started,
    Open(Library),
    Valid(Plugin),
}

impl LoadState {
    fn answer(&mut self, given: &Arguments, request: Request, out: &mut Writer) -> Result<(), Refusal> {
        match (&mut *self, request) {
            (LoadState::Started, Request::Open) if given.linked.is_some() => {}
            (LoadState::Started, Request::Validate) => {
                let table = given.linked.ok_or_else(out_of_order)?;
                *self = LoadState::Valid(Plugin::new(tables::validate_at(table, None)?));
            }
            (LoadState::Started, Request::Open) => *self = LoadState::Open(Library::open(given)?),
            (LoadState::Open(library), Request::Validate) => {
                *self = LoadState::Valid(Plugin::new(tables::validate(library)?));
            }
            (LoadState::Valid(plugin), request) => plugin.answer(request, out)?,
            (_, Request::Destroy) => {}
            _ => return Err(out_of_order()),
        }
        Ok(())
    }
}

fn out_of_order() -> Refusal {
    Refusal::BadOutput("the worker got a request out of turn".into())
}
