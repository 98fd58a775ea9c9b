//! Runs the compilers, and keeps what they make under a hash of all that went in.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::toolchain::{self, profile_folder, run};
use crate::{Frozen, Language, Place, Quirk, Stub, library_path};

const C_SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sources/stub.c");
const C_FAULTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sources/faults.h");
const C_SYSTEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sources/system.h");
const RUST_SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sources/stub.rs");
const API: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../engine-api");
const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../frozen/abi-1");

/// The compiled library. The name matters only to one that records it.
pub fn library(stub: &Stub, name: &str) -> PathBuf {
    match stub.language {
        Language::C if stub.quirks.contains(&Quirk::Soname) => c_library(stub, name),
        Language::C => c_library(stub, "stub"),
        Language::Rust => rust_library(stub),
    }
}

pub fn frozen_library(plugin: Frozen) -> PathBuf {
    let frozen = Path::new(FROZEN);
    let sources: Vec<_> = files_under(frozen).into_iter().map(read).collect();
    let (source, api) = match plugin {
        Frozen::C => ("c/tiny.c", None),
        Frozen::Snapshots => ("c-2/snapshots.c", None),
        Frozen::Supplements => ("c-2/supplements.c", None),
        Frozen::Cpp => ("c-2/adapter.cpp", None),
        Frozen::Rust => ("rust/lib.rs", Some(api_crate(&frozen.join("api"), None))),
        Frozen::RustRebuilt => ("rust/lib.rs", Some(api_crate(&Path::new(API).join("src"), None))),
    };
    let folder = cached((sources, source, &api), |folder| match &api {
        None => {
            let (mut cc, standard) = match plugin {
                Frozen::Cpp => (toolchain::cxx(), "-std=c++17"),
                _ => (toolchain::cc(), "-std=c99"),
            };
            cc.args([standard, "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-O1"]);
            run(cc.arg(frozen.join(source)).arg("-o").arg(library_path(folder, "frozen")).arg("-lm"), folder)
        }
        Some(api) => {
            let mut rustc = rustc("frozen", "cdylib", folder);
            rustc.arg(frozen.join(source)).args(["-Cstrip=symbols", "-Copt-level=1"]);
            rustc.arg(format!("--extern=enginebay_api={}", api.display()));
            run(rustc.env("CARGO_PKG_VERSION", "0.1.0"), folder)
        }
    });
    library_path(&folder, "frozen")
}

fn c_library(stub: &Stub, name: &str) -> PathBuf {
    let include = Path::new(API).join("include");
    let sources = [C_SOURCE.into(), C_FAULTS.into(), C_SYSTEM.into(), include.join("enginebay.h")].map(read);
    let folder = cached((stub, name, sources), |folder| {
        let mut cc = toolchain::cc();
        cc.args(["-shared", "-fPIC", "-O1", "-I"]).arg(&include).arg(C_SOURCE);
        cc.arg("-o").arg(library_path(folder, name));
        cc.arg(format!("-DVERSION=\"{}\"", stub.version));
        cc.args(stub.quirks.iter().map(|quirk| format!("-DQUIRK_{quirk:?}")));
        if let Some((fault, place)) = stub.fault {
            let (place, step) = split(place);
            cc.args([format!("-DFAULT={fault:?}"), format!("-DPLACE={place}"), format!("-DSTEP={step}")]);
        }
        cc.arg(format!("-DPROVIDED=stub_link_{}", depth(stub)));
        if let Some((dependency, name)) = &stub.dependency {
            cc.arg(format!("-DNEEDED=stub_link_{}", depth(dependency)));
            cc.arg("-L").arg(c_library(dependency, name).parent().unwrap()).arg(format!("-l{name}"));
        }
        if cfg!(windows) && stub.quirks.contains(&Quirk::UnresolvedSymbol) {
            cc.arg(false_promise(folder));
        }
        if stub.quirks.contains(&Quirk::RunPath) {
            cc.arg("-Wl,-rpath,$ORIGIN/deps");
        }
        if stub.quirks.contains(&Quirk::Soname) {
            cc.arg(format!("-Wl,-soname,lib{name}.so"));
        }
        if cfg!(target_os = "macos") {
            cc.arg(format!("-Wl,-undefined,dynamic_lookup,-install_name,@rpath/lib{name}.dylib"));
        }
        run(&mut cc, folder)
    });
    library_path(&folder, name)
}

