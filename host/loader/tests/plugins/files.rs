//! Files that cannot be loaded, and the libraries that a plugin needs.

use std::fs;

use enginebay_api::Reason::{LoadFailed, NotFound};
use enginebay_stubs::{Damage, Quirk, Stub, library_path};

use crate::bay::{Bay, alone, assert_passes};

trials! {
    a_missing_file,
    an_empty_file,
    a_text_file,
    a_folder,
    // On Windows, making a link takes a privilege, and pipes do not lie in folders.
    #[cfg(unix)]
    a_dangling_link,
    #[cfg(unix)]
    a_named_pipe_is_refused_without_waiting,
    files_cut_off,
    another_cpu,
    another_system,
    damaged_headers_never_reach_the_host,
    a_missing_dependency_is_named,
    a_damaged_dependency_is_named,
    dependencies_beside_the_plugin_are_found,
    a_missing_dependency_of_a_dependency_is_named,
    the_current_folder_supplies_no_dependency,
    // On Windows, making a link takes a privilege.
    #[cfg(unix)]
    dependencies_beside_a_links_target_are_found,
    an_unresolved_symbol_is_named,
    // Elsewhere a constructor has no way to refuse.
    #[cfg(windows)]
    a_library_that_refuses_to_attach,
    // Windows has no run paths, and the stub's is written as Linux spells it.
    #[cfg(target_os = "linux")]
    dependencies_on_a_run_path_are_found_in_both_modes,
    a_failed_load_can_be_tried_again,
    a_worker_that_cannot_start,
}

#[track_caller]
fn assert_refused(damage: Damage, phrases: &[&str]) {
    let bay = Bay::new();
    bay.expect(bay.load_file(&damage.install(bay.folder(), "bad")), LoadFailed, phrases);
}

fn support() -> Stub {
    Stub::c().quirk(Quirk::NoEntry)
}

fn a_missing_file() {
    let bay = Bay::new();
    bay.expect(bay.load_file(&library_path(bay.folder(), "gone")), NotFound, &["gone", "no such file"]);
}

fn an_empty_file() {
    assert_refused(Damage::Empty, &["is empty", "build it again"]);
}

fn a_text_file() {
    assert_refused(Damage::Text, &["is text", "This is a note"]);
}

fn a_folder() {
    assert_refused(Damage::Folder, &["is a folder", "--engine-dir"]);
}

#[cfg(unix)]
fn a_dangling_link() {
    let bay = Bay::new();
    let link = Damage::DanglingLink.install(bay.folder(), "bad");
    bay.expect(bay.load_file(&link), NotFound, &["is a link to nowhere"]);
}

