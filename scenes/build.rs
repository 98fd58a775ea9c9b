//! Rebuilds the crate when a scene is added or edited, which `include_dir` alone does not notice.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
