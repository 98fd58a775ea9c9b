//! `enginebay import`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use enginebay_lab::PathValue;
use enginebay_scene::{Format, SceneText};

use super::conversion::{Destination, report};
use super::options::Options;
use super::{Usage, status_after, terminal};

const EXAMPLES: &str = "\
Examples:
  enginebay import car.json -o scene.json
  enginebay import level.tmx -o scene.json --solid Ground,Walls --dynamic Crates

Every command that takes a scene also takes these files as they are.";

/// Write a R.U.B.E export or a Tiled map as a scene
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// R.U.B.E's exported JSON, or a Tiled map as XML or JSON
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let text = SceneText::read(&args.file, &options.import())?;
    let scene = text.scene();
    let format = match text.converted_from {
        Some(Format::Rube) => "rube",
        Some(_) => "tiled",
        None => {
            // A damaged export is not recognised, and the scene reader says where it is damaged.
            let reason =
                scene.err().map_or("it is a scene already".into(), |it| format!("nor is it a scene:\n{it}"));
            bail!(Usage(format!("{} is not a R.U.B.E export or a Tiled map; {reason}", args.file.display())))
        }
    };
    let (text, scene) = match &options.with[..] {
        [] => (text, scene?),
        values => {
            let changed = PathValue::set_all(values, &text)?;
            let scene = changed.scene()?;
            (changed, scene)
        }
    };
    let output = args.destination.claim(&text.files)?;
    scene.warnings.iter().for_each(terminal::warn);
    let Some(output) = output else {
        return status_after(terminal::print(text.text.trim_end()), false);
    };
    output.write(&text.text)?;
    let counts = [scene.world.bodies().count(), scene.world.joints().count()];
    report(&output, Some(format), counts, &scene.warnings, options)
}
