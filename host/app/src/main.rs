//! A host for 2D physics engines: run any JSON scene on any engine plugin.
//!
//! This crate is the command line and the window, and only presents what the lab does. It knows no engine.

mod cli;
mod window;
mod wording;

fn main() -> std::process::ExitCode {
    enginebay_physics::run_worker_if_asked();
    cli::main()
}
