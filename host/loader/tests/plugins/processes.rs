//! Workers seen and handled from outside. Nothing is left behind.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use enginebay_api::{Engine, Output, Reason};
use enginebay_stubs::{Fault, Place, Quirk, Stub, library_path};

use crate::bay::{Bay, SHORT, STEP, alone, assert_passes, create, fall, only, statistic, world};
use crate::system::{self, TEMPORARY, children_of, is_running};

trials! {
    a_thousand_swaps_leave_nothing,
    a_killed_host_leaves_nothing,
    a_plugins_children_end_with_it,
    a_worker_outlives_the_thread_that_loaded_it,
    a_worker_that_is_ended_between_calls,
    a_stopped_worker_cannot_block_a_large_batch,
    private_copies_are_closed_to_other_users,
    // Only Windows cannot remove a library that is loaded.
    #[cfg(windows)]
    the_next_host_removes_abandoned_copies_and_no_others,
    // Only Windows opens these by itself.
    #[cfg(windows)]
    a_worker_opens_no_console_window_or_error_dialog,
}

pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(20), "it never came true that {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

fn worker_of(engine: &mut dyn Engine) -> u32 {
    statistic(engine, "process") as u32
}

fn a_thousand_swaps_leave_nothing() {
    if let Some(mut command) = alone("processes::a_thousand_swaps_leave_nothing") {
        return assert_passes(command.env(TEMPORARY, Bay::new().folder()));
    }
    let bay = Bay::new();
    let sound = Stub::c().install(bay.folder(), "sound");
    let crashing = Stub::c().fault(Fault::Segfault, Place::Step(3)).install(bay.folder(), "crashing");
    let refused = Stub::c().quirk(Quirk::NoEntry).install(bay.folder(), "refused");
    let swap = |number: usize| {
        let path = [&crashing, &refused].get(number % 10).copied().unwrap_or(&sound);
        let result = bay.load_file(path).and_then(|plugin| fall(&mut *create(&plugin)?, 3));
        assert_eq!(result.is_ok(), *path == sound, "{result:?}");
    };
    let counts =
        || (system::threads_and_handles(), entries(env::temp_dir()), children_of(std::process::id()));

    // Windows opens some handles of its own at the first use of a service, and keeps them.
    if cfg!(windows) {
        (0..3).for_each(swap);
    }
    let before = counts();
    (0..20).for_each(swap);
    let warm = system::resident_pages();
    (0..1000).for_each(swap);
    let grown = system::resident_pages() - warm;
    assert!(grown < 128, "the host has grown by {grown} pages");
    assert_eq!(counts(), before);
}

