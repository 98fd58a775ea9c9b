//! `enginebay export`.

use std::io::BufWriter;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use enginebay_scene::export;
use serde::Serialize;

use super::options::Options;
use super::output::OutputFile;
use super::terminal::{self, counted};
use super::{scenes, status_after};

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
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    file: String,
    bodies: usize,
    joints: usize,
    warnings: &'a [String],
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let (document, origin) = (scenes::load(&args.scene, options)?, args.scene.display().to_string());
    let output = OutputFile::claim_scene(args.output.as_ref(), &document.paths(), args.force)?;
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

    let (file, bodies, joints) = (output.path().display().to_string(), exported.bodies, exported.joints);
    let printed = if options.json {
        terminal::print_json(&Report { file, bodies, joints, warnings: &exported.warnings })
    } else {
        terminal::print(wrote(&file, bodies, joints))
    };
    status_after(printed, false)
}

/// What this command and `import` say when they are done.
pub fn wrote(file: &str, bodies: usize, joints: usize) -> String {
    let (bodies, joints) =
        (counted(bodies as u64, "body", "bodies"), counted(joints as u64, "joint", "joints"));
    format!("Wrote {file}: {bodies}, {joints}")
}
