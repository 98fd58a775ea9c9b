//! Compiles tiny.c, with its entry point under the name that src/lib.rs forwards to. Also tells the program's build
//! script where to find that file, which `enginebay new` copies.

use std::env;

fn main() {
    let headers = env::var("DEP_ENGINEBAY_API_ROOT").unwrap() + "/include";
    println!("cargo::rerun-if-changed=tiny.c");
    println!("cargo::rerun-if-changed={headers}");
    println!("cargo::metadata=root={}", env::var("CARGO_MANIFEST_DIR").unwrap());
    let mut build = cc::Build::new();
    if !build.get_compiler().is_like_msvc() {
        build.std("c99");
    }
    build.file("tiny.c").include(headers).define("enginebay_plugin_entry", "tiny_c_entry").compile("tiny");
}
