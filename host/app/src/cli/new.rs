//! `enginebay new`: a plugin project that builds and passes its checks as it is.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::ValueEnum;
use enginebay_physics::EngineSpec;
use serde_json::json;

use super::{Options, Usage, terminal};

/// Files of other crates, each by a name such as `api/src/lib.rs`. See `build.rs`.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// Write a plugin project that builds and loads as it is
#[derive(clap::Args, Debug)]
#[command(after_help = "\
The project holds a small working engine and its own copy of the interface. In Rust and C you rewrite that engine.
In C++ it stands in for an existing one, and you rewrite the calls into it.

Examples:
  enginebay new my_engine --lang rust
  enginebay new my_engine --lang c
  enginebay new my_adapter --lang c++")]
pub struct Args {
    /// A new or empty folder; the engine takes its name
    dir: PathBuf,
    /// The language of the project
    #[arg(long, value_enum, default_value_t = Language::Rust)]
    lang: Language,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Language {
    Rust,
    C,
    #[value(name = "c++", alias = "cpp")]
    Cpp,
}

struct Project {
    /// Each file's path within the project, and its text.
    files: Vec<(String, String)>,
    build: &'static str,
    /// Where the build leaves the library.
    output: &'static str,
}

pub fn run(Args { dir, lang }: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let name = engine_name(dir)?;
    let Project { files, build, output } = match lang {
        Language::Rust => rust_project(&name),
        Language::C => c_project(&name),
        Language::Cpp => cpp_project(&name),
    };
    // Hidden files, such as a fresh `.git`, leave a folder empty enough.
    let is_visible = |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    let is_taken = dir.is_file()
        || fs::read_dir(dir).into_iter().flatten().flatten().any(is_visible)
        || files.iter().any(|(path, _)| dir.join(path).exists());
    ensure!(!is_taken, Usage(format!("{} is already in use: name a new or empty folder", dir.display())));
    for (path, text) in &files {
        let path = dir.join(path);
        let created = fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create_new(&path));
        let written = created.and_then(|mut file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }

    let check = format!("enginebay check {name} --engine-dir {output}");
    if options.json {
        let (folder, files) = (dir.to_string_lossy(), Vec::from_iter(files.iter().map(|(path, _)| path)));
        let document =
            json!({ "engine": name, "folder": folder, "files": files, "build": build, "check": check });
        terminal::print_json(&document)?;
    } else {
        terminal::print(format_args!(
            "Wrote the engine {name}. Next, in {}:\n  {build}\n  {check}",
            dir.display()
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The folder's name as one word that suits a crate, a C file and a shell.
fn engine_name(dir: &Path) -> anyhow::Result<String> {
    let whole = path::absolute(dir).context("cannot find the current folder")?;
    let folder = whole.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    let name = name.strip_prefix("enginebay_").unwrap_or(&name);
    // `enginebay-api` is the interface's crate.
    let is_free = !["", "api", &EngineSpec::builtin().name].contains(&name);
    ensure!(is_free, Usage(format!("an engine cannot be named after `{}`: try `my_engine`", dir.display())));
    Ok(name.to_owned())
}

fn rust_project(name: &str) -> Project {
    let api_manifest = source("api/Cargo.toml").split("\n[dev-dependencies]").next().unwrap_or_default();
    let mut files = owned([
        ("Cargo.toml", &filled(include_str!("../../templates/rust/manifest.toml"), name)),
        ("README.md", &filled(include_str!("../../templates/rust/README.md"), name)),
        (".gitignore", "/target\n"),
        ("enginebay-api/Cargo.toml", api_manifest),
        ("enginebay-api/build.rs", source("api/build.rs")),
        ("enginebay-api/LICENSE-MIT", source("api/LICENSE-MIT")),
    ]);
    let renamed = |text: &str| text.replace("\"Tiny\"", &format!("\"{name}\""));
    files.extend(sources_in("tiny/src/").map(|(path, text)| (format!("src/{path}"), renamed(text))));
    files.extend(
        sources_in("api/src/").map(|(path, text)| (format!("enginebay-api/src/{path}"), text.into())),
    );
    Project { files, build: "cargo build --release", output: "target/release" }
}

fn c_project(name: &str) -> Project {
    let library = library_file(name);
    let engine = source("tiny_c/tiny.c")
        .replace("\"Tiny C\"", &format!("\"{name}\""))
        .replace("tiny.c -o libenginebay_tiny_c.so", &format!("{name}.c -o {library}"));
    let files = owned([
        (&format!("{name}.c"), &engine),
        ("enginebay.h", source("api/include/enginebay.h")),
        ("Makefile", &filled(include_str!("../../templates/c/Makefile"), name)),
        ("README.md", &filled(include_str!("../../templates/c/README.md"), name)),
        (".gitignore", &format!("/{library}\n")),
        ("LICENSE-MIT", source("api/LICENSE-MIT")),
    ]);
    Project { files, build: "make", output: "." }
}

fn cpp_project(name: &str) -> Project {
    let library = library_file(name);
    let files = owned([
        (&format!("{name}.cpp"), &filled(include_str!("../../templates/cpp/adapter.cpp"), name)),
        ("stand_in.hpp", include_str!("../../templates/cpp/stand_in.hpp")),
        ("enginebay.hpp", source("adapter_cpp/include/enginebay.hpp")),
        ("enginebay.h", source("api/include/enginebay.h")),
        ("Makefile", &filled(include_str!("../../templates/cpp/Makefile"), name)),
        ("README.md", &filled(include_str!("../../templates/cpp/README.md"), name)),
        (".gitignore", &format!("/{library}\n")),
        ("LICENSE-MIT", source("api/LICENSE-MIT")),
    ]);
    Project { files, build: "make", output: "." }
}

fn library_file(name: &str) -> String {
    format!("{DLL_PREFIX}enginebay_{name}{DLL_SUFFIX}")
}

fn filled(template: &str, name: &str) -> String {
    template.replace("{name}", name).replace("{library}", &library_file(name))
}

fn owned<const N: usize>(files: [(&str, &str); N]) -> Vec<(String, String)> {
    files.map(|(path, text)| (path.to_owned(), text.to_owned())).into()
}

fn source(path: &str) -> &'static str {
    SOURCES.iter().find(|(other, _)| *other == path).expect("the build embeds every source").1
}

fn sources_in(folder: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    SOURCES.iter().filter_map(move |&(path, text)| Some((path.strip_prefix(folder)?, text)))
}
