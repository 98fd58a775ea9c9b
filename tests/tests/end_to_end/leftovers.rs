//! The program leaves nothing behind, as Linux's `/proc` shows it.

use std::fs;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use enginebay_stubs::{Fault, Place, Quirk, Stub};
use enginebay_tests::{Outcome, Sandbox, program, wait_for};
use serde_json::{Value, json};

/// A program that is ended when its test is, however that goes.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn status(process: u32, field: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    line.split_whitespace().next().map(str::to_owned)
}

fn figure(process: u32, field: &str) -> Option<u32> {
    status(process, field)?.parse().ok()
}

fn is_running(process: u32) -> bool {
    status(process, "State").is_some_and(|state| state != "Z")
}

/// A host, its children and theirs, and all in the process groups that they lead.
fn family(host: u32) -> Vec<u32> {
    let all =
        fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let all: Vec<(u32, _)> = all.map(|id| (id, [figure(id, "PPid"), figure(id, "NSpgid")])).collect();
    let mut family = vec![host];
    while let Some((id, _)) = all
        .iter()
        .find(|(id, ties)| !family.contains(id) && ties.iter().flatten().any(|tie| family.contains(tie)))
    {
        family.push(*id);
    }
    family
}

fn count(folder: impl AsRef<std::path::Path>) -> usize {
    fs::read_dir(folder).map_or(0, Iterator::count)
}

/// The processes, threads, descriptors and temporary files, and the kilobytes in memory, after that many swaps.
fn holdings_after(swaps: usize) -> ([usize; 4], u32) {
    let sandbox = Sandbox::new();
    Stub::c().install(&sandbox.engines(), "stub");
    // So many bodies overfill the pipe with their report, which holds the program still while it is looked at.
    let bodies: Vec<_> = (0..500).map(|x| json!({ "position": [2 * x, 0], "circle": 0.5 })).collect();
    sandbox.write("scene.json", json!({ "bodies": bodies }));
    let mut command = sandbox.command();
    command.args([
        "run",
        "scene.json",
        "--json",
        "--no-fallback",
        "--threads=2",
        &format!("--steps={swaps}"),
    ]);
    let engines = ["box2d", "stub", "builtin", "box2d", "builtin"].iter().cycle().take(swaps);
    command.args(engines.enumerate().map(|(step, engine)| format!("--swap={step}:{engine}")));
    let mut host = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let (mut output, mut report) = (host.0.stdout.take().unwrap(), vec![0]);
    output.read_exact(&mut report).unwrap();

    let family = family(host.0.id());
    let in_all = |what: &str| family.iter().map(|process| count(format!("/proc/{process}/{what}"))).sum();
    let counts = [family.len(), in_all("task"), in_all("fd"), count(sandbox.temporary())];
    let memory = family.iter().filter_map(|&process| figure(process, "RssAnon")).sum();
    assert!(is_running(host.0.id()) && family.len() > 2, "the host and its workers were caught alive");

    output.read_to_end(&mut report).unwrap();
    assert!(host.0.wait().unwrap().success());
    assert_eq!(serde_json::from_slice::<Value>(&report).unwrap()["steps"], swaps);
    wait_for("the workers to end", || (!family.iter().copied().any(is_running)).then_some(()));
    wait_for("the temporary files to go", || (count(sandbox.temporary()) == 0).then_some(()));
    (counts, memory)
}

#[test]
fn a_thousand_swaps_leave_no_more_than_ten_do() {
    let ((few, little), (many, much)) = (holdings_after(10), holdings_after(1000));
    assert_eq!(many, few, "processes, threads, descriptors and temporary files");
    // One engine with this scene holds over 100 kB, so losing one in twenty would show.
    assert!(much < little + 4000, "{much} kB after 1,000 swaps, and {little} kB after 10");
}

#[test]
fn no_process_or_file_survives_a_host_that_is_killed() {
    let sandbox = Sandbox::new();
    let stub = Stub::c().quirk(Quirk::Forks).quirk(Quirk::Journal).fault(Fault::Hang, Place::Step(2));
    stub.install(&sandbox.engines(), "stuck");
    let mut command = sandbox.command();
    command.args(["run", "hammer", "--engine=stuck", "--step-timeout=600"]);
    let host = Running(command.spawn().unwrap());
    wait_for("the engine to be created", || (sandbox.engines().join("journal").exists()).then_some(()));
    let family = family(host.0.id());
    assert!(family.len() >= 3, "the host, its worker and the plugin's child: {family:?}");

    drop(host);
    wait_for("every process to end", || (!family.iter().copied().any(is_running)).then_some(()));
    wait_for("the temporary files to go", || (count(sandbox.temporary()) == 0).then_some(()));
}

#[test]
fn ctrl_c_ends_long_work_at_once_and_leaves_the_old_file_and_no_process() {
    for work in [
        "run hammer --engine stuck --trace old.gif",
        "bench hammer --engines stuck -o old.gif",
        "compare hammer --engines builtin,stuck --report old.gif",
        "render hammer --engine stuck -o old.gif",
    ] {
        let sandbox = Sandbox::new();
        let stub = Stub::c().quirk(Quirk::Forks).quirk(Quirk::Journal).fault(Fault::Hang, Place::Step(2));
        stub.install(&sandbox.engines(), "stuck");
        let old = sandbox.write("old.gif", "old");
        // A test that was started in the background would hand down that it ignores the signal.
        let mut command = sandbox.command_for("env");
        command.arg("--default-signal=INT").arg(program()).args(work.split(' ')).arg("--step-timeout=600");
        let mut host = Running(command.stderr(Stdio::piped()).spawn().unwrap());
        wait_for("the engine to be created", || (sandbox.engines().join("journal").exists()).then_some(()));
        let family = family(host.0.id());

        Outcome::of(sandbox.command_for("sh").args(["-c", &format!("kill -INT {}", host.0.id())])).exits(0);
        assert_eq!(wait_for("the program to end", || host.0.try_wait().unwrap()).signal(), Some(2), "{work}");
        assert_eq!((count(sandbox.temporary()), count(sandbox.path())), (0, 3), "{work}");
        assert_eq!(fs::read_to_string(old).unwrap(), "old");
        wait_for("every process to end", || (!family.iter().copied().any(is_running)).then_some(()));
        let told = std::io::read_to_string(host.0.stderr.take().unwrap()).unwrap();
        assert!(!told.contains("stuck"), "the engine is not to blame: {told}");
    }
}
