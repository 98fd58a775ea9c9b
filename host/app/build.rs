//! Embeds the sources of the API crate, the C++ header and the tiny engines, which `enginebay new` writes.
//!
//! Each of those crates has a `links` key, so Cargo tells this script its folder, in the workspace or in a registry's
//! cache alike. There is no copy to fall behind.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const SOURCES: [(&str, &[&str]); 4] = [
    ("ADAPTER_CPP", &["include"]),
    ("API", &["Cargo.toml", "LICENSE-MIT", "build.rs", "include", "src"]),
    ("TINY", &["src"]),
    ("TINY_C", &["tiny.c"]),
];

fn main() -> io::Result<()> {
    let folder = |variable: &str| PathBuf::from(env::var_os(variable).expect(variable));
    let mut list = String::new();
    for (package, entries) in SOURCES {
        for entry in entries {
            let path = folder(&format!("DEP_ENGINEBAY_{package}_ROOT")).join(entry);
            println!("cargo::rerun-if-changed={}", path.display());
            // Packaging rewrites a manifest, and keeps the original beside it.
            let original = Some(path.with_added_extension("orig")).filter(|_| *entry == "Cargo.toml");
            let written = original.filter(|it| it.is_file());
            embed(&written.unwrap_or(path), &format!("{}/{entry}", package.to_lowercase()), &mut list)?;
        }
    }
    fs::write(folder("OUT_DIR").join("sources.rs"), format!("&[\n{list}]\n"))
}

/// Lists a file, or all the files in a folder, as pairs of a name and a text.
fn embed(path: &Path, name: &str, list: &mut String) -> io::Result<()> {
    if path.is_file() {
        *list += &format!("({name:?}, include_str!({path:?})),\n");
        return Ok(());
    }
    let mut entries =
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    for entry in entries.iter().map(|entry| entry.to_string_lossy()).filter(|entry| !entry.starts_with('.')) {
        embed(&path.join(&*entry), &format!("{name}/{entry}"), list)?;
    }
    Ok(())
}
