//! The compilers, and how to run them. A test that was cross-built for Windows runs under Wine, and has Wine
//! start the cross-compilers of the system around it. Paths here are that system's, which Wine accepts too.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

const TARGET: &str = env!("BUILD_TARGET");
/// Only a shell that never started takes this long.
const PATIENCE: Duration = Duration::from_secs(600);

fn is_under_wine() -> bool {
    cfg!(windows) && !env!("BUILD_HOST").contains("windows")
}

/// Such as `target/debug`.
pub fn profile_folder() -> &'static Path {
    Path::new(env!("OUT_DIR")).ancestors().nth(3).unwrap()
}

pub fn cc() -> Command {
    Command::new(match is_under_wine() {
        true => format!("{}-w64-mingw32-gcc", env::consts::ARCH).into(),
        false => env::var_os("CC").unwrap_or(if cfg!(windows) { "gcc" } else { "cc" }.into()),
    })
}

pub fn cxx() -> Command {
    Command::new(env::var_os("CXX").unwrap_or("c++".into()))
}

/// It finds the crates that Cargo has built for the running test.
pub fn rustc() -> Command {
    let mut rustc = Command::new(env!("BUILD_RUSTC"));
    rustc.args(["--target", TARGET]).args(env!("BUILD_CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    // In a cross-build, the procedural macros lie apart from the rest.
    let own = profile_folder().to_str().unwrap();
    for folder in [own, &own.replace(&format!("/{TARGET}/"), "/")] {
        rustc.arg(format!("-Ldependency={folder}/deps"));
    }
    if cfg!(windows) {
        rustc.args(import_library_folders().map(|folder| format!("-L{folder}")));
    }
    rustc
}

/// abi_stable needs winapi, whose build script tells Cargo where its import libraries are.
fn import_library_folders() -> impl Iterator<Item = String> {
    let builds = fs::read_dir(profile_folder().join("build")).unwrap().flatten();
    builds.filter(|build| build.file_name().to_string_lossy().starts_with("winapi")).filter_map(|build| {
        let output = fs::read_to_string(build.path().join("output")).ok()?;
        output.lines().find_map(|line| Some(line.strip_prefix("cargo:rustc-link-search=")?.to_owned()))
    })
}

/// Runs a compiler to its end. The folder is for its use alone.
pub fn run(compiler: &mut Command, folder: &Path) {
    let (succeeded, printed) = if is_under_wine() {
        run_outside_wine(compiler, folder)
    } else {
        let output = compiler.output().unwrap_or_else(|error| panic!("cannot run {compiler:?}: {error}"));
        (output.status.success(), output.stderr)
    };
    assert!(succeeded, "{compiler:?} failed:\n{}", String::from_utf8_lossy(&printed));
}

/// Wine can start a Unix program but not wait for it, so a shell leaves the outcome in files.
fn run_outside_wine(compiler: &Command, folder: &Path) -> (bool, Vec<u8>) {
    const SCRIPT: &str = r#"env "$@" >"$0/log" 2>&1; echo $? >"$0/status""#;
    let unix = |text: &OsStr| text.to_str().unwrap().replace('\\', "/");
    let variables = compiler.get_envs().map(|(name, value)| unix(name) + "=" + &unix(value.unwrap()));
    fs::write(folder.join("status"), "").unwrap();
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT, &unix(folder.as_os_str())]).args(variables);
    shell.arg(compiler.get_program()).args(compiler.get_args().map(unix));
    drop(shell.stdin(Stdio::null()).spawn().expect("Wine can start /bin/sh"));

    let start = Instant::now();
    loop {
        match fs::read_to_string(folder.join("status")).unwrap().trim() {
            "" => assert!(start.elapsed() < PATIENCE, "{compiler:?} never ended"),
            status => return (status == "0", fs::read(folder.join("log")).unwrap()),
        }
        thread::sleep(Duration::from_millis(10));
    }
}
