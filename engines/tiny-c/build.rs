//! Compiles tiny.c, with its entry point under the name that src/lib.rs forwards to.

use std::path::Path;

fn main() {
    // The link takes the header into the packaged crate. Where Git cannot make links, it is a plain file.
    let headers = if Path::new("include").is_dir() { "include" } else { "../../engine-api/include" };
    println!("cargo::rerun-if-changed=tiny.c");
    println!("cargo::rerun-if-changed={headers}");
    let mut build = cc::Build::new();
    if !build.get_compiler().is_like_msvc() {
        build.std("c99");
    }
    build.file("tiny.c").include(headers).define("enginebay_plugin_entry", "tiny_c_entry").compile("tiny");
}
