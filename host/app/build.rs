//! Embeds the files that `enginebay new` writes.
//!
//! `templates/links` holds symbolic links to the real sources of the API crate and the tiny engines, so there is
//! no copy to fall behind, and `cargo package` takes their contents along.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let [package, out] =
        ["CARGO_MANIFEST_DIR", "OUT_DIR"].map(|name| PathBuf::from(env::var_os(name).unwrap()));
    let mut list = String::new();
    embed(&package.join("templates"), "", &mut list)?;
    fs::write(out.join("templates.rs"), format!("&[\n{list}]\n"))
}

/// Lists a file, or all the files in a folder, as pairs of a name and a text.
fn embed(path: &Path, name: &str, list: &mut String) -> io::Result<()> {
    let path = follow(path)?;
    println!("cargo::rerun-if-changed={}", path.display());
    if path.is_file() {
        return writeln!(list, "({name:?}, include_str!({path:?})),").map_err(io::Error::other);
    }
    let mut entries =
        fs::read_dir(&path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    for entry in entries.iter().map(|entry| entry.to_string_lossy()).filter(|entry| !entry.starts_with('.')) {
        embed(&path.join(&*entry), format!("{name}/{entry}").trim_start_matches('/'), list)?;
    }
    Ok(())
}

/// Where symbolic links are not to be had, as is usual on Windows, Git writes a file that holds the target's path.
fn follow(path: &Path) -> io::Result<PathBuf> {
    let text = if path.is_file() { fs::read_to_string(path)? } else { String::new() };
    Ok(if text.starts_with("../") { path.with_file_name("").join(text.trim_end()) } else { path.to_owned() })
}
