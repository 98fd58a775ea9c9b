//! Plugins that go wrong while they load or run.

use std::thread;
use std::time::{Duration, Instant};

use enginebay_api::Output;
use enginebay_api::Reason::{self, BadOutput, Crashed, EngineError, LoadFailed, Timeout};
use enginebay_loader::{PluginFile, probe_all};
use enginebay_stubs::{Fault, Place, Quirk, Stub};

use crate::bay::{Bay, FOREVER, SHORT, STEP, create, fall};

trials! {
    a_hang_anywhere,
    a_segfault_anywhere,
    an_abort_anywhere,
    an_exit_anywhere,
    a_stack_overflow_anywhere,
    runaway_memory_anywhere,
    an_error_status_anywhere,
    a_rust_panic,
    a_rust_stack_overflow,
    rust_runaway_memory,
    an_engine_that_is_unavailable,
    garbled_errors_are_made_safe,
    an_absurd_count,
    a_null_list,
    nan_and_unknown_ids_reach_the_caller_as_they_are,
    a_flood_does_no_harm,
    an_endless_flood_times_out_with_a_short_message,
    // Windows has no signals. What is done to a worker from outside there is in `processes`.
    #[cfg(unix)]
    a_worker_that_is_killed,
    #[cfg(unix)]
    a_worker_that_is_stopped,
    #[cfg(unix)]
    a_stack_overflow_is_named_in_a_worker_that_serves_before_main,
    #[cfg(unix)]
    a_broken_pipe_ends_neither_kind_of_worker,
    rubbish_on_the_link,
    a_crash_is_seen_although_a_child_holds_the_link,
    a_failure_ends_the_worker_and_is_repeated,
    cancelling_ends_a_hung_load_or_step,
    dropping_does_not_wait_for_a_hung_destroy,
    ten_hung_plugins_cost_one_timeout,
}

/// Each place with the words for it. A status can be returned from all but the first two.
const PLACES: [(Place, &str); 14] = [
    (Place::Loading, "while loading"),
    (Place::Entry, "in its entry point"),
    (Place::Describe, "while describing itself"),
    (Place::Setup, "while setting itself up"),
    (Place::Create, "while creating an engine"),
    (Place::Apply(2), "while stepping"),
    (Place::Step(3), "while stepping"),
    (Place::Grab, "while dragging"),
    (Place::Statistics, "while reporting statistics"),
    (Place::Cells, "while reporting its broad phase"),
    (Place::Destroy, "while destroying an engine"),
    (Place::Save, "while taking a snapshot"),
    (Place::Restore, "while restoring a snapshot"),
    (Place::Release, "while freeing a snapshot"),
];
/// Loading, create, step and destroy.
const MAIN_PLACES: [(Place, &str); 4] = [PLACES[0], PLACES[4], PLACES[6], PLACES[10]];

const LAST_WORDS: &str = "Its last output:\n  | last words of the stub";

fn assert_fault(fault: Fault, places: &[(Place, &str)], reason: Reason, phrases: &[&str]) {
    let mut bay = Bay::new();
    bay.options.memory_limit = Some(128 << 20);
    for &(place, when) in places {
        let result = bay.live(&Stub::c().fault(fault, place));
        bay.expect(result, reason, &[phrases, &[when, LAST_WORDS]].concat());
    }
}

fn a_hang_anywhere() {
    let hang = |(place, when)| {
        let mut bay = Bay::new();
        let (limit, advice) = match place {
            Place::Loading | Place::Entry | Place::Describe | Place::Create => {
                (&mut bay.options.load_timeout, "--load-timeout")
            }
            Place::Setup => (&mut bay.options.setup_timeout, "network"),
            _ => (&mut bay.options.step_timeout, "--step-timeout"),
        };
        *limit = SHORT;
        let result = bay.live(&Stub::c().fault(Fault::Hang, place));
        bay.expect(result, Timeout, &["timed out", when, "in 1 s", advice, LAST_WORDS]);
    };
    // Compile first, or the compilers would eat into the deadlines.
    PLACES.iter().for_each(|&(place, _)| drop(Stub::c().fault(Fault::Hang, place).bytes()));
    thread::scope(|scope| PLACES.into_iter().for_each(|place| drop(scope.spawn(move || hang(place)))));
}