#[cfg(unix)]
fn a_named_pipe_is_refused_without_waiting() {
    let bay = Bay::new();
    let pipe = library_path(bay.folder(), "pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    bay.expect(bay.load_file(&pipe), LoadFailed, &["is a pipe"]);
}

fn files_cut_off() {
    for percent in [1, 10, 50, 95, 99] {
        assert_refused(Damage::CutOff(percent), &["cut short", "still being copied"]);
    }
}

fn another_cpu() {
    assert_refused(Damage::OtherCpu, &["another CPU", "x86_64", "aarch64"]);
}

fn another_system() {
    assert_refused(Damage::OtherOs, &[if cfg!(windows) { "built for Linux" } else { "built for Windows" }]);
}

/// Some of these pass the file checks, and crash or confuse the system's loader instead.
fn damaged_headers_never_reach_the_host() {
    let mut bay = Bay::new();
    bay.options.load_timeout = crate::bay::SHORT;
    let (sound, path) = (Stub::c().bytes(), library_path(bay.folder(), "bad"));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut failures = 0;
    for _ in 0..60 {
        let mut bytes = sound.clone();
        (0..8).for_each(|_| bytes[rng.usize(..1024)] = rng.u8(..));
        fs::write(&path, bytes).unwrap();
        if let Err(failure) = bay.load_file(&path) {
            bay.expect::<()>(Err(failure.clone()), failure.reason, &[]);
            failures += 1;
        }
    }
    assert!(failures > 10, "only {failures} files were refused");
}

fn a_missing_dependency_is_named() {
    let bay = Bay::new();
    let result = bay.load(&Stub::c().needing(&support(), "helpful"));
    bay.expect(result, LoadFailed, &["helpful", "put it beside the plugin"]);
}

fn a_missing_dependency_of_a_dependency_is_named() {
    let (bay, middle) = (Bay::new(), support().needing(&support(), "bottom"));
    middle.install(bay.folder(), "middle");
    bay.expect(bay.load(&Stub::c().needing(&middle, "middle")), LoadFailed, &["bottom", "put it beside"]);
}

fn the_current_folder_supplies_no_dependency() {
    let Some(mut command) = alone("files::the_current_folder_supplies_no_dependency") else {
        return a_missing_dependency_is_named();
    };
    let current = Bay::new();
    support().install(current.folder(), "helpful");
    assert_passes(command.current_dir(current.folder()));
}

fn a_damaged_dependency_is_named() {
    let bay = Bay::new();
    Damage::CutOff(50).install(bay.folder(), "helpful");
    let result = bay.load(&Stub::c().needing(&support(), "helpful"));
    bay.expect(result, LoadFailed, &["needs", "helpful", "cut short"]);
}

fn dependencies_beside_the_plugin_are_found() {
    let bay = Bay::new();
    let middle = support().needing(&support(), "bottom");
    support().install(bay.folder(), "bottom");
    middle.install(bay.folder(), "middle");
    assert_eq!(bay.live(&Stub::c().needing(&middle, "middle")), Ok(()));
}

#[cfg(unix)]
fn dependencies_beside_a_links_target_are_found() {
    let (bay, build) = (Bay::new(), Bay::new());
    support().install(build.folder(), "helpful");
    let target = Stub::c().needing(&support(), "helpful").install(build.folder(), "real");
    let link = library_path(bay.folder(), "link");
    std::os::unix::fs::symlink(target, &link).unwrap();
    assert_eq!(bay.load_file(&link).unwrap().description().name, "Stub");
}

#[cfg(windows)]
fn a_library_that_refuses_to_attach() {
    let bay = Bay::new();
    bay.expect(bay.load(&Stub::c().quirk(Quirk::RefusesToAttach)), LoadFailed, &["DllMain failed"]);
}

fn an_unresolved_symbol_is_named() {
    let bay = Bay::new();
    let result = bay.load(&Stub::c().quirk(Quirk::UnresolvedSymbol));
    let message = bay.expect(result, LoadFailed, &["stub_undefined_function", "Link the plugin"]);
    assert!(!message.contains("enginebay-"), "the private copy is named: {message}");
}

#[cfg(target_os = "linux")]
fn dependencies_on_a_run_path_are_found_in_both_modes() {
    let (mut bay, named) = (Bay::new(), support().quirk(Quirk::Soname));
    fs::create_dir(bay.folder().join("deps")).unwrap();
    named.install(&bay.folder().join("deps"), "tucked_away");
    for in_process in [false, true] {
        bay.options.in_process = in_process;
        assert_eq!(bay.live(&Stub::c().quirk(Quirk::RunPath).needing(&named, "tucked_away")), Ok(()));
    }
}

fn a_failed_load_can_be_tried_again() {
    let bay = Bay::new();
    let path = Damage::CutOff(50).install(bay.folder(), "stub");
    bay.expect(bay.load_file(&path), LoadFailed, &["cut short"]);
    assert_eq!(bay.live(&Stub::c()), Ok(()));
}

fn a_worker_that_cannot_start() {
    let mut bay = Bay::new();
    bay.options.worker_program = Some(bay.folder().join("absent"));
    bay.expect(bay.load(&Stub::c()), LoadFailed, &["cannot start", "absent"]);
}
