//! Builds the program and its plugins, since `cargo test` neither builds nor refreshes shared libraries.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::Outcome;

/// Names a program to test as it is, with its plugins beside it: an installed or a cross-built one.
const PREBUILT: &str = "ENGINEBAY_TEST_PROGRAM";

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    env::var_os(PREBUILT).map_or_else(|| build(&[]).join(format!("enginebay{EXE_SUFFIX}")), PathBuf::from)
});

/// The `enginebay` binary, built once for each run of the tests.
pub fn program() -> &'static Path {
    &PROGRAM
}

/// The library of a bundled plugin, such as `box2d`.
pub fn plugin(name: &str) -> PathBuf {
    let path = program().with_file_name(format!("{DLL_PREFIX}enginebay_{name}{DLL_SUFFIX}"));
    assert!(path.is_file(), "the build made no {}", path.display());
    path
}

/// One of the workspace's examples, freshly built.
pub fn example(name: &str) -> PathBuf {
    build(&["--example", name]).join("examples").join(format!("{name}{EXE_SUFFIX}"))
}

/// The top folder of the project.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Cargo, without the variables that describe the running test's package: build scripts would see them change.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Returns the folder of this test's profile.
fn build(targets: &[&str]) -> PathBuf {
    // A test binary lies in `deps`, within the folder of its profile.
    let folder = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let profile = folder.file_name().unwrap().to_str().unwrap().replace("debug", "dev");
    let mut build = cargo();
    build.current_dir(workspace()).args(["build", "--workspace", "--quiet", "--profile", &profile]);
    Outcome::of(build.args(targets).arg("--target-dir").arg(folder.parent().unwrap())).exits(0);
    folder
}