fn a_segfault_anywhere() {
    assert_fault(Fault::Segfault, &PLACES, Crashed, &["segmentation fault", "--in-process"]);
}

fn an_abort_anywhere() {
    assert_fault(Fault::Abort, &MAIN_PLACES, Crashed, &["an abort"]);
}

fn an_exit_anywhere() {
    assert_fault(Fault::Exit, &MAIN_PLACES, Crashed, &["exited with status 0"]);
}

fn a_stack_overflow_anywhere() {
    assert_fault(Fault::StackOverflow, &MAIN_PLACES, Crashed, &["stack overflow"]);
}

fn runaway_memory_anywhere() {
    assert_fault(Fault::RunawayMemory, &MAIN_PLACES, Crashed, &["out of memory", "128 MB", "--memory-limit"]);
}

fn an_error_status_anywhere() {
    assert_fault(Fault::Error, &PLACES[2..], EngineError, &["the stub gave up."]);
}

fn a_rust_panic() {
    let bay = Bay::new();
    for (place, when) in &MAIN_PLACES[1..] {
        let result = bay.live(&Stub::rust().fault(Fault::Panic, *place));
        bay.expect(result, Crashed, &[when, "panicked: the stub lost its nerve", "stub.rs:"]);
    }
}

fn a_rust_stack_overflow() {
    let bay = Bay::new();
    bay.expect(
        bay.live(&Stub::rust().fault(Fault::StackOverflow, Place::Step(3))),
        Crashed,
        &["stack overflow"],
    );
}

fn rust_runaway_memory() {
    let mut bay = Bay::new();
    bay.options.memory_limit = Some(128 << 20);
    let result = bay.live(&Stub::rust().fault(Fault::RunawayMemory, Place::Step(3)));
    bay.expect(result, Crashed, &["ran out of memory while stepping", "128 MB"]);
}

fn an_engine_that_is_unavailable() {
    assert_fault(Fault::Unavailable, &[PLACES[2]], LoadFailed, &["install libimaginary"]);
}

fn garbled_errors_are_made_safe() {
    let safe = "red \u{fffd}]0;title\u{fffd} \u{fffd}\u{fffd}";
    let phrases = [&format!("stepping: {safe}")[..], &format!("  | {safe}")];
    assert_fault(Fault::GarbledError, &[PLACES[6]], EngineError, &phrases);
}

fn an_absurd_count() {
    assert_fault(Fault::AbsurdCount, &[PLACES[6]], BadOutput, &["bodies, and there can be at most 2"]);
}

fn a_null_list() {
    assert_fault(Fault::NullList, &[PLACES[6]], BadOutput, &["list of bodies is at a null"]);
}

/// Only the caller knows which ids are alive.
fn nan_and_unknown_ids_reach_the_caller_as_they_are() {
    let bay = Bay::new();
    let first_body = |fault| {
        let plugin = bay.load(&Stub::c().fault(fault, Place::Step(3))).unwrap();
        fall(&mut *create(&plugin).unwrap(), 3).unwrap().bodies[0]
    };
    assert!(first_body(Fault::Nan).position.x.is_nan());
    assert_eq!(first_body(Fault::UnknownId).id.index, 4_000_000);
}

fn a_flood_does_no_harm() {
    for (place, _) in MAIN_PLACES {
        assert_eq!(Bay::new().live(&Stub::c().fault(Fault::Flood, place)), Ok(()));
    }
}

fn an_endless_flood_times_out_with_a_short_message() {
    let mut bay = Bay::new();
    bay.options.step_timeout = SHORT;
    let result = bay.live(&Stub::c().fault(Fault::EndlessFlood, Place::Step(3)));
    assert!(bay.expect(result, Timeout, &["while stepping", "  | xxxx"]).len() < 2000);
}

#[cfg(unix)]
fn a_worker_that_is_killed() {
    assert_fault(Fault::Killed, &[PLACES[6]], Crashed, &["killed from outside", "SIGKILL"]);
}

