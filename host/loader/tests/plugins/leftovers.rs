//! Nothing is left behind. These tests count through `/proc`, each in a process of its own.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, thread};

use enginebay_api::Reason;
use enginebay_stubs::{Fault, Place, Quirk, Stub};

use crate::bay::{Bay, alone, assert_passes, create, fall, statistic};

trials! {
    a_thousand_swaps_leave_nothing,
    a_killed_host_leaves_nothing,
    a_plugins_children_end_with_it,
    a_worker_outlives_the_thread_that_loaded_it,
    private_copies_are_closed_to_other_users,
}

fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The fields of `/proc/ID/stat` after the name: state, parent, group and so on.
fn stat(process: &Path) -> Option<Vec<String>> {
    let stat = fs::read_to_string(process.join("stat")).ok()?;
    Some(stat.rsplit_once(") ")?.1.split(' ').map(str::to_owned).collect())
}

/// Zombies count.
fn children_of(parent: u32) -> Vec<u32> {
    let is_child = |process: &PathBuf| stat(process).is_some_and(|stat| stat[1] == parent.to_string());
    let children = entries("/proc").into_iter().filter(is_child);
    children.filter_map(|process| process.file_name()?.to_str()?.parse().ok()).collect()
}

/// Reaping an orphan is up to the system.
fn is_running(process: u32) -> bool {
    stat(Path::new(&format!("/proc/{process}"))).is_some_and(|stat| stat[0] != "Z")
}

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(20), "it never came true that {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

fn a_thousand_swaps_leave_nothing() {
    if let Some(mut command) = alone("leftovers::a_thousand_swaps_leave_nothing") {
        return assert_passes(command.env("TMPDIR", Bay::new().folder()));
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
    let counts = || {
        let folders = ["/proc/self/task".into(), "/proc/self/fd".into(), env::temp_dir()];
        (folders.map(|folder: PathBuf| entries(folder).len()), children_of(std::process::id()))
    };
    let resident_pages = || stat(Path::new("/proc/self")).unwrap()[21].parse::<i64>().unwrap();

    let before = counts();
    (0..20).for_each(swap);
    let warm = resident_pages();
    (0..1000).for_each(swap);
    let grown = resident_pages() - warm;
    assert!(grown < 128, "the host has grown by {grown} pages");
    assert_eq!(counts(), before);
}

fn a_killed_host_leaves_nothing() {
    let Some(mut command) = alone("leftovers::a_killed_host_leaves_nothing") else {
        // One worker has a child and hangs, and another is stopped.
        let bay = Bay::new();
        let mut stopped =
            create(&bay.load(&Stub::c().fault(Fault::Stopped, Place::Step(3))).unwrap()).unwrap();
        let stopped_id = statistic(&mut *stopped, "process");
        thread::spawn(move || fall(&mut *stopped, 3));
        eventually("it is stopped", || stat(Path::new(&format!("/proc/{stopped_id}"))).unwrap()[0] == "T");
        let stub = Stub::c().quirk(Quirk::Forks).fault(Fault::Hang, Place::Step(3));
        let mut hung = create(&bay.load(&stub).unwrap()).unwrap();
        drop(bay);
        eprintln!("{}", statistic(&mut *hung, "child"));
        panic!("the host should have been killed, and got {:?}", fall(&mut *hung, 3));
    };
    let temporary = Bay::new();
    let mut host = command
        .env("TMPDIR", temporary.folder())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let grandchild = BufReader::new(host.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let mut family = children_of(host.id());
    family.push(grandchild.parse().expect(&grandchild));
    let (copies, running) =
        (entries(temporary.folder()).len(), family.iter().filter(|&&p| is_running(p)).count());

    host.kill().unwrap();
    host.wait().unwrap();
    assert_eq!((copies, running), (2, 5));
    eventually("all have ended", || !family.iter().copied().any(is_running));
    assert_eq!(entries(temporary.folder()), [] as [PathBuf; 0]);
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

fn private_copies_are_closed_to_other_users() {
    if let Some(mut command) = alone("leftovers::private_copies_are_closed_to_other_users") {
        return assert_passes(command.env("TMPDIR", Bay::new().folder()));
    }
    let bay = Bay::new();
    let _plugin = bay.load(&Stub::c()).unwrap();
    let private = entries(env::temp_dir()).into_iter().find(|folder| folder != bay.folder()).unwrap();
    assert_eq!(private.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(fs::read(private.join("libstub.so")).unwrap(), Stub::c().bytes());

    fs::set_permissions(env::temp_dir(), Permissions::from_mode(0o777)).unwrap();
    bay.expect(bay.load(&Stub::c()), Reason::LoadFailed, &["any user could replace", "TMPDIR"]);
}
