//! Warns if Box2D is being built without the compiler flags of `.cargo/config.toml`.
//!
//! Cargo looks for that file from the current folder, so `--manifest-path` from elsewhere misses it.

fn main() {
    println!("cargo::rerun-if-env-changed=TARGET_CFLAGS");
    if !std::env::var("TARGET_CFLAGS").is_ok_and(|flags| flags.contains("-DNDEBUG")) {
        println!(
            "cargo::warning=Box2D keeps its assertions and is slower than it should be, so do not time it: \
             run cargo from inside this project's folder, where it finds .cargo/config.toml"
        );
    }
}