/// A DLL can import only what a library has at link time, so this makes a kernel32.dll that has too much.
fn false_promise(folder: &Path) -> PathBuf {
    let (source, library) = (folder.join("promise.c"), folder.join("kernel32.dll"));
    fs::write(&source, "int stub_undefined_function(void) { return 0; }").unwrap();
    run(toolchain::cc().args(["-shared", "-o"]).arg(&library).arg(source), folder);
    library
}

fn rust_library(stub: &Stub) -> PathBuf {
    let api = api_crate(&Path::new(API).join("src"), stub.drift);
    let folder = cached((stub, &api, read(RUST_SOURCE.into())), |folder| {
        let (fault, (place, step)) = match stub.fault {
            Some((fault, place)) => (format!("{fault:?}"), split(place)),
            None => Default::default(),
        };
        let mut rustc = rustc("stub", "cdylib", folder);
        rustc
            .arg(RUST_SOURCE)
            .arg("-Cstrip=symbols")
            .arg(format!("--extern=enginebay_api={}", api.display()));
        rustc.env("FAULT", fault).env("PLACE", place).env("STEP", step.to_string());
        run(rustc.env("VERSION", stub.version.to_string()), folder)
    });
    library_path(&folder, "stub")
}

/// The API crate, compiled from its source after the drift. Cargo would compile its dependencies over again,
/// so this links the ones that Cargo built for the running test.
fn api_crate(root: &Path, drift: Option<(&str, &str)>) -> PathBuf {
    let mut sources: Vec<_> = files_under(root).into_iter().map(|path| (path.clone(), read(path))).collect();
    if let Some((from, to)) = drift {
        assert!(sources.iter().any(|(_, text)| text.contains(from)), "the API has no `{from}` to change");
        sources.iter_mut().for_each(|(_, text)| *text = text.replace(from, to));
    }
    let dependencies = ["abi_stable", "bytemuck", "libm"].map(|name| (name, newest_rlib(name)));
    let folder = cached((&sources, &dependencies), |folder| {
        for (path, text) in &sources {
            let copy = folder.join(path.strip_prefix(root).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::write(copy, text).unwrap();
        }
        let mut rustc = rustc("enginebay_api", "rlib", folder);
        rustc
            .arg(folder.join("lib.rs"))
            .arg(r#"--cfg=feature="plugin""#)
            .env("CARGO_PKG_NAME", "enginebay-api")
            .env("CARGO_PKG_VERSION", "1.0.0");
        let externs = dependencies.iter().map(|(name, rlib)| format!("--extern={name}={}", rlib.display()));
        run(rustc.args(externs), folder)
    });
    folder.join("libenginebay_api.rlib")
}

fn rustc(name: &str, kind: &str, folder: &Path) -> Command {
    let mut rustc = toolchain::rustc();
    rustc.args(["--edition=2024", "--cap-lints=allow", "--crate-name", name, "--crate-type", kind]);
    rustc.arg("--out-dir").arg(folder);
    rustc
}

fn newest_rlib(name: &str) -> PathBuf {
    let prefix = format!("lib{name}-");
    let is_wanted = |path: &PathBuf| {
        path.file_name().unwrap().to_string_lossy().starts_with(&prefix)
            && path.extension().is_some_and(|ending| ending == "rlib")
    };
    let built = files_under(&profile_folder().join("deps")).into_iter().filter(is_wanted);
    built
        .min_by_key(|path| Reverse(path.metadata().and_then(|file| file.modified()).ok()))
        .unwrap_or_else(|| panic!("Cargo has not built {name} beside this test"))
}

/// The folder for that key, filled by `build` if no test of any process has done so yet.
fn cached(key: impl Hash, build: impl FnOnce(&Path)) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (key, include_str!("compile.rs"), include_str!("toolchain.rs")).hash(&mut hasher);
    let folder = profile_folder().join("stubs").join(format!("{:016x}", hasher.finish()));
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("done").exists() {
        build(&folder);
        fs::write(folder.join("done"), "").unwrap();
    }
    folder
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

fn read(path: PathBuf) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

/// The name of a place, and the step at which it counts, or zero.
fn split(place: Place) -> (String, u32) {
    match place {
        Place::Apply(step) => ("Apply".into(), step),
        Place::Step(step) => ("Step".into(), step),
        other => (format!("{other:?}"), 0),
    }
}

/// How many libraries hang below this one.
fn depth(stub: &Stub) -> usize {
    stub.dependency.as_ref().map_or(0, |(dependency, _)| 1 + depth(dependency))
}
