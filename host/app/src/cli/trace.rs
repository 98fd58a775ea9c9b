//! `--trace`: where bodies were at each step, as CSV.

use std::borrow::Cow;
use std::fs::File;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Context;
use enginebay_api::BodyKind;
use enginebay_scene::{Scene, Units};
use enginebay_world::{Body, Serial, World};

use super::headless::{BodyReport, bodies};
use super::names::body_named;
use super::output::OutputFile;
use super::terminal;

const COLUMNS: [&str; 11] = ["step", "time", "id", "name", "x", "y", "angle", "vx", "vy", "spin", "asleep"];
/// What Excel and LibreOffice Calc hold in a sheet, less the headings.
const SHEET_ROWS: u64 = (1 << 20) - 1;

#[derive(clap::Args, Debug)]
#[group(id = "tracing")]
pub struct Args {
    /// Write the state of each body that is not static, at each step
    #[arg(long, value_name = "FILE.csv", help_heading = "Trace")]
    trace: Option<PathBuf>,
    /// Trace only the body of this name; may repeat
    #[arg(long, value_name = "NAME", requires = "trace", help_heading = "Trace")]
    trace_body: Vec<String>,
    /// Trace only every Nth step
    #[arg(long, value_name = "N", default_value = "1", requires = "trace", help_heading = "Trace")]
    trace_every: NonZero<u64>,
}

pub struct Trace {
    file: OutputFile,
    writer: csv::Writer<File>,
    units: Units,
    /// Empty for all that are not static.
    bodies: Vec<Serial>,
    every: u64,
    rows: u64,
}

impl Args {
    /// `inputs` are the files that the command reads.
    pub fn begin(&self, scene: &Scene, inputs: &[PathBuf]) -> anyhow::Result<Option<Trace>> {
        let Some(file) = OutputFile::claim_any(self.trace.as_ref(), inputs)? else { return Ok(None) };
        let bodies =
            self.trace_body.iter().map(|name| body_named(&scene.world, name)).collect::<Result<_, _>>()?;
        let mut writer = csv::Writer::from_writer(file.spool().try_clone()?);
        writer.write_record(COLUMNS)?;
        Ok(Some(Trace { file, writer, units: scene.units, bodies, every: self.trace_every.get(), rows: 0 }))
    }
}

impl Trace {
    /// Call it at the start and after every tick.
    pub fn record(&mut self, world: &World) -> anyhow::Result<()> {
        if !world.ticks().is_multiple_of(self.every) {
            return Ok(());
        }
        let is_traced = |body: &Body| match self.bodies.as_slice() {
            [] => body.properties().kind != BodyKind::STATIC,
            asked => asked.contains(&body.serial()),
        };
        // Adding up ticks leaves digits behind, and a sheet's user looks for 0.5.
        let (step, time) = (world.ticks(), (world.time() * 1e9).round() / 1e9);
        for body in bodies(world, self.units, is_traced) {
            let BodyReport { id, name, position: [x, y], angle, velocity: [vx, vy], spin, asleep, .. } = body;
            let row = (
                step,
                time,
                id,
                as_text(name.unwrap_or_default()),
                x,
                y,
                angle,
                vx,
                vy,
                spin,
                u8::from(asleep),
            );
            self.writer.serialize(row).with_context(|| self.file.cannot_write())?;
            self.rows += 1;
        }
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.writer.flush().with_context(|| self.file.cannot_write())?;
        if self.rows > SHEET_ROWS {
            terminal::warn(format_args!(
                "{} has {} rows, and a spreadsheet holds {SHEET_ROWS}: --trace-every and --trace-body make fewer",
                self.file.path().display(),
                self.rows
            ));
        }
        self.file.write_spooled()
    }
}

/// Puts an apostrophe wherever a spreadsheet would begin a formula: at the start, and after a semicolon, at which
/// those of many countries split a line whatever its quotes say.
pub fn as_text(name: &str) -> Cow<'_, str> {
    let is_formula = |cell: &str| cell.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    if !name.split(';').any(is_formula) {
        return name.into();
    }
    let cells = name.split(';').map(|cell| if is_formula(cell) { format!("'{cell}") } else { cell.into() });
    cells.collect::<Vec<_>>().join(";").into()
}
