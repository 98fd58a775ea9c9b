//! Records how this crate is being compiled, so that the stubs can be compiled the same way.

use std::env;

fn main() {
    for name in ["HOST", "TARGET", "RUSTC", "CARGO_ENCODED_RUSTFLAGS"] {
        println!("cargo::rustc-env=BUILD_{name}={}", env::var(name).unwrap());
    }
    println!("cargo::rerun-if-changed=build.rs");
}
