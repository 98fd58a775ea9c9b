//! With no command: the window.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use enginebay_lab::{EngineSpec, Tuning};

use super::options::Options;
use super::{Usage, scenes};

#[derive(clap::Args, Debug)]
#[group(id = "window")]
pub struct Args {
    /// The scene to open in the window
    scene: Option<PathBuf>,
    /// The engine to start the window on [default: builtin]
    #[arg(long)]
    engine: Option<EngineSpec>,
}

impl Args {
    /// A command would ignore these, so they must not come before one.
    pub fn refuse_before_command(&self) -> anyhow::Result<()> {
        let is_bare = self.scene.is_none() && self.engine.is_none();
        ensure!(is_bare, Usage("put the scene and --engine after the command".into()));
        Ok(())
    }
}

pub fn open(Args { scene, engine }: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    ensure!(!options.json, Usage("the window prints no JSON: try `enginebay run SCENE --json`".into()));
    let engine = engine.clone().unwrap_or_else(EngineSpec::builtin);
    let origin = scene.as_ref().map_or(enginebay_scenes::opening().name.as_ref(), PathBuf::as_path);
    let scene = match origin.is_file() {
        true => enginebay_lab::Document::read(origin, &options.import())?,
        false => enginebay_lab::Document::new(scenes::load(origin, options)?.1)?,
    };
    let catalogue = options.catalogue_with(Tuning { spare_cores: 1, ..options.tuning() });
    catalogue.check_settings(std::slice::from_ref(&engine))?;
    crate::window::open(catalogue, scene, origin, &engine, options.fallback())?;
    Ok(ExitCode::SUCCESS)
}
