//! `include_dir` does not tell Cargo of a file that is added.

fn main() {
    println!("cargo::rerun-if-changed=scenes");
    println!("cargo::rerun-if-changed=../frozen/scenes");
}