fn a_killed_host_leaves_nothing() {
    let Some(mut command) = alone("processes::a_killed_host_leaves_nothing") else {
        // One worker has a child and hangs, and another is stopped.
        let bay = Bay::new();
        let mut stopped = create(&bay.load(&Stub::c()).unwrap()).unwrap();
        system::stop(worker_of(&mut *stopped));
        let stub = Stub::c().quirk(Quirk::Forks).fault(Fault::Hang, Place::Step(3));
        let mut hung = create(&bay.load(&stub).unwrap()).unwrap();
        drop(bay);
        eprintln!("{}", statistic(&mut *hung, "child"));
        panic!("the host should have been killed, and got {:?}", fall(&mut *hung, 3));
    };
    let temporary = Bay::new();
    command.env(TEMPORARY, temporary.folder()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut host = command.spawn().unwrap();
    let grandchild = BufReader::new(host.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let mut family = children_of(host.id());
    family.push(grandchild.parse().expect(&grandchild));
    let (copies, running) =
        (entries(temporary.folder()).len(), family.iter().filter(|&&p| is_running(p)).count());

    host.kill().unwrap();
    host.wait().unwrap();
    let guardians = if cfg!(unix) { 2 } else { 0 };
    assert_eq!((copies, running), (2, 3 + guardians));
    eventually("all have ended", || !family.iter().copied().any(is_running));
    if cfg!(windows) {
        run_another_host(temporary.folder());
    }
    assert_eq!(entries(temporary.folder()), [] as [PathBuf; 0]);
}

fn run_another_host(temporary: &Path) {
    let mut host = only("working::a_c_plugin_describes_itself_and_runs");
    assert_passes(host.env(TEMPORARY, temporary));
}

fn a_plugins_children_end_with_it() {
    let mut engine = create(&Bay::new().load(&Stub::c().quirk(Quirk::Forks)).unwrap()).unwrap();
    let child = statistic(&mut *engine, "child") as u32;
    assert!(is_running(child));
    drop(engine);
    eventually("the child has ended", || !is_running(child));
}

fn a_worker_outlives_the_thread_that_loaded_it() {
    let plugin = thread::spawn(|| Bay::new().load(&Stub::c()).unwrap()).join().unwrap();
    fall(&mut *create(&plugin).unwrap(), 3).unwrap();
    assert!(plugin.is_alive());
}

fn a_worker_that_is_ended_between_calls() {
    let bay = Bay::new();
    let plugin = bay.load(&Stub::c()).unwrap();
    let mut engine = create(&plugin).unwrap();
    system::end(worker_of(&mut *engine));
    eventually("it has ended", || !plugin.is_alive());
    // On Windows that looks like any other exit.
    let phrases: &[&str] =
        if cfg!(windows) { &["exited with status 1"] } else { &["from outside", "SIGTERM"] };
    bay.expect(fall(&mut *engine, 1), Reason::Crashed, phrases);
}

fn a_stopped_worker_cannot_block_a_large_batch() {
    let mut bay = Bay::new();
    bay.options.step_timeout = SHORT;
    let mut engine = create(&bay.load(&Stub::c()).unwrap()).unwrap();
    system::stop(worker_of(&mut *engine));
    // Windows does not tell a suspended process from a slow one.
    let advice = if cfg!(windows) { "--step-timeout" } else { "had stopped" };
    bay.expect(
        engine.tick(&world(100_000).as_batch(), &STEP, &mut Output::default()),
        Reason::Timeout,
        &[advice],
    );
}

fn private_copies_are_closed_to_other_users() {
    if let Some(mut command) = alone("processes::private_copies_are_closed_to_other_users") {
        return assert_passes(command.env(TEMPORARY, Bay::new().folder()));
    }
    let bay = Bay::new();
    let _plugin = bay.load(&Stub::c()).unwrap();
    let private = entries(env::temp_dir()).into_iter().find(|folder| folder != bay.folder()).unwrap();
    assert_eq!(fs::read(library_path(&private, "stub")).unwrap(), Stub::c().bytes());

    #[cfg(windows)]
    {
        let rights = system::rights(&private);
        for others in ["WD", "AU", "BU"] {
            assert!(rights.contains("(A;") && !rights.contains(&format!(";{others})")), "{rights}");
        }
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(private.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        fs::set_permissions(env::temp_dir(), fs::Permissions::from_mode(0o777)).unwrap();
        bay.expect(bay.load(&Stub::c()), Reason::LoadFailed, &["any user could replace", "TMPDIR"]);
    }
}

#[cfg(windows)]
fn the_next_host_removes_abandoned_copies_and_no_others() {
    if let Some(mut command) = alone("processes::the_next_host_removes_abandoned_copies_and_no_others") {
        return assert_passes(command.env(TEMPORARY, Bay::new().folder()));
    }
    let bay = Bay::new();
    let _in_use = bay.load(&Stub::c()).unwrap();
    fs::create_dir(env::temp_dir().join("enginebay-notes")).unwrap();
    let kept = entries(env::temp_dir());

    assert_passes(&mut only("working::in_process_runs_here_and_reloads_new_code"));
    assert!(entries(env::temp_dir()).len() > kept.len(), "nothing was abandoned");
    run_another_host(&env::temp_dir());
    assert_eq!(entries(env::temp_dir()), kept);
}

#[cfg(windows)]
fn a_worker_opens_no_console_window_or_error_dialog() {
    use std::os::windows::process::CommandExt;
    use windows_sys::Win32::System::Threading::{CREATE_DEFAULT_ERROR_MODE, DETACHED_PROCESS};
    if let Some(mut command) = alone("processes::a_worker_opens_no_console_window_or_error_dialog") {
        // This host has no console or error mode for its worker to inherit.
        return assert_passes(command.creation_flags(DETACHED_PROCESS | CREATE_DEFAULT_ERROR_MODE));
    }
    let mut engine = create(&Bay::new().load(&Stub::c()).unwrap()).unwrap();
    assert_eq!(["console windows", "error dialogs"].map(|name| statistic(&mut *engine, name)), [0.0; 2]);
}
