//! Compiles the adapter in `cpp` against the system's Box2D 2.4. Without that, or without a C++ compiler, it tells
//! src/lib.rs which one is missing, and the build goes on.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// `b2_api.h` came with 2.4.1, and version 3 has no `b2World`.
const USES_BOX2D: &str = "\
#include <box2d/b2_api.h>
#include <box2d/box2d.h>
int main() { return b2World(b2Vec2_zero).GetBodyCount(); }
";
const USES_THE_COMPILER: &str = "#include <optional>\nint main() { return *std::optional(0); }\n";

fn main() -> io::Result<()> {
    let headers =
        ["API", "ADAPTER_CPP"].map(|it| env::var(format!("DEP_ENGINEBAY_{it}_ROOT")).unwrap() + "/include");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    println!("cargo::rustc-check-cfg=cfg(lacks, values(none(), \"compiler\"))");
    for variable in ["CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }

    let mut build = cc::Build::new();
    // The library is optimised in every profile, and its callbacks come here.
    build.cpp(true).std("c++17").opt_level(2).define("NDEBUG", None);
    let Some(included) = link(&build, USES_BOX2D, &out) else {
        println!("cargo::rustc-cfg=lacks");
        if link(&build, USES_THE_COMPILER, &out).is_none() {
            println!("cargo::rustc-cfg=lacks=\"compiler\"");
        }
        // A file that never exists makes Cargo run this again at each build.
        println!("cargo::rerun-if-changed={}", out.join("box2d-is-missing").display());
        return Ok(());
    };

    // Removing or replacing the library takes effect too.
    let library_headers = included.iter().filter(|path| path.contains("box2d.h"));
    for path in library_headers.chain(&headers).map(String::as_str).chain(["cpp"]) {
        println!("cargo::rerun-if-changed={path}");
    }
    let mut sources = fs::read_dir("cpp")?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    sources.retain(|path| path.extension().is_some_and(|ending| ending == "cpp"));
    sources.sort();
    build
        .files(sources)
        .includes(headers)
        .define("enginebay_plugin_entry", "box2d2_entry")
        .compile("adapter");
    println!("cargo::rustc-link-lib=box2d");
    Ok(())
}

/// The headers that a program includes, if it compiles and links. It is linked with Box2D if it names that.
fn link(build: &cc::Build, program: &str, folder: &Path) -> Option<Vec<String>> {
    let source = folder.join("probe.cpp");
    fs::write(&source, program).expect("OUT_DIR can be written");
    let mut command = build.try_get_compiler().ok()?.to_command();
    command.arg("-H").arg(source).arg("-o").arg(folder.join("probe"));
    let output = command.args(program.contains("box2d").then_some("-lbox2d")).output().ok()?;
    let listing = String::from_utf8_lossy(&output.stderr);
    let included = listing.lines().filter_map(|line| line.strip_prefix(". ")).map(str::to_owned);
    output.status.success().then(|| included.collect())
}
