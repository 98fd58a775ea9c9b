//! `enginebay schema`.

use std::process::ExitCode;

use super::{status_after, terminal};

/// Print the JSON Schema of scene files, which gives editors completion
#[derive(clap::Args, Debug)]
#[command(after_help = r#"Example:
  enginebay schema > scene.schema.json

A scene in the same folder then starts with "$schema": "./scene.schema.json"."#)]
pub struct Args {}

pub fn run() -> anyhow::Result<ExitCode> {
    status_after(terminal::print(enginebay_scene::schema()), false)
}
