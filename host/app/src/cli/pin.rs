//! `enginebay pin`.

use std::process::ExitCode;

use anyhow::Context;
use serde_json::json;

use super::{Options, Usage, terminal};

/// Pin a plugin to its present bytes, so that no other file loads in its place
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Writes PLUGIN.integrity beside the plugin, and runs none of the plugin's code.

Examples:
  enginebay pin box2d
  enginebay run hammer --engine box2d --require-pins")]
pub struct Args {
    /// A plugin's name or path
    engine: String,
}

pub fn run(Args { engine }: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let Some(path) = options.catalogue().find(engine)?.path else {
        return Err(Usage(format!("{engine} is part of the program, and has no file to pin")).into());
    };
    let (pin, integrity) =
        enginebay_loader::write_pin(&path).with_context(|| format!("cannot pin {engine}"))?;
    if options.json {
        let (plugin, pin) = (path.to_string_lossy(), pin.to_string_lossy());
        terminal::print_json(&json!({ "plugin": plugin, "file": pin, "integrity": integrity }))?;
    } else {
        terminal::print(format_args!("Wrote {}\n{integrity}", pin.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}
