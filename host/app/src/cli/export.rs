//! `enginebay export`.

use std::io::BufWriter;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use enginebay_scene::export;

use super::conversion::{Destination, report};
use super::options::Options;
use super::{scenes, terminal};

const EXAMPLES: &str = "\
Examples:
  enginebay export car -o car.rube.json
  enginebay export level.json -o assets/level.json --force --with ball.restitution=0.5

The file is in metres and radians, with y up. What it cannot hold is listed on standard error.";

/// Write a scene as R.U.B.E's JSON, for another engine's loader
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene's file, or a bundled scene's name
    scene: PathBuf,
    #[command(flatten)]
    destination: Destination,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let (document, origin) = (scenes::load(&args.scene, options)?, args.scene.display().to_string());
    let output = args.destination.claim(&document.paths())?;
    let mut exported = match &output {
        Some(file) => export::rube(document.scene(), &origin, &mut BufWriter::new(file.spool()))
            .with_context(|| file.cannot_write())?,
        None => export::rube(document.scene(), &origin, &mut terminal::stream())?,
    };
    if document.recording().is_some() {
        exported
            .warnings
            .push(format!("{origin}: left out the recording's inputs; this is its scene at the start"));
    }
    exported.warnings.iter().for_each(terminal::warn);
    let Some(output) = output else { return Ok(ExitCode::SUCCESS) };
    output.write_spooled()?;
    report(&output, None, [exported.bodies, exported.joints], &exported.warnings, options)
}