#[cfg(unix)]
fn a_worker_that_is_stopped() {
    let mut bay = Bay::new();
    bay.options.step_timeout = SHORT;
    bay.expect(
        bay.live(&Stub::c().fault(Fault::Stopped, Place::Step(3))),
        Timeout,
        &["had stopped its process"],
    );
}

#[cfg(unix)]
fn a_stack_overflow_is_named_in_a_worker_that_serves_before_main() {
    let mut bay = Bay::new();
    bay.options.before_main = true;
    let result = bay.live(&Stub::c().fault(Fault::StackOverflow, Place::Step(3)));
    bay.expect(result, Crashed, &["crashed with a stack overflow while stepping"]);
}

/// A plugin whose helper process has died must live to say so.
#[cfg(unix)]
fn a_broken_pipe_ends_neither_kind_of_worker() {
    for before_main in [false, true] {
        let mut bay = Bay::new();
        bay.options.before_main = before_main;
        assert_eq!(bay.live(&Stub::c().fault(Fault::BrokenPipe, Place::Step(3))), Ok(()));
    }
}

fn rubbish_on_the_link() {
    assert_fault(Fault::Scribble, &[PLACES[6]], BadOutput, &["something else was written to the link"]);
}

fn a_crash_is_seen_although_a_child_holds_the_link() {
    let bay = Bay::new();
    let stub = Stub::c().quirk(Quirk::Forks).fault(Fault::Segfault, Place::Step(3));
    bay.expect(bay.live(&stub), Crashed, &["segmentation fault"]);
}

fn a_failure_ends_the_worker_and_is_repeated() {
    let bay = Bay::new();
    let plugin = bay.load(&Stub::c().quirk(Quirk::Journal).fault(Fault::Error, Place::Step(3))).unwrap();
    let mut engine = create(&plugin).unwrap();
    let failure = fall(&mut *engine, 3).unwrap_err();
    assert!(!plugin.is_alive());
    assert_eq!(engine.step(&STEP, &mut Output::default()), Err(failure.clone()));
    drop(engine);
    assert_eq!(create(&plugin).err(), Some(failure));
    let journal = std::fs::read_to_string(bay.folder().join("journal")).unwrap();
    assert_eq!(journal.lines().collect::<Vec<_>>(), ["create", "destroy"]);
}

fn cancelling_ends_a_hung_load_or_step() {
    for place in [Place::Loading, Place::Step(3)] {
        let mut bay = Bay::new();
        (bay.options.load_timeout, bay.options.step_timeout) = (FOREVER, FOREVER);
        let stub = Stub::c().fault(Fault::Hang, place);
        stub.bytes();
        thread::scope(|scope| {
            let hung = scope.spawn(|| bay.live(&stub));
            thread::sleep(Duration::from_millis(300));
            bay.cancel.cancel();
            bay.expect(hung.join().unwrap(), Timeout, &["was cancelled"]);
        });
    }
}

fn dropping_does_not_wait_for_a_hung_destroy() {
    let bay = Bay::new();
    let plugin = bay.load(&Stub::c().fault(Fault::Hang, Place::Destroy)).unwrap();
    let start = Instant::now();
    drop(create(&plugin).unwrap());
    drop(plugin);
    assert!(start.elapsed() < bay.options.step_timeout);
}

fn ten_hung_plugins_cost_one_timeout() {
    let mut bay = Bay::new();
    bay.options.load_timeout = SHORT;
    let hung = Stub::c().fault(Fault::Hang, Place::Loading);
    let mut paths: Vec<_> = (0..10).map(|n| hung.install(bay.folder(), &format!("hung{n}"))).collect();
    paths.push(Stub::c().install(bay.folder(), "sound"));
    let files: Vec<_> = paths.iter().map(PluginFile::at).collect();

    let start = Instant::now();
    let mut results = probe_all(&files, &bay.options, &bay.cancel);
    assert!(start.elapsed() < 10 * SHORT, "they were probed one by one");
    assert_eq!(results.pop().unwrap().unwrap().name, "Stub");
    for (n, result) in results.into_iter().enumerate() {
        bay.expect(result, Timeout, &[&format!("hung{n}")]);
    }
}
