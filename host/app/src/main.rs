//! A host for 2D physics engines: run any JSON scene on any engine plugin.
fn main() {}
