//! Compiles tiny.c, with its entry point under the name that src/lib.rs forwards to.

const HEADERS: &str = "../../engine-api/include";

fn main() {
    println!("cargo::rerun-if-changed=tiny.c");
    println!("cargo::rerun-if-changed={HEADERS}");
    let mut build = cc::Build::new();
    if !build.get_compiler().is_like_msvc() {
        build.std("c99");
    }
    build.file("tiny.c").include(HEADERS).define("enginebay_plugin_entry", "tiny_c_entry").compile("tiny");
}
