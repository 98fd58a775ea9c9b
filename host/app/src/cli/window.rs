//! With no command: the window.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use enginebay_lab::live::MAX_RUNS;
use enginebay_lab::{Document, Plan};
use enginebay_physics::{EngineOptions, EngineSpec};

use super::names::engine_list;
use super::options::Options;
use super::{Usage, scenes};
use crate::window::{Startup, UI_SCALES};

#[derive(clap::Args, Debug)]
#[group(id = "window")]
pub struct Args {
    /// The scene or recording to open in the window
    scene: Option<PathBuf>,
    /// The window's engine, or up to four to run side by side [default: builtin, or a recording's own]
    #[arg(long, visible_alias = "engines", value_name = "A,B")]
    engine: Vec<String>,
    /// How many times as large the window's text and lines are, from 0.5 to 4 [default: the desktop's]
    #[arg(long, value_name = "FACTOR", value_parser = ui_scale)]
    ui_scale: Option<f32>,
}

impl Args {
    /// A command would ignore these, so they must not come before one.
    pub fn refuse_before_command(&self) -> anyhow::Result<()> {
        let is_bare = self.scene.is_none() && self.engine.is_empty();
        ensure!(is_bare, Usage("put the scene and --engine after the command".into()));
        ensure!(
            self.ui_scale.is_none(),
            Usage("--ui-scale is for the window, which takes no command".into())
        );
        Ok(())
    }
}

fn ui_scale(text: &str) -> Result<f32, String> {
    let scale = text.parse().ok().filter(|scale| UI_SCALES.contains(scale));
    scale.ok_or_else(|| format!("give a number from {} to {}", UI_SCALES.start(), UI_SCALES.end()))
}

pub fn open(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    ensure!(!options.json, Usage("the window prints no JSON: try `enginebay run SCENE --json`".into()));
    let engines = engine_list(&args.engine)?;
    let named = engines.len();
    ensure!(named <= MAX_RUNS, Usage(format!("the window runs at most {MAX_RUNS} engines, not {named}")));
    let origin = args.scene.clone().unwrap_or_else(|| enginebay_scenes::opening().name.into());
    show(scenes::load(&origin, options)?, origin, engines, args.ui_scale, options)
}

/// `origin` is the document's path or name.
pub fn show(
    document: Document,
    origin: PathBuf,
    engines: Vec<EngineSpec>,
    ui_scale: Option<f32>,
    options: &Options,
) -> anyhow::Result<ExitCode> {
    let catalogue = options.catalogue_with(EngineOptions { spare_cores: 1, ..options.engines() });
    Plan { engines: engines.clone(), ..Plan::default() }.check_settings(&document, &catalogue)?;
    let (fallback, import) = (options.fallback(), options.import());
    crate::window::open(Startup { catalogue, document, origin, engines, fallback, import }, ui_scale)?;
    Ok(ExitCode::SUCCESS)
}
